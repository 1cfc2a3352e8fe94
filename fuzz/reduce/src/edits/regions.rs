//! Proposes edits that simplify control flow. They replace loops and branches by their bodies, drop their results and
//! dimensions, merge neighbours, join blocks and inline calls.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::dialect::affine::{AffineFor, AffineParallel};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::dialect::scf::{ScfForall, ScfParallel};
use loopcheck_ir::{Attr, Builder, Mapping, Module, OpId, OpKind, OpState, Point, SymbolTable, Type, ValueId};

use super::cleanup::{blocks, has_uses};
use super::maps::{Term, slots};
use super::values::placeholder_constant;
use super::{Edits, is_live};

pub(super) fn propose(module: &Module, op: OpId, edits: &mut Edits) {
    use OpKind::*;
    let kind = module.kind(op);
    let is_loop = matches!(kind, AffineFor | AffineParallel | ScfFor | ScfParallel | ScfForall);
    let is_branch = matches!(kind, AffineIf | ScfIf | ScfIndexSwitch | ScfExecuteRegion | MemRefAllocaScope);
    if is_loop {
        for start in [None, Some(1)] {
            edits.on(op, ("unwrap", start), move |it| unwrap(&mut it.module, op, 0, start));
        }
    } else if is_branch || matches!(kind, ScfWhile | VectorMask) {
        for region in 0..module.regions(op).len() {
            edits.on(op, ("unwrap", region), move |it| unwrap(&mut it.module, op, region, None));
        }
    }
    if is_branch || is_loop {
        for (position, &result) in module.results(op).iter().enumerate() {
            edits.on(op, result, move |it| drop_result(&mut it.module, op, position));
            edits.on(op, (result, "nest"), move |it| drop_from_nest(&mut it.module, op, position));
        }
    }
    for block in module.regions(op).iter().flat_map(|&region| module.blocks(region).iter().skip(1)) {
        for &argument in module.arguments(*block) {
            edits.on(op, argument, move |it| drop_block_argument(&mut it.module, argument));
        }
    }
    match kind {
        AffineIf | ScfIf => {
            edits.on(op, "else", move |it| it.module.entry_block(op, 1).map(|b| it.module.erase_block(b)))
        }
        ScfParallel | ScfForall => {
            for &iv in module.arguments(module.body(op)) {
                edits.on(op, iv, move |it| drop_dimension(&mut it.module, op, iv));
            }
        }
        Call => edits.on(op, "inline", move |it| inline(&mut it.module, op)),
        CfBr => edits.on(op, "join", move |it| join(&mut it.module, op)),
        CfSwitch => edits.on(op, "default", move |it| take_branch(&mut it.module, op, 0)),
        CfCondBr => (0..2).for_each(|side| edits.on(op, side, move |it| take_branch(&mut it.module, op, side))),
        _ => {}
    }
}

/// Whether the op is a loop whose constant bounds give it no iteration.
pub(crate) fn is_empty_loop(module: &Module, op: OpId) -> bool {
    let is_empty = |lower: Option<i64>, upper: Option<i64>| lower.zip(upper).is_some_and(|(from, to)| to <= from);
    let is_empty_between = |(&lower, &upper)| is_empty(module.constant_int(lower), module.constant_int(upper));
    let literal = |name| module.attr(op, name)?.as_map()?.as_const();
    match module.kind(op) {
        OpKind::AffineFor => is_empty(literal("lowerBoundMap"), literal("upperBoundMap")),
        OpKind::ScfFor => is_empty_between((&module.operands(op)[0], &module.operands(op)[1])),
        OpKind::ScfParallel => module.segment(op, 0).iter().zip(module.segment(op, 1)).any(is_empty_between),
        OpKind::ScfForall => {
            module.attr(op, "staticUpperBound").and_then(Attr::as_int_array).is_some_and(|it| it.contains(&0))
        }
        _ => false,
    }
}

