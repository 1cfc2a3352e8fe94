//! Counts the flaws in how a program shares its buffers.
//!
//! A memref is traced back through views and selects to the buffers that it may name. Two views of one buffer are taken
//! to overlap, whatever their offsets. A memref that a call or a region gives is taken for a buffer of its own.

use loopcheck_interp::Argument;
use loopcheck_ir::{Attr, Effects, Module, OpId, OpKind, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::linalg_operands;
use crate::TestCase;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Buffer<'m> {
    Value(ValueId),
    Global(&'m str),
}

fn memrefs(module: &Module, op: OpId) -> impl Iterator<Item = ValueId> {
    module.operands(op).iter().copied().filter(|&it| module.type_of(it).as_memref().is_some())
}

fn is_view(module: &Module, op: OpId) -> bool {
    module.kind(op).effects() == Effects::None || module.kind(op) == OpKind::MemRefReshape
}

fn buffers(case: &TestCase, value: ValueId) -> Vec<Buffer<'_>> {
    let (module, mut seen, mut found, mut next) = (&case.module, vec![value], Vec::new(), 0);
    while let Some(&value) = seen.get(next) {
        next += 1;
        let sources: Vec<_> = match (module.defining_op(value), case.input_of(value)) {
            (Some(op), _) if module.kind(op) == OpKind::MemRefGetGlobal => {
                found.extend(module.attr(op, "name").and_then(Attr::as_symbol).map(|it| Buffer::Global(&it[0])));
                continue;
            }
            (Some(op), _) if is_view(module, op) => memrefs(module, op).collect(),
            (_, Some(&Argument::SameBuffer(position))) => vec![case.entry_arguments()[position]],
            _ => Vec::new(),
        };
        found.extend(sources.is_empty().then_some(Buffer::Value(value)));
        for source in sources {
            seen.extend((!seen.contains(&source)).then_some(source));
        }
    }
    found
}

fn overlap(case: &TestCase, first: ValueId, second: ValueId) -> bool {
    let others = buffers(case, second);
    buffers(case, first).iter().any(|it| others.contains(it))
}

fn overlapping_pairs(case: &TestCase, values: &[ValueId]) -> usize {
    (0..values.len()).map(|at| values[..at].iter().filter(|&&it| overlap(case, it, values[at])).count()).sum()
}

/// Counts the pairs of one op's operands that name the same buffer or tensor, where the op may write one of them.
pub(super) fn overlapping_operands(case: &TestCase, ops: &[OpId]) -> usize {
    let module = &case.module;
    let is_array = |&value: &ValueId| {
        let ty = module.type_of(value);
        ty.as_memref().is_some() || ty.as_tensor().is_some()
    };
    let count = |&op: &OpId| {
        let arrays = || Vec::from_iter(module.operands(op).iter().copied().filter(is_array));
        if let Some((inputs, _)) = linalg_operands(module, op) {
            let inner = module.find_all(op, |it| it != op).into_iter().flat_map(|it| module.operands(it));
            let captured = inner.copied().filter(is_array);
            let read: Vec<_> = inputs.iter().copied().filter(is_array).chain(captured.clone()).collect();
            let all: Vec<_> = arrays().into_iter().chain(captured).collect();
            return overlapping_pairs(case, &all) - overlapping_pairs(case, &read);
        }
        match module.kind(op) {
            OpKind::TensorInsertSlice
            | OpKind::TensorParallelInsertSlice
            | OpKind::TensorScatter
            | OpKind::LinalgPack
            | OpKind::LinalgUnpack
            | OpKind::LinalgSoftmax
            | OpKind::BufferizationMaterializeInDestination => overlapping_pairs(case, &arrays()),
            _ => overlapping_pairs(case, &Vec::from_iter(memrefs(module, op))),
        }
    };
    ops.iter().map(count).sum()
}

/// The memrefs that ops may access, each with its op.
fn accesses(module: &Module, ops: &[OpId]) -> impl Iterator<Item = (OpId, ValueId)> {
    let may_access = |&op: &OpId| !is_view(module, op) && module.kind(op) != OpKind::MemRefDealloc;
    ops.iter().copied().filter(may_access).flat_map(move |op| memrefs(module, op).map(move |it| (op, it)))
}

