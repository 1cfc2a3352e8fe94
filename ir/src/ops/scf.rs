//! Syntax and verifier rules of the `scf` dialect.

use std::iter::once;

use super::control::{YIELD, ensure_block};
use super::shapes::mixed;
use super::{Checked, Op, Row, custom, indices, row};
use crate::dialect::Mixed;
use crate::dialect::scf::ScfForall;
use crate::text::parser::{Arguments, Parsed, Parser, Uses};
use crate::text::printer::Printer;
use crate::{Attr, OpKind, OpState, Type, ValueId};

const TERMINATOR: Option<OpKind> = Some(OpKind::ScfYield);
const FORALL_LISTS: [&str; 3] = ["staticLowerBound", "staticUpperBound", "staticStep"];

pub(super) fn rows() -> Vec<Row> {
    vec![
        custom("scf.for", "lower:counter upper=lower step=lower inits* -> results* #unsignedCmp:unit {scf.yield}", parse_for, print_for)
            .check(|op| {
                op.expect_types("initial values", &op.operands[3..], op.types(op.results))?;
                op.expect_types("arguments", op.arguments(0), once(op.operand(0)).chain(op.types(op.results)))
            }),
        custom("scf.if", "condition:i1 -> results* {scf.yield} {?scf.yield}", parse_if, |printer, op| {
            print_branches(printer.text(" ").values(op.operands), op, TERMINATOR, &[])
        })
        .check(check_branches),
        custom("scf.while", "inits* -> results* {scf.condition} {scf.yield}", parse_while, print_while).check(|op| {
            op.expect_types("arguments", op.arguments(0), op.types(op.operands))?;
            op.expect_types("arguments after `do`", op.arguments(1), op.types(op.results))
        }),
        row("scf.condition", "condition:i1 values* in:scf.while", "( %condition ) attrs { %values : !values }")
            .check(|op| Op { operands: &op.operands[1..], ..op }.yields_results()),
        row("scf.yield", "values* in:scf.for,scf.if,scf.while,scf.execute_region,scf.index_switch", YIELD).check(|op| {
            match op.parent().filter(|parent| parent.kind() == OpKind::ScfWhile) {
                Some(parent) => op.expect_types("operands", op.operands, op.types(parent.operands)),
                None => op.yields_results(),
            }
        }),
        custom("scf.parallel", "lower*:index upper*:index steps*:index inits* -> results* {scf.reduce}", parse_parallel, print_parallel)
            .check(check_parallel),
        custom("scf.reduce", "values* {scf.reduce.return} ... in:scf.parallel", parse_reduce, print_reduce).check(|op| {
            ensure!(op.regions().len() == op.operands.len(), "needs one region for each operand");
            let mut regions = op.types(op.operands).enumerate();
            regions.try_for_each(|(region, ty)| op.expect_types("arguments", op.arguments(region), [ty; 2].into_iter()))?;
            op.yields_results()
        }),
        row("scf.reduce.return", "value in:scf.reduce", "%value attrs : !value").check(|op| {
            let arguments = op.module.parent_block(op.id).map_or(&[][..], |block| op.module.arguments(block));
            op.expect_types("operands", op.operands, op.types(arguments).take(1))
        }),
        custom(
            "scf.forall",
            "lower*:index upper*:index steps*:index outputs*:tensor -> results* #staticLowerBound:ints #staticUpperBound:ints \
             #staticStep:ints #mapping?:array {scf.forall.in_parallel}",
            parse_forall,
            print_forall,
        )
        .check(check_forall),
        row("scf.forall.in_parallel", "{-} in:scf.forall", "region attrs").infer(ensure_block).check(check_in_parallel),
        custom("scf.execute_region", "-> results* #no_inline:unit {+}", parse_execute, |printer, op| {
            printer.arrow_types(op.results).text(if op.attr("no_inline").is_some() { " no_inline" } else { "" });
            printer.body(op, 0, None).attrs(op, &["no_inline"]);
            Some(())
        })
        .check(no_arguments),
        custom("scf.index_switch", "value:index -> results* #cases:ints {scf.yield} {scf.yield} ...", parse_switch, print_switch).check(|op| {
            let mut cases = op.ints("cases").to_vec();
            ensure!(cases.len() + 1 == op.regions().len(), "needs one region for each case");
            cases.sort_unstable();
            ensure!(cases.windows(2).all(|pair| pair[0] != pair[1]), "has a case twice");
            no_arguments(op)
        }),
    ]
}

