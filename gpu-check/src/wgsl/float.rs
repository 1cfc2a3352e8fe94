//! Translates the ops on float scalars.
//!
//! An op on `f16` or `bf16` is computed in `f32` and rounded again. For `+ - * /` and the square root that is the correctly
//! rounded result, since `f32` has more than twice their digits.

use loopcheck_ir::dialect::arith::{Cast, FloatBinary, FloatPredicate};
use loopcheck_ir::dialect::math::{FloatClass, FloatUnary};
use loopcheck_ir::{FloatKind, OpId, OpKind};

use super::scalar::bool_to_i1;
use super::{FloatProperty, ScalarType, Translated, Translator, Word, untranslatable};

fn compare_floats(predicate: FloatPredicate, word: Word, a: &str, b: &str) -> String {
    use FloatPredicate::*;
    let unordered = format!("(is_nan_{word}({a}) | is_nan_{word}({b}))");
    let operator = match predicate {
        False | True => return (predicate == True).to_string(),
        Ord => return format!("!{unordered}"),
        Uno => return unordered,
        Oeq | Ueq => "==",
        One | Une => "!=",
        Olt | Ult => "<",
        Ole | Ule => "<=",
        Ogt | Ugt => ">",
        Oge | Uge => ">=",
    };
    let join = if matches!(predicate, Oeq | One | Olt | Ole | Ogt | Oge) { "& !" } else { "| " };
    format!("(order_key_{word}({a}) {operator} order_key_{word}({b})) {join}{unordered}")
}

impl ScalarType {
    /// The WGSL float type of this word.
    fn native_float(word: Word) -> Self {
        Self { width: word.bits(), float: Some(word.float()) }
    }

    fn kind(self) -> FloatKind {
        self.float.expect("a verified op has a float here")
    }

    /// The numbers of bits in the exponent and the fraction, as arguments of a library function.
    fn format(self) -> String {
        let fraction_bits = self.kind().mantissa_bits();
        format!("{}u, {fraction_bits}u", self.width - fraction_bits - 1)
    }
}

