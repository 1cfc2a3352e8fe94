//! Rules for the ops that ask for or change a shape, on tensors and on memrefs alike.

use loopcheck_interp::Scalar;
use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::{Attr, DYNAMIC, Layout, MemRefType, OpKind, OpState, Type, ValueId};

use super::shared::{factorise, offer_results, state};
use super::views::{has_identity_layout, offer_view};
use crate::builder::{Class, Container, Generator, Index, Storage, strided, strides_of};
use crate::range::{INPUTS, Shape, Size, dimensions, fixed_shape};

fn source(g: &mut Generator, kind: OpKind, ranks: std::ops::RangeInclusive<usize>) -> Option<(ValueId, Type, Shape)> {
    let container = if kind.name().starts_with("memref.") { Container::MemRef } else { Container::Tensor };
    (container == Container::MemRef || g.has_tensors()).then_some(())?;
    let source = g.source(container, Class::Storable, ranks);
    Some((source, g.type_of(source), g.shape(source)))
}

fn offer(g: &mut Generator, state: OpState, source: ValueId, shape: &[Size]) -> Option<()> {
    match g.type_of(source) {
        Type::MemRef(_) => offer_view(g, state, source, shape),
        _ => g.offer_moved(state, shape, &[source]),
    }
}

pub(super) fn dimension(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (source, _, shape) = source(g, kind, 1..=4)?;
    if matches!(kind, OpKind::MemRefRank | OpKind::TensorRank) {
        return offer_results(g, state(kind, &[source], Type::Index));
    }
    let dimension =
        shape.iter().position(|size| size.is_dynamic).filter(|_| g.chance(70)).unwrap_or_else(|| g.below(shape.len()));
    if g.wants(|odds| odds.dynamic_position / 4) {
        let position = g.symbol(Type::Index, [dimension as i64; INPUTS]);
        return offer_results(g, state(kind, &[source, position], Type::Index));
    }
    let size = g.dimension(source, dimension);
    g.offer(size)
}

/// The tensor, cast to a type whose sizes are all dynamic.
pub(super) fn opened(g: &mut Generator, tensor: ValueId) -> ValueId {
    let shape: Shape = g.shape(tensor).into_iter().map(|size| Size::dynamic(size.values)).collect();
    let ty = g.type_of(tensor).with_shape(&dimensions(&shape));
    g.moved(state(OpKind::TensorCast, &[tensor], ty), &shape, &[tensor])
}

/// Makes some sizes dynamic, and some that are the same on every input static.
pub(super) fn cast(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (source, ty, mut shape) = source(g, kind, 1..=4)?;
    for size in &mut shape {
        size.is_dynamic = size.smallest() < size.largest() || size.is_dynamic != g.chance(60);
    }
    let result = match strides_of(ty) {
        _ if kind == OpKind::TensorCast || has_identity_layout(ty) && g.chance(70) => {
            ty.with_shape(&dimensions(&shape))
        }
        (mut strides, offset) => {
            strides.iter_mut().rev().skip(1).for_each(|stride| *stride = g.pick(&[*stride, DYNAMIC]));
            strided(ty, &shape, strides, g.pick(&[offset, DYNAMIC]))
        }
    };
    offer(g, state(kind, &[source], result), source, &shape)
}

pub(super) fn reshape(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (source, ty, old) = source(g, kind, 1..=4)?;
    let count = Size::product(&old).as_static().filter(|&count| count > 0 && has_identity_layout(ty))?;
    let rank = g.pick(&[1, 2, 2, 3]);
    let sizes = factorise(g, count, rank);
    let list = [Size::fixed(rank as i64)];
    let operand = if kind == OpKind::TensorReshape {
        g.constant_of(
            Container::Tensor.with(&list, Type::Index),
            &sizes.iter().map(|&it| Scalar::index(it)).collect::<Vec<_>>(),
        )
    } else {
        let buffer = g.allocate(Container::MemRef.with(&list, Type::Index), &list, Storage::Stack);
        for (cell, &size) in (0..).zip(&sizes) {
            let size = g.index(size);
            g.store_to(size, buffer, &[Index::constant(cell)]);
        }
        buffer
    };
    let shape: Shape = fixed_shape(&sizes)
        .into_iter()
        .map(|size| Size { is_dynamic: g.wants(|odds| odds.dynamic_shape), ..size })
        .collect();
    offer(g, state(kind, &[source, operand], ty.with_shape(&dimensions(&shape))), source, &shape)
}

