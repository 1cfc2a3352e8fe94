//! Counts the ways in which a program is not ordinary, although it verifies and its run is defined.
//!
//! A pass may take for granted what no verifier checks. A candidate that breaks such an assumption would fail through no
//! fault of the pass, so no edit may raise any of these counts. A flaw that the original program has stays only
//! where no edit can remove it.

mod aliasing;
mod combiners;
mod indexing;
#[cfg(test)]
mod tests;

use loopcheck_interp::{Argument, Value};
use loopcheck_ir::dialect::arith::IntBinary;
use loopcheck_ir::program::program_ops;
use loopcheck_ir::{AffineExpr, AffineOp, Attr, Effects, IntegerSet, Module, OpId, OpKind, ValueId};

use crate::TestCase;

/// Each counts one kind of flaw in the program that consists of the given ops.
const COUNTS: [fn(&TestCase, &[OpId]) -> usize; 17] = [
    aliasing::overlapping_operands,
    aliasing::aliases,
    aliasing::shared_restrict_buffers,
    aliasing::misused_dma_tags,
    aliasing::unpaired_dmas,
    aliasing::unwritten_buffers,
    aliasing::freed_arguments,
    combiners::captures,
    combiners::improper_combiners,
    combiners::reads_of_outputs,
    indexing::unchecked_subscripts,
    broken_gpu_preconditions,
    gaps_in_mappings,
    gaps_in_schedules,
    non_positive_steps,
    undefined_divisions,
    empty_shapes,
];

pub(crate) struct Flaws([usize; COUNTS.len()]);

impl Flaws {
    pub fn of(case: &TestCase) -> Self {
        let ops = program_ops(&case.module);
        Self(COUNTS.map(|count| count(case, &ops)))
    }

    pub fn total(&self) -> usize {
        self.0.iter().sum()
    }

    /// Whether there are more flaws of any one kind. Losing a flaw of another kind does not make up for that.
    pub fn exceed(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).any(|(&ours, theirs)| ours > theirs)
    }
}

/// Counts mapped loops with no iteration, and accesses that all threads of a block or a warp would repeat.
fn broken_gpu_preconditions(TestCase { module, .. }: &TestCase, ops: &[OpId]) -> usize {
    let level = |op| match module.attr(op, "mapping").and_then(Attr::as_array) {
        Some([Attr::Enum(level, _), ..]) => *level,
        _ => "",
    };
    let is_within = |op, wanted: &str| module.ancestors(op).any(|outer| level(outer) == wanted);
    let trips = |op| module.attr(op, "staticUpperBound").and_then(Attr::as_int_array).unwrap_or_default();
    let is_repeated = |op| {
        !matches!(module.kind(op).effects(), Effects::None | Effects::Nested | Effects::Terminator)
            && is_within(op, "gpu.block")
            && !(is_within(op, "gpu.thread") || is_within(op, "gpu.lane") && is_within(op, "gpu.warp"))
    };
    ops.iter().filter(|&&op| !level(op).is_empty() && trips(op).contains(&0) || is_repeated(op)).count()
}

/// Counts the loops whose linear GPU dimensions are not numbered from zero on.
fn gaps_in_mappings(TestCase { module, .. }: &TestCase, ops: &[OpId]) -> usize {
    let number = |it: &Attr| it.as_keyword()?.strip_prefix("linear_dim_")?.parse::<usize>().ok();
    let mappings = ops.iter().filter_map(|&op| module.attr(op, "mapping")?.as_array());
    let numbers = mappings.map(|mapping| Vec::from_iter(mapping.iter().filter_map(number)));
    numbers.filter(|all| all.iter().any(|&it| it >= all.len())).count()
}

