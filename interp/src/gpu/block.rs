//! The schedule of one block: each work item runs until it has to wait, and goes on once the others that it
//! waits for have arrived. Items that can never meet are divergent. Two items count as being at the same
//! place if they are at the same op through the same calls; the trips of loops around it are not compared.

use loopcheck_ir::dialect::gpu::{SUBGROUP_SIZE, attributions};
use loopcheck_ir::{OpId, OpKind};

use super::{WorkItem, id_at};
use crate::Ub;
use crate::code::Instr;
use crate::dispatch::dispatch;
use crate::fault::{Fallible, unsupported};
use crate::machine::{Frame, Machine};
use crate::memory::Memory;
use crate::run::Exit;

/// The frames of a work item that is not running.
pub(super) struct Stack<'p> {
    pub frame: Frame<'p>,
    callers: Vec<Frame<'p>>,
}

impl Stack<'_> {
    fn is_where(&self, other: &Self) -> bool {
        std::ptr::eq(self.frame.function, other.frame.function)
            && self.frame.pc == other.frame.pc
            && self.callers.iter().map(Frame::op).eq(other.callers.iter().map(Frame::op))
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
    /// The frame that the launch stands in, from which each item's is copied.
    host: Frame<'p>,
    /// How many callers belong to the host.
    base: usize,
    pub items: Vec<State<'p>>,
    /// That of an item that has finished. SSA defines each register again before it is read.
    spare: Option<Box<Stack<'p>>>,
}

impl<'p> Block<'p> {
    pub fn waiting(&self, item: usize) -> Option<&Stack<'p>> {
        if let Some(State::Waiting(stack)) = self.items.get(item) { Some(stack) } else { None }
    }

    /// Whether all of `items` wait where `leader` does.
    pub fn all_with(&self, leader: usize, mut items: impl Iterator<Item = usize>) -> bool {
        self.waiting(leader)
            .is_some_and(|place| items.all(|item| self.waiting(item).is_some_and(|stack| stack.is_where(place))))
    }

    /// Lets a waiting item go on after its op.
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
                    subgroup.clone().try_for_each(|item| self.take_turn(&mut block, item))?;
                    if !self.meet_in_subgroup(&mut block, subgroup.clone())? {
                        break;
                    }
                }
            }
            let Some(leader) = (0..block.items.len()).find(|&item| block.waiting(item).is_some()) else { break };
            self.meet_in_block(&mut block, leader)?;
        }
        self.memory.order().into_iter().for_each(|order| order.leave_block());
        self.live_cells = self.live_cells.saturating_sub(frames);
        self.close_scope(kept)
    }

    /// Runs `work` with the frames of `item` in place. A fault gets that item's place.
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

    fn take_turn(&mut self, block: &mut Block<'p>, item: usize) -> Fallible {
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
        // From one barrier to the next, the inner loop often does it all, and that needs no frame in place.
        let frame = &mut stack.frame;
        let ran = if fresh { Ok(()) } else { dispatch(frame, &mut self.memory, &mut self.trail.fuel) };
        let exit = match frame.function.instrs[frame.pc] {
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

    /// No item can run, and `leader` is the first that waits.
    fn meet_in_block(&mut self, block: &mut Block<'p>, leader: usize) -> Fallible {
        let everyone = 0..block.items.len();
        let together = block.all_with(leader, everyone.clone());
        let kind = self.as_waiting(block, leader, |machine, op| match machine.module.kind(op) {
            kind @ (OpKind::GpuBarrier | OpKind::GpuAllReduce) if together => Ok(kind),
            kind @ (OpKind::GpuAllReduce | OpKind::GpuSubgroupReduce)
                if machine.module.attr(op, "uniform").is_none() =>
            {
                Err(unsupported(format!("{} that only some work items reach", kind.name())))
            }
            _ => Err(Ub::Divergence.into()),
        })?;
        if kind == OpKind::GpuAllReduce {
            self.reduce_across(block, &everyone.clone().collect::<Vec<_>>())?;
        } else if let Some(order) = self.memory.order() {
            order.barrier();
        }
        everyone.for_each(|item| block.wake(item));
        Ok(())
    }
}
