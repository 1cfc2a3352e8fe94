//! Finds what `convert-gpu-to-spirv` made of a kernel.

use crate::{Module, OpId, OpKind};

/// `convert-gpu-to-spirv` names a `spirv.module` after the `gpu.module`, with this in front.
const LOWERED: &str = "__spv__";

/// The op called `name` that is directly inside `parent`.
pub fn symbol_in(module: &Module, parent: OpId, name: &str) -> Option<OpId> {
    module.ops(module.entry_block(parent, 0)?).find(|&op| module.symbol_name(op) == Some(name))
}

/// Whether `op` is a `spirv.module` that was made of a `gpu.module`.
pub fn holds_kernels(module: &Module, op: OpId) -> bool {
    module.kind(op).name() == "spirv.module" && module.symbol_name(op).is_some_and(|name| name.starts_with(LOWERED))
}

/// The `spirv.module` that `convert-gpu-to-spirv` made of the `gpu.module` `container`. The pass leaves that in place, and
/// puts the new one beside it or inside it.
pub fn lowered_module(module: &Module, container: OpId) -> Option<OpId> {
    let wanted =
        format!("{LOWERED}{}", module.symbol_name(container).filter(|_| module.kind(container) == OpKind::GpuModule)?);
    let parents = [Some(container), module.parent_op(container)].into_iter().flatten();
    parents.filter_map(|parent| symbol_in(module, parent, &wanted)).find(|&op| holds_kernels(module, op))
}

/// The `spirv.module` and the `spirv.func` that were made of the `gpu.func` `kernel`.
pub fn lowered_kernel(module: &Module, kernel: OpId) -> Option<(OpId, OpId)> {
    let lowered = lowered_module(module, module.parent_op(kernel).filter(|_| module.kind(kernel) == OpKind::GpuFunc)?)?;
    Some((lowered, symbol_in(module, lowered, module.symbol_name(kernel)?)?))
}
