//! Shapes, indices, slices, and the run-time values of tensors and vectors.

use std::ops::RangeInclusive;

use loopcheck_ir::DYNAMIC;
use smallvec::SmallVec;

use crate::dense::{DenseArray, Walk};
use crate::fault::Fallible;
use crate::{Array, Resource, Scalar, Ub};

/// A shape, an index or a list of strides.
pub(crate) type Dims = SmallVec<[i64; 4]>;

/// The number of elements of `shape`.
pub(crate) fn element_count(shape: &[i64]) -> Fallible<usize> {
    if let Some(&size) = shape.iter().find(|&&size| size < 0) {
        return Err(Ub::NegativeSize(size).into());
    }
    // The overflow check counts a size of 0 as 1, so that the strides of an empty shape cannot overflow either.
    let count = shape.iter().try_fold(1i64, |count, &size| count.checked_mul(size.max(1))).ok_or(Resource::Memory)?;
    Ok(if shape.contains(&0) { 0 } else { count as usize })
}

pub(crate) fn row_major_strides(shape: &[i64]) -> Dims {
    let mut strides = Dims::from_elem(1, shape.len());
    for dimension in (1..shape.len()).rev() {
        strides[dimension - 1] = strides[dimension].wrapping_mul(shape[dimension]);
    }
    strides
}

/// The index of the element at a row-major `position`.
pub(crate) fn index_at(shape: &[i64], mut position: usize) -> Dims {
    let mut index = Dims::from_elem(0, shape.len());
    for (at, &size) in index.iter_mut().zip(shape).rev() {
        let size = size.max(1) as usize;
        (*at, position) =
            if position < size { (position as i64, 0) } else { ((position % size) as i64, position / size) };
    }
    index
}

/// Calls `visit` with each index of `shape`, in row-major order.
pub(crate) fn for_each_index(shape: &[i64], mut visit: impl FnMut(&[i64]) -> Fallible) -> Fallible {
    if shape.iter().any(|&size| size <= 0) {
        return Ok(());
    }
    let index = &mut Dims::from_elem(0, shape.len())[..];
    'next: loop {
        visit(index)?;
        for (at, &size) in index.iter_mut().zip(shape).rev() {
            *at += 1;
            if *at < size {
                continue 'next;
            }
            *at = 0;
        }
        return Ok(());
    }
}

/// It is UB unless `shape` matches `expected`, in which a dynamic size matches any size.
pub(crate) fn require_shape(shape: &[i64], expected: &[i64]) -> Fallible {
    let fits = shape.len() == expected.len() && shape.iter().zip(expected).all(|(a, b)| a == b || *b == DYNAMIC);
    if fits {
        return Ok(());
    }
    let shown = expected.iter().map(|&size| if size == DYNAMIC { -1 } else { size });
    Err(Ub::ShapeMismatch(shape.to_vec(), shown.collect()).into())
}

/// A tensor or a vector, in row-major order.
#[derive(Clone, PartialEq, Debug, Default)]
pub(crate) struct Elements {
    pub shape: Dims,
    pub data: DenseArray,
}

impl Elements {
    pub fn position(&self, index: &[i64]) -> Fallible<usize> {
        self.position_of(index.iter().copied())
    }

    #[inline(always)]
    pub fn position_of(&self, index: impl Iterator<Item = i64> + Clone) -> Fallible<usize> {
        let mut position = 0;
        for (at, &size) in index.clone().zip(&self.shape) {
            if !(0..size).contains(&at) {
                return Err(Ub::ElementOutOfBounds { index: index.collect(), shape: self.shape.to_vec() }.into());
            }
            position = position * size + at;
        }
        Ok(position as usize)
    }

    pub fn get(&self, index: &[i64]) -> Fallible<Scalar> {
        Ok(self.data.get(self.position(index)?))
    }

    pub fn set(&mut self, index: &[i64], value: Scalar) -> Fallible {
        let position = self.position(index)?;
        self.data.set(position, value);
        Ok(())
    }

    pub fn new(shape: &[i64], data: DenseArray) -> Self {
        Self { shape: Dims::from_slice(shape), data }
    }
}

/// The array of `shape` that holds `scalars` in row-major order.
pub(crate) fn array_of(shape: &[i64], scalars: Vec<Scalar>) -> Array {
    let shape: SmallVec<[usize; 4]> = shape.iter().map(|&size| size as usize).collect();
    Array::from_shape_vec(&*shape, scalars).expect("as many elements as the shape has")
}

