//! Bulk loads and stores of evenly spaced cells, for loops that run in strips.
//!
//! Checking is separate from accessing. A strip runs all its checks first, so that it can give up before it has stored
//! anything.

use super::checked::changes;
use super::{Checked, View};
use crate::Scalar;

/// The cells `first`, `first + stride`, and so on, of one buffer.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct StridedRange {
    slot: u32,
    key: u32,
    first: i64,
    pub stride: i64,
}

impl StridedRange {
    /// Returns `None` if the numbers of the first `length` cells overflow.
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

    /// Whether the first `length` cells of the two ranges might have a cell in common.
    pub fn may_overlap(self, other: Self, length: i64) -> bool {
        let ((low, high), (other_low, other_high)) = (self.ends(length), other.ends(length));
        let interleave =
            self.stride == other.stride && self.stride != 0 && (self.first - other.first) % self.stride != 0;
        self.slot == other.slot && low <= other_high && other_low <= high && !interleave
    }

    /// Whether each cell of this range is the one that `other` accessed in the previous iteration.
    pub fn is_one_iteration_behind(self, other: Self) -> bool {
        self.stride != 0 && Self { first: self.cell(1) as i64, ..self } == other
    }

    pub fn advance(&mut self, cells: usize) {
        self.first = self.cell(cells) as i64;
    }
}

impl Checked {
    /// Whether the first `length` cells lie in a live buffer that allows the fast path. The other methods assume this.
    pub fn is_accessible(&self, range: &StridedRange, length: i64, is_store: bool) -> bool {
        let (low, high) = range.ends(length);
        self.table.slots.get(range.slot as usize).map(|slot| &slot.cells).is_some_and(|cells| {
            range.key == if is_store { cells.store_key } else { cells.load_key }
                && low >= 0
                && (high as usize) < cells.data.len()
        })
    }

    /// Checks that no cell has a flag such as poison and that loading them is not a race, and records the loads.
    pub fn check_loads(&mut self, range: StridedRange, length: usize) -> Option<()> {
        let cells = &mut self.table.slots[range.slot as usize].cells;
        (cells.data.flags_along(range.cell(0), range.stride, length) == 0).then_some(())?;
        match range.stride {
            _ if !self.order.is_parallel() => Some(()),
            0 | 1 => cells.history.read_all(range.cell(0)..range.cell(length - 1) + 1, &self.order).ok(),
            _ => range.cells(length).try_for_each(|cell| cells.history.read(cell, &self.order).ok()),
        }
    }

    pub fn load_range(&self, range: StridedRange, values: &mut [u64]) {
        self.table.slots[range.slot as usize].cells.data.bits_along(range.cell(0), range.stride, values);
    }

    /// Checks that storing to the cells is not a race, not even a benign one.
    pub fn check_stores(&mut self, range: StridedRange, length: usize) -> Option<()> {
        if !self.order.is_parallel() {
            return Some(());
        }
        let history = &self.table.slots[range.slot as usize].cells.history;
        range.cells(length).all(|cell| history.check_write(cell, true, &self.order).is_ok()).then_some(())
    }

    pub fn store_range(&mut self, range: StridedRange, values: &[u64]) {
        if range.stride != 1 || self.order.is_parallel() {
            return values
                .iter()
                .enumerate()
                .for_each(|(number, &value)| self.store_checked_cell(&range, number, value));
        }
        self.table.slots[range.slot as usize].cells.data.set_bits_from(range.cell(0), values);
    }

    #[inline(always)]
    pub fn load_checked_cell(&self, range: &StridedRange, number: usize) -> u64 {
        self.table.slots[range.slot as usize].cells.data.get(range.cell(number)).bits
    }

    #[inline(always)]
    pub fn store_checked_cell(&mut self, range: &StridedRange, number: usize, value: u64) {
        let (cells, cell) = (&mut self.table.slots[range.slot as usize].cells, range.cell(number));
        let value = Scalar::from_bits(value);
        if self.order.is_parallel() {
            cells.history.record_write(cell, changes(cells.data.get(cell), value), &self.order);
        }
        cells.data.set(cell, value);
    }
}
