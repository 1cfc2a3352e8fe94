//! Compares the two sides on the inputs that a [`Search`] chooses.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::thread;

use loopcheck_interp::{Execution, Input, Options, Stop};

use super::Comparison;
use super::refinement::is_failed_assertion;
use crate::difference::Mismatch;
use crate::inputs::{RunsAhead, Search, Stage, Trial};
use crate::outcome::{Outcome, Setup, Undecided};
use crate::side::Side;
use crate::verdict::{Class, Verdict};

/// An unchanged function runs only to see whether it is defined, which is not worth more ops than this.
const UNCHANGED_FUEL: u64 = 20_000_000;

/// Past this many ops of the source, other backends take only the first defined input.
const MOST_OPS_ON_OTHER_BACKENDS: u64 = 50_000_000;

/// The effort of each op in a run with exact floats.
const EXACT_SLOWDOWN: u64 = 10;

/// On special values, a target may take this many times the ops of the source, plus `SPARE_FUEL`.
const SLOWDOWN: u64 = 100;
const SPARE_FUEL: u64 = 1_000_000;

/// What a failure on special values says about the target. Those inputs are tried to find faults that ordinary ones
/// miss, and where they cannot decide, the ordinary ones stand.
pub(super) fn on_special_values(outcome: Outcome) -> Option<Outcome> {
    match outcome {
        // A loop that is empty in the source may have a huge bound, and the target may have moved it outwards.
        Outcome::EndlessTarget { .. } | Outcome::TargetStopped(Stop::OutOf(..)) => None,
        Outcome::Undecided(Undecided::Unspecified(..)) => None,
        Outcome::Differs(difference) if difference.mismatch == Mismatch::SourceOrder => None,
        Outcome::Undecided(Undecided::RoundingSteered(failure)) => match *failure {
            Outcome::Differs(difference) => Some(Outcome::Reassociated(difference)),
            _ => None,
        },
        outcome => Some(outcome),
    }
}

pub(super) fn is_sign_of_zero(outcome: &Outcome) -> bool {
    matches!(outcome, Outcome::Differs(difference) if difference.mismatch.is_sign_of_zero())
}

impl<'a> Comparison<'a> {
    pub(super) fn try_generated(&mut self, source: &'a Side, target: &'a Side) {
        self.open_other_backends(None);
        let is_changed = self.judgement.changed;
        if !is_changed && self.other_backends.is_empty() {
            self.options.fuel = self.options.fuel.min(UNCHANGED_FUEL);
        }
        let other = is_changed.then_some((target, self.pair.target.function));
        let mut search =
            match Search::new((source, self.pair.source.function), other, &self.oracle.inputs, &self.options) {
                Ok(search) => search,
                Err(error) => return self.judgement.outcome = Undecided::NoInput(error).into(),
            };
        // Another order of evaluation may also give another zero, so this waits until it is known whether there is one.
        let (mut other_zero, jobs) = (None, &self.oracle.jobs);
        search.jobs = jobs.clone();
        thread::scope(|scope| {
            let mut ahead = RunsAhead::new(scope, jobs, self.options.fuel);
            while let Some(trial) = search.next_trial(Some(&mut ahead)) {
                let counts = (self.judgement.inputs_tried, self.judgement.inputs_defined);
                let is_exhausted = !is_changed && self.judgement.inputs_defined > 0 && trial.stage > Stage::Patterns;
                let is_over =
                    is_exhausted || self.try_trial(&mut search, &mut ahead, trial, &mut other_zero).is_break();
                if jobs.is_cancelled() {
                    (self.judgement.inputs_tried, self.judgement.inputs_defined) = counts;
                    break;
                }
                if is_over || !is_changed && self.other_backends.is_empty() && self.judgement.inputs_defined > 0 {
                    break;
                }
            }
        });
        if let Some((outcome, input, setup)) = other_zero.filter(|_| !self.is_reassociated) {
            _ = self.record_with(outcome, &input, setup);
        }
        (self.pair.source.globals, self.pair.target.globals) = (None, None);
        if self.judgement.inputs_defined == 0
            || self.judgement.verdict().class() == Class::Finding
            || jobs.is_cancelled()
        {
            return;
        }
        if is_changed {
            self.try_sequences(source, target);
        }
        if self.judgement.verdict().class() == Class::Clean {
            self.judgement.unreached = search.source_coverage.unreached();
            self.judgement.unreached_in_target = search.target_coverage.iter().flat_map(|it| it.unreached()).collect();
            if let Some((stop, _)) = self.dropped.as_ref().filter(|_| search.source_coverage.loops_never_finished()) {
                self.judgement.outcome = Undecided::NoLoopFinished(stop.clone()).into();
            }
        }
    }

