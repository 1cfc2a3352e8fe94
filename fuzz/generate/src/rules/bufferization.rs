//! Rules for the `bufferization` dialect.
//!
//! MLIR leaves it open whether a tensor and a buffer that these ops connect share memory, so neither is written after.

use loopcheck_ir::{Attr, OpKind, OpState, Type, ValueId};

use super::shared::{offer_all, state};
use super::tensor::extract_at;
use crate::builder::{Class, Container, Effect, Generator, Storage};
use crate::range::Shape;

fn tensor(g: &mut Generator) -> Option<(ValueId, Type, Shape)> {
    let tensor = (g.has_tensors() && g.is_on_host()).then(|| g.source(Container::Tensor, Class::Storable, 0..=3))?;
    Some((tensor, g.type_of(tensor), g.shape(tensor)))
}

/// A buffer that nothing else reads or writes.
fn own_buffer(g: &mut Generator) -> Option<(ValueId, Shape)> {
    g.is_on_host().then_some(())?;
    let (rank, element) = (g.draw_rank().min(2), g.draw_element(Class::Storable));
    let shape = g.draw_sizes(rank, 1);
    let buffer = g.new_buffer(&shape, element, Storage::Heap);
    let (value, subscripts) = (g.expression(element), g.positions(&shape)?);
    g.store_to(value, buffer, &subscripts);
    Some((buffer, shape))
}

pub(super) fn alloc_tensor(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (source, ty, shape) = tensor(g)?;
    let allocation = OpState::new(OpKind::BufferizationAllocTensor).segments(&[&[], &[source], &[]]).result(ty);
    if kind == OpKind::BufferizationAllocTensor {
        return g.offer_moved(allocation, &shape, &[source]);
    }
    let subscripts = g.positions(&shape)?;
    let (indices, copy) = (g.index_values(&subscripts), g.moved(allocation, &shape, &[source]));
    let element = extract_at(g, copy, &indices);
    g.simple(kind, &[copy]);
    g.offer(element)
}

pub(super) fn to_tensor(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (buffer, shape) = g.has_tensors().then(|| own_buffer(g))??;
    let mut conversion = state(kind, &[buffer], Container::Tensor.with(&shape, g.type_of(buffer).element()))
        .attr("restrict", Attr::Unit);
    if g.chance(50) {
        conversion = conversion.attr("writable", Attr::Unit);
    }
    g.offer_moved(conversion, &shape, &[buffer])
}

/// Offers a new buffer that is only read.
fn offer_constant(g: &mut Generator, state: OpState, shape: &Shape) -> Option<()> {
    let buffer = g.value(state);
    g.set_shape(buffer, shape);
    g.add_root(buffer, Storage::Argument);
    g.make_constant(buffer);
    g.offer(buffer)
}

pub(super) fn to_buffer(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (source, ty, shape) = tensor(g)?;
    offer_constant(
        g,
        state(kind, &[source], Container::MemRef.with(&shape, ty.element())).attr("read_only", Attr::Unit),
        &shape,
    )
}

pub(super) fn clone(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (buffer, shape) = own_buffer(g)?;
    offer_constant(g, state(kind, &[buffer], g.type_of(buffer)), &shape)
}

pub(super) fn materialize(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (source, ty, shape) = tensor(g)?;
    if g.is_parallel() || g.chance(50) {
        let sizes = g.dynamic_sizes(&shape);
        let destination = g.value(state(OpKind::TensorEmpty, &sizes, ty));
        return g.offer_moved(state(kind, &[source, destination], ty), &shape, &[source]);
    }
    let buffer = g.buffer_argument(Container::MemRef.with(&shape, ty.element()), &shape);
    g.claim_whole(buffer, Effect::Write)?;
    g.build(OpState::new(kind).operands(&[source, buffer]).attr("writable", Attr::Unit));
    Some(())
}

/// Frees some of a few new buffers. Those that are retained are read afterwards.
pub(super) fn dealloc(g: &mut Generator, kind: OpKind) -> Option<()> {
    let own: Vec<(ValueId, Shape)> = (0..g.pick(&[1, 2, 2])).map(|_| own_buffer(g)).collect::<Option<_>>()?;
    let freed: Vec<ValueId> = (0..g.pick(&[1, 2, 3])).map(|_| own[g.below(own.len())].0).collect();
    let conditions: Vec<ValueId> = freed.iter().map(|_| g.condition()).collect();
    let retained: Vec<&(ValueId, Shape)> = own.iter().filter(|_| g.chance(60)).collect();
    let kept: Vec<ValueId> = retained.iter().map(|it| it.0).collect();
    let op = g.build(OpState::new(kind).segments(&[&freed, &conditions, &kept]).results(&vec![Type::I1; kept.len()]));
    for (buffer, shape) in retained {
        let subscripts = g.positions(shape)?;
        let indices = g.index_values(&subscripts);
        let loaded = g.load(*buffer, &indices);
        g.offer(loaded);
    }
    offer_all(g, op)
}
