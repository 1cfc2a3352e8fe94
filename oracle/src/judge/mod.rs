//! Runs a function of the source and of the target on the same inputs, and gives the judgement.
//!
//! An input on which the source has UB is dropped, unless that is a failed assertion. The first input that shows a failure ends the comparison.
//! Otherwise, if the two sides could not be compared on some input, the verdict says so, however many others agreed.

mod calls;
mod generated;
mod lit;
mod other_backends;
mod outputs;
mod proof;
mod refinement;
mod scalable;
mod sensitivity;
mod warp;

use std::ops::ControlFlow;
use std::sync::Arc;

use loopcheck_dialects::{Dialects, has_other_interface};
use loopcheck_interp::{Argument, Execution, Input, Options, Stop};
use loopcheck_ir::Module;
use loopcheck_ir::dialect::func::Func;

use self::outputs::Outputs;
use self::refinement::{Pair, is_failed_assertion};
pub use self::scalable::input_for_vscale;
use crate::adapter::Adapted;
use crate::assumption::{Assumption, Tolerance};
use crate::backend::{Backend, Backends, Executor};
use crate::events;
use crate::inputs::{InputError, InputOptions, Search};
use crate::jobs::Jobs;
use crate::outcome::{Judgement, Outcome, Setup, Undecided};
use crate::proof::ProofOptions;
use crate::side::{Entry, Side, is_comparable};
use crate::verdict::{Class, Verdict};

/// The rules by which a target is judged.
#[derive(Clone, Default)]
pub struct Oracle {
    pub limits: Options,
    pub backends: Backends,
    /// Whether `reassociated` is a finding.
    pub strict_float: bool,
    /// Whether events may come in another order in the target.
    pub unordered_events: bool,
    pub inputs: InputOptions,
    pub tolerance: Tolerance,
    pub dialects: Dialects,
    /// Whether the source is a lit test, which was never meant to run.
    pub is_lenient: bool,
    /// The cores that a check may use. [`Self::with_jobs`] sets them.
    pub jobs: Jobs,
    /// With this, a function that passes its tests is proved, refuted or `unknown`.
    pub proof: Option<ProofOptions>,
}

#[derive(Clone, Copy)]
pub enum Inputs<'a> {
    FromSignature,
    /// The number is that of the case in a campaign. It decides whether a slow backend takes part.
    Given(&'a [Input], Option<u64>),
}

/// The state of one judgement, from input to input.
struct Comparison<'a> {
    oracle: &'a Oracle,
    /// The options for the source's run on the current input.
    options: Options,
    pair: Pair<'a>,
    other_backends: Vec<(Backend, &'a dyn Executor)>,
    judgement: Judgement,
    /// The first input that was dropped, and why the source stopped on it.
    dropped: Option<(Stop, Input)>,
    outputs: Outputs,
    /// Whether the order of evaluation made a difference on some input.
    is_reassociated: bool,
}

fn has_aliases(input: &Input) -> bool {
    input.iter().any(|argument| matches!(argument, Argument::SameBuffer(_)))
}

impl Oracle {
    /// The same rules, for checks that use the cores of `jobs` and end when those are cancelled.
    pub fn with_jobs(&self, jobs: &Jobs) -> Self {
        let limits = Options { cancelled: jobs.cancelled(), ..self.limits.clone() };
        Self { limits, jobs: jobs.clone(), ..self.clone() }
    }

    pub fn assume(&mut self, assumption: &Assumption) {
        match assumption {
            Assumption::Finite => (self.tolerance.is_finite_only, self.inputs.domain.is_finite) = (true, true),
            Assumption::Range(range) => self.inputs.domain.ranges.push(range.clone()),
            Assumption::Ulp(units) => self.tolerance.ulp = Some(*units),
            Assumption::Rtol(share) => self.tolerance.rtol = Some(*share),
            Assumption::Atol(distance) => self.tolerance.atol = Some(*distance),
            Assumption::Leaks => self.limits.tracks_heap = true,
            Assumption::UnorderedEvents => self.unordered_events = true,
        }
    }

    /// The same rules, for a failure whose input is known.
    pub fn without_proof(&self) -> Self {
        Self { proof: None, ..self.clone() }
    }

    pub fn class(&self, verdict: Verdict) -> Class {
        verdict.class_under(self.strict_float)
    }

    pub fn is_finding(&self, outcome: &Outcome) -> bool {
        self.class(outcome.verdict()) == Class::Finding
    }

    /// An input on which `function` runs to its end.
    pub fn defined_input(&self, module: &Module, function: Func) -> Option<Input> {
        self.best_input(module, function).ok().filter(|(_, is_defined)| *is_defined).map(|(input, _)| input)
    }