/// Proposes bounds with which a loop that has no iteration gets some, without a new op.
pub(super) fn fill_empty_loop(module: &Module, op: OpId, edits: &mut Edits) {
    if !is_empty_loop(module, op) {
        return;
    }
    edits.on(op, "once", move |case| {
        let module = &mut case.module;
        match module.kind(op) {
            OpKind::AffineFor => {
                slots(module, op).into_iter().zip(0..).for_each(|(it, end)| it.set(module, &[Term::Const(end)]))
            }
            OpKind::ScfFor | OpKind::ScfParallel => {
                let rank = if module.kind(op) == OpKind::ScfFor { 1 } else { module.segment(op, 0).len() };
                for dimension in 0..rank {
                    let [lower, upper, step] = [0, 1, 2].map(|part| module.operands(op)[part * rank + dimension]);
                    let Some((from, to)) = module.constant_int(lower).zip(module.constant_int(upper)) else { continue };
                    if to <= from {
                        module.set_operand(op, dimension, upper);
                        module.set_operand(op, rank + dimension, if to < from { lower } else { step });
                    }
                }
            }
            _ => return None,
        }
        Some(())
    });
}

fn value_of(builder: &mut Builder, bound: Mixed) -> ValueId {
    match bound {
        Mixed::Static(literal) => builder.const_index(literal),
        Mixed::Dynamic(value) => value,
    }
}

/// The values that the arguments of the op's entry block have when it first runs.
fn first_arguments(module: &mut Module, op: OpId) -> Vec<ValueId> {
    let operands = module.operands(op).to_vec();
    let inits = &operands[operands.len().saturating_sub(module.results(op).len())..];
    let builder = &mut Builder::before(module, op);
    match builder.kind(op) {
        OpKind::AffineFor => {
            let lower = AffineFor(op).lower_bound(builder);
            let map = loopcheck_ir::AffineMap::new(lower.map.dims, lower.map.symbols, [lower.map.results[0].clone()]);
            let start = match map.as_const() {
                Some(literal) => builder.const_index(literal),
                None => {
                    let applied = loopcheck_ir::dialect::affine::Applied::new(&map, &operands[..map.inputs()]);
                    builder.affine_value(OpKind::AffineApply, applied)
                }
            };
            [&[start], inits].concat()
        }
        OpKind::AffineParallel => {
            let lower = AffineParallel(op).lower_bounds(builder);
            let starts: Vec<_> = lower.groups().map(|group| group[0].as_const().unwrap_or(0)).collect();
            starts.into_iter().map(|start| builder.const_index(start)).collect()
        }
        OpKind::ScfFor => [&operands[..1], inits].concat(),
        OpKind::ScfParallel => ScfParallel(op).lower_bounds(builder).to_vec(),
        OpKind::ScfForall => {
            let lower = ScfForall(op).lower_bounds(builder);
            lower.into_iter().map(|bound| value_of(builder, bound)).chain(inits.iter().copied()).collect()
        }
        OpKind::ScfWhile => operands.clone(),
        _ => Vec::new(),
    }
}

/// Replaces `op` by the body of one of its regions. A loop's first induction variable becomes `start`, or its lower
/// bound if that is `None`.
fn unwrap(module: &mut Module, op: OpId, region: usize, start: Option<i64>) -> Option<()> {
    let &[block] = module.blocks(module.regions(op)[region]) else { return None };
    let mut values = first_arguments(module, op);
    if let Some(start) = start {
        let ty = module.type_of(*values.first()?);
        values[0] = Builder::before(module, op).const_int(start, ty);
    }
    let arguments = module.arguments(block).to_vec();
    (arguments.len() == values.len()).then_some(())?;
    arguments.iter().zip(&values).for_each(|(&argument, &value)| module.replace_all_uses(argument, value));
    let yielded = if module.kind(op) == OpKind::ScfForall { &values } else { module.operands(module.last_op(block)?) };
    let results = yielded[yielded.len().checked_sub(module.results(op).len())?..].to_vec();
    module.move_body(block, Point::Before(op));
    module.replace_op(op, &results);
    Some(())
}

fn state_of(module: &Module, op: OpId) -> OpState {
    let mut state = OpState::new(module.kind(op)).operands(module.operands(op));
    state.results.extend(module.types_of(module.results(op)));
    state.attrs.extend(module.attrs(op).iter().cloned());
    state.regions.extend_from_slice(module.regions(op));
    state
}

/// Replaces `op` by an op built from `state`, which takes over its regions and all its results except the one at
/// `dropped`.
fn rebuild(module: &mut Module, op: OpId, state: OpState, dropped: Option<usize>) -> OpId {
    let new = Builder::before(module, op).build(state);
    let mut old = module.results(op).to_vec();
    dropped.map(|position| old.remove(position));
    old.into_iter().zip(module.results(new).to_vec()).for_each(|(old, new)| module.replace_all_uses(old, new));
    // The op is only detached, because erasing it would also erase the regions that the new op now owns.
    module.set_operands(op, &[]);
    module.detach(op);
    new
}

