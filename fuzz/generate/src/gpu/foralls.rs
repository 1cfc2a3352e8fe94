//! Generates mapped `scf.forall` loops that pass values between threads, and transform scripts that map them with
//! upstream MLIR.
//!
//! After upstream's mapping, every thread runs the code outside the thread loops, and upstream does not check that this
//! is safe. So a program for it has only code there that may run repeatedly. Its block and grid sizes may still be ones
//! that the mapping should refuse.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::dialect::arith::IntBinary;
use loopcheck_ir::dialect::gpu::{Dimension, GpuId};
use loopcheck_ir::{OpKind, Type, ValueId};
use loopcheck_transforms::Step;

use super::mappings::{MAX_ITERATIONS, MappedLoop};
use super::writer::{Row, Writer};
use super::{TO_BLOCKS, TO_THREADS};
use crate::{Choices, Generated, Request};

const MAX_BLOCKS: i64 = 12;
const HANDLES: &str = "(!transform.any_op) -> !transform.any_op";

/// The thread block that the loops must fit.
#[derive(Clone, Copy)]
struct Block {
    sizes: [i64; 3],
    warp_size: i64,
    /// Whether the mapping will let all threads run the code outside thread loops, without a guard.
    is_replicated: bool,
}

fn given_sizes(steps: &[Step], pass: &str, option: &str) -> Option<[i64; 3]> {
    let sizes: [i64; 3] = steps.iter().find(|step| step.name() == pass)?.list(option).try_into().ok()?;
    sizes.iter().all(|&size| size <= 1024).then_some(sizes)
}

impl Block {
    fn draw(request: &mut Request) -> Self {
        let step = request.steps.iter().find(|step| step.name() == TO_THREADS);
        let choices = &mut *request.choices;
        let warp_size = step.and_then(|step| step.int("warp-size")).unwrap_or_else(|| choices.pick(&[32, 32, 4, 8]));
        let sizes = given_sizes(request.steps, TO_THREADS, "block-dims").unwrap_or_else(|| {
            let x = if choices.chance(50) {
                warp_size * choices.pick(&[1, 2, 2, 3, 4])
            } else {
                choices.pick(&[4, 2, 3, 5, 8, 33])
            };
            if x > 64 { [x, 1, 1] } else { [x, choices.pick(&[1, 1, 2, 3]), choices.pick(&[1, 1, 1, 2])] }
        });
        Self { sizes, warp_size, is_replicated: request.wants_script || request.legal_only }
    }

    fn threads(self) -> i64 {
        self.sizes.iter().product()
    }

    fn row_length(self) -> i64 {
        self.threads().min(MAX_ITERATIONS)
    }

    /// A loop that fits the block, with `unit` threads for each iteration and at most `limit` iterations.
    fn fitting_loop(self, choices: &mut Choices, level: &str, unit: i64, limit: i64) -> MappedLoop {
        let [x, y, z] = self.sizes;
        if x % unit == 0 && !choices.chance(45) {
            return MappedLoop::along_axes(choices, level, [x / unit, y, z], limit);
        }
        MappedLoop::linear(choices, level, (self.threads() / unit).min(limit), 3, self.threads() <= 64 * unit)
    }
}

impl Writer<'_, '_> {
    /// Builds an `scf.forall`. `body` gets the linear index of the iteration.
    fn forall(&mut self, mapped: &MappedLoop, body: impl FnOnce(&mut Self, ValueId)) {
        let all = |value| vec![Mixed::Static(value); mapped.trips.len()];
        let upper: Vec<_> = mapped.trips.iter().copied().map(Mixed::Static).collect();
        let forall = self.builder.scf_forall(&all(0), &upper, &all(1), &[]);
        self.builder.set_attr(forall.0, "mapping", mapped.attr.clone());
        let ivs = forall.ivs(&self.builder).to_vec();
        self.inside(self.builder.body(forall.0), |this| {
            let number = this.linearize(ivs.into_iter().zip(mapped.trips.iter().copied()));
            body(this, number);
            this.builder.scf_in_parallel();
        });
    }

    /// Stores to element `own` of row `written`. With `may_repeat`, the value does not depend on that element, so that
    /// running the update twice gives the same result.
    fn update(&mut self, written: usize, own: ValueId, may_repeat: bool) {
        let loaded = self.load_from_other_row(written, own);
        let other = if may_repeat || self.choices.chance(25) {
            self.index_as_element(own)
        } else {
            self.load(self.rows[written], own)
        };
        let value = self.combine(loaded, other);
        self.store(value, self.rows[written], own);
    }

    /// The index of a random row that has at least `length` elements.
    fn pick_row(&mut self, length: i64) -> usize {
        let fitting_loop: Vec<_> = (0..self.rows.len()).filter(|&number| self.rows[number].length >= length).collect();
        self.choices.pick(&fitting_loop)
    }

