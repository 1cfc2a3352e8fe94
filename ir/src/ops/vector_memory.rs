//! Syntax and verifier rules of the `vector` ops that access memrefs and tensors.

use super::arith::CAST;
use super::shapes::{check_indices, one_per_dimension, same_element, sizes};
use super::{Checked, Op, Row, custom, row};
use crate::text::parser::{Parsed, Parser, Uses};
use crate::text::printer::Printer;
use crate::{AffineExpr, AffineMap, Attr, Module, OpKind, OpState, Type};

pub(super) fn rows() -> Vec<Row> {
    vec![
        row(
            "vector.load",
            "base:memref indices*:index -> result:vector #nontemporal:i1~0 #alignment?:i64",
            "%base [ %indices ] attrs : !base , !result",
        )
        .check(|op| check_indices(op, 0).and(same_element_or_vector(op.operand(0), op.result(0)))),
        row(
            "vector.store",
            "value:vector base:memref indices*:index #nontemporal:i1~0 #alignment?:i64",
            "%value , %base [ %indices ] attrs : !base , !value",
        )
        .check(|op| check_indices(op, 1).and(same_element_or_vector(op.operand(1), op.operand(0)))),
        row(
            "vector.maskedload vector.expandload",
            "base:memref indices*:index mask:mask value:vector -> result=value #alignment?:i64",
            "%base [ %indices ] , %mask , %value attrs : !base , !mask , !value into !result",
        )
        .check(|op| check_masked(op, 2)),
        row(
            "vector.maskedstore vector.compressstore",
            "base:memref indices*:index mask:mask value:vector #alignment?:i64",
            "%base [ %indices ] , %mask , %value attrs : !base , !mask , !value",
        )
        .check(|op| check_masked(op, 2)),
        row(
            "vector.gather",
            "base:ranked indices*:index offsets:vector mask:mask value:vector -> result=value #alignment?:i64",
            "%base [ %indices ] _ [ %offsets ] , %mask , %value attrs : !base , !offsets , !mask , !value into !result",
        )
        .check(|op| check_masked(op, 3)),
        row(
            "vector.scatter",
            "base:ranked indices*:index offsets:vector mask:mask value:vector -> result?=base #alignment?:i64",
            "%base [ %indices ] _ [ %offsets ] , %mask , %value attrs : !base , !offsets , !mask , !value { -> !result }",
        )
        .check(|op| check_masked(op, 3)),
        custom(
            "vector.transfer_read",
            "base:ranked indices*:index padding=element.base mask?:mask -> result:vector #permutation_map:map #in_bounds:array",
            parse_transfer,
            print_transfer,
        )
        .infer(infer_transfer)
        .check(|op| check_transfer(op, 0, op.result(0))),
        custom(
            "vector.transfer_write",
            "value:vector base:ranked indices*:index mask?:mask -> result?=base #permutation_map:map #in_bounds:array",
            parse_transfer,
            print_transfer,
        )
        .infer(infer_transfer)
        .check(|op| {
            ensure!(op.results.is_empty() == op.operand(1).as_memref().is_some(), "has a result if and only if it writes a tensor");
            check_transfer(op, 1, op.operand(0))
        }),
        row("vector.type_cast", "source:memref -> result:memref", CAST),
    ]
}

fn same_element_or_vector(base: Type, vector: Type) -> Checked {
    if base.element() == vector { Ok(()) } else { same_element(base, vector) }
}

/// Checks an op whose base and indices are followed by `count` vectors of one shape. The last of them holds the data.
fn check_masked(op: Op, count: usize) -> Checked {
    let (leading, vectors) = op.operands.split_at(op.operands.len() - count);
    let (first, data) = (op.module.type_of(vectors[0]), op.module.type_of(vectors[count - 1]));
    ensure!(op.types(vectors).all(|ty| sizes(ty) == sizes(data)), "needs vectors of one shape");
    ensure!(first.element().int_width().is_some(), "needs integer offsets");
    one_per_dimension(op.operand(0), leading.len() - 1, "indices").and(same_element(op.operand(0), data))
}

/// The default `permutation_map` of a transfer, which maps the vector onto the innermost dimensions.
fn minor_identity(base: Type, vector: Type) -> Option<AffineMap> {
    let rank = base.rank()? as u32;
    if rank == 0 && sizes(vector) == [1] {
        return Some(AffineMap::constant(0));
    }
    let spanned = sizes(vector).len().checked_sub(sizes(base.element()).len())? as u32;
    Some(AffineMap::new(rank, 0, (rank.checked_sub(spanned)?..rank).map(AffineExpr::Dim)))
}

