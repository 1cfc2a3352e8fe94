//! Runs `builtin.unrealized_conversion_cast`, which partly lowered code has between a type and its lowered form.
//!
//! A memref becomes a descriptor or a bare pointer. Any other value keeps its scalars, as `index` does in `i64`, a vector
//! in an array of vectors, and a complex number in a struct.

use loopcheck_ir::{Layout, OpId, Type, ValueId};

use super::bytes::size_of_type;
use super::scalar_types;
use crate::Scalar;
use crate::access::lane_shape;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::{MAX_RANK, Memory, Origin, Packing, View};
use crate::scalar::ScalarType;
use crate::shape::{Dims, element_count, row_major_strides};

/// The types of a value's scalars, with both parts of a complex number.
fn numbers(ty: Type) -> Vec<Type> {
    let mut types = Vec::new();
    scalar_types(ty, &mut types);
    types.into_iter().flat_map(|ty| ty.as_complex().map_or(vec![ty], |part| vec![part; 2])).collect()
}

/// The scalars in an element of a memref. Buffers here have no padding and no packed lanes, so their bytes would not be
/// where lowered code expects them.
fn lanes(memref: Type) -> Fallible<u32> {
    let lanes = element_count(lane_shape(memref))? as i64;
    match size_of_type(memref.element())? == size_of_type(memref.scalar())?.saturating_mul(lanes) {
        true => Ok(lanes as u32),
        false => Err(unsupported(format!("the bytes of {memref}, whose elements are padded or packed"))),
    }
}

/// Whether `ty` is a descriptor of this rank, in any address space.
fn is_descriptor(ty: Type, rank: Option<usize>) -> bool {
    let plain = |ty: Type| if let Type::Pointer(_) = ty { Type::POINTER } else { ty };
    ty.scalar_count() <= 3 + 2 * MAX_RANK as i64
        && numbers(ty).into_iter().map(plain).eq(numbers(Type::descriptor(rank, Type::POINTER)))
}

