//! Turns a reduction of a vector into one chain of scalar ops for each result lane.
//!
//! Each chain starts from the accumulator and takes the lanes in order, as upstream's lowering to LLVM does, so floats
//! round in the same way. Scalable vectors cannot be unrolled.

use loopcheck_ir::dialect::arith::AtomicKind;
use loopcheck_ir::dialect::spirv::SpirvBinary;
use loopcheck_ir::{Attr, Builder, FloatKind, Module, OpId, OpKind, OpState, Type, ValueId};

use super::build;
use crate::pass::Context;
use crate::reduction::identity;
use crate::{Plan, Refusal};

const LANE_LIMIT: i64 = 1 << 14;

/// The dialect of a chain's ops.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Dialect {
    Arith,
    Spirv,
}

#[derive(Debug)]
pub struct Chains {
    op: OpId,
    dialect: Dialect,
    combiner: OpKind,
    identity: Attr,
    /// Whether each dimension of the source is reduced.
    is_reduced: Vec<bool>,
}

/// Checks unrolling the `vector.reduction` or `vector.multi_reduction` at `op`.
///
/// ```
/// # use loopcheck_transforms::{Plan, reductions::scalars::{self, Dialect}};
/// let mut module = loopcheck_ir::parse(
///     "func.func @f(%v: vector<4xi32>) -> i32 {
///        %r = vector.reduction <mul>, %v : vector<4xi32> into i32
///        return %r : i32
///      }",
/// )?;
/// let op = module.first_op(module.body(module.functions()[0].0)).unwrap();
/// scalars::check(&module, op, Dialect::Spirv).unwrap().apply(&mut module);
/// assert_eq!(module.find_all(module.root(), |op| module.kind(op).name() == "spirv.IMul").len(), 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(module: &Module, op: OpId, dialect: Dialect) -> Result<Chains, Refusal> {
    let unsuitable = |reason| Refusal::unsuitable(module, op, reason);
    let source = is_reduction(module.kind(op)).then(|| module.type_of(module.operands(op)[0]).as_vector()).flatten();
    let source = source
        .filter(|source| source.scalable == 0)
        .ok_or_else(|| unsuitable("does not reduce a vector of fixed size"))?;
    let reduced = module.attr(op, "reduction_dims").and_then(Attr::to_ints).unwrap_or_else(|| vec![0]);
    if reduced.is_empty() {
        return Err(unsuitable("reduces no dimension of a vector"));
    } else if build::masking(module, op).is_some_and(|mask| module.operands(mask).len() > 1) {
        return Err(unsuitable("is under a mask with a pass-through value"));
    } else if build::count(source.shape.iter().copied()) > LANE_LIMIT {
        return Err(Refusal::TooLarge);
    }
    let keyword = module.attr(op, "kind").and_then(Attr::as_keyword);
    let kind = keyword.and_then(|keyword| AtomicKind::of_keyword(keyword, source.element));
    let known = kind.and_then(|kind| Some((kind, kind.combiner()?, identity(kind, source.element)?)));
    let (kind, mut combiner, identity) = known.ok_or_else(|| unsuitable("has elements that `arith` cannot combine"))?;
    if dialect == Dialect::Spirv {
        let has_type = matches!(source.element, Type::Int(8 | 16 | 32 | 64) | Type::Float(_))
            && source.element != Type::Float(FloatKind::BF16)
            && matches!(source.shape[..], [1..=4 | 8 | 16]);
        if !has_type || build::masking(module, op).is_some() {
            return Err(unsuitable("has a mask, or a type that SPIR-V lacks"));
        }
        combiner =
            in_spirv(kind).ok_or_else(|| unsuitable("propagates NaN, which no SPIR-V minimum or maximum does"))?.into();
    }
    let is_reduced = (0..source.shape.len() as i64).map(|dimension| reduced.contains(&dimension)).collect();
    Ok(Chains { op, dialect, combiner, identity, is_reduced })
}

fn is_reduction(kind: OpKind) -> bool {
    matches!(kind, OpKind::VectorReduction | OpKind::VectorMultiReduction)
}

