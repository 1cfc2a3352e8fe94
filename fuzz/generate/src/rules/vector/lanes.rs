//! Rules for the `vector` ops that move lanes.

use std::ops::RangeInclusive;

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::{Attr, OpKind, OpState, Type, ValueId};

use crate::builder::{Class, Container, Generator};
use crate::range::{INPUTS, Interval, Size};
use crate::rules::shared::{factorise, offer_all, offer_results, position_array, state};
use crate::rules::tensor::element as any_element;

/// No rule makes a vector of more lanes from a smaller one.
const MAX_LANES: i64 = 128;

/// A vector operand, with its element type and its sizes.
pub(super) fn source(g: &mut Generator, class: Class, ranks: RangeInclusive<usize>) -> (ValueId, Type, Vec<i64>) {
    let vector = g.source(Container::Vector, class, ranks);
    (vector, g.type_of(vector).element(), g.type_of(vector).shape().unwrap_or(&[]).to_vec())
}

fn offer(g: &mut Generator, state: OpState, sources: &[ValueId]) -> Option<()> {
    let lanes: i64 = state.results[0].shape().unwrap_or(&[]).iter().product();
    (lanes <= MAX_LANES).then(|| g.offer_moved(state, &[], sources))?
}

fn integers(numbers: &[i64]) -> Attr {
    Attr::array(numbers.iter().copied().map(Attr::i64))
}

pub(crate) fn broadcast(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (value, element, mut sizes) = match kind == OpKind::VectorSplat || g.chance(35) {
        true => {
            let scalar = g.source(Container::Scalar, Class::Any, 0..=0);
            (scalar, g.type_of(scalar), Vec::new())
        }
        false => source(g, Class::Any, 0..=3),
    };
    let is_stretched = sizes.contains(&1) && g.chance(75);
    for size in sizes.iter_mut().filter(|size| is_stretched && **size == 1) {
        *size = g.draw_lanes();
    }
    let added = if is_stretched { g.pick(&[0, 0, 1]) } else { g.pick(&[1, 1, 2]) };
    (0..added.min(4 - sizes.len())).for_each(|_| sizes.insert(0, g.draw_lanes()));
    offer(g, state(kind, &[value], Type::vector(&sizes, element)), &[value])
}

/// The position of an element or of a smaller vector, and the type of what is there.
fn place(g: &mut Generator, vector: Type, depth: usize) -> Option<((Attr, Vec<ValueId>), Type)> {
    let (outer, inner) = vector.shape()?.split_at(depth);
    let mut entries = Vec::new();
    for (dimension, &size) in outer.iter().enumerate() {
        let index = g.position(Size::fixed(size), Size::ONE)?;
        // Upstream lowers a dynamic position only in the innermost dimension.
        let is_innermost = inner.is_empty() && dimension + 1 == depth;
        entries.push(if is_innermost || g.chance(10) {
            g.mixed_index(&index)
        } else {
            Mixed::Static(g.between(0, size - 1))
        });
    }
    Some((Mixed::split(&entries), if inner.is_empty() { vector.element() } else { vector.with_shape(inner) }))
}

pub(crate) fn extract(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (vector, _, sizes) = source(g, Class::Any, usize::from(!g.is_recent())..=4);
    let depth = if g.chance(50) { sizes.len() } else { sizes.len().min(1 + g.below(sizes.len())) };
    let ((literals, operands), ty) = place(g, g.type_of(vector), depth)?;
    offer(g, state(kind, &[vector], ty).operands(&operands).attr("static_position", literals), &[vector])
}

pub(crate) fn insert_into(g: &mut Generator, vector: ValueId) -> Option<ValueId> {
    let (ty, rank) = (g.type_of(vector), g.type_of(vector).rank().filter(|&rank| rank > 0 || g.is_recent())?);
    let depth = if g.chance(50) { rank } else { rank.min(1 + g.below(rank)) };
    let ((literals, operands), part) = place(g, ty, depth)?;
    let value = match part.is_scalar() {
        true => any_element(g, part),
        false => g.unused(|g, value| g.type_of(value) == part).unwrap_or_else(|| g.scalar(part)),
    };
    let insert =
        state(OpKind::VectorInsert, &[value, vector], ty).operands(&operands).attr("static_position", literals);
    Some(g.moved(insert, &[], &[value, vector]))
}

