//! Lowers loops, branches and calls to jumps.

use loopcheck_ir::dialect::affine::{AffineFor, AffineIf};
use loopcheck_ir::dialect::arith::{IntBinary, IntPredicate};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::dialect::gpu::GpuMma;
use loopcheck_ir::dialect::scf::ScfFor;
use loopcheck_ir::{Attr, BlockId, OpId, OpKind, RegionId, ValueId};
use smallvec::SmallVec;

use super::{Lowerer, LoweringMode};
use crate::Scalar;
use crate::attributes::unsupported_attribute;
use crate::code::{Counter, Instr, Loop, LoopPlans, Paths, Pc, Reg, RegClass};
use crate::nest::inner_loop;
use crate::promises::has_promises;
use crate::scalar::ScalarType;

/// An innermost loop with fewer iterations goes one at a time, because the setup would cost more than it saves.
const LEAST_BATCHED_TRIPS: u32 = 16;

type Jumps = SmallVec<[Pc; 2]>;

fn is_branch(kind: OpKind) -> bool {
    matches!(kind.counterpart(), OpKind::CfBr | OpKind::CfCondBr | OpKind::CfSwitch | OpKind::UbUnreachable)
}

impl Lowerer<'_, '_> {
    /// Lowers the ops of `block`, and returns the terminator that leaves the region, if it has one.
    fn block(&mut self, block: BlockId) -> Option<OpId> {
        let module = self.module;
        self.assign(module.arguments(block));
        self.plan_releases(module.arguments(block));
        for op in module.ops(block) {
            let kind = module.kind(op);
            self.op = op;
            self.check_attributes(op);
            // The ops directly inside these two are not run one by one.
            if matches!(kind, OpKind::OmpWsloop | OpKind::ScfForallInParallel) {
                module.ops(module.body(op)).for_each(|inner| self.check_attributes(inner));
            }
            if kind.is_terminator() && !is_branch(kind) {
                return Some(op);
            }
            self.op(op);
        }
        None
    }

    fn check_attributes(&mut self, op: OpId) {
        if unsupported_attribute(self.module, op).is_some() {
            self.emit(Instr::UnsupportedAttribute(op));
        }
    }

    /// Emits the checks on the attributes of a function and of the modules around it.
    fn enter_function(&mut self, function: OpId) {
        let module = self.module;
        self.check_attributes(function);
        module.ancestors(function).for_each(|owner| self.check_attributes(owner));
        if has_promises(module, function) {
            self.emit(Instr::CheckPromises);
        }
    }

    fn cost(&self, block: BlockId) -> u32 {
        self.module.ops(block).count() as u32
    }

    fn record_block_entry(&mut self, block: BlockId) {
        if matches!(self.mode, LoweringMode::Coverage | LoweringMode::Symbolic) {
            self.emit(Instr::RecordBlock(block));
        }
    }

    /// Lowers every block of `region`. `leave` emits what ends a block that does not branch.
    pub(super) fn region(&mut self, region: RegionId, leave: &mut dyn FnMut(&mut Self, Option<OpId>)) {
        let module = self.module;
        for &block in module.blocks(region) {
            self.code.entries[block.index()] = self.here();
            if module.blocks(region)[0] == block && module.region_owner(region) == Some(self.function_op) {
                self.enter_function(self.function_op);
            }
            self.record_block_entry(block);
            self.emit(Instr::Charge(self.cost(block)));
            let terminator = self.block(block);
            if !module.last_op(block).is_some_and(|last| is_branch(module.kind(last))) {
                leave(self, terminator);
            }
        }
    }

    /// Lowers a region that yields the results of `op`. Returns the jumps out of it, which the caller must patch.
    fn yielding_region(&mut self, op: OpId, index: usize, is_last: bool) -> Jumps {
        let module = self.module;
        let region = module.regions(op)[index];
        let falls_through = is_last && module.blocks(region).len() == 1;
        let mut exits = Jumps::new();
        self.region(region, &mut |lowerer, terminator| {
            lowerer.forward(module.results(op), terminator.map_or(&[], |terminator| module.operands(terminator)));
            if !falls_through {
                exits.push(lowerer.emit(Instr::Jump(0)));
            }
        });
        exits
    }

    fn patch_all_to_here(&mut self, jumps: Jumps) {
        jumps.into_iter().for_each(|jump| self.patch_to_here(jump));
    }

    /// Emits `body` inside a scope that releases the stack buffers which `op` allocates.
    fn scoped(&mut self, op: OpId, body: impl FnOnce(&mut Self)) {
        let module = self.module;
        let allocates =
            self.has_alloca && !module.find_all(op, |op| module.kind(op) == OpKind::MemRefAlloca).is_empty();
        let mark = allocates.then(|| self.temporary(RegClass::Scalar));
        mark.into_iter().for_each(|mark| _ = self.emit(Instr::OpenScope(mark)));
        body(self);
        mark.into_iter().for_each(|mark| _ = self.emit(Instr::CloseScope(mark)));
    }

