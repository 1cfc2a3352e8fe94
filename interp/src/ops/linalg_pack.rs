//! `linalg.pack` and `linalg.unpack`.

use loopcheck_ir::OpId;

use crate::fault::Fallible;
use crate::machine::Machine;
use crate::memory::Memory;

impl<M: Memory> Machine<'_, M> {
    pub(super) fn pack(&mut self, op: OpId) -> Fallible {
        Err(crate::fault::unsupported(self.module.kind(op).name()))
    }
    pub(super) fn unpack(&mut self, op: OpId) -> Fallible {
        Err(crate::fault::unsupported(self.module.kind(op).name()))
    }
}
