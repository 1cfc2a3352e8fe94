//! Defines what each elementwise op computes.
//!
//! Every path of the interpreter calls these functions, for scalars, for the elements of vectors and tensors, and for
//! reductions. No other code states the meaning of these ops.

pub(crate) mod cast;
pub(crate) mod exact;
pub(crate) mod float;
pub(crate) mod int;
pub(crate) mod sign;
pub(crate) mod wide;

use loopcheck_ir::dialect::arith::{AtomicKind, Cast, FloatBinary, FloatPredicate, IntBinary, IntPredicate};
use loopcheck_ir::dialect::math::{FloatClass, FloatUnary, IntUnary};
use loopcheck_ir::dialect::spirv::SpirvBinary;
use loopcheck_ir::{AffineOp, Attr, FloatKind, Module, NamedAttr, OpId, OpKind, Type, ValueId};

use self::cast::{Conversion, Rounding};
use self::int::IntFlags;
use crate::Scalar;
use crate::fault::{Fallible, unsupported};

/// A scalar type that the interpreter supports: an integer of 1 to 64 bits, or a float. A pointer is an integer.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ScalarType {
    Int(u8),
    Float(FloatKind),
}

impl ScalarType {
    pub const INDEX: Self = Self::Int(64);

    /// How the scalars within `ty` are stored. One of an unsupported type can only be passed on, and takes a word.
    pub fn stored(ty: Type) -> Self {
        Self::of(ty.scalar()).unwrap_or(Self::INDEX)
    }

    #[inline]
    pub fn of(ty: Type) -> Option<Self> {
        match ty {
            Type::Float(kind) => Some(Self::Float(kind)),
            Type::Pointer(_) => Some(Self::INDEX),
            _ => ty.int_width().filter(|width| (1..=64).contains(width)).map(|width| Self::Int(width as u8)),
        }
    }

    /// The innermost element type of `ty`, which may be a memref of vectors.
    pub(crate) fn within(ty: Type) -> Fallible<Self> {
        Self::of(ty.scalar()).ok_or_else(|| unsupported(format!("the type {ty}")))
    }

    #[inline(always)]
    pub fn width(self) -> u32 {
        match self {
            Self::Int(width) => width.into(),
            Self::Float(kind) => kind.width(),
        }
    }

    /// The scalar whose representation is the low bits of `bits`.
    pub fn with_bits(self, bits: u64) -> Scalar {
        match self {
            Self::Int(width) => Scalar::int(bits as i64, width.into()),
            Self::Float(kind) => Scalar::from_bits(Scalar::from_bits(bits).unsigned(kind.width())),
        }
    }

    /// The identity of the reduction `kind`. As in upstream, that of `addf` is +0.0.
    pub fn identity(self, kind: AtomicKind) -> Scalar {
        use AtomicKind::*;
        let smallest = i64::MIN >> (64 - self.width());
        match (self, kind) {
            (_, Assign) => Scalar::POISON,
            (_, AddF | AddI | OrI | XOrI | MaxU) => Scalar::from_bits(0),
            (Self::Float(float), MulF) => Scalar::float(1.0, float),
            (Self::Float(float), MaxNumF | MinNumF) if float.has_nan() => Scalar::float(f64::NAN, float),
            (Self::Float(float), MaximumF | MaxNumF) => Scalar::float(float.lowest(), float),
            (Self::Float(float), _) => Scalar::float(float.highest(), float),
            (_, MaxS) => Scalar::index(smallest),
            (_, MinS) => Scalar::index(!smallest),
            (_, AndI | MinU) => Scalar::index(-1),
            _ => self.with_bits(1),
        }
    }
}

