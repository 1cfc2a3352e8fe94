//! Syntax and verifier rules of the `tensor` and `bufferization` dialects.

use super::arith::CAST;
use super::memref::DIM;
use super::shapes::{
    self, all_may_equal, check_dynamic_sizes, check_indices, element_count, mixed, same_element, sizes,
};
use super::{Checked, Op, Row, custom, indices, row};
use crate::text::parser::{Parsed, Parser};
use crate::{DYNAMIC, OpState, Type};

/// A signature that ends in the attributes of a slice.
macro_rules! slice {
    ($signature:literal) => {
        concat!($signature, " #static_offsets:ints #static_sizes:ints #static_strides:ints")
    };
}

const INSERT_SLICE: &str = "%source into %dest [offsets#static_offsets _ [sizes#static_sizes _ [strides#static_strides attrs : !source into !dest";

pub(super) fn rows() -> Vec<Row> {
    let check_insert: fn(Op) -> Checked = |op| shapes::check_slice(op, 2, op.operand(1), op.operand(0));
    vec![
        row("tensor.empty", "sizes*:index -> result:tensor", "( %sizes ) attrs : !result").check(|op| check_dynamic_sizes(op.result(0), op.operands)),
        row("tensor.extract", "tensor:tensor indices*:index -> result=element.tensor", "%tensor [ %indices ] attrs : !tensor")
            .check(|op| check_indices(op, 0)),
        row("tensor.insert", "value=element.dest dest:tensor indices*:index -> result=dest", "%value into %dest [ %indices ] attrs : !dest")
            .check(|op| check_indices(op, 1)),
        row(
            "tensor.extract_slice",
            slice!("source:tensor offsets*:index sizes*:index strides*:index -> result:tensor"),
            "%source [offsets#static_offsets _ [sizes#static_sizes _ [strides#static_strides attrs : !source to !result",
        )
        .check(|op| shapes::check_slice(op, 1, op.operand(0), op.result(0))),
        row("tensor.insert_slice", slice!("source:tensor dest:tensor offsets*:index sizes*:index strides*:index -> result=dest"), INSERT_SLICE)
            .check(check_insert),
        row(
            "tensor.parallel_insert_slice",
            slice!("source:tensor dest:tensor offsets*:index sizes*:index strides*:index in:scf.forall.in_parallel"),
            INSERT_SLICE,
        )
        .check(check_insert),
        row(
            "tensor.pad",
            "source:tensor low*:index high*:index -> result:tensor #static_low:ints #static_high:ints #nofold:unit {tensor.yield}",
            "%source { nofold #nofold } low [low#static_low high [high#static_high region attrs : !source to !result",
        )
        .check(check_pad),
        row("tensor.generate", "sizes*:index -> result:tensor {tensor.yield}", "%sizes region attrs : !result")
            .check(|op| check_dynamic_sizes(op.result(0), op.operands).and(check_positions(op))),
        row("tensor.yield", "value in:tensor.pad,tensor.generate", "%value attrs : !value").check(|op| {
            let results = op.parent().map_or(&[][..], |parent| parent.results);
            op.expect_types("operands", op.operands, op.types(results).map(Type::element))
        }),
        row("tensor.from_elements", "elements*=element.result -> result:tensor", "%elements attrs : !result").check(|op| {
            ensure!(element_count(op.result(0)) == Some(op.operands.len() as i64), "needs one operand for each element");
            Ok(())
        }),
        row("tensor.splat", "value=element.result sizes*:index -> result:tensor", "%value { [ %sizes ] } attrs : !result")
            .check(|op| check_dynamic_sizes(op.result(0), &op.operands[1..])),
        row("tensor.dim", "source:any-tensor index:index -> result:index", DIM),
        row("tensor.rank", "source:any-tensor -> result:index", "%source attrs : !source"),
        row("tensor.cast", "source:any-tensor -> result:any-tensor", CAST).check(shapes::check_cast),
        row("tensor.bitcast", "source:any-tensor -> result:any-tensor", CAST).check(|op| {
            let (source, result) = (op.operand(0), op.result(0));
            let widths = source.element().bit_width().zip(result.element().bit_width());
            ensure!(widths.is_none_or(|(from, to)| from == to), "cannot cast {source} to {result}");
            shapes::compatible_shapes(source, result)
        }),
        row("tensor.reshape", "source:any-tensor shape:tensor -> result:any-tensor", "%source ( %shape ) attrs : !function").check(shapes::check_reshape),
        row("tensor.collapse_shape", "source:tensor -> result:tensor #reassociation:array", shapes::COLLAPSE).check(shapes::check_collapse),
        row("tensor.expand_shape", "source:tensor sizes*:index -> result:tensor #reassociation:array #static_output_shape:ints", shapes::EXPAND)
            .check(shapes::check_expand),
        row("tensor.concat", "inputs*:tensor -> result:tensor #dim:i64", "dim ( #dim ) %inputs attrs : !function").check(check_concat),
        row(
            "tensor.gather",
            "source:tensor indices:tensor -> result:tensor #gather_dims:ints #unique:unit",
            "%source [ %indices ] gather_dims ( #gather_dims ) { unique #unique } attrs : !function",
        )
        .check(|op| check_gather(op.ints("gather_dims"), op.operand(0), op.operand(1), op.result(0))),
        row(
            "tensor.scatter",
            "source:tensor dest:tensor indices:tensor -> result=dest #scatter_dims:ints #unique:unit",
            "%source into %dest [ %indices ] scatter_dims ( #scatter_dims ) { unique #unique } attrs : !function",
        )
        .check(|op| check_gather(op.ints("scatter_dims"), op.operand(1), op.operand(2), op.operand(0))),
        custom(
            "bufferization.alloc_tensor",
            "sizes*:index copy?=result hint?:index -> result:any-tensor #memory_space?:any",
            parse_alloc,
            |printer, op| {
                (op.segment(0).len() == op.operands.len()).then_some(())?;
                printer.text("(").values(op.operands).text(")").attrs(op, &[]).text(" : ").types(op.results);
                Some(())
            },
        )
        .check(|op| if op.segment(1).is_empty() { check_dynamic_sizes(op.result(0), op.segment(0)) } else { Ok(()) }),
        row("bufferization.dealloc_tensor", "tensor:any-tensor", "%tensor attrs : !tensor"),
        row(
            "bufferization.to_tensor",
            "source:any-memref -> result:any-tensor #restrict:unit #writable:unit",
            "%source { restrict #restrict } { writable #writable } attrs : !source { to !result }",
        )
        .infer(|module, state| {
            let buffer = module.type_of(*state.operands.first()?);
            state.results.is_empty().then(|| state.results.push(tensor_of(buffer)))
        })
        .check(check_conversion),
        custom("bufferization.to_buffer", "source:any-tensor -> result:any-memref #read_only:unit", parse_to_buffer, |printer, op| {
            printer.text(" ").values(op.operands).text(if op.attr("read_only").is_some() { " read_only" } else { "" });
            printer.attrs(op, &["read_only"]).text(" : ").types(op.operands).text(" to ").types(op.results);
            Some(())
        })
        .check(check_conversion),
        row("bufferization.clone", "source:any-memref -> result:any-memref", CAST).check(shapes::check_cast),
        row(
            "bufferization.materialize_in_destination",
            "source:any-tensor dest -> result?=dest #restrict:unit #writable:unit",
            "%source in { restrict #restrict } { writable #writable } %dest attrs : !function",
        )
        .check(|op| {
            let fits = if op.results.is_empty() { op.operand(1).as_memref().is_some() } else { op.operand(1).as_tensor().is_some() };
            ensure!(fits, "needs a result for a tensor destination, and none for a memref");
            shapes::compatible_shapes(op.operand(0), op.operand(1))
        }),
        row(
            "bufferization.dealloc",
            "memrefs*:any-memref conditions*:i1 retained*:any-memref -> results*:i1",
            "{ _ ( %memrefs : !memrefs ) if _ ( %conditions ) } { retain _ ( %retained : !retained ) } attrs",
        )
        .infer(|_, state| {
            let retained = *state.get(super::SEGMENTS)?.as_int_array()?.get(2)? as usize;
            state.results.is_empty().then(|| state.results.resize(retained.min(state.operands.len()), Type::I1))
        })
        .check(|op| {
            let fits = op.segment(0).len() == op.segment(1).len() && op.segment(2).len() == op.results.len();
            ensure!(fits, "needs a condition for each memref, and a result for each retained one");
            Ok(())
        }),
    ]
}

