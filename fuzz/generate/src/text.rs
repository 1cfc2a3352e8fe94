//! Writes a function as MLIR text, parses it, and makes inputs for it.
//!
//! Generators whose programs are a few large ops use this, because the text of such ops is shorter than the code to
//! build them.

use std::fmt::{self, Write};

use loopcheck_interp::{Argument, Array, Scalar};
use loopcheck_interp::{Cells, Style};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{DYNAMIC, Mapping, Point, Type, parse};

use super::{Choices, Generated, Request};

/// The number of inputs of a program. The first has ordinary values, the second has a few edge values as well, and the
/// third has mostly edge values.
pub(super) const INPUTS: usize = 3;

/// Appends an op that gives a value of a type: `op!(text, ty, "arith.addi {a}, {b} : {ty}")`.
macro_rules! op {
    ($text:expr, $ty:expr, $($format:tt)*) => {{
        let (ty, line) = ($ty, format!($($format)*));
        $text.define(ty, &line)
    }};
}

/// Appends a line that defines nothing.
macro_rules! put {
    ($text:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $text.line(&line)
    }};
}

pub(super) use {op, put};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Value {
    number: u32,
    pub ty: Type,
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%v{}", self.number)
    }
}

pub(super) fn list(items: impl IntoIterator<Item = impl fmt::Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// Formats values with their types, as in `%a, %b : A, B`.
pub(super) fn typed(values: &[Value]) -> String {
    format!("{} : {}", list(values), list(values.iter().map(|value| value.ty)))
}

/// The size of a dimension on each input. It is dynamic if they differ.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Size(pub [i64; INPUTS]);

impl Size {
    pub fn fixed(size: i64) -> Self {
        Self([size; INPUTS])
    }

    pub fn as_static(self) -> Option<i64> {
        (self == Self::fixed(self.0[0])).then_some(self.0[0])
    }

    pub fn largest(self) -> i64 {
        self.0.into_iter().fold(0, i64::max)
    }
}

pub(super) fn shape(sizes: &[Size]) -> Vec<i64> {
    sizes.iter().map(|size| size.as_static().unwrap_or(DYNAMIC)).collect()
}

/// How the input values of an argument are chosen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Feed {
    /// Distinct whole numbers, or edge values.
    Any,
    /// Powers of two near 1, whose product is exact in any order, or edge values.
    Factors,
    /// Small positive integers, which are safe as divisors.
    Positive,
    /// The given value for each input.
    Exactly([i64; INPUTS]),
}

/// The floating-point edge values that the inputs must not contain.
#[derive(Clone, Copy, Default)]
pub(super) struct ExcludedFloats {
    pub nan: bool,
    /// Excludes +0.0 as an edge value, because some ops may return either zero when they compare it with -0.0.
    pub both_zeros: bool,
}

pub(super) struct Text<'r, 'b> {
    pub request: Request<'r, 'b>,
    pub excluded: ExcludedFloats,
    pub results: Vec<Value>,
    pub script: String,
    arguments: Vec<(Value, Vec<Size>, Feed)>,
    body: String,
    values: u32,
}

impl<'r, 'b> Text<'r, 'b> {
    /// Adds the function that `write` writes to the request's module.
    pub fn program(request: Request<'r, 'b>, write: impl FnOnce(&mut Self)) -> Generated {
        let (results, arguments, script, body) = Default::default();
        let mut text =
            Self { request, excluded: ExcludedFloats::default(), results, script, arguments, body, values: 0 };
        write(&mut text);
        let signature = list(text.arguments.iter().map(|(value, ..)| format!("{value}: {}", value.ty)));
        let returned = if text.results.is_empty() { String::new() } else { typed(&text.results) };
        let types = list(text.results.iter().map(|value| value.ty));
        let source = format!(
            "func.func @{}({signature}) -> ({types}) {{\n{}return {returned}\n}}",
            text.request.name, text.body
        );
        let parsed =
            parse(&source).unwrap_or_else(|error| panic!("generated text must verify: {}\n{source}", error.message));
        let Request { module, choices, wants_script, .. } = text.request;
        let entry =
            Func(module.import_op(&parsed, parsed.functions()[0].0, Point::End(module.top()), &mut Mapping::default()));
        let input =
            |number| text.arguments.iter().map(|argument| feed(choices, argument, number, text.excluded)).collect();
        let script = Some(text.script).filter(|script| wants_script && !script.is_empty());
        Generated { entry, inputs: (0..INPUTS).map(input).collect(), largest_size: 8, script }
    }

