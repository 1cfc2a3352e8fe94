//! The rule for DMA transfers, which move a few cells through a buffer in fast memory.

use loopcheck_ir::{Attr, MemRefType, OpKind, OpState, Type, ValueId};

use crate::builder::{Access, Class, Container, Effect, Generator, Index, Storage};
use crate::range::Size;

/// The operands of one end of a transfer. For an `affine` op, it also sets the map called `name`.
fn end(g: &mut Generator, state: OpState, access: &Access, name: &'static str) -> OpState {
    let state = state.operands(&[access.memref]);
    if matches!(state.kind, OpKind::MemRefDmaStart | OpKind::MemRefDmaWait) {
        return state.operands(&g.index_values(&access.subscripts));
    }
    let (map, operands) = g.affine_map(&access.subscripts);
    state.operands(&operands).attr(name, Attr::Map(map))
}

fn start_and_wait(g: &mut Generator, is_affine: bool, [source, destination, tag]: [&Access; 3], count: ValueId) {
    let start = OpState::new(if is_affine { OpKind::AffineDmaStart } else { OpKind::MemRefDmaStart });
    let start = end(g, start, source, "src_map");
    let start = end(g, start, destination, "dst_map");
    let start = if is_affine {
        end(g, start, tag, "tag_map").operands(&[count])
    } else {
        end(g, start.operands(&[count]), tag, "tag_map")
    };
    g.build(start);
    let wait = OpState::new(if is_affine { OpKind::AffineDmaWait } else { OpKind::MemRefDmaWait });
    let wait = end(g, wait, tag, "tag_map").operands(&[count]);
    g.build(wait);
}

pub(super) fn transfer(g: &mut Generator, kind: OpKind) -> Option<()> {
    g.is_on_host().then_some(())?;
    let (element, lanes, is_incoming) = (g.draw_element(Class::Storable), g.pick(&[1, 1, 2, 3]), g.chance(70));
    let slow =
        if is_incoming { g.source_cells(element, &[lanes]) } else { g.destination(element, &[lanes], Effect::Write) }?;
    (!g.is_of_bytes(slow.memref)).then_some(())?;
    let is_affine = matches!(kind, OpKind::AffineDmaStart | OpKind::AffineDmaWait) && g.are_affine(&slow.subscripts);
    let size =
        if g.wants(|odds| odds.dynamic_shape) { Size::dynamic(Size::fixed(lanes).values) } else { Size::fixed(lanes) };
    let allocate = |g: &mut Generator| {
        let plain = Container::MemRef.with(&[size], element);
        let fast =
            MemRefType { space: Some(Attr::i64(1)), ..MemRefType::clone(plain.as_memref()?) }.shaped(plain.shape());
        let sizes: Vec<ValueId> = size.is_dynamic.then(|| g.symbol(Type::Index, size.values)).into_iter().collect();
        let tag = g.allocate(Type::memref(&[1], Type::I32), &[Size::ONE], Storage::Heap);
        Some([g.alloc(OpKind::MemRefAlloc, fast, &sizes), tag])
    };
    // The iterations of a parallel loop cannot share the buffer.
    let buffers = if g.is_parallel() { allocate(g) } else { g.hoisted([].into_iter(), allocate) }?;
    let [fast, tag] = buffers.map(|memref| Access { memref, subscripts: [Index::constant(0)][..].into() });
    let count = g.index(lanes);
    if is_incoming {
        start_and_wait(g, is_affine, [&slow, &fast, &tag], count);
        let last = g.index(lanes - 1);
        let map = loopcheck_ir::AffineMap::constant(lanes - 1);
        let loaded = match is_affine {
            true => g.affine_load(fast.memref, loopcheck_ir::dialect::affine::Applied::new(&map, &[])),
            false => g.load(fast.memref, &[last]),
        };
        return g.offer(loaded);
    }
    for lane in 0..lanes {
        let value = g.expression(element);
        g.store_to(value, fast.memref, &[Index::constant(lane)]);
    }
    start_and_wait(g, is_affine, [&fast, &slow, &tag], count);
    Some(())
}
