//! Shares a fixed number of cores among nested work: files, chunks, functions and single runs.
//!
//! Each task has a thread, which starts to work once it gets a core. A thread that waits for a task lends its core
//! meanwhile, and goes on with that of the task. A pool such as rayon's does not serve here: its waiting threads take up
//! other work, so a finished function could be held back for as long as an unrelated file takes.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::{self, Scope, ScopedJoinHandle};

/// Parsing, printing and lowering recurse over regions. Only the pages in use take memory.
pub const STACK_BYTES: usize = 256 << 20;

/// Clones share their cores. The default has only the core of the calling thread, and never starts another thread.
#[derive(Clone, Default)]
pub struct Jobs(Option<Arc<Shared>>);

struct Shared {
    has_several: bool,
    cancelled: Arc<AtomicBool>,
    cores: Mutex<Cores>,
}

#[derive(Default)]
struct Cores {
    idle: usize,
    waiting: VecDeque<Turn>,
    running: Vec<Turn>,
}

struct Turn {
    /// Asks the task to end. Its address also identifies the task.
    cancelled: Arc<AtomicBool>,
    start: mpsc::Sender<()>,
    /// Whether a thread has lent its own core to wait for this task.
    is_awaited: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Priority {
    /// The result will be used, so the task gets a core before all that are waiting.
    Needed,
    /// The result may go unused.
    Speculative,
}

/// Work on another thread. Dropping it cancels the work.
pub(crate) struct Task<'scope, T> {
    shared: &'scope Shared,
    cancelled: Arc<AtomicBool>,
    thread: Option<ScopedJoinHandle<'scope, Option<thread::Result<T>>>>,
}

impl Cores {
    fn start_next(&mut self) {
        if self.idle > 0
            && let Some(turn) = self.waiting.pop_front()
        {
            self.idle -= 1;
            _ = turn.start.send(());
            self.running.push(turn);
        }
    }

    fn release(&mut self) {
        self.idle += 1;
        self.start_next();
    }
}

impl Shared {
    fn cores(&self) -> MutexGuard<'_, Cores> {
        self.cores.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn finish(&self, task: &Arc<AtomicBool>) {
        let mut cores = self.cores();
        let position = cores.running.iter().position(|it| Arc::ptr_eq(&it.cancelled, task));
        if !cores.running.swap_remove(position.expect("a task that was started")).is_awaited {
            cores.release();
        }
    }
}

impl Jobs {
    /// `count` includes the core of the thread that hands out the work.
    pub fn new(count: usize) -> Self {
        let cores = Mutex::new(Cores { idle: count.saturating_sub(1), ..Cores::default() });
        Self(Some(Arc::new(Shared { has_several: count > 1, cancelled: Arc::default(), cores })))
    }

    /// Asks all work to end, now and in the future.
    pub fn cancel(&self) {
        let Some(shared) = &self.0 else { return };
        // This is set first, so that whoever sees a task end early can tell why.
        shared.cancelled.store(true, Ordering::SeqCst);
        let cores = shared.cores();
        cores.waiting.iter().chain(&cores.running).for_each(|turn| turn.cancelled.store(true, Ordering::SeqCst));
    }

    /// Once this holds, a run or a tool may have been ended early, so nothing that finishes afterwards can be trusted.
    pub fn is_cancelled(&self) -> bool {
        self.0.as_ref().is_some_and(|shared| shared.cancelled.load(Ordering::SeqCst))
    }

    /// The flag that [`Self::cancel`] sets.
    pub(crate) fn cancelled(&self) -> Option<Arc<AtomicBool>> {
        self.0.as_ref().map(|shared| shared.cancelled.clone())
    }

    pub(crate) fn has_several(&self) -> bool {
        self.0.as_ref().is_some_and(|shared| shared.has_several)
    }

    pub(crate) fn idle_cores(&self) -> usize {
        self.0.as_ref().map_or(0, |shared| shared.cores().idle)
    }

