//! Lowers a module to the register form in `code`.
//!
//! Lowering cannot fail: an unsupported op stops only a run that reaches it. It is a single pass with no optimisation,
//! because fuzz cases run so briefly that analysis would cost more than it saves.

mod affine;
mod branches;
mod control;
mod fast;
mod last_use;

use loopcheck_ir::dialect::arith::Cast;
use loopcheck_ir::dialect::gpu::MatrixType;
use loopcheck_ir::dialect::llvm::LlvmValue;
use loopcheck_ir::dialect::tosa::shape_length;
use loopcheck_ir::{AggregateType, BlockId, Module, OpId, OpKind, SymbolTable, Type, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Scalar;
use crate::code::{Code, Function, Instr, Passed, Paths, Pc, Reg, RegClass};
use crate::gpu::is_async;
use crate::planned::is_planned;
use crate::scalar::{ScalarOp, ScalarType};

/// Which instructions the lowering may use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LoweringMode {
    Fast,
    /// As `Fast`, and also records each block that is entered.
    Coverage,
    /// For a run with exact floats. It leaves out the instructions that drop residues.
    Exact,
    /// For a symbolic run. Every scalar op is an `Instr::Scalar`, and structured branches can be merged.
    Symbolic,
}

const UNASSIGNED: Reg = Reg::MAX;

pub(crate) fn lower(module: &Module, mode: LoweringMode, paths: Paths) -> Code<'_> {
    let mut code = Code {
        module,
        paths,
        is_exact: mode == LoweringMode::Exact,
        symbols: SymbolTable::new(module),
        functions: Vec::new(),
        numbers: Default::default(),
        globals: Vec::new(),
        has_async_ops: false,
        registers: vec![UNASSIGNED; module.value_capacity()],
        entries: vec![0; module.block_capacity()],
        positions: vec![0; module.op_capacity()],
        last_uses: vec![0; module.op_capacity()],
    };
    let mut functions = Vec::new();
    let (mut has_alloca, mut ints_have_residues) = (false, false);
    let mut position = 0;
    module.walk(module.root(), &mut |op| {
        code.positions[op.index()] = position;
        position += 1;
        match module.kind(op).counterpart() {
            OpKind::Func | OpKind::GpuFunc if module.entry_block(op, 0).is_none() => {}
            OpKind::Func | OpKind::GpuFunc | OpKind::OmpDeclareReduction => functions.push((op, position)),
            OpKind::MemRefGlobal | OpKind::LlvmGlobal => {
                code.globals.push(op);
                functions.extend(module.entry_block(op, 0).map(|_| (op, position)));
            }
            OpKind::MemRefAlloca => has_alloca = true,
            OpKind::Cast(Cast::FPToSI | Cast::FPToUI | Cast::Bitcast)
            | OpKind::LlvmValue(LlvmValue::Bitcast)
            | OpKind::TensorBitcast
            | OpKind::VectorBitcast => {
                ints_have_residues = mode == LoweringMode::Exact;
            }
            _ if is_async(module, op) => code.has_async_ops = true,
            _ => {}
        }
    });
    code.numbers.extend(functions.iter().map(|&(op, _)| op).zip(0..));
    for (number, &(op, start)) in functions.iter().enumerate() {
        let ops = functions.get(number + 1).map_or(position, |&(_, next)| next) - start;
        let mut function = Function { number: number as u32, ..Function::default() };
        function.instrs.reserve(2 * ops as usize);
        function.origins.reserve(2 * ops as usize);
        function.scalars.reserve(2 * ops as usize);
        let mut lowerer = Lowerer {
            module,
            code: &mut code,
            mode,
            has_alloca,
            ints_have_residues,
            function,
            function_op: op,
            op,
            jumps: Vec::new(),
            releases: FxHashMap::default(),
        };
        lowerer.subroutines(op);
        let function = lowerer.finish();
        code.functions.push(function);
    }
    code
}

