//! The outer loop of the interpreter.
//!
//! It alternates between the inner loop in `dispatch` and the single instructions that the inner loop cannot run:
//! calls, returns, accesses that need a full check, and ops that run from the IR. It also enforces the limits on
//! fuel, memory and depth, and gives each fault its location.

use std::sync::atomic::Ordering;

use loopcheck_ir::{BlockId, OpId};

use crate::attributes::require_supported_attributes;
use crate::code::{Function, Instr, ScalarAccess};
use crate::dispatch::{cell, dispatch};
use crate::fault::{Fallible, Fault, FaultKind, unsupported};
use crate::lower::is_supported;
use crate::machine::{Fork, Frame, Machine, Progress};
use crate::memory::{Memory, Mode};
use crate::strip::Strip;
use crate::{Reach, Resource, Scalar, Stop, UbReport, Warning};

/// How deep ops that run their regions as subroutines may nest. Each level takes native stack.
const MAX_REGION_DEPTH: u32 = 200;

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
            let ran = dispatch(&mut self.frame, &mut self.memory, &mut self.progress.fuel, self.options.cancelled());
            match ran.and_then(|()| self.step(base)) {
                Ok(Some(exit)) => return Ok(exit),
                Ok(None) => {}
                Err(fault) => return Err(self.locate(fault)),
            }
        }
    }

    /// Runs the instruction at which the inner loop stopped.
    fn step(&mut self, base: usize) -> Fallible<Option<Exit>> {
        let (module, op) = (self.module, self.frame.op());
        self.progress.slow_steps += 1;
        match self.frame.function.instrs[self.frame.pc] {
            Instr::Leave => return Ok(Some(Exit::Left)),
            Instr::Return if self.callers.len() == base => return Ok(Some(Exit::Left)),
            Instr::Wait if self.work_item.is_some() => return Ok(Some(Exit::Waiting)),
            Instr::Wait => return Err(unsupported(format!("{} outside a launch", module.kind(op).name()))),
            Instr::Return => {
                let results = self.take_all(module.operands(op), op);
                self.pop_frame()?;
                self.set_all(module.results(self.frame.op()), results);
            }
            Instr::Call(number) => {
                let arguments = self.take_all(module.operands(op), op);
                self.push_frame(&self.code.functions[number as usize])?;
                self.set_all(module.arguments(module.body(self.frame.op())), arguments);
                return Ok(None);
            }
            Instr::Scalar { op, fast_math, to, operands } => {
                let operands = operands.map(|reg| self.frame.scalars[reg as usize]);
                self.frame.scalars[to as usize] = self.apply(op, fast_math, operands)?;
            }
            Instr::MoveView { to, from } => self.frame.views[to as usize] = self.frame.views[from as usize],
            Instr::MoveArray { to, from, take } => {
                let source = &mut self.frame.arrays[from as usize];
                self.frame.arrays[to as usize] = if take { source.take() } else { source.clone() };
            }
            Instr::Strips { .. } if self.watcher.is_some() => {}
            Instr::Strips { bounds, number } => {
                let (function, start) = (self.frame.function, self.frame.pc + 1);
                let strip = || {
                    function.strips[number as usize].get_or_init(|| Strip::of(function, start, bounds.iv).map(Box::new))
                };
                if let Some((memory, Some(strip))) = self.memory.as_checked().map(|memory| (memory, strip())) {
                    strip.run(bounds, &mut self.frame, memory, &mut self.progress.fuel, self.options.cancelled());
                }
            }
            Instr::RecordBlock(block) => self.record_block(block),
            Instr::OpenScope(mark) => self.frame.scalars[mark as usize].bits = self.frame.stack_buffers.len() as u64,
            Instr::CloseScope(mark) => self.close_scope(self.frame.scalars[mark as usize].bits as usize)?,
            Instr::UnsupportedType => {
                let values = module.operands(op).iter().chain(module.results(op));
                let ty = values.map(|&value| module.type_of(value)).find(|&ty| !is_supported(ty));
                let ty = ty.expect("the lowering saw such a type");
                return Err(unsupported(format!("the type {ty} in {}", module.kind(op).name())));
            }
            Instr::UnsupportedAttribute(owner) => require_supported_attributes(module, owner)?,
            Instr::CheckPromises => self.check_promises(op)?,
            Instr::General => self.execute(op)?,
            _ => self.checked_access(op)?,
        }
        self.frame.pc += 1;
        Ok(None)
    }

    fn record_block(&mut self, block: BlockId) {
        let known = &mut self.progress.reached[block.index()];
        // A `for` loop records its body once for all iterations, straight after it is entered.
        let repeats = match self.frame.pc.checked_sub(1).map(|pc| self.frame.function.instrs[pc]) {
            Some(Instr::Enter { bounds, counter, .. }) => {
                let [iv, step, upper] =
                    [bounds.iv, bounds.step, bounds.upper].map(|reg| counter.widen(self.frame.scalars[reg as usize]));
                iv + step < upper
            }
            _ => *known != Reach::Never,
        };
        *known = (*known).max(if repeats { Reach::Repeatedly } else { Reach::Once });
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
            FaultKind::Unsupported(what) => Stop::Unsupported(what, location),
            FaultKind::OutOf(resource) => Stop::OutOf(resource, location),
        }
        .into()
    }

    pub fn push_frame(&mut self, function: &'p Function) -> Fallible {
        if self.callers.len() >= self.options.max_call_depth {
            return Err(Resource::CallDepth.into());
        }
        // Frames count towards the memory limit. Otherwise deep recursion in a large function could exhaust real
        // memory.
        self.reserve(function.frame_cells())?;
        self.callers.push(std::mem::replace(&mut self.frame, Frame::new(function)));
        Ok(())
    }

    pub fn pop_frame(&mut self) -> Fallible {
        self.close_scope(0)?;
        self.live_cells -= self.frame.function.frame_cells();
        self.frame = self.callers.pop().expect("a frame that was pushed");
        Ok(())
    }

    /// Releases the frame's stack buffers, except for the oldest `kept`.
    pub fn close_scope(&mut self, kept: usize) -> Fallible {
        while self.frame.stack_buffers.len() > kept {
            let buffer = self.frame.stack_buffers.pop().expect("more than none");
            self.release(buffer)?;
        }
        Ok(())
    }

    /// Runs the region that starts with `block`, whose arguments have been set, and returns its terminator.
    pub fn run_region(&mut self, block: BlockId) -> Fallible<OpId> {
        if self.region_depth >= MAX_REGION_DEPTH {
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

    /// Charges fuel for work that the count of ops does not reflect, such as the lanes of a vector.
    pub fn charge(&mut self, work: usize) -> Fallible {
        self.progress.fuel = self.progress.fuel.saturating_sub_unsigned(work as u64);
        if self.progress.fuel < 0 {
            return Err(Resource::Fuel.into());
        }
        if self.options.cancelled().load(Ordering::Relaxed) {
            return Err(Resource::Time.into());
        }
        self.progress.slow_steps += work as u64;
        Ok(())
    }

    /// Counts `cells` more scalars as live.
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
        self.charge((fork.fuel - progress.fuel) as usize)
    }
}
