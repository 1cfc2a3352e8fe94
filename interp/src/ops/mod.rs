//! Runs one op directly from the IR. This is the general path, which every op without its own instruction takes.
//!
//! `execute` matches on every op kind with no `_` arm, so a new kind does not compile until it is given a meaning.

mod affine;
mod arith;
mod atomic;
mod bufferization;
mod complex;
mod complex_functions;
mod dma;
pub(crate) mod event;
mod later;
mod linalg;
mod linalg_maps;
mod linalg_pack;
mod linalg_races;
mod linalg_softmax;
mod llvm;
mod memref;
mod memref_views;
mod print;
mod pure;
mod rearrange;
mod scalable;
mod scaling;
mod tensor;
mod tosa;
mod vector;
mod vector_memory;
mod vector_reduce;
mod wide;

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::{Attr, DYNAMIC, OpId, OpKind, ValueId};

pub(crate) use self::arith::dense_array;
pub(crate) use self::linalg_maps::Structured;
pub(crate) use self::linalg_races::only_combines;
pub(crate) use self::rearrange::Rearrangement;
pub(crate) use self::vector_reduce::{combining_kind, promotion};
use crate::Unsupported;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::scalar::ScalarType;
use crate::shape::{Dims, Window};
use crate::{Scalar, Ub};

/// Whether the interpreter can run ops of this kind.
pub fn has_semantics(kind: OpKind) -> bool {
    !matches!(kind, OpKind::Other(_))
}

