//! Lowers the `affine` dialect to `scf`, `memref`, `vector` and `arith`.
//!
//! A function is lowered completely or not at all, because a remaining affine op could not use the induction variable
//! of an `scf` loop as a dimension.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::dialect::affine::{AffineFor, AffineIf, AffineParallel, Applied, DmaEnd, DmaStart, GroupedBounds};
use loopcheck_ir::dialect::arith::{IntBinary, IntPredicate};
use loopcheck_ir::{AffineOp, Attr, Builder, Module, OpId, OpKind, Type, ValueId};

use crate::dialect::Dialect;
use crate::expr::ValueMap;
use crate::loops::Values;
use crate::pass::Context;
use crate::reduction::parallel_init;
use crate::{Plan, Refusal, expand};

#[derive(Debug)]
pub struct Lowering {
    ops: Vec<OpId>,
}

/// Checks lowering every affine op in `function`.
///
/// ```
/// # use loopcheck_transforms::{Plan, affine::lower};
/// let mut module = loopcheck_ir::parse(
///     "func.func @f(%A: memref<8xf32>, %x: f32) {
///        affine.for %i = 0 to 8 {
///          affine.store %x, %A[%i] : memref<8xf32>
///        }
///        return
///      }",
/// )?;
/// lower::check(&module, module.functions()[0].0).unwrap().apply(&mut module);
/// assert!(module.find_all(module.root(), |op| module.kind(op).name().starts_with("affine.")).is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(module: &Module, function: OpId) -> Result<Lowering, Refusal> {
    let ops = module.find_all(function, |op| Dialect::of(module.kind(op)) == Dialect::Affine);
    for &op in &ops {
        match module.kind(op) {
            OpKind::AffineParallel => drop(reductions(module, AffineParallel(op))?),
            OpKind::Other(_) => return Err(Refusal::unsuitable(module, op, "has no lowering")),
            _ => {}
        }
    }
    if ops.is_empty() { Err(Refusal::NothingToDo) } else { Ok(Lowering { ops }) }
}

/// Returns the combining op and the initial value of each reduction.
pub(crate) fn reductions(module: &Module, parallel: AffineParallel) -> Result<Vec<(OpKind, Attr)>, Refusal> {
    let typed = parallel.reductions(module).into_iter().zip(module.types_of(module.results(parallel.0)));
    let lowered = typed.map(|(kind, ty)| kind.combiner().zip(parallel_init(kind, ty))).collect::<Option<_>>();
    lowered.ok_or_else(|| Refusal::unsuitable(module, parallel.0, "has a reduction that no `arith` op computes"))
}

impl Plan for Lowering {
    fn apply(self, module: &mut Module) {
        self.ops.into_iter().for_each(|op| lower(&mut Builder::before(module, op), op));
    }
}

fn lower(builder: &mut Builder, op: OpId) {
    match builder.kind(op) {
        OpKind::AffineFor => lower_for(builder, AffineFor(op)),
        OpKind::AffineIf => lower_if(builder, AffineIf(op)),
        OpKind::AffineParallel => lower_parallel(builder, AffineParallel(op)),
        OpKind::AffineYield => builder.set_kind(op, OpKind::ScfYield),
        kind @ (OpKind::AffineApply | OpKind::AffineMin | OpKind::AffineMax) => {
            let combiner = if kind == OpKind::AffineMin { IntBinary::MinSI } else { IntBinary::MaxSI };
            let value = min_or_max(builder, combiner, &ValueMap::copy_of(Applied::of(builder, op, "map", 0)));
            builder.replace_op(op, &[value]);
        }
        OpKind::AffineLoad => lower_access(builder, op, OpKind::MemRefLoad, 1),
        OpKind::AffineStore => lower_access(builder, op, OpKind::MemRefStore, 2),
        OpKind::AffineVectorLoad => lower_access(builder, op, OpKind::VectorLoad, 1),
        OpKind::AffineVectorStore => lower_access(builder, op, OpKind::VectorStore, 2),
        OpKind::AffinePrefetch => lower_access(builder, op, OpKind::MemRefPrefetch, 1),
        OpKind::AffineDmaStart => lower_dma_start(builder, op),
        OpKind::AffineDmaWait => {
            let mut operands = dma_operands(builder, |module| DmaEnd::waited_tag(module, op));
            operands.extend(builder.operands(op).last().copied());
            rewrite(builder, op, OpKind::MemRefDmaWait, &operands, &["tag_map"]);
        }
        OpKind::AffineLinearizeIndex => lower_linearize(builder, op),
        OpKind::AffineDelinearizeIndex => lower_delinearize(builder, op),
        // This is the yield of an `affine.parallel`, which was replaced when its loop was lowered.
        _ => {}
    }
}

