//! Skews the body of a loop: an op with shift s runs its iteration k at time k + s.
//!
//! Within one time step, ops with smaller shifts run first. Skewing is legal if that reverses no dependence.
//!
//! With a constant trip count, there is one loop for each phase in which the same ops are active, such as the prologue,
//! the steady state and the epilogue. Otherwise there is a single loop, and each group of ops is guarded by an
//! `affine.if`.

use loopcheck_ir::dialect::affine::AffineFor;
use loopcheck_ir::{Builder, Mapping, Module, OpId, OpKind, Point, ValueId};
use rustc_hash::FxHashMap;

use crate::bounds::Bounds;
use crate::dependence::Nest;
use crate::expr::{Atom, Expr, Exprs};
use crate::loops::{self, Values};
use crate::pass::Context;
use crate::range::Ranges;
use crate::{Analysis, Interval, Plan, Refusal};

/// The ops that share a shift, and the positions of the `iter_args` that they update.
#[derive(Debug, Default)]
pub(crate) struct Group {
    pub ops: Vec<OpId>,
    pub carried: Vec<usize>,
}

/// The loops that replace a skewed loop, and the groups that run in each.
#[derive(Debug)]
pub(crate) struct Schedule {
    target: AffineFor,
    /// For each group, its shift multiplied by the loop's step. The list is increasing.
    lags: Vec<i64>,
    /// The bounds of each new loop, with the groups that are active in it.
    phases: Vec<(Bounds, Vec<usize>)>,
    /// The original bounds, if each group must be guarded by a test against them.
    guard_bounds: Option<Bounds>,
}

#[derive(Debug)]
pub struct Skewing {
    schedule: Schedule,
    groups: Vec<Group>,
}

/// Checks skewing the body of `target`. Op k gets `shifts[k]`, or the last shift if the list is too short. Ops that are
/// connected by SSA values or `iter_args` all get the largest of their shifts.
///
/// ```
/// # use loopcheck_transforms::{Analysis, Plan, affine::skew, loops};
/// let mut module = loopcheck_ir::parse(
///     "func.func @f(%A: memref<8xf32>, %B: memref<8xf32>, %x: f32) {
///        affine.for %i = 0 to 8 {
///          affine.store %x, %A[%i] : memref<8xf32>
///          affine.store %x, %B[%i] : memref<8xf32>
///        }
///        return
///      }",
/// )?;
/// let target = loops::all(&module, module.root())[0];
/// skew::check(&module, &Analysis::new(&module), target, &[0, 2]).unwrap().apply(&mut module);
/// assert_eq!(loops::all(&module, module.root()).len(), 3, "prologue, steady state and epilogue");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(module: &Module, analysis: &Analysis, target: AffineFor, shifts: &[u16]) -> Result<Skewing, Refusal> {
    let statements = loops::statements(module, module.body(target.0));
    let position_of: FxHashMap<OpId, usize> = statements.iter().copied().zip(0..).collect();
    let statement_of =
        |op: OpId| std::iter::once(op).chain(module.ancestors(op)).find_map(|op| position_of.get(&op).copied());
    let shifts = effective_shifts(module, target, &statements, statement_of, shifts);
    let mut distinct = shifts.clone();
    distinct.sort_unstable();
    distinct.dedup();
    if distinct.len() < 2 {
        return Err(Refusal::unsuitable(
            module,
            target.0,
            "would shift all its ops equally, since ops that share a value move together",
        ));
    }
    let mut groups: Vec<Group> = distinct.iter().map(|_| Group::default()).collect();
    for (node, shift) in shifts.iter().enumerate() {
        let group = &mut groups[distinct.partition_point(|other| other < shift)];
        match statements.get(node) {
            Some(&op) => group.ops.push(op),
            None => group.carried.push(node - statements.len()),
        }
    }
    let schedule =
        Schedule::new(module, target, &distinct.iter().map(|shift| shift - distinct[0]).collect::<Vec<_>>())?;
    let step = target.step(module);
    Nest::new(module, analysis, target).each_pair(|pair| {
        let [from, to] =
            [pair.from(), pair.to()].map(|access| statement_of(access.op).map_or(0, |position| shifts[position]));
        // A dependence is reversed if its source is delayed, relative to its sink, by at least its distance.
        pair.forbid(&[Interval::new(i64::from(!pair.is_forward()), if from > to { (from - to) * step } else { -1 })])
    })?;
    Ok(Skewing { schedule, groups })
}

