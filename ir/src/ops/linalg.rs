//! Syntax and verifier rules of the `linalg` dialect.
//!
//! The named ops share one parser, printer and check, which read their row in [`NamedOp::ALL`]. Static sizes are
//! checked only for ops that carry `indexing_maps`.

use super::affine::check_affine;
use super::control::YIELD;
use super::keywords::Keywords;
use super::payload::{Payload, payload_type};
use super::shapes::{self, all_may_equal, may_equal, sizes};
use super::{Checked, Op, Row, SEGMENTS, custom, row};
use crate::dialect::linalg::{LinalgNamed, NamedOp};
use crate::text::parser::{Arguments, Parsed, Parser};
use crate::text::printer::Printer;
use crate::{AffineExpr, AffineMap, Attr, DYNAMIC, Module, NamedAttr, OpKind, OpState, Type, ValueId};

const ITERATOR: &str = "linalg.iterator_type";
const MAPS: &str = "indexing_maps";

pub(super) fn rows() -> Vec<Row> {
    let named: Vec<_> = NamedOp::ALL.iter().map(|row| row.name).collect();
    let mut rows = vec![
        custom(
            "linalg.generic",
            "inputs* outputs* -> results*:tensor #indexing_maps:array #iterator_types:array #doc?:string #library_call?:string {linalg.yield}",
            parse_generic,
            print_generic,
        )
        .check(|op| check_payload(op).and_then(|()| iteration_sizes(op, ITERATOR))),
        custom(
            named.join(" "),
            "inputs* outputs* -> results*:tensor #indexing_maps?:array #cast?:angled/linalg.type_fn #strides?:any #dilations?:any \
             #kind?:any #fun?:any {linalg.yield}",
            parse_named,
            print_named,
        )
        .infer(|module, state| {
            // Upstream attaches this cache whenever it verifies the op. It carries no meaning.
            state.attrs.retain(|attr| attr.name != "linalg.memoized_indexing_maps");
            state.get(MAPS).is_none().then_some(())?;
            let maps = match state.kind == LinalgNamed::Elementwise.into() {
                true => {
                    let identity = AffineMap::identity(module.type_of(*state.operands.last()?).rank()? as u32);
                    Attr::array(vec![Attr::Map(identity); state.operands.len()])
                }
                false => default_maps(state.kind)?,
            };
            state.set(MAPS, maps);
            Some(())
        })
        .check(check_named),
        custom("linalg.map", "inputs*:ranked output:ranked -> results*:tensor {linalg.yield}", parse_simple, print_simple).check(|op| {
            let output = op.operand(op.operands.len() - 1);
            op.types(op.operands).try_for_each(|input| shapes::compatible_shapes(input, output)).and(check_payload(op))
        }),
        custom("linalg.reduce", "operands*:ranked -> results*:tensor #dimensions:ints {linalg.yield}", parse_simple, print_simple).check(|op| {
            let (inputs, outputs) = split(op);
            ensure!(!inputs.is_empty() && inputs.len() == outputs.len(), "needs one output for each of its inputs");
            op.types(inputs).try_for_each(|input| shapes::compatible_shapes(input, op.operand(0)))?;
            op.types(outputs).try_for_each(|output| check_dimensions(op, op.operand(0), output)).and(check_payload(op))
        }),
        custom("linalg.transpose", "input:ranked output:ranked -> results*:tensor #permutation:ints {linalg.yield}", parse_simple, print_simple)
            .check(|op| shapes::check_transpose(op.operand(0), op.ints("permutation"), op.operand(1)).and(check_payload(op))),
        custom("linalg.broadcast", "input:ranked output:ranked -> results*:tensor #dimensions:ints {linalg.yield}", parse_simple, print_simple)
            .check(|op| check_dimensions(op, op.operand(1), op.operand(0)).and(check_payload(op))),
        row("linalg.yield", "values*", YIELD).check(|op| {
            let parent = op.parent().filter(|parent| parent.kind().name().starts_with("linalg."));
            match parent.ok_or("must stand in a linalg op")? {
                unknown if super::of(unknown.kind()).is_none() => Ok(()),
                parent => op.expect_types("operands", op.operands, op.types(split(parent).1).map(payload_type)),
            }
        }),
        row("linalg.index", "-> result:index #dim:i64", "#dim attrs : !result").check(|op| {
            let parent = op.parent().filter(|parent| parent.kind().name().starts_with("linalg.")).ok_or("must stand in a linalg op")?;
            let loops = parent.attr("iterator_types").and_then(Attr::as_array).map_or(usize::MAX, <[Attr]>::len);
            ensure!((op.int("dim") as usize) < loops, "names a loop that is not there");
            Ok(())
        }),
    ];
    rows.extend(super::linalg_pack::rows());
    rows
}

