//! Eliminates the code that an edit made dead. Code that was dead before the edit stays, because it may be what makes
//! the pass fail.

use loopcheck_ir::program::program_ops;
use loopcheck_ir::{Attr, BlockId, Effects, Module, OpId, OpKind, ValueId};
use rustc_hash::FxHashSet;

use super::signature;
use crate::TestCase;

#[derive(Default)]
pub(super) struct Unused {
    ops: FxHashSet<OpId>,
    arguments: Vec<ValueId>,
}

/// Whether the op and all ops in it have no observable effect other than their results. Reads and allocations do not
/// count as effects.
pub(super) fn has_no_side_effects(module: &Module, op: OpId) -> bool {
    let takes_buffers = || module.operands(op).iter().any(|&operand| module.type_of(operand).as_memref().is_some());
    let has_no_own_effects = match module.kind(op).effects() {
        Effects::None | Effects::Terminator | Effects::Nested | Effects::Allocate | Effects::Read => true,
        Effects::Write | Effects::ReadWrite => !takes_buffers(),
        Effects::Unknown => false,
    };
    has_no_own_effects
        && blocks(module, op).flat_map(|block| module.ops(block)).all(|inner| has_no_side_effects(module, inner))
}

pub(super) fn blocks(module: &Module, op: OpId) -> impl Iterator<Item = BlockId> {
    module.regions(op).iter().flat_map(|&region| module.blocks(region)).copied()
}

pub(super) fn has_uses(module: &Module, op: OpId) -> bool {
    module.results(op).iter().any(|&result| module.is_used(result))
}

fn is_dead(module: &Module, op: OpId) -> bool {
    let is_structural = || {
        matches!(module.kind(op), OpKind::Module | OpKind::TensorParallelInsertSlice)
            || module.kind(op).is_terminator()
            || module.symbol_name(op).is_some()
    };
    !has_uses(module, op) && !is_structural() && has_no_side_effects(module, op)
}

/// The top-level symbols that nothing refers to, except the entry function.
fn unreferenced_symbols(case: &TestCase, ops: &[OpId]) -> Vec<OpId> {
    let module = &case.module;
    let mut symbols: Vec<_> = module.ops(module.top()).filter(|&op| module.symbol_name(op).is_some()).collect();
    symbols.retain(|&op| case.entry.is_some_and(|entry| !module.contains(op, entry.0)) && ops.contains(&op));
    if !symbols.is_empty() {
        let attrs = ops.iter().flat_map(|&op| module.attrs(op));
        let listed = attrs.flat_map(|attr| attr.value.as_array().unwrap_or(std::slice::from_ref(&attr.value)));
        let referenced: FxHashSet<&str> = listed.filter_map(Attr::as_symbol).map(|path| &*path[0]).collect();
        symbols.retain(|&op| module.symbol_name(op).is_some_and(|name| !referenced.contains(name)));
    }
    symbols
}

fn unused_arguments(case: &TestCase) -> Vec<ValueId> {
    let module = &case.module;
    let arguments = module.functions().into_iter().filter_map(|it| it.body(module)).flat_map(|it| module.arguments(it));
    arguments.copied().filter(|&argument| !module.is_used(argument)).collect()
}

impl Unused {
    pub fn in_program(case: &TestCase) -> Self {
        let ops = program_ops(&case.module);
        let dead = ops.iter().copied().filter(|&op| is_dead(&case.module, op));
        Self { ops: dead.chain(unreferenced_symbols(case, &ops)).collect(), arguments: unused_arguments(case) }
    }
}

fn erase_unreachable_blocks(module: &mut Module, op: OpId) {
    for region in module.regions(op).to_vec() {
        let all = module.blocks(region).to_vec();
        let mut reached = all[..all.len().min(1)].to_vec();
        let mut next = 0;
        while let Some(last) = reached.get(next).and_then(|&block| module.last_op(block)) {
            for &successor in module.successors(last) {
                reached.extend((!reached.contains(&successor)).then_some(successor));
            }
            next += 1;
        }
        all.into_iter().filter(|block| !reached.contains(block)).for_each(|block| module.erase_block(block));
    }
}

/// Erases dead ops, unreachable blocks, unreferenced symbols and unused arguments, except those in `kept`.
pub(super) fn sweep(case: &mut TestCase, kept: &Unused) {
    loop {
        let module = &mut case.module;
        // Users come after their definitions, so one backward pass erases whole chains of dead ops.
        for op in program_ops(module).into_iter().rev() {
            if module.regions(op).iter().any(|&region| module.blocks(region).len() > 1) {
                erase_unreachable_blocks(module, op);
            }
            if is_dead(module, op) && !kept.ops.contains(&op) {
                module.erase(op);
            }
        }
        let mut symbols = unreferenced_symbols(case, &program_ops(&case.module));
        symbols.retain(|op| !kept.ops.contains(op));
        symbols.iter().for_each(|&op| case.module.erase(op));
        let mut arguments = unused_arguments(case);
        arguments.retain(|&it| !kept.arguments.contains(&it) && signature::drop_argument(case, it).is_some());
        let has_callers = case.module.functions().len() > 1;
        if symbols.is_empty() && (arguments.is_empty() || !has_callers) {
            return;
        }
    }
}
