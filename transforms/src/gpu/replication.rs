//! Plans how all threads of a block can safely run the code around mapped loops, which a single thread ran before.
//!
//! Ops that only compute or read run in every thread, which keeps control flow uniform. An op that writes runs only in
//! the first thread, and an allocation becomes workgroup memory. A barrier is placed between two ops whenever different
//! threads may access the same buffer and one of them writes. Subscripts are not compared, so some of those barriers
//! are not needed.

use loopcheck_ir::{DYNAMIC, Effects, Layout, Module, OpId, OpKind};

use super::mapping::{Mapping, ProcessorGrid};
use crate::analysis::Buffer;
use crate::{Analysis, Refusal};

#[derive(Default, Debug)]
pub(super) struct Safeguards {
    /// The ops that a barrier must precede.
    pub barriers: Vec<OpId>,
    /// The ops that only one thread may run. Each comes with the number of consecutive threads whose first one runs it,
    /// or `None` for the whole block.
    pub guarded: Vec<(OpId, Option<i64>)>,
    /// The allocations that become workgroup memory.
    pub shared: Vec<OpId>,
}

#[derive(Clone, PartialEq)]
struct BufferAccess {
    buffer: Buffer,
    writes: bool,
    /// Whether only the first thread makes the access.
    is_guarded: bool,
}

/// The accesses since the last barrier.
type Pending = Vec<BufferAccess>;

fn merge(pending: &mut Pending, more: Pending) {
    for access in more {
        if !pending.contains(&access) {
            pending.push(access);
        }
    }
}

#[derive(Clone, Copy)]
struct Scope {
    /// The number of threads that run one iteration of the enclosing mapped loop, or `None` outside mapped loops.
    unit: Option<i64>,
    /// Whether all threads of the block get here together.
    is_uniform: bool,
}

pub(super) struct Planner<'a> {
    pub module: &'a Module,
    pub analysis: &'a Analysis,
    pub mappings: &'a [Mapping],
    pub space: ProcessorGrid,
    pub may_sync: bool,
    pub found: Safeguards,
}

