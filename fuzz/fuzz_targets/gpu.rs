//! Parallel loops and kernels under pipelines of the built-in GPU passes, on the reference.

#![no_main]

use loopcheck_targets::{Passes, expect_no_failure, fuzz_passes};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| expect_no_failure(fuzz_passes(Passes::Gpu, bytes), "fuzz/artifacts/gpu"));
