//! The backends that run a program for real, so that their results can be compared with the reference's.
//!
//! These backends detect no UB, so they only get programs and inputs that the reference found defined.

mod gpu;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use loopcheck_gpu_check::{CannotTell, Config, Gpu, Unavailable};
use loopcheck_interp::{Argument, Execution, Options, Parallelism, Program, Stop};
use loopcheck_ir::dialect::func::Func;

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
        match self {
            Self::Interp => Ok(None),
            Self::Parallel => Ok(Some(Box::new(Threads))),
            Self::Gpu => match Config::from_env().and_then(Gpu::open) {
                Ok(gpu) => Ok(Some(Box::new(gpu))),
                Err(reason) => Err(MissingBackend { backend: self, reason }),
            },
        }
    }

    fn applies(self, parallelism: Parallelism) -> bool {
        match self {
            Self::Interp => false,
            Self::Parallel => parallelism.loops || parallelism.launches,
            Self::Gpu => parallelism.launches,
        }
    }

    /// A campaign that does not name the backend offers it one case in this many.
    fn sampling(self) -> u64 {
        // A new kernel costs a driver some 20 ms, a hundred times what the rest of a case does.
        if self == Self::Gpu { 64 } else { 1 }
    }
}

/// A backend that is opened on first use, since finding a GPU takes longer than most checks do.
struct LazyBackend {
    backend: Backend,
    is_sampled: bool,
    executor: OnceLock<Result<Option<Box<dyn Executor>>, MissingBackend>>,
}

impl LazyBackend {
    fn get(&self) -> Result<Option<&dyn Executor>, &MissingBackend> {
        self.executor.get_or_init(|| self.backend.open()).as_ref().map(Option::as_deref)
    }
}

/// The backends that take part in a check or a campaign. By default the reference runs alone.
#[derive(Clone, Default)]
pub struct Backends(Arc<[LazyBackend]>);

impl Backends {
    /// The backends in `named`, which must all be available. If none is named, those that are available take part.
    pub fn select(named: &[Backend]) -> Result<Self, MissingBackend> {
        let wanted = Backend::ALL.into_iter().filter(|backend| named.is_empty() || named.contains(backend));
        let lazy = |backend| LazyBackend { backend, is_sampled: named.is_empty(), executor: OnceLock::new() };
        let backends = Self(wanted.map(lazy).collect());
        let missing = if named.is_empty() { None } else { backends.0.iter().find_map(|it| it.get().err().cloned()) };
        missing.map_or(Ok(backends), Err)
    }

    /// One executor of the caller's own, in the place of `backend`.
    pub fn only(backend: Backend, executor: Box<dyn Executor>) -> Self {
        Self([LazyBackend { backend, is_sampled: false, executor: OnceLock::from(Ok(Some(executor))) }].into())
    }

    /// The backends that have something to do in one function. `case` is its number in a campaign.
    pub(crate) fn applying(
        &self,
        parallelism: Parallelism,
        case: Option<u64>,
    ) -> impl Iterator<Item = Result<(Backend, &dyn Executor), &MissingBackend>> {
        let has_turn =
            move |it: &LazyBackend| !it.is_sampled || case.unwrap_or(0).is_multiple_of(it.backend.sampling());
        let applying = self.0.iter().filter(move |it| it.backend.applies(parallelism) && has_turn(it));
        applying.filter_map(|it| it.get().map(|executor| executor.map(|executor| (it.backend, executor))).transpose())
    }
}