struct Lowerer<'a, 'm> {
    module: &'m Module,
    code: &'a mut Code<'m>,
    mode: LoweringMode,
    has_alloca: bool,
    /// Whether an integer may have been computed from a float in a run with exact floats.
    ints_have_residues: bool,
    function: Function,
    function_op: OpId,
    /// The op whose instructions are being emitted.
    op: OpId,
    /// Jumps to blocks, whose entries may not be known yet.
    jumps: Vec<(Pc, BlockId)>,
    /// The tensors to free after each op that is still to be lowered.
    releases: FxHashMap<OpId, SmallVec<[ValueId; 2]>>,
}

/// Whether the interpreter can compute with values of type `ty`.
pub(crate) fn is_supported(ty: Type) -> bool {
    match ty {
        Type::MemRef(memref) => RegClass::of(memref.element) != RegClass::View && is_element(memref.element),
        Type::Tensor(tensor) => tensor.encoding.is_none() && ScalarType::of(tensor.element).is_some(),
        Type::Opaque(text) => &*text == "!gpu.async.token",
        _ => is_element(ty),
    }
}

/// As [`is_supported`], but also for the types that only the plain path handles.
pub(crate) fn has_values(ty: Type) -> bool {
    let has_encoding = ty.as_tensor().is_some_and(|tensor| tensor.encoding.is_some() || tensor.element != ty.scalar());
    let is_member = |&ty: &Type| !matches!(ty, Type::MemRef(_) | Type::Tensor(_)) && has_values(ty);
    match ty.as_aggregate() {
        Some(AggregateType::Struct { fields, .. }) => fields.iter().all(is_member),
        Some(AggregateType::Array(_, element)) => is_member(element),
        None => is_supported(ty) || ty.scalar().parts().is_some() && !has_encoding,
    }
}

fn is_element(ty: Type) -> bool {
    match ty {
        Type::Vector(vector) => ScalarType::of(vector.element).is_some(),
        _ => ScalarType::of(ty).is_some(),
    }
}

impl Lowerer<'_, '_> {
    fn finish(mut self) -> Function {
        for (jump, block) in std::mem::take(&mut self.jumps) {
            self.patch_jump(jump, self.code.entries[block.index()]);
        }
        if self.code.paths != Paths::Plain {
            branches::join_branches(&mut self.function.instrs);
        }
        let parameters =
            self.module.entry_block(self.function_op, 0).map_or(&[][..], |block| self.module.arguments(block));
        self.function.parameters = parameters.iter().map(|&parameter| self.reg(parameter)).collect();
        self.function
    }

    fn here(&self) -> Pc {
        self.function.instrs.len() as Pc
    }

    #[inline]
    fn emit(&mut self, instr: Instr) -> Pc {
        self.function.instrs.push(instr);
        self.function.origins.push(self.op);
        self.here() - 1
    }

    /// Sets where the jump at `jump` goes.
    fn patch_jump(&mut self, jump: Pc, target: Pc) {
        match &mut self.function.instrs[jump as usize] {
            Instr::Jump(to) | Instr::JumpUnless { to, .. } | Instr::Enter { exit: to, .. } => *to = target,
            Instr::Split { to, .. } => *to = target,
            _ => unreachable!("only a jump can be patched"),
        }
    }

    /// Makes the jump at `jump` go to the next instruction emitted.
    fn patch_to_here(&mut self, jump: Pc) {
        self.patch_jump(jump, self.here());
    }

    #[inline]
    fn constant(&mut self, value: Scalar) -> Reg {
        self.function.scalars.push(value);
        self.function.scalars.len() as Reg - 1
    }

    #[inline]
    fn temporary(&mut self, class: RegClass) -> Reg {
        let count = match class {
            RegClass::Scalar => return self.constant(Scalar::POISON),
            RegClass::View => &mut self.function.views,
            RegClass::Array => &mut self.function.arrays,
        };
        *count += 1;
        *count - 1
    }

    /// The register of `value`. It is assigned on first use, because a block may use a value that a later block
    /// defines.
    #[inline]
    fn reg(&mut self, value: ValueId) -> Reg {
        if self.code.registers[value.index()] == UNASSIGNED {
            self.code.registers[value.index()] = self.temporary(RegClass::of(self.module.type_of(value)));
        }
        self.code.registers[value.index()]
    }