/// Drops a result that nothing uses.
pub(super) fn drop_unused_result(module: &mut Module, op: OpId, position: usize) {
    let mut state = state_of(module, op);
    state.results.remove(position);
    rebuild(module, op, state, Some(position));
}

fn drop_result(module: &mut Module, op: OpId, position: usize) -> Option<()> {
    use OpKind::*;
    let (kind, result) = (module.kind(op), module.results(op)[position]);
    let from_end = module.results(op).len() - position;
    let mut state = state_of(module, op);
    state.results.remove(position);
    let other = match kind {
        AffineFor | ScfFor | ScfParallel | ScfForall => state.operands.remove(state.operands.len() - from_end),
        _ => placeholder_constant(module, op, module.type_of(result), 0)?,
    };
    for attr in &mut state.attrs {
        match (attr.name, &attr.value) {
            ("operandSegmentSizes", Attr::IntArray(width, sizes)) => {
                let mut sizes = sizes.to_vec();
                *sizes.last_mut()? -= 1;
                attr.value = Attr::IntArray(*width, sizes.into());
            }
            ("reductions", Attr::Array(kinds)) => attr.value = Attr::array(without(kinds, position)),
            _ => {}
        }
    }
    for block in blocks(module, op).collect::<Vec<_>>() {
        let last = module.last_op(block)?;
        if matches!(kind, AffineFor | ScfFor | ScfForall) {
            let place = module.arguments(block).len() - from_end;
            let carried = module.arguments(block)[place];
            let inserts = module.find_all(last, |it| it != last && module.operands(it).get(1) == Some(&carried));
            inserts.into_iter().for_each(|insert| module.erase(insert));
            module.replace_all_uses(carried, other);
            module.erase_argument(block, place);
        }
        if position < module.operands(last).len() && module.successors(last).is_empty() {
            let mut yielding = state_of(module, last);
            yielding.operands.remove(position);
            (kind == ScfParallel).then(|| yielding.regions.remove(position));
            rebuild(module, last, yielding, None);
        }
    }
    module.replace_all_uses(result, other);
    rebuild(module, op, state, Some(position));
    Some(())
}

/// Drops a loop-carried value from all loops of a nest at once. Dropping it from one loop at a time would make a
/// perfect nest imperfect, and the failure might need a perfect one.
fn drop_from_nest(module: &mut Module, op: OpId, position: usize) -> Option<()> {
    let is_compatible = |&inner: &OpId| {
        module.kind(inner) == module.kind(op) && module.results(inner).len() == module.results(op).len()
    };
    let nest: Vec<_> =
        std::iter::successors(Some(op), |&outer| module.ops(module.body(outer)).find(is_compatible)).collect();
    (nest.len() > 1).then_some(())?;
    nest.into_iter().rev().try_for_each(|op| drop_result(module, op, position))
}

pub(super) fn without<T: Clone>(items: &[T], position: usize) -> Vec<T> {
    items.iter().enumerate().filter(|(at, _)| *at != position).map(|(_, item)| item.clone()).collect()
}

/// Removes one dimension of an `scf.parallel` or `scf.forall`, and replaces its induction variable by its lower bound.
fn drop_dimension(module: &mut Module, op: OpId, iv: ValueId) -> Option<()> {
    let body = module.body(op);
    let position = module.arguments(body).iter().position(|&it| it == iv && module.type_of(it) == Type::Index)?;
    module.arguments(body).get(1).filter(|&&second| module.type_of(second) == Type::Index)?;
    let start = first_arguments(module, op)[position];
    let mut groups: Vec<Vec<ValueId>> = (0..4).map(|group| module.segment(op, group).to_vec()).collect();
    for (group, name) in ["staticLowerBound", "staticUpperBound", "staticStep"].into_iter().enumerate() {
        if module.kind(op) == OpKind::ScfParallel {
            groups[group].remove(position);
        } else {
            let literals;
            (literals, groups[group]) =
                Mixed::split(&without(&Mixed::list(module, op, name, &groups[group]), position));
            module.set_attr(op, name, literals);
        }
    }
    if let Some(mapping) = module.attr(op, "mapping").and_then(Attr::as_array) {
        module.set_attr(op, "mapping", Attr::array(without(mapping, position)));
    }
    module.set_segments(op, &groups.iter().map(Vec::as_slice).collect::<Vec<_>>());
    module.replace_all_uses(iv, start);
    module.erase_argument(body, position);
    Some(())
}

