//! Rules for `affine.parallel`, `scf.parallel` and `scf.forall`.

use loopcheck_ir::dialect::affine::{Applied, GroupedBounds};
use loopcheck_ir::dialect::arith::AtomicKind;
use loopcheck_ir::dialect::{Mixed, Slice};
use loopcheck_ir::{OpId, OpKind, Type, ValueId};

use super::bounds::{self, Nest};
use super::carried::{self, Carried};
use super::shared::{offer_all, order};
use super::{loops, updates};
use crate::builder::{Bounds, Claims, Class, Container, Generator, Index, Loop};
use crate::range::{Shape, Size};

/// The bounds of the next `count` loops of the nest, which one op has as its dimensions.
fn dimensions(g: &mut Generator, nest: Nest, count: usize) -> Vec<Bounds> {
    let (scope, first) = (g.scope, g.loops.len());
    let mut dimension = |level| {
        let bounds = nest.bounds(g, level);
        bounds::enter(g, &bounds);
        // The bounds of all dimensions are computed before any is tested.
        g.scope.runs = scope.runs;
        bounds
    };
    let all = (first..first + count).map(&mut dimension).collect();
    g.scope = scope;
    all
}

/// Fills the body of the parallel loop `op`.
fn enter<T>(g: &mut Generator, op: OpId, dimensions: &[Bounds], fill: impl FnOnce(&mut Generator) -> T) -> T {
    let block = g.body(op);
    g.inside(block, |g| {
        g.scope.nest = g.scope.nest.or(Some(op));
        for (position, bounds) in dimensions.iter().enumerate() {
            let (variable, range) = (g.arguments(block)[position], bounds::enter(g, bounds));
            g.set_range(variable, range);
            g.loops.push(Loop::new(variable, bounds.step, Some(Claims::default())));
        }
        fill(g)
    })
}

/// The rest of the nest, or the innermost body. Returns one value for each of the `reductions`.
fn body(g: &mut Generator, kind: OpKind, nest: Nest, reductions: &[(AtomicKind, Type)]) -> Vec<ValueId> {
    if nest.remaining(g) > 0 {
        loops::maybe_statement(g);
        let sequential = if kind == OpKind::AffineParallel { OpKind::AffineFor } else { OpKind::ScfFor };
        let inner = match g.chance(if kind == OpKind::AffineParallel { 70 } else { 15 }) {
            true => loops::level(g, sequential, nest, &[]),
            false => level(g, kind, nest, reductions),
        };
        if g.types_of(g.results(inner)).iter().eq(reductions.iter().map(|reduction| &reduction.1)) {
            return g.results(inner).to_vec();
        }
        offer_all(g, inner);
    } else if reductions.is_empty() || g.chance(50) {
        carried::innermost_body(g, &Carried::default());
    }
    let operand = |&(kind, ty): &(AtomicKind, Type)| {
        let value = g.expression(ty);
        g.reduction_operand(kind, value)
    };
    reductions.iter().map(operand).collect()
}

fn affine_parallel(g: &mut Generator, dimensions: &[Bounds], reductions: &[(AtomicKind, Type)]) -> OpId {
    let side = |of: fn(&Bounds) -> &[Index]| {
        let all: Vec<Index> = dimensions.iter().flat_map(|bounds| of(bounds).iter().cloned()).collect();
        (g.affine_map(&all), dimensions.iter().map(|bounds| of(bounds).len()).collect::<Vec<_>>())
    };
    let sides = [side(|bounds| &bounds.lower), side(|bounds| &bounds.upper)];
    let [lower, upper] = sides.each_ref().map(|((map, operands), sizes)| GroupedBounds {
        applied: Applied::new(map, operands),
        group_sizes: sizes.iter().map(|&size| size as _).collect(),
    });
    let steps: Vec<i64> = dimensions.iter().map(|bounds| bounds.step).collect();
    g.affine_parallel(&lower, &upper, &steps, reductions).0
}

fn forall_op(g: &mut Generator, dimensions: &[Bounds], outputs: &[ValueId]) -> OpId {
    let has_literals = g.chance(80);
    let mut lists = [Vec::new(), Vec::new(), Vec::new()];
    for bounds in dimensions {
        let literals = [&bounds.lower, &bounds.upper].map(|side| side[0].as_constant().filter(|_| side.len() == 1));
        let entries = match literals {
            [Some(lower), Some(upper)] if has_literals => [lower, upper, bounds.step].map(Mixed::Static),
            _ => bounds::values(g, bounds).map(Mixed::Dynamic),
        };
        lists.iter_mut().zip(entries).for_each(|(list, entry)| list.push(entry));
    }
    g.scf_forall(&lists[0], &lists[1], &lists[2], outputs).0
}

/// Builds one parallel op for some of the remaining loops of the nest, with the others inside it.
fn level(g: &mut Generator, kind: OpKind, nest: Nest, reductions: &[(AtomicKind, Type)]) -> OpId {
    let remaining = nest.remaining(g);
    let count =
        if g.chance(if kind == OpKind::AffineParallel { 70 } else { 20 }) { 1 + g.below(remaining) } else { remaining };
    let dimensions = dimensions(g, nest, count);
    let op = match kind {
        OpKind::AffineParallel => affine_parallel(g, &dimensions, reductions),
        OpKind::ScfForall => forall_op(g, &dimensions, &[]),
        _ => {
            let values: Vec<[ValueId; 3]> = dimensions.iter().map(|bounds| bounds::values(g, bounds)).collect();
            let [lower, upper, steps] = [0, 1, 2].map(|at| values.iter().map(|it| it[at]).collect::<Vec<_>>());
            let inits: Vec<ValueId> = reductions.iter().map(|&(_, ty)| g.scalar(ty)).collect();
            g.scf_parallel(&lower, &upper, &steps, &inits).0
        }
    };
    enter(g, op, &dimensions, |g| {
        let values = body(g, kind, nest, reductions);
        g.end_block(&values);
        let combiner = |(&value, &(kind, _)): (&ValueId, &(AtomicKind, Type))| Some((value, kind.combiner()?));
        match kind {
            OpKind::AffineParallel => g.simple(OpKind::AffineYield, &values),
            OpKind::ScfForall => g.scf_in_parallel(),
            _ => g.scf_reduce(&values.iter().zip(reductions).filter_map(combiner).collect::<Vec<_>>()),
        }
    });
    op
}

