//! What race detection remembers: the timestamps of the accesses to each cell during parallel work.
//!
//! As in the SP-bags algorithm, one read per cell is enough. The stored read is replaced only by a read that happens
//! after it, and any later access that is concurrent with the old read is concurrent with the new one too. That
//! argument fails for the interleaved work items of a GPU block, so there the latest read is stored as well.

use std::ops::Range;

use loopcheck_ir::dialect::arith::AtomicKind;

use super::timestamps::Timestamps;
use super::{Contention, Order, Timestamp};

/// This bit is set in a write's timestamp if its task stored more than one value to the cell. Another task's store of
/// the final value is then a real race, not a benign one.
const OVERWRITTEN: Timestamp = 1;

/// The state that a cell needs only for atomics and GPU blocks.
#[derive(Clone, Copy, Default)]
struct ExtraState {
    latest_read: Timestamp,
    atomic: Timestamp,
    atomic_kind: u8,
}

/// The earlier access of a race.
pub(super) struct Earlier {
    pub time: Timestamp,
    pub writes: bool,
}

#[derive(Default)]
pub(super) struct History {
    cells: usize,
    writes: Timestamps,
    reads: Timestamps,
    /// One entry for each cell. It is allocated on first use.
    extra: Vec<ExtraState>,
}

/// Fails if the earlier access at `time` is concurrent with the present.
#[inline(always)]
fn ordered(order: &Order, time: Timestamp, writes: bool) -> Result<(), Earlier> {
    if order.is_concurrent(time) { Err(Earlier { time: time & !OVERWRITTEN, writes }) } else { Ok(()) }
}

impl History {
    pub fn new(cells: usize, packs: bool) -> Self {
        Self { cells, writes: Timestamps::new(cells, packs), reads: Timestamps::new(cells, packs), extra: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.writes.is_empty() && self.reads.is_empty() && self.extra.is_empty()
    }

    fn extra(&mut self, cell: usize) -> &mut ExtraState {
        if self.extra.is_empty() {
            self.extra = vec![ExtraState::default(); self.cells];
        }
        &mut self.extra[cell]
    }

    #[inline(always)]
    pub fn read(&mut self, cell: usize, order: &Order) -> Result<(), Earlier> {
        ordered(order, self.writes.get(cell), true)?;
        if let Some(extra) = self.extra.get(cell) {
            ordered(order, extra.atomic, true)?;
        }
        if !order.is_concurrent(self.reads.get(cell)) {
            self.reads.set(cell, order.now(), order);
        } else if order.in_block() {
            self.extra(cell).latest_read = order.now();
        }
        Ok(())
    }

    /// Checks a write without recording it. `changes` says whether the new value differs from the cell's. Returns true
    /// for a benign race, in which a concurrent task has stored the same value.
    #[inline(always)]
    pub fn check_write(&self, cell: usize, changes: bool, order: &Order) -> Result<bool, Earlier> {
        ordered(order, self.reads.get(cell), false)?;
        if let Some(extra) = self.extra.get(cell) {
            ordered(order, extra.latest_read, false)?;
            ordered(order, extra.atomic, true)?;
        }
        let write = self.writes.get(cell);
        match ordered(order, write, true) {
            Err(earlier) if changes || write & OVERWRITTEN != 0 => Err(earlier),
            outcome => Ok(outcome.is_err()),
        }
    }

    /// As [`Self::check_write`], and records the write.
    #[inline(always)]
    pub fn write(&mut self, cell: usize, changes: bool, order: &Order) -> Result<bool, Earlier> {
        let is_benign_race = self.check_write(cell, changes, order)?;
        if !is_benign_race {
            self.record_write(cell, changes, order);
        }
        Ok(is_benign_race)
    }

    /// Records a write that is known not to race.
    #[inline(always)]
    pub fn record_write(&mut self, cell: usize, changes: bool, order: &Order) {
        let write = self.writes.get(cell);
        let overwritten = order.in_current_task(write) && (changes || write & OVERWRITTEN != 0);
        self.writes.set(cell, order.now() | Timestamp::from(overwritten), order);
    }

    /// As [`Self::read`] on each of `cells`.
    pub fn read_all(&mut self, mut cells: Range<usize>, order: &Order) -> Result<(), Earlier> {
        if let Some(concurrent) = order.concurrent_span().filter(|_| self.extra.is_empty())
            && let Some(reads) = self.reads.plain().get_mut(cells.clone())
        {
            // These loops have no branch and no early exit, so that the compiler can vectorise them.
            let is_concurrent =
                |time: Timestamp| time.wrapping_sub(concurrent.start) < concurrent.end - concurrent.start;
            let writes = self.writes.plain().get(cells.clone()).unwrap_or(&[]);
            if !writes.iter().fold(false, |any, &write| any | is_concurrent(write)) {
                let now = order.now();
                reads.iter_mut().for_each(|read| *read = if is_concurrent(*read) { *read } else { now });
                return Ok(());
            }
        }
        cells.try_for_each(|cell| self.read(cell, order))
    }

    pub fn atomic(&mut self, cell: usize, kind: AtomicKind, order: &Order) -> Result<Contention, Earlier> {
        ordered(order, self.writes.get(cell), true)?;
        ordered(order, self.reads.get(cell), false)?;
        let extra = self.extra(cell);
        ordered(order, extra.latest_read, false)?;
        let same_kind = std::mem::replace(&mut extra.atomic_kind, kind as u8) == kind as u8;
        if !order.is_concurrent(extra.atomic) {
            extra.atomic = order.now();
            return Ok(Contention::Alone);
        }
        Ok(if same_kind { Contention::SameKind } else { Contention::OtherKind })
    }
}
