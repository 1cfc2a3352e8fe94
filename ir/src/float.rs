//! The float types, and the conversion of their bit patterns to and from `f64`.

/// The float types that the interpreter supports. `f80` and `f128` are [opaque](crate::Type::Opaque).
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum FloatKind {
    F16,
    BF16,
    F32,
    F64,
    TF32,
    F8E5M2,
    F8E4M3,
    F8E3M4,
    F8E4M3FN,
    F8E5M2FNUZ,
    F8E4M3FNUZ,
    F8E4M3B11FNUZ,
    F8E8M0FNU,
    F6E3M2FN,
    F6E2M3FN,
    F4E2M1FN,
}

/// Which bit patterns are not ordinary numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Specials {
    /// Those with the highest exponent are infinities and NaN.
    Ieee,
    /// The highest magnitude is NaN, and there is no infinity.
    HighestIsNan,
    /// The pattern of -0.0 is the only NaN, and there is no infinity.
    NegativeZeroIsNan,
    None,
}

#[derive(Clone, Copy)]
struct Format {
    name: &'static str,
    exponent_bits: u32,
    mantissa_bits: u32,
    bias: i32,
    specials: Specials,
}

impl FloatKind {
    #[rustfmt::skip]
    pub const ALL: [Self; 16] = [
        Self::F16, Self::BF16, Self::F32, Self::F64, Self::TF32, Self::F8E5M2, Self::F8E4M3, Self::F8E3M4,
        Self::F8E4M3FN, Self::F8E5M2FNUZ, Self::F8E4M3FNUZ, Self::F8E4M3B11FNUZ, Self::F8E8M0FNU, Self::F6E3M2FN,
        Self::F6E2M3FN, Self::F4E2M1FN,
    ];

    #[inline(always)]
    fn format(self) -> Format {
        use Specials::*;
        let (name, exponent_bits, mantissa_bits, bias, specials) = match self {
            Self::F16 => ("f16", 5, 10, 15, Ieee),
            Self::BF16 => ("bf16", 8, 7, 127, Ieee),
            Self::F32 => ("f32", 8, 23, 127, Ieee),
            Self::F64 => ("f64", 11, 52, 1023, Ieee),
            Self::TF32 => ("tf32", 8, 10, 127, Ieee),
            Self::F8E5M2 => ("f8E5M2", 5, 2, 15, Ieee),
            Self::F8E4M3 => ("f8E4M3", 4, 3, 7, Ieee),
            Self::F8E3M4 => ("f8E3M4", 3, 4, 3, Ieee),
            Self::F8E4M3FN => ("f8E4M3FN", 4, 3, 7, HighestIsNan),
            Self::F8E5M2FNUZ => ("f8E5M2FNUZ", 5, 2, 16, NegativeZeroIsNan),
            Self::F8E4M3FNUZ => ("f8E4M3FNUZ", 4, 3, 8, NegativeZeroIsNan),
            Self::F8E4M3B11FNUZ => ("f8E4M3B11FNUZ", 4, 3, 11, NegativeZeroIsNan),
            Self::F8E8M0FNU => ("f8E8M0FNU", 8, 0, 127, HighestIsNan),
            Self::F6E3M2FN => ("f6E3M2FN", 3, 2, 3, None),
            Self::F6E2M3FN => ("f6E2M3FN", 2, 3, 1, None),
            Self::F4E2M1FN => ("f4E2M1FN", 2, 1, 1, None),
        };
        Format { name, exponent_bits, mantissa_bits, bias, specials }
    }

