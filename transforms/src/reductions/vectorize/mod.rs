//! Vectorises a linalg op: computes it on vectors that span its whole iteration space.
//!
//! A loop becomes a vector dimension if every operand that depends on it is accessed with unit stride along one
//! dimension. The other loops are unrolled, such as the filter loop of a convolution, and its output loop if it has a
//! stride. Lanes beyond a loop's range are masked. A dynamic range is tested at run time, and the original op runs if
//! it does not fit the vector size.

mod emit;

use loopcheck_ir::dialect::arith::AtomicKind;
use loopcheck_ir::{AffineExpr, AffineOp, DYNAMIC, Module, OpId, OpKind};

use super::build;
use super::structured::{Structured, is_elementwise, is_structured, projection};
use crate::analysis::Buffer;
use crate::pass::Context;
use crate::{Analysis, Refusal, expr, loops};

const LANE_LIMIT: i64 = 1 << 16;

/// The limit on the number of payload ops times the number of unrolled iterations.
const GROWTH_LIMIT: i64 = 1 << 13;

#[derive(Debug)]
struct Loop {
    range: i64,
    /// An operand, and a dimension of it that has this range.
    range_source: (usize, usize),
    /// The vector size, or `None` if the loop is unrolled.
    lanes: Option<i64>,
}

/// A subscript in one unrolled iteration: the vectorised loop that it advances with, if any, and its first value.
type Subscript = (Option<usize>, i64);

#[derive(Debug)]
struct Iteration {
    /// The index of each unrolled loop, and 0 for the others.
    point: Vec<i64>,
    /// The subscripts of each operand.
    subscripts: Vec<Vec<Subscript>>,
}

#[derive(Debug)]
pub struct Vectorization {
    op: Structured,
    loops: Vec<Loop>,
    iterations: Vec<Iteration>,
    /// For each output that is a reduction, the op that accumulates into it.
    combiners: Vec<Option<(OpId, AtomicKind)>>,
}

/// Checks vectorising the linalg op `op`. Loop `i` gets `sizes[i]` lanes, or else as many as its range.
///
/// ```
/// # use loopcheck_ir::OpKind;
/// # use loopcheck_transforms::{Analysis, Plan, reductions::vectorize};
/// let mut module = loopcheck_ir::parse(
///     "func.func @f(%A: memref<2x3xf32>, %x: memref<3xf32>, %y: memref<2xf32>) {
///        linalg.matvec ins(%A, %x : memref<2x3xf32>, memref<3xf32>) outs(%y : memref<2xf32>)
///        return
///      }",
/// )?;
/// let op = module.first_op(module.body(module.functions()[0].0)).unwrap();
/// vectorize::check(&module, &Analysis::new(&module), op, &[2, 4]).unwrap().apply(&mut module);
/// let sum = module.find_all(module.root(), |op| module.kind(op) == OpKind::VectorMultiReduction)[0];
/// assert_eq!(module.type_of(module.operands(sum)[0]).to_string(), "vector<2x4xf32>");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(module: &Module, analysis: &Analysis, op: OpId, sizes: &[i64]) -> Result<Vectorization, Refusal> {
    let unsuitable = |reason| Refusal::unsuitable(module, op, reason);
    let structured =
        Structured::of(module, op).ok_or_else(|| unsuitable("has indexing maps that this pass does not know"))?;
    require_scalar_payload(module, &structured)?;
    let combiners =
        structured.outputs().map(|output| combiner(module, &structured, output)).collect::<Result<_, _>>()?;
    let loops = plan_loops(module, &structured, sizes)?;
    let unrolled = loops.iter().filter(|it| it.lanes.is_none()).map(|it| it.range);
    if loops.iter().all(|it| it.lanes.is_none()) {
        return Err(unsuitable("has no loop along which its operands are contiguous"));
    } else if build::count(loops.iter().filter_map(|it| it.lanes)) > LANE_LIMIT
        || build::count(unrolled.chain([module.ops(structured.payload).count() as i64])) > GROWTH_LIMIT
    {
        return Err(Refusal::TooLarge);
    } else if !analysis.is_forced() && may_overwrite_operand(module, analysis, &structured) {
        return Err(unsuitable("writes memory that another of its operands may share"));
    }
    let iterations = iterations(&structured, &loops).ok_or(Refusal::Overflow)?;
    Ok(Vectorization { op: structured, loops, iterations, combiners })
}

fn require_scalar_payload(module: &Module, op: &Structured) -> Result<(), Refusal> {
    let are_scalars = |values| module.types_of(values).iter().all(|ty| ty.is_scalar());
    let is_plain = |&operand| module.type_of(operand).as_tensor().is_none_or(|tensor| tensor.encoding.is_none());
    if !are_scalars(module.arguments(op.payload)) || !op.operands.iter().all(is_plain) {
        return Err(Refusal::unsuitable(module, op.op, "has an operand that is not a dense array of scalars"));
    }
    let fits = |&inner: &OpId| {
        let kind = module.kind(inner);
        (is_elementwise(kind) || matches!(kind, OpKind::Constant | OpKind::LinalgIndex | OpKind::LinalgYield))
            && are_scalars(module.operands(inner))
            && are_scalars(module.results(inner))
    };
    let unsupported = module.ops(op.payload).find(|inner| !fits(inner));
    unsupported.map_or(Ok(()), |inner| Err(Refusal::unsuitable(module, inner, "cannot be vectorised")))
}

