//! Draws the bounds of loops, for every kind of loop alike.

use loopcheck_ir::{OpKind, Type, ValueId};
use smallvec::smallvec;

use crate::builder::{Bounds, Generator, Index};
use crate::range::{Interval, Range, per_input};

/// The least and greatest trip count of a loop, by the depth of its nest. Most counts in these ranges are not multiples
/// of the usual tile sizes and unroll factors.
const TRIPS: [(i64, i64); 4] = [(5, 40), (4, 12), (3, 6), (2, 4)];

/// The innermost body of a nest runs at most about this often, and ten times that if its sizes follow an option.
const MAX_REPEATS: i64 = 1500;

/// What is decided for a whole nest before its first loop is built.
#[derive(Clone, Copy)]
pub(super) struct Nest {
    pub depth: usize,
    /// The number of loops around the nest.
    outside: usize,
    repeats_bounds: bool,
    /// One bit for each level whose trip count follows an option of the pass.
    long_levels: u8,
    /// Whether the bounds must be valid for an `affine` loop.
    is_affine: bool,
}

impl Nest {
    /// `None` if the loops around the insertion point leave no room for another.
    pub fn draw(g: &mut Generator, kind: OpKind) -> Option<Self> {
        let outside = g.loops.len();
        (outside < 4 && g.scope.repeats * 2 <= MAX_REPEATS && !g.scope.has_only_scalars).then_some(())?;
        let earlier = g.latest_bounds.len().saturating_sub(outside);
        let repeats_bounds = earlier > 0 && g.wants(|odds| odds.same_bounds);
        let depth = match g.scope.is_top {
            true if repeats_bounds => earlier,
            true => (1 + g.choices.weighted(&g.depths)).min(5 - outside),
            false => 1,
        };
        if g.scope.is_top {
            g.start_nest();
            g.latest_bounds.truncate(if repeats_bounds { usize::MAX } else { outside });
        }
        let is_long = g.option_values.iter().any(|&value| value > 4) && g.chance(85);
        let mut level = |percent| {
            if is_long && g.chance(percent) { 1 << (depth - 1 - g.below(depth).min(g.below(depth))) } else { 0 }
        };
        let is_affine = matches!(kind, OpKind::AffineFor | OpKind::AffineParallel);
        Some(Self { depth, outside, repeats_bounds, long_levels: level(100) | level(30), is_affine })
    }

    /// The number of loops that are still to be built.
    pub fn remaining(self, g: &Generator) -> usize {
        (self.outside + self.depth).saturating_sub(g.loops.len())
    }

    /// The bounds of the loop that will be number `level` of those around the body.
    pub fn bounds(self, g: &mut Generator, level: usize) -> Bounds {
        let bounds = match g.latest_bounds.get(level).filter(|_| self.repeats_bounds).cloned() {
            Some(mut bounds) if trips(g, &bounds) * g.scope.repeats <= 10 * MAX_REPEATS => {
                bounds.lower[0].constant += g.pick(&[0, 0, 0, 0, 0, 0, 0, 0, 1, -1]);
                bounds.upper[0].constant += g.pick(&[0, 0, 0, 0, 0, 0, 0, -1, -2, 1]);
                bounds
            }
            _ => self.fresh_bounds(g, level),
        };
        // Only an argument is certain to be in scope, and valid on every input, at the next nest.
        let is_argument = |value| g.defining_op(value).is_none() && g.defining_block(value) == Some(g.body(g.entry.0));
        let is_reusable = bounds.lower.iter().chain(&bounds.upper).flat_map(Index::values).all(is_argument);
        let reusable = if is_reusable { bounds.clone() } else { constant_bounds(0, trips(g, &bounds), 1) };
        g.latest_bounds.resize(g.latest_bounds.len().max(level + 1), constant_bounds(0, 3, 1));
        g.latest_bounds[level] = reusable;
        bounds
    }

    fn trip_count(self, g: &mut Generator, level: usize, step: i64) -> i64 {
        let (fewest, most) = TRIPS[(self.outside + self.depth - 1).min(3)];
        let is_long = self.long_levels >> (level - self.outside) & 1 == 1;
        if let Some(long) = is_long.then(|| g.around_option(8, 10 * MAX_REPEATS / 4 / g.scope.repeats)).flatten() {
            return long;
        }
        if g.wants(|odds| odds.short_loop) {
            return g.pick(&[1, 1, 0, -1, -3]);
        }
        // A loop that carries arrays does much in each iteration, and so does one around a long loop.
        let is_heavy = g.odds.carried_tensor >= 50 || g.odds.vector_operand >= 50 || self.long_levels != 0;
        let most = if is_heavy {
            most.min(5)
        } else if step > 1 {
            most.min(12)
        } else {
            most
        };
        g.between(fewest.min(most - 2), most).min(MAX_REPEATS / g.scope.repeats).max(2)
    }

