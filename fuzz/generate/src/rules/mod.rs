//! One rule for each op or family of ops. No rule exists for the sake of one known bug.
//!
//! An op that only stands inside another, such as a terminator, has the rule of that op.

mod affine;
mod bounds;
mod branches;
mod bufferization;
mod calls;
mod carried;
mod cf;
mod complex;
mod counters;
mod dma;
mod gpu;
mod linalg;
mod llvm;
mod loops;
mod memref;
mod parallel;
mod reshapes;
mod scalable;
mod scalars;
mod scaling;
mod shared;
mod slices;
mod tensor;
mod tosa;
mod updates;
mod vector;
mod views;
mod wide;

use loopcheck_ir::OpKind;

pub(crate) use self::loops::repeat;
use crate::builder::Rule;

/// There is no `_` arm, so a new kind of op does not compile until it has a rule.
pub(crate) fn rule_for(kind: OpKind) -> Rule {
    use OpKind::*;
    match kind {
        IntBinary(_) | FloatBinary(_) | Cast(_) | IntUnary(_) | FloatUnary(_) | FloatClass(_) | IndexBinary(_)
        | CmpI | CmpF | Select | AddUIExtended | MulSIExtended | MulUIExtended | MathFma | MathFPowI | MathClampF
        | IndexCmp | IndexCastS | IndexCastU => scalars::elementwise,
        Constant | IndexConstant | IndexBoolConstant | IndexSizeof | LlvmConstant | SpirvConstant => scalars::constant,
        UbPoison | LlvmPoison | LlvmUndef => scalars::undefined,
        UnrealizedConversionCast => scalars::unrealized_cast,
        SpirvBinary(_) => scalars::spirv_binary,
        SpirvCompositeExtract => scalars::composite_extract,
        VectorPrint => scalars::print,
        Module | Func | Call | Return => calls::call,

        CfBr => cf::counted_loop,
        CfCondBr | UbUnreachable => cf::diamond,
        CfSwitch => cf::switch,
        CfAssert => cf::assert,
        AffineFor | AffineYield => |g, _| loops::nest(g, AffineFor),
        ScfFor | ScfYield => |g, _| loops::nest(g, ScfFor),
        ScfWhile | ScfCondition => counters::while_loop,
        AffineParallel | ScfParallel => parallel::nest,
        ScfReduce | ScfReduceReturn => |g, _| parallel::nest(g, ScfParallel),
        ScfForall | ScfForallInParallel => |g, _| gpu::mapped_foralls(g).or_else(|| parallel::forall(g)),
        TensorParallelInsertSlice => |g, _| parallel::forall_on_tensors(g),
        OmpParallel | OmpWsloop | OmpLoopNest | OmpDeclareReduction | OmpYield | OmpTerminator => parallel::openmp,
        AffineIf => branches::affine_if,
        ScfIf => branches::scf_if,
        ScfIndexSwitch => branches::index_switch,
        ScfExecuteRegion | MemRefAllocaScope => branches::run_once,
        MemRefAllocaScopeReturn => |g, _| branches::run_once(g, MemRefAllocaScope),

        AffineApply | AffineMin | AffineMax => affine::apply,
        AffineLinearizeIndex => affine::linearize,
        AffineDelinearizeIndex => affine::delinearize,
        AffineLoad | MemRefLoad => memref::load,
        AffineStore | MemRefStore => memref::store,
        AffinePrefetch | MemRefPrefetch => memref::prefetch,
        AffineDmaStart | AffineDmaWait | MemRefDmaStart | MemRefDmaWait => dma::transfer,
        MemRefAlloc | MemRefAlloca => memref::allocate,
        MemRefDealloc | MemRefRealloc => memref::short_lived,
        MemRefGlobal | MemRefGetGlobal => memref::global,
        MemRefCopy => memref::copy,
        MemRefAtomicRmw | MemRefGenericAtomicRmw | MemRefAtomicYield => memref::atomic,
        MemRefSubview => slices::subview,
        MemRefMemorySpaceCast => views::memory_space_cast,
        MemRefReinterpretCast => views::reinterpret_cast,
        MemRefView => views::view,
        MemRefTranspose => views::transpose,
        MemRefExtractStridedMetadata => views::strided_metadata,
        MemRefAssumeAlignment => views::assume_alignment,
        MemRefDistinctObjects => views::distinct_objects,
        MemRefExtractAlignedPointerAsIndex => views::pointer_distance,
        VectorTypeCast => views::type_cast,
        MemRefDim | MemRefRank | TensorDim | TensorRank => reshapes::dimension,
        MemRefCast | TensorCast => reshapes::cast,
        MemRefReshape | TensorReshape => reshapes::reshape,
        MemRefCollapseShape | TensorCollapseShape => reshapes::collapse,
        MemRefExpandShape | TensorExpandShape => reshapes::expand,

        TensorEmpty => linalg::filled_empty,
        TensorExtract => tensor::extract,
        TensorInsert => tensor::insert,
        TensorExtractSlice => slices::extract_slice,
        TensorInsertSlice => slices::insert_slice,
        TensorPad => slices::pad,
        TensorGenerate | TensorYield => tensor::generate,
        TensorFromElements | VectorFromElements => tensor::from_elements,
        TensorSplat => tensor::splat,
        TensorBitcast => tensor::bitcast,
        TensorConcat => tensor::concat,
        TensorGather | TensorScatter => tensor::gather_or_scatter,
        TosaReduce(_) | Tosa(_) | TosaCondIf | TosaWhileLoop | TosaYield => tosa::rule,
        Complex(_) => complex::rule,
        ScalingExtF | ScalingTruncF => scaling::cast,
        Scalable(_) => scalable::rule,
        BufferizationAllocTensor | BufferizationDeallocTensor => bufferization::alloc_tensor,
        BufferizationToTensor => bufferization::to_tensor,
        BufferizationToBuffer => bufferization::to_buffer,
        BufferizationClone => bufferization::clone,
        BufferizationMaterializeInDestination => bufferization::materialize,
        BufferizationDealloc => bufferization::dealloc,

        VectorBroadcast | VectorSplat => vector::broadcast,
        VectorExtract => vector::extract,
        VectorInsert => vector::insert,
        VectorExtractElement | VectorInsertElement => vector::element,
        VectorExtractStridedSlice => vector::extract_strided_slice,
        VectorInsertStridedSlice => vector::insert_strided_slice,
        VectorToElements => vector::to_elements,
        VectorShapeCast => vector::shape_cast,
        VectorBitcast => vector::bitcast,
        VectorTranspose => vector::transpose,
        VectorShuffle => vector::shuffle,
        VectorInterleave | VectorDeinterleave => vector::interleave,
        VectorStep => vector::step,
        VectorCreateMask | VectorConstantMask => vector::create_mask,
        VectorMask | VectorYield => vector::masked,
        VectorFma => vector::fma,
        VectorOuterProduct => vector::outer_product,
        VectorContract => vector::contract,
        VectorReduction => vector::reduction,
        VectorMultiReduction => vector::multi_reduction,
        VectorScan => vector::scan,
        AffineVectorLoad | VectorLoad | VectorMaskedLoad | VectorExpandLoad | VectorGather => vector::load,
        AffineVectorStore | VectorStore | VectorMaskedStore | VectorCompressStore | VectorScatter => vector::store,
        VectorTransferRead => vector::transfer_read,
        VectorTransferWrite => vector::transfer_write,

        LinalgGeneric | LinalgIndex | LinalgYield => linalg::generic,
        LinalgNamed(_) => linalg::named,
        LinalgPack | LinalgUnpack => linalg::pack,
        LinalgSoftmax => linalg::softmax,
        LinalgMap => linalg::map,
        LinalgReduce => linalg::reduce,
        LinalgTranspose | LinalgBroadcast => linalg::rearrange,

        GpuLaunch | GpuTerminator => gpu::launch,
        GpuLaunchFunc | GpuModule | GpuFunc | GpuReturn => gpu::launch_func,
        GpuId(_) | GpuBarrier | GpuShuffle | GpuAllReduce | GpuYield | GpuSubgroupReduce | GpuPrintf => gpu::in_kernel,
        GpuWarpExecute => gpu::warp_region,
        GpuMma(_) => gpu::matrix_product,
        GpuAlloc | GpuDealloc | GpuMemcpy | GpuMemset | GpuWait => gpu::device_buffer,
        GpuHostRegister | GpuHostUnregister => gpu::register,

        LlvmElementwise(_) => llvm::elementwise,
        LlvmLanewise(_) => llvm::lanewise,
        LlvmReduce(_) => llvm::reduce,
        LlvmValue(_) => llvm::value,
        LlvmEffect(_) => llvm::effect,
        LlvmAlloca | LlvmLoad | LlvmStore => llvm::access,
        LlvmAtomicRmw => llvm::atomic,
        LlvmFunc | LlvmCall | LlvmReturn | LlvmBr | LlvmCondBr | LlvmSwitch | LlvmUnreachable => llvm::call,
        LlvmGlobal => llvm::global,

        Other(_) => |_, _| None,
    }
}
