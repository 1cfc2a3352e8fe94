//! Backends that run a program for real, to be held against the reference.
//!
//! A witness sees no UB, so it only gets programs and inputs that the reference found defined.

#[cfg_attr(not(feature = "gpu"), path = "no_gpu.rs")]
mod gpu;
mod parallel;

use std::fmt;
use std::str::FromStr;
use std::sync::OnceLock;

use loopcheck_interp::{Argument, Execution, Options, Parallelism, Program};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Diagnostic, Module, OpId};

pub trait Witness: Send + Sync {
    /// Runs a function to which its [`Backend`] applies. An error says why it could not tell.
    fn run(&self, program: &Program, entry: Func, input: &[Argument], options: &Options) -> Result<Execution, String>;

    /// What it runs on, if a finding needs that to be reproduced.
    fn device(&self) -> Option<String> {
        None
    }
}

pub struct GpuAdapter {
    /// Its name, API and driver.
    pub description: String,
    /// The types that kernels cannot use on it.
    pub lacks: Vec<&'static str>,
    pub is_chosen: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Backend {
    /// The reference. It always runs, and is no witness.
    Interp,
    Parallel,
    Gpu,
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
    pub fn open(self) -> Result<Option<Box<dyn Witness>>, MissingBackend> {
        let witness: Result<Box<dyn Witness>, String> = match self {
            Self::Interp => return Ok(None),
            Self::Parallel => Ok(Box::new(parallel::Threads)),
            Self::Gpu => gpu::open(),
        };
        witness.map(Some).map_err(|reason| MissingBackend { backend: self, reason })
    }

    /// Call this first thing in `main`, so that GPU kernels can run in a copy of this program. In that copy it does
    /// not return. Without it they need a `loopcheck` binary, beside the program or in `LOOPCHECK_GPU_WORKER`.
    pub fn serve_if_worker() {
        gpu::serve_if_worker();
    }

    pub fn gpu_adapters() -> Result<Vec<GpuAdapter>, MissingBackend> {
        gpu::list().map_err(|reason| MissingBackend { backend: Self::Gpu, reason })
    }

    /// The WGSL of a `gpu.launch` or `gpu.func`, for blocks of this size. It needs no adapter.
    pub fn gpu_shader(module: &Module, kernel: OpId, block: [u32; 3]) -> Result<String, Diagnostic> {
        gpu::shader(module, kernel, block)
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

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Backend {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL.into_iter().find(|backend| backend.name() == name).ok_or("expected `interp`, `parallel` or `gpu`")
    }
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("the {backend} backend is not available: {reason}")]
pub struct MissingBackend {
    pub backend: Backend,
    pub reason: String,
}

/// Opened on first use: finding a GPU takes longer than most checks.
struct Slot {
    backend: Backend,
    is_sampled: bool,
    witness: OnceLock<Result<Option<Box<dyn Witness>>, MissingBackend>>,
}

impl Slot {
    fn get(&self) -> Result<Option<&dyn Witness>, &MissingBackend> {
        self.witness.get_or_init(|| self.backend.open()).as_ref().map(Option::as_deref)
    }
}

/// The witnesses that take part in a check or a campaign.
#[derive(Default)]
pub struct Witnesses(Vec<Slot>);

impl Witnesses {
    /// The backends in `named`, which must all be there; or, if none is named, whichever are.
    pub fn select(named: &[Backend]) -> Result<Self, MissingBackend> {
        let wanted = Backend::ALL.into_iter().filter(|backend| named.is_empty() || named.contains(backend));
        let slot = |backend| Slot { backend, is_sampled: named.is_empty(), witness: OnceLock::new() };
        let witnesses = Self(wanted.map(slot).collect());
        let missing = if named.is_empty() { None } else { witnesses.0.iter().find_map(|it| it.get().err().cloned()) };
        missing.map_or(Ok(witnesses), Err)
    }

    /// One witness of the caller's own, in the place of `backend`.
    pub fn only(backend: Backend, witness: Box<dyn Witness>) -> Self {
        Self(vec![Slot { backend, is_sampled: false, witness: OnceLock::from(Ok(Some(witness))) }])
    }

    /// The witnesses for one function. `case` is its number in a campaign.
    pub(crate) fn applying(
        &self,
        parallelism: Parallelism,
        case: Option<u64>,
    ) -> impl Iterator<Item = Result<(Backend, &dyn Witness), &MissingBackend>> {
        let has_turn = move |slot: &Slot| !slot.is_sampled || case.unwrap_or(0).is_multiple_of(slot.backend.sampling());
        let slots = self.0.iter().filter(move |slot| slot.backend.applies(parallelism) && has_turn(slot));
        slots.filter_map(|slot| slot.get().map(|witness| witness.map(|witness| (slot.backend, witness))).transpose())
    }
}
