//! Reads and writes values at any byte of any buffer.
//!
//! An access of exactly one cell moves its scalar. Any other goes through bytes. Each byte has the whole tag of its scalar,
//! so a float that is written and read as bytes keeps its residue.

use loopcheck_ir::{AggregateType, Type};

use crate::Scalar;
use crate::access::from_bytes;
use crate::address::Place;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::{Memory, Mode};
use crate::scalar::ScalarType;

/// Each scalar or vector within a type, with its offset in bytes.
type Fields = Vec<(Type, i64)>;

pub(super) fn size_of_type(ty: Type) -> Fallible<i64> {
    ty.data_layout().map(|layout| layout.size).ok_or_else(|| unsupported(format!("the size of {ty}")))
}

/// A vector whose lanes are not whole bytes stays one field, since its lanes are packed.
fn find_fields(ty: Type, offset: i64, fields: &mut Fields) -> Fallible {
    let mut repeat = |count: i64, element: Type| {
        let size = size_of_type(element)?;
        (0..count).try_for_each(|at| find_fields(element, offset.saturating_add(at.saturating_mul(size)), fields))
    };
    match (ty.as_aggregate(), ty.shape()) {
        _ if ty.scalar_count() == 0 => Ok(()),
        (Some(&AggregateType::Array(length, element)), _) => repeat(length, element),
        (Some(whole @ AggregateType::Struct { fields: members, .. }), _) => {
            let (offsets, _) = whole.offsets().ok_or_else(|| unsupported(format!("the size of {ty}")))?;
            members.iter().zip(offsets).try_for_each(|(&it, at)| find_fields(it, offset.saturating_add(at), fields))
        }
        (_, Some([rows, row @ ..])) if !row.is_empty() => repeat(*rows, ty.with_shape(row)),
        (_, Some(_)) if ty.element().packed_width() == Some(size_of_type(ty.element())? * 8) => {
            repeat(ty.scalar_count(), ty.element())
        }
        _ => {
            fields.push((ty, offset));
            Ok(())
        }
    }
}

/// The bytes that a load or store of a field touches.
fn stored_size(field: Type) -> Fallible<i64> {
    match field.as_vector().and(field.packed_width()) {
        Some(bits) => Ok((bits as u64).div_ceil(8) as i64),
        None => size_of_type(field),
    }
}

