//! Runs a function of the source and of the target on the same inputs, and gives the judgement.
//!
//! An input on which the source has UB is dropped. The first input that shows a failure ends the comparison.
//! Otherwise, if the two sides could not be compared on some input, the verdict says so, however many others agreed.

mod other_backends;
mod refinement;

use std::ops::ControlFlow;

use loopcheck_interp::{Execution, Input, Options, Stop, expected_alignment};
use loopcheck_ir::Module;
use loopcheck_ir::dialect::func::Func;

use crate::backend::{Backend, Backends, Executor};
use crate::compare::Observed;
use crate::events;
use crate::inputs::{InputError, InputOptions, Search, is_degenerate};
use crate::outcome::{Judgement, Outcome, Undecided};
use crate::side::{Runner, Side, signatures_match};
use crate::verdict::{Class, Verdict};

/// A target may execute this many times the ops that the source did, and at least `LEAST_TARGET_FUEL`.
const TARGET_SLOWDOWN: u64 = 1000;
const LEAST_TARGET_FUEL: u64 = 20_000_000;

/// An unchanged function runs only to see whether it is defined, which is not worth more ops than this.
const UNCHANGED_FUEL: u64 = 20_000_000;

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
}

#[derive(Clone, Copy)]
pub enum Inputs<'a> {
    FromSignature,
    /// The number is that of the case in a campaign. It decides whether a slow backend takes part.
    Given(&'a [Input], Option<u64>),
}

/// A function of one side, ready to run.
#[derive(Clone, Copy)]
struct Entry<'a> {
    module: &'a Module,
    program: &'a dyn Runner,
    function: Func,
}

impl<'a> Entry<'a> {
    fn new(side: &'a Side, function: Func) -> Self {
        Self { module: side.module, program: side.program(), function }
    }

    fn run(self, input: &Input, options: &Options) -> Execution {
        self.program.run(self.function, input, options)
    }

    fn observed(self, execution: &'a Execution) -> Observed<'a> {
        Observed { program: self.program, execution }
    }
}

/// The state of one judgement, from input to input.
struct Comparison<'a> {
    oracle: &'a Oracle,
    /// The options for the source's run on the current input.
    options: Options,
    source: Entry<'a>,
    target: Entry<'a>,
    other_backends: Vec<(Backend, &'a dyn Executor)>,
    judgement: Judgement,
    /// The first input that was dropped, and why the source stopped on it.
    dropped: Option<(Stop, Input)>,
    /// Whether some input made the source compute more than NaN and infinities.
    is_informative: bool,
}

impl Oracle {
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
        let mut trials = Search::new(&side, function, &self.inputs, &self.limits)?;
        let first = trials.next().expect("a search has a first trial");
        let defined = if first.execution.stop.is_some() { trials.find(|it| it.execution.stop.is_none()) } else { None };
        let best = defined.unwrap_or(first);
        Ok((best.input, best.execution.stop.is_none()))
    }

    /// Judges `function` of `source` against the function of that name in `target`.
    pub fn judge(&self, source: &Side, target: &Side, function: Func, inputs: Inputs) -> Judgement {
        let incomparable = |reason: Undecided| Judgement { changed: true, ..Judgement::of(reason) };
        let Some(transformed) = target.counterpart(source, function) else {
            return incomparable(Undecided::MissingFromTarget);
        };
        let (before, after) = (function.signature(source.module), transformed.signature(target.module));
        if !signatures_match(&before.inputs, &after.inputs) || !signatures_match(&before.results, &after.results) {
            return incomparable(Undecided::ChangedSignature);
        }
        let changed = !source.is_same(function.0, target, transformed.0);
        let original = Entry::new(source, function);
        let mut comparison = Comparison {
            oracle: self,
            // The caller keeps what the source promises about its arguments, and no more.
            options: Options { argument_alignment: Some(expected_alignment(original.module)), ..self.limits.clone() },
            source: original,
            target: if changed { Entry::new(target, transformed) } else { original },
            other_backends: Vec::new(),
            judgement: Judgement { changed, ..Judgement::of(Outcome::Agrees) },
            dropped: None,
            is_informative: false,
        };
        match inputs {
            Inputs::Given(inputs, case) => comparison.try_given(inputs, case),
            Inputs::FromSignature => {
                comparison.options.events = events::between(source, target, self.unordered_events);
                comparison.try_generated(source);
            }
        }
        comparison.finish()
    }
}

