//! Converts the generic forms of releases after MLIR 22 to those of 22, where they mean the same.
//!
//! What has no equivalent is left as it is. An unknown property then makes its op unsupported.

use crate::ops::SEGMENTS;
use crate::{Attr, NamedAttr, OpKind, OpState};

/// The operand groups of `gpu.launch` in MLIR 22. Later releases have one more, for a stream.
const LAUNCH_SEGMENTS: usize = 11;

/// The first `properties` attributes were written as properties. Returns how many of them are left.
pub(super) fn normalise(state: &mut OpState, mut properties: usize) -> usize {
    let mut take = |state: &mut OpState, is_wanted: fn(&NamedAttr) -> bool| {
        let position = state.attrs[..properties].iter().position(is_wanted)?;
        properties -= 1;
        Some(state.attrs.remove(position))
    };
    match state.kind {
        OpKind::GpuBarrier => {
            take(state, |attr| attr.name == "scope" && attr.value.to_string() == "#gpu.barrier_scope<workgroup>");
        }
        OpKind::VectorContract | OpKind::VectorMultiReduction => {
            take(state, |attr| attr.name == "fastmath" && attr.value.as_keyword() == Some("none"));
        }
        OpKind::GpuLaunch | OpKind::GpuFunc => {
            let mut is_later = false;
            if let Some(count) = take(state, |attr| attr.name == "workgroup_attributions") {
                state.set(count.name, count.value);
            }
            if take(state, |attr| attr.name == "kernel").is_some() {
                state.set("gpu.kernel", Attr::Unit);
                is_later = true;
            }
            if let Some([sizes @ .., 0]) = state.get(SEGMENTS).and_then(Attr::as_int_array)
                && sizes.len() == LAUNCH_SEGMENTS
            {
                state.set(SEGMENTS, Attr::IntArray(32, sizes.into()));
                is_later = true;
            }
            if is_later && state.get("workgroup_attributions").is_none() {
                state.set("workgroup_attributions", Attr::i64(0));
            }
        }
        _ => {}
    }
    properties
}
