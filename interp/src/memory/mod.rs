//! Buffers, behind the [`Memory`] trait.
//!
//! Every op is written once against that trait. The reference interpreter uses [`Checked`] memory, which detects races.
//! The rayon backend uses [`Shared`] memory, which several threads can access. A *cell* is the storage for one scalar
//! in a buffer.

mod buffer;
mod bulk;
mod checked;
mod history;
mod order;
mod shared;
mod strided;
mod timestamps;
mod transfers;
mod view;

use loopcheck_ir::dialect::arith::AtomicKind;

pub use self::buffer::Origin;
pub(crate) use self::buffer::{Allocation, Conflict, Handle};
pub(crate) use self::checked::{Checked, changes};
pub(crate) use self::order::{Order, Timestamp};
pub(crate) use self::shared::Shared;
pub(crate) use self::strided::StridedRange;
pub(crate) use self::transfers::{Place, Transfer, Transfers};
pub(crate) use self::view::{Dimension, MAX_RANK, Packing, View};
use crate::dense::DenseArray;
use crate::fault::Fallible;
use crate::machine::Machine;
use crate::{Scalar, Ub};

/// Whether race detection sees an access.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Mode {
    Plain,
    /// The access is not recorded. It is either part of an atomic update that is already recorded, or not made by the
    /// program.
    Untracked,
}

/// Whether concurrent work also updates a cell atomically, and with which reduction kind.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Contention {
    Alone,
    SameKind,
    OtherKind,
}

/// The storage and the scheduling of a backend. Callers must check `cell` against [`Allocation::cells`], except for the
/// two `try_` methods, which check it themselves.
pub(crate) trait Memory: Sized {
    /// `contents` has a scalar for each cell.
    fn allocate(&mut self, allocation: Allocation, contents: DenseArray) -> Handle;

    fn release(&mut self, buffer: Handle) -> Fallible;

    /// UB if the buffer has been released.
    fn allocation(&self, buffer: Handle) -> Fallible<&Allocation>;

    /// The buffer that is in a slot, or that will be the next to use it.
    fn buffer_in(&self, slot: u32) -> Option<Handle>;

    /// Makes a new buffer guarantee at least this alignment.
    fn raise_alignment(&mut self, buffer: Handle, bytes: u64);

    fn load(&mut self, buffer: Handle, cell: usize, mode: Mode) -> Fallible<Scalar>;

    fn store(&mut self, buffer: Handle, cell: usize, value: Scalar, mode: Mode) -> Fallible;

    /// The fast path for a load. Returns `None` if anything is unusual, and the caller then repeats the access with all
    /// checks.
    fn try_load(&mut self, view: &View, cell: usize) -> Option<Scalar>;

    /// The fast path for a store. See [`Self::try_load`].
    fn try_store(&mut self, view: &View, cell: usize, value: Scalar) -> Option<()>;

    /// Every cell of a buffer.
    fn snapshot(&self, buffer: Handle) -> Vec<Scalar>;

    /// Makes the `try_` methods return `None` for this buffer from now on.
    fn disable_fast_path(&mut self, buffer: Handle);

    /// Runs `update`, which loads and stores the cell in [`Mode::Untracked`], as one atomic access.
    fn atomically<'p, T>(
        machine: &mut Machine<'p, Self>,
        place: (Handle, usize),
        kind: AtomicKind,
        update: impl FnOnce(&mut Machine<'p, Self>, Contention) -> Fallible<T>,
    ) -> Fallible<T>;

    /// Runs `task` for each number below `count`, as concurrent tasks, and passes the results to `take` in order.
    /// `take` may run between two tasks, so it must not access memory.
    fn fork_join<'p, T: Send>(
        machine: &mut Machine<'p, Self>,
        count: usize,
        task: impl Fn(&mut Machine<'p, Self>, usize) -> Fallible<T> + Sync,
        take: impl FnMut(&mut Machine<'p, Self>, T) -> Fallible,
    ) -> Fallible;

    /// The happens-before order, if this memory detects races.
    fn order(&mut self) -> Option<&mut Order>;

    /// Returns `Some` for the reference's memory. Only that accesses many cells at once, so the rayon backend also checks
    /// that code.
    fn as_checked(&mut self) -> Option<&mut Checked>;
}

#[derive(Clone)]
struct Slot<T> {
    generation: u32,
    allocation: Allocation,
    cells: T,
}

/// The live buffers. A released slot holds `T::default()`.
#[derive(Clone)]
struct Table<T> {
    slots: Vec<Slot<T>>,
    free: Vec<u32>,
}

impl<T: Default> Table<T> {
    fn new() -> Self {
        Self { slots: Vec::with_capacity(8), free: Vec::new() }
    }

    /// Adds a buffer. `cells` is called with its generation, which is never 0.
    fn insert(&mut self, allocation: Allocation, cells: impl FnOnce(u32) -> T) -> Handle {
        let Some(slot) = self.free.pop() else {
            self.slots.push(Slot { generation: 1, allocation, cells: cells(1) });
            return Handle { slot: self.slots.len() as u32 - 1, generation: 1 };
        };
        let generation = self.slots[slot as usize].generation;
        self.slots[slot as usize] = Slot { generation, allocation, cells: cells(generation) };
        Handle { slot, generation }
    }

    fn get(&self, buffer: Handle) -> Fallible<&Slot<T>> {
        let slot = self.slots.get(buffer.slot as usize).filter(|slot| slot.generation == buffer.generation);
        slot.ok_or_else(|| match buffer {
            Handle::NONE => Ub::Poison("the memref").into(),
            Handle::MISALIGNED => Ub::Poison("the result of a memref.assume_alignment that does not hold").into(),
            _ => Ub::UseAfterFree.into(),
        })
    }

    fn buffer_in(&self, slot: u32) -> Option<Handle> {
        self.slots.get(slot as usize).map(|it| Handle { slot, generation: it.generation })
    }

    fn raise_alignment(&mut self, buffer: Handle, bytes: u64) {
        let alignment = &mut self.slots[buffer.slot as usize].allocation.alignment;
        *alignment = bytes.max(*alignment);
    }

    fn cells(&mut self, buffer: Handle) -> &mut T {
        &mut self.slots[buffer.slot as usize].cells
    }

    fn remove(&mut self, buffer: Handle) {
        let slot = &mut self.slots[buffer.slot as usize];
        slot.cells = T::default();
        slot.generation += 1;
        if slot.generation < Handle::NONE.generation - 1 {
            self.free.push(buffer.slot);
        }
    }
}
