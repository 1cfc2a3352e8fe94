//! Edits of loops that several transforms share. None of them checks legality.

use loopcheck_ir::dialect::affine::AffineFor;
use loopcheck_ir::dialect::arith::IntPredicate;
use loopcheck_ir::{BlockId, Builder, Module, OpId, OpKind, Point, ValueId};
use smallvec::SmallVec;

use super::{Values, terminator};
use crate::bounds::Bounds;
use crate::expr::{Expr, ValueMap};
use crate::range::Ranges;

/// Erases the unused ops among `ops`, which must be pure and listed definitions first.
pub(crate) fn erase_unused(module: &mut Module, ops: &[OpId]) {
    for &op in ops.iter().rev() {
        if !module.results(op).iter().any(|&result| module.is_used(result)) {
            module.erase(op);
        }
    }
}

/// A snapshot of the uses of a value. It lets an edit replace those uses without affecting the ones that it adds
/// itself.
pub(crate) struct Uses(SmallVec<[(OpId, usize); 8]>);

impl Uses {
    pub fn of(module: &Module, value: ValueId) -> Self {
        Self(module.uses(value).collect())
    }

    pub fn assign(self, module: &mut Module, value: ValueId) {
        self.0.into_iter().for_each(|(user, position)| module.set_operand(user, position, value));
    }
}

/// Replaces the uses of `old` by `expr`, which is emitted at `point` and may itself use `old`.
pub(crate) fn substitute(module: &mut Module, old: ValueId, expr: &Expr, point: Point) {
    if module.is_used(old) {
        let uses = Uses::of(module, old);
        let new = expr.materialize(&mut Builder::new(module, point));
        uses.assign(module, new);
    }
}

/// Moves the body of `outer` into a new loop inside it, which takes over its `iter_args`.
pub(crate) fn wrap_body(module: &mut Module, outer: AffineFor, bounds: &Bounds) -> AffineFor {
    let body = module.body(outer.0);
    let carried = Values::from_slice(outer.iter_args(module));
    let uses: Vec<_> = carried.iter().map(|&argument| Uses::of(module, argument)).collect();
    let mut builder = Builder::before(module, outer.0);
    builder.point = Point::End(body);
    let inner = bounds.build(&mut builder, &carried);
    let end = Point::End(builder.body(inner.0));
    builder.move_body(body, end);
    yield_results(&mut builder, OpKind::AffineYield, inner.0);
    for (position, uses) in uses.into_iter().enumerate() {
        uses.assign(module, inner.iter_args(module)[position]);
    }
    inner
}

pub(crate) fn yield_results(builder: &mut Builder, kind: OpKind, op: OpId) {
    let results = Values::from_slice(builder.results(op));
    builder.simple(kind, &results);
}

/// Moves `op` into the empty `block` of `parent`, and replaces the uses of its results by those of `parent`.
pub(crate) fn move_into(module: &mut Module, op: OpId, parent: OpId, block: BlockId, terminator: OpKind) {
    for position in 0..module.results(op).len() {
        module.replace_all_uses(module.results(op)[position], module.results(parent)[position]);
    }
    module.insert(op, Point::End(block));
    yield_results(&mut Builder::before(module, parent).at_end(block), terminator, op);
}

/// Builds an `affine.if` with empty blocks, whose condition is that all `conditions` are at least zero.
pub(crate) fn build_if(builder: &mut Builder, conditions: &[Expr], results_like: &[ValueId], with_else: bool) -> OpId {
    let (written, types) = (ValueMap::new(builder, conditions), builder.types_of(results_like));
    builder.affine_if(written.non_negative(), &written.operands, &types, with_else).0
}

/// Wraps `op` in `scf.if` ops so that it runs only if each of `loops` has an iteration. Otherwise its results are
/// `skipped`.
///
/// This lets a transform use expressions that overflow only when a loop is empty. The guard itself cannot overflow: it
/// compares the bounds instead of subtracting them, and computes a loop's bounds only if the loops before it run.
pub(crate) fn guard(module: &mut Module, op: OpId, loops: &[Bounds], skipped: &[ValueId]) {
    for bounds in loops {
        if Ranges::new(module).always_runs(bounds) {
            continue;
        }
        let mut builder = Builder::before(module, op);
        let [first, limit] = bounds.materialize(&mut builder);
        let runs = builder.cmpi(IntPredicate::Slt, first, limit);
        let types = builder.types_of(skipped);
        let parent = builder.scf_if(runs, &types, !skipped.is_empty());
        if let Some(otherwise) = builder.entry_block(parent, 1) {
            builder.at_end(otherwise).simple(OpKind::ScfYield, skipped);
        }
        move_into(module, op, parent, module.body(parent), OpKind::ScfYield);
    }
}

/// Applies [`guard`] to a loop. If the loop is skipped, its results are the initial values of its `iter_args`.
pub(crate) fn guard_loop(module: &mut Module, target: AffineFor, loops: &[Bounds]) {
    let inits = Values::from_slice(target.inits(module));
    guard(module, target.0, loops, &inits);
}

/// Replaces a loop by its body if it has exactly one iteration.
pub(crate) fn promote_if_single(module: &mut Module, target: AffineFor) {
    let Some(bounds) = Bounds::of(module, target).ok().filter(|bounds| bounds.trip_count() == Some(1)) else { return };
    let here = Point::Before(target.0);
    substitute(module, target.iv(module), &bounds.lower[0], here);
    for position in 0..module.results(target.0).len() {
        module.replace_all_uses(target.iter_args(module)[position], target.inits(module)[position]);
    }
    // The yielded values are read after the replacements above, because they may be the induction variable or an
    // iter_arg.
    let yielded = Values::from_slice(module.operands(terminator(module, target)));
    module.move_body(module.body(target.0), here);
    module.replace_op(target.0, &yielded);
}
