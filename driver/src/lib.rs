//! Runs an external `mlir-opt`-like tool, and reads the files that a pass author keeps for one.
//!
//! This is the only crate that starts a tool or reads its messages. It gives back a module or a typed
//! [`ToolFailure`], and leaves the verdict to the oracle.
//!
//! Internal to loopcheck and unstable: any item may change in any release.

mod actions;
mod batch;
mod failure;
pub mod files;
pub mod flags;
mod help;
pub mod lit;
mod native;
mod part;
mod probe;
mod process;
mod python;
mod script;
mod separated;
mod shared;
mod solver;
mod spelling;
mod spirv;
mod stderr;
mod tool;
mod unsafe_flags;

pub use actions::PatternTry;
pub use failure::{Crash, Termination, ToolError, ToolFailure, ToolLimit, UnrepeatedCrash};
pub use help::PassListing;
pub use native::{NativeRun, NativeTools};
pub use part::{Part, script_of, steps_of};
pub use process::Children;
pub use script::Script;
pub use solver::{SolverEnd, SolverProgram};
pub use spirv::{SerializeError, Serializer, SpirvText};
pub use tool::{Tool, ToolLimits};
