//! Runs `affine.parallel` and `scf.parallel`, and has the code that all parallel loops share.
//!
//! The memory decides how iterations run: sequentially with race detection, or on threads. In both cases the values of
//! a reduction are combined in iteration order.

mod forall;
mod omp;
mod reduction;

use loopcheck_ir::dialect::affine::{AffineParallel, GroupedBounds};
use loopcheck_ir::dialect::arith::IntBinary;
use loopcheck_ir::dialect::scf::ScfParallel;
use loopcheck_ir::{BlockId, OpId, OpKind, ValueId};

use self::reduction::Reduction;
pub(crate) use self::reduction::{Combiner, captured_values, is_pure, recognise_combiner};
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::{Memory, Order};
use crate::nest::Nest;
use crate::registers::{Object, Objects};
use crate::scalar::ScalarType;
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
            // In the equivalent loop nest, the loops inside an empty one never start, so their steps are not checked.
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
    /// Runs `task` for each number below `count`, as concurrent tasks, and passes the results to `take` in order. Each
    /// task costs at least one unit of fuel, so a count above the remaining fuel fails at once.
    fn for_each_task<T: Send>(
        &mut self,
        count: usize,
        task: impl Fn(&mut Self, usize) -> Fallible<T> + Sync,
        take: impl FnMut(&mut Self, T) -> Fallible,
    ) -> Fallible {
        if count as u64 > self.progress.fuel.left.max(0) as u64 {
            return Err(Resource::Fuel.into());
        }
        let outer = self.begin_unordered();
        M::fork_join(self, count, task, take)?;
        self.unordered = outer;
        Ok(())
    }

    /// As [`Self::for_each_task`], but on this thread in every backend, so that the tasks may share state.
    pub fn for_each_task_in_order(
        &mut self,
        count: usize,
        mut task: impl FnMut(&mut Self, usize) -> Fallible,
    ) -> Fallible {
        let outer = self.begin_unordered();
        self.memory.order().into_iter().for_each(Order::fork);
        for number in 0..count {
            self.memory.order().map_or(Ok(()), Order::next_task)?;
            task(self, number)?;
        }
        self.memory.order().into_iter().for_each(Order::join);
        self.unordered = outer;
        Ok(())
    }

    /// Marks the prints from here on as unordered, and returns the mark to restore afterwards.
    pub fn begin_unordered(&mut self) -> Option<u32> {
        let outer = self.unordered;
        self.parallel_runs += u32::from(outer.is_none());
        self.unordered = outer.or(Some(self.parallel_runs));
        outer
    }

    /// As [`Self::for_each_task`], and keeps the results.
    pub fn in_parallel<T: Send>(
        &mut self,
        count: usize,
        task: impl Fn(&mut Self, usize) -> Fallible<T> + Sync,
    ) -> Fallible<Vec<T>> {
        let (room, mut results) = (count.saturating_mul(size_of::<T>()) / size_of::<u64>(), Vec::new());
        self.reserve(room)?;
        self.for_each_task(count, task, |_, result| {
            results.push(result);
            Ok(())
        })?;
        self.live_cells = self.live_cells.saturating_sub(room);
        Ok(results)
    }

    fn set_point(&mut self, ivs: &[ValueId], space: &Space, number: usize) {
        ivs.iter().zip(space.point(number)).for_each(|(&iv, at)| self.set_scalar(iv, Scalar::index(at)));
    }

    /// Runs the parallel loop at the frame's `pc` as a nest, if it has one and `count` iterations make that worth trying.
    fn run_parallel_nest(&mut self, count: usize) -> Option<()> {
        let (function, op) = (self.frame.function, self.frame.op());
        // A parallel loop is not tried again part-way, so it is taken to have another as long inside it.
        self.is_worth_planning((count as u64).saturating_pow(2)).then_some(())?;
        let nest = function.parallel_nests.get(&op)?.get_or_init(|| Nest::of_loop(self.code, op, None).map(Box::new));
        self.run_nest(op, nest.as_ref()?, 0)
    }

    /// Runs `body` at each point, and adds each operand of its terminator to its reduction.
    fn run_reducing(&mut self, body: BlockId, space: &Space, reductions: &mut [Reduction]) -> Fallible {
        let module = self.module;
        let yielded = module.operands(module.last_op(body).expect("a verified body has a terminator"));
        let run = |machine: &mut Self, number| {
            machine.set_point(module.arguments(body), space, number);
            machine.run_region(body).map(drop)
        };
        if yielded.is_empty() {
            if self.run_parallel_nest(space.count).is_some() {
                return Ok(());
            }
            return self.for_each_task(space.count, run, |_, ()| Ok(()));
        }
        let kept = reductions.iter().filter(|reduction| reduction.keeps_values).count();
        let room = space.count.saturating_mul(kept * size_of::<Object>()) / size_of::<u64>();
        self.reserve(room)?;
        self.for_each_task(
            space.count,
            |machine, number| run(machine, number).map(|()| yielded.iter().map(|&value| machine.get(value)).collect()),
            |machine, row: Objects| reductions.iter_mut().zip(row).try_for_each(|(it, value)| it.add(machine, value)),
        )?;
        self.live_cells = self.live_cells.saturating_sub(room);
        Ok(())
    }

    pub fn affine_parallel(&mut self, op: OpId) -> Fallible {
        let (module, parallel) = (self.module, AffineParallel(op));
        let bounds = |bounds: GroupedBounds, pick, role| -> Fallible<Dims> {
            bounds.groups().map(|group| self.min_or_max(group, bounds.applied, pick)?.defined_int(role)).collect()
        };
        let lower = bounds(parallel.lower_bounds(module), IntBinary::MaxSI, "a lower bound")?;
        let upper = bounds(parallel.upper_bounds(module), IntBinary::MinSI, "an upper bound")?;
        let space = Space::new(lower, &upper, parallel.steps(module).into())?;
        let mut reductions = Vec::new();
        for (kind, &result) in parallel.reductions(module).into_iter().zip(module.results(op)) {
            let ty = module.type_of(result);
            let num = ScalarType::within(ty)?;
            let identity = self.filled(ty.shape().unwrap_or(&[]), num, num.identity(kind))?;
            self.set_array(result, identity)?;
            reductions.push(Reduction::new(module, Combiner::Kind(kind, num), self.get(result)));
        }
        self.run_reducing(module.body(op), &space, &mut reductions)?;
        self.set_totals(op, reductions)
    }

    fn set_totals(&mut self, op: OpId, reductions: Vec<Reduction>) -> Fallible {
        for (reduction, &result) in reductions.into_iter().zip(self.module.results(op)) {
            let total = reduction.total(self)?;
            self.set(result, total);
        }
        Ok(())
    }

    pub fn scf_parallel(&mut self, op: OpId) -> Fallible {
        let (module, parallel) = (self.module, ScfParallel(op));
        let lower = self.defined_ints(parallel.lower_bounds(module), "a lower bound")?;
        let upper = self.defined_ints(parallel.upper_bounds(module), "an upper bound")?;
        let space = Space::new(lower, &upper, self.defined_ints(parallel.steps(module), "a step")?)?;
        let reduce = module.last_op(module.body(op)).expect("a verified body has a terminator");
        // Partial results may be combined outside any iteration, where a value of the body has no meaning.
        let is_constant = |value| {
            module.type_of(value).is_scalar()
                && module.defining_op(value).is_some_and(|op| module.kind(op) == OpKind::Constant)
        };
        let varies = |&value: &ValueId| module.defined_inside(value, op) && !is_constant(value);
        if space.count > 1 && !module.results(op).is_empty() && captured_values(module, reduce).iter().any(varies) {
            return Err(unsupported("a reduction whose combiner uses a value of the current iteration"));
        }
        let reduction = |(number, &init)| {
            let combiner = module.entry_block(reduce, number).expect("a verified scf.reduce has a region per operand");
            Reduction::new(module, Combiner::Region(combiner), self.get(init))
        };
        let mut reductions: Vec<_> = parallel.inits(module).iter().enumerate().map(reduction).collect();
        self.run_reducing(module.body(op), &space, &mut reductions)?;
        self.set_totals(op, reductions)
    }
}
