//! What the float ops compute.
//!
//! Arithmetic is done in `f64` and rounded to the op's type. For `+ - * /` and the square root that is
//! the correctly rounded result, since `f64` has more than twice the digits of every narrower kind.
//! Transcendental functions come from `libm`, so they are the same on every machine.

use loopcheck_ir::FloatKind;
use loopcheck_ir::dialect::arith::{FloatBinary, FloatPredicate};
use loopcheck_ir::dialect::math::{FloatClass, FloatUnary};

use crate::Scalar;

/// `value` as a result of this kind. It is poison if the kind has nothing to round it to.
#[inline(always)]
pub(crate) fn rounded(value: f64, kind: FloatKind) -> Scalar {
    if kind.is_closed() || kind.can_round(value) { Scalar::float(value, kind) } else { Scalar::POISON }
}

/// `operand` with this sign. Where the kind has a bit for that, all other bits stay, also those of a NaN.
#[inline(always)]
fn with_sign(operand: Scalar, is_negative: bool, kind: FloatKind) -> Scalar {
    if kind.has_negative_zero() {
        return Scalar::from_bits(operand.bits & !kind.sign_bit() | (kind.sign_bit() * u64::from(is_negative)));
    }
    rounded(kind.to_f64(operand.bits).copysign(if is_negative { -1.0 } else { 1.0 }), kind)
}

#[inline(always)]
fn is_negative(operand: Scalar, kind: FloatKind) -> bool {
    operand.bits & kind.sign_bit() != 0
}

#[inline(always)]
pub(crate) fn float_binary(op: FloatBinary, kind: FloatKind, lhs: Scalar, rhs: Scalar) -> Scalar {
    use FloatBinary::*;
    let (a, b) = (kind.to_f64(lhs.bits), kind.to_f64(rhs.bits));
    let result = match op {
        AddF => rounded(a + b, kind),
        SubF => rounded(a - b, kind),
        MulF => rounded(a * b, kind),
        DivF => rounded(a / b, kind),
        RemF => rounded(libm::fmod(a, b), kind),
        PowF => rounded(libm::pow(a, b), kind),
        Atan2 => rounded(libm::atan2(a, b), kind),
        CopySign => with_sign(lhs, is_negative(rhs, kind), kind),
        MinimumF | MaximumF | MinNumF | MaxNumF => {
            let take_lhs = match (a.is_nan() || b.is_nan(), op) {
                (true, MinimumF | MaximumF) => a.is_nan(),
                (true, _) => b.is_nan(),
                (false, MinimumF | MinNumF) => a.total_cmp(&b).is_le(),
                (false, _) => a.total_cmp(&b).is_ge(),
            };
            Scalar::from_bits(if take_lhs { lhs.bits } else { rhs.bits })
        }
    };
    result.with_flags(lhs.flags() | rhs.flags())
}

