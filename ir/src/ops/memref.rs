//! Syntax and verifier rules of the `memref` dialect.
//!
//! The layout that a view declares is not checked against the layout of its source.

use super::arith::CAST;
use super::control::{YIELD, resolve_symbol};
use super::format::subscripts;
use super::shapes::{self, check_dynamic_sizes, check_indices, mixed, one_per_dimension, same_element, sizes};
use super::{Checked, Op, Row, custom, indices, row};
use crate::dialect::affine::Applied;
use crate::dialect::arith::AtomicKind;
use crate::text::affine::write_map;
use crate::text::display::{write_dense, write_name};
use crate::text::parser::{Parsed, Parser, Uses};
use crate::text::printer::Printer;
use crate::{AffineExpr, Attr, Layout, OpKind, OpState, Type};

pub(super) const DIM: &str = "attrs %source , %index : !source";

pub(super) fn rows() -> Vec<Row> {
    vec![
        row(
            "memref.alloc memref.alloca",
            "sizes*:index symbols*:index -> result:memref #alignment?:i64",
            "( %sizes ) { [ %symbols ] } attrs : !result",
        )
        .check(|op| check_alloc(op, 0)),
        row("memref.dealloc", "memref:any-memref", "%memref attrs : !memref"),
        row("memref.realloc", "source:memref size?:index -> result:memref #alignment?:i64", "%source { ( %size ) } attrs : !source to !result")
            .check(|op| {
                ensure!(op.operand(0).rank() == Some(1) && op.result(0).rank() == Some(1), "needs one-dimensional memrefs");
                check_dynamic_sizes(op.result(0), &op.operands[1..]).and(same_element(op.operand(0), op.result(0)))
            }),
        custom("memref.alloca_scope", "-> results* {memref.alloca_scope.return}", parse_scope, |printer, op| {
            printer.arrow_types(op.results).body(op, 0, Some(OpKind::MemRefAllocaScopeReturn)).attrs(op, &[]);
            Some(())
        })
        .check(super::scf::no_arguments),
        row("memref.alloca_scope.return", "values* in:memref.alloca_scope", YIELD).check(|op| op.yields_results()),
        row(
            "memref.load",
            "memref:memref indices*:index -> result=element.memref #nontemporal:i1~0 #alignment?:i64",
            "%memref [ %indices ] attrs : !memref",
        )
        .check(|op| check_indices(op, 0)),
        row(
            "memref.store",
            "value=element.memref memref:memref indices*:index #nontemporal:i1~0 #alignment?:i64",
            "%value , %memref [ %indices ] attrs : !memref",
        )
        .check(|op| check_indices(op, 1)),
        row("memref.copy", "source:any-memref target:any-memref", "%source , %target attrs : !source to !target").check(shapes::check_cast),
        row(
            "memref.atomic_rmw",
            "value=element.memref memref:memref indices*:index -> result=value #kind:numbered/arith.atomic",
            "#kind %value , %memref [ %indices ] attrs : _ ( !value , !memref ) -> !result",
        )
        .check(|op| {
            let (kind, ty) = (AtomicKind::ALL[op.int("kind") as usize], op.result(0));
            ensure!(super::reduction_fits(kind, ty), "cannot combine {ty} with `{}`", kind.name());
            check_indices(op, 1)
        }),
        row(
            "memref.generic_atomic_rmw",
            "memref:memref indices*:index -> result=element.memref {memref.atomic_yield}",
            "%memref [ %indices ] : !memref region attrs",
        )
        .check(|op| check_indices(op, 0).and(op.expect_types("arguments", op.arguments(0), op.types(op.results)))),
        row("memref.atomic_yield", "value in:memref.generic_atomic_rmw", "%value attrs : !value").check(|op| op.yields_results()),
        custom(
            "memref.global",
            "#sym_name:name #sym_visibility?:string #type:type #initial_value?:any #constant:unit #alignment?:i64",
            parse_global,
            print_global,
        )
        .check(check_global),
        row("memref.get_global", "-> result:memref #name:symbol", "#name : !result attrs").symbols(|op, symbols| {
            let global = resolve_symbol(op, symbols, "name")?;
            let fits = global.kind() == OpKind::MemRefGlobal && global.attr("type") == Some(&Attr::Type(op.result(0)));
            ensure!(fits, "needs a memref.global of type {}", op.result(0));
            Ok(())
        }),
        row("memref.dim", "source:any-memref index:index -> result:index", DIM),
        row("memref.rank", "source:any-memref -> result:index", "%source attrs : !source"),
        row("memref.cast memref.memory_space_cast", "source:any-memref -> result:any-memref", CAST).check(shapes::check_cast),
        row(
            "memref.subview",
            "source:memref offsets*:index sizes*:index strides*:index -> result:memref #static_offsets:ints #static_sizes:ints \
             #static_strides:ints",
            "%source [offsets#static_offsets _ [sizes#static_sizes _ [strides#static_strides attrs : !source to !result",
        )
        .check(|op| shapes::check_slice(op, 1, op.operand(0), op.result(0))),
        row(
            "memref.reinterpret_cast",
            "source:any-memref offsets*:index sizes*:index strides*:index -> result:memref #static_offsets:ints #static_sizes:ints \
             #static_strides:ints",
            "%source to offset : _ [offsets#static_offsets , sizes : _ [sizes#static_sizes , strides : _ [strides#static_strides \
             attrs : !source to !result",
        )
        .check(|op| {
            ensure!(mixed(op, "static_offsets", op.segment(1))?.len() == 1, "needs one offset");
            let lengths = mixed(op, "static_sizes", op.segment(2))?;
            ensure!(shapes::all_may_equal(lengths, sizes(op.result(0))), "has sizes that do not give {}", op.result(0));
            one_per_dimension(op.result(0), mixed(op, "static_strides", op.segment(3))?.len(), "strides")?;
            same_element(op.operand(0), op.result(0))
        }),
        row("memref.view", "source:memref shift:index sizes*:index -> result:memref", "%source [ %shift ] [ %sizes ] attrs : !source to !result")
            .check(|op| {
                ensure!(op.operand(0).rank() == Some(1) && op.operand(0).element() == Type::I8, "needs a one-dimensional memref of i8");
                check_dynamic_sizes(op.result(0), &op.operands[2..])
            }),
        custom("memref.transpose", "source:memref -> result:memref #permutation:map", parse_transpose, |printer, op| {
            write_map(&mut printer.text(" ").values(op.operands).text(" ").out, op.map("permutation"));
            printer.attrs(op, &["permutation"]).text(" : ").types(op.operands).text(" to ").types(op.results);
            Some(())
        })
        .check(|op| {
            let dimension = |expr: &AffineExpr| if let AffineExpr::Dim(position) = *expr { position.into() } else { -1 };
            let permutation: Vec<i64> = op.map("permutation").results.iter().map(dimension).collect();
            shapes::check_transpose(op.operand(0), &permutation, op.result(0))
        }),
        row("memref.reshape", "source:any-memref shape:memref -> result:any-memref", "%source ( %shape ) attrs : !function")
            .check(shapes::check_reshape),
        row("memref.collapse_shape", "source:memref -> result:memref #reassociation:array", shapes::COLLAPSE).check(shapes::check_collapse),
        row("memref.expand_shape", "source:memref sizes*:index -> result:memref #reassociation:array #static_output_shape:ints", shapes::EXPAND)
            .check(shapes::check_expand),
        row("memref.extract_strided_metadata", "source:memref -> results*", "%source : !source -> !results attrs").check(|op| {
            let base = op.types(op.results).next().filter(|base| base.as_memref().is_some() && base.rank() == Some(0));
            same_element(base.ok_or("needs a memref of rank 0 as its first result")?, op.operand(0))?;
            op.expect_types("an offset, sizes and strides", &op.results[1..], indices(1 + 2 * sizes(op.operand(0)).len()))
        }),
        row("memref.extract_aligned_pointer_as_index", "source:any-memref -> result:index", "%source : !source -> !result attrs"),
        row("memref.assume_alignment", "memref:memref -> result=memref #alignment:i32", "%memref , #alignment attrs : !memref"),
        row("memref.distinct_objects", "memrefs*:memref -> results*", "%memrefs attrs : !memrefs")
            .infer(|module, state| state.results.is_empty().then(|| state.results.extend(module.types_of(&state.operands))))
            .check(|op| op.expect_types("results", op.results, op.types(op.operands))),
        custom("memref.prefetch", "memref:memref indices*:index #isWrite:i1 #localityHint:i32 #isDataCache:i1", parse_prefetch, print_prefetch)
            .check(|op| check_indices(op, 0)),
        custom("memref.dma_start", "operands*", parse_dma, print_dma).check(|op| dma_ends(op).map(drop)),
        row("memref.dma_wait", "tag:memref indices*:index count:index", "%tag [ %indices ] , %count attrs : !tag")
            .check(|op| one_per_dimension(op.operand(0), op.operands.len() - 2, "indices")),
    ]
}