/// An elementwise op, with everything that its attributes and types say.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ScalarOp {
    Int(IntBinary, u8, IntFlags),
    IntUnary(IntUnary, u8),
    CmpI(IntPredicate),
    Select,
    HighProduct { signed: bool, width: u8 },
    Carry(u8),
    Float(FloatBinary, FloatKind),
    FloatUnary(FloatUnary, FloatKind),
    Class(FloatClass, FloatKind),
    CmpF(FloatPredicate, FloatKind),
    Fma(FloatKind),
    FPowI(FloatKind),
    ClampF(FloatKind),
    Cast(Conversion),
    Affine(AffineOp),
}

/// A pattern for every kind of op that is not a [`ScalarOp`].
#[rustfmt::skip]
macro_rules! not_elementwise {
    () => {
        OpKind::Module | OpKind::UnrealizedConversionCast | OpKind::Func | OpKind::Call | OpKind::Return
        | OpKind::Constant | OpKind::IndexConstant | OpKind::IndexBoolConstant | OpKind::IndexSizeof
        | OpKind::ScalingExtF | OpKind::ScalingTruncF
        | OpKind::UbPoison | OpKind::UbUnreachable | OpKind::CfBr | OpKind::CfCondBr | OpKind::CfSwitch
        | OpKind::CfAssert | OpKind::AffineFor | OpKind::AffineIf | OpKind::AffineParallel | OpKind::AffineYield
        | OpKind::AffineApply | OpKind::AffineMin | OpKind::AffineMax | OpKind::AffineLoad | OpKind::AffineStore
        | OpKind::AffineVectorLoad | OpKind::AffineVectorStore | OpKind::AffineDmaStart | OpKind::AffineDmaWait
        | OpKind::AffinePrefetch | OpKind::AffineLinearizeIndex | OpKind::AffineDelinearizeIndex
        | OpKind::ScfFor | OpKind::ScfIf | OpKind::ScfWhile | OpKind::ScfCondition | OpKind::ScfYield
        | OpKind::ScfParallel | OpKind::ScfReduce | OpKind::ScfReduceReturn | OpKind::ScfForall
        | OpKind::ScfForallInParallel | OpKind::ScfExecuteRegion | OpKind::ScfIndexSwitch | OpKind::MemRefAlloc
        | OpKind::MemRefAlloca | OpKind::MemRefDealloc | OpKind::MemRefRealloc | OpKind::MemRefAllocaScope
        | OpKind::MemRefAllocaScopeReturn | OpKind::MemRefLoad | OpKind::MemRefStore | OpKind::MemRefCopy
        | OpKind::MemRefAtomicRmw | OpKind::MemRefGenericAtomicRmw | OpKind::MemRefAtomicYield
        | OpKind::MemRefGlobal | OpKind::MemRefGetGlobal | OpKind::MemRefDim | OpKind::MemRefRank
        | OpKind::MemRefCast | OpKind::MemRefMemorySpaceCast | OpKind::MemRefSubview
        | OpKind::MemRefReinterpretCast | OpKind::MemRefView | OpKind::MemRefTranspose | OpKind::MemRefReshape
        | OpKind::MemRefCollapseShape | OpKind::MemRefExpandShape | OpKind::MemRefExtractStridedMetadata
        | OpKind::MemRefExtractAlignedPointerAsIndex | OpKind::MemRefAssumeAlignment
        | OpKind::MemRefDistinctObjects | OpKind::MemRefPrefetch | OpKind::MemRefDmaStart
        | OpKind::MemRefDmaWait | OpKind::TensorEmpty | OpKind::TensorExtract | OpKind::TensorInsert
        | OpKind::TensorExtractSlice | OpKind::TensorInsertSlice | OpKind::TensorParallelInsertSlice
        | OpKind::TensorPad | OpKind::TensorGenerate | OpKind::TensorYield | OpKind::TensorFromElements
        | OpKind::TensorSplat | OpKind::TensorDim | OpKind::TensorRank | OpKind::TensorCast
        | OpKind::TensorReshape | OpKind::TensorCollapseShape | OpKind::TensorExpandShape | OpKind::TensorConcat
        | OpKind::TensorGather | OpKind::TensorScatter | OpKind::BufferizationAllocTensor
        | OpKind::BufferizationDeallocTensor | OpKind::BufferizationToTensor | OpKind::BufferizationToBuffer
        | OpKind::BufferizationClone | OpKind::BufferizationMaterializeInDestination
        | OpKind::BufferizationDealloc | OpKind::VectorPrint | OpKind::VectorBroadcast | OpKind::VectorSplat
        | OpKind::VectorExtract | OpKind::VectorInsert | OpKind::VectorExtractElement
        | OpKind::VectorInsertElement | OpKind::VectorExtractStridedSlice | OpKind::VectorInsertStridedSlice
        | OpKind::VectorFromElements | OpKind::VectorToElements | OpKind::VectorShapeCast
        | OpKind::VectorBitcast | OpKind::VectorTranspose | OpKind::VectorShuffle | OpKind::VectorInterleave
        | OpKind::VectorDeinterleave | OpKind::VectorStep | OpKind::VectorOuterProduct | OpKind::VectorContract
        | OpKind::VectorReduction | OpKind::VectorMultiReduction | OpKind::VectorScan | OpKind::VectorCreateMask
        | OpKind::VectorConstantMask | OpKind::VectorMask | OpKind::VectorYield | OpKind::VectorLoad
        | OpKind::VectorStore | OpKind::VectorMaskedLoad | OpKind::VectorMaskedStore | OpKind::VectorGather
        | OpKind::VectorScatter | OpKind::VectorExpandLoad | OpKind::VectorCompressStore
        | OpKind::VectorTransferRead | OpKind::VectorTransferWrite | OpKind::VectorTypeCast
        | OpKind::LinalgGeneric | OpKind::LinalgMap | OpKind::LinalgReduce | OpKind::LinalgTranspose
        | OpKind::LinalgBroadcast | OpKind::LinalgIndex | OpKind::LinalgYield | OpKind::GpuModule
        | OpKind::GpuFunc | OpKind::GpuReturn | OpKind::GpuLaunch | OpKind::GpuLaunchFunc
        | OpKind::GpuTerminator | OpKind::GpuYield | OpKind::GpuBarrier | OpKind::GpuShuffle
        | OpKind::GpuAllReduce | OpKind::GpuSubgroupReduce | OpKind::GpuAlloc | OpKind::GpuDealloc
        | OpKind::GpuMemcpy | OpKind::GpuMemset | OpKind::GpuWait | OpKind::GpuHostRegister
        | OpKind::GpuHostUnregister | OpKind::GpuPrintf | OpKind::OmpParallel | OpKind::OmpWsloop
        | OpKind::OmpLoopNest | OpKind::OmpDeclareReduction | OpKind::OmpYield | OpKind::OmpTerminator
        | OpKind::LlvmConstant | OpKind::LlvmUndef | OpKind::LlvmPoison | OpKind::LlvmAlloca | OpKind::LlvmLoad
        | OpKind::LlvmStore | OpKind::LlvmAtomicRmw | OpKind::SpirvConstant | OpKind::SpirvCompositeExtract
        | OpKind::GpuMma(_) | OpKind::GpuWarpExecute
        | OpKind::GpuId(_) | OpKind::LinalgNamed(_) | OpKind::TosaReduce(_) | OpKind::Tosa(_)
        | OpKind::TosaCondIf | OpKind::TosaWhileLoop | OpKind::TosaYield | OpKind::Complex(_) | OpKind::Scalable(_)
        | OpKind::LinalgPack | OpKind::LinalgUnpack | OpKind::LinalgSoftmax | OpKind::LlvmFunc | OpKind::LlvmCall
        | OpKind::LlvmReturn | OpKind::LlvmBr | OpKind::LlvmCondBr | OpKind::LlvmSwitch | OpKind::LlvmUnreachable
        | OpKind::LlvmGlobal | OpKind::LlvmElementwise(_) | OpKind::LlvmLanewise(_) | OpKind::LlvmValue(_)
        | OpKind::LlvmReduce(_) | OpKind::LlvmEffect(_) | OpKind::Other(_)
    };
}

