//! What the integer ops compute. Operands and results are sign-extended from their width.

use loopcheck_ir::dialect::arith::{IntBinary, IntPredicate};
use loopcheck_ir::dialect::math::IntUnary;
use loopcheck_ir::{AffineOp, Module, OpId};

use crate::fault::Fallible;
use crate::value::POISON;
use crate::{Scalar, Ub};

/// An op's `nsw`, `nuw` and `exact` flags. If the condition of a flag is violated, the result is poison.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct IntFlags(u8);

impl IntFlags {
    pub const NONE: Self = Self(0);

    pub fn new(nsw: bool, nuw: bool, exact: bool) -> Self {
        Self(u8::from(nsw) | u8::from(nuw) << 1 | u8::from(exact) << 2)
    }

    #[inline]
    pub fn of(module: &Module, op: OpId) -> Self {
        let overflow = |flag| module.attr(op, "overflowFlags").is_some_and(|flags| flags.has_flag(flag));
        match module.attrs(op) {
            [] => Self::NONE,
            _ => Self::new(overflow("nsw"), overflow("nuw"), module.attr(op, "isExact").is_some()),
        }
    }

    #[inline(always)]
    pub fn nsw(self) -> bool {
        self.0 & 1 != 0
    }

    #[inline(always)]
    pub fn nuw(self) -> bool {
        self.0 & 2 != 0
    }

    #[inline(always)]
    pub fn exact(self) -> bool {
        self.0 & 4 != 0
    }
}

#[inline(always)]
pub(crate) fn poison_if(poison: bool) -> u8 {
    if poison { POISON } else { 0 }
}

#[inline(always)]
pub(crate) fn int_binary(op: IntBinary, width: u32, flags: IntFlags, lhs: Scalar, rhs: Scalar) -> Fallible<Scalar> {
    use IntBinary::*;
    let (a, b) = (lhs.signed(), rhs.signed());
    let (ua, ub) = (lhs.unsigned(width), rhs.unsigned(width));
    // Whether the wrapped `result` differs from the exact one in a way that a flag forbids.
    let wraps = |result: i64, signed: Option<i64>, unsigned: Option<u64>| {
        let result = Scalar::int(result, width);
        (flags.nsw() && signed != Some(result.signed())) || (flags.nuw() && unsigned != Some(result.unsigned(width)))
    };
    let (result, poison) = match op {
        AddI => (a.wrapping_add(b), wraps(a.wrapping_add(b), a.checked_add(b), ua.checked_add(ub))),
        SubI => (a.wrapping_sub(b), wraps(a.wrapping_sub(b), a.checked_sub(b), ua.checked_sub(ub))),
        MulI => (a.wrapping_mul(b), wraps(a.wrapping_mul(b), a.checked_mul(b), ua.checked_mul(ub))),
        AndI => (a & b, false),
        OrI => (a | b, false),
        XOrI => (a ^ b, false),
        MinSI => (a.min(b), false),
        MaxSI => (a.max(b), false),
        MinUI => (ua.min(ub) as i64, false),
        MaxUI => (ua.max(ub) as i64, false),
        ShLI | ShRSI | ShRUI if ub >= u64::from(width) => (0, true),
        ShLI => {
            let shifted = Scalar::int(a << ub, width);
            let lost =
                (flags.nsw() && shifted.signed() >> ub != a) || (flags.nuw() && shifted.unsigned(width) >> ub != ua);
            (shifted.signed(), lost)
        }
        ShRSI => (a >> ub, flags.exact() && a >> ub << ub != a),
        ShRUI => ((ua >> ub) as i64, flags.exact() && ua >> ub << ub != ua),
        DivUI | CeilDivUI | RemUI | DivSI | CeilDivSI | FloorDivSI | RemSI => {
            // A poison divisor could be zero, so it is immediate UB rather than a poison result.
            if rhs.is_poison() {
                return Err(rhs.undefined_use_fault("the divisor"));
            }
            if b == 0 {
                return Err(Ub::DivisionByZero.into());
            }
            let signed = matches!(op, DivSI | CeilDivSI | FloorDivSI | RemSI);
            if signed && b == -1 && a == i64::MIN >> (64 - width) && !lhs.is_poison() {
                return Err(Ub::DivisionOverflow.into());
            }
            let (quotient, remainder) =
                if signed { (a.wrapping_div(b), a.wrapping_rem(b)) } else { ((ua / ub) as i64, (ua % ub) as i64) };
            match op {
                RemUI | RemSI => (remainder, false),
                CeilDivUI => (quotient.wrapping_add(i64::from(remainder != 0)), false),
                CeilDivSI => (quotient + i64::from(remainder != 0 && (remainder < 0) == (b < 0)), false),
                FloorDivSI => (quotient - i64::from(remainder != 0 && (remainder < 0) != (b < 0)), false),
                _ => (quotient, flags.exact() && remainder != 0),
            }
        }
        IPowI if lhs.is_poison() || rhs.is_poison() => (0, true),
        IPowI => (power(a, b)?, false),
    };
    Ok(Scalar::int(result, width).with_flags(lhs.flags() | rhs.flags() | poison_if(poison)))
}

