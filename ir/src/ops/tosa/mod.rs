//! Syntax and verifier rules for the `tosa` dialect.

use super::{Checked, Op, Row, custom, family};
use crate::dialect::tosa::TosaReduce;
use crate::text::parser::{Parsed, Parser};
use crate::text::printer::Printer;
use crate::{Attr, OpState};

pub(super) fn rows() -> Vec<Row> {
    vec![
        custom(
            "tosa.reduce_min tosa.reduce_max",
            "input -> result #axis:i32 #nan_mode:angled/tosa.nan_mode=PROPAGATE",
            parse_tosa,
            print_tosa,
        )
        .check(check_tosa),
        custom(family(TosaReduce::ALL), "input -> result #axis:i32", parse_tosa, print_tosa).check(check_tosa),
    ]
}

/// `nan_mode` may be a bare keyword in the dictionary.
fn parse_tosa(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let input = parser.operands()?;
    parser.expect("{")?;
    parser.list_until("}", |parser| {
        let name = crate::intern(parser.word()?);
        let value = match parser.eat("=") {
            true => match ["PROPAGATE", "IGNORE"].into_iter().find(|mode| parser.eat(mode)) {
                Some(mode) => Attr::Enum("tosa.nan_mode", mode),
                None => parser.attr()?,
            },
            false => Attr::Unit,
        };
        state.set(name, value);
        Ok(())
    })?;
    parser.expect(":")?;
    let (inputs, results) = parser.function_type()?;
    state.results.extend(results);
    parser.add_typed(state, &input, &inputs)
}

fn print_tosa(printer: &mut Printer, op: Op) -> Option<()> {
    op.attrs().iter().all(|attr| attr.name == "axis" || attr.value.as_keyword() == Some("PROPAGATE")).then_some(())?;
    printer.text(" ").values(op.operands).attrs(op, &["nan_mode"]).text(" : ").function_type(op.operands, op.results);
    Some(())
}

fn check_tosa(op: Op) -> Checked {
    let (input, result, axis) = (op.operand(0), op.result(0), op.int("axis"));
    ensure!(input.as_tensor().and(result.as_tensor()).is_some(), "needs tensors");
    let (Some(before), Some(after)) = (input.shape(), result.shape()) else { return Ok(()) };
    ensure!((0..before.len().max(1) as i64).contains(&axis), "has no axis {axis}");
    let reduced: Vec<i64> =
        before.iter().zip(0..).map(|(&size, dimension)| if dimension == axis { 1 } else { size }).collect();
    ensure!(super::shapes::all_may_equal(&reduced, after), "cannot reduce {input} to {result}");
    Ok(())
}