impl Translator<'_> {
    /// Converts between two float types of different widths, or from one to itself.
    pub(super) fn convert_float(&mut self, from: ScalarType, to: ScalarType, a: &str) -> String {
        let expression = match (from.kind(), to.kind()) {
            _ if from == to => return a.into(),
            (FloatKind::BF16, FloatKind::F32) => format!("{a} << 16u"),
            _ if from.width < to.width => format!("extend_{}({a}, {})", to.word(), from.format()),
            _ => format!("truncate_{}({a}, {})", from.word(), to.format()),
        };
        self.temporary(to.word(), &expression)
    }

    /// Converts a float to the WGSL float type of its word.
    fn widened(&mut self, scalar_type: ScalarType, a: &str) -> String {
        self.convert_float(scalar_type, ScalarType::native_float(scalar_type.word()), a)
    }

    /// Rounds `expression`, of the WGSL float type of the same word, to `scalar_type`.
    fn rounded(&mut self, scalar_type: ScalarType, expression: &str) -> String {
        self.convert_float(ScalarType::native_float(scalar_type.word()), scalar_type, expression)
    }

    /// Emits one of `+ - * /` on a WGSL float type, with the requirements that it has.
    fn arithmetic(&mut self, op: FloatBinary, word: Word, a: &str, b: &str) -> Translated<String> {
        use FloatProperty::*;
        self.state.uses_f64 |= word == Word::I64;
        let is_sum = matches!(op, FloatBinary::AddF | FloatBinary::SubF);
        self.require(if op == FloatBinary::DivF { Division } else { Rounding }, word)?;
        if is_sum && self.state.multiplied.contains(&word) {
            self.require(NoContraction, word)?;
        } else if op == FloatBinary::MulF {
            self.state.multiplied.push(word);
        }
        let (zero, infinite) = (|x: &str| format!("is_zero_N({x})"), |x: &str| format!("is_infinite_N({x})"));
        // The conditions under which the exact result is not zero, and under which it is NaN for other operands than NaN.
        let (operator, denormals, is_not_zero, is_invalid) = match op {
            FloatBinary::MulF => {
                let is_invalid = format!("({} | {}) & ({} | {})", zero(a), zero(b), infinite(a), infinite(b));
                ("*", DenormalProducts, format!("!{} & !{}", zero(a), zero(b)), is_invalid)
            }
            FloatBinary::DivF => {
                let is_invalid = format!("({} & {}) | ({} & {})", zero(a), zero(b), infinite(a), infinite(b));
                ("/", DenormalQuotients, format!("!{} & is_finite_N({b})", zero(a)), is_invalid)
            }
            _ => {
                let operator = if op == FloatBinary::AddF { "+" } else { "-" };
                (operator, Denormals, format!("!is_zero_N({a} ^ {b})"), format!("{} & {}", infinite(a), infinite(b)))
            }
        };
        let result = self.temporary(word, &format!("bitcast<i{word}>(lhs_{word}({a}) {operator} rhs_{word}({b}))"));
        // A faulty adapter's result may hide the special case, so the operands must show it wherever they can.
        let either = |test: &str| format!("{test}_N({a}) | {test}_N({b})");
        let underflows = format!("(has_zero_exponent_N({result}) & {is_not_zero})");
        let divides_by_zero = if op == FloatBinary::DivF { zero(b) } else { "false".into() };
        let sign = if is_sum { result.clone() } else { format!("(({a} ^ {b}) | {result})") };
        for (property, condition) in [
            (denormals, format!("{} | {underflows}", either("is_denormal"))),
            (Nan, format!("{} | ({is_invalid})", either("is_nan"))),
            (Infinity, format!("{} | may_overflow_N({result}) | {divides_by_zero}", either("is_infinite"))),
            (NegativeZero, format!("{} | ({} & ({sign} < 0))", either("is_negative_zero"), zero(&result))),
        ] {
            self.require_if(property, word, &condition)?;
        }
        Ok(result)
    }

    pub(super) fn float_binary(
        &mut self,
        op: FloatBinary,
        scalar_type: ScalarType,
        a: &str,
        b: &str,
    ) -> Translated<String> {
        use FloatBinary::*;
        let (word, a, b) = (scalar_type.word(), self.widened(scalar_type, a), self.widened(scalar_type, b));
        let call = |function| format!("{function}_{word}({a}, {b})");
        let result = match op {
            AddF | SubF | MulF | DivF => self.arithmetic(op, word, &a, &b)?,
            MinimumF => call("minimum"),
            MaximumF => call("maximum"),
            MinNumF => call("min_number"),
            MaxNumF => call("max_number"),
            CopySign => call("copy_sign"),
            RemF => {
                self.state.calls_loops = true;
                call("remainder")
            }
            PowF | Atan2 => self.math_function(op.into(), scalar_type, &[&a, &b])?,
        };
        Ok(self.rounded(scalar_type, &result))
    }

    fn float_unary(&mut self, op: FloatUnary, scalar_type: ScalarType, a: &str) -> Translated<String> {
        use FloatProperty::*;
        let (word, a) = (scalar_type.word(), self.widened(scalar_type, a));
        self.state.uses_f64 |= word == Word::I64 && !matches!(op, FloatUnary::NegF | FloatUnary::AbsF);
        let (call, is_denormal) = (|function| format!("{function}_{word}({a})"), format!("is_denormal_N({a})"));
        let result = match op {
            FloatUnary::NegF => call("negate"),
            FloatUnary::AbsF => call("abs"),
            FloatUnary::Round => call("round"),
            FloatUnary::RoundEven => call("round_even"),
            FloatUnary::Trunc => call("trunc"),
            // The other three give a zero for a denormal, whether or not it is flushed.
            FloatUnary::Ceil | FloatUnary::Floor => {
                self.require_if(Denormals, word, &is_denormal)?;
                call(if op == FloatUnary::Ceil { "ceil" } else { "floor" })
            }
            FloatUnary::Sqrt => {
                self.require(Sqrt, word)?;
                self.require_if(DenormalQuotients, word, &is_denormal)?;
                self.require_if(Nan, word, &format!("is_nan_N({a}) | (order_key_N({a}) < 0)"))?;
                self.require_if(Infinity, word, &format!("is_infinite_N({a})"))?;
                self.require_if(NegativeZero, word, &format!("is_negative_zero_N({a})"))?;
                format!("bitcast<i{word}>(sqrt(lhs_{word}({a})))")
            }
            _ => self.math_function(op.into(), scalar_type, &[&a])?,
        };
        Ok(self.rounded(scalar_type, &result))
    }

    /// WGSL's `fma` need not be fused. So the product is computed exactly in a wider type, and the sum is rounded to odd
    /// there, with the help of its rounding error.
    pub(super) fn fused_multiply_add(&mut self, scalar_type: ScalarType, operands: [String; 3]) -> Translated<String> {
        use FloatBinary::{AddF, MulF, SubF};
        let word = match scalar_type.kind() {
            FloatKind::F16 => Word::I32,
            FloatKind::F64 => return untranslatable("a fused multiply-add of f64"),
            _ => Word::I64,
        };
        let wide = ScalarType::native_float(word);
        let [a, b, addend] = operands.map(|operand| self.convert_float(scalar_type, wide, &operand));
        let product = self.arithmetic(MulF, word, &a, &b)?;
        let sum = self.arithmetic(AddF, word, &product, &addend)?;
        let addend_share = self.arithmetic(SubF, word, &sum, &product)?;
        let product_share = self.arithmetic(SubF, word, &sum, &addend_share)?;
        let product_error = self.arithmetic(SubF, word, &product, &product_share)?;
        let addend_error = self.arithmetic(SubF, word, &addend, &addend_share)?;
        let error = self.arithmetic(AddF, word, &product_error, &addend_error)?;
        Ok(self.convert_float(wide, scalar_type, &format!("round_to_odd_{word}({sum}, {error})")))
    }

    fn int_to_float(&mut self, is_signed: bool, from: ScalarType, to: ScalarType, a: &str) -> Translated<String> {
        let (source, word) = (from.word(), to.word());
        let may_round = from.width > word.float().mantissa_bits() + 1;
        self.state.uses_f64 |= word == Word::I64;
        let converted = if may_round && to.kind() == FloatKind::BF16 {
            self.state.uses_i64 = true;
            let is_negative = if is_signed { format!("{a} < 0") } else { "false".into() };
            let magnitude = from.unsigned(&format!("select({a}, -{a}, {is_negative})"));
            format!("bitcast<i32>(f32(keep_24_digits(u64({magnitude})))) | (i32({is_negative}) << 31u)")
        } else {
            // An integer that `f32` has to round is infinite as an `f16`, either way.
            if may_round && to.fills_word() {
                self.require(FloatProperty::IntToFloat(source), word)?;
            }
            let a = format!("convertible_{source}({a})");
            format!("bitcast<i{word}>(f{word}({}))", if is_signed { a } else { from.unsigned(&a) })
        };
        Ok(self.rounded(to, &converted))
    }

    fn classify(&self, class: FloatClass, scalar_type: ScalarType, a: &str) -> String {
        let (word, kind) = (scalar_type.word(), scalar_type.kind());
        let magnitude = format!("({a} & {})", word.literal(kind.sign_bit().wrapping_sub(1) as i64));
        let [least, largest] = [kind.smallest_normal(), kind.largest()].map(|bits| word.literal(bits as i64));
        bool_to_i1(&match class {
            FloatClass::IsNan => format!("{magnitude} - 1 > {largest}"),
            FloatClass::IsInf => format!("{magnitude} - 1 == {largest}"),
            FloatClass::IsFinite => format!("{magnitude} <= {largest}"),
            FloatClass::IsNormal => format!("({magnitude} >= {least}) & ({magnitude} <= {largest})"),
        })
    }

    /// Returns the result of an elementwise op whose first operand or whose result is a float.
    pub(super) fn float_op(
        &mut self,
        op: OpId,
        from: ScalarType,
        to: ScalarType,
        operands: &[String],
    ) -> Translated<String> {
        let (a, word) = (&operands[0], from.word());
        Ok(match self.module.kind(op) {
            OpKind::FloatBinary(binary) => self.float_binary(binary, from, a, &operands[1])?,
            OpKind::FloatUnary(unary) => self.float_unary(unary, from, a)?,
            OpKind::FloatClass(class) => self.classify(class, from, a),
            OpKind::MathFma | OpKind::VectorFma => {
                self.fused_multiply_add(from, [0, 1, 2].map(|at| operands[at].clone()))?
            }
            OpKind::MathClampF => {
                let capped = self.float_binary(FloatBinary::MinimumF, from, a, &operands[2])?;
                self.float_binary(FloatBinary::MaximumF, from, &capped, &operands[1])?
            }
            OpKind::CmpF => {
                let predicate = self.module.attr(op, "predicate").and_then(FloatPredicate::from_attr);
                let (a, b) = (self.widened(from, a), self.widened(from, &operands[1]));
                bool_to_i1(&compare_floats(predicate.expect("a verified predicate"), word, &a, &b))
            }
            OpKind::Cast(Cast::ExtF | Cast::TruncF) if from.width != to.width => self.convert_float(from, to, a),
            OpKind::Cast(cast @ (Cast::SIToFP | Cast::UIToFP)) => {
                self.int_to_float(cast == Cast::SIToFP, from, to, a)?
            }
            OpKind::Cast(cast @ (Cast::FPToSI | Cast::FPToUI)) => {
                self.state.uses_f64 |= word == Word::I64;
                let (float, result) = (format!("lhs_{word}({})", self.widened(from, a)), to.word());
                let signedness = if cast == Cast::FPToSI { 'i' } else { 'u' };
                to.truncated(format!("i{result}({signedness}{result}({float}))"))
            }
            other => return untranslatable(other.name()),
        })
    }
}
