//! Dependence analysis and sound loop transforms.
//!
//! Internal to loopcheck and unstable: any item may change in any release.

mod options;
pub mod pass;
mod pipeline;
mod refusal;
mod registry;

pub use options::{OptionInfo, OptionKind, OptionValue};
pub use pipeline::{Outcome, Pipeline, PipelineError, Step};
pub use refusal::{Refusal, Remark};
pub use registry::{PassInfo, registry};
