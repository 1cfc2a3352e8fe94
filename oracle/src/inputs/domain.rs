//! Moves generated values into the ranges that the user allows.

use std::fmt;
use std::hash::BuildHasher;
use std::str::FromStr;

use loopcheck_interp::{Argument, Scalar, Value};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{FloatKind, Module, Type};

use super::fixed::position;

/// The values of one argument, or else of all that are no `index` and no `i1`. Both ends are included.
#[derive(Clone, PartialEq, Debug)]
pub struct ValueRange {
    pub argument: Option<String>,
    low: f64,
    high: f64,
}

impl FromStr for ValueRange {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (argument, ends) = text.split_once('=').map_or((None, text), |(name, ends)| (Some(name.into()), ends));
        let number = |text: &str| text.trim().parse::<f64>().ok().filter(|it| it.is_finite());
        match ends.split_once("..").and_then(|(low, high)| number(low).zip(number(high))) {
            Some((low, high)) if low <= high => Ok(Self { argument, low, high }),
            Some(_) => Err("the range is empty"),
            None => Err("expected a range such as -1..1, or %x=0..255 for one argument"),
        }
    }
}

impl fmt::Display for ValueRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.argument.iter().try_for_each(|name| write!(f, "{name}="))?;
        write!(f, "{}..{}", self.low, self.high)
    }
}

impl ValueRange {
    /// An infinity becomes an end, and other values outside are spread over the range. `None` if it holds no `kind`.
    fn fit_float(&self, value: f64, kind: FloatKind) -> Option<f64> {
        let (low, high) = (self.low.max(-kind.to_f64(kind.largest())), self.high.min(kind.to_f64(kind.largest())));
        let share = match value {
            _ if (low..=high).contains(&value) => return Some(value),
            _ if value.is_infinite() => f64::from(u8::from(value > 0.0)),
            _ => (rustc_hash::FxBuildHasher.hash_one(value.to_bits().rotate_left(29)) >> 52) as f64 / 4096.0,
        };
        // Rounding may leave the range, and then a value nearer its middle is taken.
        let shares = [share, share * 0.998 + 0.001, share * 0.8 + 0.1, 0.5, 0.0, 1.0].into_iter();
        let values = shares.map(|share| kind.to_f64(kind.round(low * (1.0 - share) + high * share)));
        values.into_iter().find(|it| (low..=high).contains(it))
    }

    /// The range may give the values as signed or as unsigned.
    fn fit_int(&self, value: i64, width: u32) -> Option<i64> {
        let half = 1i128 << (width - 1);
        let (low, high) = ((self.low.ceil() as i128).max(-half), (self.high.floor() as i128).min(2 * half - 1));
        (low <= high).then(|| (low + (i128::from(value) - low).rem_euclid(high - low + 1)) as i64)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Domain {
    pub is_finite: bool,
    pub ranges: Vec<ValueRange>,
}

/// What the values of one argument must be like.
#[derive(Clone, Default)]
pub(crate) struct Allowed {
    is_finite: bool,
    range: Option<ValueRange>,
}

impl Domain {
    /// `at` may be past the arguments, for a global. A range that names the argument comes before one for all.
    pub(crate) fn of(&self, module: &Module, function: Func, at: usize, ty: Type) -> Allowed {
        let is_named =
            |it: &&ValueRange| it.argument.as_ref().and_then(|name| position(module, function, name)) == Some(at);
        let is_for_all = |it: &&ValueRange| it.argument.is_none() && !matches!(ty.part(), Type::Index | Type::I1);
        let range = self.ranges.iter().rfind(is_named).or_else(|| self.ranges.iter().rfind(is_for_all));
        Allowed { is_finite: self.is_finite, range: range.cloned() }
    }
}

impl Allowed {
    /// `None` if no value of the type is allowed.
    pub fn fit_scalar(&self, value: Scalar, ty: Type) -> Option<Scalar> {
        match (&self.range, ty.float_kind(), ty.int_width().filter(|width| (1..=64).contains(width))) {
            (Some(range), Some(kind), _) => {
                Some(Scalar::float(range.fit_float(kind.to_f64(value.bits()), kind)?, kind))
            }
            (Some(range), _, Some(width)) => Some(Scalar::int(range.fit_int(value.signed(), width)?, width)),
            (None, Some(kind), _) if self.is_finite => Some(match kind.to_f64(value.bits()) {
                finite if finite.is_finite() => value,
                other => Scalar::float(if other.is_nan() { 0.0 } else { other.signum() }, kind),
            }),
            _ => Some(value),
        }
    }

    /// The least and the greatest value, unless all are allowed. A float may be just outside.
    pub fn ends(&self, ty: Type) -> Option<[Scalar; 2]> {
        let ends = self.range.as_ref().map(|range| [range.low, range.high]);
        if let Some(kind) = ty.float_kind() {
            let largest = kind.to_f64(kind.largest());
            let ends = ends.or(self.is_finite.then_some([-largest, largest])).filter(|_| kind.has_sign())?;
            return Some(ends.map(|end| Scalar::float(end.clamp(-largest, largest), kind)));
        }
        let ([low, high], width) = (ends?, ty.int_width().filter(|width| (1..=64).contains(width))?);
        let half = 1i128 << (width - 1);
        let (low, high) = ((low.ceil() as i128).max(-half), (high.floor() as i128).min(2 * half - 1));
        (0..2 * half).contains(&(high - low)).then(|| [low, high].map(|end| Scalar::int(end as i64, width)))
    }

    pub fn fit(&self, argument: &mut Argument, ty: Type) {
        let fit = |value: Scalar| self.fit_scalar(value, ty.part()).unwrap_or(value);
        match argument {
            _ if !self.is_finite && self.range.is_none() => {}
            Argument::Value(Value::Scalar(value)) => *value = fit(*value),
            Argument::Value(Value::Array(cells)) => cells.mapv_inplace(fit),
            Argument::SameBuffer(_) => {}
        }
    }
}
