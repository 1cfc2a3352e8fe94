//! Builds buffers that come from outside, and the loads and stores of their slices.

use loopcheck_ir::dialect::arith::IntBinary;
use loopcheck_ir::dialect::{Mixed, Slice};
use loopcheck_ir::{Attr, DYNAMIC, OpKind, OpState, Type, ValueId};

use super::Rewrite;
use crate::interface::{element_bits, static_strides};
use crate::types::strided;

/// The attributes that hold the literals of a slice, in upstream's ops and in those that follow them.
const LITERALS: [&str; 3] = ["static_offsets", "static_sizes", "static_strides"];

/// The slice of a whole tensor of these sizes.
fn whole(sizes: &[Mixed]) -> Slice {
    let all = |value| vec![Mixed::Static(value); sizes.len()];
    Slice { offsets: all(0), sizes: sizes.to_vec(), strides: all(1) }
}

fn static_shape(sizes: &[Mixed]) -> Vec<i64> {
    sizes.iter().map(|size| if let Mixed::Static(size) = size { *size } else { DYNAMIC }).collect()
}

/// `literals`, with one of `values` in the place of each that is dynamic.
fn mixed(literals: &[i64], values: &[ValueId]) -> Option<Vec<Mixed>> {
    let mut values = values.iter();
    let entry =
        |&it: &i64| if it == DYNAMIC { values.next().map(|&it| Mixed::Dynamic(it)) } else { Some(Mixed::Static(it)) };
    literals.iter().map(entry).collect()
}

