//! The `llvm` ops on pointers and memory.

use super::{generic, intrinsics, lanes, same_lanes, without_syntax};
use crate::dialect::llvm::{DYNAMIC_INDEX, GEP_INBOUNDS, GEP_NUSW, GEP_NUW};
use crate::ops::{Checked, Op, PROPERTIES, Row, custom, row};
use crate::text::parser::{Parsed, Parser};
use crate::text::printer::Printer;
use crate::{AggregateType, Attr, DYNAMIC, Module, OpState, Type};

const GEP_FLAGS: [(&str, i64); 3] = [("inbounds", GEP_INBOUNDS | GEP_NUSW), ("nusw", GEP_NUSW), ("nuw", GEP_NUW)];

pub(super) fn rows() -> Vec<Row> {
    vec![
        row("llvm.alloca", "count:counter -> result:pointer #elem_type:type #alignment?:i64 #inalloca:unit", "{ inalloca #inalloca } %count x #elem_type attrs : !function"),
        row(
            "llvm.load",
            "address:pointer -> result #ordering?:numbered/llvm.ordering #syncscope?:string #volatile_:unit #alignment?:i64",
            "{ volatile #volatile_ } %address { atomic { syncscope ( #syncscope ) } #ordering } attrs : !address -> !result",
        )
        .infer(drop_not_atomic),
        row(
            "llvm.store",
            "value address:pointer #ordering?:numbered/llvm.ordering #syncscope?:string #volatile_:unit #alignment?:i64",
            "{ volatile #volatile_ } %value , %address { atomic { syncscope ( #syncscope ) } #ordering } attrs : !value , !address",
        )
        .infer(drop_not_atomic),
        row(
            "llvm.atomicrmw",
            "address:pointer value -> result=value #bin_op:numbered/llvm.atomic #ordering:numbered/llvm.ordering \
             #syncscope?:string #volatile_:unit #alignment?:i64",
            "{ volatile #volatile_ } #bin_op %address , %value { syncscope ( #syncscope ) } #ordering attrs : !address , !value",
        ),
        row(
            "llvm.cmpxchg",
            "address:pointer expected new=expected -> result:aggregate #success_ordering:numbered/llvm.ordering \
             #failure_ordering:numbered/llvm.ordering #syncscope?:string #weak:unit #volatile_:unit #alignment?:i64",
            "{ weak #weak } { volatile #volatile_ } %address , %expected , %new { syncscope ( #syncscope ) } \
             #success_ordering #failure_ordering attrs : !address , !expected",
        )
        .infer(|module, state| {
            let pair = Type::structure(&[module.type_of(*state.operands.get(1)?), Type::I1]);
            state.results.is_empty().then(|| state.results.push(pair))
        })
        .check(|op| {
            ensure!(matches!(op.operand(1), Type::Int(_) | Type::Pointer(_)), "needs an integer or a pointer");
            op.expect_types("results", op.results, [Type::structure(&[op.operand(1), Type::I1])].into_iter())
        }),
        row("llvm.fence", "#ordering:numbered/llvm.ordering #syncscope?:string", "{ syncscope ( #syncscope ) } #ordering attrs"),
        custom("llvm.getelementptr", "base:pointers indices*:int -> result:pointers #rawConstantIndices:ints32 #elem_type:type #noWrapFlags?:i32", parse_gep, print_gep)
            .infer(gep_flags_as_number)
            .check(check_gep),
        without_syntax(intrinsics("memcpy memmove"), "to:pointer from:pointer bytes:counter #isVolatile:i1"),
        without_syntax("llvm.intr.memset", "to:pointer byte:i8 bytes:counter #isVolatile:i1"),
        without_syntax("llvm.intr.prefetch", "address:pointer #rw:i32 #hint:i32 #cache:i32"),
        without_syntax("llvm.intr.trap", ""),
        row("llvm.intr.stacksave", "-> result:pointer", "attrs : !result"),
        row("llvm.intr.stackrestore", "mark:pointer", "%mark attrs : !mark"),
        row(
            intrinsics("masked.load masked.gather"),
            "address:pointers mask=bool.result other?=result -> result:vector #alignment:i32",
            "%address , %mask { , %other } attrs : !function",
        )
        .check(|op| check_masked(op, op.operand(0), op.result(0))),
        row(
            intrinsics("masked.store masked.scatter"),
            "value:vector address:pointers mask=bool.value #alignment:i32",
            "%value , %address , %mask attrs : !value , !mask into !address",
        )
        .check(|op| check_masked(op, op.operand(1), op.operand(0))),
        without_syntax("llvm.intr.masked.expandload", "address:pointer mask=bool.result other=result -> result:vector"),
        without_syntax("llvm.intr.masked.compressstore", "value:vector address:pointer mask=bool.value"),
        custom("llvm.intr.assume", "condition:i1 bundles* #op_bundle_sizes:ints32=array<i32> #op_bundle_tags?:array", parse_assume, generic)
            .check(|op| {
                let sizes = op.ints("op_bundle_sizes");
                let fits = sizes.iter().all(|&size| size >= 0) && sizes.iter().sum::<i64>() + 1 == op.operands.len() as i64;
                ensure!(fits && sizes.len() == op.array("op_bundle_tags").len(), "needs a tag and a size for each bundle");
                Ok(())
            }),
    ]
}