impl ScalarOp {
    /// The meaning of result number `result` of `op`; `None` unless the op is elementwise on known types.
    #[inline]
    pub fn of(module: &Module, op: OpId, result: usize) -> Option<Self> {
        (!loopcheck_ir::dialect::arith::has_later_attribute(module, op)).then_some(())?;
        if let OpKind::LlvmElementwise(_) = module.kind(op) {
            // A further cause of poison, or a scalar operand beside vectors, needs the plain path.
            let shape = |&value: &ValueId| module.type_of(value).shape();
            let is_plain =
                |attr: &NamedAttr| !["isDisjoint", "nonNeg"].contains(&attr.name) && attr.value != Attr::bool(true);
            let is_uniform = module.operands(op).iter().all(|value| shape(value) == shape(&module.result(op)));
            (is_uniform && module.attrs(op).iter().all(is_plain)).then_some(())?;
        }
        Self::of_counterpart(module, op, result)
    }

    /// As [`Self::of`], but leaves out whatever an `llvm` op adds to its counterpart.
    #[inline]
    pub fn of_counterpart(module: &Module, op: OpId, result: usize) -> Option<Self> {
        let kind = module.kind(op).counterpart();
        let from = ScalarType::of(module.type_of(*module.operands(op).first()?).element())?;
        let to = || ScalarType::of(module.type_of(*module.results(op).first()?).element());
        let flags = || IntFlags::of(module, op);
        let convert = |cast| {
            let mode = module.attr(op, "roundingmode").and_then(Attr::as_int).unwrap_or(0);
            let rounding = *Rounding::ALL.get(mode as usize)?;
            Some(Self::Cast(Conversion { flags: flags(), rounding, ..Conversion::new(cast, from, to()?) }))
        };
        let width = || if let ScalarType::Int(width) = from { Some(width) } else { None };
        let float = || if let ScalarType::Float(float) = from { Some(float) } else { None };
        // There is no `_` arm, so a new kind of op does not compile until it is classified here.
        Some(match kind {
            OpKind::IntBinary(binary) => Self::Int(binary, width()?, flags()),
            OpKind::IndexBinary(binary) => Self::Int(binary.as_arith(), 64, IntFlags::NONE),
            OpKind::IntUnary(unary) => Self::IntUnary(unary, width()?),
            OpKind::CmpI => Self::CmpI(IntPredicate::from_attr(module.attr(op, "predicate")?)?),
            OpKind::IndexCmp => Self::CmpI(IntPredicate::from_attr(module.attr(op, "pred")?)?),
            OpKind::Select => to().map(|_| Self::Select)?,
            OpKind::AddUIExtended if result == 1 => Self::Carry(width()?),
            OpKind::AddUIExtended => Self::binary(IntBinary::AddI.into(), from)?,
            OpKind::MulSIExtended | OpKind::MulUIExtended if result == 1 => {
                Self::HighProduct { signed: kind == OpKind::MulSIExtended, width: width()? }
            }
            OpKind::MulSIExtended | OpKind::MulUIExtended => Self::binary(IntBinary::MulI.into(), from)?,
            OpKind::FloatBinary(binary) => Self::Float(binary, float()?),
            OpKind::FloatUnary(unary) => Self::FloatUnary(unary, float()?),
            OpKind::FloatClass(class) => Self::Class(class, float()?),
            OpKind::CmpF => Self::CmpF(FloatPredicate::from_attr(module.attr(op, "predicate")?)?, float()?),
            OpKind::MathFma | OpKind::VectorFma => Self::Fma(float()?),
            OpKind::MathFPowI => Self::FPowI(float()?),
            OpKind::MathClampF => Self::ClampF(float()?),
            OpKind::Cast(cast) => convert(cast)?,
            OpKind::IndexCastS => convert(Cast::IndexCast)?,
            OpKind::IndexCastU => convert(Cast::IndexCastUI)?,
            OpKind::TensorBitcast => convert(Cast::Bitcast)?,
            OpKind::SpirvBinary(binary) => Self::binary(spirv_as_arith(binary), from)?,
            not_elementwise!() => return None,
        })
    }

