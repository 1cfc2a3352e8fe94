//! The `llvm` dialect: which ops of other dialects its ops stand for, its globals, and the layout of its types.
//!
//! The layout is that of the 64-bit little-endian targets on which upstream's lowerings run.

use super::arith::{AtomicKind, Cast, FloatBinary, IntBinary};
pub use super::llvm_ops::{LlvmEffect, LlvmElementwise, LlvmLanewise, LlvmReduce, LlvmValue};
use super::math::{FloatUnary, IntUnary};
use crate::{AggregateType, Attr, Module, OpId, OpKind, Type};

/// In `rawConstantIndices`, this stands for the next operand.
pub const DYNAMIC_INDEX: i64 = i32::MIN as i64;

/// The bits of `noWrapFlags`. `inbounds` sets the first two.
pub const GEP_INBOUNDS: i64 = 1;
pub const GEP_NUSW: i64 = 2;
pub const GEP_NUW: i64 = 4;

/// The `bin_op` of each `llvm.atomicrmw` that is a reduction.
pub const ATOMIC_KINDS: [(i64, AtomicKind); 14] = {
    use AtomicKind::*;
    #[rustfmt::skip]
    let kinds = [
        (0, Assign), (1, AddI), (3, AndI), (5, OrI), (6, XOrI), (7, MaxS), (8, MinS), (9, MaxU), (10, MinU), (11, AddF),
        (13, MaxNumF), (14, MinNumF), (19, MaximumF), (20, MinimumF),
    ];
    kinds
};

impl LlvmElementwise {
    fn as_arith(self) -> OpKind {
        use LlvmElementwise::*;
        match self {
            Add => IntBinary::AddI.into(),
            Sub => IntBinary::SubI.into(),
            Mul => IntBinary::MulI.into(),
            SDiv => IntBinary::DivSI.into(),
            UDiv => IntBinary::DivUI.into(),
            SRem => IntBinary::RemSI.into(),
            URem => IntBinary::RemUI.into(),
            And => IntBinary::AndI.into(),
            Or => IntBinary::OrI.into(),
            Xor => IntBinary::XOrI.into(),
            Shl => IntBinary::ShLI.into(),
            AShr => IntBinary::ShRSI.into(),
            LShr => IntBinary::ShRUI.into(),
            Smin => IntBinary::MinSI.into(),
            Smax => IntBinary::MaxSI.into(),
            Umin => IntBinary::MinUI.into(),
            Umax => IntBinary::MaxUI.into(),
            Abs => IntUnary::AbsI.into(),
            Ctlz => IntUnary::Ctlz.into(),
            Cttz => IntUnary::Cttz.into(),
            Ctpop => IntUnary::Ctpop.into(),
            FAdd => FloatBinary::AddF.into(),
            FSub => FloatBinary::SubF.into(),
            FMul => FloatBinary::MulF.into(),
            FDiv => FloatBinary::DivF.into(),
            FRem => FloatBinary::RemF.into(),
            Minimum => FloatBinary::MinimumF.into(),
            Maximum => FloatBinary::MaximumF.into(),
            Minnum => FloatBinary::MinNumF.into(),
            Maxnum => FloatBinary::MaxNumF.into(),
            Pow => FloatBinary::PowF.into(),
            Atan2 => FloatBinary::Atan2.into(),
            Copysign => FloatBinary::CopySign.into(),
            FNeg => FloatUnary::NegF.into(),
            Fabs => FloatUnary::AbsF.into(),
            Ceil => FloatUnary::Ceil.into(),
            Floor => FloatUnary::Floor.into(),
            Round => FloatUnary::Round.into(),
            Roundeven | Rint | Nearbyint => FloatUnary::RoundEven.into(),
            FTrunc => FloatUnary::Trunc.into(),
            Sqrt => FloatUnary::Sqrt.into(),
            Exp => FloatUnary::Exp.into(),
            Exp2 => FloatUnary::Exp2.into(),
            Log => FloatUnary::Log.into(),
            Log2 => FloatUnary::Log2.into(),
            Log10 => FloatUnary::Log10.into(),
            Sin => FloatUnary::Sin.into(),
            Cos => FloatUnary::Cos.into(),
            Tan => FloatUnary::Tan.into(),
            Asin => FloatUnary::Asin.into(),
            Acos => FloatUnary::Acos.into(),
            Atan => FloatUnary::Atan.into(),
            Sinh => FloatUnary::Sinh.into(),
            Cosh => FloatUnary::Cosh.into(),
            Tanh => FloatUnary::Tanh.into(),
            SExt => Cast::ExtSI.into(),
            ZExt => Cast::ExtUI.into(),
            Trunc => Cast::TruncI.into(),
            FPExt => Cast::ExtF.into(),
            FPTrunc => Cast::TruncF.into(),
            SIToFP => Cast::SIToFP.into(),
            UIToFP => Cast::UIToFP.into(),
            FPToSI => Cast::FPToSI.into(),
            FPToUI => Cast::FPToUI.into(),
            PtrToInt | IntToPtr | AddrSpaceCast => Cast::IndexCastUI.into(),
            ICmp => OpKind::CmpI,
            FCmp => OpKind::CmpF,
            Select => OpKind::Select,
            Fma | FMulAdd => OpKind::MathFma,
            PowI => OpKind::MathFPowI,
        }
    }
}

