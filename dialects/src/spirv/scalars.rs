//! The `spirv` ops that work on each element of scalars and vectors.

use loopcheck_ir::dialect::arith::{Cast, FloatBinary, FloatPredicate, IntBinary, IntPredicate};
use loopcheck_ir::dialect::math::IntUnary;
use loopcheck_ir::{Attr, OpKind, OpState, Type, ValueId};

use super::Rewrite;

/// Each op, and the `spirv` ops that mean the same. An op's promise not to wrap is dropped, which allows more runs.
/// `GL.FMin` and `GL.FMax` may return either operand if one is a NaN, and `GL.Round` may break ties either way.
const SAME: [(&str, &str); 64] = [
    ("arith.addi", "IAdd"),
    ("arith.subi", "ISub"),
    ("arith.muli", "IMul"),
    ("arith.divsi", "SDiv"),
    ("arith.divui", "UDiv"),
    ("arith.remsi", "SRem"),
    ("arith.remui", "UMod"),
    ("arith.andi", "BitwiseAnd LogicalAnd"),
    ("arith.ori", "BitwiseOr LogicalOr"),
    ("arith.xori", "BitwiseXor LogicalNotEqual"),
    ("arith.minsi", "GL.SMin CL.s_min"),
    ("arith.maxsi", "GL.SMax CL.s_max"),
    ("arith.minui", "GL.UMin CL.u_min"),
    ("arith.maxui", "GL.UMax CL.u_max"),
    ("arith.addf", "FAdd"),
    ("arith.subf", "FSub"),
    ("arith.mulf", "FMul"),
    ("arith.divf", "FDiv"),
    ("arith.remf", "FRem"),
    ("arith.negf", "FNegate"),
    ("arith.minnumf", "GL.FMin GL.NMin CL.fmin"),
    ("arith.maxnumf", "GL.FMax GL.NMax CL.fmax"),
    ("arith.select", "Select"),
    ("arith.sitofp", "ConvertSToF"),
    ("arith.uitofp", "ConvertUToF"),
    ("arith.fptosi", "ConvertFToS"),
    ("arith.fptoui", "ConvertFToU"),
    ("math.absi", "GL.SAbs CL.s_abs"),
    ("math.ctpop", "BitCount"),
    ("math.ctlz", "CL.clz"),
    ("math.absf", "GL.FAbs CL.fabs"),
    ("math.ceil", "GL.Ceil CL.ceil"),
    ("math.floor", "GL.Floor CL.floor"),
    ("math.trunc", "GL.Trunc CL.trunc"),
    ("math.round", "CL.round"),
    ("math.roundeven", "GL.RoundEven GL.Round CL.rint"),
    ("math.fma", "GL.Fma CL.fma"),
    ("math.sqrt", "GL.Sqrt CL.sqrt"),
    ("math.rsqrt", "GL.InverseSqrt CL.rsqrt"),
    ("math.exp", "GL.Exp CL.exp"),
    ("math.exp2", "GL.Exp2 CL.exp2"),
    ("math.log", "GL.Log CL.log"),
    ("math.log2", "GL.Log2 CL.log2"),
    ("math.log10", "CL.log10"),
    ("math.powf", "GL.Pow CL.pow"),
    ("math.sin", "GL.Sin CL.sin"),
    ("math.cos", "GL.Cos CL.cos"),
    ("math.tan", "GL.Tan CL.tan"),
    ("math.asin", "GL.Asin CL.asin"),
    ("math.acos", "GL.Acos CL.acos"),
    ("math.atan", "GL.Atan CL.atan"),
    ("math.atan2", "CL.atan2"),
    ("math.sinh", "GL.Sinh CL.sinh"),
    ("math.cosh", "GL.Cosh CL.cosh"),
    ("math.tanh", "GL.Tanh CL.tanh"),
    ("math.asinh", "GL.Asinh CL.asinh"),
    ("math.acosh", "GL.Acosh CL.acosh"),
    ("math.atanh", "GL.Atanh CL.atanh"),
    ("math.erf", "CL.erf"),
    ("math.isnan", "IsNan"),
    ("math.isinf", "IsInf"),
    ("math.isfinite", "IsFinite"),
    ("math.isnormal", "IsNormal"),
    ("ub.poison", "Undef"),
];

/// The end of the predicate for a name such as `LessThanEqual`.
fn relation(name: &str) -> Option<&'static str> {
    let all = ["Equal", "NotEqual", "LessThan", "LessThanEqual", "GreaterThan", "GreaterThanEqual"];
    all.into_iter().zip(["eq", "ne", "lt", "le", "gt", "ge"]).find(|&(known, _)| known == name).map(|(_, end)| end)
}

fn predicate(name: &str, starts: &[(&str, &str)]) -> Option<String> {
    starts.iter().find_map(|(start, letter)| Some(format!("{letter}{}", relation(name.strip_prefix(start)?)?)))
}

