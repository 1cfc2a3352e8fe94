//! Generates `gpu.launch` ops in which each thread passes one value through barriers, shuffles, reductions, calls and
//! branches.

use loopcheck_ir::dialect::arith::{Cast, IntBinary, IntPredicate};
use loopcheck_ir::dialect::gpu::{SUBGROUP_SIZE, ShuffleMode};
use loopcheck_ir::{Attr, MemRefType, OpKind, OpState, Type, ValueId};

use super::writer::{Row, Writer, reduction_kind};
use crate::{Generated, Request};

const LANES: i64 = SUBGROUP_SIZE as i64;

#[derive(Clone, Copy)]
struct Thread {
    id: ValueId,
    count: i64,
    tile: Row,
}

impl Writer<'_, '_> {
    /// Stores `value` in `row` and loads what another thread stored. The second barrier makes it safe to write `row`
    /// again.
    fn exchange_through_memory(&mut self, thread: Thread, value: ValueId, row: Row) -> ValueId {
        self.store(value, row, thread.id);
        self.builder.simple(OpKind::GpuBarrier, &[]);
        let other = self.other_position(thread.id, thread.count);
        let received = self.load(row, other);
        self.builder.simple(OpKind::GpuBarrier, &[]);
        received
    }

    /// Shuffles `value` within the subgroup. The width is computed, because the last subgroup may have fewer than 32
    /// lanes.
    fn shuffle(&mut self, thread: Thread, value: ValueId) -> ValueId {
        let first = self.binary_with_constant(IntBinary::AndI, thread.id, -LANES);
        let count = self.builder.const_index(thread.count);
        let rest = self.builder.binary(IntBinary::SubI, count, first);
        let width = self.binary_with_constant(IntBinary::MinUI, rest, LANES);
        let width = self.builder.cast(Cast::IndexCast, width, Type::I32);
        let offset = self.builder.const_int(self.choices.pick(&[1, 2, 3, 16]), Type::I32);
        let mode = Attr::Enum("gpu.shuffle_mode", self.choices.pick(ShuffleMode::ALL).name());
        let state = OpState::new(OpKind::GpuShuffle).attr("mode", mode).operands(&[value, offset, width]);
        let shuffle = self.builder.build(state.results(&[self.element, Type::I1]));
        let &[received, is_valid] = self.builder.results(shuffle) else { unreachable!("built with two") };
        self.builder.select(is_valid, received, value)
    }

    /// `op` is `gpu.all_reduce` or `gpu.subgroup_reduce`.
    fn reduce(&mut self, op: OpKind, value: ValueId) -> ValueId {
        let kind = reduction_kind(self.choices, self.element);
        let state = OpState::new(op)
            .operands(&[self.reduction_operand(value, kind)])
            .result(self.element)
            .attr("uniform", Attr::Unit);
        let keyword = Attr::Enum("gpu.all_reduce_op", kind.keyword().expect("a reduction"));
        let state = if op == OpKind::GpuSubgroupReduce {
            state.attr("op", keyword).attr("cluster_stride", Attr::int(1, Type::I32))
        } else if self.choices.chance(25) {
            let region = self.builder.region_with(&[self.element; 2]);
            let block = self.builder.blocks(region)[0];
            let (&[a, b], combiner) = (self.builder.arguments(block), kind.combiner()) else {
                unreachable!("built with two")
            };
            let combined = self.builder.at_end(block).binary(combiner.expect("a reduction"), a, b);
            self.builder.at_end(block).simple(OpKind::GpuYield, &[combined]);
            state.region(region)
        } else {
            state.attr("op", keyword).region(self.builder.new_region())
        };
        self.builder.value(state)
    }

    /// Gives the result of `then` in the threads whose id is below `limit`, and `value` in the others.
    fn if_thread_below(
        &mut self,
        thread: Thread,
        limit: i64,
        value: ValueId,
        then: impl FnOnce(&mut Self) -> ValueId,
    ) -> ValueId {
        let condition = self.is_below(thread.id, limit);
        let branch = self.builder.scf_if(condition, &[self.element], true);
        self.fill_region(branch, 0, |this| vec![then(this)]);
        self.fill_region(branch, 1, |_| vec![value]);
        self.builder.result(branch)
    }

    /// A loop of `cf` branches, with a trip count that differs between threads.
    fn branching_loop(&mut self, thread: Thread, value: ValueId) -> ValueId {
        let (trips, region) = (self.binary_with_constant(IntBinary::AndI, thread.id, 3), self.builder.region_with(&[]));
        let (entry, body) =
            (self.builder.blocks(region)[0], self.builder.add_block(region, &[Type::Index, self.element]));
        let exit = self.builder.add_block(region, &[]);
        self.builder.at_end(entry).build(OpState::new(OpKind::CfBr).operands(&[trips, value]).successor(body));
        self.inside(body, |this| {
            let &[remaining, value] = this.builder.arguments(body) else { unreachable!("built with two") };
            let (value, zero) = (this.random_op(value), this.builder.const_index(0));
            let (continues, remaining) = (
                this.builder.cmpi(IntPredicate::Ne, remaining, zero),
                this.binary_with_constant(IntBinary::SubI, remaining, 1),
            );
            this.builder.build(
                OpState::new(OpKind::CfCondBr)
                    .segments(&[&[continues], &[remaining, value], &[]])
                    .successor(body)
                    .successor(exit),
            );
            this.builder.at_end(exit).simple(OpKind::ScfYield, &[value]);
        });
        self.builder.value(OpState::new(OpKind::ScfExecuteRegion).region(region).result(self.element))
    }

