//! Records where the TOSA specification allows other float results than the interpreter gives.

use loopcheck_ir::FloatKind;
use loopcheck_ir::dialect::math::FloatClass;

use super::operands::TosaOp;
use crate::Unspecified;
use crate::fault::Fallible;
use crate::memory::Memory;
use crate::scalar::float::classify;
use crate::scalar::{ScalarType, sign};
use crate::shape::Elements;

/// Whether an element is a NaN or an infinity.
pub(super) fn has_non_finite(tensor: &Elements) -> bool {
    let ScalarType::Float(kind) = tensor.data.num() else { return false };
    tensor.data.iter().any(|it| !kind.to_f64(it.bits).is_finite())
}

/// Whether an element may be flushed to zero. That is allowed for the subnormals of three types.
fn may_be_flushed(tensor: &Elements) -> bool {
    let ScalarType::Float(kind @ (FloatKind::F16 | FloatKind::BF16 | FloatKind::F32)) = tensor.data.num() else {
        return false;
    };
    tensor.data.iter().any(|it| {
        let value = kind.to_f64(it.bits);
        value != 0.0 && value.is_finite() && classify(FloatClass::IsNormal, kind, it).bits == 0
    })
}

impl<M: Memory> TosaOp<'_, '_, M> {
    /// Records that the result only has to lie within an error bound, which residues cannot follow.
    pub fn note_error_bound(&mut self) {
        self.machine.note_unspecified(Unspecified::TosaAccuracy);
    }

    /// Sets a result that was computed, and not only moved. Subnormals may have been flushed, and a zero may have
    /// either sign. Any difference in floats leads to a run with exact floats, so only that run looks for them.
    pub fn set_computed(&mut self, position: usize, mut result: Elements) -> Fallible {
        if self.machine.options.exact_floats {
            if may_be_flushed(&result) || (0..self.operands().len()).any(|at| may_be_flushed(&self.tensor(at))) {
                self.machine.note_unspecified(Unspecified::TosaSubnormal);
            }
            if let ScalarType::Float(kind) = result.data.num() {
                result.data.update(|element| {
                    let is_zero = kind.to_f64(element.bits) == 0.0;
                    self.machine.progress.arithmetic.zero_sign_is_free |= is_zero;
                    if is_zero { sign::unspecified(element) } else { element }
                });
            }
        }
        self.set_result(position, result)
    }
}
