//! The rule for `linalg.generic`: a free one, or a named op in generic form with at most one thing changed.
//!
//! Passes that recognise an idiom go wrong next to it, which is what such near misses are for.

use loopcheck_ir::dialect::arith::{FloatBinary, IntBinary};
use loopcheck_ir::dialect::linalg::LinalgNamed;
use loopcheck_ir::dialect::math::{FloatUnary, IntUnary};
use loopcheck_ir::{AffineExpr, AffineMap, Attr, BlockId, OpKind, OpState, Point, RegionId, Type, ValueId};

use super::named::{self, Named};
use super::space::{Space, build, finish};
use crate::builder::{Class, Generator};
use crate::range::{Interval, Size};
use crate::rules::shared::{iterators, order, projection, state};

fn generic_state(
    inputs: &[ValueId],
    outputs: &[ValueId],
    maps: &[AffineMap],
    is_reduced: &[bool],
    body: RegionId,
) -> OpState {
    let state = OpState::new(OpKind::LinalgGeneric).segments(&[inputs, outputs]).region(body);
    let state = state.attr("indexing_maps", Attr::array(maps.iter().cloned().map(Attr::Map)));
    state.attr("iterator_types", iterators("linalg.iterator_type", is_reduced))
}

/// Changes one thing in a payload: it swaps two operands, replaces an op, or puts a unary op after a value. Each op that
/// it adds is defined everywhere.
fn change_payload(g: &mut Generator, block: BlockId, may_change_last: bool) -> Option<()> {
    let ops: Vec<_> = g.ops(block).collect();
    // The last op before the yield combines with the output, and a reduction of several loops needs that one as it is.
    let count = if may_change_last { ops.len() } else { ops.len() - 1 };
    let position = g.below(count);
    let (op, is_combiner) = (ops[position], !may_change_last && position + 1 == count);
    let operands = g.operands(op).to_vec();
    match (g.below(4), g.kind(op)) {
        (0, OpKind::IntBinary(kind)) if !kind.may_trap() => g.set_operands(op, &[operands[1], operands[0]]),
        (0, OpKind::FloatBinary(_)) => g.set_operands(op, &[operands[1], operands[0]]),
        (1, OpKind::IntBinary(_)) if !is_combiner => {
            let kind = g.pick(&[IntBinary::AddI, IntBinary::SubI, IntBinary::MulI, IntBinary::AndI, IntBinary::MaxUI]);
            g.set_kind(op, kind.into());
        }
        (1, OpKind::FloatBinary(_)) if !is_combiner => {
            let kind = g.pick(&[FloatBinary::AddF, FloatBinary::SubF, FloatBinary::MulF, FloatBinary::MaximumF]);
            g.set_kind(op, kind.into());
        }
        (_, kind) => {
            let at = if is_combiner { 1 } else { g.below(operands.len()) };
            let operand = *operands.get(at).filter(|_| !matches!(kind, OpKind::IntBinary(it) if it.may_trap()))?;
            let unary: OpKind = match g.type_of(operand) {
                Type::Float(_) => {
                    g.pick(&[FloatUnary::NegF, FloatUnary::NegF, FloatUnary::AbsF, FloatUnary::Floor]).into()
                }
                _ => g.pick(&[IntUnary::AbsI, IntUnary::Ctpop]).into(),
            };
            let changed = g.has(unary).then(|| g.at(Point::Before(op)).unary(unary, operand))?;
            g.set_operand(op, at, changed);
        }
    }
    Some(())
}

fn from_named(g: &mut Generator) -> Option<()> {
    use LinalgNamed::*;
    let kind = if g.chance(40) {
        g.pick(&[Matmul, Matmul, BatchMatmul, Matvec, Fill, Copy])
    } else {
        g.pick(LinalgNamed::ALL)
    };
    let miss = if g.wants(|odds| odds.near_miss) { g.pick(&[1, 2, 2, 2, 3]) } else { 0 };
    let Named { state, mut maps, mut is_reduced, output } = named::draw(g, kind, miss == 1)?;
    let (body, inputs) = (state.regions[0], &state.operands[..maps.len() - 1]);
    if miss == 2 {
        let may_change_last = is_reduced.iter().filter(|&&it| it).count() < 2;
        change_payload(g, g.blocks(body)[0], may_change_last);
    }
    if miss == 3 {
        let loops = g.choices.permutation(is_reduced.len());
        let renumber = |leaf: &AffineExpr| match *leaf {
            AffineExpr::Dim(old) => {
                AffineExpr::Dim(loops.iter().position(|&it| it == old as usize).unwrap_or(0) as u32)
            }
            _ => leaf.clone(),
        };
        maps.iter_mut()
            .for_each(|map| map.results = map.results.iter().map(|it| it.substitute(&mut { renumber })).collect());
        is_reduced = loops.iter().map(|&old| is_reduced[old]).collect();
    }
    finish(g, generic_state(inputs, &[output], &maps, &is_reduced, body), &[output])
}

/// The map of a further input: some loops in some order, and now and then a constant or a sum or quotient of them.
fn input_map(g: &mut Generator, loops: usize) -> AffineMap {
    let positions: Vec<usize> = order(g, loops, 30).into_iter().filter(|_| g.chance(80)).collect();
    let dimension = |position: usize| AffineExpr::Dim(position as u32);
    let mut results: Vec<AffineExpr> = positions.into_iter().map(dimension).collect();
    for result in &mut results {
        if g.wants(|odds| odds.complex_subscript) {
            *result = match g.below(4) {
                0 => result.clone() * 2,
                1 => result.clone() + dimension(g.below(loops)),
                2 => result.clone().floor_div(2),
                _ => result.clone() + 1,
            };
        }
    }
    if g.wants(|odds| odds.unit_dimension / 2) {
        results.insert(g.below(results.len() + 1), AffineExpr::Const(0));
    }
    AffineMap::new(loops as u32, 0, results)
}

