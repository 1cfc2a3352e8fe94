//! Translates a kernel to WGSL.
//!
//! On inputs for which the kernel has no undefined behaviour, the shader computes the same bits. An op that cannot be
//! translated exactly is an error, except for math functions, whose results the shader records. The shader's text
//! depends only on the kernel and the [`Target`], so one shader serves many inputs.
//!
//! Ops are translated in order, and calls are inlined. Comments use MLIR's terms: a thread is a WGSL invocation, and a
//! block of threads is a workgroup.

mod affine;
mod assemble;
mod branches;
mod code;
mod collective;
mod float;
mod hazards;
mod library;
mod loops;
mod memory;
mod narrowing;
mod recording;
mod requirements;
mod scalar;
mod shapes;
mod subgroups;
#[cfg(test)]
mod tests;
mod value;
mod variables;
mod vector;
mod vector_memory;
mod vector_reduce;
mod views;

use loopcheck_ir::dialect::gpu::{GpuId, attributions};
use loopcheck_ir::{Effects, Location, Module, OpId, OpKind, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use self::code::Statement;
pub(crate) use self::narrowing::SMALL_INPUTS;
pub(crate) use self::recording::RecordSite;
pub(crate) use self::requirements::{FloatProperty, FloatRequirement};
pub(crate) use self::value::{ScalarType, Word};
use self::value::{Space, Value};
use crate::CannotTell;

type Translated<T = ()> = Result<T, CannotTell>;

/// The largest grid size along one dimension, even if the adapter allows more.
pub(crate) const MAX_GRID: u32 = 65535;

/// The most ops that are translated, where an op on vectors counts once for each scalar that it computes. Inlining calls
/// can make a small program exponentially larger.
const MAX_OPS: usize = 100_000;

/// One `i32` that the host passes to a shader.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Parameter {
    /// A constant that is passed at run time, so that the driver cannot fold it.
    Opaque(i32),
    /// The low 32 bits of a scalar input, or of the element of a vector input at this position.
    Low(ValueId, usize),
    /// The high 32 bits of the same.
    High(ValueId, usize),
    /// The cell at which the buffer behind a memref input starts.
    Base(ValueId),
    Offset(ValueId),
    Size(ValueId, usize),
    Stride(ValueId, usize),
    Grid(usize),
    /// The cell at which the scratch memory starts, which holds the threads' own allocations.
    Scratch(Word),
    /// The cell of the 32-bit array at which the records start. They end where the scratch memory starts.
    Records,
}

/// The counters that precede the cells of the 32-bit storage array. Threads update them atomically.
#[derive(Clone, Copy)]
pub(crate) enum Header {
    /// The number of threads that reached the end of the shader.
    Finished,
    /// The [`Flag`]s that any thread set.
    Flags,
    /// The number of cells that the threads' records need.
    RecordCells,
}

impl Header {
    pub const CELLS: usize = 3;
}

/// A reason why the result of a run cannot be used.
#[derive(Clone, Copy)]
pub(crate) enum Flag {
    /// The driver ended loops early.
    HitLoopLimit,
    /// The adapter's subgroups are not the consecutive threads that the shader takes them for.
    OtherSubgroups,
    /// A record did not fit.
    RecordsFull,
    /// A float op met a value for which it needs the entry of [`Shader::unmet`] at this position.
    Needed(usize),
}

impl Flag {
    pub fn mask(self) -> u32 {
        1 << match self {
            Self::HitLoopLimit => 0,
            Self::OtherSubgroups => 1,
            Self::RecordsFull => 2,
            Self::Needed(position) => 3 + position,
        }
    }
}

/// What a shader depends on besides its kernel.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub block: [u32; 3],
    /// The inputs that lie outside [`SMALL_INPUTS`].
    pub large: &'a [ValueId],
    /// The least number of lanes in one of the adapter's subgroups, if the shader may use them.
    pub subgroup_lanes: Option<u32>,
    /// Tells whether the adapter meets a requirement.
    pub meets: &'a dyn Fn(FloatRequirement) -> Translated<bool>,
}

