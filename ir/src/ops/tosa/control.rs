//! Syntax and verifier rules for `tosa.cond_if`, `tosa.while_loop` and `tosa.yield`.

use crate::ops::shapes::{compatible_shapes, same_element};
use crate::ops::{Checked, Op, Row, custom};
use crate::text::parser::{Arguments, Parsed, Parser};
use crate::text::printer::Printer;
use crate::{OpKind, OpState, Type, ValueId};

pub(super) fn rows() -> [Row; 3] {
    [
        custom("tosa.cond_if", "condition inputs* -> results* {tosa.yield} {tosa.yield}", parse_if, print_if)
            .check(check_if),
        custom("tosa.while_loop", "inputs* -> results* {tosa.yield} {tosa.yield}", parse_while, print_while)
            .check(check_while),
        custom("tosa.yield", "values*", parse_yield, print_yield),
    ]
}

/// MLIR 19 gives neither inputs nor the type of the condition.
fn parse_if(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let condition = parser.operand()?;
    // MLIR 22 ignores the names in these assignments, and each block declares its arguments again.
    let inputs = if parser.at("(") { parser.assignments()?.1 } else { Default::default() };
    let ty = if parser.eat(":") { parser.ty()? } else { Type::tensor(&[], Type::I1) };
    parser.add(state, &[condition], ty)?;
    let types = if parser.at("(") { parser.result_types()? } else { Default::default() };
    parser.add_typed(state, &inputs, &types)?;
    state.results.extend(parser.arrow_types()?);
    parser.add_region(state, &[], Some(OpKind::TosaYield))?;
    parser.expect("else")?;
    parser.add_region(state, &[], Some(OpKind::TosaYield))?;
    parser.attrs(state)
}

fn print_if(printer: &mut Printer, op: Op) -> Option<()> {
    let (condition, inputs) = op.operands.split_at(1);
    printer.text(" ").values(condition);
    if inputs.is_empty() {
        printer.text(" : ").types(condition);
    } else {
        printer.text(" ").assignments(op.arguments(0), inputs);
        printer.text(" : ").types(condition).text(" (").types(inputs).text(")");
    }
    printer.text(" -> (").types(op.results).text(") ").region(op.regions()[0], false, None);
    printer.text(" else ").region(op.regions()[1], false, None).attrs(op, &[]);
    Some(())
}

fn parse_while(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let (names, inputs) = if parser.at("(") { parser.assignments()? } else { Default::default() };
    parser.expect(":")?;
    let (types, results) = parser.function_type()?;
    parser.add_typed(state, &inputs, &types)?;
    state.results.extend(results);
    parser.add_region(state, &names.into_iter().zip(types).collect::<Arguments>(), None)?;
    parser.expect("do")?;
    parser.add_region(state, &[], None)?;
    parser.keyword_attrs(state)
}

fn print_while(printer: &mut Printer, op: Op) -> Option<()> {
    // Custom form gives the arguments of the condition the types of the inputs.
    op.types(op.operands).eq(op.types(op.arguments(0))).then_some(())?;
    if !op.operands.is_empty() {
        printer.text(" ").assignments(op.arguments(0), op.operands);
    }
    printer.text(" : ").function_type(op.operands, op.results).body(op, 0, None);
    printer.text(" do ").region(op.regions()[1], false, None).attrs_after(" attributes ", op, &[]);
    Some(())
}

/// Upstream prints the colon even if there are no operands.
fn parse_yield(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let values = parser.operands()?;
    parser.attrs(state)?;
    parser.expect(":")?;
    let types = if values.is_empty() { Default::default() } else { parser.types()? };
    parser.add_typed(state, &values, &types)
}

fn print_yield(printer: &mut Printer, op: Op) -> Option<()> {
    op.operands.first()?;
    printer.text(" ").values(op.operands).attrs(op, &[]).text(" : ").types(op.operands);
    Some(())
}

/// Checks that the tensors `from` can become `to`, which the message calls `what`.
fn check_passed(op: Op, from: &[ValueId], to: &[ValueId], what: &str) -> Checked {
    ensure!(from.len() == to.len(), "passes {} values to {} {what}", from.len(), to.len());
    for (from, to) in op.module.types_of(from).into_iter().zip(op.module.types_of(to)) {
        ensure!(from.as_tensor().and(to.as_tensor()).is_some(), "needs tensors, not {from} and {to}");
        same_element(from, to).and_then(|()| compatible_shapes(from, to))?;
    }
    Ok(())
}

fn yielded(op: Op<'_>, region: usize) -> &[ValueId] {
    op.terminator(region).map_or(&[], |terminator| terminator.operands)
}

fn check_condition(op: Op, condition: &[ValueId]) -> Checked {
    let is_boolean = |ty: Type| ty.as_tensor().is_some() && ty.element() == Type::I1;
    let fits = matches!(*op.module.types_of(condition), [ty] if is_boolean(ty));
    ensure!(fits, "needs one tensor of i1 as its condition");
    Ok(())
}

fn check_if(op: Op) -> Checked {
    let (condition, inputs) = op.operands.split_at(1);
    check_condition(op, condition)?;
    (0..2).try_for_each(|region| {
        check_passed(op, inputs, op.arguments(region), "block arguments")?;
        check_passed(op, yielded(op, region), op.results, "results")
    })
}

fn check_while(op: Op) -> Checked {
    check_condition(op, yielded(op, 0))?;
    check_passed(op, op.operands, op.results, "results")?;
    check_passed(op, yielded(op, 1), op.results, "results")?;
    (0..2).try_for_each(|region| check_passed(op, op.operands, op.arguments(region), "block arguments"))
}
