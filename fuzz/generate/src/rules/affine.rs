//! Rules for the `affine` ops that compute indices.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::dialect::affine::Applied;
use loopcheck_ir::{AffineExpr, AffineMap, AffineOp, Attr, OpKind, OpState, Type, ValueId};

use super::shared::state;
use crate::builder::{Class, Container, Generator};
use crate::range::{INPUTS, Interval, Range, per_input};

/// The operands of a map that is being drawn, each with the expression that stands for it.
type Leaves = Vec<(ValueId, AffineExpr)>;

fn literal(g: &mut Generator, op: AffineOp) -> i64 {
    match op {
        AffineOp::Add if g.wants(|odds| odds.awkward_constant / 4) => g.draw_scalar(Type::I32).signed(),
        AffineOp::Add | AffineOp::Mul => g.pick(&[2, 1, -1, 3, 4, -2, 6, 8, -5]),
        _ => g.pick(&[2, 3, 4, 6, 8, 1]),
    }
}

/// An expression of up to `depth` levels, and its range. An op that could overflow or divide by zero is left out.
fn expression(g: &mut Generator, leaves: &Leaves, depth: u32) -> (AffineExpr, Range) {
    if depth == 0 || g.chance(12) {
        let (value, leaf) = &leaves[g.below(leaves.len())];
        return (leaf.clone(), g.range(*value));
    }
    let (lhs, lhs_range) = expression(g, leaves, depth - 1);
    let op =
        g.pick(&[AffineOp::Add, AffineOp::Add, AffineOp::Mul, AffineOp::Mod, AffineOp::FloorDiv, AffineOp::CeilDiv]);
    let symbol = leaves.iter().rfind(|(_, leaf)| matches!(leaf, AffineExpr::Symbol(_)));
    let (rhs, rhs_range) = match symbol {
        _ if op == AffineOp::Add && g.chance(60) => expression(g, leaves, depth - 1),
        Some((value, leaf)) if g.chance(30) => (leaf.clone(), g.range(*value)),
        _ => {
            let literal = literal(g, op);
            (AffineExpr::Const(literal), [Interval::exact(literal); INPUTS])
        }
    };
    let range = per_input(|input| lhs_range[input].affine(op, rhs_range[input]));
    if g.running_inputs().any(|input| range[input].is_none()) {
        return (lhs, lhs_range);
    }
    (AffineExpr::binary(op, lhs, rhs), range.map(|it| it.unwrap_or(Interval::of(Type::Index))))
}

fn index_operand(g: &mut Generator) -> ValueId {
    let variable = g.any_variable().filter(|_| g.chance(60));
    variable.unwrap_or_else(|| g.source(Container::Scalar, Class::Exactly(Type::Index), 0..=0))
}

pub(super) fn apply(g: &mut Generator, kind: OpKind) -> Option<()> {
    let mut values: Vec<ValueId> = (0..g.pick(&[1, 2, 2, 3])).map(|_| index_operand(g)).collect();
    if g.chance(40) {
        values.push(g.argument_within(Type::Index, &[], [Interval::new(1, 6); INPUTS], 0));
    }
    let (symbols, dimensions): (Vec<ValueId>, Vec<ValueId>) =
        values.iter().partition(|&&it| g.is_symbol(it) && g.chance(70));
    let leaves = (0..).map(AffineExpr::Dim).zip(&dimensions).chain((0..).map(AffineExpr::Symbol).zip(&symbols));
    let leaves: Leaves = leaves.map(|(leaf, &value)| (value, leaf)).collect();
    let (count, depth) = (if kind == OpKind::AffineApply { 1 } else { g.between(1, 3) }, g.pick(&[1, 1, 2, 3, 4]));
    let (results, ranges): (Vec<_>, Vec<Range>) = (0..count).map(|_| expression(g, &leaves, depth)).unzip();
    let choose = if kind == OpKind::AffineMin { i64::min } else { i64::max };
    let join = |all: Range, one: Range| {
        per_input(|at| Interval::new(choose(all[at].low, one[at].low), choose(all[at].high, one[at].high)))
    };
    let map = AffineMap::new(dimensions.len() as u32, symbols.len() as u32, results);
    let value = g.affine_value(kind, Applied::new(&map, &[dimensions, symbols].concat()));
    g.set_range(value, ranges.into_iter().reduce(join)?);
    g.offer(value)
}

/// The sizes of a basis, and its entries. MLIR 19 has only operands there.
fn basis(g: &mut Generator) -> (Vec<i64>, Vec<Mixed>) {
    let sizes: Vec<i64> = (0..g.pick(&[2, 2, 3, 1])).map(|_| g.pick(&[2, 3, 4, 1, 5, 8])).collect();
    let entry = |&size: &i64| match g.wants(|odds| odds.dynamic_position) {
        true => Mixed::Dynamic(g.symbol(Type::Index, [size; INPUTS])),
        false if g.is_recent() => Mixed::Static(size),
        false => Mixed::Dynamic(g.index(size)),
    };
    let entries = sizes.iter().map(entry).collect();
    (sizes, entries)
}

pub(super) fn delinearize(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (linear, (sizes, entries)) = (index_operand(g), basis(g));
    // Without its outer bound, the op takes any index.
    let is_unbounded = g.is_recent() && sizes.len() > 1 && g.chance(35);
    let linear =
        if is_unbounded { linear } else { g.bounded(linear, Interval::new(0, sizes.iter().product::<i64>() - 1)) };
    let (literals, operands) = Mixed::split(&entries[usize::from(is_unbounded)..]);
    let state = OpState::new(kind).operands(&[linear]).operands(&operands).attr("static_basis", literals);
    let op = g.build(state.results(&vec![Type::Index; sizes.len()]));
    for (position, size) in sizes.into_iter().enumerate() {
        let result = g.results(op)[position];
        if position > 0 || !is_unbounded {
            g.set_range(result, [Interval::new(0, size - 1); INPUTS]);
        }
        g.offer(result);
    }
    Some(())
}

pub(super) fn linearize(g: &mut Generator, kind: OpKind) -> Option<()> {
    let ((sizes, entries), is_disjoint) = (basis(g), g.chance(50));
    let mut index = |(position, &size): (usize, &i64)| {
        let value = index_operand(g);
        g.bounded(value, if is_disjoint || position == 0 { Interval::new(0, size - 1) } else { Interval::new(-9, 22) })
    };
    let indices: Vec<ValueId> = sizes.iter().enumerate().map(&mut index).collect();
    let (literals, operands) = Mixed::split(&entries[usize::from(sizes.len() > 1 && g.chance(35))..]);
    let mut state = state(kind, &[], Type::Index).segments(&[&indices, &operands]).attr("static_basis", literals);
    if is_disjoint {
        state = state.attr("disjoint", Attr::Unit);
    }
    let value = g.value(state);
    if is_disjoint {
        g.set_range(value, [Interval::new(0, sizes.iter().product::<i64>() - 1); INPUTS]);
    }
    g.offer(value)
}
