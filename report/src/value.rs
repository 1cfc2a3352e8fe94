//! Scalars, arrays and inputs.

use std::fmt;

use loopcheck_api::interp::{Argument, Array, Scalar, Value, format_scalar};
use loopcheck_api::ir::{FloatKind, Type};
use loopcheck_api::oracle::{NamedArgument, NamedCall, Setup, TypedScalar};

use crate::Describe;
use crate::words::joined;

/// An array of an input is shown whole up to this many cells.
const SHOWN_CELLS: usize = 16;

/// A value with all the digits that tell it from its neighbours.
pub(crate) fn scalar(scalar: Scalar, ty: Type) -> String {
    match ty {
        _ if scalar.is_uninitialised() => "uninitialised".into(),
        _ if scalar.is_poison() => "poison".into(),
        Type::Float(FloatKind::F64) => format!("{:?}", FloatKind::F64.to_f64(scalar.bits())),
        Type::Float(kind) => format!("{:?}", kind.to_f64(scalar.bits()) as f32),
        Type::Index => scalar.signed().to_string(),
        _ => format_scalar(scalar, ty),
    }
}

impl Describe for TypedScalar {
    fn describe(&self) -> String {
        scalar(self.value, self.ty)
    }
}

/// Every element of an array of type `ty`, in nested brackets.
pub(crate) fn whole_array(array: &Array, ty: Type) -> String {
    /// A string for each element would take several times the memory of the array.
    struct Element<'a>(&'a Scalar, &'a Type);
    impl fmt::Display for Element<'_> {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str(&scalar(*self.0, *self.1))
        }
    }
    let element = ty.part();
    // The alternate form leaves nothing out.
    format!("{:#}", array.map(|cell| Element(cell, &element)))
}

/// A small array with its elements. A large one has its shape, and its value if it holds only one.
fn brief_array(array: &Array, ty: Type) -> String {
    let shape = joined(array.shape(), "x");
    match array.first().filter(|first| array.iter().all(|cell| cell == *first)) {
        _ if (1..=SHOWN_CELLS).contains(&array.len()) => joined(whole_array(array, ty).split_whitespace(), " "),
        Some(&only) => format!("{shape} elements, all {}", scalar(only, ty.part())),
        None => format!("{shape} elements"),
    }
}

/// Gives `%n: index = 7, %A: memref<2xi32> = [1, 2]`.
pub(crate) fn input(arguments: &[NamedArgument]) -> String {
    let name = |position: usize| match &arguments[position].name {
        Some(name) => format!("%{name}"),
        None => format!("%arg{position}"),
    };
    let argument = |(position, &NamedArgument { ty, ref value, .. }): (usize, &NamedArgument)| {
        let value = match value {
            Argument::Value(Value::Scalar(_)) if !ty.is_scalar() => "an opaque value".into(),
            Argument::Value(Value::Scalar(it)) => scalar(*it, ty),
            Argument::Value(Value::Array(array)) => brief_array(array, ty),
            Argument::SameBuffer(earlier) => format!("the same buffer as {}", name(*earlier)),
        };
        format!("{}: {ty} = {value}", name(position))
    };
    joined(arguments.iter().enumerate().map(argument), ", ")
}

/// Gives `@g = [1, 2]` for each global that is set before the call.
pub(crate) fn globals(setup: &Setup) -> String {
    let Setup::Globals(globals) = setup else { return String::new() };
    joined(globals.iter().map(|it| format!("@{} = {}", it.name, brief_array(&it.contents, it.element))), ", ")
}

/// Gives `@set(%x: i32 = 5), then @get()`.
pub(crate) fn calls(calls: &[NamedCall]) -> String {
    joined(calls.iter().map(|call| format!("@{}({})", call.function, input(&call.input))), ", then ")
}
