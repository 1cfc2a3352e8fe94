//! Schedules the work items of one GPU block on a single thread.
//!
//! Each work item runs until it reaches an op that needs others, such as a barrier, and resumes when those
//! have arrived. If no item can run and they do not all wait at the same place, that is divergence, which is UB.
//!
//! Two items wait at the same place if they reached the same op through the same calls. Loop iterations are not
//! compared, so items that reach one barrier in different iterations are not seen to diverge.

use std::ops::Range;

use loopcheck_ir::dialect::gpu::{SUBGROUP_SIZE, attributions};
use loopcheck_ir::{OpId, OpKind, ValueId};

use super::{WorkItem, id_at};
use crate::Ub;
use crate::code::{Instr, RegClass};
use crate::fault::{Fallible, unsupported};
use crate::machine::{Frame, Frames, Machine};
use crate::memory::Memory;
use crate::run::Exit;

/// The call stack of a suspended work item.
pub(super) struct Stack<'p> {
    pub frame: Box<Frame<'p>>,
    callers: Frames<'p>,
}

impl Stack<'_> {
    fn is_at_same_place(&self, other: &Self) -> bool {
        std::ptr::eq(self.frame.function, other.frame.function)
            && self.frame.pc == other.frame.pc
            && self.callers.iter().map(|it| it.op()).eq(other.callers.iter().map(|it| it.op()))
    }
}

pub(super) enum State<'p> {
    Unstarted,
    Ready(Box<Stack<'p>>),
    Waiting(Box<Stack<'p>>),
    Done,
}

pub(super) struct Block<'p> {
    first: WorkItem,
    /// The frame that contains the launch. Each work item starts with a copy of it.
    host: Box<Frame<'p>>,
    /// How many callers belong to the host.
    base: usize,
    pub items: Vec<State<'p>>,
    /// The stack of a finished work item, kept for reuse. It needs no reset, because SSA writes each register before
    /// reading it.
    spare: Option<Box<Stack<'p>>>,
}

impl<'p> Block<'p> {
    pub fn waiting(&self, item: usize) -> Option<&Stack<'p>> {
        if let Some(State::Waiting(stack)) = self.items.get(item) { Some(stack) } else { None }
    }

    /// Whether all of `items` wait where `leader` does.
    pub fn all_wait_with(&self, leader: usize, mut items: impl Iterator<Item = usize>) -> bool {
        self.waiting(leader).is_some_and(|place| {
            items.all(|item| self.waiting(item).is_some_and(|stack| stack.is_at_same_place(place)))
        })
    }

    /// Makes a waiting item ready to continue after the op that it waits at.
    pub fn wake(&mut self, item: usize) {
        if let State::Waiting(mut stack) = std::mem::replace(&mut self.items[item], State::Done) {
            stack.frame.pc += 1;
            self.items[item] = State::Ready(stack);
        }
    }
}

impl<'p, M: Memory> Machine<'p, M> {
    pub(super) fn run_block(&mut self, first: WorkItem) -> Fallible {
        let kept = self.frame.stack_buffers.len();
        let frames = first.threads().saturating_mul(self.frame.function.frame_cells());
        self.reserve(frames)?;
        self.allocate_attributions(attributions(self.module, first.kernel).0)?;
        let items = (0..first.threads()).map(|_| State::Unstarted).collect();
        let mut block = Block { first, host: self.frame.for_task(), base: self.callers.len(), items, spare: None };
        self.memory.order().into_iter().for_each(|order| order.enter_block());
        loop {
            for start in (0..block.items.len()).step_by(SUBGROUP_SIZE) {
                let subgroup = start..block.items.len().min(start + SUBGROUP_SIZE);
                loop {
                    subgroup.clone().try_for_each(|item| self.run_item(&mut block, item))?;
                    if !self.sync_subgroup(&mut block, subgroup.clone())? {
                        break;
                    }
                }
            }
            // A warp that is wider than a subgroup wakes items whose subgroups have had their turn.
            if block.items.iter().any(|item| matches!(item, State::Ready(_))) {
                continue;
            }
            let Some(leader) = (0..block.items.len()).find(|&item| block.waiting(item).is_some()) else { break };
            self.sync_block(&mut block, leader)?;
        }
        self.memory.order().into_iter().for_each(|order| order.leave_block());
        self.live_cells = self.live_cells.saturating_sub(frames);
        self.close_scope(kept)
    }

    /// Runs `work` with the call stack of `item` installed, so that a fault gets that item's location.
    fn as_item<T>(
        &mut self,
        block: &Block<'p>,
        item: usize,
        stack: &mut Stack<'p>,
        work: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        self.work_item = Some(WorkItem { thread: id_at(block.first.block_size, item), ..block.first });
        std::mem::swap(&mut self.frame, &mut stack.frame);
        self.callers.append(&mut stack.callers);
        let result = work(self).map_err(|fault| self.locate(fault))?;
        stack.callers.extend(self.callers.drain(block.base..));
        std::mem::swap(&mut self.frame, &mut stack.frame);
        self.work_item = None;
        Ok(result)
    }

