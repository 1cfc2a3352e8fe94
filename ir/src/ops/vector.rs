//! Syntax and verifier rules of the `vector` dialect. Its loads, stores and transfers are in `vector_memory.rs`.

use super::arith::CAST;
use super::control::YIELD;
use super::gpu::check_combiner;
use super::linalg::{iteration_sizes, parse_traits, print_traits};
use super::shapes::{self, element_count, int_list, mixed, one_per_dimension, same_element, sizes};
use super::{Checked, Op, Row, custom, row};
use crate::text::parser::{Parsed, Parser};
use crate::text::printer::Printer;
use crate::{Builder, DYNAMIC, Module, OpKind, OpState, Point, Type, VectorType};

pub(super) fn rows() -> Vec<Row> {
    vec![
        row(
            "vector.print",
            "value? #punctuation:angled/vector.punctuation=newline #stringLiteral?:string",
            "{ %value : !value } { str #stringLiteral } { punctuation _ #punctuation } attrs",
        ),
        row("vector.broadcast", "source -> result:vector", CAST).check(|op| {
            let (from, to) = (sizes(op.operand(0)), sizes(op.result(0)));
            let fits = from.len() <= to.len() && from.iter().rev().zip(to.iter().rev()).all(|(from, to)| from == to || *from == 1);
            ensure!(fits, "cannot broadcast {} to {}", op.operand(0), op.result(0));
            expect_shape(op.operand(0), from, op.result(0))
        }),
        row("vector.splat", "value=element.result -> result:vector", "%value attrs : !result"),
        row("vector.extract", "source:vector position*:index -> result #static_position:ints", "%source [position#static_position attrs : !result from !source")
            .check(|op| check_position(op, 0, op.result(0))),
        row(
            "vector.insert",
            "value dest:vector position*:index -> result=dest #static_position:ints",
            "%value , %dest _ [position#static_position attrs : !value into !dest",
        )
        .check(|op| check_position(op, 1, op.operand(0))),
        row("vector.extractelement", "source:vector at?:counter -> result=element.source", "%source [ { %at : !at } ] attrs : !source")
            .check(|op| shapes::check_indices(op, 0)),
        row("vector.insertelement", "value=element.dest dest:vector at?:counter -> result=dest", "%value , %dest [ { %at : !at } ] attrs : !dest")
            .check(|op| shapes::check_indices(op, 1)),
        row("vector.extract_strided_slice", "source:vector -> result:vector #offsets:array #sizes:array #strides:array", CAST).check(|op| {
            let (offsets, lengths, whole) = (int_list(op, "offsets")?, int_list(op, "sizes")?, sizes(op.operand(0)));
            let rest = whole.get(lengths.len()..).ok_or("has too many sizes")?;
            check_strided(op, &offsets, &lengths, &whole[..lengths.len()], lengths.len())?;
            expect_shape(op.result(0), &[&lengths, rest].concat(), op.operand(0))
        }),
        row(
            "vector.insert_strided_slice",
            "value:vector dest:vector -> result=dest #offsets:array #strides:array",
            "%value , %dest attrs : !value into !dest",
        )
        .check(|op| {
            let (part, whole) = (sizes(op.operand(0)), sizes(op.operand(1)));
            let lengths = [&vec![1; whole.len().saturating_sub(part.len())], part].concat();
            check_strided(op, &int_list(op, "offsets")?, &lengths, whole, part.len()).and(same_element(op.operand(0), op.result(0)))
        }),
        row("vector.from_elements", "elements*=element.result -> result:vector", "%elements attrs : !result")
            .check(|op| check_count(op.result(0), op.operands.len() as i64)),
        row("vector.to_elements", "source:vector -> elements*=element.source", "%source attrs : !source")
            .infer(|module, state| {
                let source = module.type_of(*state.operands.first()?);
                let count = u16::try_from(element_count(source)?).ok()?;
                state.results.is_empty().then(|| state.results.resize(count.into(), source.element()))
            })
            .check(|op| check_count(op.operand(0), op.results.len() as i64)),
        row("vector.shape_cast", "source:vector -> result:vector", CAST)
            .check(|op| check_count(op.result(0), element_count(op.operand(0)).unwrap_or(0)).and(same_element(op.operand(0), op.result(0)))),
        row("vector.bitcast", "source:vector -> result:vector", CAST).check(|op| {
            let row_bits = |ty: Type| {
                let (last, outer) = sizes(ty).split_last().unwrap_or((&1, &[]));
                Some((i128::from(*last) * i128::from(ty.element().bit_width()?), outer))
            };
            let fits = row_bits(op.operand(0)).zip(row_bits(op.result(0))).is_none_or(|(from, to)| from == to);
            ensure!(fits && op.operand(0).rank() == op.result(0).rank(), "cannot cast {} to {}", op.operand(0), op.result(0));
            Ok(())
        }),
        row("vector.transpose", "source:vector -> result:vector #permutation:ints", "%source , #permutation attrs : !source to !result")
            .check(|op| shapes::check_transpose(op.operand(0), op.ints("permutation"), op.result(0))),
        row("vector.shuffle", "lhs:vector rhs:vector -> result:vector #mask:ints", "%lhs , %rhs #mask attrs : !lhs , !rhs")
            .infer(|module, state| {
                let (lhs, count) = (module.type_of(*state.operands.first()?), state.get("mask")?.as_int_array()?.len());
                let shape = [&[count as i64], sizes(lhs).get(1..).unwrap_or(&[])].concat();
                state.results.is_empty().then(|| state.results.push(Type::vector(&shape, lhs.element())))
            })
            .check(check_shuffle),
        row("vector.interleave", "lhs:vector rhs=lhs -> result:vector", "%lhs , %rhs attrs : !lhs -> !result")
            .check(|op| check_doubled(op.operand(0), op.result(0))),
        row("vector.deinterleave", "source:vector -> even:vector odd=even", "%source attrs : !source -> !even")
            .check(|op| check_doubled(op.result(0), op.operand(0))),
        row("vector.step", "-> result:vector", "attrs : !result").check(|op| {
            ensure!(op.result(0).rank() == Some(1) && op.result(0).element() == Type::Index, "gives a one-dimensional vector of indices");
            Ok(())
        }),
        row("vector.vscale", "-> result:index", "attrs"),
        row("vector.scalable.extract", "source:vector -> result:vector #pos:i64", "%source [ #pos ] attrs : !result from !source")
            .check(|op| check_subvector(op, op.result(0), op.operand(0))),
        row("vector.scalable.insert", "value:vector dest:vector -> result=dest #pos:i64", "%value , %dest [ #pos ] attrs : !value into !dest")
            .check(|op| check_subvector(op, op.operand(0), op.operand(1))),
        row("vector.fma", "lhs:vector rhs:float=lhs acc=lhs -> result=lhs", "%lhs , %rhs , %acc attrs : !lhs"),
        row("vector.outerproduct", "lhs:vector rhs acc?=result -> result:vector #kind:angled/vector.kind=add", "%lhs , %rhs { , %acc } attrs : !lhs , !rhs")
            .infer(infer_outer_product)
            .check(|op| {
                let (lhs, rhs) = (op.operand(0), op.operand(1));
                ensure!(lhs.rank() == Some(1) && rhs.rank().unwrap_or(1) == 1, "needs one-dimensional operands");
                expect_shape(rhs, sizes(rhs), lhs).and(expect_shape(op.result(0), &[sizes(lhs), sizes(rhs)].concat(), lhs))?;
                check_combiner(op, "kind", lhs)
            }),
        custom(
            "vector.contract",
            "lhs:vector rhs:vector acc -> result=acc #indexing_maps:array #iterator_types:array #kind:angled/vector.kind=add",
            parse_contract,
            |printer, op| {
                print_traits(printer, op, |_| true).text(" ").values(op.operands);
                printer.text(" : ").types(&op.operands[..2]).text(" into ").types(op.results);
                Some(())
            },
        )
        .check(|op| iteration_sizes(op, "vector.iterator_type").and(check_combiner(op, "kind", op.result(0)))),
        row(
            "vector.reduction",
            "source:vector acc?=result -> result=element.source #kind:angled/vector.kind #fastmath:angled/arith.fastmath~none",
            "_ #kind , %source { , %acc } { fastmath #fastmath } attrs : !source into !result",
        )
        .check(|op| {
            ensure!(sizes(op.operand(0)).len() <= 1, "needs a vector of at most one dimension");
            check_combiner(op, "kind", op.result(0))
        }),
        row(
            "vector.multi_reduction",
            "source:vector acc=result -> result #kind:angled/vector.kind #reduction_dims:ints",
            "_ #kind , %source , %acc attrs #reduction_dims : !source to !result",
        )
        .check(|op| expect_shape(op.result(0), &shapes::without(op.operand(0), op.ints("reduction_dims"))?, op.operand(0))),
        row(
            "vector.scan",
            "source:vector init:vector -> result=source total=init #kind:angled/vector.kind #reduction_dim:i64 #inclusive:i1",
            "_ #kind , %source , %init attrs : !source , !init",
        )
        .check(|op| {
            expect_shape(op.operand(1), &shapes::without(op.operand(0), &[op.int("reduction_dim")])?, op.operand(0))?;
            check_combiner(op, "kind", op.result(0))
        }),
        row("vector.create_mask", "sizes*:index -> result:mask", "%sizes attrs : !result").check(|op| check_mask_sizes(op, op.operands.len())),
        row("vector.constant_mask", "-> result:mask #mask_dim_sizes:ints", "#mask_dim_sizes attrs : !result").check(|op| {
            let mut bounds = op.ints("mask_dim_sizes").iter().zip(sizes(op.result(0)).iter().chain(&[1]));
            ensure!(bounds.all(|(bound, size)| (0..=*size).contains(bound)), "has a size that is out of bounds");
            check_mask_sizes(op, op.ints("mask_dim_sizes").len())
        }),
        custom("vector.mask", "mask:mask passthru?=results -> results* {vector.yield}", parse_mask, print_mask).check(|op| {
            ensure!(op.module.ops(op.module.body(op.id)).count() <= 2, "can mask only one op");
            ensure!(op.operands.len() == 1 || op.results.len() == 1, "needs one result for its pass-through");
            super::scf::no_arguments(op)
        }),
        row("vector.yield", "values*", YIELD)
            .check(|op| if op.parent().map(Op::kind) == Some(OpKind::VectorMask) { op.yields_results() } else { Ok(()) }),
    ]
}

