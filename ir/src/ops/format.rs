//! A small language for the custom syntax of an op, like MLIR's `assemblyFormat`. One string drives both the parser
//! and the printer. For example, `memref.load` has the format `%memref [ %indices ] attrs : !memref`.
//!
//! A format is a list of words, which refer to the groups and attributes of the op's [signature](super::signature).
//! Any word not listed here is a literal token.
//! - `%group` is the group's values, `!group` their types and `#name` an attribute. `!all` is the types of all
//!   operands, and `!function` a function type over all operands and results.
//! - `attrs` is the dictionary of the remaining attributes, and `attributes` the same after that keyword.
//! - `{ ... }` is optional: it is read if its first word comes next, and printed if its first variable has a value.
//! - `[group#name` and `(group#name` are lists of literals and values.
//! - `&group` is affine subscripts and `@group` the `(dimensions)[symbols]`, both of the attribute `map`.
//! - `region` is the next region, `^group` the next successor with its operands, and `async` the `async [%a]`
//!   of the groups `dependencies` and `token`.
//! - `_` prints a space where there would be none.

use smallvec::SmallVec;

use super::signature::{Arity, AttrKind, AttrSpec, Rule, Split, number_type};
use super::{Blocks, Op, SEGMENTS, Spec};
use crate::dialect::Mixed;
use crate::dialect::affine::Applied;
use crate::text::affine::AffineInputs;
use crate::text::display::{write_name, write_scalar};
use crate::text::parser::{Parsed, Parser, Use};
use crate::text::printer::Printer;
use crate::{AffineExpr, AffineMap, Attr, Location, OpState, Type};

