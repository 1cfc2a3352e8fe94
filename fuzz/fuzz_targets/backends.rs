//! The GPU passes, with the reference, rayon and wgpu held against each other.

#![no_main]

use loopcheck_targets::{expect_no_failure, fuzz_backends, serve_if_worker};

libfuzzer_sys::fuzz_target!(init: serve_if_worker(), |bytes: &[u8]| expect_no_failure(fuzz_backends(bytes), "fuzz/artifacts/backends"));
