//! The `llvm` ops that make constants, and that build or rearrange vectors, structs and arrays.

use super::{lanes, without_syntax};
use crate::ops::{Checked, Op, Row, custom, row};
use crate::text::parser::{Parsed, Parser};
use crate::{Attr, Module, OpState, Type, VectorType};

pub(super) fn rows() -> Vec<Row> {
    vec![
        row("llvm.mlir.undef llvm.mlir.poison llvm.mlir.zero", "-> result", "attrs : !result"),
        row("llvm.mlir.constant", "-> result #value:any", "( #value ) attrs : !result"),
        row("llvm.bitcast", "a -> result", "%a attrs : !a to !result").check(|op| {
            let [from, to] = [op.operand(0), op.result(0)];
            let is_pointer = |ty: Type| matches!(ty.element(), Type::Pointer(_));
            ensure!(is_pointer(from) == is_pointer(to), "cannot cast between a pointer and a number");
            Ok(())
        }),
        row(
            "llvm.extractvalue",
            "container:aggregate -> result #position:ints",
            "%container #position attrs : !container",
        )
        .infer(|module, state| {
            let member = module.type_of(*state.operands.first()?).member_at(state.get("position")?.as_int_array()?)?;
            state.results.is_empty().then(|| state.results.push(member.0))
        })
        .check(|op| check_member(op, op.result(0))),
        custom(
            "llvm.insertvalue",
            "container:aggregate value -> result=container #position:ints",
            parse_insert_value,
            |printer, op| {
                printer.text(" ").value(op.operands[1]).text(", ").value(op.operands[0]).text("[");
                printer.list(op.ints("position").iter().copied(), |printer, at| printer.int(at)).text("]");
                printer.attrs(op, &["position"]).text(" : ").ty(op.operand(0));
                Some(())
            },
        )
        .check(|op| check_member(op, op.operand(1))),
        row(
            "llvm.extractelement",
            "a:vector position:counter -> result=element.a",
            "%a [ %position : !position ] attrs : !a",
        )
        .check(check_vector),
        row(
            "llvm.insertelement",
            "a:vector value=element.a position:counter -> result=a",
            "%value , %a [ %position : !position ] attrs : !a",
        )
        .check(check_vector),
        row("llvm.shufflevector", "a:vector b=a -> result:vector #mask:ints32", "%a , %b #mask attrs : !a")
            .infer(infer_shuffle)
            .check(|op| {
                check_vector(op)?;
                check_result(op, op.ints("mask").len() as i64)
            }),
        row("llvm.intr.stepvector", "-> result:int", "attrs : !result").check(|op| lanes(op.result(0)).map(drop)),
        row(
            "llvm.intr.get.active.lane.mask",
            "base:counter end=base -> result:mask",
            "%base , %end attrs : !base , !end to !result",
        )
        .check(|op| lanes(op.result(0)).map(drop)),
        without_syntax("llvm.intr.vector.interleave2", "a:vector b=a -> result:vector")
            .check(|op| check_result(op, lanes(op.operand(0))?.saturating_mul(2))),
        without_syntax("llvm.intr.vector.deinterleave2", "a:vector -> result:aggregate").check(|op| {
            ensure!(lanes(op.operand(0))? % 2 == 0, "needs an even number of lanes");
            let half = op.operand(0).with_shape(&[lanes(op.operand(0))? / 2]);
            op.expect_types("results", op.results, [Type::structure(&[half; 2])].into_iter())
        }),
        row("llvm.intr.vector.extract", "a:vector -> result:vector #pos:i64", "%a [ #pos ] attrs : !result from !a")
            .check(|op| check_part(op, op.result(0))),
        row(
            "llvm.intr.vector.insert",
            "a:vector part:vector -> result=a #pos:i64",
            "%part , %a [ #pos ] attrs : !part into !a",
        )
        .check(|op| check_part(op, op.operand(1))),
        row(
            "llvm.intr.matrix.multiply",
            "a:vector b:vector -> result:vector #lhs_rows:i32 #lhs_columns:i32 #rhs_columns:i32",
            "%a , %b attrs : !function",
        )
        .check(|op| {
            let [rows, inner, columns] = ["lhs_rows", "lhs_columns", "rhs_columns"].map(|name| op.int(name));
            check_matrix(op.operand(0), rows, inner).and(check_matrix(op.operand(1), inner, columns))?;
            ensure!(op.operand(0).element() == op.operand(1).element(), "needs one element type");
            check_result(op, rows * columns)
        }),
        row("llvm.intr.matrix.transpose", "a:vector -> result=a #rows:i32 #columns:i32", "%a attrs : !a into !result")
            .check(|op| check_matrix(op.operand(0), op.int("rows"), op.int("columns"))),
    ]
}

fn parse_insert_value(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let value = parser.operand()?;
    parser.expect(",")?;
    let (container, start, position) = (parser.operand()?, parser.cursor.position, parser.integer_list()?);
    parser.attrs(state)?;
    parser.expect(":")?;
    let ty = parser.ty()?;
    let Some((member, _)) = ty.member_at(&position) else {
        return parser.fail_at(start, format_args!("{ty} has no member at this position"));
    };
    state.set("position", Attr::i64_array(&position));
    state.results.push(ty);
    parser.add_typed(state, &[container, value], &[ty, member])
}

fn check_member(op: Op, ty: Type) -> Checked {
    let member = op.operand(0).member_at(op.ints("position")).map(|(member, _)| member);
    ensure!(member == Some(ty), "has no member of type {ty} at its position");
    Ok(())
}

fn check_vector(op: Op) -> Checked {
    lanes(op.operand(0)).map(drop)
}

/// Checks that the result has `count` lanes like those of the first operand.
fn check_result(op: Op, count: i64) -> Checked {
    ensure!(lanes(op.result(0))? == count, "needs a result of {count} lanes");
    ensure!(op.result(0).element() == op.operand(0).element(), "needs one element type");
    Ok(())
}

fn infer_shuffle(module: &mut Module, state: &mut OpState) -> Option<()> {
    let source = module.type_of(*state.operands.first()?).as_vector()?;
    let count = Some(state.get("mask")?.as_int_array()?.len() as i64).filter(|&count| count > 0)?;
    state.results.is_empty().then(|| state.results.push(VectorType { shape: vec![count], ..source.clone() }.into()))
}

fn check_part(op: Op, part: Type) -> Checked {
    check_vector(op)?;
    ensure!(op.int("pos") >= 0 && op.int("pos") % lanes(part)? == 0, "needs a multiple of its part's length");
    ensure!(part.element() == op.operand(0).element(), "needs one element type");
    Ok(())
}

fn check_matrix(ty: Type, rows: i64, columns: i64) -> Checked {
    ensure!(rows > 0 && lanes(ty)? == rows * columns, "cannot read {ty} as {rows} rows of {columns} columns");
    Ok(())
}
