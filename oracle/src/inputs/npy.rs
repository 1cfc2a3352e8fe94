//! Reads arrays from NumPy's `.npy` files.
//!
//! Only the header is kept. The elements go from the file straight into an argument, so that no other copy of them
//! counts against the limit on memory.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::sync::Arc;

use loopcheck_interp::{Array, Scalar};
use loopcheck_ir::FloatKind;
use ndarray::ShapeBuilder;
use ndarray_npy::npy::header::{Header, ReadHeaderError};

#[derive(Clone, Copy, Debug)]
pub enum Number {
    Int(i128),
    Float(f64),
}

#[derive(Debug)]
pub enum NpyError {
    Io(io::Error),
    Header(ReadHeaderError),
    UnknownElementType,
    /// The file holds more or fewer bytes than its shape needs.
    WrongLength,
}

impl From<io::Error> for NpyError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

#[derive(Clone, Copy, Debug)]
enum Element {
    Signed,
    Unsigned,
    Float(FloatKind),
}

#[derive(Clone, Debug)]
pub(super) enum Contents {
    AtPath(String),
    InMemory(Arc<[u8]>),
}

trait Reader: Read + Seek {}

impl<T: Read + Seek> Reader for T {}

impl Contents {
    fn open(&self) -> io::Result<Box<dyn Reader>> {
        Ok(match self {
            Self::AtPath(path) => Box::new(File::open(path)?),
            Self::InMemory(bytes) => Box::new(Cursor::new(bytes.clone())),
        })
    }
}

#[derive(Clone, Debug)]
pub(super) struct NpyFile {
    contents: Contents,
    /// The two parts of a complex number are the last dimension.
    pub shape: Vec<usize>,
    pub is_complex: bool,
    is_column_major: bool,
    element: Element,
    element_bytes: usize,
    is_big_endian: bool,
    /// Where the elements start in the file.
    start: u64,
}

impl NpyFile {
    pub fn open(contents: Contents) -> Result<Self, NpyError> {
        let mut file = contents.open()?;
        let Header { type_descriptor, layout, mut shape } = Header::from_reader(&mut file).map_err(NpyError::Header)?;
        let descriptor = type_descriptor.as_string().ok_or(NpyError::UnknownElementType)?;
        let (element, element_bytes) = match descriptor.trim_start_matches(['<', '>', '|', '=']).as_bytes() {
            b"b1" => (Element::Unsigned, 1),
            &[b'i', size @ (b'1' | b'2' | b'4' | b'8')] => (Element::Signed, usize::from(size - b'0')),
            &[b'u', size @ (b'1' | b'2' | b'4' | b'8')] => (Element::Unsigned, usize::from(size - b'0')),
            b"f2" => (Element::Float(FloatKind::F16), 2),
            b"f4" | b"c8" => (Element::Float(FloatKind::F32), 4),
            b"f8" | b"c16" => (Element::Float(FloatKind::F64), 8),
            _ => return Err(NpyError::UnknownElementType),
        };
        let is_complex = descriptor.contains('c');
        shape.extend(is_complex.then_some(2));
        let is_big_endian = descriptor.starts_with('>') || !descriptor.starts_with('<') && cfg!(target_endian = "big");
        let start = file.stream_position()?;
        // Even an empty array must have sizes whose product does not overflow.
        let span =
            shape.iter().try_fold(element_bytes as i64, |bytes, &size| bytes.checked_mul(size.max(1).try_into().ok()?));
        let bytes = span.map(|span| if shape.contains(&0) { 0 } else { span as u64 });
        if bytes.map(|bytes| start + bytes) != Some(file.seek(SeekFrom::End(0))?) {
            return Err(NpyError::WrongLength);
        }
        Ok(Self {
            contents,
            shape,
            is_complex,
            is_column_major: layout.is_fortran(),
            element,
            element_bytes,
            is_big_endian,
            start,
        })
    }

    pub fn cells(&self) -> usize {
        self.shape.iter().product()
    }

    /// The array that holds `cells`, which are in the order of the file.
    pub fn arrange(&self, cells: Vec<Scalar>) -> Array {
        // The parts of a complex number are neighbours in either layout.
        let has_parts_first = self.is_complex && self.is_column_major;
        let (mut shape, mut axes) = (self.shape.clone(), Vec::from_iter(0..self.shape.len()));
        shape.rotate_right(has_parts_first.into());
        axes.rotate_left(has_parts_first.into());
        let array = Array::from_shape_vec(shape.set_f(self.is_column_major), cells).expect("one value for each cell");
        let array = array.permuted_axes(axes);
        if array.is_standard_layout() { array } else { array.as_standard_layout().into_owned() }
    }

    /// The elements, in the order of the file.
    pub fn numbers(&self) -> io::Result<impl Iterator<Item = io::Result<Number>>> {
        let mut reader = BufReader::new(self.contents.open()?);
        reader.seek(SeekFrom::Start(self.start))?;
        Ok((0..self.cells()).map(move |_| {
            let mut bytes = [0; 8];
            reader.read_exact(&mut bytes[..self.element_bytes])?;
            if self.is_big_endian {
                bytes[..self.element_bytes].reverse();
            }
            let (bits, unused) = (u64::from_le_bytes(bytes), 64 - 8 * self.element_bytes);
            Ok(match self.element {
                Element::Signed => Number::Int(((bits << unused) as i64 >> unused).into()),
                Element::Unsigned => Number::Int(bits.into()),
                Element::Float(kind) => Number::Float(kind.to_f64(bits)),
            })
        }))
    }
}