/// Turns `op` into another kind of op with the same results and regions, and removes the attributes in `stale`.
fn rewrite(module: &mut Module, op: OpId, kind: OpKind, operands: &[ValueId], stale: &[&str]) {
    module.set_kind(op, kind);
    module.set_operands(op, operands);
    stale.iter().for_each(|name| module.remove_attr(op, name));
}

fn min_or_max(builder: &mut Builder, combiner: IntBinary, written: &ValueMap) -> ValueId {
    expand::combined(builder, combiner, written.applied(), &written.map.results)
}

fn lower_for(builder: &mut Builder, target: AffineFor) {
    let [lower, upper] = [target.lower_bound(builder), target.upper_bound(builder)].map(ValueMap::copy_of);
    let step = target.step(builder);
    let mut operands = vec![
        min_or_max(builder, IntBinary::MaxSI, &lower),
        min_or_max(builder, IntBinary::MinSI, &upper),
        builder.const_index(step),
    ];
    operands.extend_from_slice(target.inits(builder));
    rewrite(
        builder,
        target.0,
        OpKind::ScfFor,
        &operands,
        &["lowerBoundMap", "upperBoundMap", "step", "operandSegmentSizes"],
    );
}

fn lower_if(builder: &mut Builder, branch: AffineIf) {
    let (constraints, equalities) =
        (ValueMap::copy_of(branch.constraints(builder)), branch.condition(builder).equalities.clone());
    let zero = builder.const_index(0);
    let mut all = None;
    for (value, &equality) in expand::results(builder, constraints.applied()).into_iter().zip(equalities.iter()) {
        let holds = builder.cmpi(if equality { IntPredicate::Eq } else { IntPredicate::Sge }, value, zero);
        all = Some(all.map_or(holds, |so_far| builder.binary(IntBinary::AndI, so_far, holds)));
    }
    let condition = all.unwrap_or_else(|| builder.const_int(1, Type::I1));
    rewrite(builder, branch.0, OpKind::ScfIf, &[condition], &["condition"]);
}

fn lower_parallel(builder: &mut Builder, parallel: AffineParallel) {
    let (op, body) = (parallel.0, builder.body(parallel.0));
    let owned = |bounds: GroupedBounds| (ValueMap::copy_of(bounds.applied), bounds.group_sizes);
    let sides = [
        (IntBinary::MaxSI, owned(parallel.lower_bounds(builder))),
        (IntBinary::MinSI, owned(parallel.upper_bounds(builder))),
    ];
    let [mut lower, mut upper] = sides.map(|(combiner, (written, group_sizes))| {
        let bounds = GroupedBounds { applied: written.applied(), group_sizes };
        bounds.groups().map(|group| expand::combined(builder, combiner, bounds.applied, group)).collect::<Values>()
    });
    let mut steps: Values = parallel.steps(builder).into_iter().map(|step| builder.const_index(step)).collect();
    if steps.is_empty() {
        // `scf.parallel` needs at least one dimension, so it gets one with a single iteration.
        lower.push(builder.const_index(0));
        upper.push(builder.const_index(1));
        steps.push(upper[0]);
        builder.add_argument(body, Type::Index);
    }
    let (combiners, starts): (Vec<_>, Vec<_>) = reductions(builder, parallel).unwrap_or_default().into_iter().unzip();
    let inits: Values = starts.into_iter().map(|start| builder.constant(start)).collect();
    let stale = ["lowerBoundsMap", "lowerBoundsGroups", "upperBoundsMap", "upperBoundsGroups", "steps", "reductions"];
    rewrite(builder, op, OpKind::ScfParallel, &[], &stale);
    builder.set_segments(op, &[&lower, &upper, &steps, &inits]);
    let end = builder.last_op(body).expect("a loop ends in a yield");
    let reduced: Vec<_> = builder.operands(end).iter().copied().zip(combiners).collect();
    builder.erase(end);
    builder.at_end(body).scf_reduce(&reduced);
}

