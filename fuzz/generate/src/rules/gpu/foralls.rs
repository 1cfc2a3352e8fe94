//! Mapped `scf.forall` loops that pass values between threads, and the transform scripts that map them with upstream MLIR.
//!
//! After upstream's mapping, every thread runs the code outside the thread loops, and upstream does not check that this
//! is safe. So a program for it has only code there that may run repeatedly. Its block and grid sizes may still be ones
//! that the mapping should refuse.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::dialect::arith::IntPredicate;
use loopcheck_ir::dialect::gpu::{Dimension, GpuId};
use loopcheck_ir::{OpKind, Type};

use super::mappings::{MAX_ITERATIONS, MappedLoop, enter_linear};
use crate::Choices;
use crate::builder::{Claims, Effect, Generator, Index, Kernel, Storage};
use crate::range::Size;
use crate::rules::carried::{Carried, innermost_body};

const TO_BLOCKS: &str = "gpu-map-forall-to-blocks";
const TO_THREADS: &str = "gpu-map-nested-forall-to-threads";
const HANDLES: &str = "(!transform.any_op) -> !transform.any_op";

/// The thread block that the loops must fit.
#[derive(Clone, Copy)]
struct Block {
    sizes: [i64; 3],
    warp_size: i64,
    /// Whether the mapping will let all threads run the code outside thread loops, without a guard.
    is_replicated: bool,
    has_masks: bool,
}

fn given_sizes(g: &Generator, pass: &str, option: &str) -> Option<[i64; 3]> {
    let sizes: [i64; 3] = g.steps.iter().find(|step| step.name() == pass)?.list(option).try_into().ok()?;
    sizes.iter().all(|size| (1..=1024).contains(size)).then_some(sizes)
}

impl Block {
    fn draw(g: &mut Generator) -> Self {
        let step = g.steps.iter().find(|step| step.name() == TO_THREADS);
        let warp_size = step.and_then(|step| step.int("warp-size")).unwrap_or_else(|| g.pick(&[32, 32, 4, 8]));
        let sizes = given_sizes(g, TO_THREADS, "block-dims").unwrap_or_else(|| {
            let x = if g.chance(50) { warp_size * g.pick(&[1, 2, 2, 3, 4]) } else { g.pick(&[4, 2, 3, 5, 8, 33]) };
            if x > 64 { [x, 1, 1] } else { [x, g.pick(&[1, 1, 2, 3]), g.pick(&[1, 1, 1, 2])] }
        });
        Self { sizes, warp_size, is_replicated: g.wants_script || g.legal_only, has_masks: g.is_recent() }
    }

    fn threads(self) -> i64 {
        self.sizes.iter().product()
    }

    /// A loop that fits the block, with `unit` threads for each iteration and at most `limit` iterations.
    fn fitting_loop(self, choices: &mut Choices, level: &str, unit: i64, limit: i64) -> MappedLoop {
        let [x, y, z] = self.sizes;
        if x % unit == 0 && !choices.chance(45) {
            return MappedLoop::along_axes(choices, level, [x / unit, y, z], limit);
        }
        MappedLoop::linear(
            choices,
            level,
            (self.threads() / unit).min(limit),
            3,
            self.has_masks && self.threads() <= 64 * unit,
        )
    }
}

/// Builds a mapped `scf.forall`. With `is_replicated`, several threads will run each iteration.
fn forall(g: &mut Generator, mapped: &MappedLoop, is_replicated: bool, body: impl FnOnce(&mut Generator)) {
    let all = |value| vec![Mixed::Static(value); mapped.trips.len()];
    let upper: Vec<_> = mapped.trips.iter().copied().map(Mixed::Static).collect();
    let op = g.scf_forall(&all(0), &upper, &all(1), &[]);
    g.set_attr(op.0, "mapping", mapped.attr.clone());
    let ids: Vec<_> = op.ivs(g).iter().copied().zip(mapped.trips.iter().copied()).collect();
    g.inside(g.body(op.0), |g| {
        enter_linear(g, &ids, Claims::replicated(is_replicated));
        body(g);
        g.end_block(&[]);
        g.scf_in_parallel();
    });
}

fn work_loop(g: &mut Generator, mapped: &MappedLoop, is_replicated: bool) {
    forall(g, mapped, is_replicated, |g| drop(innermost_body(g, &Carried::default())));
}

