//! The `llvm` ops that compute with numbers.

use super::{intrinsics, lanes, named, same_lanes, without_syntax};
use crate::dialect::arith::Cast;
use crate::dialect::llvm::{LlvmElementwise, LlvmReduce};
use crate::ops::keywords::Keywords;
use crate::ops::{Checked, Op, Row, custom, family, row};
use crate::text::parser::{Parsed, Parser};
use crate::text::printer::Printer;
use crate::{Attr, Module, OpKind, OpState, Type};

const CALL: &str = "( %a ) attrs : !function";
const CALL_2: &str = "( %a , %b ) attrs : !function";
const CALL_3: &str = "( %a , %b , %c ) attrs : !function";
const CAST: &str = "%a attrs : !a to !result";

/// A signature that ends in `fastmathFlags`.
macro_rules! fast {
    ($signature:literal) => {
        concat!($signature, " #fastmathFlags:angled/llvm.fastmath~none")
    };
}

pub(super) fn rows() -> Vec<Row> {
    let elementwise = [
        row(
            named("", "add sub mul shl"),
            "a:int b=a -> result=a #overflowFlags:angled/llvm.overflow~none",
            "%a , %b { overflow #overflowFlags } attrs : !a",
        )
        .infer(overflow_as_keywords),
        row(
            named("", "sdiv udiv ashr lshr"),
            "a:int b=a -> result=a #isExact:unit",
            "{ exact #isExact } %a , %b attrs : !a",
        ),
        row("llvm.or", "a:int b=a -> result=a #isDisjoint:unit", "{ disjoint #isDisjoint } %a , %b attrs : !a"),
        row(named("", "srem urem and xor"), "a:int b=a -> result=a", "%a , %b attrs : !a"),
        row(named("", "fadd fsub fmul fdiv frem"), fast!("a:float b=a -> result=a"), "%a , %b attrs : !a"),
        row("llvm.fneg", fast!("a:float -> result=a"), "%a attrs : !a"),
        custom(
            "llvm.icmp",
            "a b=a -> result=bool.a #predicate:numbered/arith.cmpi",
            parse_comparison,
            print_comparison,
        ),
        custom(
            "llvm.fcmp",
            fast!("a:float b=a -> result=bool.a #predicate:numbered/llvm.fcmp"),
            parse_comparison,
            print_comparison,
        ),
        row("llvm.freeze", "a -> result=a", "%a attrs : !a"),
        row(intrinsics("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat"), "a:int b=a -> result=a", CALL_2),
        row(intrinsics("ctpop bswap bitreverse"), "a:int -> result=a", CALL),
        row(intrinsics("fshl fshr"), "a:int b=a c=a -> result=a", CALL_3),
        row("llvm.intr.expect", "a:int b=a -> result=a", "%a , %b attrs : !a"),
        without_syntax("llvm.intr.abs", "a:int -> result=a #is_int_min_poison:i1"),
        without_syntax(intrinsics("ctlz cttz"), "a:int -> result=a #is_zero_poison:i1"),
        without_syntax("llvm.intr.is.fpclass", "a:float -> result=bool.a #bit:i32"),
        row(intrinsics("minimum maximum minnum maxnum pow atan2 copysign"), fast!("a:float b=a -> result=a"), CALL_2),
        row(intrinsics("fma fmuladd"), fast!("a:float b=a c=a -> result=a"), CALL_3),
        row(
            intrinsics(
                "fabs ceil floor round roundeven rint nearbyint trunc sqrt exp exp2 log log2 log10 sin cos tan asin \
                acos atan sinh cosh tanh",
            ),
            fast!("a:float -> result=a"),
            CALL,
        ),
        row(
            "llvm.intr.experimental.constrained.fptrunc",
            "a:float -> result:float #roundingmode:numbered/llvm.rounding #fpExceptionBehavior:numbered/llvm.exceptions",
            "%a #roundingmode #fpExceptionBehavior attrs : !a to !result",
        ),
    ];
    let casts = [
        row(
            "llvm.trunc",
            "a:int -> result:int #overflowFlags:angled/llvm.overflow~none",
            "%a { overflow #overflowFlags } attrs : !a to !result",
        )
        .infer(overflow_as_keywords),
        row("llvm.zext", "a:int -> result:int #nonNeg:unit", "{ nneg #nonNeg } %a attrs : !a to !result"),
        row("llvm.uitofp", "a:int -> result:float #nonNeg:unit", "{ nneg #nonNeg } %a attrs : !a to !result"),
        row("llvm.sext", "a:int -> result:int", CAST),
        row("llvm.sitofp", "a:int -> result:float", CAST),
        row(named("", "fpext fptrunc"), "a:float -> result:float", CAST),
        row(named("", "fptosi fptoui"), "a:float -> result:int", CAST),
        row("llvm.ptrtoint", "a:pointers -> result:int", CAST),
        row("llvm.inttoptr", "a:int -> result:pointers", CAST),
        row("llvm.addrspacecast", "a:pointers -> result:pointers", CAST),
    ];
    let reductions = |keep: fn(LlvmReduce) -> bool| {
        family(&LlvmReduce::ALL.iter().copied().filter(|&member| keep(member)).collect::<Vec<_>>())
    };
    let others = [
        row("llvm.select", fast!("condition:bool a b=a -> result=a"), "%condition , %a , %b attrs : !condition , !a")
            .check(|op| if op.operand(0) == Type::I1 { Ok(()) } else { check_lanes(op) }),
        row("llvm.intr.powi", fast!("a:float b:counter -> result=a"), CALL_2),
        row("llvm.intr.sincos", fast!("a:float -> result:aggregate"), CALL).check(|op| check_pair(op, op.operand(0))),
        without_syntax(
            intrinsics("sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow smul.with.overflow umul.with.overflow"),
            "a:int b=a -> result:aggregate",
        )
        .check(|op| check_pair(op, op.operand(0).with_element(Type::I1))),
        without_syntax(reductions(LlvmReduce::is_predicated), "start=element.a a:vector mask=bool.a length:i32 -> result=element.a"),
        without_syntax(reductions(LlvmReduce::has_start), fast!("start=element.a a:vector -> result=element.a")),
        row(intrinsics("vector.reduce.fmin vector.reduce.fmax vector.reduce.fminimum vector.reduce.fmaximum"), fast!("a:vector -> result=element.a"), CALL),
        without_syntax(family(LlvmReduce::ALL), "a:vector -> result=element.a"),
    ];
    let elementwise = elementwise.into_iter().map(|row| row.check(check_lanes));
    elementwise.chain(casts.into_iter().map(|row| row.check(check_cast))).chain(others).collect()
}

