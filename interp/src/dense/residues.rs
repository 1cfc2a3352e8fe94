//! Sums and products of whole arrays in a run with exact floats.
//!
//! The bits come from the same kernels as in an ordinary run, and a second loop computes the residues. Each function
//! returns false unless all floats are finite and have their residues, and the caller then goes one at a time.

use loopcheck_ir::FloatKind;
use loopcheck_ir::dialect::arith::FloatBinary::{AddF, MulF, SubF};

use super::DenseArray;
use crate::Scalar;
use crate::scalar::{ScalarOp, exact};

/// Expands `$work!(op)` with the op as a constant, and gives false for other ops. Residues do not depend on the type.
macro_rules! with_field_op {
    ($op:expr, $work:ident) => {
        match $op {
            ScalarOp::Float(AddF, _) => $work!(ScalarOp::Float(AddF, FloatKind::F64)),
            ScalarOp::Float(SubF, _) => $work!(ScalarOp::Float(SubF, FloatKind::F64)),
            ScalarOp::Float(MulF, _) => $work!(ScalarOp::Float(MulF, FloatKind::F64)),
            ScalarOp::Fma(_) => $work!(ScalarOp::Fma(FloatKind::F64)),
            _ => false,
        }
    };
}

impl DenseArray {
    /// Whether every float has no flag, and holds a finite residue and a specified sign in its tag.
    fn is_ordinary(&self) -> bool {
        // The top bit of a difference shows which is larger. Unlike a comparison, that can be vectorised on any x86-64.
        let outside = |&held: &u64| held.wrapping_sub(1) | exact::PRIME.wrapping_sub(held);
        self.flagged == 0
            && !self.residues.is_empty()
            && self.residues.iter().fold(0, |all, held| all | outside(held)) >> 63 == 0
    }

    fn has_nan(&self, op: ScalarOp) -> bool {
        match op.floats().1 {
            Some(FloatKind::F32) => {
                self.bytes.as_chunks().0.iter().fold(false, |any, &it| any | f32::from_le_bytes(it).is_nan())
            }
            Some(FloatKind::F64) => {
                self.bytes.as_chunks().0.iter().fold(false, |any, &it| any | f64::from_le_bytes(it).is_nan())
            }
            _ => true,
        }
    }

    /// Gives the floats that are exact their residues, which would otherwise be worked out at each use.
    pub fn make_residues_explicit(&mut self) {
        let num = self.num;
        self.update(|scalar: Scalar| exact::make_explicit(scalar, num));
    }

    /// Sets the residues of this array, whose bits `op` has just computed from `operands`.
    #[inline(never)]
    pub(super) fn map_residues(&mut self, op: ScalarOp, [a, b, c]: [&Self; 3]) -> bool {
        if !a.is_ordinary() || !b.is_ordinary() || !(std::ptr::eq(b, c) || c.is_ordinary()) || self.has_nan(op) {
            return false;
        }
        let lanes = a.residues.iter().zip(&b.residues).zip(&c.residues);
        macro_rules! work {
            ($op:expr) => {{
                self.residues.extend(lanes.map(|((a, b), c)| exact::in_field($op, [a - 1, b - 1, c - 1]) + 1));
                true
            }};
        }
        with_field_op!(op, work)
    }

    /// As [`Self::fold`], for a sum or a product. `fold_bits` does that for the bits alone.
    #[inline(never)]
    pub(super) fn fold_residues(
        &mut self,
        op: ScalarOp,
        terms: &Self,
        fold_bits: impl FnOnce(&mut [u8]) -> bool,
    ) -> bool {
        if !matches!(op, ScalarOp::Float(AddF | MulF, _)) || !self.is_ordinary() || !terms.is_ordinary() {
            return false;
        }
        let before = self.bytes.clone();
        // A sum or a product that has become NaN stays so.
        if !fold_bits(&mut self.bytes) || self.has_nan(op) {
            self.bytes = before;
            return false;
        }
        macro_rules! work {
            ($op:expr) => {{
                for row in terms.residues.chunks(self.residues.len()) {
                    for (total, term) in self.residues.iter_mut().zip(row) {
                        *total = exact::in_field($op, [*total - 1, term - 1, 0]) + 1;
                    }
                }
                true
            }};
        }
        with_field_op!(op, work)
    }
}