    fn try_trial(
        &mut self,
        search: &mut Search,
        ahead: &mut RunsAhead,
        Trial { input, globals, seed, stage, has_special_values: is_special, execution: before }: Trial,
        other_zero: &mut Option<(Outcome, Arc<Input>, Setup)>,
    ) -> ControlFlow<()> {
        self.options.seed = seed;
        (self.pair.source.globals, self.pair.target.globals) = (globals.clone(), globals);
        // Later inputs go to extremes, so why the source stopped on them says little about the source.
        let is_dropped = |stop: &Stop| !is_failed_assertion(stop) && !matches!(stop, Stop::Unsupported(..));
        if stage > Stage::SourceCoverage && before.stop.as_ref().is_some_and(is_dropped) {
            self.judgement.inputs_tried += 1;
            return ControlFlow::Continue(());
        }
        if !self.accept_source(&input, &before)? {
            return ControlFlow::Continue(());
        }
        let mut options = self.pair.target_options(&before, &self.options);
        if is_special {
            let spare = SPARE_FUEL + self.pair.fuel_of_adapter(&before);
            options.fuel = options.fuel.min(before.ops_executed.saturating_mul(SLOWDOWN) + spare);
        }
        let run_target = || ahead.run_of_target(options.fuel).unwrap_or_else(|| self.run_covering(&input, &options));
        let after = self.judgement.changed.then(run_target);
        if let Some(after) = &after {
            let failure = self.pair.failed_refinement(&input, &before, after, &options);
            let exact_effort =
                failure.as_ref().map_or(0, |_| (before.ops_executed + after.ops_executed) * EXACT_SLOWDOWN);
            search.note_target(after, exact_effort);
            let is_comparable = failure.as_ref().is_none_or(|it| it.verdict() == Verdict::Reassociated);
            let failure = failure.filter(|failure| !self.is_never_meant(&input, failure));
            match if is_special { failure.and_then(on_special_values) } else { failure } {
                Some(outcome) if is_special && is_sign_of_zero(&outcome) => {
                    other_zero.get_or_insert_with(|| (outcome, input.clone(), self.setup()));
                }
                // Further inputs would reach the same changed calls, and so could not settle it either.
                Some(outcome @ Outcome::Undecided(Undecided::OtherPureCalls(_))) => {
                    self.record(outcome, &input)?;
                    return ControlFlow::Break(());
                }
                Some(outcome) => self.record(outcome, &input)?,
                None => {}
            }
            if !is_comparable {
                return ControlFlow::Continue(());
            }
            self.note_warnings(after);
        }
        // Other backends are slow to start and slower on large kernels, so they take only the first inputs.
        let is_early = stage <= Stage::Patterns && before.ops_executed <= MOST_OPS_ON_OTHER_BACKENDS;
        if before.stop.is_none() && (is_early || self.judgement.inputs_defined == 1) {
            self.run_other_backends(&input, after.as_ref().unwrap_or(&before), &options)?;
        }
        ControlFlow::Continue(())
    }

    fn run_covering(&self, input: &Input, options: &Options) -> Execution {
        let target = &self.pair.target;
        target.program.run_covering(target.function, input, &target.options(options))
    }
}
