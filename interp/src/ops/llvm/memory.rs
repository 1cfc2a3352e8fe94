//! The `llvm` ops that allocate, compute pointers, load, store and copy.

use loopcheck_ir::dialect::llvm::{DYNAMIC_INDEX, GEP_INBOUNDS, GEP_NUSW, GEP_NUW};
use loopcheck_ir::{ASSUMPTION_MESSAGE, AggregateType, Attr, OpId, OpKind, Type, ValueId, intern};

use super::bytes::size_of_type;
use crate::address::Place;
use crate::fault::{Fallible, require, unsupported};
use crate::machine::Machine;
use crate::memory::{Memory, Mode, Origin};
use crate::scalar::int::poison_if;
use crate::{Resource, Scalar, Ub, Unspecified};

fn advanced(pointer: Scalar, bytes: i64) -> Scalar {
    Scalar { bits: pointer.bits.wrapping_add(bytes as u64), ..pointer }
}

impl<M: Memory> Machine<'_, M> {
    fn element_type(&self, op: OpId) -> Type {
        self.module.attr(op, "elem_type").and_then(Attr::as_type).expect("a verified op")
    }

    /// An integer operand that counts bytes or elements, and so is unsigned.
    pub(super) fn count(&self, value: ValueId) -> Fallible<i64> {
        let width = self.module.type_of(value).int_width().filter(|width| (1..=64).contains(width));
        self.scalar(value).defined_int("a size")?;
        let count = self.scalar(value).unsigned(width.ok_or_else(|| unsupported("a size of this type"))?);
        Ok(i64::try_from(count).unwrap_or(i64::MAX))
    }

    /// The address of a new buffer for `count` values of type `ty`. Only scalars get cells of their own type.
    pub fn allocate_bytes(&mut self, ty: Type, count: i64, origin: Origin) -> Fallible<Scalar> {
        let bytes = size_of_type(ty)?.checked_mul(count).ok_or(Resource::Memory)?;
        let (element, cells) = if ty.is_scalar() { (ty, count) } else { (Type::I8, bytes) };
        let view = self.allocate(element, &[cells], origin, None)?;
        self.address_of(view.buffer)
    }

    pub(in crate::ops) fn llvm_alloca(&mut self, op: OpId) -> Fallible {
        let (count, result) = (self.count(self.module.operands(op)[0])?, self.module.result(op));
        let pointer = self.allocate_bytes(self.element_type(op), count, Origin::Stack(result))?;
        self.set_scalar(result, pointer);
        Ok(())
    }

    /// Runs `llvm.getelementptr`, for each lane if it works on vectors.
    pub(super) fn element_pointers(&mut self, op: OpId) -> Fallible<Vec<Scalar>> {
        let module = self.module;
        if module.operands(op).iter().any(|&value| module.type_of(value).element().parts().is_some()) {
            return Err(unsupported("an index wider than a pointer"));
        }
        let operands: Vec<Vec<Scalar>> = module.operands(op).iter().map(|&value| self.scalars(value)).collect();
        let lane = |lane: usize| self.element_pointer(op, operands.iter().map(|lanes| lanes[lane % lanes.len()]));
        (0..module.type_of(module.result(op)).scalar_count() as usize).map(lane).collect()
    }

    fn element_pointer(&mut self, op: OpId, mut operands: impl Iterator<Item = Scalar>) -> Fallible<Scalar> {
        let flags = self.int_attr(op, "noWrapFlags").unwrap_or(0);
        let mut pointer = operands.next().expect("a base");
        let object = (flags & GEP_INBOUNDS != 0).then(|| self.locate_pointer(pointer).ok()).flatten();
        let (base, mut ty) = (pointer, AggregateType::Array(0, self.element_type(op)));
        for &literal in self.module.attr(op, "rawConstantIndices").and_then(Attr::as_int_array).unwrap_or(&[]) {
            let index = (literal == DYNAMIC_INDEX).then(|| operands.next()).flatten().unwrap_or(Scalar::index(literal));
            let (member, factor, size) = match (&ty, ty.offsets()) {
                (&AggregateType::Array(_, element), _) => (element, index.signed(), size_of_type(element)?),
                (_, Some((offsets, _))) => (ty.member(literal).expect("a field"), 1, offsets[literal as usize]),
                _ => return Err(unsupported("the size of a struct's field")),
            };
            let step = factor.wrapping_mul(size);
            let wraps_signed = factor.checked_mul(size).and_then(|it| pointer.bits.checked_add_signed(it)).is_none();
            let wraps = (factor as u64).checked_mul(size as u64).and_then(|it| pointer.bits.checked_add(it)).is_none();
            pointer = advanced(pointer, step).with_flags(index.flags());
            // If all indices are 0, the base need not be in bounds.
            let is_outside = |it: Place| {
                let moved = it.offset.wrapping_add(pointer.signed().wrapping_sub(base.signed()));
                step != 0 && [it.offset, moved].iter().any(|offset| !(0..=it.size).contains(offset))
            };
            let is_null = flags & GEP_INBOUNDS != 0 && base.bits == 0 && step != 0;
            let is_broken = flags & GEP_NUSW != 0 && wraps_signed || flags & GEP_NUW != 0 && wraps;
            pointer = pointer.with_flags(poison_if(is_broken || is_null || object.is_some_and(is_outside)));
            ty = member.as_aggregate().cloned().unwrap_or(AggregateType::Array(0, member.element()));
        }
        Ok(pointer)
    }

    /// The op's pointer operand, once it is known to have the alignment that the op promises.
    pub(super) fn aligned_operand(&mut self, op: OpId, position: usize) -> Fallible<Scalar> {
        let pointer = self.scalar(self.module.operands(op)[position]);
        self.require_aligned_pointer(pointer, self.int_attr(op, "alignment").unwrap_or(1)).map(|()| pointer)
    }

    pub(in crate::ops) fn pointer_access(&mut self, op: OpId) -> Fallible {
        let (module, is_store) = (self.module, self.module.kind(op) == OpKind::LlvmStore);
        if module.attr(op, "ordering").is_some() {
            self.require_sequential(op)?;
        }
        let pointer = self.aligned_operand(op, is_store.into())?;
        if is_store {
            let value = module.operands(op)[0];
            return self.write_value(pointer, module.type_of(value), &self.scalars(value));
        }
        let scalars = self.read_value(pointer, module.type_of(module.result(op)))?;
        self.set_result(op, &scalars)
    }

    /// The address of each lane that the mask enables. With `is_dense`, those lanes follow each other in memory.
    fn enabled_lanes(&mut self, op: OpId, first: usize, ty: Type, is_dense: bool) -> Fallible<Vec<(usize, Scalar)>> {
        let operands = &self.module.operands(op)[first..];
        let (pointers, size, mut lanes) = (self.scalars(operands[0]), size_of_type(ty)?, Vec::new());
        let is_scattered = self.module.type_of(operands[0]).as_vector().is_some();
        if ty.packed_width() != Some(8 * size) && !is_scattered {
            return Err(unsupported(format!("a masked access to packed lanes of {ty}")));
        }
        for (lane, enabled) in self.scalars(operands[1]).into_iter().enumerate() {
            if enabled.defined_int("the mask")? != 0 {
                let start = pointers[if is_scattered { lane } else { 0 }];
                self.require_aligned_pointer(start, self.int_attr(op, "alignment").unwrap_or(1))?;
                let position = if is_dense { lanes.len() } else { lane };
                lanes.push((lane, if is_scattered { start } else { advanced(start, size * position as i64) }));
            }
        }
        Ok(lanes)
    }

    pub(super) fn masked_pointer_load(&mut self, op: OpId, is_dense: bool) -> Fallible {
        let ty = self.module.type_of(self.module.result(op));
        let other = self.module.operands(op).get(2).map(|&other| self.scalars(other));
        let mut result = other.unwrap_or_else(|| vec![Scalar::POISON; ty.scalar_count() as usize]);
        for (lane, pointer) in self.enabled_lanes(op, 0, ty.element(), is_dense)? {
            result[lane] = self.read_value(pointer, ty.element())?[0];
        }
        self.set_result(op, &result)
    }

    pub(super) fn masked_pointer_store(&mut self, op: OpId, is_dense: bool) -> Fallible {
        let value = self.module.operands(op)[0];
        let (ty, lanes) = (self.module.type_of(value).element(), self.scalars(value));
        let enabled = self.enabled_lanes(op, 1, ty, is_dense)?;
        enabled.into_iter().try_for_each(|(lane, pointer)| self.write_value(pointer, ty, &lanes[lane..=lane]))
    }

    pub(super) fn move_bytes(&mut self, to: Scalar, from: Scalar, count: i64, may_overlap: bool) -> Fallible {
        if count == 0 {
            return Ok(());
        }
        let (to, from) = (self.locate_bytes(to, count)?, self.locate_bytes(from, count)?);
        if !may_overlap && to.buffer == from.buffer && (1..count).contains(&(to.offset - from.offset).abs()) {
            return Err(Ub::OverlappingCopy(self.buffer_name(from.buffer)).into());
        }
        self.charge((count / from.cell_size) as usize)?;
        let element = self.memory.allocation(from.buffer)?.element;
        let cells = self.cell_at(to, element)?.zip(self.cell_at(from, element)?);
        let Some((first_to, first_from)) = cells.filter(|_| count % from.cell_size == 0) else {
            let bytes = self.read_bytes(from, count)?;
            return self.write_bytes(to, &bytes);
        };
        let load = |at: usize| self.load_cell(from.buffer, first_from + at, Mode::Plain);
        let scalars: Vec<Scalar> = (0..(count / from.cell_size) as usize).map(load).collect::<Fallible<_>>()?;
        (first_to..).zip(scalars).try_for_each(|(cell, scalar)| self.store_cell(to.buffer, cell, scalar, Mode::Plain))
    }

    pub(super) fn copy_bytes(&mut self, op: OpId, may_overlap: bool) -> Fallible {
        let operands = self.module.operands(op);
        self.move_bytes(self.scalar(operands[0]), self.scalar(operands[1]), self.count(operands[2])?, may_overlap)
    }

    pub(super) fn set_bytes(&mut self, op: OpId) -> Fallible {
        let (operands, count) = (self.module.operands(op), self.count(self.module.operands(op)[2])?);
        if count == 0 {
            return Ok(());
        }
        let place = self.locate_bytes(self.scalar(operands[0]), count)?;
        self.charge(count as usize)?;
        self.write_bytes(place, &vec![self.scalar(operands[1]); count as usize])
    }

    pub(super) fn assume(&mut self, op: OpId) -> Fallible {
        let (module, mut operands) = (self.module, &self.module.operands(op)[1..]);
        if self.scalar(module.operands(op)[0]).defined_int("the condition")? == 0 {
            let broken = module.attr(op, ASSUMPTION_MESSAGE).and_then(Attr::as_str);
            return require(false, broken.map_or("the assumption is false", intern));
        }
        let tags = module.attr(op, "op_bundle_tags").and_then(Attr::as_array).unwrap_or(&[]);
        for (tag, size) in tags.iter().zip(self.ints(op, "op_bundle_sizes")) {
            let values = operands.split_off(..size as usize).unwrap_or(&[]);
            let is_pointer = |&value: &ValueId| matches!(module.type_of(value), Type::Pointer(_));
            match (tag.as_str().unwrap_or(""), values) {
                ("align", &[pointer, bytes]) if is_pointer(&pointer) => {
                    self.require_aligned_pointer(self.scalar(pointer), self.count(bytes)?)?
                }
                ("separate_storage", &[first, second]) if values.iter().all(is_pointer) => {
                    let [first, second] = [first, second].map(|it| self.locate_pointer(self.scalar(it)).ok());
                    // That is UB only if both are used to access the same bytes, which is not tracked.
                    if first.zip(second).is_some_and(|(first, second)| first.buffer == second.buffer) {
                        self.note_unspecified(Unspecified::AliasedArgument);
                    }
                }
                (tag, _) => return Err(unsupported(format!("the assumption \"{tag}\""))),
            }
        }
        Ok(())
    }
}
