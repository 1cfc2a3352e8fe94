//! Why there is no GPU, and why a launch has no result. Neither says anything against the kernel.

use std::time::Duration;

use loopcheck_ir::{Location, Type};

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
    Binary(Unfit),
}

/// Why a SPIR-V binary cannot stand for a launch.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Unfit {
    /// The message is that of the parser.
    Unreadable(String),
    /// It has no entry point of the kernel's name that Vulkan could run.
    NoEntryPoint,
    /// It uses this capability, storage class or built-in variable, which the adapter was not opened with.
    Uses(String),
    Version(u8, u8),
    /// It has subgroup ops, and the adapter's subgroups do not always have the reference's 32 lanes.
    SubgroupSize([u32; 2]),
    WorkgroupSize {
        binary: [u32; 3],
        launch: [u64; 3],
    },
    /// Its buffers are not one for each argument, in their order.
    Bindings,
    /// An argument of this type has no layout that both the host and the binary know.
    Argument(Type),
    /// A buffer holds an `index` that does not fit the 32 bits that the binary has for it.
    WideIndex,
}

impl From<Unfit> for CannotTell {
    fn from(reason: Unfit) -> Self {
        Self::Binary(reason)
    }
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
