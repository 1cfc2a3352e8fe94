//! The counters of `scf` and `cf` loops, which may be narrow or unsigned, and the rule for `scf.while`.

use loopcheck_ir::dialect::arith::{Cast, IntBinary, IntPredicate};
use loopcheck_ir::{OpKind, OpState, Type, ValueId};

use super::bounds::{self, Nest};
use super::carried::{self, Carried};
use super::shared::offer_all;
use crate::builder::{Bounds, Claims, Generator, Index, Loop};
use crate::range::{INPUTS, Interval, PerInput, Range, per_input};

/// The operands of a loop that counts.
pub(super) struct Counter {
    bounds: Bounds,
    pub values: [ValueId; 3],
    pub is_unsigned: bool,
    /// What was added to both bounds, to move them to an end of their type.
    offset: i64,
}

fn exact(g: &Generator, side: &[Index]) -> Option<PerInput<i64>> {
    let [only] = side else { return None };
    let range = g.index_range(only);
    range.iter().all(|it| it.as_exact().is_some()).then(|| range.map(|it| it.low))
}

impl Counter {
    pub fn new(g: &mut Generator, bounds: Bounds) -> Self {
        let is_integer = !g.legal_only && g.scope.kernel.is_none() && g.wants(|odds| odds.integer_counter);
        let Some(ends) = is_integer.then(|| Some([exact(g, &bounds.lower)?, exact(g, &bounds.upper)?])).flatten()
        else {
            return Self { values: bounds::values(g, &bounds), bounds, is_unsigned: false, offset: 0 };
        };
        // The last increment must not overflow either.
        let all = ends.as_flattened().iter().copied();
        let (least, most) = (all.clone().fold(i64::MAX, i64::min), all.fold(i64::MIN, i64::max) + bounds.step + 1);
        let width = if most - least < 100 && most < 100 { g.pick(&[32, 8, 8, 16, 64]) } else { g.pick(&[32, 64]) };
        let (ty, is_unsigned) = (Type::Int(width), g.is_recent() && g.wants(|odds| odds.unsigned));
        let signed = Interval::of(ty);
        let offset = match g.below(4) {
            1 if width < 64 && is_unsigned => signed.high - (least + most) / 2,
            2 if width < 64 && is_unsigned => 2 * signed.high + 1 - most,
            1 if width < 64 => signed.high - most,
            2 if width < 64 => signed.low - least,
            _ if is_unsigned => (-least).max(0),
            _ => 0,
        };
        let [lower, upper] = ends.map(|values| match values.map(|value| value + offset) {
            values if values == [values[0]; INPUTS] => g.hoisted([].into_iter(), |g| g.number(values[0], ty)),
            values => g.symbol(ty, values),
        });
        Self { values: [lower, upper, bounds::step_value(g, bounds.step, ty)], bounds, is_unsigned, offset }
    }

    /// Enters the loop's body, in which `variable` is the counter.
    pub fn enter(&self, g: &mut Generator, variable: ValueId, claims: Option<Claims>) {
        let (range, ty) = (bounds::enter(g, &self.bounds), g.type_of(variable));
        let range: Range =
            range.map(|it| Interval::new(it.low.saturating_add(self.offset), it.high.saturating_add(self.offset)));
        g.set_range(
            variable,
            per_input(|at| if Interval::of(ty).contains(range[at]) { range[at] } else { Interval::of(ty) }),
        );
        let converted = (ty != Type::Index).then_some(range);
        g.loops.push(Loop { bounds: Some(self.values), converted, ..Loop::new(variable, self.bounds.step, claims) });
    }

    /// Whether `counter` is still below the upper bound.
    pub fn continues(&self, g: &mut Generator, counter: ValueId) -> ValueId {
        use IntPredicate::*;
        match (g.chance(25), self.is_unsigned) {
            (false, is_unsigned) => g.cmpi(if is_unsigned { Ult } else { Slt }, counter, self.values[1]),
            (true, is_unsigned) => g.cmpi(if is_unsigned { Ugt } else { Sgt }, self.values[1], counter),
        }
    }
}

/// Makes the variables of the enclosing loops usable as subscripts. That waits until a body has other ops anyway, so
/// that a nest can be perfect.
pub(super) fn convert_variables(g: &mut Generator) {
    for level in 0..g.loops.len() {
        let Loop { variable, converted, .. } = g.loops[level];
        let ty = g.type_of(variable);
        if let Some(range) = converted.filter(|_| ty != Type::Index) {
            let is_unsigned = g.running_inputs().any(|input| range[input].high > Interval::of(ty).high);
            let index = g.cast(if is_unsigned { Cast::IndexCastUI } else { Cast::IndexCast }, variable, Type::Index);
            g.loops[level].variable = g.with_range(index, range);
        }
    }
}

