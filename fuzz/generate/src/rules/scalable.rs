//! Rules for scalable vectors.
//!
//! Other rules count on the number of lanes, so no scalable vector enters the pool. One rule makes such a vector, applies
//! a chain of ops to it, and ends in a value or a store that is defined for every `vscale`.

use loopcheck_ir::dialect::vector::Scalable;
use loopcheck_ir::{Attr, OpKind, OpState, Type, ValueId, VectorType};

use super::shared::{offer_all, position_array, projection, state};
use super::vector::masked_by;
use crate::builder::{Class, Container, Effect, Generator};
use crate::range::{INPUTS, Interval, Size};

/// Programs are defined up to this `vscale`.
const LARGEST_VSCALE: i64 = 16;

/// The least size of a dimension, and whether it is scalable.
type Dimension = (i64, bool);

fn vector(dimensions: &[Dimension], element: Type) -> Type {
    let scalable = dimensions.iter().rev().fold(0, |bits, &(_, is_scalable)| bits << 1 | u64::from(is_scalable));
    VectorType { shape: dimensions.iter().map(|it| it.0).collect(), element, scalable }.into()
}

fn dimensions(ty: Type) -> Vec<Dimension> {
    let vector = ty.as_vector().expect("a vector");
    (0..).zip(&vector.shape).map(|(at, &size)| (size, vector.scalable >> at & 1 == 1)).collect()
}

fn parts(g: &Generator, value: ValueId) -> (Vec<Dimension>, Type) {
    (dimensions(g.type_of(value)), g.type_of(value).element())
}

fn vscale(g: &mut Generator) -> ValueId {
    let vscale = g.value(state(Scalable::Vscale, &[], Type::Index));
    g.with_range(vscale, [Interval::new(1, LARGEST_VSCALE); INPUTS])
}

fn mask(g: &mut Generator, sizes: &[Dimension]) -> ValueId {
    let ty = vector(sizes, Type::I1);
    if g.chance(25) {
        // A constant mask covers all of a scalable dimension, or nothing.
        let is_empty = g.chance(15);
        let limit = |&(size, is_scalable): &Dimension| if is_scalable { size } else { g.between(1, size) };
        let limits: Vec<_> = if is_empty { vec![0; sizes.len()] } else { sizes.iter().map(limit).collect() };
        return g.value(state(OpKind::VectorConstantMask, &[], ty).attr("mask_dim_sizes", Attr::i64_array(&limits)));
    }
    let limit = |&(size, _): &Dimension| {
        let near = size + g.pick(&[0, 0, 0, -1, 1, size]);
        match g.below(3) {
            0 => g.index(near),
            1 => {
                let vscale = vscale(g);
                g.compute_with(loopcheck_ir::dialect::arith::IntBinary::MulI, vscale, near)
            }
            _ => g.argument_within(Type::Index, &[], [Interval::new(0, 4 * size + 1); INPUTS], 0),
        }
    };
    let limits: Vec<_> = sizes.iter().map(limit).collect();
    g.value(state(OpKind::VectorCreateMask, &limits, ty))
}

fn maybe_masked(g: &mut Generator, inner: OpState, sizes: &[Dimension]) -> Option<ValueId> {
    let op = if g.chance(35) {
        let mask = mask(g, sizes);
        masked_by(g, inner, mask)
    } else {
        g.build(inner)
    };
    g.results(op).first().copied()
}

/// Reads a vector of type `ty`, or writes `written`. The array ends inside the vector for some `vscale`.
fn transfer(g: &mut Generator, ty: Type, written: Option<ValueId>) -> Option<Option<ValueId>> {
    let (sizes, element) = (dimensions(ty), ty.element());
    Class::Storable.holds(element).then_some(())?;
    let size = |&(size, is_scalable): &Dimension| {
        let largest = size * if is_scalable { g.pick(&[1, 2, 3, 4]) } else { 1 } + g.between(0, 2);
        // Scalable code is mostly written for sizes that are not known.
        let is_dynamic = is_scalable && g.chance(80);
        let drawn = g.size_up_to(largest, size);
        Size { is_dynamic: is_dynamic || drawn.is_dynamic, ..drawn }
    };
    let shape: Vec<_> = sizes.iter().map(size).collect();
    let container = if g.has_tensors() && g.chance(35) { Container::Tensor } else { Container::MemRef };
    let base = g.operand(container.with(&shape, element), &shape);
    if container == Container::MemRef {
        g.claim_whole(base, if written.is_some() { Effect::Write } else { Effect::Read })?;
    }
    let first: Vec<_> = shape.iter().map(|size| g.between(0, 2).min(size.smallest() - 1) * g.between(0, 1)).collect();
    let indices: Vec<_> = first.iter().map(|&at| g.index(at)).collect();
    let is_inside = |at: usize| !sizes[at].1 && first[at] + sizes[at].0 <= shape[at].smallest();
    let in_bounds = Attr::array((0..sizes.len()).map(|at| Attr::bool(is_inside(at))));
    let state = match written {
        Some(vector) => OpState::new(OpKind::VectorTransferWrite)
            .segments(&[&[vector], &[base], &indices, &[]])
            .results(g.type_of(base).as_tensor().map(|_| g.type_of(base)).as_slice()),
        None => {
            let padding = g.scalar(element);
            OpState::new(OpKind::VectorTransferRead).segments(&[&[base], &indices, &[padding], &[]]).result(ty)
        }
    };
    let map = Attr::Map(projection(sizes.len(), &Vec::from_iter(0..sizes.len())));
    let result = maybe_masked(g, state.attr("permutation_map", map).attr("in_bounds", in_bounds), &sizes);
    result.iter().filter(|_| written.is_some()).for_each(|&tensor| g.set_shape(tensor, &shape));
    Some(result)
}

