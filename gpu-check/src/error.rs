//! Why there is no GPU, and why a launch has no result. Neither says anything against the kernel.

use std::time::Duration;

use loopcheck_ir::Location;

#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
pub enum Unavailable {
    #[error("no GPU adapter was found; with no GPU, install a software Vulkan driver such as Mesa's lavapipe")]
    NoAdapter,
    #[error("no GPU adapter matches `{0}`; `loopcheck gpu adapters` lists them")]
    NoSuchAdapter(String),
    #[error(
        "kernels run in a child process, and no program for it was found: call `Backend::serve_if_worker()` first \
         thing in `main`, or set LOOPCHECK_GPU_WORKER to a `loopcheck` binary"
    )]
    NoWorker,
    #[error("the GPU process `{program}` did not start: {reason}")]
    WorkerFailed { program: String, reason: String },
    #[error("the adapter could not be opened: {0}")]
    Device(String),
    #[error("LOOPCHECK_GPU_TIMEOUT must be a positive number of seconds, not `{0}`")]
    BadTimeout(String),
}

#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
pub enum CannotTell {
    #[error("{what} has no exact form in WGSL")]
    Untranslatable { what: String, location: Location },
    #[error("the adapter lacks {0}")]
    MissingFeature(&'static str),
    #[error("the launch exceeds the adapter's limit of {limit} {what}")]
    Limit { what: &'static str, limit: u64 },
    #[error("the driver cut the kernel's loops short")]
    LoopCap,
    #[error("the adapter does not compute {0} as IEEE 754 does")]
    Inexact(&'static str),
    #[error("the kernel did not end within {0:?}, and its process was killed")]
    Timeout(Duration),
    #[error("the GPU process died: {0}")]
    Died(String),
    #[error("the driver failed: {0}")]
    Driver(String),
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
}

impl CannotTell {
    /// The translation fills in the place.
    pub(crate) fn untranslatable(what: impl Into<String>) -> Self {
        Self::Untranslatable { what: what.into(), location: Location::UNKNOWN }
    }
}
