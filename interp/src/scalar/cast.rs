//! Defines the casts between integers and floats, with their rounding modes and their poison results.

use loopcheck_ir::FloatKind;
use loopcheck_ir::dialect::arith::Cast;

use super::ScalarType;
use super::int::{IntFlags, poison_if};
use crate::Scalar;

/// The `roundingmode` of `arith.truncf`, in the order of MLIR's numbers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Rounding {
    NearestEven,
    Downward,
    Upward,
    TowardZero,
    NearestAway,
}

impl Rounding {
    pub const ALL: [Self; 5] = [Self::NearestEven, Self::Downward, Self::Upward, Self::TowardZero, Self::NearestAway];
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Conversion {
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
            (ScalarType::Int(_), ScalarType::Float(kind)) => Scalar::float(widen_for_rounding(integer, kind), kind),
            (ScalarType::Float(from), ScalarType::Float(to)) => {
                Scalar::from_bits(round(from.to_f64(operand.bits), to, self.rounding))
            }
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

fn round(value: f64, kind: FloatKind, rounding: Rounding) -> u64 {
    let nearest = kind.round(value);
    let landed = kind.to_f64(nearest);
    if rounding == Rounding::NearestEven || value.is_nan() || landed == value {
        return nearest;
    }
    // `inner` is the neighbour towards zero. For a given sign, adding 1 to the bits gives the next larger magnitude.
    let inner = if landed.abs() > value.abs() { nearest - 1 } else { nearest };
    let outward = match rounding {
        Rounding::Downward => value < 0.0,
        Rounding::Upward => value > 0.0,
        Rounding::TowardZero => false,
        Rounding::NearestEven | Rounding::NearestAway => {
            nearest != inner || (kind.to_f64(inner) + kind.to_f64(inner + 1)) / 2.0 == value
        }
    };
    inner + u64::from(outward)
}