    fn fresh_bounds(self, g: &mut Generator, level: usize) -> Bounds {
        let step = if g.wants(|odds| odds.step) { g.pick(&[2, 2, 3, 4]) } else { 1 };
        let trips = self.trip_count(g, level, step);
        let start = if g.wants(|odds| odds.shifted_bound) { g.pick(&[1, 1, 2, 3, -1, -2, -5]) } else { 0 };
        let end = start + trips * step - g.between(0, step - 1);
        let mut bounds = constant_bounds(start, end, step);
        let (lower, upper) = (&mut bounds.lower[0], &mut bounds.upper[0]);
        if g.wants(|odds| odds.symbolic_bound) {
            *upper = symbol(g, end, start.min(end) - 3);
        }
        if g.wants(|odds| odds.symbolic_bound / 3) {
            *lower = symbol(g, start, start + 5);
        }
        if g.wants(|odds| odds.computed_bound) {
            let fits = |g: &Generator, value| {
                g.is_within(value, Interval::new(-8, trips.max(8)))
                    && g.is_small_index(value)
                    && (!self.is_affine || g.is_symbol(value))
            };
            if let Some(computed) = g.existing(|g, value| fits(g, value) && g.needs_observing(value)) {
                *upper = Index::of(computed);
            }
        }
        if let Some(outer) = g.wants(|odds| odds.triangular_bound).then(|| self.outer_variable(g)).flatten() {
            match g.below(4) {
                0 => *upper = Index::of(outer).plus(g.between(0, 2)),
                1 => *lower = Index::of(outer).plus(g.between(-1, 1)),
                2 => *upper = Index::constant(end).with(outer, -1),
                _ => (*lower, *upper) = (Index::of(outer), Index::of(outer).plus(trips * step)),
            }
        }
        if g.wants(|odds| odds.min_max_bound) {
            let limit = self.limit(g, [end + 1, start.min(end)], trips / 2);
            bounds.upper.push(limit);
        }
        if g.wants(|odds| odds.min_max_bound / 2) {
            let limit = self.limit(g, [start - 1, start + 3], -2);
            bounds.lower.push(limit);
        }
        bounds
    }

    /// The variable of an enclosing loop, if a bound may depend on it.
    fn outer_variable(self, g: &mut Generator) -> Option<ValueId> {
        let is_usable = |g: &Generator, it| g.is_small_index(it) && (!self.is_affine || g.is_dimension(it));
        g.any_variable().filter(|&variable| !g.legal_only && is_usable(g, variable))
    }

    /// Draws an extra result for a `min` or `max` bound: a symbol, or an outer induction variable plus `offset`.
    fn limit(self, g: &mut Generator, [longest, shortest]: [i64; 2], offset: i64) -> Index {
        let outer = g.chance(60).then(|| self.outer_variable(g)).flatten();
        outer.map_or_else(|| symbol(g, longest, shortest), |outer| Index::of(outer).plus(offset))
    }
}

pub(super) fn constant_bounds(lower: i64, upper: i64, step: i64) -> Bounds {
    Bounds { lower: smallvec![Index::constant(lower)], upper: smallvec![Index::constant(upper)], step }
}

/// An argument that makes its loop longest on the first input, and on the last one mostly empty or reversed.
fn symbol(g: &mut Generator, longest: i64, shortest: i64) -> Index {
    let between = g.between(longest.min(shortest), longest.max(shortest));
    let last = if g.chance(30) { longest } else { shortest };
    Index::of(g.symbol(Type::Index, [longest, between, last]))
}

/// The least value of the variable on each input, and the greatest. The second is smaller if the loop is empty.
pub(super) fn extremes(g: &Generator, bounds: &Bounds) -> Range {
    let (lower, upper) =
        (bounds.lower.iter().map(|it| g.index_range(it)), bounds.upper.iter().map(|it| g.index_range(it)));
    let mut range = per_input(|_| Interval::new(i64::MIN, i64::MAX));
    lower.for_each(|bound| range.iter_mut().zip(bound).for_each(|(it, bound)| it.low = it.low.max(bound.low)));
    upper.for_each(|bound| {
        range.iter_mut().zip(bound).for_each(|(it, bound)| it.high = it.high.min(bound.high.saturating_sub(1)))
    });
    range
}

/// The most iterations that the loop can have.
fn trips(g: &Generator, bounds: &Bounds) -> i64 {
    let range = extremes(g, bounds);
    g.running_inputs().map(|input| (range[input].high - range[input].low) / bounds.step + 1).fold(1, i64::max)
}

/// Enters the body of a loop with these bounds, and returns the range of its variable.
pub(super) fn enter(g: &mut Generator, bounds: &Bounds) -> Range {
    let range = extremes(g, bounds);
    g.scope.repeats *= trips(g, bounds);
    let runs = per_input(|input| g.scope.runs[input] && range[input].low <= range[input].high);
    // A body that never runs is built as if it ran once, so that all ranges in it are known.
    if runs.contains(&true) {
        g.scope.runs = runs;
    }
    range.map(|it| Interval::new(it.low, it.high.max(it.low)))
}

/// The bounds as values, which are computed before the whole nest where they can be.
pub(super) fn values(g: &mut Generator, bounds: &Bounds) -> [ValueId; 3] {
    use loopcheck_ir::dialect::arith::IntBinary::{MaxSI, MinSI};
    let mut side = |indices: &[Index], affine: OpKind, arith| {
        g.hoisted(indices.iter().flat_map(Index::values), |g| match indices {
            [first, second] if !g.uses_affine_arithmetic() => {
                let [first, second] = [first, second].map(|index| g.index_value(index));
                g.compute(arith, first, second)
            }
            [only] => g.index_value(only),
            _ => g.applied(affine, indices),
        })
    };
    let (lower, upper) = (side(&bounds.lower, OpKind::AffineMax, MaxSI), side(&bounds.upper, OpKind::AffineMin, MinSI));
    [lower, upper, step_value(g, bounds.step, Type::Index)]
}

/// A constant step, or an argument that is at least `step`.
pub(super) fn step_value(g: &mut Generator, step: i64, ty: Type) -> ValueId {
    match g.wants(|odds| odds.symbolic_bound / 3) {
        true => g.symbol(ty, [step, step + 1, step]),
        false => g.hoisted([].into_iter(), |g| g.number(step, ty)),
    }
}
