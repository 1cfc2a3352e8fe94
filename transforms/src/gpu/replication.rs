//! Makes it safe for many threads to run the code around mapped loops, which one thread ran before.
//!
//! Ops that only compute or read run in every thread, which keeps control flow uniform. An op that writes runs in
//! the first thread alone, and an allocation becomes workgroup memory. A barrier goes wherever two steps may touch
//! one buffer from different threads; subscripts are not compared.

use loopcheck_ir::{DYNAMIC, Effects, Layout, Module, OpId, OpKind};

use super::mapping::{Mapping, Space};
use crate::analysis::Buffer;
use crate::{Analysis, Refusal};

#[derive(Default, Debug)]
pub(super) struct Safeguards {
    /// The ops that a barrier must precede.
    pub barriers: Vec<OpId>,
    /// The ops that only the first thread of so many in a row may run; `None` for the whole block.
    pub guarded: Vec<(OpId, Option<i64>)>,
    pub shared: Vec<OpId>,
}

#[derive(Clone, PartialEq)]
struct Touch {
    buffer: Buffer,
    writes: bool,
    is_guarded: bool,
}

/// What has been touched since the last barrier.
type Pending = Vec<Touch>;

fn merge(pending: &mut Pending, more: Pending) {
    for touch in more {
        if !pending.contains(&touch) {
            pending.push(touch);
        }
    }
}

#[derive(Clone, Copy)]
struct Scope {
    /// The threads that run one iteration of the mapped loop around.
    unit: Option<i64>,
    /// Whether all threads of the block get here together.
    is_uniform: bool,
}

pub(super) struct Planner<'a> {
    pub module: &'a Module,
    pub analysis: &'a Analysis,
    pub mappings: &'a [Mapping],
    pub space: Space,
    pub may_sync: bool,
    pub found: Safeguards,
}

