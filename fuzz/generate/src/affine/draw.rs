//! Draws the loops and branches of a plan. `access.rs` draws what they touch, `values.rs` what they compute.

use loopcheck_ir::{AffineOp, OpKind, Type};
use smallvec::smallvec;

use super::plan::{Access, Block, Bounds, Condition, Expression, Index, Interval, Plan, Statement, Symbol, Variable};
use super::profiles::{Odds, Shape};
use crate::Choices;

const ELEMENTS: [Type; 6] = [Type::I32, Type::I64, Type::Index, Type::F32, Type::F64, Type::I8];

/// The least and greatest trip count of a loop, by the depth of its nest. Most counts in these ranges are not multiples
/// of the usual tile sizes and unroll factors.
const TRIPS: [(i64, i64); 4] = [(5, 40), (4, 12), (3, 6), (2, 4)];

const MAX_SYMBOLS: usize = 3;

pub(super) struct Planner<'c, 'b> {
    pub choices: &'c mut Choices<'b>,
    pub odds: Odds,
    pub plan: Plan,
    /// The range of each enclosing induction variable.
    pub loops: Vec<Interval>,
    /// For each value in scope, whether expressions may use it. The accumulator of a plain reduction may not be used.
    pub scope: Vec<bool>,
    pub nest: Nest,
    /// The buffers that the previous nest wrote.
    pub produced: Vec<usize>,
    /// For each depth, the bounds of the most recent loop at that depth.
    latest_bounds: Vec<Bounds>,
}

/// What is known about the nest that is being drawn.
#[derive(Default)]
pub(super) struct Nest {
    depth: usize,
    repeats_bounds: bool,
    /// Whether the outermost loop is an `affine.parallel`.
    is_parallel: bool,
    pub has_successor: bool,
    /// Each store so far, with the number of loops around it.
    pub stores: Vec<(Access, usize)>,
    /// A bit mask of the buffers that the nest reads and should not write.
    pub read_only: u32,
}

pub(super) fn plan(choices: &mut Choices, profile: &Shape) -> Plan {
    let plan = Plan {
        element: ELEMENTS[choices.weighted(&profile.elements)],
        tile_sizes: profile.tile_sizes,
        buffers: Vec::with_capacity(8),
        symbols: Vec::new(),
        scalars: 1 + choices.below(2),
        hoists_constants: choices.chance(profile.odds.hoisted_constants),
        body: Vec::new(),
    };
    let nests = 1 + choices.weighted(&profile.nests);
    let mut planner = Planner {
        choices,
        odds: profile.odds,
        scope: vec![true; plan.scalars],
        plan,
        loops: Vec::with_capacity(4),
        nest: Nest::default(),
        produced: Vec::new(),
        latest_bounds: Vec::new(),
    };
    let mut body = Vec::with_capacity(nests);
    for position in 0..nests {
        let repeats_bounds = position > 0 && planner.choices.chance(profile.odds.same_bounds);
        let depth = if repeats_bounds { planner.nest.depth } else { 1 + planner.choices.weighted(&profile.depths) };
        planner.produced = planner.nest.stores.iter().map(|(access, _)| access.buffer).collect();
        if planner.choices.chance(profile.odds.between_nests) {
            planner.between_nests(&mut body);
        }
        planner.nest = Nest { depth, repeats_bounds, has_successor: position + 1 < nests, ..Nest::default() };
        planner.nest.is_parallel = planner.choices.chance(profile.odds.parallel_loop);
        planner.odds = if planner.nest.is_parallel { profile.odds.without_dependences() } else { profile.odds };
        planner.for_loop(&[], &mut body);
    }
    if planner.scope.len() == planner.plan.scalars && planner.choices.chance(profile.odds.enclosing_loop) {
        let (trips, steps) = (planner.choices.between(1, 3), Block { statements: body, yields: Vec::new() });
        body = vec![Statement::Repeat { kind: OpKind::AffineFor, trips, body: steps }];
    }
    Plan { body, ..planner.plan }
}

