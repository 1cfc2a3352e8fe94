//! Computes the *residue* of a float: the value that arithmetic without rounding would give, modulo a large prime.
//!
//! A finite float is a fraction whose denominator is a power of two, so it has a residue, and `+ - * /` act on residues
//! exactly. If two results have the same residue, they are almost certainly the same rational function of the inputs,
//! and differ only in rounding. Any other op gets a hash of its operands' residues.
//!
//! Identities between such other ops are therefore not seen, such as that of `exp(a + b)` and `exp(a) * exp(b)`.
//! Comparisons still use the rounded values; `rounding` records them.
//!
//! A scalar's tag holds its residue plus one. Zero means that the float is exact, so inputs and constants need no
//! preparation.

use std::hash::{BuildHasher, Hash};
use std::sync::LazyLock;

use loopcheck_ir::FloatKind;
use loopcheck_ir::dialect::arith::{Cast, FloatBinary};
use loopcheck_ir::dialect::math::FloatUnary;

use super::{ScalarOp, ScalarType};
use crate::Scalar;
use crate::value::UNSPECIFIED_SIGN;

pub(crate) const PRIME: u64 = (1 << 55) - 55;

/// Infinities and NaN have no residue. They are represented by the numbers from `PRIME` up.
pub(crate) fn is_finite(residue: u64) -> bool {
    residue < PRIME
}

/// Reduces a number below twice the prime.
#[inline(always)]
fn reduce(number: u64) -> u64 {
    // This has no comparison, so that a loop of sums can be vectorised.
    let less = number.wrapping_sub(PRIME);
    less.wrapping_add(PRIME & (less >> 63).wrapping_neg())
}

/// Since 2^55 leaves 55, the high bits of a product can be folded into the low ones without a division.
#[inline(always)]
fn multiply(a: u64, b: u64) -> u64 {
    const LOW: u64 = (1 << 55) - 1;
    let product = u128::from(a) * u128::from(b);
    let folded = (product >> 55) as u64 * 55 + (product as u64 & LOW);
    reduce((folded >> 55) * 55 + (folded & LOW))
}

#[inline(always)]
fn negate(a: u64) -> u64 {
    reduce(PRIME - a)
}

fn power(base: u64, exponent: u64) -> u64 {
    let bits = (0..u64::BITS - exponent.leading_zeros()).rev();
    bits.fold(1, |power, bit| multiply(multiply(power, power), if exponent >> bit & 1 == 1 { base } else { 1 }))
}

fn hash(parts: impl Hash) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(parts) % PRIME
}

fn of_value(value: f64) -> u64 {
    if !value.is_finite() {
        return PRIME + if value.is_nan() { 0 } else { 1 + u64::from(value > 0.0) };
    }
    // For each exponent field of an `f64`, the residue of the unit in the last place.
    static UNITS: LazyLock<Vec<u64>> = LazyLock::new(|| {
        let smallest = power(PRIME.div_ceil(2), 1074);
        let normal = std::iter::successors(Some(smallest), |&unit| Some(multiply(unit, 2)));
        [smallest].into_iter().chain(normal).take(2047).collect()
    });
    let (exponent, fraction) = (value.abs().to_bits() >> 52, value.to_bits() & ((1 << 52) - 1));
    let magnitude = multiply(fraction | u64::from(exponent != 0) << 52, UNITS[exponent as usize]);
    if value < 0.0 { negate(magnitude) } else { magnitude }
}

pub(crate) fn residue(float: Scalar, kind: FloatKind) -> u64 {
    float.residue().checked_sub(1).unwrap_or_else(|| of_value(kind.to_f64(float.bits)))
}

/// The residue for an op that can tell the two zeros apart, or two NaNs. Those get a hash of their bits instead.
fn signed_residue(float: Scalar, kind: FloatKind) -> u64 {
    match residue(float, kind) {
        0 | PRIME if !float.has_unspecified_sign() && !kind.to_f64(float.bits).is_normal() && float.bits != 0 => {
            hash(float.bits)
        }
        residue => residue,
    }
}