/// Counts the further names under which buffers are accessed. Many passes take distinct values for distinct buffers.
pub(super) fn aliases(case: &TestCase, ops: &[OpId]) -> usize {
    let names: FxHashSet<_> = accesses(&case.module, ops).map(|(_, name)| name).collect();
    let named: Vec<_> = names.into_iter().flat_map(|name| buffers(case, name)).collect();
    named.len() - FxHashSet::from_iter(&named).len()
}

/// `restrict` promises that no other op turns the same buffer into a tensor.
pub(super) fn shared_restrict_buffers(case: &TestCase, ops: &[OpId]) -> usize {
    let module = &case.module;
    let restricted = ops.iter().filter(|&&op| module.attr(op, "restrict").is_some());
    overlapping_pairs(case, &Vec::from_iter(restricted.flat_map(|&op| memrefs(module, op))))
}

/// What the start of a DMA and the wait for it have in common.
struct Dma {
    tag: ValueId,
    count: ValueId,
}

/// The ops that start a DMA, and those that wait for one.
fn dmas(module: &Module, ops: &[OpId]) -> [Vec<Dma>; 2] {
    use OpKind::*;
    let dma = |&op: &OpId| {
        let (operands, tag) = (module.operands(op), memrefs(module, op).last()?);
        let position = operands.iter().rposition(|&it| it == tag)?;
        let count = match module.kind(op) {
            MemRefDmaStart => operands.get(position.checked_sub(1)?),
            AffineDmaStart => operands.get(position + 1 + module.attr(op, "tag_map")?.as_map()?.inputs()),
            _ => operands.last(),
        };
        Some(Dma { tag, count: *count? })
    };
    [[AffineDmaStart, MemRefDmaStart], [AffineDmaWait, MemRefDmaWait]]
        .map(|kinds| ops.iter().filter(|&&op| kinds.contains(&module.kind(op))).filter_map(dma).collect())
}

/// Counts the accesses to tags as data, and the pairs of DMAs that share a tag.
pub(super) fn misused_dma_tags(case: &TestCase, ops: &[OpId]) -> usize {
    let [starts, waits] = dmas(&case.module, ops).map(|all| Vec::from_iter(all.iter().map(|it| it.tag)));
    let tags: FxHashSet<_> = starts.iter().chain(&waits).flat_map(|&tag| buffers(case, tag)).collect();
    let is_tag = |value| !tags.is_empty() && buffers(case, value).iter().any(|it| tags.contains(it));
    let uses = accesses(&case.module, ops).filter(|&(_, value)| is_tag(value)).count();
    uses.saturating_sub(starts.len() + waits.len()) + overlapping_pairs(case, &starts)
}

/// Counts the starts and waits that have no counterpart with their tag and their number of elements.
pub(super) fn unpaired_dmas(case: &TestCase, ops: &[OpId]) -> usize {
    let [starts, waits] = dmas(&case.module, ops);
    let count = |dma: &Dma| case.module.constant_int(dma.count).ok_or(dma.count);
    let is_pair = |first: &Dma, second: &Dma| count(first) == count(second) && overlap(case, first.tag, second.tag);
    let unpaired =
        |ours: &[Dma], theirs: &[Dma]| ours.iter().filter(|dma| !theirs.iter().any(|it| is_pair(dma, it))).count();
    unpaired(&starts, &waits) + unpaired(&waits, &starts)
}

/// Counts the allocations that are read and never written.
pub(super) fn unwritten_buffers(case: &TestCase, ops: &[OpId]) -> usize {
    let (module, mut is_only_read) = (&case.module, FxHashMap::default());
    for (op, value) in accesses(module, ops) {
        for buffer in buffers(case, value) {
            *is_only_read.entry(buffer).or_insert(true) &= module.kind(op).effects() == Effects::Read;
        }
    }
    let allocations = ops.iter().filter(|&&op| matches!(module.kind(op), OpKind::MemRefAlloc | OpKind::MemRefAlloca));
    allocations.filter(|&&op| is_only_read.get(&Buffer::Value(module.result(op))) == Some(&true)).count()
}

/// Counts the ops that free an argument of the entry function, which `@main` does not allocate on the heap.
pub(super) fn freed_arguments(case: &TestCase, ops: &[OpId]) -> usize {
    let module = &case.module;
    let frees = ops.iter().filter(|&&op| matches!(module.kind(op), OpKind::MemRefDealloc | OpKind::MemRefRealloc));
    let freed = frees.flat_map(|&op| memrefs(module, op)).flat_map(|value| buffers(case, value));
    freed.filter(|it| matches!(it, Buffer::Value(value) if case.entry_arguments().contains(value))).count()
}
