//! Spreads the loops in a launch of one thread per block over threads, warps, warpgroups and lanes.
//!
//! Each iteration of an innermost loop runs in exactly one thread: the first of its warp or warpgroup, or a lane
//! of the first warp. `replication` takes care of the code around the loops. With `force`, neither is done, and
//! all threads run whatever their ids allow, as upstream has it.

use loopcheck_ir::dialect::arith::{AtomicKind, IntBinary, IntPredicate};
use loopcheck_ir::dialect::gpu::{Launch, attributions};
use loopcheck_ir::dialect::scf::ScfForall;
use loopcheck_ir::{Attr, Builder, Module, OpId, OpKind, OpState, ValueId};

use super::kernel::{
    Tier, add_workgroup_buffer, in_workgroup, launch_around, open_if, product, require_launchable, require_unaware,
    wrap_in_launch,
};
use super::mapping::{Level, Mapping, Space, by_constant, compare, level_of, linear_id};
use super::replication::{Planner, Safeguards};
use crate::pass::Context;
use crate::{Analysis, Plan, Refusal};

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// Empty for a block that is just large enough.
    pub block: &'a [i64],
    pub warp_size: i64,
    pub sync_after_distribute: bool,
}

#[derive(Debug)]
pub struct ThreadMapping {
    root: OpId,
    /// Outer loops first.
    mappings: Vec<Mapping>,
    space: Space,
    safeguards: Safeguards,
    is_trusting: bool,
}

fn mapped_around<'a>(module: &Module, mappings: &'a [Mapping], op: OpId) -> Option<&'a Mapping> {
    module.ancestors(op).find_map(|around| mappings.iter().find(|mapping| mapping.forall.0 == around))
}

/// Checks mapping every `scf.forall` in `root`, which is a `gpu.launch`, or a loop that is to get one.
///
/// ```
/// # use loopcheck_ir::OpKind;
/// # use loopcheck_transforms::{Analysis, Plan, gpu::threads};
/// let mut module = loopcheck_ir::parse(
///     "func.func @f(%A: memref<8xf32>, %x: f32) {
///        scf.forall (%i) in (8) {
///          memref.store %x, %A[%i] : memref<8xf32>
///        } {mapping = [#gpu.thread<x>]}
///        return
///      }",
/// )?;
/// let forall = module.find_all(module.root(), |op| module.kind(op) == OpKind::ScfForall)[0];
/// let options = threads::Options { block: &[32, 1, 1], warp_size: 32, sync_after_distribute: true };
/// threads::check(&module, &Analysis::new(&module), forall, options)?.apply(&mut module);
/// assert_eq!(module.find_all(module.root(), |op| module.kind(op) == OpKind::GpuBarrier).len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(module: &Module, analysis: &Analysis, root: OpId, options: Options) -> Result<ThreadMapping, Refusal> {
    let refuse = |op, reason| Err(Refusal::unsuitable(module, op, reason));
    let loops = module.find_all(root, |op| module.kind(op) == OpKind::ScfForall);
    let mappings = loops.iter().map(|&op| Mapping::read(module, ScfForall(op))).collect::<Result<Vec<_>, _>>()?;
    if mappings.is_empty() {
        return Err(Refusal::NothingToDo);
    }
    for Mapping { forall, level, .. } in &mappings {
        match (mapped_around(module, &mappings, forall.0).map(|outer| outer.level), level) {
            (_, Level::Block) => return refuse(forall.0, "is mapped to blocks; run gpu-map-forall-to-blocks first"),
            (None, _) | (Some(Level::Warp | Level::Warpgroup), Level::Lane) => {}
            _ => return refuse(forall.0, "stands in a mapped loop, which only a loop over the lanes of a warp may"),
        }
    }
    let is_inner_barrier = |op| module.kind(op) == OpKind::GpuBarrier && mapped_around(module, &mappings, op).is_some();
    if let Some(barrier) = module.find_all(root, is_inner_barrier).pop() {
        return refuse(barrier, "stands in a mapped loop, where only a part of the block would reach it");
    }
    match Launch::of(module, root) {
        None => require_launchable(module, analysis, root)?,
        Some(launch) if !Tier::Block.is_single(module, launch) => {
            return refuse(root, "has more than one thread already, and each runs the whole loop");
        }
        Some(_) if !attributions(module, root).1.is_empty() => {
            return refuse(root, "has private buffers, which its threads would not share");
        }
        Some(_) => require_unaware(module, root)?,
    }
    let Options { block, warp_size, sync_after_distribute: may_sync } = options;
    let enough = Mapping::sizes_for(&mappings, warp_size);
    let space =
        Space { sizes: Tier::Block.admit(module, root, if block.is_empty() { &enough } else { block })?, warp_size };
    mappings.iter().try_for_each(|mapping| mapping.require_fit(module, space))?;
    let planner = Planner { module, analysis, mappings: &mappings, space, may_sync, found: Safeguards::default() };
    let safeguards = planner.plan(root)?;
    Ok(ThreadMapping { root, mappings, space, safeguards, is_trusting: analysis.is_trusting() })
}

impl ThreadMapping {
    /// Whether the thread is among the first `count` of its `unit` threads in a row, or of the block. `None` if
    /// every thread is.
    fn is_among_first(
        &self,
        builder: &mut Builder,
        ids: [ValueId; 3],
        count: i64,
        unit: Option<i64>,
    ) -> Option<ValueId> {
        (count < unit.unwrap_or(product(&self.space.sizes))).then(|| {
            let linear = linear_id(builder, ids, self.space.sizes);
            let within = unit.map_or(linear, |unit| by_constant(builder, IntBinary::RemUI, linear, unit));
            compare(builder, IntPredicate::Ult, within, count)
        })
    }

