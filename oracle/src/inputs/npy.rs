//! Reads arrays from NumPy's `.npy` files.
//!
//! Only the header is kept. The elements go from the file straight into an argument, so that no other copy of them
//! counts against the limit on memory.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use loopcheck_ir::FloatKind;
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
pub(super) struct NpyFile {
    path: String,
    pub shape: Vec<usize>,
    pub is_column_major: bool,
    element: Element,
    element_bytes: usize,
    is_big_endian: bool,
    /// Where the elements start in the file.
    start: u64,
}

impl NpyFile {
    pub fn open(path: &str) -> Result<Self, NpyError> {
        let mut file = File::open(path)?;
        let Header { type_descriptor, layout, shape } = Header::from_reader(&mut file).map_err(NpyError::Header)?;
        let descriptor = type_descriptor.as_string().ok_or(NpyError::UnknownElementType)?;
        let (element, element_bytes) = match descriptor.trim_start_matches(['<', '>', '|', '=']).as_bytes() {
            b"b1" => (Element::Unsigned, 1),
            &[b'i', size @ (b'1' | b'2' | b'4' | b'8')] => (Element::Signed, usize::from(size - b'0')),
            &[b'u', size @ (b'1' | b'2' | b'4' | b'8')] => (Element::Unsigned, usize::from(size - b'0')),
            b"f2" => (Element::Float(FloatKind::F16), 2),
            b"f4" => (Element::Float(FloatKind::F32), 4),
            b"f8" => (Element::Float(FloatKind::F64), 8),
            _ => return Err(NpyError::UnknownElementType),
        };
        let is_big_endian = descriptor.starts_with('>') || !descriptor.starts_with('<') && cfg!(target_endian = "big");
        let start = file.stream_position()?;
        // Even an empty array must have sizes whose product does not overflow.
        let span =
            shape.iter().try_fold(element_bytes as i64, |bytes, &size| bytes.checked_mul(size.max(1).try_into().ok()?));
        let bytes = span.map(|span| if shape.contains(&0) { 0 } else { span as u64 });
        if bytes.map(|bytes| start + bytes) != Some(file.metadata()?.len()) {
            return Err(NpyError::WrongLength);
        }
        Ok(Self {
            path: path.into(),
            shape,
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

    /// The elements, in the order of the file.
    pub fn numbers(&self) -> io::Result<impl Iterator<Item = io::Result<Number>>> {
        let mut reader = BufReader::new(File::open(&self.path)?);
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
