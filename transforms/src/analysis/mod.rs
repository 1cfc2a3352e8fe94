//! Memory effects and alias analysis: which buffers an op reads and writes, and which buffers may be the same.
//!
//! Memref arguments are assumed not to alias each other or a global, unless a call in the module shows that they may. A
//! memref that is the result of a `select`, a region, a call or a load may alias any buffer.

mod access;
mod buffer;
mod calls;
mod transfer;

use std::cell::OnceCell;

use loopcheck_ir::{Module, OpId, OpKind};

pub(crate) use access::Access;
pub(crate) use buffer::{Buffer, Span};
pub(crate) use calls::runs_concurrently;
use calls::{CallGraph, Summaries};
pub(crate) use transfer::matching_dma_op;

/// The facts about a whole module that legality checks need. They remain valid while its loops are transformed.
pub struct Analysis {
    calls: CallGraph,
    summaries: OnceCell<Summaries>,
    forced: bool,
}

impl Analysis {
    pub fn new(module: &Module) -> Self {
        Self { calls: CallGraph::new(module), summaries: OnceCell::new(), forced: false }
    }

    /// Returns an analysis under which the legality checks are skipped, as the option `force` asks.
    pub fn forced(module: &Module) -> Self {
        Self { forced: true, ..Self::new(module) }
    }

    pub(crate) fn is_forced(&self) -> bool {
        self.forced
    }

    pub(crate) fn may_alias(&self, a: &Buffer, b: &Buffer) -> bool {
        self.calls.may_alias(a, b)
    }

    /// Appends the accesses of `op` and of all ops nested in it, in program order.
    pub(crate) fn accesses(&self, module: &Module, op: OpId, found: &mut Vec<Access>) {
        module.walk(op, &mut |inner| match module.kind(inner) {
            OpKind::Call => self.summaries(module).accesses(module, &self.calls, inner, found),
            _ => access::direct(module, inner, found),
        });
    }

    /// Whether a call may reach an `affine.for` or a launch.
    pub(crate) fn calls_loops(&self, module: &Module, call: OpId) -> bool {
        self.calls.callee(module, call).is_none_or(|callee| self.summaries(module).has_loops(callee))
    }

    /// Whether other threads may run while `op` does.
    pub(crate) fn is_concurrent(&self, module: &Module, op: OpId) -> bool {
        runs_concurrently(module, op) || module.ancestors(op).any(|around| self.calls.concurrent.contains(&around))
    }

    /// Whether a DMA that started elsewhere may be in flight while `op` runs.
    pub(crate) fn may_overlap_transfer(&self, module: &Module, op: OpId) -> bool {
        module.ancestors(op).any(|around| self.calls.transferring.contains(&around))
    }

    pub(crate) fn may_be_constant(&self, buffer: &Buffer) -> bool {
        self.calls.constants.iter().any(|constant| self.may_alias(buffer, constant))
    }

    fn summaries(&self, module: &Module) -> &Summaries {
        self.summaries.get_or_init(|| Summaries::new(module, &self.calls))
    }
}
