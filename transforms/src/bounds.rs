//! The simplified bounds of one loop dimension, and its trip count.
//!
//! A trip count is known to be constant only if the lower and upper bounds differ by a constant.

use loopcheck_ir::dialect::affine::{AffineFor, AffineParallel, GroupedBounds};
use loopcheck_ir::{AffineOp, Builder, Module, OpId, OpKind, ValueDef, ValueId};
use smallvec::smallvec;

use crate::Refusal;
use crate::expr::{self, Atom, Expr, Exprs, Overflow, ValueMap};
use crate::range::Ranges;

/// A loop runs from the maximum of `lower` up to, but not including, the minimum of `upper`.
#[derive(Clone, Debug)]
pub struct Bounds {
    pub lower: Exprs,
    pub upper: Exprs,
    pub step: i64,
}

/// Removes redundant bounds. Of the expressions that differ only by a constant, the one that `tighter` picks is kept.
fn prune(exprs: Exprs, tighter: fn(i64, i64) -> i64) -> Exprs {
    if exprs.len() < 2 {
        return exprs;
    }
    let mut kept = Exprs::new();
    for expr in exprs {
        match kept.iter_mut().find(|other| other.terms() == expr.terms()) {
            Some(other) => other.constant = tighter(other.constant, expr.constant),
            None => kept.push(expr),
        }
    }
    kept
}

impl Bounds {
    pub fn new(lower: Exprs, upper: Exprs, step: i64) -> Self {
        Self { lower: prune(lower, i64::max), upper: prune(upper, i64::min), step }
    }

    pub fn between(lower: Expr, upper: Expr, step: i64) -> Self {
        Self { lower: smallvec![lower], upper: smallvec![upper], step }
    }

    pub fn of(module: &Module, target: AffineFor) -> Result<Self, Overflow> {
        let lower = Expr::results(module, target.lower_bound(module))?;
        Ok(Self::new(lower, Expr::results(module, target.upper_bound(module))?, target.step(module)))
    }

    pub fn of_dimension(module: &Module, target: AffineParallel, dimension: usize) -> Result<Self, Overflow> {
        let group = |bounds: GroupedBounds| -> Result<Exprs, Overflow> {
            let results = bounds.groups().nth(dimension).unwrap_or(&[]);
            results.iter().map(|result| Expr::read(module, bounds.applied, result)).collect()
        };
        let (lower, upper) = (group(target.lower_bounds(module))?, group(target.upper_bounds(module))?);
        Ok(Self::new(lower, upper, target.steps(module)[dimension]))
    }

    /// Returns the bounds of the loop whose induction variable is `value`, if it is an affine or `scf` loop that
    /// compares as signed.
    pub fn of_iv(module: &Module, value: ValueId) -> Option<Self> {
        let ValueDef::Argument(block, position) = module.def(value) else { return None };
        let owner = module.block_owner(block)?;
        let scf = |[lower, upper, step]: [ValueId; 3]| {
            // With an unknown step, every index between the bounds may occur.
            let step = module.constant_int(step).unwrap_or(1).max(1);
            Self::between(Expr::of(module, lower), Expr::of(module, upper), step)
        };
        match (module.kind(owner), position as usize) {
            (OpKind::AffineFor, 0) => Self::of(module, AffineFor(owner)).ok(),
            (OpKind::AffineParallel, dimension) => Self::of_dimension(module, AffineParallel(owner), dimension).ok(),
            (OpKind::ScfFor, 0) if module.attr(owner, "unsignedCmp").is_none() => {
                Some(scf([0, 1, 2].map(|operand| module.operands(owner)[operand])))
            }
            (OpKind::ScfParallel, dimension) => {
                Some(scf([0, 1, 2].map(|group| module.segment(owner, group)[dimension])))
            }
            _ => None,
        }
    }

