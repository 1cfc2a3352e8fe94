//! The happens-before order of a run that executes parallel work sequentially.
//!
//! A clock advances whenever a task starts or resumes, and each access gets the current time as its timestamp. Parallel
//! loops nest, so an earlier access is concurrent with the current one exactly if it happened in an earlier iteration
//! of a parallel loop that is still running.
//!
//! The work items of a GPU block are interleaved instead. For each time since the last barrier, the block records which
//! item was running. Another item's access is concurrent unless a chain of shuffles orders the two.

use loopcheck_ir::dialect::gpu::SUBGROUP_SIZE;

use crate::Resource;
use crate::fault::Fallible;

/// A time on the clock. Times are even, so that `history` can use the low bit as a flag. Time 0 precedes everything.
pub(crate) type Timestamp = u32;

/// A running parallel loop. Its earlier iterations have the times in `start..task`, and the current one began at
/// `task`.
#[derive(Clone, Copy)]
struct Level {
    start: Timestamp,
    task: Timestamp,
}

struct Block {
    /// The first time after the last barrier.
    phase: Timestamp,
    /// The work item that ran at each time since `phase`.
    owners: Vec<u32>,
    current: u32,
    /// A vector clock for each work item, over the lanes of its subgroup. A lane's accesses before the given time
    /// happen before the item's next access. It is empty until the first shuffle.
    joined: Vec<[Timestamp; SUBGROUP_SIZE]>,
}

impl Block {
    fn is_concurrent(&self, time: Timestamp) -> bool {
        let Some(since) = time.checked_sub(self.phase) else { return false };
        let (owner, current) = (self.owners[since as usize / 2] as usize, self.current as usize);
        let joined = owner / SUBGROUP_SIZE == current / SUBGROUP_SIZE
            && self.joined.get(current).is_some_and(|known| time < known[owner % SUBGROUP_SIZE]);
        owner != current && !joined
    }
}

pub(crate) struct Order {
    now: Timestamp,
    /// The start of the outermost level, or `Timestamp::MAX` outside parallel work.
    outermost: Timestamp,
    innermost: Level,
    /// The parallel loops around `innermost`, outermost first. The first entry is a placeholder for sequential code.
    outer: Vec<Level>,
    block: Option<Block>,
    /// Whether two concurrent tasks have stored the same value to one cell.
    pub benign_race: bool,
}

impl Order {
    pub(super) fn new() -> Self {
        let innermost = Level { start: 0, task: 0 };
        Self { now: 0, outermost: Timestamp::MAX, innermost, outer: Vec::new(), block: None, benign_race: false }
    }

    #[inline(always)]
    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// The time at which the outermost parallel work began. No earlier access is concurrent with any future one.
    pub(super) fn outermost(&self) -> Timestamp {
        self.outermost
    }

    #[inline(always)]
    pub fn is_parallel(&self) -> bool {
        self.outermost != Timestamp::MAX
    }

    #[inline(always)]
    pub(super) fn in_block(&self) -> bool {
        self.block.is_some()
    }

    #[inline(always)]
    pub(super) fn in_current_task(&self, time: Timestamp) -> bool {
        time >= self.innermost.task
    }

    #[inline(always)]
    pub fn is_concurrent(&self, time: Timestamp) -> bool {
        time >= self.outermost
            && time < self.innermost.task
            && (time >= self.innermost.start || self.is_concurrent_further_out(time))
    }

    /// The times that are concurrent with the present, if they form a single range.
    pub(super) fn concurrent_span(&self) -> Option<std::ops::Range<Timestamp>> {
        (self.outer.len() == 1 && self.block.is_none()).then_some(self.innermost.start..self.innermost.task)
    }

    fn is_concurrent_further_out(&self, time: Timestamp) -> bool {
        self.outer.iter().any(|level| (level.start..level.task).contains(&time))
            || self.block.as_ref().is_some_and(|block| block.is_concurrent(time))
    }

    pub fn fork(&mut self) {
        let start = self.now + 2;
        self.outer.push(std::mem::replace(&mut self.innermost, Level { start, task: start }));
        self.outermost = self.outermost.min(start);
    }

    pub fn next_task(&mut self) -> Fallible {
        if self.now >= Timestamp::MAX - 8 {
            return Err(Resource::Fuel.into());
        }
        self.now += 2;
        self.innermost.task = self.now;
        if let Some(block) = &mut self.block {
            block.owners.push(block.current);
        }
        Ok(())
    }

    pub fn join(&mut self) {
        self.innermost = self.outer.pop().expect("a join follows a fork");
        if self.outer.is_empty() {
            self.outermost = Timestamp::MAX;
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

    /// Records that the work item `item` runs next.
    pub fn resume(&mut self, item: usize) -> Fallible {
        self.block().current = item as u32;
        self.next_task()?;
        // `Block` decides about the other items' accesses, so this level must not count them as concurrent.
        self.innermost.start = self.now;
        Ok(())
    }

    pub fn barrier(&mut self) {
        self.block().phase = self.now + 2;
        self.block().owners.clear();
    }

    /// Synchronises the `width` work items from `first` on: all their earlier accesses happen before all their later
    /// ones. They lie in one subgroup.
    pub fn sync_lanes(&mut self, first: usize, width: usize) {
        let next = self.now + 2;
        let joined = &mut self.block().joined;
        joined.resize(joined.len().max(first + width), [0; SUBGROUP_SIZE]);
        let lanes = &mut joined[first..first + width];
        let latest = |lane: usize| lanes.iter().map(|known| known[lane]).max().unwrap_or(0);
        let own = first % SUBGROUP_SIZE..first % SUBGROUP_SIZE + width;
        let known = std::array::from_fn(|lane| if own.contains(&lane) { next } else { latest(lane) });
        lanes.fill(known);
    }
}
