//! Finds the memory that one op reads and writes.
//!
//! Loads, stores and DMAs get their exact cells where the subscripts allow it. Any other op is taken to access the
//! whole of each memref operand, or all memory if its effects are unknown.

use loopcheck_ir::dialect::affine::{AffineAccess, DmaEnd, DmaStart};
use loopcheck_ir::{AffineExpr, Attr, Effects, Module, OpId, OpKind, Type, ValueId};

use super::buffer::{Buffer, Cells, Span, Spans};
use super::transfer::matching_dma_op;
use crate::expr::{Expr, Exprs};

#[derive(Clone, Debug)]
pub struct Access {
    pub op: OpId,
    /// An access that both reads and writes counts as a write, because a write conflicts with everything that a read
    /// does.
    pub writes: bool,
    pub buffer: Buffer,
    /// `None` means that any cell of the buffer may be accessed.
    pub cells: Option<Cells>,
}

struct Recorder<'a> {
    module: &'a Module,
    op: OpId,
    found: &'a mut Vec<Access>,
}

/// Appends the accesses of `op` itself, without those of the ops in its regions. `op` must not be a call.
pub fn direct(module: &Module, op: OpId, found: &mut Vec<Access>) {
    use OpKind::*;
    let kind = module.kind(op);
    let writes = match kind.effects() {
        Effects::None | Effects::Terminator | Effects::Nested | Effects::Allocate => return,
        effects => effects != Effects::Read,
    };
    let operands = module.operands(op);
    let mut memrefs =
        operands.iter().copied().enumerate().filter(|(_, operand)| module.type_of(*operand).as_memref().is_some());
    let mut recorder = Recorder { module, op, found };
    match kind {
        AffineLoad | AffineStore | AffineVectorLoad | AffineVectorStore => {
            let access = AffineAccess(op);
            recorder.subscripted(writes, access.memref(module), Expr::results(module, access.subscripts(module)).ok());
        }
        MemRefStore | MemRefAtomicRmw => recorder.indexed(writes, 1),
        MemRefLoad
        | MemRefGenericAtomicRmw
        | VectorLoad
        | VectorStore
        | VectorMaskedLoad
        | VectorMaskedStore
        | VectorExpandLoad
        | VectorCompressStore
        | VectorTransferRead
        | VectorTransferWrite => {
            if let Some((position, _)) = memrefs.next() {
                recorder.indexed(writes, position);
            }
        }
        AffinePrefetch | MemRefPrefetch => {}
        VectorPrint | GpuPrintf => recorder.whole(true, Buffer::Output),
        LlvmLoad | LlvmStore | LlvmAtomicRmw => recorder.whole(writes, Buffer::Unknown),
        // A DMA may access its cells at any time between its start and its wait, so both ops count as accessing them.
        AffineDmaStart | AffineDmaWait => match matching_dma_op(module, op) {
            Some(other) => recorder.transfer(DmaStart::of(module, if kind == AffineDmaStart { op } else { other })),
            None => recorder.whole(true, Buffer::Everything),
        },
        _ if kind.effects() == Effects::Unknown => recorder.whole(true, Buffer::Everything),
        _ => {
            let inputs = match kind {
                MemRefCopy => 1,
                LinalgGeneric | LinalgNamed(_) => module.segment(op, 0).len(),
                _ => 0,
            };
            memrefs.for_each(|(position, memref)| {
                recorder.whole(writes && position >= inputs, Buffer::of(module, memref))
            });
        }
    }
}

impl Recorder<'_> {
    fn whole(&mut self, writes: bool, buffer: Buffer) {
        self.found.push(Access { op: self.op, writes, buffer, cells: None });
    }

    fn record(&mut self, writes: bool, memref: ValueId, spans: Option<Spans>) {
        let buffer = Buffer::of(self.module, memref);
        let cells = spans.and_then(|spans| Cells::new(self.module, &buffer, memref, spans));
        self.found.push(Access { op: self.op, writes, buffer, cells });
    }

    /// Records an access whose memref is operand `position` and whose indices follow that operand.
    fn indexed(&mut self, writes: bool, position: usize) {
        let (module, operands) = (self.module, self.module.operands(self.op));
        let indices = module.type_of(operands[position]).rank().and_then(|rank| operands[position + 1..].get(..rank));
        let starts = indices.map(|indices| indices.iter().map(|&index| Expr::of(module, index)).collect());
        self.subscripted(writes, operands[position], starts);
    }

    fn subscripted(&mut self, writes: bool, memref: ValueId, starts: Option<Exprs>) {
        let spans =
            starts.and_then(|starts| self.extend_by_vector_shape(memref, starts.into_iter().map(single).collect()));
        self.record(writes, memref, spans);
    }

    /// Extends the spans of a vector access, each by the size of the vector dimension that runs along it.
    fn extend_by_vector_shape(&self, memref: ValueId, mut spans: Spans) -> Option<Spans> {
        let (module, op) = (self.module, self.op);
        let moved = module.results(op).first().or(match module.kind(op) {
            OpKind::VectorMaskedStore | OpKind::VectorCompressStore => module.operands(op).last(),
            _ => module.operands(op).first(),
        });
        let moved = module.type_of(*moved?);
        let Type::Vector(vector) = moved else { return Some(spans) };
        let element = module.type_of(memref).element();
        if moved == element {
            return Some(spans);
        } else if vector.scalable != 0 || !element.is_scalar() {
            return None;
        }
        let permutation = module.attr(op, "permutation_map").and_then(Attr::as_map);
        for (position, &lanes) in vector.shape.iter().enumerate() {
            let dimension = match permutation.map(|map| map.results.get(position)) {
                Some(Some(AffineExpr::Dim(dimension))) => *dimension as usize,
                Some(_) => continue,
                None => (spans.len() + position).checked_sub(vector.shape.len())?,
            };
            spans.get_mut(dimension)?.length = lanes.max(1);
        }
        Some(spans)
    }

    fn transfer(&mut self, start: DmaStart) {
        let elements = self.module.constant_int(start.elements).filter(|_| start.stride.is_none());
        self.transfer_end(false, start.source, elements);
        self.transfer_end(true, start.destination, elements);
        self.transfer_end(true, start.tag, Some(1));
    }

    fn transfer_end(&mut self, writes: bool, end: DmaEnd, elements: Option<i64>) {
        let spans = || {
            let mut spans: Spans = Expr::results(self.module, end.subscripts).ok()?.into_iter().map(single).collect();
            let contiguous = self.module.type_of(end.memref).as_memref()?.layout == loopcheck_ir::Layout::Identity;
            match (&mut *spans, elements?) {
                (_, 1) => {}
                ([only], length @ 1..) if contiguous => only.length = length,
                // With several dimensions, the transfer may continue into the next row.
                _ => return None,
            }
            Some(spans)
        };
        self.record(writes, end.memref, spans());
    }
}

fn single(start: Expr) -> Span {
    Span { start, length: 1 }
}