impl Planner<'_> {
    /// Plans the code under `root`, which is a launch or a mapped loop that will be wrapped in one.
    pub fn plan(mut self, root: OpId) -> Result<Safeguards, Refusal> {
        let scope = Scope { unit: None, is_uniform: true };
        match self.module.kind(root) {
            OpKind::GpuLaunch => self.regions(root, scope, &mut Pending::new())?,
            _ => self.visit(root, scope, &mut Pending::new())?,
        }
        Ok(self.found)
    }

    fn refuse(&self, op: OpId, reason: &'static str) -> Result<(), Refusal> {
        Err(Refusal::unsuitable(self.module, op, reason))
    }

    /// Visits the regions of `op`, assuming that any or none of them may run.
    fn regions(&mut self, op: OpId, scope: Scope, pending: &mut Pending) -> Result<(), Refusal> {
        let module = self.module;
        for &region in module.regions(op) {
            if module.blocks(region).len() > 1 {
                return self.refuse(op, "has branches around a mapped loop");
            }
            let mut inside = pending.clone();
            for inner in module.blocks(region).iter().flat_map(|&block| module.ops(block)) {
                self.visit(inner, scope, &mut inside)?;
            }
            merge(pending, inside);
        }
        Ok(())
    }

    fn visit(&mut self, op: OpId, scope: Scope, pending: &mut Pending) -> Result<(), Refusal> {
        use OpKind::*;
        let module = self.module;
        let find_inside = |kind| module.find_all(op, |inner| inner != op && module.kind(inner) == kind).pop();
        if let Some(mapping) = self.mappings.iter().find(|mapping| mapping.forall.0 == op) {
            return self.mapped_loop(mapping, find_inside(ScfForall).is_some(), scope, pending);
        }
        match module.kind(op) {
            GpuBarrier => pending.clear(),
            _ if find_inside(ScfForall).or(find_inside(GpuBarrier)).is_none() => {
                return self.statement(op, scope, pending);
            }
            kind @ (ScfIf | AffineIf | ScfIndexSwitch | ScfExecuteRegion | MemRefAllocaScope | ScfFor | AffineFor
            | ScfWhile) => {
                // Inside a mapped loop, conditions and bounds may differ from one iteration to the next.
                let inside = Scope { is_uniform: scope.unit.is_none(), ..scope };
                // An access in a loop can conflict with one in the next iteration, so the body is visited until nothing
                // is added.
                loop {
                    let known = pending.len();
                    self.regions(op, inside, pending)?;
                    if pending.len() == known || !matches!(kind, ScfFor | AffineFor | ScfWhile) {
                        break;
                    }
                }
            }
            _ => return self.refuse(op, "contains a mapped loop or a barrier, but cannot be run by every thread"),
        }
        Ok(())
    }

    fn mapped_loop(
        &mut self,
        mapping: &Mapping,
        is_outer: bool,
        scope: Scope,
        pending: &mut Pending,
    ) -> Result<(), Refusal> {
        let op = mapping.forall.0;
        self.add_accesses(op, self.shared_accesses(op), scope, pending)?;
        if is_outer {
            let is_uniform = scope.is_uniform && mapping.uses_every_id(self.space);
            self.regions(
                op,
                Scope { unit: Some(mapping.unit(self.space.warp_size)), is_uniform },
                &mut Pending::new(),
            )?;
        }
        if let Some(next) = self.module.next_op(op).filter(|_| self.may_sync && scope.is_uniform) {
            if self.module.kind(next) != OpKind::GpuBarrier {
                add(&mut self.found.barriers, next);
            }
            pending.clear();
        }
        Ok(())
    }

    fn statement(&mut self, op: OpId, scope: Scope, pending: &mut Pending) -> Result<(), Refusal> {
        let module = self.module;
        let (kind, results) = (module.kind(op), module.results(op));
        if self.analysis.is_forced() {
            return Ok(());
        } else if kind.effects() == Effects::Allocate {
            return self.share(op, scope);
        } else if kind == OpKind::MemRefDealloc
            && self.found.shared.iter().any(|&it| module.result(it) == module.operands(op)[0])
        {
            return Ok(());
        }
        let is_memref = |&value: &_| module.type_of(value).as_memref().is_some();
        if kind.effects() != Effects::None && results.iter().any(is_memref) {
            return self.refuse(op, "may give each thread a buffer of its own");
        }
        let mut accesses = self.shared_accesses(op);
        if accesses.iter().any(|access| access.writes) {
            if results.iter().any(|&result| module.is_used(result)) {
                return self.refuse(op, "writes memory and gives a result, so threads that repeat it would race");
            }
            accesses.iter_mut().for_each(|access| access.is_guarded = true);
            add(&mut self.found.guarded, (op, scope.unit));
        }
        self.add_accesses(op, accesses, scope, pending)
    }

    fn share(&mut self, op: OpId, scope: Scope) -> Result<(), Refusal> {
        let module = self.module;
        let (kind, buffer) = (module.kind(op), module.result(op));
        let ty = module.type_of(buffer);
        let is_plain = ty.as_memref().is_some_and(|memref| memref.layout == Layout::Identity)
            && ty.shape().is_some_and(|shape| !shape.contains(&DYNAMIC));
        if !matches!(kind, OpKind::MemRefAlloc | OpKind::MemRefAlloca) || !is_plain || scope.unit.is_some() {
            return self.refuse(op, "allocates a buffer that threads must share but that cannot be workgroup memory");
        }
        // All executions of the allocation will share one workgroup buffer. So the buffer must not reach a later
        // iteration, or be freed anywhere but in a direct `memref.dealloc`, which can be removed.
        let escapes = |user| match module.kind(user) {
            OpKind::MemRefDealloc => module.operands(user)[0] != buffer,
            OpKind::Call => kind == OpKind::MemRefAlloc,
            OpKind::MemRefStore => module.type_of(module.operands(user)[0]).as_memref().is_some(),
            other => {
                other.is_terminator()
                    || matches!(other, OpKind::ScfFor | OpKind::AffineFor | OpKind::ScfWhile | OpKind::Select)
            }
        };
        let aliases_buffer = |&value: &_| {
            module.type_of(value).as_memref().is_some() && Buffer::of(module, value) == Buffer::Allocation(buffer)
        };
        let owner = module.parent_op(op).expect("an op in a launch");
        if let Some(user) =
            module.find_all(owner, |user| module.operands(user).iter().any(aliases_buffer) && escapes(user)).pop()
        {
            return self.refuse(user, "lets a buffer escape that would become workgroup memory");
        }
        add(&mut self.found.shared, op);
        Ok(())
    }

    /// Returns the accesses of `op` to buffers that are allocated outside it.
    fn shared_accesses(&self, op: OpId) -> Pending {
        let (mut all, mut accesses) = (Vec::new(), Pending::new());
        self.analysis.accesses(self.module, op, &mut all);
        let is_own =
            |buffer: &Buffer| matches!(*buffer, Buffer::Allocation(value) if self.module.defined_inside(value, op));
        let shared = all.into_iter().filter(|access| !is_own(&access.buffer));
        merge(
            &mut accesses,
            shared
                .map(|access| BufferAccess { buffer: access.buffer, writes: access.writes, is_guarded: false })
                .collect(),
        );
        accesses
    }

    /// Adds the accesses of `op` to `pending`. A barrier is planned before `op` if they conflict with the pending ones.
    fn add_accesses(
        &mut self,
        op: OpId,
        accesses: Pending,
        scope: Scope,
        pending: &mut Pending,
    ) -> Result<(), Refusal> {
        let conflict = |a: &BufferAccess, b: &BufferAccess| {
            (a.writes || b.writes) && !(a.is_guarded && b.is_guarded) && self.analysis.may_alias(&a.buffer, &b.buffer)
        };
        if !self.analysis.is_forced() && accesses.iter().any(|new| pending.iter().any(|old| conflict(old, new))) {
            if !self.may_sync {
                return self.refuse(op, "needs a barrier before it, and `sync-after-distribute` is false");
            } else if !scope.is_uniform {
                return self.refuse(op, "needs a barrier before it, which only a part of the block would reach");
            }
            add(&mut self.found.barriers, op);
            pending.clear();
        }
        merge(pending, accesses);
        Ok(())
    }
}

fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
