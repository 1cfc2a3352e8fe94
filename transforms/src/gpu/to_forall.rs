//! Tiles a nest of `scf.parallel` into a forall over blocks and a forall over threads.
//!
//! Mapped loops need constant trip counts. If the number of tiles is not a constant, or is too large for a grid, a
//! fixed number of blocks share the tiles in a grid-stride loop. A reduction becomes an atomic update of one cell by
//! every thread, which the mapping to threads later turns into a `gpu.all_reduce` and one update per block.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::dialect::arith::{AtomicKind, Cast, IntBinary, IntPredicate};
use loopcheck_ir::dialect::scf::ScfParallel;
use loopcheck_ir::{Builder, Mapping, Module, OpId, OpKind, OpState, Point, Type, ValueId};

use super::kernel::{LaunchLevel, build_if, product, require_launchable};
use super::mapping::{Level, MAX_LINEAR_IDS, by_constant};
use crate::loops::{is_pure, pure_slice, statements};
use crate::pass::Context;
use crate::reduction::identity;
use crate::{Analysis, Plan, Refusal};

/// The number of blocks along a dimension whose trip count is known only at run time.
const GRID_STRIDE_BLOCKS: i64 = 4;

#[derive(Debug)]
struct Dimension {
    iv: ValueId,
    /// Lower bound, upper bound and step.
    bounds: [ValueId; 3],
    trips: Option<i64>,
    tile: i64,
}

#[derive(Debug)]
pub struct ForallTiling {
    nest: Vec<ScfParallel>,
    /// The ops inside the nest that compute the bounds of its inner loops.
    bound_ops: Vec<OpId>,
    dimensions: Vec<Dimension>,
    reductions: Vec<AtomicKind>,
}

/// Whether `op` can be hoisted to a place where it may run although the original program would not have run it.
fn is_speculatable(module: &Module, op: OpId) -> bool {
    match module.kind(op) {
        OpKind::IntBinary(binary) => {
            !binary.may_trap() || module.constant_int(module.operands(op)[1]).is_some_and(|it| it > 0)
        }
        kind => kind == OpKind::Constant,
    }
}

/// Returns the inner loop if it is the only op in `outer` that is not pure, and if its bounds can be computed before
/// `root`. The ops that compute them are added to `bound_ops`.
fn inner_loop(module: &Module, root: OpId, outer: ScfParallel, bound_ops: &mut Vec<OpId>) -> Option<ScfParallel> {
    let mut impure = statements(module, module.body(outer.0)).into_iter().filter(|&op| !is_pure(module, op));
    let inner = ScfParallel::of(module, impure.next().filter(|_| impure.next().is_none())?)?;
    let mut slice = bound_ops.clone();
    let fits = module.results(outer.0).is_empty()
        && module.results(inner.0).is_empty()
        && inner.steps(module).iter().all(|&step| module.constant_int(step).is_some())
        && module.operands(inner.0).iter().all(|&bound| pure_slice(module, root, bound, &|_| false, &mut slice))
        && slice.iter().all(|&op| is_speculatable(module, op));
    fits.then(|| *bound_ops = slice).map(|()| inner)
}

fn reduction_kind(module: &Module, reduce: OpId, position: usize) -> Result<AtomicKind, Refusal> {
    let (block, ty) =
        (module.blocks(module.regions(reduce)[position])[0], module.type_of(module.operands(reduce)[position]));
    let recognised = || {
        let (&[op, end], &[a, b]) = (&module.ops(block).collect::<Vec<_>>()[..], module.arguments(block)) else {
            return None;
        };
        let combines = module.operands(end) == module.results(op)
            && [[a, b], [b, a]].iter().any(|pair| pair == module.operands(op));
        AtomicKind::of_combiner(module.kind(op))
            .filter(|&kind| combines && ty.is_scalar() && identity(kind, ty).is_some())
    };
    recognised().ok_or_else(|| Refusal::unsuitable(module, reduce, "has a combiner that no atomic update has"))
}

