//! Decides how each op that runs from the IR may meet symbolic data. An op that is not listed here may not.

use loopcheck_ir::dialect::affine::AffineAccess;
use loopcheck_ir::dialect::arith::has_later_attribute;
use loopcheck_ir::dialect::llvm::LlvmValue;
use loopcheck_ir::dialect::tosa::Tosa;
use loopcheck_ir::{Module, OpId, OpKind, ValueId};

use super::{Obstacle, Tracer};
use crate::fault::Fallible;
use crate::machine::Machine;
use crate::memory::Memory;
use crate::registers::Object;
use crate::scalar::{ScalarOp, ScalarType};
use crate::{Scalar, Stop, Unsupported};

/// An event hashes an operand with more values than this.
const RECORDED_VALUES: i64 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reading {
    /// The op moves scalars, computes through `Arithmetic::apply`, and reads bits only through `Scalar::defined_int`.
    Nothing,
    /// It reads the bits of its operands.
    Operands,
    /// It may also read those of cells.
    Everything,
}

fn tosa_reading(module: &Module, op: OpId, member: Tosa) -> Reading {
    use Tosa::*;
    let is_float = |value: ValueId| module.type_of(value).element().float_kind().is_some();
    match member {
        Cast if is_float(module.operands(op)[0]) && !is_float(module.result(op)) => Reading::Operands,
        // Where these compute with the bits of integers, they check for symbolic ones themselves.
        Abs | Add | AvgPool2d | BitwiseAnd | BitwiseNot | BitwiseOr | BitwiseXor | Cast | Ceil | Clamp | Clz
        | Concat | Const | Conv2d | Conv3d | Cos | DepthwiseConv2d | Dim | Equal | Erf | Exp | Floor
        | FullyConnected | Gather | Greater | GreaterEqual | Identity | IntDiv | Log | LogicalAnd | LogicalNot
        | LogicalOr | LogicalXor | MatMul | MaxPool2d | Maximum | Minimum | Mul | Negate | Pad | Reciprocal
        | Reshape | Reverse | Rsqrt | Scatter | Select | Sigmoid | Sin | Slice | Sub | Tanh | Tile | Transpose
        | TransposeConv2d => Reading::Nothing,
        _ => Reading::Operands,
    }
}

