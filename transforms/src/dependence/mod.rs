//! Dependence analysis: finds the accesses in a loop that may touch the same cell, and how many iterations apart.
//!
//! A *distance* is the value of an induction variable at the later access minus its value at the earlier one. Every
//! legality check asks whether two accesses may conflict with each distance in a given interval. Most queries are
//! settled because the buffers are distinct or the subscripts differ by a constant. The rest go to an integer solver.
//!
//! The analysis is conservative: when it cannot decide, it reports a dependence. It knows nothing about subscripts that
//! are loaded from memory, or about conditions other than those of `affine.if`.

mod encode;
mod order;
mod solver;

use std::cell::OnceCell;

use loopcheck_ir::dialect::affine::AffineFor;
use loopcheck_ir::{Module, OpId, OpKind, ValueId};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

pub(crate) use order::{require_blockable, require_parallel, require_permutable};
use solver::Prepared;

use crate::analysis::{Access, Buffer, Span};
use crate::expr::Atom;
use crate::loops::{self, Band};
use crate::{Analysis, Interval, Refusal, Site};

pub(crate) type Distances = SmallVec<[Interval; 4]>;

/// The most pairs of a write and another access that are examined in one loop.
const PAIR_LIMIT: usize = 1 << 20;

/// Two accesses that may touch the same cell, at least one of them a write, or a value that `iter_args` carry.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Dependence {
    /// The op that runs first.
    pub from: OpId,
    pub to: OpId,
    /// The distance in each `affine.for` around both ops, from the analysed loop inward up to the first loop of another
    /// kind. The first non-zero distance is positive, and its loop carries the dependence. The signs form the direction
    /// vector.
    pub distances: Vec<Interval>,
}

/// Returns the dependences within one execution of `root`, one for each pair of ops and each loop that may carry it.
///
/// ```
/// # use loopcheck_transforms::{Analysis, Interval, dependence::dependences, loops};
/// let module = loopcheck_ir::parse(
///     "func.func @f(%A: memref<9x9xf32>) {
///        affine.for %i = 1 to 8 {
///          affine.for %j = 0 to 8 {
///            %x = affine.load %A[%i - 1, %j + 1] : memref<9x9xf32>
///            affine.store %x, %A[%i, %j] : memref<9x9xf32>
///          }
///        }
///        return
///      }",
/// )?;
/// let root = loops::outermost(&module, module.root())[0];
/// let found = dependences(&module, &Analysis::new(&module), root).unwrap();
/// assert_eq!(found.len(), 1);
/// assert_eq!(found[0].distances, [Interval::new(1, 1), Interval::new(-1, -1)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn dependences(module: &Module, analysis: &Analysis, root: AffineFor) -> Result<Vec<Dependence>, Refusal> {
    let mut found = Vec::new();
    Nest::new(module, analysis, root).each_pair(|pair| {
        let depth = pair.loops().len();
        let mut around = module.ancestors(pair.from().op).take_while(|&op| op != root.0);
        let repeated = around.any(|op| is_other_loop(module, op) && module.contains(op, pair.to().op));
        for carrier in 0..depth + usize::from(repeated || pair.is_forward()) {
            let mut distances = carried_by(carrier, depth);
            if pair.may_have(&distances) {
                (carrier..depth).for_each(|level| pair.narrow(&mut distances, level));
                found.push(Dependence { from: pair.from().op, to: pair.to().op, distances: distances.to_vec() });
            }
        }
        Ok(())
    })?;
    for carrier in loops::all(module, root.0).into_iter().filter(|carrier| !module.results(carrier.0).is_empty()) {
        let end = loops::terminator(module, carrier);
        let step = Interval::new(carrier.step(module), carrier.step(module));
        let distance = |around| if around == carrier { step } else { Interval::ZERO };
        let distances: Vec<_> = loops_around(module, root, end).into_iter().map(distance).collect();
        let users = carrier.iter_args(module).iter().flat_map(|&argument| module.uses(argument));
        found.extend(users.map(|(user, _)| Dependence { from: end, to: user, distances: distances.clone() }));
    }
    Ok(found)
}

/// Returns the distances, in a nest of `depth` loops, that cover every dependence carried by the loop at `level`.
pub(crate) fn carried_by(level: usize, depth: usize) -> Distances {
    let at = |position: usize| match position.cmp(&level) {
        std::cmp::Ordering::Less => Interval::ZERO,
        std::cmp::Ordering::Equal => Interval::POSITIVE,
        std::cmp::Ordering::Greater => Interval::ANY,
    };
    (0..depth).map(at).collect()
}

/// Whether `value` may change during one execution of `root`.
fn varies(module: &Module, root: OpId, value: ValueId) -> bool {
    !loops::pure_slice(module, root, value, &|_| false, &mut Vec::new())
}

