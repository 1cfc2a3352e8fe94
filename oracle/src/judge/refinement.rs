//! Decides whether the target's run on one input refines the source's, and tells rounding from a wrong result.

use loopcheck_interp::{Execution, Input, Options, Resource, Stop};
use loopcheck_ir::Effects;

use super::{Comparison, Entry};
use crate::Class;
use crate::compare::{Refinement, compare};
use crate::difference::Mismatch;
use crate::outcome::{FloatDoubt, Outcome, Undecided};

/// A target that is out of fuel is called endless if it had this many times the ops that the source took.
const ENDLESS_SLOWDOWN: u64 = 100;

impl Entry<'_> {
    /// Whether any op may compute a float. If none does, rounding explains no difference.
    fn has_floats(self) -> bool {
        let module = self.module;
        let is_float = |&value: &_| module.type_of(value).scalar().float_kind().is_some();
        let may_compute = |op| module.kind(op).effects() == Effects::Unknown || module.results(op).iter().any(is_float);
        !module.find_all(self.function.0, may_compute).is_empty()
    }
}

fn outcome_of(refinement: Refinement) -> Option<Outcome> {
    match refinement {
        Refinement::Holds => None,
        Refinement::Reassociated(difference) => Some(Outcome::Reassociated(difference)),
        Refinement::Fails(difference) => Some(Outcome::Differs(difference)),
    }
}

impl Comparison<'_> {
    /// `None` if the target's run `after` refines the source's run `before`. `options` are those of the target's run.
    pub(super) fn failed_refinement(
        &self,
        input: &Input,
        before: &Execution,
        after: &Execution,
        options: &Options,
    ) -> Option<Outcome> {
        let outcome = self.first_failure(input, before, after, options)?;
        if outcome.verdict().class() != Class::Finding {
            return Some(outcome);
        }
        // Only a run with exact floats notices all that is unspecified.
        let exact = Options { exact_floats: true, fuel: self.oracle.limits.fuel, ..options.clone() };
        Some(match before.unspecified.or_else(|| self.source.run(input, &exact).unspecified) {
            Some(what) => Undecided::Unspecified(Box::new(outcome), what).into(),
            None => outcome,
        })
    }

    fn first_failure(
        &self,
        input: &Input,
        before: &Execution,
        after: &Execution,
        options: &Options,
    ) -> Option<Outcome> {
        let (fuel, source_ops) = (options.fuel, before.ops_executed);
        match &after.stop {
            Some(Stop::OutOf(Resource::Fuel, _)) if source_ops.saturating_mul(ENDLESS_SLOWDOWN) <= fuel => {
                return Some(Outcome::EndlessTarget { fuel, source_ops });
            }
            Some(stop) => return Some(Outcome::TargetStopped(stop.clone())),
            None => {}
        }
        let first = match self.compare(before, after, false) {
            Refinement::Fails(it) if matches!(it.mismatch, Mismatch::Value { .. }) && self.source.has_floats() => it,
            decided => return outcome_of(decided),
        };
        self.compare_exactly(input, options)
            .map_or_else(|doubt| Some(Undecided::Floats(first, doubt).into()), outcome_of)
    }

    fn compare(&self, before: &Execution, after: &Execution, is_exact: bool) -> Refinement {
        let signature = self.source.function.signature(self.source.module);
        compare(signature, self.source.observed(before), self.target.observed(after), is_exact)
    }

    /// Runs both sides again with exact floats, to see whether the order of evaluation explains a difference.
    fn compare_exactly(&self, input: &Input, options: &Options) -> Result<Refinement, FloatDoubt> {
        let exact = |fuel| Options { exact_floats: true, fuel, ..options.clone() };
        let before = self.source.run(input, &exact(self.oracle.limits.fuel));
        let after = self.target.run(input, &exact(options.fuel.saturating_mul(2)));
        if let Some(stop) = before.stop.as_ref().or(after.stop.as_ref()) {
            return Err(FloatDoubt::ExactRunStopped(stop.clone()));
        }
        let refinement = self.compare(&before, &after, true);
        let Refinement::Fails(difference) = &refinement else { return Ok(refinement) };
        match difference.mismatch {
            Mismatch::Value { .. } if before.rounding_is_free => Err(FloatDoubt::FastMath),
            Mismatch::LastDigits { .. } => Err(FloatDoubt::ApproximateFunction),
            _ => Ok(refinement),
        }
    }
}
