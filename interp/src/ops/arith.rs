//! Runs constants, selects, assertions, and elementwise ops on vectors and tensors. What an elementwise op computes is
//! defined in `scalar`.

use std::sync::Arc;

use loopcheck_ir::dialect::arith::FloatBinary;
use loopcheck_ir::{Attr, DYNAMIC, DenseElements, OpId, Type};

use crate::code::RegClass;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::{Handle, Memory, View};
use crate::registers::Object;
use crate::scalar::float::{float_binary, is_exactly_specified, with_other_last_digits};
use crate::scalar::{FastMath, ScalarOp, ScalarType, exact, sign};
use crate::shape::{Elements, require_shape};
use crate::value::POISON;
use crate::{Scalar, Ub, Unspecified};

impl<M: Memory> Machine<'_, M> {
    /// Applies `op` with its fastmath flags. It also records if another implementation may legally give a different
    /// result, such as the other sign of zero.
    pub fn apply(&mut self, op: ScalarOp, fast_math: FastMath, operands: [Scalar; 3]) -> Fallible<Scalar> {
        use FloatBinary::{Atan2, MaxNumF, MinNumF, PowF};
        let mut result = op.apply(operands)?;
        let mut frees_zero = fast_math.has(FastMath::NO_SIGNED_ZEROS);
        let is_approximate = match op {
            ScalarOp::Float(MinNumF | MaxNumF, kind) => {
                let [a, b, _] = operands;
                frees_zero |= a.bits != b.bits && kind.to_f64(a.bits) == kind.to_f64(b.bits);
                false
            }
            ScalarOp::Float(PowF | Atan2, _) | ScalarOp::FPowI(_) => true,
            ScalarOp::FloatUnary(unary, _) => !is_exactly_specified(unary),
            _ => false,
        };
        if is_approximate {
            self.progress.used_approximate_function = true;
            if let Some((direction, kind)) = self.options.last_digits.zip(op.floats().1) {
                result = with_other_last_digits(result, kind, direction);
            }
        }
        self.progress.zero_sign_is_free |= frees_zero;
        if fast_math != FastMath::NONE {
            self.progress.rounding_is_free |= fast_math.has(FastMath::ANY_ROUNDING);
            let (inputs, output) = op.floats();
            let inputs = inputs
                .into_iter()
                .flat_map(|(kind, count)| operands[..count].iter().map(move |input| kind.to_f64(input.bits)));
            let excluded = |value: f64| {
                (value.is_nan() && fast_math.has(FastMath::NO_NANS))
                    || (value.is_infinite() && fast_math.has(FastMath::NO_INFINITIES))
            };
            if inputs.chain(output.map(|kind| kind.to_f64(result.bits))).any(excluded) {
                result = result.with_flags(POISON);
            }
        }
        if !self.options.exact_floats {
            return Ok(result);
        }
        // `nsz` also lets the op take either sign for a zero operand.
        let free = |input: Scalar| match op.floats().0 {
            Some((kind, _)) if frees_zero && kind.to_f64(input.bits) == 0.0 => sign::unspecified(input),
            _ => input,
        };
        if sign::is_exposed(op, operands.map(free), result) {
            self.note_unspecified(Unspecified::FloatBits);
        }
        let result = exact::propagate(op, operands, result);
        self.progress.rounding.record(op, operands, result);
        Ok(sign::propagate(op, operands, result, frees_zero))
    }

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
        self.progress.rounding.note_lost_residue(value, num);
    }

    #[inline(always)]
    pub fn combine(&mut self, op: ScalarOp, lhs: Scalar, rhs: Scalar) -> Fallible<Scalar> {
        match op {
            // Contractions spend most of their time in these two ops, which have nothing to record.
            ScalarOp::Float(binary @ (FloatBinary::AddF | FloatBinary::MulF), kind) if !self.options.exact_floats => {
                Ok(float_binary(binary, kind, lhs, rhs))
            }
            _ => self.apply(op, FastMath::NONE, [lhs, rhs, rhs]),
        }
    }

    pub(super) fn elementwise(&mut self, op: OpId) -> Fallible {
        let module = self.module;
        let operands: Vec<Arc<Elements>> = module.operands(op).iter().map(|&operand| self.array(operand)).collect();
        let shape = &operands[0].shape;
        operands.iter().try_for_each(|operand| require_shape(&operand.shape, shape))?;
        let fast_math = FastMath::of(module, op);
        for (number, &result) in module.results(op).iter().enumerate() {
            let scalar_op = ScalarOp::of(module, op, number);
            let scalar_op = scalar_op.ok_or_else(|| unsupported(format!("this form of {}", module.kind(op).name())))?;
            let mut data = self.buffer_for(shape)?;
            for lane in 0..operands[0].data.len() {
                let lanes = [0, 1, 2].map(|at| operands[at.min(operands.len() - 1)].data[lane]);
                data.push(self.apply(scalar_op, fast_math, lanes)?);
            }
            self.set_array(result, Elements { shape: shape.clone(), data })?;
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
        } else if condition.flags() != 0 {
            let Object::Array(array) = &mut chosen else {
                return Err(condition.undefined_use_fault("the choice of a memref"));
            };
            Arc::make_mut(array).data.iter_mut().for_each(|lane| *lane = lane.with_flags(condition.flags()));
        }
        self.set(module.result(op), chosen);
        Ok(())
    }

    pub fn dense_elements(&mut self, dense: &DenseElements) -> Fallible<Elements> {
        let mut elements = self.filled(dense.ty.shape().unwrap_or(&[]), Scalar::POISON)?;
        for (position, element) in elements.data.iter_mut().enumerate() {
            *element = Scalar::from_bits(dense.at(position));
        }
        Ok(elements)
    }

    /// Runs a tensor or vector constant. Scalar constants are placed in the frame by the lowering.
    pub(super) fn constant(&mut self, op: OpId) -> Fallible {
        let result = self.module.result(op);
        let dense = self.module.attr(op, "value").and_then(Attr::as_dense);
        let dense = dense.filter(|_| RegClass::of(self.module.type_of(result)) == RegClass::Array);
        let elements = self.dense_elements(dense.ok_or_else(|| unsupported("this kind of constant"))?)?;
        self.set_array(result, elements)
    }

    pub(super) fn undefined(&mut self, op: OpId, value: Scalar) -> Fallible {
        let result = self.module.result(op);
        let ty = self.module.type_of(result);
        let object = match (RegClass::of(ty), ty.shape()) {
            (RegClass::Scalar, _) => Object::Scalar(value),
            (_, shape) if shape.is_none_or(|shape| shape.contains(&DYNAMIC)) => {
                return Err(unsupported(format!("an undefined value of type {ty}, whose shape is not known")));
            }
            (RegClass::Array, _) => Object::Array(self.filled(self.result_shape(op), value)?.into()),
            (RegClass::View, _) => {
                Object::View(View::default().reshaped(0, self.result_shape(op), self.result_shape(op))?.into())
            }
        };
        self.set(result, object);
        Ok(())
    }

    /// Runs an `unrealized_conversion_cast` between types with the same representation, which dialect conversions leave
    /// behind. Any other such cast is unsupported.
    pub(super) fn unrealized_cast(&mut self, op: OpId) -> Fallible {
        let module = self.module;
        if let (&[from], &[to]) = (module.operands(op), module.results(op)) {
            let (source, target) = (module.type_of(from), module.type_of(to));
            let lanes = |ty: Type| {
                ty.as_vector().map(|vector| vector.shape.iter().product()).or(ty.is_scalar().then_some(1i64))
            };
            let same_scalar = ScalarType::of(source.element()) == ScalarType::of(target.element());
            if source == target {
                self.set(to, self.get(from));
                return Ok(());
            } else if same_scalar && lanes(source).is_some() && lanes(source) == lanes(target) {
                return self.reshape(op);
            }
        }
        Err(unsupported("builtin.unrealized_conversion_cast between different kinds of type"))
    }

    pub(super) fn assert(&mut self, op: OpId) -> Fallible {
        if self.scalar(self.module.operands(op)[0]).defined_int("the condition")? != 0 {
            return Ok(());
        }
        Err(Ub::AssertionFailed(self.module.attr(op, "msg").and_then(Attr::as_str).unwrap_or_default().into()).into())
    }
}
