//! Syntax and verifier rules of the `affine` dialect.
//!
//! Whether an operand is a valid dimension or symbol depends on the ops around it, so `verify` checks that instead.

use std::iter::once;

use super::control::YIELD;
use super::format::{map_operands, subscripts};
use super::scf::{check_branches, parse_branches, parse_iter_args, print_branches, print_iter_args};
use super::shapes::{int_list, mixed, one_per_dimension, same_element};
use super::{Checked, Op, Row, custom, indices, row};
use crate::dialect::affine::{AffineFor, AffineIf, AffineParallel, Applied, DmaEnd, DmaStart, GroupedBounds};
use crate::dialect::arith::AtomicKind;
use crate::text::affine::AffineInputs;
use crate::text::parser::{Arguments, Parsed, Parser, Uses};
use crate::text::printer::Printer;
use crate::{AffineExpr, AffineMap, AffineOp, Attr, DYNAMIC, OpKind, OpState, Type, ValueId};

const TERMINATOR: Option<OpKind> = Some(OpKind::AffineYield);
const PARALLEL_ATTRS: [&str; 6] =
    ["lowerBoundsMap", "lowerBoundsGroups", "upperBoundsMap", "upperBoundsGroups", "steps", "reductions"];
const DMA_MAPS: [&str; 3] = ["src_map", "dst_map", "tag_map"];

pub(super) fn rows() -> Vec<Row> {
    vec![
        custom(
            "affine.for",
            "lower*:index upper*:index inits* -> results* #lowerBoundMap:map #upperBoundMap:map #step:index {affine.yield}",
            parse_for,
            print_for,
        )
        .check(check_for),
        custom("affine.if", "operands*:index -> results* #condition:set {affine.yield} {?affine.yield}", parse_if, print_if).check(|op| {
            let set = AffineIf(op.id).condition(op.module);
            ensure!(set.equalities.len() == set.constraints.results.len(), "has a malformed set");
            check_map(&set.constraints, op.operands).and(check_branches(op))
        }),
        custom(
            "affine.parallel",
            "operands*:index -> results* #lowerBoundsMap:map #lowerBoundsGroups:any #upperBoundsMap:map #upperBoundsGroups:any \
             #steps:array #reductions:array {affine.yield}",
            parse_parallel,
            print_parallel,
        )
        .check(check_parallel),
        row("affine.yield", "values* in:affine.for,affine.if,affine.parallel", YIELD).check(|op| op.yields_results()),
        row("affine.apply affine.min affine.max", "operands*:index -> result:index #map:map", "#map @operands attrs").check(|op| {
            let count = op.map("map").results.len();
            ensure!(count == 1 || count > 1 && op.kind() != OpKind::AffineApply, "cannot have a map of {count} results");
            check_map(op.map("map"), op.operands)
        }),
        row("affine.load", "memref:memref indices*:index -> result=element.memref #map:map", "%memref &indices attrs : !memref")
            .check(|op| check_access(op, 0)),
        row("affine.store", "value=element.memref memref:memref indices*:index #map:map", "%value , %memref &indices attrs : !memref")
            .check(|op| check_access(op, 1)),
        row("affine.vector_load", "memref:memref indices*:index -> result:vector #map:map", "%memref &indices attrs : !memref , !result")
            .check(|op| check_access(op, 0).and(same_element(op.operand(0), op.result(0)))),
        row(
            "affine.vector_store",
            "value:vector memref:memref indices*:index #map:map",
            "%value , %memref &indices attrs : !memref , !value",
        )
        .check(|op| check_access(op, 1).and(same_element(op.operand(0), op.operand(1)))),
        custom(
            "affine.prefetch",
            "memref:memref indices*:index #map:map #isWrite:i1 #localityHint:i32 #isDataCache:i1",
            super::memref::parse_prefetch,
            super::memref::print_prefetch,
        )
        .check(|op| check_access(op, 0)),
        custom("affine.dma_start", "operands* #src_map:map #dst_map:map #tag_map:map", parse_dma, print_dma).check(check_dma),
        custom("affine.dma_wait", "operands* #tag_map:map", parse_dma, print_dma).check(check_dma),
        row(
            "affine.delinearize_index",
            "linear:index basis*:index -> results*:index #static_basis:ints",
            "%linear into _ (basis#static_basis attrs : !results",
        )
        .check(|op| check_basis(op, &op.operands[1..], op.results.len())),
        row(
            "affine.linearize_index",
            "indices*:index basis*:index -> result:index #static_basis:ints #disjoint:unit",
            "{ disjoint #disjoint } _ [ %indices ] by _ (basis#static_basis attrs : !result",
        )
        .infer(|_, state| {
            state.attrs.retain(|attr| attr.name != "disjoint" || attr.value != Attr::bool(false));
            None
        })
        .check(|op| check_basis(op, op.segment(1), op.segment(0).len())),
    ]
}