/// The first and the last position that a nest of loops reaches from `first`. Each loop has a size of at least 1, and a
/// stride. Returns `None` if a position overflows.
#[inline(always)]
pub(crate) fn span(first: i64, sizes: &[i64], strides: &[i64]) -> Option<RangeInclusive<i64>> {
    let (mut low, mut high) = (first, first);
    for (&size, &stride) in sizes.iter().zip(strides) {
        let reach = stride.checked_mul(size - 1)?;
        (low, high) = (low.checked_add(reach.min(0))?, high.checked_add(reach.max(0))?);
    }
    Some(low..=high)
}

/// Whether the strides show that no two indices have one position. Each item is a size and a stride.
pub(crate) fn has_distinct_positions(dimensions: impl Iterator<Item = (i64, i64)>) -> bool {
    let spanning = dimensions.filter(|&(size, _)| size > 1);
    let mut dimensions: SmallVec<[_; 8]> =
        spanning.map(|(size, stride)| (stride.unsigned_abs(), size as u64)).collect();
    dimensions.sort_unstable();
    let extend = |reach: u64, (stride, size): (u64, u64)| {
        (stride > reach).then(|| reach.saturating_add(stride.saturating_mul(size - 1)))
    };
    dimensions.into_iter().try_fold(0, extend).is_some()
}

pub(crate) fn shape_of(array: &Array) -> Dims {
    array.shape().iter().map(|&size| size as i64).collect()
}

/// The offsets, sizes and strides of a subview or a tensor slice, evaluated.
#[derive(Clone, Debug)]
pub(crate) struct Window {
    pub offsets: Dims,
    pub sizes: Dims,
    pub strides: Dims,
}

impl Window {
    pub fn contiguous(offsets: &[i64], sizes: &[i64]) -> Self {
        Self { offsets: offsets.into(), sizes: sizes.into(), strides: Dims::from_elem(1, sizes.len()) }
    }

    /// UB unless `source` has the window's sizes, apart from dimensions of size 1.
    pub fn require_filled_by(&self, source: &Elements) -> Fallible {
        if self.sizes.iter().filter(|&&size| size != 1).eq(source.shape.iter().filter(|&&size| size != 1)) {
            return Ok(());
        }
        Err(Ub::ShapeMismatch(source.shape.to_vec(), self.sizes.to_vec()).into())
    }

    /// It is UB unless the window lies within `shape`. An empty window accesses nothing, so it may lie anywhere.
    pub fn require_within(&self, shape: &[i64]) -> Fallible {
        if element_count(&self.sizes)? == 0 {
            return Ok(());
        }
        for (dimension, &extent) in shape.iter().enumerate() {
            let (offset, size, stride) = (self.offsets[dimension], self.sizes[dimension], self.strides[dimension]);
            let last = (size - 1).checked_mul(stride).and_then(|span| span.checked_add(offset));
            if ![Some(offset), last].iter().all(|end| end.is_some_and(|end| (0..extent).contains(&end))) {
                return Err(Ub::SliceOutOfBounds { dimension, offset, size, stride, extent }.into());
            }
        }
        Ok(())
    }

    /// The first position of the window in a row-major array of `shape`, and the walk that gathers it from there.
    pub fn walk(&self, shape: &[i64]) -> Fallible<(usize, Walk)> {
        self.require_within(shape)?;
        let (mut first, mut strides, mut row) = (0i64, self.strides.clone(), 1i64);
        for (at, &size) in shape.iter().enumerate().rev() {
            first = first.wrapping_add(self.offsets[at].wrapping_mul(row));
            strides[at] = strides[at].wrapping_mul(row);
            row *= size;
        }
        Ok((first as usize, Walk::gather(&self.sizes, &strides)))
    }

    /// Calls `visit` with the row-major position in `shape` of each element of the window, in order.
    pub fn for_each_position(&self, shape: &[i64], mut visit: impl FnMut(usize) -> Fallible) -> Fallible {
        let ((first, walk), mut outcome) = (self.walk(shape)?, Ok(()));
        walk.for_each(0, first, |_, position| {
            if outcome.is_ok() {
                outcome = visit(position);
            }
        });
        outcome
    }
}