pub(super) fn no_arguments(op: Op) -> Checked {
    ensure!((0..op.regions().len()).all(|region| op.arguments(region).is_empty()), "cannot have block arguments");
    Ok(())
}

/// Parses an optional `keyword(%argument = %init) -> (types)`.
pub(super) fn parse_iter_args<'t>(
    parser: &mut Parser<'t>,
    state: &mut OpState,
    keyword: &str,
    arguments: &mut Arguments<'t>,
) -> Parsed {
    if parser.eat(keyword) {
        let (names, inits) = parser.assignments()?;
        let types = parser.arrow_types()?;
        parser.add_typed(state, &inits, &types)?;
        state.results.extend_from_slice(&types);
        arguments.extend(names.into_iter().zip(types));
    }
    Ok(())
}

pub(super) fn print_iter_args(printer: &mut Printer, op: Op, keyword: &str, inits: &[ValueId]) {
    if !inits.is_empty() {
        let arguments = op.arguments(0);
        printer.text(keyword).assignments(&arguments[arguments.len() - inits.len()..], inits).arrow_types(op.results);
    }
}

fn parse_for(parser: &mut Parser, state: &mut OpState) -> Parsed {
    if parser.eat("unsigned") {
        state.set("unsignedCmp", Attr::Unit);
    }
    let mut arguments = Arguments::from_slice(&[(parser.definition()?, Type::Index)]);
    parser.skip_location()?;
    let mut bounds = Uses::new();
    for token in ["=", "to", "step"] {
        parser.expect(token)?;
        bounds.push(parser.operand()?);
    }
    parse_iter_args(parser, state, "iter_args", &mut arguments)?;
    if parser.eat(":") {
        arguments[0].1 = parser.ty()?;
    }
    parser.add(state, &bounds, arguments[0].1)?;
    state.operands.rotate_right(3);
    parser.add_region(state, &arguments, TERMINATOR)?;
    parser.attrs(state)
}

fn print_for(printer: &mut Printer, op: Op) -> Option<()> {
    printer.text(if op.attr("unsignedCmp").is_some() { " unsigned " } else { " " }).value(op.arguments(0)[0]);
    for (token, &bound) in [" = ", " to ", " step "].into_iter().zip(op.operands) {
        printer.text(token).value(bound);
    }
    print_iter_args(printer, op, " iter_args", &op.operands[3..]);
    if op.operand(0) != Type::Index {
        printer.text(" : ").ty(op.operand(0));
    }
    printer.body(op, 0, TERMINATOR).attrs(op, &["unsignedCmp"]);
    Some(())
}

fn parse_if(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let condition = parser.operand()?;
    parser.add(state, &[condition], Type::I1)?;
    parse_branches(parser, state, TERMINATOR)
}

/// Parses the result types and the regions that follow the condition of an `if`.
pub(super) fn parse_branches(parser: &mut Parser, state: &mut OpState, terminator: Option<OpKind>) -> Parsed {
    state.results.extend(parser.arrow_types()?);
    parser.add_region(state, &[], terminator)?;
    match parser.eat("else") {
        true => parser.add_region(state, &[], terminator)?,
        false => state.regions.push(parser.module.new_region()),
    }
    parser.attrs(state)
}

pub(super) fn print_branches(printer: &mut Printer, op: Op, terminator: Option<OpKind>, elided: &[&str]) -> Option<()> {
    printer.arrow_types(op.results).body(op, 0, terminator);
    if op.entry(1).is_some() {
        printer.text(" else").body(op, 1, terminator);
    }
    printer.attrs(op, elided);
    Some(())
}

pub(super) fn check_branches(op: Op) -> Checked {
    ensure!(op.results.is_empty() || op.entry(1).is_some(), "has results, so it needs an `else`");
    no_arguments(op)
}

