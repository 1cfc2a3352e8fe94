//! Turns a `vector.multi_reduction` that sums a product into a `vector.contract`, under the same mask if any.
//!
//! The product must be the direct operand of the reduction. Broadcasts and transposes are not folded into the maps.

use loopcheck_ir::dialect::arith::{FloatBinary, IntBinary};
use loopcheck_ir::{AffineExpr, AffineMap, Attr, Builder, Module, OpId, OpKind, OpState};

use crate::pass::Context;
use crate::{Plan, Refusal, loops};

#[derive(Debug)]
pub struct Contraction {
    op: OpId,
    multiply: OpId,
    reduced: Vec<i64>,
}

/// Checks contracting the `vector.multi_reduction` at `op`.
///
/// ```
/// # use loopcheck_ir::OpKind;
/// # use loopcheck_transforms::{Plan, reductions::contract};
/// let mut module = loopcheck_ir::parse(
///     "func.func @f(%x: vector<2x3xi32>, %sums: vector<2xi32>) -> vector<2xi32> {
///        %squares = arith.muli %x, %x : vector<2x3xi32>
///        %r = vector.multi_reduction <add>, %squares, %sums [1] : vector<2x3xi32> to vector<2xi32>
///        return %r : vector<2xi32>
///      }",
/// )?;
/// let op = module.find_all(module.root(), |op| module.kind(op) == OpKind::VectorMultiReduction)[0];
/// contract::check(&module, op).unwrap().apply(&mut module);
/// let first = module.first_op(module.body(module.functions()[0].0)).unwrap();
/// assert_eq!(module.kind(first), OpKind::VectorContract);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(module: &Module, op: OpId) -> Result<Contraction, Refusal> {
    let unsuitable = |reason| Refusal::unsuitable(module, op, reason);
    let reduced = module.attr(op, "reduction_dims").and_then(Attr::to_ints).unwrap_or_default();
    if module.kind(op) != OpKind::VectorMultiReduction || reduced.is_empty() {
        return Err(unsuitable("reduces no dimension of a vector"));
    }
    let is_multiply = |&source: &OpId| {
        matches!(module.kind(source), OpKind::IntBinary(IntBinary::MulI) | OpKind::FloatBinary(FloatBinary::MulF))
    };
    let is_sum = module.attr(op, "kind").and_then(Attr::as_keyword) == Some("add");
    let multiply = module.defining_op(module.operands(op)[0]).filter(|source| is_sum && is_multiply(source));
    Ok(Contraction { op, multiply: multiply.ok_or_else(|| unsuitable("is not the sum of a product"))?, reduced })
}

impl Plan for Contraction {
    fn apply(self, module: &mut Module) {
        let rank = module.type_of(module.result(self.multiply)).rank().unwrap_or(0) as u32;
        let is_reduced = |dimension: u32| self.reduced.contains(&dimension.into());
        let kept = AffineMap::new(rank, 0, (0..rank).filter(|&dimension| !is_reduced(dimension)).map(AffineExpr::Dim));
        let maps = [AffineMap::identity(rank), AffineMap::identity(rank), kept].map(Attr::Map);
        let iterator = |dimension| {
            Attr::Enum("vector.iterator_type", if is_reduced(dimension) { "reduction" } else { "parallel" })
        };
        let state = OpState::new(OpKind::VectorContract)
            .operands(module.operands(self.multiply))
            .operands(&module.operands(self.op)[1..])
            .attr("indexing_maps", Attr::array(maps))
            .attr("iterator_types", Attr::array((0..rank).map(iterator)))
            .attr("kind", Attr::Enum("vector.kind", "add"))
            .result(module.type_of(module.result(self.op)));
        let contracted = Builder::before(module, self.op).value(state);
        module.replace_op(self.op, &[contracted]);
        loops::erase_unused(module, &[self.multiply]);
    }
}

pub(crate) fn run(context: &mut Context) {
    context.on_ops(|kind| kind == OpKind::VectorMultiReduction, |module, _, op| check(module, op));
}
