//! Draws the loops and branches of a plan. `access.rs` draws what they touch, `values.rs` what they compute.

use loopcheck_ir::{AffineOp, OpKind, Type};
use smallvec::smallvec;

use super::plan::{Access, Block, Bounds, Condition, Expression, Index, Interval, Plan, Statement, Symbol, Variable};
use super::profiles::{Odds, Shape};
use crate::generate::Choices;

const ELEMENTS: [Type; 6] = [Type::I32, Type::I64, Type::Index, Type::F32, Type::F64, Type::I8];

/// The trips of one loop, by the depth of its nest. Most do not divide by the usual tile sizes and factors.
const TRIPS: [(i64, i64); 4] = [(5, 40), (4, 12), (3, 6), (2, 4)];

const MAX_SYMBOLS: usize = 3;

pub(super) struct Drawer<'c, 'b> {
    pub choices: &'c mut Choices<'b>,
    pub odds: Odds,
    pub plan: Plan,
    /// The range of each enclosing induction variable.
    pub loops: Vec<Interval>,
    /// For each value in scope, whether a body may read it. A plain reduction's accumulator is not read.
    pub scope: Vec<bool>,
    pub nest: Nest,
    /// The buffers that the nest before this one wrote.
    pub produced: Vec<usize>,
    /// Per depth, the bounds of the latest loop there.
    latest_bounds: Vec<Bounds>,
}

/// What is known about the nest that is being drawn.
#[derive(Default)]
pub(super) struct Nest {
    depth: usize,
    repeats_bounds: bool,
    /// Its outermost loop is an `affine.parallel`.
    is_parallel: bool,
    pub has_successor: bool,
    /// Each store so far, with the number of loops around it.
    pub stores: Vec<(Access, usize)>,
    /// One bit per buffer that the nest reads and is not meant to write.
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
    let mut drawer = Drawer {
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
        let repeats_bounds = position > 0 && drawer.choices.chance(profile.odds.same_bounds);
        let depth = if repeats_bounds { drawer.nest.depth } else { 1 + drawer.choices.weighted(&profile.depths) };
        drawer.produced = drawer.nest.stores.iter().map(|(access, _)| access.buffer).collect();
        if drawer.choices.chance(profile.odds.interlude) {
            drawer.interlude(&mut body);
        }
        drawer.nest = Nest { depth, repeats_bounds, has_successor: position + 1 < nests, ..Nest::default() };
        drawer.nest.is_parallel = drawer.choices.chance(profile.odds.parallel_loop);
        drawer.odds = if drawer.nest.is_parallel { profile.odds.without_dependences() } else { profile.odds };
        drawer.for_loop(&[], &mut body);
    }
    if drawer.scope.len() == drawer.plan.scalars && drawer.choices.chance(profile.odds.time_loop) {
        let (trips, steps) = (drawer.choices.between(1, 3), Block { statements: body, yields: Vec::new() });
        body = vec![Statement::Repeat { kind: OpKind::AffineFor, trips, body: steps }];
    }
    Plan { body, ..drawer.plan }
}

impl Drawer<'_, '_> {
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

    /// An argument that can stand where `busiest` would: a new one with this range, or a fitting old one.
    pub fn symbol(&mut self, range: Interval, busiest: i64) -> Index {
        let symbols = &mut self.plan.symbols;
        let alike = symbols.iter().rposition(|old| (old.busiest == old.range.high) == (busiest == range.high));
        let position = match alike {
            Some(old) if symbols.len() >= MAX_SYMBOLS || self.choices.chance(35) => old,
            _ => {
                symbols.push(Symbol { range, busiest });
                symbols.len() - 1
            }
        };
        Index::of(Variable::Symbol(position as u8)).plus(busiest - symbols[position].busiest)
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
            let limit = self.moving_limit(Interval { low: start.min(end), high: end + 1 }, end + 1, trips / 2);
            bounds.upper.push(limit);
        }
        if self.choices.chance(odds.min_max_bound / 2) {
            let limit = self.moving_limit(Interval { low: start - 1, high: start + 3 }, start - 1, -2);
            bounds.lower.push(limit);
        }
        bounds
    }

    /// A further result for a `min` or `max` bound: a symbol, or an outer variable `offset` away.
    fn moving_limit(&mut self, range: Interval, busiest: i64, offset: i64) -> Index {
        if self.loops.is_empty() || self.choices.chance(40) {
            return self.symbol(range, busiest);
        }
        Index::of(self.any_loop()).plus(offset)
    }

    /// Draws a loop with the rest of the nest inside it. It threads the values at `carried` through as `iter_args`.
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
        // Upstream reduces no `index`, and a sum of floats would depend on the order.
        if matches!(self.plan.element, Type::Int(_)) {
            body.yields = (0..self.choices.pick(&[0, 0, 1, 2])).map(|_| self.load()).collect();
        }
        self.loops.pop();
        self.scope.truncate(outside);
        self.scope.resize(outside + body.yields.len(), true);
        into.push(Statement::Parallel { bounds: Box::new(bounds), body });
    }

    /// Between two nests, reads or changes a cell that the first wrote.
    fn interlude(&mut self, into: &mut Vec<Statement>) {
        let Some(cell) = self.produced_cell().map(Box::new) else { return };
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
        let threads_through = !own.is_empty() && self.choices.chance(65);
        let first_result = self.scope.len();
        self.for_loop(if threads_through { own } else { &[] }, &mut statements);
        let results = first_result..self.scope.len();
        if !threads_through {
            // A result that nothing stores could be wrong unseen.
            statements.extend(results.clone().map(|result| self.store(Some(result))));
        }
        if self.choices.chance(self.odds.imperfect) {
            self.statement(&mut statements);
        }
        if self.loops.len() + 1 == self.nest.depth && self.choices.chance(self.odds.imperfect / 2) {
            self.for_loop(&[], &mut statements);
        }
        let yields = match threads_through {
            // It looks like a band, but the inner results come out in other places, and the first not at all.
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

    /// A store, at times followed by a print or by a short loop that updates the same cell.
    fn plain_statement(&mut self, into: &mut Vec<Statement>) {
        let store = self.store(None);
        let sequel = match &store {
            Statement::Store(cell, _) if self.choices.chance(self.odds.scf_loop) => {
                let operand = self.value_in_scope();
                let statements = vec![Statement::Store(cell.clone(), self.updated(cell, operand))];
                let body = Block { statements, yields: Vec::new() };
                Some(Statement::Repeat { kind: OpKind::ScfFor, trips: self.choices.between(0, 3), body })
            }
            _ => self.choices.chance(self.odds.print).then(|| Statement::Print(self.load())),
        };
        into.push(store);
        into.extend(sequel);
    }

    fn condition(&mut self, into: &mut Vec<Statement>) -> Condition {
        if self.choices.chance(self.odds.scf_condition) {
            // A value of the loop's body for the branches to capture, under a condition that may not need the loop.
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

    /// An expression whose zero lies among the iterations, so that both branches run.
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