fn reading(module: &Module, op: OpId) -> Reading {
    use OpKind::*;
    let types = || module.operands(op).iter().chain(module.results(op)).map(|&value| module.type_of(value));
    let nothing_if = |holds: bool| if holds { Reading::Nothing } else { Reading::Everything };
    match module.kind(op) {
        AffineLoad | AffineStore | AffineVectorLoad | AffineVectorStore | MemRefLoad | MemRefStore | Return => {
            Reading::Nothing
        }
        IntBinary(_) | FloatBinary(_) | Cast(_) | IntUnary(_) | FloatUnary(_) | FloatClass(_) | IndexBinary(_)
        | SpirvBinary(_) | CmpI | CmpF | AddUIExtended | MulSIExtended | MulUIExtended | MathFma | MathFPowI
        | MathClampF | IndexCmp | IndexCastS | IndexCastU | VectorFma | TensorBitcast | Select => {
            nothing_if(!has_later_attribute(module, op) && types().all(|ty| ScalarType::of(ty.element()).is_some()))
        }
        LlvmElementwise(_) => nothing_if(ScalarOp::of(module, op, 0).is_some()),
        UnrealizedConversionCast => {
            let mut scalars = types().map(|ty| ScalarType::of(ty.element()).filter(|_| ty.as_memref().is_none()));
            nothing_if(scalars.next().flatten().is_some_and(|first| scalars.all(|it| it == Some(first))))
        }
        // An event without results only records its operands.
        Other(_) => {
            let is_recorded = |ty: loopcheck_ir::Type| ty.is_scalar() || ty.as_vector().is_some();
            nothing_if(types().all(|ty| is_recorded(ty) && ty.scalar_count() <= RECORDED_VALUES))
        }
        Tosa(member) => tosa_reading(module, op, member),
        AffineParallel
        | AffineDmaStart
        | AffineDmaWait
        | AffineLinearizeIndex
        | AffineDelinearizeIndex
        | VectorCreateMask => Reading::Operands,
        LlvmValue(member) => {
            use self::LlvmValue::*;
            nothing_if(matches!(member, ExtractValue | InsertValue | ShuffleVector | Bitcast))
        }
        CfAssert
        | AffinePrefetch
        | MemRefPrefetch
        | MemRefDmaStart
        | MemRefDmaWait
        | ScfParallel
        | ScfForall
        | OmpParallel
        | OmpWsloop
        | MemRefAlloc
        | MemRefAlloca
        | MemRefRealloc
        | MemRefCopy
        | MemRefAtomicRmw
        | MemRefGenericAtomicRmw
        | MemRefDim
        | MemRefSubview
        | MemRefReinterpretCast
        | MemRefView
        | MemRefReshape
        | MemRefExpandShape
        | TensorDim
        | TensorRank
        | TensorEmpty
        | TensorExtract
        | TensorInsert
        | TensorExtractSlice
        | TensorInsertSlice
        | TensorPad
        | TensorGenerate
        | TensorFromElements
        | TensorSplat
        | TensorCast
        | TensorReshape
        | TensorCollapseShape
        | TensorExpandShape
        | TensorConcat
        | TensorGather
        | TensorScatter
        | BufferizationAllocTensor
        | BufferizationToTensor
        | BufferizationToBuffer
        | BufferizationClone
        | BufferizationMaterializeInDestination
        | BufferizationDeallocTensor
        | BufferizationDealloc
        | VectorPrint
        | VectorBroadcast
        | VectorSplat
        | VectorTranspose
        | VectorShapeCast
        | VectorExtract
        | VectorInsert
        | VectorExtractStridedSlice
        | VectorInsertStridedSlice
        | VectorExtractElement
        | VectorInsertElement
        | SpirvCompositeExtract
        | VectorFromElements
        | VectorToElements
        | VectorBitcast
        | VectorShuffle
        | VectorInterleave
        | VectorDeinterleave
        | VectorMask
        | VectorReduction
        | VectorMultiReduction
        | VectorContract
        | VectorOuterProduct
        | VectorScan
        | VectorLoad
        | VectorStore
        | VectorMaskedLoad
        | VectorExpandLoad
        | VectorGather
        | VectorMaskedStore
        | VectorCompressStore
        | VectorScatter
        | VectorTransferRead
        | VectorTransferWrite
        | Scalable(_)
        | LinalgGeneric
        | LinalgNamed(_)
        | LinalgMap
        | LinalgReduce
        | LinalgTranspose
        | LinalgBroadcast
        | LinalgPack
        | LinalgUnpack
        | LinalgSoftmax
        | TosaReduce(_)
        | TosaCondIf
        | TosaWhileLoop
        | LlvmLoad
        | LlvmStore
        | LlvmReturn
        | GpuLaunch
        | GpuLaunchFunc
        | GpuMemcpy
        | GpuMemset
        | GpuMma(_) => Reading::Nothing,
        _ => Reading::Everything,
    }
}

/// Whether all that the op changes, beside its results, is cells and the buffers that it makes.
fn can_be_undone(kind: OpKind) -> bool {
    use OpKind::*;
    let is_gpu = kind.name().starts_with("gpu.") && !matches!(kind, GpuId(_));
    !is_gpu && !matches!(kind, AffineDmaStart | AffineDmaWait | MemRefDmaStart | MemRefDmaWait | LlvmEffect(_))
}