fn inline(module: &mut Module, call: OpId) -> Option<()> {
    let callee = Func::of(module, SymbolTable::new(module).resolve_attr(call, "callee")?)?;
    let &[body] = module.blocks(module.regions(callee.0)[0]) else { return None };
    (!module.contains(callee.0, call)).then_some(())?;
    let (mut mapping, mut ops) = (Mapping::default(), module.ops(body).collect::<Vec<_>>());
    mapping.insert_all(module.arguments(body), module.operands(call));
    let end = ops.pop().filter(|&end| module.kind(end) == OpKind::Return)?;
    for op in ops {
        module.clone_op(op, Point::Before(call), &mut mapping);
    }
    module.replace_op(call, &mapping.get_all(module.operands(end)));
    Some(())
}

fn take_branch(module: &mut Module, op: OpId, side: usize) -> Option<()> {
    let jump = OpState::new(OpKind::CfBr).operands(module.segment(op, 1 + side));
    let jump = jump.successor(*module.successors(op).get(side)?);
    Builder::before(module, op).build(jump);
    module.erase(op);
    Some(())
}

/// Drops an argument of a block that only `cf.br` and `cf.cond_br` lead to. Its uses get a constant.
fn drop_block_argument(module: &mut Module, argument: ValueId) -> Option<()> {
    let block = module.defining_block(argument)?;
    let position = module.arguments(block).iter().position(|&it| it == argument)?;
    if module.is_used(argument) {
        let zero = placeholder_constant(module, module.first_op(block)?, module.type_of(argument), 0)?;
        module.replace_all_uses(argument, zero);
    }
    let ends = module.blocks(module.block_region(block)?).iter().filter_map(|&it| module.last_op(it));
    for jump in Vec::from_iter(ends.filter(|&end| module.successors(end).contains(&block))) {
        match module.kind(jump) {
            OpKind::CfBr => module.set_operands(jump, &without(module.operands(jump), position)),
            OpKind::CfCondBr => {
                let mut groups = [0, 1, 2].map(|group| module.segment(jump, group).to_vec());
                for (group, _) in groups[1..].iter_mut().zip(module.successors(jump)).filter(|it| *it.1 == block) {
                    group.remove(position);
                }
                module.set_segments(jump, &groups.each_ref().map(Vec::as_slice));
            }
            _ => return None,
        }
    }
    module.erase_argument(block, position);
    Some(())
}

/// Appends a block to its only predecessor.
fn join(module: &mut Module, jump: OpId) -> Option<()> {
    let (block, next) = (module.parent_block(jump)?, *module.successors(jump).first()?);
    let ends = module.blocks(module.block_region(block)?).iter().filter_map(|&block| module.last_op(block));
    (block != next && ends.flat_map(|end| module.successors(end)).filter(|&&it| it == next).count() == 1)
        .then_some(())?;
    for (argument, value) in module.arguments(next).to_vec().into_iter().zip(module.operands(jump).to_vec()) {
        module.replace_all_uses(argument, value);
    }
    module.erase(jump);
    module.ops(next).collect::<Vec<_>>().into_iter().for_each(|op| module.insert(op, Point::End(block)));
    module.erase_block(next);
    Some(())
}

/// Moves the body of a loop or a branch into the one before it.
pub(super) fn merge(module: &Module, op: OpId, edits: &mut Edits) {
    use OpKind::*;
    let is_mergeable = matches!(module.kind(op), AffineFor | AffineIf | ScfFor | ScfIf | ScfParallel);
    let Some(earlier) = module.previous_op(op).filter(|&it| is_mergeable && module.kind(it) == module.kind(op)) else {
        return;
    };
    edits.on(op, ("merge", earlier), move |case| {
        let module = &mut case.module;
        let (from, into) = (module.body(op), is_live(module, earlier).then(|| module.body(earlier))?);
        let (ours, theirs) = (module.arguments(from).to_vec(), module.arguments(into).to_vec());
        (!has_uses(module, op) && module.types_of(&ours) == module.types_of(&theirs)).then_some(())?;
        ours.into_iter().zip(theirs).for_each(|(ours, theirs)| module.replace_all_uses(ours, theirs));
        module.move_body(from, Point::Before(module.last_op(into)?));
        module.erase(op);
        Some(())
    });
}