    pub fn name(self) -> &'static str {
        self.format().name
    }

    #[inline(always)]
    pub fn width(self) -> u32 {
        u32::from(self.has_sign()) + self.format().exponent_bits + self.mantissa_bits()
    }

    /// The digits after the point.
    #[inline(always)]
    pub fn mantissa_bits(self) -> u32 {
        self.format().mantissa_bits
    }

    /// The one type without a sign has no zero and no denormals either: its values are powers of two.
    #[inline(always)]
    pub fn has_sign(self) -> bool {
        self != Self::F8E8M0FNU
    }

    #[inline(always)]
    pub fn has_nan(self) -> bool {
        self.format().specials != Specials::None
    }

    #[inline(always)]
    pub fn has_negative_zero(self) -> bool {
        self.has_sign() && self.format().specials != Specials::NegativeZeroIsNan
    }

    /// Whether a result of any value can be rounded to this type. See [`Self::can_round`].
    #[inline(always)]
    pub fn is_closed(self) -> bool {
        self.has_sign() && self.has_nan()
    }

    /// Whether rounding `value` to this type is defined. It is not for a negative number if the type has no sign, nor for
    /// an infinity or NaN if it has neither.
    #[inline(always)]
    pub fn can_round(self, value: f64) -> bool {
        (self.has_nan() || value.is_finite()) && (self.has_sign() || value.is_nan() || value >= 0.0)
    }

    /// The mask of the sign, or 0 if there is none.
    #[inline(always)]
    pub fn sign_bit(self) -> u64 {
        u64::from(self.has_sign()) << (self.width() - 1)
    }

    /// The bit pattern of the largest finite value. Those of the other positive values count up to it.
    pub fn largest(self) -> u64 {
        let Format { exponent_bits, mantissa_bits, specials, .. } = self.format();
        let highest = (1 << (exponent_bits + mantissa_bits)) - 1;
        match specials {
            Specials::Ieee => highest - (1 << mantissa_bits),
            Specials::HighestIsNan => highest - 1,
            Specials::NegativeZeroIsNan | Specials::None => highest,
        }
    }

    pub fn smallest_normal(self) -> u64 {
        u64::from(self.has_sign()) << self.mantissa_bits()
    }

    /// The value that none is above: infinity, if the type has it.
    pub fn highest(self) -> f64 {
        if self.format().specials == Specials::Ieee { f64::INFINITY } else { self.to_f64(self.largest()) }
    }

    pub fn lowest(self) -> f64 {
        if self.has_sign() { -self.highest() } else { self.to_f64(0) }
    }

    /// The value of a bit pattern. Every kind widens to `f64` exactly.
    #[inline(always)]
    pub fn to_f64(self, bits: u64) -> f64 {
        match self {
            Self::F16 => half::f16::from_bits(bits as u16).to_f64(),
            Self::BF16 => half::bf16::from_bits(bits as u16).to_f64(),
            Self::F32 => f64::from(f32::from_bits(bits as u32)),
            Self::F64 => f64::from_bits(bits),
            _ => self.decode(bits),
        }
    }

    /// The bit pattern nearest to `value`, ties to even. Past the largest finite value it is infinity, or else NaN, or else
    /// that largest value. Where rounding [is not defined](Self::can_round), it is some valid pattern.
    #[inline(always)]
    pub fn round(self, value: f64) -> u64 {
        match self {
            Self::F16 => half::f16::from_f32(round_to_odd(value)).to_bits().into(),
            Self::BF16 => half::bf16::from_f32(round_to_odd(value)).to_bits().into(),
            Self::F32 => (value as f32).to_bits().into(),
            Self::F64 => value.to_bits(),
            _ => self.encode(value),
        }
    }

    /// [`Self::to_f64`] for any kind but `f64`.
    #[inline(never)]
    fn decode(self, bits: u64) -> f64 {
        let Format { exponent_bits, mantissa_bits, bias, specials, .. } = self.format();
        let (is_negative, magnitude) =
            (bits & self.sign_bit() != 0, bits & ((1 << (exponent_bits + mantissa_bits)) - 1));
        let value = match specials {
            Specials::NegativeZeroIsNan if is_negative && magnitude == 0 => return f64::NAN,
            Specials::Ieee if magnitude == self.largest() + 1 => f64::INFINITY,
            _ if magnitude > self.largest() => f64::NAN,
            _ => {
                let exponent = (magnitude >> mantissa_bits).max(self.has_sign().into());
                // For a denormal this takes away nothing, and otherwise all of the exponent but the leading digit.
                let digits = magnitude + (1 << mantissa_bits) - (exponent << mantissa_bits);
                digits as f64 * power_of_two(exponent as i32 - bias - mantissa_bits as i32)
            }
        };
        if is_negative { -value } else { value }
    }

    /// [`Self::round`] for any kind but `f64`.
    #[inline(never)]
    fn encode(self, value: f64) -> u64 {
        let Format { mantissa_bits, bias, specials, .. } = self.format();
        let sign = if value.is_sign_negative() { self.sign_bit() } else { 0 };
        let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).clamp(i32::from(self.has_sign()) - bias, 1000);
        let digits =
            (value.abs().min(power_of_two(1000)) * power_of_two(mantissa_bits as i32 - exponent)).round_ties_even();
        // Digits that were rounded up to the next power of two carry into the exponent.
        let magnitude =
            ((((exponent + bias) as u64) << mantissa_bits) + digits as u64).saturating_sub(1 << mantissa_bits);
        match specials {
            Specials::Ieee if value.is_nan() => sign | (self.largest() + 1) | 1 << (mantissa_bits - 1),
            Specials::Ieee | Specials::HighestIsNan => sign | magnitude.min(self.largest() + 1),
            Specials::NegativeZeroIsNan if magnitude > self.largest() => self.sign_bit(),
            Specials::NegativeZeroIsNan if magnitude == 0 => 0,
            Specials::NegativeZeroIsNan | Specials::None => sign | magnitude.min(self.largest()),
        }
    }
}

