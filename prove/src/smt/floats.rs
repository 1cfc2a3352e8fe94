//! The ops on floats in SMT-LIB. The tests compare each with the interpreter, on special values.
//!
//! SMT-LIB has one NaN, and leaves the minimum of two zeros open. So the bits of a NaN that an op makes are a variable, and
//! minima are spelled out.

use loopcheck_interp::symbolic::{Conversion, FastMath, Node, Operation, Rounding, ScalarOp, ScalarType, Term};
use loopcheck_ir::FloatKind;
use loopcheck_ir::dialect::arith::{Cast, FloatBinary, FloatPredicate};
use loopcheck_ir::dialect::math::{FloatClass, FloatUnary};

use super::integers::extended;
use super::{Encoded, Writer, any, bit, from_bits, literal};
use crate::WhyOpen;

/// The bits of a float are followed through this many ops that keep them.
const MOST_STEPS: u32 = 6;

/// The bits of the exponent and the digits, for a type that follows IEEE 754.
pub(super) fn format(kind: FloatKind) -> Result<String, WhyOpen> {
    let digits = kind.mantissa_bits() + 1;
    kind.highest().is_infinite().then(|| format!("{} {digits}", kind.width() - digits)).ok_or(WhyOpen::NoEncoding)
}

fn extremum(op: FloatBinary, a: &str, b: &str) -> String {
    use FloatBinary::*;
    let (less, more) = if matches!(op, MinimumF | MinNumF) { (a, b) } else { (b, a) };
    let takes_lhs = format!("(or (fp.lt {less} {more}) (and (fp.eq {a} {b}) (fp.isNegative {less})))");
    let [if_lhs_is_nan, if_rhs_is_nan] = if matches!(op, MinimumF | MaximumF) { [a, b] } else { [b, a] };
    format!("(ite (fp.isNaN {a}) {if_lhs_is_nan} (ite (fp.isNaN {b}) {if_rhs_is_nan} (ite {takes_lhs} {a} {b})))")
}

fn comparison(predicate: FloatPredicate, a: &str, b: &str) -> String {
    use FloatPredicate::*;
    let call = |function: &str| format!("({function} {a} {b})");
    let ordered = match predicate {
        False | Uno => "false".into(),
        Oeq | Ueq => call("fp.eq"),
        Ogt | Ugt => call("fp.gt"),
        Oge | Uge => call("fp.geq"),
        Olt | Ult => call("fp.lt"),
        Ole | Ule => call("fp.leq"),
        One | Une => any(&[call("fp.lt"), call("fp.gt")]),
        Ord | True => any(&[call("fp.lt"), call("fp.geq")]),
    };
    let accepts_nan = matches!(predicate, Ueq | Ugt | Uge | Ult | Ule | Une | Uno | True);
    if accepts_nan { format!("(or (fp.isNaN {a}) (fp.isNaN {b}) {ordered})") } else { ordered }
}

fn to_integer(a: &str, is_signed: bool, width: u32) -> Result<Encoded, WhyOpen> {
    // Every type widens to `f64` exactly, which also holds the bounds.
    let whole = format!("(fp.roundToIntegral RTZ ((_ to_fp 11 53) RNE {a}))");
    let end = 2f64.powi((width - u32::from(is_signed)) as i32);
    let bound = |value: f64| from_bits(&literal(value.to_bits().into(), 64), ScalarType::Float(FloatKind::F64));
    let fits = format!(
        "(and (fp.geq {whole} {}) (fp.lt {whole} {}))",
        bound(if is_signed { -end } else { 0.0 })?,
        bound(end)?
    );
    let value = format!("((_ extract {} 0) ((_ fp.to_sbv {}) RTZ {a}))", width - 1, width + 2);
    Ok((value, vec![format!("(not {fits})")]))
}