/// Checks an allocation whose operand group `first` holds the dynamic sizes, and whose next group holds the layout's
/// symbols.
pub(super) fn check_alloc(op: Op, first: usize) -> Checked {
    let symbols = match op.result(0).as_memref().map(|ty| &ty.layout) {
        Some(Layout::Other(Attr::Map(map))) => map.symbols as usize,
        Some(Layout::Strided { strides, offset }) => {
            strides.iter().chain([offset]).filter(|&&entry| entry == crate::DYNAMIC).count()
        }
        Some(Layout::Other(_)) => op.segment(first + 1).len(),
        _ => 0,
    };
    ensure!(op.segment(first + 1).len() == symbols, "needs {symbols} symbols for its layout");
    check_dynamic_sizes(op.result(0), op.segment(first))
}

fn parse_scope(parser: &mut Parser, state: &mut OpState) -> Parsed {
    state.results.extend(parser.arrow_types()?);
    parser.add_region(state, &[], Some(OpKind::MemRefAllocaScopeReturn))?;
    parser.attrs(state)
}

fn parse_global(parser: &mut Parser, state: &mut OpState) -> Parsed {
    if parser.peek() == b'"' {
        state.set("sym_visibility", Attr::string(&parser.string()?));
    }
    if parser.eat("constant") {
        state.set("constant", Attr::Unit);
    }
    state.set("sym_name", Attr::String(parser.symbol_name()?));
    parser.expect(":")?;
    let ty = parser.ty()?;
    state.set("type", Attr::Type(ty));
    if parser.eat("=") {
        let tensor = Type::tensor(sizes(ty), ty.element());
        let value = match parser.peek_word() {
            "uninitialized" => parser.word().map(|_| Attr::Unit)?,
            "dense" => parser.word().and_then(|_| parser.dense(Some(tensor)))?,
            _ => match parser.attr()? {
                Attr::Opaque(text) if !text.ends_with(&format!(": {tensor}")) => {
                    Attr::Opaque(format!("{text} : {tensor}").into())
                }
                other => other,
            },
        };
        state.set("initial_value", value);
    }
    parser.attrs(state)
}

