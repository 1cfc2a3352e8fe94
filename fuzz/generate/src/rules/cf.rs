//! Rules for branches between blocks.

use loopcheck_ir::dialect::arith::IntBinary;
use loopcheck_ir::{Attr, BlockId, OpKind, OpState, Point, RegionId, Type, ValueId};

use super::bounds::Nest;
use super::branches::{arm, join, may_be, result_models, switch_cases};
use super::carried::{self, Carried};
use super::counters::Counter;
use super::shared::{hidden_condition, offer_all};
use crate::builder::Generator;
use crate::range::PerInput;

/// Runs `build` in a region that may have several blocks: the function's own, or that of a new `scf.execute_region`.
/// `build` ends the current block, and returns the block in which control goes on. Its arguments are the results.
fn with_blocks(g: &mut Generator, build: impl FnOnce(&mut Generator, RegionId) -> BlockId) -> Option<()> {
    if g.scope.depth == 0 && (g.chance(60) || !g.has(OpKind::ScfExecuteRegion)) {
        let last = build(g, g.regions(g.entry.0)[0]);
        g.point = Point::End(last);
        return g.arguments(last).to_vec().into_iter().try_for_each(|result| g.offer(result));
    }
    let region = g.region_with(&[]);
    let results = g.inside(g.blocks(region)[0], |g| {
        let last = build(g, region);
        let results = g.arguments(last).to_vec();
        g.point = Point::End(last);
        g.terminate(OpKind::ScfYield, &results);
        results
    });
    let state = OpState::new(OpKind::ScfExecuteRegion).results(&g.types_of(&results)).region(region);
    let op = g.build(state);
    join(g, g.results(op).to_vec(), &[results]);
    offer_all(g, op)
}

fn branch(to: BlockId, values: &[ValueId]) -> OpState {
    OpState::new(OpKind::CfBr).operands(values).successor(to)
}

/// The successors of a branch, each with the values that it is passed, and the block in which they meet. A successor is
/// an arm that runs on the given inputs, or the meeting block itself.
fn arms(
    g: &mut Generator,
    region: RegionId,
    models: &[ValueId],
    runs: &[PerInput<bool>],
) -> (Vec<(BlockId, Vec<ValueId>)>, BlockId) {
    let types = g.types_of(models);
    let (merge, mut yielded, mut successors) = (g.new_block(&types), Vec::new(), Vec::new());
    for &runs in runs {
        if g.chance(25) {
            yielded.push(models.to_vec());
            successors.push((merge, models.to_vec()));
            continue;
        }
        let block = g.add_block(region, &[]);
        yielded.push(g.inside(block, |g| {
            let values = arm(g, models, runs);
            g.terminate_with(branch(merge, &values));
            values
        }));
        successors.push((block, Vec::new()));
    }
    g.append_block(region, merge);
    join(g, g.arguments(merge).to_vec(), &yielded);
    (successors, merge)
}

fn conditional(condition: ValueId, [then, otherwise]: [(BlockId, &[ValueId]); 2]) -> OpState {
    OpState::new(OpKind::CfCondBr)
        .segments(&[&[condition], then.1, otherwise.1])
        .successor(then.0)
        .successor(otherwise.0)
}

/// Two arms that meet again. For `ub.unreachable`, the second is never taken and does not.
pub(super) fn diamond(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (models, is_unreachable) = (result_models(g), kind == OpKind::UbUnreachable);
    let condition = if is_unreachable { hidden_condition(g, true) } else { g.condition() };
    with_blocks(g, |g, region| {
        let runs = [-1, 0].map(|value| may_be(g, condition, value));
        let dead_end = is_unreachable.then(|| g.add_block(region, &[]));
        let (mut successors, merge) = arms(g, region, &models, &runs[..2 - usize::from(is_unreachable)]);
        if let Some(block) = dead_end {
            g.at_end(block).simple(OpKind::UbUnreachable, &[]);
            successors.push((block, Vec::new()));
        }
        g.build(conditional(condition, [0, 1].map(|at| (successors[at].0, &*successors[at].1))));
        merge
    })
}

pub(super) fn switch(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (models, (flag, cases)) = (result_models(g), switch_cases(g, Type::I32));
    with_blocks(g, |g, region| {
        let runs: Vec<_> = [g.scope.runs].into_iter().chain(cases.iter().map(|&case| may_be(g, flag, case))).collect();
        let (successors, merge) = arms(g, region, &models, &runs);
        let passed: Vec<ValueId> = successors[1..].iter().flat_map(|it| it.1.clone()).collect();
        let counts = Attr::IntArray(32, successors[1..].iter().map(|it| it.1.len() as i64).collect());
        let mut state =
            OpState::new(kind).segments(&[&[flag], &successors[0].1, &passed]).attr("case_operand_segments", counts);
        if !cases.is_empty() {
            let ty = Type::vector(&[cases.len() as i64], Type::I32);
            state = state.attr("case_values", Attr::dense(ty, cases.iter().map(|&case| case as u64).collect()));
        }
        state.successors.extend(successors.iter().map(|it| it.0));
        g.build(state);
        merge
    })
}

/// A loop of a header that tests a counter, and a body that branches back to it.
pub(super) fn counted_loop(g: &mut Generator, _: OpKind) -> Option<()> {
    let bounds = Nest::draw(g, OpKind::CfBr)?.bounds(g, g.loops.len());
    let (counter, count) = (Counter::new(g, bounds), g.pick(&[1, 0, 2]));
    let inits = carried::initial_values(g, count);
    with_blocks(g, |g, region| {
        let operands = [&[counter.values[0]], &inits[..]].concat();
        let types = g.types_of(&operands);
        let [header, body, exit] = [&types[..], &[], &types[1..]].map(|types| g.add_block(region, types));
        let arguments = g.arguments(header).to_vec();
        g.build(branch(header, &operands));
        g.inside(header, |g| {
            let continues = counter.continues(g, arguments[0]);
            g.build(conditional(continues, [(body, &[]), (exit, &arguments[1..])]));
        });
        g.inside(body, |g| {
            counter.enter(g, arguments[0], None);
            let mut own = Carried::new(g, &arguments[1..], &inits, true);
            own.offer(g, &inits, true);
            let next = carried::innermost_body(g, &own);
            let counted = g.binary(IntBinary::AddI, arguments[0], counter.values[2]);
            g.terminate_with(branch(header, &[&[counted], &next[..]].concat()));
        });
        carried::shape_results(g, g.arguments(exit).to_vec(), &inits);
        exit
    })
}

pub(super) fn assert(g: &mut Generator, kind: OpKind) -> Option<()> {
    g.is_on_host().then_some(())?;
    let holds =
        |g: &Generator, value| g.type_of(value) == Type::I1 && g.is_within(value, crate::range::Interval::exact(-1));
    let condition = g.existing(holds).unwrap_or_else(|| hidden_condition(g, true));
    g.build(OpState::new(kind).operands(&[condition]).attr("msg", Attr::string("holds")));
    Some(())
}
