//! Reductions and padded tiles under pipelines of their built-in passes.

#![no_main]

use loopcheck_targets::{Passes, expect_no_failure, fuzz_passes};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| expect_no_failure(
    fuzz_passes(Passes::Reductions, bytes),
    "fuzz/artifacts/reductions"
));
