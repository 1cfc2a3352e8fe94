//! Runs `gpu.warp_execute_on_lane_0`.
//!
//! A *warp* is `warp_size` consecutive work items. Once all have arrived, the first runs the region. Memory is ordered
//! only where values cross between lanes: before a region that has `args`, and after one that has results.

use std::ops::Range;

use loopcheck_ir::dialect::gpu::SUBGROUP_SIZE;
use loopcheck_ir::{OpId, OpKind, Type, ValueId};

use super::block::Block;
use crate::Unspecified;
use crate::fault::{Fallible, require, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::parallel::captured_values;
use crate::registers::Object;
use crate::scalar::ScalarType;
use crate::shape::{Dims, index_at};

/// How a vector is cut into one part for each lane. The lanes take the parts in row-major order.
struct Distribution {
    whole: &'static [i64],
    part: &'static [i64],
    /// The number of parts along each dimension.
    counts: Dims,
    num: ScalarType,
}

impl Distribution {
    /// `None` if each lane has the whole value.
    fn of(whole: Type, part: Type) -> Option<Self> {
        let num = ScalarType::stored(whole);
        let (whole, part) = whole.shape().zip(part.shape()).filter(|(whole, part)| whole != part)?;
        Some(Self { whole, part, counts: whole.iter().zip(part).map(|(whole, part)| whole / part).collect(), num })
    }

    /// The lane that holds the element at `index` of the whole, and the index in its part.
    fn locate(&self, index: &[i64]) -> (usize, Dims) {
        let dimensions = || index.iter().zip(self.part);
        let lane = dimensions().zip(&self.counts).fold(0, |lane, ((at, size), count)| lane * count + at / size);
        (lane as usize, dimensions().map(|(at, size)| at % size).collect())
    }

    /// The index in the whole of the first element of a lane's part.
    fn start(&self, lane: usize) -> Dims {
        index_at(&self.counts, lane).iter().zip(self.part).map(|(at, size)| at * size).collect()
    }
}

impl<'p, M: Memory> Machine<'p, M> {
    /// Completes the op that `item` waits at if its whole warp has arrived, and returns whether it did.
    pub(super) fn try_warp_region(&mut self, block: &mut Block<'p>, item: usize) -> Fallible<bool> {
        let threads = block.items.len();
        let (op, size) = self.as_waiting(block, item, |machine, op| Ok((op, machine.warp_size(op, item, threads)?)))?;
        let lanes = item - item % size..item - item % size + size;
        // The last lane is tried first, since it is the least likely to have arrived.
        if !block.all_wait_with(item, lanes.clone().rev()) {
            return Ok(false);
        }
        for lane in lanes.clone() {
            self.as_waiting(block, lane, |machine, op| machine.warp_size(op, lane, threads))?;
        }
        let module = self.module;
        let (parts, body) = (&module.operands(op)[1..], module.body(op));
        if !self.is_uniform(block, lanes.clone(), &captured_values(module, op)) {
            self.note_unspecified(Unspecified::WarpDistribution);
        }
        let gather = |(&whole, &part)| self.gather_from_lanes(block, lanes.clone(), whole, part);
        let arguments: Vec<_> = module.arguments(body).iter().zip(parts).map(gather).collect::<Fallible<_>>()?;
        if !parts.is_empty() {
            self.order_warp(&lanes);
        }
        let terminator = self.resume_waiting(block, lanes.start, |machine, _| {
            machine.set_all(module.arguments(body), arguments);
            machine.run_region(body)
        })?;
        if !module.results(op).is_empty() {
            self.order_warp(&lanes);
        }
        for (&whole, &part) in module.operands(terminator).iter().zip(module.results(op)) {
            self.distribute_to_lanes(block, lanes.clone(), whole, part)?;
        }
        lanes.for_each(|lane| block.wake(lane));
        Ok(true)
    }

    /// The number of lanes of `op`, after checking that `item` is the lane that it says it is.
    fn warp_size(&self, op: OpId, item: usize, threads: usize) -> Fallible<usize> {
        let module = self.module;
        let size = self.int_attr(op, "warp_size").expect("a verified op");
        let lane = self.scalar(module.operands(op)[0]).defined_int("the lane id")?;
        require((0..size).contains(&lane), "the lane id is not in the warp")?;
        let size = size as usize;
        if size != threads && !(SUBGROUP_SIZE.is_multiple_of(size) && threads.is_multiple_of(size)) {
            return Err(unsupported(format!("warps of {size} lanes in a block of {threads} threads")));
        }
        if lane as usize != item % size {
            return Err(unsupported("a lane id other than the thread's position in its warp"));
        }
        // The region's stack buffers are released when it ends, although they should live as long as the function's.
        if module.results(op).iter().any(|&result| module.type_of(result).as_memref().is_some())
            && !module.find_all(op, |inner| module.kind(inner) == OpKind::MemRefAlloca).is_empty()
        {
            return Err(unsupported("a warp region that has a stack buffer and yields a memref"));
        }
        Ok(size)
    }

    /// Orders the earlier accesses of `lanes` before their later ones. A warp wider than a subgroup is a whole block.
    fn order_warp(&mut self, lanes: &Range<usize>) {
        match self.memory.order() {
            Some(order) if lanes.len() > SUBGROUP_SIZE => order.barrier(),
            Some(order) => order.sync_lanes(lanes.start, lanes.len()),
            None => {}
        }
    }

    /// The definition gives the order of the parts only for one dimension, and upstream's passes disagree about more.
    fn distribution(&mut self, whole: ValueId, part: ValueId) -> Option<Distribution> {
        let distribution = Distribution::of(self.module.type_of(whole), self.module.type_of(part))?;
        if distribution.counts.iter().filter(|&&count| count > 1).count() > 1 {
            self.note_unspecified(Unspecified::WarpDistribution);
        }
        Some(distribution)
    }

    /// The value for the region's argument `whole`, made of each lane's `part`.
    fn gather_from_lanes(
        &mut self,
        block: &mut Block<'p>,
        lanes: Range<usize>,
        whole: ValueId,
        part: ValueId,
    ) -> Fallible<Object> {
        let Some(distribution) = self.distribution(whole, part) else {
            if !self.is_uniform(block, lanes.clone(), &[part]) {
                self.note_unspecified(Unspecified::WarpDistribution);
            }
            return self.as_waiting(block, lanes.start, |machine, _| Ok(machine.get(part)));
        };
        let of_lane = |lane| self.as_waiting(block, lane, |machine, _| Ok(machine.array(part)));
        let parts: Vec<_> = lanes.clone().map(of_lane).collect::<Fallible<_>>()?;
        self.as_waiting(block, lanes.start, |machine, _| {
            let elements = machine.tabulate(distribution.whole, distribution.num, |_, index| {
                let (lane, index) = distribution.locate(index);
                parts[lane].get(&index)
            })?;
            Ok(Object::Array(elements.into()))
        })
    }

    /// Sets `part` in each lane from the value `whole` of the first.
    fn distribute_to_lanes(
        &mut self,
        block: &mut Block<'p>,
        lanes: Range<usize>,
        whole: ValueId,
        part: ValueId,
    ) -> Fallible {
        let value = self.as_waiting(block, lanes.start, |machine, _| Ok(machine.get(whole)))?;
        let distribution = self.distribution(whole, part);
        lanes.enumerate().try_for_each(|(lane, item)| {
            self.as_waiting(block, item, |machine, _| {
                let (Some(distribution), Object::Array(elements)) = (&distribution, &value) else {
                    machine.set(part, value.clone());
                    return Ok(());
                };
                let start = distribution.start(lane);
                let own = machine.tabulate(distribution.part, distribution.num, |_, index| {
                    elements.get(&index.iter().zip(&start).map(|(at, start)| at + start).collect::<Dims>())
                })?;
                machine.set_array(part, own)
            })
        })
    }
}