fn infer_transfer(module: &mut Module, state: &mut OpState) -> Option<()> {
    let operand = |position: usize| state.operands.get(position).map(|&value| module.type_of(value));
    let (base, vector) = match state.kind {
        OpKind::VectorTransferRead => (operand(0)?, *state.results.first()?),
        _ => (operand(1)?, operand(0)?),
    };
    if state.get("permutation_map").is_none() {
        state.set("permutation_map", Attr::Map(minor_identity(base, vector)?));
    }
    let count = state.get("permutation_map")?.as_map()?.results.len();
    state.get("in_bounds").is_none().then(|| state.set("in_bounds", Attr::array(vec![Attr::bool(false); count])))
}

fn parse_transfer(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let (leading, indices) = (parser.operands()?, parser.operands_in("[", "]")?);
    let mut mask = if parser.eat(",") { parser.operands()? } else { Uses::new() };
    parser.attrs(state)?;
    parser.expect(":")?;
    let types = parser.types()?;
    let &[first, second] = &*types else { return parser.fail_at(parser.cursor.end, "expected two types") };
    let (reads, count) = (state.kind == OpKind::VectorTransferRead, indices.len());
    parser.add_typed(state, &leading, if reads { &types[..1] } else { &types })?;
    parser.add(state, &indices, Type::Index)?;
    if reads && !mask.is_empty() {
        parser.add(state, &[mask.remove(0)], first.element())?;
    }
    state.results.extend((reads || second.as_tensor().is_some()).then_some(second));
    state.set_segments(&if reads { [1, count, 1, mask.len()] } else { [1, 1, count, mask.len()] });
    let vector = if reads { second } else { first };
    let ty = mask.first().and_then(|&mask| parser.known_type(mask)).unwrap_or(vector.with_element(Type::I1));
    parser.add(state, &mask, ty)
}

fn print_transfer(printer: &mut Printer, op: Op) -> Option<()> {
    let base = usize::from(op.kind() == OpKind::VectorTransferWrite);
    let types = [op.operands[0], if base == 0 { op.results[0] } else { op.operands[1] }];
    let (leading, rest) = op.operands.split_at(base + 1);
    let (indices, rest) = rest.split_at(op.segment(base + 1).len());
    printer
        .text(" ")
        .values(leading)
        .text("[")
        .values(indices)
        .text(if rest.is_empty() { "]" } else { "], " })
        .values(rest);
    let identity = minor_identity(op.operand(base), op.module.type_of(types[1 - base]));
    printer.attrs_unless(" ", op.attrs(), |attr| match attr.name {
        "permutation_map" => attr.value.as_map() == identity.as_ref(),
        "in_bounds" => op.array("in_bounds").iter().all(|flag| *flag == Attr::bool(false)),
        name => name == super::SEGMENTS,
    });
    printer.text(" : ").types(&types);
    Some(())
}

fn check_transfer(op: Op, position: usize, vector: Type) -> Checked {
    let (base, map, flags) = (op.operand(position), op.map("permutation_map"), op.array("in_bounds"));
    one_per_dimension(base, op.segment(position + 1).len(), "indices")?;
    let fits = base.rank() == Some(map.dims as usize) && map.symbols == 0;
    ensure!(
        fits && map.results.len() + sizes(base.element()).len() == sizes(vector).len(),
        "needs a map from {base} to {vector}"
    );
    ensure!(
        flags.len() == map.results.len() && flags.iter().all(|flag| flag.ty() == Some(Type::I1)),
        "needs one `in_bounds` for each dimension"
    );
    // The mask's dimensions are in the order of the source's, and a broadcast dimension has none.
    let mut spanned = Vec::new();
    for (expr, &size) in map.results.iter().zip(sizes(vector)) {
        match *expr {
            AffineExpr::Const(0) if position == 0 => {}
            AffineExpr::Dim(dim) if dim < map.dims && spanned.iter().all(|&(other, _)| other != dim) => {
                spanned.push((dim, size))
            }
            _ => return Err(format!("needs a projected permutation, not {map}")),
        }
    }
    spanned.sort_unstable();
    let fits = |mask: Type| {
        sizes(mask).iter().eq(spanned.iter().map(|(_, size)| size)) || spanned.is_empty() && sizes(mask) == [1]
    };
    ensure!(op.types(op.segment(3)).all(fits), "has a mask of the wrong shape");
    Ok(())
}
