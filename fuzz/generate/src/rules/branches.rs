//! Rules for the ops that choose one region, or run their only one once.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::{AffineOp, Attr, IntegerSet, OpKind, OpState, RegionId, Type, ValueId};

use super::shared::offer_all;
use super::{memref, updates};
use crate::builder::{Class, Container, Generator, Index};
use crate::range::{PerInput, per_input};

/// Values whose types and shapes the results of a branch are to have.
pub(super) fn result_models(g: &mut Generator) -> Vec<ValueId> {
    let count = if g.loops.is_empty() { g.pick(&[1, 1, 2, 0]) } else { g.pick(&[0, 0, 0, 1, 2]) };
    let mut model = |_| {
        let is_data = |g: &Generator, value| g.type_of(value).as_memref().is_none_or(|_| g.odds.temporary >= 50);
        let known = g.chained(|g, value| is_data(g, value) && Class::Any.holds(g.type_of(value).element()));
        known.unwrap_or_else(|| {
            let container = g.draw_container();
            g.source(container, Class::Any, 0..=3)
        })
    };
    (0..count).map(&mut model).collect()
}

/// The value that one arm of a branch gives for a result like `model`.
fn arm_value(g: &mut Generator, model: ValueId) -> ValueId {
    let (ty, shape) = (g.type_of(model), g.shape(model));
    let computed = g.unused(|g, value| g.is_like(value, ty, &shape) && g.can_leave_region(value));
    computed.unwrap_or_else(|| match (g.below(4), Container::of(ty)) {
        (0, _) => model,
        (_, Container::MemRef) if g.is_on_host() && ty == Container::MemRef.with(&shape, ty.element()) => {
            g.new_buffer(&shape, ty.element(), crate::builder::Storage::Heap)
        }
        (_, Container::MemRef) => model,
        (1, _) => g.operand(ty, &shape),
        _ => updates::updated(g, model),
    })
}

/// Fills one arm of a branch, which runs only on the inputs in `runs`, and returns its results.
pub(super) fn arm(g: &mut Generator, models: &[ValueId], runs: PerInput<bool>) -> Vec<ValueId> {
    let runs = per_input(|input| runs[input] && g.scope.runs[input]);
    if runs.contains(&true) {
        g.scope.runs = runs;
    }
    if g.chance(if models.is_empty() { 50 } else { 40 }) {
        g.statement();
    } else if models.is_empty() {
        memref::store(g, OpKind::AffineStore);
    }
    models.iter().map(|&model| arm_value(g, model)).collect()
}

/// Records that each of `results` is one of the values that the arms gave for it.
pub(super) fn join(g: &mut Generator, results: Vec<ValueId>, arms: &[Vec<ValueId>]) {
    for (position, result) in results.into_iter().enumerate() {
        g.set_like(result, &arms.iter().map(|values| values[position]).collect::<Vec<_>>());
    }
}

/// Completes `state` with one region for each entry of `arms`. `None` stands for a region without a block.
fn finish(g: &mut Generator, mut state: OpState, models: &[ValueId], arms: &[Option<PerInput<bool>>]) -> Option<()> {
    let terminator = match state.kind {
        OpKind::AffineIf => OpKind::AffineYield,
        OpKind::MemRefAllocaScope => OpKind::MemRefAllocaScopeReturn,
        _ => OpKind::ScfYield,
    };
    let mut yielded = Vec::new();
    for &runs in arms {
        let fill = |g: &mut Generator, runs| {
            let values = arm(g, models, runs);
            g.terminate(terminator, &values);
            values
        };
        let region: RegionId = match runs.map(|runs| g.region(&[], |g, _| fill(g, runs))) {
            Some((region, values)) => {
                yielded.push(values);
                region
            }
            None => g.new_region(),
        };
        state = state.region(region);
    }
    let state = state.results(&g.types_of(models));
    let op = g.build(state);
    join(g, g.results(op).to_vec(), &yielded);
    offer_all(g, op)
}

/// The inputs on which `value` may be `wanted`.
pub(super) fn may_be(g: &Generator, value: ValueId, wanted: i64) -> PerInput<bool> {
    g.range(value).map(|interval| interval.holds(wanted))
}

pub(super) fn scf_if(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (models, condition) = (result_models(g), g.condition());
    let otherwise = (!models.is_empty() || g.chance(45)).then(|| may_be(g, condition, 0));
    finish(g, OpState::new(kind).operands(&[condition]), &models, &[Some(may_be(g, condition, -1)), otherwise])
}

/// Draws a constraint that holds in some iterations or on some inputs, so that both arms run.
fn constraint(g: &mut Generator, is_equality: bool) -> Index {
    let leaf = |g: &mut Generator| {
        let variable = g
            .any_variable()
            .filter(|&it| g.is_dimension(it) && g.is_within(it, crate::range::Interval::new(-9999, 9999)));
        variable.filter(|_| g.chance(85)).unwrap_or_else(|| {
            let values = per_input(|_| g.between(-2, 5));
            g.symbol(Type::Index, values)
        })
    };
    if is_equality && g.chance(60) {
        return Index::of(leaf(g)).scaled(AffineOp::Mod, Mixed::Static(g.between(2, 3)));
    }
    let mut index = Index::default().with(leaf(g), g.pick(&[1, 1, -1, 2]));
    if g.chance(40) {
        index = index.with(leaf(g), g.pick(&[-1, 1]));
    }
    let range = g.index_range(&index)[g.running_inputs().next().unwrap_or(0)];
    index.plus(-(range.low + range.high) / 2 + g.between(0, 1))
}

pub(super) fn affine_if(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (models, is_equality) = (result_models(g), g.chance(20));
    let count = if is_equality { 1 } else { g.pick(&[1, 1, 2]) };
    let constraints: Vec<Index> = (0..count).map(|_| constraint(g, is_equality)).collect();
    let (constraints, operands) = g.affine_map(&constraints);
    let set = IntegerSet { constraints, equalities: vec![is_equality; count].into() };
    let arms = [Some(g.scope.runs), (!models.is_empty() || g.chance(45)).then_some(g.scope.runs)];
    finish(g, OpState::new(kind).operands(&operands).attr("condition", Attr::Set(set)), &models, &arms)
}

/// A value that decides among a few cases, and the cases.
pub(super) fn switch_cases(g: &mut Generator, ty: Type) -> (ValueId, Vec<i64>) {
    let value = g
        .any_variable()
        .map(|it| g.convert(it, ty))
        .unwrap_or_else(|| g.source(Container::Scalar, Class::Exactly(ty), 0..=0));
    let value = if g.chance(75) { g.bounded(value, crate::range::Interval::new(0, 3)) } else { value };
    let cases = g.choices.permutation(4).into_iter().map(|case| case as i64);
    (value, cases.take(g.pick(&[1, 2, 3, 0])).collect())
}

pub(super) fn index_switch(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (models, (value, cases)) = (result_models(g), switch_cases(g, Type::Index));
    let arms: Vec<_> =
        [g.scope.runs].into_iter().chain(cases.iter().map(|&case| may_be(g, value, case))).map(Some).collect();
    finish(g, OpState::new(kind).operands(&[value]).attr("cases", Attr::i64_array(&cases)), &models, &arms)
}

pub(super) fn run_once(g: &mut Generator, kind: OpKind) -> Option<()> {
    let models = result_models(g);
    finish(g, OpState::new(kind), &models, &[Some(g.scope.runs)])
}
