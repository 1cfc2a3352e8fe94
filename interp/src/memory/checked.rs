//! The memory of the reference interpreter.
//!
//! It runs parallel work sequentially and detects data races: `order` says which earlier accesses are concurrent with
//! the current one, and `history` remembers each cell's accesses. It finds a race whatever the schedule, but only among
//! the accesses that this input causes.

use loopcheck_ir::dialect::arith::AtomicKind;

use super::history::{Earlier, History};
use super::{Allocation, Conflict, Contention, Handle, Memory, Mode, Order, Table, View};
use crate::Scalar;
use crate::dense::DenseArray;
use crate::fault::{Fallible, Fault, FaultKind};
use crate::machine::Machine;

#[derive(Default)]
pub(super) struct Cells {
    /// The buffer's generation if the fast path may load from it, and 0 otherwise. It is compared with `View::key`.
    pub load_key: u32,
    /// As `load_key`, for stores.
    pub store_key: u32,
    pub data: DenseArray,
    pub history: History,
}

/// A buffer of fewer cells is not worth the packing of its timestamps.
const MIN_PACKED_CELLS: usize = 1 << 12;

/// Whether storing `new` over `old` changes what a concurrent task could read.
#[inline(always)]
pub(crate) fn changes(old: Scalar, new: Scalar) -> bool {
    (old.bits, old.flags()) != (new.bits, new.flags()) || new.is_symbolic() && old != new
}

// These are not inlined, so that the inner loop stays small for sequential code.
impl Cells {
    #[inline(never)]
    fn record_read(&mut self, cell: usize, order: &Order) -> Option<()> {
        self.history.read(cell, order).ok()
    }

    #[inline(never)]
    fn record_write(&mut self, cell: usize, value: Scalar, order: &Order) -> Option<()> {
        let is_benign_race = self.history.write(cell, changes(self.data.try_get(cell)?, value), order).ok()?;
        // The first benign race is left to the slow path, which issues the warning with its location.
        (!is_benign_race || order.benign_race).then_some(())
    }
}

pub(crate) struct Checked {
    pub(super) table: Table<Cells>,
    pub(super) order: Order,
}

impl Checked {
    pub fn new() -> Self {
        Self { table: Table::new(), order: Order::new() }
    }

    /// Lets no later access to the buffers that pass `test` race with an earlier one. Returns the number of their cells.
    pub fn forget_accesses(&mut self, test: impl Fn(super::Origin) -> bool) -> usize {
        let accessed = self.table.slots.iter_mut().filter(|slot| !slot.cells.history.is_empty());
        let forget = |slot: &mut super::Slot<Cells>| {
            slot.cells.history = History::new(slot.allocation.cells, false);
            slot.allocation.cells
        };
        accessed.filter(|slot| test(slot.allocation.origin)).map(forget).sum()
    }
}

fn race(buffer: Handle, cell: usize, later_writes: bool) -> impl FnOnce(Earlier) -> Fault {
    move |Earlier { time, writes }| {
        FaultKind::Race(Conflict { buffer, cell, earlier: time, earlier_writes: writes, later_writes }).into()
    }
}

impl Memory for Checked {
    fn allocate(&mut self, allocation: Allocation, data: DenseArray) -> Handle {
        let history = History::new(allocation.cells, allocation.cells >= MIN_PACKED_CELLS && data.scalar_size() <= 2);
        let constant = allocation.is_read_only;
        let store_key = |key| if constant { 0 } else { key };
        self.table.insert(allocation, |key| Cells { load_key: key, store_key: store_key(key), data, history })
    }

    fn release(&mut self, buffer: Handle) -> Fallible {
        let cells = self.table.cells(buffer);
        // Releasing a buffer counts as a write to every cell, so it races with any concurrent access.
        if self.order.is_parallel() && !cells.history.is_empty() {
            for cell in 0..cells.data.len() {
                cells.history.check_write(cell, true, &self.order).map_err(race(buffer, cell, true))?;
            }
        }
        self.table.remove(buffer);
        Ok(())
    }