/// Checks tiling the nest at `root` by `tile_sizes`, outermost first.
///
/// ```
/// # use loopcheck_ir::{OpKind, dialect::scf::ScfParallel};
/// # use loopcheck_transforms::{Analysis, Plan, gpu::to_forall};
/// let mut module = loopcheck_ir::parse(
///     "func.func @f(%A: memref<?xf32>, %x: f32, %from: index, %to: index, %step: index) {
///        scf.parallel (%i) = (%from) to (%to) step (%step) {
///          memref.store %x, %A[%i] : memref<?xf32>
///        }
///        return
///      }",
/// )?;
/// let root = ScfParallel(module.find_all(module.root(), |op| module.kind(op) == OpKind::ScfParallel)[0]);
/// to_forall::check(&module, &Analysis::new(&module), root, &[64]).unwrap().apply(&mut module);
/// assert_eq!(module.find_all(module.root(), |op| module.kind(op) == OpKind::ScfForall).len(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(
    module: &Module,
    analysis: &Analysis,
    root: ScfParallel,
    tile_sizes: &[i64],
) -> Result<ForallTiling, Refusal> {
    require_launchable(module, analysis, root.0)?;
    let is_unmappable = |op| matches!(module.kind(op), OpKind::ScfForall | OpKind::GpuBarrier);
    if let Some(op) = module.find_all(root.0, is_unmappable).pop() {
        return Err(Refusal::unsuitable(module, op, "cannot be inside a loop that is mapped to threads"));
    }
    let (mut nest, mut bound_ops, mut rank) = (vec![root], Vec::new(), root.ivs(module).len());
    while let Some(inner) =
        (rank < 3).then(|| inner_loop(module, root.0, nest[nest.len() - 1], &mut bound_ops)).flatten()
    {
        rank += inner.ivs(module).len();
        nest.push(inner);
    }
    if rank > MAX_LINEAR_IDS {
        return Err(Refusal::unsuitable(module, root.0, "has more dimensions than there are ids"));
    }
    let mut dimensions = Vec::new();
    for (it, axis) in nest.iter().flat_map(|&it| (0..it.ivs(module).len()).map(move |axis| (it, axis))) {
        let bounds = [it.lower_bounds(module), it.upper_bounds(module), it.steps(module)].map(|list| list[axis]);
        let trips = match bounds.map(|bound| module.constant_int(bound)) {
            [Some(lower), Some(upper), _] if upper <= lower => {
                return Err(Refusal::TooFewIterations { trips: 0, needed: 1 });
            }
            [Some(lower), Some(upper), Some(step @ 1..)] => {
                Some((upper.checked_sub(lower).ok_or(Refusal::Overflow)? - 1) / step + 1)
            }
            _ => None,
        };
        let tile = tile_sizes.get(dimensions.len()).map_or(1, |&size| size.min(trips.unwrap_or(size)));
        dimensions.push(Dimension { iv: it.ivs(module)[axis], bounds, trips, tile });
    }
    let tiles: Vec<_> = dimensions.iter().rev().map(|dimension| dimension.tile).collect();
    let block =
        if rank > 3 { [product(&tiles), 1, 1] } else { [0, 1, 2].map(|axis| tiles.get(axis).copied().unwrap_or(1)) };
    LaunchLevel::Block.check_sizes(module, root.0, &block)?;
    let reduce = module.last_op(module.body(root.0)).expect("a loop has a terminator");
    let reductions = (0..module.results(root.0).len()).map(|position| reduction_kind(module, reduce, position));
    Ok(ForallTiling { nest, bound_ops, dimensions, reductions: reductions.collect::<Result<_, _>>()? })
}

impl Dimension {
    fn tiles(&self) -> Option<i64> {
        self.trips.map(|trips| (trips - 1) / self.tile + 1)
    }

    /// Emits the trip count. The difference of the bounds is treated as unsigned, so it cannot overflow.
    fn trip_count(&self, builder: &mut Builder) -> ValueId {
        if let Some(trips) = self.trips {
            return builder.const_index(trips);
        }
        let [lower, upper, step] = self.bounds;
        let end = builder.binary(IntBinary::MaxSI, lower, upper);
        let span = builder.binary(IntBinary::SubI, end, lower);
        if builder.constant_int(step) == Some(1) { span } else { builder.binary(IntBinary::CeilDivUI, span, step) }
    }

