//! Holds the scalars that have [parts](Type::parts): complex numbers and integers wider than 64 bits.
//!
//! Such a value is one [`Scalar`], whose bits are the position of its parts in a table of the run. So registers, tensors
//! and buffers move it like any other, and only the ops that compute with it call [`Machine::split`] and
//! [`Machine::join`]. If one part is poison, the whole value is. Outside a run, the parts are an array's last dimension.
//!
//! Equal values share an entry. No entry is freed, so each distinct value counts towards the memory limit.

use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexSet;
use loopcheck_ir::{Attr, Type};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::Scalar;
use crate::dense::DenseArray;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::scalar::ScalarType;
use crate::shape::Elements;

pub(crate) type Parts = SmallVec<[Scalar; 2]>;

/// The threads of the rayon backend share one table.
pub(crate) type PartsTable = Arc<Mutex<IndexSet<Parts, FxBuildHasher>>>;

/// The cells that an entry takes beside its parts.
const ENTRY_OVERHEAD: usize = 6;

impl<M: Memory> Machine<'_, M> {
    /// The parts of `value`, whose type is the scalar type within `ty`. Each has the flags of the whole.
    pub fn split(&self, value: Scalar, ty: Type) -> Parts {
        let count = ty.scalar().parts().map_or(0, |(_, count)| count);
        let table = self.parts.lock().unwrap_or_else(PoisonError::into_inner);
        // Position 0 stands for zeros. Poison and new arrays have those bits.
        let entry = (value.bits as usize).checked_sub(1).and_then(|position| table.get_index(position));
        let part = |at: usize| entry.and_then(|parts| parts.get(at)).copied().unwrap_or_default();
        (0..count).map(|at| part(at).with_flags(value.flags())).collect()
    }

    /// The value with these parts.
    pub fn join(&mut self, parts: &[Scalar]) -> Fallible<Scalar> {
        let flags = parts.iter().fold(0, |flags, part| flags | part.flags());
        let entry = parts.iter().map(|part| part.without_flags()).collect();
        let (position, is_new) = self.parts.lock().unwrap_or_else(PoisonError::into_inner).insert_full(entry);
        if is_new {
            self.reserve(2 * parts.len() + ENTRY_OVERHEAD)?;
        }
        Ok(Scalar::from_bits(position as u64 + 1).with_flags(flags))
    }

    /// The values of the scalar type within `ty` whose parts follow each other in `parts`.
    pub fn join_all(&mut self, parts: &[Scalar], ty: Type) -> Fallible<Vec<Scalar>> {
        let (part, count) = ty.scalar().parts().expect("a type with parts");
        let num = ScalarType::stored(part);
        // The last part of a wide integer has only the bits that the others leave.
        let last = ty.scalar().int_width().map_or(num, |width| ScalarType::Int(((width - 1) % 64 + 1) as u8));
        let join = |given: &[Scalar]| {
            let mut parts = Parts::from_slice(given);
            parts[given.len() - 1].bits = last.with_bits(given[given.len() - 1].bits).bits;
            self.join(&parts)
        };
        parts.chunks_exact(count).map(join).collect()
    }

    /// The elements of a constant whose scalars have parts. A scalar has rank 0.
    pub fn constant_with_parts(&mut self, value: &Attr, ty: Type) -> Fallible<Elements> {
        let bits = value.to_parts(ty).ok_or_else(|| unsupported(format!("this constant of type {ty}")))?;
        let num = ScalarType::stored(ty.part());
        let parts: Vec<Scalar> = bits.into_iter().map(|bits| self.code.constant(bits, num)).collect();
        let (shape, values) = (ty.shape().unwrap_or(&[]), self.join_all(&parts, ty)?);
        let count = self.charge_array(shape)?;
        Ok(Elements::new(shape, DenseArray::from_fn(ScalarType::INDEX, count, |at| values[at % values.len()])))
    }
}
