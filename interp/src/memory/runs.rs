//! Accesses to evenly spaced cells, many at once. Where one of them needs any care, nothing is stored.

use super::{Checked, View};

/// The cells `first`, `first + stride`, and so on, of one buffer.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Run {
    slot: u32,
    key: u32,
    first: i64,
    pub stride: i64,
}

impl Run {
    /// `None` if the first `length` cells cannot be numbered.
    pub fn new(view: &View, first: i64, stride: i64, length: i64) -> Option<Self> {
        stride.checked_mul(length)?.checked_add(first)?;
        Some(Self { slot: view.buffer.slot, key: view.key, first, stride })
    }

    #[inline(always)]
    fn cell(&self, number: usize) -> usize {
        self.first.wrapping_add(self.stride.wrapping_mul(number as i64)) as usize
    }

    fn cells(self, length: usize) -> impl Iterator<Item = usize> {
        (0..length).map(move |number| self.cell(number))
    }

    fn ends(self, length: i64) -> (i64, i64) {
        let last = self.first + self.stride * (length - 1);
        (self.first.min(last), self.first.max(last))
    }

    pub fn may_meet(self, other: Self, length: i64) -> bool {
        let ((low, high), (other_low, other_high)) = (self.ends(length), other.ends(length));
        let interleave =
            self.stride == other.stride && self.stride != 0 && (self.first - other.first) % self.stride != 0;
        self.slot == other.slot && low <= other_high && other_low <= high && !interleave
    }

    /// Whether each of its cells is the one that `other` touched an iteration earlier.
    pub fn trails(self, other: Self) -> bool {
        self.stride != 0 && Self { first: self.cell(1) as i64, ..self } == other
    }

    pub fn advance(&mut self, cells: usize) {
        self.first = self.cell(cells) as i64;
    }
}

impl Checked {
    /// Whether the run lies in a live buffer that is open to the fast path. The other methods rely on that.
    pub fn holds(&self, run: &Run, length: i64, is_store: bool) -> bool {
        let (low, high) = run.ends(length);
        self.table.slots.get(run.slot as usize).map(|slot| &slot.cells).is_some_and(|cells| {
            run.key == if is_store { cells.store_key } else { cells.load_key }
                && low >= 0
                && (high as usize) < cells.flags.len()
        })
    }

    /// Checks that the cells hold plain values and that loading them is no race, and notes the loads.
    pub fn clear_for_loading(&mut self, run: Run, length: usize) -> Option<()> {
        let cells = &mut self.table.slots[run.slot as usize].cells;
        let flags = match run.stride {
            0 => cells.flags[run.cell(0)],
            1 => cells.flags[run.cell(0)..][..length].iter().fold(0, |all, flags| all | flags),
            _ => run.cells(length).fold(0, |all, cell| all | cells.flags[cell]),
        };
        (flags == 0).then_some(())?;
        match run.stride {
            _ if !self.order.is_parallel() => Some(()),
            0 | 1 => cells.shadow.read_all(run.cell(0)..run.cell(length - 1) + 1, &self.order).ok(),
            _ => run.cells(length).try_for_each(|cell| cells.shadow.read(cell, &self.order).ok()),
        }
    }

    pub fn load_run(&self, run: Run, values: &mut [u64]) {
        let bits = &self.table.slots[run.slot as usize].cells.bits;
        match (run.stride, bits.words()) {
            (0, _) => values.fill(bits.get(run.cell(0))),
            (1, Some(words)) => values.copy_from_slice(&words[run.cell(0)..][..values.len()]),
            _ => run.cells(values.len()).zip(values).for_each(|(cell, value)| *value = bits.get(cell)),
        }
    }

    /// Checks that storing to the cells is no race, not even a harmless one.
    pub fn clear_for_storing(&mut self, run: Run, length: usize) -> Option<()> {
        if !self.order.is_parallel() {
            return Some(());
        }
        let shadow = &self.table.slots[run.slot as usize].cells.shadow;
        run.cells(length).all(|cell| shadow.check_write(cell, true, &self.order).is_ok()).then_some(())
    }

    pub fn store_run(&mut self, run: Run, values: &[u64]) {
        if run.stride != 1 || self.order.is_parallel() {
            return values.iter().enumerate().for_each(|(number, &value)| self.store_cleared(&run, number, value));
        }
        let (cells, range) = (&mut self.table.slots[run.slot as usize].cells, run.cell(0)..run.cell(values.len()));
        cells.bits.set_all(range.start, values);
        cells.flags[range].fill(0);
    }

    #[inline(always)]
    pub fn load_cleared(&self, run: &Run, number: usize) -> u64 {
        self.table.slots[run.slot as usize].cells.bits.get(run.cell(number))
    }

    #[inline(always)]
    pub fn store_cleared(&mut self, run: &Run, number: usize, value: u64) {
        let (cells, cell) = (&mut self.table.slots[run.slot as usize].cells, run.cell(number));
        if self.order.is_parallel() {
            cells.shadow.note_write(cell, (cells.bits.get(cell), cells.flags[cell]) != (value, 0), &self.order);
        }
        cells.bits.set(cell, value);
        cells.flags[cell] = 0;
    }
}