impl Rewrite<'_> {
    fn value_of(&mut self, mixed: Mixed) -> ValueId {
        match mixed {
            Mixed::Static(literal) => self.builder.const_index(literal),
            Mixed::Dynamic(value) => value,
        }
    }

    fn as_values(&mut self, list: &[Mixed]) -> Vec<Mixed> {
        list.iter().map(|&it| Mixed::Dynamic(self.value_of(it))).collect()
    }

    fn sizes_of(&mut self, value: ValueId) -> Option<Vec<Mixed>> {
        let shape = self.builder.type_of(value).shape()?;
        let size =
            |(at, &size)| if size == DYNAMIC { Mixed::Dynamic(self.dim(value, at)) } else { Mixed::Static(size) };
        Some(shape.iter().enumerate().map(size).collect())
    }

    /// The position in elements at which the buffer starts.
    fn start(&mut self, ty: Type) -> Option<ValueId> {
        let Some(&bytes) = self.description.offset.and_then(|group| self.operands.group(group).first()) else {
            return Some(self.builder.const_index(0));
        };
        let (width, bytes) = (element_bits(ty)?, self.convert(bytes, Type::Index)?);
        let [eight, divisor] = [8, width].map(|it| self.builder.const_index(it));
        let bits = self.builder.binary(IntBinary::MulI, bytes, eight);
        let is_whole = self.is_multiple(bits, width);
        self.promise(is_whole);
        Some(self.builder.binary(IntBinary::DivSI, bits, divisor))
    }

    /// A view of the argument `flat`.
    pub(super) fn buffer(&mut self, mut flat: ValueId) -> Option<Vec<ValueId>> {
        let ty = self.results[0];
        if let Some(bytes) = self.attr(&self.description.alignment).as_ref().and_then(Attr::as_int) {
            let state = OpState::new(OpKind::MemRefAssumeAlignment).attr("alignment", Attr::int(bytes, Type::I32));
            let flat_type = self.builder.type_of(flat);
            flat = self.builder.value(state.operands(&[flat]).result(flat_type));
        }
        let sizes = mixed(ty.shape()?, &self.sizes()?[0])?;
        let (mut strides, mut next) = (Vec::new(), self.builder.const_index(1));
        for (stride, &size) in static_strides(ty)?.into_iter().zip(&sizes).rev() {
            let stride = if stride == DYNAMIC { next } else { self.builder.const_index(stride) };
            let size = self.value_of(size);
            next = self.builder.binary(IntBinary::MulI, stride, size);
            strides.insert(0, Mixed::Dynamic(stride));
        }
        let slice = Slice { offsets: vec![Mixed::Dynamic(self.start(ty)?)], sizes, strides };
        let state = slice.state(OpKind::MemRefReinterpretCast, &[flat]).result(strided(ty.shape()?, ty.element()));
        let view = self.builder.value(state);
        self.as_results(&[view])
    }

    /// Sizes that the description does not name are those of `like`, and strides are 1.
    fn slice(&mut self, like: Option<ValueId>) -> Option<Slice> {
        let list = |position: usize| {
            let values = self.operands.group(*self.description.slice.get(position)?);
            let literals = self.builder.attr_or_property(self.op, LITERALS[position]).and_then(Attr::as_int_array);
            let as_mixed = |&value| self.builder.constant_int(value).map_or(Mixed::Dynamic(value), Mixed::Static);
            literals.map_or_else(|| Some(values.iter().map(as_mixed).collect()), |literals| mixed(literals, values))
        };
        let [offsets, sizes, strides] = [0, 1, 2].map(list);
        let sizes = sizes.or_else(|| self.sizes_of(like?))?;
        Some(Slice { offsets: offsets?, strides: strides.unwrap_or_else(|| whole(&sizes).strides), sizes })
    }

    fn subview(&mut self, buffer: ValueId, slice: &Slice) -> Option<ValueId> {
        let ty = self.builder.type_of(buffer);
        // With nothing known of the layout, the type of the view needs no arithmetic.
        let buffer = self.convert(buffer, strided(ty.shape()?, ty.element()))?;
        let slice = Slice {
            offsets: self.as_values(&slice.offsets),
            sizes: slice.sizes.clone(),
            strides: self.as_values(&slice.strides),
        };
        let state = slice.state(OpKind::MemRefSubview, &[buffer]);
        Some(self.builder.value(state.result(strided(&static_shape(&slice.sizes), ty.element()))))
    }

    /// A copy of all that `buffer` holds.
    pub(super) fn read(&mut self, buffer: ValueId) -> Option<ValueId> {
        let (ty, sizes) = (self.builder.type_of(buffer), self.sizes_of(buffer)?);
        let copy =
            self.builder.alloc(OpKind::MemRefAlloc, Type::memref(ty.shape()?, ty.element()), &Mixed::split(&sizes).1);
        self.builder.simple(OpKind::MemRefCopy, &[buffer, copy]);
        let tensor = self.builder.cast(OpKind::BufferizationToTensor, copy, Type::tensor(ty.shape()?, ty.element()));
        self.builder.simple(OpKind::MemRefDealloc, &[copy]);
        Some(tensor)
    }

    pub(super) fn write(&mut self, tensor: ValueId, buffer: ValueId) {
        let state = OpState::new(OpKind::BufferizationMaterializeInDestination).operands(&[tensor, buffer]);
        self.builder.build(state.attr("writable", Attr::Unit));
    }

    /// A new buffer for a tensor of type `ty`.
    pub(super) fn allocate(&mut self, ty: Type, sizes: &[ValueId]) -> Option<ValueId> {
        Some(self.builder.alloc(OpKind::MemRefAlloc, Type::memref(ty.shape()?, ty.element()), sizes))
    }

    pub(super) fn copy_to_buffer(&mut self, tensor: ValueId) -> Option<ValueId> {
        let sizes = Mixed::split(&self.sizes_of(tensor)?).1;
        let buffer = self.allocate(self.builder.type_of(tensor), &sizes)?;
        self.write(tensor, buffer);
        Some(buffer)
    }

    /// The slice of the first operand, which may be a tensor or a buffer.
    pub(super) fn load(&mut self) -> Option<Vec<ValueId>> {
        let (mut source, mut slice, &[ty]) = (*self.selected().first()?, self.slice(None)?, &self.results[..]) else {
            return None;
        };
        if self.builder.type_of(source).as_memref().is_some() {
            let view = self.subview(source, &slice)?;
            (source, slice) = (self.read(view)?, whole(&slice.sizes));
        }
        // A slice with fewer dimensions than its source drops some of size 1, and only the op's own type says which.
        let is_reduced = ty.rank() != Some(slice.sizes.len());
        let exact = if is_reduced { ty } else { ty.with_shape(&static_shape(&slice.sizes)) };
        let result = self.builder.value(slice.state(OpKind::TensorExtractSlice, &[source]).result(exact));
        self.as_results(&[result])
    }

    /// Writes the first operand to a slice of the second, which may be a tensor or a buffer.
    pub(super) fn store(&mut self) -> Option<Vec<ValueId>> {
        let &[value, destination] = self.selected().first_chunk()?;
        let (slice, ty) = (self.slice(Some(value))?, self.builder.type_of(destination));
        let shape = Type::tensor(&static_shape(&slice.sizes), ty.element());
        let value =
            if self.builder.type_of(value).rank() == shape.rank() { self.convert(value, shape)? } else { value };
        if ty.as_tensor().is_some() {
            let result = self.builder.value(slice.state(OpKind::TensorInsertSlice, &[value, destination]).result(ty));
            return self.as_results(&[result]);
        }
        let empty =
            self.builder.value(OpState::new(OpKind::TensorEmpty).operands(&Mixed::split(&slice.sizes).1).result(shape));
        let full =
            self.builder.value(whole(&slice.sizes).state(OpKind::TensorInsertSlice, &[value, empty]).result(shape));
        let view = self.subview(destination, &slice)?;
        self.write(full, view);
        self.as_results(&[])
    }
}