    /// A member of the two binary families, without flags.
    pub fn binary(kind: OpKind, num: ScalarType) -> Option<Self> {
        match (kind, num) {
            (OpKind::IntBinary(binary), ScalarType::Int(width)) => Some(Self::Int(binary, width, IntFlags::NONE)),
            (OpKind::FloatBinary(binary), ScalarType::Float(float)) => Some(Self::Float(binary, float)),
            _ => None,
        }
    }

    pub fn multiplier(num: ScalarType) -> Self {
        match num {
            ScalarType::Int(width) => Self::Int(IntBinary::MulI, width, IntFlags::NONE),
            ScalarType::Float(kind) => Self::Float(FloatBinary::MulF, kind),
        }
    }

    pub(crate) fn combiner(kind: AtomicKind, num: ScalarType) -> Fallible<Self> {
        let op = kind.combiner().and_then(|combiner| Self::binary(combiner, num));
        op.ok_or_else(|| unsupported(format!("combining by {} on this type", kind.name())))
    }

    /// Applies the op. If it takes fewer than three operands, the rest are ignored.
    #[inline(never)]
    pub(crate) fn apply(self, operands: [Scalar; 3]) -> Fallible<Scalar> {
        self.apply_inline(operands)
    }

    /// As [`Self::apply`]. Where the op is a constant, the compiler keeps only its own arm.
    #[inline(always)]
    pub(crate) fn apply_inline(self, operands: [Scalar; 3]) -> Fallible<Scalar> {
        let [a, b, c] = operands;
        Ok(match self {
            Self::Int(op, width, flags) => int::int_binary(op, width.into(), flags, a, b)?,
            Self::IntUnary(op, width) => int::int_unary(op, width.into(), a),
            Self::CmpI(predicate) => int::compare_ints(predicate, a, b),
            Self::Select => int::select(a, b, c),
            Self::HighProduct { signed, width } => int::high_product(signed, width.into(), a, b),
            Self::Carry(width) => int::carry(width.into(), a, b),
            Self::Float(op, kind) => float::float_binary(op, kind, a, b),
            Self::FloatUnary(op, kind) => float::float_unary(op, kind, a),
            Self::Class(class, kind) => float::classify(class, kind, a),
            Self::CmpF(predicate, kind) => float::compare_floats(predicate, kind, a, b),
            Self::Fma(kind) => float::fused_multiply_add(kind, operands),
            Self::FPowI(kind) => float::rounded(libm::pow(kind.to_f64(a.bits), b.signed() as f64), kind)
                .with_flags(a.flags() | b.flags()),
            Self::ClampF(kind) => {
                let capped = float::float_binary(FloatBinary::MinimumF, kind, a, c);
                let is_empty = kind.to_f64(b.bits) > kind.to_f64(c.bits);
                float::float_binary(FloatBinary::MaximumF, kind, capped, b).with_flags(int::poison_if(is_empty))
            }
            Self::Cast(conversion) => conversion.apply(a),
            Self::Affine(op) => int::affine_binary(op, a, b)?,
        })
    }

