//! Every op that loopcheck knows, with its name and its effects on memory.

use std::sync::LazyLock;

use internment::Intern;
use rustc_hash::FxHashMap;

use crate::Release;
use crate::dialect::complex::Complex;
use crate::dialect::families::{Cast, FloatBinary, GpuId, GpuMma, IntBinary};
use crate::dialect::index::IndexBinary;
use crate::dialect::linalg::LinalgNamed;
use crate::dialect::llvm_ops::{LlvmEffect, LlvmElementwise, LlvmLanewise, LlvmReduce, LlvmValue};
use crate::dialect::math::{FloatClass, FloatUnary, IntUnary};
use crate::dialect::spirv::SpirvBinary;
use crate::dialect::tosa::{Tosa, TosaReduce};
use crate::dialect::vector::Scalable;

/// What an op may do to the memrefs among its operands. An op with no effects may still have UB.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Effects {
    None,
    /// The op ends a block. It has no effects apart from those of its regions.
    Terminator,
    /// The op has only the effects of the ops in its regions.
    Nested,
    Allocate,
    Read,
    Write,
    ReadWrite,
    /// The op may have any effect, including output and synchronisation.
    Unknown,
}

macro_rules! op_kinds {
    (families { $($family:ident $family_effects:ident,)* } ops { $($op:ident $name:literal $effects:ident,)* }) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum OpKind {
            $($family($family),)*
            $($op,)*
            /// An op that the interpreter cannot run, by its full name.
            Other(Intern<str>),
        }

        $(impl From<$family> for OpKind {
            fn from(member: $family) -> Self {
                Self::$family(member)
            }
        })*

        impl OpKind {
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$family(member) => member.name(),)*
                    $(Self::$op => $name,)*
                    Self::Other(name) => name.as_ref(),
                }
            }

            pub fn effects(self) -> Effects {
                match self {
                    $(Self::$family(_) => Effects::$family_effects,)*
                    $(Self::$op => Effects::$effects,)*
                    Self::Other(_) => Effects::Unknown,
                }
            }

            /// Every kind but [`Self::Other`].
            pub fn all() -> Vec<Self> {
                let mut kinds = vec![$(Self::$op),*];
                $(kinds.extend($family::ALL.iter().copied().map(Self::$family));)*
                kinds
            }
        }
    };
}

impl OpKind {
    pub fn from_name(name: &str) -> Self {
        static BY_NAME: LazyLock<FxHashMap<&str, OpKind>> =
            LazyLock::new(|| OpKind::all().into_iter().map(|kind| (kind.name(), kind)).collect());
        BY_NAME.get(name).copied().unwrap_or_else(|| Self::Other(Intern::from(name)))
    }

    /// The name of the op that stands for this one in the text of `release`.
    pub fn name_in(self, release: Release) -> &'static str {
        match self {
            _ if release != Release::V19 => self.name(),
            Self::LinalgPack => "tensor.pack",
            Self::LinalgUnpack => "tensor.unpack",
            Self::TosaReduce(TosaReduce::Product) => "tosa.reduce_prod",
            Self::Tosa(Tosa::IntDiv) => "tosa.int_div",
            // A constant shape is printed as an attribute or a constant tensor.
            Self::Tosa(Tosa::ConstShape) => "tosa.const",
            _ => self.name(),
        }
    }

    pub fn is_terminator(self) -> bool {
        self.effects() == Effects::Terminator
    }
}

