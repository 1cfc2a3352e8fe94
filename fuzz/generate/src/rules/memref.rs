//! Rules for the ops that allocate, read and write buffers.

use loopcheck_ir::dialect::arith::AtomicKind;
use loopcheck_ir::dialect::{Mixed, Slice};
use loopcheck_ir::{Attr, DYNAMIC, OpKind, OpState, Type, ValueId};

use super::shared::{offer_results, state};
use crate::builder::{Access, Class, Container, Effect, Generator, Index, Storage, strided, strides_of};
use crate::range::{Shape, Size};

/// The element type for an access: that of a scalar that waits for a user, or any.
fn element(g: &mut Generator, class: Class) -> Type {
    let pending = g.unused(|g, value| class.holds(g.type_of(value)) && g.needs_observing(value));
    pending.map(|value| g.type_of(value)).unwrap_or_else(|| g.draw_element(class))
}

pub(super) fn load(g: &mut Generator, kind: OpKind) -> Option<()> {
    let unread = g.unused(|g, value| g.type_of(value).as_memref().is_some_and(|it| it.element.is_scalar()));
    let element = unread.map(|memref| g.type_of(memref).element()).unwrap_or_else(|| g.draw_element(Class::Storable));
    let access = g.source_cells(element, &[])?;
    let value = g.load_from(access, kind == OpKind::AffineLoad);
    g.offer(value)
}

pub(super) fn store(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (element, is_affine) = (element(g, Class::Storable), kind == OpKind::AffineStore && g.prefers_affine_access());
    let access = g.destination(element, &[], Effect::Write)?;
    let mut value = g.expression(element);
    // Several iterations may store to one element. Unless the new value depends on the old one, only the last of them
    // is observable.
    let is_shared = access.subscripts.iter().map(|it| it.terms.len()).sum::<usize>() < g.loops.len();
    if is_shared && g.chance(85) && g.claim(access.memref, &access.subscripts, &[], Effect::Read).is_some() {
        let old = g.load_from(access.clone(), is_affine);
        value = g.combine(old, value);
    }
    g.store_at(value, access, is_affine);
    Some(())
}

pub(super) fn prefetch(g: &mut Generator, kind: OpKind) -> Option<()> {
    let element = g.draw_element(Class::Storable);
    let Access { memref, subscripts } = g.source_cells(element, &[])?;
    let state = if kind == OpKind::AffinePrefetch {
        let (map, operands) = g.affine_subscripts(&subscripts)?;
        OpState::new(kind).operands(&[memref]).operands(&operands).attr("map", Attr::Map(map))
    } else {
        OpState::new(kind).operands(&[memref]).operands(&g.index_values(&subscripts))
    };
    let state = state.attr("isWrite", Attr::bool(g.chance(50))).attr("isDataCache", Attr::bool(true));
    let state = state.attr("localityHint", Attr::int(g.between(0, 3), Type::I32));
    g.build(state);
    Some(())
}

/// The shape of a local buffer, which often has one cell or a few.
fn local_shape(g: &mut Generator) -> Shape {
    match g.below(4) {
        0 => Shape::new(),
        1 => [Size::fixed(g.between(1, 4))][..].into(),
        _ => {
            let rank = g.draw_rank().min(2);
            g.draw_sizes(rank, 1)
        }
    }
}

/// A local buffer that holds a computed value, and is read at once or left to later statements.
pub(super) fn allocate(g: &mut Generator, kind: OpKind) -> Option<()> {
    let storage = if kind == OpKind::MemRefAlloc { Storage::Heap } else { Storage::Stack };
    (g.is_on_host() || storage == Storage::Stack && !g.scope.has_only_scalars).then_some(())?;
    let (shape, element) = (local_shape(g), element(g, Class::Storable));
    let buffer = g.new_buffer(&shape, element, storage);
    let (value, subscripts) = (g.expression(element), g.positions(&shape)?);
    g.claim(buffer, &subscripts, &[], Effect::Write)?;
    g.store_to(value, buffer, &subscripts);
    g.offer(buffer);
    if g.chance(50) {
        let (subscripts, is_affine) =
            (if g.chance(60) { subscripts } else { g.positions(&shape)? }, g.prefers_affine_access());
        g.claim(buffer, &subscripts, &[], Effect::Read)?;
        let loaded = g.load_from(Access { memref: buffer, subscripts }, is_affine);
        g.offer(loaded);
    }
    Some(())
}

/// A buffer that no other statement sees, so that it can be freed or reallocated at once.
pub(super) fn short_lived(g: &mut Generator, kind: OpKind) -> Option<()> {
    g.is_on_host().then_some(())?;
    let (size, element) = (g.draw_size(1), element(g, Class::Sized));
    let (mut buffer, mut kept) = (g.new_buffer(&[size], element, Storage::Heap), size);
    let (value, cell) = (g.expression(element), g.position(size, Size::ONE)?);
    g.store_to(value, buffer, &[cell]);
    if kind == OpKind::MemRefRealloc {
        let new = g.draw_size(1);
        let operands = [vec![buffer], g.dynamic_sizes(&[new])].concat();
        buffer = g.value(state(kind, &operands, Container::MemRef.with(&[new], element)));
        kept = size.zip(new, i64::min);
    }
    let cell = g.position(kept, Size::ONE)?;
    let cell = g.index_value(&cell);
    let loaded = g.load(buffer, &[cell]);
    if kind == OpKind::MemRefDealloc || g.odds.dealloc > 0 {
        g.simple(OpKind::MemRefDealloc, &[buffer]);
    }
    g.offer(loaded)
}

