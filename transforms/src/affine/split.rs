//! Splits a loop into a main loop, whose trip count is a multiple of the unroll factor, and a remainder.
//!
//! This is the first step of both unrolling and unroll-and-jam. It keeps the order of the iterations.

use loopcheck_ir::dialect::affine::AffineFor;
use loopcheck_ir::{AffineOp, Mapping, Module};
use smallvec::smallvec;

use super::tile::{Strip, Tiling};
use crate::bounds::Bounds;
use crate::range::Ranges;
use crate::{Refusal, loops};

/// The unroll factor: how many iterations of the original loop make up one of the new loop.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Factor {
    Exactly(i64),
    /// This factor, or the trip count if that is a smaller constant.
    UpTo(i64),
    /// The trip count, which must be a constant.
    Full,
}

#[derive(Debug)]
pub struct Split {
    target: AffineFor,
    pub factor: i64,
    pub step: i64,
    remainder: Remainder,
}

#[derive(Debug)]
enum Remainder {
    None,
    /// A cleanup loop follows the main loop. With a guard, both run only if the original loop has an iteration.
    Cleanup {
        main: Bounds,
        cleanup: Bounds,
        guard: Option<Bounds>,
    },
    /// With `min` or `max` bounds, the end of the main loop is not an affine expression. The loop is strip-mined
    /// instead, and each strip tests whether it is full.
    StripMined(Tiling),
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
            _ => loops::require_growth_within_limit(module, target, factor)?,
        }
        let step = bounds.step;
        let span = factor.checked_mul(step).ok_or(Refusal::Overflow)?;
        let remainder = match (&*bounds.lower, &*bounds.upper) {
            _ if bounds.trips_divide_by(factor) => Remainder::None,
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
                Remainder::Cleanup { main: Bounds::between(lower.clone(), end, step), cleanup, guard }
            }
            _ => Remainder::StripMined(Tiling::in_place(Strip::new(module, target, factor)?).separated()?),
        };
        Ok(Self { target, factor, step, remainder })
    }

    pub fn has_remainder(&self) -> bool {
        !matches!(self.remainder, Remainder::None)
    }

    /// Splits the loop and returns the main loop, which keeps the ops of the original body.
    pub fn apply(self, module: &mut Module) -> AffineFor {
        let target = self.target;
        match self.remainder {
            Remainder::None => {}
            Remainder::StripMined(tiling) => return tiling.apply_and_find_points(module),
            Remainder::Cleanup { main, cleanup, guard } => {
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