impl<M: Memory> Machine<'_, M> {
    /// The fields of a ranked descriptor.
    fn describe(&mut self, view: &View, memref: Type) -> Fallible<Vec<Scalar>> {
        lanes(memref)?;
        if self.memory.allocation(view.buffer).is_ok_and(|allocation| allocation.opaque_layout) {
            return Err(unsupported("the descriptor of a memref whose layout is an affine map"));
        }
        let numbers = [view.offset].into_iter().chain(view.sizes()).chain(view.strides()).map(Scalar::index);
        Ok([self.address_of(view.buffer)?, self.aligned_pointer(view)?].into_iter().chain(numbers).collect())
    }

    /// The memref that the fields of a ranked descriptor describe. Without a live buffer, any access to it is UB.
    pub(super) fn described(&mut self, fields: &[Scalar], memref: Type) -> Fallible<View> {
        let numbers: Dims = fields[3..].iter().map(|field| field.signed()).collect();
        let (sizes, strides) = numbers.split_at(numbers.len() / 2);
        let place = self.locate_pointer(fields[1]).ok().filter(|_| fields[2..].iter().all(|it| it.flags() == 0));
        let Some(place) = place else { return View::default().reshaped(0, memref.shape().unwrap_or(sizes), strides) };
        let bytes_of = match self.cell_at(place, memref.scalar())? {
            Some(_) => None,
            None if self.memory.allocation(place.buffer)?.element == Type::I8 => Some(ScalarType::within(memref)?),
            None => return Err(unsupported(format!("a {memref} on a buffer of another type"))),
        };
        let packing = Packing { base: place.offset / place.cell_size, lanes: lanes(memref)?, bytes_of };
        View::scalar(place.buffer).packed(packing).reshaped(fields[2].signed(), sizes, strides)
    }

    /// The fields of the ranked descriptor that an unranked one points to.
    pub(super) fn ranked_fields(&mut self, unranked: &[Scalar]) -> Fallible<Vec<Scalar>> {
        let rank = usize::try_from(unranked[0].defined_int("the rank")?).ok().filter(|&rank| rank <= MAX_RANK);
        let rank = rank.ok_or_else(|| unsupported(format!("a memref of rank above {MAX_RANK}")))?;
        self.read_value(unranked[1], Type::descriptor(Some(rank), Type::POINTER))
    }

    fn lower_memref(&mut self, from: ValueId, to: ValueId) -> Fallible {
        let (source, view) = (self.module.type_of(from), self.view(from));
        let fields = self.describe(&view, source)?;
        if self.module.type_of(to).as_aggregate().is_none() {
            return self.set_scalars(to, &fields[1..2]);
        } else if source.rank().is_some() {
            return self.set_scalars(to, &fields);
        }
        let ranked = Type::descriptor(Some(view.dims().len()), Type::POINTER);
        let pointer = self.allocate_bytes(ranked, 1, Origin::Stack(to))?;
        self.write_value(pointer, ranked, &fields)?;
        self.set_scalars(to, &[Scalar::index(view.dims().len() as i64), pointer])
    }

    fn raise_memref(&mut self, from: ValueId, to: ValueId) -> Fallible {
        let (target, mut fields) = (self.module.type_of(to), self.scalars(from));
        match (&*fields, target.shape()) {
            (&[pointer], Some(shape)) => {
                let numbers = [0].into_iter().chain(shape.iter().copied()).chain(row_major_strides(shape));
                fields = [pointer; 2].into_iter().chain(numbers.map(Scalar::index)).collect();
            }
            (_, None) => fields = self.ranked_fields(&fields)?,
            _ => {}
        }
        let view = self.described(&fields, target)?;
        self.set_view(to, view)
    }

    pub(in crate::ops) fn unrealized_cast(&mut self, op: OpId) -> Fallible {
        let module = self.module;
        let (&[from], &[to]) = (module.operands(op), module.results(op)) else {
            return Err(unsupported("builtin.unrealized_conversion_cast of several values"));
        };
        let (source, target) = (module.type_of(from), module.type_of(to));
        let lowers_to = |memref: Type, lowered: Type| {
            let is_static = memref.shape().is_some_and(|shape| shape.iter().all(|&size| size >= 0));
            let is_bare =
                |layout: &Layout| *layout == Layout::Identity && is_static && matches!(lowered, Type::Pointer(_));
            memref.as_memref().is_some_and(|it| is_bare(&it.layout) || is_descriptor(lowered, memref.rank()))
        };
        let refusal = || unsupported(format!("builtin.unrealized_conversion_cast from {source} to {target}"));
        if source == target {
            self.set(to, self.get(from));
            return Ok(());
        } else if lowers_to(source, target) {
            return self.lower_memref(from, to);
        } else if lowers_to(target, source) {
            return self.raise_memref(from, to);
        } else if [source, target].iter().any(|ty| matches!(ty, Type::MemRef(_) | Type::Tensor(_))) {
            return Err(refusal());
        }
        self.charge_scalars(target)?;
        let (before, after) = (numbers(source), numbers(target));
        // LLVM has no type for the narrowest floats, and holds their bits in an integer.
        let is_alike = |(from, to): (&Type, &Type)| {
            from == to
                || from.bit_width().is_some_and(|width| {
                    Some(width) == to.bit_width() && (width <= 8 || from.float_kind() == to.float_kind())
                })
        };
        if before.len() != after.len() || !before.iter().zip(&after).all(is_alike) {
            return Err(refusal());
        }
        let mut scalars = self.scalars(from);
        if source.element().as_complex().is_some() {
            scalars = scalars.into_iter().flat_map(|scalar| self.split(scalar, source)).collect();
        }
        for (scalar, &ty) in scalars.iter_mut().zip(&after) {
            scalar.bits = ScalarType::stored(ty).with_bits(scalar.bits).bits;
        }
        if target.element().as_complex().is_some() {
            scalars = self.join_all(&scalars, target)?;
        }
        self.set_scalars(to, &scalars)
    }
}