/// Counts the ops of pipelined loops that are not at their place in the schedule, which must have no gaps.
fn gaps_in_schedules(TestCase { module, .. }: &TestCase, ops: &[OpId]) -> usize {
    let loops = ops.iter().filter(|&&op| module.attr(op, "__test_pipelining_loop__").is_some());
    let is_misplaced = |&(place, op): &(i64, _)| {
        !module.kind(op).is_terminator()
            && module.attr(op, "__test_pipelining_op_order__").and_then(Attr::as_int) != Some(place)
    };
    let bodies = loops.filter_map(|&op| module.entry_block(op, 0));
    bodies.flat_map(|body| (0..).zip(module.ops(body))).filter(is_misplaced).count()
}

/// The value of an integer constant, or the input of an argument of the entry function.
fn known_int(case: &TestCase, value: ValueId) -> Option<i64> {
    case.module.constant_int(value).or_else(|| match case.input_of(value)? {
        Argument::Value(Value::Scalar(scalar)) => Some(scalar.signed()),
        _ => None,
    })
}

/// Counts the steps below one, which a run notices only in a loop that it reaches.
fn non_positive_steps(case: &TestCase, ops: &[OpId]) -> usize {
    let module = &case.module;
    let count = |&op: &OpId| {
        let steps = match module.kind(op) {
            OpKind::ScfFor if module.attr(op, "unsignedCmp").is_none() => &module.operands(op)[2..3],
            OpKind::ScfParallel | OpKind::ScfForall => module.segment(op, 2),
            _ => return 0,
        };
        let literals = module.attr(op, "staticStep").and_then(Attr::as_int_array).unwrap_or_default();
        let known = steps.iter().filter_map(|&step| known_int(case, step));
        known.filter(|&step| step < 1).count() + literals.iter().filter(|&&step| step == 0).count()
    };
    ops.iter().map(count).sum()
}

/// Counts the divisions by a constant zero, and the affine ones by a constant below one. A run notices only those that
/// it reaches.
fn undefined_divisions(TestCase { module, .. }: &TestCase, ops: &[OpId]) -> usize {
    let mut is_flawed = |expr: &AffineExpr| match expr {
        AffineExpr::Binary(op, sides) => *op > AffineOp::Mul && sides[1].as_const().is_some_and(|it| it < 1),
        _ => false,
    };
    let expressions = ops.iter().flat_map(|&op| module.attrs(op)).flat_map(|attr| match &attr.value {
        Attr::Map(map) | Attr::Set(IntegerSet { constraints: map, .. }) => &map.results[..],
        _ => &[],
    });
    let divides_by_zero = |&&op: &&OpId| {
        use IntBinary::*;
        matches!(module.kind(op), OpKind::IntBinary(DivSI | DivUI | CeilDivSI | CeilDivUI | FloorDivSI | RemSI | RemUI))
            && module.constant_int(module.operands(op)[1]) == Some(0)
    };
    expressions.filter(|expr| expr.any(&mut is_flawed)).count() + ops.iter().filter(divides_by_zero).count()
}

/// One if any value or input has no elements. An edit may move such a value, for instance from an op to an argument.
fn empty_shapes(TestCase { module, input, .. }: &TestCase, ops: &[OpId]) -> usize {
    let is_empty = |&value: &ValueId| module.type_of(value).shape().is_some_and(|shape| shape.contains(&0));
    let has_empty_input = input.iter().any(|it| matches!(it, Argument::Value(Value::Array(array)) if array.is_empty()));
    usize::from(has_empty_input || ops.iter().flat_map(|&op| module.results(op)).any(is_empty))
}

/// The inputs and the outputs of a structured `linalg` op.
pub(crate) fn linalg_operands(module: &Module, op: OpId) -> Option<(&[ValueId], &[ValueId])> {
    let operands = module.operands(op);
    let outputs = match module.kind(op) {
        OpKind::LinalgMap | OpKind::LinalgTranspose | OpKind::LinalgBroadcast => 1,
        OpKind::LinalgReduce => operands.len() / 2,
        OpKind::LinalgGeneric | OpKind::LinalgNamed(_) => module.segment(op, 1).len(),
        _ => return None,
    };
    operands.split_at_checked(operands.len().checked_sub(outputs)?)
}
