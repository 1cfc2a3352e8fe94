//! Runs DMA starts and waits.
//!
//! The data is copied at once when the transfer starts. Until the wait on its tag, accessing a destination cell or
//! writing a source cell is UB, so no program without UB can observe when the copy happened.

use loopcheck_ir::dialect::affine::{DmaEnd, DmaStart};
use loopcheck_ir::{OpId, OpKind, ValueId};
use rustc_hash::FxHashSet;

use crate::Ub;
use crate::fault::{Fallible, require, unsupported};
use crate::machine::Machine;
use crate::memory::{Memory, Packing, Place, Transfer};
use crate::shape::Dims;

/// The source, destination or tag of a DMA: a memref and an index into it.
type End = (ValueId, Dims);

impl<M: Memory> Machine<'_, M> {
    fn affine_end(&self, end: DmaEnd) -> Fallible<End> {
        Ok((end.memref, self.subscripts(end.subscripts)?))
    }

    /// Takes a memref and its subscripts off the front of `operands`.
    fn next_end(&self, operands: &mut &[ValueId]) -> Fallible<End> {
        let rank = self.module.type_of(operands[0]).rank().unwrap_or(0);
        let end = operands.split_off(..=rank).expect("a verified DMA");
        Ok((end[0], self.defined_ints(&end[1..], "a subscript")?))
    }

    fn place(&self, (memref, index): &End) -> Fallible<Place> {
        let view = self.view(*memref);
        Ok((view.buffer, self.cell(&view, index, 0)?))
    }

    pub(super) fn dma_start(&mut self, op: OpId) -> Fallible {
        let module = self.module;
        let (source, destination, tag, elements, stride) = if module.kind(op) == OpKind::AffineDmaStart {
            let dma = DmaStart::of(module, op);
            (
                self.affine_end(dma.source)?,
                self.affine_end(dma.destination)?,
                self.affine_end(dma.tag)?,
                dma.elements,
                dma.stride,
            )
        } else {
            let rest = &mut module.operands(op);
            let (source, destination) = (self.next_end(rest)?, self.next_end(rest)?);
            let elements = *rest.split_off_first().expect("a verified DMA");
            (source, destination, self.next_end(rest)?, elements, (*rest).try_into().ok())
        };
        let elements = self.scalar(elements).defined_int("the number of elements")?;
        self.charge_array(&[elements]).map(|count| self.note_one_at_a_time(count))?;
        let stride = stride.map(|stride: [ValueId; 2]| self.defined_ints(&stride, "the stride")).transpose()?;
        require(
            stride.as_ref().is_none_or(|stride| stride[1] > 0 && elements % stride[1] == 0),
            "the elements per stride do not divide the number of elements",
        )?;

        let space = |end: &End| {
            module.type_of(end.0).as_memref().and_then(|memref| memref.space.as_ref()?.as_int()).unwrap_or(0)
        };
        let source_is_slow = space(&source) <= space(&destination);
        let sources = self.dma_cells(&source, elements, stride.as_deref().filter(|_| source_is_slow))?;
        let destinations = self.dma_cells(&destination, elements, stride.as_deref().filter(|_| !source_is_slow))?;
        if sources.len() != destinations.len() {
            return Err(unsupported("a DMA between different element types"));
        }
        let (from, to) = (self.view(source.0), self.view(destination.0));
        if from.buffer == to.buffer {
            let read: FxHashSet<_> = sources.iter().collect();
            if destinations.iter().any(|place| read.contains(place)) {
                return Err(Ub::OverlappingCopy(self.buffer_name(from.buffer)).into());
            }
        }
        let data: Vec<_> = sources.iter().map(|&(_, cell)| self.load_at(&from, cell)).collect::<Fallible<_>>()?;
        destinations.iter().zip(data).try_for_each(|(&(_, cell), value)| self.store_at(&to, cell, value))?;
        self.memory.disable_fast_path(from.buffer);
        self.memory.disable_fast_path(to.buffer);
        self.transfers.start(Transfer { tag: self.place(&tag)?, elements, sources, destinations });
        Ok(())
    }

    /// The cells of `elements` elements from `start` on, in address order. `stride` holds the distance between the
    /// starts of two contiguous chunks, and the length of a chunk.
    fn dma_cells(&self, start: &End, elements: i64, stride: Option<&[i64]>) -> Fallible<Vec<Place>> {
        if elements == 0 {
            return Ok(Vec::new());
        }
        let ((buffer, first), packing) = (self.place(start)?, self.view(start.0).packing());
        if packing.bytes_of.is_some() || self.memory.allocation(buffer)?.opaque_layout {
            return Err(unsupported("a DMA on a byte view, or on a buffer whose layout is an affine map"));
        }
        let Packing { lanes, .. } = packing;
        let (distance, length) = stride.map_or((0, elements), |stride| (stride[0], stride[1]));
        let element = |number: i64| (number / length).saturating_mul(distance).saturating_add(number % length);
        let cell = |number, lane: i64| {
            element(number).saturating_mul(lanes.into()).saturating_add(first as i64 + lane) as usize
        };
        Ok((0..elements).flat_map(|number| (0..lanes.into()).map(move |lane| (buffer, cell(number, lane)))).collect())
    }

    pub(super) fn dma_wait(&mut self, op: OpId) -> Fallible {
        let module = self.module;
        let tag = match module.kind(op) {
            OpKind::AffineDmaWait => self.affine_end(DmaEnd::waited_tag(module, op))?,
            _ => self.next_end(&mut module.operands(op))?,
        };
        let (tag, operands) = (self.place(&tag)?, module.operands(op));
        let mut awaited = self.scalar(operands[operands.len() - 1]).defined_int("the number of elements")?;
        let first = self.transfers.finish(tag);
        awaited = awaited
            .saturating_sub(first.ok_or(Ub::Precondition("no DMA is in flight on this tag, so the wait never ends"))?);
        while awaited > 0
            && let Some(elements) = self.transfers.finish(tag)
        {
            awaited -= elements;
        }
        Ok(())
    }

    /// Fails if a transfer still writes to memory when the entry function returns, because the caller reads that
    /// memory.
    pub fn require_no_transfers(&self) -> Fallible {
        match self.transfers.first_destination() {
            Some((buffer, cell)) => {
                Err(Ub::DmaInFlight(self.buffer_name(buffer), self.cell_index(buffer, cell)).into())
            }
            None => Ok(()),
        }
    }
}
