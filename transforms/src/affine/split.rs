//! Splits a loop's iterations into whole groups and a rest, which unrolling and jamming both start from.

use loopcheck_ir::dialect::affine::AffineFor;
use loopcheck_ir::{AffineOp, Mapping, Module};
use smallvec::smallvec;

use super::tile::{Strip, Tiling};
use crate::bounds::Bounds;
use crate::range::Ranges;
use crate::{Refusal, loops};

/// How many iterations go into one.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Factor {
    Exactly(i64),
    /// This many, or all if a constant trip count is smaller.
    UpTo(i64),
    /// All; the trip count must be a constant.
    Full,
}

#[derive(Debug)]
pub struct Split {
    target: AffineFor,
    pub factor: i64,
    pub step: i64,
    rest: Rest,
}

#[derive(Debug)]
enum Rest {
    None,
    /// A cleanup loop follows the main loop. With a guard, both run only if the old loop has an iteration.
    Cleanup {
        main: Bounds,
        cleanup: Bounds,
        guard: Option<Bounds>,
    },
    /// No affine bound can name the end of the last group, so each step asks whether a whole group is left.
    Checked(Tiling),
}

impl Split {
    pub fn new(module: &Module, target: AffineFor, factor: Factor) -> Result<Self, Refusal> {
        let bounds = Bounds::of(module, target)?;
        let trips = bounds.trip_count();
        let factor = match (factor, trips) {
            (Factor::Full, None) => return Err(Refusal::UnknownTripCount),
            (Factor::Full, Some(trips)) => trips,
            (Factor::UpTo(limit), Some(trips)) => limit.min(trips),
            (Factor::Exactly(factor) | Factor::UpTo(factor), _) => factor,
        };
        match trips {
            Some(trips) if trips < factor.max(1) => {
                return Err(Refusal::TooFewIterations { trips, needed: factor.max(1) });
            }
            _ if factor < 1 || factor == 1 && trips != Some(1) => return Err(Refusal::NothingToDo),
            _ => loops::require_room(module, target, factor)?,
        }
        let step = bounds.step;
        let span = factor.checked_mul(step).ok_or(Refusal::Overflow)?;
        let rest = match (&*bounds.lower, &*bounds.upper) {
            _ if bounds.trips_divide_by(factor) => Rest::None,
            ([lower], [upper]) => {
                let groups = bounds.trips(lower, upper)?.divide(AffineOp::FloorDiv, factor)?;
                let end = lower.clone().add_scaled(&groups, span)?;
                let mut ranges = Ranges::new(module);
                let mut cleanup = Bounds::between(end.clone(), upper.clone(), step);
                // With reversed bounds the number of groups is negative, and `end` lies below the loop's start.
                if ranges.of(&groups).is_none_or(|groups| groups.low < 0) {
                    cleanup = Bounds::new(smallvec![end.clone(), lower.clone()], cleanup.upper, step);
                }
                let guard = (trips.is_none() && !ranges.is_safe(&end)).then(|| bounds.clone());
                Rest::Cleanup { main: Bounds::between(lower.clone(), end, step), cleanup, guard }
            }
            _ => Rest::Checked(Tiling::in_place(Strip::new(module, target, factor)?).separated()?),
        };
        Ok(Self { target, factor, step, rest })
    }

    pub fn has_rest(&self) -> bool {
        !matches!(self.rest, Rest::None)
    }

    /// Returns the loop over the whole groups. It holds the ops that the old loop held.
    pub fn apply(self, module: &mut Module) -> AffineFor {
        let target = self.target;
        match self.rest {
            Rest::None => {}
            Rest::Checked(tiling) => return tiling.apply_and_find_points(module),
            Rest::Cleanup { main, cleanup, guard } => {
                loops::guard_loop(module, target, guard.as_slice());
                let copy = AffineFor(module.clone_op(target.0, module.after(target.0), &mut Mapping::default()));
                let first_init = loops::bound_operands(module, copy).len();
                for position in 0..module.results(target.0).len() {
                    let result = module.results(target.0)[position];
                    module.replace_all_uses(result, module.results(copy.0)[position]);
                    module.set_operand(copy.0, first_init + position, result);
                }
                main.assign_to(module, target);
                cleanup.assign_to(module, copy);
                loops::promote_if_single(module, copy);
            }
        }
        target
    }
}
