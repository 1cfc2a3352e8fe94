//! Runs constants, selects, assertions, and elementwise ops on vectors and tensors. What an elementwise op computes is
//! defined in `scalar`.

use loopcheck_ir::{Attr, DYNAMIC, DenseElements, OpId};
use triomphe::Arc;

use crate::code::{Code, RegClass};
use crate::dense::DenseArray;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::{Handle, Memory, View};
use crate::registers::Object;
use crate::scalar::{FastMath, ScalarOp, ScalarType};
use crate::shape::{Elements, require_shape};
use crate::{Scalar, Ub, Unspecified};

/// The first `count` elements of an attribute.
pub(crate) fn dense_array(code: &Code, dense: &DenseElements, count: usize) -> DenseArray {
    let num = ScalarType::stored(dense.ty);
    DenseArray::from_fn(num, count, |position| code.constant(dense.at(position), num))
}

impl<M: Memory> Machine<'_, M> {
    /// Records that the bits of `value` are regrouped, after which an unspecified sign cannot be followed.
    #[inline]
    pub fn note_bits_read(&mut self, value: Scalar) {
        if value.has_unspecified_sign() {
            self.note_unspecified(Unspecified::FloatBits);
        }
    }

    /// As [`Self::note_bits_read`]. The residue of `value` cannot be followed either.
    pub fn note_bits_regrouped(&mut self, value: Scalar, num: ScalarType) {
        self.note_bits_read(value);
        self.progress.arithmetic.rounding.note_lost_residue(value, num);
    }

    pub fn combine(&mut self, op: ScalarOp, lhs: Scalar, rhs: Scalar) -> Fallible<Scalar> {
        self.progress.arithmetic.apply(op, FastMath::NONE, [lhs, rhs, rhs])
    }

    pub(super) fn elementwise(&mut self, op: OpId) -> Fallible {
        let module = self.module;
        // Upstream's verifier lets some casts take a memref, and gives that no meaning.
        if module.operands(op).iter().any(|&operand| RegClass::of(module.type_of(operand)) == RegClass::View) {
            return Err(unsupported(format!(
                "{} of {}",
                module.kind(op).name(),
                module.type_of(module.operands(op)[0])
            )));
        }
        let operands: Vec<Arc<Elements>> = module.operands(op).iter().map(|&operand| self.array(operand)).collect();
        let shape = &operands[0].shape;
        operands.iter().try_for_each(|operand| require_shape(&operand.shape, shape))?;
        let fast_math = FastMath::of(module, op);
        for (number, &result) in module.results(op).iter().enumerate() {
            let is_later = loopcheck_ir::dialect::arith::has_later_attribute(module, op);
            if is_later
                || [module.operands(op)[0], result].iter().any(|&it| module.type_of(it).element().parts().is_some())
            {
                let mut lanes = self.array_to_set(shape, ScalarType::stored(module.type_of(result)))?;
                for lane in 0..lanes.data.len() {
                    let operands = [0, 1, 2].map(|at| operands[at.min(operands.len() - 1)].data.get(lane));
                    let value =
                        if is_later { self.apply_later(op, operands) } else { self.apply_wide(op, number, operands) };
                    lanes.data.set(lane, value?);
                }
                self.set_array(result, lanes)?;
                continue;
            }
            let scalar_op = ScalarOp::of(module, op, number);
            let scalar_op = scalar_op.ok_or_else(|| unsupported(format!("this form of {}", module.kind(op).name())))?;
            let mut lanes = self.array_to_set(shape, ScalarType::stored(module.type_of(result)))?;
            let operands = [0, 1, 2].map(|at| &operands[at.min(operands.len() - 1)].data);
            lanes.data.map(&mut self.progress.arithmetic, (scalar_op, fast_math), operands)?;
            self.set_array(result, lanes)?;
        }
        Ok(())
    }

    pub(super) fn select(&mut self, op: OpId) -> Fallible {
        let module = self.module;
        let &[condition, if_true, if_false] = module.operands(op) else { unreachable!("a verified select") };
        if RegClass::of(module.type_of(condition)) == RegClass::Array {
            return self.elementwise(op);
        }
        let condition = self.scalar(condition);
        let mut chosen = self.get(if condition.bits != 0 { if_true } else { if_false });
        if let (Object::View(view), true) = (&mut chosen, condition.is_poison()) {
            **view = view.of_buffer(Handle::NONE);
        } else if let Object::Scalar(scalar) = &mut chosen {
            *scalar = scalar.with_flags(condition.flags());
        } else if condition.flags() != 0 {
            let Object::Array(array) = &mut chosen else {
                return Err(condition.undefined_use_fault("the choice of a memref"));
            };
            Arc::make_mut(array).data.update(|lane| lane.with_flags(condition.flags()));
        }
        self.set(module.result(op), chosen);
        Ok(())
    }

    pub fn dense_elements(&mut self, dense: &DenseElements) -> Fallible<Elements> {
        let shape = dense.ty.shape().unwrap_or(&[]);
        Ok(Elements::new(shape, dense_array(self.code, dense, self.charge_array(shape)?)))
    }

    /// Runs a tensor or vector constant. Scalar constants are placed in the frame by the lowering.
    pub(super) fn constant(&mut self, op: OpId) -> Fallible {
        let (result, ty) = (self.module.result(op), self.module.type_of(self.module.result(op)));
        if let Some(value) = self.module.attr(op, "value").filter(|_| ty.element().parts().is_some()) {
            let elements = self.constant_with_parts(value, ty)?;
            return self.set_array(result, elements);
        }
        let dense = self.module.attr(op, "value").and_then(Attr::as_dense);
        let dense = dense.filter(|_| RegClass::of(ty) == RegClass::Array);
        let elements = self.dense_elements(dense.ok_or_else(|| unsupported("this kind of constant"))?)?;
        self.set_array(result, elements)
    }

    pub(super) fn undefined(&mut self, op: OpId, value: Scalar) -> Fallible {
        let result = self.module.result(op);
        let ty = self.module.type_of(result);
        let object = match (RegClass::of(ty), ty.shape()) {
            _ if ty.as_aggregate().is_some() => return self.fill_aggregate(result, value),
            (RegClass::Scalar, _) => Object::Scalar(value),
            (_, shape) if shape.is_none_or(|shape| shape.contains(&DYNAMIC)) => {
                return Err(unsupported(format!("an undefined value of type {ty}, whose shape is not known")));
            }
            (RegClass::Array, _) => {
                Object::Array(self.filled(self.result_shape(op), self.result_num(op), value)?.into())
            }
            (RegClass::View, _) => {
                Object::View(View::default().reshaped(0, self.result_shape(op), self.result_shape(op))?.into())
            }
        };
        self.set(result, object);
        Ok(())
    }

    pub(super) fn assert(&mut self, op: OpId) -> Fallible {
        if self.scalar(self.module.operands(op)[0]).defined_int("the condition")? != 0 {
            return Ok(());
        }
        Err(Ub::AssertionFailed(self.module.attr(op, "msg").and_then(Attr::as_str).unwrap_or_default().into()).into())
    }
}
