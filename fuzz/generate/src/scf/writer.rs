//! Writes the text of one function, tracks the values in scope and their ranges, and makes the function's inputs.

use std::fmt::Write;

use loopcheck_interp::{Argument, Scalar};
use loopcheck_interp::{Cells, Input, Style};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Mapping, Point, Type, parse};

use super::Odds;
use super::memory::{Buffer, Element};
use crate::{Choices, Generated, Request};

/// The number of inputs of a program with symbolic bounds. Loops run longest on the first, and most are empty on the
/// last.
pub(super) const INPUTS: usize = 4;

/// An SSA integer value, with its least and greatest value over all inputs.
#[derive(Clone)]
pub(super) struct Bounded {
    pub name: String,
    pub low: i64,
    pub high: i64,
}

enum Parameter {
    Integer([i64; INPUTS]),
    Value,
    Array(Vec<usize>),
}

/// The values and buffers that may be used at the insertion point.
#[derive(Clone, Default)]
pub(super) struct Scope {
    /// Values of type `index`. The innermost loop's induction variable comes last.
    pub indices: Vec<Bounded>,
    /// Values of the element type.
    pub values: Vec<String>,
    /// Values that nothing has used yet. The next expression uses them all, so that each affects the program's result.
    pub pending: Vec<String>,
    pub buffers: Vec<Buffer>,
    /// The number of parallel loops around the insertion point.
    pub parallel_depth: usize,
    /// In a parallel loop, the element that only the current iteration may access.
    pub private_element: Option<Element>,
    /// The buffers whose elements are divided among parallel iterations. They may be accessed only at
    /// `private_element`.
    pub partitioned: Vec<String>,
    pub loop_depth: usize,
}

pub(super) struct Writer<'r, 'b> {
    pub choices: &'r mut Choices<'b>,
    pub odds: Odds,
    pub element: Type,
    pub scope: Scope,
    /// The buffers that are function arguments, and so in scope everywhere.
    pub arguments: Vec<Buffer>,
    pub name: &'r str,
    /// The text of the functions that the entry function calls.
    pub helpers: Vec<String>,
    /// Whether the next loop gets the attribute by which a transform script finds it.
    pub marks_next_loop: bool,
    parameters: Vec<(Type, Parameter)>,
    constants: Vec<(i64, Type)>,
    body: String,
    next: usize,
}

impl<'r, 'b> Writer<'r, 'b> {
    pub fn new(choices: &'r mut Choices<'b>, name: &'r str, odds: Odds) -> Self {
        let element = choices.pick(&[Type::I32, Type::I32, Type::I32, Type::Index, Type::I64]);
        let (scope, arguments, helpers) = (Scope::default(), Vec::new(), Vec::new());
        let (parameters, constants, body) = (Vec::new(), Vec::new(), String::new());
        let odds = odds.swarm(choices);
        let mut writer = Self {
            choices,
            odds,
            element,
            scope,
            arguments,
            name,
            helpers,
            marks_next_loop: false,
            parameters,
            constants,
            body,
            next: 0,
        };
        writer.scope.values = vec![writer.parameter(element, Parameter::Value)];
        writer
    }

    pub fn line(&mut self, text: impl std::fmt::Display) {
        let _ = writeln!(self.body, "{text}");
    }

    pub fn fresh(&mut self) -> String {
        self.next += 1;
        format!("%v{}", self.next)
    }

    pub fn fresh_names(&mut self, count: usize) -> Vec<String> {
        (0..count).map(|_| self.fresh()).collect()
    }

    /// Writes an op with one result.
    pub fn op(&mut self, text: impl std::fmt::Display) -> String {
        self.op_with_results(1, text).remove(0)
    }

    pub fn op_with_results(&mut self, results: usize, text: impl std::fmt::Display) -> Vec<String> {
        let names = self.fresh_names(results);
        self.line(format_args!("{}{}{text}", names.join(", "), if results == 0 { "" } else { " = " }));
        names
    }

    /// Runs `fill` to write a region. The values that it defines go out of scope afterwards.
    pub fn nested<T>(&mut self, fill: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        self.scope.pending.clear();
        let result = fill(self);
        self.scope = outer;
        result
    }