    fn update_loop(&mut self, mapped: &MappedLoop, may_repeat: bool) {
        let written = self.pick_row(mapped.iterations());
        self.forall(mapped, |this, own| this.update(written, own, may_repeat));
    }

    /// Builds one or two lane loops in a loop over warps. The second reads what the first wrote in the same warp.
    fn lane_loops_in_warp_loop(&mut self, block: Block) {
        let too_many = block.threads() > block.warp_size + 2 && self.choices.chance(8);
        let lanes = (block.warp_size + 2 * i64::from(too_many)).min(block.row_length());
        let warps = block.fitting_loop(self.choices, "warp", block.warp_size, block.row_length() / lanes);
        let (written, has_second_loop) = (self.pick_row(warps.iterations() * lanes), self.choices.chance(20));
        let [first, second] = [(); 2].map(|()| MappedLoop::linear(self.choices, "lane", lanes, 2, false));
        self.forall(&warps, |this, warp| {
            let start = this.binary_with_constant(IntBinary::MulI, warp, lanes);
            let (source, target) = (this.rows[written], this.rows[(written + 1) % 3]);
            if has_second_loop {
                // The first loop must not read the row that the second writes, because other warps may be writing it.
                this.rows.retain(|row| row.memref != target.memref);
            }
            let written = this.rows.iter().position(|row| row.memref == source.memref).expect("a row that was kept");
            this.forall(&first, |this, lane| {
                let own = this.builder.binary(IntBinary::AddI, start, lane);
                this.update(written, own, false);
            });
            if has_second_loop {
                this.forall(&second, |this, lane| {
                    let other = this.other_position(lane, lanes);
                    let [own, other] = [lane, other].map(|lane| this.builder.binary(IntBinary::AddI, start, lane));
                    let value = this.load(source, other);
                    this.store(value, target, own);
                });
            }
        });
    }

    /// Allocates a buffer inside the block, fills it in one loop and reads it in another.
    fn block_local_buffer(&mut self, block: Block) {
        let mapped = block.fitting_loop(self.choices, "thread", 1, MAX_ITERATIONS);
        let kind = self.choices.pick(&[OpKind::MemRefAlloca, OpKind::MemRefAlloc]);
        let memref = self.builder.alloc(kind, Type::memref(&[mapped.iterations()], self.element), &[]);
        self.rows.push(Row { memref, block: None, length: mapped.iterations() });
        let tile = self.rows.len() - 1;
        self.forall(&mapped, |this, own| this.update(tile, own, true));
        let readers = block.fitting_loop(self.choices, "thread", 1, MAX_ITERATIONS);
        let written = self.choices.below(3);
        self.forall(&readers, |this, own| {
            let other = this.other_position(own, mapped.iterations());
            let value = this.load(this.rows[tile], other);
            this.store(value, this.rows[written], own);
        });
        if kind == OpKind::MemRefAlloc {
            self.builder.simple(OpKind::MemRefDealloc, &[memref]);
            self.rows.pop();
        }
    }

    /// Adds one random step to the work of the block with the index `number`. With `may_nest`, the step may be an
    /// `scf.for` or `scf.if` around further steps.
    fn step(&mut self, block: Block, number: ValueId, may_nest: bool) {
        let (warps, guarded) = (block.threads() / block.warp_size, u8::from(!block.is_replicated));
        let has = |count: i64| u8::from(warps >= count);
        let nests = u8::from(may_nest);
        match self.choices.weighted(&[10, 2, 5 * has(1), has(1), has(4), 1, 2 * guarded, 2 * guarded, 2 * nests, nests])
        {
            0 => {
                let mapped = block.fitting_loop(self.choices, "thread", 1, MAX_ITERATIONS);
                self.update_loop(&mapped, false);
            }
            1 => {
                let (mapped, cell) =
                    (block.fitting_loop(self.choices, "thread", 1, MAX_ITERATIONS), self.accumulator_index());
                self.forall(&mapped, |this, own| {
                    let value = this.load_from_other_row(0, own);
                    this.atomic_update(value, cell);
                });
            }
            2 => self.lane_loops_in_warp_loop(block),
            kind @ 3..=5 => {
                let mapped = match kind {
                    3 => block.fitting_loop(self.choices, "warp", block.warp_size, MAX_ITERATIONS),
                    4 => block.fitting_loop(self.choices, "warpgroup", 4 * block.warp_size, MAX_ITERATIONS),
                    _ => MappedLoop::linear(self.choices, "lane", block.warp_size.min(block.threads()), 2, false),
                };
                self.update_loop(&mapped, block.is_replicated);
            }
            6 => self.block_local_buffer(block),
            7 => {
                let (written, own) = (self.pick_row(1), self.builder.const_index(0));
                let loaded = self.load_from_other_row(written, own);
                self.scalars.push(loaded);
                if self.choices.chance(60) {
                    self.update(written, own, false);
                }
            }
            kind => {
                let around = if kind == 8 {
                    let [zero, one] = [0, 1].map(|constant| self.builder.const_index(constant));
                    self.builder.scf_for(zero, self.extent, one, &[]).0
                } else {
                    let is_first = self.is_below(number, 1);
                    self.builder.scf_if(is_first, &[], false)
                };
                self.fill_region(around, 0, |this| {
                    (0..this.choices.between(1, 2)).for_each(|_| this.step(block, number, false));
                    Vec::new()
                });
            }
        }
    }