/// `exponent` must be that of a normal `f64`.
fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// Rounds to `f32` by round-to-odd, so that rounding the result again to 16 bits gives the same as rounding once.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if !nearest.is_finite() || f64::from(nearest) == value || nearest.to_bits() & 1 == 1 {
        return nearest;
    }
    let overshot = f64::from(nearest).abs() > value.abs();
    f32::from_bits(if overshot { nearest.to_bits() - 1 } else { nearest.to_bits() + 1 })
}

#[cfg(test)]
mod tests {
    use super::FloatKind;

    #[test]
    fn narrowing_rounds_once() {
        // Just above the midpoint of 1 and its f16 successor; through f32 it would land on the tie.
        let value = 1.0 + 2f64.powi(-11) + 2f64.powi(-40);
        assert_eq!(FloatKind::F16.round(value), 0x3c01);
        assert_eq!(FloatKind::F16.round(1.0 + 2f64.powi(-11)), 0x3c00);
    }

    #[test]
    fn the_general_conversions_are_those_of_the_half_crate() {
        for (kind, bits) in
            [FloatKind::F16, FloatKind::BF16].into_iter().flat_map(|it| (0..1 << 16).map(move |bits| (it, bits)))
        {
            let (value, next) = (kind.to_f64(bits), kind.to_f64(bits + 1));
            assert!(kind.decode(bits).to_bits() == value.to_bits() || value.is_nan() && kind.decode(bits).is_nan());
            let middle = (value + next) / 2.0;
            for value in [value, middle, middle.next_up(), middle.next_down(), value * 3.0] {
                assert!(value.is_nan() || kind.encode(value) == kind.round(value), "{value} as {kind:?}");
            }
        }
    }

    #[test]
    fn each_narrow_pattern_comes_back_from_its_value() {
        for kind in FloatKind::ALL.into_iter().filter(|kind| kind.width() <= 8) {
            let is_kept = |&bits: &u64| kind.round(kind.to_f64(bits)) == bits || kind.to_f64(bits).is_nan();
            assert!((0..1 << kind.width()).all(|bits| is_kept(&bits)), "{kind:?}");
            assert_eq!(kind.to_f64(kind.round(f64::NAN)).is_nan(), kind.has_nan(), "{kind:?}");
        }
    }
}