    fn index_at(&self, builder: &mut Builder, mut point: ValueId) -> ValueId {
        let [lower, _, step] = self.bounds;
        if builder.constant_int(step) != Some(1) {
            point = builder.binary(IntBinary::MulI, point, step);
        }
        if builder.constant_int(lower) == Some(0) { point } else { builder.binary(IntBinary::AddI, lower, point) }
    }
}

/// Builds a mapped loop, moves the builder into it, and returns its induction variables.
fn enter_forall(builder: &mut Builder, level: Level, sizes: &[i64]) -> Vec<ValueId> {
    let upper: Vec<_> = sizes.iter().copied().map(Mixed::Static).collect();
    let forall =
        builder.scf_forall(&vec![Mixed::Static(0); sizes.len()], &upper, &vec![Mixed::Static(1); sizes.len()], &[]);
    builder.set_attr(forall.0, "mapping", level.row_major(sizes.len()));
    let body = builder.body(forall.0);
    builder.point = Point::Before(builder.at_end(body).scf_in_parallel());
    forall.ivs(builder).to_vec()
}

/// Returns the type in which a reduction is accumulated, since GPUs have only 32-bit and 64-bit atomics. Sign-extending
/// the operands does not change the low bits of any combiner's result.
fn atomic_type(ty: Type) -> Type {
    match ty.int_width() {
        Some(..=32) => Type::I32,
        Some(_) => Type::I64,
        None => ty,
    }
}

fn convert(builder: &mut Builder, value: ValueId, to: Type) -> ValueId {
    let from = builder.type_of(value);
    let cast = match (from, to) {
        _ if from == to => return value,
        (Type::Index, _) | (_, Type::Index) => Cast::IndexCast,
        _ if from.int_width() < to.int_width() => Cast::ExtSI,
        _ => Cast::TruncI,
    };
    builder.cast(cast, value, to)
}

impl ForallTiling {
    /// Builds the block and thread loops, and moves the builder into them. Returns the thread's iteration number in
    /// each dimension, and the condition that it is in bounds if some tile may be partial.
    fn enter_tiles(&self, builder: &mut Builder) -> (Vec<ValueId>, Option<ValueId>) {
        let max_blocks = 65535.min(1 << (30 / self.dimensions.len()));
        let blocks: Vec<_> =
            self.dimensions.iter().map(|it| it.tiles().unwrap_or(GRID_STRIDE_BLOCKS).min(max_blocks)).collect();
        let is_even = |it: &Dimension, blocks| it.trips == Some(it.tile * blocks);
        let trips: Vec<_> = self
            .dimensions
            .iter()
            .zip(&blocks)
            .map(|(it, &blocks)| (!is_even(it, blocks)).then(|| it.trip_count(builder)))
            .collect();
        let mut starts = enter_forall(builder, Level::Block, &blocks);
        for (axis, dimension) in self.dimensions.iter().enumerate() {
            starts[axis] = by_constant(builder, IntBinary::MulI, starts[axis], dimension.tile);
            if let Some(trips) = trips[axis].filter(|_| dimension.tiles() != Some(blocks[axis])) {
                let stride = builder.const_index(blocks[axis] * dimension.tile);
                let strided = builder.scf_for(starts[axis], trips, stride, &[]);
                let body = builder.body(strided.0);
                builder.point = Point::Before(builder.at_end(body).simple(OpKind::ScfYield, &[]));
                starts[axis] = strided.iv(builder);
            }
        }
        let threads =
            enter_forall(builder, Level::Thread, &self.dimensions.iter().map(|it| it.tile).collect::<Vec<_>>());
        let (mut points, mut in_bounds) = (Vec::new(), None);
        for (axis, dimension) in self.dimensions.iter().enumerate() {
            points.push(builder.binary(IntBinary::AddI, starts[axis], threads[axis]));
            if let Some(trips) = trips[axis].filter(|_| dimension.tile > 1) {
                let within = builder.cmpi(IntPredicate::Ult, points[axis], trips);
                in_bounds = Some(in_bounds.map_or(within, |so_far| builder.binary(IntBinary::AndI, so_far, within)));
            }
        }
        (points, in_bounds)
    }

