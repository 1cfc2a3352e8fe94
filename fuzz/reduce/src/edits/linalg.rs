//! Proposes edits that drop operands and loops of structured `linalg` ops, and shorten their loops.
//!
//! An edit of a loop changes the shapes of operands, so it applies only where those are arguments of the entry function
//! or empty tensors.

use loopcheck_ir::{AffineExpr, AffineMap, AffineOp, Attr, Builder, Module, OpId, OpKind, ValueId};

use super::buffers::{remove_dimension, sizes, slice_dimension};
use super::regions::{drop_unused_result, without};
use super::{Edits, smaller};
use crate::TestCase;
use crate::flaws::linalg_operands;

const MAPS: &str = "indexing_maps";

fn indexing_maps(module: &Module, op: OpId) -> Option<Vec<AffineMap>> {
    if let Some(maps) = module.attr(op, MAPS).and_then(Attr::as_array) {
        return maps.iter().map(|it| it.as_map().cloned()).collect();
    }
    let OpKind::LinalgNamed(named) = module.kind(op) else { return None };
    let ranks: Vec<_> = module.operands(op).iter().map(|&it| module.type_of(it).rank().unwrap_or(0)).collect();
    named.row().indexing_maps(module.attrs(op), &ranks)
}

fn drop_entry(module: &mut Module, op: OpId, name: &'static str, position: usize) -> Option<()> {
    let entries = without(module.attr(op, name)?.as_array()?, position);
    module.set_attr(op, name, Attr::array(entries));
    Some(())
}

/// Drops an operand of a `linalg.generic`. An input must be unused, and an output must have no used result.
fn drop_operand(module: &mut Module, op: OpId, argument: ValueId) -> Option<()> {
    let body = module.body(op);
    let position = module.arguments(body).iter().position(|&it| it == argument)?;
    let (inputs, outputs) = linalg_operands(module, op).map(|(ins, outs)| (ins.to_vec(), outs.to_vec()))?;
    drop_entry(module, op, MAPS, position)?;
    let Some(output) = position.checked_sub(inputs.len()) else {
        module.set_segments(op, &[&without(&inputs, position), &outputs]);
        return (!module.is_used(argument)).then(|| module.erase_argument(body, position));
    };
    let (end, result) = (module.last_op(body)?, module.results(op).get(output).copied());
    (outputs.len() > 1 && result.is_none_or(|it| !module.is_used(it))).then_some(())?;
    module.set_segments(op, &[&inputs, &without(&outputs, output)]);
    module.set_operands(end, &without(module.operands(end), output));
    let zero = super::values::placeholder_constant(module, module.first_op(body)?, module.type_of(argument), 0)?;
    module.replace_all_uses(argument, zero);
    module.erase_argument(body, position);
    result.inspect(|_| drop_unused_result(module, op, output));
    Some(())
}

/// Keeps only the first iteration of one loop of a `linalg.generic`, and drops the dimensions that it alone indexed.
fn drop_loop(case: &mut TestCase, op: OpId, dropped: u32) -> Option<()> {
    let (mut maps, mut done) = (Vec::new(), Vec::new());
    for (map, operand) in indexing_maps(&case.module, op)?.into_iter().zip(case.module.operands(op).to_vec()) {
        let is_dropped = |expr: &AffineExpr| *expr == AffineExpr::Dim(dropped);
        for (dimension, _) in map.results.iter().enumerate().rev().filter(|it| is_dropped(it.1)) {
            if !done.contains(&operand) {
                remove_dimension(case, operand, dimension)?;
            }
        }
        done.push(operand);
        let leaf = &mut |leaf: &AffineExpr| match *leaf {
            AffineExpr::Dim(dim) if dim == dropped => AffineExpr::Const(0),
            AffineExpr::Dim(dim) => AffineExpr::Dim(dim - u32::from(dim > dropped)),
            _ => leaf.clone(),
        };
        let results = map.results.iter().filter(|it| !is_dropped(it)).map(|it| it.substitute(leaf));
        maps.push(Attr::Map(AffineMap::new(map.dims.checked_sub(1).filter(|&it| it >= dropped)?, 0, results)));
    }
    let module = &mut case.module;
    module.set_attr(op, MAPS, Attr::array(maps));
    drop_entry(module, op, "iterator_types", dropped as usize)?;
    for index in module.find_all(op, |it| module.kind(it) == OpKind::LinalgIndex && module.parent_op(it) == Some(op)) {
        let dim = module.attr(index, "dim")?.as_int()?;
        if dim == i64::from(dropped) {
            let zero = Builder::before(module, index).const_index(0);
            module.replace_op(index, &[zero]);
        } else {
            module.set_attr(index, "dim", Attr::i64(dim - i64::from(dim > i64::from(dropped))));
        }
    }
    Some(())
}

