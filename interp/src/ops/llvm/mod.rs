//! Runs the `llvm` dialect. Poison and UB follow LLVM's language reference, and `undef` counts as uninitialised.
//!
//! An op with a [counterpart](OpKind::counterpart) runs as that op. A pointer is a 64-bit address. A struct or an array
//! is a flat list of all its scalars, in a register for arrays.

mod atomics;
mod bytes;
mod casts;
mod constants;
mod lanes;
mod library;
mod memory;
mod values;

use loopcheck_ir::dialect::llvm::{LlvmEffect, LlvmValue};
use loopcheck_ir::{AggregateType, OpId, Type, ValueId};

use crate::dense::DenseArray;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::scalar::ScalarType;
use crate::shape::Elements;
use crate::{Scalar, Ub};

/// Appends the type of each scalar of a value of type `ty`.
fn scalar_types(ty: Type, types: &mut Vec<Type>) {
    match ty.as_aggregate() {
        _ if ty.scalar_count() == 0 => {}
        Some(&AggregateType::Array(length, element)) => (0..length).for_each(|_| scalar_types(element, types)),
        Some(AggregateType::Struct { fields, .. }) => fields.iter().for_each(|&field| scalar_types(field, types)),
        None => types.extend(std::iter::repeat_n(ty.element(), ty.scalar_count() as usize)),
    }
}

impl<M: Memory> Machine<'_, M> {
    /// Every scalar of a scalar, vector, struct or array.
    fn scalars(&self, value: ValueId) -> Vec<Scalar> {
        self.array(value).data.to_vec()
    }

    /// Charges for a value of type `ty`, and returns the number of its scalars.
    fn charge_scalars(&mut self, ty: Type) -> Fallible<usize> {
        let count = self.charge_array(&[ty.scalar_count()])?;
        self.note_one_at_a_time(count);
        Ok(count)
    }

    fn set_scalars(&mut self, value: ValueId, scalars: &[Scalar]) -> Fallible {
        let (ty, flat) = (self.module.type_of(value), [scalars.len() as i64]);
        if self.charge_scalars(ty)? != scalars.len() {
            return Err(unsupported(format!("{} scalars for a value of type {ty}", scalars.len())));
        }
        self.set_array(
            value,
            Elements::new(ty.shape().unwrap_or(&flat), DenseArray::of(ScalarType::stored(ty), scalars)),
        )
    }

    fn set_result(&mut self, op: OpId, scalars: &[Scalar]) -> Fallible {
        self.set_scalars(self.module.result(op), scalars)
    }

    pub(super) fn fill_aggregate(&mut self, value: ValueId, scalar: Scalar) -> Fallible {
        let count = self.charge_scalars(self.module.type_of(value))?;
        self.set_scalars(value, &vec![scalar; count])
    }

    pub(super) fn llvm_value(&mut self, op: OpId, member: LlvmValue) -> Fallible {
        use LlvmValue::*;
        let scalars = match member {
            Zero => return self.fill_aggregate(self.module.result(op), Scalar::default()),
            AddressOf => vec![self.address_of_global(op)?],
            Gep => self.element_pointers(op)?,
            Bitcast => self.llvm_bitcast(op)?,
            ExtractValue | InsertValue => self.member_access(op),
            ExtractElement | InsertElement => self.lane_access(op),
            ShuffleVector | VectorInterleave2 | VectorDeinterleave2 | MatrixTranspose => self.permute(op, member),
            StepVector | ActiveLaneMask => self.count_lanes(op)?,
            VectorExtract | VectorInsert => self.subvector_access(op),
            MatrixMultiply => self.matrix_product(op)?,
        };
        self.set_result(op, &scalars)
    }

    pub(super) fn llvm_effect(&mut self, op: OpId, member: LlvmEffect) -> Fallible {
        use LlvmEffect::*;
        match member {
            CmpXchg => self.compare_and_exchange(op),
            Fence => self.require_sequential(op),
            Memcpy | Memmove => self.copy_bytes(op, member == Memmove),
            Memset => self.set_bytes(op),
            MaskedLoad | MaskedGather | ExpandLoad => self.masked_pointer_load(op, member == ExpandLoad),
            MaskedStore | MaskedScatter | CompressStore => self.masked_pointer_store(op, member == CompressStore),
            StackSave => self.set_index(op, self.frame.stack_buffers.len() as i64),
            StackRestore => {
                self.close_scope(self.scalar(self.module.operands(op)[0]).defined_int("the stack pointer")? as usize)
            }
            Prefetch => Ok(()),
            Assume => self.assume(op),
            Trap => Err(Ub::AssertionFailed("the program traps".into()).into()),
        }
    }
}
