//! Defines the casts between integers and floats, with their rounding modes and their poison results.

use loopcheck_ir::FloatKind;
use loopcheck_ir::dialect::arith::Cast;

use super::ScalarType;
use super::float::rounded;
use super::int::{IntFlags, poison_if};
use crate::Scalar;

/// The `roundingmode` of `arith.truncf`, in the order of MLIR's numbers.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Rounding {
    NearestEven,
    Downward,
    Upward,
    TowardZero,
    NearestAway,
}

impl Rounding {
    pub const ALL: [Self; 5] = [Self::NearestEven, Self::Downward, Self::Upward, Self::TowardZero, Self::NearestAway];
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Conversion {
    pub op: Cast,
    pub from: ScalarType,
    pub to: ScalarType,
    pub flags: IntFlags,
    pub rounding: Rounding,
}

impl Conversion {
    #[inline(always)]
    pub fn new(op: Cast, from: ScalarType, to: ScalarType) -> Self {
        Self { op, from, to, flags: IntFlags::NONE, rounding: Rounding::NearestEven }
    }

    /// Whether an integer operand or result is read as signed.
    pub fn is_signed(self) -> bool {
        !matches!(self.op, Cast::ExtUI | Cast::IndexCastUI | Cast::UIToFP | Cast::FPToUI)
    }

    #[inline(always)]
    pub fn apply(self, operand: Scalar) -> Scalar {
        let (from_width, to_width) = (self.from.width(), self.to.width());
        let integer = if self.is_signed() { i128::from(operand.signed()) } else { operand.unsigned(from_width).into() };
        let result = match (self.from, self.to) {
            _ if self.op == Cast::Bitcast => self.to.with_bits(operand.unsigned(from_width)),
            (ScalarType::Int(_), ScalarType::Int(_)) => {
                let result = Scalar::int(integer as i64, to_width);
                let lost = (self.flags.nsw() && result.signed() != operand.signed())
                    || (self.flags.nuw() && result.unsigned(to_width) != operand.unsigned(from_width));
                result.with_flags(poison_if(lost))
            }
            (ScalarType::Int(_), ScalarType::Float(kind)) => rounded(widen_for_rounding(integer, kind), kind),
            (ScalarType::Float(from), ScalarType::Float(to)) => round(from.to_f64(operand.bits), to, self.rounding),
            (ScalarType::Float(kind), ScalarType::Int(_)) => {
                let value = kind.to_f64(operand.bits);
                let half = 1i128 << (to_width - 1);
                let range = if self.is_signed() { -half..half } else { 0..2 * half };
                let fits = !value.is_nan() && range.contains(&(value as i128));
                if fits { Scalar::int(value as i128 as i64, to_width) } else { Scalar::POISON }
            }
        };
        result.with_flags(operand.flags())
    }
}

/// Converts `integer` to an `f64` that rounds to `kind` as the integer itself would. Bits beyond the 53rd are folded
/// into one sticky bit, which avoids double rounding.
#[inline(always)]
fn widen_for_rounding(integer: i128, kind: FloatKind) -> f64 {
    let magnitude = integer.unsigned_abs() as u64;
    let sticky = match magnitude {
        _ if kind == FloatKind::F64 || magnitude >> 53 == 0 || magnitude & 0x7ff == 0 => magnitude,
        _ => magnitude & !0x7ff | 0x800,
    };
    if integer < 0 { -(sticky as f64) } else { sticky as f64 }
}

#[inline(always)]
fn round(value: f64, kind: FloatKind, rounding: Rounding) -> Scalar {
    let is_nearest = rounding == Rounding::NearestEven || !value.is_finite();
    rounded(if is_nearest { value } else { neighbour(value, kind, rounding) }, kind)
}

/// The value of `kind` that a finite `value` is rounded to. If that overflows, it is a value beyond the largest one.
fn neighbour(value: f64, kind: FloatKind, rounding: Rounding) -> f64 {
    let (magnitude, largest) = (value.abs(), kind.largest());
    // Adding 1 to the bits gives the next larger magnitude. `inner` is the neighbour towards zero.
    let nearest = kind.round(magnitude.min(kind.to_f64(largest)));
    let inner = if kind.to_f64(nearest) > magnitude { nearest.saturating_sub(1) } else { nearest };
    let below = kind.to_f64(inner);
    let step = match inner == largest {
        true if kind.mantissa_bits() == 0 => below,
        true => below - kind.to_f64(inner - 1),
        false => kind.to_f64(inner + 1) - below,
    };
    let outward = match rounding {
        _ if below >= magnitude => false,
        Rounding::Downward => value < 0.0,
        Rounding::Upward => value > 0.0,
        Rounding::TowardZero => false,
        Rounding::NearestEven | Rounding::NearestAway => magnitude - below >= step / 2.0,
    };
    if outward { below + step } else { below }.copysign(value)
}