/// Returns the shift of each statement and then of each `iter_arg`. Each connected component of the def-use graph gets
/// the largest shift that was requested for one of its ops.
fn effective_shifts(
    module: &Module,
    target: AffineFor,
    statements: &[OpId],
    statement_of: impl Fn(OpId) -> Option<usize>,
    given: &[u16],
) -> Vec<i64> {
    let defined = statements.iter().map(|&op| module.results(op)).chain(target.iter_args(module).chunks(1));
    let mut neighbours = vec![Vec::new(); statements.len() + module.results(target.0).len()];
    for (node, values) in defined.enumerate() {
        for (user, operand) in values.iter().flat_map(|&value| module.uses(value)) {
            let other = statement_of(user).unwrap_or(statements.len() + operand);
            neighbours[node].push(other);
            neighbours[other].push(node);
        }
    }
    let requested = |node: usize| {
        given.get(node).or(given.last()).filter(|_| node < statements.len()).map_or(0, |&shift| i64::from(shift))
    };
    let mut order: Vec<usize> = (0..neighbours.len()).collect();
    order.sort_by_key(|&node| std::cmp::Reverse(requested(node)));
    let mut shifts = vec![None; neighbours.len()];
    for start in order {
        let mut pending = vec![start];
        while let Some(node) = pending.pop() {
            if shifts[node].is_none() {
                shifts[node] = Some(requested(start));
                pending.extend(&neighbours[node]);
            }
        }
    }
    shifts.into_iter().flatten().collect()
}

impl Schedule {
    /// `shifts` must be increasing and start at 0.
    pub fn new(module: &Module, target: AffineFor, shifts: &[i64]) -> Result<Self, Refusal> {
        let bounds = Bounds::of(module, target)?;
        let step = bounds.step;
        let overshoot = (shifts[shifts.len() - 1] + 1).checked_mul(step);
        if !overshoot.is_some_and(|overshoot| Ranges::new(module).can_add_to_iv(&bounds, overshoot)) {
            return Err(Refusal::Overflow);
        }
        loops::require_growth_within_limit(module, target, 2 * shifts.len() as i64)?;
        let lags: Vec<i64> = shifts.iter().map(|shift| shift * step).collect();
        let trips = match bounds.trip_count() {
            Some(0) => return Err(Refusal::TooFewIterations { trips: 0, needed: 1 }),
            Some(trips) => trips,
            None => {
                let upper = bounds.upper.iter().map(|upper| upper.clone().plus(lags[lags.len() - 1]));
                let whole = Bounds { upper: upper.collect::<Result<_, _>>()?, ..bounds.clone() };
                // `emit_guarded` computes these expressions and cannot fail, so they are checked for overflow here.
                bounds.lower.iter().try_for_each(|lower| lower.times(-1)?.plus(-lags[lags.len() - 1]).map(drop))?;
                bounds.upper.iter().try_for_each(|upper| upper.clone().plus(-1).map(drop))?;
                return Ok(Self {
                    target,
                    phases: vec![(whole, (0..lags.len()).collect())],
                    lags,
                    guard_bounds: Some(bounds),
                });
            }
        };
        let ends = shifts.iter().map(|shift| shift.checked_add(trips).ok_or(Refusal::Overflow));
        let mut times = ends.chain(shifts.iter().copied().map(Ok)).collect::<Result<Vec<_>, _>>()?;
        times.sort_unstable();
        times.dedup();
        let index_at = |time: i64| bounds.lower[0].clone().add_scaled(&time.into(), step);
        let mut phases = Vec::new();
        for phase in times.windows(2) {
            let active: Vec<_> =
                (0..shifts.len()).filter(|&group| (0..trips).contains(&(phase[0] - shifts[group]))).collect();
            if !active.is_empty() {
                phases.push((Bounds::between(index_at(phase[0])?, index_at(phase[1])?, step), active));
            }
        }
        Ok(Self { target, lags, phases, guard_bounds: None })
    }

