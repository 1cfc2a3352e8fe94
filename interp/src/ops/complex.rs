//! The `complex` dialect.

use loopcheck_ir::OpId;

use crate::fault::Fallible;
use crate::machine::Machine;
use crate::memory::Memory;

impl<M: Memory> Machine<'_, M> {
    pub(super) fn complex(&mut self, op: OpId, _: loopcheck_ir::dialect::complex::Complex) -> Fallible {
        Err(crate::fault::unsupported(self.module.kind(op).name()))
    }
}
