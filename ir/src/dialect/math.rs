//! The families of unary `math` ops. The binary ones are members of `IntBinary` and `FloatBinary`.

named_enum! {
    /// An op that takes one integer and returns its type.
    IntUnary {
        AbsI "math.absi",
        Ctlz "math.ctlz",
        Cttz "math.cttz",
        Ctpop "math.ctpop",
    }
}

named_enum! {
    /// An op that takes one float and returns its type.
    FloatUnary {
        NegF "arith.negf",
        AbsF "math.absf",
        Ceil "math.ceil",
        Floor "math.floor",
        Round "math.round",
        RoundEven "math.roundeven",
        Trunc "math.trunc",
        Sqrt "math.sqrt",
        Rsqrt "math.rsqrt",
        Cbrt "math.cbrt",
        Exp "math.exp",
        Exp2 "math.exp2",
        ExpM1 "math.expm1",
        Log "math.log",
        Log2 "math.log2",
        Log10 "math.log10",
        Log1p "math.log1p",
        Sin "math.sin",
        Cos "math.cos",
        Tan "math.tan",
        Asin "math.asin",
        Acos "math.acos",
        Atan "math.atan",
        Sinh "math.sinh",
        Cosh "math.cosh",
        Tanh "math.tanh",
        Asinh "math.asinh",
        Acosh "math.acosh",
        Atanh "math.atanh",
        Erf "math.erf",
        Erfc "math.erfc",
    }
}

named_enum! {
    /// An op that tests one float and returns an `i1`.
    FloatClass {
        IsNan "math.isnan",
        IsInf "math.isinf",
        IsFinite "math.isfinite",
        IsNormal "math.isnormal",
    }
}