    fn steps(&mut self, block: Block, number: ValueId) {
        self.enter_block(number);
        (0..self.choices.pick(&[1, 2, 2, 3])).for_each(|_| self.step(block, number, true));
    }

    /// Puts `body` in a `gpu.launch` with one thread per block, which is what upstream's mappings expect as input.
    fn in_single_launch(&mut self, blocks: i64, body: impl FnOnce(&mut Self, ValueId)) {
        let [blocks, one] = [blocks, 1].map(|size| self.builder.const_index(size));
        let launch = self.builder.gpu_launch([blocks, one, one], [one; 3]);
        let inside = self.builder.body(launch.0);
        self.inside(inside, |this| {
            body(this, this.builder.arguments(inside)[0]);
            this.builder.simple(OpKind::GpuTerminator, &[]);
        });
    }
}

/// Draws a loop over blocks, and the grid size to pass to the mapping, if any.
fn draw_grid(request: &mut Request, max_rank: i64, limit: i64) -> (MappedLoop, Option<[i64; 3]>) {
    let choices = &mut *request.choices;
    let drawn = [choices.between(1, 4), choices.pick(&[1, 2, 3]), choices.pick(&[1, 1, 2])];
    let grid = given_sizes(request.steps, TO_BLOCKS, "grid-dims").or(choices.chance(50).then_some(drawn));
    let mapped = if choices.chance(40) {
        MappedLoop::linear(
            choices,
            "block",
            grid.map_or(limit, |grid| grid.iter().product()).min(limit),
            max_rank,
            false,
        )
    } else {
        MappedLoop::along_axes(choices, "block", grid.unwrap_or(drawn), limit)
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

pub(super) fn blocks(mut request: Request) -> Generated {
    let (mapped, grid) = draw_grid(&mut request, 5, MAX_BLOCKS);
    let has_launch = grid.is_some() && request.choices.chance(30);
    let script = request.wants_script.then(|| blocks_script(grid, has_launch));
    let mut writer = Writer::new(request.module, request.choices, request.name, mapped.iterations(), 1);
    let body = |this: &mut Writer, number| {
        this.enter_block(number);
        let mut own = this.builder.const_index(0);
        if has_launch && this.choices.chance(50) {
            own = this.builder.gpu_id(GpuId::BlockDim, this.choices.pick(Dimension::ALL));
        }
        this.update(0, own, false);
    };
    if has_launch {
        writer.in_single_launch(1, |this, _| this.forall(&mapped, body));
    } else {
        writer.forall(&mapped, body);
    }
    writer.finish(&[0], script)
}

pub(super) fn blocks_of_threads(mut request: Request) -> Generated {
    let block = Block::draw(&mut request);
    let (mapped, grid) = draw_grid(&mut request, 2, 4);
    let Block { sizes, warp_size, .. } = block;
    let mut writer =
        Writer::new(request.module, request.choices, request.name, mapped.iterations(), block.row_length());
    let mut needs_sync = true;
    writer.forall(&mapped, |this, number| {
        // A single step needs no barrier, unless it has two lane loops. With the block loop and the warp loop, that
        // makes four loops.
        if block.is_replicated && this.choices.chance(30) {
            this.enter_block(number);
            this.step(block, number, false);
            let loops = this.builder.find_all(this.entry.0, |op| this.builder.kind(op) == OpKind::ScfForall);
            needs_sync = loops.len() > 3;
        } else {
            this.steps(block, number);
        }
    });
    let script = request.wants_script.then(|| {
        format!(
            "{}%mapped = transform.gpu.map_nested_forall_to_threads %launch block_dims = {sizes:?} \
             sync_after_distribute = {needs_sync} warp_size = {warp_size} : {HANDLES}\n",
            blocks_script(grid, false)
        )
    });
    writer.finish(&[2, 3], script)
}

pub(super) fn threads(mut request: Request) -> Generated {
    let (block, blocks) = (Block::draw(&mut request), request.choices.between(1, 3));
    let mut writer = Writer::new(request.module, request.choices, request.name, blocks, block.row_length());
    if writer.choices.chance(10) {
        let number = writer.builder.const_index(0);
        writer.steps(block, number);
    } else {
        writer.in_single_launch(blocks, |this, number| this.steps(block, number));
    }
    writer.finish(&[2, 0], None)
}
