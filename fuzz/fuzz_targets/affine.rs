//! Affine nests under pipelines of the built-in affine passes.

#![no_main]

use loopcheck_targets::{Passes, expect_no_failure, fuzz_passes};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| expect_no_failure(
    fuzz_passes(Passes::Affine, bytes),
    "fuzz/artifacts/affine"
));