/// Computes one value of `element` from the arguments of a payload, and from the indices of `loops` if that is wanted.
pub(super) fn payload_value(
    g: &mut Generator,
    arguments: &[ValueId],
    element: Type,
    loops: &[Size],
    uses_index: bool,
) -> ValueId {
    let mut terms: Vec<ValueId> = arguments.iter().copied().filter(|_| arguments.len() == 1 || g.chance(90)).collect();
    if !loops.is_empty() && (uses_index || g.wants(|odds| odds.linalg_index)) {
        let position = g.below(loops.len());
        let index = g.value(state(OpKind::LinalgIndex, &[], Type::Index).attr("dim", Attr::i64(position as i64)));
        terms.push(g.with_range(index, loops[position].values.map(|size| Interval::new(0, (size - 1).max(0)))));
    }
    if terms.is_empty() || g.chance(15) {
        terms.push(g.scalar(element));
    }
    let mut value = None;
    for term in terms {
        let term = g.convert(term, element);
        value = Some(value.map_or(term, |value| g.combine(value, term)));
    }
    let value = value.expect("there is a term");
    if g.chance(30) { g.mapped(value) } else { value }
}

/// The types of a payload's arguments.
pub(super) fn elements_of(g: &Generator, operands: &[ValueId]) -> Vec<Type> {
    operands.iter().map(|&operand| g.type_of(operand).element()).collect()
}

pub(crate) fn generic(g: &mut Generator, kind: OpKind) -> Option<()> {
    if kind == OpKind::LinalgGeneric && g.wants(|odds| odds.named_form) {
        return from_named(g);
    }
    let mut space = Space::start(g, Class::Storable)?;
    let (element, loops) = (space.element(g, Class::Storable), space.rank(g));
    let has_reduction = loops > 0 && g.wants(|odds| odds.reduction.saturating_mul(2));
    let always_reduced = has_reduction.then(|| loops - 1 - g.below(loops).min(g.below(loops)));
    let is_reduced: Vec<bool> =
        (0..loops).map(|at| Some(at) == always_reduced || has_reduction && g.chance(25)).collect();
    // The first input has every loop, so that each has a size.
    let count = g.pick(&[1, 1, 2, 2, 3, 0]).max(usize::from(has_reduction));
    let mut maps: Vec<AffineMap> = (0..count)
        .map(|at| if at == 0 { projection(loops, &order(g, loops, 25)) } else { input_map(g, loops) })
        .collect();
    for _ in 0..g.pick(&[1, 1, 1, 1, 2]) {
        let kept: Vec<usize> = order(g, loops, 20).into_iter().filter(|&at| !is_reduced[at]).collect();
        maps.push(projection(loops, &kept));
    }
    space.draw_loops(g, &maps);
    let mut operands = Vec::new();
    for (at, map) in maps[..count].iter().enumerate() {
        let own = if at > 0 && g.chance(15) { g.draw_element(Class::Storable) } else { element };
        operands.push(if at > 0 && map.results.is_empty() && g.chance(60) {
            g.scalar(own)
        } else {
            space.input(g, map, own)?
        });
    }
    let reads_outputs = has_reduction || g.chance(25);
    for map in &maps[count..] {
        operands.push(space.output(g, map, element, reads_outputs)?);
    }
    // Along a single reduction loop the order is fixed, so any recurrence is defined, and so is an input that is the output.
    let is_ordered = is_reduced.iter().filter(|&&it| it).count() < 2;
    if is_ordered && count > 1 && reads_outputs && g.chance(25) {
        (operands[count - 1], maps[count - 1]) = (operands[count], maps[count].clone());
    }
    let is_recurrence = is_ordered && g.wants(|odds| odds.recurrence / 3);
    let has_reduction = has_reduction && !is_recurrence;
    let body = g.payload(&elements_of(g, &operands), OpKind::LinalgYield, |g, arguments| {
        let (inputs, outputs) = arguments.split_at(count);
        for (&argument, &operand) in inputs.iter().zip(&operands) {
            let range = g.range(operand);
            g.set_range(argument, range);
        }
        let result = |&old: &ValueId| {
            let value = payload_value(g, inputs, element, &space.loops, kind == OpKind::LinalgIndex);
            let combiner = g.reduction_kind(element);
            match reads_outputs {
                true if has_reduction && g.chance(30) => g.reduce(combiner, value, old),
                true if has_reduction => g.reduce(combiner, old, value),
                true => g.combine(old, value),
                false => value,
            }
        };
        outputs.iter().map(result).collect()
    });
    let (inputs, outputs) = operands.split_at(count);
    finish(g, generic_state(inputs, outputs, &maps, &is_reduced, body), outputs)
}

/// An elementwise op that has `old` as its output, and reads it.
pub(crate) fn update(g: &mut Generator, old: ValueId) -> Option<ValueId> {
    let (mut space, element) = (Space::over(g, old), g.type_of(old).element());
    let rank = space.loops.len();
    let maps = [projection(rank, &order(g, rank, 20)), AffineMap::identity(rank as u32)];
    let pending = g
        .unused(|g, value| value != old && g.is_like(value, g.type_of(old), &space.loops))
        .filter(|_| maps[0] == maps[1]);
    let input = pending.or_else(|| space.input(g, &maps[0], element))?;
    let body = g.payload(&[element; 2], OpKind::LinalgYield, |g, arguments| {
        let value = payload_value(g, &arguments[..1], element, &space.loops, false);
        vec![g.combine(arguments[1], value)]
    });
    let op = build(g, generic_state(&[input], &[old], &maps, &vec![false; rank], body), &[old]);
    Some(g.result(op))
}