/// Scales or shifts the innermost variable, so that the body uses only the result.
pub(super) fn scale_variable(g: &mut Generator) {
    while let Some(&Loop { variable, claims: None, .. }) = g.loops.last()
        && g.wants(|odds| odds.scaled_variable)
        && g.is_within(variable, Interval::new(-25, 25))
        && g.type_of(variable) == Type::Index
    {
        let (kind, number) = (g.pick(&[IntBinary::AddI, IntBinary::MulI]), g.pick(&[2, 3, 1, -1, -2, 0]));
        let operand = match g.chance(30) {
            true => g.symbol(Type::Index, [number, number + 1, 1]),
            false => g.hoisted([].into_iter(), |g| g.index(number)),
        };
        let (scaled, level) = (g.compute(kind, variable, operand), g.loops.len() - 1);
        (g.loops[level].variable, g.loops[level].bounds) = (scaled, None);
        if g.chance(50) {
            break;
        }
    }
}

/// Offers a loop's own bounds to its body. Passes have to match, remap or hoist such uses.
pub(super) fn use_bounds(g: &mut Generator) -> Option<()> {
    let level = g.below(g.loops.len());
    let Loop { variable, bounds: Some([lower, upper, step]), .. } = *g.loops.get(level)? else { return None };
    let are_indices = [variable, upper].iter().all(|&value| g.type_of(value) == Type::Index);
    let value = match g.below(4) {
        0 | 1 if are_indices && g.has(OpKind::AffineMin) => {
            let rest = Index::of(upper).with(variable, -1);
            let (kind, step) = (g.pick(&[OpKind::AffineMin, OpKind::AffineMin, OpKind::AffineMax]), index_of(g, step));
            g.applied(kind, &[step, rest])
        }
        _ => {
            let (bound, kind) = (g.pick(&[upper, lower, step]), g.elementwise_kind());
            let op = g.takes(kind, g.type_of(bound)).then(|| g.elementwise(kind, bound)).flatten();
            op.map(|op| g.result(op)).unwrap_or_else(|| g.compute(IntBinary::SubI, upper, lower))
        }
    };
    g.offer(value)
}

pub(super) fn index_of(g: &Generator, value: ValueId) -> Index {
    g.constant_int(value).map_or(Index::of(value), Index::constant)
}

/// An `scf.while` that counts. Its `scf.condition` may forward other values than the region's arguments, and may forward
/// a value twice.
pub(super) fn while_loop(g: &mut Generator, _: OpKind) -> Option<()> {
    let bounds = Nest::draw(g, OpKind::ScfWhile)?.bounds(g, g.loops.len());
    let counter = Counter::new(g, bounds);
    let count = g.pick(&[1, 0, 2]);
    let inits = carried::initial_values(g, count);
    let operands = [&[counter.values[0]], &inits[..]].concat();
    let (before, forwarded) = g.region(&g.types_of(&operands), |g, arguments| {
        let (continues, mut forwarded) = (counter.continues(g, arguments[0]), arguments.to_vec());
        let own = Carried::new(g, &arguments[1..], &inits, true);
        // Both regions of the loop run more often than the ranges of a body say, so this one only computes.
        if g.chance(35) {
            g.scope.has_only_scalars = true;
            let computed = computed_before(g, continues, &own);
            forwarded.extend(std::iter::repeat_n(computed, g.pick(&[1, 2, 2])));
        }
        g.simple(OpKind::ScfCondition, &[&[continues], &forwarded[..]].concat());
        forwarded
    });
    let results = g.types_of(&forwarded);
    let (after, ()) = g.region(&results, |g, arguments| {
        counter.enter(g, arguments[0], None);
        let own = Carried::new(g, &arguments[1..=count], &inits, true);
        for &extra in &arguments[1 + count..] {
            let mixed = g.mapped(extra);
            let used = if mixed == extra { g.combine(extra, extra) } else { mixed };
            g.offer(used);
        }
        let next = carried::innermost_body(g, &own);
        let counted = g.binary(IntBinary::AddI, arguments[0], counter.values[2]);
        g.terminate(OpKind::ScfYield, &[&[counted], &next[..]].concat());
    });
    let op = g.build(OpState::new(OpKind::ScfWhile).operands(&operands).results(&results).region(before).region(after));
    carried::shape_results(g, g.results(op)[1..=count].to_vec(), &inits);
    offer_all(g, op)
}

/// A scalar for the first region of an `scf.while` to forward. It may be chosen by the loop's own condition.
fn computed_before(g: &mut Generator, continues: ValueId, own: &Carried) -> ValueId {
    let carried = own.values.iter().copied().find(|&value| g.type_of(value).is_scalar());
    let start = carried.unwrap_or_else(|| g.scalar(g.element));
    let (ty, value) = (g.type_of(start), |g: &mut Generator| {
        let other = g.operand_like(start);
        g.combine(start, other)
    });
    if g.chance(40) {
        return value(g);
    }
    let [then, otherwise] = [(); 2].map(|()| g.payload(&[], OpKind::ScfYield, |g, _| vec![value(g)]));
    g.value(OpState::new(OpKind::ScfIf).operands(&[continues]).result(ty).region(then).region(otherwise))
}
