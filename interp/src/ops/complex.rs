//! Runs the ops of the `complex` dialect.
//!
//! Sums, products and quotients are made of float ops, so they round and carry residues as those do. The elementary
//! functions are approximate, like `math.exp`. Where the usual formulas disagree by more than rounding, which is at
//! infinities, NaN and the ends of the range, the result is [unspecified](Unspecified::ComplexRange).

use loopcheck_ir::dialect::arith::FloatBinary::{self, AddF, Atan2, DivF, MulF, SubF};
use loopcheck_ir::dialect::arith::{AtomicKind, Cast, FloatPredicate};
use loopcheck_ir::dialect::complex::Complex;
use loopcheck_ir::dialect::math::FloatUnary;
use loopcheck_ir::{Attr, FloatKind, OpId, Type};

use super::complex_functions::{Number, evaluate, is_singular, uncertainty};
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::scalar::cast::Conversion;
use crate::scalar::int::poison_if;
use crate::scalar::{FastMath, ScalarOp, ScalarType, exact, sign};
use crate::{Scalar, Unspecified};

/// The real and the imaginary part.
type Pair = [Scalar; 2];

/// Each step of another implementation's formula is taken to be off by this many units in the last place.
const UNITS_OF_ERROR: f64 = 4.0;

/// The float type and the flags of one op.
#[derive(Clone, Copy)]
struct Floats {
    kind: FloatKind,
    fast_math: FastMath,
}

impl Floats {
    fn number(self, [real, imaginary]: Pair) -> Number {
        Number(self.kind.to_f64(real.bits), self.kind.to_f64(imaginary.bits))
    }

    fn relative_error(self) -> f64 {
        UNITS_OF_ERROR * (self.kind.to_f64(self.kind.round(1.0) + 1) - 1.0)
    }

    /// Whether the number is zero, or can be squared without overflow or underflow.
    fn is_moderate(self, number: Number) -> bool {
        let square = 2.0 * number.abs() * number.abs();
        let fits = |value: f64| self.kind.to_f64(self.kind.round(value)).is_finite();
        number.abs() == 0.0 || fits(square) && fits(4.0 / square)
    }

    /// The flags of a result that the op makes from these `values`, or that is one of them.
    fn flags(self, values: &[Scalar]) -> u8 {
        let is_excluded = |value: f64| {
            value.is_nan() && self.fast_math.has(FastMath::NO_NANS)
                || value.is_infinite() && self.fast_math.has(FastMath::NO_INFINITIES)
        };
        values.iter().fold(0, |flags, it| flags | it.flags() | poison_if(is_excluded(self.kind.to_f64(it.bits))))
    }
}

