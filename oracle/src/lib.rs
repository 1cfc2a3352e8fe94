//! Judges whether a transformed program refines its source.
//!
//! A [`Subject`] turns a source into a target. An [`Oracle`] runs both on the same inputs and gives an [`Outcome`],
//! which holds the facts behind a [`Verdict`]. A transform is blamed only for what the reference interpreter shows.
//!
//! Internal to loopcheck and unstable: any item may change in any release.

mod adapter;
mod assumption;
mod backend;
mod callback;
mod cause;
mod check;
mod compare;
mod difference;
mod events;
pub mod explain;
mod externals;
mod globals;
mod inputs;
mod jobs;
mod judge;
mod numpy;
mod outcome;
pub mod proof;
mod rewrite;
mod side;
mod subject;
mod verdict;

pub use assumption::{Assumption, Tolerance};
pub use backend::{Backend, BackendError, Backends, Executor, MissingBackend, SpirvError, open_gpu};
pub use callback::Callback;
pub use cause::{Cause, CrashSite, UbKind, message_pattern};
pub use check::{Check, CheckError, Checked, NamedCall, SourceFile, functions_to_check};
pub use difference::{Difference, LineKind, Mismatch, Output, Place, TypedScalar};
pub use inputs::{
    ArgumentError, FixedArgument, InputError, InputOptions, NamedArgument, NpyError, Number, RegionRole, SyntaxError,
    Unreached,
};
pub use jobs::{Jobs, STACK_BYTES};
pub use judge::{Inputs, Oracle, input_for_vscale};
pub use numpy::{Dtype, Npy};
pub use outcome::{
    BackendMismatch, Call, Exception, FloatDoubt, Judgement, Leak, Leniency, Outcome, Setup, TransformFailure,
    Undecided, WhichSide,
};
pub use proof::ProofOptions;
pub use rewrite::{Failed, Rewrite, Rewriter};
pub use side::Side;
pub use subject::{CustomTransform, Subject, transform_in_process};
pub use verdict::{Class, Verdict};