    /// The first input on which `function` runs to its end, with `true`. If there is none, the first input of all.
    pub fn best_input(&self, module: &Module, function: Func) -> Result<(Input, bool), InputError> {
        self.inputs.validate(module, &[function], true)?;
        let side = Side::new(module);
        let mut trials = Search::new((&side, function), None, &self.inputs, &self.limits)?;
        let first = trials.next().expect("a search has a first trial");
        let defined = if first.execution.stop.is_some() { trials.find(|it| it.execution.stop.is_none()) } else { None };
        let best = defined.unwrap_or(first);
        Ok((Arc::unwrap_or_clone(best.input), best.execution.stop.is_none()))
    }

    /// Judges `function` of `source` against the function of that name in `target`.
    pub fn judge(&self, source: &Side, target: &Side, function: Func, inputs: Inputs) -> Judgement {
        if !source.is_described && (source.is_foreign(&self.dialects) || target.is_foreign(&self.dialects)) {
            let own = target.counterpart(source, function).map(|it| target.module_for(it));
            if let Some((before, after)) =
                self.dialects.describe_pair(source.module, own.as_ref().unwrap_or(target.module))
            {
                return self.judge(&Side::described(&before), &Side::described(&after), function, inputs);
            }
        }
        match target.counterpart(source, function).filter(|&it| source.is_scalable(function) || target.is_scalable(it))
        {
            Some(transformed) => self.judge_scalable((source, function), (target, transformed), inputs),
            None => self.judge_fixed(source, target, function, inputs),
        }
    }

    /// As [`Self::judge`], where nothing depends on `vscale`.
    fn judge_fixed(&self, source: &Side, target: &Side, function: Func, inputs: Inputs) -> Judgement {
        let incomparable = |reason: Undecided| Judgement { changed: true, ..Judgement::of(reason) };
        let Some(transformed) = target.counterpart(source, function) else {
            return incomparable(Undecided::MissingFromTarget);
        };
        if let Some(reason) = source.why_unreadable(function) {
            return incomparable(Undecided::UnreadableSource(reason));
        }
        if let Some(reason) = target.why_unreadable(transformed) {
            return Judgement { changed: true, ..Judgement::of(reason) };
        }
        if has_other_interface(target.module, transformed) {
            return incomparable(Undecided::ChangedSignature);
        }
        if is_comparable(source, function, target, transformed) {
            let (source, target) = ((source, function), (target, transformed));
            return self.judge_in_warp(source, target, inputs).unwrap_or_else(|| self.compare(source, target, inputs));
        }
        let Some(adapted) = Adapted::new(source, function, target, transformed) else {
            return incomparable(Undecided::ChangedSignature);
        };
        let apart: Vec<_>;
        let inputs = match inputs {
            _ if !adapted.copies_buffers => Some(inputs),
            Inputs::Given(given, case) => {
                apart = given.iter().filter(|it| !has_aliases(it)).cloned().collect();
                (!apart.is_empty()).then_some(Inputs::Given(&apart, case))
            }
            Inputs::FromSignature => (!self.inputs.has_aliases(source.module, function)).then_some(inputs),
        };
        match inputs {
            Some(inputs) => self.compare((source, function), (&adapted.side(), adapted.adapter), inputs),
            None => incomparable(Undecided::AliasedCopies),
        }
    }

    /// Judges two functions that take and give the same.
    fn compare(
        &self,
        (source, function): (&Side, Func),
        (target, transformed): (&Side, Func),
        inputs: Inputs,
    ) -> Judgement {
        let changed = !source.is_same(function.0, target, transformed.0);
        if self.jobs.is_cancelled() {
            return Judgement { changed, ..Judgement::of(Outcome::OutOfTime) };
        }
        let original = Entry::new(source, function);
        let mut comparison = Comparison {
            oracle: self,
            // The caller keeps what the source promises about its arguments, and no more.
            options: Options { argument_alignment: Some(source.expected_alignment()), ..self.limits.clone() },
            pair: Pair {
                oracle: self,
                target: if changed { Entry::new(target, transformed) } else { original.clone() },
                source: original,
                compares_private_globals: matches!(inputs, Inputs::Given(..)),
                is_adapted: target.adapter.is_some(),
            },
            other_backends: Vec::new(),
            judgement: Judgement { changed, ..Judgement::of(Outcome::Agrees) },
            dropped: None,
            outputs: Outputs::default(),
            is_reassociated: false,
        };
        let proof = self.proof.as_ref().filter(|_| changed);
        if matches!(inputs, Inputs::FromSignature) {
            comparison.options.events = events::between(source, target, self.unordered_events);
        }
        match inputs {
            _ if proof.is_some_and(|proof| proof.skips_testing) => {}
            Inputs::Given(inputs, case) => comparison.try_given(inputs, case),
            Inputs::FromSignature => comparison.try_generated(source, target),
        }
        if let Some(proof) = proof {
            comparison.prove(source, target, inputs, proof);
        }
        // A run that was cancelled may have looked like anything, from an input to drop to a fault of the target.
        if self.jobs.is_cancelled() { comparison.judgement.cut_short() } else { comparison.finish() }
    }
}

