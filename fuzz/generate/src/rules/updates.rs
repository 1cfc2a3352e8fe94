//! Computes a new value from an old one of the same type and shape, as the body of a loop does with what it carries.

use loopcheck_ir::{OpKind, ValueId};

use super::{linalg, slices, tensor, vector};
use crate::builder::{Container, Generator};

/// A value that depends on `old`, and has its type and shape.
pub(super) fn updated(g: &mut Generator, old: ValueId) -> ValueId {
    update(g, old, 2)
}

/// `levels` is how often a tensor may still be sliced or padded on the way to its elements.
fn update(g: &mut Generator, old: ValueId, levels: u8) -> ValueId {
    let ty = g.type_of(old);
    let new = match Container::of(ty) {
        Container::Scalar => {
            let other = g.expression(ty);
            Some(g.combine(old, other))
        }
        Container::Vector if g.chance(35) => vector::insert_into(g, old),
        Container::Tensor if !g.scope.has_only_scalars => update_tensor(g, old, levels),
        _ => None,
    };
    new.unwrap_or_else(|| {
        let (shape, other) = (g.shape(old), g.operand_like(old));
        let other = g.unused(|g, value| value != old && g.is_like(value, ty, &shape)).unwrap_or(other);
        g.combine(old, other)
    })
}

fn update_tensor(g: &mut Generator, old: ValueId, levels: u8) -> Option<ValueId> {
    let shape = g.shape(old);
    let may_descend = u8::from(levels > 0 && !shape.is_empty() && shape.iter().all(|size| size.largest() > 0));
    if may_descend > 0 && g.wants(|odds| odds.padded) {
        let (padded, window) = slices::pad_any(g, old);
        let new = update(g, padded, 0);
        return Some(slices::extract(g, new, &window));
    }
    let has = |kind| u8::from(g.has(kind));
    match g.choices.weighted(&[3, 6 * may_descend, 2 * has(OpKind::VectorTransferRead), 4 * has(OpKind::LinalgGeneric)])
    {
        0 => {
            let subscripts = g.positions(&shape)?;
            let indices = g.index_values(&subscripts);
            let element = tensor::extract_at(g, old, &indices);
            let element = update(g, element, 0);
            let target = if g.chance(50) { subscripts } else { g.positions(&shape)? };
            let indices = g.index_values(&target);
            Some(tensor::insert_at(g, element, old, &indices))
        }
        1 => {
            let window = slices::draw_window(g, &shape, true)?;
            let part = slices::extract(g, old, &window);
            let part = update(g, part, levels - 1);
            Some(slices::insert(g, part, old, &window.slice))
        }
        2 => vector::update_through_transfers(g, old, |g, lanes| update(g, lanes, 0)),
        _ => linalg::update(g, old),
    }
}