impl<M: Memory> Machine<'_, M> {
    pub(super) fn complex(&mut self, op: OpId, member: Complex) -> Fallible {
        let value = match member {
            Complex::Constant => self.complex_constant(op),
            Complex::Bitcast => self.complex_bitcast(op),
            Complex::Create => self.join(&[0, 1].map(|at| self.scalar(self.module.operands(op)[at]))),
            _ => self.complex_arithmetic(op, member),
        }?;
        self.set_scalar(self.module.result(op), value);
        Ok(())
    }

    fn complex_constant(&mut self, op: OpId) -> Fallible<Scalar> {
        let num = ScalarType::within(self.module.type_of(self.module.result(op)).part())?;
        let part = |number: &Attr| match *number {
            Attr::Float(bits, _) => Ok(self.code.constant(bits, num)),
            Attr::Int(value, _) => Ok(num.with_bits(value as u64)),
            _ => Err(unsupported("this complex.constant")),
        };
        let numbers = self.module.attr(op, "value").and_then(Attr::as_array).unwrap_or(&[]);
        let parts = numbers.iter().map(part).collect::<Fallible<Vec<_>>>()?;
        self.join(&parts)
    }

    /// The real part has the low bits, as it comes first in little-endian memory.
    fn complex_bitcast(&mut self, op: OpId) -> Fallible<Scalar> {
        let operand = self.module.operands(op)[0];
        let (value, [from, to]) =
            (self.scalar(operand), [operand, self.module.result(op)].map(|it| self.module.type_of(it)));
        if from == to {
            return Ok(value);
        }
        let pieces = |ty: Type| ScalarType::within(ty.part()).map(|num| (num, ty.parts().map_or(1, |parts| parts.1)));
        let ((source, sources), (result, results)) = (pieces(from)?, pieces(to)?);
        if sources as u32 * source.width() != results as u32 * result.width() || sources.max(results) > 2 {
            return Err(unsupported(format!("complex.bitcast from {from} to {to}")));
        }
        let mut bits = 0u128;
        for piece in if sources == 1 { vec![value] } else { self.split(value, from).to_vec() }.into_iter().rev() {
            self.note_bits_regrouped(piece, source);
            bits = bits << source.width() | u128::from(piece.unsigned(source.width()));
        }
        let piece = |at: u32| result.with_bits((bits >> (at * result.width())) as u64).with_flags(value.flags());
        if results == 1 { Ok(piece(0)) } else { self.join(&[piece(0), piece(1)]) }
    }

    fn complex_arithmetic(&mut self, op: OpId, member: Complex) -> Fallible<Scalar> {
        use FloatKind::{BF16, F16, F32, F64};
        let (module, operands) = (self.module, self.module.operands(op));
        let ty = module.type_of(operands[0]);
        let kind = ty.part().float_kind().filter(|kind| [F16, BF16, F32, F64].contains(kind));
        let kind = kind.ok_or_else(|| unsupported(format!("{} of {ty}", member.name())))?;
        let floats = Floats { kind, fast_math: FastMath::of(module, op) };
        let pair = |machine: &Self, value| {
            let parts = machine.split(machine.scalar(value), ty);
            [parts[0], parts[1]]
        };
        let last = operands[operands.len() - 1];
        let [z @ [a, b], w @ [c, d]] = match member {
            Complex::PowI => {
                let from = ScalarType::within(module.type_of(last))?;
                let cast = ScalarOp::Cast(Conversion::new(Cast::SIToFP, from, ScalarType::Float(kind)));
                [
                    pair(self, operands[0]),
                    [self.combine(cast, self.scalar(last), Scalar::default())?, Scalar::default()],
                ]
            }
            _ => [pair(self, operands[0]), pair(self, last)],
        };
        let result = match member {
            Complex::Re => return Ok(self.with_fast_math(floats, &[a], a)),
            Complex::Im => return Ok(self.with_fast_math(floats, &[b], b)),
            Complex::Angle => return self.float_op(floats, Atan2, b, a),
            Complex::Abs => return Ok(self.elementary(floats, member, z, w)[0]),
            Complex::Eq | Complex::Neq => {
                let equal = ScalarOp::CmpF(FloatPredicate::Oeq, kind);
                let (real, imaginary) = (self.combine(equal, a, c)?, self.combine(equal, b, d)?);
                let are_equal = real.bits != 0 && imaginary.bits != 0;
                return Ok(Scalar::bool(are_equal == (member == Complex::Eq)).with_flags(a.flags() | c.flags()));
            }
            Complex::Neg => [self.negated(floats, a)?, self.negated(floats, b)?],
            Complex::Conj => [self.with_fast_math(floats, &[a], a), self.negated(floats, b)?],
            Complex::Add => [self.float_op(floats, AddF, a, c)?, self.float_op(floats, AddF, b, d)?],
            Complex::Sub => [self.float_op(floats, SubF, a, c)?, self.float_op(floats, SubF, b, d)?],
            Complex::Mul => self.complex_product(floats, z, w)?,
            Complex::Div => self.complex_quotient(floats, z, w)?,
            _ => self.elementary(floats, member, z, w),
        };
        self.join(&result)
    }

    fn float_op(&mut self, floats: Floats, op: FloatBinary, lhs: Scalar, rhs: Scalar) -> Fallible<Scalar> {
        self.progress.arithmetic.apply(ScalarOp::Float(op, floats.kind), floats.fast_math, [lhs, rhs, rhs])
    }

    fn negated(&mut self, floats: Floats, part: Scalar) -> Fallible<Scalar> {
        self.progress.arithmetic.apply(ScalarOp::FloatUnary(FloatUnary::NegF, floats.kind), floats.fast_math, [part; 3])
    }

    /// Applies the op's flags to a `result` that no float op made. `values` are all that the flags speak of.
    fn with_fast_math(&mut self, floats: Floats, values: &[Scalar], result: Scalar) -> Scalar {
        self.progress.arithmetic.rounding_is_free |= floats.fast_math.has(FastMath::ANY_ROUNDING);
        let result = result.with_flags(floats.flags(values));
        if floats.fast_math.has(FastMath::NO_SIGNED_ZEROS) { self.with_either_zero(floats, result) } else { result }
    }

    fn with_either_zero(&mut self, floats: Floats, part: Scalar) -> Scalar {
        self.note_zero_sign_of_sum(AtomicKind::AddF, ScalarType::Float(floats.kind), part)
    }

    fn complex_product(&mut self, floats: Floats, [a, b]: Pair, [c, d]: Pair) -> Fallible<Pair> {
        let mut times = |lhs, rhs| self.float_op(floats, MulF, lhs, rhs);
        let terms @ [ac, bd, ad, bc] = [times(a, c)?, times(b, d)?, times(a, d)?, times(b, c)?];
        let product = [self.float_op(floats, SubF, ac, bd)?, self.float_op(floats, AddF, bc, ad)?];
        // Here C's multiplication recovers an infinity. The lowering of MLIR 19 does too, and that of 22 does not.
        let value = |part: &Scalar| floats.kind.to_f64(part.bits);
        if product.iter().map(value).all(f64::is_nan)
            && [a, b, c, d].iter().chain(&terms).map(value).any(f64::is_infinite)
        {
            self.note_unspecified(Unspecified::ComplexRange);
        }
        Ok(product)
    }

    /// Smith's algorithm, which divides by the larger part of the divisor first, so that no square overflows.
    fn complex_quotient(&mut self, floats: Floats, z @ [a, b]: Pair, w @ [c, d]: Pair) -> Fallible<Pair> {
        let (dividend, divisor) = (floats.number(z), floats.number(w));
        let is_real_larger = divisor.0.abs() >= divisor.1.abs();
        let [larger, smaller, first, second] = if is_real_larger { [c, d, a, b] } else { [d, c, b, a] };
        let ratio = self.float_op(floats, DivF, smaller, larger)?;
        let mut times_ratio = |part| self.float_op(floats, MulF, part, ratio);
        let [scaled, scaled_first, scaled_second] = [times_ratio(smaller)?, times_ratio(first)?, times_ratio(second)?];
        let denominator = self.float_op(floats, AddF, larger, scaled)?;
        let real = self.float_op(floats, AddF, first, scaled_second)?;
        let imaginary = match is_real_larger {
            true => self.float_op(floats, SubF, second, scaled_first)?,
            false => self.float_op(floats, SubF, scaled_first, second)?,
        };
        let quotient =
            [self.float_op(floats, DivF, real, denominator)?, self.float_op(floats, DivF, imaginary, denominator)?];
        if divisor.abs() == 0.0 || !floats.is_moderate(dividend) || !floats.is_moderate(divisor) {
            self.note_unspecified(Unspecified::ComplexRange);
        }
        // The formulas in use differ in the sign of a zero.
        Ok(quotient.map(|part| self.with_either_zero(floats, part)))
    }

    fn elementary(&mut self, floats: Floats, function: Complex, [a, b]: Pair, [c, d]: Pair) -> Pair {
        let (kind, operands, error) = (floats.kind, [a, b, c, d], floats.relative_error());
        let (z, w) = (floats.number([a, b]), floats.number([c, d]));
        let mut result = evaluate(function, z, w);
        self.progress.arithmetic.used_approximate_function = true;
        if ![z, w, result].into_iter().all(|it| floats.is_moderate(it)) || is_singular(function, z, w, error) {
            self.note_unspecified(Unspecified::ComplexRange);
        }
        // The sign of a zero says on which side of a branch cut a number lies.
        let has_either_sign = |part: Scalar| {
            part.has_unspecified_sign()
                || floats.fast_math.has(FastMath::NO_SIGNED_ZEROS) && kind.to_f64(part.bits) == 0.0
        };
        if has_either_sign(b) && (evaluate(function, Number(z.0, -z.1), w) - result).abs() > 0.0 {
            self.note_unspecified(Unspecified::FloatBits);
        }
        if let Some(direction) = self.options.last_digits {
            let step = uncertainty(function, z, w, result, error);
            // The directions 0 to 3 give all four pairs of signs.
            let [first, second] =
                [direction & 1, (direction ^ direction >> 1) & 1].map(|bit| if bit == 0 { step } else { -step });
            result = result + Number(first, if function == Complex::Abs { 0.0 } else { second });
        }
        let parts = [result.0, result.1].map(|part| Scalar::float(part, kind));
        [0, 1].map(|at| {
            let mut part = self.with_fast_math(floats, &[&operands[..], &parts].concat(), parts[at]);
            if self.options.exact_floats {
                part = exact::of_function((function, at), &operands, kind, part);
                part = if kind.to_f64(part.bits).is_nan() { sign::unspecified(part) } else { part };
            }
            if function == Complex::Abs { part } else { self.with_either_zero(floats, part) }
        })
    }
}