    /// Replaces the loop. `groups` has one entry for each shift.
    pub fn emit(self, module: &mut Module, groups: &[Group]) {
        let target = self.target;
        if let Some(bounds) = &self.guard_bounds
            && !self.phases[0].0.exprs().chain(&spans(bounds)).all(|expr| Ranges::new(module).is_safe(expr))
        {
            loops::guard_loop(module, target, std::slice::from_ref(bounds));
        }
        let mut carried = Values::from_slice(target.inits(module));
        let mut built = Vec::new();
        for (bounds, active) in &self.phases {
            let mut builder = Builder::before(module, target.0);
            let phase = bounds.build(&mut builder, &carried);
            builder.point = Point::End(builder.body(phase.0));
            let (time, mut inside) = (phase.iv(&builder), Values::from_slice(phase.iter_args(&builder)));
            for &group in active {
                inside = self.emit_guarded(&mut builder, &groups[group], time, self.lags[group], inside);
            }
            builder.simple(OpKind::AffineYield, &inside);
            carried = Values::from_slice(module.results(phase.0));
            built.push(phase);
        }
        module.replace_op(target.0, &carried);
        built.into_iter().for_each(|phase| loops::promote_if_single(module, phase));
    }

    fn emit_guarded(&self, builder: &mut Builder, group: &Group, time: ValueId, lag: i64, carried: Values) -> Values {
        let Some(bounds) = &self.guard_bounds else { return self.emit_group(builder, group, time, lag, carried) };
        let started = bounds.lower.iter().filter(|_| lag > 0).filter_map(|lower| lower.times(-1).ok()?.plus(-lag).ok());
        let unfinished = bounds
            .upper
            .iter()
            .filter(|_| Some(&lag) != self.lags.last())
            .filter_map(|upper| upper.clone().plus(lag - 1).ok());
        let conditions = started
            .map(|rest| rest.with_new_term(Atom::Value(time), 1))
            .chain(unfinished.map(|rest| rest.with_new_term(Atom::Value(time), -1)));
        let branch = loops::build_if(builder, &conditions.collect::<Exprs>(), &carried, !carried.is_empty());
        if let Some(otherwise) = builder.entry_block(branch, 1) {
            builder.at_end(otherwise).simple(OpKind::AffineYield, &carried);
        }
        let then = builder.body(branch);
        let updated = self.emit_group(&mut builder.at_end(then), group, time, lag, carried);
        builder.at_end(then).simple(OpKind::AffineYield, &updated);
        Values::from_slice(builder.results(branch))
    }

    fn emit_group(&self, builder: &mut Builder, group: &Group, time: ValueId, lag: i64, mut carried: Values) -> Values {
        let (mut mapping, point) = (Mapping::default(), builder.point);
        let index = Expr::offset(time, -lag).materialize(builder);
        mapping.insert(self.target.iv(builder), index);
        mapping.insert_all(self.target.iter_args(builder), &carried);
        for &op in &group.ops {
            builder.clone_op(op, point, &mut mapping);
        }
        let yielded = builder.operands(loops::terminator(builder, self.target));
        group.carried.iter().for_each(|&position| carried[position] = mapping.get(yielded[position]));
        carried
    }
}

/// Returns the difference between each upper and each lower bound. The expressions in the groups' guards stay within
/// these.
fn spans(bounds: &Bounds) -> Exprs {
    bounds.lower.iter().flat_map(|lower| bounds.upper.iter().filter_map(|upper| upper.minus(lower).ok())).collect()
}

impl Plan for Skewing {
    fn apply(self, module: &mut Module) {
        self.schedule.emit(module, &self.groups);
    }
}

pub(crate) fn run(context: &mut Context) {
    let shifts: Vec<u16> = context.step.list("shifts").into_iter().map(|shift| shift as u16).collect();
    context.on_loops(loops::innermost, |module, analysis, target| check(module, analysis, target, &shifts));
}