impl<M: Memory> Machine<'_, M> {
    #[inline(never)]
    pub fn execute(&mut self, op: OpId) -> Fallible {
        use OpKind::*;
        if self.is_tracing() && self.execute_on_terms(op)? {
            return Ok(());
        }
        let kind = self.module.kind(op);
        match kind {
            IntBinary(_) | FloatBinary(_) | Cast(_) | IntUnary(_) | FloatUnary(_) | FloatClass(_) | IndexBinary(_)
            | SpirvBinary(_) | CmpI | CmpF | AddUIExtended | MulSIExtended | MulUIExtended | MathFma | MathFPowI
            | MathClampF | IndexCmp | IndexCastS | IndexCastU | VectorFma | TensorBitcast => self.elementwise(op),
            Select => self.select(op),
            Constant | IndexConstant | IndexBoolConstant | SpirvConstant => self.constant(op),
            LlvmConstant => self.llvm_constant(op),
            IndexSizeof => self.set_index(op, 64),
            UbPoison | LlvmPoison => self.undefined(op, Scalar::POISON),
            LlvmUndef => self.undefined(op, Scalar::UNINITIALISED),
            UbUnreachable | LlvmUnreachable => Err(Ub::Unreachable.into()),
            UnrealizedConversionCast => self.unrealized_cast(op),
            CfAssert => self.assert(op),
            Call | LlvmCall => self.call_library(op),

            AffineApply | AffineMin | AffineMax => self.affine_value(op),
            AffineLoad | AffineStore | AffineVectorLoad | AffineVectorStore => self.affine_access(op),
            AffineLinearizeIndex => self.linearize(op),
            AffineDelinearizeIndex => self.delinearize(op),
            AffineDmaStart | MemRefDmaStart => self.dma_start(op),
            AffineDmaWait | MemRefDmaWait => self.dma_wait(op),
            AffineParallel => self.affine_parallel(op),
            ScfParallel => self.scf_parallel(op),
            ScfForall => self.scf_forall(op),
            OmpParallel => self.omp_parallel(op),
            OmpWsloop => self.omp_wsloop(op),

            MemRefAlloc | MemRefAlloca => self.alloc(op),
            MemRefDealloc => self.dealloc(op),
            MemRefRealloc => self.realloc(op),
            MemRefLoad | MemRefStore => self.memref_access(op),
            MemRefCopy => self.copy(op),
            MemRefGetGlobal => self.get_global(op),
            MemRefAtomicRmw => self.atomic_rmw(op),
            MemRefGenericAtomicRmw => self.generic_atomic_rmw(op),
            MemRefDim | TensorDim => self.dim(op),
            MemRefRank | TensorRank => {
                self.set_index(op, self.shaped(self.module.operands(op)[0]).shape().len() as i64)
            }
            MemRefCast | MemRefMemorySpaceCast => self.memref_cast(op),
            MemRefAssumeAlignment => self.assume_alignment(op),
            MemRefDistinctObjects => self.distinct_objects(op),
            MemRefSubview => self.subview(op),
            MemRefReinterpretCast => self.reinterpret_cast(op),
            MemRefView => self.byte_view(op),
            MemRefTranspose => self.memref_transpose(op),
            MemRefReshape => self.memref_reshape(op),
            MemRefCollapseShape => self.memref_collapse_shape(op),
            MemRefExpandShape => self.memref_expand_shape(op),
            MemRefExtractStridedMetadata => self.extract_strided_metadata(op),
            MemRefExtractAlignedPointerAsIndex => {
                let pointer = self.aligned_pointer(&self.view(self.module.operands(op)[0]))?;
                self.set_scalar(self.module.result(op), pointer);
                Ok(())
            }
            VectorTypeCast => self.type_cast(op),

            TensorEmpty | BufferizationAllocTensor => self.tensor_empty(op),
            TensorExtract => self.tensor_extract(op),
            TensorInsert => self.tensor_insert(op),
            TensorExtractSlice => self.extract_slice(op),
            TensorInsertSlice => self.insert_slice(op),
            TensorPad => self.pad(op),
            TensorGenerate => self.generate(op),
            TensorFromElements | VectorFromElements => self.build_from_elements(op),
            TensorSplat => self.splat(op),
            TensorCast => self.set_array(self.module.result(op), self.array(self.module.operands(op)[0])),
            TensorReshape | TensorCollapseShape | TensorExpandShape => self.reshape(op),
            TensorConcat => self.concat(op),
            TensorGather => self.tensor_gather(op),
            TensorScatter => self.tensor_scatter(op),
            BufferizationToTensor => self.buffer_to_tensor(op),
            BufferizationToBuffer | BufferizationClone => self.copy_to_new_buffer(op),
            BufferizationMaterializeInDestination => self.materialize(op),
            BufferizationDeallocTensor => self.dealloc_tensor(op),
            BufferizationDealloc => self.conditional_dealloc(op),

            VectorPrint => self.print(op),
            VectorBroadcast
            | VectorSplat
            | VectorTranspose
            | VectorShapeCast
            | VectorExtract
            | VectorInsert
            | VectorExtractStridedSlice
            | VectorInsertStridedSlice => self.decode_and_rearrange(op),
            VectorExtractElement | SpirvCompositeExtract => self.vector_extract(op),
            VectorInsertElement => self.vector_insert(op),
            VectorToElements => self.split_into_elements(op),
            VectorBitcast => self.vector_bitcast(op),
            VectorShuffle => self.shuffle(op),
            VectorInterleave => self.interleave(op),
            VectorDeinterleave => self.deinterleave(op),
            VectorStep => self.lanewise(op, |_, index| Ok(Scalar::index(index[0]))),
            VectorCreateMask | VectorConstantMask => self.create_mask(op),
            VectorMask => self.masked(op),
            VectorReduction | VectorMultiReduction => self.vector_reduction(op),
            VectorContract => self.contract(op),
            VectorOuterProduct => self.outer_product(op),
            VectorScan => self.scan(op),
            VectorLoad | VectorStore => self.vector_access(op),
            VectorMaskedLoad | VectorExpandLoad | VectorGather => self.masked_load(op),
            VectorMaskedStore | VectorCompressStore | VectorScatter => self.masked_store(op),
            VectorTransferRead => self.transfer_read(op),
            VectorTransferWrite => self.transfer_write(op),

            LinalgGeneric | LinalgNamed(_) | LinalgMap | LinalgReduce | LinalgTranspose | LinalgBroadcast => {
                self.linalg(op)
            }
            LinalgIndex => self.linalg_index(op),
            LinalgPack => self.pack(op),
            LinalgUnpack => self.unpack(op),
            LinalgSoftmax => self.softmax(op),
            TosaReduce(reduction) => self.tosa_reduce(op, reduction),
            Tosa(member) => self.tosa(op, member),
            TosaCondIf | TosaWhileLoop => self.tosa_control(op),
            Complex(member) => self.complex(op, member),
            ScalingExtF | ScalingTruncF => self.scaling_cast(op),
            Scalable(member) => self.scalable(op, member),

            LlvmElementwise(_) => self.llvm_elementwise(op),
            LlvmLanewise(member) => self.llvm_lanewise(op, member),
            LlvmValue(member) => self.llvm_value(op, member),
            LlvmReduce(member) => self.llvm_reduce(op, member),
            LlvmEffect(member) => self.llvm_effect(op, member),
            LlvmAlloca => self.llvm_alloca(op),
            LlvmLoad | LlvmStore => self.pointer_access(op),
            LlvmAtomicRmw => self.llvm_atomic_rmw(op),

            GpuLaunch | GpuLaunchFunc => self.with_tokens(op, Self::launch),
            GpuAlloc => self.with_tokens(op, Self::gpu_alloc),
            GpuDealloc => self.with_tokens(op, Self::dealloc),
            GpuMemcpy => self.with_tokens(op, Self::copy),
            GpuMemset => self.with_tokens(op, Self::memset),
            GpuWait => self.with_tokens(op, |_, _| Ok(())),
            GpuId(id) => self.gpu_id(op, id),
            GpuMma(member) => self.matrix_op(op, member),
            GpuPrintf => self.printf(op),

            // These are hints, or matter only on a device with its own memory.
            AffinePrefetch | MemRefPrefetch | GpuHostRegister | GpuHostUnregister => Ok(()),

            Other(name) if &*name == loopcheck_ir::PURE_OP => self.pure_op(op),
            Other(name) if &*name == loopcheck_ir::UNSUPPORTED_OP => Err(crate::fault::unsupported(
                self.module.attr(op, "reason").and_then(|it| it.as_str()).unwrap_or(&name),
            )),
            Other(_) => self.event(op, Unsupported::Op(kind)),

            // These are lowered to instructions, or run as part of the op around them.
            Module
            | Func
            | Return
            | MemRefGlobal
            | LlvmFunc
            | LlvmReturn
            | LlvmGlobal
            | LlvmBr
            | LlvmCondBr
            | LlvmSwitch
            | CfBr
            | CfCondBr
            | CfSwitch
            | AffineFor
            | AffineIf
            | AffineYield
            | ScfFor
            | ScfIf
            | ScfWhile
            | ScfCondition
            | ScfYield
            | ScfReduce
            | ScfReduceReturn
            | ScfForallInParallel
            | ScfExecuteRegion
            | ScfIndexSwitch
            | MemRefAllocaScope
            | MemRefAllocaScopeReturn
            | MemRefAtomicYield
            | TensorParallelInsertSlice
            | TensorYield
            | VectorYield
            | LinalgYield
            | TosaYield
            | GpuModule
            | GpuFunc
            | GpuReturn
            | GpuTerminator
            | GpuYield
            | GpuBarrier
            | GpuShuffle
            | GpuAllReduce
            | GpuSubgroupReduce
            | GpuWarpExecute
            | OmpLoopNest
            | OmpDeclareReduction
            | OmpYield
            | OmpTerminator => Err(unsupported(format!("this use of {}", kind.name()))),
        }
    }

    fn set_index(&mut self, op: OpId, value: i64) -> Fallible {
        self.set_scalar(self.module.result(op), Scalar::index(value));
        Ok(())
    }

    /// The list of integers in an attribute; empty if there is none.
    pub fn ints(&self, op: OpId, name: &str) -> Vec<i64> {
        self.module.attr(op, name).and_then(Attr::to_ints).unwrap_or_default()
    }

    pub fn int_attr(&self, op: OpId, name: &str) -> Option<i64> {
        self.module.attr(op, name)?.as_int()
    }

    pub fn mixed(&self, list: &[Mixed], role: &'static str) -> Fallible<Dims> {
        let value = |entry: &Mixed| match *entry {
            Mixed::Static(literal) => Ok(literal),
            Mixed::Dynamic(value) => self.scalar(value).defined_int(role),
        };
        list.iter().map(value).collect()
    }

    pub fn window(&self, op: OpId) -> Fallible<Window> {
        let literals = |name| self.module.attr(op, name).and_then(Attr::as_int_array).unwrap_or(&[]);
        let lists = [literals("static_offsets"), literals("static_sizes"), literals("static_strides")];
        // The dynamic entries are the last operands, in the order of the lists.
        let count = lists.iter().copied().flatten().filter(|&&entry| entry == DYNAMIC).count();
        let mut dynamic = self.module.operands(op)[self.module.operands(op).len() - count..].iter();
        let mut evaluate = |list: &[i64], role| {
            let mut values = Dims::from_slice(list);
            for (value, &operand) in values.iter_mut().filter(|value| **value == DYNAMIC).zip(&mut dynamic) {
                *value = self.scalar(operand).defined_int(role)?;
            }
            Fallible::Ok(values)
        };
        let [offsets, sizes, strides] = lists;
        Ok(Window {
            offsets: evaluate(offsets, "an offset")?,
            sizes: evaluate(sizes, "a size")?,
            strides: evaluate(strides, "a stride")?,
        })
    }

    /// The shape in the type of the first result. It is empty for a scalar.
    fn result_shape(&self, op: OpId) -> &'static [i64] {
        self.module.type_of(self.module.result(op)).shape().unwrap_or(&[])
    }

    fn result_num(&self, op: OpId) -> ScalarType {
        ScalarType::stored(self.module.type_of(self.module.results(op)[0]))
    }

    /// The shape of the first result, with one of `sizes` for each dynamic dimension.
    fn result_sizes(&self, op: OpId, sizes: &[ValueId]) -> Fallible<Dims> {
        let mut sizes = self.defined_ints(sizes, "a size")?.into_iter();
        let size = |&size| if size == DYNAMIC { sizes.next().expect("an operand for each dynamic size") } else { size };
        Ok(self.result_shape(op).iter().map(size).collect())
    }

    /// Sets the result, a vector, lane by lane.
    fn lanewise(&mut self, op: OpId, lane: impl FnMut(&mut Self, &[i64]) -> Fallible<Scalar>) -> Fallible {
        let result = self.tabulate(self.result_shape(op), self.result_num(op), lane)?;
        self.set_array(self.module.result(op), result)
    }
}