    fn assign(&mut self, values: &[ValueId]) {
        for &value in values {
            self.reg(value);
        }
    }

    /// Emits a parallel copy from `from` to `to`. A source that an earlier move would overwrite is saved first.
    fn moves(&mut self, to: &[ValueId], from: &[ValueId]) {
        let module = self.module;
        let mut pending = SmallVec::<[(RegClass, Reg, Reg, bool); 4]>::new();
        let mut has_tensors = false;
        for (&target, &source) in to.iter().zip(from) {
            let class = RegClass::of(module.type_of(source));
            let take = class == RegClass::Array && self.code.is_last_use(source, self.op);
            let (to, from) = (self.reg(target), self.reg(source));
            pending.extend((to != from).then_some((class, to, from, take)));
            has_tensors |= module.type_of(source).as_tensor().is_some();
        }
        for index in 0..pending.len() {
            let (class, _, from, take) = pending[index];
            if pending[..index].iter().any(|&(other, overwritten, ..)| (other, overwritten) == (class, from)) {
                let saved = self.temporary(class);
                self.emit_move(class, saved, from, take);
                (pending[index].2, pending[index].3) = (saved, true);
            }
        }
        for &(class, to, from, take) in &pending {
            let is_written = pending.iter().any(|&(other, target, ..)| (other, target) == (class, from));
            match class == RegClass::Array && take && !has_tensors && !is_written {
                true => _ = self.emit(Instr::SwapVectors { to, from }),
                false => self.emit_move(class, to, from, take),
            }
        }
    }

    /// As [`Self::moves`]. If the last instruction computes a source that nothing else uses, it writes its target itself.
    fn forward(&mut self, to: &[ValueId], from: &[ValueId]) {
        let module = self.module;
        let previous = module.previous_op(self.op).filter(|op| self.function.origins.last() == Some(op));
        if let Some(&[result]) = previous.map(|op| module.results(op))
            && module.uses(result).nth(1).is_none()
            && let Some((&target, _)) = to.iter().zip(from).find(|&(_, &source)| source == result)
        {
            let (target, is_scalar) =
                (self.reg(target), |value| RegClass::of(module.type_of(value)) == RegClass::Scalar);
            let is_needed =
                module.operands(self.op).iter().any(|&it| is_scalar(it) && self.code.registers[it.index()] == target);
            if let Some(operands) = self.function.instrs.last_mut().and_then(Instr::binary_mut).filter(|_| !is_needed)
                && operands.to == self.code.registers[result.index()]
            {
                (operands.to, self.code.registers[result.index()]) = (target, target);
            }
        }
        self.moves(to, from);
    }

    fn emit_move(&mut self, class: RegClass, to: Reg, from: Reg, take: bool) {
        self.emit(match class {
            RegClass::Scalar => Instr::Move { to, from },
            RegClass::View => Instr::MoveView { to, from },
            RegClass::Array => Instr::MoveArray { to, from, take },
        });
    }

    /// Lowers an op that is not the terminator of a structured region.
    fn op(&mut self, op: OpId) {
        self.op = op;
        let is_plain = self.code.paths == Paths::Plain;
        let has_fast_ops = !is_plain || self.mode == LoweringMode::Symbolic;
        if !(self.scalar_op(op) || (has_fast_ops && self.fast_op(op)) || self.control_op(op)) {
            let has_plan = !is_plain && is_planned(self.module.kind(op));
            let instr = if has_plan { self.new_plan() } else { Instr::General };
            self.general(op, instr);
        }
        self.plan_releases(self.module.results(op));
        for tensor in (!self.releases.is_empty()).then(|| self.releases.remove(&op)).flatten().into_iter().flatten() {
            let reg = self.reg(tensor);
            self.emit(Instr::Release(reg));
        }
    }

    fn new_plan(&mut self) -> Instr {
        self.function.plans.push(Default::default());
        Instr::Planned(self.function.plans.len() as u32 - 1)
    }

