//! Computes 64-bit integers in 32 bits where their range allows it.
//!
//! Nearly every `index` in a kernel is small, and drivers take several times as long to compile 64-bit arithmetic.

use loopcheck_ir::dialect::arith::{Cast, IntBinary, IntPredicate};
use loopcheck_ir::{OpId, OpKind, ValueId};

use super::scalar::{compare_ints, int_binary, truth};
use super::{Num, Translated, Translator, Value, Word};

/// The inputs for which a shader may be specialised. Products of two of them still fit.
pub(crate) const SMALL_INPUTS: Range = Range { low: -(1 << 14), high: 1 << 14 };

/// Both ends are included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    const ANY: Self = Self { low: i32::MIN as i64, high: i32::MAX as i64 };

    /// `None` if an `i32` cannot hold all of `values`.
    pub(super) fn over(values: &[i64]) -> Option<Self> {
        let range = Self { low: *values.iter().min()?, high: *values.iter().max()? };
        (Self::ANY.holds(range.low) && Self::ANY.holds(range.high)).then_some(range)
    }

    pub fn holds(self, value: i64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// The range of `op`, if it gives the same in 32 bits as in 64.
    fn of(op: IntBinary, a: Self, b: Self) -> Option<Self> {
        use IntBinary::*;
        let corners = |op: fn(i64, i64) -> i64| {
            Self::over(&[op(a.low, b.low), op(a.low, b.high), op(a.high, b.low), op(a.high, b.high)])
        };
        let (is_natural, is_shift) = (a.low >= 0 && b.low >= 0, b.low >= 0 && b.high < 32);
        match op {
            AddI => corners(|a, b| a + b),
            SubI => corners(|a, b| a - b),
            MulI => corners(|a, b| a * b),
            MinSI => corners(i64::min),
            MaxSI => corners(i64::max),
            MinUI if b.low >= 0 => Self::over(&[0, b.high]),
            MinUI | MaxUI => Self::over(&[a.low, a.high, b.low, b.high]),
            DivSI | FloorDivSI | CeilDivSI if b.low > 0 => Self::over(&[0, a.low, a.high]),
            DivSI | FloorDivSI | CeilDivSI => Self::over(&[a.low, a.high, -a.low, -a.high]),
            DivUI | CeilDivUI if is_natural => Self::over(&[0, a.high]),
            RemUI | RemSI if is_natural => Self::over(&[0, b.high]),
            RemSI if b.low > 0 => Self::over(&[-b.high, b.high]),
            AndI if a.low >= 0 => Self::over(&[0, a.high]),
            AndI if b.low >= 0 => Self::over(&[0, b.high]),
            OrI | XOrI if is_natural => Self::over(&[0, a.high + b.high]).or(Some(Self::ANY)),
            AndI | OrI | XOrI => Some(Self::ANY),
            ShLI if is_shift => corners(|a, b| a << b),
            ShRSI if is_shift => corners(|a, b| a >> b),
            ShRUI if is_shift && is_natural => corners(|a, b| a >> b),
            _ => None,
        }
    }
}

impl Value {
    pub(super) fn index(value: i64) -> Self {
        match Range::over(&[value]) {
            Some(range) => Self::Small(Word::Narrow.literal(value), range),
            None => Self::Scalar(Word::Wide.literal(value), Word::Wide),
        }
    }

    /// `op` on two 64-bit integers.
    pub(super) fn binary(op: IntBinary, a: &Self, b: &Self) -> Self {
        if let (Self::Small(x, a), Self::Small(y, b)) = (a, b)
            && let Some(range) = Range::of(op, *a, *b)
        {
            return Self::Small(format!("({})", int_binary(op, Num::I32, x, y)), range);
        }
        Self::Scalar(format!("({})", int_binary(op, Num::INDEX, &a.text(), &b.text())), Word::Wide)
    }

    /// The `mod` of affine maps.
    pub(super) fn modulo(a: &Self, b: &Self) -> Self {
        match (a, b) {
            (Self::Small(x, _), Self::Small(y, b)) => {
                Self::Small(format!("modulo_32({x}, {y})"), Range { low: 0, high: b.high.max(0) })
            }
            _ => Self::Scalar(format!("modulo_64({}, {})", a.text(), b.text()), Word::Wide),
        }
    }

    /// A WGSL `bool` that compares two integers of one type.
    pub(super) fn compare(predicate: IntPredicate, a: &Self, b: &Self) -> String {
        match (a, b) {
            (Self::Small(x, _), Self::Small(y, _)) => compare_ints(predicate, Word::Narrow, x, y),
            _ => compare_ints(predicate, a.word(), &a.text(), &b.text()),
        }
    }

    /// The low 32 bits.
    pub(super) fn narrow(&self) -> String {
        match self {
            Self::Small(text, _) | Self::Scalar(text, Word::Narrow) => text.clone(),
            _ => format!("i32({})", self.text()),
        }
    }
}