#[inline(always)]
fn with_residue(scalar: Scalar, residue: u64) -> Scalar {
    Scalar { bits: scalar.bits, tag: (residue + 1) << 8 | scalar.tag & UNSPECIFIED_SIGN | u64::from(scalar.flags()) }
}

/// Stores the residue in the tag even if the float is exact, so that callers can compare residues directly.
pub(crate) fn make_explicit(scalar: Scalar, num: ScalarType) -> Scalar {
    match num {
        ScalarType::Float(kind) => with_residue(scalar, residue(scalar, kind)),
        ScalarType::Int(_) => scalar,
    }
}

/// Gives `digest` a hash of the explicit residues of `cells`, if they have any.
pub(crate) fn summarise(digest: Scalar, cells: &[Scalar]) -> Scalar {
    if cells.iter().all(|cell| cell.residue() == 0) {
        return digest;
    }
    let identity = |cell: &Scalar| if cell.residue() == 0 { cell.bits } else { cell.residue() };
    with_residue(digest, cells.iter().fold(0, |all, cell| hash((all, identity(cell)))))
}

/// The residue of a sum, a difference, a product or a fused multiply-add of finite floats.
#[inline(always)]
pub(crate) fn in_field(op: ScalarOp, [a, b, c]: [u64; 3]) -> u64 {
    match op {
        ScalarOp::Float(FloatBinary::AddF, _) => reduce(a + b),
        ScalarOp::Float(FloatBinary::SubF, _) => reduce(a + negate(b)),
        ScalarOp::Float(..) => multiply(a, b),
        _ => reduce(multiply(a, b) + c),
    }
}

/// The common case of [`propagate`]: a sum or product of finite floats with specified signs, which is not NaN. There is
/// then nothing else to record.
#[inline(always)]
pub(crate) fn of_ordinary_floats(op: ScalarOp, [a, b, c]: [Scalar; 3], result: Scalar) -> Option<Scalar> {
    use FloatBinary::{AddF, MulF, SubF};
    let (ScalarOp::Float(AddF | SubF | MulF, kind) | ScalarOp::Fma(kind)) = op else { return None };
    // The bit for an unspecified sign makes the number too large for a finite residue.
    let ordinary = |float: Scalar| {
        let residue = (float.tag >> 8).checked_sub(1).unwrap_or_else(|| of_value(kind.to_f64(float.bits)));
        is_finite(residue).then_some(residue)
    };
    let (a, b) = (ordinary(a)?, ordinary(b)?);
    let residue = in_field(op, [a, b, if matches!(op, ScalarOp::Fma(_)) { ordinary(c)? } else { 0 }]);
    (!kind.to_f64(result.bits).is_nan()).then(|| with_residue(result, residue))
}

/// Returns `result` with a residue that matches only that of the same `function` on equivalent float operands.
pub(crate) fn of_function(function: impl Hash, operands: &[Scalar], kind: FloatKind, result: Scalar) -> Scalar {
    let combine = |all, &operand: &Scalar| hash((all, signed_residue(operand, kind)));
    with_residue(result, operands.iter().fold(hash(function), combine))
}

