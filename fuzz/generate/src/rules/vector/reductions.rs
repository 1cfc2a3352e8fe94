//! Rules for the `vector` ops that compute across lanes.

use loopcheck_ir::dialect::arith::{AtomicKind, Cast};
use loopcheck_ir::{Attr, OpKind, OpState, Type, ValueId};

use super::lanes::source;
use super::masks::maybe_masked;
use crate::builder::{Class, Generator};
use crate::rules::shared::{
    iterators, offer_all, offer_results, order, position_array, product_of, projection, state, subset, sum_of,
};

fn keyword(kind: AtomicKind) -> Attr {
    Attr::Enum("vector.kind", kind.keyword().expect("no reduction is `assign`"))
}

/// The type that has these sizes, or is a scalar if there are none.
fn lanes_or_scalar(sizes: &[i64], element: Type) -> Type {
    if sizes.is_empty() { element } else { Type::vector(sizes, element) }
}

fn at(sizes: &[i64], positions: &[usize]) -> Vec<i64> {
    positions.iter().map(|&position| sizes[position]).collect()
}

fn offer_masked(g: &mut Generator, state: OpState, sizes: &[i64]) -> Option<()> {
    let op = maybe_masked(g, state, sizes);
    offer_all(g, op)
}

/// A sum, or now and then any other kind.
fn mostly_sum(g: &mut Generator, element: Type) -> AtomicKind {
    if g.chance(20) { g.reduction_kind(element) } else { sum_of(element) }
}

pub(crate) fn fma(g: &mut Generator, kind: OpKind) -> Option<()> {
    let vector = source(g, Class::Float, 1..=3).0;
    let operands = [vector, g.operand_like(vector), g.operand_like(vector)];
    offer_results(g, state(kind, &operands, g.type_of(vector)))
}

pub(crate) fn reduction(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (vector, element, sizes) = source(g, Class::Any, 1..=1);
    let (combiner, start) = (keyword(g.reduction_kind(element)), g.chance(60).then(|| g.scalar(element)));
    offer_masked(g, state(kind, &[vector], element).operands(start.as_slice()).attr("kind", combiner), &sizes)
}

pub(crate) fn multi_reduction(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (mut vector, element, sizes) = source(g, Class::Any, 1..=3);
    let combiner = if g.wants(|odds| odds.reduced_product) {
        let factor = g.operand_like(vector);
        vector = g.reduce(product_of(element), vector, factor);
        g.offer(vector);
        mostly_sum(g, element)
    } else {
        g.reduction_kind(element)
    };
    let (mut reduced, mut kept) = subset(g, sizes.len(), 50);
    if reduced.is_empty() && g.chance(92) {
        reduced.push(kept.remove(g.below(kept.len())));
    }
    let ty = lanes_or_scalar(&at(&sizes, &kept), element);
    let operands = [vector, g.scalar(ty)];
    let reduction =
        state(kind, &operands, ty).attr("kind", keyword(combiner)).attr("reduction_dims", position_array(&reduced));
    offer_masked(g, reduction, if reduced.is_empty() { &[] } else { &sizes })
}

pub(crate) fn scan(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (vector, element, mut sizes) = source(g, Class::Any, 1..=3);
    let dimension = g.below(sizes.len());
    sizes.remove(dimension);
    let start = g.scalar(Type::vector(&sizes, element));
    let scan = OpState::new(kind).operands(&[vector, start]).results(&g.types_of(&[vector, start]));
    let scan = scan.attr("kind", keyword(g.reduction_kind(element))).attr("reduction_dim", Attr::i64(dimension as i64));
    let scan = scan.attr("inclusive", Attr::bool(g.chance(50)));
    offer_results(g, scan)
}

pub(crate) fn outer_product(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (lhs, element, mut sizes) = source(g, Class::Sized, 1..=1);
    let columns = g.chance(75).then(|| g.draw_lanes());
    sizes.extend(columns);
    let (ty, rhs) = (Type::vector(&sizes, element), g.scalar(lanes_or_scalar(columns.as_slice(), element)));
    let start = g.chance(60).then(|| g.scalar(ty));
    let product = state(kind, &[lhs, rhs], ty).operands(start.as_slice()).attr("kind", keyword(mostly_sum(g, element)));
    offer_masked(g, product, if start.is_some() { &sizes } else { &[] })
}

/// An operand of a contraction, which may be extended from a narrower type.
fn factor(g: &mut Generator, ty: Type, is_extended: bool) -> ValueId {
    let (cast, narrow) = match ty.element() {
        Type::Int(32 | 64) if is_extended => (g.pick(&[Cast::ExtSI, Cast::ExtSI, Cast::ExtUI]), Type::I8),
        Type::Float(loopcheck_ir::FloatKind::F64) if is_extended => (Cast::ExtF, Type::F32),
        _ => return g.scalar(ty),
    };
    let narrow = g.scalar(ty.with_element(narrow));
    g.cast(cast, narrow, ty)
}

/// Each dimension of the first operand is reduced, kept, or a batch dimension. The second may add one of its own.
pub(crate) fn contract(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (mut lhs, element, mut sizes) = source(g, Class::Sized, 1..=3);
    let (always_reduced, is_extended) = (g.below(sizes.len()), g.chance(20));
    if is_extended {
        lhs = factor(g, g.type_of(lhs), true);
    }
    let (mut positions, mut is_reduced) = ([Vec::from_iter(0..sizes.len()), Vec::new(), Vec::new()], Vec::new());
    for dimension in 0..sizes.len() + usize::from(sizes.len() < 3 && g.chance(70)) {
        let (in_rhs, in_result) = match g.below(5) {
            _ if dimension == sizes.len() => {
                sizes.push(g.draw_lanes());
                (true, true)
            }
            _ if dimension == always_reduced => (true, false),
            0 => (true, false),
            1 => (true, true),
            _ => (false, true),
        };
        positions[1].extend(in_rhs.then_some(dimension));
        positions[2].extend(in_result.then_some(dimension));
        is_reduced.push(!in_result);
    }
    for list in &mut positions[1..] {
        *list = order(g, list.len(), 35).into_iter().map(|position| list[position]).collect();
    }
    let [rhs, ty] = [1, 2].map(|operand| lanes_or_scalar(&at(&sizes, &positions[operand]), element));
    let operands = [lhs, factor(g, rhs, is_extended), g.scalar(ty)];
    // Upstream's lowerings look for the reduction last, as in a matrix product, so that order is the usual one.
    let mut loops = order(g, sizes.len(), 100);
    if g.chance(70) {
        loops.sort_by_key(|&dimension| (is_reduced[dimension], dimension));
    }
    let renumbered = |list: &Vec<usize>| -> Vec<usize> {
        list.iter().filter_map(|it| loops.iter().position(|own| own == it)).collect()
    };
    let maps = positions.iter().map(|list| Attr::Map(projection(loops.len(), &renumbered(list))));
    let is_reduced: Vec<bool> = loops.iter().map(|&dimension| is_reduced[dimension]).collect();
    let contraction = state(kind, &operands, ty).attr("indexing_maps", Attr::array(maps));
    let contraction = contraction.attr("iterator_types", iterators("vector.iterator_type", &is_reduced));
    let contraction = contraction.attr("kind", keyword(mostly_sum(g, element)));
    offer_masked(g, contraction, &at(&sizes, &loops))
}