/// Whether `op` may run its regions repeatedly without being an `affine.for`, so that no distance is computed for it.
fn is_other_loop(module: &Module, op: OpId) -> bool {
    !matches!(module.kind(op), OpKind::AffineFor | OpKind::AffineIf | OpKind::ScfIf)
}

/// Returns the `affine.for` loops around `op`, from `root` inward up to the first loop of another kind.
fn loops_around(module: &Module, root: AffineFor, op: OpId) -> Band {
    let mut loops = Band::new();
    for around in module.ancestors(op).take_while(|&around| around != root.0) {
        loops.extend(AffineFor::of(module, around));
        if is_other_loop(module, around) {
            loops.clear();
        }
    }
    loops.push(root);
    loops.reverse();
    loops
}

/// The accesses in one loop nest.
pub(crate) struct Nest<'a> {
    module: &'a Module,
    analysis: &'a Analysis,
    root: AffineFor,
    /// The accesses, in program order.
    accesses: Vec<Access>,
    /// The loops around each access, `root` first.
    loops: Vec<Band>,
}

impl<'a> Nest<'a> {
    /// Collects the accesses under `root`. With a forced analysis the nest is left empty, so that every check passes.
    pub fn new(module: &'a Module, analysis: &'a Analysis, root: AffineFor) -> Self {
        Self::filtered(module, analysis, root, |_| true)
    }

    /// Like [`Self::new`], but leaves out an access that duplicates an earlier one in the same stretch of straight-line
    /// code. This is valid for a transform that keeps the ops of such a stretch together.
    pub fn deduplicated(module: &'a Module, analysis: &'a Analysis, root: AffineFor) -> Self {
        let (mut previous, mut seen) = (None, FxHashSet::default());
        Self::filtered(module, analysis, root, |access| {
            let mut run = std::iter::successors(previous.replace(access.op), |&op| module.next_op(op));
            if run.find(|&op| op == access.op || !module.regions(op).is_empty()) != Some(access.op) {
                seen.clear();
            }
            seen.insert((access.writes, access.buffer.clone(), access.cells.clone()))
        })
    }

    fn filtered(
        module: &'a Module,
        analysis: &'a Analysis,
        root: AffineFor,
        keeps: impl FnMut(&Access) -> bool,
    ) -> Self {
        let mut accesses = Vec::new();
        if !analysis.is_forced() {
            accesses.reserve(12);
            analysis.accesses(module, root.0, &mut accesses);
            accesses.retain(keeps);
        }
        let loops = accesses.iter().map(|access| loops_around(module, root, access.op)).collect();
        Self { module, analysis, root, accesses, loops }
    }

    /// Visits, in both orders, each pair of accesses that alias analysis and the subscript tests cannot prove
    /// independent.
    pub fn each_pair(&self, mut visit: impl FnMut(&Pair) -> Result<(), Refusal>) -> Result<(), Refusal> {
        let count = self.accesses.len();
        let writes = || (0..count).filter(|&position| self.accesses[position].writes);
        if writes().count() * count > PAIR_LIMIT {
            return Err(Refusal::TooLarge);
        }
        for write in writes() {
            for other in (0..count).filter(|&other| other >= write || !self.accesses[other].writes) {
                let Some(mut pair) = Pair::new(self, [write, other]) else { continue };
                visit(&pair)?;
                if other != write {
                    pair.reversed = true;
                    visit(&pair)?;
                }
            }
        }
        Ok(())
    }
}

/// Two accesses of a nest that may conflict, taken as the source and the sink of a possible dependence.
pub(crate) struct Pair<'a> {
    nest: &'a Nest<'a>,
    positions: [usize; 2],
    /// Whether the second position is the one that runs first.
    reversed: bool,
    /// The subscripts of both accesses. They are empty if they cannot be compared.
    spans: [&'a [Span]; 2],
    /// The distance in each common loop, from the first position to the second, as far as the subscript tests determine
    /// it.
    known: Distances,
    system: OnceCell<Prepared>,
}

