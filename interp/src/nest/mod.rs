//! Runs a nest of loops many points at a time. Structured ops and perfectly nested loops share this form.
//!
//! All subscripts are checked once, before the first point. Each value of the body then gets a *column* with a scalar
//! for each point of a tile, and each op of the body runs on whole columns. The outputs are stored only when all points
//! are done. So a nest reports no errors: if anything is wrong, the plain path runs from the start and reports it.

mod bounds;
mod buffers;
mod builder;
mod columns;
mod form;
mod loops;
mod places;
mod structured;
mod tiling;
mod workspace;

use loopcheck_ir::OpId;

pub(crate) use self::bounds::inner_loop;
use self::columns::{Columns, Inputs};
pub(crate) use self::form::Nest;
use self::form::Operand;
use self::places::Places;
use self::tiling::Tiling;
use self::workspace::Workspace;
pub(crate) use self::workspace::Workspaces;
use crate::code::Paths;
use crate::machine::Machine;
use crate::memory::Memory;
use crate::shape::Dims;
use crate::{Reach, Unspecified};

/// `for` loops with fewer ops in all are faster one iteration at a time.
const LEAST_LOOP_FUEL: u64 = 256;

/// So are loops that carry values through several ops, if fewer elements than this share each step.
const LEAST_LOOP_WIDTH: usize = 8;

/// After a nest of `for` loops was refused, this many of its executions do not try again.
const SKIPS: u32 = 32;

/// A workspace is kept for the next execution if the outputs have at most this many elements.
const KEPT_ELEMENTS: usize = 1 << 14;
const KEPT_WORKSPACES: usize = 256;

/// The effort of starting a nest, and of one scalar in a column that has no kernel.
const START_EFFORT: u64 = 100;
const SLOW_LANE_EFFORT: u64 = 5;

impl Nest {
    fn is_of_loops(&self) -> bool {
        self.levels.iter().any(|level| level.body.is_some())
    }

    /// The number of points, and the fuel that the plain path takes.
    fn work(&self, sizes: &[i64]) -> Option<(u64, u64)> {
        let (mut points, mut fuel) = (1u64, self.fuel);
        for (level, &size) in self.levels.iter().zip(sizes) {
            points = points.checked_mul(size as u64)?;
            fuel = fuel.checked_add(points.checked_mul(level.fuel)?)?;
        }
        Some((points, fuel.checked_add(points.checked_mul(self.fuel_per_point)?)?))
    }
}

