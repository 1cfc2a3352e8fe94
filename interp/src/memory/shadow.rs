//! The accesses that a buffer's cells have had inside parallel work, and the races among them.
//!
//! One read per cell is enough, as in the SP-bags algorithm: a kept read gives way only to one that is
//! ordered after it, and whatever is concurrent with the old one is concurrent with the new one too. Work
//! items that take turns break that argument, so in a GPU block the latest read is kept as well.

use std::ops::Range;

use loopcheck_ir::dialect::arith::AtomicKind;

use super::{Contention, Order, Stamp};

/// Set in a write's stamp when its task stored more than one value to the cell. Another task's store
/// of the last value is then no longer harmless.
const UNSTABLE: Stamp = 1;

#[derive(Clone, Copy, Default)]
struct Common {
    write: Stamp,
    read: Stamp,
}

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

/// Both parts are made on first need.
#[derive(Default)]
pub(super) struct Shadow {
    common: Vec<Common>,
    rare: Vec<Rare>,
}

#[inline(always)]
fn ordered(order: &Order, time: Stamp, writes: bool) -> Result<(), Earlier> {
    if order.is_concurrent(time) { Err(Earlier { time: time & !UNSTABLE, writes }) } else { Ok(()) }
}

impl Shadow {
    #[inline(always)]
    pub fn covers(&self, cell: usize) -> bool {
        cell < self.common.len()
    }

    pub fn prepare(&mut self, cells: usize) {
        self.common.resize(cells, Common::default());
    }

    fn rare(&mut self, cell: usize) -> &mut Rare {
        self.rare.resize(self.common.len(), Rare::default());
        &mut self.rare[cell]
    }

    #[inline(always)]
    pub fn read(&mut self, cell: usize, order: &Order) -> Result<(), Earlier> {
        let common = &mut self.common[cell];
        ordered(order, common.write, true)?;
        if let Some(rare) = self.rare.get(cell) {
            ordered(order, rare.atomic, true)?;
        }
        if !order.is_concurrent(common.read) {
            common.read = order.now();
        } else if order.in_block() {
            self.rare(cell).latest_read = order.now();
        }
        Ok(())
    }

    /// `changes` says whether the cell held another value. Returns whether the write is a harmless race.
    #[inline(always)]
    pub fn write(&mut self, cell: usize, changes: bool, order: &Order) -> Result<bool, Earlier> {
        let common = &mut self.common[cell];
        ordered(order, common.read, false)?;
        if let Some(rare) = self.rare.get(cell) {
            ordered(order, rare.latest_read, false)?;
            ordered(order, rare.atomic, true)?;
        }
        if let Err(earlier) = ordered(order, common.write, true) {
            return if changes || common.write & UNSTABLE != 0 { Err(earlier) } else { Ok(true) };
        }
        self.note_write(cell, changes, order);
        Ok(false)
    }

    /// For a write that is known to be no race.
    #[inline(always)]
    pub fn note_write(&mut self, cell: usize, changes: bool, order: &Order) {
        let write = &mut self.common[cell].write;
        let unstable = order.in_current_task(*write) && (changes || *write & UNSTABLE != 0);
        *write = order.now() | Stamp::from(unstable);
    }

    #[inline(always)]
    pub fn is_untouched_by_others(&self, cell: usize, order: &Order) -> bool {
        let (Common { write, read }, rare) = (self.common[cell], self.rare.get(cell));
        !(order.is_concurrent(write) || order.is_concurrent(read))
            && rare.is_none_or(|rare| !(order.is_concurrent(rare.latest_read) || order.is_concurrent(rare.atomic)))
    }

    /// As [`Self::read`] on each of `cells`.
    pub fn read_all(&mut self, mut cells: Range<usize>, order: &Order) -> Result<(), Earlier> {
        if let Some(concurrent) = order.concurrent_span().filter(|_| self.rare.is_empty()) {
            // With no branch and no early end, these loops are vectorised.
            let is_concurrent = |time: Stamp| time.wrapping_sub(concurrent.start) < concurrent.end - concurrent.start;
            let (stamps, now) = (&mut self.common[cells.clone()], order.now());
            if !stamps.iter().fold(false, |any, common| any | is_concurrent(common.write)) {
                let kept = |read| if is_concurrent(read) { read } else { now };
                stamps.iter_mut().for_each(|common| *common = Common { read: kept(common.read), ..*common });
                return Ok(());
            }
        }
        cells.try_for_each(|cell| self.read(cell, order))
    }

    pub fn atomic(&mut self, cell: usize, kind: AtomicKind, order: &Order) -> Result<Contention, Earlier> {
        ordered(order, self.common[cell].write, true)?;
        ordered(order, self.common[cell].read, false)?;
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
