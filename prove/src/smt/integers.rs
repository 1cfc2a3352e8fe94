//! The ops on integers in SMT-LIB. The tests compare each with the interpreter, on all values of a narrow type.

use loopcheck_interp::symbolic::{Conversion, IntFlags, ScalarOp, ScalarType, Term};
use loopcheck_ir::AffineOp;
use loopcheck_ir::dialect::arith::{IntBinary, IntPredicate};
use loopcheck_ir::dialect::math::IntUnary;

use super::{Encoded, Writer, any, bit, literal};
use crate::WhyOpen;

pub(super) fn extended(value: &str, is_signed: bool, by: u32) -> String {
    format!("((_ {} {by}) {value})", if is_signed { "sign_extend" } else { "zero_extend" })
}

/// Whether `function` gives another number at `width` than it would without a limit.
fn wraps(function: &str, a: &str, b: &str, is_signed: bool, width: u32) -> String {
    let by = if function == "bvmul" { width } else { 1 };
    let [a, b, result] = [a, b, &format!("({function} {a} {b})")].map(|value| extended(value, is_signed, by));
    format!("(not (= ({function} {a} {b}) {result}))")
}

fn binary(op: IntBinary, width: u32, flags: IntFlags, a: &str, b: &str) -> Encoded {
    use IntBinary::*;
    let (zero, one, call) = (literal(0, width), literal(1, width), |function: &str| format!("({function} {a} {b})"));
    let when = |is_set: bool, condition: String| is_set.then_some(condition);
    let ring = |function| {
        let signed = when(flags.nsw(), wraps(function, a, b, true, width));
        (call(function), signed.into_iter().chain(when(flags.nuw(), wraps(function, a, b, false, width))).collect())
    };
    let shift = |function: &str, checks: &[(bool, &str)]| {
        let loses =
            |&(is_set, back): &(bool, &str)| when(is_set, format!("(not (= ({back} {} {b}) {a}))", call(function)));
        let is_wide = format!("(bvugt {b} {})", literal((width - 1).into(), width));
        (call(function), checks.iter().filter_map(loses).chain([is_wide]).collect())
    };
    let is_inexact = |remainder: &str| format!("(not (= {} {zero}))", call(remainder));
    let divide = |function, remainder| (call(function), Vec::from_iter(when(flags.exact(), is_inexact(remainder))));
    let same_signs = format!("(= (bvslt {a} {zero}) (bvslt {b} {zero}))");
    let adjusted = |step: &str, quotient: &str, is_needed: String| {
        (format!("({step} {} (ite {is_needed} {one} {zero}))", call(quotient)), Vec::new())
    };
    let pick = |comparison| (format!("(ite {} {a} {b})", call(comparison)), Vec::new());
    match op {
        AddI => ring("bvadd"),
        SubI => ring("bvsub"),
        MulI => ring("bvmul"),
        AndI => (call("bvand"), Vec::new()),
        OrI => (call("bvor"), Vec::new()),
        XOrI => (call("bvxor"), Vec::new()),
        MinSI => pick("bvslt"),
        MaxSI => pick("bvsgt"),
        MinUI => pick("bvult"),
        MaxUI => pick("bvugt"),
        ShLI => shift("bvshl", &[(flags.nsw(), "bvashr"), (flags.nuw(), "bvlshr")]),
        ShRSI => shift("bvashr", &[(flags.exact(), "bvshl")]),
        ShRUI => shift("bvlshr", &[(flags.exact(), "bvshl")]),
        DivUI => divide("bvudiv", "bvurem"),
        DivSI => divide("bvsdiv", "bvsrem"),
        RemUI => (call("bvurem"), Vec::new()),
        RemSI => (call("bvsrem"), Vec::new()),
        CeilDivUI => adjusted("bvadd", "bvudiv", is_inexact("bvurem")),
        CeilDivSI => adjusted("bvadd", "bvsdiv", format!("(and {} {same_signs})", is_inexact("bvsrem"))),
        FloorDivSI => adjusted("bvsub", "bvsdiv", format!("(and {} (not {same_signs}))", is_inexact("bvsrem"))),
        IPowI => unreachable!("a power is opaque"),
    }
}

fn unary(op: IntUnary, width: u32, a: &str) -> String {
    let bit_at = |position: u32| format!("((_ extract {position} {position}) {a})");
    let zeros_before = |position: &dyn Fn(u32) -> u32| {
        let step = |rest, count: u32| {
            format!("(ite (= {} #b1) {} {rest})", bit_at(position(count)), literal(count.into(), width))
        };
        (0..width).rev().fold(literal(width.into(), width), step)
    };
    match op {
        IntUnary::AbsI => format!("(ite (bvslt {a} {}) (bvneg {a}) {a})", literal(0, width)),
        IntUnary::Ctlz => zeros_before(&|count| width - 1 - count),
        IntUnary::Cttz => zeros_before(&|count| count),
        IntUnary::Ctpop => (0..width)
            .fold(literal(0, width), |sum, at| format!("(bvadd {sum} {})", extended(&bit_at(at), false, width - 1))),
    }
}

