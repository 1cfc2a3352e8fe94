//! Translates a kernel to WGSL.
//!
//! The translation computes what the kernel does on inputs for which it is defined, bit for bit, or fails. The
//! text depends only on the block size and on which 64-bit inputs are small, so one shader serves many inputs.

mod affine;
mod assemble;
mod branches;
mod code;
mod collective;
mod library;
mod loops;
mod memory;
mod scalar;
mod small;
mod value;
mod views;

use loopcheck_ir::dialect::gpu::{GpuId, attributions};
use loopcheck_ir::{Attr, Effects, Location, Module, OpId, OpKind, Type, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use self::code::Statement;
use self::small::Range;
pub(crate) use self::small::SMALL_INPUTS;
pub(crate) use self::value::{Num, Word};
use self::value::{Space, Value, View};
use crate::CannotTell;
use crate::probe::Reliance;

type Translated<T = ()> = Result<T, CannotTell>;

/// The most blocks along one dimension, whatever the adapter allows.
pub(crate) const MAX_GRID: u32 = 65535;

/// Calls are inlined, which may blow a small program up.
const MAX_OPS: usize = 100_000;

/// One `i32` that the host passes to a shader.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Parameter {
    /// A number that the driver must not see.
    Hidden(i32),
    Low(ValueId),
    High(ValueId),
    Base(ValueId),
    Offset(ValueId),
    Size(ValueId, usize),
    Stride(ValueId, usize),
    Grid(usize),
    /// Where the memory that work items allocate starts.
    Scratch(Word),
}

/// Each work item ends by setting the cell of `global_32` that has the number of its status.
#[derive(Clone, Copy)]
pub(crate) enum Status {
    Finished,
    MetDenormal,
    LoopsCut,
}

impl Status {
    pub const CELLS: usize = 3;
}

pub(crate) struct Shader {
    pub text: String,
    pub parameters: Vec<Parameter>,
    /// Per [`Word`], the cells that one work item allocates.
    pub scratch: [u64; 2],
    pub workgroup_bytes: u64,
    pub uses_f64: bool,
    pub uses_wide_atomics: bool,
    pub relies_on: Vec<Reliance>,
}

/// The WGSL of a `gpu.launch` or `gpu.func`, for blocks of this size and small inputs.
pub fn to_wgsl(module: &Module, kernel: OpId, block: [u32; 3]) -> Result<String, CannotTell> {
    translate(module, kernel, block, &[]).map(|shader| shader.text)
}

/// `large` are the inputs that lie outside [`SMALL_INPUTS`].
pub(crate) fn translate(module: &Module, kernel: OpId, block: [u32; 3], large: &[ValueId]) -> Translated<Shader> {
    if block.iter().any(|&size| size > MAX_GRID) {
        return Err(CannotTell::Limit { what: "threads along one dimension", limit: MAX_GRID.into() });
    }
    let parameters = vec![Parameter::Hidden(0); 2];
    let mut translator = Translator { module, block, large, state: State { parameters, ..State::default() } };
    translator.kernel(kernel).map_err(|error| located(error, module.location(kernel)))?;
    Ok(translator.assemble())
}

fn located(error: CannotTell, place: Location) -> CannotTell {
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
    block: [u32; 3],
    large: &'m [ValueId],
    state: State,
}

