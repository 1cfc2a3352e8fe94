//! What the integer ops compute on integers wider than 64 bits.
//!
//! The functions here work for any width, so that a test can compare them with `int` and `cast` on the narrow ones.

use loopcheck_ir::FloatKind;
use loopcheck_ir::dialect::arith::{IntBinary, IntPredicate};
use loopcheck_ir::dialect::math::IntUnary;
use num_bigint::BigInt;
use num_integer::Integer;

use super::int::{IntFlags, compare_ints, poison_if};
use crate::fault::Fallible;
use crate::{Scalar, Ub};

/// An integer of any width, with the flags of a [`Scalar`].
#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Wide {
    pub signed: BigInt,
    pub width: u32,
    pub flags: u8,
}

fn power_of_two(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}

impl Wide {
    /// `value`, wrapped to `width` bits.
    pub fn new(value: BigInt, width: u32, flags: u8) -> Self {
        let half = power_of_two(width - 1);
        Self { signed: (value + &half).mod_floor(&power_of_two(width)) - half, width, flags }
    }

    pub fn unsigned(&self) -> BigInt {
        self.signed.mod_floor(&power_of_two(self.width))
    }

    pub fn read(&self, is_signed: bool) -> BigInt {
        if is_signed { self.signed.clone() } else { self.unsigned() }
    }

    fn marker(&self) -> Scalar {
        Scalar::default().with_flags(self.flags)
    }

    /// The result of an op that gives `signed` or `unsigned` without wrapping, depending on how it reads its operands.
    fn wrapped(signed: BigInt, unsigned: BigInt, width: u32, promised: IntFlags) -> Self {
        let result = Self::new(signed.clone(), width, 0);
        let wraps = promised.nsw() && result.signed != signed || promised.nuw() && result.unsigned() != unsigned;
        Self { flags: poison_if(wraps), ..result }
    }

    pub fn resize(&self, width: u32, is_signed: bool, promised: IntFlags) -> Self {
        let result = Self::wrapped(self.read(is_signed), self.unsigned(), width, promised);
        Self { flags: result.flags | self.flags, ..result }
    }

    pub fn binary(op: IntBinary, promised: IntFlags, lhs: &Self, rhs: &Self) -> Fallible<Self> {
        use IntBinary::*;
        let (width, a, b, ua, ub) = (lhs.width, &lhs.signed, &rhs.signed, lhs.unsigned(), rhs.unsigned());
        let plain = |value: BigInt| Self::new(value, width, 0);
        let exactly = |value: BigInt, is_lossy: bool| Self::new(value, width, poison_if(promised.exact() && is_lossy));
        let shift = u32::try_from(&ub).unwrap_or(width);
        let result = match op {
            AddI => Self::wrapped(a + b, ua + ub, width, promised),
            SubI => Self::wrapped(a - b, ua - ub, width, promised),
            MulI => Self::wrapped(a * b, ua * ub, width, promised),
            AndI => plain(a & b),
            OrI => plain(a | b),
            XOrI => plain(a ^ b),
            MinSI => plain(a.min(b).clone()),
            MaxSI => plain(a.max(b).clone()),
            MinUI => plain(ua.min(ub)),
            MaxUI => plain(ua.max(ub)),
            ShLI | ShRSI | ShRUI if shift >= width => Self::new(BigInt::ZERO, width, poison_if(true)),
            ShLI => Self::wrapped(a << shift, ua << shift, width, promised),
            ShRSI => exactly(a >> shift, !a.is_multiple_of(&power_of_two(shift))),
            ShRUI => exactly(&ua >> shift, !ua.is_multiple_of(&power_of_two(shift))),
            DivUI | CeilDivUI | RemUI | DivSI | CeilDivSI | FloorDivSI | RemSI => {
                let is_signed = matches!(op, DivSI | CeilDivSI | FloorDivSI | RemSI);
                let (a, b) = (lhs.read(is_signed), rhs.read(is_signed));
                if rhs.marker().is_poison() {
                    return Err(rhs.marker().undefined_use_fault("the divisor"));
                } else if b == BigInt::ZERO {
                    return Err(Ub::DivisionByZero.into());
                } else if is_signed && &a / &b == power_of_two(width - 1) && !lhs.marker().is_poison() {
                    return Err(Ub::DivisionOverflow.into());
                }
                match op {
                    RemUI | RemSI => plain(a % b),
                    CeilDivUI | CeilDivSI => plain(a.div_ceil(&b)),
                    FloorDivSI => plain(a.div_floor(&b)),
                    _ => exactly(&a / &b, !a.is_multiple_of(&b)),
                }
            }
            IPowI if lhs.marker().is_poison() || rhs.marker().is_poison() => plain(BigInt::ZERO),
            IPowI if *b >= BigInt::ZERO => plain(a.modpow(b, &power_of_two(width))),
            IPowI if *a == BigInt::ZERO => return Err(Ub::DivisionByZero.into()),
            IPowI if a.bits() > 1 => plain(BigInt::ZERO),
            IPowI => plain(if b.is_even() { a * a } else { a.clone() }),
        };
        Ok(Self { flags: result.flags | lhs.flags | rhs.flags, ..result })
    }

    pub fn unary(&self, op: IntUnary) -> Self {
        let (bits, width) = (self.unsigned(), u64::from(self.width));
        let result = match op {
            IntUnary::AbsI => self.signed.magnitude().clone().into(),
            IntUnary::Ctlz => (width - bits.bits()).into(),
            IntUnary::Cttz => bits.trailing_zeros().unwrap_or(width).into(),
            IntUnary::Ctpop => bits.magnitude().count_ones().into(),
        };
        Self::new(result, self.width, self.flags)
    }

