//! Syntax and verifier rules of the `gpu` ops whose values are spread over the lanes of a warp.

use super::{Checked, Op, Row, custom, row};
use crate::dialect::gpu::{MatrixRole, MatrixType};
use crate::text::parser::{Parsed, Parser};
use crate::{Attr, Layout, OpKind, OpState, Type};

pub(super) fn rows() -> Vec<Row> {
    vec![
        custom(
            "gpu.warp_execute_on_lane_0",
            "lane:index arguments* -> results* #warp_size:i64 {gpu.yield}",
            parse_warp,
            |_, _| None,
        )
        .check(check_warp),
        row(
            "gpu.subgroup_mma_load_matrix",
            "memref indices*:index -> result #leadDimension:index #transpose:unit",
            "%memref [ %indices ] attrs : !memref -> !result",
        )
        .check(|op| check_access(op, op.result(0), 0)),
        row(
            "gpu.subgroup_mma_store_matrix",
            "matrix memref indices*:index #leadDimension:index #transpose:unit",
            "%matrix , %memref [ %indices ] attrs : !matrix , !memref",
        )
        .check(|op| {
            ensure!(matrix(op.operand(0))?.role == MatrixRole::C, "can store only a \"COp\" matrix");
            check_access(op, op.operand(0), 1)
        }),
        row(
            "gpu.subgroup_mma_compute",
            "a b c=result -> result #a_transpose:unit #b_transpose:unit",
            "%a , %b , %c attrs : !a , !b -> !result",
        )
        .check(check_product),
        row("gpu.subgroup_mma_constant_matrix", "value -> result", "%value attrs : !result")
            .check(|op| op.expect_types("operands", op.operands, [matrix(op.result(0))?.element].into_iter())),
        row(
            "gpu.subgroup_mma_elementwise",
            "values* -> result #opType:word/gpu.mma_element_wise",
            "#opType %values attrs : !function",
        )
        .check(|op| op.types(op.operands).chain([op.result(0)]).try_for_each(|ty| matrix(ty).map(drop))),
        row(
            "gpu.subgroup_mma_extract_thread_local",
            "matrix indices*:index -> result",
            "%matrix [ %indices ] attrs : !matrix -> !result",
        ),
        row(
            "gpu.subgroup_mma_insert_thread_local",
            "value matrix indices*:index -> result",
            "%value , %matrix [ %indices ] attrs : !value , !matrix -> !result",
        ),
    ]
}

fn parse_warp(parser: &mut Parser, state: &mut OpState) -> Parsed {
    parser.operands_in("(", ")").and_then(|lane| parser.add(state, &lane, Type::Index))?;
    parser.expect("[")?;
    state.set("warp_size", Attr::i64(parser.integer()?));
    parser.expect("]")?;
    if parser.eat("args") {
        parser.expect("(")?;
        parser.typed_operands(state)?;
        parser.expect(")")?;
    }
    state.results.extend(parser.arrow_types()?);
    parser.add_region(state, &[], Some(OpKind::GpuYield))?;
    parser.attrs(state)
}

fn check_warp(op: Op) -> Checked {
    let yielded = op.terminator(0).map_or(&[][..], |terminator| terminator.operands);
    ensure!(op.arguments(0).len() == op.operands.len() - 1, "needs a block argument for each of its `args`");
    ensure!(yielded.len() == op.results.len(), "must yield a value for each result");
    let whole = op.types(op.arguments(0)).chain(op.types(yielded));
    let parts = op.types(&op.operands[1..]).chain(op.types(op.results));
    let lanes = op.int("warp_size");
    for (whole, part) in whole.zip(parts).filter(|(whole, part)| whole != part) {
        ensure!(part_count(whole, part) == Some(lanes), "cannot distribute {whole} over {lanes} lanes as {part}");
    }
    Ok(())
}

/// How many vectors of type `part` tile one of type `whole`.
fn part_count(whole: Type, part: Type) -> Option<i64> {
    let (whole, part) = (whole.as_vector()?, part.as_vector()?);
    (whole.element == part.element && whole.shape.len() == part.shape.len()).then_some(())?;
    let mut sizes = whole.shape.iter().zip(&part.shape);
    sizes.try_fold(1i64, |count, (whole, part)| count.checked_mul(whole / part).filter(|_| whole % part == 0))
}

fn matrix(ty: Type) -> Result<MatrixType, String> {
    MatrixType::of(ty).ok_or_else(|| format!("needs a `!gpu.mma_matrix` in place of {ty}"))
}

/// Checks a load or store of a matrix of type `ty`, whose memref is the operand at `position`.
fn check_access(op: Op, ty: Type, position: usize) -> Checked {
    matrix(ty)?;
    let Some(memref) = op.operand(position).as_memref() else { return Err("needs a memref".into()) };
    let has_gaps =
        matches!(&memref.layout, Layout::Strided { strides, .. } if strides.last().is_some_and(|&it| it != 1));
    ensure!(!has_gaps, "needs a memref whose last stride is 1");
    Ok(())
}

fn check_product(op: Op) -> Checked {
    let [a, b, c] = [matrix(op.operand(0))?, matrix(op.operand(1))?, matrix(op.operand(2))?];
    ensure!(
        [a.role, b.role, c.role] == MatrixRole::ALL,
        "needs an \"AOp\", a \"BOp\" and a \"COp\" matrix, in that order"
    );
    ensure!(
        a.shape[1] == b.shape[0] && c.shape == [a.shape[0], b.shape[1]],
        "cannot multiply matrices of these shapes"
    );
    Ok(())
}