/// The `indexing_maps` attribute that MLIR 22 fills in when the text leaves it out.
pub(crate) fn default_maps(kind: OpKind) -> Option<Attr> {
    let OpKind::LinalgNamed(named) = kind else { return None };
    let row = Some(named.row()).filter(|row| row.has_attribute(MAPS))?;
    Some(Attr::array(row.indexing_maps(&[], &[])?.into_iter().map(Attr::Map)))
}

/// Whether the op asks for an unsigned cast that the payload of its custom form does not make.
pub(crate) fn ignores_cast(state: &OpState) -> bool {
    matches!(state.kind, OpKind::LinalgNamed(named) if !named.row().payload_follows_cast())
        && state.get("cast").and_then(Attr::as_keyword) == Some("cast_unsigned")
}

/// The inputs and the outputs of any structured op.
fn split<'m>(op: Op<'m>) -> (&'m [ValueId], &'m [ValueId]) {
    let outputs = match op.kind() {
        OpKind::LinalgMap | OpKind::LinalgTranspose | OpKind::LinalgBroadcast => 1,
        OpKind::LinalgReduce => op.operands.len() / 2,
        _ => op.segment(1).len(),
    };
    op.operands.split_at(op.operands.len().saturating_sub(outputs))
}

fn check_payload(op: Op) -> Checked {
    let outputs = op.types(split(op).1);
    ensure!(outputs.clone().all(|ty| ty.rank().is_some()), "needs ranked outputs");
    op.expect_types("results", op.results, outputs.filter(|ty| ty.as_tensor().is_some()))?;
    op.expect_types("arguments", op.arguments(0), op.types(op.operands).map(payload_type))
}

fn check_dimensions(op: Op, large: Type, small: Type) -> Checked {
    let dimensions = op.ints("dimensions");
    let fits = all_may_equal(&shapes::without(large, dimensions)?, sizes(small));
    ensure!(
        fits && sizes(small).len() + dimensions.len() == sizes(large).len(),
        "has dimensions that do not relate {large} to {small}"
    );
    Ok(())
}

/// Checks `iterator_types` and `indexing_maps` against the operands.
pub(super) fn iteration_sizes(op: Op, iterator: &str) -> Checked {
    let iterators = op.array("iterator_types");
    ensure!(
        iterators.iter().all(|attr| matches!(attr, Attr::Enum(name, _) if *name == iterator)),
        "has an unknown iterator type"
    );
    check_maps(op, iterators.len())
}

fn check_maps(op: Op, loops: usize) -> Checked {
    ensure!(op.array(MAPS).len() == op.operands.len(), "needs one indexing map for each operand");
    let mut extents = vec![None; loops];
    for (map, ty) in op.array(MAPS).iter().zip(op.types(op.operands)) {
        let map = map
            .as_map()
            .filter(|map| map.dims as usize == loops && map.symbols == 0)
            .ok_or("needs maps over its loops")?;
        let shape = if payload_type(ty) == ty && op.kind() != OpKind::VectorContract { &[] } else { sizes(ty) };
        ensure!(
            map.results.len() == shape.len() && (ty.rank().is_some() || ty.element() == ty),
            "cannot index {ty} by {map}"
        );
        check_affine(map)?;
        for (expr, &size) in map.results.iter().zip(shape) {
            if let AffineExpr::Dim(position) = *expr {
                let known = extents[position as usize].unwrap_or(DYNAMIC);
                // Upstream skips this check as soon as one loop is dynamic, and leaves the rest to run time.
                let is_static =
                    || op.types(op.operands).all(|ty| !sizes(ty).contains(&DYNAMIC) && !sizes(ty).contains(&0));
                ensure!(may_equal(known, size) || !is_static(), "has sizes {known} and {size} for loop {position}");
                extents[position as usize] = Some(known.max(size));
            }
        }
    }
    ensure!(extents.iter().all(Option::is_some), "has a loop whose size no operand gives");
    Ok(())
}

