//! The accesses that a buffer's cells have had inside parallel work, and the races among them.
//!
//! One read per cell is enough, as in the SP-bags algorithm: a kept read gives way only to one that is
//! ordered after it, and whatever is concurrent with the old one is concurrent with the new one too. Work
//! items that take turns break that argument, so in a GPU block the latest read is kept as well.

use std::ops::Range;

use loopcheck_ir::dialect::arith::AtomicKind;

use super::stamps::Stamps;
use super::{Contention, Order, Stamp};

/// Set in a write's stamp when its task stored more than one value to the cell. Another task's store
/// of the last value is then no longer harmless.
const UNSTABLE: Stamp = 1;

#[derive(Clone, Copy, Default)]
struct Rare {
    latest_read: Stamp,
    atomic: Stamp,
    atomic_kind: u8,
}

/// The earlier end of a race.
pub(super) struct Earlier {
    pub time: Stamp,
    pub writes: bool,
}

#[derive(Default)]
pub(super) struct Shadow {
    cells: usize,
    writes: Stamps,
    reads: Stamps,
    /// Empty until it is needed.
    rare: Vec<Rare>,
}

#[inline(always)]
fn ordered(order: &Order, time: Stamp, writes: bool) -> Result<(), Earlier> {
    if order.is_concurrent(time) { Err(Earlier { time: time & !UNSTABLE, writes }) } else { Ok(()) }
}

impl Shadow {
    pub fn new(cells: usize, packs: bool) -> Self {
        Self { cells, writes: Stamps::new(cells, packs), reads: Stamps::new(cells, packs), rare: Vec::new() }
    }

    pub fn is_blank(&self) -> bool {
        self.writes.is_blank() && self.reads.is_blank() && self.rare.is_empty()
    }

    fn rare(&mut self, cell: usize) -> &mut Rare {
        if self.rare.is_empty() {
            self.rare = vec![Rare::default(); self.cells];
        }
        &mut self.rare[cell]
    }

    #[inline(always)]
    pub fn read(&mut self, cell: usize, order: &Order) -> Result<(), Earlier> {
        ordered(order, self.writes.get(cell), true)?;
        if let Some(rare) = self.rare.get(cell) {
            ordered(order, rare.atomic, true)?;
        }
        if !order.is_concurrent(self.reads.get(cell)) {
            self.reads.set(cell, order.now(), order);
        } else if order.in_block() {
            self.rare(cell).latest_read = order.now();
        }
        Ok(())
    }

    /// `changes` says whether the cell holds another value. Returns whether the write would be a harmless race.
    #[inline(always)]
    pub fn check_write(&self, cell: usize, changes: bool, order: &Order) -> Result<bool, Earlier> {
        ordered(order, self.reads.get(cell), false)?;
        if let Some(rare) = self.rare.get(cell) {
            ordered(order, rare.latest_read, false)?;
            ordered(order, rare.atomic, true)?;
        }
        let write = self.writes.get(cell);
        match ordered(order, write, true) {
            Err(earlier) if changes || write & UNSTABLE != 0 => Err(earlier),
            outcome => Ok(outcome.is_err()),
        }
    }

    /// As [`Self::check_write`], and notes the write.
    #[inline(always)]
    pub fn write(&mut self, cell: usize, changes: bool, order: &Order) -> Result<bool, Earlier> {
        let is_harmless_race = self.check_write(cell, changes, order)?;
        if !is_harmless_race {
            self.note_write(cell, changes, order);
        }
        Ok(is_harmless_race)
    }

    /// For a write that is known to be no race.
    #[inline(always)]
    pub fn note_write(&mut self, cell: usize, changes: bool, order: &Order) {
        let write = self.writes.get(cell);
        let unstable = order.in_current_task(write) && (changes || write & UNSTABLE != 0);
        self.writes.set(cell, order.now() | Stamp::from(unstable), order);
    }

    /// As [`Self::read`] on each of `cells`.
    pub fn read_all(&mut self, mut cells: Range<usize>, order: &Order) -> Result<(), Earlier> {
        if let Some(concurrent) = order.concurrent_span().filter(|_| self.rare.is_empty())
            && let Some(reads) = self.reads.plain().get_mut(cells.clone())
        {
            // With no branch and no early end, these loops are vectorised.
            let is_concurrent = |time: Stamp| time.wrapping_sub(concurrent.start) < concurrent.end - concurrent.start;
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
        let rare = self.rare(cell);
        ordered(order, rare.latest_read, false)?;
        let same_kind = std::mem::replace(&mut rare.atomic_kind, kind as u8) == kind as u8;
        if !order.is_concurrent(rare.atomic) {
            rare.atomic = order.now();
            return Ok(Contention::Alone);
        }
        Ok(if same_kind { Contention::SameKind } else { Contention::OtherKind })
    }
}