impl<'a> Pair<'a> {
    fn new(nest: &'a Nest<'a>, positions: [usize; 2]) -> Option<Self> {
        let (module, root) = (nest.module, nest.root.0);
        let [a, b] = positions.map(|position| &nest.accesses[position]);
        if !nest.analysis.may_alias(&a.buffer, &b.buffer) {
            return None;
        }
        let [around_a, around_b] = positions.map(|position| &nest.loops[position]);
        let common = &around_a[..around_a.iter().zip(around_b).take_while(|(a, b)| a == b).count()];
        let mut known: Distances = smallvec![Interval::ANY; common.len()];
        if let (Buffer::Allocation(memref), true) = (&a.buffer, a.buffer == b.buffer) {
            // Each iteration of the loops around an allocation has a buffer of its own.
            let private = common.iter().take_while(|around| module.defined_inside(*memref, around.0)).count();
            known[..private].fill(Interval::ZERO);
        }
        let spans: [&[Span]; 2] = match (&a.cells, &b.cells) {
            (Some(x), Some(y))
                if a.buffer == b.buffer
                    && x.view == y.view
                    && !x.view.is_some_and(|view| varies(module, root, view)) =>
            {
                [&x.spans, &y.spans]
            }
            _ => [&[], &[]],
        };
        // These are the classic ZIV and strong SIV tests, for subscripts that differ by a constant.
        for (x, y) in spans[0].iter().zip(spans[1]).filter(|(x, y)| x.length == 1 && y.length == 1) {
            let Some(difference) = x.start.constant_difference(&y.start).filter(|&difference| difference != i64::MIN)
            else {
                continue;
            };
            let mut varying =
                x.start.terms().iter().filter(|(atom, _)| atom.any_value(&mut |value| varies(module, root, value)));
            match (varying.next(), varying.next()) {
                (None, _) if difference != 0 => return None,
                (Some((Atom::Value(iv), coefficient)), None) => {
                    let Some(level) = common.iter().position(|around| around.iv(module) == *iv) else { continue };
                    known[level] =
                        known[level].intersect(Interval::new(difference / coefficient, difference / coefficient));
                    if difference % coefficient != 0 || known[level].is_empty() {
                        return None;
                    }
                }
                _ => {}
            }
        }
        Some(Self { nest, positions, reversed: false, spans, known, system: OnceCell::new() })
    }

    /// Returns the positions in the nest of the earlier and the later access.
    fn ends(&self) -> [usize; 2] {
        if self.reversed { [self.positions[1], self.positions[0]] } else { self.positions }
    }

    pub fn from(&self) -> &'a Access {
        &self.nest.accesses[self.ends()[0]]
    }

    pub fn to(&self) -> &'a Access {
        &self.nest.accesses[self.ends()[1]]
    }

    /// Whether the earlier access also comes first in program order, as it must for a dependence within one iteration.
    pub fn is_forward(&self) -> bool {
        self.ends()[0] < self.ends()[1] && self.from().op != self.to().op
    }

    /// The loops around both accesses.
    pub fn loops(&self) -> &'a [AffineFor] {
        &self.nest.loops[self.positions[0]][..self.known.len()]
    }

    fn oriented(&self, interval: Interval) -> Interval {
        if self.reversed { interval.negated() } else { interval }
    }

    /// Whether the accesses may conflict at these distances. Loops beyond the last are unconstrained.
    pub fn may_have(&self, distances: &[Interval]) -> bool {
        let mut query = self.known.clone();
        for (query, distance) in query.iter_mut().zip(distances) {
            *query = query.intersect(self.oriented(*distance));
            if query.is_empty() {
                return false;
            }
        }
        let ops = self.positions.map(|position| self.nest.accesses[position].op);
        let encode = || encode::encode(self.nest.module, self.nest.root.0, ops, self.spans, self.loops());
        self.system.get_or_init(encode).may_hold(&query)
    }

    /// Refuses if the accesses may conflict at these distances.
    pub fn forbid(&self, distances: &[Interval]) -> Result<(), Refusal> {
        if !self.may_have(distances) {
            return Ok(());
        }
        let [from, to] = [self.from(), self.to()].map(|access| Site::new(self.nest.module, access.op));
        let distances = distances.iter().zip(&self.known).map(|(query, known)| query.intersect(self.oriented(*known)));
        Err(Refusal::Dependence { from, to, distances: distances.collect() })
    }

    /// Tightens both ends of `distances[level]` by bisection. Only distances that are proven impossible are removed.
    fn narrow(&self, distances: &mut Distances, level: usize) {
        const SEARCH_LIMIT: i64 = 1 << 40;
        for negated in [false, true] {
            let orient = |interval: Interval| if negated { interval.negated() } else { interval };
            let range = orient(distances[level]);
            let mut possible_up_to = |limit: i64| {
                distances[level] = orient(range.intersect(Interval::new(i64::MIN, limit)));
                self.may_have(distances)
            };
            let (mut impossible, mut possible) = (-SEARCH_LIMIT, range.high.min(SEARCH_LIMIT));
            let bounded = impossible < possible && !possible_up_to(impossible);
            while bounded && possible - impossible > 1 {
                let middle = impossible + (possible - impossible) / 2;
                *if possible_up_to(middle) { &mut possible } else { &mut impossible } = middle;
            }
            distances[level] = orient(if bounded { Interval::new(possible, range.high) } else { range });
        }
    }
}
