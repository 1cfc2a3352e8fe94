//! Translates the `arith`, `index` and `math` ops on scalars whose results are defined exactly.
//!
//! Overflow and fast-math flags are ignored. They only allow more results, and the exact result is always among them.

use loopcheck_ir::dialect::arith::{AtomicKind, Cast, FloatBinary, FloatPredicate, IntBinary, IntPredicate};
use loopcheck_ir::dialect::math::{FloatClass, FloatUnary, IntUnary};
use loopcheck_ir::{Attr, OpId, OpKind};

use super::{FloatRequirement, ScalarType, Translated, Translator, Word, untranslatable};

/// Converts a WGSL `bool` to an `i1`, which is held as 0 or -1.
pub(super) fn bool_to_i1(condition: &str) -> String {
    format!("-i32({condition})")
}

pub(super) fn compare_ints(predicate: IntPredicate, word: Word, a: &str, b: &str) -> String {
    use IntPredicate::*;
    let operator = match predicate {
        Eq => "==",
        Ne => "!=",
        Slt | Ult => "<",
        Sle | Ule => "<=",
        Sgt | Ugt => ">",
        Sge | Uge => ">=",
    };
    // Operands need no masking, because sign extension preserves the unsigned order too.
    match predicate {
        Ult | Ule | Ugt | Uge => format!("u{word}({a}) {operator} u{word}({b})"),
        _ => format!("{a} {operator} {b}"),
    }
}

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

pub(super) fn int_binary(op: IntBinary, scalar_type: ScalarType, a: &str, b: &str) -> String {
    use IntBinary::*;
    let (word, ua, ub) = (scalar_type.word(), scalar_type.unsigned(a), scalar_type.unsigned(b));
    scalar_type.truncated(match op {
        AddI => format!("{a} + {b}"),
        SubI => format!("{a} - {b}"),
        MulI => format!("{a} * {b}"),
        DivSI => format!("{a} / {b}"),
        RemSI => format!("{a} % {b}"),
        DivUI => format!("i{word}({ua} / {ub})"),
        RemUI => format!("i{word}({ua} % {ub})"),
        CeilDivSI => format!("ceil_div_{word}({a}, {b})"),
        CeilDivUI => format!("i{word}(ceil_div_unsigned_{word}({ua}, {ub}))"),
        FloorDivSI => format!("floor_div_{word}({a}, {b})"),
        ShLI => format!("{a} << u32({b})"),
        ShRUI => format!("i{word}({ua} >> u32({b}))"),
        IPowI => format!("power_{word}({a}, {b})"),
        // These ops give a sign-extended result for sign-extended operands, so they need no truncation.
        ShRSI => return format!("{a} >> u32({b})"),
        AndI => return format!("{a} & {b}"),
        OrI => return format!("{a} | {b}"),
        XOrI => return format!("{a} ^ {b}"),
        MinSI => return format!("min({a}, {b})"),
        MaxSI => return format!("max({a}, {b})"),
        MinUI => return format!("i{word}(min(u{word}({a}), u{word}({b})))"),
        MaxUI => return format!("i{word}(max(u{word}({a}), u{word}({b})))"),
    })
}

fn int_unary(op: IntUnary, scalar_type: ScalarType, a: &str) -> String {
    let (word, bits) = (scalar_type.word(), format!("u64({})", scalar_type.unsigned(a)));
    scalar_type.truncated(match op {
        IntUnary::AbsI => format!("select({a}, -{a}, {a} < 0)"),
        IntUnary::Ctlz => format!("i{word}(leading_zeros({bits}) - {}u)", 64 - scalar_type.width),
        IntUnary::Cttz => format!("i{word}(min(trailing_zeros({bits}), {}u))", scalar_type.width),
        IntUnary::Ctpop => format!("i{word}(count_ones({bits}))"),
    })
}

fn cast(op: Cast, from: ScalarType, to: ScalarType, a: &str) -> String {
    let (source, word) = (from.word(), to.word());
    match op {
        Cast::Bitcast => a.into(),
        Cast::ExtSI | Cast::IndexCast if (source, word) == (Word::I32, Word::I64) => format!("widen({a})"),
        Cast::ExtSI | Cast::TruncI | Cast::IndexCast => to.truncated(format!("i{word}({a})")),
        Cast::ExtUI | Cast::IndexCastUI => to.truncated(from.zero_extended(a, word)),
        Cast::ExtF => format!("extend({a})"),
        Cast::TruncF => format!("truncate({a})"),
        Cast::SIToFP => format!("bitcast<i{word}>(f{word}({a}))"),
        Cast::UIToFP => format!("bitcast<i{word}>(f{word}({}))", from.unsigned(a)),
        Cast::FPToSI => to.truncated(format!("i{word}(lhs_{source}({a}))")),
        Cast::FPToUI => to.truncated(format!("i{word}(u{word}(lhs_{source}({a})))")),
    }
}