fn drop_not_atomic(_: &mut Module, state: &mut OpState) -> Option<()> {
    state.attrs.retain(|attr| attr.name != "ordering" || attr.value != Attr::i64(0));
    None
}

fn check_masked(op: Op, address: Type, vector: Type) -> Checked {
    let is_scattered = op.kind().name().ends_with("gather") || op.kind().name().ends_with("scatter");
    lanes(vector)?;
    same_lanes([address, if is_scattered { vector } else { Type::POINTER }])
}

/// MLIR 19 has the unit attribute `inbounds`.
fn gep_flags_as_number(_: &mut Module, state: &mut OpState) -> Option<()> {
    let is_inbounds = |attr: &Attr| matches!(attr, Attr::Dict(all) if all.len() == 1 && all[0].name == "inbounds");
    if state.get(PROPERTIES).is_some_and(is_inbounds) {
        state.attrs.retain(|attr| attr.name != PROPERTIES);
        state.set("noWrapFlags", Attr::int(GEP_FLAGS[0].1, Type::I32));
    }
    state.attrs.retain(|attr| attr.name != "noWrapFlags" || attr.value.as_int() != Some(0));
    None
}

fn parse_gep(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let mut flags = 0;
    while let Some((_, flag)) = GEP_FLAGS.into_iter().find(|(word, _)| parser.eat(word)) {
        flags |= flag;
        parser.eat("|");
    }
    let (base, (indices, mut operands)) = (parser.operand()?, parser.mixed_list("[", "]")?);
    let raw = indices.as_int_array().unwrap_or(&[]).iter().map(|&at| if at == DYNAMIC { DYNAMIC_INDEX } else { at });
    state.set("rawConstantIndices", Attr::IntArray(32, raw.collect()));
    state.set("noWrapFlags", Attr::int(flags, Type::I32));
    parser.attrs(state)?;
    parser.expect(":")?;
    let (inputs, results) = parser.function_type()?;
    parser.expect(",")?;
    state.set("elem_type", Attr::Type(parser.ty()?));
    state.results.extend(results);
    operands.insert(0, base);
    parser.add_typed(state, &operands, &inputs)
}

fn print_gep(printer: &mut Printer, op: Op) -> Option<()> {
    let (mut rest, mut dynamic) = (op.int("noWrapFlags"), op.operands[1..].iter());
    let mut separator = " ";
    for (word, flag) in GEP_FLAGS {
        if rest & flag == flag {
            printer.text(separator).text(word);
            (rest, separator) = (rest & !flag, "|");
        }
    }
    printer.text(" ").value(op.operands[0]).text("[");
    printer.list(op.ints("rawConstantIndices"), |printer, &at| match (at == DYNAMIC_INDEX).then(|| dynamic.next()) {
        Some(Some(&value)) => printer.value(value),
        _ => printer.int(at),
    });
    printer.text("]").attrs(op, &["rawConstantIndices", "noWrapFlags", "elem_type"]).text(" : ");
    printer.function_type(op.operands, op.results).text(", ").attr(op.attr("elem_type")?);
    (rest == 0).then_some(())
}

fn check_gep(op: Op) -> Checked {
    let indices = op.ints("rawConstantIndices");
    let dynamic = indices.iter().filter(|&&at| at == DYNAMIC_INDEX).count();
    ensure!(dynamic + 1 == op.operands.len(), "needs an operand for each index that is not a constant");
    let vectors = || op.types(op.operands).filter(|ty| ty.element() != *ty);
    same_lanes(vectors().chain([op.result(0)]))?;
    let mut ty = op.attr("elem_type").and_then(Attr::as_type).ok_or("needs an element type")?;
    for &at in indices.iter().skip(1) {
        ty = match ty.as_aggregate() {
            Some(&AggregateType::Array(_, element)) => element,
            Some(fields) => fields.member(at).ok_or("needs the constant position of a field")?,
            None if ty.as_vector().is_some() || matches!(ty, Type::Opaque(_)) => ty.element(),
            None => return Err(format!("cannot index {ty}")),
        };
    }
    Ok(())
}

fn parse_assume(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let (condition, mut tags, mut sizes) = (parser.operand()?, Vec::new(), Vec::new());
    parser.add(state, &[condition], Type::I1)?;
    if parser.eat("[") {
        parser.list_until("]", |parser| {
            tags.push(Attr::string(&parser.string()?));
            parser.expect("(")?;
            sizes.push(parser.typed_operands(state)? as i64);
            parser.expect(")")
        })?;
        state.set("op_bundle_tags", Attr::array(tags));
    }
    state.set("op_bundle_sizes", Attr::IntArray(32, sizes.into()));
    parser.expect_all(": i1")?;
    parser.attrs(state)
}
