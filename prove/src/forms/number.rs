//! The coefficients of polynomials: integers modulo a width, or exact fractions for floats.

use loopcheck_interp::Scalar;
use loopcheck_interp::symbolic::ScalarType;
use num_bigint::BigInt;
use num_rational::BigRational;

/// Each number has one representation: it is a `Fraction` only if it is no `i64`.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(super) enum Number {
    Whole(i64),
    Fraction(Box<BigRational>),
}

impl From<BigRational> for Number {
    fn from(value: BigRational) -> Self {
        let whole = value.is_integer().then(|| i64::try_from(value.numer()).ok()).flatten();
        whole.map_or_else(|| Self::Fraction(value.into()), Self::Whole)
    }
}

impl Number {
    pub const ZERO: Self = Self::Whole(0);

    pub fn whole(value: i64, ty: ScalarType) -> Self {
        Self::Whole(if let ScalarType::Int(_) = ty { ty.with_bits(value as u64).signed() } else { value })
    }

    /// `None` for an infinity or a NaN.
    pub fn of(value: Scalar, ty: ScalarType) -> Option<Self> {
        match ty {
            ScalarType::Int(_) => Some(Self::whole(value.signed(), ty)),
            ScalarType::Float(kind) => BigRational::from_float(kind.to_f64(value.bits())).map(Self::from),
        }
    }

    /// A measure of what arithmetic with it costs.
    pub fn cost(&self) -> usize {
        match self {
            Self::Whole(_) => 1,
            Self::Fraction(it) => (4 + (it.numer().bits() + it.denom().bits()) as usize / 32).pow(2) / 2,
        }
    }

    fn exact(&self) -> BigRational {
        match self {
            Self::Whole(value) => BigInt::from(*value).into(),
            Self::Fraction(value) => BigRational::clone(value),
        }
    }

    pub fn plus(&self, other: &Self, ty: ScalarType) -> Self {
        match (self, other, ty) {
            (Self::Whole(a), Self::Whole(b), ScalarType::Int(_)) => Self::whole(a.wrapping_add(*b), ty),
            (Self::Whole(a), Self::Whole(b), _) if a.checked_add(*b).is_some() => Self::Whole(a + b),
            _ => (self.exact() + other.exact()).into(),
        }
    }

    pub fn times(&self, other: &Self, ty: ScalarType) -> Self {
        match (self, other, ty) {
            (Self::Whole(a), Self::Whole(b), ScalarType::Int(_)) => Self::whole(a.wrapping_mul(*b), ty),
            (Self::Whole(a), Self::Whole(b), _) if a.checked_mul(*b).is_some() => Self::Whole(a * b),
            (Self::Whole(1), it, _) | (it, Self::Whole(1), _) => it.clone(),
            _ => (self.exact() * other.exact()).into(),
        }
    }

    /// Only for floats.
    pub fn reciprocal(&self) -> Option<Self> {
        (*self != Self::ZERO).then(|| self.exact().recip().into())
    }
}
