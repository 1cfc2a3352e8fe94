//! Hands out the cases of one shard in batches.
//!
//! A survey that runs for a time first gives each pass one short turn. Then it favours the passes in which new groups
//! appear, over those whose cases mostly go to waste. It does so by choosing among numbered cases, never by changing
//! one.

use std::ops::Range;
use std::time::Duration;

use crate::cases::{BLOCK, Plan};
use crate::results::{Limit, Ranges, Shard};

/// The blocks of cases that belong to one pass of a survey. Any other campaign has a single lane.
#[derive(Clone)]
struct Lane {
    next_block: u64,
    /// The seconds spent on the lane, where those that brought a new group count less. The lowest goes next.
    weighted_time: f64,
    has_found: bool,
    has_had_turn: bool,
    /// How many cases would fill a turn, at the pace of the last one.
    fitting_cases: u64,
}

/// What a batch brought.
#[derive(Clone, Copy)]
pub(super) struct Yield {
    pub cases: u64,
    pub took: Duration,
    pub has_found: bool,
    /// Whether nearly all its cases were left alone or not judged.
    pub is_wasted: bool,
}

/// The first turns of all lanes are meant to take this share of a survey's time, at this many seconds a case. They are
/// never so short that starting the tool takes all of it.
const FIRST_ROUND_SHARE: f64 = 0.3;
const SECONDS_PER_CASE: f64 = 0.006;
pub(super) const LEAST_TURN: u64 = 12;

/// A lane whose cases are quick takes further blocks, up to about this time and this many cases, so that they share
/// one start of the tool.
const FULL_TURN: Duration = Duration::from_millis(800);
const MOST_IN_A_TURN: u64 = 4 * BLOCK;

/// This is added to a lane's time while its batch runs, so that the next worker takes another lane.
const RUNNING_PENALTY: f64 = 1.0;

/// Which case stands at each position of a shard.
#[derive(Clone, Copy)]
pub(super) struct Numbering {
    shard: Shard,
    /// This many consecutive cases go to one shard.
    unit: u64,
}

impl Numbering {
    pub fn number(self, position: u64) -> u64 {
        (position / self.unit * self.shard.count + self.shard.index) * self.unit + position % self.unit
    }

    /// How many of the first `cases` are this shard's.
    fn share_of(self, cases: u64) -> u64 {
        let round = self.unit * self.shard.count;
        cases / round * self.unit + (cases % round).saturating_sub(self.shard.index * self.unit).min(self.unit)
    }
}

pub(super) struct Schedule {
    pub numbering: Numbering,
    /// The position after the last.
    pub end: u64,
    /// The size of a batch, and of the first one.
    sizes: (u64, u64),
    /// The most cases in the first turn of a lane.
    first_turn: u64,
    taken: Ranges,
    lanes: Vec<Lane>,
}

impl Schedule {
    pub fn new(plan: &Plan, shard: Shard, limit: Limit, jobs: usize, done: Ranges) -> Self {
        let (unit, sizes, lanes) = match plan {
            Plan::Survey(survey) => {
                (BLOCK, (BLOCK, BLOCK), if let Limit::Time(_) = limit { survey.lanes() } else { 1 })
            }
            Plan::Fixed(recipe) if !recipe.transform_ops().is_empty() => (1, (250, 250), 1),
            // The first batch is small, so that bad flags show early. Later ones are large, to hide the tool's
            // start-up.
            Plan::Fixed(recipe) if recipe.subject.as_tool().is_some() => (1, (1000, 250), 1),
            _ => (1, (128, 128), 1),
        };
        let numbering = Numbering { shard, unit };
        let end = numbering.share_of(if let Limit::Cases(cases) = limit { cases } else { u64::MAX / 2 });
        let first_turn = match limit {
            Limit::Time(time) if lanes > 1 => {
                let seconds = FIRST_ROUND_SHARE * time.as_secs_f64() * jobs as f64 / lanes as f64;
                ((seconds / SECONDS_PER_CASE) as u64).clamp(LEAST_TURN, BLOCK)
            }
            _ => u64::MAX,
        };
        let lane = |block: u64| {
            let has_had_turn = done.gap(block * sizes.0..block * sizes.0 + 1).is_none();
            Lane { next_block: block, weighted_time: 0.0, has_found: false, has_had_turn, fitting_cases: 0 }
        };
        let lanes = (0..lanes).map(lane).collect();
        Self { numbering, end, sizes, first_turn, taken: done, lanes }
    }

    pub fn is_in_first_round(&self) -> bool {
        self.lanes.iter().any(|lane| !lane.has_had_turn)
    }

    pub fn has_lanes(&self) -> bool {
        self.lanes.len() > 1
    }

