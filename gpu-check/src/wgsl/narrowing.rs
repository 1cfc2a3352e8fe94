//! Narrows 64-bit integer arithmetic to 32 bits where an interval analysis shows that the result is the same.
//!
//! Nearly every `index` in a kernel is small, and drivers take several times as long to compile 64-bit arithmetic.
//! Values that are loaded from memory or carried by a loop have no known range, and stay 64 bits wide.

use loopcheck_ir::dialect::arith::{Cast, IntBinary, IntPredicate};
use loopcheck_ir::{OpId, OpKind, ValueId};

use super::scalar::{bool_to_i1, compare_ints, int_binary};
use super::{ScalarType, Translated, Translator, Value, Word};

/// An `index` input in this range is passed in 32 bits. The product of two such inputs still fits in 32 bits.
pub(crate) const SMALL_INPUTS: Range = Range { low: -(1 << 14), high: 1 << 14 };

/// An interval of integers that includes both ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    const ANY: Self = Self { low: i32::MIN as i64, high: i32::MAX as i64 };

    /// Returns the smallest range that contains `values`, or `None` if one of them does not fit in an `i32`.
    pub(super) fn enclosing(values: &[i64]) -> Option<Self> {
        let range = Self { low: *values.iter().min()?, high: *values.iter().max()? };
        (Self::ANY.contains(range.low) && Self::ANY.contains(range.high)).then_some(range)
    }

    pub fn contains(self, value: i64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// Returns the range of the result of `op`, if computing it in 32 bits gives the same result as in 64.
    fn of(op: IntBinary, a: Self, b: Self) -> Option<Self> {
        use IntBinary::*;
        let corners = |op: fn(i64, i64) -> i64| {
            Self::enclosing(&[op(a.low, b.low), op(a.low, b.high), op(a.high, b.low), op(a.high, b.high)])
        };
        let (are_non_negative, is_shift) = (a.low >= 0 && b.low >= 0, b.low >= 0 && b.high < 32);
        match op {
            AddI => corners(|a, b| a + b),
            SubI => corners(|a, b| a - b),
            MulI => corners(|a, b| a * b),
            MinSI => corners(i64::min),
            MaxSI => corners(i64::max),
            MinUI if b.low >= 0 => Self::enclosing(&[0, b.high]),
            MinUI | MaxUI => Self::enclosing(&[a.low, a.high, b.low, b.high]),
            DivSI | FloorDivSI | CeilDivSI if b.low > 0 => Self::enclosing(&[0, a.low, a.high]),
            DivSI | FloorDivSI | CeilDivSI => Self::enclosing(&[a.low, a.high, -a.low, -a.high]),
            DivUI | CeilDivUI if are_non_negative => Self::enclosing(&[0, a.high]),
            RemUI | RemSI if are_non_negative => Self::enclosing(&[0, b.high]),
            RemSI if b.low > 0 => Self::enclosing(&[-b.high, b.high]),
            AndI if a.low >= 0 => Self::enclosing(&[0, a.high]),
            AndI if b.low >= 0 => Self::enclosing(&[0, b.high]),
            OrI | XOrI if are_non_negative => Self::enclosing(&[0, a.high + b.high]).or(Some(Self::ANY)),
            AndI | OrI | XOrI => Some(Self::ANY),
            ShLI if is_shift => corners(|a, b| a << b),
            ShRSI if is_shift => corners(|a, b| a >> b),
            ShRUI if is_shift && are_non_negative => corners(|a, b| a >> b),
            _ => None,
        }
    }
}

impl Value {
    pub(super) fn index(value: i64) -> Self {
        match Range::enclosing(&[value]) {
            Some(range) => Self::Narrowed(Word::I32.literal(value), range),
            None => Self::Scalar(Word::I64.literal(value), Word::I64),
        }
    }

    /// Applies `op` to two 64-bit integers, in 32 bits if their ranges allow it.
    pub(super) fn binary(op: IntBinary, a: &Self, b: &Self) -> Self {
        if let (Self::Narrowed(x, a), Self::Narrowed(y, b)) = (a, b)
            && let Some(range) = Range::of(op, *a, *b)
        {
            return Self::Narrowed(format!("({})", int_binary(op, ScalarType::I32, x, y)), range);
        }
        Self::Scalar(format!("({})", int_binary(op, ScalarType::INDEX, &a.text(), &b.text())), Word::I64)
    }

    /// Computes `mod` as affine maps define it, with a result that is never negative.
    pub(super) fn modulo(a: &Self, b: &Self) -> Self {
        match (a, b) {
            (Self::Narrowed(x, _), Self::Narrowed(y, b)) => {
                Self::Narrowed(format!("modulo_32({x}, {y})"), Range { low: 0, high: b.high.max(0) })
            }
            _ => Self::Scalar(format!("modulo_64({}, {})", a.text(), b.text()), Word::I64),
        }
    }

