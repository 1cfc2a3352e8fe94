//! Whether the target's run on one input refines the source's, and the symptom if it does not.

use loopcheck_interp::{Execution, Options, Resource, Stop};
use loopcheck_ir::Effects;

use super::{Entry, Hearing, stopped, verdict_of_limit};
use crate::compare::{Comparison, Difference, Mismatch, compare, scalar_type};
use crate::{Input, Symptom, Verdict};

/// A target that is out of fuel is called endless if it had this many times the ops that the source took.
const ENDLESS_SLOWDOWN: u64 = 100;

impl Entry<'_> {
    /// Whether any op may compute a float. If none does, rounding explains no difference.
    fn has_floats(self) -> bool {
        let module = self.module;
        let is_float = |&value: &_| scalar_type(module.type_of(value)).float_kind().is_some();
        let may_compute = |op| module.kind(op).effects() == Effects::Unknown || module.results(op).iter().any(is_float);
        !module.find_all(self.function.0, may_compute).is_empty()
    }
}

impl Hearing<'_> {
    /// `None` if the target refines the source on this input.
    pub(super) fn refinement(
        &self,
        input: &Input,
        before: &Execution,
        after: &Execution,
        options: &Options,
    ) -> Option<Symptom> {
        if let Some(stop) = &after.stop {
            let is_endless = before.ops_executed.saturating_mul(ENDLESS_SLOWDOWN) <= options.fuel;
            return Some(match stop {
                Stop::Ub(_) => stopped(Verdict::NewUb, "target", stop),
                Stop::Race(_) | Stop::OrderDependent(_) => stopped(Verdict::Race, "target", stop),
                Stop::OutOf(Resource::Fuel, _) if is_endless => {
                    let (fuel, needed) = (options.fuel, before.ops_executed);
                    let detail = format!("the target is still running after {fuel} ops; the source took {needed}");
                    Symptom::new(Verdict::Timeout, "the target does not end", detail)
                }
                _ => stopped(verdict_of_limit(stop), "target", stop),
            });
        }
        let Difference { mismatch, detail } = match self.compare(input, before, after, options) {
            Ok(Comparison::Refines) => return None,
            Ok(Comparison::Reassociated(detail)) => return Some(Symptom::new(Verdict::Reassociated, "", detail)),
            Ok(Comparison::Differs(difference)) => difference,
            Err(reason) => {
                return Some(Symptom::new(
                    Verdict::Unsupported,
                    "floats differ, and another rounding may be allowed",
                    reason,
                ));
            }
        };
        let (verdict, cause) = match mismatch {
            Mismatch::Value | Mismatch::LastDigits | Mismatch::Form => (Verdict::WrongResult, ""),
            Mismatch::Poison => (Verdict::NewUb, "Poison"),
            Mismatch::Deallocated => (Verdict::NewUb, "Deallocated"),
            Mismatch::TargetOrder => (Verdict::Race, "a result depends on order"),
            Mismatch::SourceOrder => (Verdict::Unsupported, "the source's result depends on order"),
        };
        Some(Symptom::new(verdict, cause, detail))
    }

    /// If rounding could be behind a difference, both sides run again with exact floats. An error says why that
    /// did not settle it.
    fn compare(
        &self,
        input: &Input,
        before: &Execution,
        after: &Execution,
        options: &Options,
    ) -> Result<Comparison, String> {
        let signature = self.source.function.signature(self.source.module);
        let comparison = |before: &Execution, after: &Execution, is_exact| {
            compare(signature, self.source.observed("source", before), self.target.observed("target", after), is_exact)
        };
        let plain = comparison(before, after, false);
        let Comparison::Differs(Difference { mismatch: Mismatch::Value, detail }) = &plain else { return Ok(plain) };
        if !self.source.has_floats() {
            return Ok(plain);
        }
        let undecided = |why: &dyn std::fmt::Display| format!("{detail}, and rounding may be why: {why}");
        let exact = |fuel| Options { exact_floats: true, fuel, ..options.clone() };
        let before = self.source.run(input, &exact(self.oracle.limits.fuel));
        let after = self.target.run(input, &exact(options.fuel.saturating_mul(2)));
        if let Some(stop) = before.stop.as_ref().or(after.stop.as_ref()) {
            return Err(undecided(stop));
        }
        match comparison(&before, &after, true) {
            Comparison::Differs(Difference { mismatch: Mismatch::Value, .. }) if before.rounding_is_free => {
                Err(undecided(&"fastmath flags allow another result"))
            }
            Comparison::Differs(Difference { mismatch: Mismatch::LastDigits, .. }) => {
                Err(undecided(&"functions such as math.exp differ in their last digits between implementations"))
            }
            decided => Ok(decided),
        }
    }
}
