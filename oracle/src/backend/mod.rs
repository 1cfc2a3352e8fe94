//! The backends that run a program for real, so that their results can be compared with the reference's.
//!
//! These backends detect no UB, so they only get programs and inputs that the reference found defined.

mod binaries;
mod gpu;
mod spirv;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use loopcheck_driver::{SerializeError, Tool};
use loopcheck_gpu_check::{CannotTell, Config, Gpu, Unavailable};
use loopcheck_interp::{Argument, Execution, Options, Program, Stop};
use loopcheck_ir::dialect::func::Func;

use self::binaries::Binaries;
use self::spirv::Spirv;
use crate::difference::Difference;

/// A backend other than the reference, ready to run.
pub trait Executor: Send + Sync {
    fn run(
        &self,
        program: &Program,
        entry: Func,
        input: &[Argument],
        options: &Options,
    ) -> Result<Execution, BackendError>;

    /// The name of the device that it runs on, if a finding needs that to be reproduced.
    fn device(&self) -> Option<String> {
        None
    }
}

/// Why a backend gave no result. None of these says anything against the program.
#[derive(Clone, Debug)]
pub enum BackendError {
    Missing(Unavailable),
    Gpu(CannotTell),
    /// The launches of one run took longer than this in all.
    TooManyLaunches(Duration),
    Stopped(Stop),
    /// Values differ, in a program whose floats the backend may round in another way.
    FloatOrder,
    /// The reference's own result depends on the order of parallel work.
    ReferenceOrder(Box<Difference>),
    Spirv(SpirvError),
}

/// Why upstream's SPIR-V binary of a kernel neither agrees nor disagrees with the reference.
#[derive(Clone, Debug)]
pub enum SpirvError {
    NotSerialized(SerializeError),
    NotRun(CannotTell),
    /// The run also has a launch whose kernel was not lowered.
    OtherLaunch,
    /// It differs, after an instruction on floats whose result Vulkan leaves open.
    FreeFloats,
    /// It has only integers, and differs only where the driver can rewrite it.
    DriverRewrite,
    /// It differs, but our own kernel has no result for this reason, or differs too.
    OwnKernel(Option<Box<BackendError>>),
}

/// What a function and its callees have that another backend could run.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct ParallelWork {
    pub loops: bool,
    pub launches: bool,
    /// Whether upstream has lowered a kernel to SPIR-V.
    pub lowered_kernels: bool,
}

#[derive(Clone, Debug)]
pub struct MissingBackend {
    pub backend: Backend,
    pub reason: Unavailable,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Backend {
    /// The reference. It always runs, and it alone gives the verdict on a transform.
    Interp,
    Parallel,
    Gpu,
}

/// Runs parallel loops on real threads.
struct Threads;

impl Executor for Threads {
    fn run(
        &self,
        program: &Program,
        entry: Func,
        input: &[Argument],
        options: &Options,
    ) -> Result<Execution, BackendError> {
        Ok(program.run_parallel(entry, input, options))
    }
}

/// Opens the adapter that the environment selects.
pub fn open_gpu() -> Result<Gpu, MissingBackend> {
    Config::from_env().and_then(Gpu::open).map_err(|reason| MissingBackend { backend: Backend::Gpu, reason })
}

impl Backend {
    pub const ALL: [Self; 3] = [Self::Interp, Self::Parallel, Self::Gpu];

    pub fn name(self) -> &'static str {
        match self {
            Self::Interp => "interp",
            Self::Parallel => "parallel",
            Self::Gpu => "gpu",
        }
    }

    /// `None` for the reference.
    pub fn open(self) -> Result<Option<Box<dyn Executor>>, MissingBackend> {
        Ok(match self {
            Self::Interp => None,
            Self::Parallel => Some(Box::new(Threads)),
            Self::Gpu => Some(Box::new(open_gpu()?)),
        })
    }

