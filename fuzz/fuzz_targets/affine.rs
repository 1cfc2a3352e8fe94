//! Random affine nests under random pipelines of built-in passes.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Err(finding) = loopcheck_engine::fuzz_built_in_passes(bytes) {
        panic!("a built-in pass failed:\n{finding}");
    }
});
