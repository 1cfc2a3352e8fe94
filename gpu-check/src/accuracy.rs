//! Decides whether a result of a math function on `f32` has the accuracy that the WGSL specification states.
//!
//! Where the specification derives an accuracy from a formula, the formula is evaluated on intervals, with the error of
//! each step. An accuracy is stated only while no step overflows or leaves its domain.

use std::f64::consts::PI;

use loopcheck_ir::OpKind;
use loopcheck_ir::dialect::arith::FloatBinary;
use loopcheck_ir::dialect::math::FloatUnary;

/// An error of up to this many times the stated one may come from how the specification is read, so it is no finding.
const MARGIN: f64 = 4.0;

const SMALLEST_NORMAL: f64 = f32::MIN_POSITIVE as f64;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Accuracy {
    /// WGSL states no accuracy for these operands.
    Unstated,
    Within,
    JustOutside,
    FarOutside,
}

/// Returns the WGSL function for a math op, if there is one.
pub(crate) fn built_in(op: OpKind) -> Option<&'static str> {
    use FloatUnary::*;
    match op {
        OpKind::FloatUnary(Rsqrt) => Some("inverseSqrt"),
        OpKind::FloatBinary(FloatBinary::PowF) => Some("pow"),
        OpKind::FloatBinary(FloatBinary::Atan2)
        | OpKind::FloatUnary(
            Exp | Exp2 | Log | Log2 | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh,
        ) => op.name().strip_prefix("math."),
        _ => None,
    }
}

/// Whether the op runs as a WGSL function whose result need not be exact.
pub fn is_approximated(op: OpKind) -> bool {
    built_in(op).is_some()
}

pub(crate) fn judge(op: OpKind, operands: [f64; 2], result: f64) -> Accuracy {
    let is_ordinary = |x: &f64| *x == 0.0 || (*x as f32).is_normal();
    let allowed = operands.iter().all(is_ordinary).then(|| allowed(op, operands)).flatten();
    let Some(Interval { low, high }) = allowed else { return Accuracy::Unstated };
    let margin = (MARGIN - 1.0) * (high - low) / 2.0;
    if (low..=high).contains(&result) {
        Accuracy::Within
    } else if (low - margin..=high + margin).contains(&result) {
        Accuracy::JustOutside
    } else {
        Accuracy::FarOutside
    }
}

/// The distance between the `f32` values around `x`.
fn ulp(x: f64) -> f64 {
    x.abs().max(SMALLEST_NORMAL).log2().floor().exp2() * f64::from(f32::EPSILON)
}

/// The values that a step may give. Its methods return `None` where WGSL states no accuracy.
#[derive(Clone, Copy, Debug)]
struct Interval {
    low: f64,
    high: f64,
}

impl Interval {
    fn point(x: f64) -> Self {
        Self { low: x, high: x }
    }

    fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The results within `error` of `exact`. A denormal may be flushed to zero.
    fn around(exact: f64, error: f64) -> Option<Self> {
        let all = Self { low: exact - error, high: exact + error };
        let may_be_flushed = all.low < SMALLEST_NORMAL && all.high > -SMALLEST_NORMAL;
        (exact.abs() + error <= f32::MAX.into()).then(|| if may_be_flushed { all.hull(Self::point(0.0)) } else { all })
    }

    fn within_ulps(exact: f64, ulps: f64) -> Option<Self> {
        Self::around(exact, ulps * ulp(exact))
    }

    /// Applies a monotonic function.
    fn map(self, function: impl Fn(f64) -> Option<Self>) -> Option<Self> {
        Some(function(self.low)?.hull(function(self.high)?))
    }

    /// Applies a function that is monotonic in each operand.
    fn zip(self, other: Self, function: impl Fn(f64, f64) -> Option<Self>) -> Option<Self> {
        self.map(|a| other.map(|b| function(a, b)))
    }

    /// The `f32` values on both sides of `exact`, since WGSL lets a step round either way.
    fn rounded(exact: f64) -> Option<Self> {
        Self::within_ulps(exact, if f64::from(exact as f32) == exact { 0.0 } else { 1.0 })
    }

    fn add(self, other: Self) -> Option<Self> {
        // The sum of two `f32` may be rounded even in `f64`.
        self.zip(other, |a, b| {
            if a + b - a == b && a + b - b == a { Self::rounded(a + b) } else { Self::within_ulps(a + b, 1.0) }
        })
    }

    fn subtract(self, other: Self) -> Option<Self> {
        self.add(Self { low: -other.high, high: -other.low })
    }

    fn multiply(self, other: Self) -> Option<Self> {
        self.zip(other, |a, b| Self::rounded(a * b))
    }

    fn divide(self, other: Self) -> Option<Self> {
        (other.low * other.high > 0.0).then_some(())?;
        self.zip(other, |a, b| is_divisor(b).then(|| Self::within_ulps(a / b, 2.5))?)
    }

    fn inverse_sqrt(self) -> Option<Self> {
        self.map(|x| Self::within_ulps(1.0 / x.sqrt(), 2.0))
    }

