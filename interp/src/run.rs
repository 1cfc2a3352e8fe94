//! The outer loop of the interpreter.
//!
//! It alternates between the inner loop in `dispatch` and the single instructions that the inner loop cannot run:
//! batches of iterations, accesses that need a full check, and ops that run from the IR. It also enforces the limits on
//! fuel, memory and depth, and gives each fault its location.

use std::sync::atomic::Ordering;

use loopcheck_ir::{BlockId, OpId};

use crate::attributes::require_supported_attributes;
use crate::code::{Instr, Loop, Paths, ScalarAccess};
use crate::dispatch::cell;
use crate::fault::{Fallible, Fault, FaultKind, unsupported};
use crate::lower::{has_values, is_supported};
use crate::machine::{Fork, Machine, Progress};
use crate::memory::{Memory, Mode};
use crate::nest::Nest;
use crate::strip::Strip;
use crate::{Resource, Scalar, Stop, UbReport, Warning};

/// How deep ops that run their regions as subroutines may nest. Each level takes native stack.
const MAX_REGION_DEPTH: u32 = 200;

/// Roughly how many ops of the inner loop take as long as one op that runs from the IR, or one of its elements.
pub(crate) const SLOW_EFFORT: u64 = 10;

/// A loop is planned as a nest only once a run has executed this many ops, or is about to. A shorter run would not earn
/// back the time of planning.
const LEAST_OPS_FOR_NESTS: u64 = 20_000;

/// Why [`Machine::run`] returned. The frame's `pc` is at the terminator, or at the op that waits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Left,
    Waiting,
}

impl<'p, M: Memory> Machine<'p, M> {
    /// Runs until the frame that has `base` callers leaves its region or returns, or until a work item has to wait.
    pub fn run(&mut self, base: usize) -> Fallible<Exit> {
        loop {
            match self.dispatch(Some(base)).and_then(|()| self.step()) {
                Ok(Some(exit)) => return Ok(exit),
                Ok(None) => {}
                Err(fault) => return Err(self.locate(fault)),
            }
        }
    }

    /// Runs the instruction at which the inner loop stopped.
    fn step(&mut self) -> Fallible<Option<Exit>> {
        match self.frame.function.instrs[self.frame.pc] {
            Instr::Leave | Instr::Return(_) => return Ok(Some(Exit::Left)),
            Instr::Wait if self.work_item.is_some() => return Ok(Some(Exit::Waiting)),
            Instr::Join if self.is_at_end_of_arm() => return Ok(Some(Exit::Left)),
            Instr::Batch { bounds, number, .. } => self.run_batch(bounds, number),
            instr => self.rare_step(instr)?,
        }
        self.frame.pc += 1;
        Ok(None)
    }

    /// Whether to plan a nest for a loop that is about to execute at least `ops`.
    pub fn is_worth_planning(&self, ops: u64) -> bool {
        self.progress.fuel.ops_executed().saturating_add(ops) >= LEAST_OPS_FOR_NESTS || self.code.paths == Paths::Eager
    }

    /// Runs a loop that has just been entered as a nest, or else as many of its iterations as it can in strips.
    #[inline(never)]
    fn run_batch(&mut self, bounds: Loop, number: u32) {
        let (function, op, pc) = (self.frame.function, self.frame.op(), self.frame.pc);
        let plans = &function.loops[number as usize];
        let distance =
            self.frame.scalars[bounds.upper as usize].bits.wrapping_sub(self.frame.scalars[bounds.iv as usize].bits);
        if self.is_worth_planning(distance)
            && let Some(nest) = plans.nest.get_or_init(|| Nest::of_loop(self.code, op, Some(bounds)).map(Box::new))
            && self.run_nest(op, nest, bounds.cost.into()).is_some()
        {
            let exit = |instr: &Instr| if let Instr::Enter { exit, .. } = *instr { Some(exit as usize) } else { None };
            // The outer loop steps to the instruction after this one.
            self.frame.pc = function.instrs[..pc].iter().rev().find_map(exit).expect("the start of the loop") - 1;
        } else if plans.is_innermost
            && let Some(strip) = plans.strip.get_or_init(|| Strip::of(function, pc + 1, bounds.iv).map(Box::new))
            && let Some(memory) = self.memory.as_checked().filter(|_| !self.options.exact_floats)
        {
            strip.run(bounds, &mut self.frame, memory, &mut self.progress.fuel.left, self.options.cancelled());
        }
    }

    #[inline(never)]
    fn rare_step(&mut self, instr: Instr) -> Fallible {
        let (module, op) = (self.module, self.frame.op());
        self.progress.extra_effort += SLOW_EFFORT;
        match instr {
            Instr::Wait => return Err(unsupported(format!("{} outside a launch", module.kind(op).name()))),
            Instr::OpenScope(mark) => self.frame.scalars[mark as usize].bits = self.frame.stack_buffers.len() as u64,
            Instr::CloseScope(mark) => self.close_scope(self.frame.scalars[mark as usize].bits as usize)?,
            Instr::UnsupportedType => {
                let values = module.operands(op).iter().chain(module.results(op));
                let ty = values.map(|&value| module.type_of(value)).filter(|&ty| !is_supported(ty));
                let ty = ty.min_by_key(|&ty| has_values(ty)).expect("the lowering saw such a type");
                return Err(unsupported(format!("the type {ty} in {}", module.kind(op).name())));
            }
            Instr::UnsupportedAttribute(owner) => require_supported_attributes(module, owner)?,
            Instr::CheckPromises => self.check_promises(op)?,
            Instr::Split { condition, to } => self.split_at_branch(condition, to)?,
            Instr::Join => {}
            Instr::General | Instr::Extract { .. } | Instr::Insert { .. } => self.execute(op)?,
            _ => self.checked_access(op)?,
        }
        Ok(())
    }

