//! Loads and stores all the cells of a [`Walk`] at once.
//!
//! Each `check_` or `try_` method returns `None` if anything is unusual. The caller then accesses one cell at a time, and so
//! reports the first fault in the program's own order.

use std::ops::RangeInclusive;

use super::checked::changes;
use super::{Checked, View};
use crate::dense::{DenseArray, Walk};

impl Checked {
    /// Checks that `cells` lie in a live buffer that allows the fast path. The other methods assume this.
    #[inline]
    pub fn check_span(&self, view: &View, cells: &RangeInclusive<i64>, is_store: bool) -> Option<()> {
        let buffer = &self.table.slots.get(view.buffer.slot as usize)?.cells;
        let key = if is_store { buffer.store_key } else { buffer.load_key };
        (key == view.key && *cells.start() >= 0 && (*cells.end() as usize) < buffer.data.len()).then_some(())
    }

    /// Whether accesses have to be checked for races.
    #[inline]
    pub fn is_parallel(&self) -> bool {
        self.order.is_parallel()
    }

    /// In parallel work, checks that loading the source cells of `walk` is no race, and records the loads.
    pub fn check_reads(&mut self, view: &View, first: usize, walk: &Walk) -> Option<()> {
        let (history, mut is_ordered) = (&mut self.table.cells(view.buffer).history, true);
        match walk.source_row() {
            (length, 1) => walk.for_each_row(0, first, |_, row| {
                is_ordered &= history.read_all(row..row + length, &self.order).is_ok();
            }),
            _ => walk.for_each(0, first, |_, cell| is_ordered &= history.read(cell, &self.order).is_ok()),
        }
        is_ordered.then_some(())
    }

    /// In parallel work, checks that storing to the destination cells of `walk` is no race, not even a benign one.
    pub fn check_writes(&self, view: &View, first: usize, walk: &Walk) -> Option<()> {
        let (history, mut is_ordered) = (&self.table.slots[view.buffer.slot as usize].cells.history, true);
        walk.for_each(first, 0, |cell, _| is_ordered &= history.check_write(cell, true, &self.order).is_ok());
        is_ordered.then_some(())
    }

    /// The cells of the buffer, if those that `walk` takes from `first` may be loaded. They lie within `span`.
    #[inline]
    pub fn try_read(
        &mut self,
        view: &View,
        span: &RangeInclusive<i64>,
        first: usize,
        walk: &Walk,
    ) -> Option<&DenseArray> {
        self.check_span(view, span, false)?;
        if self.is_parallel() {
            self.check_reads(view, first, walk)?;
        }
        Some(self.cells_of(view))
    }

    /// As [`Self::store_cells`], after all checks.
    #[inline]
    pub fn try_write(
        &mut self,
        view: &View,
        span: &RangeInclusive<i64>,
        first: usize,
        values: &DenseArray,
        walk: &Walk,
    ) -> Option<()> {
        self.check_span(view, span, true).filter(|()| self.cells_of(view).num() == values.num())?;
        if self.is_parallel() {
            self.check_writes(view, first, walk)?;
        }
        self.store_cells(view, first, values, walk);
        Some(())
    }

    #[inline]
    pub fn cells_of(&self, view: &View) -> &DenseArray {
        &self.table.slots[view.buffer.slot as usize].cells.data
    }

    /// Stores `values` to the destination cells of `walk`.
    #[inline]
    pub fn store_cells(&mut self, view: &View, first: usize, values: &DenseArray, walk: &Walk) {
        let cells = self.table.cells(view.buffer);
        if !self.order.is_parallel() {
            return cells.data.copy(first, values, 0, walk);
        }
        walk.for_each(first, 0, |cell, position| {
            let value = values.get(position);
            cells.history.record_write(cell, changes(cells.data.get(cell), value), &self.order);
            cells.data.set(cell, value);
        });
    }
}
