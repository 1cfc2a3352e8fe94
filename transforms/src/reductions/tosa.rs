//! Lowers `tosa.reduce_*` to a fill with the identity, a `linalg.reduce`, and a reshape that restores the axis.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::dialect::arith::{AtomicKind, Cast};
use loopcheck_ir::dialect::linalg::LinalgNamed;
use loopcheck_ir::dialect::tosa::TosaReduce;
use loopcheck_ir::{Attr, Builder, FloatKind, Module, OpId, OpKind, OpState, Type, ValueId};

use super::build;
use crate::pass::Context;
use crate::reduction::parallel_init;
use crate::{Plan, Refusal};

#[derive(Debug)]
pub struct Lowering {
    op: OpId,
    combiner: OpKind,
    /// The initial value, in the type that the reduction accumulates in.
    start: Attr,
}

/// Checks lowering one `tosa.reduce_*`.
///
/// ```
/// # use loopcheck_ir::OpKind;
/// # use loopcheck_transforms::{Plan, reductions::tosa};
/// let mut module = loopcheck_ir::parse(
///     "func.func @f(%x: tensor<3x4xf32>) -> tensor<3x1xf32> {
///        %r = tosa.reduce_max %x {axis = 1 : i32} : (tensor<3x4xf32>) -> tensor<3x1xf32>
///        return %r : tensor<3x1xf32>
///      }",
/// )?;
/// let op = module.first_op(module.body(module.functions()[0].0)).unwrap();
/// tosa::check(&module, op).unwrap().apply(&mut module);
/// assert_eq!(module.find_all(module.root(), |op| module.kind(op) == OpKind::LinalgReduce).len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(module: &Module, op: OpId) -> Result<Lowering, Refusal> {
    let unsuitable = |reason| Refusal::unsuitable(module, op, reason);
    let OpKind::TosaReduce(reduction) = module.kind(op) else { return Err(unsuitable("is not a tosa reduction")) };
    let input = module.type_of(module.operands(op)[0]);
    if input.rank().is_none() || input.element() != module.type_of(module.result(op)).element() {
        return Err(unsuitable("needs a ranked input with the same element type as its result"));
    }
    let ignores_nan = module.attr(op, "nan_mode").and_then(Attr::as_keyword) == Some("IGNORE");
    let kind = match (reduction, input.element().float_kind().is_some()) {
        (TosaReduce::Sum, true) => AtomicKind::AddF,
        (TosaReduce::Sum, false) => AtomicKind::AddI,
        (TosaReduce::Product, true) => AtomicKind::MulF,
        (TosaReduce::Product, false) => AtomicKind::MulI,
        // NaN is the identity of these two, so it is the result only if every input is NaN.
        (TosaReduce::Min, true) if ignores_nan => AtomicKind::MinNumF,
        (TosaReduce::Max, true) if ignores_nan => AtomicKind::MaxNumF,
        (TosaReduce::Min, true) => AtomicKind::MinimumF,
        (TosaReduce::Max, true) => AtomicKind::MaximumF,
        (TosaReduce::Min, false) => AtomicKind::MinS,
        (TosaReduce::Max, false) => AtomicKind::MaxS,
        (TosaReduce::All, _) => AtomicKind::AndI,
        (TosaReduce::Any, _) => AtomicKind::OrI,
    };
    let accumulator = match (kind, input.element()) {
        (AtomicKind::AddF, Type::Float(FloatKind::BF16)) => Type::F32,
        (_, element) => element,
    };
    // TOSA defines a sum to start from +0.0.
    let lowered = kind.combiner().zip(parallel_init(kind, accumulator));
    let (combiner, start) = lowered.ok_or_else(|| unsuitable("has elements that `arith` cannot combine"))?;
    Ok(Lowering { op, combiner, start })
}

impl Lowering {
    fn reduce(&self, builder: &mut Builder, input: ValueId, rank: usize) -> ValueId {
        let axis = builder.attr(self.op, "axis").and_then(Attr::as_int).unwrap_or(0) as usize;
        let kept = (0..rank).filter(|&dimension| dimension != axis);
        let mut sizes: Vec<Mixed> = kept.map(|dimension| build::size(builder, input, dimension)).collect();
        let start = builder.constant(self.start.clone());
        let (element, accumulator) = (builder.type_of(input).element(), builder.type_of(start));
        let empty = build::empty(builder, &sizes, accumulator);
        let fill = OpState::new(LinalgNamed::Fill).segments(&[&[start], &[empty]]);
        let filled = build::linalg(builder, fill, |_, cells| cells[0]);
        let reduce = OpState::new(OpKind::LinalgReduce).operands(&[input, filled]);
        let reduce = reduce.attr("dimensions", Attr::i64_array(&[axis as i64]));
        let mut reduced = build::linalg(builder, reduce, |builder, cells| {
            let next = if element == accumulator { cells[0] } else { builder.cast(Cast::ExtF, cells[0], accumulator) };
            builder.binary(self.combiner, cells[1], next)
        });
        if element != accumulator {
            let narrow = build::empty(builder, &sizes, element);
            let copy = OpState::new(LinalgNamed::Copy).segments(&[&[reduced], &[narrow]]);
            reduced = build::linalg(builder, copy, |builder, cells| builder.cast(Cast::TruncF, cells[0], element));
        }
        // In the reassociation, the restored axis is grouped with the next dimension, or with the previous one if it is
        // last.
        let joined = axis.min(rank.saturating_sub(2));
        let group = |kept: usize| {
            let dimensions = kept + usize::from(kept > joined)..=kept + usize::from(kept >= joined);
            Attr::array(dimensions.map(|dimension| Attr::i64(dimension as i64)))
        };
        sizes.insert(axis, Mixed::Static(1));
        let (shape, dynamic) = Mixed::split(&sizes);
        let expand = OpState::new(OpKind::TensorExpandShape).operands(&[reduced]).operands(&dynamic);
        let expand =
            expand.attr("reassociation", Attr::array((0..rank - 1).map(group))).attr("static_output_shape", shape);
        builder.value(expand.result(build::tensor_type(&sizes, element)))
    }
}

impl Plan for Lowering {
    fn apply(self, module: &mut Module) {
        let (input, wanted) = (module.operands(self.op)[0], module.type_of(module.result(self.op)));
        let mut builder = Builder::before(module, self.op);
        let mut result = match builder.type_of(input).rank() {
            Some(rank @ 1..) => self.reduce(&mut builder, input, rank),
            _ => input,
        };
        if builder.type_of(result) != wanted {
            result = builder.cast(OpKind::TensorCast, result, wanted);
        }
        module.replace_op(self.op, &[result]);
    }
}

pub(crate) fn run(context: &mut Context) {
    context.on_ops(|kind| matches!(kind, OpKind::TosaReduce(_)), |module, _, op| check(module, op));
}