    pub fn choices(&mut self) -> &mut Choices<'b> {
        self.request.choices
    }

    pub fn chance(&mut self, percent: u8) -> bool {
        self.choices().chance(percent)
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        self.choices().pick(items)
    }

    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        self.choices().between(low, high)
    }

    /// The values of the list option `name` in the first built-in pass that sets it. Empty if none does.
    pub fn option(&self, name: &str) -> Vec<i64> {
        self.request.steps.iter().map(|step| step.list(name)).find(|values| !values.is_empty()).unwrap_or_default()
    }

    /// A name for a block argument, or for one of several results.
    pub fn fresh(&mut self, ty: Type) -> Value {
        self.values += 1;
        Value { number: self.values, ty }
    }

    pub fn line(&mut self, line: &str) {
        self.body.extend([line, "\n"]);
    }

    pub fn define(&mut self, ty: Type, op: &str) -> Value {
        let value = self.fresh(ty);
        writeln!(self.body, "{value} = {op}").expect("a string has room");
        value
    }

    pub fn scalar(&mut self, ty: Type, feed: Feed) -> Value {
        self.array(|_, ty| ty, &[], ty, feed)
    }

    /// Adds a function argument. `container` makes its type, and is for example [`Type::tensor`].
    pub fn array(&mut self, container: fn(&[i64], Type) -> Type, sizes: &[Size], element: Type, feed: Feed) -> Value {
        let value = self.fresh(container(&shape(sizes), element));
        self.arguments.push((value, sizes.to_vec(), feed));
        value
    }

    pub fn constant(&mut self, value: i64, ty: Type) -> Value {
        op!(self, ty, "arith.constant {value}{} : {ty}", if ty.float_kind().is_some() { ".0" } else { "" })
    }

    /// An `index` constant, or an argument if the size is dynamic.
    pub fn index(&mut self, size: Size) -> Value {
        match size.as_static() {
            Some(value) => self.constant(value, Type::Index),
            None => self.scalar(Type::Index, Feed::Exactly(size.0)),
        }
    }
}

fn edge_value(choices: &mut Choices, element: Type, excluded: ExcludedFloats) -> Scalar {
    let Type::Float(kind) = element else {
        let width = element.int_width().unwrap_or(64);
        return Scalar::int(choices.pick(&[i64::MIN >> (64 - width), i64::MAX >> (64 - width), -1, 0, 1]), width);
    };
    let value = match choices.pick(&[f64::NEG_INFINITY, f64::INFINITY, f64::NAN, -0.0, 0.0]) {
        0.0 if excluded.both_zeros => -0.0,
        nan if nan.is_nan() && excluded.nan => f64::NEG_INFINITY,
        value => value,
    };
    Scalar::float(value, kind)
}

/// Makes the value of one argument for the input with the number `input`.
fn feed(
    choices: &mut Choices,
    (value, sizes, feed): &(Value, Vec<Size>, Feed),
    input: usize,
    excluded: ExcludedFloats,
) -> Argument {
    let (element, shape) = (value.ty.element(), sizes.iter().map(|size| size.0[input] as usize).collect::<Vec<_>>());
    let count = shape.iter().product();
    let style = if *feed == Feed::Positive { Style::Tiny } else { Style::Signed };
    let mut source = Cells::new(style, count, choices.below(256) as u64);
    let mut ordinary = || match (*feed, element) {
        (Feed::Exactly(values), _) => Scalar::int(values[input], element.int_width().unwrap_or(64)),
        (Feed::Factors, Type::Float(kind)) => {
            Scalar::float([2.0, 0.5, -1.0, -2.0, 0.5, 1.0][source.scalar(Type::I64).bits() as usize % 6], kind)
        }
        (Feed::Positive, _) => Scalar::from_bits(source.scalar(Type::I64).bits() + 1),
        _ => source.scalar(element),
    };
    let mut cells: Vec<Scalar> = (0..count).map(|_| ordinary()).collect();
    if input > 0 && count > 0 && matches!(feed, Feed::Any | Feed::Factors) {
        if input == INPUTS - 1 && choices.chance(75) {
            cells.fill(edge_value(choices, element, excluded));
        }
        for _ in 0..choices.below(3) {
            cells[choices.below(count.min(256))] = edge_value(choices, element, excluded);
        }
    }
    match value.ty.is_scalar() {
        true => cells[0].into(),
        false => Array::from_shape_vec(shape, cells).expect("one value for each cell").into(),
    }
}
