//! Runs every structured `linalg` op in the same way: the payload runs at each point of the iteration space, in
//! row-major order, on the elements that the indexing maps select.
//!
//! If the iterations of its `parallel` loops might conflict, they run as concurrent tasks instead, to find the race.

use loopcheck_ir::{AffineExpr, AffineMap, OpId};

use super::affine::evaluate;
use super::linalg_maps::Structured;
use super::linalg_races::{TensorWriters, may_conflict, only_combines};
use crate::arrays::Shaped;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::shape::{Dims, element_count, for_each_index, index_at};
use crate::{Scalar, Ub, Unspecified};

/// Writes the results of `map` at `point` to the start of `scratch`, and returns them.
#[inline(always)]
fn subscripts<'r>(map: &AffineMap, point: &[i64], scratch: &'r mut [i64]) -> Fallible<&'r [i64]> {
    let leaf = |leaf: &AffineExpr| if let AffineExpr::Dim(at) = *leaf { point[at as usize] } else { 0 };
    for (subscript, expr) in scratch.iter_mut().zip(map.results.iter()) {
        *subscript = match expr {
            AffineExpr::Dim(_) => leaf(expr),
            _ => evaluate(expr, &|expr| Scalar::index(leaf(expr)))?.signed(),
        };
    }
    Ok(&scratch[..map.results.len()])
}

/// The size of each loop, taken from an operand dimension that the loop indexes directly. It is UB if two such
/// dimensions differ.
fn iteration_space(maps: &[AffineMap], operands: &[Shaped]) -> Fallible<Dims> {
    let mut ranges: Vec<Option<i64>> = vec![None; maps[0].dims as usize];
    for (map, operand) in maps.iter().zip(operands) {
        for (position, (expr, size)) in map.results.iter().zip(operand.shape()).enumerate() {
            let AffineExpr::Dim(at) = *expr else { continue };
            let range = *ranges[at as usize].get_or_insert(size);
            if range != size {
                let mut expected = operand.shape().to_vec();
                expected[position] = range;
                return Err(Ub::ShapeMismatch(operand.shape().to_vec(), expected).into());
            }
        }
    }
    let range = |range: Option<i64>| range.ok_or_else(|| unsupported("a linalg loop that no operand gives a range"));
    ranges.into_iter().map(range).collect()
}

impl<M: Memory> Machine<'_, M> {
    pub(super) fn linalg(&mut self, op: OpId) -> Fallible {
        let (module, values) = (self.module, self.module.operands(op));
        let refusal = || unsupported(format!("this form of {}", module.kind(op).name()));
        let structured = Structured::of(module, op).ok_or_else(refusal)?;
        let Structured { ref maps, payload, inputs, .. } = structured;
        let mut operands = Vec::new();
        for (position, (&value, map)) in values.iter().zip(maps).enumerate() {
            let is_updated = position >= inputs && module.type_of(value).as_tensor().is_some();
            operands.push(if is_updated { Shaped::Tensor(self.take_array(op, position)) } else { self.shaped(value) });
            if map.results.len() != operands[position].shape().len() {
                return Err(refusal());
            }
        }
        let (arguments, read) = (module.arguments(payload), Vec::from_iter(structured.read(module)));
        let outer_point = std::mem::take(&mut self.linalg_point);
        let space = iteration_space(maps, &operands)?;
        let points = element_count(&space).unwrap_or(usize::MAX);
        // Fuel for all accesses is charged up front, so that an op that could not finish stops at once.
        self.charge(points.saturating_mul(structured.accesses_per_point(module)))?;
        for output in &operands[inputs..] {
            // The accesses pay for the copy of a shared tensor, unless they write only a part of it.
            if let Shaped::Tensor(tensor) = output
                && !tensor.is_unique()
                && tensor.data.len() > points
            {
                self.charge_copy(tensor.data.len())?;
            }
        }
        let scratch = &mut Dims::from_elem(0, maps.iter().map(|map| map.results.len()).max().unwrap_or(0))[..];
        let parallel =
            Vec::from_iter((0..space.len()).filter(|&at| points > 0 && space[at] > 1 && structured.is_parallel(at)));
        let sequential = space.iter().filter(|&&size| size > 1).count() - parallel.len();
        if sequential > 1 && !space.contains(&0) && !only_combines(module, payload, inputs) {
            self.note_unspecified(Unspecified::ReductionOrder);
        }
        let is_checked = may_conflict(module, payload, maps, &operands, inputs, &parallel);
        let mut writers = is_checked.then(|| TensorWriters::new(op, &operands, inputs));
        let mut run_point = |machine: &mut Self, point: &[i64], task: usize| {
            if machine.frame.function.has_linalg_index {
                machine.linalg_point = Dims::from_slice(point);
            }
            for &at in &read {
                let element = machine.read(&operands[at], subscripts(&maps[at], point, scratch)?, 0)?;
                machine.set_scalar(arguments[at], element);
            }
            let terminator = machine.run_region(payload)?;
            module.operands(terminator).iter().zip(inputs..values.len()).try_for_each(|(&yielded, at)| {
                let (index, value) = (subscripts(&maps[at], point, scratch)?, machine.scalar(yielded));
                if let (Some(writers), Shaped::Tensor(tensor)) = (&mut writers, &operands[at]) {
                    writers.record(machine, (at, tensor), index, value, task)?;
                }
                machine.write(&mut operands[at], index, 0, value)
            })
        };
        if is_checked {
            let sizes = |wanted| -> Dims {
                (0..space.len()).map(|at| if parallel.contains(&at) == wanted { space[at] } else { 1 }).collect()
            };
            let (across, within) = (sizes(true), sizes(false));
            self.for_each_task_in_order(element_count(&across)?, |machine, task| {
                let first = index_at(&across, task);
                for_each_index(&within, |steps| {
                    run_point(
                        machine,
                        &first.iter().zip(steps).map(|(first, step)| first + step).collect::<Dims>(),
                        task,
                    )
                })
            })?;
        } else {
            for_each_index(&space, |point| run_point(self, point, 0))?;
        }
        self.linalg_point = outer_point;
        self.set_updated(op, operands.into_iter().skip(inputs))
    }

    pub(super) fn linalg_index(&mut self, op: OpId) -> Fallible {
        let dimension = self.int_attr(op, "dim").unwrap_or(0);
        self.set_index(op, *self.linalg_point.get(dimension as usize).ok_or(Ub::BadDimension(dimension))?)
    }
}
