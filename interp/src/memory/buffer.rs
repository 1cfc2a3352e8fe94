//! The types that identify and describe a buffer, and a race on one. Both kinds of memory use them.

use loopcheck_ir::{OpId, Type, ValueId};

use super::Stamp;
use crate::shape::Dims;

/// Slots of released buffers are used again; the generation tells a dangling handle from a new one.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Handle {
    pub slot: u32,
    pub generation: u32,
}

impl Handle {
    pub const NONE: Self = Self { slot: 0, generation: u32::MAX };
}

/// Who made a buffer, which decides how it may end.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Origin {
    Argument(usize),
    Global {
        op: OpId,
        constant: bool,
    },
    /// With the value that the allocation gave.
    Heap(ValueId),
    /// Ends with its scope.
    Stack(ValueId),
}

#[derive(Clone, Debug)]
pub(crate) struct Allocation {
    pub origin: Origin,
    /// The scalar type of the cells.
    pub element: Type,
    pub cells: usize,
    /// The shape in which reports name a cell.
    pub shape: Dims,
    /// The layout is an affine map. Such a map is one-to-one, so row-major order serves as well, as long
    /// as nothing asks for strides.
    pub opaque_layout: bool,
}

/// Two accesses to one cell that nothing orders. The earlier one is known only by its time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Conflict {
    pub buffer: Handle,
    pub cell: usize,
    pub earlier: Stamp,
    pub earlier_writes: bool,
    pub later_writes: bool,
}