impl Target<'_> {
    /// Small inputs, and an adapter that follows IEEE 754 and has no subgroup ops.
    pub fn portable(block: [u32; 3]) -> Self {
        Self { block, large: &[], subgroup_lanes: None, meets: &|_| Ok(true) }
    }
}

pub(crate) struct Shader {
    pub text: String,
    pub parameters: Vec<Parameter>,
    /// The number of scratch cells that one thread allocates, for each [`Word`].
    pub scratch: [u64; 2],
    pub workgroup_bytes: u64,
    pub uses_i64: bool,
    pub uses_f64: bool,
    pub uses_i64_atomics: bool,
    /// The requirements that the adapter does not meet, and that the kernel has only for some values.
    pub unmet: Vec<FloatRequirement>,
    /// The ops that write records. A record starts with a position in this list.
    pub record_sites: Vec<RecordSite>,
}

/// Returns the WGSL of a `gpu.launch` or `gpu.func` for the given block size, assuming that all `index` inputs are
/// small, and that the adapter follows IEEE 754 and has no subgroup ops.
pub fn to_wgsl(module: &Module, kernel: OpId, block: [u32; 3]) -> Result<String, CannotTell> {
    translate(module, kernel, Target::portable(block)).map(|shader| shader.text)
}

pub(crate) fn translate(module: &Module, kernel: OpId, target: Target) -> Translated<Shader> {
    if target.block.iter().any(|&size| size > MAX_GRID) {
        return Err(CannotTell::Limit { what: "threads along one dimension", limit: MAX_GRID.into() });
    }
    // The functions of `library.wgsl` expect the first two parameters to be zeros.
    let parameters = vec![Parameter::Opaque(0); 2];
    let mut translator = Translator { module, target, state: State { parameters, ..State::default() } };
    translator.kernel(kernel).map_err(|error| with_location(error, module.location(kernel)))?;
    // In rounds, the threads of a subgroup do not reach a statement together.
    if translator.state.needs_rounds && translator.state.uses_subgroups {
        return translate(module, kernel, Target { subgroup_lanes: None, ..target });
    }
    Ok(translator.assemble())
}

/// Gives an error this location, unless it has one already.
fn with_location(error: CannotTell, place: Location) -> CannotTell {
    match error {
        CannotTell::Untranslatable { what, location: Location::UNKNOWN } => {
            CannotTell::Untranslatable { what, location: place }
        }
        other => other,
    }
}

fn untranslatable<T>(what: impl Into<String>) -> Translated<T> {
    Err(CannotTell::untranslatable(what))
}

struct Translator<'m> {
    module: &'m Module,
    target: Target<'m>,
    state: State,
}

