//! Writes the values of a run in NumPy's `.npy` format.

use loopcheck_interp::{Array, Scalar};
use loopcheck_ir::{FloatKind, Type};
use ndarray_npy::npy::header::{Header, Layout};

/// One of NumPy's element types.
#[derive(Clone, Copy)]
pub struct Dtype {
    /// NumPy's letter for the kind of number.
    kind: char,
    /// The type of the scalars that it is made of. A complex number has two.
    part: Type,
    part_bytes: usize,
}

impl Dtype {
    const BOOL: Self = Self { kind: 'b', part: Type::Int(1), part_bytes: 1 };

    /// The smallest type that holds each element of a `ty` exactly. `None` if those are no numbers.
    pub fn of(ty: Type) -> Option<Self> {
        let (part, is_complex) = (ty.part(), ty.scalar().as_complex().is_some());
        let bytes = part.bit_width().filter(|width| (1..=64).contains(width))?.div_ceil(8).next_power_of_two() as usize;
        let (kind, part_bytes) = match part {
            Type::Float(FloatKind::F32 | FloatKind::F64) if is_complex => ('c', bytes),
            Type::Float(FloatKind::F16 | FloatKind::F64) => ('f', bytes),
            Type::Float(_) => ('f', 4),
            Type::Int(1) => ('b', 1),
            Type::UnsignedInt(_) => ('u', bytes),
            _ => ('i', bytes),
        };
        Some(Self { kind, part, part_bytes })
    }

    fn parts(self) -> usize {
        if self.kind == 'c' { 2 } else { 1 }
    }

    /// Such as `<f4`.
    pub fn descriptor(self) -> String {
        let order = if self.part_bytes == 1 { '|' } else { '<' };
        format!("{order}{}{}", self.kind, self.parts() * self.part_bytes)
    }

    fn bits(self, scalar: Scalar) -> u64 {
        match self.part {
            _ if scalar.is_poison() => 0,
            Type::Float(FloatKind::F16 | FloatKind::F32 | FloatKind::F64) => scalar.bits(),
            Type::Float(kind) => FloatKind::F32.round(kind.to_f64(scalar.bits())),
            Type::Int(width @ 1) | Type::UnsignedInt(width) => scalar.unsigned(width),
            _ => scalar.bits(),
        }
    }

    fn file(self, shape: &[usize], cells: impl Iterator<Item = u64>) -> Vec<u8> {
        let type_descriptor = format!("'{}'", self.descriptor()).parse().expect("a Python string");
        let header = Header { type_descriptor, layout: Layout::Standard, shape: shape.to_vec() };
        let mut bytes = header.to_bytes().expect("a header of a type and a shape");
        cells.for_each(|bits| bytes.extend(&bits.to_le_bytes()[..self.part_bytes]));
        bytes
    }
}

/// An array as the bytes of `.npy` files.
pub struct Npy {
    /// A cell that is poison or uninitialised holds 0.
    pub values: Vec<u8>,
    /// If there are such cells, an array of booleans that marks them.
    pub poison: Option<Vec<u8>>,
}

impl Npy {
    pub fn new(array: &Array, dtype: Dtype) -> Self {
        let array = array.as_standard_layout();
        let (cells, parts) = (array.as_slice().expect("a standard layout"), dtype.parts());
        let shape = &array.shape()[..array.ndim() + 1 - parts];
        let is_poison = |cells: &[Scalar]| cells.iter().any(|cell| cell.is_poison());
        Self {
            values: dtype.file(shape, cells.iter().map(|&cell| dtype.bits(cell))),
            poison: is_poison(cells)
                .then(|| Dtype::BOOL.file(shape, cells.chunks(parts).map(is_poison).map(u64::from))),
        }
    }
}