/// The `reassociation` of consecutive groups with these lengths.
fn reassociation(lengths: &[usize]) -> Attr {
    let mut next = 0..;
    Attr::array(
        lengths.iter().map(|&length| Attr::array(next.by_ref().take(length).map(Attr::i64))).collect::<Vec<_>>(),
    )
}

/// Whether the cells of the dimensions `outer` and `outer + 1` follow each other, as far as the type tells.
fn can_merge(ty: Type, outer: usize) -> bool {
    let ((strides, _), size) = (strides_of(ty), ty.shape().map_or(DYNAMIC, |shape| shape[outer + 1]));
    has_identity_layout(ty) || size > 1 && strides[outer + 1] > 0 && strides[outer] == strides[outer + 1] * size
}

pub(super) fn collapse(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (source, ty, old) = source(g, kind, 2..=5)?;
    let (mut lengths, chosen) = (vec![1], g.below(old.len() - 1));
    for outer in 0..old.len() - 1 {
        match lengths.last_mut() {
            Some(length) if (outer == chosen || g.chance(35)) && can_merge(ty, outer) => *length += 1,
            _ => lengths.push(1),
        }
    }
    (lengths.len() < old.len()).then_some(())?;
    let ends: Vec<usize> =
        lengths.iter().scan(0, |end, length| Some(std::mem::replace(end, *end + length) + length)).collect();
    let mut shape: Shape =
        ends.iter().zip(&lengths).map(|(&end, length)| Size::product(&old[end - length..end])).collect();
    if has_identity_layout(ty) && Size::product(&old) == Size::ONE && g.chance(50) {
        (shape, lengths) = Default::default();
    }
    let result = match strides_of(ty) {
        _ if has_identity_layout(ty) => ty.with_shape(&dimensions(&shape)),
        (strides, offset) => strided(ty, &shape, ends.iter().map(|end| strides[end - 1]).collect(), offset),
    };
    offer(g, state(kind, &[source], result).attr("reassociation", reassociation(&lengths)), source, &shape)
}

/// Splits a size into `count` factors. At most one of them is dynamic.
fn split(g: &mut Generator, size: Size, count: usize) -> Shape {
    if let Some(size) = size.as_static() {
        return fixed_shape(&factorise(g, size, count));
    }
    let common = (1..=4).rfind(|divisor| size.values.iter().all(|value| value % divisor == 0)).unwrap_or(1);
    let mut parts = fixed_shape(&factorise(g, common, count - 1));
    let rest = size.zip(Size::product(&parts), |size, product| size / product);
    parts.insert(g.below(count), rest);
    parts
}

pub(super) fn expand(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (source, ty, old) = source(g, kind, 1..=3)?;
    let chosen = g.below(old.len());
    let mut group = |(at, &size): (usize, &Size)| {
        let count = if at == chosen { g.pick(&[2, 2, 3]) } else { 1 + usize::from(g.chance(20)) };
        split(g, size, count)
    };
    let groups: Vec<Shape> = old.iter().enumerate().map(&mut group).collect();
    let shape: Shape = groups.iter().flatten().copied().collect();
    let result = match strides_of(ty) {
        _ if has_identity_layout(ty) => ty.with_shape(&dimensions(&shape)),
        // To upstream, this layout is the identity.
        (strides, 0) if strides == [1] => {
            MemRefType { layout: Layout::Identity, ..ty.as_memref()?.clone() }.shaped(Some(&dimensions(&shape)))
        }
        (strides, offset) => {
            let scaled = |(group, stride): (&Shape, i64)| {
                let inner = strides_of(Container::MemRef.with(group, Type::I8)).0.into_iter();
                inner.map(move |inner| if inner == DYNAMIC || stride == DYNAMIC { DYNAMIC } else { inner * stride })
            };
            strided(ty, &shape, groups.iter().zip(strides).flat_map(scaled).collect(), offset)
        }
    };
    let (literals, sizes) = Mixed::split(&shape.iter().map(|&size| g.mixed_size(size)).collect::<Vec<_>>());
    let lengths: Vec<usize> = groups.iter().map(Shape::len).collect();
    let expansion = state(kind, &[source], result).operands(&sizes).attr("reassociation", reassociation(&lengths));
    offer(g, expansion.attr("static_output_shape", literals), source, &shape)
}