/// Returns `result` with the residue that follows from applying `op` to `operands`.
pub(crate) fn propagate(op: ScalarOp, operands: [Scalar; 3], result: Scalar) -> Scalar {
    use FloatBinary::*;
    let [lhs, rhs, _] = operands;
    // An integer is identified by its bits, unless it was computed from a float and so has a residue.
    let identity = |int: Scalar| if int.residue() == 0 { (false, int.bits) } else { (true, int.residue()) };
    let if_finite = |kind: FloatKind, arity: usize, function: &dyn Fn([u64; 3]) -> u64| {
        let residues = std::array::from_fn(|at| if at < arity { residue(operands[at], kind) } else { 0 });
        if residues.into_iter().all(is_finite) { with_residue(result, function(residues)) } else { result }
    };
    match op {
        ScalarOp::Float(AddF | SubF | MulF, kind) => if_finite(kind, 2, &|residues| in_field(op, residues)),
        ScalarOp::Float(DivF, kind) if residue(rhs, kind) == 0 => result,
        ScalarOp::Float(DivF, kind) => if_finite(kind, 2, &|[a, b, _]| multiply(a, power(b, PRIME - 2))),
        ScalarOp::Fma(kind) => if_finite(kind, 3, &|residues| in_field(op, residues)),
        ScalarOp::FloatUnary(FloatUnary::NegF, kind) => if_finite(kind, 1, &|[a, ..]| negate(a)),
        ScalarOp::Float(MinimumF | MaximumF | MinNumF | MaxNumF, kind) => {
            // If both operands have the result's bits, taking the larger residue keeps the op commutative.
            let chosen = [lhs, rhs].into_iter().filter(|operand| operand.bits == result.bits);
            chosen.map(|operand| residue(operand, kind)).max().map_or(result, |residue| with_residue(result, residue))
        }
        ScalarOp::ClampF(kind) => {
            let chosen = operands.into_iter().filter(|operand| operand.bits == result.bits);
            chosen.map(|operand| residue(operand, kind)).max().map_or(result, |residue| with_residue(result, residue))
        }
        ScalarOp::Float(CopySign, kind) => {
            // The sign decides the result even if it is unspecified, and no order of evaluation explains that.
            let sign = Scalar { tag: rhs.tag & !UNSPECIFIED_SIGN, ..rhs };
            with_residue(result, hash((CopySign, residue(lhs, kind), signed_residue(sign, kind))))
        }
        ScalarOp::Float(op @ (Atan2 | PowF), kind) => {
            with_residue(result, hash((op, signed_residue(lhs, kind), signed_residue(rhs, kind))))
        }
        ScalarOp::FloatUnary(op @ FloatUnary::Rsqrt, kind) => {
            with_residue(result, hash((op, signed_residue(lhs, kind))))
        }
        ScalarOp::Float(op, kind) => with_residue(result, hash((op, residue(lhs, kind), residue(rhs, kind)))),
        ScalarOp::FloatUnary(op, kind) => with_residue(result, hash((op, residue(lhs, kind)))),
        ScalarOp::FPowI(kind) => with_residue(result, hash((signed_residue(lhs, kind), identity(rhs)))),
        ScalarOp::Cast(cast) => match (cast.op, cast.from) {
            (Cast::ExtF, ScalarType::Float(kind)) => with_residue(result, residue(lhs, kind)),
            (Cast::Bitcast, ScalarType::Float(kind)) => {
                with_residue(result, hash((cast.op, kind, cast.to, signed_residue(lhs, kind))))
            }
            // Narrowing loses digits in a way that no reordering explains, so the result gets a new residue.
            (_, ScalarType::Float(kind)) => {
                with_residue(result, hash((cast.op, cast.to, cast.rounding as u8, residue(lhs, kind))))
            }
            (_, ScalarType::Int(_)) if lhs.residue() == 0 => make_explicit(result, cast.to),
            (_, ScalarType::Int(_)) => with_residue(result, hash((cast.op, cast.to, lhs.residue()))),
        },
        ScalarOp::Int(op, ..) if lhs.residue() | rhs.residue() != 0 => {
            with_residue(result, hash((op, identity(lhs), identity(rhs))))
        }
        _ => result,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_are_those_of_a_division() {
        let ends = [0, 1, 2, 55, 1 << 27, 1 << 54, PRIME / 3, PRIME - 56, PRIME - 2, PRIME - 1];
        for (a, b) in ends.into_iter().flat_map(|a| ends.map(|b| (a, b))) {
            assert_eq!(u128::from(multiply(a, b)), u128::from(a) * u128::from(b) % u128::from(PRIME));
        }
    }

    #[test]
    fn residues_of_exact_results_follow_from_their_operands() {
        assert_eq!((of_value(0.75) + of_value(-2.5)) % PRIME, of_value(-1.75));
        assert_eq!(multiply(of_value(0.375), of_value(2f64.powi(80))), of_value(3.0 * 2f64.powi(77)));
        assert_eq!(multiply(of_value(f64::from_bits(3)), of_value(2f64.powi(1000))), of_value(3.0 * 2f64.powi(-74)));
        assert_eq!(multiply(of_value(12.0), power(of_value(3.0), PRIME - 2)), 4);
    }
}
