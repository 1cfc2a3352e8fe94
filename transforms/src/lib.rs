//! Dependence analysis and sound loop transforms.
//!
//! A [`Pipeline`] runs passes from the [`registry()`] on a module. Each transform can also be used on its own. Its
//! `check` function takes one op, loop or band of perfectly nested loops, and returns a [`Plan`] if the transform is
//! legal there, or else a [`Refusal`]. Applying a plan cannot fail.
//!
//! Internal to loopcheck and unstable: any item may change in any release.

pub mod affine;
mod analysis;
mod bounds;
pub mod dependence;
mod dialect;
mod expand;
mod expr;
pub mod gpu;
pub mod loops;
mod options;
mod pass;
mod pipeline;
mod range;
mod reduction;
pub mod reductions;
mod refusal;
mod registry;

pub use analysis::Analysis;
pub use options::{OptionInfo, OptionKind, OptionValue};
pub use pass::{Outcome, PassInfo, Plan, Step};
pub use pipeline::{Pipeline, PipelineError};
pub use range::Interval;
pub use refusal::{Refusal, Remark, Site};
pub use registry::{find_pass, registry};