#[derive(Default)]
struct State {
    values: FxHashMap<ValueId, Value>,
    /// The values that may differ between the threads of a block.
    varying: FxHashSet<ValueId>,
    /// The declarations of all variables. They come first in the shader, so that each variable keeps its value across
    /// branches and across rounds (see [`code`]).
    variables: Vec<String>,
    /// The variable that holds each constant.
    constants: FxHashMap<(Word, i64), String>,
    /// The statements of the innermost open block.
    code: Vec<Statement>,
    parameters: Vec<Parameter>,
    ops: usize,
    /// The functions that are being inlined, outermost first.
    callees: Vec<OpId>,
    /// Whether only some threads of a block may reach the current statement.
    is_divergent: bool,
    /// Whether the kernel has a synchronisation point under divergent control flow.
    needs_rounds: bool,
    /// The number of synchronisation points so far.
    sync_points: u32,
    /// The widths of the values that threads exchange at synchronisation points.
    exchanged_words: Vec<Word>,
    uses_subgroups: bool,
    sets_flags: bool,
    /// Whether the kernel calls a library function that has a loop.
    calls_loops: bool,
    /// Whether the current statement may run more or less often than in the reference, as in the region of a reduction.
    may_repeat: bool,
    /// The mask of the enclosing `vector.mask`, until the op in it takes it.
    mask: Option<Vec<Value>>,
    loop_depth: u32,
    allocates_in_loop: bool,
    /// Whether a memref is held in variables, as for a block argument or the result of a region.
    carries_memrefs: bool,
    scratch: [u64; 2],
    /// The number of cells of workgroup memory that are allocated, for each [`Word`].
    workgroup: [u64; 2],
    /// The arrays that the kernel accesses.
    arrays: FxHashSet<(Space, Word)>,
    /// The arrays that it updates atomically.
    atomic: FxHashSet<(Space, Word)>,
    /// Whether a variable or an expression is a 64-bit integer, which is an optional feature of an adapter.
    uses_i64: bool,
    /// Whether an expression is an `f64`. Loading, comparing or negating one needs only its bits.
    uses_f64: bool,
    /// The words in which the kernel has multiplied floats.
    multiplied: Vec<Word>,
    unmet: Vec<FloatRequirement>,
    record_sites: Vec<RecordSite>,
}