    /// Returns the type and the number of the op's leading float operands, and the type of its result if that is a
    /// float.
    #[inline(always)]
    pub fn floats(self) -> (Option<(FloatKind, usize)>, Option<FloatKind>) {
        let kind = |num| if let ScalarType::Float(kind) = num { Some(kind) } else { None };
        match self {
            Self::FloatUnary(_, kind) | Self::FPowI(kind) => (Some((kind, 1)), Some(kind)),
            Self::Float(_, kind) => (Some((kind, 2)), Some(kind)),
            Self::Fma(kind) | Self::ClampF(kind) => (Some((kind, 3)), Some(kind)),
            Self::Class(_, kind) => (Some((kind, 1)), None),
            Self::CmpF(_, kind) => (Some((kind, 2)), None),
            Self::Cast(cast) => (kind(cast.from).map(|kind| (kind, 1)), kind(cast.to)),
            _ => (None, None),
        }
    }
}

/// What result number `result` of an elementwise op is on one element of each operand, apart from `fastmath` flags.
/// `None` if that is undefined behaviour, or if the op is not elementwise.
pub fn evaluate(module: &Module, op: OpId, result: usize, operands: [Scalar; 3]) -> Option<Scalar> {
    ScalarOp::of(module, op, result)?.apply(operands).ok()
}

