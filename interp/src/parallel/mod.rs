//! Parallel loops. The memory decides how their iterations run: one after the other under the eye of the
//! race detector, or on threads. Either way their values are combined afterwards, in order.

mod forall;
mod omp;
mod reduction;

use loopcheck_ir::dialect::affine::{AffineParallel, GroupedBounds};
use loopcheck_ir::dialect::arith::IntBinary;
use loopcheck_ir::dialect::scf::ScfParallel;
use loopcheck_ir::{BlockId, OpId, ValueId};

pub(crate) use self::reduction::{Combiner, recognise_combiner};
use crate::fault::Fallible;
use crate::machine::Machine;
use crate::memory::Memory;
use crate::registers::{Object, Objects};
use crate::scalar::Num;
use crate::shape::{Dims, element_count, index_at};
use crate::{Resource, Scalar, Ub};

/// The iterations of a loop with several induction variables, numbered in row-major order.
struct Space {
    lower: Dims,
    steps: Dims,
    trips: Dims,
    count: usize,
}

impl Space {
    fn new(lower: Dims, upper: &[i64], steps: Dims) -> Fallible<Self> {
        let mut trips = Dims::new();
        for ((&lower, &upper), &step) in lower.iter().zip(upper).zip(&steps) {
            // As in the nest of loops that this stands for, an empty dimension hides the steps of those after it.
            if step <= 0 && !trips.contains(&0) {
                return Err(Ub::NonPositiveStep(step).into());
            }
            let count = if lower < upper && step > 0 { upper.abs_diff(lower).div_ceil(step as u64) } else { 0 };
            trips.push(i64::try_from(count).map_err(|_| Resource::Fuel)?);
        }
        Ok(Self { count: element_count(&trips).map_err(|_| Resource::Fuel)?, lower, steps, trips })
    }

    fn point(&self, number: usize) -> Dims {
        let mut point = index_at(&self.trips, number);
        for (dimension, at) in point.iter_mut().enumerate() {
            *at = self.lower[dimension].wrapping_add(at.wrapping_mul(self.steps[dimension]));
        }
        point
    }
}

impl<'p, M: Memory> Machine<'p, M> {
    /// Runs `task` for each number below `count`, in no order. Each takes at least one unit of fuel.
    pub fn in_parallel<T: Send>(
        &mut self,
        count: usize,
        task: impl Fn(&mut Self, usize) -> Fallible<T> + Sync,
    ) -> Fallible<Vec<T>> {
        if count as u64 > self.trail.fuel.max(0) as u64 {
            return Err(Resource::Fuel.into());
        }
        let results = count.saturating_mul(size_of::<T>()) / size_of::<u64>();
        self.reserve(results)?;
        let outer = self.unordered;
        self.parallel_runs += u32::from(outer.is_none());
        self.unordered = outer.or(Some(self.parallel_runs));
        let done = M::fork_join(self, count, task)?;
        self.unordered = outer;
        self.live_cells = self.live_cells.saturating_sub(results);
        Ok(done)
    }

    fn set_point(&mut self, ivs: &[ValueId], space: &Space, number: usize) {
        ivs.iter().zip(space.point(number)).for_each(|(&iv, at)| self.set_scalar(iv, Scalar::index(at)));
    }

    /// Runs `body` at each point, and returns per operand of its terminator the values that it had.
    fn gather_yields(&mut self, body: BlockId, space: &Space) -> Fallible<Vec<Vec<Object>>> {
        let module = self.module;
        let yielded = module.operands(module.last_op(body).expect("a verified body has a terminator"));
        let run = |machine: &mut Self, number| {
            machine.set_point(module.arguments(body), space, number);
            machine.run_region(body)
        };
        if yielded.is_empty() {
            self.in_parallel(space.count, |machine, number| run(machine, number).map(drop))?;
            return Ok(Vec::new());
        }
        if let &[only] = yielded {
            return Ok(vec![
                self.in_parallel(space.count, |machine, number| run(machine, number).map(|_| machine.get(only)))?,
            ]);
        }
        let rows = self.in_parallel(space.count, |machine, number| {
            run(machine, number)?;
            Ok(yielded.iter().map(|&value| machine.get(value)).collect::<Objects>())
        })?;
        Ok((0..yielded.len()).map(|column| rows.iter().map(|row| row[column].clone()).collect()).collect())
    }

    pub fn affine_parallel(&mut self, op: OpId) -> Fallible {
        let (module, parallel) = (self.module, AffineParallel(op));
        let bounds = |bounds: GroupedBounds, pick, role| -> Fallible<Dims> {
            bounds.groups().map(|group| self.extreme(group, bounds.applied, pick)?.decisive(role)).collect()
        };
        let lower = bounds(parallel.lower_bounds(module), IntBinary::MaxSI, "a lower bound")?;
        let upper = bounds(parallel.upper_bounds(module), IntBinary::MinSI, "an upper bound")?;
        let columns =
            self.gather_yields(module.body(op), &Space::new(lower, &upper, parallel.steps(module).into())?)?;
        for ((mut values, kind), &result) in
            columns.into_iter().zip(parallel.reductions(module)).zip(module.results(op))
        {
            let ty = module.type_of(result);
            let num = Num::within(ty)?;
            if kind.combiner().is_some() || values.len() != 1 {
                let identity = self.filled(ty.shape().unwrap_or(&[]), num.identity(kind))?;
                self.set_array(result, identity)?;
                // `assign` has no result unless there is exactly one trip.
                values.truncate(if kind.combiner().is_some() { usize::MAX } else { 0 });
                values.insert(0, self.get(result));
            }
            let total = self.reduce(&values, &Combiner::Kind(kind, num))?;
            self.set(result, total);
        }
        Ok(())
    }

    pub fn scf_parallel(&mut self, op: OpId) -> Fallible {
        let (module, parallel) = (self.module, ScfParallel(op));
        let lower = self.decisive(parallel.lower_bounds(module), "a lower bound")?;
        let upper = self.decisive(parallel.upper_bounds(module), "an upper bound")?;
        let space = Space::new(lower, &upper, self.decisive(parallel.steps(module), "a step")?)?;
        let reduce = module.last_op(module.body(op)).expect("a verified body has a terminator");
        for (number, mut values) in self.gather_yields(module.body(op), &space)?.into_iter().enumerate() {
            values.insert(0, self.get(parallel.inits(module)[number]));
            let combiner = module.entry_block(reduce, number).expect("a verified scf.reduce has a region per operand");
            let total = self.reduce(&values, &Combiner::Region(combiner))?;
            self.set(module.results(op)[number], total);
        }
        Ok(())
    }
}
