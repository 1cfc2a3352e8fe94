//! Writes the text of one function, and keeps what is known of its values.

use std::fmt::Write;

use loopcheck_interp::{Argument, Scalar};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Mapping, Point, Type, parse};
use loopcheck_oracle::{Cells, Input, Style};

use super::Odds;
use super::memory::{Buffer, Cell};
use crate::generate::{Choices, Generated, Request};

/// The inputs of one program. The first makes every loop busy, and the last makes most of them empty.
pub(super) const INPUTS: usize = 4;

/// An integer, and the least and the most that it can be on any input.
#[derive(Clone)]
pub(super) struct Number {
    pub name: String,
    pub low: i64,
    pub high: i64,
}

enum Parameter {
    Integer([i64; INPUTS]),
    Value,
    Array(Vec<usize>),
}

/// What may be used at one place.
#[derive(Clone, Default)]
pub(super) struct Scope {
    /// Of type `index`. The innermost loop's variable comes last.
    pub indices: Vec<Number>,
    /// Of the element type.
    pub values: Vec<String>,
    /// Values that nothing has used yet. The next expression takes them in, so that each can be observed.
    pub pending: Vec<String>,
    pub buffers: Vec<Buffer>,
    /// The number of parallel loops around this place.
    pub parallel_depth: usize,
    /// In a parallel loop, the cell that this iteration alone may touch; and the buffers of all such cells.
    pub own_cell: Option<Cell>,
    pub divided: Vec<String>,
    pub loop_depth: usize,
}

pub(super) struct Writer<'r, 'b> {
    pub choices: &'r mut Choices<'b>,
    pub odds: Odds,
    pub element: Type,
    pub scope: Scope,
    /// The buffers that are arguments, and so in reach everywhere.
    pub arguments: Vec<Buffer>,
    pub name: &'r str,
    /// Other functions.
    pub helpers: Vec<String>,
    /// Set while the next loop is to be marked for a script.
    pub wants_mark: bool,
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
        let odds = odds.mixed(choices);
        let mut writer = Self {
            choices,
            odds,
            element,
            scope,
            arguments,
            name,
            helpers,
            wants_mark: false,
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

    pub fn several(&mut self, count: usize) -> Vec<String> {
        (0..count).map(|_| self.fresh()).collect()
    }

    /// Writes an op with one result.
    pub fn op(&mut self, text: impl std::fmt::Display) -> String {
        self.op_with(1, text).remove(0)
    }

    pub fn op_with(&mut self, results: usize, text: impl std::fmt::Display) -> Vec<String> {
        let names = self.several(results);
        self.line(format_args!("{}{}{text}", names.join(", "), if results == 0 { "" } else { " = " }));
        names
    }

    /// Runs `fill` for a region, after which the values that it made are out of reach.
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

    /// The element type, `count` times.
    pub fn elements(&self, count: usize) -> String {
        vec![self.element.to_string(); count].join(", ")
    }

    pub fn constant(&mut self, value: i64, ty: Type) -> Number {
        let position = self.constants.iter().position(|&it| it == (value, ty)).unwrap_or_else(|| {
            self.constants.push((value, ty));
            self.constants.len() - 1
        });
        Number { name: format!("%c{position}"), low: value, high: value }
    }

    fn parameter(&mut self, ty: Type, parameter: Parameter) -> String {
        self.parameters.push((ty, parameter));
        format!("%a{}", self.parameters.len() - 1)
    }

    /// An argument that gets `busy` first and `idle` last.
    pub fn symbol(&mut self, ty: Type, busy: i64, idle: i64) -> Number {
        let (low, high) = (busy.min(idle), busy.max(idle));
        let values = [busy, self.choices.between(low, high), self.choices.between(low, high), idle];
        Number { name: self.parameter(ty, Parameter::Integer(values)), low, high }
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

    /// The text of the program, whose entry returns `results`; and its inputs.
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

/// Adds the program that `fill` writes. It gives the entry's further results, each with its type.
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
    Generated { entry: Func(copies[0]), inputs, script: None }
}