/// Checks that `ty` has this shape and the element type of `like`. It must be a vector, or a scalar if the shape is
/// empty.
pub(super) fn expect_shape(ty: Type, shape: &[i64], like: Type) -> Checked {
    ensure!(
        sizes(ty) == shape && ty.as_memref().is_none() && ty.as_tensor().is_none(),
        "has {ty} where the shape {shape:?} is expected"
    );
    same_element(ty, like)
}

fn check_count(ty: Type, count: i64) -> Checked {
    ensure!(element_count(ty) == Some(count), "has {count} elements for {ty}");
    Ok(())
}

fn check_position(op: Op, vector: usize, part: Type) -> Checked {
    let (position, whole) = (mixed(op, "static_position", &op.operands[vector + 1..])?, sizes(op.operand(vector)));
    let rest = whole.get(position.len()..).ok_or("has more indices than dimensions")?;
    ensure!(
        position.iter().zip(whole).all(|(&at, &size)| at == DYNAMIC || (-1..size).contains(&at)),
        "has a position out of bounds"
    );
    // MLIR 19 lets a vector of one element stand for a scalar.
    expect_shape(part, if rest.is_empty() && sizes(part) == [1] { &[1] } else { rest }, op.operand(vector))
}

fn check_subvector(op: Op, part: Type, whole: Type) -> Checked {
    let (&[lanes], [_]) = (sizes(part), sizes(whole)) else { return Err("needs one-dimensional vectors".into()) };
    ensure!(op.int("pos").checked_rem(lanes) == Some(0), "needs a position that is a multiple of {lanes}");
    same_element(part, whole)
}

