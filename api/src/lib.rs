//! The [`Context`], through which the command line and the library run, check, fuzz and reduce.
//!
//! A context owns its limits and the tools that it starts. It sets nothing for the whole process and prints nothing, so
//! a program may have several. Results and errors are data, which the report crate puts into words.
//!
//! Internal to loopcheck and unstable: any item may change in any release.

mod check;
mod context;
mod error;
mod fuzz;
pub mod gpu;
mod proof;
mod run;
pub mod selftest;
mod settings;
mod source;

pub use check::{
    Baseline, CheckPlan, CheckProgress, CheckRequest, Entry, Excuse, FunctionResult, JSON_FORMAT, KnownFailures, Skip,
    Waiver,
};
pub use context::{Context, Interrupter, Options};
pub use error::{Error, Usage};
pub use fuzz::{CaseCounts, FuzzRequest, ReadyCampaign, Tested};
pub use proof::{ProofRequest, SolverChoice};
pub use run::{Run, RunOutput};
pub use settings::{Assumed, Origin};
pub use source::{Source, Text};
// The crates whose types appear in requests and results.
pub use {
    loopcheck_campaign as campaign, loopcheck_dialects as dialects, loopcheck_driver as driver,
    loopcheck_generate as generate, loopcheck_gpu_check as gpu_check, loopcheck_interp as interp, loopcheck_ir as ir,
    loopcheck_oracle as oracle, loopcheck_transforms as transforms,
};