impl Comparison<'_> {
    fn try_given(&mut self, inputs: &[Input], case: Option<u64>) {
        self.open_other_backends(case);
        self.outputs = Outputs { has_poison: false, has_defined: true, has_finite: true };
        _ = inputs.iter().try_for_each(|input| self.try_input(input));
    }

    fn try_input(&mut self, input: &Input) -> ControlFlow<()> {
        let before = self.pair.source.run(input, &self.options);
        if !self.accept_source(input, &before)? {
            return ControlFlow::Continue(());
        }
        let options = self.pair.target_options(&before, &self.options);
        let after = self.judgement.changed.then(|| self.pair.target.run(input, &options));
        if let Some(after) = &after {
            if let Some(outcome) = self.pair.failed_refinement(input, &before, after, &options) {
                let is_comparable = outcome.verdict() == Verdict::Reassociated;
                self.record(outcome, input)?;
                if !is_comparable {
                    return ControlFlow::Continue(());
                }
            }
            self.note_warnings(after);
        }
        match before.stop {
            Some(_) => ControlFlow::Continue(()),
            None => self.run_other_backends(input, after.as_ref().unwrap_or(&before), &options),
        }
    }

    /// Counts the source's run `before` on `input`, and says whether there is anything to compare a target with.
    fn accept_source(&mut self, input: &Input, before: &Execution) -> ControlFlow<(), bool> {
        self.judgement.inputs_tried += 1;
        match &before.stop {
            Some(stop @ (Stop::Ub(_) | Stop::Race(_) | Stop::OutOf(..))) => {
                // An input that runs out of fuel may be defined, so with one the verdict cannot be `source-ub`.
                if self.dropped.as_ref().is_none_or(|(first, _)| first.is_undefined() && !stop.is_undefined()) {
                    self.dropped = Some((stop.clone(), input.clone()));
                }
                ControlFlow::Continue(is_failed_assertion(stop))
            }
            Some(stop) => self.record(Outcome::SourceStopped(stop.clone()), input).map_continue(|()| false),
            None => {
                self.judgement.inputs_defined += 1;
                self.judgement.ops_executed += before.ops_executed;
                self.note_backend(Backend::Interp);
                self.outputs.add(&self.pair.source, input, before);
                ControlFlow::Continue(true)
            }
        }
    }

    /// The globals that the current input sets.
    fn setup(&self) -> Setup {
        let Some(globals) = &self.pair.source.globals else { return Setup::None };
        let mut globals = Vec::from_iter(globals.values().cloned());
        globals.sort_unstable_by(|first, second| first.name.cmp(&second.name));
        Setup::Globals(globals)
    }

    fn record(&mut self, outcome: Outcome, input: &Input) -> ControlFlow<()> {
        self.record_with(outcome, input, self.setup())
    }

    /// Keeps the most severe outcome, and of equally severe ones the first. Breaks on a finding.
    fn record_with(&mut self, outcome: Outcome, input: &Input, setup: Setup) -> ControlFlow<()> {
        self.is_reassociated |= outcome.verdict() == Verdict::Reassociated;
        let severity = |verdict: Verdict| (self.oracle.class(verdict), verdict.class(), verdict != Verdict::Agrees);
        if severity(outcome.verdict()) > severity(self.judgement.verdict()) {
            (self.judgement.outcome, self.judgement.input, self.judgement.setup) =
                (outcome, Some(input.clone()), setup);
        }
        // `reassociated` never breaks, even under `--strict-float`, since a later input may show worse than rounding.
        match self.judgement.verdict().class() {
            Class::Finding => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    }

    fn note_warnings(&mut self, after: &Execution) {
        if self.judgement.target_warnings.is_empty() {
            self.judgement.target_warnings.clone_from(&after.warnings);
        }
    }

    fn note_backend(&mut self, backend: Backend) {
        if !self.judgement.backends.contains(&backend) {
            self.judgement.backends.push(backend);
        }
    }

    fn finish(self) -> Judgement {
        let mut judgement = self.judgement;
        match (&judgement.outcome, self.dropped) {
            (Outcome::Agrees, Some((stop, input))) if judgement.inputs_defined == 0 => {
                (judgement.outcome, judgement.input) = (Outcome::SourceStopped(stop), Some(input));
            }
            (Outcome::Agrees, _) if self.outputs.has_poison && !self.outputs.has_defined => {
                judgement.outcome = Undecided::NothingDefined.into();
            }
            (Outcome::Agrees, _) if !self.outputs.has_finite => judgement.outcome = Undecided::NonFiniteResults.into(),
            _ => {}
        }
        if !judgement.changed {
            judgement.mark_unchanged();
        }
        judgement
    }
}