    fn random_step(&mut self, thread: Thread, value: ValueId, may_nest: bool) -> ValueId {
        // Older MLIR releases cannot shuffle types narrower than 32 bits.
        let shuffles = u8::from(self.element.bit_width() >= Some(32));
        let odds = [8, 2, 1, 2 * shuffles, shuffles, 1, 1, 1, 1, 2, 3 * u8::from(may_nest)];
        let other = match self.choices.weighted(&odds) {
            0 => self.reduce(OpKind::GpuAllReduce, value),
            1 => self.exchange_through_memory(thread, value, thread.tile),
            2 => self.exchange_through_memory(thread, value, self.rows[0]),
            3 => self.shuffle(thread, value),
            4 => self.if_thread_below(thread, LANES, value, |this| this.shuffle(thread, value)),
            5 => self.reduce(OpKind::GpuSubgroupReduce, value),
            6 => self.branching_loop(thread, value),
            7 => {
                let limit = self.choices.between(1, thread.count.min(40));
                self.if_thread_below(thread, limit, value, |this| this.load_from_other_row(0, thread.id))
            }
            8 => {
                let cell = self.accumulator_index();
                self.atomic_update(value, cell);
                return value;
            }
            9 => self.random_op_in_callee(value, true),
            _ => {
                let [zero, one] = [0, 1].map(|constant| self.builder.const_index(constant));
                let repeat = self.builder.scf_for(zero, self.extent, one, &[value]);
                let carried = repeat.iter_args(&self.builder)[0];
                self.fill_region(repeat.0, 0, |this| vec![this.random_step(thread, carried, false)]);
                return self.builder.result(repeat.0);
            }
        };
        self.combine(other, value)
    }

    /// A launch that writes the first row, and reads the others.
    fn launch(&mut self, grid: [i64; 3], block: [i64; 3], steps: i64) {
        let [grid_size, block_size] = [grid, block].map(|sizes| sizes.map(|size| self.builder.const_index(size)));
        let (launch, count) = (self.builder.gpu_launch(grid_size, block_size), block.iter().product());
        let body = self.builder.body(launch.0);
        let plain = Type::memref(&[count], self.element).as_memref().expect("a memref").clone();
        let shared = MemRefType { space: Some(Attr::Enum("gpu.address_space", "workgroup")), ..plain };
        let tile =
            Row { memref: self.builder.add_argument(body, shared.shaped(Some(&[count]))), block: None, length: count };
        self.builder.set_attr(launch.0, "workgroup_attributions", Attr::i64(1));
        self.inside(body, |this| {
            let ids = this.builder.arguments(body).to_vec();
            let [number, id] = [(0, grid), (3, block)].map(|(first, sizes)| {
                this.linearize(
                    (0..3)
                        .rev()
                        .filter(|&axis| axis == 0 || sizes[axis] > 1)
                        .map(|axis| (ids[first + axis], sizes[axis])),
                )
            });
            this.enter_block(number);
            let first = this.load(this.rows[1], id);
            let last = (0..steps).fold(first, |value, _| this.random_step(Thread { id, count, tile }, value, true));
            this.store(last, this.rows[0], id);
            this.builder.simple(OpKind::GpuTerminator, &[]);
        });
    }
}

pub(super) fn program(Request { choices, module, name, steps, .. }: Request) -> Generated {
    let grid = [choices.pick(&[1, 1, 2]), choices.pick(&[1, 1, 2]), 1];
    let block = match choices.weighted(&[20, 10, 1]) {
        0 => [choices.pick(&[4, 1, 2, 7, 31, 32, 33, 40, 64, 65, 96, 100, 160]), 1, 1],
        1 => [choices.pick(&[2, 3, 8, 11]), choices.between(1, 5), choices.between(1, 3)],
        // No device has blocks of over 1024 threads. Only the built-in passes get one, to test that they refuse it.
        _ if !steps.is_empty() && choices.chance(15) => [33, 32, 1],
        _ => [choices.pick(&[32, 31, 17]), choices.pick(&[32, 31, 9]), 1],
    };
    let mut writer = Writer::new(module, choices, name, grid[0] * grid[1], block.iter().product());
    let steps = writer.choices.pick(&[1, 1, 2, 2, 3]);
    writer.launch(grid, block, steps);
    if writer.choices.chance(10) {
        // The host copies one result to another buffer, and a second launch reads the results of the first.
        let zero = writer.builder.const_index(0);
        writer.enter_block(zero);
        let result = writer.load(writer.rows[0], zero);
        writer.scalars.push(result);
        writer.store(result, writer.rows[2], zero);
        writer.rows.swap(0, 1);
        writer.launch(grid, block, 1);
    }
    writer.finish(&[2, 0], None)
}