    fn counted_loop(&mut self, op: OpId, [lower, upper, step]: [Reg; 3], counter: Counter, inits: &[ValueId]) {
        let module = self.module;
        let block = module.body(op);
        let (&iv, iter_args) = module.arguments(block).split_first().expect("a loop has an induction variable");
        // A loop's result is the final value of its `iter_arg`, so the two share a register.
        for (&iter_arg, &result) in iter_args.iter().zip(module.results(op)) {
            self.code.registers[iter_arg.index()] = self.reg(result);
        }
        self.moves(iter_args, inits);
        let bounds = Loop { iv: self.reg(iv), upper, step, cost: self.cost(block) };
        let enter = self.emit(Instr::Enter { bounds, lower, counter, exit: 0 });
        self.record_block_entry(block);
        let is_plain = matches!(counter, Counter { width: 64, unsigned: false });
        let is_innermost = module.ops(block).all(|op| module.regions(op).is_empty());
        if is_plain && self.code.paths != Paths::Plain && (is_innermost || inner_loop(module, op).is_some()) {
            let least = if is_innermost && self.code.paths == Paths::Fastest { LEAST_BATCHED_TRIPS.ilog2() } else { 0 };
            self.emit(Instr::Batch { bounds, number: self.function.loops.len() as u32, least: least as u8 });
            self.function.loops.push(LoopPlans { is_innermost, ..LoopPlans::default() });
        }
        let body = self.here();
        self.scoped(op, |lowerer| {
            if let Some(terminator) = lowerer.block(block) {
                lowerer.moves(iter_args, module.operands(terminator));
            }
        });
        self.op = op;
        self.emit(if is_plain { Instr::Next { bounds, body } } else { Instr::NextNarrow { bounds, counter, body } });
        self.patch_to_here(enter);
    }

    fn conditional(&mut self, op: OpId, condition: Reg) {
        self.assign(self.module.results(op));
        let has_else = self.module.entry_block(op, 1).is_some();
        let skip = self.jump_unless(condition);
        let mut exits = self.yielding_region(op, 0, !has_else);
        self.patch_to_here(skip);
        if has_else {
            exits.extend(self.yielding_region(op, 1, true));
        }
        self.join(op, exits);
    }

    /// Emits a jump for the current op that is taken if `condition` is false.
    fn jump_unless(&mut self, condition: Reg) -> Pc {
        let can_merge = self.mode == LoweringMode::Symbolic && !is_branch(self.module.kind(self.op));
        self.emit(if can_merge { Instr::Split { condition, to: 0 } } else { Instr::JumpUnless { condition, to: 0 } })
    }

    /// Ends the arms of the structured branch `op`.
    fn join(&mut self, op: OpId, exits: Jumps) {
        self.patch_all_to_here(exits);
        if self.mode == LoweringMode::Symbolic {
            self.op = op;
            self.emit(Instr::Join);
        }
    }

    fn while_loop(&mut self, op: OpId) {
        let module = self.module;
        let &[before, after] = module.regions(op) else { unreachable!("scf.while has two regions") };
        let [before_arguments, after_arguments] =
            [before, after].map(|region| module.arguments(module.blocks(region)[0]));
        for (&argument, &result) in after_arguments.iter().zip(module.results(op)) {
            self.code.registers[argument.index()] = self.reg(result);
        }
        // A scalar that the condition passes on unchanged needs no register of its own.
        let forwarded =
            module.last_op(module.blocks(before)[0]).map_or(&[][..], |condition| module.operands(condition));
        for (&source, &argument) in forwarded.iter().skip(1).zip(after_arguments) {
            if module.type_of(source).is_scalar() && before_arguments.contains(&source) {
                self.code.registers[source.index()] = self.reg(argument);
            }
        }
        self.moves(before_arguments, module.operands(op));
        let start = self.here();
        let mut exits = Jumps::new();
        self.region(before, &mut |lowerer, terminator| {
            let Some((&condition, forwarded)) = terminator.and_then(|op| module.operands(op).split_first()) else {
                return;
            };
            let condition = lowerer.reg(condition);
            lowerer.moves(after_arguments, forwarded);
            exits.push(lowerer.emit(Instr::JumpUnless { condition, to: 0 }));
        });
        self.region(after, &mut |lowerer, terminator| {
            lowerer.forward(before_arguments, terminator.map_or(&[], |op| module.operands(op)));
            lowerer.emit(Instr::Jump(start));
        });
        self.patch_all_to_here(exits);
    }

    /// Emits a jump that is taken unless `value` equals `case`.
    fn jump_unless_equal(&mut self, value: ValueId, case: i64) -> Pc {
        let (value, case) = (self.reg(value), self.constant(Scalar::index(case)));
        let is_equal = self.binary(None, value, case, |operands| Instr::CmpI(operands, IntPredicate::Eq));
        self.jump_unless(is_equal)
    }