/// Whether [`cast`] computes with an `f64`.
fn cast_uses_f64(op: Cast, from: ScalarType, to: ScalarType) -> bool {
    op != Cast::Bitcast && [from, to].iter().any(|scalar_type| scalar_type.is_float && scalar_type.word() == Word::I64)
}

/// Returns the high half of the full product of `a` and `b`.
fn mul_high(is_signed: bool, scalar_type: ScalarType, a: &str, b: &str) -> Translated<String> {
    let widen = |operand: &str| {
        if is_signed { format!("i64({operand})") } else { scalar_type.zero_extended(operand, Word::I64) }
    };
    match scalar_type.width {
        width @ ..=32 => Ok(scalar_type.truncated(format!("i32(({} * {}) >> {width}u)", widen(a), widen(b)))),
        64 => Ok(format!("mul_high{}({a}, {b})", if is_signed { "" } else { "_unsigned" })),
        width => untranslatable(format!("an extended product of i{width}")),
    }
}

/// Returns the initial value of an `affine.parallel` reduction. As in upstream MLIR, that of `addf` is +0.0.
pub(super) fn identity(kind: AtomicKind, scalar_type: ScalarType) -> String {
    use AtomicKind::*;
    let float =
        |value: f64| if scalar_type.width == 32 { (value as f32).to_bits().into() } else { value.to_bits() as i64 };
    let smallest = i64::MIN >> (64 - scalar_type.width);
    scalar_type.word().literal(match kind {
        Assign | AddF | AddI | OrI | XOrI | MaxU => 0,
        MulF => float(1.0),
        MaximumF => float(f64::NEG_INFINITY),
        MinimumF => float(f64::INFINITY),
        MaxNumF | MinNumF => float(f64::NAN),
        MaxS => smallest,
        MinS => !smallest,
        AndI | MinU => -1,
        MulI if scalar_type.width == 1 => -1,
        MulI => 1,
    })
}

