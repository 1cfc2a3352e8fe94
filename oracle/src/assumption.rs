//! What a user says about inputs and floats, so that a pass is held only to what it promises.

use std::fmt;

use loopcheck_ir::FloatKind;

use crate::inputs::ValueRange;

#[derive(Clone, PartialEq, Debug)]
pub enum Assumption {
    /// Floats are finite, and the sign of a zero does not matter.
    Finite,
    Range(ValueRange),
    Ulp(u64),
    Rtol(f64),
    Atol(f64),
    Leaks,
    UnorderedEvents,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0).ok_or("expected a number that is not negative")
}

impl Assumption {
    pub const NAMES: [&str; 7] = ["finite", "range", "ulp", "rtol", "atol", "leaks", "unordered-events"];

    pub fn takes_value(name: &str) -> bool {
        matches!(name, "range" | "ulp" | "rtol" | "atol")
    }

    /// `name` is that of the flag, without its dashes.
    pub fn parse(name: &str, value: Option<&str>) -> Result<Self, String> {
        Ok(match (name, value) {
            ("finite", None) => Self::Finite,
            ("leaks", None) => Self::Leaks,
            ("unordered-events", None) => Self::UnorderedEvents,
            ("range", Some(text)) => Self::Range(text.parse()?),
            ("ulp", Some(text)) => Self::Ulp(text.parse().map_err(|_| "expected a whole number that is not negative")?),
            ("rtol", Some(text)) => Self::Rtol(tolerance(text)?),
            ("atol", Some(text)) => Self::Atol(tolerance(text)?),
            _ if !Self::NAMES.contains(&name) => return Err(format!("`{name}` is none of {}", Self::NAMES.join(", "))),
            (_, None) => return Err(format!("`{name}` needs a value")),
            (_, Some(_)) => return Err(format!("`{name}` takes no value")),
        })
    }

    /// Whether `later` takes the place of this one.
    pub fn is_replaced_by(&self, later: &Self) -> bool {
        match (self, later) {
            (Self::Range(ours), Self::Range(theirs)) => ours.argument == theirs.argument,
            _ => std::mem::discriminant(self) == std::mem::discriminant(later),
        }
    }
}

/// The flag that states the assumption.
impl fmt::Display for Assumption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Finite => write!(f, "--finite"),
            Self::Range(range) => write!(f, "--range={range}"),
            Self::Ulp(units) => write!(f, "--ulp={units}"),
            Self::Rtol(share) => write!(f, "--rtol={share:?}"),
            Self::Atol(distance) => write!(f, "--atol={distance:?}"),
            Self::Leaks => write!(f, "--leaks"),
            Self::UnorderedEvents => write!(f, "--unordered-events"),
        }
    }
}

/// Which floats of a target may stand for one of the source. By default only the same one does.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub struct Tolerance {
    pub is_finite_only: bool,
    pub ulp: Option<u64>,
    pub rtol: Option<f64>,
    pub atol: Option<f64>,
}

impl Tolerance {
    /// Whether a target may give anything for the float with these bits.
    pub(crate) fn ignores(&self, source: u64, kind: FloatKind) -> bool {
        self.is_finite_only && !kind.to_f64(source).is_finite()
    }

    pub(crate) fn accepts(&self, source: u64, target: u64, kind: FloatKind) -> bool {
        let (ours, theirs) = (kind.to_f64(source), kind.to_f64(target));
        // The floats of one sign are ordered as their bits are.
        let rank = |bits: u64, value: f64| {
            let magnitude = i128::from(bits & (kind.sign_bit() | kind.sign_bit().wrapping_sub(1)) & !kind.sign_bit());
            if value.is_sign_negative() { -magnitude } else { magnitude }
        };
        let is_near = self.ulp.is_some_and(|it| rank(source, ours).abs_diff(rank(target, theirs)) <= it.into());
        let bound = self.atol.unwrap_or(0.0) + self.rtol.unwrap_or(0.0) * ours.abs();
        *self != Self::default()
            && ours.is_finite()
            && theirs.is_finite()
            && (is_near || (ours - theirs).abs() <= bound)
    }
}