    fn index_switch(&mut self, op: OpId) {
        let module = self.module;
        self.assign(module.results(op));
        let mut exits = Jumps::new();
        for (index, case) in module.attr(op, "cases").and_then(Attr::to_ints).into_iter().flatten().enumerate() {
            self.op = op;
            let skip = self.jump_unless_equal(module.operands(op)[0], case);
            // The default region comes first.
            exits.extend(self.yielding_region(op, index + 1, false));
            self.patch_to_here(skip);
        }
        exits.extend(self.yielding_region(op, 0, true));
        self.join(op, exits);
    }

    fn branch(&mut self, op: OpId, successor: usize, operands: &[ValueId]) {
        let block = self.module.successors(op)[successor];
        self.moves(self.module.arguments(block), operands);
        self.jump_to(block);
    }

    fn jump_to(&mut self, block: BlockId) {
        let jump = self.emit(Instr::Jump(0));
        self.jumps.push((jump, block));
    }

    fn switch(&mut self, op: OpId) {
        let module = self.module;
        let list = |name| module.attr(op, name).and_then(Attr::to_ints).unwrap_or_default();
        let mut operands = module.segment(op, 2);
        for (index, (case, count)) in list("case_values").into_iter().zip(list("case_operand_segments")).enumerate() {
            let skip = self.jump_unless_equal(module.operands(op)[0], case);
            self.branch(op, index + 1, operands.split_off(..count as usize).unwrap_or(&[]));
            self.patch_to_here(skip);
        }
        self.branch(op, 0, module.segment(op, 1));
    }

    /// Lowers `op` if it is a control-flow op, and returns whether it was.
    pub(super) fn control_op(&mut self, op: OpId) -> bool {
        let module = self.module;
        let operands = module.operands(op);
        match module.kind(op).counterpart() {
            OpKind::AffineFor => {
                let view = AffineFor(op);
                let lower = self.min_or_max(view.lower_bound(module), IntBinary::MaxSI, None);
                let upper = self.min_or_max(view.upper_bound(module), IntBinary::MinSI, None);
                let step = self.constant(Scalar::index(view.step(module)));
                self.counted_loop(op, [lower, upper, step], Counter { width: 64, unsigned: false }, view.inits(module));
            }
            OpKind::ScfFor => {
                let Some(ScalarType::Int(width)) = ScalarType::of(module.type_of(operands[0])) else { return false };
                let bounds = [0, 1, 2].map(|index| self.reg(operands[index]));
                let counter = Counter { width, unsigned: module.attr(op, "unsignedCmp").is_some() };
                self.counted_loop(op, bounds, counter, ScfFor(op).inits(module));
            }
            OpKind::AffineIf => {
                let condition = self.condition(AffineIf(op));
                self.conditional(op, condition);
            }
            OpKind::ScfIf => {
                let condition = self.reg(operands[0]);
                self.conditional(op, condition);
            }
            OpKind::ScfWhile => self.while_loop(op),
            OpKind::ScfIndexSwitch => self.index_switch(op),
            OpKind::ScfExecuteRegion => {
                self.assign(module.results(op));
                let exits = self.yielding_region(op, 0, true);
                self.patch_all_to_here(exits);
            }
            OpKind::MemRefAllocaScope => self.scoped(op, |lowerer| {
                lowerer.assign(module.results(op));
                let exits = lowerer.yielding_region(op, 0, true);
                lowerer.patch_all_to_here(exits);
            }),
            OpKind::CfBr => {
                let block = module.successors(op)[0];
                self.forward(module.arguments(block), operands);
                self.jump_to(block);
            }
            OpKind::CfCondBr => {
                let condition = self.reg(operands[0]);
                let skip = self.emit(Instr::JumpUnless { condition, to: 0 });
                self.branch(op, 0, module.segment(op, 1));
                self.patch_to_here(skip);
                self.branch(op, 1, module.segment(op, 2));
            }
            OpKind::CfSwitch if module.type_of(operands[0]).parts().is_none() => self.switch(op),
            OpKind::Call => {
                let callee = self.code.symbols.resolve_attr(op, "callee");
                let Some(&number) = callee.and_then(|callee| self.code.numbers.get(&callee)) else { return false };
                // A function with `...` cannot read its further arguments here, and a global is no function.
                if callee
                    .and_then(|it| Func::of(module, it))
                    .is_none_or(|it| it.signature(module).inputs.len() != operands.len())
                {
                    return false;
                }
                let site = self.list(operands);
                self.list(module.results(op));
                self.function.callees.push(number);
                self.emit(Instr::Call { callee: number, site });
            }
            OpKind::GpuBarrier
            | OpKind::GpuShuffle
            | OpKind::GpuAllReduce
            | OpKind::GpuSubgroupReduce
            | OpKind::GpuWarpExecute
            | OpKind::GpuMma(GpuMma::Load | GpuMma::Store | GpuMma::Compute) => {
                self.general(op, Instr::Wait);
            }
            _ => return false,
        }
        true
    }
}