    fn allocation(&self, buffer: Handle) -> Fallible<&Allocation> {
        Ok(&self.table.get(buffer)?.allocation)
    }

    fn buffer_in(&self, slot: u32) -> Option<Handle> {
        self.table.buffer_in(slot)
    }

    fn raise_alignment(&mut self, buffer: Handle, bytes: u64) {
        self.table.raise_alignment(buffer, bytes);
    }

    fn load(&mut self, buffer: Handle, cell: usize, mode: Mode) -> Fallible<Scalar> {
        let cells = self.table.cells(buffer);
        if self.order.is_parallel() && mode == Mode::Plain {
            cells.history.read(cell, &self.order).map_err(race(buffer, cell, false))?;
        }
        Ok(cells.data.get(cell))
    }

    fn store(&mut self, buffer: Handle, cell: usize, value: Scalar, mode: Mode) -> Fallible {
        let cells = self.table.cells(buffer);
        if self.order.is_parallel() && mode == Mode::Plain {
            let changes = changes(cells.data.get(cell), value);
            let benign = cells.history.write(cell, changes, &self.order).map_err(race(buffer, cell, true))?;
            self.order.benign_race |= benign;
        }
        cells.data.set(cell, value);
        Ok(())
    }

    #[inline(always)]
    fn try_load(&mut self, view: &View, cell: usize) -> Option<Scalar> {
        let cells = &mut self.table.slots.get_mut(view.buffer.slot as usize)?.cells;
        if cells.load_key != view.key {
            return None;
        }
        let value = cells.data.try_get(cell)?;
        if self.order.is_parallel() {
            cells.record_read(cell, &self.order)?;
        }
        Some(value)
    }

    #[inline(always)]
    fn try_store(&mut self, view: &View, cell: usize, value: Scalar) -> Option<()> {
        let cells = &mut self.table.slots.get_mut(view.buffer.slot as usize)?.cells;
        if cells.store_key != view.key {
            return None;
        }
        if self.order.is_parallel() {
            cells.record_write(cell, value, &self.order)?;
        }
        cells.data.try_set(cell, value)
    }

    fn snapshot(&self, buffer: Handle) -> Vec<Scalar> {
        self.table.slots[buffer.slot as usize].cells.data.to_vec()
    }

    fn disable_fast_path(&mut self, buffer: Handle) {
        let cells = self.table.cells(buffer);
        (cells.load_key, cells.store_key) = (0, 0);
    }

    fn atomically<'p, T>(
        machine: &mut Machine<'p, Self>,
        (buffer, cell): (Handle, usize),
        kind: AtomicKind,
        update: impl FnOnce(&mut Machine<'p, Self>, Contention) -> Fallible<T>,
    ) -> Fallible<T> {
        let Self { table, order } = &mut machine.memory;
        let contention = match order.is_parallel() {
            true => table.cells(buffer).history.atomic(cell, kind, order).map_err(race(buffer, cell, true))?,
            false => Contention::Alone,
        };
        update(machine, contention)
    }

    fn fork_join<'p, T: Send>(
        machine: &mut Machine<'p, Self>,
        count: usize,
        task: impl Fn(&mut Machine<'p, Self>, usize) -> Fallible<T> + Sync,
        mut take: impl FnMut(&mut Machine<'p, Self>, T) -> Fallible,
    ) -> Fallible {
        machine.memory.order.fork();
        for number in 0..count {
            machine.memory.order.next_task()?;
            let result = task(machine, number)?;
            take(machine, result)?;
        }
        machine.memory.order.join();
        Ok(())
    }

    fn order(&mut self) -> Option<&mut Order> {
        Some(&mut self.order)
    }

    fn as_checked(&mut self) -> Option<&mut Self> {
        Some(self)
    }
}
