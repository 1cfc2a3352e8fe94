//! Finds the underlying buffer of a memref, and the cells that subscripts refer to in that buffer.
//!
//! Subscripts are translated through casts, subviews, transposes, `expand_shape` and `collapse_shape`. For other views
//! the buffer is still known, but the cells can be compared only within the same view.

use std::sync::Arc;

use loopcheck_ir::dialect::{Mixed, Slice};
use loopcheck_ir::{AffineExpr, AffineOp, Attr, DYNAMIC, Layout, Module, OpId, OpKind, ValueDef, ValueId};
use smallvec::SmallVec;

use crate::expr::Expr;

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Buffer {
    Argument(ValueId),
    Allocation(ValueId),
    Global(Arc<str>),
    /// Memory of unknown origin, which may alias any buffer.
    Unknown,
    /// The program's output. Each print counts as a write to it, which keeps prints in order.
    Output,
    /// All memory and the output, for an op with unknown effects.
    Everything,
}

/// A range of `length` consecutive subscripts along one dimension.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Span {
    pub start: Expr,
    pub length: i64,
}

pub type Spans = SmallVec<[Span; 2]>;

/// A rectangular set of cells in `view`, or in the buffer itself if there is no view.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Cells {
    pub view: Option<ValueId>,
    pub spans: Spans,
}

/// If `memref` is a view, returns the op that makes it and its source memref.
fn view_source(module: &Module, memref: ValueId) -> Option<(OpId, ValueId)> {
    use OpKind::*;
    let ValueDef::Result(op, position) = module.def(memref) else { return None };
    match module.kind(op) {
        MemRefDistinctObjects => Some((op, module.operands(op)[position as usize])),
        MemRefCast
        | MemRefMemorySpaceCast
        | MemRefAssumeAlignment
        | MemRefSubview
        | MemRefReinterpretCast
        | MemRefView
        | MemRefTranspose
        | MemRefReshape
        | MemRefCollapseShape
        | MemRefExpandShape
        | MemRefExtractStridedMetadata
        | VectorTypeCast => Some((op, module.operands(op)[0])),
        _ => None,
    }
}

/// The longest chain of views that is followed. A limit is needed because views in unreachable blocks can form a cycle.
const VIEW_LIMIT: usize = 64;

impl Buffer {
    pub fn of(module: &Module, memref: ValueId) -> Self {
        let sources = std::iter::successors(Some(memref), |&view| Some(view_source(module, view)?.1));
        let root = sources.take(VIEW_LIMIT).last().unwrap_or(memref);
        match module.def(root) {
            ValueDef::Result(op, _) => match module.kind(op) {
                OpKind::MemRefAlloc | OpKind::MemRefAlloca | OpKind::GpuAlloc => Self::Allocation(root),
                OpKind::MemRefGetGlobal => {
                    let name = module.attr(op, "name").and_then(Attr::as_symbol).and_then(<[_]>::last);
                    name.map_or(Self::Unknown, |name| Self::Global(name.clone()))
                }
                _ => Self::Unknown,
            },
            ValueDef::Argument(block, _) => match module.block_owner(block) {
                Some(owner) if module.kind(owner) == OpKind::Func && module.body(owner) == block => {
                    Self::Argument(root)
                }
                _ => Self::Unknown,
            },
        }
    }
}

impl Cells {
    /// Translates `spans` of `memref` through as many of its views as possible. Returns `None` if different subscripts
    /// may refer to the same cell.
    pub fn new(module: &Module, buffer: &Buffer, mut memref: ValueId, mut spans: Spans) -> Option<Self> {
        for _ in 0..VIEW_LIMIT {
            let Some((op, source)) = view_source(module, memref) else {
                let view = (*buffer == Buffer::Unknown).then_some(memref);
                return (!overlaps_itself(module, memref, true)).then_some(Self { view, spans });
            };
            match spans_in_source(module, op, source, &spans) {
                Some(translated) => (memref, spans) = (source, translated),
                None => break,
            }
        }
        (!overlaps_itself(module, memref, false)).then_some(Self { view: Some(memref), spans })
    }
}

/// Whether the strides may map two subscripts to the same cell. MLIR forbids such layouts, so with `assume_valid`
/// dynamic strides and sizes are taken not to overlap.
fn overlaps_itself(module: &Module, memref: ValueId, assume_valid: bool) -> bool {
    let Some(ty) = module.type_of(memref).as_memref() else { return true };
    let (Layout::Strided { strides, .. }, Some(shape)) = (&ty.layout, module.type_of(memref).shape()) else {
        return false;
    };
    if strides.contains(&DYNAMIC) {
        return !assume_valid;
    }
    let mut dimensions: Vec<_> =
        strides.iter().map(|stride| stride.abs()).zip(shape).filter(|(_, size)| **size != 1).collect();
    dimensions.sort_unstable();
    let mut largest_offset = 0i64;
    dimensions.into_iter().any(|(stride, &size)| {
        let overlaps = stride <= largest_offset;
        let last = if size == DYNAMIC && !assume_valid { i64::MAX } else { size.max(1) - 1 };
        largest_offset = largest_offset.saturating_add(stride.saturating_mul(last));
        overlaps
    })
}

