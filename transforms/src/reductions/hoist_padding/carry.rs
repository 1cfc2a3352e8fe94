//! Makes a loop carry a padded tensor, where each iteration used to pad an `iter_arg`, update it, and slice the padding
//! off again.
//!
//! The padding is then filled only once, so each iteration sees whatever the earlier ones left in it. That is legal
//! only if the padding cannot affect any other cell, which is assumed only of elementwise ops that cannot trap.

use loopcheck_ir::dialect::scf::ScfFor;
use loopcheck_ir::dialect::{Mixed, Slice};
use loopcheck_ir::{Mapping, Module, OpId, OpKind, Point};
use rustc_hash::FxHashSet;

use super::{always_runs, inputs};
use crate::bounds::Bounds;
use crate::expr::Expr;
use crate::loops::{self, Values};
use crate::reductions::structured::{Structured, is_elementwise, may_trap, projection};
use crate::{Analysis, Plan, Refusal};

#[derive(Debug)]
pub struct Carrying {
    target: ScfFor,
    /// The position of the `iter_arg`.
    position: usize,
    /// The ops that extract a slice of the `iter_arg` and insert it again, or `None` if the whole `iter_arg` is padded.
    subset: Option<[OpId; 2]>,
    pad: OpId,
    /// The `tensor.extract_slice` that removes the padding.
    unpad: OpId,
    /// The loop-invariant ops that compute the other operands of the ops above, definitions first.
    invariant: Vec<OpId>,
}

fn expression(module: &Module, mixed: Mixed) -> Expr {
    match mixed {
        Mixed::Static(literal) => literal.into(),
        Mixed::Dynamic(value) => Expr::of(module, value),
    }
}

fn are_equal(module: &Module, a: &[Mixed], b: &[Mixed]) -> bool {
    a.iter().map(|&it| expression(module, it)).eq(b.iter().map(|&it| expression(module, it)))
}

/// Checks carrying the result of `pad` through `target`. Returns `None` if its source is neither an `iter_arg` of
/// `target` nor a slice of one.
pub fn check(module: &Module, analysis: &Analysis, pad: OpId, target: ScfFor) -> Result<Option<Carrying>, Refusal> {
    let made_by = |value, kind| {
        module.defining_op(value).filter(|&op| module.kind(op) == kind && module.parent_op(op) == Some(target.0))
    };
    let extract = made_by(module.operands(pad)[0], OpKind::TensorExtractSlice);
    let carried = module.operands(extract.unwrap_or(pad))[0];
    let Some(position) = target.iter_args(module).iter().position(|&argument| argument == carried) else {
        return Ok(None);
    };
    let yielded = module
        .last_op(module.body(target.0))
        .map(|end| module.operands(end)[position])
        .expect("a loop ends in a yield");
    let unsuitable = |reason| Refusal::unsuitable(module, pad, reason);
    let subset = match extract {
        None if loops::only_use(module, carried).is_some() => Some(None),
        None => None,
        Some(extract) => made_by(yielded, OpKind::TensorInsertSlice)
            .filter(|&insert| is_round_trip(module, extract, insert))
            .map(|insert| Some([extract, insert])),
    };
    let subset = subset.ok_or_else(|| unsuitable("pads an iter_arg that the loop also uses in another way"))?;
    let kept = subset.map_or(yielded, |[_, insert]| module.operands(insert)[0]);
    let unpad = made_by(kept, OpKind::TensorExtractSlice)
        .filter(|&unpad| removes_padding(module, unpad, pad, subset.is_some()));
    let unpad = unpad
        .ok_or_else(|| unsuitable("pads an iter_arg that the loop does not yield with the same padding removed"))?;

    let mut needed = inputs(module, pad).split_off(1);
    needed.extend(&module.operands(unpad)[1..]);
    if let Some([extract, insert]) = subset {
        needed.extend(module.operands(extract)[1..].iter().chain(&module.operands(insert)[2..]));
    }
    let mut invariant = Vec::new();
    if !needed.into_iter().all(|value| loops::pure_slice(module, target.0, value, &|_| false, &mut invariant)) {
        return Err(unsuitable(
            "pads an iter_arg, and the slice or the padding changes from one iteration to the next",
        ));
    }
    if !analysis.is_forced() {
        require_padding_unused(module, pad, unpad)?;
    }
    Ok(Some(Carrying { target, position, subset, pad, unpad, invariant }))
}

/// Whether `insert` writes to the same slice that `extract` read, and no other op uses the tensor or the slice.
fn is_round_trip(module: &Module, extract: OpId, insert: OpId) -> bool {
    let (whole, taken, put) = (module.operands(extract)[0], Slice::of(module, extract), Slice::of(module, insert));
    let lists = [(&taken.offsets, &put.offsets), (&taken.sizes, &put.sizes), (&taken.strides, &put.strides)];
    module.operands(insert)[1] == whole
        && module.uses(whole).count() == 2
        && [extract, insert].iter().all(|&op| loops::only_use(module, module.result(op)).is_some())
        && module.type_of(module.result(extract)) == module.type_of(module.operands(insert)[0])
        && lists.iter().all(|(a, b)| are_equal(module, a, b))
}