/// A new vector whose lanes mostly differ.
fn start(g: &mut Generator, sizes: &[Dimension], element: Type) -> ValueId {
    let ty = vector(sizes, element);
    match (g.below(6), sizes) {
        (0, _) if element == Type::I1 => mask(g, sizes),
        (0 | 1, &[(size, true)]) => {
            let step = g.value(state(OpKind::VectorStep, &[], vector(sizes, Type::Index)));
            g.set_range(step, [Interval::new(0, size * LARGEST_VSCALE - 1); INPUTS]);
            g.convert(step, element)
        }
        (2, _) => g.scalar(ty),
        _ => transfer(g, ty, None).flatten().unwrap_or_else(|| g.scalar(ty)),
    }
}

/// A part of a vector of `size` scalable lanes, and its position.
fn subvector(g: &mut Generator, size: i64, element: Type, may_scale: bool) -> (Type, Attr) {
    let lanes = g.pick(&Vec::from_iter((1..=size).filter(|lanes| size % lanes == 0)));
    (vector(&[(lanes, may_scale && g.chance(40))], element), Attr::i64(lanes * g.between(0, size / lanes - 1)))
}

fn insert_subvector(g: &mut Generator, whole: ValueId, size: i64) -> ValueId {
    let ty = g.type_of(whole);
    let (part, position) = subvector(g, size, ty.element(), true);
    let part = g.scalar(part);
    g.moved(state(Scalable::Insert, &[part, whole], ty).attr("pos", position), &[], &[part, whole])
}

fn combining_kind(g: &mut Generator, element: Type) -> Option<Attr> {
    Some(Attr::Enum("vector.kind", g.reduction_kind(element).keyword()?))
}