fn check_named(op: Op) -> Checked {
    check_payload(op)?;
    let (inputs, outputs) = split(op);
    let subscripts = NamedOp::from_name(op.kind().name()).map_or(&[][..], |row| row.operands);
    ensure!(
        outputs.len() == 1 && (subscripts.is_empty() || subscripts.len() == inputs.len() + 1),
        "has the wrong number of inputs or outputs"
    );
    // Later releases have more kinds. The region says what each computes.
    let is_kind = |kind: &Attr| kind.to_string().starts_with("#linalg.elementwise_kind<");
    ensure!(op.attr("kind").is_none_or(is_kind), "needs a function as `kind`");
    let is_function = |fun: &Attr| matches!(fun, Attr::Enum("linalg.unary_fn" | "linalg.binary_fn", _));
    ensure!(op.attr("fun").is_none_or(is_function), "needs a function as `fun`");
    ensure!(!subscripts.is_empty() || !op.array(MAPS).is_empty(), "needs the attribute `{MAPS}`");
    if let Some(first) = op.array(MAPS).first() {
        return check_maps(op, first.as_map().map_or(0, |map| map.dims as usize));
    }
    let output = op.module.type_of(outputs[0]);
    for (&subscripts, ty) in subscripts.iter().zip(op.types(op.operands)) {
        let actual = if payload_type(ty) == ty { Some(0) } else { ty.rank() };
        let fits = if subscripts == "*" {
            actual == Some(0) || actual == output.rank()
        } else {
            actual == Some(subscripts.len())
        };
        ensure!(fits, "has an operand of the wrong rank: {ty}");
    }
    for name in ["strides", "dilations"].into_iter().filter(|name| op.attr(name).is_some()) {
        shapes::int_list(op, name)?;
    }
    Ok(())
}

/// Parses the dictionary at the start of `linalg.generic` and `vector.contract`. Its iterator types are written as
/// strings, and are converted to members of the enum `iterator`.
pub(super) fn parse_traits(parser: &mut Parser, state: &mut OpState, iterator: &'static str) -> Parsed {
    let start = parser.cursor.position;
    let Attr::Dict(traits) = parser.attr()? else { return parser.fail_at(start, "expected a dictionary") };
    state.attrs.extend(traits.iter().cloned());
    let keyword = |attr: &Attr| match attr.as_str() {
        Some("parallel") => Attr::Enum(iterator, "parallel"),
        Some("reduction") => Attr::Enum(iterator, "reduction"),
        _ => attr.clone(),
    };
    if let Some(iterators) = state.get("iterator_types").and_then(Attr::as_array) {
        state.set("iterator_types", Attr::array(iterators.iter().map(keyword)));
    }
    Ok(())
}

pub(super) fn print_traits<'p, 'm>(
    printer: &'p mut Printer<'m>,
    op: Op,
    is_trait: fn(&str) -> bool,
) -> &'p mut Printer<'m> {
    let mut traits: Vec<NamedAttr> = op.attrs().iter().filter(|attr| is_trait(attr.name)).cloned().collect();
    for attr in traits.iter_mut().filter(|attr| attr.name == "iterator_types") {
        attr.value = Attr::array(op.array(attr.name).iter().filter_map(Attr::as_keyword).map(Attr::string));
    }
    printer.attrs_unless(" ", &traits, |_| false)
}

/// Parses `ins(...) outs(...)` and any dictionaries before them. Returns the numbers of inputs and outputs.
fn parse_operands(parser: &mut Parser, state: &mut OpState) -> Parsed<[usize; 2]> {
    if parser.eat("<") {
        parser.attrs(state)?;
        parser.expect(">")?;
    }
    parser.attrs(state)?;
    let mut counts = [0; 2];
    for (keyword, count) in ["ins", "outs"].into_iter().zip(&mut counts) {
        if parser.eat(keyword) {
            parser.expect("(")?;
            *count = parser.typed_operands(state)?;
            parser.expect(")")?;
        }
    }
    Ok(counts)
}

fn print_operands<'p, 'm>(printer: &'p mut Printer<'m>, op: Op) -> &'p mut Printer<'m> {
    let (inputs, outputs) = split(op);
    for (keyword, values) in [(" ins(", inputs), (" outs(", outputs)] {
        if !values.is_empty() {
            printer.text(keyword).typed_values(values).text(")");
        }
    }
    printer
}

fn print_results(printer: &mut Printer, op: Op) -> Option<()> {
    if op.results.len() == 1 {
        printer.text(" -> ").types(op.results)
    } else {
        printer.arrow_types(op.results)
    };
    Some(())
}

fn parse_generic(parser: &mut Parser, state: &mut OpState) -> Parsed {
    parse_traits(parser, state, ITERATOR)?;
    let counts = parse_operands(parser, state)?;
    state.set_segments(&counts);
    if parser.eat("attrs") {
        parser.expect("=")?;
        parser.attrs(state)?;
    }
    parser.add_region(state, &[], None)?;
    parser.arrow_types().map(|types| state.results.extend(types))
}