/// The equivalent `arith` op. SPIR-V does not define `GL.FMin` and `GL.FMax` for a NaN. They are treated as `minnumf`
/// and `maxnumf`, which is one of the allowed behaviours and the one that the OpenCL forms require.
fn spirv_as_arith(op: SpirvBinary) -> OpKind {
    use SpirvBinary::*;
    match op {
        IAdd => IntBinary::AddI.into(),
        IMul => IntBinary::MulI.into(),
        FAdd => FloatBinary::AddF.into(),
        FMul => FloatBinary::MulF.into(),
        BitwiseAnd => IntBinary::AndI.into(),
        BitwiseOr => IntBinary::OrI.into(),
        BitwiseXor => IntBinary::XOrI.into(),
        GlSMin | ClSMin => IntBinary::MinSI.into(),
        GlSMax | ClSMax => IntBinary::MaxSI.into(),
        GlUMin | ClUMin => IntBinary::MinUI.into(),
        GlUMax | ClUMax => IntBinary::MaxUI.into(),
        GlFMin | ClFMin => FloatBinary::MinNumF.into(),
        GlFMax | ClFMax => FloatBinary::MaxNumF.into(),
    }
}

/// An op's `fastmath` flags.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct FastMath(pub u8);

impl FastMath {
    pub const NONE: Self = Self(0);
    pub const NO_NANS: u8 = 1;
    pub const NO_INFINITIES: u8 = 2;
    pub const NO_SIGNED_ZEROS: u8 = 4;
    pub const ANY_ROUNDING: u8 = 8;

    #[inline]
    pub fn of(module: &Module, op: OpId) -> Self {
        let flag = |name: &str| match name.trim() {
            "none" | "" => 0,
            "nnan" => Self::NO_NANS,
            "ninf" => Self::NO_INFINITIES,
            "nsz" => Self::NO_SIGNED_ZEROS,
            "fast" => u8::MAX,
            _ => Self::ANY_ROUNDING,
        };
        let body = module.attr(op, "fastmath").or_else(|| module.attr(op, "fastmathFlags")).and_then(Attr::as_keyword);
        body.map_or(Self::NONE, |body| Self(body.split(',').map(flag).fold(0, |all, one| all | one)))
    }

    pub fn has(self, flag: u8) -> bool {
        self.0 & flag != 0
    }
}

/// Whether an operand or the result is a NaN or an infinity that the flags exclude.
pub(crate) fn breaks_fast_math(op: ScalarOp, fast_math: FastMath, operands: [Scalar; 3], result: Scalar) -> bool {
    let (inputs, output) = op.floats();
    let inputs =
        inputs.into_iter().flat_map(|(kind, count)| operands[..count].iter().map(move |input| kind.to_f64(input.bits)));
    let excluded = |value: f64| {
        (value.is_nan() && fast_math.has(FastMath::NO_NANS))
            || (value.is_infinite() && fast_math.has(FastMath::NO_INFINITIES))
    };
    inputs.chain(output.map(|kind| kind.to_f64(result.bits))).any(excluded)
}
