//! The ops that exist only for scalable vectors.

use loopcheck_ir::OpId;

use crate::fault::Fallible;
use crate::machine::Machine;
use crate::memory::Memory;

impl<M: Memory> Machine<'_, M> {
    pub(super) fn scalable(&mut self, op: OpId, _: loopcheck_ir::dialect::vector::Scalable) -> Fallible {
        Err(crate::fault::unsupported(self.module.kind(op).name()))
    }
}
