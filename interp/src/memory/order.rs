//! Which earlier accesses are concurrent with the current one, in a run that is really sequential.
//!
//! A clock ticks whenever another task starts or goes on, and an access is stamped with its time. Parallel
//! loops nest, so an earlier access is concurrent exactly if it falls into an earlier iteration of a loop
//! that is still running. Work items of a GPU block take turns instead: since the last barrier, each tick
//! has an owner, and another item's access is concurrent unless a chain of shuffles joins the two.

use loopcheck_ir::dialect::gpu::SUBGROUP_SIZE;

use crate::Resource;
use crate::fault::Fallible;

/// A time. Ticks are even, which leaves the low bit to the shadow. Time 0 is before everything.
pub(crate) type Stamp = u32;

/// A running parallel loop. Its earlier iterations took the times from `start` up to `task`.
#[derive(Clone, Copy)]
struct Level {
    start: Stamp,
    task: Stamp,
}

struct Block {
    /// The first tick after the last barrier.
    phase: Stamp,
    /// The work item that ran at each tick of the phase.
    owners: Vec<u32>,
    current: u32,
    /// Per work item and lane of its subgroup: that lane's accesses before this time are ordered before
    /// the item's next one. Empty until the first shuffle.
    joined: Vec<[Stamp; SUBGROUP_SIZE]>,
}

impl Block {
    fn is_concurrent(&self, time: Stamp) -> bool {
        let Some(since) = time.checked_sub(self.phase) else { return false };
        let (owner, current) = (self.owners[since as usize / 2] as usize, self.current as usize);
        let joined = owner / SUBGROUP_SIZE == current / SUBGROUP_SIZE
            && self.joined.get(current).is_some_and(|known| time < known[owner % SUBGROUP_SIZE]);
        owner != current && !joined
    }
}

pub(crate) struct Order {
    now: Stamp,
    /// The start of the outermost level, or `Stamp::MAX` outside parallel work.
    outermost: Stamp,
    innermost: Level,
    /// The levels around `innermost`, led by a placeholder for sequential code.
    outer: Vec<Level>,
    block: Option<Block>,
    /// Two tasks stored the same value to one cell.
    pub benign_race: bool,
}

impl Order {
    pub(super) fn new() -> Self {
        let innermost = Level { start: 0, task: 0 };
        Self { now: 0, outermost: Stamp::MAX, innermost, outer: Vec::new(), block: None, benign_race: false }
    }

    #[inline(always)]
    pub fn now(&self) -> Stamp {
        self.now
    }

    /// No time before this is concurrent with any access to come.
    pub(super) fn outermost(&self) -> Stamp {
        self.outermost
    }

    #[inline(always)]
    pub(super) fn is_parallel(&self) -> bool {
        self.outermost != Stamp::MAX
    }

    #[inline(always)]
    pub(super) fn in_block(&self) -> bool {
        self.block.is_some()
    }

    #[inline(always)]
    pub(super) fn in_current_task(&self, time: Stamp) -> bool {
        time >= self.innermost.task
    }

    #[inline(always)]
    pub fn is_concurrent(&self, time: Stamp) -> bool {
        time >= self.outermost
            && time < self.innermost.task
            && (time >= self.innermost.start || self.is_concurrent_further_out(time))
    }

    /// The times that are concurrent with now, if they form one span.
    pub(super) fn concurrent_span(&self) -> Option<std::ops::Range<Stamp>> {
        (self.outer.len() == 1 && self.block.is_none()).then_some(self.innermost.start..self.innermost.task)
    }

    fn is_concurrent_further_out(&self, time: Stamp) -> bool {
        self.outer.iter().any(|level| (level.start..level.task).contains(&time))
            || self.block.as_ref().is_some_and(|block| block.is_concurrent(time))
    }

    pub(super) fn fork(&mut self) {
        let start = self.now + 2;
        self.outer.push(std::mem::replace(&mut self.innermost, Level { start, task: start }));
        self.outermost = self.outermost.min(start);
    }

    pub(super) fn next_task(&mut self) -> Fallible {
        if self.now >= Stamp::MAX - 8 {
            return Err(Resource::Fuel.into());
        }
        self.now += 2;
        self.innermost.task = self.now;
        if let Some(block) = &mut self.block {
            block.owners.push(block.current);
        }
        Ok(())
    }

    pub(super) fn join(&mut self) {
        self.innermost = self.outer.pop().expect("a join follows a fork");
        if self.outer.is_empty() {
            self.outermost = Stamp::MAX;
        }
    }

    pub fn enter_block(&mut self) {
        self.fork();
        self.block = Some(Block { phase: self.now + 2, owners: Vec::new(), current: 0, joined: Vec::new() });
    }

    pub fn leave_block(&mut self) {
        self.block = None;
        self.join();
    }

    fn block(&mut self) -> &mut Block {
        self.block.as_mut().expect("inside a block")
    }

    /// Gives the turn to a work item.
    pub fn resume(&mut self, item: usize) -> Fallible {
        self.block().current = item as u32;
        self.next_task()?;
        // The block, not this level, knows about earlier turns.
        self.innermost.start = self.now;
        Ok(())
    }

    pub fn barrier(&mut self) {
        self.block().phase = self.now + 2;
        self.block().owners.clear();
    }

    /// Orders the earlier accesses of the first `width` lanes from item `first` on before their later ones.
    pub fn meet(&mut self, first: usize, width: usize) {
        let next = self.now + 2;
        let joined = &mut self.block().joined;
        joined.resize(joined.len().max(first + width), [0; SUBGROUP_SIZE]);
        let lanes = &mut joined[first..first + width];
        let latest = |lane: usize| lanes.iter().map(|known| known[lane]).max().unwrap_or(0);
        let known = std::array::from_fn(|lane| if lane < width { next } else { latest(lane) });
        lanes.fill(known);
    }
}