#[derive(Default)]
struct State {
    values: FxHashMap<ValueId, Value>,
    /// The values that may differ between the work items of a block.
    varying: FxHashSet<ValueId>,
    /// The declarations of all variables. They stand first, so that they outlive a round and a branch.
    variables: Vec<String>,
    /// The statements of the innermost open block.
    code: Vec<Statement>,
    parameters: Vec<Parameter>,
    ops: usize,
    callees: Vec<OpId>,
    /// Whether the work items of a block may disagree on running the current statement.
    is_divergent: bool,
    needs_rounds: bool,
    meetings: u32,
    offered: Vec<Word>,
    has_loops: bool,
    loop_depth: u32,
    allocates_in_loop: bool,
    carries_memrefs: bool,
    scratch: [u64; 2],
    workgroup: [u64; 2],
    atomic: FxHashSet<(Space, Word)>,
    relies_on: Vec<Reliance>,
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
        // An allocation has one place, however often it runs.
        if self.state.allocates_in_loop && self.state.carries_memrefs {
            return untranslatable("a kernel that allocates in a loop and passes memrefs between blocks");
        }
        Ok(())
    }

    fn op(&mut self, op: OpId) -> Translated {
        let module = self.module;
        self.state.ops += 1;
        if self.state.ops > MAX_OPS {
            return untranslatable(format!("a kernel of more than {MAX_OPS} ops"));
        }
        let kind = module.kind(op);
        let varies =
            kind != OpKind::GpuAllReduce && (kind.effects() != Effects::None || self.any_varies(module.operands(op)));
        module.results(op).iter().for_each(|&result| self.set_varying(result, varies));
        self.dispatch(op).map_err(|error| located(error, module.location(op)))
    }

    fn dispatch(&mut self, op: OpId) -> Translated {
        use OpKind::*;
        match self.module.kind(op) {
            // Constants and globals are made where they are first used.
            Constant | IndexConstant | MemRefGetGlobal => Ok(()),
            // These do nothing in a program that is defined.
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
            MemRefAtomicRmw | MemRefGenericAtomicRmw => self.atomic(op),
            MemRefCopy => self.copy(op),
            MemRefDim | MemRefRank | MemRefExtractStridedMetadata => self.metadata(op),
            MemRefCast | MemRefMemorySpaceCast | MemRefAssumeAlignment | MemRefDistinctObjects => self.same_views(op),
            MemRefSubview | MemRefReinterpretCast | MemRefTranspose | MemRefCollapseShape | MemRefExpandShape => {
                self.derived_view(op)
            }
            _ => self.scalar_op(op),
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

    fn line(&mut self, text: String) {
        self.state.code.push(Statement::Line(text));
    }

    /// The statements that `fill` makes, under control flow that `varies` between work items or not.
    fn nested(&mut self, varies: bool, fill: impl FnOnce(&mut Self) -> Translated) -> Translated<Vec<Statement>> {
        let (outer, was_divergent) = (std::mem::take(&mut self.state.code), self.state.is_divergent);
        self.state.is_divergent |= varies;
        fill(self)?;
        self.state.is_divergent = was_divergent;
        Ok(std::mem::replace(&mut self.state.code, outer))
    }

    fn declare(&mut self, word: Word, initializer: &str) -> String {
        let name = format!("v{}", self.state.variables.len());
        self.state.variables.push(format!("var {name}: i{word}{initializer};"));
        name
    }

    /// A new variable that gets the value of `expression` here.
    fn temporary(&mut self, word: Word, expression: &str) -> String {
        let name = self.declare(word, "");
        self.line(format!("{name} = {expression};"));
        name
    }

    /// A literal would be folded, and WGSL rejects a folded division by zero even where it never runs.
    fn constant(&mut self, word: Word, value: i64) -> String {
        self.declare(word, &format!(" = {}", word.literal(value)))
    }

    fn parameter(&mut self, parameter: Parameter) -> String {
        let parameters = &mut self.state.parameters;
        let position = parameters.iter().position(|&known| known == parameter).unwrap_or_else(|| {
            parameters.push(parameter);
            parameters.len() - 1
        });
        format!("parameters[{}].{}", position / 4, ["x", "y", "z", "w"][position % 4])
    }

    fn num(&self, value: ValueId) -> Translated<Num> {
        Num::of(self.module.type_of(value))
    }

    fn define(&mut self, value: ValueId, expression: &str) -> Translated {
        let word = self.num(value)?.word();
        let name = self.temporary(word, expression);
        self.state.values.insert(value, Value::Scalar(name, word));
        Ok(())
    }

    /// What no op of the kernel has defined is a constant, or comes from the host.
    fn get(&mut self, value: ValueId) -> Translated<Value> {
        if let Some(known) = self.state.values.get(&value) {
            return Ok(known.clone());
        }
        let is_memref = self.module.type_of(value).as_memref().is_some();
        let made = if is_memref { Value::View(self.input_view(value)?) } else { self.outer_scalar(value)? };
        self.state.values.insert(value, made.clone());
        Ok(made)
    }

    fn outer_scalar(&mut self, value: ValueId) -> Translated<Value> {
        let (num, constant) = (self.num(value)?, self.module.constant_attr(value));
        let (word, range) = (num.word(), constant.and_then(Attr::as_int).and_then(|number| Range::over(&[number])));
        if let Some(range) = range.filter(|_| num == Num::INDEX) {
            return Ok(Value::Small(self.constant(Word::Narrow, range.low), range));
        }
        let text = match (constant, word) {
            (Some(&Attr::Int(number, _)), _) => self.constant(word, number),
            (Some(&Attr::Float(bits, _)), _) => self.constant(word, bits as i64),
            (Some(_), _) => return untranslatable("this kind of constant"),
            (None, Word::Narrow) => self.parameter(Parameter::Low(value)),
            (None, _) if num == Num::INDEX && !self.large.contains(&value) => {
                return Ok(Value::Small(self.parameter(Parameter::Low(value)), SMALL_INPUTS));
            }
            (None, Word::Wide) => {
                let [low, high] = [Parameter::Low(value), Parameter::High(value)].map(|it| self.parameter(it));
                self.declare(word, &format!(" = (i64({high}) << 32u) | i64(u64(u32({low})))"))
            }
        };
        Ok(Value::Scalar(text, word))
    }

    fn get_all(&mut self, values: &[ValueId]) -> Translated<Vec<Value>> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    fn scalar(&mut self, value: ValueId) -> Translated<String> {
        match self.get(value)? {
            Value::View(_) => untranslatable("this use of a memref"),
            scalar => Ok(scalar.text()),
        }
    }

    fn scalars(&mut self, values: &[ValueId]) -> Translated<Vec<String>> {
        values.iter().map(|&value| self.scalar(value)).collect()
    }

    fn view(&mut self, value: ValueId) -> Translated<View> {
        match self.get(value)? {
            Value::View(view) => Ok(view),
            _ => unreachable!("a verified op has a memref here"),
        }
    }

    /// Gives each of `values` variables of its own, to be assigned from several places.
    fn variables_for(&mut self, values: &[ValueId]) -> Translated<Vec<Value>> {
        let variables = values.iter().map(|&value| self.variable_of(self.module.type_of(value)));
        let variables = variables.collect::<Translated<Vec<_>>>()?;
        self.bind(values, &variables);
        Ok(variables)
    }

    fn variable_of(&mut self, ty: Type) -> Translated<Value> {
        let Some(rank) = ty.as_memref().and(ty.rank()) else {
            let word = Num::of(ty)?.word();
            return Ok(Value::Scalar(self.declare(word, ""), word));
        };
        self.state.carries_memrefs = true;
        let [base, offset] = [(); 2].map(|()| self.declare(Word::Narrow, ""));
        let [sizes, strides] = [(); 2].map(|()| (0..rank).map(|_| self.declare(Word::Narrow, "")).collect());
        let word = Num::of(ty.element())?.word();
        Ok(Value::View(View { space: Space::of(ty), word, base, offset, sizes, strides }))
    }

    /// Lets `values` stand for `held`, which may differ between work items.
    fn bind(&mut self, values: &[ValueId], held: &[Value]) {
        self.state.values.extend(values.iter().copied().zip(held.iter().cloned()));
        self.state.varying.extend(values);
    }

    /// Assigns all at once: a source may be one of the variables.
    fn assign(&mut self, variables: &[Value], sources: &[Value]) -> Translated {
        let mut assignments = Vec::new();
        for (variable, source) in variables.iter().zip(sources) {
            if matches!((variable, source), (Value::View(to), Value::View(from)) if to.space != from.space) {
                return untranslatable("passing on a memref whose type does not tell where it is");
            }
            for ((to, word), (from, _)) in variable.parts().into_iter().zip(source.parts()) {
                let is_overwritten = assignments.iter().any(|(earlier, _)| *earlier == from);
                assignments.push((to, if is_overwritten { self.temporary(word, &from) } else { from }));
            }
        }
        assignments.into_iter().for_each(|(to, from)| self.line(format!("{to} = {from};")));
        Ok(())
    }
}