impl Planner<'_> {
    /// `root` is a launch, or a mapped loop that is to get one.
    pub fn plan(mut self, root: OpId) -> Result<Safeguards, Refusal> {
        let scope = Scope { unit: None, is_uniform: true };
        match self.module.kind(root) {
            OpKind::GpuLaunch => self.regions(root, scope, &mut Pending::new())?,
            _ => self.step(root, scope, &mut Pending::new())?,
        }
        Ok(self.found)
    }

    fn refuse(&self, op: OpId, reason: &'static str) -> Result<(), Refusal> {
        Err(Refusal::unsuitable(self.module, op, reason))
    }

    /// Any of the regions may run, or none.
    fn regions(&mut self, op: OpId, scope: Scope, pending: &mut Pending) -> Result<(), Refusal> {
        let module = self.module;
        for &region in module.regions(op) {
            if module.blocks(region).len() > 1 {
                return self.refuse(op, "has branches around a mapped loop");
            }
            let mut inside = pending.clone();
            for inner in module.blocks(region).iter().flat_map(|&block| module.ops(block)) {
                self.step(inner, scope, &mut inside)?;
            }
            merge(pending, inside);
        }
        Ok(())
    }

    fn step(&mut self, op: OpId, scope: Scope, pending: &mut Pending) -> Result<(), Refusal> {
        use OpKind::*;
        let module = self.module;
        let holds = |kind| module.find_all(op, |inner| inner != op && module.kind(inner) == kind).pop();
        if let Some(mapping) = self.mappings.iter().find(|mapping| mapping.forall.0 == op) {
            return self.mapped_loop(mapping, holds(ScfForall).is_some(), scope, pending);
        }
        match module.kind(op) {
            GpuBarrier => pending.clear(),
            _ if holds(ScfForall).or(holds(GpuBarrier)).is_none() => return self.statement(op, scope, pending),
            kind @ (ScfIf | AffineIf | ScfIndexSwitch | ScfExecuteRegion | MemRefAllocaScope | ScfFor | AffineFor
            | ScfWhile) => {
                // Inside a mapped loop, conditions and bounds may differ from one iteration to the next.
                let inside = Scope { is_uniform: scope.unit.is_none(), ..scope };
                loop {
                    let known = pending.len();
                    self.regions(op, inside, pending)?;
                    if pending.len() == known || !matches!(kind, ScfFor | AffineFor | ScfWhile) {
                        break;
                    }
                }
            }
            _ => return self.refuse(op, "holds a mapped loop, and not every thread can run it"),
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
        self.touch(op, self.touches(op), scope, pending)?;
        if is_outer {
            let is_uniform = scope.is_uniform && mapping.fills(self.space);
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
        if self.analysis.is_trusting() {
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
        let mut touches = self.touches(op);
        if touches.iter().any(|touch| touch.writes) {
            if results.iter().any(|&result| module.is_used(result)) {
                return self.refuse(op, "writes memory and gives a result, so threads that repeat it would race");
            }
            touches.iter_mut().for_each(|touch| touch.is_guarded = true);
            add(&mut self.found.guarded, (op, scope.unit));
        }
        self.touch(op, touches, scope, pending)
    }

    fn share(&mut self, op: OpId, scope: Scope) -> Result<(), Refusal> {
        let module = self.module;
        let (kind, buffer) = (module.kind(op), module.result(op));
        let ty = module.type_of(buffer);
        let is_plain = ty.as_memref().is_some_and(|memref| memref.layout == Layout::Identity)
            && ty.shape().is_some_and(|shape| !shape.contains(&DYNAMIC));
        if !matches!(kind, OpKind::MemRefAlloc | OpKind::MemRefAlloca) || !is_plain || scope.unit.is_some() {
            return self.refuse(op, "makes a buffer that threads share, and that cannot be workgroup memory");
        }
        // One buffer serves every run of the op, so no run's buffer may outlive it, or be freed out of sight.
        let escapes = |user| match module.kind(user) {
            OpKind::MemRefDealloc => module.operands(user)[0] != buffer,
            OpKind::Call => kind == OpKind::MemRefAlloc,
            OpKind::MemRefStore => module.type_of(module.operands(user)[0]).as_memref().is_some(),
            other => {
                other.is_terminator()
                    || matches!(other, OpKind::ScfFor | OpKind::AffineFor | OpKind::ScfWhile | OpKind::Select)
            }
        };
        let is_it = |&value: &_| {
            module.type_of(value).as_memref().is_some() && Buffer::of(module, value) == Buffer::Allocation(buffer)
        };
        let owner = module.parent_op(op).expect("an op in a launch");
        if let Some(user) =
            module.find_all(owner, |user| module.operands(user).iter().any(is_it) && escapes(user)).pop()
        {
            return self.refuse(user, "passes on a buffer that would become workgroup memory");
        }
        add(&mut self.found.shared, op);
        Ok(())
    }

    fn touches(&self, op: OpId) -> Pending {
        let (mut accesses, mut touches) = (Vec::new(), Pending::new());
        self.analysis.accesses(self.module, op, &mut accesses);
        let is_own =
            |buffer: &Buffer| matches!(*buffer, Buffer::Allocation(value) if self.module.defined_inside(value, op));
        let shared = accesses.into_iter().filter(|access| !is_own(&access.buffer));
        merge(
            &mut touches,
            shared.map(|access| Touch { buffer: access.buffer, writes: access.writes, is_guarded: false }).collect(),
        );
        touches
    }

    fn touch(&mut self, op: OpId, touches: Pending, scope: Scope, pending: &mut Pending) -> Result<(), Refusal> {
        let conflict = |a: &Touch, b: &Touch| {
            (a.writes || b.writes) && !(a.is_guarded && b.is_guarded) && self.analysis.may_alias(&a.buffer, &b.buffer)
        };
        if !self.analysis.is_trusting() && touches.iter().any(|new| pending.iter().any(|old| conflict(old, new))) {
            if !self.may_sync {
                return self.refuse(op, "needs a barrier before it, and `sync-after-distribute` is false");
            } else if !scope.is_uniform {
                return self.refuse(op, "needs a barrier before it, which only a part of the block would reach");
            }
            add(&mut self.found.barriers, op);
            pending.clear();
        }
        merge(pending, touches);
        Ok(())
    }
}

fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