#[inline(always)]
pub(crate) fn float_unary(op: FloatUnary, kind: FloatKind, operand: Scalar) -> Scalar {
    use FloatUnary::*;
    let apply = |function: fn(f64) -> f64| rounded(function(kind.to_f64(operand.bits)), kind);
    let result = match op {
        NegF => with_sign(operand, !is_negative(operand, kind), kind),
        AbsF => with_sign(operand, false, kind),
        Ceil => apply(f64::ceil),
        Floor => apply(f64::floor),
        Round => apply(f64::round),
        RoundEven => apply(f64::round_ties_even),
        Trunc => apply(f64::trunc),
        Sqrt => apply(f64::sqrt),
        // Rounds twice, as the usual lowering to a root and a division does.
        Rsqrt => {
            let root = apply(f64::sqrt);
            rounded(1.0 / kind.to_f64(root.bits), kind).with_flags(root.flags())
        }
        Cbrt => apply(libm::cbrt),
        Exp => apply(libm::exp),
        Exp2 => apply(libm::exp2),
        ExpM1 => apply(libm::expm1),
        Log => apply(libm::log),
        Log2 => apply(libm::log2),
        Log10 => apply(libm::log10),
        Log1p => apply(libm::log1p),
        Sin => apply(libm::sin),
        Cos => apply(libm::cos),
        Tan => apply(libm::tan),
        Asin => apply(libm::asin),
        Acos => apply(libm::acos),
        Atan => apply(libm::atan),
        Sinh => apply(libm::sinh),
        Cosh => apply(libm::cosh),
        Tanh => apply(libm::tanh),
        Asinh => apply(libm::asinh),
        // For some large negative numbers `libm` gives another result than NaN.
        Acosh => apply(|x| if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
        Atanh => apply(libm::atanh),
        Erf => apply(libm::erf),
        Erfc => apply(libm::erfc),
    };
    result.with_flags(operand.flags())
}

/// Whether IEEE 754 fixes the result. For the other functions, libraries differ in the last digits.
pub(crate) fn is_exactly_specified(op: FloatUnary) -> bool {
    use FloatUnary::*;
    matches!(op, NegF | AbsF | Ceil | Floor | Round | RoundEven | Trunc | Sqrt)
}

pub(crate) fn classify(class: FloatClass, kind: FloatKind, operand: Scalar) -> Scalar {
    let value = kind.to_f64(operand.bits);
    let smallest_normal = kind.to_f64(kind.smallest_normal());
    let holds = match class {
        FloatClass::IsNan => value.is_nan(),
        FloatClass::IsInf => value.is_infinite(),
        FloatClass::IsFinite => value.is_finite(),
        FloatClass::IsNormal => value.is_finite() && value.abs() >= smallest_normal,
    };
    Scalar::bool(holds).with_flags(operand.flags())
}

#[inline(always)]
pub(crate) fn compare_floats(predicate: FloatPredicate, kind: FloatKind, lhs: Scalar, rhs: Scalar) -> Scalar {
    use FloatPredicate::*;
    use std::cmp::Ordering::{Equal, Greater, Less};
    let holds = match kind.to_f64(lhs.bits).partial_cmp(&kind.to_f64(rhs.bits)) {
        None => matches!(predicate, Ueq | Ugt | Uge | Ult | Ule | Une | Uno | True),
        Some(Less) => matches!(predicate, Olt | Ole | One | Ord | Ult | Ule | Une | True),
        Some(Equal) => matches!(predicate, Oeq | Oge | Ole | Ord | Ueq | Uge | Ule | True),
        Some(Greater) => matches!(predicate, Ogt | Oge | One | Ord | Ugt | Uge | Une | True),
    };
    // The two constant predicates do not look at their operands.
    let flags = if matches!(predicate, False | True) { 0 } else { lhs.flags() | rhs.flags() };
    Scalar::bool(holds).with_flags(flags)
}

/// `a * b + c`, rounded once.
#[inline(always)]
pub(crate) fn fused_multiply_add(kind: FloatKind, [a, b, c]: [Scalar; 3]) -> Scalar {
    let (x, y, z) = (kind.to_f64(a.bits), kind.to_f64(b.bits), kind.to_f64(c.bits));
    let result = if kind == FloatKind::F64 { libm::fma(x, y, z) } else { sum_rounded_to_odd(x * y, z) };
    rounded(result, kind).with_flags(a.flags() | b.flags() | c.flags())
}

/// The sum, rounded to odd: an inexact result gets an odd last bit. Rounding it again to a narrower type then equals
/// rounding once.
#[inline(always)]
fn sum_rounded_to_odd(a: f64, b: f64) -> f64 {
    let (sum, error) = (a + b, rounding_error(a, b));
    // The error of an infinite sum is NaN. There are no branches here, so that a loop of these can be vectorised.
    let is_inexact = u64::from(error.abs() > 0.0);
    let overshoots = (sum.to_bits() ^ error.to_bits()) >> 63 & is_inexact;
    f64::from_bits((sum.to_bits() - overshoots) | is_inexact)
}

/// The rounding error of the `f64` sum of `a` and `b`, by Knuth's two-sum.
#[inline(always)]
fn rounding_error(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let b_share = sum - a;
    (a - (sum - b_share)) + (b - b_share)
}

/// Whether a sum or product lost digits, so that another order of evaluation may give other bits.
pub(crate) fn was_rounded(op: FloatBinary, kind: FloatKind, lhs: Scalar, rhs: Scalar) -> bool {
    let [a, b, result] = [lhs, rhs, float_binary(op, kind, lhs, rhs)].map(|value| kind.to_f64(value.bits));
    let exact = match op {
        FloatBinary::AddF => result == a + b && rounding_error(a, b) == 0.0,
        FloatBinary::MulF => result == a * b && libm::fma(a, b, -result) == 0.0,
        _ => true,
    };
    !exact && a.is_finite() && b.is_finite()
}

/// A result a few units in the last place from `result`. See [`Options::last_digits`](crate::Options::last_digits).
pub(crate) fn with_other_last_digits(result: Scalar, kind: FloatKind, direction: u64) -> Scalar {
    let units = if kind.width() > 16 { 4 } else { 1 };
    // The top bit of a product with an odd number depends on all bits of the result.
    let is_up = if direction < 2 {
        direction == 0
    } else {
        (result.bits ^ direction).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 63 == 0
    };
    let moved = if is_up { result.bits.wrapping_add(units) } else { result.bits.wrapping_sub(units) };
    // Zeros, infinities and NaN are specified exactly.
    let is_ordinary = |bits| kind.to_f64(bits).is_finite() && kind.to_f64(bits) != 0.0;
    let keeps_sign = (moved ^ result.bits) >> (kind.width() - u32::from(kind.has_sign())) == 0;
    if keeps_sign && is_ordinary(result.bits) && is_ordinary(moved) { Scalar { bits: moved, ..result } } else { result }
}