fn parse_while(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let (names, inits) = if parser.at("(") { parser.assignments()? } else { Default::default() };
    parser.expect(":")?;
    let (inputs, results) = parser.function_type()?;
    parser.add_typed(state, &inits, &inputs)?;
    state.results.extend(results);
    parser.add_region(state, &names.into_iter().zip(inputs).collect::<Arguments>(), None)?;
    parser.expect("do")?;
    parser.add_region(state, &[], None)?;
    parser.keyword_attrs(state)
}

fn print_while(printer: &mut Printer, op: Op) -> Option<()> {
    if !op.operands.is_empty() {
        printer.text(" ").assignments(op.arguments(0), op.operands);
    }
    printer.text(" : ").function_type(op.operands, op.results).body(op, 0, None);
    printer.text(" do ").region(op.regions()[1], false, None).attrs_after(" attributes ", op, &[]);
    Some(())
}

/// Parses `= (lower) to (upper) step (steps)`, where each list has `count` values.
pub(super) fn parse_ranges(parser: &mut Parser, state: &mut OpState, count: usize, ty: Type) -> Parsed {
    for token in ["=", "to", "step"] {
        if token == "step" && state.kind == OpKind::OmpLoopNest && parser.eat("inclusive") {
            state.set("loop_inclusive", Attr::Unit);
        }
        parser.expect(token)?;
        let operands = parser.operands_in("(", ")")?;
        parser.add_typed(state, &operands, &vec![ty; count])?;
    }
    Ok(())
}

fn parse_parallel(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let arguments = parser.induction_variables()?;
    parse_ranges(parser, state, arguments.len(), Type::Index)?;
    let inits = if parser.eat("init") { parser.operands_in("(", ")")? } else { Uses::new() };
    let types = parser.arrow_types()?;
    parser.add_typed(state, &inits, &types)?;
    state.results.extend(types);
    state.set_segments(&[arguments.len(), arguments.len(), arguments.len(), inits.len()]);
    parser.add_region(state, &arguments, Some(OpKind::ScfReduce))?;
    parser.attrs(state)
}

fn print_parallel(printer: &mut Printer, op: Op) -> Option<()> {
    printer.text(" (").values(op.arguments(0));
    for (group, token) in [") = (", ") to (", ") step (", ") init ("].into_iter().enumerate() {
        if !op.segment(group).is_empty() {
            printer.text(token).values(op.segment(group));
        }
    }
    printer.text(")").arrow_types(op.results).body(op, 0, Some(OpKind::ScfReduce)).attrs(op, &[]);
    Some(())
}

fn check_parallel(op: Op) -> Checked {
    let steps = op.segment(2);
    let fits = !steps.is_empty() && op.segment(0).len() == steps.len() && op.segment(1).len() == steps.len();
    ensure!(fits, "needs two bounds and a step for each of at least one dimension");
    ensure!(steps.iter().all(|&step| op.module.constant_int(step).is_none_or(|step| step > 0)), "needs positive steps");
    op.expect_types("arguments", op.arguments(0), indices(steps.len()))?;
    op.expect_types("initial values", op.segment(3), op.types(op.results))
}

fn parse_reduce(parser: &mut Parser, state: &mut OpState) -> Parsed {
    if parser.eat("(") {
        parser.typed_operands(state)?;
        parser.expect(")")?;
        parser.commas(|parser| parser.add_region(state, &[], None))?;
    }
    parser.attrs(state)
}

fn print_reduce(printer: &mut Printer, op: Op) -> Option<()> {
    if op.operands.is_empty() {
        // A dictionary here would be read as a region.
        return op.attrs().is_empty().then_some(());
    }
    printer.text("(").typed_values(op.operands).text(") ");
    printer.list(op.regions(), |printer, &region| printer.region(region, false, None)).attrs(op, &[]);
    Some(())
}

