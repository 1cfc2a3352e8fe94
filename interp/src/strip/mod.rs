//! Runs a long innermost loop faster by strip-mining it. Unlike a nest, it may have dependences between iterations.
//!
//! A *strip* is a batch of up to 128 consecutive iterations, and a *lane* is one iteration in it. Each value of the
//! loop body has a *column* with one entry for each lane. Where dependences allow it, an instruction runs on a whole
//! column at once. Bounds are checked once for the whole loop, and values carry no poison flags.
//!
//! A strip runs in three phases:
//! - the steps that depend on no earlier iteration, on all lanes at once;
//! - the recurrences, one lane at a time;
//! - the stores that no load in the strip reads.
//!
//! Only the first phase can fail, and it stores nothing. This module therefore reports no errors. If any check fails,
//! `dispatch` resumes the loop at the start of that strip and reports what it finds.

mod lanes;
mod plan;
mod schedule;
mod steps;

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};

use smallvec::SmallVec;

use self::lanes::{Columns, LANES};
use self::schedule::{Role, Schedule, Stage};
pub(crate) use self::steps::Strip;
use self::steps::{Access, StepOp};
use crate::Scalar;
use crate::code::Loop;
use crate::machine::Frame;
use crate::memory::{Checked, StridedRange};

thread_local! {
    static COLUMNS: RefCell<Columns> = RefCell::new(Columns::new());
}

/// The cells that an access touches in `trips` iterations. Lanes 0, 1 and 2 of `columns` must hold its subscripts in
/// the first, second and last iteration. Returns `None` if a subscript is out of bounds or not linear.
fn locate(access: &Access, frame: &Frame, columns: &Columns, trips: i64) -> Option<StridedRange> {
    let view = &frame.views[access.view as usize];
    let (mut first, mut stride) = (view.offset, 0i64);
    for (&(column, plus), dimension) in access.subscripts.iter().zip(&view.dimensions) {
        let [start, next, last] = [0, 1, 2].map(|lane| (columns[column][lane] as i64).wrapping_add(plus.into()));
        let step = next.checked_sub(start)?;
        let is_inside = |at: i64| (0..dimension.size).contains(&at);
        (is_inside(start) && is_inside(last) && step.checked_mul(trips - 1)? == last - start).then_some(())?;
        first = first.checked_add(start.checked_mul(dimension.stride)?)?;
        stride = stride.checked_add(step.checked_mul(dimension.stride)?)?;
    }
    StridedRange::new(view, first, stride, trips)
}

impl Strip {
    /// Runs as many iterations as it safely can, and advances the frame past them. It never runs the last one, which
    /// has to check the induction variable for overflow. Both before and after the call, the fuel for the frame's
    /// current iteration has been charged.
    pub fn run(&self, bounds: Loop, frame: &mut Frame, memory: &mut Checked, fuel: &mut i64, cancelled: &AtomicBool) {
        let [first, upper, step] =
            [bounds.iv, bounds.upper, bounds.step].map(|reg| frame.scalars[reg as usize].signed());
        let trips = ((upper.abs_diff(first) - 1) / step as u64).min(*fuel as u64 / u64::from(bounds.cost)) as i64;
        let done =
            COLUMNS.with_borrow_mut(|columns| self.run_trips(frame, memory, columns, [first, step, trips], cancelled));
        let done = done.unwrap_or(0);
        frame.scalars[bounds.iv as usize] = Scalar::index(first.wrapping_add(done.wrapping_mul(step)));
        *fuel -= done * i64::from(bounds.cost);
    }

    fn run_trips(
        &self,
        frame: &mut Frame,
        memory: &mut Checked,
        columns: &mut Columns,
        [first, step, trips]: [i64; 3],
        cancelled: &AtomicBool,
    ) -> Option<i64> {
        let iv = |trip: i64| first.wrapping_add(trip.wrapping_mul(step)) as u64;
        let plain = |reg| Some(frame.scalars[reg as usize]).filter(|value| value.tag == 0).map(Scalar::bits);
        (trips >= 2).then_some(())?;
        for &(reg, column, is_used_in_strips) in &self.inputs {
            columns[column][..if is_used_in_strips { LANES } else { 3 }].fill(plain(reg)?);
        }
        for &(reg, column) in &self.carried {
            columns[column][0] = plain(reg)?;
        }
        columns[Self::IV][..3].copy_from_slice(&[0, 1, trips - 1].map(iv));
        self.addressing.iter().try_for_each(|step| columns.compute(step, 3))?;
        let located = |access| {
            locate(access, frame, columns, trips).filter(|range| memory.is_accessible(range, trips, access.is_store))
        };
        let mut ranges: SmallVec<[StridedRange; 8]> = self.accesses.iter().map(located).collect::<Option<_>>()?;
        let roles = self.roles(&ranges, trips);
        let (cached_roles, cached_schedule) =
            self.cached_schedule.get_or_init(|| (roles.clone(), self.schedule(&roles)));
        let schedule = if *cached_roles == roles { cached_schedule.as_ref()? } else { &self.schedule(&roles)? };

        let mut done = 0;
        while done < trips && !cancelled.load(Ordering::Relaxed) {
            let lanes = LANES.min((trips - done) as usize);
            if self.uses_iv {
                (done..).zip(&mut columns[Self::IV][..lanes]).for_each(|(trip, lane)| *lane = iv(trip));
            }
            if schedule.run(&ranges, &roles, memory, columns, lanes).is_none() {
                break;
            }
            self.carried.iter().for_each(|&(_, column)| columns[column][0] = columns[column][lanes]);
            ranges.iter_mut().for_each(|range| range.advance(lanes));
            done += lanes as i64;
        }
        for &(reg, column) in &self.carried {
            frame.scalars[reg as usize] = Scalar::from_bits(columns[column][0]);
        }
        Some(done)
    }
}

impl Schedule {
    fn run(
        &self,
        ranges: &[StridedRange],
        roles: &[Role],
        memory: &mut Checked,
        columns: &mut Columns,
        lanes: usize,
    ) -> Option<()> {
        for step in &self.independent {
            let StepOp::Load(number) = step.work else {
                columns.compute(step, lanes)?;
                continue;
            };
            let (range, is_independent) =
                (ranges[usize::from(number)], roles[usize::from(number)] == Role::Independent);
            memory.check_loads(range, lanes)?;
            memory.load_range(range, &mut columns[step.to][..if is_independent { lanes } else { 1 }]);
        }
        let serial = self.stages.iter().flat_map(|it| if let Stage::Serial(steps) = it { &steps[..] } else { &[] });
        for step in serial.chain(&self.stores) {
            match step.work {
                StepOp::Load(number) => memory.check_loads(ranges[usize::from(number)], lanes)?,
                StepOp::Store(number) => memory.check_stores(ranges[usize::from(number)], lanes)?,
                _ => {}
            }
        }
        for stage in &self.stages {
            match stage {
                Stage::AllLanes(step) => columns.compute(step, lanes).expect("a step that cannot fail"),
                Stage::Chain { steps, carried } => columns.run_chain(steps, *carried, lanes),
                Stage::Serial(steps) => columns.run_serially(steps, ranges, memory, lanes),
            }
        }
        for step in &self.stores {
            if let StepOp::Store(number) = step.work {
                memory.store_range(ranges[usize::from(number)], &columns[step.operands[0]][..lanes]);
            }
        }
        Some(())
    }
}
