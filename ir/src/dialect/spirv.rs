//! The `spirv` ops that upstream's conversion of vector reductions emits.

named_enum! {
    /// An op that takes two values of one type and returns that type.
    SpirvBinary {
        IAdd "spirv.IAdd",
        IMul "spirv.IMul",
        FAdd "spirv.FAdd",
        FMul "spirv.FMul",
        BitwiseAnd "spirv.BitwiseAnd",
        BitwiseOr "spirv.BitwiseOr",
        BitwiseXor "spirv.BitwiseXor",
        GlSMin "spirv.GL.SMin",
        GlSMax "spirv.GL.SMax",
        GlUMin "spirv.GL.UMin",
        GlUMax "spirv.GL.UMax",
        GlFMin "spirv.GL.FMin",
        GlFMax "spirv.GL.FMax",
        ClSMin "spirv.CL.s_min",
        ClSMax "spirv.CL.s_max",
        ClUMin "spirv.CL.u_min",
        ClUMax "spirv.CL.u_max",
        ClFMin "spirv.CL.fmin",
        ClFMax "spirv.CL.fmax",
    }
}
