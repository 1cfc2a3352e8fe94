//! Orders memory at a `gpu.barrier`. Releases after MLIR 22 let a barrier name the address spaces that it orders.

use loopcheck_ir::{Attr, Module, OpId};

use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::{Memory, Origin};

/// The number that upstream's lowerings give the workgroup address space.
const WORKGROUP_SPACE: i64 = 3;

fn is_workgroup_memory(module: &Module, origin: Origin) -> bool {
    let ty = match origin {
        Origin::Heap(value) | Origin::Stack(value) => Some(module.type_of(value)),
        Origin::Global { op, .. } => module.attr(op, "type").and_then(Attr::as_type),
        Origin::Argument(_) => None,
    };
    let space = ty.and_then(|ty| ty.as_memref()?.space.as_ref());
    space.is_some_and(|space| space.as_keyword() == Some("workgroup") || space.as_int() == Some(WORKGROUP_SPACE))
}

impl<M: Memory> Machine<'_, M> {
    /// Orders the accesses before `barrier`, at which the whole block waits, and those after it.
    pub(super) fn fence(&mut self, barrier: OpId) -> Fallible {
        let module = self.module;
        let spaces = module.attr(barrier, "address_spaces").and_then(Attr::as_array);
        let orders = |name| spaces.is_none_or(|spaces| spaces.iter().any(|space| space.as_keyword() == Some(name)));
        let is_known = spaces.is_none_or(|spaces| spaces.iter().all(|space| space.as_keyword().is_some()));
        match (orders("global"), orders("workgroup")) {
            (true, true) => self.memory.order().into_iter().for_each(|order| order.barrier()),
            (false, true) if is_known => {
                let memory = self.memory.as_checked();
                let cells = memory.map_or(0, |it| it.forget_accesses(|origin| is_workgroup_memory(module, origin)));
                self.progress.fuel.spend_effort(cells as u64 / 16);
            }
            (false, false) if is_known => {}
            _ => return Err(unsupported("a gpu.barrier with these address spaces")),
        }
        Ok(())
    }
}