/// In MLIR 22's generic form, the flags are the bits of a number.
fn overflow_as_keywords(_: &mut Module, state: &mut OpState) -> Option<()> {
    let flags = ["none", "nsw", "nuw", "nsw, nuw"].get(usize::try_from(state.get("overflowFlags")?.as_int()?).ok()?)?;
    state.set("overflowFlags", Attr::Enum("llvm.overflow", flags));
    state.attrs.retain(|attr| attr.name != "overflowFlags" || *flags != "none");
    Some(())
}

fn check_lanes(op: Op) -> Checked {
    let is_comparable = matches!(op.operand(0).element(), Type::Int(_) | Type::Pointer(_));
    ensure!(op.kind() != LlvmElementwise::ICmp.into() || is_comparable, "needs integers or pointers");
    ensure!(op.types(op.operands).all(|ty| ty.element() != Type::Index), "cannot take an index");
    same_lanes(op.types(op.operands).chain([op.result(0)]))
}

fn check_cast(op: Op) -> Checked {
    let [from, to] = [op.operand(0), op.result(0)].map(|ty| ty.element().bit_width());
    match op.kind().counterpart() {
        _ if from.is_none() || to.is_none() => {}
        OpKind::Cast(Cast::ExtSI | Cast::ExtUI) => ensure!(from < to, "needs a wider result"),
        OpKind::Cast(Cast::TruncI) => ensure!(from > to, "needs a narrower result"),
        _ => {}
    }
    check_lanes(op)
}

/// Checks that the result is a struct of the operand's type and `second`.
fn check_pair(op: Op, second: Type) -> Checked {
    op.operand(0).as_vector().map_or(Ok(0), |_| lanes(op.operand(0)))?;
    op.expect_types("results", op.results, [Type::structure(&[op.operand(0), second])].into_iter())
}

fn predicates(kind: OpKind) -> &'static [&'static str] {
    let name = if kind == LlvmElementwise::ICmp.into() { "arith.cmpi" } else { "llvm.fcmp" };
    Keywords::named(name).map_or(&[], |keywords| keywords.members)
}

fn parse_comparison(parser: &mut Parser, state: &mut OpState) -> Parsed {
    state.set("predicate", Attr::i64(parser.member(predicates(state.kind))? as i64));
    let operands = parser.operands()?;
    parser.attrs(state)?;
    parser.expect(":")?;
    let ty = parser.ty()?;
    state.results.push(ty.with_element(Type::I1));
    parser.add(state, &operands, ty)
}

fn print_comparison(printer: &mut Printer, op: Op) -> Option<()> {
    printer.text(" \"").text(predicates(op.kind())[op.int("predicate") as usize]).text("\" ").values(op.operands);
    printer.attrs(op, &["predicate"]).text(" : ").ty(op.operand(0));
    Some(())
}
