//! Copies the elements of a memref to a flattened, normalised or packed one, and back.

use loopcheck_ir::dialect::affine::Applied;
use loopcheck_ir::dialect::arith::{Cast, IntBinary};
use loopcheck_ir::{
    AffineExpr, AffineMap, Builder, DYNAMIC, Layout, MemRefType, OpKind, OpState, Point, Type, ValueId,
};

use super::values::{convert, resize};

/// Where the target's memref holds an element of the source's.
#[derive(Clone)]
pub(super) enum Placement {
    Same,
    /// At the subscripts that this map gives.
    Map(AffineMap),
    /// In row-major order. A wider element of the target holds several, the first in its lowest bits.
    RowMajor,
}

fn accepts_any_strides(layout: &Layout) -> bool {
    matches!(layout, Layout::Strided { strides, offset: DYNAMIC } if strides.iter().all(|&it| it == DYNAMIC))
}

/// Whether a buffer of this type can be made from its sizes alone.
pub(super) fn is_allocatable(ty: Type) -> bool {
    ty.as_memref().filter(|_| ty.rank().is_some()).is_some_and(|memref| match &memref.layout {
        Layout::Identity => true,
        layout @ Layout::Strided { strides, offset } => {
            accepts_any_strides(layout) || *offset != DYNAMIC && !strides.contains(&DYNAMIC)
        }
        Layout::Other(attr) => attr.as_map().is_some_and(|map| map.symbols == 0),
    })
}

fn with_identity_layout(ty: Type) -> Type {
    let memref = ty.as_memref().expect("the plan has checked the type");
    MemRefType { layout: Layout::Identity, ..memref.clone() }.shaped(ty.shape())
}

/// `sizes` has an entry for each dimension, unless all are static.
pub(super) fn allocate(builder: &mut Builder, kind: OpKind, ty: Type, sizes: &[ValueId]) -> ValueId {
    let dynamic = sizes.iter().zip(ty.shape().unwrap_or(&[])).filter(|(_, size)| **size == DYNAMIC);
    let dynamic: Vec<_> = dynamic.map(|(&size, _)| size).collect();
    if !ty.as_memref().is_some_and(|memref| accepts_any_strides(&memref.layout)) {
        return builder.alloc(kind, ty, &dynamic);
    }
    let buffer = builder.alloc(kind, with_identity_layout(ty), &dynamic);
    builder.cast(OpKind::MemRefCast, buffer, ty)
}

fn sizes(builder: &mut Builder, buffer: ValueId) -> Vec<ValueId> {
    let rank = builder.type_of(buffer).rank().unwrap_or(0);
    let size = |dimension| {
        let dimension = builder.const_index(dimension as i64);
        builder.value(OpState::new(OpKind::MemRefDim).operands(&[buffer, dimension]).result(Type::Index))
    };
    (0..rank).map(size).collect()
}

/// Builds loops over all subscripts of `buffer`, and has `body` fill the innermost.
fn for_each_element(builder: &mut Builder, buffer: ValueId, body: impl FnOnce(&mut Builder, &[ValueId])) {
    let [zero, one] = [0, 1].map(|value| builder.const_index(value));
    let (sizes, after, mut subscripts) = (sizes(builder, buffer), builder.point, Vec::new());
    for size in sizes {
        let each = builder.scf_for(zero, size, one, &[]);
        subscripts.push(each.iv(builder));
        let block = builder.body(each.0);
        builder.point = Point::Before(builder.at_end(block).simple(OpKind::ScfYield, &[]));
    }
    body(builder, &subscripts);
    builder.point = after;
}

fn apply(builder: &mut Builder, expr: &AffineExpr, subscripts: &[ValueId]) -> ValueId {
    let map = AffineMap::new(subscripts.len() as u32, 0, [expr.clone()]);
    builder.affine_value(OpKind::AffineApply, Applied::new(&map, subscripts))
}

/// How many elements of type `narrow` one of type `cell` holds.
fn per_cell(builder: &mut Builder, narrow: Type, cell: Type) -> ValueId {
    builder.const_index(cell.bit_width().zip(narrow.bit_width()).map_or(1, |(cell, narrow)| cell / narrow).into())
}

/// One more than the largest value that `expr` has on the subscripts of `buffer`.
fn extent(builder: &mut Builder, expr: &AffineExpr, buffer: ValueId) -> ValueId {
    let (cell, zero) =
        (builder.alloc(OpKind::MemRefAlloca, Type::memref(&[], Type::Index), &[]), builder.const_index(0));
    builder.store(zero, cell, &[]);
    for_each_element(builder, buffer, |builder, subscripts| {
        let (next, largest) = (apply(builder, &(expr.clone() + 1), subscripts), builder.load(cell, &[]));
        let largest = builder.binary(IntBinary::MaxSI, next, largest);
        builder.store(largest, cell, &[]);
    });
    builder.load(cell, &[])
}

