//! Allocates buffers, and loads and stores with every check.
//!
//! This is the slow path to memory. It reports out-of-bounds accesses, use after free, writes to constants, accesses
//! during a DMA, and races. The inner loop falls back to it whenever its own quick check fails.
//!
//! A *cell* is the storage for one scalar in a buffer. A *lane* is one scalar of a vector, so an element of a memref of
//! vectors takes one cell for each lane.

use loopcheck_ir::{Attr, DYNAMIC, Layout, Module, OpId, OpKind, Type};

use crate::attributes::require_supported_attributes;
use crate::code::Paths;
use crate::dense::{DenseArray, Walk};
use crate::fault::{Fallible, require, unsupported};
use crate::layouts::as_strided;
use crate::machine::Machine;
use crate::memory::{Allocation, Handle, Memory, Mode, Origin, Packing, View};
use crate::scalar::ScalarType;
use crate::shape::{Dims, element_count, for_each_index, row_major_strides, span};
use crate::{Global, Resource, Scalar, Ub, alignment};

/// The shape of a memref's element: empty for a scalar.
pub(crate) fn lane_shape(memref: Type) -> &'static [i64] {
    memref.element().shape().unwrap_or(&[])
}

/// Chooses the offset and strides of a new buffer, and returns them with the number of elements that it spans. A
/// dynamic offset becomes `gap`. A dynamic stride becomes `gap` more than the smallest stride that avoids overlap.
fn lay_out(layout: &Layout, shape: &[i64], gap: i64) -> Fallible<(i64, Dims, usize)> {
    let count = element_count(shape)?;
    let Layout::Strided { strides, offset } = layout else { return Ok((0, row_major_strides(shape), count)) };
    let offset = if *offset == DYNAMIC { gap } else { *offset };
    if offset < 0 || strides.iter().any(|&stride| stride < 0 && stride != DYNAMIC) {
        return Err(unsupported("a new buffer with a negative stride or offset"));
    }
    let mut strides = Dims::from_slice(strides);
    let mut order: Vec<usize> = (0..shape.len()).rev().collect();
    order.sort_by_key(|&dimension| (strides[dimension] == DYNAMIC, strides[dimension].max(0)));
    let mut span = 1i64;
    for dimension in order {
        let stride = &mut strides[dimension];
        *stride = if *stride == DYNAMIC { span.saturating_add(gap) } else { *stride };
        require(count == 0 || shape[dimension] == 1 || *stride >= span, "the layout maps two indices to one cell")?;
        let reach = (shape[dimension] - 1).max(0).checked_mul(*stride);
        span = reach.and_then(|reach| reach.checked_add(span)).ok_or(Resource::Memory)?;
    }
    Ok((offset, strides, span.checked_add(offset).ok_or(Resource::Memory)? as usize))
}

/// The scalar of type `num` with these little-endian bytes. It keeps their tag if they all have the same one.
pub(crate) fn from_bytes(bytes: &[Scalar], num: ScalarType) -> Scalar {
    let bits = bytes.iter().rev().fold(0, |high: u64, &byte| high << 8 | byte.unsigned(8));
    let flags = bytes.iter().fold(0, |flags, byte| flags | byte.flags());
    let tag = bytes.iter().map(|byte| byte.tag).reduce(|all, tag| if all == tag { all } else { 0 }).unwrap_or(0);
    Scalar { bits: num.with_bits(bits).bits, tag }.with_flags(flags)
}

/// The op that allocated a buffer on the heap, if it is of this kind.
pub(crate) fn allocated_by(module: &Module, origin: Origin, kind: OpKind) -> Option<OpId> {
    let Origin::Heap(value) = origin else { return None };
    module.defining_op(value).filter(|&op| module.kind(op) == kind)
}

