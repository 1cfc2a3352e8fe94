//! Syntax and verifier rules of the `arith`, `math` and `index` dialects.

use super::shapes::same_container;
use super::{Checked, Op, Row, custom, family, row};
use crate::dialect::arith::{Cast, FloatBinary, IntBinary};
use crate::dialect::index::IndexBinary;
use crate::dialect::math::{FloatClass, FloatUnary, IntUnary};
use crate::text::parser::{Parsed, Parser};
use crate::{Attr, OpKind, OpState, Type};

pub(super) const CAST: &str = "%source attrs : !source to !result";
pub(super) const BINARY: &str = "%lhs , %rhs attrs : !lhs";

/// A signature that ends in optional fast-math flags.
macro_rules! fastmath {
    ($signature:literal) => {
        concat!($signature, " #fastmath:angled/arith.fastmath~none")
    };
}

pub(super) fn rows() -> Vec<Row> {
    vec![
        custom("arith.constant", "-> result #value:any", parse_constant, |printer, op| {
            printer.attrs(op, &["value"]).text(" ").attr(op.attr("value")?);
            Some(())
        })
        .check(check_constant),
        row(
            "arith.addi arith.subi arith.muli arith.shli",
            "lhs:int rhs=lhs -> result=lhs #overflowFlags:angled/arith.overflow~none",
            "%lhs , %rhs { overflow #overflowFlags } attrs : !lhs",
        ),
        row(
            "arith.divsi arith.divui arith.shrsi arith.shrui",
            "lhs:int rhs=lhs -> result=lhs #isExact:unit",
            "%lhs , %rhs { exact #isExact } attrs : !lhs",
        ),
        row(family(IntBinary::ALL), "lhs:int rhs=lhs -> result=lhs", BINARY),
        row(
            "arith.addf arith.subf arith.mulf arith.divf",
            fastmath!("lhs:float rhs=lhs -> result=lhs #roundingmode?:numbered/arith.rounding"),
            "%lhs , %rhs { #roundingmode } { fastmath #fastmath } attrs : !lhs",
        ),
        row(
            family(FloatBinary::ALL) + " arith.maximumnumf arith.minimumnumf",
            fastmath!("lhs:float rhs=lhs -> result=lhs"),
            "%lhs , %rhs { fastmath #fastmath } attrs : !lhs",
        ),
        row(family(IntUnary::ALL), "operand:int -> result=operand", "%operand attrs : !operand"),
        row(
            family(FloatUnary::ALL) + " arith.flush_denormals",
            fastmath!("x:float -> result=x"),
            "%x { fastmath #fastmath } attrs : !x",
        ),
        row(family(FloatClass::ALL), fastmath!("x:float -> result=bool.x"), "%x attrs : !x"),
        row("math.sincos", fastmath!("x:float -> sin=x cos=x"), "%x { fastmath #fastmath } attrs : !x"),
        row(
            "math.fma",
            fastmath!("a:float b=a c=a -> result=a #roundingmode?:numbered/arith.rounding"),
            "%a , %b , %c { #roundingmode } { fastmath #fastmath } attrs : !a",
        ),
        row(
            "math.clampf",
            fastmath!("x:float min=x max=x -> result=x"),
            "%x to _ [ %min , %max ] { fastmath #fastmath } attrs : !x",
        ),
        row(
            "math.fpowi",
            fastmath!("x:float power:int -> result=x"),
            "%x , %power { fastmath #fastmath } attrs : !x , !power",
        )
        .check(|op| same_container(op.operand(0), op.operand(1))),
        row(
            "arith.addui_extended arith.subui_extended",
            "lhs:int rhs=lhs -> sum=lhs carry=bool.lhs",
            "%lhs , %rhs attrs : !lhs , !carry",
        ),
        row("arith.mulsi_extended arith.mului_extended", "lhs:int rhs=lhs -> low=lhs high=lhs", BINARY),
        row(
            "arith.cmpi",
            "lhs:int rhs=lhs -> result=bool.lhs #predicate:numbered/arith.cmpi",
            "#predicate , %lhs , %rhs attrs : !lhs",
        ),
        row(
            "arith.cmpf",
            fastmath!("lhs:float rhs=lhs -> result=bool.lhs #predicate:numbered/arith.cmpf"),
            "#predicate , %lhs , %rhs { fastmath #fastmath } attrs : !lhs",
        ),
        custom("arith.select", "condition:bool then else=then -> result=then", parse_select, |printer, op| {
            let typed = if op.operand(0) == Type::I1 { 1..2 } else { 0..2 };
            printer.text(" ").values(op.operands).attrs(op, &[]).text(" : ").types(&op.operands[typed]);
            Some(())
        })
        .check(|op| if op.operand(0) == Type::I1 { Ok(()) } else { same_container(op.operand(0), op.result(0)) }),
        row(
            "arith.trunci",
            "source -> result #overflowFlags:angled/arith.overflow~none",
            "%source { overflow #overflowFlags } attrs : !source to !result",
        )
        .check(check_cast),
        row(
            "arith.extf",
            "source -> result #fastmath?:angled/arith.fastmath",
            "%source { fastmath #fastmath } attrs : !source to !result",
        )
        .check(check_cast),
        row(
            "arith.truncf arith.convertf",
            "source -> result #roundingmode?:numbered/arith.rounding #fastmath?:angled/arith.fastmath",
            "%source { #roundingmode } { fastmath #fastmath } attrs : !source to !result",
        )
        .check(check_cast),
        row(
            "arith.extui arith.uitofp arith.index_castui",
            "source -> result #nonNeg:unit",
            "%source { nneg #nonNeg } attrs : !source to !result",
        )
        .check(check_cast),
        row(family(Cast::ALL), "source -> result", CAST).check(check_cast),
        row(
            "arith.scaling_extf",
            "source scale -> result #fastmath?:angled/arith.fastmath",
            "%source , %scale { fastmath #fastmath } attrs : !source , !scale to !result",
        )
        .check(|op| check_scaling(op, op.operand(0), op.result(0))),
        row(
            "arith.scaling_truncf",
            "source scale -> result #roundingmode?:numbered/arith.rounding #fastmath?:angled/arith.fastmath",
            "%source , %scale { #roundingmode } { fastmath #fastmath } attrs : !source , !scale to !result",
        )
        .check(|op| check_scaling(op, op.result(0), op.operand(0))),
        row(family(IndexBinary::ALL), "lhs:index rhs:index -> result:index", "%lhs , %rhs attrs"),
        row("index.constant", "-> result:index #value:index", "attrs #value"),
        row("index.bool.constant", "-> result:i1 #value:i1", "attrs #value"),
        row(
            "index.cmp",
            "lhs:index rhs:index -> result:i1 #pred:word/index.cmp_predicate",
            "#pred ( %lhs , %rhs ) attrs",
        ),
        row("index.sizeof", "-> result:index", "attrs"),
        row("index.casts index.castu", "source -> result", CAST).check(|op| {
            let (from, to) = (op.operand(0), op.result(0));
            let integers = from.int_width().and(to.int_width()).is_some();
            ensure!(integers && (from == Type::Index) != (to == Type::Index), "cannot cast {from} to {to}");
            Ok(())
        }),
    ]
}