fn reduction(g: &mut Generator, kind: OpKind) -> (AtomicKind, Type) {
    use AtomicKind::*;
    let element = g.draw_element(Class::Sized);
    match (g.reduction_kind(element), kind) {
        // MLIR 22's verifier does not take these in `affine.parallel` on signless types.
        (MaxS | MinS | MaxU | MinU | XOrI, OpKind::AffineParallel) => (AddI, element),
        (MaxNumF | MinNumF, OpKind::AffineParallel) => (AddF, element),
        (drawn, _) => (drawn, element),
    }
}

fn whole_nest(g: &mut Generator, kind: OpKind) -> Option<OpId> {
    let nest = Nest::draw(g, kind)?;
    let count = if kind != OpKind::ScfForall && g.wants(|odds| odds.reduction) { g.pick(&[1, 1, 2]) } else { 0 };
    let reductions: Vec<_> = (0..count).map(|_| reduction(g, kind)).collect();
    let op = level(g, kind, nest, &reductions);
    offer_all(g, op).map(|()| op)
}

pub(super) fn nest(g: &mut Generator, kind: OpKind) -> Option<()> {
    whole_nest(g, kind).map(drop)
}

pub(super) fn forall(g: &mut Generator) -> Option<()> {
    if g.wants(|odds| odds.carried_tensor) { forall_on_tensors(g) } else { nest(g, OpKind::ScfForall) }
}

/// An OpenMP loop, as the conversion of an `scf.parallel` gives it.
pub(super) fn openmp(g: &mut Generator, _: OpKind) -> Option<()> {
    (g.scope.depth == 0).then_some(())?;
    let op = whole_nest(g, OpKind::ScfParallel)?;
    g.to_convert.push(op);
    Some(())
}

/// An `scf.forall` in which each iteration writes one tile of each shared tensor.
pub(super) fn forall_on_tensors(g: &mut Generator) -> Option<()> {
    (g.has_tensors() && g.loops.len() < 2 && !g.scope.has_only_scalars).then_some(())?;
    let rank = g.pick(&[1, 1, 2]);
    let mut dimension = |_| {
        let (tile, step) = (g.pick(&[1, 2, 3]), if g.wants(|odds| odds.step) { 2 } else { 1 });
        let trips = if g.wants(|odds| odds.short_loop) { g.pick(&[1, 1, 0]) } else { g.between(2, 4) };
        let lower = if g.wants(|odds| odds.shifted_bound) { 1 } else { 0 };
        (
            bounds::constant_bounds(lower, lower + trips * step, step),
            (tile, (lower + trips.max(1) * step) * tile + g.between(0, 1)),
        )
    };
    let (dimensions, (tile, sizes)): (Vec<Bounds>, (Vec<i64>, Vec<i64>)) = (0..rank).map(&mut dimension).unzip();
    let (shape, element): (Shape, _) = (sizes.into_iter().map(Size::fixed).collect(), g.draw_element(Class::Storable));
    let count = g.pick(&[1, 2, 2]);
    let output = |_| {
        let tensor = g.operand(Container::Tensor.with(&shape, element), &shape);
        if g.wants(|odds| odds.dynamic_shape) { super::reshapes::opened(g, tensor) } else { tensor }
    };
    let outputs: Vec<ValueId> = (0..count).map(output).collect();
    let outputs = &outputs[..];
    let op = forall_op(g, &dimensions, outputs);
    let arguments = g.arguments(g.body(op)).to_vec();
    let (variables, shared) = arguments.split_at(rank);
    enter(g, op, &dimensions, |g| {
        let offset = |(&variable, &size)| g.mixed_index(&Index::default().with(variable, size));
        let offsets = variables.iter().zip(&tile).map(offset).collect();
        let slice = Slice {
            offsets,
            sizes: tile.iter().copied().map(Mixed::Static).collect(),
            strides: vec![Mixed::Static(1); rank],
        };
        let tile_type = Type::tensor(&tile, element);
        let mut compute = |(&own, &init): (&ValueId, &ValueId)| {
            let source = g.pick(&[own, own, init]);
            let old = g.value(slice.state(OpKind::TensorExtractSlice, &[source]).result(tile_type));
            updates::updated(g, old)
        };
        let tiles: Vec<ValueId> = shared.iter().zip(outputs).map(&mut compute).collect();
        g.end_block(&tiles);
        let terminator = g.scf_in_parallel();
        let inserts = g.body(terminator);
        for at in order(g, tiles.len(), 60) {
            g.at_end(inserts).build(slice.state(OpKind::TensorParallelInsertSlice, &[tiles[at], shared[at]]));
        }
    });
    carried::shape_results(g, g.results(op).to_vec(), outputs);
    offer_all(g, op)
}
