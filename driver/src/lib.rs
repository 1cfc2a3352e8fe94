//! Runs an external `mlir-opt`-like tool, and reads the files that a pass author keeps for one.
//!
//! This is the only crate that starts a tool or reads its messages. It gives back a module or a typed
//! [`ToolFailure`], and leaves the verdict to the oracle.
//!
//! Internal to loopcheck and unstable: any item may change in any release.

mod batch;
mod failure;
pub mod files;
pub mod flags;
mod help;
pub mod lit;
mod part;
mod probe;
mod process;
mod script;
mod shared;
mod stderr;
mod tool;
mod unsafe_flags;

pub use failure::{Crash, Termination, ToolError, ToolFailure, ToolLimit, UnrepeatedCrash};
pub use help::PassListing;
pub use part::{Part, script_of, steps_of};
pub use process::Children;
pub use script::Script;
pub use tool::{Tool, ToolLimits};
