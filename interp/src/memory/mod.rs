//! Buffers. Every op is written once against [`Memory`]: the reference runs on [`Checked`] memory, which
//! sees races, and the rayon backend on [`Shared`] memory, which threads can really share.

mod bits;
mod buffer;
mod checked;
mod order;
mod runs;
mod shadow;
mod shared;
mod stamps;
mod transfers;
mod view;

use loopcheck_ir::dialect::arith::AtomicKind;

pub use self::buffer::Origin;
pub(crate) use self::buffer::{Allocation, Conflict, Handle};
pub(crate) use self::checked::Checked;
pub(crate) use self::order::{Order, Stamp};
pub(crate) use self::runs::Run;
pub(crate) use self::shared::Shared;
pub(crate) use self::transfers::{Place, Transfer, Transfers};
pub(crate) use self::view::{Packing, View};
use crate::fault::Fallible;
use crate::machine::Machine;

use crate::{Scalar, Ub};

/// How an access takes part in races.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Mode {
    Plain,
    /// Not at all: half of an atomic update that is already accounted for, or a look from outside the run.
    Silent,
}

/// What other work does atomically to a cell at the same time.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Contention {
    Alone,
    /// Updates of the same kind.
    SameKind,
    OtherKind,
}

/// Callers check `cell` against [`Allocation::cells`], except for the two `try_` methods.
pub(crate) trait Memory: Sized {
    /// `contents` has a scalar for each cell; without it, all are uninitialised.
    fn allocate(&mut self, allocation: Allocation, contents: Option<&[Scalar]>) -> Handle;

    fn release(&mut self, buffer: Handle) -> Fallible;

    /// UB if the buffer has been released.
    fn allocation(&self, buffer: Handle) -> Fallible<&Allocation>;

    fn load(&mut self, buffer: Handle, cell: usize, mode: Mode) -> Fallible<Scalar>;

    fn store(&mut self, buffer: Handle, cell: usize, value: Scalar, mode: Mode) -> Fallible;

    /// A plain load, or `None` if it needs any care. The full path then repeats it.
    fn try_load(&mut self, view: &View, cell: usize) -> Option<Scalar>;

    /// As [`Self::try_load`].
    fn try_store(&mut self, view: &View, cell: usize, value: Scalar) -> Option<()>;

    /// Every cell of a buffer.
    fn snapshot(&self, buffer: Handle) -> Vec<Scalar>;

    /// Makes the `try_` methods decline this buffer from now on.
    fn guard(&mut self, buffer: Handle);

    /// Runs `update`, which loads and stores the cell in [`Mode::Silent`], as one atomic access.
    fn atomically<'p, T>(
        machine: &mut Machine<'p, Self>,
        place: (Handle, usize),
        kind: AtomicKind,
        update: impl FnOnce(&mut Machine<'p, Self>, Contention) -> Fallible<T>,
    ) -> Fallible<T>;

    /// Runs `task` for each number below `count`, with no order among them, and gives `take` the results in order.
    /// `take` may run between two tasks, so it must not touch memory.
    fn fork_join<'p, T: Send>(
        machine: &mut Machine<'p, Self>,
        count: usize,
        task: impl Fn(&mut Machine<'p, Self>, usize) -> Fallible<T> + Sync,
        take: impl FnMut(&mut Machine<'p, Self>, T) -> Fallible,
    ) -> Fallible;

    /// What orders the accesses, if races are being looked for.
    fn order(&mut self) -> Option<&mut Order>;

    /// Only the reference runs loops in strips, so the rayon backend is a check on that too.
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

    /// `cells` gets the generation, which is never 0.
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
        slot.ok_or_else(|| Ub::UseAfterFree.into())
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
