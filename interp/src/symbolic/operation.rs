//! What a term does to its operands, and what follows from that alone.

use loopcheck_ir::AffineOp;
use loopcheck_ir::dialect::arith::{Cast, FloatBinary, IntBinary, IntPredicate};

use crate::Scalar;
use crate::scalar::float::is_exactly_specified;
use crate::scalar::int::IntFlags;
use crate::scalar::{FastMath, ScalarOp, ScalarType, breaks_fast_math};
use crate::value::POISON;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Operation {
    pub op: ScalarOp,
    pub fast_math: FastMath,
    /// Whether the op is a step of a reduction that may take its values in any order, and that order can matter.
    pub is_unordered: bool,
    /// Whether the term is the `i1` that says if the op has UB, and not the op's result.
    pub is_trap: bool,
}

impl From<ScalarOp> for Operation {
    fn from(op: ScalarOp) -> Self {
        Self { op, fast_math: FastMath::NONE, is_unordered: false, is_trap: false }
    }
}

impl Operation {
    pub fn arity(self) -> usize {
        match self.op {
            ScalarOp::IntUnary(..) | ScalarOp::FloatUnary(..) | ScalarOp::Class(..) | ScalarOp::Cast(_) => 1,
            ScalarOp::Select | ScalarOp::Fma(_) | ScalarOp::ClampF(_) => 3,
            _ => 2,
        }
    }

    /// Whether the first two operands may change places, given that all NaNs are alike.
    pub fn commutes(self) -> bool {
        use {FloatBinary::*, IntBinary::*};
        matches!(
            self.op,
            ScalarOp::Int(AddI | MulI | AndI | OrI | XOrI | MinSI | MaxSI | MinUI | MaxUI, ..)
                | ScalarOp::Float(AddF | MulF | MinimumF | MaximumF | MinNumF | MaxNumF, _)
                | ScalarOp::CmpI(IntPredicate::Eq | IntPredicate::Ne)
                | ScalarOp::Affine(AffineOp::Add | AffineOp::Mul)
                | ScalarOp::HighProduct { .. }
                | ScalarOp::Carry(_)
                | ScalarOp::Fma(_)
        )
    }

    /// `None` for a select, which has the type of its last two operands.
    pub fn result_type(self) -> Option<ScalarType> {
        Some(match self.op {
            _ if self.is_trap => ScalarType::Int(1),
            ScalarOp::Select => return None,
            ScalarOp::Int(_, width, _) | ScalarOp::IntUnary(_, width) | ScalarOp::HighProduct { width, .. } => {
                ScalarType::Int(width)
            }
            ScalarOp::CmpI(_) | ScalarOp::CmpF(..) | ScalarOp::Class(..) | ScalarOp::Carry(_) => ScalarType::Int(1),
            ScalarOp::Float(_, kind)
            | ScalarOp::FloatUnary(_, kind)
            | ScalarOp::Fma(kind)
            | ScalarOp::FPowI(kind)
            | ScalarOp::ClampF(kind) => ScalarType::Float(kind),
            ScalarOp::Cast(cast) => cast.to,
            ScalarOp::Affine(_) => ScalarType::INDEX,
        })
    }

    pub(super) fn is_approximate(self) -> bool {
        match self.op {
            ScalarOp::FloatUnary(op, _) => !is_exactly_specified(op),
            op => matches!(op, ScalarOp::Float(FloatBinary::PowF | FloatBinary::Atan2, _) | ScalarOp::FPowI(_)),
        }
    }

    pub fn may_trap(self) -> bool {
        matches!(self.op, ScalarOp::Affine(_)) || matches!(self.op, ScalarOp::Int(op, ..) if op.may_trap())
    }

    /// Whether the result can be poison although no operand is. `rhs` is the second operand, if that is a constant.
    pub fn may_make_poison(self, rhs: Option<Scalar>) -> bool {
        let (operands, result) = self.op.floats();
        let excludes_values = self.fast_math.has(FastMath::NO_NANS | FastMath::NO_INFINITIES);
        let by_itself = match self.op {
            ScalarOp::Int(IntBinary::ShLI | IntBinary::ShRSI | IntBinary::ShRUI, width, IntFlags::NONE) => {
                rhs.is_none_or(|amount| amount.bits() >= width.into())
            }
            ScalarOp::Int(.., flags) => flags != IntFlags::NONE,
            ScalarOp::Cast(cast) => cast.flags != IntFlags::NONE || matches!(cast.op, Cast::FPToSI | Cast::FPToUI),
            ScalarOp::ClampF(_) => true,
            _ => false,
        };
        let by_floats = excludes_values && (operands.is_some() || result.is_some());
        !self.is_trap && (by_itself || by_floats || result.is_some_and(|kind| !kind.is_closed()))
    }

    /// Whether MLIR allows other results than the one that the interpreter gives.
    pub fn has_freedom(self) -> bool {
        self.is_unordered
            || self.fast_math.has(FastMath::NO_SIGNED_ZEROS | FastMath::ANY_ROUNDING)
            || matches!(self.op, ScalarOp::Float(FloatBinary::MinNumF | FloatBinary::MaxNumF, _))
    }

    /// The value of a term with this operation. Where the op has UB, any value serves, since no defined run uses it.
    pub fn evaluate(self, operands: [Scalar; 3]) -> Scalar {
        match self.op.apply(operands) {
            result if self.is_trap => Scalar::bool(result.is_err()),
            Ok(result) if breaks_fast_math(self.op, self.fast_math, operands, result) => result.with_flags(POISON),
            Ok(result) => result,
            Err(_) => Scalar::default().with_flags(operands[0].flags() | operands[1].flags()),
        }
    }
}