/// Builds one or two lane loops in a loop over warps. The second may read what the first wrote in the same warp.
fn lane_loops_in_warp_loop(g: &mut Generator, block: Block) {
    let too_many = block.threads() > block.warp_size + 2 && g.chance(8);
    let lanes = (block.warp_size + 2 * i64::from(too_many)).min(MAX_ITERATIONS);
    let warps = block.fitting_loop(g.choices, "warp", block.warp_size, (MAX_ITERATIONS / lanes).max(1));
    forall(g, &warps, false, |g| {
        for _ in 0..g.pick(&[1, 1, 1, 1, 2]) {
            let mapped = MappedLoop::linear(g.choices, "lane", lanes, 2, false);
            work_loop(g, &mapped, false);
        }
    });
}

/// Allocates a buffer inside the block, and fills it in one loop for the next to read.
fn block_local_buffer(g: &mut Generator, block: Block) {
    let mapped = block.fitting_loop(g.choices, "thread", 1, MAX_ITERATIONS);
    let (shape, storage) = ([Size::fixed(mapped.iterations())], g.pick(&[Storage::Stack, Storage::Heap]));
    let buffer = g.allocate(Type::memref(&[mapped.iterations()], g.element), &shape, storage);
    forall(g, &mapped, false, |g| {
        let (value, own) = (g.expression(g.element), [Index::of(g.loops[g.loops.len() - 1].variable)]);
        g.claim(buffer, &own, &[], Effect::Write);
        g.store_to(value, buffer, &own);
    });
    let readers = block.fitting_loop(g.choices, "thread", 1, MAX_ITERATIONS);
    forall(g, &readers, false, |g| {
        let other = Index::of(g.loops[g.loops.len() - 1].variable).plus(1);
        let other = g.index_value(&other.scaled(loopcheck_ir::AffineOp::Mod, Mixed::Static(mapped.iterations())));
        let value = g.load(buffer, &[other]);
        g.offer(value);
    });
    if storage == Storage::Heap {
        g.simple(OpKind::MemRefDealloc, &[buffer]);
    }
}

/// Puts further phases into an `scf.for` or `scf.if` that all threads of a block take alike.
fn nested_phases(g: &mut Generator, block: Block, is_loop: bool) {
    let extent = g.symbol(Type::Index, [2, 3, if block.is_replicated { 2 } else { 0 }]);
    let [zero, one] = [0, 1].map(|constant| g.index(constant));
    let op = if is_loop {
        g.scf_for(zero, extent, one, &[]).0
    } else {
        let number = g.any_variable().unwrap_or(extent);
        let is_first = g.cmpi(IntPredicate::Ult, number, one);
        g.scf_if(is_first, &[], false)
    };
    g.inside(g.body(op), |g| {
        (0..g.between(1, 2)).for_each(|_| phase(g, block, false));
        g.terminate(OpKind::ScfYield, &[]);
    });
}

/// Adds one phase to the work of a block.
fn phase(g: &mut Generator, block: Block, may_nest: bool) {
    let (warps, guarded, nests) =
        (block.threads() / block.warp_size, u8::from(!block.is_replicated), u8::from(may_nest));
    let has = |count: i64| u8::from(warps >= count);
    // MLIR 19 has no lanes and no masks.
    let lanes = u8::from(g.is_recent());
    let mapped = match g.choices.weighted(&[
        12,
        has(1),
        has(4),
        lanes,
        5 * has(1) * lanes,
        2 * guarded,
        2 * guarded,
        2 * nests,
        nests,
    ]) {
        0 => {
            let mapped = block.fitting_loop(g.choices, "thread", 1, MAX_ITERATIONS);
            return work_loop(g, &mapped, false);
        }
        1 => block.fitting_loop(g.choices, "warp", block.warp_size, MAX_ITERATIONS),
        2 => block.fitting_loop(g.choices, "warpgroup", 4 * block.warp_size, MAX_ITERATIONS),
        3 => MappedLoop::linear(g.choices, "lane", block.warp_size.min(block.threads()), 2, false),
        4 => return lane_loops_in_warp_loop(g, block),
        5 => return block_local_buffer(g, block),
        6 => return g.statement(),
        which => return nested_phases(g, block, which == 7),
    };
    work_loop(g, &mapped, block.is_replicated);
}

fn phases(g: &mut Generator, block: Block) {
    (0..g.pick(&[1, 2, 2, 3])).for_each(|_| phase(g, block, true));
}

