//! The elementary functions of complex numbers, computed in `f64`, and how far another implementation may differ.
//!
//! Such a function is accurate relative to the magnitude of its result, not to each part. A part that is much smaller
//! than the other may therefore have no right digit at all.

use std::ops::{Add, Div, Mul, Sub};

use libm::{atan2, cos, cosh, exp, expm1, hypot, log, log1p, sin, sinh};
use loopcheck_ir::dialect::complex::Complex;

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) struct Number(pub f64, pub f64);

impl Add for Number {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl Sub for Number {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

impl Mul for Number {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0 - self.1 * other.1, self.0 * other.1 + self.1 * other.0)
    }
}

impl Div<f64> for Number {
    type Output = Self;

    fn div(self, divisor: f64) -> Self {
        Self(self.0 / divisor, self.1 / divisor)
    }
}

impl Number {
    pub fn abs(self) -> f64 {
        hypot(self.0, self.1)
    }

    fn reciprocal(self) -> Self {
        Self(self.0, -self.1) / self.abs() / self.abs()
    }

    fn times_i(self) -> Self {
        Self(-self.1, self.0)
    }

    fn over_i(self) -> Self {
        Self(self.1, -self.0)
    }

    fn exp(self) -> Self {
        // A real operand has a real result, even if that is infinite.
        Self(exp(self.0) * cos(self.1), if self.1 == 0.0 { self.1 } else { exp(self.0) * sin(self.1) })
    }

    fn log(self) -> Self {
        Self(log(self.abs()), atan2(self.1, self.0))
    }

    fn sqrt(self) -> Self {
        let larger = (self.0.abs() / 2.0 + self.abs() / 2.0).sqrt();
        let smaller = if larger == 0.0 { 0.0 } else { self.1.abs() / (2.0 * larger) };
        if self.0 >= 0.0 { Self(larger, smaller.copysign(self.1)) } else { Self(smaller, larger.copysign(self.1)) }
    }

    fn tanh(self) -> Self {
        let Self(x, y) = self;
        // From here on the real part rounds to 1, and further on the terms below would overflow.
        if x.abs() > 20.0 {
            return Self(1f64.copysign(x), 4.0 * sin(y) * cos(y) * exp(-2.0 * x.abs()));
        }
        Self(sinh(x) * cosh(x), sin(y) * cos(y)) / (sinh(x) * sinh(x) + cos(y) * cos(y))
    }

    /// Whether rounding could carry the number across the negative real axis.
    fn is_near_branch_cut(self, tolerance: f64) -> bool {
        self.0 < 0.0 && self.1.abs() <= -self.0 * tolerance
    }
}

/// The operands of the square root and of the logarithm in the definition of `atan2`.
fn atan2_steps(y: Number, x: Number) -> [Number; 2] {
    let squares = x * x + y * y;
    [squares, (x + y.times_i()) * squares.sqrt().reciprocal()]
}

/// The principal value of a function. One that takes a single operand ignores `w`.
pub(super) fn evaluate(function: Complex, z: Number, w: Number) -> Number {
    let Number(x, y) = z;
    match function {
        Complex::Abs => Number(z.abs(), 0.0),
        Complex::Sign if z.abs() == 0.0 => z,
        Complex::Sign => z / z.abs(),
        Complex::Sqrt => z.sqrt(),
        Complex::Rsqrt => z.sqrt().reciprocal(),
        Complex::Exp => z.exp(),
        Complex::ExpM1 => Number(expm1(x) * cos(y) - 2.0 * sin(y / 2.0) * sin(y / 2.0), z.exp().1),
        Complex::Log => z.log(),
        Complex::Log1p if z.abs() < 0.5 => Number(log1p(x * (2.0 + x) + y * y) / 2.0, atan2(y, 1.0 + x)),
        Complex::Log1p => Number(1.0 + x, y).log(),
        Complex::Sin => Number(sin(x) * cosh(y), cos(x) * sinh(y)),
        Complex::Cos => Number(cos(x) * cosh(y), -sin(x) * sinh(y)),
        Complex::Tan => z.times_i().tanh().over_i(),
        Complex::Tanh => z.tanh(),
        Complex::Pow | Complex::PowI if w.abs() == 0.0 => Number(1.0, 0.0),
        Complex::Pow | Complex::PowI if z.abs() == 0.0 && w.0 > 0.0 => Number(0.0, 0.0),
        Complex::Pow | Complex::PowI => (w * z.log()).exp(),
        Complex::Atan2 => atan2_steps(z, w)[1].log().over_i(),
        _ => unreachable!("{} is no elementary function", function.name()),
    }
}

/// Whether the usual formulas give different results here, although no number is large or small.
pub(super) fn is_singular(function: Complex, z: Number, w: Number, error: f64) -> bool {
    match function {
        Complex::Pow | Complex::PowI => {
            // The usual formula multiplies two powers. Each must be far from overflow and underflow.
            let powers = [w.0 * z.log().0, w.1 * z.log().1];
            z.abs() == 0.0 || powers.iter().any(|power| power.abs() > -log(error))
        }
        Complex::Log1p => Number(1.0 + z.0, z.1).abs() < error.sqrt(),
        Complex::Atan2 => {
            let [squares, ratio] = atan2_steps(z, w);
            let lost = error * (z.abs() * z.abs() + w.abs() * w.abs()) / squares.abs();
            lost.is_nan() || lost > 0.25 || [squares, ratio].iter().any(|step| step.is_near_branch_cut(4.0 * lost))
        }
        _ => false,
    }
}

/// How far each part of `result` may be off, if each step of a formula for it has the relative `error`.
pub(super) fn uncertainty(function: Complex, z: Number, w: Number, result: Number, error: f64) -> f64 {
    // The usual formulas for these subtract numbers near 1, or take the logarithm of one.
    let cancels = matches!(function, Complex::Sin | Complex::Cos | Complex::ExpM1 | Complex::Log | Complex::Atan2);
    let moved = |number: Number| number / (1.0 - error);
    let change = |z, w| (evaluate(function, z, w) - result).abs();
    error * result.abs().max(if cancels { 1.0 } else { 0.0 }) + change(moved(z), w) + change(z, moved(w))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_functions_satisfy_the_identities_that_define_them() {
        use Complex::*;
        let (one, parts) = (Number(1.0, 0.0), [-2.5, -0.3, 0.0, 0.2, 1.25]);
        for z in parts.into_iter().flat_map(|x| parts.map(|y| Number(x, y))).filter(|z| z.abs() > 0.0) {
            let of = |function, z| evaluate(function, z, Number(3.0, 0.0));
            let pairs = [
                (of(Exp, of(Log, z)), z),
                (of(ExpM1, z) + one, of(Exp, z)),
                (of(Log1p, z), of(Log, z + one)),
                (of(Sqrt, z), of(Exp, of(Log, z) / 2.0)),
                (of(Rsqrt, z) * of(Sqrt, z), one),
                (of(Cos, z) + of(Sin, z).times_i(), of(Exp, z.times_i())),
                (of(Tan, z) * of(Cos, z), of(Sin, z)),
                (of(Tanh, z) * (of(Exp, z + z) + one), of(ExpM1, z + z)),
                (of(Sign, z) * of(Abs, z), z),
                (of(Pow, z), z * z * z),
                (of(Tan, of(Atan2, z)), z / 3.0),
            ];
            for (number, (left, right)) in pairs.into_iter().enumerate() {
                assert!((left - right).abs() < 1e-12, "identity {number} at {z:?}: {left:?} and {right:?}");
            }
        }
    }
}
