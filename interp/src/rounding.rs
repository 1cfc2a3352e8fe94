//! Records where rounding may have steered a run with exact floats.
//!
//! Residues show that two values differ by the order of evaluation alone. They cannot follow such a difference through a
//! comparison, after which the two runs compute different things. So each comparison is recorded by the residues of its
//! operands. If two runs got different answers for the same residues, rounding made them part.

use loopcheck_ir::FloatKind;
use loopcheck_ir::dialect::arith::{Cast, FloatBinary};
use rustc_hash::FxHashMap;

use crate::Scalar;
use crate::scalar::{ScalarOp, ScalarType, exact};

/// Comparisons after this many are not recorded, which bounds the memory of a long run.
const MAX_COMPARISONS: usize = 1 << 22;

#[derive(Clone, Debug, Default)]
pub struct RoundingEffects {
    /// For the residues of two operands, how the rounded operands compared. A conversion to an integer has one residue,
    /// and the integer.
    answers: FxHashMap<(u64, u64), u64>,
    /// An infinity met a value that only rounding had made zero or infinite, so another order may give NaN or avoid it.
    mixes_overflow_with_infinity: bool,
    /// A rounded value was cut into bytes or lanes, which have no residues. Another order may give other bits there.
    has_lost_residue: bool,
}

impl RoundingEffects {
    /// Whether rounding, and not the programs, may be why this run and `other` went different ways.
    pub fn part_from(&self, other: &Self) -> bool {
        let is_contradicted =
            |(key, answer): (&(u64, u64), &u64)| other.answers.get(key).is_some_and(|it| it != answer);
        [self, other].iter().any(|it| it.mixes_overflow_with_infinity || it.has_lost_residue)
            || self.answers.iter().any(is_contradicted)
    }

    pub(crate) fn note_lost_residue(&mut self, value: Scalar, num: ScalarType) {
        self.has_lost_residue |= value.residue() != 0
            && match num {
                ScalarType::Float(kind) => {
                    exact::residue(value, kind) != exact::residue(Scalar::from_bits(value.bits), kind)
                }
                ScalarType::Int(_) => true,
            };
    }

    pub(crate) fn record(&mut self, op: ScalarOp, operands: [Scalar; 3], result: Scalar) {
        use FloatBinary::{AddF, DivF, MaxNumF, MaximumF, MinNumF, MinimumF, MulF, SubF};
        let [first, second, third] = operands;
        match op {
            ScalarOp::CmpF(_, kind) | ScalarOp::Float(MinimumF | MaximumF | MinNumF | MaxNumF, kind) => {
                self.compare(first, second, kind);
            }
            ScalarOp::ClampF(kind) => [second, third].into_iter().for_each(|end| self.compare(first, end, kind)),
            ScalarOp::Float(op @ (AddF | SubF | MulF | DivF), kind) => {
                if op == DivF {
                    self.compare(second, Scalar::default(), kind);
                }
                self.note_range(&[first, second], kind);
            }
            ScalarOp::Fma(kind) => self.note_range(&operands, kind),
            ScalarOp::Cast(cast) if matches!(cast.op, Cast::FPToSI | Cast::FPToUI) => {
                let answer = if result.is_poison() { u64::MAX / 2 } else { result.bits };
                if let ScalarType::Float(kind) = cast.from {
                    self.answer((exact::residue(first, kind), u64::MAX - result.residue()), answer);
                }
            }
            _ => {}
        }
    }

    fn answer(&mut self, key: (u64, u64), answer: u64) {
        if self.answers.len() < MAX_COMPARISONS {
            self.answers.entry(key).or_insert(answer);
        }
    }

    fn compare(&mut self, first: Scalar, second: Scalar, kind: FloatKind) {
        // Ordered by residue, so that `a < b` and `b > a` are the same comparison.
        let mut operands = [first, second].map(|it| (exact::residue(it, kind), kind.to_f64(it.bits)));
        operands.sort_unstable_by_key(|&(residue, _)| residue);
        let [(low, left), (high, right)] = operands;
        let order = left.partial_cmp(&right).map_or(2, |order| order as i64);
        // Equal residues leave the order of the operands open, so only equality is recorded for them.
        self.answer((low, high), if low == high { order.abs() } else { order } as u64);
    }

    fn note_range(&mut self, operands: &[Scalar], kind: FloatKind) {
        let value = |it: &Scalar| kind.to_f64(it.bits);
        // An operand without a residue of its own is exact.
        let is_infinity = |it: &Scalar| value(it).is_infinite() && !exact::is_finite(exact::residue(*it, kind));
        let has_left_the_range = |it: &Scalar| {
            let residue = || exact::residue(*it, kind);
            !value(it).is_finite() && exact::is_finite(residue()) || value(it) == 0.0 && residue() != 0
        };
        self.mixes_overflow_with_infinity |=
            operands.iter().any(is_infinity) && operands.iter().any(has_left_the_range);
    }
}