fn cast(cast: Conversion, a: &str) -> Encoded {
    let (from, to) = (cast.from.width(), cast.to.width());
    if to >= from {
        return (extended(a, cast.is_signed(), to - from), Vec::new());
    }
    let low = format!("((_ extract {} 0) {a})", to - 1);
    let checks = [(cast.flags.nsw(), true), (cast.flags.nuw(), false)].into_iter().filter(|&(is_set, _)| is_set);
    let loses =
        checks.map(|(_, is_signed)| format!("(not (= {} {a}))", extended(&low, is_signed, from - to))).collect();
    (low, loses)
}

impl Writer<'_> {
    pub(super) fn integer_op(&mut self, op: ScalarOp, lhs: Term, rhs: Term) -> Result<Encoded, WhyOpen> {
        let width = match op {
            ScalarOp::Int(_, width, _) | ScalarOp::IntUnary(_, width) | ScalarOp::Carry(width) => width.into(),
            ScalarOp::HighProduct { width, .. } => width.into(),
            ScalarOp::Cast(conversion) => conversion.from.width(),
            _ => self.terms.type_of(lhs).or(self.terms.type_of(rhs)).map_or(64, ScalarType::width),
        };
        let ty = ScalarType::Int(width as u8);
        let (a, b) = (&self.value(lhs, ty)?, &self.value(rhs, ty)?);
        let value = match op {
            ScalarOp::Int(IntBinary::IPowI, ..) => self.opaque(op, &[(a.clone(), ty), (b.clone(), ty)], ty)?,
            ScalarOp::Int(op, _, flags) => return Ok(binary(op, width, flags, a, b)),
            ScalarOp::Cast(conversion) => return Ok(cast(conversion, a)),
            ScalarOp::IntUnary(op, _) => unary(op, width, a),
            ScalarOp::CmpI(IntPredicate::Eq) => bit(&format!("(= {a} {b})")),
            ScalarOp::CmpI(IntPredicate::Ne) => bit(&format!("(not (= {a} {b}))")),
            ScalarOp::CmpI(predicate) => bit(&format!("(bv{} {a} {b})", predicate.name())),
            ScalarOp::Carry(_) => bit(&wraps("bvadd", a, b, false, width)),
            ScalarOp::HighProduct { signed, .. } => {
                let [a, b] = [a, b].map(|value| extended(value, signed, width));
                format!("((_ extract {} {width}) (bvmul {a} {b}))", 2 * width - 1)
            }
            ScalarOp::Affine(AffineOp::Add) => format!("(bvadd {a} {b})"),
            ScalarOp::Affine(AffineOp::Mul) => format!("(bvmul {a} {b})"),
            ScalarOp::Affine(AffineOp::Mod) => format!("(bvsmod {a} {b})"),
            ScalarOp::Affine(AffineOp::FloorDiv) => binary(IntBinary::FloorDivSI, width, IntFlags::NONE, a, b).0,
            ScalarOp::Affine(AffineOp::CeilDiv) => binary(IntBinary::CeilDivSI, width, IntFlags::NONE, a, b).0,
            _ => unreachable!("{op:?} is a select, or has floats"),
        };
        Ok((value, Vec::new()))
    }

    /// The condition under which `op` has UB.
    pub(super) fn traps(&self, op: ScalarOp, lhs: Term, rhs: Term) -> Result<String, WhyOpen> {
        use IntBinary::*;
        let width = if let ScalarOp::Int(_, width, _) = op { width } else { 64 };
        let (a, b) = (self.value(lhs, ScalarType::Int(width))?, self.value(rhs, ScalarType::Int(width))?);
        let (bad_lhs, bad_rhs, number) = (self.poison(lhs), self.poison(rhs), |value| literal(value, width.into()));
        let unless_poison = |condition: String| format!("(and (not {bad_lhs}) (not {bad_rhs}) {condition})");
        let (zero, least) = (number(0), number(1 << (width - 1)));
        Ok(match op {
            ScalarOp::Int(IPowI, ..) => unless_poison(format!("(= {a} {zero}) (bvslt {b} {zero})")),
            ScalarOp::Int(DivUI | CeilDivUI | RemUI, ..) => any(&[bad_rhs, format!("(= {b} {zero})")]),
            ScalarOp::Int(..) => {
                let overflows = unless_poison(format!("(= {a} {least}) (= {b} {})", number(-1)));
                any(&[bad_rhs, format!("(= {b} {zero})"), overflows])
            }
            ScalarOp::Affine(AffineOp::Add) => unless_poison(wraps("bvadd", &a, &b, true, 64)),
            ScalarOp::Affine(AffineOp::Mul) => unless_poison(wraps("bvmul", &a, &b, true, 64)),
            _ => any(&[bad_rhs, format!("(bvsle {b} {zero})")]),
        })
    }
}