impl Rewrite<'_> {
    /// The integer `value` in each element of a `ty`.
    fn splat(&mut self, value: i64, ty: Type) -> ValueId {
        let scalar = self.builder.const_int(value, ty.element());
        if ty.is_scalar() { scalar } else { self.builder.cast(OpKind::VectorBroadcast, scalar, ty) }
    }

    /// Casts `value` by the first of `casts` if `ty` is wider, and by the second if it is narrower.
    fn resize(&mut self, value: ValueId, ty: Type, casts: [Cast; 2]) -> Option<ValueId> {
        let (old, new) = (self.builder.type_of(value).element().bit_width()?, ty.element().bit_width()?);
        Some(if old == new { value } else { self.builder.cast(casts[usize::from(new < old)], value, ty) })
    }

    fn comparison(&mut self, lhs: ValueId, rhs: ValueId) -> Option<ValueId> {
        let of_ints = predicate(self.name, &[("I", ""), ("Logical", ""), ("S", "s"), ("U", "u")]);
        if let Some(&found) = IntPredicate::ALL.iter().find(|it| Some(it.name()) == of_ints.as_deref()) {
            return Some(self.builder.cmpi(found, lhs, rhs));
        }
        let name = match self.name {
            "Ordered" => "ord".into(),
            "Unordered" => "uno".into(),
            name => predicate(name, &[("FOrd", "o"), ("FUnord", "u")])?,
        };
        let &found = FloatPredicate::ALL.iter().find(|it| it.name() == name)?;
        Some(self.builder.cmpf(found, lhs, rhs))
    }

    fn shift(&mut self, kind: IntBinary, value: ValueId, amount: ValueId) -> Option<ValueId> {
        let amount = self.resize(amount, self.ty?, [Cast::ExtUI, Cast::TruncI])?;
        Some(self.builder.binary(kind, value, amount))
    }

    /// A remainder with the sign of `rhs`.
    fn signed_modulo(&mut self, lhs: ValueId, rhs: ValueId, ty: Type) -> ValueId {
        let (rest, zero) = (self.builder.binary(IntBinary::RemSI, lhs, rhs), self.splat(0, ty));
        let builder = &mut self.builder;
        let (signs, moved) = (builder.binary(IntBinary::XOrI, rest, rhs), builder.binary(IntBinary::AddI, rest, rhs));
        let [signs_differ, has_rest] =
            [(IntPredicate::Slt, signs), (IntPredicate::Ne, rest)].map(|(test, it)| builder.cmpi(test, it, zero));
        let must_move = builder.binary(IntBinary::AndI, signs_differ, has_rest);
        builder.select(must_move, moved, rest)
    }

    pub(super) fn scalar_op(&mut self) -> Option<ValueId> {
        let (ty, name) = (self.ty.filter(|ty| ty.is_scalar() || ty.as_vector().is_some())?, self.name);
        if let Some((same, _)) = SAME.iter().find(|(_, names)| names.split(' ').any(|it| it == name)) {
            return Some(self.builder.value(OpState::new(OpKind::from_name(same)).operands(&self.operands).result(ty)));
        }
        match (name, &self.operands[..]) {
            ("Constant", []) => {
                let value =
                    self.builder.attr_or_property(self.op, "value").filter(|it| Attr::ty(it) == Some(ty))?.clone();
                Some(self.builder.constant(value))
            }
            ("SConvert", &[value]) => self.resize(value, ty, [Cast::ExtSI, Cast::TruncI]),
            ("UConvert", &[value]) => self.resize(value, ty, [Cast::ExtUI, Cast::TruncI]),
            ("FConvert", &[value]) if self.builder.attr(self.op, "fp_rounding_mode").is_none() => {
                self.resize(value, ty, [Cast::ExtF, Cast::TruncF])
            }
            ("Not" | "LogicalNot", &[value]) => {
                let ones = self.splat(-1, ty);
                Some(self.builder.binary(IntBinary::XOrI, value, ones))
            }
            ("SNegate", &[value]) => {
                let zero = self.splat(0, ty);
                Some(self.builder.binary(IntBinary::SubI, zero, value))
            }
            ("GL.FindUMsb", &[value]) => {
                let highest = self.splat(i64::from(ty.element().int_width()?) - 1, ty);
                let zeros = self.builder.unary(IntUnary::Ctlz, value);
                Some(self.builder.binary(IntBinary::SubI, highest, zeros))
            }
            ("ShiftLeftLogical", &[value, amount]) => self.shift(IntBinary::ShLI, value, amount),
            ("ShiftRightLogical", &[value, amount]) => self.shift(IntBinary::ShRUI, value, amount),
            ("ShiftRightArithmetic", &[value, amount]) => self.shift(IntBinary::ShRSI, value, amount),
            ("SMod", &[lhs, rhs]) if ty.element().int_width().is_some() => Some(self.signed_modulo(lhs, rhs, ty)),
            ("VectorTimesScalar", &[vector, scalar]) => {
                let factor = self.builder.cast(OpKind::VectorBroadcast, scalar, ty);
                Some(self.builder.binary(FloatBinary::MulF, vector, factor))
            }
            (_, &[lhs, rhs]) => self.comparison(lhs, rhs),
            _ => None,
        }
    }
}
