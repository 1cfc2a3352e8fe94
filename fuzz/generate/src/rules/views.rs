//! Rules for the ops that give another view of a buffer and have no twin on tensors.

use loopcheck_ir::dialect::arith::IntBinary;
use loopcheck_ir::dialect::{Mixed, Slice};
use loopcheck_ir::{Attr, DYNAMIC, Effects, Layout, MemRefType, OpKind, OpState, Type, ValueId};

use super::shared::{offer_all, offer_results, projection, sizes_at, state};
use crate::builder::{Class, Container, Effect, Generator, Storage, strided, strides_of};
use crate::range::{INPUTS, Shape, Size, dimensions};

/// Builds a view of `source` with this shape, and offers it.
pub(super) fn offer_view(g: &mut Generator, view: OpState, source: ValueId, shape: &[Size]) -> Option<()> {
    let view = g.value(view);
    g.set_shape(view, shape);
    g.share_roots(view, &[source]);
    g.offer(view)
}

fn any_buffer(g: &mut Generator) -> ValueId {
    g.source(Container::MemRef, Class::Storable, 1..=4)
}

pub(super) fn has_identity_layout(ty: Type) -> bool {
    ty.as_memref().is_none_or(|memref| memref.layout == Layout::Identity)
}

/// A buffer whose cells follow each other from the start of its allocation.
fn plain_buffer(g: &mut Generator) -> ValueId {
    let buffer = any_buffer(g);
    let (ty, shape) = (g.type_of(buffer), g.shape(buffer));
    let is_allocation =
        g.defining_op(buffer).is_none_or(|op| matches!(g.kind(op), OpKind::MemRefAlloc | OpKind::MemRefAlloca));
    if has_identity_layout(ty) && is_allocation {
        buffer
    } else {
        g.buffer_argument(Container::MemRef.with(&shape, ty.element()), &shape)
    }
}

pub(super) fn transpose(g: &mut Generator, kind: OpKind) -> Option<()> {
    let source = any_buffer(g);
    let (ty, shape) = (g.type_of(source), g.shape(source));
    let (order, (strides, offset)) = (g.choices.permutation(shape.len()), strides_of(ty));
    let shape = sizes_at(&shape, &order);
    let result = strided(ty, &shape, order.iter().map(|&at| strides[at]).collect(), offset);
    let view = state(kind, &[source], result).attr("permutation", Attr::Map(projection(order.len(), &order)));
    offer_view(g, view, source, &shape)
}

pub(super) fn memory_space_cast(g: &mut Generator, kind: OpKind) -> Option<()> {
    g.is_on_host().then_some(())?;
    let source = any_buffer(g);
    let (ty, shape) = (g.type_of(source), g.shape(source));
    let old = ty.as_memref()?;
    let space = if old.space.is_some() { None } else { Some(Attr::i64(1)) };
    offer_view(g, state(kind, &[source], MemRefType { space, ..old.clone() }.shaped(ty.shape())), source, &shape)
}

/// A view of one or two dimensions with strides of its own, whose cells are distinct and inside the buffer.
fn reinterpreted(g: &mut Generator, base: ValueId, of: ValueId) -> Option<()> {
    let cells = Size::product(&g.shape(of)).smallest();
    let (offset, stride) = (g.between(0, (cells - 1).min(3)), g.pick(&[1, 1, 2]));
    let columns = g.between(1, ((cells - offset + stride - 1) / stride).min(4));
    let (row, rest) = (columns * stride + g.between(0, 1), cells - offset - (columns - 1) * stride - 1);
    (rest >= 0).then_some(())?;
    let (sizes, strides) = match g.chance(50) {
        true => (vec![g.between(1, (rest / row + 1).min(4)), columns], vec![row, stride]),
        false => (vec![columns], vec![stride]),
    };
    let mut entries = |numbers: &[i64]| -> Vec<Mixed> {
        let entry = |&number: &i64| match g.wants(|odds| odds.dynamic_position) {
            true if g.chance(50) => Mixed::Dynamic(g.index(number)),
            true => Mixed::Dynamic(g.symbol(Type::Index, [number; INPUTS])),
            false => Mixed::Static(number),
        };
        numbers.iter().map(entry).collect()
    };
    let slice = Slice { offsets: entries(&[offset]), sizes: entries(&sizes), strides: entries(&strides) };
    let literal = |entry: &Mixed| if let Mixed::Static(number) = *entry { number } else { DYNAMIC };
    let size = |(&size, entry)| Size { is_dynamic: literal(entry) == DYNAMIC, ..Size::fixed(size) };
    let shape: Shape = sizes.iter().zip(&slice.sizes).map(size).collect();
    let ty = strided(g.type_of(of), &shape, slice.strides.iter().map(literal).collect(), literal(&slice.offsets[0]));
    offer_view(g, slice.state(OpKind::MemRefReinterpretCast, &[base]).result(ty), of, &shape)
}

pub(super) fn reinterpret_cast(g: &mut Generator, _: OpKind) -> Option<()> {
    let source = plain_buffer(g);
    reinterpreted(g, source, source)
}

