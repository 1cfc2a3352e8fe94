//! Runs a long innermost loop in strips of iterations, each instruction on a whole strip at once where that is safe.
//!
//! Bounds are checked once for the loop, and no value carries flags. A strip has three phases: what depends on no
//! earlier iteration runs first, on all lanes; then the rest, lane by lane; then the stores that nothing in the strip
//! reads back. Only the first phase can fail, and it changes nothing. So wherever a check does not come out clean, the
//! loop simply goes on in `dispatch` from the start of that strip, and any report comes from there.

mod lanes;
mod plan;

use std::cell::RefCell;

use smallvec::SmallVec;

use self::lanes::{Columns, LANES};
pub(crate) use self::plan::Strip;
use self::plan::{Access, Step, Work};
use crate::Scalar;
use crate::code::Loop;
use crate::machine::Frame;
use crate::memory::{Checked, Run};

/// With fewer trips, setting up costs more than it saves.
pub(crate) const LEAST_TRIPS: u64 = 16;

thread_local! {
    static COLUMNS: RefCell<Columns> = RefCell::new(Columns::new());
}

/// The steps of each phase.
#[derive(Default)]
struct Schedule {
    wide: SmallVec<[Step; 16]>,
    serial: SmallVec<[Step; 16]>,
    stores: SmallVec<[Step; 4]>,
}

/// The cells that an access touches in `trips` iterations, given its subscripts in the first, second and last of them.
fn locate(access: &Access, frame: &Frame, columns: &Columns, trips: i64) -> Option<Run> {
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
    Run::new(view, first, stride, trips)
}

impl Strip {
    /// `None` if a step that can fail would have to run lane by lane.
    fn schedule(&self, runs: &[Run], trips: i64) -> Option<Schedule> {
        // An access may leave its place in the loop if it meets others only within one iteration, and then moves
        // away from them: a load before all that follow it, a store after all that precede it.
        let is_free = |number: usize| {
            let is_store = self.accesses[number].is_store;
            let others =
                (0..runs.len()).filter(|&other| other != number && (is_store || self.accesses[other].is_store));
            let mut met = others.filter(|&other| runs[number].may_meet(runs[other], trips));
            met.all(|other| runs[other] == runs[number] && runs[number].stride != 0 && (other < number) == is_store)
        };
        let mut schedule = Schedule::default();
        let mut is_serial = self.carried.iter().fold(0u128, |all, &(_, column)| all | 1 << column);
        for &step in &self.steps {
            match step.work {
                Work::Load(number) if is_free(number.into()) => schedule.wide.push(step),
                Work::Store(number) if is_free(number.into()) => schedule.stores.push(step),
                Work::Load(_) | Work::Store(_) | Work::Carry => {
                    is_serial |= 1 << step.to;
                    schedule.serial.push(step);
                }
                _ if step.operands.iter().all(|column| is_serial >> column & 1 == 0) => schedule.wide.push(step),
                work if work.can_fail() => return None,
                _ => {
                    is_serial |= 1 << step.to;
                    schedule.serial.push(step);
                }
            }
        }
        Some(schedule)
    }

    /// Runs as many trips as it safely can, but never the last, whose end has checks of its own. The first has been
    /// paid for; afterwards, so has the one that the frame stands at.
    pub fn run(&self, bounds: Loop, frame: &mut Frame, memory: &mut Checked, fuel: &mut i64) {
        let [first, upper, step] =
            [bounds.iv, bounds.upper, bounds.step].map(|reg| frame.scalars[reg as usize].signed());
        let trips = ((upper.abs_diff(first) - 1) / step as u64).min(*fuel as u64 / u64::from(bounds.cost)) as i64;
        let done = COLUMNS.with_borrow_mut(|columns| self.run_trips(frame, memory, columns, [first, step, trips]));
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
        let located =
            |access| locate(access, frame, columns, trips).filter(|run| memory.holds(run, trips, access.is_store));
        let mut runs: SmallVec<[Run; 8]> = self.accesses.iter().map(located).collect::<Option<_>>()?;
        let schedule = self.schedule(&runs, trips)?;

        let mut done = 0;
        while done < trips {
            let lanes = LANES.min((trips - done) as usize);
            if self.uses_iv {
                (done..).zip(&mut columns[Self::IV][..lanes]).for_each(|(trip, lane)| *lane = iv(trip));
            }
            if schedule.run(&runs, memory, columns, lanes).is_none() {
                break;
            }
            self.carried.iter().for_each(|&(_, column)| columns[column][0] = columns[column][lanes]);
            runs.iter_mut().for_each(|run| run.advance(lanes));
            done += lanes as i64;
        }
        for &(reg, column) in &self.carried {
            frame.scalars[reg as usize] = Scalar::from_bits(columns[column][0]);
        }
        Some(done)
    }
}

impl Schedule {
    fn run(&self, runs: &[Run], memory: &mut Checked, columns: &mut Columns, lanes: usize) -> Option<()> {
        for step in &self.wide {
            match step.work {
                Work::Load(number) => memory.load_run(runs[usize::from(number)], &mut columns[step.to][..lanes])?,
                _ => columns.compute(step, lanes)?,
            }
        }
        for step in self.serial.iter().chain(&self.stores) {
            match step.work {
                Work::Load(number) => memory.clear_for_loading(runs[usize::from(number)], lanes)?,
                Work::Store(number) => memory.clear_for_storing(runs[usize::from(number)], lanes)?,
                _ => {}
            }
        }
        columns.run_serially(&self.serial, runs, memory, lanes);
        for step in &self.stores {
            if let Work::Store(number) = step.work {
                memory.store_run(runs[usize::from(number)], &columns[step.operands[0]][..lanes]);
            }
        }
        Some(())
    }
}
