//! Removes what an edit left unused. What was unused before it stays: a pass may fail on dead code.

use loopcheck_ir::{Attr, BlockId, Effects, Module, OpId, OpKind, ValueId};
use rustc_hash::FxHashSet;

use super::signature;
use crate::specimen::{Specimen, program_ops};

#[derive(Default)]
pub(super) struct Unused {
    ops: FxHashSet<OpId>,
    arguments: Vec<ValueId>,
}

/// Whether nothing but its results shows that the op ran.
pub(super) fn is_quiet(module: &Module, op: OpId) -> bool {
    let takes_buffers = || module.operands(op).iter().any(|&operand| module.type_of(operand).as_memref().is_some());
    let is_quiet_itself = match module.kind(op).effects() {
        Effects::None | Effects::Terminator | Effects::Nested | Effects::Allocate | Effects::Read => true,
        Effects::Write | Effects::ReadWrite => !takes_buffers(),
        Effects::Unknown => false,
    };
    is_quiet_itself && blocks(module, op).flat_map(|block| module.ops(block)).all(|inner| is_quiet(module, inner))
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
    !has_uses(module, op) && !is_structural() && is_quiet(module, op)
}

/// The top-level symbols that nothing names, other than the entry.
fn unnamed_symbols(specimen: &Specimen, ops: &[OpId]) -> Vec<OpId> {
    let module = &specimen.module;
    let mut symbols: Vec<_> = module.ops(module.top()).filter(|&op| module.symbol_name(op).is_some()).collect();
    symbols.retain(|&op| specimen.entry.is_some_and(|entry| !module.contains(op, entry.0)) && ops.contains(&op));
    if !symbols.is_empty() {
        let attrs = ops.iter().flat_map(|&op| module.attrs(op));
        let listed = attrs.flat_map(|attr| attr.value.as_array().unwrap_or(std::slice::from_ref(&attr.value)));
        let named: FxHashSet<&str> = listed.filter_map(Attr::as_symbol).map(|path| &*path[0]).collect();
        symbols.retain(|&op| module.symbol_name(op).is_some_and(|name| !named.contains(name)));
    }
    symbols
}

fn unused_arguments(specimen: &Specimen) -> Vec<ValueId> {
    let module = &specimen.module;
    let arguments = module.functions().into_iter().filter_map(|it| it.body(module)).flat_map(|it| module.arguments(it));
    arguments.copied().filter(|&argument| !module.is_used(argument)).collect()
}

impl Unused {
    pub fn in_program(specimen: &Specimen) -> Self {
        let ops = program_ops(&specimen.module);
        let dead = ops.iter().copied().filter(|&op| is_dead(&specimen.module, op));
        Self { ops: dead.chain(unnamed_symbols(specimen, &ops)).collect(), arguments: unused_arguments(specimen) }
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

pub(super) fn sweep(specimen: &mut Specimen, spared: &Unused) {
    loop {
        let module = &mut specimen.module;
        // Users come after what they use, so one pass from the end takes whole chains.
        for op in program_ops(module).into_iter().rev() {
            if module.regions(op).iter().any(|&region| module.blocks(region).len() > 1) {
                erase_unreachable_blocks(module, op);
            }
            if is_dead(module, op) && !spared.ops.contains(&op) {
                module.erase(op);
            }
        }
        let mut symbols = unnamed_symbols(specimen, &program_ops(&specimen.module));
        symbols.retain(|op| !spared.ops.contains(op));
        symbols.iter().for_each(|&op| specimen.module.erase(op));
        let mut arguments = unused_arguments(specimen);
        arguments.retain(|&it| !spared.arguments.contains(&it) && signature::drop_argument(specimen, it).is_some());
        let has_callers = specimen.module.functions().len() > 1;
        if symbols.is_empty() && (arguments.is_empty() || !has_callers) {
            return;
        }
    }
}
