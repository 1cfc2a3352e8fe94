//! Runs atomic updates, and marks the results that depend on their order.
//!
//! Concurrent updates of one kind commute, so the cell's final value does not depend on their order. The old value that
//! each one returns does, and so does the final value after updates of different kinds.

use loopcheck_ir::dialect::arith::AtomicKind;
use loopcheck_ir::{OpId, ValueId};

use crate::Scalar;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::{Contention, Handle, Memory, Mode};
use crate::parallel::recognise_combiner;
use crate::scalar::{ScalarOp, ScalarType};
use crate::value::ORDER_DEPENDENT;

impl<M: Memory> Machine<'_, M> {
    /// The cell that an op updates. `operands` are the memref and its subscripts.
    fn atomic_cell(&self, operands: &[ValueId]) -> Fallible<(Handle, usize)> {
        let view = self.view(operands[0]);
        if view.packing().bytes_of.is_some() || view.packing().lanes != 1 {
            return Err(unsupported("an atomic update of an element that spans several cells"));
        }
        Ok((view.buffer, self.cell(&view, &self.defined_ints(&operands[1..], "a subscript")?, 0)?))
    }

    /// Updates one cell atomically. `kind` is `None` if the update is not a known reduction.
    fn update_atomically(
        &mut self,
        op: OpId,
        (buffer, cell): (Handle, usize),
        kind: Option<AtomicKind>,
        update: impl FnOnce(&mut Self, Scalar, Contention) -> Fallible<Scalar>,
    ) -> Fallible {
        // This load checks that the cell exists, which `atomically` assumes.
        self.load_cell(buffer, cell, Mode::Untracked)?;
        let old = M::atomically(self, (buffer, cell), kind.unwrap_or(AtomicKind::Assign), |machine, contention| {
            if kind.is_none() && contention != Contention::Alone {
                return Err(unsupported("concurrent memref.generic_atomic_rmw whose body is not a known reduction"));
            }
            let old = machine.load_cell(buffer, cell, Mode::Untracked)?;
            let new = match contention {
                Contention::Alone => update(machine, old, contention)?,
                _ => machine.in_any_order(|machine| update(machine, old, contention))?,
            };
            let is_same = (new.bits, new.term()) == (old.bits, old.term());
            let commutes = contention == Contention::SameKind && (kind != Some(AtomicKind::Assign) || is_same);
            let taint = |tainted: bool| if tainted && contention != Contention::Alone { ORDER_DEPENDENT } else { 0 };
            machine.store_cell(
                buffer,
                cell,
                new.with_flags(taint(!commutes) | old.flags() & taint(true)),
                Mode::Untracked,
            )?;
            Ok(old.with_flags(taint(true)))
        })?;
        self.set_scalar(self.module.result(op), old);
        Ok(())
    }

    pub(super) fn atomic_rmw(&mut self, op: OpId) -> Fallible {
        let operands = self.module.operands(op);
        let kind = self.module.attr(op, "kind").and_then(AtomicKind::from_attr).expect("a verified kind");
        let (value, num) = (self.scalar(operands[0]), ScalarType::within(self.module.type_of(operands[0]))?);
        self.combine_atomically(op, self.atomic_cell(&operands[1..])?, kind, value, num)
    }

    /// Combines `value` into a cell, and makes the cell's old value the result of `op`.
    pub(super) fn combine_atomically(
        &mut self,
        op: OpId,
        cell: (Handle, usize),
        kind: AtomicKind,
        value: Scalar,
        num: ScalarType,
    ) -> Fallible {
        self.update_atomically(op, cell, Some(kind), |machine, old, contention| match kind {
            AtomicKind::Assign => Ok(value),
            _ if contention == Contention::Alone => machine.combine(ScalarOp::combiner(kind, num)?, old, value),
            _ => machine.combine_in_any_order(ScalarOp::combiner(kind, num)?, old, value),
        })
    }

    pub(super) fn generic_atomic_rmw(&mut self, op: OpId) -> Fallible {
        let module = self.module;
        let body = module.body(op);
        let current = module.arguments(body)[0];
        let kind = recognise_combiner(module, body, current, |other| !module.defined_inside(other, op));
        self.update_atomically(op, self.atomic_cell(module.operands(op))?, kind, |machine, old, contention| {
            let rounds = matches!(kind, Some(AtomicKind::AddF | AtomicKind::MulF));
            machine.progress.arithmetic.float_order_is_free |= rounds && contention != Contention::Alone;
            machine.compute(body, [old])
        })
    }
}
