//! Proposes edits that erase ranges of ops, as in delta debugging: a whole block, then its halves, and so on down to
//! single ops.

use std::cmp::Reverse;
use std::rc::Rc;

use loopcheck_ir::program::is_script;
use loopcheck_ir::{Effects, Module, OpId, OpKind, Type, ValueId};

use super::cleanup::{blocks, has_no_side_effects, has_uses};
use super::values::placeholder_constant;
use super::{Edits, is_live};
use crate::TestCase;

/// The number of ops in a range, including nested ones; the list of ops; and the range's indices in that list.
type Range = (usize, Rc<[OpId]>, std::ops::Range<usize>);

fn split(module: &Module, ops: Vec<OpId>, ranges: &mut Vec<Range>) {
    let mut before = vec![0];
    for &op in &ops {
        let mut size = before[before.len() - 1];
        module.walk(op, &mut |_| size += 1);
        before.push(size);
    }
    let ops: Rc<[OpId]> = ops.into();
    let mut pending = Vec::from_iter((!ops.is_empty()).then_some(0..ops.len()));
    while let Some(range) = pending.pop() {
        let middle = range.start + range.len() / 2;
        pending.extend([range.start..middle, middle..range.end].into_iter().filter(|_| range.len() > 1));
        ranges.push((before[range.end] - before[range.start], ops.clone(), range));
    }
}

fn add_largest_first(mut ranges: Vec<Range>, edits: &mut Edits) {
    ranges.sort_by_key(|(size, ..)| Reverse(*size));
    for (_, ops, range) in ranges {
        edits.add(("erase", ops[range.start], ops[range.end - 1]), move |case| {
            ops[range.clone()].iter().rev().for_each(|&op| erase(&mut case.module, op));
            Some(())
        });
    }
}

/// Erases `op`, and replaces its results by operands or constants. The op stays if a used result has no replacement.
fn erase(module: &mut Module, op: OpId) {
    if !is_live(module, op) {
        return;
    }
    for result in module.results(op).to_vec() {
        let ty = module.type_of(result);
        // The last operand of the result's type is usually a loop's initial value or a tensor op's destination, and so
        // a good replacement.
        let carried = module.operands(op).iter().rfind(|&&it| ty != Type::Index && module.type_of(it) == ty).copied();
        if let Some(other) =
            module.is_used(result).then(|| carried.or_else(|| placeholder_constant(module, op, ty, 0))).flatten()
        {
            module.replace_all_uses(result, other);
        }
    }
    if !has_uses(module, op) {
        module.erase(op);
    }
}

pub(super) fn of_symbols(case: &TestCase, edits: &mut Edits) {
    let (module, mut ranges) = (&case.module, Vec::new());
    let is_removable = |&op: &OpId| !is_script(module, op) && case.entry.is_none_or(|it| !module.contains(op, it.0));
    split(module, module.ops(module.top()).filter(is_removable).collect(), &mut ranges);
    add_largest_first(ranges, edits);
}

/// Proposes erasing ranges of the ops in each block. Small side-effect-free ops with users are left out, because dead
/// code elimination removes them along with their users.
pub(super) fn of_statements(module: &Module, ops: &[OpId], edits: &mut Edits) {
    let is_statement = |&op: &OpId| {
        let kind = module.kind(op);
        let is_large = kind.effects() != Effects::None && !module.regions(op).is_empty() || kind == OpKind::Call;
        !kind.is_terminator() && (is_large || !has_uses(module, op) || !has_no_side_effects(module, op))
    };
    let mut ranges = Vec::new();
    for block in ops.iter().flat_map(|&op| blocks(module, op)) {
        split(module, module.ops(block).filter(is_statement).collect(), &mut ranges);
    }
    add_largest_first(ranges, edits);
}

/// Proposes erasing an op that has no users and uses a computed value. The caller then keeps that value, although it
/// may be dead.
pub(super) fn last_users(module: &Module, op: OpId, edits: &mut Edits) {
    let is_computed = |&value: &ValueId| module.defining_op(value).is_some() && module.constant_attr(value).is_none();
    if !module.kind(op).is_terminator() && !has_uses(module, op) && module.operands(op).iter().any(is_computed) {
        edits.on(op, "alone", move |case| (!has_uses(&case.module, op)).then(|| case.module.erase(op)));
    }
}