fn tensor_of(buffer: Type) -> Type {
    crate::TensorType { element: buffer.element(), encoding: None }.shaped(buffer.shape())
}

fn check_conversion(op: Op) -> Checked {
    if matches!(op.operand(0), Type::Opaque(_)) { Ok(()) } else { shapes::check_cast(op) }
}

fn check_positions(op: Op) -> Checked {
    op.expect_types("arguments", op.arguments(0), indices(sizes(op.result(0)).len()))
}

fn sum(sizes: impl IntoIterator<Item = i64>) -> i64 {
    sizes.into_iter().try_fold(0i64, |sum, size| sum.checked_add(size).filter(|_| size != DYNAMIC)).unwrap_or(DYNAMIC)
}

fn check_pad(op: Op) -> Checked {
    let (low, high, source) =
        (mixed(op, "static_low", op.segment(1))?, mixed(op, "static_high", op.segment(2))?, sizes(op.operand(0)));
    ensure!(
        low.len() == source.len() && high.len() == source.len(),
        "needs a low and a high amount for each dimension"
    );
    let padded: Vec<i64> =
        (0..source.len()).map(|dimension| sum([low, source, high].map(|list| list[dimension]))).collect();
    ensure!(all_may_equal(&padded, sizes(op.result(0))), "does not give {}", op.result(0));
    same_element(op.operand(0), op.result(0)).and(check_positions(op))
}