/// Whether `expr` depends on a dimension. Returns `None` if it is not affine or refers to an input that `map` lacks.
fn has_dimension(map: &AffineMap, expr: &AffineExpr) -> Option<bool> {
    match *expr {
        AffineExpr::Const(_) => Some(false),
        AffineExpr::Dim(position) => (position < map.dims).then_some(true),
        AffineExpr::Symbol(position) => (position < map.symbols).then_some(false),
        AffineExpr::Binary(op, ref sides) => {
            let (lhs, rhs) = (has_dimension(map, &sides[0])?, has_dimension(map, &sides[1])?);
            (!rhs || op == AffineOp::Add || op == AffineOp::Mul && !lhs).then_some(lhs || rhs)
        }
    }
}

pub(super) fn check_affine(map: &AffineMap) -> Checked {
    ensure!(map.results.iter().all(|expr| has_dimension(map, expr).is_some()), "has a map that is not affine: {map}");
    Ok(())
}

fn check_map(map: &AffineMap, operands: &[ValueId]) -> Checked {
    ensure!(map.inputs() == operands.len(), "has {} operands for the map {map}", operands.len());
    check_affine(map)
}

fn check_access(op: Op, memref: usize) -> Checked {
    let map = op.map("map");
    one_per_dimension(op.operand(memref), map.results.len(), "subscripts")?;
    check_map(map, &op.operands[memref + 1..])
}

fn check_basis(op: Op, values: &[ValueId], count: usize) -> Checked {
    let basis = mixed(op, "static_basis", values)?;
    ensure!(count == basis.len() || count == basis.len() + 1, "has {count} indices for a basis of {}", basis.len());
    let positive = basis.iter().all(|&size| size > 0 || size == DYNAMIC);
    ensure!(positive || op.kind() == OpKind::AffineLinearizeIndex, "needs a positive basis");
    Ok(())
}

/// Parses a loop bound: a literal, a symbol, or a map with its operands. Returns how many operands were added.
fn parse_bound(parser: &mut Parser, state: &mut OpState, name: &'static str, keyword: &str) -> Parsed<usize> {
    let (start, has_keyword) = (parser.cursor.position, parser.eat(keyword));
    let (map, operands) = match parser.peek() {
        b'%' => (AffineMap::new(0, 1, [AffineExpr::Symbol(0)]), Uses::from_slice(&[parser.operand()?])),
        b'0'..=b'9' | b'-' => (AffineMap::constant(parser.integer()?), Uses::new()),
        _ => match parser.attr()? {
            Attr::Int(value, _) => (AffineMap::constant(value), Uses::new()),
            Attr::Map(map) if has_keyword || map.results.len() < 2 => {
                (map.clone(), map_operands(parser, Some(&Attr::Map(map)))?)
            }
            Attr::Map(_) => return parser.fail_at(start, format_args!("a bound of several results needs `{keyword}`")),
            _ => return parser.fail_at(start, "expected a bound"),
        },
    };
    state.set(name, Attr::Map(map));
    parser.add(state, &operands, Type::Index).map(|()| operands.len())
}