/// The width of a float type that the interpreter does not support, such as `f80`.
pub(crate) fn opaque_float_width(name: &str) -> Option<u32> {
    match name {
        "f80" | "f128" => name[1..].parse().ok(),
        _ => name.strip_prefix('f')?.split_once('E')?.0.parse().ok(),
    }
}

pub(super) fn float_width(ty: Type) -> Option<u32> {
    match ty {
        Type::Float(kind) => Some(kind.width()),
        Type::Opaque(name) => opaque_float_width(&name),
        _ => None,
    }
}

/// Parses a typed attribute. Its type is also the type of the result.
fn parse_constant(parser: &mut Parser, state: &mut OpState) -> Parsed {
    parser.attrs(state)?;
    let start = parser.cursor.position;
    parser.attr_type = None;
    let value = parser.attr()?;
    let Some(ty) = value.ty().or(parser.attr_type) else {
        return parser.fail_at(start, "expected a value with a type");
    };
    state.results.push(ty);
    state.set("value", value);
    Ok(())
}

fn check_constant(op: Op) -> Checked {
    let (value, ty) = (op.attr("value").unwrap_or(&Attr::Unit), op.result(0));
    let fits = match value {
        Attr::Opaque(text) => text.ends_with(&format!(": {ty}")),
        Attr::Dense(dense) => {
            dense.ty == ty && (dense.bits.len() == 1 || super::element_count(ty) == Some(dense.bits.len() as i64))
        }
        _ => value.ty() == Some(ty) && !matches!(ty, Type::SignedInt(_) | Type::UnsignedInt(_)),
    };
    ensure!(fits, "needs a signless value of its result's type, {ty}");
    Ok(())
}

fn parse_select(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let operands = parser.operands()?;
    parser.attrs(state)?;
    parser.expect(":")?;
    let first = parser.ty()?;
    let (condition, ty) = if parser.eat(",") { (first, parser.ty()?) } else { (Type::I1, first) };
    state.results.push(ty);
    parser.add_typed(state, &operands, &[condition, ty, ty])
}

fn check_scaling(op: Op, narrow: Type, wide: Type) -> Checked {
    let [least, scale, most] = [narrow, op.operand(1), wide].map(|ty| float_width(ty.element()));
    ensure!(least.and(scale).is_some() && least < most, "cannot cast {} to {}", op.operand(0), op.result(0));
    same_container(narrow, wide).and(same_container(wide, op.operand(1)))
}

fn check_cast(op: Op) -> Checked {
    let OpKind::Cast(cast) = op.kind() else { return Ok(()) };
    let (source, result) = (op.operand(0), op.result(0));
    same_container(source, result)?;
    let (from, to) = (source.element(), result.element());
    let int = |ty| if let Type::Int(width) = ty { Some(width) } else { None };
    let narrower = |lhs: Option<u32>, rhs: Option<u32>| lhs.is_some() && lhs < rhs;
    let fits = match cast {
        Cast::IndexCast | Cast::IndexCastUI => {
            from == Type::Index && int(to).is_some() || to == Type::Index && int(from).is_some()
        }
        Cast::Bitcast => {
            int(from).or(float_width(from)).is_some_and(|width| int(to).or(float_width(to)) == Some(width))
        }
        _ if source.as_memref().is_some() => false,
        Cast::ExtSI | Cast::ExtUI => narrower(int(from), int(to)),
        Cast::TruncI => narrower(int(to), int(from)),
        Cast::ExtF => narrower(float_width(from), float_width(to)),
        Cast::TruncF => narrower(float_width(to), float_width(from)),
        Cast::SIToFP | Cast::UIToFP => int(from).and(float_width(to)).is_some(),
        Cast::FPToSI | Cast::FPToUI => float_width(from).and(int(to)).is_some(),
    };
    ensure!(fits, "cannot cast {source} to {result}");
    Ok(())
}
