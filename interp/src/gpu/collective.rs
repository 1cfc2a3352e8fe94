//! The ops through which work items exchange values: shuffles and reductions.
//!
//! A *lane* here is a work item's position in its subgroup. An op completes once all participating items wait at it.

use std::ops::Range;

use loopcheck_ir::dialect::arith::AtomicKind;
use loopcheck_ir::dialect::gpu::{SUBGROUP_SIZE, ShuffleMode};
use loopcheck_ir::{Attr, OpKind};

use super::block::Block;
use crate::Scalar;
use crate::fault::{Fallible, require, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::parallel::{Combiner, captured_values};
use crate::registers::Object;
use crate::scalar::ScalarType;

impl<'p, M: Memory> Machine<'p, M> {
    /// Completes each op among the lanes of a subgroup whose lanes have all arrived. Returns whether it completed any.
    pub(super) fn sync_subgroup(&mut self, block: &mut Block<'p>, subgroup: Range<usize>) -> Fallible<bool> {
        let mut met = false;
        for item in subgroup.clone() {
            met |= match block.waiting(item).map(|stack| self.module.kind(stack.frame.op())) {
                Some(OpKind::GpuShuffle) => self.try_shuffle(block, subgroup.start, item)?,
                Some(OpKind::GpuSubgroupReduce) if block.all_wait_with(item, subgroup.clone()) => {
                    self.reduce_clusters(block, subgroup.clone())?;
                    true
                }
                Some(OpKind::GpuWarpExecute) => self.try_warp_region(block, item)?,
                Some(OpKind::GpuMma(member)) if item == subgroup.start => self.try_matrix_op(block, item, member)?,
                _ => false,
            };
        }
        Ok(met)
    }

    fn shuffle_width(&mut self, block: &mut Block<'p>, item: usize) -> Fallible<i64> {
        self.as_waiting(block, item, |machine, op| {
            match machine.scalar(machine.module.operands(op)[2]).defined_int("the width")? {
                width if width > SUBGROUP_SIZE as i64 => {
                    Err(unsupported(format!("gpu.shuffle over more than {SUBGROUP_SIZE} lanes")))
                }
                width => Ok(width),
            }
        })
    }

    /// Completes the shuffle that `item` waits at if all its lanes have arrived, and returns whether it did. `first` is
    /// lane 0 of the item's subgroup.
    fn try_shuffle(&mut self, block: &mut Block<'p>, first: usize, item: usize) -> Fallible<bool> {
        let width = self.shuffle_width(block, item)?;
        // A lane beyond the width takes no part, so it waits for nobody.
        if (item - first) as i64 >= width {
            return self.finish_shuffle(block, item, 0, &[]).map(|()| true);
        }
        let lanes = first..first + width as usize;
        if !block.all_wait_with(item, lanes.clone()) {
            return Ok(false);
        }
        let mut values = Vec::new();
        for lane in lanes.clone() {
            let uniform = self.shuffle_width(block, lane)? == width;
            values.push(self.as_waiting(block, lane, |machine, op| {
                require(uniform, "the width of a shuffle differs between lanes")?;
                Ok(machine.get(machine.module.operands(op)[0]))
            })?);
        }
        self.memory.order().into_iter().for_each(|order| order.sync_lanes(first, lanes.len()));
        lanes.into_iter().try_for_each(|lane| self.finish_shuffle(block, lane, (lane - first) as i64, &values))?;
        Ok(true)
    }

    /// Sets the shuffle's results for `item` and wakes it. `values` holds the operand of each participating lane.
    fn finish_shuffle(&mut self, block: &mut Block<'p>, item: usize, lane: i64, values: &[Object]) -> Fallible {
        self.as_waiting(block, item, |machine, op| {
            let (module, results) = (machine.module, machine.module.results(op));
            let offset = machine.scalar(module.operands(op)[1]).defined_int("the offset")?;
            let source = match module.attr(op, "mode").and_then(ShuffleMode::from_attr).expect("a verified shuffle") {
                ShuffleMode::Xor => lane ^ offset,
                ShuffleMode::Up => lane - offset,
                ShuffleMode::Down => lane + offset,
                ShuffleMode::Idx => offset,
            };
            let value = values.get(source as usize);
            machine.set_scalar(results[1], Scalar::bool(value.is_some()));
            let Some(value) = value else {
                let ty = module.type_of(results[0]);
                let poison = machine.filled(ty.shape().unwrap_or(&[]), ScalarType::stored(ty), Scalar::POISON)?;
                return machine.set_array(results[0], poison);
            };
            machine.set(results[0], value.clone());
            Ok(())
        })?;
        block.wake(item);
        Ok(())
    }

    fn reduce_clusters(&mut self, block: &mut Block<'p>, subgroup: Range<usize>) -> Fallible {
        let (size, stride) = self.as_waiting(block, subgroup.start, |machine, op| {
            let size = machine.int_attr(op, "cluster_size").unwrap_or(SUBGROUP_SIZE as i64);
            let stride = machine.int_attr(op, "cluster_stride").unwrap_or(1);
            let fits = size > 0 && stride > 0 && size.saturating_mul(stride) <= SUBGROUP_SIZE as i64;
            if fits {
                Ok((size as usize, stride as usize))
            } else {
                Err(unsupported("a cluster that does not fit in a subgroup"))
            }
        })?;
        for start in subgroup.clone().filter(|item| (item - subgroup.start) % (size * stride) < stride) {
            self.reduce_across(block, &(start..subgroup.end).step_by(stride).take(size).collect::<Vec<_>>())?;
        }
        subgroup.for_each(|item| block.wake(item));
        Ok(())
    }

    /// Any work item may run the region of a reduction, so what it uses from outside must be the same in all.
    fn require_uniform_combiner(&mut self, block: &mut Block<'p>, items: &[usize]) -> Fallible {
        let captured = self.as_waiting(block, items[0], |machine, op| Ok(captured_values(machine.module, op)))?;
        let mut first = None;
        for &item in items.iter().filter(|_| !captured.is_empty()) {
            self.as_waiting(block, item, |machine, _| {
                let values: Vec<_> = captured.iter().map(|&value| machine.get(value)).collect();
                if *first.get_or_insert_with(|| values.clone()) != values {
                    return Err(unsupported("a reduction whose combiner uses a value that differs between work items"));
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Gives each of `items`, which wait at one reduction, the combination of all their operands. It does
    /// not order their memory accesses.
    pub(super) fn reduce_across(&mut self, block: &mut Block<'p>, items: &[usize]) -> Fallible {
        let operand =
            |&item: &usize| self.as_waiting(block, item, |machine, op| Ok(machine.get(machine.module.operands(op)[0])));
        let values: Vec<Object> = items.iter().map(operand).collect::<Fallible<_>>()?;
        self.require_uniform_combiner(block, items)?;
        let total = self.as_waiting(block, items[0], |machine, op| {
            let module = machine.module;
            let element = module.type_of(module.result(op)).element();
            let kind = module
                .attr(op, "op")
                .and_then(Attr::as_keyword)
                .and_then(|keyword| AtomicKind::of_keyword(keyword, element));
            let combiner = match (kind, module.entry_block(op, 0)) {
                (Some(kind), _) => Combiner::KindInAnyOrder(kind, ScalarType::within(element)?),
                (None, Some(region)) => {
                    machine.progress.arithmetic.float_order_is_free |= element.float_kind().is_some();
                    Combiner::Region(region)
                }
                (None, None) => return Err(unsupported(format!("this reduction of {element}"))),
            };
            machine.reduce(&values, &combiner)
        })?;
        items.iter().try_for_each(|&item| {
            self.as_waiting(block, item, |machine, op| {
                machine.set(machine.module.result(op), total.clone());
                Ok(())
            })
        })
    }
}