    /// Runs a load or store that failed the inner loop's quick check. If the subscripts are in bounds, it goes straight
    /// to the cell. Otherwise the op runs from the IR, which reports the error.
    fn checked_access(&mut self, op: OpId) -> Fallible {
        let ScalarAccess { value, view, index, is_store } =
            self.frame.function.access(self.frame.pc).expect("the inner loop leaves no other instruction");
        let view = &self.frame.views[view as usize];
        let buffer = view.buffer;
        match cell(&self.frame.scalars, view, index).filter(|_| view.key == buffer.generation) {
            Some(cell) if is_store => self.store_cell(buffer, cell, self.frame.scalars[value as usize], Mode::Plain),
            Some(cell) => self.load_cell(buffer, cell, Mode::Plain).map(|it| self.frame.scalars[value as usize] = it),
            None => self.execute(op),
        }
    }

    /// Adds the location of the running op to a fault that has none.
    pub fn locate(&mut self, fault: Fault) -> Fault {
        let location = self.module.location(self.frame.op());
        match *fault.0 {
            FaultKind::Stop(stop) => stop,
            FaultKind::Ub(ub) => Stop::Ub(Box::new(UbReport { ub, site: self.site() })),
            FaultKind::Race(conflict) => {
                self.conflict = Some(conflict);
                self.race(conflict, self.site())
            }
            FaultKind::OrderDependent => Stop::OrderDependent(Box::new(self.site())),
            FaultKind::DependsOnData(value, role) => self.stop_at_obstacle(value, role),
            FaultKind::Unsupported(what) => Stop::Unsupported(what, location),
            FaultKind::OutOf(resource) => Stop::OutOf(resource, location),
        }
        .into()
    }

    /// Releases the frame's stack buffers, except for the oldest `kept`.
    pub fn close_scope(&mut self, kept: usize) -> Fallible {
        while self.frame.stack_buffers.len() > kept {
            let buffer = self.frame.stack_buffers.pop().expect("more than none");
            self.release(buffer)?;
        }
        Ok(())
    }

    pub fn can_enter_region(&self) -> bool {
        self.region_depth < MAX_REGION_DEPTH
    }

    /// Runs the region that starts with `block`, whose arguments have been set, and returns its terminator.
    pub fn run_region(&mut self, block: BlockId) -> Fallible<OpId> {
        self.progress.extra_effort += SLOW_EFFORT;
        if !self.can_enter_region() {
            return Err(Resource::CallDepth.into());
        }
        let (caller, kept) = (self.frame.pc, self.frame.stack_buffers.len());
        self.frame.pc = self.code.entries[block.index()] as usize;
        self.region_depth += 1;
        if self.run(self.callers.len())? == Exit::Waiting {
            let waiting = self.module.kind(self.frame.op()).name();
            return Err(unsupported(format!("{waiting} inside a parallel loop or a region that computes a value")));
        }
        self.region_depth -= 1;
        self.close_scope(kept)?;
        let terminator = self.frame.op();
        self.frame.pc = caller;
        Ok(terminator)
    }

    /// Runs a region that takes scalar arguments and yields one scalar.
    pub fn compute(&mut self, block: BlockId, arguments: impl IntoIterator<Item = Scalar>) -> Fallible<Scalar> {
        for (&argument, value) in self.module.arguments(block).iter().zip(arguments) {
            self.set_scalar(argument, value);
        }
        let terminator = self.run_region(block)?;
        Ok(self.scalar(self.module.operands(terminator)[0]))
    }

    /// Charges fuel for elements that an op handles one at a time.
    pub fn charge(&mut self, elements: usize) -> Fallible {
        self.progress.fuel.spend(elements as u64)?;
        self.progress.extra_effort += elements as u64 * SLOW_EFFORT;
        if self.options.cancelled().load(Ordering::Relaxed) { Err(Resource::Time.into()) } else { Ok(()) }
    }

    /// Charges fuel for elements that an op handles at once.
    #[inline]
    pub fn charge_at_once(&mut self, elements: usize) -> Fallible {
        self.progress.fuel.spend_at_once(elements as u64, 0);
        self.progress.fuel.check()
    }

    /// Counts `cells` more scalars as live.
    #[inline]
    pub fn reserve(&mut self, cells: usize) -> Fallible {
        let total = self.live_cells.checked_add(cells).filter(|&total| total <= self.options.max_elements);
        self.live_cells = total.ok_or(Resource::Memory)?;
        Ok(())
    }

    /// Adds a warning at the running op, unless the run already has one with this message.
    pub fn warn(&mut self, message: &str) {
        if self.progress.warnings.iter().all(|warning| warning.message != message) {
            let site = self.site();
            self.progress.warnings.push(Warning { message: message.into(), site });
        }
    }

    /// Gives every global its buffer. Threads must share these buffers, so this has to happen before a fork.
    pub fn allocate_globals(&mut self) {
        for &global in &self.code.globals {
            // If this fails, it fails again and is reported in the thread that uses the global.
            _ = self.global(global);
        }
    }

    /// Takes over the output of a thread that started from `fork`, and charges the fuel that it used.
    pub fn join_worker(&mut self, progress: Progress, fork: &Fork<'p, M>) -> Fallible {
        self.progress.output.extend(progress.output);
        self.progress.fuel.join(fork.fuel, progress.fuel)
    }
}
