//! Says for which operands an instruction on floats must give the result that IEEE 754 defines.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{GlslStd450Op as Glsl, Op};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exact {
    /// It only moves bits. Or our own kernel has the same instruction, and so shows whether the adapter is exact.
    Always,
    /// Vulkan need not keep NaNs, infinities or denormals.
    OnZerosAndNormals,
    /// Nor need it keep the sign of a zero.
    OnNormals,
    Never,
}

const EXACT_FUNCTIONS: [Glsl; 11] = [
    Glsl::FAbs,
    Glsl::FSign,
    Glsl::Floor,
    Glsl::Ceil,
    Glsl::Trunc,
    Glsl::FMin,
    Glsl::FMax,
    Glsl::FClamp,
    Glsl::NMin,
    Glsl::NMax,
    Glsl::NClamp,
];

/// `narrowest` is the least width of the floats that the instruction takes or gives.
pub(super) fn exactness(instruction: &Instruction, narrowest: u32) -> Exact {
    let is_function = |it: &Glsl| instruction.operands.get(1) == Some(&Operand::LiteralExtInstInteger(*it as u32));
    let name = instruction.class.opname;
    // Our own kernel does not compute in 16 bits.
    let as_own = if narrowest >= 32 { Exact::Always } else { Exact::Never };
    match instruction.class.opcode {
        Op::Load | Op::Store | Op::Variable | Op::Undef | Op::Phi | Op::Select | Op::Bitcast | Op::CopyObject => {
            Exact::Always
        }
        Op::FunctionCall | Op::ReturnValue => Exact::Always,
        Op::VectorExtractDynamic | Op::VectorInsertDynamic | Op::VectorShuffle => Exact::Always,
        _ if name.starts_with("Composite") || name.contains("Shuffle") || name.contains("Broadcast") => Exact::Always,
        Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::VectorTimesScalar | Op::FConvert => as_own,
        Op::ConvertFToS | Op::ConvertFToU | Op::ConvertSToF | Op::ConvertUToF => as_own,
        Op::ExtInst if is_function(&Glsl::Sqrt) => as_own,
        Op::IsNan | Op::IsInf => Exact::OnZerosAndNormals,
        _ if name.starts_with("FOrd") || name.starts_with("FUnord") => Exact::OnZerosAndNormals,
        Op::FNegate => Exact::OnNormals,
        Op::ExtInst if EXACT_FUNCTIONS.iter().any(is_function) => Exact::OnNormals,
        _ => Exact::Never,
    }
}
