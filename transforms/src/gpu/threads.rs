//! Distributes the `scf.forall` loops in a launch over its threads, warps, warpgroups and lanes. The launch must have
//! one thread per block beforehand.
//!
//! Each iteration of an innermost mapped loop runs in exactly one thread. For a loop over warps or warpgroups that is
//! the first thread of each, and a loop over lanes that is not in a warp loop runs in the first warp. `replication`
//! handles the code around the loops. With `force` neither is done, and every thread runs whatever its ids allow, as in
//! upstream MLIR.

use loopcheck_ir::dialect::arith::{AtomicKind, IntBinary, IntPredicate};
use loopcheck_ir::dialect::gpu::{Launch, attributions};
use loopcheck_ir::dialect::scf::ScfForall;
use loopcheck_ir::{Attr, Builder, Module, OpId, OpKind, OpState, ValueId};

use super::kernel::{
    LaunchLevel, add_workgroup_buffer, build_if, in_workgroup, launch_around, product, require_launchable,
    require_size_independent, wrap_in_launch,
};
use super::mapping::{Level, Mapping, ProcessorGrid, by_constant, compare, level_of, linear_id};
use super::replication::{Planner, Safeguards};
use crate::pass::Context;
use crate::{Analysis, Plan, Refusal};

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// The block size. If it is empty, the smallest block that fits is used.
    pub block: &'a [i64],
    pub warp_size: i64,
    pub sync_after_distribute: bool,
}

#[derive(Debug)]
pub struct ThreadMapping {
    root: OpId,
    /// The mapped loops, outer ones first.
    mappings: Vec<Mapping>,
    space: ProcessorGrid,
    safeguards: Safeguards,
    is_forced: bool,
}

fn mapped_around<'a>(module: &Module, mappings: &'a [Mapping], op: OpId) -> Option<&'a Mapping> {
    module.ancestors(op).find_map(|around| mappings.iter().find(|mapping| mapping.forall.0 == around))
}

/// Checks mapping every `scf.forall` in `root`, which is a `gpu.launch` or a loop that will be wrapped in one.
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
/// threads::check(&module, &Analysis::new(&module), forall, options).unwrap().apply(&mut module);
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
            _ => return refuse(forall.0, "is nested in a mapped loop; only a loop over the lanes of a warp may be"),
        }
    }
    let is_inner_barrier = |op| module.kind(op) == OpKind::GpuBarrier && mapped_around(module, &mappings, op).is_some();
    if let Some(barrier) = module.find_all(root, is_inner_barrier).pop() {
        return refuse(barrier, "is in a mapped loop, where only a part of the block would reach it");
    }
    match Launch::of(module, root) {
        None => require_launchable(module, analysis, root)?,
        Some(launch) if !LaunchLevel::Block.is_single(module, launch) => {
            return refuse(root, "has more than one thread already, and each runs the whole loop");
        }
        Some(_) if !attributions(module, root).1.is_empty() => {
            return refuse(root, "has private buffers, which its threads would not share");
        }
        Some(_) => require_size_independent(module, root)?,
    }
    let Options { block, warp_size, sync_after_distribute: may_sync } = options;
    let smallest = Mapping::sizes_for(&mappings, warp_size);
    let space = ProcessorGrid {
        sizes: LaunchLevel::Block.check_sizes(module, root, if block.is_empty() { &smallest } else { block })?,
        warp_size,
    };
    mappings.iter().try_for_each(|mapping| mapping.require_fit(module, space))?;
    let planner = Planner { module, analysis, mappings: &mappings, space, may_sync, found: Safeguards::default() };
    let safeguards = planner.plan(root)?;
    Ok(ThreadMapping { root, mappings, space, safeguards, is_forced: analysis.is_forced() })
}

impl ThreadMapping {
    /// Emits the condition that the thread is among the first `count` in its group of `unit` consecutive threads, or in
    /// the block if `unit` is `None`. Returns `None` if that holds for every thread.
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
            let inside = build_if(builder, is_first);
            module.insert(op, inside);
        }
    }

    /// Emits the condition that selects one thread for each iteration, where several threads would otherwise run it.
    fn single_thread_condition(&self, module: &mut Module, mapping: &Mapping, ids: [ValueId; 3]) -> Option<ValueId> {
        let (op, warp_size) = (mapping.forall.0, self.space.warp_size);
        let outer = mapped_around(module, &self.mappings, op).map(|outer| outer.unit(warp_size));
        let is_outer = self.mappings.iter().any(|inner| inner.forall.0 != op && module.contains(op, inner.forall.0));
        let builder = &mut Builder::before(module, op);
        match mapping.level {
            _ if self.is_forced || is_outer => None,
            Level::Lane => self.is_among_first(builder, ids, warp_size, outer),
            _ => self.is_among_first(builder, ids, 1, Some(mapping.unit(warp_size))),
        }
    }

    /// Replaces an atomic update of one cell by all threads with a `gpu.all_reduce` and a single update.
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

/// Replaces an allocation by a workgroup buffer of the launch, and removes its deallocations.
fn move_to_workgroup(module: &mut Module, launch: Launch, allocation: OpId) {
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
            // A barrier that was planned after a loop on the host goes at the end of the loop's new launch.
            let place = if module.contains(launch.0, op) { op } else { end };
            Builder::before(module, place).simple(OpKind::GpuBarrier, &[]);
        }
        LaunchLevel::Block.resize(module, launch, self.space.sizes);
        let ids = LaunchLevel::Block.ids(module, launch);
        guarded.iter().for_each(|&(op, unit)| self.guard(module, op, ids, unit));
        shared.iter().for_each(|&allocation| move_to_workgroup(module, launch, allocation));
        let conditions: Vec<_> =
            self.mappings.iter().map(|mapping| self.single_thread_condition(module, mapping, ids)).collect();
        for (mapping, condition) in self.mappings.iter().zip(conditions).rev() {
            if mapping.level == Level::Thread && mapping.iterations() > 1 && mapping.uses_every_id(self.space) {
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
