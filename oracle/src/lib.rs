//! Judges whether a transformed program refines its source.
//!
//! A [`Subject`] turns a source into a target, and an [`Oracle`] runs both on the same inputs and gives a
//! [`Verdict`]. A transform is blamed only for what the reference interpreter shows.
//!
//! Internal to loopcheck and unstable: any item may change in any release.

pub mod cause;
mod check;
mod compare;
mod events;
mod inputs;
mod judge;
mod prints;
mod side;
mod subject;
pub mod suite;
mod tool;
mod verdict;
mod witness;

pub use check::{CheckError, Checked, SourceFile};
pub use compare::show as show_scalar;
pub use inputs::{Cells, FixedArgument, Input, InputOptions, Style, Unreached, describe_array, describe_input};
pub use judge::{Inputs, Oracle};
pub use side::Side;
pub use subject::{Subject, transform_in_process};
pub use tool::{PassStep, Tool, ToolError, ToolLimits, kill_running_tools, run_limited};
pub use verdict::{Class, Judgement, Symptom, Verdict};
pub use witness::{Backend, MissingBackend, Witness, Witnesses};