/// The sizes, strides and offset of a view, or a new view of its base.
pub(super) fn strided_metadata(g: &mut Generator, kind: OpKind) -> Option<()> {
    let uses_base = g.chance(30);
    let source = if uses_base { plain_buffer(g) } else { any_buffer(g) };
    let (ty, shape) = (g.type_of(source), g.shape(source));
    let base = MemRefType { layout: Layout::Identity, ..ty.as_memref()?.clone() }.shaped(Some(&[]));
    let op = g.build(state(kind, &[source], base).results(&vec![Type::Index; 1 + 2 * shape.len()]));
    let results = g.results(op).to_vec();
    if uses_base {
        return reinterpreted(g, results[0], source);
    }
    results[2..].iter().zip(&shape).for_each(|(&value, size)| g.set_range(value, size.range()));
    // The strides of an empty buffer mean nothing.
    let count = if Size::product(&shape).smallest() == 0 { 1 + shape.len() } else { results.len() - 1 };
    results[1..=count].iter().try_for_each(|&value| if g.chance(60) { g.offer(value) } else { Some(()) })
}

/// A typed view of a new buffer of bytes.
pub(super) fn view(g: &mut Generator, kind: OpKind) -> Option<()> {
    g.is_on_host().then_some(())?;
    let (element, rank) = (g.draw_element(Class::Sized), g.pick(&[1, 2]));
    let (shape, bytes) = (g.draw_sizes(rank, 1), i64::from(element.bit_width()?) / 8);
    let shift = g.between(0, 2) * bytes;
    let whole = [Size::fixed(Size::product(&shape).largest() * bytes + shift)];
    let buffer = g.allocate(Container::MemRef.with(&whole, Type::I8), &whole, Storage::Heap);
    let shift =
        if g.wants(|odds| odds.dynamic_position) { g.symbol(Type::Index, [shift; INPUTS]) } else { g.index(shift) };
    let operands = [vec![buffer, shift], g.dynamic_sizes(&shape)].concat();
    let view = g.value(state(kind, &operands, Container::MemRef.with(&shape, element)));
    g.set_shape(view, &shape);
    g.share_roots(view, &[buffer]);
    g.view_as_bytes(view);
    g.initialise(view);
    g.claim_whole(view, Effect::Write);
    g.offer(view)
}

pub(super) fn assume_alignment(g: &mut Generator, kind: OpKind) -> Option<()> {
    let source = any_buffer(g);
    let (ty, shape) = (g.type_of(source), g.shape(source));
    let bytes = i64::from(ty.element().bit_width().unwrap_or(64)) / 8;
    let assumption = state(kind, &[source], ty).attr("alignment", Attr::int(bytes, Type::I32));
    // In MLIR 19 the op has no result.
    if g.is_recent() {
        return offer_view(g, assumption, source, &shape);
    }
    g.build(assumption);
    Some(())
}

pub(super) fn distinct_objects(g: &mut Generator, kind: OpKind) -> Option<()> {
    let first = any_buffer(g);
    let (ty, shape) = (Container::MemRef.with(&g.shape(first), g.type_of(first).element()), g.shape(first));
    let operands = [first, g.buffer_argument(ty, &shape)];
    let state = OpState::new(kind).operands(&operands).results(&g.types_of(&operands));
    let op = g.build(state);
    (0..2).for_each(|at| g.set_like(g.results(op)[at], &operands[at..=at]));
    offer_all(g, op)
}

/// Loads a whole buffer as one vector. Its rows are powers of two, since native code pads others.
pub(super) fn type_cast(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (element, lanes) = (g.draw_element(Class::Sized), g.pick(&[2, 4]));
    let shape = [Size::fixed(lanes)];
    let buffer = g.value(
        OpState::new(OpKind::MemRefAlloca)
            .segments(&[&[], &[]])
            .attr("alignment", Attr::i64(64))
            .result(Container::MemRef.with(&shape, element)),
    );
    g.add_root(buffer, Storage::Stack);
    g.initialise(buffer);
    let vector = Type::vector(&dimensions(&shape), element);
    let cast = g.value(state(kind, &[buffer], Type::memref(&[], vector)));
    offer_results(g, state(OpKind::MemRefLoad, &[cast], vector))
}

/// The distance between the pointers of a view and of its source. Each address alone depends on where the buffer lies.
pub(super) fn pointer_distance(g: &mut Generator, kind: OpKind) -> Option<()> {
    let is_view = |g: &Generator, value: ValueId| {
        let is_memref = |value| g.type_of(value).as_memref().is_some();
        let is_pure = g.defining_op(value).is_some_and(|op| g.kind(op).effects() == Effects::None);
        is_memref(value) && is_pure && g.origin(value).is_some_and(is_memref)
    };
    g.is_on_host().then_some(())?;
    if g.unused(is_view).is_none() {
        let maker =
            g.pick(&[OpKind::MemRefSubview, OpKind::MemRefView, OpKind::MemRefReinterpretCast, OpKind::MemRefCast]);
        g.apply(maker)?;
    }
    let view = g.existing(is_view)?;
    let pointers = [view, g.origin(view)?].map(|memref| g.value(state(kind, &[memref], Type::Index)));
    offer_results(g, state(IntBinary::SubI, &pointers, Type::Index))
}
