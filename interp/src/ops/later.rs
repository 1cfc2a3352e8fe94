//! Runs the elementwise ops that have an attribute from a release after MLIR 22: a rounding mode on float arithmetic,
//! or `nneg` on a cast. They are rare, so they have no fast path.

use std::cmp::Ordering;

use loopcheck_ir::dialect::arith::FloatBinary::{AddF, DivF, MulF, SubF};
use loopcheck_ir::{Attr, FloatKind, OpId, OpKind};
use num_bigint::BigInt;

use crate::Scalar;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::scalar::cast::{Conversion, Rounding};
use crate::scalar::int::poison_if;
use crate::scalar::{FastMath, ScalarOp, ScalarType, exact};

/// Every finite float is a whole multiple of two to the minus this power.
const SCALE: i32 = 1074;

/// A finite `value` times two to the power [`SCALE`].
fn scaled(value: f64) -> BigInt {
    let (fraction, exponent) = libm::frexp(value);
    BigInt::from(libm::scalbn(fraction, 53) as i64) << (exponent + SCALE) >> 53u8
}

/// The numerator and the positive denominator of the exact result, scaled as by [`scaled`]. Returns `None` unless that
/// is a number.
fn exact_result(op: ScalarOp, [a, b, c]: [f64; 3]) -> Option<(BigInt, BigInt)> {
    [a, b, c].iter().all(|operand| operand.is_finite()).then_some(())?;
    let one = || BigInt::from(1);
    Some(match op {
        ScalarOp::Float(AddF, _) => (scaled(a) + scaled(b), one()),
        ScalarOp::Float(SubF, _) => (scaled(a) - scaled(b), one()),
        ScalarOp::Float(MulF, _) => (scaled(a) * scaled(b), one() << SCALE),
        ScalarOp::Float(DivF, _) if b != 0.0 => (scaled(a * b.signum()) << SCALE, scaled(b.abs())),
        ScalarOp::Fma(_) => (scaled(a) * scaled(b) + (scaled(c) << SCALE), one() << SCALE),
        _ => return None,
    })
}

/// The bits of the result under `rounding`, given those of the nearest one.
fn rounded(op: ScalarOp, kind: FloatKind, rounding: Rounding, operands: [f64; 3], nearest: u64) -> u64 {
    let Some((numerator, denominator)) = exact_result(op, operands) else { return nearest };
    let sign_bit = 1 << (kind.width() - 1);
    if numerator == BigInt::ZERO {
        // Under this mode, a sum that is exactly zero is +0.0 only if both its terms are.
        let [a, b, c] = operands.map(f64::is_sign_negative);
        let is_negative = match op {
            ScalarOp::Float(AddF, _) => a || b,
            ScalarOp::Float(SubF, _) => a || !b,
            ScalarOp::Fma(_) => a != b || c,
            _ => false,
        };
        return if rounding == Rounding::Downward && is_negative { sign_bit } else { nearest };
    }
    let (is_negative, exact) = (numerator < BigInt::ZERO, BigInt::from(numerator.magnitude().clone()));
    let magnitude = |bits: u64| {
        let value = kind.to_f64(bits).abs();
        value.is_finite().then(|| scaled(value) * &denominator)
    };
    // `inner` is the neighbour towards zero. For a given sign, adding 1 to the bits gives the next larger magnitude.
    let inner = match magnitude(nearest).map_or(Ordering::Greater, |nearest| nearest.cmp(&exact)) {
        Ordering::Equal => return nearest,
        Ordering::Less => nearest,
        Ordering::Greater => nearest - 1,
    };
    let is_tie = || magnitude(inner).zip(magnitude(inner + 1)).is_some_and(|(low, high)| low + high == &exact * 2);
    let is_outward = match rounding {
        Rounding::Downward => is_negative,
        Rounding::Upward => !is_negative,
        Rounding::TowardZero => false,
        Rounding::NearestEven => nearest != inner,
        Rounding::NearestAway => nearest != inner || is_tie(),
    };
    inner + u64::from(is_outward)
}

impl<M: Memory> Machine<'_, M> {
    /// The result of `op` on one scalar of each operand.
    pub(super) fn apply_later(&mut self, op: OpId, operands: [Scalar; 3]) -> Fallible<Scalar> {
        use FloatKind::{BF16, F16, F32, F64};
        let module = self.module;
        let refusal = || unsupported(format!("this form of {}", module.kind(op).name()));
        let num = |value| ScalarType::of(module.type_of(value).element()).ok_or_else(refusal);
        let (from, to) = (num(module.operands(op)[0])?, num(module.result(op))?);
        let (plain, kind) = match (module.kind(op), from) {
            (OpKind::Cast(cast), _) => {
                let [operand, ..] = operands;
                let result = self.combine(ScalarOp::Cast(Conversion::new(cast, from, to)), operand, operand)?;
                return Ok(result.with_flags(poison_if(operand.signed() < 0)));
            }
            (OpKind::FloatBinary(binary), ScalarType::Float(kind)) => (ScalarOp::Float(binary, kind), kind),
            (_, ScalarType::Float(kind)) => (ScalarOp::Fma(kind), kind),
            _ => return Err(refusal()),
        };
        let mode = module.attr(op, "roundingmode").and_then(Attr::as_int).unwrap_or(0);
        let rounding = Rounding::ALL.get(mode as usize).filter(|_| [F16, BF16, F32, F64].contains(&kind));
        let rounding = *rounding.ok_or_else(refusal)?;
        let nearest = self.progress.arithmetic.apply(plain, FastMath::of(module, op), operands)?;
        let bits = rounded(plain, kind, rounding, operands.map(|operand| kind.to_f64(operand.bits)), nearest.bits);
        let result = Scalar { bits, ..nearest };
        // Another rounding mode is not another order of evaluation, so an op that has one gets a residue of its own.
        Ok(match self.options.exact_floats && rounding != Rounding::NearestEven {
            true => exact::of_function(mode, &[nearest], kind, result),
            false => result,
        })
    }
}