fn parse_for(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let mut arguments = Arguments::from_slice(&[(parser.definition()?, Type::Index)]);
    parser.skip_location()?;
    parser.expect("=")?;
    let lower = parse_bound(parser, state, "lowerBoundMap", "max")?;
    parser.expect("to")?;
    let upper = parse_bound(parser, state, "upperBoundMap", "min")?;
    state.set("step", Attr::index(if parser.eat("step") { parser.integer()? } else { 1 }));
    parse_iter_args(parser, state, "iter_args", &mut arguments)?;
    state.set_segments(&[lower, upper, state.results.len()]);
    parser.add_region(state, &arguments, TERMINATOR)?;
    parser.attrs(state)
}

fn print_bound(printer: &mut Printer, bound: Applied, keyword: &str) {
    match (&*bound.map.results, bound.operands) {
        (&[AffineExpr::Const(value)], []) => printer.int(value),
        ([AffineExpr::Symbol(0)], &[symbol]) => printer.value(symbol),
        ([_], _) => printer.attr(&Attr::Map(bound.map.clone())).map_operands(bound),
        _ => printer.text(keyword).attr(&Attr::Map(bound.map.clone())).map_operands(bound),
    };
}

fn print_for(printer: &mut Printer, op: Op) -> Option<()> {
    let (view, module) = (AffineFor(op.id), op.module);
    print_bound(printer.text(" ").value(view.iv(module)).text(" = "), view.lower_bound(module), "max ");
    print_bound(printer.text(" to "), view.upper_bound(module), "min ");
    if view.step(module) != 1 {
        printer.text(" step ").int(view.step(module));
    }
    print_iter_args(printer, op, " iter_args", view.inits(module));
    printer.body(op, 0, TERMINATOR).attrs(op, &["lowerBoundMap", "upperBoundMap", "step"]);
    Some(())
}

fn check_for(op: Op) -> Checked {
    for (group, name) in ["lowerBoundMap", "upperBoundMap"].into_iter().enumerate() {
        ensure!(!op.map(name).results.is_empty(), "needs a bound in `{name}`");
        check_map(op.map(name), op.segment(group))?;
    }
    ensure!(op.int("step") > 0, "needs a positive step");
    op.expect_types("initial values", op.segment(2), op.types(op.results))?;
    op.expect_types("arguments", op.arguments(0), once(Type::Index).chain(op.types(op.results)))
}

fn parse_if(parser: &mut Parser, state: &mut OpState) -> Parsed {
    state.set("condition", parser.attr()?);
    let operands = map_operands(parser, state.get("condition"))?;
    parser.add(state, &operands, Type::Index)?;
    parse_branches(parser, state, TERMINATOR)
}

fn print_if(printer: &mut Printer, op: Op) -> Option<()> {
    printer.text(" ").attr(op.attr("condition")?).map_operands(AffineIf(op.id).constraints(op.module));
    print_branches(printer, op, TERMINATOR, &["condition"])
}