impl<M: Memory> Machine<'_, M> {
    /// A new buffer for a memref of type `ty`. `contents` is in row-major order.
    pub fn allocate(
        &mut self,
        ty: Type,
        shape: &[i64],
        origin: Origin,
        contents: Option<DenseArray>,
    ) -> Fallible<View> {
        let layout = ty.as_memref().map_or(&Layout::Identity, |memref| &memref.layout);
        self.allocate_with_layout(ty, layout, shape, origin, contents)
    }

    /// As [`Self::allocate`], with `layout` in place of that of the type.
    pub fn allocate_with_layout(
        &mut self,
        ty: Type,
        layout: &Layout,
        shape: &[i64],
        origin: Origin,
        contents: Option<DenseArray>,
    ) -> Fallible<View> {
        let gap = matches!(origin, Origin::Argument(_)) && self.options.seed % 2 == 1;
        let strided = as_strided(layout).filter(|it| lay_out(it, shape, gap.into()).is_ok());
        let layout = strided.as_ref().unwrap_or(layout);
        let (offset, strides, span) = lay_out(layout, shape, gap.into())?;
        let lanes = u32::try_from(element_count(lane_shape(ty))?).map_err(|_| Resource::Memory)?;
        let cells = span.checked_mul(lanes as usize).ok_or(Resource::Memory)?;
        self.reserve(cells.saturating_add(Self::BUFFER_OVERHEAD))?;
        self.charge_copy(cells)?;
        if let Layout::Other(Attr::Map(map)) = layout {
            self.require_one_to_one(map, shape)?;
        }
        let row_major = offset == 0 && strides == row_major_strides(shape);
        let has = |kind, name| allocated_by(self.module, origin, kind).map(|op| self.module.attr(op, name).is_some());
        let is_read_only = matches!(origin, Origin::Global { constant: true, .. })
            || has(OpKind::BufferizationToBuffer, "read_only") == Some(true);
        let is_on_device = has(OpKind::GpuAlloc, "hostShared") == Some(false);
        let allocation = Allocation {
            origin,
            element: ty.scalar(),
            cells,
            shape: if row_major {
                shape.iter().chain(lane_shape(ty)).copied().collect()
            } else {
                [cells as i64][..].into()
            },
            opaque_layout: matches!(layout, Layout::Other(_)),
            alignment: alignment::guaranteed(self.module, self.options, origin, ty.element()),
            is_read_only,
            is_on_device,
        };
        let placed = View::default().packed(Packing { lanes, ..Packing::PLAIN }).reshaped(offset, shape, &strides)?;
        let uninitialised = || DenseArray::filled(ScalarType::stored(ty), cells, Scalar::UNINITIALISED);
        let data = match contents {
            Some(contents) if contents.len() != cells || !row_major => {
                let (mut spread, mut next) = (uninitialised(), contents.iter());
                for_each_cell(&placed, |cell| {
                    spread.set(cell, next.next().expect("a scalar for each"));
                    Ok(())
                })?;
                spread
            }
            _ => contents.unwrap_or_else(uninitialised),
        };
        let buffer = self.memory.allocate(allocation, data);
        if self.is_tracing() && !matches!(origin, Origin::Global { .. }) {
            self.note_buffer_in_arm(buffer, true)?;
        }
        if self.code.paths == Paths::Plain || self.watcher.is_some() || self.code.has_async_ops || is_on_device {
            self.memory.disable_fast_path(buffer);
        }
        let view = placed.of_buffer(buffer);
        if matches!(origin, Origin::Stack(_)) {
            self.frame.stack_buffers.push(buffer);
        }
        if self.options.tracks_heap && matches!(origin, Origin::Heap(_)) {
            self.progress.heap.allocate(buffer);
        }
        Ok(view)
    }

    /// The cells charged for each buffer in addition to its own, so that many empty buffers also reach the memory
    /// limit. They stand for its slot in the table of buffers, which is copied as it grows.
    const BUFFER_OVERHEAD: usize = 160;

    pub fn release(&mut self, buffer: Handle) -> Fallible {
        let cells = self.memory.allocation(buffer)?.cells;
        if let Some(cell) = self.transfers.any_in_flight(buffer) {
            return Err(Ub::DmaInFlight(self.buffer_name(buffer), self.cell_index(buffer, cell)).into());
        }
        if self.is_tracing() {
            self.note_buffer_in_arm(buffer, false)?;
        }
        self.record_async_release(buffer)?;
        self.memory.release(buffer)?;
        if self.options.tracks_heap {
            self.progress.heap.free(buffer);
        }
        self.live_cells = self.live_cells.saturating_sub(cells + Self::BUFFER_OVERHEAD);
        Ok(())
    }

    /// The buffer of a global, made on first use.
    pub fn global(&mut self, op: OpId) -> Fallible<View> {
        if let Some(&view) = self.globals.get(&op) {
            return Ok(view);
        }
        let module = self.module;
        require_supported_attributes(module, op)?;
        let ty = module.global_type(op).ok_or_else(|| unsupported("a global of this type"))?;
        let name = module.symbol_name(op).unwrap_or_default();
        let is_constant = module.attr(op, "constant").is_some();
        let shape = || ty.shape().unwrap_or(&[]).iter().chain(lane_shape(ty)).map(|&size| size as usize);
        let shape = || shape().chain(ty.scalar().parts().map(|(_, count)| count));
        let fits = |it: &&Global| it.element == ty.part() && it.contents.shape().iter().copied().eq(shape());
        let given = self.options.globals.as_ref().and_then(|all| all.get(name)).filter(|it| !is_constant && fits(it));
        let contents = match module.attr(op, "initial_value") {
            _ if given.is_some() => given.map(|it| self.import(&it.contents, ty)).transpose()?.map(|it| it.data),
            _ if module.kind(op) == OpKind::LlvmGlobal => self.llvm_initial_value(op, ty)?,
            Some(Attr::Unit) => None,
            Some(Attr::Dense(dense)) => Some(self.dense_elements(dense)?.data),
            Some(value) if ty.element().parts().is_some() => Some(self.constant_with_parts(value, ty)?.data),
            Some(_) => return Err(unsupported(format!("the kind of initial value that @{name} has"))),
            // No other module can define a private global, so it starts uninitialised.
            None if module.attr(op, "sym_visibility").and_then(Attr::as_str) == Some("private") => None,
            None => return Err(unsupported(format!("the external global @{name}"))),
        };
        let origin = Origin::Global { op, constant: is_constant };
        let view = self.allocate(ty, ty.shape().unwrap_or(&[]), origin, contents)?;
        self.globals.insert(op, view);
        Ok(view)
    }

    /// The first cell of one lane of the element at `index`.
    pub fn cell(&self, view: &View, index: &[i64], lane: usize) -> Fallible<usize> {
        self.memory.allocation(view.buffer)?;
        let Some(offset) = view.element(index.iter().copied()) else {
            let (buffer, shape) = (self.buffer_name(view.buffer), view.sizes().to_vec());
            return Err(Ub::OutOfBounds { buffer, index: index.to_vec(), shape }.into());
        };
        Ok(view.cell(offset, lane))
    }

    fn check_cell(&self, buffer: Handle, cell: usize, is_write: bool) -> Fallible {
        let allocation = self.memory.allocation(buffer)?;
        if cell >= allocation.cells {
            Err(Ub::OutsideAllocation(self.buffer_name(buffer)).into())
        } else if is_write && allocation.is_read_only {
            Err(Ub::WriteToConstant(self.buffer_name(buffer)).into())
        } else if allocation.is_on_device && !self.may_access_device_memory() {
            Err(Ub::HostAccess(self.buffer_name(buffer)).into())
        } else if self.transfers.forbids(buffer, cell, is_write) {
            Err(Ub::DmaInFlight(self.buffer_name(buffer), self.cell_index(buffer, cell)).into())
        } else {
            Ok(())
        }
    }

    /// A return and an event only hand the buffer on. They read it here so that its contents can be compared.
    fn may_access_device_memory(&self) -> bool {
        use OpKind::{Call, GpuMemcpy, GpuMemset, Other, Return};
        self.work_item.is_some()
            || matches!(
                self.module.kind(self.frame.op()).counterpart(),
                GpuMemcpy | GpuMemset | Return | Call | Other(_)
            )
    }

    pub fn load_cell(&mut self, buffer: Handle, cell: usize, mode: Mode) -> Fallible<Scalar> {
        self.check_cell(buffer, cell, false)?;
        self.record_async_access((buffer, cell), false, mode)?;
        self.note_shared_access(buffer, false);
        let value = self.memory.load(buffer, cell, mode)?;
        if value.is_symbolic() {
            self.admit_load(value)?;
        }
        self.watch_access((buffer, cell), false, value);
        Ok(value)
    }

    pub fn store_cell(&mut self, buffer: Handle, cell: usize, value: Scalar, mode: Mode) -> Fallible {
        self.check_cell(buffer, cell, true)?;
        self.record_async_access((buffer, cell), true, mode)?;
        self.note_shared_access(buffer, true);
        if self.is_tracing() {
            self.note_store_in_arm(buffer, cell)?;
        }
        let known = self.memory.order().is_none_or(|order| order.benign_race);
        self.memory.store(buffer, cell, value, mode)?;
        if !known && self.memory.order().is_some_and(|order| order.benign_race) {
            self.warn("two threads store the same value to one cell");
        }
        self.watch_access((buffer, cell), true, value);
        Ok(())
    }

    /// Loads the scalar that starts at `cell`. In a `memref.view` of bytes it spans several cells, in little-endian
    /// order.
    pub fn load_at(&mut self, view: &View, cell: usize) -> Fallible<Scalar> {
        let Some(num) = view.packing().bytes_of else { return self.load_cell(view.buffer, cell, Mode::Plain) };
        let mut bytes = [Scalar::default(); 8];
        for (at, byte) in bytes.iter_mut().enumerate().take(view.packing().cells()) {
            *byte = self.load_cell(view.buffer, cell.saturating_add(at), Mode::Plain)?;
        }
        let bytes = &bytes[..view.packing().cells()];
        if bytes.iter().any(|it| it.is_symbolic()) {
            self.term_of_bytes(bytes, num)
        } else {
            Ok(from_bytes(bytes, num))
        }
    }

    pub fn store_at(&mut self, view: &View, cell: usize, value: Scalar) -> Fallible {
        let Some(num) = view.packing().bytes_of else {
            return self.store_cell(view.buffer, cell, value, Mode::Plain);
        };
        if value.is_symbolic() {
            let mut bytes = self.bytes_of_term(value, num, view.packing().cells())?.into_iter().enumerate();
            return bytes
                .try_for_each(|(at, it)| self.store_cell(view.buffer, cell.saturating_add(at), it, Mode::Plain));
        }
        self.note_bits_regrouped(value, num);
        (0..view.packing().cells()).try_for_each(|byte| {
            let part = ScalarType::Int(8).with_bits(value.bits >> (8 * byte)).with_flags(value.flags());
            self.store_cell(view.buffer, cell.saturating_add(byte), part, Mode::Plain)
        })
    }

    #[inline(always)]
    pub fn load(&mut self, view: &View, index: &[i64], lane: usize) -> Fallible<Scalar> {
        match view.element(index.iter().copied()).and_then(|cell| self.memory.try_load(view, cell as usize)) {
            Some(value) => Ok(value),
            None => self.load_at(view, self.cell(view, index, lane)?),
        }
    }

    #[inline(always)]
    pub fn store(&mut self, view: &View, index: &[i64], lane: usize, value: Scalar) -> Fallible {
        match view.element(index.iter().copied()).and_then(|cell| self.memory.try_store(view, cell as usize, value)) {
            Some(()) => Ok(()),
            None => self.store_at(view, self.cell(view, index, lane)?, value),
        }
    }

    /// Every scalar of a memref, in row-major order.
    pub fn load_all(&mut self, view: &View) -> Fallible<DenseArray> {
        let stored = ScalarType::stored(self.memory.allocation(view.buffer)?.element);
        let (sizes, strides, mut shape) = (view.sizes(), view.strides(), view.sizes());
        shape.push(view.packing().lanes.into());
        let count = self.charge_array(&shape)?;
        let mut data = DenseArray::zeros(view.packing().bytes_of.unwrap_or(stored), count);
        let (first, walk) = (view.offset as usize, Walk::gather(&sizes, &strides));
        if let Some((cells, memory)) =
            span(view.offset, &sizes, &strides).filter(|_| count > 0).zip(self.memory.as_checked())
            && let Some(source) = memory.try_read(view, &cells, first, &walk)
        {
            data.copy(0, source, first, &walk);
            return Ok(data);
        }
        self.note_one_at_a_time(count);
        let mut positions = 0..;
        for_each_cell(view, |cell| {
            self.load_at(view, cell).map(|it| data.set(positions.next().unwrap_or_default(), it))
        })?;
        Ok(data)
    }

    /// Stores `data`, repeated as often as needed, to every scalar of a memref.
    pub fn store_all(&mut self, view: &View, data: &DenseArray) -> Fallible {
        self.memory.allocation(view.buffer)?;
        let (sizes, strides) = (view.sizes(), view.strides());
        let count = element_count(&sizes)?;
        self.charge_at_once(count)?;
        if let Some(cells) = span(view.offset, &sizes, &strides).filter(|_| count > 0 && count == data.len())
            && let Some(memory) = self.memory.as_checked()
            && memory.try_write(view, &cells, view.offset as usize, data, &Walk::scatter(&sizes, &strides)).is_some()
        {
            return Ok(());
        }
        self.note_one_at_a_time(count);
        let mut next = data.iter().cycle();
        for_each_cell(view, |cell| self.store_at(view, cell, next.next().expect("data for a memref that has cells")))
    }
}

/// Calls `visit` with the first cell of each scalar of a memref, in row-major order.
pub(crate) fn for_each_cell(view: &View, mut visit: impl FnMut(usize) -> Fallible) -> Fallible {
    for_each_index(&view.sizes(), |index| {
        let offset = view.element(index.iter().copied()).expect("an index of the view's own shape");
        (0..view.packing().lanes as usize).try_for_each(|lane| visit(view.cell(offset, lane)))
    })
}