fn print_global(printer: &mut Printer, op: Op) -> Option<()> {
    let ty = op.attr("type")?.as_type()?;
    if let Some(visibility) = op.attr("sym_visibility") {
        printer.text(" ").attr(visibility);
    }
    printer.text(if op.attr("constant").is_some() { " constant @" } else { " @" });
    write_name(&mut printer.out, op.module.symbol_name(op.id)?);
    printer.text(" : ").ty(ty);
    match op.attr("initial_value") {
        None => {}
        Some(Attr::Unit) => _ = printer.text(" = uninitialized"),
        Some(Attr::Dense(dense)) if dense.ty == Type::tensor(sizes(ty), ty.element()) => {
            write_dense(&mut printer.text(" = ").out, dense)
        }
        Some(_) => return None,
    }
    printer.attrs(op, &["sym_name", "sym_visibility", "type", "initial_value", "constant"]);
    Some(())
}

fn check_global(op: Op) -> Checked {
    let ty = op.attr("type").and_then(Attr::as_type).filter(|ty| ty.as_memref().is_some() && ty.rank().is_some());
    let ty = ty.filter(|&ty| !sizes(ty).contains(&crate::DYNAMIC)).ok_or("needs a memref type with a static shape")?;
    match op.attr("initial_value") {
        None | Some(Attr::Unit | Attr::Opaque(_)) => Ok(()),
        Some(Attr::Dense(dense)) => same_element(dense.ty, ty).and(shapes::compatible_shapes(dense.ty, ty)),
        Some(_) => Err("needs dense elements as its initial value".into()),
    }
}