    /// Notes after which op each tensor among `values` can be freed.
    fn plan_releases(&mut self, values: &[ValueId]) {
        for &value in values.iter().filter(|&&value| matches!(self.module.type_of(value), Type::Tensor(_))) {
            if let Some(last) = self.code.end_of_life(value) {
                self.releases.entry(last).or_default().push(value);
            }
        }
    }

    /// Adds a list of the values that the current op passes or receives, and returns its index.
    fn list(&mut self, values: &[ValueId]) -> u32 {
        let passed = |&value: &ValueId| {
            let class = RegClass::of(self.module.type_of(value));
            Passed {
                class,
                reg: self.reg(value),
                take: class == RegClass::Array && self.code.is_last_use(value, self.op),
            }
        };
        let list = values.iter().map(passed).collect();
        self.function.lists.push(list);
        self.function.lists.len() as u32 - 1
    }

    /// Emits `instr`, which runs `op` from the IR, and the op's regions as subroutines.
    fn general(&mut self, op: OpId, instr: Instr) {
        let module = self.module;
        let values = || module.operands(op).iter().chain(module.results(op));
        values().for_each(|&value| _ = self.reg(value));
        match module.kind(op).counterpart() {
            // These may run as events, which accept any type. Their regions are not part of this function, so they are
            // not lowered.
            OpKind::Other(_)
            | OpKind::Call
            | OpKind::Func
            | OpKind::GpuFunc
            | OpKind::Module
            | OpKind::GpuModule
            | OpKind::LlvmGlobal
            | OpKind::OmpDeclareReduction => {
                self.emit(Instr::General);
                return;
            }
            OpKind::AffineParallel | OpKind::ScfParallel | OpKind::ScfForall | OpKind::OmpWsloop => {
                self.function.has_parallel_loop = true;
                if module.results(op).is_empty() && self.code.paths != Paths::Plain {
                    self.function.parallel_nests.insert(op, Default::default());
                }
            }
            OpKind::GpuLaunch | OpKind::GpuLaunchFunc => self.function.has_launch = true,
            OpKind::LinalgIndex => self.function.has_linalg_index = true,
            _ => {}
        }
        // An op can update an operand only to make it a result, and no elementwise op does that.
        let updates = |&result: &ValueId| RegClass::of(module.type_of(result)) == RegClass::Array;
        if module.results(op).iter().any(updates) && ScalarOp::of(module, op, 0).is_none() {
            for (position, &operand) in module.operands(op).iter().enumerate().take(u32::BITS as usize) {
                let is_last =
                    RegClass::of(module.type_of(operand)) == RegClass::Array && self.code.is_last_use(operand, op);
                self.code.last_uses[op.index()] |= u32::from(is_last) << position;
            }
        }
        // Only the ops of their own dialect know these types.
        let is_own = |ty| match module.kind(op) {
            OpKind::Tosa(_) => shape_length(ty).is_some(),
            OpKind::GpuMma(_) => MatrixType::of(ty).is_some(),
            _ => false,
        };
        let all =
            |holds: fn(Type) -> bool| values().map(|&value| module.type_of(value)).all(|ty| holds(ty) || is_own(ty));
        self.emit(match instr {
            _ if all(is_supported) => instr,
            Instr::General | Instr::Planned(_) if all(has_values) => Instr::General,
            _ => Instr::UnsupportedType,
        });
        if !module.regions(op).is_empty() {
            let over = self.emit(Instr::Jump(0));
            self.subroutines(op);
            self.patch_to_here(over);
        }
    }

    /// Lowers each region of `op` so that it can be entered at its first block and ends in [`Instr::Leave`].
    fn subroutines(&mut self, op: OpId) {
        let module = self.module;
        for &region in module.regions(op) {
            self.op = op;
            self.region(region, &mut |lowerer, terminator| match terminator {
                Some(terminator) if module.kind(terminator).counterpart() == OpKind::Return => {
                    let results = lowerer.list(module.operands(terminator));
                    lowerer.emit(Instr::Return(results));
                }
                Some(terminator) => {
                    lowerer.assign(module.operands(terminator));
                    lowerer.emit(Instr::Leave);
                    lowerer.subroutines(terminator);
                }
                None => _ = lowerer.emit(Instr::Leave),
            });
        }
    }
}
