//! Proposes edits that make a program larger, so that its outputs may show a fault which so far is only undefined
//! behaviour of the target.

use loopcheck_interp::Value;
use loopcheck_ir::dialect::affine::Applied;
use loopcheck_ir::program::program_ops;
use loopcheck_ir::{AffineMap, Builder, OpId, OpKind, OpState, Type, ValueId};

use super::numbers::ascending_array;
use super::signature::{add_argument, update_function_type};
use super::values::replace_with_argument;
use super::{Edit, Edits, buffers};
use crate::TestCase;

/// Makes the unused `result` of `op` an output. It is returned if it can be, and otherwise stored to a new argument.
fn observe(case: &mut TestCase, op: OpId, result: ValueId) -> Option<()> {
    let (entry, ty) = (case.entry?, case.module.type_of(result));
    (ty.element().is_scalar() && ty.as_memref().is_none()).then_some(())?;
    if case.module.parent_op(op) == Some(entry.0) {
        let module = &mut case.module;
        let end = module.last_op(module.parent_block(op)?).filter(|&end| module.kind(end) == OpKind::Return)?;
        module.set_operands(end, &[module.operands(end), &[result]].concat());
        update_function_type(module, entry);
        return Some(());
    }
    let contents = Value::Array(ascending_array(&[], ty, 77)?);
    let (cell, module) = (add_argument(case, Type::memref(&[], ty), contents)?, &mut case.module);
    let is_affine =
        module.ancestors(op).any(|it| matches!(module.kind(it), OpKind::AffineFor | OpKind::AffineParallel));
    let builder = &mut Builder::before(module, module.next_op(op)?);
    if is_affine {
        builder.affine_store(result, cell, Applied::new(&AffineMap::identity(0), &[]));
    } else {
        builder.build(OpState::new(OpKind::MemRefStore).operands(&[result, cell]));
    }
    Some(())
}

pub(crate) fn exposing_edits(case: &TestCase) -> Vec<Edit> {
    let (module, ops, mut edits) = (&case.module, program_ops(&case.module), Edits::default());
    // With more room, an access out of bounds reads or overwrites an element that `@main` prints.
    for margin in [1, 8] {
        edits.add(("grow", margin), move |case| buffers::grow_arguments(case, margin));
    }
    for &op in &ops {
        for &result in module.results(op) {
            if matches!(module.kind(op), OpKind::MemRefAlloc | OpKind::MemRefAlloca) {
                edits.on(op, "expose", move |case| replace_with_argument(case, result));
            } else if !module.is_used(result) {
                edits.on(op, (result, "observe"), move |case| observe(case, op, result));
            }
        }
    }
    edits.0.into_iter().map(|edit| Edit { exposes: true, ..edit }).collect()
}