/// Parses the bounds of an `affine.parallel`, such as `(%a, max(%b, 0))`. One value may be a dimension in one bound and
/// a symbol in another, which subscripts do not allow.
fn parse_grouped_bounds<'t>(
    parser: &mut Parser<'t>,
    state: &mut OpState,
    names: &[&'static str],
    keyword: &str,
) -> Parsed {
    let (mut all, mut results, mut sizes) = (AffineInputs::default(), Vec::new(), Vec::new());
    parser.expect("(")?;
    parser.list_until(")", |parser| {
        let mut leaves = AffineInputs::default();
        let group = match parser.eat(keyword) && parser.eat("(") {
            true => parser.affine_exprs(&mut leaves, ")")?,
            false => [parser.affine_expr(&mut leaves)?].into_iter().collect(),
        };
        let merge = |into: &mut Uses<'t>, names: &Uses<'t>| -> Vec<u32> {
            let position = |&name| {
                into.iter().position(|other| other.same_name(name)).unwrap_or_else(|| (into.len(), into.push(name)).0)
                    as u32
            };
            names.iter().map(position).collect()
        };
        let (dims, symbols) = (merge(&mut all.dims, &leaves.dims), merge(&mut all.symbols, &leaves.symbols));
        sizes.push(group.len() as u64);
        results.extend(group.iter().map(|expr| {
            expr.substitute(&mut |leaf| match *leaf {
                AffineExpr::Dim(position) => AffineExpr::Dim(dims[position as usize]),
                AffineExpr::Symbol(position) => AffineExpr::Symbol(symbols[position as usize]),
                _ => leaf.clone(),
            })
        }));
        Ok(())
    })?;
    state.set(names[0], Attr::Map(all.map(results)));
    state.set(names[1], Attr::dense(Type::tensor(&[sizes.len() as i64], Type::I32), sizes));
    parser.add(state, &all.operands().collect::<Uses>(), Type::Index)
}

fn parse_parallel(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let arguments = parser.induction_variables()?;
    parser.expect("=")?;
    parse_grouped_bounds(parser, state, &PARALLEL_ATTRS[..2], "max")?;
    parser.expect("to")?;
    parse_grouped_bounds(parser, state, &PARALLEL_ATTRS[2..], "min")?;
    let (mut steps, mut reductions) = (vec![Attr::i64(1); arguments.len()], Vec::new());
    if parser.eat("step") {
        steps.clear();
        parser.expect("(")?;
        parser.list_until(")", |parser| parser.integer().map(|step| steps.push(Attr::i64(step))))?;
    }
    if parser.eat("reduce") {
        let names: Vec<_> = AtomicKind::ALL.iter().map(|kind| kind.name()).collect();
        parser.expect("(")?;
        parser.list_until(")", |parser| parser.member(&names).map(|kind| reductions.push(Attr::i64(kind as i64))))?;
    }
    state.set("steps", Attr::array(steps));
    state.set("reductions", Attr::array(reductions));
    state.results.extend(parser.arrow_types()?);
    parser.add_region(state, &arguments, TERMINATOR)?;
    parser.attrs(state)
}

fn print_grouped_bounds(printer: &mut Printer, bounds: GroupedBounds, keyword: &str) -> Option<()> {
    for (position, group) in bounds.groups().enumerate() {
        let [open, close] = if group.len() == 1 { ["", ""] } else { [keyword, ")"] };
        printer.text(if position > 0 { ", " } else { "" }).text(open).affine_exprs(bounds.applied, group)?.text(close);
    }
    Some(())
}

fn print_parallel(printer: &mut Printer, op: Op) -> Option<()> {
    let (view, module) = (AffineParallel(op.id), op.module);
    print_grouped_bounds(printer.text(" (").values(view.ivs(module)).text(") = ("), view.lower_bounds(module), "max(")?;
    print_grouped_bounds(printer.text(") to ("), view.upper_bounds(module), "min(")?;
    let steps = view.steps(module);
    if steps.iter().any(|&step| step != 1) {
        printer.text(") step (").list(steps, Printer::int);
    }
    if !op.results.is_empty() {
        printer
            .text(") reduce (")
            .list(view.reductions(module), |printer, kind| printer.text("\"").text(kind.name()).text("\""));
    }
    printer.text(")").arrow_types(op.results).body(op, 0, TERMINATOR).attrs(op, &PARALLEL_ATTRS);
    Some(())
}

/// Whether `affine.parallel` and `memref.atomic_rmw` may combine values of type `ty` in this way, in any release.
pub(crate) fn reduction_fits(kind: AtomicKind, ty: Type) -> bool {
    use AtomicKind::*;
    let float = super::arith::float_width(ty).is_some();
    match kind {
        Assign => true,
        AddF | MulF | MaximumF | MinimumF => float,
        MaxNumF | MinNumF => float || ty.int_width().is_none(),
        AddI | MulI | AndI | OrI | XOrI | MaxS | MinS | MaxU | MinU => ty.int_width().is_some() && ty != Type::Index,
    }
}

