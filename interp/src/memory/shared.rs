//! The memory of the rayon backend: iterations run on real threads, and nothing looks for races.
//!
//! Cells are relaxed atomics, so a program that does race gives some result instead of breaking Rust's rules.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU64};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use loopcheck_ir::dialect::arith::AtomicKind;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Allocation, Checked, Contention, Handle, Memory, Mode, Order, Table, View};
use crate::Scalar;
use crate::dense::DenseArray;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;

/// The threads that run parallel iterations. Rayon's global pool will not do: a campaign's jobs would steal each
/// other's cases while they wait for a loop, and with one job nothing would run concurrently.
static POOL: LazyLock<Result<ThreadPool, String>> = LazyLock::new(|| {
    let threads = std::thread::available_parallelism().map_or(2, |cores| cores.get().max(2));
    let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(64 << 20);
    builder.thread_name(|index| format!("parallel-{index}")).build().map_err(|error| error.to_string())
});

/// A loop is split into this many pieces for each thread, so that the load balances when iterations differ in cost.
const PIECES_PER_THREAD: usize = 4;

/// The number of iterations that run before their results are collected. This bounds the memory that the results take.
const BATCH_SIZE: usize = 1 << 18;

struct Cell {
    bits: AtomicU64,
    flags: AtomicU8,
}

impl Cell {
    #[inline(always)]
    fn get(&self) -> Scalar {
        Scalar { bits: self.bits.load(Relaxed), tag: self.flags.load(Relaxed).into() }
    }

    #[inline(always)]
    fn set(&self, value: Scalar) {
        self.bits.store(value.bits, Relaxed);
        self.flags.store(value.flags(), Relaxed);
    }
}

/// Each thread has its own copy of the table. Buffers from before the fork are shared, and those that a thread
/// allocates are private to it.
#[derive(Clone)]
pub(crate) struct Shared {
    table: Table<Arc<[Cell]>>,
    atomics: Arc<Mutex<()>>,
}

impl Shared {
    pub fn new() -> Self {
        Self { table: Table::new(), atomics: Arc::default() }
    }

    #[inline(always)]
    fn cell(&self, view: &View, cell: usize) -> Option<&Cell> {
        self.table.slots.get(view.buffer.slot as usize).filter(|slot| slot.generation == view.key)?.cells.get(cell)
    }
}

impl Memory for Shared {
    fn allocate(&mut self, allocation: Allocation, contents: DenseArray) -> Handle {
        let cells = contents.iter().map(|it| Cell { bits: it.bits.into(), flags: it.flags().into() }).collect();
        self.table.insert(allocation, |_| cells)
    }

    fn release(&mut self, buffer: Handle) -> Fallible {
        self.table.remove(buffer);
        Ok(())
    }

    fn allocation(&self, buffer: Handle) -> Fallible<&Allocation> {
        Ok(&self.table.get(buffer)?.allocation)
    }

    fn buffer_in(&self, slot: u32) -> Option<Handle> {
        self.table.buffer_in(slot)
    }

    fn raise_alignment(&mut self, buffer: Handle, bytes: u64) {
        self.table.raise_alignment(buffer, bytes);
    }

    fn load(&mut self, buffer: Handle, cell: usize, _: Mode) -> Fallible<Scalar> {
        Ok(self.table.cells(buffer)[cell].get())
    }

    fn store(&mut self, buffer: Handle, cell: usize, value: Scalar, _: Mode) -> Fallible {
        self.table.cells(buffer)[cell].set(value);
        Ok(())
    }

    #[inline(always)]
    fn try_load(&mut self, view: &View, cell: usize) -> Option<Scalar> {
        self.cell(view, cell).map(Cell::get)
    }

    #[inline(always)]
    fn try_store(&mut self, view: &View, cell: usize, value: Scalar) -> Option<()> {
        self.cell(view, cell).map(|cell| cell.set(value))
    }

    fn snapshot(&self, buffer: Handle) -> Vec<Scalar> {
        self.table.slots[buffer.slot as usize].cells.iter().map(Cell::get).collect()
    }

    /// The fast path is disabled only to run checks, and this memory has none.
    fn disable_fast_path(&mut self, _: Handle) {}

    fn atomically<'p, T>(
        machine: &mut Machine<'p, Self>,
        _: (Handle, usize),
        _: AtomicKind,
        update: impl FnOnce(&mut Machine<'p, Self>, Contention) -> Fallible<T>,
    ) -> Fallible<T> {
        let atomics = Arc::clone(&machine.memory.atomics);
        let _held = atomics.lock().unwrap_or_else(PoisonError::into_inner);
        update(machine, Contention::Alone)
    }

    fn fork_join<'p, T: Send>(
        machine: &mut Machine<'p, Self>,
        count: usize,
        task: impl Fn(&mut Machine<'p, Self>, usize) -> Fallible<T> + Sync,
        mut take: impl FnMut(&mut Machine<'p, Self>, T) -> Fallible,
    ) -> Fallible {
        if count < 2 {
            return (0..count).try_for_each(|number| task(machine, number).and_then(|it| take(machine, it)));
        }
        let pool = POOL.as_ref().map_err(|error| unsupported(format!("threads, which did not start: {error}")))?;
        for first in (0..count).step_by(BATCH_SIZE) {
            let end = count.min(first + BATCH_SIZE);
            let length = (end - first).div_ceil(pool.current_num_threads() * PIECES_PER_THREAD);
            machine.allocate_globals();
            let fork = machine.fork();
            let piece = |start: usize| {
                let mut worker = fork.start();
                let numbers = start..end.min(start + length);
                let results: Fallible<Vec<T>> = numbers.map(|number| task(&mut worker, number)).collect();
                (results, worker.progress)
            };
            let pieces: Vec<_> = pool.install(|| (first..end).into_par_iter().step_by(length).map(piece).collect());
            for (results, progress) in pieces {
                results?.into_iter().try_for_each(|result| take(machine, result))?;
                machine.join_worker(progress, &fork)?;
            }
        }
        Ok(())
    }

    fn order(&mut self) -> Option<&mut Order> {
        None
    }

    fn as_checked(&mut self) -> Option<&mut Checked> {
        None
    }
}