    fn guard(&self, module: &mut Module, op: OpId, ids: [ValueId; 3], unit: Option<i64>) {
        let builder = &mut Builder::before(module, op);
        if let Some(is_first) = self.is_among_first(builder, ids, 1, unit) {
            let inside = open_if(builder, is_first);
            module.insert(op, inside);
        }
    }

    /// What keeps the other threads that share an iteration from repeating it.
    fn single_runner(&self, module: &mut Module, mapping: &Mapping, ids: [ValueId; 3]) -> Option<ValueId> {
        let (op, warp_size) = (mapping.forall.0, self.space.warp_size);
        let outer = mapped_around(module, &self.mappings, op).map(|outer| outer.unit(warp_size));
        let is_outer = self.mappings.iter().any(|inner| inner.forall.0 != op && module.contains(op, inner.forall.0));
        let builder = &mut Builder::before(module, op);
        match mapping.level {
            _ if self.is_trusting || is_outer => None,
            Level::Lane => self.is_among_first(builder, ids, warp_size, outer),
            _ => self.is_among_first(builder, ids, 1, Some(mapping.unit(warp_size))),
        }
    }

    /// Where all threads update one cell, they reduce their values first, and one of them updates it.
    fn combine_atomics(&self, module: &mut Module, forall: OpId, ids: [ValueId; 3]) {
        for op in
            module.ops(module.body(forall)).filter(|&op| module.kind(op) == OpKind::MemRefAtomicRmw).collect::<Vec<_>>()
        {
            let (&value, place) = module.operands(op).split_first().expect("a verified atomic");
            let keyword = module.attr(op, "kind").and_then(AtomicKind::from_attr).and_then(AtomicKind::keyword);
            let is_shared =
                !module.is_used(module.result(op)) && !place.iter().any(|&it| module.defined_inside(it, forall));
            if let Some(keyword) = keyword.filter(|_| is_shared) {
                let mut builder = Builder::before(module, op);
                let state = OpState::new(OpKind::GpuAllReduce).operands(&[value]).result(builder.type_of(value));
                let state = state.attr("op", Attr::Enum("gpu.all_reduce_op", keyword)).attr("uniform", Attr::Unit);
                let state = state.region(builder.new_region());
                let total = builder.value(state);
                module.set_operand(op, 0, total);
                self.guard(module, op, ids, None);
            }
        }
    }
}

fn share(module: &mut Module, launch: Launch, allocation: OpId) {
    let (old, ty) = (module.result(allocation), module.type_of(module.result(allocation)));
    let frees = module.uses(old).map(|(user, _)| user).filter(|&user| module.kind(user) == OpKind::MemRefDealloc);
    frees.collect::<Vec<_>>().into_iter().for_each(|free| module.erase(free));
    let shared = in_workgroup(ty);
    let buffer = add_workgroup_buffer(module, launch.0, shared);
    let mut builder = Builder::before(module, allocation);
    let new = if shared == ty { buffer } else { builder.cast(OpKind::MemRefMemorySpaceCast, buffer, ty) };
    module.replace_op(allocation, &[new]);
}

impl Plan for ThreadMapping {
    fn apply(self, module: &mut Module) {
        let Safeguards { barriers, guarded, shared } = &self.safeguards;
        let launch = Launch::of(module, self.root).unwrap_or_else(|| wrap_in_launch(module, self.root));
        let end = module.last_op(module.body(launch.0)).expect("a launch has a terminator");
        for &op in barriers {
            // What followed a loop on the host is now the end of its launch.
            let place = if module.contains(launch.0, op) { op } else { end };
            Builder::before(module, place).simple(OpKind::GpuBarrier, &[]);
        }
        Tier::Block.resize(module, launch, self.space.sizes);
        let ids = Tier::Block.ids(module, launch);
        guarded.iter().for_each(|&(op, unit)| self.guard(module, op, ids, unit));
        shared.iter().for_each(|&allocation| share(module, launch, allocation));
        let conditions: Vec<_> = self.mappings.iter().map(|mapping| self.single_runner(module, mapping, ids)).collect();
        for (mapping, condition) in self.mappings.iter().zip(conditions).rev() {
            if mapping.level == Level::Thread && mapping.iterations() > 1 && mapping.fills(self.space) {
                self.combine_atomics(module, mapping.forall.0, ids);
            }
            mapping.distribute(module, ids, self.space, condition);
        }
    }
}

pub(crate) fn run(context: &mut Context) {
    let (module, step) = (&*context.module, context.step);
    let block = step.list("block-dims");
    let warp_size = step.int("warp-size").expect("the option has a default");
    let options = Options { block: &block, warp_size, sync_after_distribute: step.flag("sync-after-distribute") };
    let is_mapped = |op| module.kind(op) == OpKind::ScfForall && level_of(module, op).is_some();
    let is_root = |op| {
        let is_outermost = || launch_around(module, op).is_none() && !module.ancestors(op).any(is_mapped);
        (module.kind(op) == OpKind::GpuLaunch || is_mapped(op)) && is_outermost()
    };
    for root in module.find_all(module.root(), is_root) {
        context.attempt(root, |module, analysis| check(module, analysis, root, options));
    }
}
