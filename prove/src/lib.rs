//! Decides whether the terms of one symbolic run refine those of another, for all values of their variables.
//!
//! A [`Prover`] settles each part of a [`Claim`] by the first step that can: equal terms, equal normal forms, awkward
//! values that show a difference, and a [`Solver`]. It starts no process and runs no program: its caller does both.
//!
//! Internal to loopcheck and unstable: any item may change in any release.

mod cases;
mod claim;
mod cone;
mod forms;
mod prover;
mod smt;
mod solver;
mod values;

pub use cases::{cases_of, variables_of};
pub use claim::{Claim, Decision, Goal, INDEX_BITS, Output, Variable, WhyOpen};
pub use cone::evaluate;
pub use prover::{Prover, Steps};
pub use solver::{Solver, SolverFailure};
