//! Arguments that the user fixes: `%n=7`, `0=4x5`, `%A=a.npy`, `%B=%A`.

use std::str::FromStr;

use loopcheck_interp::{Argument, Scalar};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Attr, DYNAMIC, Module, Type};

use super::npy::{Contents, NpyError, NpyFile, Number};
use super::sizes::declared_shape;

#[derive(Clone, Debug)]
pub struct FixedArgument {
    /// A position, or a name with its `%`.
    pub which: String,
    /// The text after the `=`.
    value: String,
    file: Option<NpyFile>,
}

/// Why the text of an `--arg` cannot be read.
#[derive(Debug)]
pub enum SyntaxError {
    NoAssignment,
    Npy(String, NpyError),
}

/// Why the value of an `--arg` does not suit its argument.
#[derive(Clone, Debug)]
pub enum ArgumentError {
    NoNumber(String),
    NotOfType(Number, Type),
    WrongShape(Vec<usize>, Type),
    NoShape(Type),
    /// The file holds complex numbers, and this type does not.
    NotComplex(Type),
    /// The value names no earlier memref argument of the same type.
    NoEarlierBuffer(String),
    /// The file of this name could no longer be read when its elements were needed.
    Unreadable(String, std::io::ErrorKind),
}

/// What the user has fixed about one argument.
#[derive(Clone)]
pub(super) enum Given {
    Nothing,
    Shape(Vec<usize>),
    Argument(Argument),
}

impl FromStr for FixedArgument {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        let names_one = |(which, _): &(&str, &str)| which.starts_with('%') || which.parse::<usize>().is_ok();
        let (which, value) = text.split_once('=').filter(names_one).ok_or(SyntaxError::NoAssignment)?;
        let file = value
            .ends_with(".npy")
            .then(|| NpyFile::open(Contents::AtPath(value.into())))
            .transpose()
            .map_err(|it| SyntaxError::Npy(value.into(), it))?;
        Ok(Self { which: which.into(), value: value.into(), file })
    }
}

pub(super) fn position(module: &Module, function: Func, which: &str) -> Option<usize> {
    let parameters = module.arguments(function.body(module)?);
    match which.strip_prefix('%') {
        Some(name) => parameters.iter().position(|&parameter| module.value_name(parameter) == Some(name)),
        None => which.parse().ok().filter(|&position| position < parameters.len()),
    }
}

impl Number {
    fn parse(text: &str, ty: Type) -> Option<Self> {
        // As an integer, `-0` would lose its sign.
        if let (Some(_), Ok(value)) = (ty.float_kind(), text.parse()) {
            return Some(Self::Float(value));
        }
        let truth = text.parse::<bool>().ok().map(i128::from);
        truth.or(text.parse().ok()).map(Self::Int).or(text.parse().ok().map(Self::Float))
    }

    fn to_scalar(self, ty: Type) -> Result<Scalar, ArgumentError> {
        match (self, ty.float_kind(), ty.int_width().filter(|width| (1..=64).contains(width))) {
            (Self::Int(value), Some(kind), _) => Ok(Scalar::float(value as f64, kind)),
            (Self::Float(value), Some(kind), _) => Ok(Scalar::float(value, kind)),
            (Self::Int(value), _, Some(width)) if (-(1 << (width - 1))..1 << width).contains(&value) => {
                Ok(Scalar::int(value as i64, width))
            }
            _ => Err(ArgumentError::NotOfType(self, ty)),
        }
    }
}

impl FixedArgument {
    /// The argument at `position`, from the bytes of a `.npy` file.
    pub fn from_npy(position: usize, bytes: &[u8]) -> Result<Self, SyntaxError> {
        let name = format!("argument {position}");
        let file = NpyFile::open(Contents::InMemory(bytes.into())).map_err(|it| SyntaxError::Npy(name.clone(), it))?;
        Ok(Self { which: position.to_string(), value: name, file: Some(file) })
    }

    /// The number of elements that this takes from a file.
    pub fn cells_from_file(&self) -> usize {
        self.file.as_ref().map_or(0, NpyFile::cells)
    }

    /// The position of the argument of `function` that this names, if it names one.
    pub(super) fn position_in(&self, module: &Module, function: Func) -> Option<usize> {
        position(module, function, &self.which)
    }

    pub(super) fn given(&self, module: &Module, function: Func, at: usize) -> Result<Given, ArgumentError> {
        let types = &function.signature(module).inputs;
        let ty = types[at];
        let fitting = |shape: Vec<usize>| {
            let lanes = declared_shape(ty, 0).len();
            let declared = declared_shape(ty, shape.len().saturating_sub(lanes));
            let fits = |(&size, &declared): (&usize, &i64)| declared == DYNAMIC || size as i64 == declared;
            match shape.len() == declared.len() && shape.iter().zip(&declared).all(fits) {
                true => Ok(shape),
                false => Err(ArgumentError::WrongShape(shape, ty)),
            }
        };
        if let Some(file) = &self.file {
            if file.is_complex && ty.scalar().as_complex().is_none() {
                return Err(ArgumentError::NotComplex(ty));
            }
            fitting(file.shape.clone())?;
            let unreadable = |error: std::io::Error| ArgumentError::Unreadable(self.value.clone(), error.kind());
            let (element, mut cells) = (ty.part(), Vec::with_capacity(file.cells()));
            for number in file.numbers().map_err(unreadable)? {
                cells.push(number.map_err(unreadable)?.to_scalar(element)?);
            }
            if ty.part() == ty {
                return Ok(Given::Argument(cells[0].into()));
            }
            return Ok(Given::Argument(file.arrange(cells).into()));
        }
        if self.value.starts_with('%') {
            let is_earlier_buffer = |&other: &usize| other < at && types[other] == ty && ty.as_memref().is_some();
            let earlier = position(module, function, &self.value).filter(is_earlier_buffer);
            let earlier = earlier.ok_or_else(|| ArgumentError::NoEarlierBuffer(self.value.clone()))?;
            return Ok(Given::Argument(Argument::SameBuffer(earlier)));
        }
        if ty.parts().is_some() {
            let parts = Attr::Opaque(format!("{} : {ty}", self.value).into()).to_parts(ty);
            let parts = parts.ok_or_else(|| ArgumentError::NoNumber(self.value.clone()))?;
            return Ok(Given::Argument(ndarray::Array::from_iter(parts).mapv(Scalar::from_bits).into_dyn().into()));
        }
        if ty.is_scalar() {
            let number = Number::parse(&self.value, ty).ok_or_else(|| ArgumentError::NoNumber(self.value.clone()))?;
            return Ok(Given::Argument(number.to_scalar(ty)?.into()));
        }
        let shape =
            self.value.split('x').map(|size| size.parse::<u32>().map(|size| size as usize)).collect::<Result<_, _>>();
        fitting(shape.map_err(|_| ArgumentError::NoShape(ty))?).map(Given::Shape)
    }
}