#[derive(Clone)]
pub(crate) enum Step {
    Token(&'static str),
    Space,
    Values(usize),
    Types(usize),
    AllTypes,
    FunctionType,
    Attr(usize),
    Attrs { keyword: bool },
    Optional(Vec<Step>),
    Mixed { group: usize, attr: usize, brackets: [&'static str; 2] },
    Subscripts(usize),
    MapOperands(usize),
    Region,
    Successor(usize),
    Async { dependencies: usize, token: usize },
}

pub(super) fn compile(spec: &mut Spec, words: &mut impl Iterator<Item = &'static str>) -> Vec<Step> {
    let attr = |spec: &mut Spec, name| {
        let position = spec.attrs.iter().position(|attr| attr.name == name).expect("an attribute of the signature");
        spec.attrs[position].in_format = true;
        position
    };
    let mut steps = Vec::new();
    while let Some(word) = words.next().filter(|&word| word != "}") {
        steps.push(match word.split_at(1) {
            ("{", _) => Step::Optional(compile(spec, words)),
            ("_", "") => Step::Space,
            ("!", "all") => Step::AllTypes,
            ("!", "function") => Step::FunctionType,
            ("!", name) => Step::Types(spec.group(name)),
            ("%", name) => Step::Values(spec.group(name)),
            ("#", name) => Step::Attr(attr(spec, name)),
            ("^", name) => Step::Successor(spec.group(name)),
            ("@", name) => Step::MapOperands(spec.group(name)),
            ("&", name) => {
                attr(spec, "map");
                Step::Subscripts(spec.group(name))
            }
            (open @ ("[" | "("), names) if !names.is_empty() => {
                let (group, name) = names.split_once('#').expect("a group and an attribute");
                let brackets = [open, if open == "[" { "]" } else { ")" }];
                Step::Mixed { group: spec.group(group), attr: attr(spec, name), brackets }
            }
            _ => match word {
                "attrs" | "attributes" => Step::Attrs { keyword: word == "attributes" },
                "region" => Step::Region,
                "async" => Step::Async { dependencies: spec.group("dependencies"), token: spec.group("token") },
                _ => Step::Token(word),
            },
        });
    }
    steps
}

/// The operands and types that have been parsed so far, each with the index of its group in the signature.
#[derive(Default)]
struct ParsedParts<'t> {
    uses: SmallVec<[(usize, Use<'t>); 8]>,
    types: SmallVec<[(usize, Type); 6]>,
}

/// Pseudo-groups for types that are written once for all operands (`!all`, `!function`) or for all results.
const ALL_OPERANDS: usize = usize::MAX;
const ALL_RESULTS: usize = usize::MAX - 1;

impl<'t> ParsedParts<'t> {
    fn add(&mut self, group: usize, uses: impl IntoIterator<Item = Use<'t>>) {
        self.uses.extend(uses.into_iter().map(|operand| (group, operand)));
    }

    fn add_types(&mut self, group: usize, types: &[Type]) {
        self.types.extend(types.iter().map(|&ty| (group, ty)));
    }

    fn written(&self, group: usize) -> impl Iterator<Item = Type> {
        self.types.iter().filter(move |entry| entry.0 == group).map(|entry| entry.1)
    }

    fn inferred(&self, spec: &Spec, group: usize) -> Option<Type> {
        self.written(group).next().or_else(|| match spec.groups[group].rule {
            Rule::Free => None,
            Rule::Exact(ty) => Some(ty),
            Rule::From(other, rule) => self.inferred(spec, other).map(rule),
        })
    }
}

pub(crate) fn parse<'t>(parser: &mut Parser<'t>, spec: &Spec, steps: &[Step], state: &mut OpState) -> Parsed {
    let (start, mut parsed) = (parser.cursor.end, ParsedParts::default());
    read(parser, spec, steps, state, &mut parsed)?;
    let mut sizes = SmallVec::<[usize; 16]>::new();
    let mut all = parsed.written(ALL_OPERANDS);
    for group in 0..spec.operand_groups {
        let before = state.operands.len();
        let (mut written, listed) = (parsed.written(group), spec.groups[group].arity == Arity::Any);
        let shared = if listed && parsed.written(group).next().is_some() { None } else { parsed.inferred(spec, group) };
        for &(_, operand) in parsed.uses.iter().filter(|entry| entry.0 == group) {
            match all
                .next()
                .or_else(|| written.next())
                .or(shared)
                .or_else(|| parser.known_type(operand).filter(|_| !listed))
            {
                Some(ty) => parser.add(state, &[operand], ty)?,
                None => return parser.fail_at(operand.position, "this operand has no type"),
            }
        }
        if written.next().is_some() {
            return parser.fail_at(start, "there are more types than operands");
        }
        sizes.push(state.operands.len() - before);
    }
    if all.next().is_some() {
        return parser.fail_at(start, "there are more types than operands");
    }
    if spec.segmented {
        state.set_segments(&sizes);
    }
    state.results.extend(parsed.written(ALL_RESULTS));
    for group in (spec.operand_groups..spec.groups.len()).filter(|_| parsed.written(ALL_RESULTS).next().is_none()) {
        match spec.groups[group].arity {
            Arity::One => state.results.extend(parsed.inferred(spec, group)),
            _ => state.results.extend(parsed.written(group)),
        }
    }
    Ok(())
}

/// Whether the text continues with the optional part of a format whose first step is `step`.
fn comes_next(parser: &Parser, spec: &Spec, step: &Step) -> bool {
    match *step {
        Step::Token(token) => parser.at(token),
        Step::Attr(attr) => match spec.attrs[attr].kind {
            AttrKind::Word(keywords) | AttrKind::Numbered(keywords) => keywords.members.contains(&parser.peek_word()),
            AttrKind::Plain(_, first) => parser.peek() == first,
            AttrKind::Name => parser.peek() == b'@',
            _ => parser.peek() == b'<',
        },
        Step::Region => parser.peek() == b'{',
        _ => parser.peek() == b'%' && !parser.at_results(),
    }
}

fn read<'t>(
    parser: &mut Parser<'t>,
    spec: &Spec,
    steps: &[Step],
    state: &mut OpState,
    parsed: &mut ParsedParts<'t>,
) -> Parsed {
    for step in steps {
        match *step {
            Step::Token(token) => parser.expect(token)?,
            Step::Space => {}
            Step::Values(group) if spec.groups[group].arity == Arity::Any => parsed.add(group, parser.operands()?),
            Step::Values(group) => parsed.uses.push((group, parser.operand()?)),
            Step::Types(group) if spec.groups[group].arity == Arity::Any => {
                if group >= spec.operand_groups || parsed.uses.iter().any(|entry| entry.0 == group) {
                    parsed.add_types(group, &parser.types()?);
                }
            }
            Step::Types(group) => parsed.types.push((group, parser.ty()?)),
            Step::AllTypes => parsed.add_types(ALL_OPERANDS, &parser.types()?),
            Step::FunctionType => {
                let (inputs, results) = parser.function_type()?;
                parsed.add_types(ALL_OPERANDS, &inputs);
                parsed.add_types(ALL_RESULTS, &results);
            }
            Step::Attr(attr) => state.set(spec.attrs[attr].name, read_attr(parser, spec.attrs[attr].kind)?),
            Step::Attrs { keyword: true } => parser.keyword_attrs(state)?,
            Step::Attrs { .. } => parser.attrs(state)?,
            Step::Optional(ref inner) => {
                if comes_next(parser, spec, &inner[usize::from(matches!(inner[0], Step::Space))]) {
                    read(parser, spec, inner, state, parsed)?;
                }
            }
            Step::Mixed { group, attr, brackets: [open, close] } => {
                let (literals, values) = parser.mixed_list(open, close)?;
                state.set(spec.attrs[attr].name, literals);
                parsed.add(group, values);
            }
            Step::Subscripts(group) => parsed.add(group, subscripts(parser, state, "map")?.operands()),
            Step::MapOperands(group) => parsed.add(group, map_operands(parser, state.get("map"))?),
            Step::Region => {
                let implicit = implicit_terminator(spec, state.regions.len());
                parser.add_region(state, &[], implicit)?;
            }
            Step::Successor(group) => {
                state.successors.push(parser.successor()?);
                if parser.eat("(") {
                    parsed.add(group, parser.operands()?);
                    parser.expect(":")?;
                    parsed.add_types(group, &parser.types()?);
                    parser.expect(")")?;
                }
            }
            Step::Async { dependencies, token } => {
                if parser.eat("async") {
                    parsed.types.extend(parsed.inferred(spec, token).map(|ty| (token, ty)));
                }
                if parser.at("[") {
                    parsed.add(dependencies, parser.operands_in("[", "]")?);
                }
            }
        }
    }
    Ok(())
}

fn implicit_terminator(spec: &Spec, region: usize) -> Option<crate::OpKind> {
    match spec.blocks(region) {
        Blocks::One(kind) => Some(kind),
        _ => None,
    }
}

/// Parses subscripts such as `[%i + 1, symbol(%n)]`, and stores their map in the attribute `name`.
pub(super) fn subscripts<'t>(
    parser: &mut Parser<'t>,
    state: &mut OpState,
    name: &'static str,
) -> Parsed<AffineInputs<'t>> {
    let mut leaves = AffineInputs::default();
    parser.expect("[")?;
    let results = parser.affine_exprs(&mut leaves, "]")?;
    state.set(name, Attr::Map(leaves.map(results)));
    Ok(leaves)
}