/// Whether `unpad` extracts, from a tensor of the padded type, exactly the cells where `pad` put its source.
fn removes_padding(module: &Module, unpad: OpId, pad: OpId, has_same_sizes: bool) -> bool {
    let (slice, padded) = (Slice::of(module, unpad), module.type_of(module.result(pad)));
    let [low, high] = [("static_low", 1), ("static_high", 2)]
        .map(|(name, group)| Mixed::list(module, pad, name, module.segment(pad, group)));
    let adds_up = |(dimension, &size): (usize, &i64)| {
        let mut parts = [&low, &slice.sizes, &high].into_iter().map(|list| expression(module, list[dimension]));
        parts
            .try_fold(Expr::default(), |sum, part| sum.add_scaled(&part, 1))
            .is_ok_and(|sum| sum.as_const() == Some(size))
    };
    module.type_of(module.operands(unpad)[0]) == padded
        && module.type_of(module.result(unpad)).rank() == padded.rank()
        && are_equal(module, &slice.offsets, &low)
        && slice.strides.iter().all(|stride| stride.as_const(module) == Some(1))
        && (has_same_sizes || padded.shape().unwrap_or(&[]).iter().enumerate().all(adds_up))
}

/// Refuses unless every transitive use of the padded tensor is `unpad` or an elementwise op that cannot trap.
fn require_padding_unused(module: &Module, pad: OpId, unpad: OpId) -> Result<(), Refusal> {
    let (mut pending, mut seen) = (vec![module.result(pad)], FxHashSet::default());
    while let Some(padded) = pending.pop() {
        for (user, operand) in module.uses(padded).filter(|&(user, _)| user != unpad) {
            if !is_safe_elementwise_use(module, user, operand) {
                return Err(Refusal::unsuitable(
                    module,
                    user,
                    "may read padding that an earlier iteration has changed",
                ));
            }
            pending.extend(module.results(user).iter().filter(|&&result| seen.insert(result)));
        }
    }
    Ok(())
}

/// Whether each cell of the operand affects only the same cell of the op's results, and no value in it can make the op
/// trap.
fn is_safe_elementwise_use(module: &Module, op: OpId, operand: usize) -> bool {
    let is_safe = |kind| is_elementwise(kind) && !may_trap(kind);
    let Some(structured) = Structured::of(module, op) else { return is_safe(module.kind(op)) };
    let subscripts = &structured.maps[operand];
    projection(subscripts).is_some()
        && module.results(op).len() == structured.outputs().len()
        && structured.outputs().all(|output| structured.maps[output] == *subscripts)
        && module
            .ops(structured.payload)
            .map(|inner| module.kind(inner))
            .all(|kind| is_safe(kind) || matches!(kind, OpKind::Constant | OpKind::LinalgIndex | OpKind::LinalgYield))
}

impl Plan for Carrying {
    fn apply(self, module: &mut Module) {
        let Self { target, position, subset, pad, unpad, invariant } = self;
        if !always_runs(module, target) {
            let bounds = Bounds::between(target.lower_bound(module).into(), target.upper_bound(module).into(), 1);
            loops::guard(module, target.0, &[bounds], &Values::from_slice(target.inits(module)));
        }
        let (argument, result) = (target.iter_args(module)[position], module.results(target.0)[position]);
        let (padded, updated) = (module.result(pad), module.operands(unpad)[0]);
        let [extract, insert] = [0, 1].map(|side| subset.map(|pair| pair[side]));
        let mut mapping = Mapping::default();
        mapping.insert(argument, target.inits(module)[position]);
        for op in invariant.iter().copied().chain(extract).chain([pad]) {
            module.clone_op(op, Point::Before(target.0), &mut mapping);
        }
        module.set_operand(target.0, 3 + position, mapping.get(padded));

        let (uses, after) = (loops::Uses::of(module, result), module.after(target.0));
        mapping.insert(updated, result);
        let mut last = result;
        for op in [unpad].into_iter().chain(insert) {
            let copy = module.clone_op(op, after, &mut mapping);
            last = module.result(copy);
        }
        uses.assign(module, last);

        let end = module.last_op(module.body(target.0)).expect("a loop ends in a yield");
        module.set_operand(end, position, updated);
        insert.into_iter().for_each(|insert| module.erase(insert));
        [argument, result].into_iter().for_each(|value| module.set_type(value, module.type_of(padded)));
        module.replace_op(pad, &[argument]);
        loops::erase_unused(module, &[&invariant, extract.as_slice(), &[unpad]].concat());
    }
}