    fn applies(self, work: ParallelWork) -> bool {
        match self {
            Self::Interp => false,
            Self::Parallel => work.loops || work.launches,
            Self::Gpu => work.launches,
        }
    }

    /// A campaign that does not name the backend offers it one case in this many.
    fn sampling(self) -> u64 {
        // A new kernel costs a driver some 20 ms, a hundred times what the rest of a case does.
        if self == Self::Gpu { 64 } else { 1 }
    }
}

enum Opened {
    /// The executor of upstream's binaries shares it.
    Gpu(Arc<Gpu>),
    /// `None` for the reference.
    Other(Option<Box<dyn Executor>>),
}

/// A backend that is opened on first use, since finding a GPU takes longer than most checks do.
struct LazyBackend {
    backend: Backend,
    is_sampled: bool,
    opened: OnceLock<Result<Opened, MissingBackend>>,
}

impl LazyBackend {
    fn get(&self) -> Result<&Opened, &MissingBackend> {
        let open = || match self.backend {
            Backend::Gpu => open_gpu().map(|gpu| Opened::Gpu(gpu.into())),
            other => other.open().map(Opened::Other),
        };
        self.opened.get_or_init(open).as_ref()
    }
}

/// The backends that take part in a check or a campaign. By default the reference runs alone.
#[derive(Clone, Default)]
pub struct Backends {
    all: Arc<[LazyBackend]>,
    /// The tool that makes the targets, if one does.
    tool: Option<Arc<Tool>>,
    spirv: Arc<OnceLock<Spirv>>,
}

impl Backends {
    /// The backends in `named`, which must all be available. If none is named, those that are available take part.
    pub fn select(named: &[Backend]) -> Result<Self, MissingBackend> {
        let wanted = Backend::ALL.into_iter().filter(|backend| named.is_empty() || named.contains(backend));
        let lazy = |backend| LazyBackend { backend, is_sampled: named.is_empty(), opened: OnceLock::new() };
        let backends = Self { all: wanted.map(lazy).collect(), ..Self::default() };
        let missing = if named.is_empty() { None } else { backends.all.iter().find_map(|it| it.get().err().cloned()) };
        missing.map_or(Ok(backends), Err)
    }

    /// One executor of the caller's own, in the place of `backend`.
    pub fn only(backend: Backend, executor: Box<dyn Executor>) -> Self {
        let opened = OnceLock::from(Ok(Opened::Other(Some(executor))));
        Self { all: [LazyBackend { backend, is_sampled: false, opened }].into(), ..Self::default() }
    }

    /// The same backends, for the targets of `tool`. Its SPIR-V is serialised by the `mlir-translate` beside it.
    pub(crate) fn with_tool(&self, tool: &Tool) -> Self {
        Self { all: self.all.clone(), tool: Some(tool.clone().into()), spirv: Arc::default() }
    }

    fn executor<'a>(&'a self, opened: &'a Opened, work: ParallelWork) -> Option<&'a dyn Executor> {
        match opened {
            Opened::Gpu(gpu) if work.lowered_kernels => Some(
                self.spirv
                    .get_or_init(|| Spirv { gpu: gpu.clone(), binaries: Binaries::new(self.tool.as_deref().cloned()) }),
            ),
            Opened::Gpu(gpu) => Some(&**gpu),
            Opened::Other(executor) => executor.as_deref(),
        }
    }

    /// The backends that have something to do in one function. `case` is its number in a campaign.
    pub(crate) fn applying(
        &self,
        work: ParallelWork,
        case: Option<u64>,
    ) -> impl Iterator<Item = Result<(Backend, &dyn Executor), &MissingBackend>> {
        let has_turn =
            move |it: &LazyBackend| !it.is_sampled || case.unwrap_or(0).is_multiple_of(it.backend.sampling());
        let applying = self.all.iter().filter(move |it| it.backend.applies(work) && has_turn(it));
        applying
            .filter_map(move |it| it.get().map(|opened| Some((it.backend, self.executor(opened, work)?))).transpose())
    }
}
