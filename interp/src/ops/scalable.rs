//! The ops that exist only for scalable vectors.
//!
//! Here `vscale` is 1. For another value, [`Module::with_vscale`](loopcheck_ir::Module::with_vscale) scales the module.

use loopcheck_ir::dialect::vector::Scalable;
use loopcheck_ir::{OpId, ValueId};

use crate::Scalar;
use crate::dense::DenseArray;
use crate::fault::Fallible;
use crate::machine::Machine;
use crate::memory::Memory;
use crate::shape::Elements;

impl<M: Memory> Machine<'_, M> {
    pub(super) fn scalable(&mut self, op: OpId, member: Scalable) -> Fallible {
        let operands = self.module.operands(op);
        match member {
            Scalable::Vscale => {
                self.set_scalar(self.module.result(op), Scalar::index(1));
                Ok(())
            }
            Scalable::Extract => self.move_subvector(op, operands[0], None),
            Scalable::Insert => self.move_subvector(op, operands[1], Some(operands[0])),
        }
    }

    /// Extracts the lanes from `pos` on, or replaces them by `inserted`. As in LLVM, the whole result is poison if
    /// `whole` is too short for them.
    pub(super) fn move_subvector(&mut self, op: OpId, whole: ValueId, inserted: Option<ValueId>) -> Fallible {
        let (whole, inserted) = (self.array(whole), inserted.map(|it| self.array(it)));
        let count = self.charge_array(self.result_shape(op))?;
        let first = self.int_attr(op, "pos").and_then(|it| usize::try_from(it).ok()).unwrap_or(usize::MAX);
        let lanes = first..first.saturating_add(inserted.as_ref().map_or(count, |it| it.data.len()));
        let lane = |at: usize| match &inserted {
            _ if lanes.end > whole.data.len() => Scalar::POISON,
            None => whole.data.get(first + at),
            Some(part) if lanes.contains(&at) => part.data.get(at - first),
            Some(_) => whole.data.get(at),
        };
        let data = DenseArray::from_fn(whole.data.num(), count, lane);
        self.set_array(self.module.result(op), Elements::new(self.result_shape(op), data))
    }
}