impl Writer<'_> {
    fn float_bits(&mut self, term: Term, kind: FloatKind, steps: u32) -> Result<String, WhyOpen> {
        let (ty, width) = (ScalarType::Float(kind), kind.width());
        if let Some(bits) = self.untyped_bits(term, width).or_else(|| self.bits.get(&term).cloned()) {
            return Ok(bits);
        }
        let Node::Apply(operation, [a, b, c]) = self.terms.node(term) else { unreachable!("a variable has bits") };
        let [sign, rest] = [kind.sign_bit(), kind.sign_bit() - 1].map(|mask| literal(mask.into(), width));
        let mut of = |operand| self.float_bits(operand, kind, steps - 1);
        Ok(match (operation.op, steps) {
            (ScalarOp::FloatUnary(FloatUnary::NegF, _), 1..) => format!("(bvxor {} {sign})", of(a)?),
            (ScalarOp::FloatUnary(FloatUnary::AbsF, _), 1..) => format!("(bvand {} {rest})", of(a)?),
            (ScalarOp::Float(FloatBinary::CopySign, _), 1..) => {
                format!("(bvor (bvand {} {rest}) (bvand {} {sign}))", of(a)?, of(b)?)
            }
            (ScalarOp::Select, 1..) => {
                let (if_true, if_false) = (of(b)?, of(c)?);
                format!("(ite (= {} #b1) {if_true} {if_false})", self.value(a, ScalarType::Int(1))?)
            }
            (ScalarOp::Cast(Conversion { op: Cast::Bitcast, from: from @ ScalarType::Int(_), .. }), _) => {
                self.value(a, from)?
            }
            _ => {
                let name = format!("b{}", self.numbers[&term]);
                self.line(format_args!("(declare-const {name} (_ BitVec {width}))"));
                self.line(format_args!("(assert (= {} {}))", from_bits(&name, ty)?, self.value(term, ty)?));
                self.bits.insert(term, name.clone());
                name
            }
        })
    }

    fn float_cast(&mut self, cast: Conversion, operand: Term) -> Result<Encoded, WhyOpen> {
        let a = self.value(operand, cast.from)?;
        let value = match (cast.from, cast.to) {
            (ScalarType::Float(kind), to) if cast.op == Cast::Bitcast => {
                from_bits(&self.float_bits(operand, kind, MOST_STEPS)?, to)?
            }
            (_, to) if cast.op == Cast::Bitcast => from_bits(&a, to)?,
            (_, ScalarType::Int(width)) => return to_integer(&a, cast.is_signed(), width.into()),
            (ScalarType::Int(_), ScalarType::Float(kind)) => {
                format!("((_ to_fp {}) RNE {})", format(kind)?, extended(&a, cast.is_signed(), 2))
            }
            (ScalarType::Float(_), ScalarType::Float(kind)) => {
                let mode = match cast.rounding {
                    Rounding::NearestEven => "RNE",
                    Rounding::Downward => "RTN",
                    Rounding::Upward => "RTP",
                    Rounding::TowardZero => "RTZ",
                    Rounding::NearestAway => "RNA",
                };
                format!("((_ to_fp {}) {mode} {a})", format(kind)?)
            }
        };
        Ok((value, Vec::new()))
    }

    pub(super) fn float_op(&mut self, op: ScalarOp, operands: [Term; 3]) -> Result<Encoded, WhyOpen> {
        use {FloatBinary::*, FloatUnary::*};
        let (kind, count) = match (op, op.floats().0) {
            (ScalarOp::Cast(cast), _) => return self.float_cast(cast, operands[0]),
            (_, floats) => floats.expect("any other op on floats takes one"),
        };
        let ty = ScalarType::Float(kind);
        let [a, b, c] = [0, 1, 2].map(|at| self.value(operands[at.min(count - 1)], ty));
        let (a, b, c) = (&a?, &b?, &c?);
        let whole = |mode: &str| format!("(fp.roundToIntegral {mode} {a})");
        let value = match op {
            ScalarOp::Float(AddF, _) => format!("(fp.add RNE {a} {b})"),
            ScalarOp::Float(SubF, _) => format!("(fp.sub RNE {a} {b})"),
            ScalarOp::Float(MulF, _) => format!("(fp.mul RNE {a} {b})"),
            ScalarOp::Float(DivF, _) => format!("(fp.div RNE {a} {b})"),
            ScalarOp::Float(op @ (MinimumF | MaximumF | MinNumF | MaxNumF), _) => extremum(op, a, b),
            ScalarOp::Float(CopySign, _) => {
                let is_negative =
                    format!("(bvslt {} {})", self.float_bits(operands[1], kind, MOST_STEPS)?, literal(0, kind.width()));
                format!("(ite {is_negative} (fp.neg (fp.abs {a})) (fp.abs {a}))")
            }
            ScalarOp::FloatUnary(NegF, _) => format!("(fp.neg {a})"),
            ScalarOp::FloatUnary(AbsF, _) => format!("(fp.abs {a})"),
            ScalarOp::FloatUnary(Sqrt, _) => format!("(fp.sqrt RNE {a})"),
            ScalarOp::FloatUnary(Ceil, _) => whole("RTP"),
            ScalarOp::FloatUnary(Floor, _) => whole("RTN"),
            ScalarOp::FloatUnary(Trunc, _) => whole("RTZ"),
            ScalarOp::FloatUnary(Round, _) => whole("RNA"),
            ScalarOp::FloatUnary(RoundEven, _) => whole("RNE"),
            ScalarOp::Fma(_) => format!("(fp.fma RNE {a} {b} {c})"),
            ScalarOp::CmpF(predicate, _) => bit(&comparison(predicate, a, b)),
            ScalarOp::Class(FloatClass::IsNan, _) => bit(&format!("(fp.isNaN {a})")),
            ScalarOp::Class(FloatClass::IsInf, _) => bit(&format!("(fp.isInfinite {a})")),
            ScalarOp::Class(FloatClass::IsNormal, _) => bit(&format!("(fp.isNormal {a})")),
            ScalarOp::Class(FloatClass::IsFinite, _) => bit(&format!("(not (or (fp.isNaN {a}) (fp.isInfinite {a})))")),
            ScalarOp::ClampF(_) => {
                let value =
                    format!("(let ((capped {})) {})", extremum(MinimumF, a, c), extremum(MaximumF, "capped", b));
                return Ok((value, vec![format!("(fp.gt {b} {c})")]));
            }
            ScalarOp::FPowI(_) => {
                let own = self.terms.type_of(operands[1]).unwrap_or(ScalarType::INDEX);
                let exponent = extended(&self.value(operands[1], own)?, true, 64 - own.width());
                self.opaque(op, &[(a.clone(), ty), (exponent, ScalarType::INDEX)], ty)?
            }
            _ => self.opaque(op, &[(a.clone(), ty), (b.clone(), ty)][..count], ty)?,
        };
        Ok((value, Vec::new()))
    }

    /// The conditions under which an operand or the result is a value that `nnan` or `ninf` excludes.
    pub(super) fn broken_fast_math(
        &self,
        operation: Operation,
        result: Term,
        operands: [Term; 3],
    ) -> Result<Vec<String>, WhyOpen> {
        let (inputs, output) = operation.op.floats();
        let inputs =
            inputs.into_iter().flat_map(|(kind, count)| operands.into_iter().take(count).map(move |it| (it, kind)));
        let mut conditions = Vec::new();
        for (term, kind) in inputs.chain(output.map(|kind| (result, kind))) {
            for (flag, test) in [(FastMath::NO_NANS, "fp.isNaN"), (FastMath::NO_INFINITIES, "fp.isInfinite")] {
                if operation.fast_math.has(flag) {
                    conditions.push(format!("({test} {})", self.value(term, ScalarType::Float(kind))?));
                }
            }
        }
        Ok(conditions)
    }
}