/// Applies one op that gives a scalable vector again. `None` if the op that was drawn does not take this one.
fn step(g: &mut Generator, value: ValueId) -> Option<ValueId> {
    use OpKind::*;
    let (ty, (sizes, element)) = (g.type_of(value), parts(g, value));
    let moved = |g: &mut Generator, kind: OpKind, to: &[Dimension]| {
        state(kind, &[value], vector(to, g.type_of(value).element()))
    };
    let (&(lanes, is_last_scalable), outer) = sizes.split_last()?;
    let with_lanes = |lanes| [outer, &[(lanes, is_last_scalable)]].concat();
    let next = match (g.below(16), &sizes[..]) {
        (0, &[(size, _)]) => return Some(insert_subvector(g, value, size)),
        (1, _) if lanes <= 4 => {
            let other = start(g, &sizes, element);
            let interleave = state(VectorInterleave, &[value, other], vector(&with_lanes(2 * lanes), element));
            return Some(g.value(interleave));
        }
        (2, _) if lanes % 2 == 0 => {
            let half = vector(&with_lanes(lanes / 2), element);
            let halves = g.build(state(VectorDeinterleave, &[value], half).result(half));
            let half = g.below(2);
            return Some(g.results(halves)[half]);
        }
        (3, &[row]) => {
            let rows = g.draw_lanes();
            moved(g, VectorBroadcast, &[(rows, false), row])
        }
        (3 | 4, &[rows, row]) => moved(g, VectorTranspose, &[row, rows]).attr("permutation", position_array(&[1, 0])),
        (5, &[(size, true)]) => {
            let rows = if size % 2 == 0 { g.between(1, 2) } else { 1 };
            moved(g, VectorShapeCast, &[(rows, false), (size / rows, true)])
        }
        (5, &[(rows, false), (size, true)]) => moved(g, VectorShapeCast, &[(rows * size, true)]),
        (6, &[(rows, false), row]) => {
            moved(g, VectorExtract, &[row]).attr("static_position", Attr::i64_array(&[g.between(0, rows - 1)]))
        }
        (7, &[(rows, _), ref rest @ ..]) => {
            let part = if rest.is_empty() { g.scalar(element) } else { g.scalar(vector(rest, element)) };
            let position = Attr::i64_array(&[g.between(0, rows - 1)]);
            return Some(g.value(state(VectorInsert, &[part, value], ty).attr("static_position", position)));
        }
        (8, &[(rows, false), row]) => {
            let (first, list) = (g.between(0, rows - 1), |items: [i64; 2]| Attr::array(items.map(Attr::i64)));
            let count = g.between(1, rows - first);
            let slice = moved(g, VectorExtractStridedSlice, &[(count, false), row]).attr("offsets", list([first, 0]));
            slice.attr("sizes", list([count, row.0])).attr("strides", list([1, 1]))
        }
        (9, &[row]) if element != Type::I1 => {
            let rows = [(g.draw_lanes(), g.chance(20))];
            let other = if rows[0].1 { start(g, &rows, element) } else { g.scalar(vector(&rows, element)) };
            let product = state(VectorOuterProduct, &[other, value], vector(&[rows[0], row], element));
            return Some(g.value(product.attr("kind", Attr::Enum("vector.kind", "add"))));
        }
        (10, &[first, second]) => {
            let is_first = second.1 && (!first.1 || g.chance(50));
            let kept = vector(&[if is_first { second } else { first }], element);
            let reduce = state(VectorMultiReduction, &[value, g.scalar(kept)], kept);
            let reduce = reduce.attr("reduction_dims", position_array(&[usize::from(!is_first)]));
            let reduce = reduce.attr("kind", combining_kind(g, element)?);
            return maybe_masked(g, reduce, &sizes);
        }
        (11, _) => {
            let operands = [mask(g, &sizes), value, start(g, &sizes, element)];
            return Some(g.value(state(Select, &operands, ty)));
        }
        (12, _) => {
            let other = start(g, &sizes, element);
            return Some(g.combine(value, other));
        }
        _ => {
            let kind = g.elementwise_kind();
            let op = g.takes(kind, ty).then(|| g.elementwise(kind, value))??;
            return Some(g.result(op));
        }
    };
    Some(g.moved(next, &[], &[value]))
}

/// Makes the vector count, through a value of a fixed size or a store.
fn finish(g: &mut Generator, value: ValueId, is_extracted: bool) -> Option<()> {
    let (ty, (sizes, element)) = (g.type_of(value), parts(g, value));
    if !is_extracted
        && g.chance(60)
        && let Some(tensor) = transfer(g, ty, Some(value))
    {
        return tensor.into_iter().try_for_each(|tensor| g.offer(tensor));
    }
    let kind = combining_kind(g, element)?;
    let result = match sizes[..] {
        [(size, _)] if is_extracted || g.chance(25) => {
            let (part, position) = subvector(g, size, element, false);
            g.moved(state(Scalable::Extract, &[value], part).attr("pos", position), &[], &[value])
        }
        [_] => maybe_masked(g, state(OpKind::VectorReduction, &[value], element).attr("kind", kind), &sizes)?,
        _ => {
            let reduce = state(OpKind::VectorMultiReduction, &[value, g.scalar(element)], element).attr("kind", kind);
            maybe_masked(g, reduce.attr("reduction_dims", position_array(&[0, 1])), &sizes)?
        }
    };
    offer_all(g, g.defining_op(result)?)
}

pub(super) fn rule(g: &mut Generator, kind: OpKind) -> Option<()> {
    (g.is_on_host() && !g.scope.has_only_scalars && g.has_vectors()).then_some(())?;
    if kind == Scalable::Vscale.into() && g.chance(30) {
        let vscale = vscale(g);
        return g.offer(vscale);
    }
    let (element, lanes) = (g.draw_element(Class::Storable), g.pick(&[4, 4, 2, 2, 1, 8]));
    let mut sizes = vec![(lanes, true)];
    if kind == Scalable::Vscale.into() && g.chance(50) {
        sizes.insert(usize::from(g.chance(20)), (g.draw_lanes(), g.chance(10)));
    }
    let mut value = start(g, &sizes, element);
    if kind == Scalable::Insert.into() {
        value = insert_subvector(g, value, lanes);
    }
    for _ in 0..g.between(0, 4) {
        value = (0..3).find_map(|_| step(g, value)).unwrap_or(value);
    }
    finish(g, value, kind == Scalable::Extract.into())
}