fn print_generic(printer: &mut Printer, op: Op) -> Option<()> {
    let is_trait = |name: &str| [MAPS, "iterator_types", "doc", "library_call"].contains(&name);
    print_operands(print_traits(printer, op, is_trait), op);
    printer.attrs_unless(" attrs = ", op.attrs(), |attr| is_trait(attr.name) || attr.name == SEGMENTS);
    print_results(printer.text(" ").region(op.regions()[0], false, None), op)
}

fn parse_named(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let (start, location) = (parser.cursor.end, parser.location());
    // Releases after MLIR 22 write the kind as `<add>`.
    if state.kind == LinalgNamed::Elementwise.into() && parser.at("<") && !parser.at("<{") {
        parser.expect("<")?;
        state.set("kind", parser.keywords(Keywords::named("linalg.elementwise_kind").expect("a known enum"))?);
        parser.expect(">")?;
    }
    for name in ["kind", MAPS] {
        if parser.eat(name) {
            parser.expect("=")?;
            state.set(name, parser.attr()?);
        }
    }
    let counts = parse_operands(parser, state)?;
    state.set_segments(&counts);
    parser.attrs(state)?;
    state.results.extend(parser.arrow_types()?);
    let types = parser.module.types_of(&state.operands);
    let Some(payload) = Payload::of(state.kind, &state.attrs, &types) else {
        return parser.fail_at(start, format_args!("`{}` cannot compute with these operands", state.kind.name()));
    };
    state.regions.push(payload.build(&mut parser.module, location));
    Ok(())
}

/// Returns `Some` if the op's region is the one that parsing its custom form would build.
fn has_implied_payload(op: Op) -> Option<()> {
    Payload::of(op.kind(), op.attrs(), &op.module.types_of(op.operands))?.is_body_of(op).then_some(())
}

fn print_named(printer: &mut Printer, op: Op) -> Option<()> {
    has_implied_payload(op)?;
    for name in ["kind", MAPS] {
        if let Some(value) = op.attr(name).filter(|&value| default_maps(op.kind()).as_ref() != Some(value)) {
            printer.text(" ").text(name).text(" = ").attr(value);
        }
    }
    print_results(print_operands(printer.attrs(op, &["kind", MAPS]), op), op)
}

fn list_name(kind: OpKind) -> Option<&'static str> {
    match kind {
        OpKind::LinalgMap => None,
        OpKind::LinalgTranspose => Some("permutation"),
        _ => Some("dimensions"),
    }
}

/// Parses `map`, `reduce`, `transpose` or `broadcast`. The first two have a region, or the short form `{ op }`.
fn parse_simple(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let (has_region, location) = (matches!(state.kind, OpKind::LinalgMap | OpKind::LinalgReduce), parser.location());
    let mut short = None;
    if has_region && parser.eat("{") {
        let mut inner = OpState::new(OpKind::from_name(parser.word()?));
        parser.attrs(&mut inner)?;
        parser.expect("}")?;
        short = Some(inner);
    }
    let [inputs, _] = parse_operands(parser, state)?;
    if let Some(name) = list_name(state.kind) {
        parser.expect(name).and_then(|()| parser.expect("="))?;
        state.set(name, Attr::i64_array(&parser.integer_list()?));
    }
    parser.attrs(state)?;
    let types = parser.module.types_of(&state.operands);
    state.results.extend(types[inputs..].iter().copied().filter(|ty| ty.as_tensor().is_some()));
    let payload = match short {
        Some(inner) => Payload::single(&mut parser.module, inner, &types, state.kind == OpKind::LinalgReduce),
        None if has_region => {
            let mut arguments = Arguments::new();
            parser.expect("(")?;
            parser.list_until(")", |parser| parser.argument().map(|argument| arguments.push(argument)))?;
            return parser.add_region(state, &arguments, None);
        }
        None => Payload::of(state.kind, &[], &types),
    };
    let Some(payload) = payload else { return parser.fail_at(parser.cursor.end, "expected inputs and an output") };
    state.regions.push(payload.build(&mut parser.module, location));
    Ok(())
}

fn print_simple(printer: &mut Printer, op: Op) -> Option<()> {
    let (has_region, name) = (matches!(op.kind(), OpKind::LinalgMap | OpKind::LinalgReduce), list_name(op.kind()));
    if !has_region {
        has_implied_payload(op)?;
    }
    print_operands(printer, op);
    if let Some(name) = name {
        printer.text(" ").text(name).text(" = [").list(op.ints(name).iter().copied(), Printer::int).text("]");
    }
    printer.attrs(op, name.as_slice());
    if has_region {
        let module: &Module = op.module;
        let arguments = printer.arguments_for_release(module, module.body(op.id));
        printer.text(" (").arguments(arguments).text(")").body(op, 0, None);
    }
    Some(())
}