impl Planner<'_, '_> {
    pub fn interval(&self, index: &Index) -> Interval {
        index.interval(|variable| match variable {
            Variable::Loop(depth) => self.loops[usize::from(depth)],
            Variable::Symbol(position) => self.plan.symbols[usize::from(position)].range,
        })
    }

    /// One of the enclosing induction variables.
    pub fn any_loop(&mut self) -> Variable {
        Variable::Loop(self.choices.below(self.loops.len()) as u8)
    }

    /// An expression of one symbol that equals `longest` on the input where loops run longest. The symbol is a new one
    /// with this `range`, or an existing one plus an offset.
    pub fn symbol(&mut self, range: Interval, longest: i64) -> Index {
        let symbols = &mut self.plan.symbols;
        let alike = symbols.iter().rposition(|old| (old.longest == old.range.high) == (longest == range.high));
        let position = match alike {
            Some(old) if symbols.len() >= MAX_SYMBOLS || self.choices.chance(35) => old,
            _ => {
                symbols.push(Symbol { range, longest });
                symbols.len() - 1
            }
        };
        Index::of(Variable::Symbol(position as u8)).plus(longest - symbols[position].longest)
    }

    fn bounds(&mut self) -> Bounds {
        let Some(earlier) = self.latest_bounds.get(self.loops.len()).filter(|_| self.nest.repeats_bounds) else {
            return self.fresh_bounds();
        };
        let mut bounds = earlier.clone();
        bounds.lower[0].constant += self.choices.pick(&[0, 0, 0, 0, 0, 0, 1, -1]);
        bounds.upper[0].constant += self.choices.pick(&[0, 0, 0, 0, 0, -1, -2, 1]);
        bounds
    }

    fn fresh_bounds(&mut self) -> Bounds {
        let odds = self.odds;
        let (fewest, most) = TRIPS[self.nest.depth - 1];
        let step = if self.choices.chance(odds.step) { self.choices.pick(&[2, 2, 3, 4]) } else { 1 };
        let trips = match self.choices.chance(odds.short_loop) {
            true => self.choices.pick(&[1, 1, 0, -1, -3]),
            false => self.choices.between(fewest, if step > 1 { most.min(12) } else { most }),
        };
        let start =
            if self.choices.chance(odds.shifted_bound) { self.choices.pick(&[1, 1, 2, 3, -1, -2, -5]) } else { 0 };
        let end = start + trips * step - self.choices.between(0, step - 1);
        let (mut lower, mut upper) = (Index::constant(start), Index::constant(end));
        if self.choices.chance(odds.symbolic_bound) {
            upper = self.symbol(Interval { low: start.min(end) - 3, high: end }, end);
        }
        if self.choices.chance(odds.symbolic_bound / 3) {
            lower = self.symbol(Interval { low: start, high: start + 5 }, start);
        }
        if !self.loops.is_empty() && self.choices.chance(odds.triangular_bound) {
            let outer = Index::of(self.any_loop());
            match self.choices.below(4) {
                0 => upper = outer.plus(self.choices.between(0, 2)),
                1 => lower = outer.plus(self.choices.between(-1, 1)),
                2 => upper = Index::constant(end).with(outer.terms[0].0, -1),
                _ => (lower, upper) = (outer.clone(), outer.plus(trips * step)),
            }
        }
        let mut bounds = Bounds { lower: smallvec![lower], upper: smallvec![upper], step };
        if self.choices.chance(odds.min_max_bound) {
            let limit = self.variable_limit(Interval { low: start.min(end), high: end + 1 }, end + 1, trips / 2);
            bounds.upper.push(limit);
        }
        if self.choices.chance(odds.min_max_bound / 2) {
            let limit = self.variable_limit(Interval { low: start - 1, high: start + 3 }, start - 1, -2);
            bounds.lower.push(limit);
        }
        bounds
    }

    /// Draws an extra result for a `min` or `max` bound: a symbol, or an outer induction variable plus `offset`.
    fn variable_limit(&mut self, range: Interval, longest: i64, offset: i64) -> Index {
        if self.loops.is_empty() || self.choices.chance(40) {
            return self.symbol(range, longest);
        }
        Index::of(self.any_loop()).plus(offset)
    }

