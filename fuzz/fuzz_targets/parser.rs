//! Raw bytes as an MLIR file.

#![no_main]

use loopcheck_targets::{expect_no_failure, fuzz_parser};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| expect_no_failure(fuzz_parser(bytes), "fuzz/artifacts/parser"));