/// Parses the `(dimensions)[symbols]` that follow a map or a set.
pub(super) fn map_operands<'t>(parser: &mut Parser<'t>, attr: Option<&Attr>) -> Parsed<crate::text::parser::Uses<'t>> {
    let start = parser.cursor.position;
    let Some(map) = attr.and_then(|attr| attr.as_map().or(attr.as_set().map(|set| &set.constraints))) else {
        return parser.fail("expected an affine map or set before this");
    };
    let mut operands = parser.operands_in("(", ")")?;
    let dims = operands.len();
    if parser.at("[") {
        operands.extend(parser.operands_in("[", "]")?);
    }
    if (dims, operands.len()) != (map.dims as usize, map.inputs()) {
        return parser.fail_at(start, format_args!("expected {} dimensions and {} symbols", map.dims, map.symbols));
    }
    Ok(operands)
}

fn read_attr(parser: &mut Parser, kind: AttrKind) -> Parsed<Attr> {
    Ok(match kind {
        AttrKind::Unit => Attr::Unit,
        AttrKind::Int(ty) => Attr::Int(parser.integer_of(ty)?, ty),
        AttrKind::IntArray(width) => Attr::IntArray(width, parser.integer_list()?.into()),
        AttrKind::Name => Attr::String(parser.symbol_name()?),
        AttrKind::Word(keywords) => parser.keywords(keywords)?,
        AttrKind::Angled(keywords) if parser.eat("<") => {
            let value = parser.keywords(keywords)?;
            parser.expect(">").map(|()| value)?
        }
        AttrKind::Numbered(keywords) => Attr::Int(parser.member(keywords.members)? as i64, number_type(keywords)),
        AttrKind::Angled(_) | AttrKind::Plain(..) => parser.attr()?,
    })
}

/// Prints the space before a word, unless the word follows a space or an opening bracket.
fn spaced<'p, 'm>(printer: &'p mut Printer<'m>) -> &'p mut Printer<'m> {
    if matches!(printer.out.as_bytes().last(), Some(b'(' | b'[' | b'<' | b' ')) { printer } else { printer.text(" ") }
}

fn write_attr(printer: &mut Printer, spec: &AttrSpec, attr: &Attr) -> Option<()> {
    match spec.kind {
        AttrKind::Unit => {}
        AttrKind::Int(ty) => write_scalar(&mut spaced(printer).out, attr.as_int()? as u64, ty),
        AttrKind::IntArray(_) => {
            _ = spaced(printer).text("[").list(attr.as_int_array()?.iter().copied(), Printer::int).text("]")
        }
        AttrKind::Name => write_name(&mut spaced(printer).text("@").out, attr.as_str()?),
        AttrKind::Word(_) => _ = spaced(printer).text(attr.as_keyword()?),
        AttrKind::Angled(_) => _ = printer.text("<").text(attr.as_keyword()?).text(">"),
        AttrKind::Numbered(keywords) => _ = spaced(printer).text(keywords.members[attr.as_int()? as usize]),
        AttrKind::Plain(..) => _ = spaced(printer).attr(attr),
    }
    Some(())
}