/// Lowers a load, store or prefetch. `leading` is the number of operands before the subscripts.
fn lower_access(builder: &mut Builder, op: OpId, kind: OpKind, leading: usize) {
    let subscripts = ValueMap::copy_of(Applied::of(builder, op, "map", leading));
    let mut operands = Values::from_slice(&builder.operands(op)[..leading]);
    operands.extend(expand::results(builder, subscripts.applied()));
    rewrite(builder, op, kind, &operands, &["map"]);
}

/// Returns the operands for one end of a `memref` DMA: the memref, followed by its indices.
fn dma_operands(builder: &mut Builder, end: impl Fn(&Module) -> DmaEnd) -> Vec<ValueId> {
    let (memref, subscripts) = (end(builder).memref, ValueMap::copy_of(end(builder).subscripts));
    std::iter::once(memref).chain(expand::results(builder, subscripts.applied())).collect()
}

fn lower_dma_start(builder: &mut Builder, op: OpId) {
    let DmaStart { elements, stride, .. } = DmaStart::of(builder, op);
    let mut operands = dma_operands(builder, |module| DmaStart::of(module, op).source);
    operands.extend(dma_operands(builder, |module| DmaStart::of(module, op).destination));
    operands.push(elements);
    operands.extend(dma_operands(builder, |module| DmaStart::of(module, op).tag));
    operands.extend(stride.into_iter().flatten());
    rewrite(builder, op, OpKind::MemRefDmaStart, &operands, &["src_map", "dst_map", "tag_map"]);
}

/// Returns the last `count` sizes of the op's basis. The outermost size does not affect the result.
fn inner_sizes(builder: &mut Builder, op: OpId, dynamic: &[ValueId], count: usize) -> Values {
    let basis = Mixed::list(builder, op, "static_basis", dynamic);
    let size = |size: &Mixed| match *size {
        Mixed::Static(size) => builder.const_index(size),
        Mixed::Dynamic(size) => size,
    };
    basis[basis.len().saturating_sub(count)..].iter().map(size).collect()
}

fn lower_linearize(builder: &mut Builder, op: OpId) {
    let [indices, dynamic] = [0, 1].map(|group| Values::from_slice(builder.segment(op, group)));
    let sizes = inner_sizes(builder, op, &dynamic, indices.len().saturating_sub(1));
    let first = indices.first().copied().unwrap_or_else(|| builder.const_index(0));
    let linear = indices.iter().skip(1).zip(sizes).fold(first, |outer, (&index, size)| {
        let scaled = builder.binary(IntBinary::MulI, outer, size);
        builder.binary(IntBinary::AddI, scaled, index)
    });
    builder.replace_op(op, &[linear]);
}

fn lower_delinearize(builder: &mut Builder, op: OpId) {
    let (operands, count) = (Values::from_slice(builder.operands(op)), builder.results(op).len());
    let mut indices = Values::from_slice(&operands[..1]);
    for size in inner_sizes(builder, op, &operands[1..], count.saturating_sub(1)).into_iter().rev() {
        let outer = indices[0];
        indices[0] = expand::binary(builder, AffineOp::Mod, outer, size);
        indices.insert(0, expand::binary(builder, AffineOp::FloorDiv, outer, size));
    }
    builder.replace_op(op, &indices[..count]);
}

pub(crate) fn run(context: &mut Context) {
    let module = &*context.module;
    for function in module.find_all(module.root(), |op| matches!(module.kind(op), OpKind::Func | OpKind::GpuFunc)) {
        context.attempt(function, |module, _| check(module, function));
    }
}
