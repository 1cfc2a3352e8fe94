//! Stores one timestamp for each cell of a buffer.
//!
//! For a buffer with packed 8-bit or 16-bit cells, a 4-byte timestamp would be larger than the data. There each cell
//! stores a one-byte offset from a base that its page of 64 cells shares. This usually suffices, because neighbouring
//! cells are mostly accessed by the same task or by consecutive ones. Other pages fall back to full timestamps.

use super::{Order, Timestamp};

/// The number of cells that share a base. The offsets still fit in a byte if each cell is accessed by its own task.
const PAGE: usize = 64;
/// This bit is set in the base of a page whose times are too far apart for offsets. The other bits are then an index
/// into `Packed::wide`.
const WIDE: Timestamp = 1;

/// Nothing is allocated until a time is set, because most parallel work only reads a buffer or only writes it.
#[derive(Default)]
pub(super) struct Timestamps {
    cells: usize,
    packs: bool,
    plain: Vec<Timestamp>,
    packed: Option<Box<Packed>>,
}

impl Timestamps {
    pub fn new(cells: usize, packs: bool) -> Self {
        Self { cells, packs, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.plain.is_empty() && self.packed.is_none()
    }

    /// The timestamp of a cell. One from before the current parallel work may be returned as 0, since neither can race.
    #[inline(always)]
    pub fn get(&self, cell: usize) -> Timestamp {
        self.plain.get(cell).copied().unwrap_or_else(|| self.packed.as_ref().map_or(0, |packed| packed.get(cell)))
    }

    #[inline(always)]
    pub fn set(&mut self, cell: usize, time: Timestamp, order: &Order) {
        match self.plain.get_mut(cell) {
            Some(timestamp) => *timestamp = time,
            None => self.set_packed_or_first(cell, time, order.outermost()),
        }
    }

    #[cold]
    fn set_packed_or_first(&mut self, cell: usize, time: Timestamp, oldest: Timestamp) {
        if self.packs {
            return self.packed.get_or_insert_with(|| Box::new(Packed::new(self.cells))).set(cell, time, oldest);
        }
        self.plain = vec![0; self.cells];
        self.plain[cell] = time;
    }

    /// The full timestamps. The slice is empty if none has been set, or if they are packed.
    pub fn plain(&mut self) -> &mut [Timestamp] {
        &mut self.plain
    }
}

struct Packed {
    bases: Vec<Timestamp>,
    /// How far each time is after the base of its page, or 0 for time 0.
    offsets: Vec<[u8; PAGE]>,
    wide: Vec<[Timestamp; PAGE]>,
}

impl Packed {
    fn new(cells: usize) -> Self {
        let pages = cells.div_ceil(PAGE);
        Self { bases: vec![0; pages], offsets: vec![[0; PAGE]; pages], wide: Vec::new() }
    }

    #[inline(never)]
    fn get(&self, cell: usize) -> Timestamp {
        match (self.bases[cell / PAGE], self.offsets[cell / PAGE][cell % PAGE]) {
            (base, _) if base & WIDE != 0 => self.wide[base as usize / 2][cell % PAGE],
            (_, 0) => 0,
            (base, offset) => base + Timestamp::from(offset),
        }
    }

    /// Sets a cell's time. Times never decrease, apart from their low bit. Times before `oldest`, which is at least 2,
    /// may be reset to 0.
    fn set(&mut self, cell: usize, time: Timestamp, oldest: Timestamp) {
        let (page, place) = (cell / PAGE, cell % PAGE);
        let base = self.bases[page];
        if base & WIDE != 0 {
            self.wide[base as usize / 2][place] = time;
        } else if let Ok(offset) = u8::try_from(time - base) {
            self.offsets[page][place] = offset;
        } else {
            let times = std::array::from_fn(|place| self.get(page * PAGE + place));
            let mut times = times.map(|time| if time < oldest { 0 } else { time });
            times[place] = time;
            self.rebase(page, times);
        }
    }

    fn rebase(&mut self, page: usize, times: [Timestamp; PAGE]) {
        let first = times.into_iter().filter(|&time| time != 0).min().expect("the time that was just set");
        let base = (first & !WIDE) - 2;
        let offsets = times.map(|time| time.saturating_sub(base));
        if offsets.iter().all(|&offset| offset <= u8::MAX.into()) {
            (self.bases[page], self.offsets[page]) = (base, offsets.map(|offset| offset as u8));
        } else {
            self.bases[page] = (self.wide.len() * 2) as Timestamp | WIDE;
            self.wide.push(times);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const CELLS: usize = 2 * PAGE + 3;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn packed_times_are_those_of_a_plain_list(
            accesses in prop::collection::vec(
                (0..CELLS, prop_oneof![20 => 0..4u32, 1 => 120..130u32], 0..2u32, prop::bool::weighted(0.03)),
                0..300,
            )
        ) {
            let (mut packed, mut plain, mut now, mut oldest) = (Packed::new(CELLS), [0; CELLS], 2, 2);
            for (cell, ticks, low_bit, starts_loop) in accesses {
                now += 2 * (ticks + Timestamp::from(starts_loop));
                oldest = if starts_loop { now } else { oldest };
                packed.set(cell, now | low_bit, oldest);
                plain[cell] = now | low_bit;
                for (cell, &time) in plain.iter().enumerate() {
                    prop_assert!(packed.get(cell) == time || packed.get(cell) == 0 && time < oldest, "cell {cell}");
                }
            }
        }
    }

    #[test]
    fn a_task_for_each_cell_needs_no_wide_page_in_any_loop() {
        let mut packed = Packed::new(CELLS);
        for start in [2, 1000, 1_000_000] {
            (0..CELLS).for_each(|cell| packed.set(cell, start + 2 * cell as Timestamp + 1, start));
        }
        assert_eq!(packed.wide.len(), 0);
    }
}
