//! The atomic ops of the `llvm` dialect.
//!
//! In parallel work, only the updates that `memref.atomic_rmw` also has can run. The others may order further accesses,
//! which race detection does not model.

use loopcheck_ir::OpId;
use loopcheck_ir::dialect::arith::AtomicKind;
use loopcheck_ir::dialect::llvm::ATOMIC_KINDS;

use super::bytes::size_of_type;
use crate::Scalar;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::scalar::int::select;
use crate::scalar::{ScalarOp, ScalarType};

impl<M: Memory> Machine<'_, M> {
    pub(super) fn require_sequential(&mut self, op: OpId) -> Fallible {
        match self.memory.order().is_some_and(|order| order.is_parallel()) {
            true => Err(unsupported(format!("this atomic {} in parallel work", self.module.kind(op).name()))),
            false => Ok(()),
        }
    }

    pub(in crate::ops) fn llvm_atomic_rmw(&mut self, op: OpId) -> Fallible {
        let (pointer, operand) = (self.aligned_operand(op, 0)?, self.module.operands(op)[1]);
        let (ty, number) = (self.module.type_of(operand), self.int_attr(op, "bin_op").unwrap_or(0));
        let (Some(kind), Some(num)) =
            (ATOMIC_KINDS.iter().find(|it| it.0 == number).map(|it| it.1), ScalarType::of(ty))
        else {
            return Err(unsupported(format!("this kind of llvm.atomicrmw on {ty}")));
        };
        let (place, value) = (self.locate_bytes(pointer, size_of_type(ty)?)?, self.scalar(operand));
        if let Some(cell) = self.cell_at(place, ty)? {
            return self.combine_atomically(op, (place.buffer, cell), kind, value, num);
        }
        self.require_sequential(op)?;
        let old = self.read_value(pointer, ty)?[0];
        let new =
            if kind == AtomicKind::Assign { value } else { self.combine(ScalarOp::combiner(kind, num)?, old, value)? };
        self.write_value(pointer, ty, &[new])?;
        self.set_result(op, &[old])
    }

    pub(super) fn compare_and_exchange(&mut self, op: OpId) -> Fallible {
        self.require_sequential(op)?;
        let (operands, pointer) = (self.module.operands(op), self.aligned_operand(op, 0)?);
        let (ty, expected) = (self.module.type_of(operands[1]), self.scalar(operands[1]));
        let old = self.read_value(pointer, ty)?[0];
        let is_equal = Scalar::bool(old.bits == expected.bits).with_flags(old.flags() | expected.flags());
        self.write_value(pointer, ty, &[select(is_equal, self.scalar(operands[2]), old)])?;
        self.set_result(op, &[old, is_equal])
    }
}
