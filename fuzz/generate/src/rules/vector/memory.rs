//! Rules for the ops that load and store a row of cells. They draw their cells as scalar accesses do.

use loopcheck_interp::Scalar;
use loopcheck_ir::{Attr, OpKind, OpState, Type, ValueId};

use super::lanes::source;
use super::masks::mask;
use crate::builder::{Access, Class, Effect, Generator};
use crate::range::Interval;
use crate::rules::shared::offer_results;

/// Adds the base and the indices of the access to the op.
fn with_cells(g: &mut Generator, state: OpState, Access { memref, subscripts }: Access) -> Option<OpState> {
    let state = state.operands(&[memref]);
    if matches!(state.kind, OpKind::AffineVectorLoad | OpKind::AffineVectorStore) {
        let (map, operands) = g.affine_subscripts(&subscripts)?;
        return Some(state.operands(&operands).attr("map", Attr::Map(map)));
    }
    Some(state.operands(&g.index_values(&subscripts)))
}

/// The offsets of a gather or a scatter within `extent` cells. Those of a scatter are distinct.
fn offsets(g: &mut Generator, lanes: i64, extent: i64, are_distinct: bool) -> ValueId {
    let ty = Type::vector(&[lanes], g.pick(&[Type::I32, Type::Index, Type::I64]));
    if !are_distinct && g.chance(50) {
        let any = g.scalar(ty);
        return g.bounded(any, Interval::new(0, extent - 1));
    }
    let order = crate::rules::shared::order(g, extent as usize, 70);
    g.constant_of(ty, &order[..lanes as usize].iter().map(|&it| Scalar::index(it as i64)).collect::<Vec<_>>())
}

pub(crate) fn load(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (element, lanes) = (g.draw_element(Class::Storable), g.draw_lanes());
    let (ty, extent) =
        (Type::vector(&[lanes], element), lanes + if kind == OpKind::VectorGather { g.between(0, 3) } else { 0 });
    let access = g.source_cells(element, &[extent])?;
    let mut load = with_cells(g, OpState::new(kind).result(ty), access)?;
    if kind == OpKind::VectorGather {
        load = load.operands(&[offsets(g, lanes, extent, false)]);
    }
    if !matches!(kind, OpKind::VectorLoad | OpKind::AffineVectorLoad) {
        load = load.operands(&[mask(g, &[lanes]), g.scalar(ty)]);
    }
    offer_results(g, load)
}

pub(crate) fn store(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (vector, element, sizes) = source(g, Class::Storable, 1..=1);
    let extent = sizes[0] + if kind == OpKind::VectorScatter { g.between(0, 3) } else { 0 };
    let access = g.destination(element, &[extent], Effect::Write)?;
    let store = if matches!(kind, OpKind::VectorStore | OpKind::AffineVectorStore) {
        with_cells(g, OpState::new(kind).operands(&[vector]), access)?
    } else {
        let store = with_cells(g, OpState::new(kind), access)?;
        let offsets = (kind == OpKind::VectorScatter).then(|| offsets(g, sizes[0], extent, true));
        store.operands(offsets.as_slice()).operands(&[mask(g, &sizes), vector])
    };
    g.build(store);
    Some(())
}