/// Computes `math.ipowi`. For a negative exponent the result is 1 divided by the power, rounded towards zero.
fn power(base: i64, exponent: i64) -> Fallible<i64> {
    Ok(match base {
        0 if exponent < 0 => return Err(Ub::DivisionByZero.into()),
        -1 => 1 - 2 * (exponent & 1),
        _ if exponent < 0 => i64::from(base == 1),
        _ => (0..63).rev().fold(1i64, |power, bit| {
            power.wrapping_mul(power).wrapping_mul(if exponent >> bit & 1 == 1 { base } else { 1 })
        }),
    })
}

pub(crate) fn int_unary(op: IntUnary, width: u32, operand: Scalar) -> Scalar {
    let bits = operand.unsigned(width);
    let result = match op {
        IntUnary::AbsI => operand.signed().wrapping_abs(),
        IntUnary::Ctlz => (bits.leading_zeros() - (64 - width)).into(),
        IntUnary::Cttz => bits.trailing_zeros().min(width).into(),
        IntUnary::Ctpop => bits.count_ones().into(),
    };
    Scalar::int(result, width).with_flags(operand.flags())
}

/// Compares two integers. Sign extension also preserves unsigned order, so the width is not needed.
#[inline(always)]
pub(crate) fn compare_ints(predicate: IntPredicate, lhs: Scalar, rhs: Scalar) -> Scalar {
    use IntPredicate::*;
    // There is no branch here, since the inner loop does not know the predicate in advance.
    let flip = u64::from(matches!(predicate, Slt | Sle | Sgt | Sge)) << 63;
    let (a, b) = (lhs.bits ^ flip, rhs.bits ^ flip);
    let holds = (a < b) & matches!(predicate, Ne | Slt | Sle | Ult | Ule)
        | (a == b) & matches!(predicate, Eq | Sle | Sge | Ule | Uge)
        | (a > b) & matches!(predicate, Ne | Sgt | Sge | Ugt | Uge);
    Scalar::bool(holds).with_flags(lhs.flags() | rhs.flags())
}

#[inline(always)]
pub(crate) fn select(condition: Scalar, if_true: Scalar, if_false: Scalar) -> Scalar {
    std::hint::select_unpredictable(condition.bits != 0, if_true, if_false).with_flags(condition.flags())
}

/// The upper half of a double-width product.
pub(crate) fn high_product(signed: bool, width: u32, lhs: Scalar, rhs: Scalar) -> Scalar {
    let widen = |operand: Scalar| if signed { i128::from(operand.signed()) } else { operand.unsigned(width).into() };
    let product = widen(lhs).wrapping_mul(widen(rhs));
    Scalar::int((product >> width) as i64, width).with_flags(lhs.flags() | rhs.flags())
}

/// Whether an unsigned sum overflows.
pub(crate) fn carry(width: u32, lhs: Scalar, rhs: Scalar) -> Scalar {
    let sum = u128::from(lhs.unsigned(width)) + u128::from(rhs.unsigned(width));
    Scalar::bool(sum >> width != 0).with_flags(lhs.flags() | rhs.flags())
}

/// `lhs + rhs * factor`.
#[inline(always)]
pub(crate) fn affine_scaled_add(lhs: Scalar, rhs: Scalar, factor: i32) -> Fallible<Scalar> {
    affine_binary(AffineOp::Add, lhs, affine_binary(AffineOp::Mul, rhs, Scalar::index(factor.into()))?)
}

/// Applies one affine operator. Affine expressions are defined over unbounded integers, so overflow is UB.
#[inline(always)]
pub(crate) fn affine_binary(op: AffineOp, lhs: Scalar, rhs: Scalar) -> Fallible<Scalar> {
    let (a, b) = (lhs.signed(), rhs.signed());
    let divisor = || match rhs.defined_int("the divisor")? {
        positive @ 1.. => Fallible::Ok(positive),
        other => Err(Ub::NonPositiveDivisor(other).into()),
    };
    let (result, overflowed) = match op {
        AffineOp::Add => a.overflowing_add(b),
        AffineOp::Mul => a.overflowing_mul(b),
        AffineOp::Mod => (a.rem_euclid(divisor()?), false),
        AffineOp::FloorDiv => (a.div_euclid(divisor()?), false),
        AffineOp::CeilDiv => (a.div_euclid(divisor()?) + i64::from(a % b != 0), false),
    };
    let result = Scalar::index(result).with_flags(lhs.flags() | rhs.flags());
    if overflowed && !result.is_poison() { Err(Ub::IndexOverflow.into()) } else { Ok(result) }
}