fn shape(case: &TestCase, operand: ValueId) -> Vec<i64> {
    sizes(case, operand).unwrap_or_else(|| case.module.type_of(operand).shape().unwrap_or_default().to_vec())
}

/// The number of iterations of each loop.
fn trip_counts(case: &TestCase, op: OpId) -> Option<Vec<i64>> {
    let maps = indexing_maps(&case.module, op)?;
    let shapes = case.module.operands(op).iter().map(|&operand| shape(case, operand));
    let indexed: Vec<_> = maps.iter().zip(shapes).flat_map(|(map, shape)| map.results.iter().zip(shape)).collect();
    let trips = |dim| indexed.iter().find(|&&(expr, size)| *expr == AffineExpr::Dim(dim) && size > 0).map(|it| it.1);
    (0..maps.first()?.dims).map(trips).collect()
}

/// The value of a sum of products in the last iteration.
fn last_subscript(expr: &AffineExpr, trips: &[i64]) -> Option<i64> {
    let side = |expr| last_subscript(expr, trips);
    match expr {
        AffineExpr::Const(value) => Some(*value),
        AffineExpr::Dim(dim) => Some(trips.get(*dim as usize)? - 1),
        AffineExpr::Binary(AffineOp::Add, sides) => side(&sides[0])?.checked_add(side(&sides[1])?),
        AffineExpr::Binary(AffineOp::Mul, sides) => side(&sides[0])?.checked_mul(side(&sides[1])?),
        _ => None,
    }
}

/// Gives one loop at most `count` iterations, and cuts each operand down to what the op then accesses.
fn shorten_loop(case: &mut TestCase, op: OpId, shortened: usize, count: i64) -> Option<()> {
    let mut trips = trip_counts(case, op)?;
    *trips.get_mut(shortened).filter(|it| **it >= count)? = count;
    for (map, operand) in indexing_maps(&case.module, op)?.into_iter().zip(case.module.operands(op).to_vec()) {
        for (dimension, (expr, size)) in map.results.iter().zip(shape(case, operand)).enumerate() {
            let needed = last_subscript(expr, &trips)?.checked_add(1)?;
            if (1..size).contains(&needed) {
                sizes(case, operand).map(|_| slice_dimension(case, operand, dimension, 0..needed))?;
            }
        }
    }
    Some(())
}

pub(super) fn simplify(module: &Module, op: OpId, edits: &mut Edits) {
    if module.kind(op) != OpKind::LinalgGeneric {
        return;
    }
    for &argument in module.arguments(module.body(op)) {
        edits.on(op, (argument, "operand"), move |case| drop_operand(&mut case.module, op, argument));
    }
    let loops = module.attr(op, "iterator_types").and_then(Attr::as_array).map_or(0, <[Attr]>::len);
    for dropped in (0..loops as u32).rev().filter(|_| loops > 1) {
        edits.on(op, ("loop", dropped, loops), move |case| drop_loop(case, op, dropped));
    }
}

pub(super) fn shrink(case: &TestCase, ops: &[OpId], edits: &mut Edits) {
    for &op in ops.iter().filter(|&&op| linalg_operands(&case.module, op).is_some()) {
        for (shortened, trips) in trip_counts(case, op).into_iter().flatten().enumerate() {
            let unchanged = (shortened == 0).then_some(trips);
            for count in smaller(trips).into_iter().filter(|&count| count > 0).chain(unchanged) {
                edits.on(op, ("trips", shortened, count), move |case| shorten_loop(case, op, shortened, count));
            }
        }
    }
}