    /// Draws a loop with the rest of the nest inside it. The values in scope at `carried` are the initial values of its
    /// `iter_args`.
    fn for_loop(&mut self, carried: &[usize], into: &mut Vec<Statement>) {
        let bounds = self.bounds();
        let low = bounds.lower.iter().map(|index| self.interval(index).low).fold(i64::MIN, i64::max);
        let high = bounds.upper.iter().map(|index| self.interval(index).high - 1).fold(i64::MAX, i64::min);
        self.latest_bounds.resize(self.latest_bounds.len().max(self.loops.len() + 1), bounds.clone());
        self.latest_bounds[self.loops.len()] = bounds.clone();

        if self.nest.is_parallel && self.loops.is_empty() {
            return self.parallel_loop(bounds, Interval { low, high: high.max(low) }, into);
        }
        let mut inits: Vec<_> = carried.iter().map(|&value| Expression::Value(value)).collect();
        if inits.is_empty() && self.choices.chance(self.odds.iter_args) {
            inits = (0..self.choices.pick(&[1, 1, 1, 2, 2, 3])).map(|_| self.initial_value()).collect();
        }
        let is_recurrence = !inits.is_empty() && self.choices.chance(self.odds.recurrence);
        let outside = self.scope.len();
        self.scope.resize(outside + inits.len(), is_recurrence);
        self.loops.push(Interval { low, high: high.max(low) });
        let own: Vec<usize> = (outside..self.scope.len()).collect();
        let body = match self.loops.len() < self.nest.depth {
            true => self.outer_body(&own, is_recurrence),
            false => self.innermost_body(&own, is_recurrence),
        };
        self.loops.pop();
        self.scope.truncate(outside);
        self.scope.resize(outside + inits.len(), true);
        into.push(Statement::For { bounds: Box::new(bounds), inits, body });
    }

    fn parallel_loop(&mut self, bounds: Bounds, range: Interval, into: &mut Vec<Statement>) {
        let outside = self.scope.len();
        self.loops.push(range);
        let mut body = if self.nest.depth > 1 { self.outer_body(&[], false) } else { self.innermost_body(&[], false) };
        // Only integers are summed. Upstream cannot reduce `index`, and a sum of floats would depend on the order.
        if matches!(self.plan.element, Type::Int(_)) {
            body.yields = (0..self.choices.pick(&[0, 0, 1, 2])).map(|_| self.load()).collect();
        }
        self.loops.pop();
        self.scope.truncate(outside);
        self.scope.resize(outside + body.yields.len(), true);
        into.push(Statement::Parallel { bounds: Box::new(bounds), body });
    }

    /// Draws a load or a store between two nests, on a buffer that the first of them wrote.
    fn between_nests(&mut self, into: &mut Vec<Statement>) {
        let Some(cell) = self.produced_element().map(Box::new) else { return };
        match self.choices.below(4) {
            0 => into.push(Statement::Print(Expression::Load(cell))),
            1 => into.push(Statement::Store(cell, self.value_in_scope())),
            _ => {
                into.push(Statement::Let(Expression::Load(cell)));
                self.scope.push(true);
            }
        }
    }

    fn outer_body(&mut self, own: &[usize], is_recurrence: bool) -> Block {
        let mut statements = Vec::new();
        if self.choices.chance(self.odds.imperfect) {
            self.statement(&mut statements);
        }
        let forwards_iter_args = !own.is_empty() && self.choices.chance(65);
        let first_result = self.scope.len();
        self.for_loop(if forwards_iter_args { own } else { &[] }, &mut statements);
        let results = first_result..self.scope.len();
        if !forwards_iter_args {
            // Each result is stored, because a wrong value in an unused result would not be observable.
            statements.extend(results.clone().map(|result| self.store(Some(result))));
        }
        if self.choices.chance(self.odds.imperfect) {
            self.statement(&mut statements);
        }
        if self.loops.len() + 1 == self.nest.depth && self.choices.chance(self.odds.imperfect / 2) {
            self.for_loop(&[], &mut statements);
        }
        let yields = match forwards_iter_args {
            // The nest looks perfect, but the outer loop drops the first inner result and yields the others at shifted
            // positions.
            true if is_recurrence && self.choices.chance(30) => {
                results.skip(1).chain([0]).map(Expression::Value).collect()
            }
            true => results.map(Expression::Value).collect(),
            false => self.next_values(own, is_recurrence),
        };
        Block { statements, yields }
    }