fn parse_transpose(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let source = parser.operand()?;
    state.set("permutation", Attr::Map(parser.bare_affine_map()?));
    parser.attrs(state)?;
    parser.expect(":")?;
    parser.ty().and_then(|ty| parser.add(state, &[source], ty))?;
    parser.expect("to")?;
    parser.ty().map(|ty| state.results.push(ty))
}

/// Parses `memref.prefetch` or `affine.prefetch`.
pub(super) fn parse_prefetch(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let memref = parser.operand()?;
    let indices: Uses = match state.kind {
        OpKind::AffinePrefetch => subscripts(parser, state, "map")?.operands().collect(),
        _ => parser.operands_in("[", "]")?,
    };
    parser.expect(",")?;
    state.set("isWrite", Attr::bool(parser.member(&["read", "write"])? == 1));
    parser.expect_all(", locality <")?;
    state.set("localityHint", Attr::int(parser.integer()?, Type::I32));
    parser.expect_all("> ,")?;
    state.set("isDataCache", Attr::bool(parser.member(&["instr", "data"])? == 1));
    parser.attrs(state)?;
    parser.expect(":")?;
    parser.ty().and_then(|ty| parser.add(state, &[memref], ty))?;
    parser.add(state, &indices, Type::Index)
}

pub(super) fn print_prefetch(printer: &mut Printer, op: Op) -> Option<()> {
    // Upstream's memref.prefetch prints other attributes, but cannot read them.
    (op.attrs().len() == 3 + usize::from(op.kind() == OpKind::AffinePrefetch)).then_some(())?;
    printer.text(" ").value(op.operands[0]).text("[");
    match op.kind() {
        OpKind::AffinePrefetch => {
            printer.affine_exprs(Applied::of(op.module, op.id, "map", 1), &op.map("map").results)?
        }
        _ => printer.values(&op.operands[1..]),
    };
    printer
        .text(if op.int("isWrite") == 0 { "], read" } else { "], write" })
        .text(", locality<")
        .int(op.int("localityHint"));
    printer.text(if op.int("isDataCache") == 0 { ">, instr : " } else { ">, data : " }).ty(op.operand(0));
    Some(())
}

fn parse_dma(parser: &mut Parser, state: &mut OpState) -> Parsed {
    // Each operand, and whether it is one of the three memrefs.
    let mut operands = Vec::new();
    parser.commas(|parser| {
        operands.push((parser.operand()?, parser.at("[")));
        if parser.at("[") {
            operands.extend(parser.operands_in("[", "]")?.into_iter().map(|index| (index, false)));
        }
        Ok(())
    })?;
    parser.attrs(state)?;
    parser.expect(":")?;
    let mut types = parser.types()?.into_iter();
    operands.into_iter().try_for_each(|(operand, is_memref)| {
        parser.add(state, &[operand], is_memref.then(|| types.next()).flatten().unwrap_or(Type::Index))
    })
}

/// Splits the operands of a `memref.dma_start` into source, destination, element count, tag and stride.
fn dma_ends<'m>(op: Op<'m>) -> Result<[&'m [crate::ValueId]; 5], String> {
    let (mut parts, mut rest) = ([op.operands; 5], op.operands);
    for (position, part) in parts.iter_mut().enumerate() {
        let memref = op.types(rest).next().filter(|ty| ty.as_memref().is_some()).and_then(Type::rank);
        let (memrefs, count) = match position {
            2 => (0, 1),
            4 => (0, if rest.is_empty() { 0 } else { 2 }),
            _ => (1, memref.ok_or("needs a source, a destination and a tag")?),
        };
        *part = rest.split_off(..memrefs + count).ok_or("has too few operands")?;
        op.expect_types("indices", &part[memrefs..], indices(count))?;
    }
    ensure!(rest.is_empty(), "has too many operands");
    Ok(parts)
}

fn print_dma(printer: &mut Printer, op: Op) -> Option<()> {
    let parts = dma_ends(op).ok().filter(|_| op.attrs().is_empty())?;
    printer.text(" ").list(
        parts.into_iter().enumerate().filter(|(_, part)| !part.is_empty()),
        |printer, (position, part)| match position {
            2 | 4 => printer.values(part),
            _ => printer.value(part[0]).text("[").values(&part[1..]).text("]"),
        },
    );
    printer.text(" : ").types(&[parts[0][0], parts[1][0], parts[3][0]]);
    Some(())
}