    /// Returns a WGSL `bool` that compares two integers of the same type.
    pub(super) fn compare(predicate: IntPredicate, a: &Self, b: &Self) -> String {
        match (a, b) {
            (Self::Narrowed(x, _), Self::Narrowed(y, _)) => compare_ints(predicate, Word::I32, x, y),
            _ => compare_ints(predicate, a.word(), &a.text(), &b.text()),
        }
    }

    /// Returns this subscript plus a constant. Only the low 32 bits are kept, which are all that an address needs.
    pub(super) fn stepped(&self, step: i64) -> Self {
        if step == 0 { self.clone() } else { Self::Scalar(format!("({} + {step})", self.low_i32()), Word::I32) }
    }

    /// Returns the low 32 bits as an `i32` expression.
    pub(super) fn low_i32(&self) -> String {
        match self {
            Self::Narrowed(text, _) | Self::Scalar(text, Word::I32) => text.clone(),
            _ => format!("i32({})", self.text()),
        }
    }
}

impl Translator<'_> {
    /// Assigns `expression` to a new variable at this point, and returns the variable.
    pub(super) fn store_in_variable(&mut self, expression: &Value) -> Value {
        match expression {
            Value::Narrowed(text, range) => Value::Narrowed(self.temporary(Word::I32, text), *range),
            _ => Value::Scalar(self.temporary(expression.word(), &expression.text()), expression.word()),
        }
    }

    /// Makes `value` stand for a new variable that holds `expression`.
    pub(super) fn define_value(&mut self, value: ValueId, expression: &Value) {
        let variable = self.store_in_variable(expression);
        self.state.values.insert(value, variable);
    }

    /// Computes `op` on scalar operands, if it is an integer op that narrowing applies to.
    pub(super) fn try_narrowed_op(&mut self, op: OpId, operands: &[Value]) -> Translated<Option<Value>> {
        let module = self.module;
        let result = module.results(op)[0];
        let (from, to) = (self.scalar_type(module.operands(op)[0])?, self.scalar_type(result)?);
        let expression = match (module.kind(op), operands) {
            (OpKind::IntBinary(op), [a, b]) if op != IntBinary::IPowI && to == ScalarType::INDEX => {
                Value::binary(op, a, b)
            }
            (OpKind::IndexBinary(op), [a, b]) => Value::binary(op.as_arith(), a, b),
            (OpKind::CmpI | OpKind::IndexCmp, [a, b]) => {
                let predicate = module.attr(op, "predicate").or(module.attr(op, "pred"));
                let predicate = predicate.and_then(IntPredicate::from_attr).expect("a verified predicate");
                Value::Scalar(bool_to_i1(&Value::compare(predicate, a, b)), Word::I32)
            }
            (OpKind::Select, [condition, Value::Narrowed(x, a), Value::Narrowed(y, b)]) => {
                let range = Range { low: a.low.min(b.low), high: a.high.max(b.high) };
                Value::Narrowed(format!("select({y}, {x}, {} != 0)", condition.text()), range)
            }
            (OpKind::Cast(Cast::IndexCast | Cast::ExtSI), [a]) if to == ScalarType::INDEX && from.width <= 32 => {
                Value::Narrowed(a.low_i32(), Range { low: -1 << (from.width - 1), high: !(-1 << (from.width - 1)) })
            }
            (OpKind::Cast(Cast::IndexCast), [a @ Value::Narrowed(..)]) if to == ScalarType::INDEX => a.clone(),
            (OpKind::Cast(Cast::IndexCast | Cast::TruncI), [a]) if to.width <= 32 => {
                Value::Scalar(to.truncated(a.low_i32()), Word::I32)
            }
            _ => return Ok(None),
        };
        self.state.uses_i64 |= operands.iter().any(|operand| matches!(operand, Value::Scalar(_, Word::I64)));
        Ok(Some(self.store_in_variable(&expression)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the result of `op` in 64 bits, or `None` if that is undefined or poison.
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
    fn a_range_contains_every_result() {
        let points = [Range::ANY.low, -65536, -7, -1, 0, 1, 2, 5, 31, 32, 65536, Range::ANY.high];
        let spans: Vec<&[i64]> = (1..=points.len()).flat_map(|length| points.windows(length)).collect();
        for (&op, &a, &b) in IntBinary::ALL
            .iter()
            .flat_map(|op| spans.iter().map(move |a| (op, a)))
            .flat_map(|(op, a)| spans.iter().map(move |b| (op, a, b)))
        {
            let Some(range) = Range::of(op, Range::enclosing(a).unwrap(), Range::enclosing(b).unwrap()) else {
                continue;
            };
            for (x, y) in a.iter().flat_map(|&x| b.iter().map(move |&y| (x, y))) {
                assert!(exact(op, x, y).is_none_or(|result| range.contains(result)), "{op:?} {x} {y} {range:?}");
            }
        }
    }
}