    /// Queues `work`, which gets the flag that asks it to end. `None` if no other thread can do it.
    pub(crate) fn spawn<'scope, T: Send + 'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        priority: Priority,
        work: impl FnOnce(&Arc<AtomicBool>) -> T + Send + 'scope,
    ) -> Option<Task<'scope, T>> {
        let shared = self.0.as_deref().filter(|shared| shared.has_several && !self.is_cancelled())?;
        let (cancelled, (start, started)) = (Arc::<AtomicBool>::default(), mpsc::channel());
        let flag = cancelled.clone();
        let run = move || {
            started.recv().ok()?;
            let result = catch_unwind(AssertUnwindSafe(|| work(&flag)));
            shared.finish(&flag);
            Some(result)
        };
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run).ok()?;
        let (mut cores, turn) = (shared.cores(), Turn { cancelled: cancelled.clone(), start, is_awaited: false });
        cancelled.store(self.is_cancelled(), Ordering::SeqCst);
        match priority {
            Priority::Needed => cores.waiting.push_front(turn),
            Priority::Speculative => cores.waiting.push_back(turn),
        }
        cores.start_next();
        Some(Task { shared, cancelled, thread: Some(thread) })
    }

    /// Applies `work` to each item and its position, on this thread and on any cores that are or become idle. Items are
    /// begun in their order, and the results keep it.
    pub fn map<T: Send, R: Send>(&self, items: Vec<T>, work: impl Fn(usize, T) -> R + Sync) -> Vec<R> {
        let left = AtomicUsize::new(items.len());
        let items = Mutex::new(items.into_iter().enumerate());
        let next = || {
            let (position, item) = items.lock().unwrap_or_else(PoisonError::into_inner).next()?;
            left.fetch_sub(1, Ordering::Relaxed);
            Some((position, work(position, item)))
        };
        let mut results = self.work_through(&left, &next);
        results.sort_unstable_by_key(|&(position, _)| position);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// Each thread asks for one more, so there is at most one that has no core.
    fn work_through<R: Send>(&self, left: &AtomicUsize, next: &(impl Fn() -> Option<R> + Sync)) -> Vec<R> {
        thread::scope(|scope| {
            let ask = || self.spawn(scope, Priority::Needed, |_| self.work_through(left, next));
            let other = (left.load(Ordering::Relaxed) > 1).then(ask).flatten();
            let mut results: Vec<R> = std::iter::from_fn(next).collect();
            results.extend(other.and_then(Task::join).into_iter().flatten());
            results
        })
    }
}

impl<T> Task<'_, T> {
    fn is_mine(&self, turn: &Turn) -> bool {
        Arc::ptr_eq(&turn.cancelled, &self.cancelled)
    }

    pub fn is_running(&self) -> bool {
        self.shared.cores().running.iter().any(|turn| self.is_mine(turn))
    }

    /// Waits for the result. `None` if the task has not got a core yet, and then it never runs.
    pub fn join(mut self) -> Option<T> {
        let mut cores = self.shared.cores();
        if let Some(position) = cores.waiting.iter().position(|turn| self.is_mine(turn)) {
            cores.waiting.remove(position);
            return None;
        }
        if let Some(turn) = cores.running.iter_mut().find(|turn| self.is_mine(turn)) {
            turn.is_awaited = true;
            cores.release();
        }
        drop(cores);
        let result = self.thread.take()?.join().unwrap_or_else(|payload| resume_unwind(payload))?;
        Some(result.unwrap_or_else(|payload| resume_unwind(payload)))
    }
}

impl<T> Drop for Task<'_, T> {
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::SeqCst);
        self.shared.cores().waiting.retain(|turn| !self.is_mine(turn));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn nested_work_keeps_its_order_and_stays_within_the_cores() {
        let (jobs, busy, most) = (Jobs::new(3), AtomicUsize::new(0), AtomicUsize::new(0));
        let sums = jobs.map(Vec::from_iter(0..20), |_, row: usize| {
            jobs.map(Vec::from_iter(0..row), |_, column| {
                most.fetch_max(busy.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
                thread::yield_now();
                busy.fetch_sub(1, Ordering::SeqCst);
                row + column
            })
        });
        assert_eq!(sums, Vec::from_iter((0..20).map(|row| Vec::from_iter(row..2 * row))));
        assert!(most.into_inner() <= 3);
        assert_eq!(jobs.idle_cores(), 2);
    }

    #[test]
    fn inner_work_gets_the_cores_that_outer_work_has_left() {
        // The barrier opens only while all three cores are in the inner work.
        let (jobs, barrier) = (Jobs::new(3), Barrier::new(3));
        let leaders = jobs.map(vec![3, 0, 0], |_, count| jobs.map(vec![(); count], |_, ()| barrier.wait().is_leader()));
        assert_eq!(leaders.concat().into_iter().filter(|&it| it).count(), 1);
    }

    #[test]
    fn the_default_stays_on_the_calling_thread() {
        let threads = Jobs::default().map(vec![(); 50], |_, ()| thread::current().id());
        assert_eq!(threads, [thread::current().id(); 50]);
    }

    #[test]
    fn a_panic_reaches_the_caller_and_costs_no_core() {
        let (jobs, barrier, caller) = (Jobs::new(2), Barrier::new(2), thread::current().id());
        let work = |_, ()| {
            barrier.wait();
            assert_eq!(thread::current().id(), caller);
        };
        assert!(catch_unwind(AssertUnwindSafe(|| jobs.map(vec![(); 2], work))).is_err());
        assert_eq!(jobs.idle_cores(), 1);
    }

    #[test]
    fn cancelling_ends_a_running_task() {
        let jobs = Jobs::new(2);
        let endless = |cancelled: &Arc<AtomicBool>| {
            while !cancelled.load(Ordering::SeqCst) {
                thread::yield_now();
            }
        };
        thread::scope(|scope| {
            let [first, second] = [(); 2].map(|()| jobs.spawn(scope, Priority::Speculative, endless).unwrap());
            assert_eq!(second.join(), None);
            jobs.cancel();
            assert_eq!(first.join(), Some(()));
        });
    }
}
