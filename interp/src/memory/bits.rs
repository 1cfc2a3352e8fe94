//! Storage for the bits of a buffer's cells.
//!
//! A cell normally takes a 64-bit word, which is fastest. Large buffers of 8-bit or 16-bit types are *packed* into
//! bytes or half-words instead, to save memory.

use loopcheck_ir::Type;

use crate::Scalar;
use crate::scalar::ScalarType;

/// A buffer of fewer cells is not worth packing.
const MIN_PACKED_CELLS: usize = 1 << 12;

/// At most one of the three lists is in use. An access tries `words` first, so its bounds check doubles as the test for
/// which list that is.
#[derive(Default)]
pub(super) struct Bits {
    words: Vec<u64>,
    halves: Vec<i16>,
    bytes: Vec<i8>,
    /// The mask to apply after sign-extending a half-word: all bits for an integer, and the low 16 for a float.
    mask: u64,
}

impl Bits {
    /// Without `contents`, all are zero.
    pub fn new(element: Type, cells: usize, contents: Option<&[Scalar]>) -> Self {
        fn list<T: Clone>(cells: usize, contents: Option<&[Scalar]>, pack: impl Fn(u64) -> T) -> Vec<T> {
            contents.map_or_else(|| vec![pack(0); cells], |all| all.iter().map(|it| pack(it.bits)).collect())
        }
        let halves = |mask| Self { halves: list(cells, contents, |bits| bits as i16), mask, ..Self::default() };
        match if cells < MIN_PACKED_CELLS { None } else { ScalarType::of(element) } {
            Some(ScalarType::Int(..=8)) => Self { bytes: list(cells, contents, |bits| bits as i8), ..Self::default() },
            Some(ScalarType::Int(..=16)) => halves(u64::MAX),
            Some(float) if float.width() == 16 => halves(u16::MAX.into()),
            _ => Self { words: list(cells, contents, |bits| bits), ..Self::default() },
        }
    }

    /// The bits of a cell. Like the other accessors, it panics if the cell does not exist.
    #[inline(always)]
    pub fn get(&self, cell: usize) -> u64 {
        self.words.get(cell).copied().unwrap_or_else(|| self.get_packed(cell))
    }

    #[inline(always)]
    pub fn set(&mut self, cell: usize, bits: u64) {
        match self.words.get_mut(cell) {
            Some(word) => *word = bits,
            None => self.set_packed(cell, bits),
        }
    }

    #[cold]
    fn get_packed(&self, cell: usize) -> u64 {
        self.halves.get(cell).map_or_else(|| self.bytes[cell] as u64, |&half| half as u64 & self.mask)
    }

    #[cold]
    fn set_packed(&mut self, cell: usize, bits: u64) {
        match self.halves.get_mut(cell) {
            Some(half) => *half = bits as i16,
            None => self.bytes[cell] = bits as i8,
        }
    }

    /// `None` if the cells are packed.
    #[inline(always)]
    pub fn words(&self) -> Option<&[u64]> {
        (!self.words.is_empty()).then_some(&self.words)
    }

    #[inline(always)]
    pub fn set_all(&mut self, first: usize, values: &[u64]) {
        match self.words.get_mut(first..first + values.len()) {
            Some(words) => words.copy_from_slice(values),
            None => (first..).zip(values).for_each(|(cell, &bits)| self.set_packed(cell, bits)),
        }
    }
}