    /// Takes the next batch: its lane, and its positions in the shard.
    pub fn claim(&mut self) -> Option<(usize, Range<u64>)> {
        let (stride, (size, first)) = (self.lanes.len() as u64, self.sizes);
        let (position, lane) = self.lanes.iter_mut().enumerate().min_by(|(_, a), (_, b)| {
            a.has_had_turn.cmp(&b.has_had_turn).then(a.weighted_time.total_cmp(&b.weighted_time))
        })?;
        loop {
            let start = Some(lane.next_block * size).filter(|&start| start < self.end)?;
            if let Some(mut gap) = self.taken.gap(start..self.end.min(start + size)) {
                gap.end = if gap.start < first { gap.end.min(first) } else { gap.end };
                if !std::mem::replace(&mut lane.has_had_turn, true) {
                    gap.end = gap.end.min(gap.start.saturating_add(self.first_turn));
                }
                self.taken.insert(gap.clone());
                lane.weighted_time += RUNNING_PENALTY;
                return Some((position, gap));
            }
            lane.next_block += stride;
        }
    }

    /// Takes the next blocks of `lane` too, for as long as they fit into its turn and `can_join` the one that is
    /// `claimed`. That function gets the numbers of two cases.
    pub fn extend(&mut self, lane: usize, claimed: Range<u64>, can_join: impl Fn(u64, u64) -> bool) -> Vec<Range<u64>> {
        let (stride, room) = (self.lanes.len() as u64 * BLOCK, self.lanes[lane].fitting_cases);
        let (first, mut cases) = (self.numbering.number(claimed.start), claimed.end - claimed.start);
        let (mut start, mut turn) = (claimed.start / BLOCK * BLOCK + stride, vec![claimed]);
        while self.has_lanes()
            && cases + BLOCK <= room
            && self.taken.gap(start..start + BLOCK) == Some(start..start + BLOCK)
            && can_join(first, self.numbering.number(start))
        {
            self.taken.insert(start..start + BLOCK);
            turn.push(start..start + BLOCK);
            (start, cases) = (start + stride, cases + BLOCK);
        }
        turn
    }

    pub fn finish_batch(&mut self, lane: usize, Yield { cases, took, has_found, is_wasted }: Yield) {
        let lane = &mut self.lanes[lane];
        lane.fitting_cases = ((cases as f64 * FULL_TURN.div_duration_f64(took)) as u64).min(MOST_IN_A_TURN);
        lane.has_found |= has_found;
        let rate = if has_found {
            0.25
        } else if is_wasted {
            4.0
        } else {
            1.0
        } * if lane.has_found { 0.7 } else { 1.0 };
        lane.weighted_time += rate * took.as_secs_f64() - RUNNING_PENALTY;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_split_the_cases_with_no_overlap() {
        for (unit, count, cases) in [(1, 3, 10), (250, 4, 1100), (250, 7, 300), (1, 5, 2)] {
            let numberings = (0..count).map(|index| Numbering { shard: Shard { index, count }, unit });
            let mut numbers: Vec<_> =
                numberings.flat_map(|it| (0..it.share_of(cases)).map(move |at| it.number(at))).collect();
            numbers.sort_unstable();
            assert_eq!(numbers, Vec::from_iter(0..cases));
        }
    }

    #[test]
    fn a_quick_lane_takes_its_next_blocks_for_as_long_as_they_can_join() {
        let plan = Plan::RandomPipelines(Vec::new());
        let mut schedule = Schedule::new(&plan, Shard::WHOLE, Limit::Time(Duration::MAX), 1, Ranges::default());
        let lane = |next_block| Lane { next_block, ..schedule.lanes[0].clone() };
        (schedule.lanes, schedule.sizes) = (vec![lane(0), lane(1)], (BLOCK, BLOCK));
        let mut turn = |took, last_to_join| {
            let (lane, claimed) = schedule.claim().unwrap();
            let blocks = schedule.extend(lane, claimed, |_, number| number <= last_to_join);
            schedule.finish_batch(lane, Yield { cases: BLOCK, took, has_found: false, is_wasted: false });
            Vec::from_iter(blocks.iter().map(|it| it.start))
        };
        let (quick, slow) = (FULL_TURN / 10, FULL_TURN);
        assert_eq!([turn(quick, u64::MAX), turn(slow, u64::MAX)], [[0], [100]]);
        assert_eq!(turn(quick, 400), [200, 400]);
        assert_eq!(turn(10 * slow, u64::MAX), [600, 800, 1000, 1200]);
        assert_eq!(turn(slow, u64::MAX), [300]);
    }

    #[test]
    fn a_resumed_schedule_hands_out_exactly_the_gaps() {
        let mut done = Ranges::default();
        [130..200, 0..100, 200..256, 300..301].into_iter().for_each(|range| done.insert(range));
        let mut schedule = Schedule::new(&Plan::RandomPipelines(Vec::new()), Shard::WHOLE, Limit::Cases(400), 1, done);
        let claimed: Vec<_> = std::iter::from_fn(|| schedule.claim()).map(|(_, range)| range).collect();
        assert_eq!(claimed, [100..128, 128..130, 256..300, 301..384, 384..400]);
    }
}