/// Puts `body` in a `gpu.launch` with one thread per block, which is what upstream's mappings expect as input.
fn in_single_launch(g: &mut Generator, blocks: i64, body: impl FnOnce(&mut Generator)) {
    let [count, one] = [blocks, 1].map(|size| g.index(size));
    let launch = g.gpu_launch([count, one, one], [one; 3]);
    g.inside(g.body(launch.0), |g| {
        if blocks > 1 {
            enter_linear(g, &[(g.arguments(g.body(launch.0))[0], blocks)], Claims::default());
        }
        body(g);
        g.terminate(OpKind::GpuTerminator, &[]);
    });
}

/// Draws a loop over blocks, and the grid size to pass to the mapping, if any.
fn draw_grid(g: &mut Generator, max_rank: i64, limit: i64) -> (MappedLoop, Option<[i64; 3]>) {
    let drawn = [g.between(1, 4), g.pick(&[1, 2, 3]), g.pick(&[1, 1, 2])];
    let grid = given_sizes(g, TO_BLOCKS, "grid-dims").or(g.chance(50).then_some(drawn));
    let mapped = match g.chance(40) {
        true => MappedLoop::linear(
            g.choices,
            "block",
            grid.map_or(limit, |it| it.iter().product()).min(limit),
            max_rank,
            false,
        ),
        false => MappedLoop::along_axes(g.choices, "block", grid.unwrap_or(drawn), limit),
    };
    (mapped, grid)
}

/// A script that maps to blocks. The mapping op consumes its handle, so it gets a new one instead of `%function`.
fn blocks_script(grid: Option<[i64; 3]>, has_launch: bool) -> String {
    let (target, flag) = if has_launch { ("gpu.launch", "") } else { ("func.func", " generate_gpu_launch") };
    let grid = grid.map_or_else(String::new, |grid| format!(" grid_dims = {grid:?}"));
    format!(
        "%target = transform.structured.match ops{{[\"{target}\"]}} in %function : {HANDLES}\n\
         %launch = transform.gpu.map_forall_to_blocks %target{flag}{grid} : {HANDLES}\n"
    )
}

fn blocks(g: &mut Generator) -> String {
    let (mapped, grid) = draw_grid(g, 5, 12);
    let has_launch = grid.is_some() && g.chance(30);
    let body = |g: &mut Generator| {
        if has_launch && g.chance(50) {
            let dimension = g.pick(Dimension::ALL);
            let size = g.gpu_id(GpuId::BlockDim, dimension);
            g.offer(size);
        }
        innermost_body(g, &Carried::default());
    };
    if has_launch {
        in_single_launch(g, 1, |g| forall(g, &mapped, false, body))
    } else {
        forall(g, &mapped, false, body)
    }
    blocks_script(grid, has_launch)
}

fn blocks_of_threads(g: &mut Generator) -> String {
    let (block, (mapped, grid)) = (Block::draw(g), draw_grid(g, 2, 4));
    let (Block { sizes, warp_size, .. }, is_single) = (block, block.is_replicated && g.chance(30));
    forall(g, &mapped, false, |g| if is_single { phase(g, block, false) } else { phases(g, block) });
    // A single phase needs no barrier, unless it has two lane loops. With the block loop and the warp loop, that makes
    // four loops.
    let needs_sync = !is_single || g.find_all(g.entry.0, |op| g.kind(op) == OpKind::ScfForall).len() > 3;
    format!(
        "{}%mapped = transform.gpu.map_nested_forall_to_threads %launch block_dims = {sizes:?} \
         sync_after_distribute = {needs_sync} warp_size = {warp_size} : {HANDLES}\n",
        blocks_script(grid, false)
    )
}

/// `None` if the profile wants no mapped loops here.
pub(crate) fn mapped_foralls(g: &mut Generator) -> Option<()> {
    let wanted = [g.wants(|odds| odds.mapped_blocks), g.wants(|odds| odds.mapped_threads)];
    (g.scope.depth == 0 && wanted.contains(&true)).then_some(())?;
    g.scope.kernel = Some(Kernel { thread: None, grid: [1; 3], block: [1; 3] });
    let script = match wanted {
        [true, false] => Some(blocks(g)),
        [true, true] => Some(blocks_of_threads(g)),
        _ => {
            let (block, blocks) = (Block::draw(g), g.between(0, 3));
            if blocks == 0 && g.chance(40) {
                phases(g, block)
            } else {
                in_single_launch(g, blocks.max(1), |g| phases(g, block))
            }
            None
        }
    };
    (g.scope.kernel, g.script) = (None, script.filter(|_| g.wants_script));
    Some(())
}
