//! Arguments that the user fixes: `%n=7`, `0=4x5`, `%A=a.npy`, `%B=%A`.

use std::str::FromStr;

use loopcheck_interp::{Argument, Array, Scalar};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{DYNAMIC, Module, Type};
use ndarray::{ArrayD, ArrayViewD};
use ndarray_npy::{ViewElement, ViewNpyError, ViewNpyExt};

use super::sizes::declared_shape;
use crate::compare::scalar_type;

#[derive(Clone, Copy, Debug)]
enum Number {
    Int(i128),
    Float(f64),
}

#[derive(Clone, Debug)]
pub struct FixedArgument {
    /// A position, or a name with its `%`.
    which: String,
    /// As it was written.
    value: String,
    file: Option<ArrayD<Number>>,
}

/// What the user has settled about one argument.
#[derive(Clone)]
pub(super) enum Given {
    Nothing,
    Shape(Vec<usize>),
    Argument(Argument),
}

fn read_npy(bytes: &[u8]) -> Result<ArrayD<Number>, String> {
    type Read = Option<Result<ArrayD<Number>, ViewNpyError>>;
    fn read<T: ViewElement + Copy>(bytes: &[u8], number: fn(T) -> Number) -> Read {
        let array = ArrayViewD::<T>::view_npy(bytes).map(|array| array.mapv(number));
        Some(array).filter(|array| !matches!(array, Err(ViewNpyError::WrongDescriptor(_))))
    }
    fn ints<T: ViewElement + Copy + Into<i128>>(bytes: &[u8]) -> Read {
        read(bytes, |value: T| Number::Int(value.into()))
    }
    let floats = read(bytes, Number::Float).or_else(|| read(bytes, |value: f32| Number::Float(value.into())));
    let readers = [
        ints::<bool>,
        ints::<i8>,
        ints::<i16>,
        ints::<i32>,
        ints::<i64>,
        ints::<u8>,
        ints::<u16>,
        ints::<u32>,
        ints::<u64>,
    ];
    let array = floats.or_else(|| readers.iter().find_map(|reader| reader(bytes)));
    array.ok_or("its elements are not booleans, integers, float32 or float64")?.map_err(|error| error.to_string())
}

impl FromStr for FixedArgument {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let names_one = |(which, _): &(&str, &str)| which.starts_with('%') || which.parse::<usize>().is_ok();
        let (which, value) = text.split_once('=').filter(names_one).ok_or("expected POSITION=VALUE or %NAME=VALUE")?;
        let read = || std::fs::read(value).map_err(|error| error.to_string()).and_then(|bytes| read_npy(&bytes));
        let file =
            value.ends_with(".npy").then(read).transpose().map_err(|why| format!("cannot read {value}: {why}"))?;
        Ok(Self { which: which.into(), value: value.into(), file })
    }
}

fn position(module: &Module, function: Func, which: &str) -> Option<usize> {
    let parameters = module.arguments(function.body(module)?);
    match which.strip_prefix('%') {
        Some(name) => parameters.iter().position(|&parameter| module.value_name(parameter) == Some(name)),
        None => which.parse().ok().filter(|&position| position < parameters.len()),
    }
}

impl Number {
    fn parse(text: &str) -> Option<Self> {
        let truth = text.parse::<bool>().ok().map(i128::from);
        truth.or(text.parse().ok()).map(Self::Int).or(text.parse().ok().map(Self::Float))
    }

    fn to_scalar(self, ty: Type) -> Result<Scalar, String> {
        match (self, ty.float_kind(), ty.int_width().filter(|width| (1..=64).contains(width))) {
            (Self::Int(value), Some(kind), _) => Ok(Scalar::float(value as f64, kind)),
            (Self::Float(value), Some(kind), _) => Ok(Scalar::float(value, kind)),
            (Self::Int(value), _, Some(width)) if (-(1 << (width - 1))..1 << width).contains(&value) => {
                Ok(Scalar::int(value as i64, width))
            }
            (Self::Int(value), ..) => Err(format!("{value} is no {ty}")),
            (Self::Float(value), ..) => Err(format!("{value:?} is no {ty}")),
        }
    }
}

impl FixedArgument {
    pub(crate) fn applies_to(&self, module: &Module, function: Func) -> bool {
        position(module, function, &self.which).is_some()
    }

    pub(crate) fn which(&self) -> &str {
        &self.which
    }

    fn given(&self, module: &Module, function: Func, at: usize) -> Result<Given, String> {
        let types = &function.signature(module).inputs;
        let ty = types[at];
        let fitting = |shape: Vec<usize>| {
            let lanes = declared_shape(ty, 0).len();
            let declared = declared_shape(ty, shape.len().saturating_sub(lanes));
            let fits = |(&size, &declared): (&usize, &i64)| declared == DYNAMIC || size as i64 == declared;
            match shape.len() == declared.len() && shape.iter().zip(&declared).all(fits) {
                true => Ok(shape),
                false => Err(format!("the shape {shape:?} is not that of {ty}")),
            }
        };
        if let Some(file) = &self.file {
            let cells = file.iter().map(|number| number.to_scalar(scalar_type(ty))).collect::<Result<Vec<_>, _>>()?;
            let shape = fitting(file.shape().into())?;
            return Ok(Given::Argument(match ty.is_scalar() {
                true => cells[0].into(),
                false => Array::from_shape_vec(shape, cells).expect("one value for each cell").into(),
            }));
        }
        if self.value.starts_with('%') {
            let is_twin = |&other: &usize| other < at && types[other] == ty && ty.as_memref().is_some();
            let twin = position(module, function, &self.value).filter(is_twin);
            let twin = twin.ok_or_else(|| format!("{} is no earlier memref of the same type", self.value))?;
            return Ok(Given::Argument(Argument::SameBuffer(twin)));
        }
        if ty.is_scalar() {
            let number = Number::parse(&self.value).ok_or_else(|| format!("`{}` is no number", self.value))?;
            return Ok(Given::Argument(number.to_scalar(ty)?.into()));
        }
        let shape =
            self.value.split('x').map(|size| size.parse::<u32>().map(|size| size as usize)).collect::<Result<_, _>>();
        fitting(shape.map_err(|_| format!("{ty} takes a shape such as 4x5, or a .npy file"))?).map(Given::Shape)
    }
}

/// By argument of `function`. Those of `fixed` that name none of its arguments are passed over.
pub(super) fn resolve(module: &Module, function: Func, fixed: &[FixedArgument]) -> Result<Vec<Given>, String> {
    let mut given = vec![Given::Nothing; function.signature(module).inputs.len()];
    for (argument, at) in fixed.iter().filter_map(|it| Some((it, position(module, function, &it.which)?))) {
        let explained = |why| format!("argument {} of @{}: {why}", argument.which, function.name(module));
        given[at] = argument.given(module, function, at).map_err(explained)?;
    }
    Ok(given)
}
