//! Interprocedural analysis: which arguments of a function may alias, and which buffers each callee accesses.
//!
//! Both are propagated over the call graph until nothing changes. Callers outside the module are not seen.

use std::sync::Arc;

use loopcheck_ir::{Attr, Module, OpId, OpKind, ValueDef, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::access::{self, Access};
use super::buffer::Buffer;

#[derive(Default)]
pub struct CallGraph {
    /// Functions with a body, by the module that holds them and their name.
    functions: FxHashMap<(OpId, Arc<str>), OpId>,
    /// The functions that call each function.
    callers: FxHashMap<OpId, Vec<OpId>>,
    /// The buffers that each memref argument may alias: other arguments, globals, or `Unknown` for any global.
    aliases: FxHashMap<ValueId, Vec<Buffer>>,
    /// Functions that a parallel loop or a kernel may call.
    pub concurrent: FxHashSet<OpId>,
    /// Functions that may run while a DMA is in flight.
    pub transferring: FxHashSet<OpId>,
    /// The globals that are declared constant.
    pub constants: Vec<Buffer>,
}

/// Whether `op` is inside a parallel loop, a kernel, or an unknown op, which may be either.
pub fn runs_concurrently(module: &Module, op: OpId) -> bool {
    use OpKind::*;
    module.ancestors(op).any(|around| {
        matches!(
            module.kind(around),
            AffineParallel | ScfParallel | ScfForall | GpuLaunch | GpuFunc | OmpParallel | Other(_)
        )
    })
}

fn enclosing(module: &Module, op: OpId, kind: OpKind) -> OpId {
    module.ancestors(op).find(|&around| module.kind(around) == kind).unwrap_or(module.root())
}

/// Adds `item` unless the list has it, and returns whether it was added.
fn add<T: PartialEq>(list: &mut Vec<T>, item: T) -> bool {
    let is_new = !list.contains(&item);
    list.extend(is_new.then_some(item));
    is_new
}

impl CallGraph {
    pub fn new(module: &Module) -> Self {
        let mut graph = Self::default();
        let mut pending = Vec::new();
        module.walk(module.root(), &mut |op| match module.kind(op) {
            OpKind::Call | OpKind::Other(_) => pending.push(op),
            OpKind::AffineDmaStart | OpKind::MemRefDmaStart => {
                let waits = |next| matches!(module.kind(next), OpKind::AffineDmaWait | OpKind::MemRefDmaWait);
                if !module.next_op(op).is_some_and(waits) {
                    graph.transferring.insert(enclosing(module, op, OpKind::Func));
                }
            }
            OpKind::MemRefGlobal if module.attr(op, "constant").is_some() => {
                graph.constants.extend(module.symbol_name(op).map(|name| Buffer::Global(name.into())));
            }
            _ => {}
        });
        if pending.is_empty() {
            return graph;
        }
        for function in module.defined_functions() {
            graph
                .functions
                .insert((enclosing(module, function.0, OpKind::Module), function.name(module).into()), function.0);
        }
        let mut calls_in = FxHashMap::<OpId, Vec<OpId>>::default();
        for &call in &pending {
            let caller = enclosing(module, call, OpKind::Func);
            calls_in.entry(caller).or_default().push(call);
            if let Some(callee) = graph.callee(module, call) {
                graph.callers.entry(callee).or_default().push(caller);
            }
        }
        while let Some(call) = pending.pop() {
            if let Some(callee) = graph.callee(module, call).filter(|&callee| graph.propagate(module, call, callee)) {
                pending.extend(calls_in.get(&callee).into_iter().flatten());
            }
        }
        graph
    }

    /// Returns the function that a call refers to, if it has a body. An unknown op such as `func.constant` may refer to
    /// one too.
    pub fn callee(&self, module: &Module, op: OpId) -> Option<OpId> {
        let [name] = module.attrs(op).iter().find_map(|attr| Attr::as_symbol(&attr.value))? else { return None };
        self.functions.get(&(enclosing(module, op, OpKind::Module), name.clone())).copied()
    }

    /// Propagates the facts at one call to its callee, and returns whether anything changed.
    fn propagate(&mut self, module: &Module, call: OpId, callee: OpId) -> bool {
        let (caller, direct) = (enclosing(module, call, OpKind::Func), module.kind(call) == OpKind::Call);
        let mut changed = false;
        if !direct || runs_concurrently(module, call) || self.concurrent.contains(&caller) {
            changed |= self.concurrent.insert(callee);
        }
        if self.transferring.contains(&caller) {
            changed |= self.transferring.insert(callee);
        }
        let parameters = module.arguments(module.body(callee)).iter().copied().enumerate();
        let passed: Vec<(ValueId, Buffer)> = parameters
            .filter(|(_, parameter)| module.type_of(*parameter).as_memref().is_some())
            .map(|(position, parameter)| {
                (parameter, if direct { Buffer::of(module, module.operands(call)[position]) } else { Buffer::Unknown })
            })
            .collect();
        for (parameter, buffer) in &passed {
            let mut others = match buffer {
                Buffer::Argument(argument) => self.aliases.get(argument).cloned().unwrap_or_default(),
                other => vec![other.clone()],
            };
            others.retain(|other| matches!(other, Buffer::Global(_) | Buffer::Unknown));
            let siblings =
                passed.iter().filter(|(sibling, other)| sibling != parameter && self.may_alias(buffer, other));
            others.extend(siblings.map(|(sibling, _)| Buffer::Argument(*sibling)));
            for other in others {
                changed |= add(self.aliases.entry(*parameter).or_default(), other);
            }
        }
        changed
    }

    pub fn may_alias(&self, a: &Buffer, b: &Buffer) -> bool {
        use Buffer::*;
        match (a, b) {
            (Everything, _) | (_, Everything) => true,
            (Output, _) | (_, Output) => a == b,
            (Unknown, _) | (_, Unknown) => true,
            _ if a == b => true,
            (Argument(argument), other) | (other, Argument(argument)) => {
                self.aliases.get(argument).is_some_and(|aliases| {
                    aliases.contains(other) || matches!(other, Global(_)) && aliases.contains(&Unknown)
                })
            }
            _ => false,
        }
    }
}

#[derive(Default)]
struct Summary {
    /// The buffers that the function accesses but does not allocate, each with whether the access is a write.
    accessed: Vec<(Buffer, bool)>,
    has_loops: bool,
}

/// The effects of each function that is called, including those of its own callees.
#[derive(Default)]
pub struct Summaries(FxHashMap<OpId, Summary>);

impl Summaries {
    pub fn new(module: &Module, graph: &CallGraph) -> Self {
        let mut summaries = Self::default();
        let mut pending: std::collections::BTreeSet<OpId> = graph.callers.keys().copied().collect();
        while let Some(function) = pending.pop_first() {
            if summaries.update(module, graph, function) {
                pending.extend(graph.callers[&function].iter().filter(|caller| graph.callers.contains_key(caller)));
            }
        }
        summaries
    }

    fn update(&mut self, module: &Module, graph: &CallGraph, function: OpId) -> bool {
        let (mut found, mut has_loops) = (Vec::new(), false);
        module.walk(function, &mut |op| {
            has_loops |= matches!(module.kind(op), OpKind::AffineFor | OpKind::GpuLaunch | OpKind::GpuLaunchFunc);
            if module.kind(op) == OpKind::Call {
                has_loops |= graph.callee(module, op).is_some_and(|callee| self.has_loops(callee));
                self.accesses(module, graph, op, &mut found);
            } else {
                access::direct(module, op, &mut found);
            }
        });
        let summary = self.0.entry(function).or_default();
        let mut changed = std::mem::replace(&mut summary.has_loops, has_loops) != has_loops;
        for access in found.into_iter().filter(|access| !matches!(access.buffer, Buffer::Allocation(_))) {
            changed |= add(&mut summary.accessed, (access.buffer, access.writes));
        }
        changed
    }

    pub fn has_loops(&self, function: OpId) -> bool {
        self.0.get(&function).is_some_and(|summary| summary.has_loops)
    }

    pub fn accesses(&self, module: &Module, graph: &CallGraph, call: OpId, found: &mut Vec<Access>) {
        let Some(callee) = graph.callee(module, call) else {
            return found.push(Access { op: call, writes: true, buffer: Buffer::Everything, cells: None });
        };
        for (buffer, writes) in self.0.get(&callee).into_iter().flat_map(|summary| &summary.accessed) {
            let buffer = match buffer {
                Buffer::Argument(parameter) => match module.def(*parameter) {
                    ValueDef::Argument(_, position) => Buffer::of(module, module.operands(call)[position as usize]),
                    ValueDef::Result(..) => Buffer::Unknown,
                },
                other => other.clone(),
            };
            found.push(Access { op: call, writes: *writes, buffer, cells: None });
        }
    }
}