pub(crate) fn insert(g: &mut Generator, _: OpKind) -> Option<()> {
    let (mut vector, element, sizes) = source(g, Class::Any, 0..=4);
    // The latest vector may be the part that is inserted, instead of the whole.
    if sizes.len() < 3 && !sizes.is_empty() && g.chance(30) {
        let whole = [vec![g.draw_lanes()], sizes].concat();
        vector = g.scalar(Type::vector(&whole, element));
    }
    let result = insert_into(g, vector)?;
    g.offer(result)
}

/// `vector.extractelement` or `vector.insertelement`.
pub(crate) fn element(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (vector, element, sizes) = source(g, Class::Any, 1..=1);
    let index = g.position(Size::fixed(sizes[0]), Size::ONE)?;
    let position = g.index_value(&index);
    if kind == OpKind::VectorExtractElement {
        return offer(g, state(kind, &[vector, position], element), &[vector]);
    }
    let value = any_element(g, element);
    offer(g, state(kind, &[value, vector, position], g.type_of(vector)), &[value, vector])
}

pub(crate) fn extract_strided_slice(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (vector, element, mut sizes) = source(g, Class::Any, 1..=4);
    let depth = 1 + g.below(sizes.len());
    let mut cut = |size: &mut i64| {
        let whole = std::mem::replace(size, g.between(1, *size));
        g.between(0, whole - *size)
    };
    let offsets: Vec<i64> = sizes[..depth].iter_mut().map(&mut cut).collect();
    let slice = state(kind, &[vector], Type::vector(&sizes, element)).attr("offsets", integers(&offsets));
    offer(g, slice.attr("sizes", integers(&sizes[..depth])).attr("strides", integers(&vec![1; depth])), &[vector])
}

pub(crate) fn insert_strided_slice(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (latest, element, sizes) = source(g, Class::Any, 1..=3);
    let (part, whole) = if g.chance(50) {
        let inner: Vec<i64> = sizes[g.below(sizes.len())..].iter().map(|&size| g.between(1, size)).collect();
        (g.scalar(Type::vector(&inner, element)), latest)
    } else {
        let leading = g.chance(30).then(|| g.draw_lanes());
        let outer: Vec<i64> = leading.into_iter().chain(sizes.iter().map(|&size| size + g.between(0, 2))).collect();
        (outer.iter().product::<i64>() <= MAX_LANES).then(|| (latest, g.scalar(Type::vector(&outer, element))))?
    };
    let (inner, outer) = (g.type_of(part).shape()?, g.type_of(whole).shape()?);
    let extent = |at: usize| (at + inner.len()).checked_sub(outer.len()).map_or(1, |at| inner[at]);
    let offsets: Vec<i64> = (0..outer.len()).map(|at| g.between(0, outer[at] - extent(at))).collect();
    let slice = state(kind, &[part, whole], g.type_of(whole)).attr("offsets", integers(&offsets));
    offer(g, slice.attr("strides", integers(&vec![1; inner.len()])), &[part, whole])
}

pub(crate) fn to_elements(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (vector, element, sizes) = source(g, Class::Any, 1..=2);
    let lanes = Some(sizes.iter().product::<i64>()).filter(|&lanes| lanes <= 9)?;
    offer_results(g, OpState::new(kind).operands(&[vector]).results(&vec![element; lanes as usize]))
}