impl<M: Memory> Machine<'_, M> {
    /// Runs the nest of `op`, for which `paid` fuel has been charged. If it returns `None`, nothing has been written.
    pub fn run_nest(&mut self, op: OpId, nest: &Nest, paid: u64) -> Option<()> {
        if self.workspaces.len() > KEPT_WORKSPACES {
            self.workspaces.clear();
        }
        let kept = self.workspaces.entry(op).or_default();
        if let Some(workspace) = kept.as_mut().filter(|workspace| workspace.skips > 0) {
            workspace.skips -= 1;
            return None;
        }
        let mut workspace = kept.take().unwrap_or_else(|| Workspace::new(nest));
        let outcome = self.run_in(&mut workspace, nest, paid);
        if outcome.is_none() || workspace.tiling.as_ref().is_some_and(|tiling| tiling.elements <= KEPT_ELEMENTS) {
            self.workspaces.insert(op, Some(workspace));
        }
        outcome
    }

    fn run_in(&mut self, workspace: &mut Workspace, nest: &Nest, paid: u64) -> Option<()> {
        let Workspace { places, tiling, columns, skips } = workspace;
        places.measure(nest, &self.frame)?;
        let (points, fuel) = nest.work(places.sizes())?;
        let is_optional = nest.is_of_loops() && self.code.paths != Paths::Eager;
        (!is_optional || fuel >= LEAST_LOOP_FUEL).then_some(())?;
        *skips = if is_optional { SKIPS } else { 0 };
        let effort = points.saturating_mul(nest.slow_columns * SLOW_LANE_EFFORT);
        self.progress.fuel.affords_at_once(fuel - paid, effort).then_some(())?;
        places.locate(nest, &self.frame)?;
        if !tiling.as_ref().is_some_and(|tiling| tiling.fits(nest, places)) {
            *tiling = Tiling::new(nest, places);
        }
        let tiling = tiling.as_ref()?;
        let is_narrow = tiling.has_reductions() && !tiling.folds && tiling.elements < LEAST_LOOP_WIDTH;
        (!(is_optional && is_narrow) && self.can_hold_results(nest, tiling)).then_some(())?;
        let mut memory = self.memory.as_checked();
        if nest.has_buffers() {
            // Inside other parallel work, the history of each cell would have to name the task that accessed it.
            (!nest.has_parallel_loop || !memory.as_ref()?.is_parallel()).then_some(())?;
            nest.check_buffers(places, tiling, &self.frame, memory.as_mut()?)?;
        }
        let inputs =
            Inputs { nest, places, frame: &self.frame, memory: memory.as_deref(), cancelled: self.options.cancelled() };
        columns.compute(&inputs, tiling, &mut self.progress.arithmetic)?;

        *skips = 0;
        self.store_results(nest, places, tiling, columns);
        self.progress.fuel.spend_at_once(fuel - paid, effort);
        self.progress.extra_effort += START_EFFORT;
        self.record_nest(nest, places.sizes(), points);
        Some(())
    }

    /// Whether each tensor or vector among the outputs is written whole, and is within the memory limit.
    fn can_hold_results(&self, nest: &Nest, tiling: &Tiling) -> bool {
        nest.outputs.iter().all(|output| match nest.accesses[output.access].operand {
            Operand::Array(reg) => self.frame.array(reg).data.len() == tiling.elements,
            Operand::New => tiling.elements <= self.max_array_elements(),
            _ => true,
        })
    }

    fn store_results(&mut self, nest: &Nest, places: &Places, tiling: &Tiling, columns: &mut Columns) {
        for ((output, values), scatter) in nest.outputs.iter().zip(&mut columns.results).zip(&tiling.scatters) {
            let (positions, result) = (&places.accesses[output.access], output.result.unwrap_or_default());
            let shape: Dims = match nest.accesses[output.access].operand {
                Operand::Buffer(reg) => {
                    let memory = self.memory.as_checked().expect("the memory that was checked");
                    memory.store_cells(&self.frame.views[reg as usize], positions.first as usize, values, scatter);
                    continue;
                }
                Operand::Scalar(_) | Operand::Constant(_) => {
                    self.frame.scalars[result as usize] = values.get(0);
                    continue;
                }
                Operand::Array(reg) => Dims::from_slice(&self.frame.array(reg).shape),
                Operand::New => Dims::from_slice(places.sizes()),
            };
            let mut array = self.frame.take_to_overwrite(result, &shape, values.num());
            if scatter.is_consecutive() {
                std::mem::swap(&mut array.data, values);
            } else {
                array.data.reset(tiling.elements);
                array.data.copy(positions.first as usize, values, 0, scatter);
            }
            self.frame.arrays[result as usize] = Some(array.shareable());
        }
    }

    /// Records what the plain path would have.
    fn record_nest(&mut self, nest: &Nest, sizes: &[i64], points: u64) {
        let sequential = nest.levels.iter().zip(sizes).filter(|&(level, &size)| size > 1 && !level.must_be_parallel);
        if nest.order_may_matter && sequential.count() > 1 {
            self.note_unspecified(Unspecified::ReductionOrder);
        }
        let reached = &mut self.progress.reached;
        if reached.is_empty() {
            return;
        }
        let mut is_repeated = false;
        for (level, &size) in nest.levels.iter().zip(sizes) {
            is_repeated |= size > 1;
            if let Some(known) = level.body.map(|body| &mut reached[body.index()]) {
                known.enter(if level.must_be_parallel { is_repeated || *known != Reach::Never } else { size > 1 });
            }
        }
        if let Some(payload) = nest.payload.map(|payload| &mut reached[payload.index()]) {
            payload.enter(points > 1 || *payload != Reach::Never);
        }
    }
}
