//! The range of an elementwise op's result, and whether the op is defined.
//!
//! Operands that are known exactly go to the interpreter. The rules here are for the others, and may be pessimistic.

use loopcheck_interp::{Scalar, evaluate};
use loopcheck_ir::dialect::arith::{Cast, FloatBinary, IntBinary};
use loopcheck_ir::dialect::math::FloatUnary;
use loopcheck_ir::{AffineOp, Module, OpId, OpKind, Type};

use super::Interval;

#[derive(Clone, Copy)]
struct Flags {
    nsw: bool,
    nuw: bool,
    exact: bool,
}

/// The values of result number `result` of `op`. `None` if the op may have undefined behaviour or give poison.
pub(crate) fn result_of(module: &Module, op: OpId, result: usize, operands: &[Interval]) -> Option<Interval> {
    let (from, to) = (module.type_of(module.operands(op)[0]).scalar(), module.type_of(module.results(op)[result]));
    let any = Interval::of(to);
    let has = |name, flag| module.attr(op, name).is_some_and(|flags| flags.has_flag(flag));
    let must_be_finite = ["nnan", "ninf", "fast"].into_iter().any(|flag| has("fastmath", flag));
    if operands.iter().all(|operand| operand.as_exact().is_some()) {
        let scalars = std::array::from_fn(|at| Scalar::index(operands.get(at).map_or(0, |operand| operand.low)));
        let value = evaluate(module, op, result, scalars).filter(|value| !value.is_poison())?;
        let float = |ty: Type, scalar: Scalar| ty.scalar().float_kind().map_or(0.0, |kind| kind.to_f64(scalar.bits()));
        let values = module.operands(op).iter().zip(scalars).map(|(&it, scalar)| float(module.type_of(it), scalar));
        if must_be_finite && !values.chain([float(to, value)]).all(f64::is_finite) {
            return None;
        }
        // A target may give other bits for these, so nothing may depend on ours.
        let is_free = float(to, value).is_nan() || module.attr(op, "fastmath").is_some() || is_open(module.kind(op));
        return Some(if is_free { any } else { Interval::exact(value.signed()) });
    }
    let [nsw, nuw] = ["nsw", "nuw"].map(|flag| has("overflowFlags", flag));
    let flags = Flags { nsw, nuw, exact: module.attr(op, "isExact").is_some() };
    match module.kind(op) {
        _ if must_be_finite => None,
        OpKind::IntBinary(kind) => binary(kind, flags, operands[0], operands[1], from),
        OpKind::IndexBinary(kind) => binary(kind.as_arith(), flags, operands[0], operands[1], from),
        OpKind::Cast(kind) => cast(kind, flags, operands[0], from, any),
        OpKind::IndexCastS => cast(Cast::IndexCast, flags, operands[0], from, any),
        OpKind::IndexCastU => cast(Cast::IndexCastUI, flags, operands[0], from, any),
        OpKind::Select => Some(operands[1].union(operands[2])),
        OpKind::MathClampF => {
            let bound = |at: usize| Some(from.float_kind()?.to_f64(operands[at].as_exact()? as u64));
            (bound(1)? <= bound(2)?).then_some(any)
        }
        _ => Some(any),
    }
}

/// Whether MLIR leaves the last bits of the result open, or the sign of a zero.
fn is_open(kind: OpKind) -> bool {
    use {FloatBinary::*, FloatUnary::*};
    match kind {
        OpKind::FloatUnary(unary) => !matches!(unary, NegF | AbsF | Ceil | Floor | Round | RoundEven | Trunc),
        OpKind::FloatBinary(binary) => matches!(binary, PowF | Atan2 | MinNumF | MaxNumF),
        _ => matches!(kind, OpKind::MathFPowI | OpKind::SpirvBinary(_)),
    }
}

/// The result of an op whose value without wrapping is `unwrapped`.
fn wrapped(unwrapped: Option<Interval>, flags: Flags, operands_are_positive: bool, any: Interval) -> Option<Interval> {
    match unwrapped.filter(|&unwrapped| any.contains(unwrapped)) {
        Some(result) => (!flags.nuw || operands_are_positive && result.low >= 0).then_some(result),
        None => (!flags.nsw && !flags.nuw).then_some(any),
    }
}

fn binary(kind: IntBinary, flags: Flags, lhs: Interval, rhs: Interval, ty: Type) -> Option<Interval> {
    use IntBinary::*;
    let (any, are_positive) = (Interval::of(ty), lhs.low >= 0 && rhs.low >= 0);
    let up_to = |high| Interval::new(0, high);
    let is_defined = match kind {
        DivUI | CeilDivUI | RemUI => !rhs.holds(0),
        DivSI | CeilDivSI | FloorDivSI | RemSI => !(rhs.holds(0) || rhs.holds(-1) && lhs.holds(any.low)),
        ShLI | ShRSI | ShRUI => up_to(i64::from(ty.int_width()?) - 1).contains(rhs),
        IPowI => rhs.low >= 0,
        _ => true,
    };
    if !is_defined || flags.exact {
        return None;
    }
    Some(match kind {
        AddI => wrapped(lhs.affine(AffineOp::Add, rhs), flags, are_positive, any)?,
        SubI => wrapped(lhs.corners(rhs, i64::checked_sub), flags, are_positive, any)?,
        MulI => wrapped(lhs.affine(AffineOp::Mul, rhs), flags, are_positive, any)?,
        ShLI => {
            let shifted = lhs.corners(rhs, |lhs, rhs| lhs.checked_mul(2i64.checked_pow(rhs as u32)?));
            wrapped(shifted, flags, are_positive, any)?
        }
        DivSI | DivUI | FloorDivSI if are_positive => lhs.affine(AffineOp::FloorDiv, rhs)?,
        CeilDivSI | CeilDivUI | ShRSI | ShRUI if are_positive => up_to(lhs.high),
        RemUI if rhs.low > 0 => up_to(rhs.high - 1),
        RemSI if rhs.low > 0 => Interval::new(if lhs.low < 0 { 1 - rhs.high } else { 0 }, rhs.high - 1),
        AndI | MinUI if are_positive => up_to(lhs.high.min(rhs.high)),
        AndI | MinUI if lhs.low >= 0 => up_to(lhs.high),
        AndI | MinUI if rhs.low >= 0 => up_to(rhs.high),
        OrI | XOrI if are_positive => up_to(((lhs.high.max(rhs.high) as u64 + 1).next_power_of_two() - 1) as i64),
        MinSI => Interval::new(lhs.low.min(rhs.low), lhs.high.min(rhs.high)),
        MaxSI => Interval::new(lhs.low.max(rhs.low), lhs.high.max(rhs.high)),
        MaxUI if are_positive => lhs.union(rhs),
        _ => any,
    })
}

fn cast(kind: Cast, flags: Flags, operand: Interval, from: Type, any: Interval) -> Option<Interval> {
    match kind {
        Cast::FPToSI | Cast::FPToUI => None,
        Cast::ExtUI | Cast::IndexCastUI if operand.low < 0 => {
            let largest = Interval::of(from).high;
            Some(if largest < any.high { Interval::new(0, largest * 2 + 1) } else { any })
        }
        Cast::ExtSI | Cast::ExtUI | Cast::TruncI | Cast::IndexCast | Cast::IndexCastUI => {
            wrapped(Some(operand), flags, true, any)
        }
        Cast::ExtF | Cast::TruncF | Cast::SIToFP | Cast::UIToFP | Cast::Bitcast => Some(any),
    }
}
