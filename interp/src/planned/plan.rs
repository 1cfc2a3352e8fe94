//! What is decoded once about an op on vectors or tensors.

use super::transfer::Transfer;
use crate::code::Reg;
use crate::dense::DenseArray;
use crate::nest::Nest;
use crate::ops::Rearrangement;
use crate::scalar::{FastMath, ScalarOp, ScalarType};

#[derive(Debug)]
pub(crate) struct Elementwise {
    pub op: (ScalarOp, FastMath),
    pub has_kernel: bool,
    pub num: ScalarType,
    pub to: Reg,
    pub operands: [Reg; 3],
    /// The shape of all operands, if their types give it.
    pub shape: Option<&'static [i64]>,
}

#[derive(Debug)]
pub(crate) enum Plan {
    Elementwise(Elementwise),
    Constant {
        to: Reg,
        shape: &'static [i64],
        lanes: DenseArray,
    },
    Rearrangement(Rearrangement),
    Transfer(Transfer),
    /// A `vector.reduction` with an accumulator and without a mask.
    Reduction {
        op: ScalarOp,
        to: Reg,
        lanes: Reg,
        accumulator: Reg,
    },
    Nest(Nest),
}
