//! The register form that functions are lowered to.
//!
//! Control flow is flat, so a work item can stop at a barrier and resume later. Common scalar ops and accesses have
//! instructions of their own. Every other op becomes [`Instr::General`] and runs from the IR.

mod function;
mod instr;

pub(crate) use self::function::{Code, Function, ScalarAccess};
pub(crate) use self::instr::{Binary, Counter, Instr, Loop, Pc, Reg, RegClass, Subscript};