fn combiner(module: &Module, op: &Structured, output: usize) -> Result<Option<(OpId, AtomicKind)>, Refusal> {
    let unsuitable = |reason| Refusal::unsuitable(module, op.op, reason);
    let kept = projection(&op.maps[output])
        .ok_or_else(|| unsuitable("has an output whose subscripts are not distinct loops"))?;
    if kept.len() == op.loops {
        return Ok(None);
    }
    let recognised = || {
        let (user, _) = loops::only_use(module, module.arguments(op.payload)[output])?;
        let kind = AtomicKind::of_combiner(module.kind(user))?;
        let is_yielded =
            loops::only_use(module, module.result(user))? == (module.last_op(op.payload)?, output - op.inputs);
        is_yielded.then_some((user, kind))
    };
    recognised()
        .map(Some)
        .ok_or_else(|| unsuitable("reduces by something other than one associative and commutative op"))
}

/// Whether an output may alias another operand. Vector code reads all lanes before it writes any, which changes the
/// result unless each cell is updated only from itself.
fn may_overwrite_operand(module: &Module, analysis: &Analysis, op: &Structured) -> bool {
    let buffer = |position: usize| {
        module.type_of(op.operands[position]).as_memref().map(|_| Buffer::of(module, op.operands[position]))
    };
    op.outputs().any(|output| {
        let is_in_place = |input: usize| {
            input < op.inputs
                && op.operands[input] == op.operands[output]
                && op.maps[input] == op.maps[output]
                && op.maps[output].len() == op.loops
        };
        let mut others =
            (0..op.operands.len()).filter(|&other| other != output && !is_in_place(other)).filter_map(buffer);
        buffer(output).is_some_and(|written| others.any(|other| analysis.may_alias(&written, &other)))
    })
}

fn depends_on(subscript: &AffineExpr, level: usize) -> bool {
    subscript.any(&mut |part| *part == AffineExpr::Dim(level as u32))
}

/// Whether the subscript is the loop's index plus terms that do not depend on that loop.
fn has_unit_stride(subscript: &AffineExpr, level: usize) -> bool {
    match subscript {
        AffineExpr::Binary(AffineOp::Add, sides) => {
            [0, 1].into_iter().any(|side| has_unit_stride(&sides[side], level) && !depends_on(&sides[1 - side], level))
        }
        other => *other == AffineExpr::Dim(level as u32),
    }
}

/// Decides which loops become vector dimensions, outermost first, and gives each its lanes.
fn plan_loops(module: &Module, op: &Structured, sizes: &[i64]) -> Result<Vec<Loop>, Refusal> {
    let unsuitable = |reason| Err(Refusal::unsuitable(module, op.op, reason));
    let mut loops: Vec<Loop> = Vec::new();
    for level in 0..op.loops {
        let is_free =
            |subscript| !loops.iter().enumerate().any(|(outer, it)| it.lanes.is_some() && depends_on(subscript, outer));
        let is_vector = op.maps.iter().all(|map| {
            let mut using = map.iter().filter(|subscript| depends_on(subscript, level));
            using.next().is_none_or(|only| using.next().is_none() && has_unit_stride(only, level) && is_free(only))
        });
        let direct = op.maps.iter().enumerate().filter_map(|(operand, map)| {
            let dimension = map.iter().position(|subscript| *subscript == AffineExpr::Dim(level as u32))?;
            Some((module.type_of(op.operands[operand]).shape()?[dimension], (operand, dimension)))
        });
        // `DYNAMIC` is `i64::MIN`, so the maximum prefers a static size.
        let Some((range, range_source)) = direct.max() else {
            return unsuitable("has a loop whose range no operand determines");
        };
        let lanes = is_vector.then(|| sizes.get(level).copied().unwrap_or(range));
        match lanes.unwrap_or(range) {
            _ if range == 0 => return unsuitable("has no iterations"),
            DYNAMIC => return unsuitable("has a dynamic range that is given no vector size, or must be unrolled"),
            lanes if lanes < range.max(1) => return unsuitable("has a range larger than its vector size"),
            _ => loops.push(Loop { range, range_source, lanes }),
        }
    }
    Ok(loops)
}

fn evaluate(subscript: &AffineExpr, point: &[i64]) -> Option<i64> {
    match subscript {
        AffineExpr::Const(constant) => Some(*constant),
        AffineExpr::Dim(level) => Some(point[*level as usize]),
        AffineExpr::Symbol(_) => None,
        AffineExpr::Binary(op, sides) => match (op, evaluate(&sides[0], point)?, evaluate(&sides[1], point)?) {
            (AffineOp::Add, lhs, rhs) => lhs.checked_add(rhs),
            (AffineOp::Mul, lhs, rhs) => lhs.checked_mul(rhs),
            (_, lhs, rhs) => (rhs > 0).then(|| expr::divide(*op, lhs, rhs)),
        },
    }
}

/// Returns the iterations of the unrolled loops, in their original order.
fn iterations(op: &Structured, loops: &[Loop]) -> Option<Vec<Iteration>> {
    let unrolled: Vec<i64> = loops.iter().map(|it| if it.lanes.is_some() { 1 } else { it.range }).collect();
    let along =
        |subscript| (0..loops.len()).find(|&level| loops[level].lanes.is_some() && depends_on(subscript, level));
    let iteration = |point: Vec<i64>| {
        let start = |subscript| Some((along(subscript), evaluate(subscript, &point)?));
        let subscripts = op.maps.iter().map(|map| map.iter().map(start).collect()).collect::<Option<_>>()?;
        Some(Iteration { point, subscripts })
    };
    build::indices(&unrolled).map(iteration).collect()
}

pub(crate) fn run(context: &mut Context) {
    let sizes = context.step.list("vector-sizes");
    context.on_ops(is_structured, |module, analysis, op| check(module, analysis, op, &sizes));
}
