//! Tells whether a reduced miscompile is a fault only by one reading of MLIR's definitions.

use std::sync::Arc;

use loopcheck_interp::{Argument, Stop};
use loopcheck_ir::dialect::arith::Cast;
use loopcheck_ir::program::program_ops;
use loopcheck_ir::{Attr, Module, OpId, OpKind, ValueId};
use loopcheck_oracle::{Cause, Outcome, UbKind, Verdict};
use loopcheck_reduce::TestCase;
use rustc_hash::FxHashMap;

use super::shrink::Failing;
use crate::results::{Evidence, Failure, Reading, Rewriter};

fn is_buffer(module: &Module, value: ValueId) -> bool {
    module.type_of(value).as_memref().is_some()
}

/// The name of the global that a memref is a view of, or else the value that it is a view of.
fn buffer(module: &Module, value: ValueId) -> Result<&[Arc<str>], ValueId> {
    let viewed = |value: &ValueId| {
        module.operands(module.defining_op(*value)?).iter().copied().find(|&it| is_buffer(module, it))
    };
    let root = std::iter::successors(Some(value), viewed).last().unwrap_or(value);
    module.defining_op(root).and_then(|op| module.attr(op, "name")).and_then(Attr::as_symbol).ok_or(root)
}

/// Whether the program uses one buffer through two values.
fn has_alias(case: &TestCase) -> bool {
    let module = &case.module;
    let accesses =
        program_ops(module).into_iter().filter(|&op| !module.results(op).iter().any(|&it| is_buffer(module, it)));
    let (mut used, mut first_uses) = (accesses.flat_map(|op| module.operands(op)), FxHashMap::default());
    case.input.iter().any(|argument| matches!(argument, Argument::SameBuffer(_)))
        || used.any(|&it| is_buffer(module, it) && *first_uses.entry(buffer(module, it)).or_insert(it) != it)
}

/// Whether `op` is a linalg reduction with an input in the buffer of an output.
fn reduces_into_an_input(module: &Module, op: OpId) -> bool {
    let operands = module.operands(op);
    let iterators = module.attr(op, "iterator_types").and_then(Attr::as_array).unwrap_or_default();
    let inputs = match module.kind(op) {
        OpKind::LinalgReduce => operands.len() / 2,
        OpKind::LinalgGeneric if iterators.iter().any(|it| it.as_keyword() == Some("reduction")) => {
            module.segment(op, 0).len()
        }
        OpKind::LinalgNamed(named) if named.row().reduction_loops().any(|is_reduction| is_reduction) => {
            module.segment(op, 0).len()
        }
        _ => return false,
    };
    let (inputs, outputs) = operands.split_at(inputs);
    let is_output = |input| outputs.iter().any(|&output| buffer(module, output) == buffer(module, input));
    inputs.iter().any(|&input| is_buffer(module, input) && is_output(input))
}

pub(super) fn of(Failing { case, outcome, .. }: &Failing, failure: &Failure, evidence: &Evidence) -> Option<Reading> {
    let module = &case.module;
    let has_op = |kind| program_ops(module).into_iter().any(|op| module.kind(op) == kind);
    let is_vector_access = matches!(outcome, Outcome::TargetStopped(Stop::Ub(report))
        if matches!(report.site.kind, OpKind::VectorLoad | OpKind::VectorStore));
    let is_unseen = !evidence.native.as_ref().is_some_and(|it| it.result.confirms());
    // The casts are not the program's own, so an earlier pass has made them.
    let widening = OpKind::Cast(Cast::ExtF);
    let folds_new_cast = !has_op(widening)
        && evidence.rewrite.as_ref().is_some_and(|it| it.by == Rewriter::Folder { op: widening.name().into() });
    let casts_index = has_op(OpKind::Cast(Cast::IndexCast)) || has_op(OpKind::Cast(Cast::IndexCastUI));
    Some(match (failure.verdict, &failure.cause) {
        (verdict, _) if !verdict.is_miscompile() => return None,
        (_, Cause::Ub(UbKind::BadLaunchSize)) => Reading::EmptyLaunch,
        (_, Cause::Ub(UbKind::IndexOverflow)) if is_unseen => Reading::AffineOverflow,
        (_, Cause::Ub(UbKind::OutOfBounds)) if is_vector_access && is_unseen => Reading::VectorPastRow,
        (Verdict::WrongResult, _) if folds_new_cast => Reading::ExcessPrecision,
        (Verdict::WrongResult, _) if casts_index && failure.pass.ends_with("emulate-wide-int") => Reading::NarrowIndex,
        (Verdict::WrongResult, _) if program_ops(module).into_iter().any(|op| reduces_into_an_input(module, op)) => {
            Reading::OutputAsInput
        }
        _ if failure.pass.split('-').any(|word| word == "affine") && has_alias(case) => Reading::AliasInAffine,
        _ => return None,
    })
}
