//! Runs the ops that allocate, free, load from, store to and copy buffers.

use loopcheck_ir::{DYNAMIC, Layout, OpId, OpKind, ValueId};
use rustc_hash::FxHashSet;

use crate::Ub;
use crate::access::{allocated_by, for_each_cell, lane_shape};
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::{Memory, Origin, View};
use crate::scalar::ScalarType;
use crate::shape::{Dims, for_each_index, require_shape};

impl<M: Memory> Machine<'_, M> {
    pub(super) fn alloc(&mut self, op: OpId) -> Fallible {
        let (module, result) = (self.module, self.module.result(op));
        let (ty, shape) = match module.kind(op) {
            OpKind::GpuAlloc => (module.type_of(result), self.result_sizes(op, module.segment(op, 1))?),
            _ => (module.type_of(result), self.result_sizes(op, module.segment(op, 0))?),
        };
        let on_stack = module.kind(op) == OpKind::MemRefAlloca;
        let origin = if on_stack { Origin::Stack(result) } else { Origin::Heap(result) };
        let symbols = module.segment(op, if module.kind(op) == OpKind::GpuAlloc { 2 } else { 1 });
        let view = match ty.as_memref().map(|memref| &memref.layout) {
            Some(Layout::Strided { strides, offset }) if !symbols.is_empty() => {
                let layout = self.bind_symbols(*offset, strides, symbols)?;
                self.allocate_with_layout(ty, &layout, &shape, origin, None)?
            }
            _ => self.allocate(ty, &shape, origin, None)?,
        };
        self.set_view(result, view)
    }

    /// A strided layout with `symbols` in place of its dynamic entries, of which the offset comes first.
    fn bind_symbols(&self, offset: i64, strides: &[i64], symbols: &[ValueId]) -> Fallible<Layout> {
        let mut symbols = self.defined_ints(symbols, "a symbol of the layout")?.into_iter();
        let mut bind = |entry| if entry == DYNAMIC { symbols.next().expect("a verified allocation") } else { entry };
        let offset = bind(offset);
        Ok(Layout::Strided { offset, strides: strides.iter().copied().map(bind).collect() })
    }

    /// The buffer of an async allocation exists only once the op has finished, as if the op wrote to all of it.
    pub(super) fn gpu_alloc(&mut self, op: OpId) -> Fallible {
        self.alloc(op)?;
        self.record_async_allocation(self.view(self.module.result(op)).buffer)
    }

    pub(super) fn dealloc(&mut self, op: OpId) -> Fallible {
        let memref = self.module.operands(op).last().expect("a verified dealloc has a memref");
        let view = self.view(*memref);
        let other_allocator =
            if self.module.kind(op) == OpKind::GpuDealloc { OpKind::MemRefAlloc } else { OpKind::GpuAlloc };
        if allocated_by(self.module, self.memory.allocation(view.buffer)?.origin, other_allocator).is_some() {
            return Err(Ub::BadDealloc(self.buffer_name(view.buffer)).into());
        }
        self.free(&view)
    }

    /// Frees the allocation behind `view`, even if the view covers only part of it. Native code does the same, and
    /// upstream's own passes free through casts and base buffers.
    pub(super) fn free(&mut self, view: &View) -> Fallible {
        match self.memory.allocation(view.buffer)?.origin {
            Origin::Heap(_) | Origin::Argument(_) => self.release(view.buffer),
            Origin::Global { .. } | Origin::Stack(_) => Err(Ub::BadDealloc(self.buffer_name(view.buffer)).into()),
        }
    }

    pub(super) fn realloc(&mut self, op: OpId) -> Fallible {
        let (operands, result) = (self.module.operands(op), self.module.result(op));
        let (old, shape) = (self.view(operands[0]), self.result_sizes(op, &operands[1..])?);
        let new = self.allocate(self.module.type_of(result), &shape, Origin::Heap(result), None)?;
        let kept = [shape[0].min(old.sizes()[0])];
        let data = self.load_all(&old.reshaped(old.offset, &kept, &[1])?)?;
        self.store_all(&new.reshaped(0, &kept, &[1])?, &data)?;
        self.free(&old)?;
        self.set_view(result, new)
    }

    pub(super) fn get_global(&mut self, op: OpId) -> Fallible {
        let global =
            self.code.symbols.resolve_attr(op, "name").ok_or_else(|| unsupported("a global that is not defined"))?;
        let view = self.global(global)?;
        self.set_view(self.module.result(op), view)
    }

    pub(super) fn dim(&mut self, op: OpId) -> Fallible {
        let operands = self.module.operands(op);
        let dimension = self.scalar(operands[1]).defined_int("the dimension")?;
        let (reg, at) = (self.reg(operands[0]), dimension as usize);
        let size = match self.module.kind(op) {
            OpKind::MemRefDim => self.frame.views[reg as usize].dims().get(at).map(|dimension| dimension.size),
            _ => self.frame.array(reg).shape.get(at).copied(),
        };
        self.set_index(op, size.ok_or(Ub::BadDimension(dimension))?)
    }

    pub(super) fn memref_access(&mut self, op: OpId) -> Fallible {
        self.indexed_access(op, self.module.kind(op) == OpKind::MemRefStore)
    }

    pub(super) fn vector_access(&mut self, op: OpId) -> Fallible {
        self.indexed_access(op, self.module.kind(op) == OpKind::VectorStore)
    }

    fn indexed_access(&mut self, op: OpId, is_store: bool) -> Fallible {
        let operands = &self.module.operands(op)[usize::from(is_store)..];
        self.access(op, operands[0], &self.defined_ints(&operands[1..], "a subscript")?, is_store)
    }

    /// Stores the op's first operand at `index`, or loads its result from there. A vector that is larger than one
    /// element of the memref extends along the memref's innermost dimensions.
    pub(super) fn access(&mut self, op: OpId, memref: ValueId, index: &[i64], is_store: bool) -> Fallible {
        let module = self.module;
        let value = if is_store { module.operands(op)[0] } else { module.result(op) };
        let view = self.view(memref);
        self.require_aligned(op, &view, module.type_of(memref).element(), index)?;
        let Some(shape) = module.type_of(value).shape() else {
            if is_store {
                return self.store(&view, index, 0, self.scalar(value));
            }
            let loaded = self.load(&view, index, 0)?;
            self.set_scalar(value, loaded);
            return Ok(());
        };
        let spanned = &shape[..shape.len().saturating_sub(lane_shape(module.type_of(memref)).len())];
        let (beyond, spanned) = spanned.split_at(spanned.len().saturating_sub(index.len()));
        if beyond.iter().any(|&size| size != 1) {
            return Err(unsupported("a vector access of higher rank than its memref"));
        }
        let stored = is_store.then(|| self.array(value));
        let (mut loaded, mut position) = (self.array_to_set(shape, ScalarType::stored(module.type_of(value)))?, 0);
        for_each_index(spanned, |step| {
            let mut at = Dims::from_slice(index);
            at.iter_mut().rev().zip(step.iter().rev()).for_each(|(at, &step)| *at = at.saturating_add(step));
            (0..view.packing().lanes as usize).try_for_each(|lane| {
                position += 1;
                match &stored {
                    Some(stored) => self.store(&view, &at, lane, stored.data.get(position - 1)),
                    None => self.load(&view, &at, lane).map(|scalar| loaded.data.set(position - 1, scalar)),
                }
            })
        })?;
        if is_store { Ok(()) } else { self.set_array(value, loaded) }
    }

    /// Runs `memref.copy` or `gpu.memcpy`. The latter takes its destination before its source.
    pub(super) fn copy(&mut self, op: OpId) -> Fallible {
        let &[.., first, second] = self.module.operands(op) else { unreachable!("a verified copy") };
        let (source, target) =
            if self.module.kind(op) == OpKind::GpuMemcpy { (second, first) } else { (first, second) };
        let (source, target) = (self.view(source), self.view(target));
        require_shape(&source.sizes(), &target.sizes())?;
        let data = self.load_all(&source)?;
        // Copying a view to itself is allowed, because bufferization leaves such copies for the canonicaliser to
        // remove.
        if source.buffer == target.buffer && source != target && self.overlap(&source, &target)? {
            return Err(Ub::OverlappingCopy(self.buffer_name(source.buffer)).into());
        }
        self.store_all(&target, &data)
    }

    pub fn overlap(&mut self, first: &View, second: &View) -> Fallible<bool> {
        let (mut cells, mut shared) = (FxHashSet::default(), false);
        let count = self.charge_array(&first.sizes())? + self.charge_array(&second.sizes())?;
        self.note_one_at_a_time(count);
        for_each_cell(first, |cell| {
            cells.insert(cell);
            Ok(())
        })?;
        for_each_cell(second, |cell| {
            shared |= cells.contains(&cell);
            Ok(())
        })?;
        Ok(shared)
    }

    pub(super) fn memset(&mut self, op: OpId) -> Fallible {
        let &[.., memref, value] = self.module.operands(op) else { unreachable!("a verified memset") };
        self.store_all(&self.view(memref), &self.array(value).data)
    }
}
