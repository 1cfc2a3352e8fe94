//! Counts the flaws in the regions of reductions, atomic updates and `linalg` ops.
//!
//! Passes reorder and regroup the steps of a reduction, and often recognise a combiner by its one op.

use loopcheck_ir::dialect::arith::{FloatBinary, IntBinary};
use loopcheck_ir::{Attr, BlockId, Module, OpId, OpKind, ValueId};

use super::linalg_operands;
use crate::TestCase;

fn is_linalg_reduction(module: &Module, op: OpId) -> bool {
    let iterators = module.attr(op, "iterator_types").and_then(Attr::as_array).unwrap_or_default();
    module.kind(op) == OpKind::LinalgReduce || iterators.iter().any(|it| it.as_keyword() == Some("reduction"))
}

fn has_own_payload(kind: OpKind) -> bool {
    matches!(kind, OpKind::LinalgGeneric | OpKind::LinalgMap | OpKind::LinalgReduce)
}

fn has_combiners(kind: OpKind) -> bool {
    matches!(kind, OpKind::ScfReduce | OpKind::GpuAllReduce)
}

/// Counts the uses, in combiners, atomic bodies and payloads, of values from outside that are not constants.
pub(super) fn captures(TestCase { module, .. }: &TestCase, ops: &[OpId]) -> usize {
    let is_closed = |kind| has_combiners(kind) || has_own_payload(kind) || kind == OpKind::MemRefGenericAtomicRmw;
    let count = |&op: &OpId| {
        let used = module.find_all(op, |it| it != op).into_iter().flat_map(|it| module.operands(it));
        used.filter(|&&it| !module.defined_inside(it, op) && module.constant_attr(it).is_none()).count()
    };
    ops.iter().filter(|&&op| is_closed(module.kind(op))).map(count).sum()
}

/// The two values that `result` combines by an associative and commutative operation.
fn combined(module: &Module, result: ValueId) -> Option<[ValueId; 2]> {
    use {FloatBinary::*, IntBinary::*};
    let op = module.defining_op(result)?;
    match (module.kind(op), module.operands(op)) {
        (OpKind::IntBinary(AddI | MulI | AndI | OrI | XOrI | MinSI | MaxSI | MinUI | MaxUI), &[lhs, rhs])
        | (OpKind::FloatBinary(AddF | MulF | MinimumF | MaximumF | MinNumF | MaxNumF), &[lhs, rhs]) => Some([lhs, rhs]),
        // A select between the two sides of a comparison is a minimum or a maximum.
        (OpKind::Select, &[condition, lhs, rhs]) => {
            let compared = module.operands(module.defining_op(condition)?);
            (compared == [lhs, rhs] || compared == [rhs, lhs]).then_some([lhs, rhs])
        }
        _ => None,
    }
}

fn depends_on(module: &Module, value: ValueId, argument: ValueId, body: BlockId) -> bool {
    let mut dependent = vec![argument];
    for op in module.ops(body) {
        if module.operands(op).iter().any(|it| dependent.contains(it)) {
            dependent.extend(module.results(op));
        }
    }
    dependent.contains(&value)
}

fn yielded(module: &Module, body: BlockId) -> &[ValueId] {
    module.last_op(body).map_or(&[], |end| module.operands(end))
}

/// The arguments of a payload that stand for the op's outputs.
fn accumulators(module: &Module, op: OpId) -> &[ValueId] {
    let inputs = linalg_operands(module, op).map_or(0, |(inputs, _)| inputs.len());
    module.arguments(module.body(op)).get(inputs..).unwrap_or_default()
}

/// Counts the results of reductions that depend on the order of the steps, and the atomic updates that ignore the old
/// value.
pub(super) fn improper_combiners(TestCase { module, .. }: &TestCase, ops: &[OpId]) -> usize {
    let is_combiner = |&body: &BlockId| match (module.arguments(body), yielded(module, body)) {
        (&[lhs, rhs], &[result]) => combined(module, result).is_some_and(|it| it == [lhs, rhs] || it == [rhs, lhs]),
        _ => false,
    };
    let count = |&op: &OpId| match module.kind(op) {
        kind if has_combiners(kind) => {
            let bodies = (0..module.regions(op).len()).filter_map(|region| module.entry_block(op, region));
            bodies.filter(|body| !is_combiner(body)).count()
        }
        kind if has_own_payload(kind) && is_linalg_reduction(module, op) => {
            let (body, all) = (module.body(op), accumulators(module, op));
            let is_term = |value| !all.iter().any(|&it| depends_on(module, value, it, body));
            let accumulates = |&(&own, &result): &(&ValueId, &ValueId)| {
                combined(module, result)
                    .is_some_and(|[lhs, rhs]| lhs == own && is_term(rhs) || rhs == own && is_term(lhs))
            };
            all.iter().zip(yielded(module, body)).filter(|pair| !accumulates(pair)).count()
        }
        OpKind::MemRefGenericAtomicRmw => {
            let body = module.body(op);
            let pairs = module.arguments(body).iter().zip(yielded(module, body));
            pairs.filter(|&(&old, &new)| !depends_on(module, new, old, body)).count()
        }
        _ => 0,
    };
    ops.iter().map(count).sum()
}

/// Counts the outputs that a payload reads although it reduces nothing. Passes often take those for mere destinations.
pub(super) fn reads_of_outputs(TestCase { module, .. }: &TestCase, ops: &[OpId]) -> usize {
    let parallel = ops.iter().filter(|&&op| has_own_payload(module.kind(op)) && !is_linalg_reduction(module, op));
    parallel.flat_map(|&op| accumulators(module, op)).filter(|&&output| module.is_used(output)).count()
}
