//! Ops on scalars. Flags that only add poison or freedom are ignored.

use loopcheck_ir::dialect::arith::{AtomicKind, Cast, FloatBinary, FloatPredicate, IntBinary, IntPredicate};
use loopcheck_ir::dialect::math::{FloatClass, FloatUnary, IntUnary};
use loopcheck_ir::{Attr, OpId, OpKind};

use super::{Num, Reliance, Translated, Translator, Word, untranslatable};

/// A WGSL `bool` as an `i1`.
pub(super) fn truth(condition: &str) -> String {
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
    // Sign extension keeps the unsigned order too.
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
    format!("(rank_{word}({a}) {operator} rank_{word}({b})) {join}{unordered}")
}

pub(super) fn int_binary(op: IntBinary, num: Num, a: &str, b: &str) -> String {
    use IntBinary::*;
    let (word, ua, ub) = (num.word(), num.unsigned(a), num.unsigned(b));
    num.wrapped(match op {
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
        // These keep the sign extension.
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

fn int_unary(op: IntUnary, num: Num, a: &str) -> String {
    let (word, bits) = (num.word(), format!("u64({})", num.unsigned(a)));
    num.wrapped(match op {
        IntUnary::AbsI => format!("select({a}, -{a}, {a} < 0)"),
        IntUnary::Ctlz => format!("i{word}(leading_zeros({bits}) - {}u)", 64 - num.width),
        IntUnary::Cttz => format!("i{word}(min(trailing_zeros({bits}), {}u))", num.width),
        IntUnary::Ctpop => format!("i{word}(ones({bits}))"),
    })
}

fn cast(op: Cast, from: Num, to: Num, a: &str) -> String {
    let (source, word) = (from.word(), to.word());
    match op {
        Cast::Bitcast => a.into(),
        Cast::ExtSI | Cast::IndexCast if (source, word) == (Word::Narrow, Word::Wide) => format!("widen({a})"),
        Cast::ExtSI | Cast::TruncI | Cast::IndexCast => to.wrapped(format!("i{word}({a})")),
        Cast::ExtUI | Cast::IndexCastUI => to.wrapped(from.zero_extended(a, word)),
        Cast::ExtF => format!("extend({a})"),
        Cast::TruncF => format!("truncate({a})"),
        Cast::SIToFP => format!("bitcast<i{word}>(f{word}({a}))"),
        Cast::UIToFP => format!("bitcast<i{word}>(f{word}({}))", from.unsigned(a)),
        Cast::FPToSI => to.wrapped(format!("i{word}(left_{source}({a}))")),
        Cast::FPToUI => to.wrapped(format!("i{word}(u{word}(left_{source}({a})))")),
    }
}

/// Whether [`cast`] computes with an `f64`.
fn cast_uses_f64(op: Cast, from: Num, to: Num) -> bool {
    op != Cast::Bitcast && [from, to].iter().any(|num| num.is_float && num.word() == Word::Wide)
}

fn high_product(is_signed: bool, num: Num, a: &str, b: &str) -> Translated<String> {
    let widen =
        |operand: &str| if is_signed { format!("i64({operand})") } else { num.zero_extended(operand, Word::Wide) };
    match num.width {
        width @ ..=32 => Ok(num.wrapped(format!("i32(({} * {}) >> {width}u)", widen(a), widen(b)))),
        64 => Ok(format!("high_product{}({a}, {b})", if is_signed { "" } else { "_unsigned" })),
        width => untranslatable(format!("an extended product of i{width}")),
    }
}

/// The value that changes nothing under `kind`. As upstream has it, that of `addf` is +0.0.
pub(super) fn identity(kind: AtomicKind, num: Num) -> String {
    use AtomicKind::*;
    let float = |value: f64| if num.width == 32 { (value as f32).to_bits().into() } else { value.to_bits() as i64 };
    let smallest = i64::MIN >> (64 - num.width);
    num.word().literal(match kind {
        Assign | AddF | AddI | OrI | XOrI | MaxU => 0,
        MulF => float(1.0),
        MaximumF => float(f64::NEG_INFINITY),
        MinimumF => float(f64::INFINITY),
        MaxNumF | MinNumF => float(f64::NAN),
        MaxS => smallest,
        MinS => !smallest,
        AndI | MinU => -1,
        MulI if num.width == 1 => -1,
        MulI => 1,
    })
}

impl Translator<'_> {
    fn rely_on(&mut self, reliance: Reliance) {
        if !self.state.relies_on.contains(&reliance) {
            self.state.relies_on.push(reliance);
        }
    }

    /// `a` combined with `b`, which is `b` for `assign`.
    pub(super) fn combine(&mut self, kind: AtomicKind, num: Num, a: &str, b: &str) -> Translated<String> {
        kind.combiner().map_or_else(|| Ok(b.into()), |combiner| self.binary(combiner, num, a, b))
    }

    fn binary(&mut self, kind: OpKind, num: Num, a: &str, b: &str) -> Translated<String> {
        use FloatBinary::*;
        self.state.uses_f64 |=
            num.word() == Word::Wide && matches!(kind, OpKind::FloatBinary(AddF | SubF | MulF | DivF));
        let function = match kind {
            OpKind::IntBinary(op) => {
                self.state.has_loops |= op == IntBinary::IPowI;
                return Ok(int_binary(op, num, a, b));
            }
            OpKind::FloatBinary(AddF) => "add",
            OpKind::FloatBinary(SubF) => "subtract",
            OpKind::FloatBinary(MulF) => "multiply",
            OpKind::FloatBinary(DivF) => {
                self.rely_on(Reliance::Division(num.word()));
                "divide"
            }
            OpKind::FloatBinary(MinimumF) => "minimum",
            OpKind::FloatBinary(MaximumF) => "maximum",
            OpKind::FloatBinary(MinNumF) => "min_number",
            OpKind::FloatBinary(MaxNumF) => "max_number",
            OpKind::FloatBinary(CopySign) => "copy_sign",
            _ => return untranslatable(kind.name()),
        };
        Ok(format!("{function}_{}({a}, {b})", num.word()))
    }

    fn float_unary(&mut self, op: FloatUnary, word: Word, a: &str) -> Translated<String> {
        self.state.uses_f64 |= word == Word::Wide && !matches!(op, FloatUnary::NegF | FloatUnary::AbsF);
        let function = match op {
            FloatUnary::NegF => "negate",
            FloatUnary::AbsF => "abs",
            FloatUnary::Ceil => "ceil",
            FloatUnary::Floor => "floor",
            FloatUnary::Round => "round",
            FloatUnary::RoundEven => "round_even",
            FloatUnary::Trunc => "trunc",
            FloatUnary::Sqrt => {
                self.rely_on(Reliance::Root(word));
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
            OpKind::Select if module.type_of(results[0]).is_scalar() && self.ranged_op(op)? => return Ok(()),
            OpKind::Select => return self.select(op),
            OpKind::UbPoison | OpKind::LlvmUndef | OpKind::LlvmPoison => return self.variables_for(results).map(drop),
            OpKind::IndexSizeof => return self.define(results[0], "64"),
            OpKind::IndexBoolConstant => {
                let is_true = module.attr(op, "value").and_then(Attr::as_int) != Some(0);
                return self.define(results[0], &truth(&is_true.to_string()));
            }
            _ if operands.is_empty() || results.is_empty() || !module.type_of(operands[0]).is_scalar() => {
                return untranslatable(kind.name());
            }
            _ if self.ranged_op(op)? => return Ok(()),
            _ => {}
        }
        let (num, texts) = (self.num(operands[0])?, self.scalars(operands)?);
        let (word, a, b) = (num.word(), &texts[0], &texts[1.min(texts.len() - 1)]);
        let expression = match kind {
            OpKind::IntUnary(unary) => {
                // Bits are counted in a `u64`, whatever the width of the operand.
                self.state.uses_i64 |= unary != IntUnary::AbsI;
                int_unary(unary, num, a)
            }
            OpKind::FloatUnary(unary) => self.float_unary(unary, word, a)?,
            OpKind::FloatClass(FloatClass::IsNan) => truth(&format!("is_nan_{word}({a})")),
            OpKind::FloatClass(FloatClass::IsInf) => truth(&format!("is_infinite_{word}({a})")),
            OpKind::FloatClass(FloatClass::IsFinite) => truth(&format!("is_finite_{word}({a})")),
            OpKind::FloatClass(FloatClass::IsNormal) => truth(&format!("is_normal_{word}({a})")),
            OpKind::CmpF => {
                let predicate = module.attr(op, "predicate").and_then(FloatPredicate::from_attr);
                truth(&compare_floats(predicate.expect("a verified predicate"), word, a, b))
            }
            OpKind::Cast(_) if module.attr(op, "roundingmode").is_some_and(|mode| mode.as_int() != Some(0)) => {
                return untranslatable("a rounding mode");
            }
            OpKind::Cast(conversion) => {
                let to = self.num(results[0])?;
                self.state.uses_f64 |= cast_uses_f64(conversion, num, to);
                cast(conversion, num, to, a)
            }
            OpKind::IndexCastS => cast(Cast::IndexCast, num, self.num(results[0])?, a),
            OpKind::IndexCastU => cast(Cast::IndexCastUI, num, self.num(results[0])?, a),
            OpKind::MathClampF => format!("maximum_{word}(minimum_{word}({a}, {}), {b})", texts[2]),
            OpKind::AddUIExtended => {
                let sum = int_binary(IntBinary::AddI, num, a, b);
                self.define(results[1], &truth(&compare_ints(IntPredicate::Ult, word, &sum, a)))?;
                sum
            }
            OpKind::MulSIExtended | OpKind::MulUIExtended => {
                self.state.uses_i64 = true;
                self.define(results[1], &high_product(kind == OpKind::MulSIExtended, num, a, b)?)?;
                int_binary(IntBinary::MulI, num, a, b)
            }
            _ => self.binary(kind, num, a, b)?,
        };
        self.define(results[0], &expression)
    }
}
