//! Translates the elementwise ops of `arith`, `index` and `math`, one element at a time. Those on floats are passed on
//! to [`super::float`].
//!
//! Overflow and fast-math flags are ignored. They only allow more results, and the exact result is always among them.

use loopcheck_ir::dialect::arith::{AtomicKind, Cast, IntBinary, IntPredicate};
use loopcheck_ir::dialect::math::IntUnary;
use loopcheck_ir::{Attr, OpId, OpKind};

use super::{ScalarType, Translated, Translator, Value, Word, untranslatable};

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

/// Converts between two integer types.
pub(super) fn int_cast(is_signed: bool, from: ScalarType, to: ScalarType, a: &str) -> String {
    match (is_signed, from.word(), to.word()) {
        (true, Word::I32, Word::I64) => format!("widen({a})"),
        (true, _, word) => to.truncated(format!("i{word}({a})")),
        (false, _, word) => to.truncated(from.zero_extended(a, word)),
    }
}

/// Reads the low bits of `a` as a `to`. An integer is held sign-extended, and a 16-bit float zero-extended.
pub(super) fn bitcast(from: ScalarType, to: ScalarType, a: &str) -> String {
    match to.float {
        _ if from == to || to.fills_word() => a.into(),
        Some(_) => format!("i32({})", to.unsigned(a)),
        None => to.truncated(a.into()),
    }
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

/// Returns the initial value of a reduction that has none of its own. As in upstream MLIR, that of `addf` is +0.0.
pub(super) fn identity(kind: AtomicKind, scalar_type: ScalarType) -> String {
    use AtomicKind::*;
    let float = |value| scalar_type.float.map_or(0, |kind| kind.round(value) as i64);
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

    pub(super) fn binary(&mut self, kind: OpKind, scalar_type: ScalarType, a: &str, b: &str) -> Translated<String> {
        match kind {
            OpKind::IntBinary(op) => {
                self.state.calls_loops |= op == IntBinary::IPowI;
                Ok(int_binary(op, scalar_type, a, b))
            }
            OpKind::FloatBinary(op) => self.float_binary(op, scalar_type, a, b),
            _ => untranslatable(kind.name()),
        }
    }

    /// Returns a variable that holds `chosen` if the `i1` `condition` is true, and otherwise `other`.
    pub(super) fn choose(&mut self, condition: &str, chosen: &Value, other: &Value) -> Value {
        let word = chosen.word();
        self.computed(word, &format!("select({}, {}, {condition} != 0)", other.text(), chosen.text()))
    }

    fn select_memref(&mut self, op: OpId) -> Translated {
        let (operands, result) = (self.module.operands(op), self.module.result(op));
        let condition = format!("{} != 0", self.scalar(operands[0])?);
        let (chosen, choices) = (self.variables_for(&[result])?, self.get_all(&operands[1..])?);
        self.branch(
            condition,
            true,
            |this| this.assign(&chosen, &choices[..1]),
            |this| this.assign(&chosen, &choices[1..]),
        )
    }

    pub(super) fn elementwise(&mut self, op: OpId) -> Translated {
        use OpKind::*;
        let module = self.module;
        let (kind, results) = (module.kind(op), module.results(op));
        match kind {
            Select if module.type_of(results[0]).as_memref().is_some() => return self.select_memref(op),
            UbPoison | LlvmUndef | LlvmPoison => return self.variables_for(results).map(drop),
            IndexSizeof => return self.define(results[0], "64"),
            IndexBoolConstant => {
                let is_true = module.attr(op, "value").and_then(Attr::as_int) != Some(0);
                return self.define(results[0], &bool_to_i1(&is_true.to_string()));
            }
            _ if module.attr(op, "roundingmode").is_some_and(|mode| mode.as_int() != Some(0)) => {
                return untranslatable(format!("{} with a non-default rounding mode", kind.name()));
            }
            IntBinary(_) | FloatBinary(_) | Cast(_) | IntUnary(_) | FloatUnary(_) | FloatClass(_) | IndexBinary(_)
            | CmpI | CmpF | Select | AddUIExtended | MulSIExtended | MulUIExtended | MathFma | VectorFma
            | MathClampF | IndexCmp | IndexCastS | IndexCastU => {}
            _ => return untranslatable(kind.name()),
        }
        let operands = module.operands(op).iter().map(|&it| self.elements(it)).collect::<Translated<Vec<_>>>()?;
        let mut computed = vec![Vec::new(); results.len()];
        for position in 0..operands.iter().map(Vec::len).max().unwrap_or(0) {
            // The condition of a select may be a scalar beside vectors.
            let scalars: Vec<_> = operands.iter().map(|operand| operand[position % operand.len()].clone()).collect();
            let values = match self.try_narrowed_op(op, &scalars)? {
                Some(value) => vec![value],
                None => self.scalar_op(op, &scalars)?,
            };
            computed.iter_mut().zip(values).for_each(|(result, value)| result.push(value));
        }
        results.iter().zip(computed).try_for_each(|(&result, elements)| self.set_elements(result, elements))
    }

    /// Computes the results of `op` for one element of each operand.
    fn scalar_op(&mut self, op: OpId, operands: &[Value]) -> Translated<Vec<Value>> {
        let module = self.module;
        let (kind, results) = (module.kind(op), module.results(op));
        let (from, to) = (self.scalar_type(module.operands(op)[0])?, self.scalar_type(results[0])?);
        let texts: Vec<_> = operands.iter().map(|operand| self.text(operand)).collect();
        let (a, b) = (&texts[0], &texts[1.min(texts.len() - 1)]);
        let expressions = match kind {
            OpKind::Select => return Ok(vec![self.choose(a, &operands[1], &operands[2])]),
            OpKind::Cast(Cast::Bitcast) => vec![bitcast(from, to, a)],
            _ if from.float.is_some() || to.float.is_some() => vec![self.float_op(op, from, to, &texts)?],
            OpKind::IntUnary(unary) => {
                // Bits are counted in a `u64`, whatever the width of the operand.
                self.state.uses_i64 |= unary != IntUnary::AbsI;
                vec![int_unary(unary, from, a)]
            }
            OpKind::Cast(Cast::ExtUI | Cast::IndexCastUI) | OpKind::IndexCastU => vec![int_cast(false, from, to, a)],
            OpKind::Cast(_) | OpKind::IndexCastS => vec![int_cast(true, from, to, a)],
            OpKind::AddUIExtended => {
                let sum = int_binary(IntBinary::AddI, from, a, b);
                let carry = bool_to_i1(&compare_ints(IntPredicate::Ult, from.word(), &sum, a));
                vec![sum, carry]
            }
            OpKind::MulSIExtended | OpKind::MulUIExtended => {
                self.state.uses_i64 = true;
                vec![int_binary(IntBinary::MulI, from, a, b), mul_high(kind == OpKind::MulSIExtended, from, a, b)?]
            }
            _ => vec![self.binary(kind, from, a, b)?],
        };
        let words =
            results.iter().map(|&result| Ok(self.scalar_type(result)?.word())).collect::<Translated<Vec<_>>>()?;
        Ok(words.into_iter().zip(expressions).map(|(word, expression)| self.computed(word, &expression)).collect())
    }
}