impl Comparison<'_> {
    fn try_given(&mut self, inputs: &[Input], case: Option<u64>) {
        self.open_other_backends(case);
        self.is_informative = true;
        _ = inputs.iter().try_for_each(|input| self.try_input(input, &self.source.run(input, &self.options)));
    }

    fn try_generated(&mut self, source: &Side) {
        self.open_other_backends(None);
        let has_nothing_to_compare = !self.judgement.changed && self.other_backends.is_empty();
        if has_nothing_to_compare {
            self.options.fuel = self.options.fuel.min(UNCHANGED_FUEL);
        }
        let mut search = match Search::new(source, self.source.function, &self.oracle.inputs, &self.options) {
            Ok(search) => search,
            Err(error) => return self.judgement.outcome = Undecided::NoInput(error).into(),
        };
        _ = search.try_for_each(|trial| {
            self.options.seed = trial.seed;
            self.try_input(&trial.input, &trial.execution)?;
            match has_nothing_to_compare && self.judgement.inputs_defined > 0 {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        });
        if self.judgement.inputs_defined > 0 && self.judgement.verdict().class() == Class::Clean {
            self.judgement.unreached = search.unreached();
            if let Some((stop, _)) = self.dropped.as_ref().filter(|_| search.loops_never_finished()) {
                self.judgement.outcome = Undecided::NoLoopFinished(stop.clone()).into();
            }
        }
    }

    /// Keeps the most severe outcome, and of equally severe ones the first. Breaks on a finding.
    fn record(&mut self, outcome: Outcome, input: &Input) -> ControlFlow<()> {
        let severity = |verdict: Verdict| (self.oracle.class(verdict), verdict.class(), verdict != Verdict::Agrees);
        if severity(outcome.verdict()) > severity(self.judgement.verdict()) {
            (self.judgement.outcome, self.judgement.input) = (outcome, Some(input.clone()));
        }
        // `reassociated` never breaks, even under `--strict-float`, since a later input may show worse than rounding.
        match self.judgement.verdict().class() {
            Class::Finding => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    }

    /// `before` is the source's run on `input`.
    fn try_input(&mut self, input: &Input, before: &Execution) -> ControlFlow<()> {
        self.judgement.inputs_tried += 1;
        match &before.stop {
            Some(stop @ (Stop::Ub(_) | Stop::Race(_) | Stop::OutOf(..))) => {
                // An input that runs out of fuel may be defined, so with one the verdict cannot be `source-ub`.
                if self.dropped.as_ref().is_none_or(|(first, _)| first.is_undefined() && !stop.is_undefined()) {
                    self.dropped = Some((stop.clone(), input.clone()));
                }
                return ControlFlow::Continue(());
            }
            Some(stop) => return self.record(Outcome::SourceStopped(stop.clone()), input),
            None => {}
        }
        self.judgement.inputs_defined += 1;
        self.judgement.ops_executed += before.ops_executed;
        self.note_backend(Backend::Interp);
        let signature = self.source.function.signature(self.source.module);
        self.is_informative = self.is_informative || !is_degenerate(signature, input, before);

        let fuel = before.ops_executed.saturating_mul(TARGET_SLOWDOWN).max(LEAST_TARGET_FUEL);
        let options = Options { fuel: fuel.min(self.oracle.limits.fuel), ..self.options.clone() };
        let after = self.judgement.changed.then(|| self.target.run(input, &options));
        if let Some(after) = &after {
            if let Some(outcome) = self.failed_refinement(input, before, after, &options) {
                let is_comparable = outcome.verdict() == Verdict::Reassociated;
                self.record(outcome, input)?;
                if !is_comparable {
                    return ControlFlow::Continue(());
                }
            }
            if self.judgement.target_warnings.is_empty() {
                self.judgement.target_warnings.clone_from(&after.warnings);
            }
        }
        self.run_other_backends(input, after.as_ref().unwrap_or(before), &options)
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
            (Outcome::Agrees, _) if !self.is_informative => judgement.outcome = Undecided::NonFiniteResults.into(),
            _ => {}
        }
        if !judgement.changed {
            judgement.mark_unchanged();
        }
        judgement
    }
}