fn check_concat(op: Op) -> Checked {
    let (dimension, result) = (op.int("dim") as usize, op.result(0));
    ensure!(
        !op.operands.is_empty() && dimension < sizes(result).len(),
        "needs inputs, and a dimension to join them along"
    );
    let mut shape = sizes(result).to_vec();
    shape[dimension] = DYNAMIC;
    for input in op.types(op.operands) {
        ensure!(
            all_may_equal(&shape, sizes(input)) && input.element() == result.element(),
            "cannot join {input} into {result}"
        );
    }
    let total = sum(op.types(op.operands).map(|input| sizes(input)[dimension]));
    ensure!(shapes::may_equal(total, sizes(result)[dimension]), "does not give {result}");
    Ok(())
}

fn check_gather(dimensions: &[i64], whole: Type, coordinates: Type, gathered: Type) -> Checked {
    let ascending = dimensions.is_sorted_by(|lhs, rhs| lhs < rhs);
    ensure!(
        ascending && dimensions.iter().all(|&dimension| (dimension as usize) < sizes(whole).len()),
        "needs ascending dimensions"
    );
    let leading = sizes(coordinates)
        .strip_suffix(&[dimensions.len() as i64])
        .filter(|_| coordinates.element().int_width().is_some());
    let rest = sizes(gathered).strip_prefix(leading.ok_or("needs one integer coordinate for each dimension")?);
    let slice = |kept: Option<i64>| {
        sizes(whole)
            .iter()
            .zip(0..)
            .filter_map(move |(&size, at)| if dimensions.contains(&at) { kept } else { Some(size) })
    };
    ensure!(
        rest.is_some_and(|rest| [Some(1), None].iter().any(|&kept| slice(kept).eq(rest.iter().copied()))),
        "does not give {gathered}"
    );
    same_element(whole, gathered)
}

fn parse_alloc(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let sizes = parser.operands_in("(", ")")?;
    let copy = if parser.eat("copy") { parser.operands_in("(", ")")? } else { Default::default() };
    let hint = if parser.eat("size_hint") && parser.eat("=") { Some(parser.operand()?) } else { None };
    parser.attrs(state)?;
    parser.expect(":")?;
    let ty = parser.ty()?;
    state.results.push(ty);
    state.set_segments(&[sizes.len(), copy.len(), hint.iter().len()]);
    parser.add(state, &sizes, Type::Index)?;
    parser.add(state, &copy, ty)?;
    parser.add(state, hint.as_slice(), Type::Index)
}

/// Parses `bufferization.to_buffer`. MLIR 22 writes both types, and MLIR 19 only that of the memref.
fn parse_to_buffer(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let source = parser.operand()?;
    if parser.eat("read_only") {
        state.set("read_only", crate::Attr::Unit);
    }
    parser.attrs(state)?;
    parser.expect(":")?;
    let first = parser.ty()?;
    let (tensor, buffer) = if parser.eat("to") { (first, parser.ty()?) } else { (tensor_of(first), first) };
    state.results.push(buffer);
    parser.add(state, &[source], tensor)
}
