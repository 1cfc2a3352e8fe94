//! Runs a candidate counterexample in the reference interpreter. Only what that shows is a finding.

use loopcheck_interp::{Input, Options, Scalar};

use super::data::{Data, Sample};
use crate::judge::Comparison;
use crate::judge::generated::{is_sign_of_zero, on_special_values};
use crate::judge::refinement::is_failed_assertion;
use crate::outcome::{Outcome, Setup};
use crate::verdict::Class;

/// A replay that differs only in the sign of a zero. It counts unless the order of evaluation is seen to differ.
pub(super) type OtherZero = Option<(Outcome, Input, Setup)>;

impl Comparison<'_> {
    /// Compares the two sides with `values` as the data of `sample`, and returns whether that gave a finding.
    pub(super) fn replay(
        &mut self,
        (data, sample): (&Data, &Sample),
        values: &[Scalar],
        options: &Options,
        other_zero: &mut OtherZero,
    ) -> bool {
        let mut values = values.iter().copied();
        let (input, globals) = data.fill(sample, false, |ordinary, slot| {
            let value = values.next().expect("a value for each variable");
            slot.allowed.fit_scalar(value, slot.ty).unwrap_or(ordinary)
        });
        (self.pair.source.globals, self.pair.target.globals) = (globals.clone(), globals);
        let before = self.pair.source.run(&input, options);
        if before.stop.as_ref().is_some_and(|stop| !is_failed_assertion(stop)) {
            return false;
        }
        let options = self.pair.target_options(&before, options);
        let after = self.pair.target.run(&input, &options);
        match self.pair.failed_refinement(&input, &before, &after, &options).and_then(on_special_values) {
            Some(outcome) if self.is_never_meant(&input, &outcome) => false,
            Some(outcome) if is_sign_of_zero(&outcome) => {
                other_zero.get_or_insert_with(|| (outcome, input, self.setup()));
                false
            }
            Some(outcome) if outcome.verdict().class() != Class::Inconclusive => {
                self.record(outcome, &input).is_break()
            }
            _ => false,
        }
    }
}