fn check_parallel(op: Op) -> Checked {
    let (steps, mut operands) = (int_list(op, "steps")?, op.operands);
    op.expect_types("arguments", op.arguments(0), indices(steps.len()))?;
    for names in PARALLEL_ATTRS[..4].chunks(2) {
        let (map, groups) = (op.map(names[0]), int_list(op, names[1])?);
        let fits = groups.len() == steps.len() && groups.iter().all(|&size| (1..=i32::MAX.into()).contains(&size));
        ensure!(
            fits && groups.iter().sum::<i64>() == map.results.len() as i64,
            "needs bounds for each of its dimensions"
        );
        check_map(map, operands.split_off(..map.inputs()).unwrap_or(operands))?;
    }
    ensure!(operands.is_empty(), "has more operands than its bounds use");
    ensure!(op.array("reductions").len() == op.results.len(), "needs one reduction for each result");
    for (attr, ty) in op.array("reductions").iter().zip(op.types(op.results)) {
        let kind = attr.as_int().and(AtomicKind::from_attr(attr)).ok_or("has an unknown kind of reduction")?;
        ensure!(reduction_fits(kind, ty), "cannot reduce {ty} with `{}`", kind.name());
    }
    Ok(())
}

fn dma_maps(kind: OpKind) -> &'static [&'static str] {
    if kind == OpKind::AffineDmaStart { &DMA_MAPS } else { &DMA_MAPS[2..] }
}

fn parse_dma(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let mut ends = Vec::new();
    for name in dma_maps(state.kind) {
        ends.push((parser.operand()?, subscripts(parser, state, name)?));
        parser.expect(",")?;
    }
    let counts = parser.operands()?;
    parser.attrs(state)?;
    parser.expect(":")?;
    for (position, (memref, leaves)) in ends.into_iter().enumerate() {
        let ty = if position > 0 { parser.expect(",").and_then(|()| parser.ty()) } else { parser.ty() }?;
        parser.add(state, &[memref], ty)?;
        parser.add(state, &leaves.operands().collect::<Uses>(), Type::Index)?;
    }
    parser.add(state, &counts, Type::Index)
}

fn print_dma(printer: &mut Printer, op: Op) -> Option<()> {
    // Upstream's syntax has no place for other attributes.
    (op.attrs().len() == dma_maps(op.kind()).len()).then_some(())?;
    let start = (op.kind() == OpKind::AffineDmaStart).then(|| DmaStart::of(op.module, op.id));
    let ends = start
        .map_or_else(|| vec![DmaEnd::waited_tag(op.module, op.id)], |dma| vec![dma.source, dma.destination, dma.tag]);
    let mut used = 0;
    for end in &ends {
        printer
            .text(" ")
            .value(end.memref)
            .text("[")
            .affine_exprs(end.subscripts, &end.subscripts.map.results)?
            .text("],");
        used += 1 + end.subscripts.operands.len();
    }
    printer.text(" ").values(&op.operands[used..]).text(" : ").list(ends, |printer, end| printer.types(&[end.memref]));
    Some(())
}

fn check_dma(op: Op) -> Checked {
    let mut rest = op.operands;
    for name in dma_maps(op.kind()) {
        let map = op.map(name);
        let end = rest.split_off(..1 + map.inputs()).ok_or("has too few operands for its maps")?;
        ensure!(op.module.type_of(end[0]).as_memref().is_some(), "needs a memref for `{name}`");
        one_per_dimension(op.module.type_of(end[0]), map.results.len(), "subscripts")?;
        op.expect_types("subscripts", &end[1..], indices(map.inputs())).and(check_affine(map))?;
    }
    let strided = rest.len() > 1 && op.kind() == OpKind::AffineDmaStart;
    op.expect_types("counts", rest, indices(if strided { 3 } else { 1 }))
}
