//! Decides how one argument or result of the source corresponds to those of the target, from their types alone.

use loopcheck_ir::{AffineExpr, AffineMap, Attr, DYNAMIC, Layout, MemRefType, Type};

use super::buffers::{Placement, is_allocatable};
use super::llvm::{self, LlvmForm};
use super::values::is_convertible;

/// How a function takes its values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Convention {
    Builtin,
    /// An `llvm.func` that takes the fields of each memref's descriptor.
    Descriptors,
    /// An `llvm.func` that takes one pointer for each memref.
    BarePointers,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Argument,
    Result,
}

#[derive(Clone)]
pub(super) enum Form {
    /// The same value, or an emulated integer.
    Value,
    /// Another buffer holds the elements.
    Copy(Placement),
    Llvm(LlvmForm),
}

#[derive(Clone)]
pub(super) struct Passing {
    /// The type in the adapter's signature. It is the source's, or a memref of the same shape and elements.
    pub outer: Type,
    /// The types in the changed function's signature.
    pub inner: Vec<Type>,
    pub form: Form,
}

/// The memref that bufferization makes of a tensor, and any other type as it is.
fn bufferized(ty: Type) -> Type {
    match ty.as_tensor() {
        Some(tensor) if tensor.encoding.is_none() => {
            MemRefType { element: tensor.element, layout: Layout::Identity, space: None }.shaped(ty.shape())
        }
        _ => ty,
    }
}

pub(super) fn is_static(ty: Type) -> bool {
    ty.shape().is_some_and(|shape| !shape.contains(&DYNAMIC))
}

impl Passing {
    /// How a value of type `source` corresponds to the first few of `target`.
    pub fn of(source: Type, target: &[Type], convention: Convention, direction: Direction) -> Option<Self> {
        if convention != Convention::Builtin {
            let (is_bare, is_result) = (convention == Convention::BarePointers, direction == Direction::Result);
            let (form, inner) = llvm::lowered(bufferized(source), is_bare, is_result)?;
            let is_descriptor = is_result && !is_bare && source.as_tensor().is_some();
            // Bufferization may have given the result any strides, and the descriptor says which.
            let outer = if is_descriptor { with_any_strides(bufferized(source)) } else { bufferized(source) };
            return target.starts_with(&inner).then_some(Self { outer, inner, form: Form::Llvm(form) });
        }
        let target = *target.first()?;
        let passing = |outer, form| Some(Self { outer, inner: vec![target], form });
        let is_bufferized = source.as_tensor().is_some() && target.as_memref().is_some();
        if source == target || is_bufferized && (source.shape(), source.element()) == (target.shape(), target.element())
        {
            return passing(target, Form::Value);
        }
        if is_convertible(source, target) {
            return passing(source, Form::Value);
        }
        let source = bufferized(source);
        let placement = placement(source, target)?;
        let is_possible = match direction {
            Direction::Argument => is_allocatable(target),
            Direction::Result => is_static(source) || matches!(placement, Placement::Same),
        };
        is_possible.then(|| passing(source, Form::Copy(placement)))?
    }
}

fn with_any_strides(ty: Type) -> Type {
    let Some((memref, rank)) = ty.as_memref().zip(ty.rank()) else { return ty };
    let layout = Layout::Strided { strides: vec![DYNAMIC; rank], offset: DYNAMIC };
    MemRefType { layout, ..memref.clone() }.shaped(ty.shape())
}

/// The layout as a map, if it has no symbols.
fn layout_map(layout: &Layout) -> Option<AffineMap> {
    match layout {
        Layout::Other(Attr::Map(map)) if map.symbols == 0 => Some(map.clone()),
        Layout::Strided { strides, offset } if *offset != DYNAMIC && !strides.contains(&DYNAMIC) => {
            let terms = (0..).zip(strides).map(|(dimension, &stride)| AffineExpr::Dim(dimension) * stride);
            Some(AffineMap::new(strides.len() as u32, 0, [terms.fold(AffineExpr::Const(*offset), |sum, it| sum + it)]))
        }
        _ => None,
    }
}

/// Where a memref of type `target` holds each element of one of type `source`.
fn placement(source: Type, target: Type) -> Option<Placement> {
    let (ours, theirs) = (source.as_memref()?, target.as_memref()?);
    let (shape, new_shape) = (source.shape()?, target.shape()?);
    if ours.space != theirs.space {
        return None;
    }
    if shape == new_shape && ours.layout == theirs.layout && is_halved(ours.element, theirs.element) {
        return Some(Placement::Same);
    }
    if theirs.layout != Layout::Identity {
        return None;
    }
    if ours.layout != Layout::Identity {
        let map = layout_map(&ours.layout).filter(|map| map.results.len() == new_shape.len())?;
        // Normalisation makes room for gaps and an offset. In a memref of the old shape, those may have been dropped.
        let needs_room = matches!(&ours.layout, Layout::Strided { strides, offset } if *offset != 0 || shape != [1] && *strides != [1]);
        return (ours.element == theirs.element && !(needs_room && shape == new_shape)).then_some(Placement::Map(map));
    }
    let count = is_static(source).then(|| shape.iter().try_fold(1i64, |all, &size| all.checked_mul(size)));
    if ours.element == theirs.element {
        return (new_shape == [count??]).then_some(Placement::RowMajor);
    }
    let (width, Type::Int(cell)) = (ours.element.bit_width()?, theirs.element) else { return None };
    let per_cell = (width > 0 && cell > width && cell % width == 0).then(|| i64::from(cell / width))?;
    let fits = match (count, new_shape) {
        // Whole bytes in a memref of the same shape may as well have been widened one by one.
        _ if width >= 8 && shape == new_shape => false,
        (_, []) => shape.is_empty(),
        (None, [DYNAMIC]) => true,
        (Some(count), &[cells]) => (count? as u64).div_ceil(per_cell as u64) == cells as u64,
        _ => false,
    };
    (fits && ours.element != Type::Index).then_some(Placement::RowMajor)
}

fn is_halved(element: Type, new: Type) -> bool {
    is_convertible(element, new) && new.scalar().bit_width() < element.scalar().bit_width()
}
