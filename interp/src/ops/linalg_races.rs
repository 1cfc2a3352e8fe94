//! Checks the promise of a structured `linalg` op that the iterations of its `parallel` loops are independent.
//!
//! Most ops keep it by their form, and need no check at run time. For the others, the memory finds the races on
//! buffers, and [`TensorWriters`] those on tensors.

use loopcheck_ir::dialect::arith::AtomicKind;
use loopcheck_ir::{AffineExpr, AffineMap, Attr, BlockId, Module, OpId, OpKind};
use smallvec::SmallVec;

use crate::access::Shaped;
use crate::fault::Fallible;
use crate::machine::Machine;
use crate::memory::{Memory, View};
use crate::parallel::is_pure;
use crate::shape::Elements;
use crate::{Race, RaceEnd, Scalar, Stop};

/// The positions of the parallel loops that have several iterations. In a named op, a loop is parallel if it indexes an
/// output.
pub(super) fn parallel_loops(module: &Module, op: OpId, outputs: &[AffineMap], space: &[i64]) -> SmallVec<[usize; 8]> {
    let declared = module.attr(op, "iterator_types").and_then(Attr::as_array);
    let is_parallel = |at: usize| match declared.filter(|_| module.kind(op) == OpKind::LinalgGeneric) {
        Some(iterators) => iterators[at].as_keyword() == Some("parallel"),
        None => outputs.iter().any(|map| is_indexed_by(map, at)),
    };
    (0..space.len()).filter(|&at| space[at] > 1 && !space.contains(&0) && is_parallel(at)).collect()
}

fn is_indexed_by(map: &AffineMap, position: usize) -> bool {
    map.results.contains(&AffineExpr::Dim(position as u32))
}

/// Whether the strides show that no two indices share a cell.
fn has_distinct_cells(view: &View) -> bool {
    let spanning = view.dims().iter().filter(|dimension| dimension.size > 1);
    let mut dimensions: SmallVec<[_; 8]> = spanning.map(|it| (it.stride.unsigned_abs(), it.size as u64)).collect();
    dimensions.sort_unstable();
    let extend = |reach: u64, (stride, size): (u64, u64)| {
        (stride > reach).then(|| reach.saturating_add(stride.saturating_mul(size - 1)))
    };
    dimensions.into_iter().try_fold(0, extend).is_some()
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
        !has_distinct_cells(view) || operands.iter().zip(maps).any(aliases)
    };
    let repeats = |output: usize| !parallel.iter().all(|&at| is_indexed_by(&maps[output], at));
    !parallel.is_empty()
        && ((inputs..operands.len()).any(|output| repeats(output) || is_shared(output)) || !is_pure(module, payload))
}

/// Whether the payload only combines each output with another value, by an op that is associative and commutative.
pub(super) fn only_combines(module: &Module, payload: BlockId, inputs: usize) -> bool {
    let yielded = module.operands(module.last_op(payload).expect("a verified payload has a terminator"));
    let is_used_once = |value| module.uses(value).count() == 1;
    module.arguments(payload)[inputs..].iter().zip(yielded).all(|(&output, &new)| {
        let Some(op) = module.defining_op(new).filter(|_| is_used_once(new)) else { return false };
        let is_combiner = AtomicKind::of_combiner(module.kind(op)).is_some();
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
        let old = tensor.data[position];
        let changes = (old.bits, old.flags()) != (value.bits, value.flags());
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