    /// Moves the bodies of the nest to the builder's insertion point, and returns the iteration's contribution to each
    /// reduction.
    fn move_bodies(&self, builder: &mut Builder, points: &[ValueId]) -> Vec<ValueId> {
        for (dimension, &point) in self.dimensions.iter().zip(points) {
            let index = dimension.index_at(builder, point);
            builder.replace_all_uses(dimension.iv, index);
        }
        for inner in self.nest[1..].iter().rev() {
            let body = builder.body(inner.0);
            builder.move_body(body, Point::Before(inner.0));
            builder.erase(inner.0);
        }
        let (body, point) = (builder.body(self.nest[0].0), builder.point);
        builder.move_body(body, point);
        builder.operands(builder.last_op(body).expect("a loop has a terminator")).to_vec()
    }

    /// Like [`Self::move_bodies`], but under the condition `in_bounds`. A thread without an iteration contributes
    /// identities.
    fn move_guarded(&self, builder: &mut Builder, points: &[ValueId], in_bounds: ValueId) -> Vec<ValueId> {
        let types = builder.types_of(builder.results(self.nest[0].0));
        if types.is_empty() {
            let inside = build_if(builder, in_bounds);
            return self.move_bodies(&mut builder.at(inside), points);
        }
        let branch = builder.scf_if(in_bounds, &types, true);
        let [then, otherwise] = [0, 1].map(|region| builder.entry_block(branch, region).expect("built with both"));
        let values = self.move_bodies(&mut builder.at_end(then), points);
        builder.at_end(then).simple(OpKind::ScfYield, &values);
        let neutral =
            self.reductions.iter().zip(types).map(|(&kind, ty)| identity(kind, ty).expect("a checked reduction"));
        let values: Vec<_> = neutral.map(|value| builder.at_end(otherwise).constant(value)).collect();
        builder.at_end(otherwise).simple(OpKind::ScfYield, &values);
        builder.results(branch).to_vec()
    }
}

impl Plan for ForallTiling {
    fn apply(mut self, module: &mut Module) {
        let (root, mut hoisted) = (self.nest[0], Mapping::default());
        self.bound_ops.iter().for_each(|&op| _ = module.clone_op(op, Point::Before(root.0), &mut hoisted));
        self.dimensions.iter_mut().for_each(|it| it.bounds = it.bounds.map(|bound| hoisted.get(bound)));
        let inits = root.inits(module).to_vec();
        let builder = &mut Builder::before(module, root.0);
        let cell_for = |&init: &ValueId| {
            let ty = atomic_type(builder.type_of(init));
            let (cell, init) =
                (builder.alloc(OpKind::MemRefAlloc, Type::memref(&[], ty), &[]), convert(builder, init, ty));
            builder.store(init, cell, &[]);
            cell
        };
        let cells: Vec<_> = inits.iter().map(cell_for).collect();
        let (points, in_bounds) = self.enter_tiles(builder);
        let values = match in_bounds {
            Some(in_bounds) => self.move_guarded(builder, &points, in_bounds),
            None => self.move_bodies(builder, &points),
        };
        for ((value, &cell), kind) in values.into_iter().zip(&cells).zip(&self.reductions) {
            let ty = builder.type_of(cell).element();
            let value = convert(builder, value, ty);
            builder.build(
                OpState::new(OpKind::MemRefAtomicRmw).attr("kind", kind.attr()).operands(&[value, cell]).result(ty),
            );
        }
        builder.point = Point::Before(root.0);
        let result_from = |(cell, init): (ValueId, ValueId)| {
            let (total, ty) = (builder.load(cell, &[]), builder.type_of(init));
            builder.simple(OpKind::MemRefDealloc, &[cell]);
            convert(builder, total, ty)
        };
        let results: Vec<_> = cells.into_iter().zip(inits).map(result_from).collect();
        module.replace_op(root.0, &results);
    }
}

pub(crate) fn run(context: &mut Context) {
    let (module, sizes) = (&*context.module, context.step.list("tile-sizes"));
    let is_parallel = |op| module.kind(op) == OpKind::ScfParallel;
    for root in module.find_all(module.root(), |op| is_parallel(op) && !module.ancestors(op).any(is_parallel)) {
        context.attempt(root, |module, analysis| check(module, analysis, ScfParallel(root), &sizes));
    }
}