impl OpKind {
    /// The op of `arith`, `math`, `func`, `cf` or `ub` that has the operands and the meaning of this `llvm` op. Any other
    /// op is returned as it is.
    #[inline]
    pub fn counterpart(self) -> Self {
        match self {
            Self::LlvmElementwise(member) => member.as_arith(),
            Self::LlvmFunc => Self::Func,
            Self::LlvmReturn => Self::Return,
            Self::LlvmCall => Self::Call,
            Self::LlvmBr => Self::CfBr,
            Self::LlvmCondBr => Self::CfCondBr,
            Self::LlvmSwitch => Self::CfSwitch,
            Self::LlvmUnreachable => Self::UbUnreachable,
            _ => self,
        }
    }
}

impl LlvmReduce {
    pub fn is_predicated(self) -> bool {
        self.name().starts_with("llvm.intr.vp.")
    }

    pub fn kind(self) -> AtomicKind {
        use LlvmReduce::*;
        match self {
            Add | VpAdd => AtomicKind::AddI,
            Mul | VpMul => AtomicKind::MulI,
            And | VpAnd => AtomicKind::AndI,
            Or | VpOr => AtomicKind::OrI,
            Xor | VpXor => AtomicKind::XOrI,
            Smin | VpSmin => AtomicKind::MinS,
            Smax | VpSmax => AtomicKind::MaxS,
            Umin | VpUmin => AtomicKind::MinU,
            Umax | VpUmax => AtomicKind::MaxU,
            Fadd | VpFadd => AtomicKind::AddF,
            Fmul | VpFmul => AtomicKind::MulF,
            Fmin | VpFmin => AtomicKind::MinNumF,
            Fmax | VpFmax => AtomicKind::MaxNumF,
            Fminimum => AtomicKind::MinimumF,
            Fmaximum => AtomicKind::MaximumF,
        }
    }

    /// Whether the first operand is a scalar to start from.
    pub fn has_start(self) -> bool {
        self.is_predicated() || matches!(self, Self::Fadd | Self::Fmul)
    }
}

/// How a value lies in memory. A size that is too large for any buffer saturates.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct DataLayout {
    /// The distance in bytes between two values in an array.
    pub size: i64,
    pub alignment: i64,
}

fn aligned(offset: i64, alignment: i64) -> i64 {
    offset.saturating_add(alignment - 1) / alignment * alignment
}

impl Type {
    /// The bits of an integer, float or pointer, or of all lanes of a vector of those.
    pub fn packed_width(self) -> Option<i64> {
        let lanes =
            self.as_vector().map_or(1, |it| it.shape.iter().fold(1, |all: i64, &size| all.saturating_mul(size)));
        let lane = self.as_vector().map_or(self, |vector| vector.element);
        let width = if let Self::Pointer(_) = lane { 64 } else { lane.bit_width()? };
        Some(lanes.saturating_mul(width.into()))
    }