impl<M: Memory> Machine<'_, M> {
    #[inline(always)]
    pub fn is_tracing(&self) -> bool {
        self.progress.arithmetic.tracer.is_some()
    }

    pub fn tracer(&mut self) -> &mut Tracer {
        self.progress.arithmetic.tracer.as_mut().expect("only a symbolic run has symbolic values")
    }

    /// Runs `work`, whose scalar ops are steps of a reduction that may take its values in any order.
    pub fn in_any_order<T>(&mut self, work: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        let outer = self.is_tracing().then(|| std::mem::replace(&mut self.tracer().is_unordered, true));
        let result = work(self);
        outer.into_iter().for_each(|outer| self.tracer().is_unordered = outer);
        result
    }

    pub fn stop_at_obstacle(&mut self, value: Scalar, role: &'static str) -> Stop {
        let (kind, location) = (self.module.kind(self.frame.op()), self.module.location(self.frame.op()));
        self.tracer().trace.obstacle = Some(Obstacle { term: value.term(), role, kind, location });
        Stop::Unsupported(Unsupported::Feature(format!("{role} that depends on data")), location)
    }

    pub(super) fn first_symbolic(&self, values: &[ValueId]) -> Option<Scalar> {
        values.iter().find_map(|&value| match self.get(value) {
            Object::Scalar(scalar) => Some(scalar).filter(|it| it.is_symbolic()),
            Object::Array(array) => array.data.iter().find(|it| it.is_symbolic()),
            Object::View(_) => None,
        })
    }

    /// Fails unless the running op may load the symbolic `value`.
    #[inline(never)]
    pub fn admit_load(&self, value: Scalar) -> Fallible {
        match reading(self.module, self.frame.op()) {
            Reading::Everything => Err(value.depends_on_data("an element")),
            _ => Ok(()),
        }
    }

    /// Runs `op` if symbolic data needs other code for it, and returns whether it did.
    #[inline(never)]
    pub fn execute_on_terms(&mut self, op: OpId) -> Fallible<bool> {
        use OpKind::*;
        let (module, kind, operands) = (self.module, self.module.kind(op), self.module.operands(op));
        if !self.tracer().arms.is_empty() && !can_be_undone(kind) {
            self.require_unconditional()?;
        }
        let concrete = |value: Option<Scalar>, role| value.map_or(Ok(false), |it| Err(it.depends_on_data(role)));
        if kind.counterpart() == Select && module.type_of(operands[0]).is_scalar() {
            return self.select_on_terms(op);
        } else if reading(module, op) != Reading::Nothing {
            return concrete(self.first_symbolic(operands), "an operand");
        }
        match kind {
            AffineLoad | AffineStore | MemRefLoad | MemRefStore | TensorExtract | TensorInsert => {
                self.choose_element(op)
            }
            AffineVectorLoad | AffineVectorStore => {
                concrete(self.first_symbolic(AffineAccess(op).subscripts(module).operands), "a subscript")
            }
            VectorExtract | VectorInsert => self.choose_lanes(op),
            MemRefAtomicRmw | MemRefGenericAtomicRmw => self.choose_updated(op),
            VectorGather => Ok(self.access_by_lane(op)? || self.choose_gathered(op)?),
            VectorMaskedLoad | VectorMaskedStore | VectorTransferRead | VectorTransferWrite => self.access_by_lane(op),
            VectorBitcast if self.first_symbolic(operands).is_some() => self.bitcast_on_terms(op).map(|()| true),
            CfAssert if self.first_symbolic(operands).is_some() => {
                let condition = self.scalar(operands[0]);
                self.tracer().assert(condition).map(|()| true)
            }
            VectorPrint => {
                let printed = operands.first().map(|&value| self.array(value).data.to_vec()).unwrap_or_default();
                let mut symbolic = printed.into_iter().filter(|value| value.is_symbolic());
                symbolic.try_for_each(|value| self.tracer().undefined_if_poison(value)).map(|()| false)
            }
            _ => Ok(false),
        }
    }
}