fn in_spirv(kind: AtomicKind) -> Option<SpirvBinary> {
    Some(match kind {
        AtomicKind::AddI => SpirvBinary::IAdd,
        AtomicKind::MulI => SpirvBinary::IMul,
        AtomicKind::AddF => SpirvBinary::FAdd,
        AtomicKind::MulF => SpirvBinary::FMul,
        AtomicKind::AndI => SpirvBinary::BitwiseAnd,
        AtomicKind::OrI => SpirvBinary::BitwiseOr,
        AtomicKind::XOrI => SpirvBinary::BitwiseXor,
        AtomicKind::MinS => SpirvBinary::GlSMin,
        AtomicKind::MaxS => SpirvBinary::GlSMax,
        AtomicKind::MinU => SpirvBinary::GlUMin,
        AtomicKind::MaxU => SpirvBinary::GlUMax,
        // The GL forms may give either operand if one is NaN.
        AtomicKind::MinNumF => SpirvBinary::ClFMin,
        AtomicKind::MaxNumF => SpirvBinary::ClFMax,
        AtomicKind::MinimumF | AtomicKind::MaximumF | AtomicKind::Assign => return None,
    })
}

impl Chains {
    fn lane(&self, builder: &mut Builder, vector: ValueId, position: &[i64]) -> ValueId {
        let ty = builder.type_of(vector);
        // SPIR-V treats a vector with one lane as a scalar, so `spirv.CompositeExtract` does not apply to it.
        if self.dialect == Dialect::Arith || ty.shape() == Some(&[1]) {
            return build::extract(builder, vector, position);
        }
        let indices = Attr::array([Attr::int(position[0], Type::I32)]);
        let state = OpState::new(OpKind::SpirvCompositeExtract).operands(&[vector]).attr("indices", indices);
        builder.value(state.result(ty.element()))
    }

    /// The sizes of the source's dimensions that are reduced, or of those that are not.
    fn sizes(&self, shape: &[i64], reduced: bool) -> Vec<i64> {
        shape.iter().zip(&self.is_reduced).filter(|(_, it)| **it == reduced).map(|(size, _)| *size).collect()
    }

    /// Emits the chain for the result lane whose position in the non-reduced dimensions is `kept`.
    fn chain(&self, builder: &mut Builder, kept: &[i64], start: Option<ValueId>, mask: Option<ValueId>) -> ValueId {
        let source = builder.operands(self.op)[0];
        let mut total = start.or_else(|| mask.map(|_| builder.constant(self.identity.clone())));
        for reduced in build::indices(&self.sizes(builder.type_of(source).shape().unwrap_or(&[]), true)) {
            let mut coordinates = [kept.iter(), reduced.iter()];
            let position: Vec<i64> =
                self.is_reduced.iter().filter_map(|&it| coordinates[usize::from(it)].next().copied()).collect();
            let lane = self.lane(builder, source, &position);
            total = Some(total.map_or(lane, |old| {
                let new = builder.binary(self.combiner, old, lane);
                let is_active = mask.map(|mask| build::extract(builder, mask, &position));
                is_active.map_or(new, |is_active| builder.select(is_active, new, old))
            }));
        }
        total.expect("a vector has a lane")
    }
}

impl Plan for Chains {
    fn apply(self, module: &mut Module) {
        let masking = build::masking(module, self.op);
        let (whole, mask) = (masking.unwrap_or(self.op), masking.map(|masking| module.operands(masking)[0]));
        let kept = self.sizes(module.type_of(module.operands(self.op)[0]).shape().unwrap_or(&[]), false);
        let accumulator = module.operands(self.op).get(1).copied();
        let builder = &mut Builder::before(module, whole);
        let result = match accumulator.filter(|_| !kept.is_empty()) {
            None => self.chain(builder, &[], accumulator, mask),
            Some(accumulator) => build::indices(&kept).fold(accumulator, |lanes, position| {
                let start = build::extract(builder, accumulator, &position);
                let total = self.chain(builder, &position, Some(start), mask);
                let insert = OpState::new(OpKind::VectorInsert).operands(&[total, lanes]);
                builder.value(insert.attr("static_position", Attr::i64_array(&position)).result(builder.type_of(lanes)))
            }),
        };
        module.replace_op(whole, &[result]);
    }
}

pub(crate) fn run(context: &mut Context) {
    context.on_ops(is_reduction, |module, _, op| check(module, op, Dialect::Arith));
}

pub(crate) fn run_spirv(context: &mut Context) {
    context.on_ops(is_reduction, |module, _, op| check(module, op, Dialect::Spirv));
}