    /// As [`Self::as_item`], for an item that waits. `work` gets the op that it waits at.
    pub(super) fn as_waiting<T>(
        &mut self,
        block: &mut Block<'p>,
        item: usize,
        work: impl FnOnce(&mut Self, OpId) -> Fallible<T>,
    ) -> Fallible<T> {
        let State::Waiting(mut stack) = std::mem::replace(&mut block.items[item], State::Done) else {
            unreachable!("a waiting item")
        };
        let op = stack.frame.op();
        let result = self.as_item(block, item, &mut stack, |machine| work(machine, op))?;
        block.items[item] = State::Waiting(stack);
        Ok(result)
    }

    /// As [`Self::as_waiting`], for work that accesses memory on behalf of `item`.
    pub(super) fn resume_waiting<T>(
        &mut self,
        block: &mut Block<'p>,
        item: usize,
        work: impl FnOnce(&mut Self, OpId) -> Fallible<T>,
    ) -> Fallible<T> {
        self.memory.order().map_or(Ok(()), |order| order.resume(item))?;
        self.as_waiting(block, item, work)
    }

    /// Whether each of `values` is the same in all of `items`, which wait at one op.
    pub(super) fn is_uniform(&self, block: &Block<'p>, items: Range<usize>, values: &[ValueId]) -> bool {
        let frames = || items.clone().filter_map(|item| block.waiting(item)).map(|stack| &stack.frame);
        values.iter().all(|&value| {
            let (reg, class) = (self.reg(value) as usize, RegClass::of(self.module.type_of(value)));
            frames().zip(frames().skip(1)).all(|(one, next)| match class {
                RegClass::Scalar => one.scalars[reg] == next.scalars[reg],
                RegClass::View => one.views[reg] == next.views[reg],
                RegClass::Array => one.arrays[reg] == next.arrays[reg],
            })
        })
    }

    fn run_item(&mut self, block: &mut Block<'p>, item: usize) -> Fallible {
        let (mut stack, fresh) = match std::mem::replace(&mut block.items[item], State::Done) {
            State::Ready(stack) => (stack, false),
            State::Unstarted => {
                let new = || Box::new(Stack { frame: block.host.clone(), callers: Vec::new() });
                (block.spare.take().unwrap_or_else(new), true)
            }
            other => {
                block.items[item] = other;
                return Ok(());
            }
        };
        self.memory.order().map_or(Ok(()), |order| order.resume(item))?;
        // The inner loop can often run from one barrier to the next by itself. For that it needs only the item's frame.
        std::mem::swap(&mut self.frame, &mut stack.frame);
        let ran = if fresh { Ok(()) } else { self.dispatch(None) };
        std::mem::swap(&mut self.frame, &mut stack.frame);
        let exit = match stack.frame.function.instrs[stack.frame.pc] {
            Instr::Wait if !fresh && ran.is_ok() => Exit::Waiting,
            _ => self.as_item(block, item, &mut stack, |machine| {
                ran?;
                if let Some(item) = machine.work_item.filter(|_| fresh) {
                    machine.start_item(&item)?;
                }
                let exit = machine.run(block.base)?;
                if exit == Exit::Left { machine.close_scope(0).map(|()| exit) } else { Ok(exit) }
            })?,
        };
        match exit {
            Exit::Waiting => block.items[item] = State::Waiting(stack),
            Exit::Left => block.spare = Some(stack),
        }
        Ok(())
    }

    /// Completes the barrier or reduction that the block waits at, or reports divergence. No item can run at this
    /// point, and `leader` is the first that waits.
    fn sync_block(&mut self, block: &mut Block<'p>, leader: usize) -> Fallible {
        let everyone = 0..block.items.len();
        let together = block.all_wait_with(leader, everyone.clone());
        let kind = self.as_waiting(block, leader, |machine, op| match machine.module.kind(op) {
            kind @ OpKind::GpuBarrier if together => machine.fence(op).map(|()| kind),
            kind @ OpKind::GpuAllReduce if together => Ok(kind),
            kind @ (OpKind::GpuAllReduce | OpKind::GpuSubgroupReduce)
                if machine.module.attr(op, "uniform").is_none() =>
            {
                Err(unsupported(format!("{} that only some work items reach", kind.name())))
            }
            kind @ (OpKind::GpuWarpExecute | OpKind::GpuMma(_)) => {
                Err(unsupported(format!("{} that only some lanes reach", kind.name())))
            }
            _ => Err(Ub::Divergence.into()),
        })?;
        if kind == OpKind::GpuAllReduce {
            self.reduce_across(block, &everyone.clone().collect::<Vec<_>>())?;
        }
        everyone.for_each(|item| block.wake(item));
        Ok(())
    }
}