op_kinds! {
    families {
        IntBinary None,
        FloatBinary None,
        Cast None,
        IntUnary None,
        FloatUnary None,
        FloatClass None,
        IndexBinary None,
        GpuId None,
        GpuMma Unknown,
        LinalgNamed ReadWrite,
        TosaReduce None,
        Tosa None,
        Complex None,
        Scalable None,
        SpirvBinary None,
        LlvmElementwise None,
        LlvmLanewise None,
        LlvmValue None,
        LlvmReduce None,
        LlvmEffect Unknown,
    }
    ops {
        Module "builtin.module" Nested,
        UnrealizedConversionCast "builtin.unrealized_conversion_cast" Unknown,
        Func "func.func" Nested,
        Call "func.call" Unknown,
        Return "func.return" Terminator,
        Constant "arith.constant" None,
        CmpI "arith.cmpi" None,
        CmpF "arith.cmpf" None,
        Select "arith.select" None,
        ScalingExtF "arith.scaling_extf" None,
        ScalingTruncF "arith.scaling_truncf" None,
        AddUIExtended "arith.addui_extended" None,
        MulSIExtended "arith.mulsi_extended" None,
        MulUIExtended "arith.mului_extended" None,
        MathFma "math.fma" None,
        MathFPowI "math.fpowi" None,
        MathClampF "math.clampf" None,
        IndexConstant "index.constant" None,
        IndexBoolConstant "index.bool.constant" None,
        IndexCmp "index.cmp" None,
        IndexCastS "index.casts" None,
        IndexCastU "index.castu" None,
        IndexSizeof "index.sizeof" None,
        UbPoison "ub.poison" None,
        UbUnreachable "ub.unreachable" Terminator,
        CfBr "cf.br" Terminator,
        CfCondBr "cf.cond_br" Terminator,
        CfSwitch "cf.switch" Terminator,
        CfAssert "cf.assert" Unknown,
        AffineFor "affine.for" Nested,
        AffineIf "affine.if" Nested,
        AffineParallel "affine.parallel" Nested,
        AffineYield "affine.yield" Terminator,
        AffineApply "affine.apply" None,
        AffineMin "affine.min" None,
        AffineMax "affine.max" None,
        AffineLoad "affine.load" Read,
        AffineStore "affine.store" Write,
        AffineVectorLoad "affine.vector_load" Read,
        AffineVectorStore "affine.vector_store" Write,
        AffineDmaStart "affine.dma_start" Unknown,
        AffineDmaWait "affine.dma_wait" Unknown,
        AffinePrefetch "affine.prefetch" Read,
        AffineLinearizeIndex "affine.linearize_index" None,
        AffineDelinearizeIndex "affine.delinearize_index" None,
        ScfFor "scf.for" Nested,
        ScfIf "scf.if" Nested,
        ScfWhile "scf.while" Nested,
        ScfCondition "scf.condition" Terminator,
        ScfYield "scf.yield" Terminator,
        ScfParallel "scf.parallel" Nested,
        ScfReduce "scf.reduce" Terminator,
        ScfReduceReturn "scf.reduce.return" Terminator,
        ScfForall "scf.forall" Nested,
        ScfForallInParallel "scf.forall.in_parallel" Terminator,
        ScfExecuteRegion "scf.execute_region" Nested,
        ScfIndexSwitch "scf.index_switch" Nested,
        MemRefAlloc "memref.alloc" Allocate,
        MemRefAlloca "memref.alloca" Allocate,
        MemRefDealloc "memref.dealloc" Write,
        MemRefRealloc "memref.realloc" Unknown,
        MemRefAllocaScope "memref.alloca_scope" Nested,
        MemRefAllocaScopeReturn "memref.alloca_scope.return" Terminator,
        MemRefLoad "memref.load" Read,
        MemRefStore "memref.store" Write,
        MemRefCopy "memref.copy" ReadWrite,
        MemRefAtomicRmw "memref.atomic_rmw" ReadWrite,
        MemRefGenericAtomicRmw "memref.generic_atomic_rmw" ReadWrite,
        MemRefAtomicYield "memref.atomic_yield" Terminator,
        MemRefGlobal "memref.global" None,
        MemRefGetGlobal "memref.get_global" None,
        MemRefDim "memref.dim" None,
        MemRefRank "memref.rank" None,
        MemRefCast "memref.cast" None,
        MemRefMemorySpaceCast "memref.memory_space_cast" None,
        MemRefSubview "memref.subview" None,
        MemRefReinterpretCast "memref.reinterpret_cast" None,
        MemRefView "memref.view" None,
        MemRefTranspose "memref.transpose" None,
        MemRefReshape "memref.reshape" Read,
        MemRefCollapseShape "memref.collapse_shape" None,
        MemRefExpandShape "memref.expand_shape" None,
        MemRefExtractStridedMetadata "memref.extract_strided_metadata" None,
        MemRefExtractAlignedPointerAsIndex "memref.extract_aligned_pointer_as_index" None,
        MemRefAssumeAlignment "memref.assume_alignment" None,
        MemRefDistinctObjects "memref.distinct_objects" None,
        MemRefPrefetch "memref.prefetch" Read,
        MemRefDmaStart "memref.dma_start" Unknown,
        MemRefDmaWait "memref.dma_wait" Unknown,
        TensorEmpty "tensor.empty" None,
        TensorExtract "tensor.extract" None,
        TensorInsert "tensor.insert" None,
        TensorExtractSlice "tensor.extract_slice" None,
        TensorInsertSlice "tensor.insert_slice" None,
        TensorParallelInsertSlice "tensor.parallel_insert_slice" None,
        TensorPad "tensor.pad" Nested,
        TensorGenerate "tensor.generate" Nested,
        TensorYield "tensor.yield" Terminator,
        TensorFromElements "tensor.from_elements" None,
        TensorSplat "tensor.splat" None,
        TensorDim "tensor.dim" None,
        TensorRank "tensor.rank" None,
        TensorCast "tensor.cast" None,
        TensorBitcast "tensor.bitcast" None,
        TensorReshape "tensor.reshape" None,
        TensorCollapseShape "tensor.collapse_shape" None,
        TensorExpandShape "tensor.expand_shape" None,
        TensorConcat "tensor.concat" None,
        TensorGather "tensor.gather" None,
        TensorScatter "tensor.scatter" None,
        BufferizationAllocTensor "bufferization.alloc_tensor" Allocate,
        BufferizationDeallocTensor "bufferization.dealloc_tensor" Unknown,
        BufferizationToTensor "bufferization.to_tensor" Read,
        BufferizationToBuffer "bufferization.to_buffer" Unknown,
        BufferizationClone "bufferization.clone" Unknown,
        BufferizationMaterializeInDestination "bufferization.materialize_in_destination" Unknown,
        BufferizationDealloc "bufferization.dealloc" Unknown,
        VectorPrint "vector.print" Unknown,
        VectorBroadcast "vector.broadcast" None,
        VectorSplat "vector.splat" None,
        VectorExtract "vector.extract" None,
        VectorInsert "vector.insert" None,
        VectorExtractElement "vector.extractelement" None,
        VectorInsertElement "vector.insertelement" None,
        VectorExtractStridedSlice "vector.extract_strided_slice" None,
        VectorInsertStridedSlice "vector.insert_strided_slice" None,
        VectorFromElements "vector.from_elements" None,
        VectorToElements "vector.to_elements" None,
        VectorShapeCast "vector.shape_cast" None,
        VectorBitcast "vector.bitcast" None,
        VectorTranspose "vector.transpose" None,
        VectorShuffle "vector.shuffle" None,
        VectorInterleave "vector.interleave" None,
        VectorDeinterleave "vector.deinterleave" None,
        VectorStep "vector.step" None,
        VectorFma "vector.fma" None,
        VectorOuterProduct "vector.outerproduct" None,
        VectorContract "vector.contract" None,
        VectorReduction "vector.reduction" None,
        VectorMultiReduction "vector.multi_reduction" None,
        VectorScan "vector.scan" None,
        VectorCreateMask "vector.create_mask" None,
        VectorConstantMask "vector.constant_mask" None,
        VectorMask "vector.mask" Nested,
        VectorYield "vector.yield" Terminator,
        VectorLoad "vector.load" Read,
        VectorStore "vector.store" Write,
        VectorMaskedLoad "vector.maskedload" Read,
        VectorMaskedStore "vector.maskedstore" Write,
        VectorGather "vector.gather" Read,
        VectorScatter "vector.scatter" Write,
        VectorExpandLoad "vector.expandload" Read,
        VectorCompressStore "vector.compressstore" Write,
        VectorTransferRead "vector.transfer_read" Read,
        VectorTransferWrite "vector.transfer_write" Write,
        VectorTypeCast "vector.type_cast" None,
        LinalgGeneric "linalg.generic" ReadWrite,
        LinalgMap "linalg.map" ReadWrite,
        LinalgReduce "linalg.reduce" ReadWrite,
        LinalgTranspose "linalg.transpose" ReadWrite,
        LinalgBroadcast "linalg.broadcast" ReadWrite,
        LinalgPack "linalg.pack" ReadWrite,
        LinalgUnpack "linalg.unpack" ReadWrite,
        LinalgSoftmax "linalg.softmax" ReadWrite,
        LinalgIndex "linalg.index" None,
        LinalgYield "linalg.yield" Terminator,
        TosaCondIf "tosa.cond_if" Nested,
        TosaWhileLoop "tosa.while_loop" Nested,
        TosaYield "tosa.yield" Terminator,
        GpuModule "gpu.module" Nested,
        GpuFunc "gpu.func" Nested,
        GpuReturn "gpu.return" Terminator,
        GpuLaunch "gpu.launch" Unknown,
        GpuLaunchFunc "gpu.launch_func" Unknown,
        GpuTerminator "gpu.terminator" Terminator,
        GpuYield "gpu.yield" Terminator,
        GpuBarrier "gpu.barrier" Unknown,
        GpuShuffle "gpu.shuffle" Unknown,
        GpuAllReduce "gpu.all_reduce" Unknown,
        GpuSubgroupReduce "gpu.subgroup_reduce" Unknown,
        GpuWarpExecute "gpu.warp_execute_on_lane_0" Unknown,
        GpuAlloc "gpu.alloc" Allocate,
        GpuDealloc "gpu.dealloc" Write,
        GpuMemcpy "gpu.memcpy" ReadWrite,
        GpuMemset "gpu.memset" Write,
        GpuWait "gpu.wait" Unknown,
        GpuHostRegister "gpu.host_register" Unknown,
        GpuHostUnregister "gpu.host_unregister" Unknown,
        GpuPrintf "gpu.printf" Unknown,
        OmpParallel "omp.parallel" Unknown,
        OmpWsloop "omp.wsloop" Unknown,
        OmpLoopNest "omp.loop_nest" Unknown,
        OmpDeclareReduction "omp.declare_reduction" Nested,
        OmpYield "omp.yield" Terminator,
        OmpTerminator "omp.terminator" Terminator,
        LlvmFunc "llvm.func" Nested,
        LlvmCall "llvm.call" Unknown,
        LlvmReturn "llvm.return" Terminator,
        LlvmBr "llvm.br" Terminator,
        LlvmCondBr "llvm.cond_br" Terminator,
        LlvmSwitch "llvm.switch" Terminator,
        LlvmUnreachable "llvm.unreachable" Terminator,
        LlvmGlobal "llvm.mlir.global" Nested,
        LlvmConstant "llvm.mlir.constant" None,
        LlvmUndef "llvm.mlir.undef" None,
        LlvmPoison "llvm.mlir.poison" None,
        LlvmAlloca "llvm.alloca" Allocate,
        LlvmLoad "llvm.load" Read,
        LlvmStore "llvm.store" Write,
        LlvmAtomicRmw "llvm.atomicrmw" ReadWrite,
        SpirvConstant "spirv.Constant" None,
        SpirvCompositeExtract "spirv.CompositeExtract" None,
    }
}
