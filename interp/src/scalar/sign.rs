//! Follows the floats whose sign is unspecified, in a run with exact floats.
//!
//! As in LLVM, arithmetic that gives a NaN may give any NaN. Some ops may also give a zero of either sign. Comparisons
//! allow for both, so they matter only once an op turns such a sign into something else, as `math.copysign` does.

use loopcheck_ir::dialect::arith::{Cast, FloatBinary};
use loopcheck_ir::dialect::math::FloatUnary;

use super::ScalarOp;
use crate::Scalar;
use crate::value::UNSPECIFIED_SIGN;

pub(crate) fn unspecified(scalar: Scalar) -> Scalar {
    Scalar { tag: scalar.tag | UNSPECIFIED_SIGN, ..scalar }
}

/// Whether an unspecified sign of an operand can change more than the sign of `result`.
pub(crate) fn is_exposed(op: ScalarOp, [lhs, rhs, _]: [Scalar; 3], result: Scalar) -> bool {
    use FloatBinary::{Atan2, CopySign, DivF, PowF};
    let is_number = |kind: loopcheck_ir::FloatKind| !kind.to_f64(result.bits).is_nan();
    let is_infinite = |kind: loopcheck_ir::FloatKind| kind.to_f64(result.bits).is_infinite();
    let (left, right) = (lhs.has_unspecified_sign(), rhs.has_unspecified_sign());
    match op {
        ScalarOp::Float(CopySign, _) => right,
        ScalarOp::Float(Atan2, kind) => (left || right) && is_number(kind),
        ScalarOp::Float(DivF, kind) => right && is_number(kind),
        ScalarOp::Float(PowF, kind) | ScalarOp::FPowI(kind) | ScalarOp::FloatUnary(FloatUnary::Rsqrt, kind) => {
            left && is_infinite(kind)
        }
        ScalarOp::Cast(cast) => left && cast.op != Cast::Bitcast && op.floats().0.is_none(),
        ScalarOp::IntUnary(..) => left,
        ScalarOp::Int(..) | ScalarOp::CmpI(_) | ScalarOp::HighProduct { .. } | ScalarOp::Carry(_) => left || right,
        _ => false,
    }
}

/// Marks `result` if its sign is unspecified. `frees_zero` says whether the op may give either zero.
pub(crate) fn propagate(op: ScalarOp, operands: [Scalar; 3], result: Scalar, frees_zero: bool) -> Scalar {
    let is_unspecified = match (op, op.floats()) {
        (ScalarOp::Cast(cast), _) if cast.op == Cast::Bitcast => operands[0].has_unspecified_sign(),
        (_, (Some((_, count)), Some(kind))) => {
            let inherits = operands[..count].iter().any(|operand| operand.has_unspecified_sign());
            let keeps_bits = matches!(
                op,
                ScalarOp::FloatUnary(FloatUnary::NegF | FloatUnary::AbsF, _)
                    | ScalarOp::Float(FloatBinary::CopySign, _)
            );
            match kind.to_f64(result.bits) {
                value if value.is_nan() => inherits || !keeps_bits,
                value => value == 0.0 && (inherits || frees_zero),
            }
        }
        _ => return result,
    };
    if is_unspecified { unspecified(result) } else { Scalar { tag: result.tag & !UNSPECIFIED_SIGN, ..result } }
}