pub(crate) fn print(printer: &mut Printer, spec: &Spec, steps: &[Step], op: Op) -> Option<()> {
    let mut parts = Split::new();
    spec.split(op, &mut parts).ok()?;
    let start = printer.out.len();
    Writer { spec, op, parts, regions: 0, successors: 0 }.write(printer, steps)?;
    // If only the op's name was printed, a parser would take the results of the next op for its operands. Generic form
    // avoids that.
    (printer.out.len() > start
        || spec.operand_groups == 0
        || op.kind().is_terminator()
        || op.module.next_op(op.id).is_none())
    .then_some(())
}

fn uses_all_inputs(map: &AffineMap) -> bool {
    let mut inputs = (0..map.dims).map(AffineExpr::Dim).chain((0..map.symbols).map(AffineExpr::Symbol));
    inputs.all(|input| map.results.iter().any(|expr| expr.any(&mut |part| *part == input)))
}

struct Writer<'s, 'm> {
    spec: &'s Spec,
    op: Op<'m>,
    parts: Split<'m>,
    regions: usize,
    successors: usize,
}

impl Writer<'_, '_> {
    fn has_value(&self, steps: &[Step]) -> bool {
        let variable = steps.iter().find_map(|step| match *step {
            Step::Values(group) | Step::Types(group) => Some(!self.parts[group].is_empty()),
            Step::Attr(attr) => {
                let spec = &self.spec.attrs[attr];
                Some(self.op.attr(spec.name).is_some_and(|value| !spec.is_implied(value)))
            }
            Step::Region => Some(self.op.entry(self.regions).is_some()),
            _ => None,
        });
        variable == Some(true)
    }

    fn write(&mut self, printer: &mut Printer, steps: &[Step]) -> Option<()> {
        let (spec, op) = (self.spec, self.op);
        for step in steps {
            match *step {
                Step::Token(token @ ("," | "(" | ")" | "[" | "]" | "<" | ">")) => _ = printer.text(token),
                Step::Token(token) => _ = spaced(printer).text(token),
                Step::Space => _ = printer.text(" "),
                Step::Values(group) | Step::Types(group) if self.parts[group].is_empty() => {}
                Step::Values(group) => _ = spaced(printer).values(self.parts[group]),
                Step::Types(group) => _ = spaced(printer).types(self.parts[group]),
                Step::AllTypes => _ = spaced(printer).types(op.operands),
                Step::FunctionType => _ = spaced(printer).function_type(op.operands, op.results),
                Step::Attr(attr) => write_attr(printer, &spec.attrs[attr], op.attr(spec.attrs[attr].name)?)?,
                Step::Attrs { keyword } => {
                    printer.attrs_unless(if keyword { " attributes " } else { " " }, op.attrs(), |attr| {
                        let shown = |known: &AttrSpec| {
                            known.name == attr.name && (known.in_format || known.is_implied(&attr.value))
                        };
                        attr.name == SEGMENTS && spec.segmented || spec.attrs.iter().any(shown)
                    });
                }
                Step::Optional(ref inner) if self.has_value(inner) => self.write(printer, inner)?,
                Step::Optional(_) => {}
                Step::Mixed { group, attr, brackets: [open, close] } => {
                    let list = Mixed::list(op.module, op.id, spec.attrs[attr].name, self.parts[group]);
                    printer.text(open).mixed_list(&list).text(close);
                }
                Step::Subscripts(group) => {
                    let map = op.map("map");
                    // Subscript syntax cannot show an operand that the map does not use. An op that came from text must
                    // keep all its operands, so it falls back to generic form.
                    (op.module.location(op.id) == Location::UNKNOWN || uses_all_inputs(map)).then_some(())?;
                    printer.text("[").affine_exprs(Applied::new(map, self.parts[group]), &map.results)?.text("]");
                }
                Step::MapOperands(group) => _ = printer.map_operands(Applied::new(op.map("map"), self.parts[group])),
                Step::Region => {
                    let region = op.regions()[self.regions];
                    let named = op.arguments(self.regions).is_empty();
                    spaced(printer).region(region, named, implicit_terminator(spec, self.regions));
                    self.regions += 1;
                }
                Step::Successor(group) => {
                    spaced(printer).label(op.module.successors(op.id)[self.successors]);
                    self.successors += 1;
                    if !self.parts[group].is_empty() {
                        printer.text("(").typed_values(self.parts[group]).text(")");
                    }
                }
                Step::Async { dependencies, token } => {
                    printer.text(if self.parts[token].is_empty() { "" } else { " async" });
                    if !self.parts[dependencies].is_empty() {
                        printer.text(" [").values(self.parts[dependencies]).text("]");
                    }
                }
            }
        }
        Some(())
    }
}