/// Translates the spans of the view that `op` makes into spans of its source.
fn spans_in_source(module: &Module, op: OpId, source: ValueId, spans: &Spans) -> Option<Spans> {
    let source_shape = module.type_of(source).shape()?;
    let shape = module.type_of(module.result(op)).shape();
    let groups = || module.attr(op, "reassociation")?.as_array()?.iter().map(Attr::to_ints).collect::<Option<Vec<_>>>();
    let translated = match module.kind(op) {
        OpKind::MemRefCast
        | OpKind::MemRefMemorySpaceCast
        | OpKind::MemRefAssumeAlignment
        | OpKind::MemRefDistinctObjects => spans.clone(),
        OpKind::MemRefSubview => through_subview(module, &Slice::of(module, op), spans)?,
        OpKind::MemRefTranspose => {
            let order = &module.attr(op, "permutation")?.as_map()?.results;
            let span_of = |dimension| spans.get(order.iter().position(|result| *result == AffineExpr::Dim(dimension))?);
            (0..spans.len() as u32).map(|dimension| span_of(dimension).cloned()).collect::<Option<_>>()?
        }
        OpKind::MemRefExpandShape => {
            groups()?.iter().map(|group| linearize(group, shape?, spans)).collect::<Option<_>>()?
        }
        OpKind::MemRefCollapseShape => {
            let parts = groups()?.into_iter().zip(spans).map(|(group, span)| delinearize(&group, source_shape, span));
            parts.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect()
        }
        _ => return None,
    };
    (translated.len() == source_shape.len()).then_some(translated)
}

fn through_subview(module: &Module, slice: &Slice, spans: &Spans) -> Option<Spans> {
    // It does not matter which dimensions of size 1 a subview drops, because their only valid subscript is 0.
    let is_unit = |size: &Mixed| *size == Mixed::Static(1);
    let units = slice.sizes.iter().filter(|size| is_unit(size)).count();
    if slice.sizes.len() != spans.len() && slice.sizes.len() - units != spans.len() {
        return None;
    }
    let mut kept = spans.iter();
    let dropped = Span { start: Expr::default(), length: 1 };
    let dimension = |position: usize| {
        let is_dropped = slice.sizes.len() != spans.len() && is_unit(&slice.sizes[position]);
        let span = if is_dropped { &dropped } else { kept.next()? };
        let stride = slice.strides[position].as_const(module).filter(|&stride| stride > 0)?;
        let offset = match slice.offsets[position] {
            Mixed::Static(offset) => offset.into(),
            Mixed::Dynamic(offset) => Expr::of(module, offset),
        };
        let length = (span.length - 1).checked_mul(stride)?.checked_add(1)?;
        Some(Span { start: offset.add_scaled(&span.start, stride).ok()?, length })
    };
    (0..slice.sizes.len()).map(dimension).collect()
}

fn static_size(shape: &[i64], dimension: i64) -> Option<i64> {
    shape.get(dimension as usize).copied().filter(|&size| size > 0)
}

fn linearize(group: &[i64], shape: &[i64], spans: &Spans) -> Option<Span> {
    let (first, rest) = group.split_first()?;
    rest.iter().try_fold(spans.get(*first as usize)?.clone(), |outer, &dimension| {
        let (size, inner) = (static_size(shape, dimension)?, spans.get(dimension as usize)?);
        let length = (outer.length - 1).checked_mul(size)?.checked_add(inner.length)?;
        Some(Span { start: inner.start.clone().add_scaled(&outer.start, size).ok()?, length })
    })
}

fn delinearize(group: &[i64], shape: &[i64], span: &Span) -> Option<Spans> {
    let mut outer = span.clone();
    let mut spans = Spans::new();
    for &dimension in group.get(1..)?.iter().rev() {
        let size = static_size(shape, dimension).filter(|_| span.length == 1)?;
        spans.insert(0, Span { start: outer.start.divide(AffineOp::Mod, size).ok()?, length: 1 });
        outer.start = outer.start.divide(AffineOp::FloorDiv, size).ok()?;
    }
    spans.insert(0, outer);
    Some(spans)
}