fn check_strided(op: Op, offsets: &[i64], lengths: &[i64], whole: &[i64], strides: usize) -> Checked {
    ensure!(offsets.len() == whole.len() && lengths.len() == whole.len(), "needs an offset for each size");
    let within = |at: usize| offsets[at] >= 0 && lengths[at] > 0 && lengths[at] <= whole[at] - offsets[at];
    ensure!((0..whole.len()).all(within), "has a slice that is out of bounds");
    ensure!(int_list(op, "strides")? == vec![1; strides], "needs strides of 1");
    Ok(())
}

fn check_shuffle(op: Op) -> Checked {
    let [(lhs, inner), (rhs, other)] = [0, 1].map(|side| sizes(op.operand(side)).split_first().unwrap_or((&1, &[])));
    let mask = op.ints("mask");
    ensure!(inner == other && op.operand(0).element() == op.operand(1).element(), "needs operands with like rows");
    ensure!(
        !mask.is_empty() && mask.iter().all(|at| (-1..lhs.saturating_add(*rhs)).contains(at)),
        "has a mask that is out of bounds"
    );
    expect_shape(op.result(0), &[&[mask.len() as i64], inner].concat(), op.operand(0))
}

fn check_doubled(half: Type, whole: Type) -> Checked {
    let (last, outer) = sizes(half).split_last().unwrap_or((&1, &[]));
    expect_shape(whole, &[outer, &[last.saturating_mul(2)]].concat(), half)
}

