//! The register form that functions are lowered to.
//!
//! Control flow is flat, so a work item can stop at a barrier and resume later. Common scalar ops and accesses have
//! instructions of their own. Every other op runs from a plan or from the IR.

mod function;
mod instr;

pub use self::function::Paths;
pub(crate) use self::function::{Code, Function, LoopPlans, Passed, ScalarAccess};
pub(crate) use self::instr::{Binary, Counter, Edge, Instr, Loop, Pc, Reg, RegClass, Subscript};
