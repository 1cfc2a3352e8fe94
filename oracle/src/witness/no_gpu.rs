//! Stands in for `gpu.rs` in a build without wgpu.

use loopcheck_ir::{Diagnostic, Module, OpId};

use super::{GpuAdapter, Witness};

const REASON: &str = "this build lacks the `gpu` feature";

pub(super) fn serve_if_worker() {}

pub(super) fn open() -> Result<Box<dyn Witness>, String> {
    Err(REASON.into())
}

pub(super) fn list() -> Result<Vec<GpuAdapter>, String> {
    Err(REASON.into())
}

pub(super) fn shader(module: &Module, kernel: OpId, _block: [u32; 3]) -> Result<String, Diagnostic> {
    Err(Diagnostic::error(module.location(kernel), REASON))
}
