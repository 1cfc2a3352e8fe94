//! The run-time value of a memref: a buffer, an offset, and a size and a stride for each dimension.

use super::Handle;
use crate::fault::{Fallible, unsupported};
use crate::scalar::ScalarType;
use crate::shape::Dims;

pub(crate) const MAX_RANK: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(crate) struct Dimension {
    pub size: i64,
    pub stride: i64,
}

/// How the elements of a memref map to the cells of its buffer.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Packing {
    /// The cell at which element offset 0 starts.
    pub base: i64,
    /// Scalars per element: more than one for a memref of vectors.
    pub lanes: u32,
    /// The scalar type, if this is a `memref.view` that reads a buffer of bytes as another type.
    pub bytes_of: Option<ScalarType>,
}

impl Packing {
    /// One element is one cell.
    pub const PLAIN: Self = Self { base: 0, lanes: 1, bytes_of: None };

    /// Cells per scalar.
    pub fn cells(self) -> usize {
        self.bytes_of.map_or(1, |num| num.width().div_ceil(8).next_power_of_two() as usize)
    }
}

/// A memref. Its offset and strides count elements, not cells. The default value refers to no buffer.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct View {
    pub buffer: Handle,
    /// The buffer's generation if the packing is plain, and otherwise a number that no buffer has. One comparison with
    /// this key tells the fast path that the buffer is live and that an element is one cell.
    pub key: u32,
    rank: u8,
    pub offset: i64,
    /// Entries past the rank have size 0, so no subscript is in bounds there.
    pub dimensions: [Dimension; MAX_RANK],
    packing: Packing,
}

impl Default for View {
    fn default() -> Self {
        Self::scalar(Handle::NONE)
    }
}

impl View {
    /// The first cell of `buffer`, as a memref of rank 0.
    pub fn scalar(buffer: Handle) -> Self {
        let dimensions = [Dimension::default(); MAX_RANK];
        Self { buffer, key: buffer.generation, rank: 0, offset: 0, dimensions, packing: Packing::PLAIN }
    }

    /// A view of the same buffer with another offset, sizes and strides.
    pub fn reshaped(mut self, offset: i64, sizes: &[i64], strides: &[i64]) -> Fallible<Self> {
        if sizes.len() > MAX_RANK {
            return Err(unsupported(format!("a memref of rank above {MAX_RANK}")));
        }
        (self.offset, self.rank, self.dimensions) = (offset, sizes.len() as u8, Default::default());
        for (dimension, (&size, &stride)) in self.dimensions.iter_mut().zip(sizes.iter().zip(strides)) {
            *dimension = Dimension { size, stride };
        }
        Ok(self)
    }

    pub fn packed(self, packing: Packing) -> Self {
        let key = if packing == Packing::PLAIN { self.buffer.generation } else { Handle::NONE.generation };
        Self { packing, key, ..self }
    }

    /// A view of `buffer` with the same layout.
    pub fn of_buffer(self, buffer: Handle) -> Self {
        Self { buffer, ..self }.packed(self.packing)
    }

    pub fn packing(&self) -> Packing {
        self.packing
    }

    pub fn dims(&self) -> &[Dimension] {
        &self.dimensions[..self.rank.into()]
    }

    pub fn sizes(&self) -> Dims {
        self.dims().iter().map(|dimension| dimension.size).collect()
    }

    pub fn strides(&self) -> Dims {
        self.dims().iter().map(|dimension| dimension.stride).collect()
    }

    /// The offset of the element at `index`; `None` if that is out of bounds in any dimension.
    #[inline(always)]
    pub fn element(&self, index: impl IntoIterator<Item = i64>) -> Option<i64> {
        let mut offset = self.offset;
        for (at, dimension) in index.into_iter().zip(&self.dimensions) {
            if at as u64 >= dimension.size as u64 {
                return None;
            }
            offset = offset.wrapping_add(at.wrapping_mul(dimension.stride));
        }
        Some(offset)
    }

    /// The first cell of one lane of the element at `offset`. A negative result wraps to a number that fails every
    /// bounds check.
    pub fn cell(&self, offset: i64, lane: usize) -> usize {
        let Packing { base, lanes, .. } = self.packing;
        let scalar = offset.saturating_mul(lanes.into()).saturating_add(lane as i64);
        scalar.saturating_mul(self.packing.cells() as i64).saturating_add(base) as usize
    }

    /// Whether the elements follow each other in row-major order without gaps.
    pub fn is_contiguous(&self) -> bool {
        let mut expected = 1;
        self.dims().iter().rev().all(|dimension| {
            let fits = dimension.size == 1 || dimension.stride == expected;
            expected = expected.wrapping_mul(dimension.size);
            fits
        })
    }
}
