//! Reads the operands and attributes of a running `tosa` op, and makes whole tensors from others.

use loopcheck_ir::dialect::tosa::shape_length;
use loopcheck_ir::{Attr, OpId, Type, ValueId};
use triomphe::Arc;

use crate::dense::{DenseArray, Walk, has_kernel};
use crate::fault::{Fallible, Fault, require, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::scalar::{FastMath, ScalarOp, ScalarType};
use crate::shape::{Dims, Elements};
use crate::{Resource, Scalar, Ub};

/// One execution of an op.
pub(super) struct TosaOp<'m, 'p, M> {
    pub machine: &'m mut Machine<'p, M>,
    pub id: OpId,
}

/// The sizes of a tensor that must have this rank. An unranked type does not guarantee that.
pub(super) fn sizes<const RANK: usize>(tensor: &Elements) -> Fallible<[i64; RANK]> {
    tensor.shape[..].try_into().map_err(|_| Ub::Precondition("an operand has the wrong rank").into())
}

/// A size that was computed without overflow. One that does not fit an `i64` does not fit in memory either.
pub(super) fn size(exact: i128) -> Fallible<i64> {
    require(exact > 0, "the result would have no elements")?;
    Ok(i64::try_from(exact).map_err(|_| Resource::Memory)?)
}

/// The least and the greatest signed integer of this width.
pub(super) fn limits(width: u32) -> (i64, i64) {
    let least = i64::MIN >> (64 - width);
    (least, !least)
}

impl<'m, 'p, M: Memory> TosaOp<'m, 'p, M> {
    /// It is UB if an operand is an empty tensor, which TOSA does not have.
    pub fn new(machine: &'m mut Machine<'p, M>, id: OpId) -> Fallible<Self> {
        let is_empty = |&value: &ValueId| {
            machine.module.type_of(value).as_tensor().is_some() && machine.array(value).data.len() == 0
        };
        require(!machine.module.operands(id).iter().any(is_empty), "an operand has no elements")?;
        Ok(Self { machine, id })
    }

    pub fn operands(&self) -> &'p [ValueId] {
        self.machine.module.operands(self.id)
    }

    pub fn tensor(&self, position: usize) -> Arc<Elements> {
        self.machine.array(self.operands()[position])
    }

    pub fn operand_type(&self, position: usize) -> Type {
        self.machine.module.type_of(self.operands()[position])
    }

    pub fn result_type(&self) -> Type {
        self.machine.module.type_of(self.machine.module.results(self.id)[0])
    }

    pub fn num(&self, position: usize) -> ScalarType {
        ScalarType::stored(self.operand_type(position))
    }

    pub fn result_num(&self) -> ScalarType {
        ScalarType::stored(self.result_type())
    }

    pub fn unsupported_types(&self) -> Fault {
        let module = self.machine.module;
        let from = self.operands().first().map_or(self.result_type(), |&value| module.type_of(value));
        let (name, to) = (module.kind(self.id).name(), self.result_type());
        unsupported(format!("{name} from {} to {}", from.element(), to.element()))
    }

    pub fn int_width(&self, num: ScalarType) -> Fallible<u8> {
        if let ScalarType::Int(width) = num { Ok(width) } else { Err(self.unsupported_types()) }
    }

    /// The entries of an operand that is a `!tosa.shape`.
    pub fn shape_operand(&self, position: usize) -> Fallible<Dims> {
        self.tensor(position).data.iter().map(|entry| entry.defined_int("a shape")).collect()
    }

    /// The element of an operand that must have exactly one.
    pub fn single(&self, position: usize) -> Fallible<Scalar> {
        let tensor = self.tensor(position);
        require(tensor.data.len() == 1, "an operand that must have one element has several")?;
        Ok(tensor.data.get(0))
    }

    /// A zero point, which must be zero unless it belongs to elements of 8 bits.
    pub fn zero_point(&self, position: usize, of: ScalarType) -> Fallible<i64> {
        let point = self.single(position)?;
        let bits = point.defined_int("a zero point")?;
        let is_zero = match self.num(position) {
            ScalarType::Float(kind) => kind.to_f64(point.bits) == 0.0,
            ScalarType::Int(_) => bits == 0,
        };
        require(is_zero || of == ScalarType::Int(8), "only i8 may have a zero point other than 0")?;
        Ok(if is_zero { 0 } else { bits })
    }

    pub fn attr(&self, name: &str) -> Option<&'p Attr> {
        self.machine.module.attr(self.id, name)
    }

    pub fn int(&self, name: &str) -> i64 {
        self.attr(name).and_then(Attr::as_int).unwrap_or(0)
    }

    pub fn ints(&self, name: &str) -> &'p [i64] {
        self.attr(name).and_then(Attr::as_int_array).unwrap_or(&[])
    }

    pub fn keyword(&self, name: &str) -> &'static str {
        self.attr(name).and_then(Attr::as_keyword).unwrap_or("")
    }

    pub fn ignores_nan(&self) -> bool {
        self.keyword("nan_mode") == "IGNORE"
    }

    pub fn axis(&self, tensor: &Elements) -> Fallible<usize> {
        let axis = self.int("axis");
        Ok(usize::try_from(axis).ok().filter(|&axis| axis < tensor.shape.len()).ok_or(Ub::BadDimension(axis))?)
    }

    pub fn set_result(&mut self, position: usize, result: Elements) -> Fallible {
        let value = self.machine.module.results(self.id)[position];
        if let Some(length) = shape_length(self.machine.module.type_of(value)) {
            require(result.data.len() == length, "the shape has another length than its type")?;
        }
        self.machine.set_array(value, result)
    }

    pub fn copy(&mut self, source: &Elements) -> Fallible<Elements> {
        self.machine.charge_elements(source.data.len()).map(|()| source.clone())
    }

    /// The tensor of `shape` that starts at position `first` of `source` and moves by `strides`. It must stay inside.
    pub fn strided(&mut self, source: &Elements, first: i64, shape: &[i64], strides: &[i64]) -> Fallible<Elements> {
        let (count, mut data) = (self.machine.charge_array(shape)?, DenseArray::zeros(source.data.num(), 0));
        data.gather(count, &source.data, first as usize, &Walk::gather(shape, strides));
        Ok(Elements::new(shape, data))
    }

    /// Applies `op` to each element of one to three tensors, which have one shape.
    pub fn apply(&mut self, op: ScalarOp, operands: &[&Elements]) -> Fallible<Elements> {
        let data = [0, 1, 2].map(|at| &operands[at.min(operands.len() - 1)].data);
        let num = match op {
            ScalarOp::CmpI(_) | ScalarOp::CmpF(..) => ScalarType::Int(1),
            ScalarOp::Cast(cast) => cast.to,
            _ => data[2].num(),
        };
        let count = self.machine.charge_array(&operands[0].shape)?;
        if !has_kernel(op, FastMath::NONE, data[2].num()) {
            self.machine.note_one_at_a_time(count);
        }
        let mut result = DenseArray::zeros(num, 0);
        result.map(&mut self.machine.progress.arithmetic, (op, FastMath::NONE), data)?;
        Ok(Elements::new(&operands[0].shape, result))
    }

    /// A tensor of the shape and type of `model`, whose elements are all `value`.
    pub fn splat_like(&mut self, model: &Elements, value: Scalar) -> Fallible<Elements> {
        self.machine.filled(&model.shape, model.data.num(), value)
    }

    /// Computes integers of `width` bits from the elements of tensors that have one shape.
    pub fn map_ints<const COUNT: usize>(
        &mut self,
        operands: [&Elements; COUNT],
        width: u8,
        compute: impl Fn([i64; COUNT]) -> Fallible<i64>,
    ) -> Fallible<Elements> {
        for operand in operands {
            self.int_width(operand.data.num())?;
        }
        let mut result = self.machine.array_to_set(&operands[0].shape, ScalarType::Int(width))?;
        for position in 0..result.data.len() {
            let inputs = operands.map(|operand| operand.data.get(position));
            inputs.iter().try_for_each(|input| input.require_concrete())?;
            let value = if inputs.iter().any(|it| it.is_poison()) { 0 } else { compute(inputs.map(Scalar::signed))? };
            let flags = inputs.iter().fold(0, |flags, input| flags | input.flags());
            result.data.set(position, Scalar::int(value, width.into()).with_flags(flags));
        }
        Ok(result)
    }
}
