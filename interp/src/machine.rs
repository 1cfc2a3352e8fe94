//! The state of one thread of a run.
//!
//! The methods that execute code are in `run`, `ops`, `parallel` and `gpu`. The type parameter `M` is the memory, which
//! decides whether this is the reference interpreter or the rayon backend.

use indexmap::IndexMap;
use loopcheck_ir::{Module, OpId};
use rustc_hash::FxBuildHasher;
use triomphe::Arc;

use crate::arithmetic::Arithmetic;
use crate::code::{Code, Function, Paths};
use crate::fuel::Fuel;
use crate::gpu::{AsyncOps, WorkItem};
use crate::memory::{Conflict, Handle, Timestamp, Transfers, View};
use crate::nest::Workspaces;
use crate::parts::PartsTable;
use crate::shape::{Dims, Elements};
use crate::unspecified::SharedBuffers;
use crate::watch::Watcher;
use crate::{Device, HeapUse, Options, Printed, Reach, Scalar, Warning};

#[derive(Clone)]
pub(crate) struct Frame<'p> {
    pub function: &'p Function,
    pub pc: usize,
    pub scalars: Vec<Scalar>,
    pub views: Vec<View>,
    pub arrays: Vec<Option<Arc<Elements>>>,
    /// The live `alloca`s, oldest first.
    pub stack_buffers: Vec<Handle>,
}

/// Frames are boxed, so that a call moves only a pointer.
pub(crate) type Frames<'p> = Vec<Box<Frame<'p>>>;

impl<'p> Frame<'p> {
    #[inline(never)]
    pub fn new(function: &'p Function) -> Box<Self> {
        Box::new(Self {
            function,
            pc: 0,
            scalars: function.scalars.clone(),
            views: vec![View::default(); function.views as usize],
            arrays: vec![None; function.arrays as usize],
            stack_buffers: Vec::new(),
        })
    }

    /// A copy of the frame for a parallel task inside the current op. The original still owns the stack buffers.
    pub fn for_task(&self) -> Box<Self> {
        Box::new(Self { stack_buffers: Vec::new(), ..self.clone() })
    }

    /// The op that is running.
    pub fn op(&self) -> OpId {
        self.function.origins[self.pc]
    }
}

/// The fuel that is left, and the output and observations so far.
#[derive(Default)]
pub(crate) struct Progress {
    pub fuel: Fuel,
    /// The effort beyond that of the ops: the steps of the outer loop, and elements that went one at a time.
    pub extra_effort: u64,
    pub output: Vec<Printed>,
    pub last_print: Timestamp,
    /// The number of events so far. It is counted only if their order must be preserved.
    pub events: u64,
    pub reached: Vec<Reach>,
    pub warnings: Vec<Warning>,
    pub arithmetic: Arithmetic,
    pub used_addresses: bool,
    pub pure_calls: rustc_hash::FxHashSet<u64>,
    pub heap: HeapUse,
}

impl Progress {
    fn new(code: &Code, options: &Options, fuel: Fuel) -> Self {
        Self { fuel, arithmetic: Arithmetic::new(options, code.paths != Paths::Plain), ..Self::default() }
    }
}

pub(crate) struct Machine<'p, M> {
    pub code: &'p Code<'p>,
    pub module: &'p Module,
    pub options: &'p Options,
    pub memory: M,
    pub frame: Box<Frame<'p>>,
    pub callers: Frames<'p>,
    /// By function, the frames of calls that have returned.
    pub spare_frames: Vec<Frames<'p>>,
    pub workspaces: Workspaces,
    pub progress: Progress,
    /// The memory in use, in cells.
    pub live_cells: usize,
    /// The globals that have been given a buffer, in the order of their first use.
    pub globals: IndexMap<OpId, View, FxBuildHasher>,
    pub parts: PartsTable,
    pub transfers: Transfers,
    pub async_ops: AsyncOps,
    pub shared_buffers: SharedBuffers,
    /// The mask of the `vector.mask` around the running op.
    pub mask: Option<Arc<Elements>>,
    /// The current indices of the innermost linalg op's loops, which `linalg.index` reads.
    pub linalg_point: Dims,
    pub work_item: Option<WorkItem>,
    /// Inside parallel work, the value of `Printed::unordered` for its prints.
    pub unordered: Option<u32>,
    pub parallel_runs: u32,
    pub device: Option<&'p mut dyn Device>,
    pub watcher: Option<Box<Watcher>>,
    /// The race that ended the run.
    pub conflict: Option<Conflict>,
    pub region_depth: u32,
}

/// A snapshot of a machine, from which the rayon backend starts one machine for each worker.
pub(crate) struct Fork<'p, M> {
    code: &'p Code<'p>,
    options: &'p Options,
    memory: M,
    frame: Box<Frame<'p>>,
    pub fuel: Fuel,
    live_cells: usize,
    globals: IndexMap<OpId, View, FxBuildHasher>,
    parts: PartsTable,
    work_item: Option<WorkItem>,
    unordered: Option<u32>,
    region_depth: u32,
}

impl<'p, M: Clone> Fork<'p, M> {
    pub fn start(&self) -> Machine<'p, M> {
        Machine {
            progress: Progress::new(self.code, self.options, self.fuel),
            live_cells: self.live_cells,
            globals: self.globals.clone(),
            parts: self.parts.clone(),
            work_item: self.work_item,
            unordered: self.unordered,
            region_depth: self.region_depth,
            ..Machine::new(self.code, self.options, self.memory.clone(), self.frame.clone())
        }
    }
}

impl<'p, M: Clone> Machine<'p, M> {
    /// Takes a snapshot for worker threads. Call `allocate_globals` first, so that they share the buffers of globals.
    pub fn fork(&self) -> Fork<'p, M> {
        Fork {
            code: self.code,
            options: self.options,
            memory: self.memory.clone(),
            frame: self.frame.for_task(),
            fuel: self.progress.fuel,
            live_cells: self.live_cells,
            globals: self.globals.clone(),
            parts: self.parts.clone(),
            work_item: self.work_item,
            unordered: self.unordered,
            region_depth: self.region_depth,
        }
    }
}

impl<'p, M> Machine<'p, M> {
    pub fn new(code: &'p Code<'p>, options: &'p Options, memory: M, frame: Box<Frame<'p>>) -> Self {
        Self {
            code,
            module: code.module,
            options,
            memory,
            frame,
            callers: Vec::new(),
            spare_frames: Vec::new(),
            workspaces: Workspaces::default(),
            progress: Progress::new(code, options, Fuel::new(options)),
            live_cells: 0,
            globals: IndexMap::default(),
            parts: PartsTable::default(),
            transfers: Transfers::default(),
            async_ops: AsyncOps::default(),
            shared_buffers: SharedBuffers::default(),
            mask: None,
            linalg_point: Default::default(),
            work_item: None,
            unordered: None,
            parallel_runs: 0,
            device: None,
            watcher: None,
            conflict: None,
            region_depth: 0,
        }
    }
}