impl Translator<'_> {
    fn kernel(&mut self, kernel: OpId) -> Translated {
        let module = self.module;
        if module.kind(kernel) == OpKind::GpuLaunch {
            let ids = [GpuId::BlockId, GpuId::ThreadId, GpuId::GridDim, GpuId::BlockDim];
            let ids = ids.into_iter().flat_map(|id| [0, 1, 2].map(|axis| (id, axis)));
            for (&argument, (id, axis)) in module.arguments(module.body(kernel)).iter().zip(ids) {
                if module.is_used(argument) {
                    self.gpu_id(argument, id, axis);
                }
            }
        }
        let (workgroup, private) = attributions(module, kernel);
        workgroup.iter().try_for_each(|&buffer| self.allocate(buffer, Space::Workgroup))?;
        private.iter().try_for_each(|&buffer| self.allocate(buffer, Space::Global))?;
        self.region(module.regions(kernel)[0], &[])?;
        // An allocation op gives the same memory each time it runs. That would be wrong if a buffer from one iteration
        // were still in use in the next.
        if self.state.allocates_in_loop && self.state.carries_memrefs {
            return untranslatable("a kernel that allocates in a loop and passes memrefs between blocks");
        }
        Ok(())
    }

    fn op(&mut self, op: OpId) -> Translated {
        let module = self.module;
        // All threads get the same result from a `gpu.all_reduce`, but WGSL's uniformity analysis cannot see that.
        let varies = module.kind(op).effects() != Effects::None || self.any_varies(module.operands(op));
        module.results(op).iter().for_each(|&result| self.set_varying(result, varies));
        let values = module.operands(op).iter().chain(module.results(op));
        let elements = values.filter_map(|&value| shapes::element_count(module.type_of(value)).ok()).max();
        let translated = self.count_ops(elements.unwrap_or(1)).and_then(|()| self.dispatch(op));
        translated.map_err(|error| with_location(error, module.location(op)))
    }

    fn count_ops(&mut self, count: usize) -> Translated {
        self.state.ops += count;
        if self.state.ops > MAX_OPS { untranslatable(format!("a kernel of more than {MAX_OPS} ops")) } else { Ok(()) }
    }

    fn dispatch(&mut self, op: OpId) -> Translated {
        use OpKind::*;
        match self.module.kind(op) {
            // Constants and globals are translated at their first use.
            Constant | IndexConstant | MemRefGetGlobal => Ok(()),
            // These have no effect in a program without undefined behaviour.
            CfAssert | MemRefDealloc | MemRefPrefetch | AffinePrefetch => Ok(()),
            GpuId(id) => self.id_op(op, id),
            GpuBarrier => self.barrier(),
            GpuShuffle => self.shuffle(op),
            GpuAllReduce | GpuSubgroupReduce => self.reduction(op),
            AffineApply | AffineMin | AffineMax => self.affine_value(op),
            AffineLinearizeIndex => self.linearize(op),
            AffineDelinearizeIndex => self.delinearize(op),
            ScfIf | AffineIf => self.conditional(op),
            ScfIndexSwitch => self.index_switch(op),
            ScfExecuteRegion | MemRefAllocaScope => self.inline(op, op),
            Call => self.call(op),
            ScfFor | AffineFor => self.counted_loop(op),
            ScfWhile => self.while_loop(op),
            ScfParallel | ScfForall | AffineParallel => self.parallel_loop(op),
            MemRefAlloc | MemRefAlloca => self.allocate(self.module.result(op), Space::Global),
            MemRefLoad | MemRefStore | AffineLoad | AffineStore => self.access(op),
            VectorLoad | VectorStore | AffineVectorLoad | AffineVectorStore => self.access(op),
            MemRefAtomicRmw | MemRefGenericAtomicRmw => self.atomic(op),
            MemRefCopy => self.copy(op),
            MemRefDim | MemRefRank | MemRefExtractStridedMetadata => self.metadata(op),
            MemRefCast | MemRefMemorySpaceCast | MemRefAssumeAlignment | MemRefDistinctObjects => self.same_views(op),
            MemRefSubview | MemRefReinterpretCast | MemRefTranspose | MemRefCollapseShape | MemRefExpandShape => {
                self.derived_view(op)
            }
            VectorBroadcast
            | VectorSplat
            | VectorTranspose
            | VectorShapeCast
            | VectorExtractStridedSlice
            | VectorInsertStridedSlice
            | VectorShuffle
            | VectorInterleave
            | VectorFromElements
            | VectorStep => self.rearrange(op),
            VectorToElements | VectorDeinterleave => self.split(op),
            VectorExtract | VectorExtractElement => self.extract(op),
            VectorInsert | VectorInsertElement => self.insert(op),
            VectorBitcast => self.vector_bitcast(op),
            VectorCreateMask | VectorConstantMask => self.create_mask(op),
            VectorMask => self.masked(op),
            VectorReduction | VectorMultiReduction => self.vector_reduction(op),
            VectorContract => self.contract(op),
            VectorOuterProduct => self.outer_product(op),
            VectorScan => self.scan(op),
            VectorTransferRead | VectorTransferWrite => self.transfer(op),
            VectorMaskedLoad | VectorExpandLoad | VectorGather => self.masked_access(op, false),
            VectorMaskedStore | VectorCompressStore | VectorScatter => self.masked_access(op, true),
            GpuPrintf | VectorPrint => self.print(op),
            _ => self.elementwise(op),
        }
    }

    fn any_varies(&self, values: &[ValueId]) -> bool {
        values.iter().any(|value| self.state.varying.contains(value))
    }

    fn set_varying(&mut self, value: ValueId, varies: bool) {
        if varies {
            self.state.varying.insert(value);
        } else {
            self.state.varying.remove(&value);
        }
    }

    /// Sets `flag` if the WGSL `condition` holds.
    fn flag_if(&mut self, flag: Flag, condition: &str) {
        self.state.sets_flags = true;
        self.line(format!("flags |= select(0u, {}u, {condition});", flag.mask()));
    }

    fn line(&mut self, text: String) {
        self.state.code.push(Statement::Line(text));
    }

    /// Returns the statements that `fill` emits. `varies` says whether the condition under which they run may differ
    /// between threads.
    fn nested(&mut self, varies: bool, fill: impl FnOnce(&mut Self) -> Translated) -> Translated<Vec<Statement>> {
        let (outer, was_divergent) = (std::mem::take(&mut self.state.code), self.state.is_divergent);
        self.state.is_divergent |= varies;
        fill(self)?;
        self.state.is_divergent = was_divergent;
        Ok(std::mem::replace(&mut self.state.code, outer))
    }
}