    fn innermost_body(&mut self, own: &[usize], is_recurrence: bool) -> Block {
        let mut statements = Vec::new();
        let count = usize::from(own.is_empty()) + (0..2).filter(|_| self.choices.chance(self.odds.longer_body)).count();
        for _ in 0..count {
            self.statement(&mut statements);
        }
        Block { statements, yields: self.next_values(own, is_recurrence) }
    }

    /// Draws a store, sometimes followed by a print or by a short loop that updates the same element.
    fn plain_statement(&mut self, into: &mut Vec<Statement>) {
        let store = self.store(None);
        let follower = match &store {
            Statement::Store(cell, _) if self.choices.chance(self.odds.scf_loop) => {
                let operand = self.value_in_scope();
                let statements = vec![Statement::Store(cell.clone(), self.updated(cell, operand))];
                let body = Block { statements, yields: Vec::new() };
                Some(Statement::Repeat { kind: OpKind::ScfFor, trips: self.choices.between(0, 3), body })
            }
            _ => self.choices.chance(self.odds.print).then(|| Statement::Print(self.load())),
        };
        into.push(store);
        into.extend(follower);
    }

    fn condition(&mut self, into: &mut Vec<Statement>) -> Condition {
        if self.choices.chance(self.odds.scf_condition) {
            // The load gives the branches a value of the loop body to use, while the condition itself may be
            // loop-invariant.
            let operands = [self.value_in_scope(), self.operand()];
            into.push(Statement::Let(self.load()));
            self.scope.push(true);
            return Condition::Less(Box::new(operands));
        }
        let is_equality = self.choices.chance(20);
        let count = if is_equality { 1 } else { self.choices.pick(&[1, 1, 2]) };
        Condition::Set { constraints: (0..count).map(|_| self.constraint(is_equality)).collect(), is_equality }
    }

    fn statement(&mut self, into: &mut Vec<Statement>) {
        if !self.choices.chance(self.odds.condition) {
            return self.plain_statement(into);
        }
        let condition = self.condition(into);
        let has_result = self.choices.chance(25);
        let has_else = has_result || self.choices.chance(45);
        let mut branch = || match has_result {
            true => Block { statements: Vec::new(), yields: vec![self.operand()] },
            false => Block { statements: vec![self.store(None)], yields: Vec::new() },
        };
        let (then, otherwise) = (branch(), has_else.then(branch));
        into.push(Statement::If { condition, then, otherwise });
        if has_result {
            self.scope.push(true);
            into.push(self.store(Some(self.scope.len() - 1)));
        }
    }

    /// Draws a constraint that holds in some iterations and not in others, so that both branches run.
    fn constraint(&mut self, is_equality: bool) -> Index {
        let mut index = Index::default().with(self.any_loop(), self.choices.pick(&[1, 1, -1, 2]));
        if is_equality && self.choices.chance(60) {
            return Index { divided: Some((AffineOp::Mod, self.choices.between(2, 3))), ..Index::of(self.any_loop()) };
        }
        if self.choices.chance(40) {
            index = index.with(self.any_loop(), self.choices.pick(&[-1, 1]));
        }
        if !self.plan.symbols.is_empty() && self.choices.chance(25) {
            index = index.with(Variable::Symbol(self.choices.below(self.plan.symbols.len()) as u8), 1);
        }
        let range = self.interval(&index);
        index.plus(-(range.low + range.high) / 2 + self.choices.between(0, 1))
    }
}
