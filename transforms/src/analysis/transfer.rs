//! Pairs an `affine.dma_start` with its `affine.dma_wait`, if both are in one block and use the same tag element.

use std::iter::successors;

use loopcheck_ir::dialect::affine::{DmaEnd, DmaStart};
use loopcheck_ir::{Module, OpId, OpKind};

use crate::expr::Expr;

fn tag(module: &Module, op: OpId) -> Option<DmaEnd<'_>> {
    match module.kind(op) {
        OpKind::AffineDmaStart => Some(DmaStart::of(module, op).tag),
        OpKind::AffineDmaWait => Some(DmaEnd::waited_tag(module, op)),
        _ => None,
    }
}

/// Returns the wait that matches a start, or the start that matches a wait.
pub fn matching_dma_op(module: &Module, op: OpId) -> Option<OpId> {
    let own = tag(module, op)?;
    let subscripts = Expr::results(module, own.subscripts).ok()?;
    let neighbour = if module.kind(op) == OpKind::AffineDmaStart { Module::next_op } else { Module::previous_op };
    let same_tag = |other: &OpId| {
        let same_cell = |end: DmaEnd| Expr::results(module, end.subscripts).is_ok_and(|other| other == subscripts);
        tag(module, *other).is_some_and(|end| end.memref == own.memref && same_cell(end))
    };
    let nearest = successors(neighbour(module, op), |&other| neighbour(module, other)).find(same_tag)?;
    (module.kind(nearest) != module.kind(op)).then_some(nearest)
}