impl Translator<'_> {
    fn require_exact(&mut self, requirement: FloatRequirement) {
        if !self.state.float_requirements.contains(&requirement) {
            self.state.float_requirements.push(requirement);
        }
    }

    /// Combines `a` with `b` by a reduction kind. The result of `assign` is `b`.
    pub(super) fn combine(
        &mut self,
        kind: AtomicKind,
        scalar_type: ScalarType,
        a: &str,
        b: &str,
    ) -> Translated<String> {
        kind.combiner().map_or_else(|| Ok(b.into()), |combiner| self.binary(combiner, scalar_type, a, b))
    }

    fn binary(&mut self, kind: OpKind, scalar_type: ScalarType, a: &str, b: &str) -> Translated<String> {
        use FloatBinary::*;
        self.state.uses_f64 |=
            scalar_type.word() == Word::I64 && matches!(kind, OpKind::FloatBinary(AddF | SubF | MulF | DivF));
        let function = match kind {
            OpKind::IntBinary(op) => {
                self.state.has_loops |= op == IntBinary::IPowI;
                return Ok(int_binary(op, scalar_type, a, b));
            }
            OpKind::FloatBinary(AddF) => "add",
            OpKind::FloatBinary(SubF) => "subtract",
            OpKind::FloatBinary(MulF) => "multiply",
            OpKind::FloatBinary(DivF) => {
                self.require_exact(FloatRequirement::Division(scalar_type.word()));
                "divide"
            }
            OpKind::FloatBinary(MinimumF) => "minimum",
            OpKind::FloatBinary(MaximumF) => "maximum",
            OpKind::FloatBinary(MinNumF) => "min_number",
            OpKind::FloatBinary(MaxNumF) => "max_number",
            OpKind::FloatBinary(CopySign) => "copy_sign",
            _ => return untranslatable(kind.name()),
        };
        Ok(format!("{function}_{}({a}, {b})", scalar_type.word()))
    }

    fn float_unary(&mut self, op: FloatUnary, word: Word, a: &str) -> Translated<String> {
        self.state.uses_f64 |= word == Word::I64 && !matches!(op, FloatUnary::NegF | FloatUnary::AbsF);
        let function = match op {
            FloatUnary::NegF => "negate",
            FloatUnary::AbsF => "abs",
            FloatUnary::Ceil => "ceil",
            FloatUnary::Floor => "floor",
            FloatUnary::Round => "round",
            FloatUnary::RoundEven => "round_even",
            FloatUnary::Trunc => "trunc",
            FloatUnary::Sqrt => {
                self.require_exact(FloatRequirement::Sqrt(word));
                "sqrt"
            }
            _ => return untranslatable(op.name()),
        };
        Ok(format!("{function}_{word}({a})"))
    }

    fn select(&mut self, op: OpId) -> Translated {
        let module = self.module;
        let (operands, result) = (module.operands(op), module.result(op));
        let condition = format!("{} != 0", self.scalar(operands[0])?);
        if module.type_of(result).is_scalar() {
            let choices = self.scalars(&operands[1..])?;
            return self.define(result, &format!("select({}, {}, {condition})", choices[1], choices[0]));
        }
        let (chosen, choices) = (self.variables_for(&[result])?, self.get_all(&operands[1..])?);
        self.branch(
            condition,
            true,
            |this| this.assign(&chosen, &choices[..1]),
            |this| this.assign(&chosen, &choices[1..]),
        )
    }

    pub(super) fn scalar_op(&mut self, op: OpId) -> Translated {
        let module = self.module;
        let (kind, operands, results) = (module.kind(op), module.operands(op), module.results(op));
        match kind {
            OpKind::Select if module.type_of(results[0]).is_scalar() && self.try_narrowed_op(op)? => return Ok(()),
            OpKind::Select => return self.select(op),
            OpKind::UbPoison | OpKind::LlvmUndef | OpKind::LlvmPoison => return self.variables_for(results).map(drop),
            OpKind::IndexSizeof => return self.define(results[0], "64"),
            OpKind::IndexBoolConstant => {
                let is_true = module.attr(op, "value").and_then(Attr::as_int) != Some(0);
                return self.define(results[0], &bool_to_i1(&is_true.to_string()));
            }
            _ if operands.is_empty() || results.is_empty() || !module.type_of(operands[0]).is_scalar() => {
                return untranslatable(kind.name());
            }
            _ if self.try_narrowed_op(op)? => return Ok(()),
            _ => {}
        }
        let (scalar_type, texts) = (self.scalar_type(operands[0])?, self.scalars(operands)?);
        let (word, a, b) = (scalar_type.word(), &texts[0], &texts[1.min(texts.len() - 1)]);
        let expression = match kind {
            OpKind::IntUnary(unary) => {
                // Bits are counted in a `u64`, whatever the width of the operand.
                self.state.uses_i64 |= unary != IntUnary::AbsI;
                int_unary(unary, scalar_type, a)
            }
            OpKind::FloatUnary(unary) => self.float_unary(unary, word, a)?,
            OpKind::FloatClass(FloatClass::IsNan) => bool_to_i1(&format!("is_nan_{word}({a})")),
            OpKind::FloatClass(FloatClass::IsInf) => bool_to_i1(&format!("is_infinite_{word}({a})")),
            OpKind::FloatClass(FloatClass::IsFinite) => bool_to_i1(&format!("is_finite_{word}({a})")),
            OpKind::FloatClass(FloatClass::IsNormal) => bool_to_i1(&format!("is_normal_{word}({a})")),
            OpKind::CmpF => {
                let predicate = module.attr(op, "predicate").and_then(FloatPredicate::from_attr);
                bool_to_i1(&compare_floats(predicate.expect("a verified predicate"), word, a, b))
            }
            OpKind::Cast(_) if module.attr(op, "roundingmode").is_some_and(|mode| mode.as_int() != Some(0)) => {
                return untranslatable("a conversion with a non-default rounding mode");
            }
            OpKind::Cast(conversion) => {
                let to = self.scalar_type(results[0])?;
                self.state.uses_f64 |= cast_uses_f64(conversion, scalar_type, to);
                cast(conversion, scalar_type, to, a)
            }
            OpKind::IndexCastS => cast(Cast::IndexCast, scalar_type, self.scalar_type(results[0])?, a),
            OpKind::IndexCastU => cast(Cast::IndexCastUI, scalar_type, self.scalar_type(results[0])?, a),
            OpKind::MathClampF => format!("maximum_{word}(minimum_{word}({a}, {}), {b})", texts[2]),
            OpKind::AddUIExtended => {
                let sum = int_binary(IntBinary::AddI, scalar_type, a, b);
                self.define(results[1], &bool_to_i1(&compare_ints(IntPredicate::Ult, word, &sum, a)))?;
                sum
            }
            OpKind::MulSIExtended | OpKind::MulUIExtended => {
                self.state.uses_i64 = true;
                self.define(results[1], &mul_high(kind == OpKind::MulSIExtended, scalar_type, a, b)?)?;
                int_binary(IntBinary::MulI, scalar_type, a, b)
            }
            _ => self.binary(kind, scalar_type, a, b)?,
        };
        self.define(results[0], &expression)
    }
}