pub(super) fn global(g: &mut Generator, _: OpKind) -> Option<()> {
    g.is_on_host().then_some(())?;
    let shape: Shape = local_shape(g).into_iter().map(|size| Size::fixed(size.largest())).collect();
    let (element, is_constant) = (g.draw_element(Class::Storable), g.chance(40));
    let buffer = g.global(&shape, element, is_constant);
    g.offer(buffer)
}

/// A subview of `lanes` cells along the last dimension, from the cell of `access` on.
fn row(g: &mut Generator, Access { memref, subscripts }: Access, lanes: i64) -> ValueId {
    let (ty, mut sizes) = (g.type_of(memref), vec![Mixed::Static(1); subscripts.len()]);
    sizes[subscripts.len() - 1] = Mixed::Static(lanes);
    let offsets = g.index_values(&subscripts).into_iter().map(Mixed::Dynamic).collect();
    let slice = Slice { offsets, sizes, strides: vec![Mixed::Static(1); subscripts.len()] };
    let stride = strides_of(ty).0[subscripts.len() - 1];
    g.value(slice.state(OpKind::MemRefSubview, &[memref]).result(strided(
        ty,
        &[Size::fixed(lanes)],
        vec![stride],
        DYNAMIC,
    )))
}

/// Copies between whole buffers, or, in a loop, between a few cells of one and a buffer on the stack.
pub(super) fn copy(g: &mut Generator, kind: OpKind) -> Option<()> {
    g.is_on_host().then_some(())?;
    if g.loops.is_empty() {
        let source = g.source(Container::MemRef, Class::Storable, 0..=4);
        let (shape, element, roots) = (g.shape(source), g.type_of(source).element(), g.roots(source));
        let fits = |g: &Generator, it| {
            g.type_of(it).as_memref().is_some_and(|it| it.element == element) && g.shape(it) == shape
        };
        let target = g.existing(|g, it| fits(g, it) && g.roots(it) & roots == 0).filter(|_| g.chance(70));
        let target = target.unwrap_or_else(|| g.buffer_argument(Container::MemRef.with(&shape, element), &shape));
        g.claim_whole(target, Effect::Write).and(g.claim_whole(source, Effect::Read))?;
        g.simple(kind, &[source, target]);
        return Some(());
    }
    let (element, lanes, is_read) = (g.draw_element(Class::Storable), g.pick(&[1, 1, 2]), g.chance(50));
    let access =
        if is_read { g.source_cells(element, &[lanes]) } else { g.destination(element, &[lanes], Effect::Write) }?;
    let (cells, shape) = (row(g, access, lanes), [Size::fixed(lanes)]);
    let local = g.allocate(Container::MemRef.with(&shape, element), &shape, Storage::Stack);
    if is_read {
        g.simple(kind, &[cells, local]);
        let last = g.index(lanes - 1);
        let loaded = g.load(local, &[last]);
        return g.offer(loaded);
    }
    for lane in 0..lanes {
        let value = g.expression(element);
        g.store_to(value, local, &[Index::constant(lane)]);
    }
    g.simple(kind, &[local, cells]);
    Some(())
}

pub(super) fn atomic(g: &mut Generator, kind: OpKind) -> Option<()> {
    (!g.is_replicated()).then_some(())?;
    let element = element(g, Class::Sized);
    let reduction = match g.reduction_kind(element) {
        AtomicKind::XOrI if !g.is_recent() => AtomicKind::OrI,
        // These would make the result depend on the order, through rounding or the sign of a zero.
        AtomicKind::MulF | AtomicKind::MaxNumF | AtomicKind::MinNumF if g.is_parallel() => AtomicKind::MaximumF,
        drawn => drawn,
    };
    let is_plain = kind == OpKind::MemRefAtomicRmw;
    let effect = if is_plain && g.is_parallel() { Effect::Atomic(reduction) } else { Effect::Write };
    let (Access { memref, subscripts }, value) = (g.destination(element, &[], effect)?, g.term(element));
    (!g.is_of_bytes(memref)).then_some(())?;
    let value = g.reduction_operand(reduction, value);
    let indices = g.hoisted(subscripts.iter().flat_map(Index::values), |g| g.index_values(&subscripts));
    let update = if is_plain {
        state(kind, &[value, memref], element).operands(&indices).attr("kind", reduction.attr())
    } else {
        let body = g.payload(&[element], OpKind::MemRefAtomicYield, |g, old| vec![g.combine(old[0], value)]);
        state(OpKind::MemRefGenericAtomicRmw, &[memref], element).operands(&indices).region(body)
    };
    // In a parallel loop, the old value depends on the order.
    if g.is_parallel() {
        g.build(update);
        return Some(());
    }
    offer_results(g, update)
}
