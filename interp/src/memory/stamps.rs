//! A time for each cell of a buffer. Beside packed cells a whole stamp would outweigh the data, so there a cell has a
//! byte: neighbours are mostly touched by one task, or by tasks that follow one another.

use super::{Order, Stamp};

/// The cells that share a base. One task for each of them still fits a byte.
const PAGE: usize = 64;
/// Marks the base of a page whose times lie too far apart. The rest of it is then a place in `Packed::wide`.
const WIDE: Stamp = 1;

/// Nothing is stored until a time is set, since most parallel work only reads a buffer or only writes it.
#[derive(Default)]
pub(super) struct Stamps {
    cells: usize,
    packs: bool,
    plain: Vec<Stamp>,
    packed: Option<Box<Packed>>,
}

impl Stamps {
    pub fn new(cells: usize, packs: bool) -> Self {
        Self { cells, packs, ..Self::default() }
    }

    pub fn is_blank(&self) -> bool {
        self.plain.is_empty() && self.packed.is_none()
    }

    /// A time from before the running parallel work may come back as 0, which means the same.
    #[inline(always)]
    pub fn get(&self, cell: usize) -> Stamp {
        self.plain.get(cell).copied().unwrap_or_else(|| self.packed.as_ref().map_or(0, |packed| packed.get(cell)))
    }

    #[inline(always)]
    pub fn set(&mut self, cell: usize, time: Stamp, order: &Order) {
        match self.plain.get_mut(cell) {
            Some(stamp) => *stamp = time,
            None => self.set_packed_or_first(cell, time, order.outermost()),
        }
    }

    #[cold]
    fn set_packed_or_first(&mut self, cell: usize, time: Stamp, oldest: Stamp) {
        if self.packs {
            return self.packed.get_or_insert_with(|| Box::new(Packed::new(self.cells))).set(cell, time, oldest);
        }
        self.plain = vec![0; self.cells];
        self.plain[cell] = time;
    }

    /// Empty if they are blank or packed.
    pub fn plain(&mut self) -> &mut [Stamp] {
        &mut self.plain
    }
}

struct Packed {
    bases: Vec<Stamp>,
    /// How far each time is after the base of its page, or 0 for time 0.
    offsets: Vec<[u8; PAGE]>,
    wide: Vec<[Stamp; PAGE]>,
}

impl Packed {
    fn new(cells: usize) -> Self {
        let pages = cells.div_ceil(PAGE);
        Self { bases: vec![0; pages], offsets: vec![[0; PAGE]; pages], wide: Vec::new() }
    }

    #[inline(never)]
    fn get(&self, cell: usize) -> Stamp {
        match (self.bases[cell / PAGE], self.offsets[cell / PAGE][cell % PAGE]) {
            (base, _) if base & WIDE != 0 => self.wide[base as usize / 2][cell % PAGE],
            (_, 0) => 0,
            (base, offset) => base + Stamp::from(offset),
        }
    }

    /// `time` is at most 1 before any earlier one. Times before `oldest`, which is at least 2, need not be kept.
    fn set(&mut self, cell: usize, time: Stamp, oldest: Stamp) {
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

    fn rebase(&mut self, page: usize, times: [Stamp; PAGE]) {
        let first = times.into_iter().filter(|&time| time != 0).min().expect("the time that was just set");
        let base = (first & !WIDE) - 2;
        let offsets = times.map(|time| time.saturating_sub(base));
        if offsets.iter().all(|&offset| offset <= u8::MAX.into()) {
            (self.bases[page], self.offsets[page]) = (base, offsets.map(|offset| offset as u8));
        } else {
            self.bases[page] = (self.wide.len() * 2) as Stamp | WIDE;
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
                now += 2 * (ticks + Stamp::from(starts_loop));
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
            (0..CELLS).for_each(|cell| packed.set(cell, start + 2 * cell as Stamp + 1, start));
        }
        assert_eq!(packed.wide.len(), 0);
    }
}