pub(crate) fn shape_cast(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (vector, element, old) = source(g, Class::Any, 1..=4);
    let (lanes, rank): (i64, _) = (old.iter().product(), g.pick(&[1, 2, 2, 3, 3]));
    let earlier = g.origin(vector).and_then(|origin| g.type_of(origin).as_vector()).map(|it| it.shape.clone());
    let mut sizes = match g.below(5) {
        0 if let Some(earlier) = earlier.filter(|it| !it.is_empty() && it.iter().product::<i64>() == lanes) => earlier,
        1 => old.iter().copied().filter(|&size| size > 1).collect(),
        2 if old.len() < 4 => {
            let (front, back) = old.split_at(g.below(old.len() + 1));
            [front, &[1], back].concat()
        }
        _ => factorise(g, lanes, rank),
    };
    // MLIR 19 casts only between shapes of which one merges dimensions of the other.
    let ends = |sizes: &[i64]| {
        sizes.iter().scan(1, |product, size| Some(*product * size).inspect(|it| *product = *it)).collect::<Vec<_>>()
    };
    let merges = |fine: &[i64], coarse: &[i64]| {
        fine.len() > coarse.len() && ends(coarse).iter().all(|end| ends(fine).contains(end))
    };
    if sizes.is_empty() || !g.is_recent() && !merges(&old, &sizes) && !merges(&sizes, &old) {
        sizes = vec![lanes];
    }
    offer(g, state(kind, &[vector], Type::vector(&sizes, element)), &[vector])
}

pub(crate) fn bitcast(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (vector, element, mut sizes) = source(g, Class::Sized, 1..=3);
    let bits = sizes.pop()? * i64::from(element.bit_width()?);
    let lanes = |ty: &Type| ty.bit_width().map(i64::from).filter(|width| bits % width == 0).map(|width| bits / width);
    let others = [Type::I32, Type::F32, Type::I8, Type::I16, Type::I64].into_iter();
    let others: Vec<Type> =
        others.filter(|other| *other != element && lanes(other).is_some_and(|it| it <= 16)).collect();
    let other = *others.get(g.below(others.len()))?;
    sizes.push(lanes(&other)?);
    offer_results(g, state(kind, &[vector], Type::vector(&sizes, other)))
}

pub(crate) fn transpose(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (vector, element, old) = source(g, Class::Any, 2..=4);
    let mut order = g.choices.permutation(old.len());
    if order.is_sorted() && g.chance(80) {
        order.rotate_left(1);
    }
    let ty = Type::vector(&order.iter().map(|&at| old[at]).collect::<Vec<_>>(), element);
    offer(g, state(kind, &[vector], ty).attr("permutation", position_array(&order)), &[vector])
}

pub(crate) fn shuffle(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (lhs, element, mut sizes) = source(g, Class::Any, 1..=3);
    let left = sizes[0];
    sizes[0] = if g.chance(60) { left } else { g.draw_lanes() };
    let rhs = if sizes[0] == left && g.chance(25) { lhs } else { g.scalar(Type::vector(&sizes, element)) };
    let total = left + sizes[0];
    let mask: Vec<i64> = match g.below(6) {
        0 => (0..left).collect(),
        1 => (left..total).collect(),
        2 => (0..total).map(|lane| (lane / 2 + lane % 2 * left) % total).collect(),
        _ => (0..g.between(1, 5)).map(|_| g.between(0, total - 1)).collect(),
    };
    sizes[0] = mask.len() as i64;
    offer(g, state(kind, &[lhs, rhs], Type::vector(&sizes, element)).attr("mask", Attr::i64_array(&mask)), &[lhs, rhs])
}

/// `vector.interleave` or `vector.deinterleave`.
pub(crate) fn interleave(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (vector, element, mut sizes) = source(g, Class::Any, 1..=3);
    let last = sizes.last_mut()?;
    if kind == OpKind::VectorInterleave {
        *last *= 2;
        let other = g.operand_like(vector);
        return offer(g, state(kind, &[vector, other], Type::vector(&sizes, element)), &[vector, other]);
    }
    *last = Some(*last / 2).filter(|half| half * 2 == *last)?;
    let op = g.build(OpState::new(kind).operands(&[vector]).results(&[Type::vector(&sizes, element); 2]));
    offer_all(g, op)
}

pub(crate) fn step(g: &mut Generator, kind: OpKind) -> Option<()> {
    let lanes = g.draw_lanes() * g.pick(&[1, 1, 2]);
    let vector = g.value(state(kind, &[], Type::vector(&[lanes], Type::Index)));
    g.set_range(vector, [Interval::new(0, lanes - 1); INPUTS]);
    g.offer(vector)
}