    pub fn one_of<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.choices.below(items.len())].clone()
    }

    /// A comma-separated list of `count` times the element type.
    pub fn elements(&self, count: usize) -> String {
        vec![self.element.to_string(); count].join(", ")
    }

    pub fn constant(&mut self, value: i64, ty: Type) -> Bounded {
        let position = self.constants.iter().position(|&it| it == (value, ty)).unwrap_or_else(|| {
            self.constants.push((value, ty));
            self.constants.len() - 1
        });
        Bounded { name: format!("%c{position}"), low: value, high: value }
    }

    fn parameter(&mut self, ty: Type, parameter: Parameter) -> String {
        self.parameters.push((ty, parameter));
        format!("%a{}", self.parameters.len() - 1)
    }

    /// Adds an integer argument that is `longest` on the first input, `shortest` on the last, and between them on the
    /// others.
    pub fn symbol(&mut self, ty: Type, longest: i64, shortest: i64) -> Bounded {
        let (low, high) = (longest.min(shortest), longest.max(shortest));
        let values = [longest, self.choices.between(low, high), self.choices.between(low, high), shortest];
        Bounded { name: self.parameter(ty, Parameter::Integer(values)), low, high }
    }

    pub fn array(&mut self, ty: Type, shape: &[i64]) -> String {
        self.parameter(ty, Parameter::Array(shape.iter().map(|&size| size as usize).collect()))
    }

    pub fn cast(&mut self, value: &str, from: Type, to: Type) -> String {
        let op = match (from, to) {
            _ if from == to => return value.into(),
            (Type::Index, _) | (_, Type::Index) => "index_cast",
            _ if from.int_width() < to.int_width() => "extsi",
            _ => "trunci",
        };
        self.op(format_args!("arith.{op} {value} : {from} to {to}"))
    }

    fn input(&self, position: usize, seed: u64) -> Input {
        let size =
            |(_, parameter): &_| if let Parameter::Array(shape) = parameter { shape.iter().product() } else { 1 };
        let mut cells = Cells::new(Style::Signed, self.parameters.iter().map(size).sum(), seed + position as u64);
        let argument = |(ty, parameter): &(Type, Parameter)| match parameter {
            Parameter::Integer(values) => Argument::from(Scalar::int(values[position], ty.int_width().unwrap_or(64))),
            Parameter::Value => cells.scalar(*ty).into(),
            Parameter::Array(shape) => cells.array(shape, ty.element()).into(),
        };
        self.parameters.iter().map(argument).collect()
    }

    /// Returns the text of the program, whose entry function returns `results`, and its inputs.
    fn finish(self, results: &[(String, String)]) -> (String, Vec<Input>) {
        let parameters = self.parameters.iter().enumerate().map(|(position, (ty, _))| format!("%a{position}: {ty}"));
        let (names, types): (Vec<_>, Vec<_>) = results.iter().cloned().unzip();
        let (parameters, types) = (parameters.collect::<Vec<_>>().join(", "), types.join(", "));
        let mut text = format!("func.func @{}({parameters}) -> ({types}) {{\n", self.name);
        for (position, &(value, ty)) in self.constants.iter().enumerate() {
            let value = Scalar::int(value, ty.int_width().unwrap_or(64)).signed();
            let _ = writeln!(text, "%c{position} = arith.constant {value} : {ty}");
        }
        let colon = if results.is_empty() { "" } else { ":" };
        let _ = write!(text, "{}return {} {colon} {types}\n}}\n{}", self.body, names.join(", "), self.helpers.concat());
        let has_symbols = self.parameters.iter().any(|(_, it)| matches!(it, Parameter::Integer(_)));
        let seed = self.choices.seed();
        (text, (0..if has_symbols { INPUTS } else { 1 }).map(|position| self.input(position, seed)).collect())
    }
}

/// Adds the program that `fill` writes to the request's module. The entry function returns the values that `fill`
/// returns, each given with its type, and then all pending values.
pub(super) fn program(
    request: Request,
    odds: Odds,
    fill: impl FnOnce(&mut Writer) -> Vec<(String, String)>,
) -> Generated {
    let Request { choices, module, name, .. } = request;
    let mut writer = Writer::new(choices, name, odds);
    let mut results = fill(&mut writer);
    results.extend(writer.scope.pending.iter().map(|value| (value.clone(), writer.element.to_string())));
    let (text, inputs) = writer.finish(&results);
    let written =
        parse(&text).unwrap_or_else(|error| panic!("the generator wrote an invalid program: {error}\n{text}"));
    let mut copy = |op| module.import_op(&written, op, Point::End(module.top()), &mut Mapping::default());
    let copies: Vec<_> = written.ops(written.top()).map(&mut copy).collect();
    Generated { entry: Func(copies[0]), inputs, largest_size: 16, script: None }
}