    /// A scalar and the innermost dimension of a vector are padded to a power of two.
    pub fn data_layout(self) -> Option<DataLayout> {
        let repeated = |count: i64, it: DataLayout| DataLayout { size: it.size.saturating_mul(count), ..it };
        match (self, self.as_aggregate(), self.as_vector().and(self.shape())) {
            (Self::Complex(part), ..) => Some(repeated(2, part.data_layout()?)),
            (_, Some(&AggregateType::Array(length, element)), _) => Some(repeated(length, element.data_layout()?)),
            (_, Some(fields), _) => fields.offsets().map(|(_, layout)| layout),
            (.., Some([rows, row @ ..])) if !row.is_empty() => {
                Some(repeated(*rows, self.with_shape(row).data_layout()?))
            }
            _ => {
                let size = (self.packed_width()? as u64).div_ceil(8).next_power_of_two() as i64;
                Some(DataLayout { size, alignment: if self.as_vector().is_some() { size } else { size.min(16) } })
            }
        }
    }

    /// The scalars in a vector, struct or array, counted through all levels. Any other type counts as one.
    pub fn scalar_count(self) -> i64 {
        match (self.as_aggregate(), self.as_vector()) {
            (Some(&AggregateType::Array(length, element)), _) => element.scalar_count().saturating_mul(length),
            (Some(AggregateType::Struct { fields, .. }), _) => {
                fields.iter().fold(0, |count, field| count.saturating_add(field.scalar_count()))
            }
            (_, Some(vector)) => vector.shape.iter().fold(1, |count, &size| count.saturating_mul(size)),
            _ => 1,
        }
    }

    /// The member of a struct or array at a nested `position`, and the number of scalars that come before it.
    pub fn member_at(self, position: &[i64]) -> Option<(Type, i64)> {
        position.iter().try_fold((self, 0i64), |(ty, before), &at| {
            let (aggregate, member) = (ty.as_aggregate()?, ty.as_aggregate()?.member(at)?);
            let skipped = match aggregate {
                AggregateType::Array(..) => member.scalar_count().saturating_mul(at),
                AggregateType::Struct { fields, .. } => {
                    fields[..at as usize].iter().fold(0, |count: i64, field| count.saturating_add(field.scalar_count()))
                }
            };
            Some((member, before.saturating_add(skipped)))
        })
    }

    /// The struct that upstream's lowering uses for a memref of this rank. `None` stands for an unranked one.
    pub fn descriptor(rank: Option<usize>, pointer: Self) -> Self {
        let Some(rank) = rank else { return Self::structure(&[Self::I64, Self::POINTER]) };
        let list = AggregateType::Array(rank as i64, Self::I64).into();
        Self::structure(&[pointer, pointer, Self::I64, list, list][..if rank == 0 { 3 } else { 5 }])
    }
}

impl AggregateType {
    /// The byte offset of each field of a struct, and the layout of the whole.
    pub fn offsets(&self) -> Option<(Vec<i64>, DataLayout)> {
        let Self::Struct { is_packed, fields, .. } = self else { return None };
        let (mut offsets, mut end, mut largest) = (Vec::new(), 0, 1);
        for field in fields {
            let layout = field.data_layout()?;
            let alignment = if *is_packed { 1 } else { layout.alignment };
            offsets.push(aligned(end, alignment));
            (end, largest) = (aligned(end, alignment).saturating_add(layout.size), largest.max(alignment));
        }
        Some((offsets, DataLayout { size: aligned(end, largest), alignment: largest }))
    }
}

impl Module {
    /// The memref that a `memref.global` declares, or one with the bytes of an `llvm.mlir.global`. Nested arrays of one
    /// scalar type keep their shape, so a global that was only lowered has the type that it had before.
    pub fn global_type(&self, global: OpId) -> Option<Type> {
        if self.kind(global) == OpKind::MemRefGlobal {
            return self.attr(global, "type")?.as_type();
        }
        let whole = self.attr(global, "global_type").filter(|_| self.kind(global) == OpKind::LlvmGlobal)?.as_type()?;
        let (mut shape, mut element) = (Vec::new(), whole);
        while let Some(&AggregateType::Array(length, inner)) = element.as_aggregate() {
            shape.push(length);
            element = inner;
        }
        Some(match element.is_scalar() {
            true => Type::memref(&shape, element),
            false => Type::memref(&[whole.data_layout()?.size], Type::I8),
        })
    }

    /// Whether other modules can refer to a symbol.
    pub fn is_public(&self, symbol: OpId) -> bool {
        self.attr_or_property(symbol, "sym_visibility").and_then(Attr::as_str).is_none_or(|it| it == "public")
            && !matches!(self.attr(symbol, "linkage").and_then(Attr::as_keyword), Some("private" | "internal"))
    }
}
