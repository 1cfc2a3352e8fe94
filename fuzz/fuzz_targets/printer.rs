//! Generated programs, printed and parsed in custom and in generic form.

#![no_main]

use loopcheck_targets::{expect_no_failure, fuzz_printer};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| expect_no_failure(fuzz_printer(bytes), "fuzz/artifacts/printer"));