    fn sqrt(self) -> Option<Self> {
        Self::point(1.0).divide(self.inverse_sqrt()?)
    }

    /// `exact` is `exp` or `exp2`.
    fn exponential(self, exact: fn(f64) -> f64) -> Option<Self> {
        self.map(|x| Self::within_ulps(exact(x), 3.0 + 2.0 * x.abs()))
    }

    /// `exact` is `ln` or `log2`.
    fn logarithm(self, exact: fn(f64) -> f64) -> Option<Self> {
        let is_near_one = self.low <= 2.0 && self.high >= 0.5;
        self.map(|x| Self::around(exact(x), (3.0 * ulp(exact(x))).max(if is_near_one { 0.5f64.powi(21) } else { 0.0 })))
    }

    fn atan2(self, x: Self) -> Option<Self> {
        let is_stated = |y: f64, x| (y as f32).is_normal() && is_divisor(x);
        self.zip(x, |y, x| is_stated(y, x).then(|| Self::within_ulps(y.atan2(x), 4096.0))?)
    }
}

fn is_divisor(x: f64) -> bool {
    (SMALLEST_NORMAL..=1.0 / SMALLEST_NORMAL).contains(&x.abs())
}

/// Returns the results that WGSL allows, or `None` if it allows any.
fn allowed(op: OpKind, [a, b]: [f64; 2]) -> Option<Interval> {
    use FloatUnary::*;
    let [x, one, half] = [a, 1.0, 0.5].map(Interval::point);
    let unary = match op {
        OpKind::FloatUnary(unary) => unary,
        OpKind::FloatBinary(FloatBinary::Atan2) => return x.atan2(Interval::point(b)),
        _ => return Interval::point(b).multiply(x.logarithm(f64::log2)?)?.exponential(f64::exp2),
    };
    let periodic = |exact: f64| (a.abs() <= PI).then(|| Interval::around(exact, 0.5f64.powi(11)))?;
    let exp = |x: f64| Interval::point(x).exponential(f64::exp);
    let (sinh, cosh) = (|| exp(a)?.subtract(exp(-a)?)?.multiply(half), || exp(a)?.add(exp(-a)?)?.multiply(half));
    let other_side = || one.subtract(x.multiply(x)?)?.sqrt();
    match unary {
        Rsqrt => x.inverse_sqrt(),
        Exp => exp(a),
        Exp2 => x.exponential(f64::exp2),
        Log => x.logarithm(f64::ln),
        Log2 => x.logarithm(f64::log2),
        Sin => periodic(a.sin()),
        Cos => periodic(a.cos()),
        Tan => periodic(a.sin())?.divide(periodic(a.cos())?),
        Asin => Some(x.atan2(other_side()?)?.hull(Interval::around(a.asin(), 6.81e-5)?)),
        Acos => Some(other_side()?.atan2(x)?.hull(Interval::around(a.acos(), 6.77e-5)?)),
        Atan => Interval::within_ulps(a.atan(), 4096.0),
        Sinh => sinh(),
        Cosh => cosh(),
        Tanh => Some(sinh()?.divide(cosh()?)?.hull(Interval::around(a.tanh(), 1e-5)?)),
        Asinh => x.add(x.multiply(x)?.add(one)?.sqrt()?)?.logarithm(f64::ln),
        Acosh => x.add(x.multiply(x)?.subtract(one)?.sqrt()?)?.logarithm(f64::ln),
        Atanh => one.add(x)?.divide(one.subtract(x)?)?.logarithm(f64::ln)?.multiply(half),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use Accuracy::*;
    use FloatUnary::*;

    use super::*;

    #[test]
    fn an_error_is_measured_against_the_stated_accuracy() {
        let (e, unit) = (1f64.exp(), 0.5f64.powi(22));
        for (op, operand, result, expected) in [
            (Exp, 1.0, e + 4.9 * unit, Within),
            (Exp, 1.0, e - 5.1 * unit, JustOutside),
            (Exp, 1.0, e + 21.0 * unit, FarOutside),
            (Exp, 1.0, f64::NAN, FarOutside),
            (Exp, -100.0, 0.0, Within),
            (Exp, 89.0, 0.0, Unstated),
            (Exp, 1e-40, 0.0, Unstated),
            (Sin, 3.0, 3f64.sin() + 4e-4, Within),
            (Sin, 3.0, 3f64.sin() + 4e-3, FarOutside),
            (Sin, 3.25, 0.0, Unstated),
            (Tan, 1.570_556_640_625, 0.0, Unstated),
            (Log, 1.0, 4e-7, Within),
            (Log, 0.0, 0.0, Unstated),
            (Log, -1.0, 0.0, Unstated),
            (Acosh, 0.5, 0.0, Unstated),
            // The formula for this one cancels, so its error may be large.
            (Asinh, -100.0, (-100f64).asinh() + 1e-3, Within),
            (Asinh, 100.0, 100f64.asinh() + 1e-3, FarOutside),
        ] {
            assert_eq!(judge(op.into(), [operand, 0.0], result), expected, "{op:?} of {operand} is {result}");
        }
    }
}
