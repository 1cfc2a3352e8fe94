//! Decides which ops and calls of a pair count as events, and how much of them a correct pass must keep.
//!
//! MLIR assumes that an unregistered op and a declared function may do anything, so no correct pass drops, adds or
//! reorders one. An op that is registered has a meaning that passes use and we do not know: it is `unsupported`.

use std::sync::Arc;

use loopcheck_interp::{EventOrder, Events};
use loopcheck_ir::FunctionType;

use crate::side::{Side, signatures_match};

pub(crate) fn between(source: &Side, target: &Side, in_any_order: bool) -> Option<Arc<Events>> {
    let (before, after) = (source.externals(), target.externals());
    // With no tool to ask, an op that the passes made or removed altogether must be one that they know.
    let mut names = source.unregistered.clone().unwrap_or_else(|| &before.ops & &after.ops);
    let is_alike = |ours: &FunctionType, theirs: &FunctionType| {
        signatures_match(&ours.inputs, &theirs.inputs) && signatures_match(&ours.results, &theirs.results)
    };
    let kept = before.functions.iter().filter(|(name, ours)| match after.functions.get(*name) {
        Some(theirs) => is_alike(ours, theirs),
        None => target.module.function(&name[1..]).is_none(),
    });
    names.extend(kept.map(|(name, _)| name.clone()));
    let order = match () {
        _ if in_any_order => EventOrder::Free,
        _ if before.has_parallel_work || after.has_parallel_work => EventOrder::Partial,
        // An event cannot write a tensor, so it must not write the buffer that a pass makes of one.
        _ => EventOrder::Kept { writes_buffers: !before.passes_tensors },
    };
    (!names.is_empty()).then(|| Arc::new(Events { names, order }))
}