impl<M: Memory> Machine<'_, M> {
    /// Regroups the bits of `scalars`, of type `from`, into `count` scalars of type `to`. Missing bits are 0.
    pub fn regroup(&mut self, scalars: &[Scalar], from: Type, to: Type, count: usize) -> Fallible<Vec<Scalar>> {
        let width = |ty: Type| ty.packed_width().ok_or_else(|| unsupported(format!("the bits of {ty}")));
        let (from_width, to_width, mut bits) = (width(from)? as usize, width(to)? as usize, Vec::new());
        for &scalar in scalars {
            scalar.require_concrete()?;
            self.note_bits_regrouped(scalar, ScalarType::stored(from));
            let words = if from.parts().is_some() { self.split(scalar, from).to_vec() } else { vec![scalar] };
            bits.extend((0..from_width).map(|bit| (words[bit / 64].bits >> (bit % 64) & 1, scalar.flags())));
        }
        bits.resize(count * to_width, (0, 0));
        let word = |bits: &[(u64, u8)]| {
            let (value, flags) = bits.iter().rev().fold((0, 0), |all, bit| (all.0 << 1 | bit.0, all.1 | bit.1));
            ScalarType::stored(to).with_bits(value).with_flags(flags)
        };
        let words: Vec<Scalar> = bits.chunks(to_width.max(1)).flat_map(|bits| bits.chunks(64).map(word)).collect();
        if to.parts().is_some() { self.join_all(&words, to) } else { Ok(words) }
    }

    /// The bytes of one field.
    fn encode(&mut self, scalars: &[Scalar], field: Type) -> Fallible<Vec<Scalar>> {
        scalars.iter().try_for_each(|scalar| scalar.require_concrete())?;
        let size = stored_size(field)? as usize;
        if field.as_vector().is_some() {
            return self.regroup(scalars, field.element(), Type::I8, size);
        }
        let parts = if field.parts().is_some() { self.split(scalars[0], field).to_vec() } else { scalars.to_vec() };
        let num = ScalarType::stored(field.part());
        let bytes = |&part: &Scalar| {
            let byte = move |at: i64| Scalar {
                tag: part.tag,
                ..Scalar::int((part.unsigned(num.width()) >> (8 * at)) as i64, 8)
            };
            (0..size_of_type(field.part()).unwrap_or(8)).map(byte)
        };
        Ok(parts.iter().flat_map(bytes).chain(std::iter::repeat(Scalar::default())).take(size).collect())
    }

    /// The scalars of one field.
    fn decode(&mut self, bytes: &[Scalar], field: Type) -> Fallible<Vec<Scalar>> {
        bytes.iter().try_for_each(|byte| byte.require_concrete())?;
        if field.as_vector().is_some() {
            return self.regroup(bytes, Type::I8, field.element(), field.scalar_count() as usize);
        }
        let (num, size) = (ScalarType::stored(field.part()), size_of_type(field.part())? as usize);
        let mut parts = Vec::new();
        for bytes in bytes.chunks(size).take(field.parts().map_or(1, |(_, count)| count)) {
            if bytes.iter().any(|byte| byte.without_flags().tag != bytes[0].without_flags().tag) {
                bytes.iter().for_each(|&byte| self.note_bits_regrouped(byte, ScalarType::Int(8)));
            }
            parts.push(from_bytes(bytes, num));
        }
        if field.parts().is_some() { self.join_all(&parts, field) } else { Ok(parts) }
    }

    /// The bytes of a whole value. Its padding is uninitialised.
    pub(super) fn bytes_of(&mut self, mut scalars: &[Scalar], ty: Type) -> Fallible<Vec<Scalar>> {
        let (mut fields, size) = (Fields::new(), self.charge_array(&[size_of_type(ty)?])?);
        find_fields(ty, 0, &mut fields)?;
        let mut bytes = vec![Scalar::UNINITIALISED; size];
        for (field, offset) in fields {
            let encoded = self.encode(scalars.split_off(..field.scalar_count() as usize).unwrap_or(&[]), field)?;
            bytes[offset as usize..][..encoded.len()].copy_from_slice(&encoded);
        }
        Ok(bytes)
    }

    /// `count` bytes at a place whose bounds were checked.
    pub(super) fn read_bytes(&mut self, place: Place, count: i64) -> Fallible<Vec<Scalar>> {
        let (element, mut bytes) = (self.memory.allocation(place.buffer)?.element, Vec::new());
        let (first, end) =
            (place.offset / place.cell_size, (place.offset + count + place.cell_size - 1) / place.cell_size);
        for cell in (first..end).filter(|_| count > 0) {
            let scalar = self.load_cell(place.buffer, cell as usize, Mode::Plain)?;
            if element == Type::I8 { bytes.push(scalar) } else { bytes.extend(self.encode(&[scalar], element)?) }
        }
        Ok(bytes.into_iter().skip((place.offset % place.cell_size) as usize).take(count as usize).collect())
    }

    pub(super) fn write_bytes(&mut self, place: Place, mut bytes: &[Scalar]) -> Fallible {
        let (element, size) = (self.memory.allocation(place.buffer)?.element, place.cell_size as usize);
        let (mut cell, mut skipped) = (place.offset as usize / size, place.offset as usize % size);
        while let Some(new) = bytes.split_off(..bytes.len().min(size - skipped)).filter(|new| !new.is_empty()) {
            let scalar = if element == Type::I8 {
                new[0]
            } else if new.len() == size {
                self.decode(new, element)?[0]
            } else {
                let old = self.load_cell(place.buffer, cell, Mode::Untracked)?;
                // A cell is poison as a whole, so it could never become defined in this way.
                if old.is_poison() {
                    return Err(unsupported(format!("a store to a part of an undefined {element}")));
                }
                let mut all = self.encode(&[old], element)?;
                all[skipped..][..new.len()].copy_from_slice(new);
                self.decode(&all, element)?[0]
            };
            self.store_cell(place.buffer, cell, scalar, Mode::Plain)?;
            (cell, skipped) = (cell + 1, 0);
        }
        Ok(())
    }

    /// The cell at `place`, if it holds exactly one scalar of type `ty`.
    pub fn cell_at(&self, place: Place, ty: Type) -> Fallible<Option<usize>> {
        let element = self.memory.allocation(place.buffer)?.element;
        let is_same = element == ty || ScalarType::of(element).is_some_and(|num| Some(num) == ScalarType::of(ty));
        Ok((is_same && place.offset % place.cell_size == 0).then_some((place.offset / place.cell_size) as usize))
    }

    /// The place of a value of type `ty` at `pointer`, and its fields.
    fn locate_fields(&mut self, pointer: Scalar, ty: Type) -> Fallible<(Place, Fields)> {
        let mut fields = Fields::new();
        self.charge_scalars(ty)?;
        find_fields(ty, 0, &mut fields)?;
        let end = fields.last().map_or(Ok(0), |&(last, at)| stored_size(last).map(|size| size.saturating_add(at)))?;
        Ok((self.locate_bytes(pointer, end)?, fields))
    }

    pub fn read_value(&mut self, pointer: Scalar, ty: Type) -> Fallible<Vec<Scalar>> {
        let ((start, fields), mut scalars) = (self.locate_fields(pointer, ty)?, Vec::new());
        for (field, offset) in fields {
            let place = Place { offset: start.offset + offset, ..start };
            match self.cell_at(place, field)? {
                Some(cell) => scalars.push(self.load_cell(place.buffer, cell, Mode::Plain)?),
                None => {
                    let bytes = self.read_bytes(place, stored_size(field)?)?;
                    scalars.extend(self.decode(&bytes, field)?);
                }
            }
        }
        Ok(scalars)
    }

    pub fn write_value(&mut self, pointer: Scalar, ty: Type, mut scalars: &[Scalar]) -> Fallible {
        let (start, fields) = self.locate_fields(pointer, ty)?;
        // A struct may fill one cell with several fields, as a complex number does.
        if ty.as_aggregate().is_some() && self.memory.allocation(start.buffer)?.element.parts().is_some() {
            let bytes = self.bytes_of(scalars, ty)?;
            let place = self.locate_bytes(pointer, bytes.len() as i64)?;
            return self.write_bytes(place, &bytes);
        }
        for (field, offset) in fields {
            let place = Place { offset: start.offset + offset, ..start };
            let own = scalars.split_off(..field.scalar_count() as usize).unwrap_or(&[]);
            match self.cell_at(place, field)? {
                Some(cell) => self.store_cell(place.buffer, cell, own[0], Mode::Plain)?,
                None => {
                    let bytes = self.encode(own, field)?;
                    self.write_bytes(place, &bytes)?;
                }
            }
        }
        Ok(())
    }
}