    pub fn compare(predicate: IntPredicate, lhs: &Self, rhs: &Self) -> Scalar {
        use IntPredicate::{Sge, Sgt, Sle, Slt};
        let is_signed = matches!(predicate, Slt | Sle | Sgt | Sge);
        // Two small numbers in the same order compare alike.
        let order = lhs.read(is_signed).cmp(&rhs.read(is_signed)) as i64;
        compare_ints(predicate, Scalar::index(order + 1), Scalar::index(1)).with_flags(lhs.flags | rhs.flags)
    }

    /// The upper half of the exact sum or product of two integers.
    pub fn high_half(op: IntBinary, is_signed: bool, lhs: &Self, rhs: &Self) -> Self {
        let (a, b) = (lhs.read(is_signed), rhs.read(is_signed));
        Self::new(if op == IntBinary::AddI { a + b } else { a * b } >> lhs.width, lhs.width, lhs.flags | rhs.flags)
    }

    pub fn to_float(&self, is_signed: bool, kind: FloatKind) -> Scalar {
        let value = self.read(is_signed);
        // The bits beyond those kept fold into the last one, so that the number is rounded only once.
        let dropped = value.bits().saturating_sub(if kind == FloatKind::F64 { 64 } else { 53 });
        let kept = (value.magnitude() >> dropped).iter_u64_digits().next().unwrap_or(0);
        let sticky = u64::from(value.trailing_zeros().is_some_and(|zeros| zeros < dropped));
        let magnitude = libm::scalbn((kept | sticky) as f64, dropped as i32);
        Scalar::float(if value < BigInt::ZERO { -magnitude } else { magnitude }, kind).with_flags(self.flags)
    }

    pub fn from_float(operand: Scalar, kind: FloatKind, is_signed: bool, width: u32) -> Self {
        let value = kind.to_f64(operand.bits).trunc();
        let (fraction, exponent) = libm::frexp(value);
        let whole = BigInt::from(libm::scalbn(fraction, 53) as i64) << exponent.max(0) >> 53u8;
        let result = Self::new(BigInt::clone(&whole), width, operand.flags());
        let fits = value.is_finite() && result.read(is_signed) == whole;
        Self { flags: result.flags | poison_if(!fits), ..result }
    }
}

#[cfg(test)]
mod tests {
    use loopcheck_ir::dialect::arith::Cast;

    use super::super::cast::Conversion;
    use super::super::int::{int_binary, int_unary};
    use super::*;
    use crate::scalar::ScalarType;

    fn seen(wide: &Wide) -> Option<BigInt> {
        (!wide.marker().is_poison()).then(|| wide.signed.clone())
    }

    fn expected(narrow: Scalar) -> Option<BigInt> {
        (!narrow.is_poison()).then(|| narrow.signed().into())
    }

    #[test]
    fn agrees_with_the_narrow_ops_on_every_small_integer() {
        for width in [1, 4] {
            let values = || (0..1 << width).map(|it| (Scalar::int(it, width), Wide::new(it.into(), width, 0)));
            for ((a, wide_a), (b, wide_b)) in values().flat_map(|a| values().map(move |b| (a.clone(), b))) {
                for (&op, flags) in IntBinary::ALL.iter().flat_map(|op| (0..8).map(move |flags| (op, flags))) {
                    let flags = IntFlags::new(flags & 1 != 0, flags & 2 != 0, flags & 4 != 0);
                    let wide = Wide::binary(op, flags, &wide_a, &wide_b).ok().map(|it| seen(&it));
                    assert_eq!(wide, int_binary(op, width, flags, a, b).ok().map(expected), "{op:?} {a:?} {b:?}");
                }
                for &predicate in IntPredicate::ALL {
                    assert_eq!(Wide::compare(predicate, &wide_a, &wide_b), compare_ints(predicate, a, b));
                }
                for &op in IntUnary::ALL {
                    assert_eq!(seen(&wide_a.unary(op)), expected(int_unary(op, width, a)));
                }
            }
        }
    }

    #[test]
    fn agrees_with_the_narrow_casts() {
        let integers = [0, 1, -1, i64::MIN, i64::MAX, (1 << 53) + 1, (1 << 60) + (1 << 36) + 1, -(1 << 24) - 1];
        let floats = [0.0, -0.9, 2.5, -2.5, 9.3e18, -9.223372036854776e18, 1.9e19, f64::NAN, f64::INFINITY];
        for (is_signed, to_float, to_int) in [(true, Cast::SIToFP, Cast::FPToSI), (false, Cast::UIToFP, Cast::FPToUI)] {
            for kind in [FloatKind::BF16, FloatKind::F32, FloatKind::F64] {
                let (int, float) = (ScalarType::Int(64), ScalarType::Float(kind));
                for value in integers {
                    let narrow = Conversion::new(to_float, int, float).apply(Scalar::index(value));
                    assert_eq!(Wide::new(value.into(), 64, 0).to_float(is_signed, kind), narrow);
                }
                for value in floats.map(|value| Scalar::float(value, kind)) {
                    let narrow = Conversion::new(to_int, float, int).apply(value);
                    assert_eq!(seen(&Wide::from_float(value, kind, is_signed, 64)), expected(narrow));
                }
            }
        }
    }
}
