//! The types that identify and describe a buffer, and a race on one. Both kinds of memory use them.

use loopcheck_ir::{OpId, Type, ValueId};

use super::Timestamp;
use crate::shape::Dims;

/// Identifies a buffer. The slot of a released buffer is reused, and `generation` tells a dangling handle from the
/// slot's new buffer.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Handle {
    pub slot: u32,
    pub generation: u32,
}

impl Handle {
    /// The buffer of a poison memref.
    pub const NONE: Self = Self { slot: 0, generation: u32::MAX };
    /// The buffer of the poison that a `memref.assume_alignment` gives if it does not hold.
    pub const MISALIGNED: Self = Self { slot: 1, ..Self::NONE };
}

/// Where a buffer comes from. This decides whether it may be deallocated, and how reports name it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Origin {
    Argument(usize),
    Global {
        op: OpId,
        constant: bool,
    },
    /// A heap allocation, with the result of the op that allocated it.
    Heap(ValueId),
    /// A stack allocation, which is released when its scope closes.
    Stack(ValueId),
}

#[derive(Clone, Debug)]
pub(crate) struct Allocation {
    pub origin: Origin,
    /// The scalar type of the cells.
    pub element: Type,
    pub cells: usize,
    /// The shape that reports use to turn a cell number into an index.
    pub shape: Dims,
    /// Whether the layout is an affine map. Such a map is one-to-one, so row-major order gives the same behaviour as
    /// long as no op asks for strides.
    pub opaque_layout: bool,
    /// The bytes to which the start of the buffer is sure to be aligned.
    pub alignment: u64,
    pub is_read_only: bool,
    /// Whether only kernels and the `gpu` ops may access the buffer.
    pub is_on_device: bool,
}

/// A data race: two unordered accesses to one cell. Only the timestamp of the earlier one is known.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Conflict {
    pub buffer: Handle,
    pub cell: usize,
    pub earlier: Timestamp,
    pub earlier_writes: bool,
    pub later_writes: bool,
}
