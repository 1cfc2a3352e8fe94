//! Draws masks, and puts ops under them.

use loopcheck_ir::{Attr, OpId, OpKind, OpState, Type, ValueId};

use crate::builder::{Class, Container, Generator};
use crate::range::{INPUTS, Interval, dimensions};
use crate::rules::shared::state;

fn created(g: &mut Generator, kind: OpKind, sizes: &[i64]) -> ValueId {
    let ty = Type::vector(sizes, Type::I1);
    if kind == OpKind::VectorConstantMask {
        let is_empty = g.chance(10);
        let limits: Vec<i64> = sizes.iter().map(|&size| if is_empty { 0 } else { g.between(1, size) }).collect();
        return g.value(state(kind, &[], ty).attr("mask_dim_sizes", Attr::i64_array(&limits)));
    }
    // The op clamps its operands, so any index will do.
    let limit = |&size: &i64| match g.below(5) {
        0 => g.source(Container::Scalar, Class::Exactly(Type::Index), 0..=0),
        1 => {
            let limit = g.between(-1, size + 1);
            g.index(limit)
        }
        2 if let Some(variable) = g.any_variable() => variable,
        _ => g.argument_within(Type::Index, &[], [Interval::new(0, size + 1); INPUTS], 0),
    };
    let limits: Vec<ValueId> = sizes.iter().map(limit).collect();
    g.value(state(kind, &limits, ty))
}

pub(super) fn mask(g: &mut Generator, sizes: &[i64]) -> ValueId {
    match g.choices.weighted(&[5, 2, 3]) {
        0 => created(g, OpKind::VectorCreateMask, sizes),
        1 => created(g, OpKind::VectorConstantMask, sizes),
        _ => g.scalar(Type::vector(sizes, Type::I1)),
    }
}

pub(crate) fn create_mask(g: &mut Generator, kind: OpKind) -> Option<()> {
    let rank = g.draw_rank().max(1);
    let sizes = dimensions(&g.draw_shape(Container::Vector, rank));
    let mask = created(g, kind, &sizes);
    g.offer(mask)
}

/// Builds the op inside a `vector.mask` of these sizes, and returns that.
pub(super) fn under_mask(g: &mut Generator, inner: OpState, sizes: &[i64]) -> OpId {
    let mask = mask(g, sizes);
    masked_by(g, inner, mask)
}

pub(in crate::rules) fn masked_by(g: &mut Generator, inner: OpState, mask: ValueId) -> OpId {
    let types = inner.results.clone();
    let (region, ()) = g.region(&[], |g, _| {
        let op = g.build(inner);
        let results = g.results(op).to_vec();
        g.simple(OpKind::VectorYield, &results);
    });
    g.build(OpState::new(OpKind::VectorMask).operands(&[mask]).results(&types).region(region))
}

/// Builds the op, under a mask of these sizes if one is wanted.
pub(super) fn maybe_masked(g: &mut Generator, inner: OpState, sizes: &[i64]) -> OpId {
    if !sizes.is_empty() && g.wants(|odds| odds.masked) { under_mask(g, inner, sizes) } else { g.build(inner) }
}