/// The place of one element in the target's memref.
struct Place {
    subscripts: Vec<ValueId>,
    /// The number of its lowest bit, if it shares the place with others.
    shift: Option<ValueId>,
}

fn place(builder: &mut Builder, placement: &Placement, outer: ValueId, inner: Type, at: &[ValueId]) -> Place {
    let whole = |subscripts| Place { subscripts, shift: None };
    match placement {
        Placement::Same => return whole(at.to_vec()),
        Placement::Map(map) => return whole(map.results.iter().map(|expr| apply(builder, expr, at)).collect()),
        Placement::RowMajor => {}
    }
    let mut position = builder.const_index(0);
    for (size, &subscript) in sizes(builder, outer).into_iter().zip(at) {
        let row = builder.binary(IntBinary::MulI, position, size);
        position = builder.binary(IntBinary::AddI, row, subscript);
    }
    let element = builder.type_of(outer).element();
    let Some(width) = element.bit_width().filter(|_| element != inner.element()) else { return whole(vec![position]) };
    let (count, width) = (per_cell(builder, element, inner.element()), builder.const_index(width.into()));
    let [cell, lane] = [IntBinary::DivUI, IntBinary::RemUI].map(|op| builder.binary(op, position, count));
    let shift = builder.binary(IntBinary::MulI, lane, width);
    let subscripts = if inner.rank() == Some(0) { Vec::new() } else { vec![cell] };
    Place { subscripts, shift: Some(builder.cast(Cast::IndexCast, shift, inner.element())) }
}

fn bitcast(builder: &mut Builder, value: ValueId, to: Type) -> ValueId {
    if builder.type_of(value) == to { value } else { builder.cast(Cast::Bitcast, value, to) }
}

fn as_integer(element: Type) -> Type {
    element.bit_width().map_or(element, Type::Int)
}

/// A buffer of type `ty` that stands for `outer`. Without `has_contents`, nothing is read from `outer`.
pub(super) fn copy(
    builder: &mut Builder,
    placement: &Placement,
    outer: ValueId,
    ty: Type,
    has_contents: bool,
) -> ValueId {
    let element = builder.type_of(outer).element();
    let new_sizes = match placement {
        _ if !ty.shape().unwrap_or(&[]).contains(&DYNAMIC) => Vec::new(),
        Placement::Same => sizes(builder, outer),
        Placement::Map(map) => map.results.iter().map(|expr| extent(builder, expr, outer)).collect(),
        Placement::RowMajor => {
            let (one, count) = (builder.const_index(1), per_cell(builder, element, ty.element()));
            let all = sizes(builder, outer).into_iter().fold(one, |all, it| builder.binary(IntBinary::MulI, all, it));
            vec![builder.binary(IntBinary::CeilDivUI, all, count)]
        }
    };
    let inner = allocate(builder, OpKind::MemRefAlloca, ty, &new_sizes);
    if matches!(placement, Placement::RowMajor) && element != ty.element() {
        let zero = builder.const_int(0, ty.element());
        for_each_element(builder, inner, |builder, at| _ = builder.store(zero, inner, at));
    }
    if has_contents {
        for_each_element(builder, outer, |builder, at| {
            let (value, Place { subscripts, shift }) =
                (builder.load(outer, at), place(builder, placement, outer, ty, at));
            let Some(shift) = shift else {
                let value = convert(builder, value, ty.element());
                builder.store(value, inner, &subscripts);
                return;
            };
            let bits = bitcast(builder, value, as_integer(element));
            let (bits, others) = (resize(builder, bits, ty.element()), builder.load(inner, &subscripts));
            let bits = builder.binary(IntBinary::ShLI, bits, shift);
            let cell = builder.binary(IntBinary::OrI, others, bits);
            builder.store(cell, inner, &subscripts);
        });
    }
    inner
}

/// Writes to each element of `outer` what `inner` holds for it.
pub(super) fn copy_back(builder: &mut Builder, placement: &Placement, inner: ValueId, outer: ValueId) {
    let (ty, element) = (builder.type_of(inner), builder.type_of(outer).element());
    for_each_element(builder, outer, |builder, at| {
        let Place { subscripts, shift } = place(builder, placement, outer, ty, at);
        let cell = builder.load(inner, &subscripts);
        let value = match shift {
            None => convert(builder, cell, element),
            Some(shift) => {
                let bits = builder.binary(IntBinary::ShRUI, cell, shift);
                let bits = resize(builder, bits, as_integer(element));
                bitcast(builder, bits, element)
            }
        };
        builder.store(value, outer, at);
    });
}

/// A new buffer with the shape and the elements of `ty`, for the result `inner`.
pub(super) fn copy_result(builder: &mut Builder, placement: &Placement, inner: ValueId, ty: Type) -> ValueId {
    let sizes = if matches!(placement, Placement::Same) { sizes(builder, inner) } else { Vec::new() };
    let outer = allocate(builder, OpKind::MemRefAlloc, with_identity_layout(ty), &sizes);
    copy_back(builder, placement, inner, outer);
    outer
}
