//! Why there is no GPU, and why a launch has no result. Neither says anything against the kernel.

use std::time::Duration;

use loopcheck_ir::Location;

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Unavailable {
    /// This build lacks the `wgpu` feature.
    NotBuilt,
    NoAdapter,
    NoSuchAdapter(String),
    /// No program was found that can run kernels in a child process.
    NoWorker,
    /// The child process did not start. The reason is the operating system's or the driver's, if there is one.
    WorkerFailed {
        program: String,
        reason: Option<String>,
    },
    CannotOpen(Box<CannotTell>),
    BadTimeout(String),
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum CannotTell {
    Untranslatable {
        what: String,
        location: Location,
    },
    MissingFeature(&'static str),
    Limit {
        what: &'static str,
        limit: u64,
    },
    /// The driver ended the kernel's loops early.
    LoopCap,
    /// The adapter does not compute the named operations as IEEE 754 does.
    Inexact(&'static str),
    Timeout(Duration),
    Died(String),
    Driver(String),
    Unavailable(Unavailable),
}

impl From<Unavailable> for CannotTell {
    fn from(reason: Unavailable) -> Self {
        Self::Unavailable(reason)
    }
}

impl CannotTell {
    /// The translation fills in the place.
    pub(crate) fn untranslatable(what: impl Into<String>) -> Self {
        Self::Untranslatable { what: what.into(), location: Location::UNKNOWN }
    }
}
