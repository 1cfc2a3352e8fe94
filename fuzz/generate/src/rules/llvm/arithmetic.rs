//! Rules for the `llvm` ops that compute with numbers.

use loopcheck_ir::dialect::arith::AtomicKind;
use loopcheck_ir::dialect::llvm::{LlvmElementwise, LlvmLanewise};
use loopcheck_ir::{Attr, OpId, OpKind, Type};

use super::super::shared::{offer_all, offer_results, state};
use super::{lane_count, lanes, memory, number, offer_pair};
use crate::builder::{Class, Container, Generator};
use crate::range::Interval;

/// Gives `op`, which was built as the counterpart of `member`, that kind and its attributes.
fn respell(g: &mut Generator, op: OpId, member: LlvmElementwise) {
    use LlvmElementwise::*;
    g.set_kind(op, member.into());
    for attr in g.attrs(op).to_vec() {
        g.remove_attr(op, attr.name);
        match (attr.name, attr.value) {
            ("overflowFlags", Attr::Enum(_, flags)) => g.set_attr(op, attr.name, Attr::Enum("llvm.overflow", flags)),
            ("fastmath", Attr::Enum(_, flags)) if !matches!(member, FPExt | FPTrunc) => {
                g.set_attr(op, "fastmathFlags", Attr::Enum("llvm.fastmath", flags))
            }
            (name @ ("predicate" | "isExact"), value) => g.set_attr(op, name, value),
            _ => {}
        }
    }
    let operand = g.operands(op)[0];
    let is_positive = g.is_within(operand, Interval::new(1, i64::MAX)) && g.chance(60);
    match member {
        Abs => g.set_attr(op, "is_int_min_poison", Attr::bool(is_positive)),
        Ctlz | Cttz => g.set_attr(op, "is_zero_poison", Attr::bool(is_positive)),
        ZExt | UIToFP if is_positive && g.is_recent() => g.set_attr(op, "nonNeg", Attr::Unit),
        _ => {}
    }
}

pub(in crate::rules) fn elementwise(g: &mut Generator, kind: OpKind) -> Option<()> {
    use LlvmElementwise::*;
    let OpKind::LlvmElementwise(member) = kind else { return None };
    (g.is_on_host() && (g.is_recent() || !matches!(member, Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh)))
        .then_some(())?;
    let counterpart = kind.counterpart();
    let source = match member {
        PtrToInt | IntToPtr | AddrSpaceCast => return memory::access(g, kind),
        // The exponent is a scalar even beside a vector.
        PowI => g.source(Container::Scalar, Class::Float, 0..=0),
        Select => number(g, Class::Sized),
        _ if g.takes(counterpart, Type::F32) => number(g, Class::Float),
        _ => number(g, Class::Signless),
    };
    let op = g.elementwise(counterpart, source)?;
    // An op whose rounding mode would be lost keeps its dialect, since the range of its result rests on that mode.
    if g.kind(op) == counterpart && g.attr(op, "roundingmode").is_none() {
        respell(g, op, member);
    }
    offer_all(g, op)
}

pub(in crate::rules) fn lanewise(g: &mut Generator, kind: OpKind) -> Option<()> {
    use LlvmLanewise::*;
    let OpKind::LlvmLanewise(member) = kind else { return None };
    (g.is_on_host() && (g.is_recent() || member != Sincos)).then_some(())?;
    let first = match member {
        IsFPClass | Sincos => number(g, Class::Float),
        ConstrainedFPTrunc => number(g, Class::Exactly(Type::F64)),
        Bswap => {
            let element = g.pick(&[Type::I16, Type::I32, Type::I64]);
            number(g, Class::Exactly(element))
        }
        Expect => g.source(Container::Scalar, Class::Signless, 0..=0),
        _ => number(g, Class::Signless),
    };
    let ty = g.type_of(first);
    let count = match member {
        Bswap | Bitreverse | Freeze | IsFPClass | Sincos | ConstrainedFPTrunc => 1,
        Fshl | Fshr => 3,
        _ => 2,
    };
    let operands: Vec<_> = [first].into_iter().chain((1..count).map(|_| g.operand_like(first))).collect();
    let state = match member {
        Sincos => return offer_pair(g, kind, &operands, [ty; 2]),
        SaddWithOverflow | UaddWithOverflow | SsubWithOverflow | UsubWithOverflow | SmulWithOverflow
        | UmulWithOverflow => return offer_pair(g, kind, &operands, [ty, ty.with_element(Type::I1)]),
        IsFPClass => {
            // The two kinds of NaN are tested together, since arithmetic may give either.
            let classes = g.between(0, 255) << 2 | g.pick(&[0, 3]);
            state(kind, &operands, ty.with_element(Type::I1)).attr("bit", Attr::int(classes, Type::I32))
        }
        ConstrainedFPTrunc => {
            let cast = state(kind, &operands, ty.with_element(Type::F32)).attr("fpExceptionBehavior", Attr::i64(0));
            cast.attr("roundingmode", Attr::i64(g.between(0, 4)))
        }
        _ => state(kind, &operands, ty),
    };
    offer_results(g, state)
}

pub(in crate::rules) fn reduce(g: &mut Generator, kind: OpKind) -> Option<()> {
    use AtomicKind::*;
    let OpKind::LlvmReduce(member) = kind else { return None };
    g.is_on_host().then_some(())?;
    let is_float = matches!(member.kind(), AddF | MulF | MinNumF | MaxNumF | MinimumF | MaximumF);
    let vector = lanes(g, if is_float { Class::Float } else { Class::Signless });
    let ty = g.type_of(vector);
    let mut operands: Vec<_> = member.has_start().then(|| g.scalar(ty.element())).into_iter().chain([vector]).collect();
    if member.is_predicated() {
        let length = g.between(0, lane_count(g, vector));
        operands.extend([g.scalar(ty.with_element(Type::I1)), g.number(length, Type::I32)]);
    }
    offer_results(g, state(kind, &operands, ty.element()))
}
