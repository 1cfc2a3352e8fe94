//! Checks the promise of a structured `linalg` op that the iterations of its `parallel` loops are independent.
//!
//! Most ops keep it by their form, and need no check at run time. For the others, the memory finds the races on
//! buffers, and [`TensorWriters`] those on tensors.

use loopcheck_ir::dialect::arith::AtomicKind;
use loopcheck_ir::{AffineExpr, AffineMap, BlockId, Module, OpId};

use crate::arrays::Shaped;
use crate::fault::Fallible;
use crate::machine::Machine;
use crate::memory::{Memory, changes};
use crate::parallel::is_pure;
use crate::shape::{Elements, has_distinct_positions};
use crate::{Race, RaceEnd, Scalar, Stop};

pub(super) fn is_indexed_by(map: &AffineMap, position: usize) -> bool {
    map.results.contains(&AffineExpr::Dim(position as u32))
}

/// Whether two iterations that differ in a `parallel` loop might touch one element, and one of them write it.
pub(super) fn may_conflict(
    module: &Module,
    payload: BlockId,
    maps: &[AffineMap],
    operands: &[Shaped],
    inputs: usize,
    parallel: &[usize],
) -> bool {
    let is_shared = |output: usize| {
        let Shaped::Buffer(view) = &operands[output] else { return false };
        let aliases = |(other, map): (&Shaped, &AffineMap)| match other {
            Shaped::Buffer(other) => other.buffer == view.buffer && (other, map) != (view, &maps[output]),
            Shaped::Tensor(_) => false,
        };
        !has_distinct_positions(view.dims().iter().map(|it| (it.size, it.stride)))
            || operands.iter().zip(maps).any(aliases)
    };
    let repeats = |output: usize| !parallel.iter().all(|&at| is_indexed_by(&maps[output], at));
    !parallel.is_empty()
        && ((inputs..operands.len()).any(|output| repeats(output) || is_shared(output)) || !is_pure(module, payload))
}

/// Whether the payload only combines each output with another value, by an op that is associative and commutative.
pub(crate) fn only_combines(module: &Module, payload: BlockId, inputs: usize) -> bool {
    let yielded = module.operands(module.last_op(payload).expect("a verified payload has a terminator"));
    let is_used_once = |value| module.uses(value).count() == 1;
    module.arguments(payload)[inputs..].iter().zip(yielded).all(|(&output, &new)| {
        let Some(op) = module.defining_op(new).filter(|_| is_used_once(new)) else { return false };
        let is_combiner =
            AtomicKind::of_combiner(module.kind(op)).is_some() && module.attr(op, "roundingmode").is_none();
        is_combiner && is_used_once(output) && module.operands(op).contains(&output)
    })
}

/// The task that wrote an element first, and whether it wrote more than one value.
type Writer = Option<(usize, bool)>;

/// The writer of each element of the tensor outputs of one op.
pub(super) struct TensorWriters {
    op: OpId,
    /// By operand.
    writers: Vec<Vec<Writer>>,
}

impl TensorWriters {
    pub fn new(op: OpId, operands: &[Shaped], inputs: usize) -> Self {
        let unwritten = |(position, operand): (usize, &Shaped)| match operand {
            Shaped::Tensor(tensor) if position >= inputs => vec![None; tensor.data.len()],
            _ => Vec::new(),
        };
        Self { op, writers: operands.iter().enumerate().map(unwritten).collect() }
    }

    /// Records a write that is about to be made. As in a buffer, tasks may share an element only if none reads it and
    /// all write the same value.
    pub fn record<M: Memory>(
        &mut self,
        machine: &Machine<M>,
        (operand, tensor): (usize, &Elements),
        index: &[i64],
        value: Scalar,
        task: usize,
    ) -> Fallible {
        let (module, position) = (machine.module, tensor.position(index)?);
        let old = tensor.data.get(position);
        let changes = changes(old, value);
        let is_read = module.is_used(module.arguments(module.body(self.op))[operand]);
        match &mut self.writers[operand][position] {
            unwritten @ None => *unwritten = Some((task, false)),
            Some((writer, overwritten)) if *writer == task => *overwritten |= changes,
            Some((_, false)) if !changes && !is_read => {}
            Some(_) => {
                let end = || RaceEnd { site: machine.site(), is_write: true };
                let buffer = machine.buffer_name_of_value(module.operands(self.op)[operand]);
                return Err(
                    Stop::Race(Box::new(Race { buffer, index: index.to_vec(), earlier: end(), later: end() })).into()
                );
            }
        }
        Ok(())
    }
}