impl Translator<'_> {
    /// A new variable that gets the value of `expression` here.
    pub(super) fn held(&mut self, expression: &Value) -> Value {
        match expression {
            Value::Small(text, range) => Value::Small(self.temporary(Word::Narrow, text), *range),
            _ => Value::Scalar(self.temporary(expression.word(), &expression.text()), expression.word()),
        }
    }

    pub(super) fn hold(&mut self, value: ValueId, expression: &Value) {
        let held = self.held(expression);
        self.state.values.insert(value, held);
    }

    /// Translates an op on scalars that may gain from ranges. Returns whether `op` was one.
    pub(super) fn ranged_op(&mut self, op: OpId) -> Translated<bool> {
        let module = self.module;
        let (operands, result) = (self.get_all(module.operands(op))?, module.result(op));
        let (from, to) = (self.num(module.operands(op)[0])?, self.num(result)?);
        let expression = match (module.kind(op), &operands[..]) {
            (OpKind::IntBinary(op), [a, b]) if op != IntBinary::IPowI && to == Num::INDEX => Value::binary(op, a, b),
            (OpKind::IndexBinary(op), [a, b]) => Value::binary(op.as_arith(), a, b),
            (OpKind::CmpI | OpKind::IndexCmp, [a, b]) => {
                let predicate = module.attr(op, "predicate").or(module.attr(op, "pred"));
                let predicate = predicate.and_then(IntPredicate::from_attr).expect("a verified predicate");
                Value::Scalar(truth(&Value::compare(predicate, a, b)), Word::Narrow)
            }
            (OpKind::Select, [condition, Value::Small(x, a), Value::Small(y, b)]) => {
                let range = Range { low: a.low.min(b.low), high: a.high.max(b.high) };
                Value::Small(format!("select({y}, {x}, {} != 0)", condition.text()), range)
            }
            (OpKind::Cast(Cast::IndexCast | Cast::ExtSI), [a]) if to == Num::INDEX && from.width <= 32 => {
                Value::Small(a.narrow(), Range { low: -1 << (from.width - 1), high: !(-1 << (from.width - 1)) })
            }
            (OpKind::Cast(Cast::IndexCast), [a @ Value::Small(..)]) if to == Num::INDEX => a.clone(),
            (OpKind::Cast(Cast::IndexCast | Cast::TruncI), [a]) if to.width <= 32 => {
                Value::Scalar(to.wrapped(a.narrow()), Word::Narrow)
            }
            _ => return Ok(false),
        };
        self.hold(result, &expression);
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What `op` gives in 64 bits, unless that is undefined or poison.
    fn exact(op: IntBinary, a: i64, b: i64) -> Option<i64> {
        use IntBinary::*;
        let (ua, ub, shift) = (a as u64, b as u64, u32::try_from(b).ok());
        Some(match op {
            AddI => a + b,
            SubI => a - b,
            MulI => a * b,
            DivSI => a.checked_div(b)?,
            RemSI => a.checked_rem(b)?,
            FloorDivSI | CeilDivSI if b == 0 => return None,
            FloorDivSI => (a as f64 / b as f64).floor() as i64,
            CeilDivSI => (a as f64 / b as f64).ceil() as i64,
            DivUI => ua.checked_div(ub)? as i64,
            CeilDivUI => (ub != 0).then(|| ua.div_ceil(ub))? as i64,
            RemUI => ua.checked_rem(ub)? as i64,
            AndI => a & b,
            OrI => a | b,
            XOrI => a ^ b,
            ShLI => a.checked_shl(shift?)?,
            ShRSI => a.checked_shr(shift?)?,
            ShRUI => ua.checked_shr(shift?)? as i64,
            MinSI => a.min(b),
            MaxSI => a.max(b),
            MinUI => ua.min(ub) as i64,
            MaxUI => ua.max(ub) as i64,
            IPowI => return None,
        })
    }

    #[test]
    fn a_range_holds_every_result() {
        let points = [Range::ANY.low, -65536, -7, -1, 0, 1, 2, 5, 31, 32, 65536, Range::ANY.high];
        let spans: Vec<&[i64]> = (1..=points.len()).flat_map(|length| points.windows(length)).collect();
        for (&op, &a, &b) in IntBinary::ALL
            .iter()
            .flat_map(|op| spans.iter().map(move |a| (op, a)))
            .flat_map(|(op, a)| spans.iter().map(move |b| (op, a, b)))
        {
            let Some(range) = Range::of(op, Range::over(a).unwrap(), Range::over(b).unwrap()) else { continue };
            for (x, y) in a.iter().flat_map(|&x| b.iter().map(move |&y| (x, y))) {
                assert!(exact(op, x, y).is_none_or(|result| range.holds(result)), "{op:?} {x} {y} {range:?}");
            }
        }
    }
}
