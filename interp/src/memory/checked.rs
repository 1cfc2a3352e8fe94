//! The memory of the reference interpreter.
//!
//! It runs parallel work sequentially and detects data races: `order` says which earlier accesses are concurrent with
//! the current one, and `shadow` remembers each cell's accesses. It finds a race whatever the schedule, but only among
//! the accesses that this input causes.

use loopcheck_ir::dialect::arith::AtomicKind;

use super::bits::Bits;
use super::shadow::{Earlier, Shadow};
use super::{Allocation, Conflict, Contention, Handle, Memory, Mode, Order, Table, View};
use crate::Scalar;
use crate::fault::{Fallible, Fault, FaultKind};
use crate::machine::Machine;
use crate::value::UNINITIALISED;

#[derive(Default)]
pub(super) struct Cells {
    /// The buffer's generation if the fast path may load from it, and 0 otherwise. It is compared with `View::key`.
    pub load_key: u32,
    /// As `load_key`, for stores.
    pub store_key: u32,
    pub bits: Bits,
    pub flags: Vec<u8>,
    pub shadow: Shadow,
    /// What the tags hold besides their flags. It is empty until a scalar with a residue is stored.
    residues: Vec<u64>,
}

impl Cells {
    fn get(&self, cell: usize) -> Scalar {
        let residue = self.residues.get(cell).copied().unwrap_or(0);
        Scalar { bits: self.bits.get(cell), tag: residue << 8 | u64::from(self.flags[cell]) }
    }

    fn set(&mut self, cell: usize, value: Scalar) {
        self.bits.set(cell, value.bits);
        self.flags[cell] = value.flags();
        if value.tag >> 8 != 0 || !self.residues.is_empty() {
            self.residues.resize(self.flags.len(), 0);
            self.residues[cell] = value.tag >> 8;
        }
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
}

fn race(buffer: Handle, cell: usize, later_writes: bool) -> impl FnOnce(Earlier) -> Fault {
    move |Earlier { time, writes }| {
        FaultKind::Race(Conflict { buffer, cell, earlier: time, earlier_writes: writes, later_writes }).into()
    }
}

impl Memory for Checked {
    fn allocate(&mut self, allocation: Allocation, contents: Option<&[Scalar]>) -> Handle {
        let flags = match contents {
            Some(contents) => contents.iter().map(|scalar| scalar.flags()).collect(),
            None => vec![UNINITIALISED; allocation.cells],
        };
        let bits = Bits::new(allocation.element, allocation.cells, contents);
        let shadow = Shadow::new(allocation.cells, bits.words().is_none());
        let with_residues = contents.filter(|contents| contents.iter().any(|scalar| scalar.tag >> 8 != 0));
        let residues = with_residues.map_or(Vec::new(), |all| all.iter().map(|scalar| scalar.tag >> 8).collect());
        let cells = Cells { bits, flags, shadow, residues, ..Cells::default() };
        let constant = allocation.is_read_only;
        self.table.insert(allocation, |key| Cells { load_key: key, store_key: if constant { 0 } else { key }, ..cells })
    }

    fn release(&mut self, buffer: Handle) -> Fallible {
        let cells = self.table.cells(buffer);
        // Releasing a buffer counts as a write to every cell, so it races with any concurrent access.
        if self.order.is_parallel() && !cells.shadow.is_empty() {
            for cell in 0..cells.flags.len() {
                cells.shadow.check_write(cell, true, &self.order).map_err(race(buffer, cell, true))?;
            }
        }
        self.table.remove(buffer);
        Ok(())
    }

    fn allocation(&self, buffer: Handle) -> Fallible<&Allocation> {
        Ok(&self.table.get(buffer)?.allocation)
    }

    fn load(&mut self, buffer: Handle, cell: usize, mode: Mode) -> Fallible<Scalar> {
        let cells = self.table.cells(buffer);
        if self.order.is_parallel() && mode == Mode::Plain {
            cells.shadow.read(cell, &self.order).map_err(race(buffer, cell, false))?;
        }
        Ok(cells.get(cell))
    }

    fn store(&mut self, buffer: Handle, cell: usize, value: Scalar, mode: Mode) -> Fallible {
        let cells = self.table.cells(buffer);
        if self.order.is_parallel() && mode == Mode::Plain {
            let changes = (cells.bits.get(cell), cells.flags[cell]) != (value.bits, value.flags());
            let benign = cells.shadow.write(cell, changes, &self.order).map_err(race(buffer, cell, true))?;
            self.order.benign_race |= benign;
        }
        cells.set(cell, value);
        Ok(())
    }

    #[inline(always)]
    fn try_load(&mut self, view: &View, cell: usize) -> Option<Scalar> {
        let cells = &mut self.table.slots.get_mut(view.buffer.slot as usize)?.cells;
        if cells.load_key != view.key {
            return None;
        }
        let flags = *cells.flags.get(cell)?;
        if self.order.is_parallel() {
            cells.shadow.read(cell, &self.order).ok()?;
        }
        Some(Scalar { tag: flags.into(), bits: cells.bits.get(cell) })
    }

    #[inline(always)]
    fn try_store(&mut self, view: &View, cell: usize, value: Scalar) -> Option<()> {
        let cells = &mut self.table.slots.get_mut(view.buffer.slot as usize)?.cells;
        if cells.store_key != view.key {
            return None;
        }
        let flags = cells.flags.get_mut(cell)?;
        if self.order.is_parallel() {
            let changes = (cells.bits.get(cell), *flags) != (value.bits, value.flags());
            // The first benign race is left to the slow path, which issues the warning with its location.
            if cells.shadow.write(cell, changes, &self.order).ok()? && !self.order.benign_race {
                return None;
            }
        }
        *flags = value.flags();
        cells.bits.set(cell, value.bits);
        Some(())
    }

    fn snapshot(&self, buffer: Handle) -> Vec<Scalar> {
        let cells = &self.table.slots[buffer.slot as usize].cells;
        if let Some(words) = cells.bits.words().filter(|_| cells.residues.is_empty()) {
            return words.iter().zip(&cells.flags).map(|(&bits, &flags)| Scalar { bits, tag: flags.into() }).collect();
        }
        (0..cells.flags.len()).map(|cell| cells.get(cell)).collect()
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
            true => table.cells(buffer).shadow.atomic(cell, kind, order).map_err(race(buffer, cell, true))?,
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
