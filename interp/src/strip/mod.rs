//! Runs a long innermost loop in strips of iterations, each instruction on a whole strip at once where that is safe.
//!
//! Bounds are checked once for the loop, and no value carries flags. A strip has three phases: what depends on no
//! earlier iteration runs first, on all lanes; then each recurrence, lane by lane; then the stores that nothing in the strip
//! reads back. Only the first phase can fail, and it changes nothing. So wherever a check does not come out clean, the
//! loop simply goes on in `dispatch` from the start of that strip, and any report comes from there.

mod lanes;
mod plan;
mod schedule;
mod steps;

use std::cell::RefCell;

use smallvec::SmallVec;

use self::lanes::{Columns, LANES};
use self::schedule::{Role, Schedule, Stage};
pub(crate) use self::steps::Strip;
use self::steps::{Access, Work};
use crate::Scalar;
use crate::code::Loop;
use crate::machine::Frame;
use crate::memory::{Checked, Run};

/// With fewer trips, setting up costs more than it saves.
pub(crate) const LEAST_TRIPS: u64 = 16;

thread_local! {
    static COLUMNS: RefCell<Columns> = RefCell::new(Columns::new());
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
        let roles = self.roles(&runs, trips);
        let (usual_roles, usual) = self.usual.get_or_init(|| (roles.clone(), self.schedule(&roles)));
        let schedule = if *usual_roles == roles { usual.as_ref()? } else { &self.schedule(&roles)? };

        let mut done = 0;
        while done < trips {
            let lanes = LANES.min((trips - done) as usize);
            if self.uses_iv {
                (done..).zip(&mut columns[Self::IV][..lanes]).for_each(|(trip, lane)| *lane = iv(trip));
            }
            if schedule.run(&runs, &roles, memory, columns, lanes).is_none() {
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
    fn run(
        &self,
        runs: &[Run],
        roles: &[Role],
        memory: &mut Checked,
        columns: &mut Columns,
        lanes: usize,
    ) -> Option<()> {
        for step in &self.wide {
            let Work::Load(number) = step.work else {
                columns.compute(step, lanes)?;
                continue;
            };
            let (run, is_free) = (runs[usize::from(number)], roles[usize::from(number)] == Role::Free);
            memory.clear_for_loading(run, lanes)?;
            memory.load_run(run, &mut columns[step.to][..if is_free { lanes } else { 1 }]);
        }
        let serial = self.stages.iter().flat_map(|it| if let Stage::Serial(steps) = it { &steps[..] } else { &[] });
        for step in serial.chain(&self.stores) {
            match step.work {
                Work::Load(number) => memory.clear_for_loading(runs[usize::from(number)], lanes)?,
                Work::Store(number) => memory.clear_for_storing(runs[usize::from(number)], lanes)?,
                _ => {}
            }
        }
        for stage in &self.stages {
            match stage {
                Stage::Wide(step) => columns.compute(step, lanes).expect("a step that cannot fail"),
                Stage::Chain { steps, carried } => columns.run_chain(steps, *carried, lanes),
                Stage::Serial(steps) => columns.run_serially(steps, runs, memory, lanes),
            }
        }
        for step in &self.stores {
            if let Work::Store(number) = step.work {
                memory.store_run(runs[usize::from(number)], &columns[step.operands[0]][..lanes]);
            }
        }
        Some(())
    }
}