fn check_mask_sizes(op: Op, count: usize) -> Checked {
    if sizes(op.result(0)).is_empty() && count == 1 {
        Ok(())
    } else {
        one_per_dimension(op.result(0), count.max(1), "sizes")
    }
}

fn infer_outer_product(module: &mut Module, state: &mut OpState) -> Option<()> {
    let (lhs, rhs) = (module.type_of(*state.operands.first()?).as_vector()?, module.type_of(*state.operands.get(1)?));
    let scalable = lhs.scalable | rhs.as_vector().map_or(0, |rhs| rhs.scalable << 1);
    let result = VectorType { shape: [&lhs.shape, sizes(rhs)].concat(), element: lhs.element, scalable };
    state.results.is_empty().then(|| state.results.push(result.into()))
}

fn parse_contract(parser: &mut Parser, state: &mut OpState) -> Parsed {
    parse_traits(parser, state, "vector.iterator_type")?;
    let operands = parser.operands()?;
    parser.attrs(state)?;
    parser.expect(":")?;
    let mut types = parser.types()?;
    parser.expect("into")?;
    types.push(parser.ty()?);
    state.results.extend(types.last().copied());
    parser.add_typed(state, &operands, &types)
}

fn parse_mask(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let operands = parser.operands()?;
    let (location, region) = (parser.location(), parser.region(&[], None)?);
    state.regions.push(region);
    super::control::ensure_block(&mut parser.module, state);
    let block = parser.module.blocks(region)[0];
    let last = parser.module.last_op(block);
    if last.is_none_or(|last| parser.module.kind(last) != OpKind::VectorYield) {
        let results = last.map_or_else(Vec::new, |last| parser.module.results(last).to_vec());
        let mut builder = Builder::new(&mut parser.module, Point::End(block));
        builder.location = location;
        builder.simple(OpKind::VectorYield, &results);
    }
    parser.attrs(state)?;
    parser.expect(":")?;
    let mask = parser.ty()?;
    state.results.extend(parser.arrow_types()?);
    let types: Vec<Type> =
        [mask].into_iter().chain(state.results.first().copied()).take(operands.len().max(1)).collect();
    parser.add_typed(state, &operands, &types)
}

fn print_mask(printer: &mut Printer, op: Op) -> Option<()> {
    printer
        .text(" ")
        .values(op.operands)
        .body(op, 0, None)
        .attrs(op, &[])
        .text(" : ")
        .ty(op.operand(0))
        .arrow_types(op.results);
    Some(())
}
