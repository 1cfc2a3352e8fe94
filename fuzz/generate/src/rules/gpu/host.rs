//! Rules for the ops by which the host manages a GPU's memory.

use loopcheck_ir::{OpKind, OpState, Type, ValueId};

use crate::builder::{Class, Container, Effect, Generator};
use crate::rules::shared::state;

/// Builds an op after the one that gave `token`, and replaces the token. Without one, the op is synchronous.
fn in_order(
    g: &mut Generator,
    token: &mut Option<ValueId>,
    state: impl FnOnce(&[ValueId]) -> OpState,
) -> Option<ValueId> {
    let state = state(token.as_slice()).results(token.map(|token| g.type_of(token)).as_slice());
    let op = g.build(state);
    *token = token.and(g.results(op).last().copied());
    g.results(op).first().copied()
}

/// Fills a buffer on the GPU, copies it back, and frees it.
pub(crate) fn device_buffer(g: &mut Generator, kind: OpKind) -> Option<()> {
    (g.is_on_host() && !g.is_parallel()).then_some(())?;
    let (rank, element) = (g.draw_rank().max(1), g.draw_element(Class::Sized));
    let shape = g.draw_sizes(rank, 1);
    let (ty, sizes) = (Container::MemRef.with(&shape, element), g.dynamic_sizes(&shape));
    let [input, output] = [(); 2].map(|()| g.buffer_argument(ty, &shape));
    g.claim_whole(output, Effect::Write)?;
    let (is_set, value) = (kind == OpKind::GpuMemset || g.chance(30), g.scalar(element));
    let is_async = kind == OpKind::GpuWait || g.chance(40);
    let token = &mut is_async.then(|| g.value(state(OpKind::GpuWait, &[], Type::opaque("!gpu.async.token"))));
    let device = in_order(g, token, |after| OpState::new(OpKind::GpuAlloc).segments(&[after, &sizes, &[]]).result(ty))?;
    let fill = if is_set { (OpKind::GpuMemset, vec![device, value]) } else { (OpKind::GpuMemcpy, vec![device, input]) };
    for (kind, operands) in [fill, (OpKind::GpuMemcpy, vec![output, device]), (OpKind::GpuDealloc, vec![device])] {
        in_order(g, token, |after| OpState::new(kind).operands(after).operands(&operands));
    }
    token.map(|token| g.simple(OpKind::GpuWait, &[token]));
    Some(())
}

pub(crate) fn register(g: &mut Generator, _: OpKind) -> Option<()> {
    (g.is_on_host() && !g.is_parallel()).then_some(())?;
    let buffer = g.source(Container::MemRef, Class::Sized, 1..=3);
    let plain = g.type_of(buffer).as_memref().filter(|it| it.space.is_none())?;
    let unranked = loopcheck_ir::MemRefType { layout: loopcheck_ir::Layout::Identity, ..plain.clone() }.shaped(None);
    let unranked = g.cast(OpKind::MemRefCast, buffer, unranked);
    g.simple(OpKind::GpuHostRegister, &[unranked]);
    g.statement();
    g.simple(OpKind::GpuHostUnregister, &[unranked]);
    Some(())
}
