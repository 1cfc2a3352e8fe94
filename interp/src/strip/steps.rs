//! The body of a loop in the form that runs in strips: a list of steps, each of which fills one column.

use std::sync::OnceLock;

use loopcheck_ir::AffineOp;
use loopcheck_ir::dialect::arith::IntBinary;
use smallvec::SmallVec;

use super::schedule::{Roles, Schedule};
use crate::code::Reg;
use crate::scalar::ScalarOp;

pub(super) type Column = u8;

#[derive(Clone, Copy, Debug)]
pub(super) enum Work {
    /// With the number of the access.
    Load(u8),
    Store(u8),
    /// Hands a value to the next lane.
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

impl Work {
    pub fn is_access(self) -> bool {
        matches!(self, Self::Load(_) | Self::Store(_))
    }

    /// Whether it computes from its first two operands alone.
    pub fn is_binary(self) -> bool {
        !self.is_access() && !matches!(self, Self::Carry | Self::Select)
    }

    /// By UB, or by giving poison.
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
    pub work: Work,
    /// Later than the operands, except for a carry.
    pub to: Column,
    /// The first stands in for those that the work does not have.
    pub operands: [Column; 3],
}

#[derive(Debug)]
pub(super) struct Access {
    pub view: Reg,
    pub is_store: bool,
    /// Each a column plus a constant.
    pub subscripts: SmallVec<[(Column, i32); 3]>,
}

#[derive(Debug, Default)]
pub(crate) struct Strip {
    /// The registers that the loop only reads, and whether `steps` do.
    pub(super) inputs: Vec<(Reg, Column, bool)>,
    pub(super) carried: Vec<(Reg, Column)>,
    /// Everything that is linear in the induction variable. That holds all subscripts.
    pub(super) addressing: Vec<Step>,
    pub(super) steps: Vec<Step>,
    pub(super) accesses: Vec<Access>,
    pub(super) uses_iv: bool,
    /// For the first run of the loop. In most of the others, the accesses meet in the same way.
    pub(super) usual: OnceLock<(Roles, Option<Schedule>)>,
}