    pub fn only_lower(&self) -> Option<&Expr> {
        self.lower.first().filter(|_| self.lower.len() == 1)
    }

    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.lower.iter().chain(&self.upper)
    }

    fn pairs(&self) -> impl Iterator<Item = (&Expr, &Expr)> {
        self.lower.iter().flat_map(|lower| self.upper.iter().map(move |upper| (lower, upper)))
    }

    /// Returns the number of iterations if it is a constant.
    pub fn trip_count(&self) -> Option<i64> {
        let span = self.pairs().filter_map(|(lower, upper)| upper.constant_difference(lower)).min()?;
        let exact = span <= 0 || self.lower.len() + self.upper.len() == 2;
        exact.then(|| expr::divide(AffineOp::CeilDiv, span.max(0), self.step))
    }

    /// Returns the number of iterations from `lower` to `upper`. It is not clamped, so reversed bounds can make it
    /// negative.
    pub fn trips(&self, lower: &Expr, upper: &Expr) -> Result<Expr, Overflow> {
        upper.minus(lower)?.divide(AffineOp::CeilDiv, self.step)
    }

    /// Whether the number of iterations is always a multiple of `factor`.
    pub fn trips_divide_by(&self, factor: i64) -> bool {
        let remainder = |(lower, upper)| self.trips(lower, upper)?.divide(AffineOp::Mod, factor);
        self.pairs().all(|pair| remainder(pair).is_ok_and(|remainder| remainder.as_const() == Some(0)))
    }

    /// Emits the lower and the upper bound as SSA values.
    pub fn materialize(&self, builder: &mut Builder) -> [ValueId; 2] {
        [(OpKind::AffineMax, &self.lower), (OpKind::AffineMin, &self.upper)]
            .map(|(kind, exprs)| expr::min_or_max(builder, kind, exprs))
    }

    /// Builds a loop with an empty body.
    pub fn build(&self, builder: &mut Builder, inits: &[ValueId]) -> AffineFor {
        let (lower, upper) = (ValueMap::new(builder, &self.lower), ValueMap::new(builder, &self.upper));
        builder.affine_for(lower.applied(), upper.applied(), self.step, inits)
    }

    pub fn assign_to(&self, module: &mut Module, target: AffineFor) {
        let (lower, upper) = (ValueMap::new(module, &self.lower), ValueMap::new(module, &self.upper));
        target.set_bounds(module, lower.applied(), upper.applied());
        target.set_step(module, self.step);
    }
}

/// The start and the trip count of a loop, for a transform that makes the loop count from 0.
#[derive(Debug)]
pub enum TripCount {
    /// There is one lower bound. The fields are that bound, and the trip count for each upper bound.
    SingleLower(Expr, Exprs),
    /// The start is the maximum of several symbolic bounds, so an `affine.max` must be emitted for it.
    MaxOfLowers(Bounds),
}

impl TripCount {
    pub fn new(module: &Module, op: OpId, bounds: &Bounds) -> Result<Self, Refusal> {
        let Some(lower) = bounds.only_lower() else {
            if bounds.lower.iter().any(|lower| lower.any_value(&mut |value| !expr::is_top_level(module, value))) {
                return Err(Refusal::unsuitable(
                    module,
                    op,
                    "has a `max` lower bound whose operands are not all symbols",
                ));
            }
            return Ok(Self::MaxOfLowers(bounds.clone()));
        };
        let trips = bounds.upper.iter().map(|upper| bounds.trips(lower, upper));
        Ok(Self::SingleLower(lower.clone(), trips.collect::<Result<_, _>>()?))
    }

    /// Whether the trip counts can be computed without overflow even if the loop is empty.
    pub fn is_safe(&self, ranges: &mut Ranges) -> bool {
        matches!(self, Self::SingleLower(_, trips) if trips.iter().all(|trips| ranges.is_safe(trips)))
    }

    /// Returns the start and one trip count for each upper bound. The loop's trip count is the minimum of those.
    pub fn emit(self, builder: &mut Builder) -> (Expr, Exprs) {
        match self {
            Self::SingleLower(start, trips) => (start, trips),
            Self::MaxOfLowers(bounds) => {
                let start = expr::min_or_max(builder, OpKind::AffineMax, &bounds.lower);
                let trips = |upper: Expr| match (upper.with_new_term(Atom::Value(start), -1), bounds.step) {
                    (span, 1) => span,
                    (span, step) => {
                        Expr::default().with_new_term(Atom::binary(AffineOp::CeilDiv, span, step.into()), 1)
                    }
                };
                (start.into(), bounds.upper.into_iter().map(trips).collect())
            }
        }
    }
}
