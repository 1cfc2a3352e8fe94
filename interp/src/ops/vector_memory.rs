//! Runs vector transfers, and masked loads and stores. A lane that is masked off does not access memory, so it cannot
//! be out of bounds.

use loopcheck_ir::{AffineExpr, Attr, OpId, OpKind, ValueId};
use rustc_hash::FxHashSet;
use triomphe::Arc;

use crate::Unspecified;
use crate::access::lane_shape;
use crate::arrays::Shaped;
use crate::fault::{Fallible, require, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::shape::{Dims, Elements, element_count, for_each_index, index_at};

/// Maps the lanes of a `vector.transfer_read` or `vector.transfer_write` to indices of its memref or tensor.
struct Transfer {
    start: Dims,
    /// Scratch space for one source index. It equals `start` in the dimensions that the vector does not span.
    latest: Dims,
    source_shape: Dims,
    /// The vector's dimensions that the permutation map covers. Any others belong to the element.
    shape: &'static [i64],
    lanes_per_element: usize,
    /// Per vector dimension: the source dimension that it runs along, or `None` for a broadcast.
    along: Vec<Option<usize>>,
    in_bounds: Vec<bool>,
    mask: Option<Arc<Elements>>,
    /// The vector dimensions in the order of the source's, which is the order of the mask's.
    mask_order: Vec<usize>,
}

impl Transfer {
    /// The source index of the lane at `index`. Returns `None` if the lane is masked off, or if it is past the end of a
    /// dimension that is not declared `in_bounds`.
    fn source_index(&mut self, index: &[i64]) -> Fallible<Option<&[i64]>> {
        if let Some(mask) = &self.mask {
            let position = mask.position_of(self.mask_order.iter().map(|&dimension| index[dimension]))?;
            if mask.data.get(position).defined_int("the mask")? == 0 {
                return Ok(None);
            }
        }
        let at = &mut self.latest[..];
        for (dimension, &step) in index.iter().enumerate() {
            let Some(along) = self.along[dimension] else { continue };
            at[along] = self.start[along].saturating_add(step);
            if !self.in_bounds[dimension] && at[along] >= self.source_shape[along] {
                return Ok(None);
            }
        }
        Ok(Some(at))
    }
}

impl<M: Memory> Machine<'_, M> {
    /// Evaluates the operands of a transfer op. `first` is the index of the operand group that holds its subscripts.
    fn transfer(&mut self, op: OpId, source: ValueId, vector: ValueId, first: usize) -> Fallible<Transfer> {
        let module = self.module;
        let map = module.attr(op, "permutation_map").and_then(Attr::as_map).expect("a verified transfer");
        let along: Vec<_> = map
            .results
            .iter()
            .map(|expr| if let AffineExpr::Dim(at) = *expr { Some(at as usize) } else { None })
            .collect();
        let shape = module.type_of(vector).shape().unwrap_or(&[]);
        let (shape, element) = shape.split_at(along.len().min(shape.len()));
        let source_type = module.type_of(source);
        if element != lane_shape(source_type) || source_type.scalar() != module.type_of(vector).element() {
            return Err(unsupported("a transfer that changes the type or shape of the element"));
        }
        if self.mask.is_some() && !module.segment(op, 3).is_empty() {
            return Err(unsupported("vector.mask around a transfer that has its own mask"));
        }
        let declared = module.attr(op, "in_bounds").and_then(Attr::as_array).unwrap_or(&[]);
        let mut mask_order: Vec<usize> = (0..along.len()).filter(|&dimension| along[dimension].is_some()).collect();
        mask_order.sort_by_key(|&dimension| along[dimension]);
        let start = self.defined_ints(module.segment(op, first), "a subscript")?;
        Ok(Transfer {
            latest: start.clone(),
            start,
            source_shape: self.shaped(source).shape(),
            shape,
            lanes_per_element: element_count(element)?,
            in_bounds: (0..along.len())
                .map(|at| declared.get(at).and_then(Attr::as_int).is_some_and(|set| set != 0))
                .collect(),
            along,
            mask: module.segment(op, 3).first().map(|&mask| self.array(mask)).or(self.mask.take()),
            mask_order,
        })
    }

    pub(super) fn transfer_read(&mut self, op: OpId) -> Fallible {
        let (module, result) = (self.module, self.module.result(op));
        let source = module.operands(op)[0];
        let mut transfer = self.transfer(op, source, result, 1)?;
        let (source, padding) = (self.shaped(source), self.array(module.segment(op, 2)[0]));
        let (mut vector, mut first) = (self.array_to_set(self.result_shape(op), self.result_num(op))?, 0);
        let lanes = transfer.lanes_per_element;
        for_each_index(transfer.shape, |index| {
            let at = transfer.source_index(index)?;
            for lane in 0..lanes {
                let padded = || Ok(padding.data.get(lane % padding.data.len()));
                vector.data.set(first + lane, at.map_or_else(padded, |at| self.read(&source, at, lane))?);
            }
            first += lanes;
            Ok(())
        })?;
        self.set_array(result, vector)
    }

    pub(super) fn transfer_write(&mut self, op: OpId) -> Fallible {
        let operands = self.module.operands(op);
        let mut transfer = self.transfer(op, operands[1], operands[0], 2)?;
        let (vector, mut destination) = (self.array(operands[0]), self.shaped_to_update(op, 1)?);
        self.charge(vector.data.len())?;
        let (lanes, mut end) = (transfer.lanes_per_element, 0);
        for_each_index(transfer.shape, |index| {
            end += lanes;
            let Some(at) = transfer.source_index(index)? else { return Ok(()) };
            (0..lanes).try_for_each(|lane| self.write(&mut destination, at, lane, vector.data.get(end - lanes + lane)))
        })?;
        self.set_updated(op, [destination])
    }

    /// Calls `visit` with the number and the memory index of each active lane. The operands are the base,
    /// its subscripts, offsets for a gather or scatter, the mask and a vector.
    fn for_each_active_lane(
        &mut self,
        op: OpId,
        mut visit: impl FnMut(&mut Self, usize, &[i64]) -> Fallible,
    ) -> Fallible {
        let (kind, operands) = (self.module.kind(op), self.module.operands(op));
        let rank = self.module.type_of(operands[0]).rank().unwrap_or(0);
        let (start, mask) =
            (self.defined_ints(&operands[1..=rank], "a subscript")?, self.array(operands[operands.len() - 2]));
        let offsets =
            matches!(kind, OpKind::VectorGather | OpKind::VectorScatter).then(|| self.array(operands[1 + rank]));
        let packed = matches!(kind, OpKind::VectorExpandLoad | OpKind::VectorCompressStore);
        if rank == 0 || (offsets.is_none() && mask.shape.len() > if packed { 1 } else { rank }) {
            return Err(unsupported(format!("{} with a vector of this rank", kind.name())));
        }
        let outer_mask = self.mask.take();
        let (mut lane, mut active) = (0, 0);
        let (base, element) = (self.shaped(operands[0]), self.module.type_of(operands[0]).element());
        let mut written = FxHashSet::default();
        for_each_index(&mask.shape, |index| {
            lane += 1;
            let masked_off = |mask: &Elements| mask.get(index)?.defined_int("the mask").map(|bit| bit == 0);
            if outer_mask.as_deref().map_or(Ok(false), masked_off)? || masked_off(&mask)? {
                return Ok(());
            }
            let steps: Dims = match &offsets {
                Some(offsets) => [offsets.data.get(lane - 1).defined_int("an offset")?][..].into(),
                None if packed => [active][..].into(),
                None => index.into(),
            };
            active += 1;
            let mut at = start.clone();
            at.iter_mut().rev().zip(steps.iter().rev()).for_each(|(at, &step)| *at = at.saturating_add(step));
            if offsets.is_some() {
                at = self.wrap_to_other_rows(&base, at)?;
            }
            if kind == OpKind::VectorScatter {
                require(written.insert(at.clone()), "the offsets of a scatter are not unique")?;
            }
            // A gather or scatter promises the alignment of each element, and the other ops that of their start.
            if let (Shaped::Buffer(view), true) = (&base, offsets.is_some() || active == 1) {
                self.require_aligned(op, view, element, if offsets.is_some() { &at } else { &start })?;
            }
            visit(self, lane - 1, &at)
        })
    }

    /// The element that a gather or scatter means by `index`. An offset that leaves its row goes on in row-major order,
    /// which upstream's vectoriser relies on. Its lowering to single loads does not, so this counts as unspecified.
    fn wrap_to_other_rows(&mut self, base: &Shaped, index: Dims) -> Fallible<Dims> {
        let (shape, last) = (base.shape(), index.len() - 1);
        let linear =
            index.iter().zip(&shape).try_fold(0i64, |linear, (&at, &size)| linear.checked_mul(size)?.checked_add(at));
        let count = element_count(&shape)? as i64;
        let leaves_row = !(0..shape[last]).contains(&index[last]);
        // Upstream's lowerings disagree on whether such an offset counts elements of the view or of its buffer.
        if let Shaped::Buffer(view) = base
            && leaves_row
            && last > 0
            && (!view.is_contiguous() || self.memory.allocation(view.buffer)?.opaque_layout)
        {
            return Err(unsupported("a gather or scatter that leaves its row in a memref that is not contiguous"));
        }
        let Some(position) = linear.filter(|at| leaves_row && (0..count).contains(at)) else { return Ok(index) };
        self.note_unspecified(Unspecified::GatherOffset);
        Ok(index_at(&shape, position as usize))
    }

    pub(super) fn masked_load(&mut self, op: OpId) -> Fallible {
        let operands = self.module.operands(op);
        let (source, mut result) = (self.shaped(operands[0]), (*self.array(operands[operands.len() - 1])).clone());
        self.for_each_active_lane(op, |machine, lane, index| {
            result.data.set(lane, machine.read(&source, index, 0)?);
            Ok(())
        })?;
        self.set_array(self.module.result(op), result)
    }

    pub(super) fn masked_store(&mut self, op: OpId) -> Fallible {
        let operands = self.module.operands(op);
        let (mut destination, vector) = (self.shaped(operands[0]), self.array(operands[operands.len() - 1]));
        self.for_each_active_lane(op, |machine, lane, index| {
            machine.write(&mut destination, index, 0, vector.data.get(lane))
        })?;
        self.set_updated(op, [destination])
    }
}
