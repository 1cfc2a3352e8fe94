//! Rules for `tosa.cond_if` and `tosa.while_loop`.

use loopcheck_interp::Scalar;
use loopcheck_ir::dialect::tosa::Tosa;
use loopcheck_ir::{OpKind, OpState, RegionId, Type, ValueId};

use super::elementwise::updated;
use super::operands::*;
use crate::builder::Generator;
use crate::range::Interval;

fn carried_tensors(g: &mut Generator) -> Vec<ValueId> {
    (0..g.pick(&[1, 1, 2])).map(|_| source(g, ANY, ANY_RANK).0).collect()
}

/// A region whose arguments are like `models`, and which yields what `fill` returns.
fn region(
    g: &mut Generator,
    models: &[ValueId],
    fill: impl FnOnce(&mut Generator, &[ValueId]) -> Vec<ValueId>,
) -> RegionId {
    let complete = |g: &mut Generator, arguments: &[ValueId]| {
        for (&argument, &model) in arguments.iter().zip(models) {
            g.set_shape(argument, &g.shape(model));
        }
        let results = fill(g, arguments);
        g.simple(OpKind::TosaYield, &results);
    };
    g.region(&g.types_of(models), complete).0
}

/// Each tensor after some op. Two tensors of one shape may also change places.
fn all_updated(g: &mut Generator, tensors: &[ValueId]) -> Vec<ValueId> {
    let mut results: Vec<_> = tensors.iter().map(|&it| if g.chance(80) { updated(g, it) } else { it }).collect();
    if matches!(*tensors, [first, second] if g.is_like(first, g.type_of(second), &g.shape(second))) && g.chance(50) {
        results.reverse();
    }
    results
}

/// Builds an op whose results are like `models`.
fn finish(g: &mut Generator, state: OpState, models: &[ValueId]) -> Option<()> {
    let types = g.types_of(models);
    let op = g.build(state.results(&types));
    for (result, &model) in g.results(op).to_vec().into_iter().zip(models) {
        g.set_shape(result, &g.shape(model));
        g.offer(result);
    }
    Some(())
}

/// The regions get their tensors as arguments, or use them directly.
pub(super) fn cond_if(g: &mut Generator) -> Option<()> {
    let (tensors, condition) = (carried_tensors(g), operand(g, &[], Type::I1));
    let inputs = if g.chance(60) { &tensors[..] } else { &[] };
    let mut state = op(OpKind::TosaCondIf, &[condition]).operands(inputs);
    for _ in 0..2 {
        state = state.region(region(g, inputs, |g, own| all_updated(g, if own.is_empty() { &tensors } else { own })));
    }
    finish(g, state, &tensors)
}

/// The first carried tensor counts the iterations.
pub(super) fn while_loop(g: &mut Generator) -> Option<()> {
    let mut inputs = carried_tensors(g);
    let [start, end] = [1, 4].map(|high| fresh_within(g, &[], Type::I32, Interval::new(0, high)));
    inputs.insert(0, start);
    let condition = region(g, &inputs, |g, own| vec![build(g, op(Tosa::Greater, &[end, own[0]]), &[], Type::I1)]);
    let body = region(g, &inputs, |g, own| {
        let one = constant(g, &[], Type::I32, &[Scalar::index(1)]);
        [vec![build_like(g, op(Tosa::Add, &[own[0], one]), own[0])], all_updated(g, &own[1..])].concat()
    });
    finish(g, op(OpKind::TosaWhileLoop, &inputs).region(condition).region(body), &inputs)
}