fn parse_forall(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let mut arguments = parser.induction_variables()?;
    let (normalised, mut sizes) = (parser.at("in"), Vec::new());
    for (name, (token, implied)) in FORALL_LISTS.into_iter().zip([("=", Some(0)), ("to", None), ("step", Some(1))]) {
        let (literals, values) = match implied.filter(|_| normalised) {
            Some(value) => (Attr::i64_array(&vec![value; arguments.len()]), Uses::new()),
            None => parser.expect(if normalised { "in" } else { token }).and_then(|()| parser.mixed_list("(", ")"))?,
        };
        state.set(name, literals);
        parser.add(state, &values, Type::Index)?;
        sizes.push(values.len());
    }
    parse_iter_args(parser, state, "shared_outs", &mut arguments)?;
    sizes.push(state.results.len());
    state.set_segments(&sizes);
    parser.add_region(state, &arguments, Some(OpKind::ScfForallInParallel))?;
    parser.attrs(state)
}

fn print_forall(printer: &mut Printer, op: Op) -> Option<()> {
    let (view, module) = (ScfForall(op.id), op.module);
    let (lower, upper, steps) = (view.lower_bounds(module), view.upper_bounds(module), view.steps(module));
    printer.text(" (").values(view.ivs(module));
    match lower.iter().all(|&bound| bound == Mixed::Static(0)) && steps.iter().all(|&step| step == Mixed::Static(1)) {
        true => printer.text(") in (").mixed_list(&upper),
        false => printer
            .text(") = (")
            .mixed_list(&lower)
            .text(") to (")
            .mixed_list(&upper)
            .text(") step (")
            .mixed_list(&steps),
    };
    print_iter_args(printer.text(")"), op, " shared_outs", view.outputs(module));
    printer.body(op, 0, Some(OpKind::ScfForallInParallel)).attrs(op, &FORALL_LISTS);
    Some(())
}

fn check_forall(op: Op) -> Checked {
    let rank = op.ints("staticUpperBound").len();
    for (group, name) in FORALL_LISTS.into_iter().enumerate() {
        ensure!(mixed(op, name, op.segment(group))?.len() == rank, "needs two bounds and a step for each dimension");
    }
    let is_mask = |attr: &&Attr| matches!(attr, Attr::Opaque(text) if text.starts_with("#gpu.mask"));
    let mapped = op.array("mapping").iter().filter(|attr| !is_mask(attr)).count();
    ensure!(mapped == 0 || mapped == rank, "needs a mapping for each dimension");
    op.expect_types("shared outputs", op.segment(3), op.types(op.results))?;
    op.expect_types("arguments", op.arguments(0), indices(rank).chain(op.types(op.results)))
}

fn check_in_parallel(op: Op) -> Checked {
    let (module, shared) = (op.module, op.parent().map_or(&[][..], |forall| forall.arguments(0)));
    for inner in module.ops(module.body(op.id)).filter(|&inner| super::of(module.kind(inner)).is_some()) {
        let destination =
            module.operands(inner).get(1).filter(|_| module.kind(inner) == OpKind::TensorParallelInsertSlice);
        ensure!(
            destination.is_some_and(|value| shared.contains(value)),
            "can only insert into the loop's `shared_outs`"
        );
    }
    no_arguments(op)
}

fn parse_execute(parser: &mut Parser, state: &mut OpState) -> Parsed {
    state.results.extend(parser.arrow_types()?);
    if parser.eat("no_inline") {
        state.set("no_inline", Attr::Unit);
    }
    parser.add_region(state, &[], None)?;
    parser.attrs(state)
}

fn parse_switch(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let (value, mut cases) = (parser.operand()?, Vec::new());
    parser.add(state, &[value], Type::Index)?;
    parser.attrs(state)?;
    if parser.eat("->") {
        state.results.extend(parser.types()?);
    }
    while parser.eat("case") {
        cases.push(parser.integer()?);
        parser.add_region(state, &[], TERMINATOR)?;
    }
    state.set("cases", Attr::i64_array(&cases));
    parser.expect("default")?;
    parser.add_region(state, &[], TERMINATOR)?;
    state.regions.rotate_right(1);
    Ok(())
}

fn print_switch(printer: &mut Printer, op: Op) -> Option<()> {
    printer.text(" ").values(op.operands).attrs(op, &["cases"]);
    printer.text(if op.results.is_empty() { "" } else { " -> " }).types(op.results);
    for (position, &case) in op.ints("cases").iter().enumerate() {
        printer.newline().text("case ").int(case).body(op, position + 1, None);
    }
    printer.newline().text("default").body(op, 0, None);
    Some(())
}
