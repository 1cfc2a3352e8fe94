//! The body of a loop in the form that runs in strips: a list of steps, each of which fills one column.

use std::sync::OnceLock;

use loopcheck_ir::AffineOp;
use loopcheck_ir::dialect::arith::IntBinary;
use smallvec::SmallVec;

use super::schedule::{Roles, Schedule};
use crate::code::Reg;
use crate::scalar::ScalarOp;

/// The index of a column, which holds one value of the loop body for each iteration of a strip.
pub(super) type Column = u8;

/// What a step does. A `u8` on an integer op is its width.
#[derive(Clone, Copy, Debug)]
pub(super) enum StepOp {
    /// A load or store, with its index in `Strip::accesses`.
    Load(u8),
    Store(u8),
    /// Copies a loop-carried value to the next lane, that is, to the next iteration.
    Carry,
    AddI(u8),
    SubI(u8),
    MulI(u8),
    AndI,
    OrI,
    XOrI,
    MinSI,
    MaxSI,
    Less,
    Select,
    Resize(u8),
    AddF32,
    MulF32,
    AddF64,
    MulF64,
    Affine(AffineOp),
    /// `a + b * factor`.
    AffineScaledAdd(i32),
    Other(ScalarOp),
}

impl StepOp {
    pub fn is_access(self) -> bool {
        matches!(self, Self::Load(_) | Self::Store(_))
    }

    /// Whether it computes from its first two operands alone.
    pub fn is_binary(self) -> bool {
        !self.is_access() && !matches!(self, Self::Carry | Self::Select)
    }

    /// Whether the step can have UB or give poison.
    pub fn can_fail(self) -> bool {
        match self {
            Self::Other(ScalarOp::Int(op, ..)) => !matches!(op, IntBinary::MinUI | IntBinary::MaxUI),
            Self::Other(ScalarOp::Cast(_)) | Self::Affine(_) | Self::AffineScaledAdd(_) => true,
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub work: StepOp,
    /// The result's column. It has a higher index than the operands, except for a carry.
    pub to: Column,
    /// A step with fewer than three operands repeats its first.
    pub operands: [Column; 3],
}

#[derive(Debug)]
pub(super) struct Access {
    pub view: Reg,
    pub is_store: bool,
    /// Each subscript is a column plus a constant.
    pub subscripts: SmallVec<[(Column, i32); 3]>,
}

/// The plan for running one loop in strips.
#[derive(Debug, Default)]
pub(crate) struct Strip {
    /// The loop-invariant registers, each with its column and whether `steps` use it.
    pub(super) inputs: Vec<(Reg, Column, bool)>,
    pub(super) carried: Vec<(Reg, Column)>,
    /// The steps that are constant or linear in the induction variable. They include all subscripts.
    pub(super) addressing: Vec<Step>,
    pub(super) steps: Vec<Step>,
    pub(super) accesses: Vec<Access>,
    pub(super) uses_iv: bool,
    /// The roles and the schedule from the loop's first execution. Most later executions have the same roles and reuse
    /// it.
    pub(super) cached_schedule: OnceLock<(Roles, Option<Schedule>)>,
}
