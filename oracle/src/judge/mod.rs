//! Runs a function and its transformed twin on the same inputs, and gives the verdict.
//!
//! An input on which the source has UB is dropped. The first input that shows a failure settles the matter.
//! Otherwise, if the two sides could not be compared on some input, the verdict says so, however many others agreed.

mod refinement;
mod testimony;

use std::ops::ControlFlow;

use loopcheck_interp::{Execution, Options, Stop};
use loopcheck_ir::Module;
use loopcheck_ir::dialect::func::Func;

use crate::compare::Observed;
use crate::inputs::{Search, is_degenerate};
use crate::side::{Runner, signatures_match};
use crate::{Backend, Class, Input, InputOptions, Judgement, Side, Symptom, Verdict, Witness, Witnesses};
use crate::{cause, events};

/// A target gets this many times the ops that the source took, and at least `LEAST_TARGET_FUEL`.
const TARGET_SLOWDOWN: u64 = 1000;
const LEAST_TARGET_FUEL: u64 = 20_000_000;

/// An unchanged function runs only to see whether it is defined, which is not worth more than this.
const UNCHANGED_FUEL: u64 = 20_000_000;

#[derive(Default)]
pub struct Oracle {
    pub limits: Options,
    pub witnesses: Witnesses,
    /// Whether `reassociated` is a finding.
    pub strict_float: bool,
    /// Whether events may come in another order in the target.
    pub unordered_events: bool,
    pub inputs: InputOptions,
}

#[derive(Clone, Copy)]
pub enum Inputs<'a> {
    FromSignature,
    /// With the number of the case in a campaign, by which slow witnesses sample.
    Given(&'a [Input], Option<u64>),
}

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

    fn observed(self, name: &'a str, execution: &'a Execution) -> Observed<'a> {
        Observed { name, program: self.program, execution }
    }
}

/// The state of one judgement, from input to input.
struct Hearing<'a> {
    oracle: &'a Oracle,
    /// For the source, on the current input.
    options: Options,
    source: Entry<'a>,
    target: Entry<'a>,
    witnesses: Vec<(Backend, &'a dyn Witness)>,
    judgement: Judgement,
    /// The first stop of the source, on an input that was then dropped.
    dropped: Option<(Stop, Input)>,
    /// Whether some input made the source compute more than NaN and infinities.
    is_informative: bool,
}

impl Oracle {
    pub fn class(&self, verdict: Verdict) -> Class {
        verdict.class_under(self.strict_float)
    }

    /// An input on which `function` runs to its end.
    pub fn defined_input(&self, module: &Module, function: Func) -> Option<Input> {
        self.best_input(module, function).ok().filter(|(_, is_defined)| *is_defined).map(|(input, _)| input)
    }

    /// The first input on which `function` runs to its end, or else the very first; and which of the two it is.
    pub fn best_input(&self, module: &Module, function: Func) -> Result<(Input, bool), String> {
        if let Some(fixed) = self.inputs.fixed.iter().find(|fixed| !fixed.applies_to(module, function)) {
            return Err(format!("@{} has no argument {}", function.name(module), fixed.which()));
        }
        let side = Side::new(module);
        let mut trials = Search::new(&side, function, &self.inputs, &self.limits)?;
        let first = trials.next().expect("a search has a first trial");
        let defined = if first.execution.stop.is_some() { trials.find(|it| it.execution.stop.is_none()) } else { None };
        let best = defined.unwrap_or(first);
        Ok((best.input, best.execution.stop.is_none()))
    }

    /// Judges `function` of `source` against the function of that name in `target`.
    pub fn judge(&self, source: &Side, target: &Side, function: Func, inputs: Inputs) -> Judgement {
        let no_twin = |why: &str| Judgement { changed: true, ..Symptom::unsupported(why).into() };
        let Some(twin) = target.counterpart(source, function) else {
            return no_twin("the target has no function of this name");
        };
        let (before, after) = (function.signature(source.module), twin.signature(target.module));
        if !signatures_match(&before.inputs, &after.inputs) || !signatures_match(&before.results, &after.results) {
            return no_twin("the function has another signature in the target");
        }
        let changed = !source.is_same(function.0, target, twin.0);
        let original = Entry::new(source, function);
        let mut hearing = Hearing {
            oracle: self,
            options: self.limits.clone(),
            source: original,
            target: if changed { Entry::new(target, twin) } else { original },
            witnesses: Vec::new(),
            judgement: Judgement { changed, ..Symptom::plain(Verdict::Agrees).into() },
            dropped: None,
            is_informative: false,
        };
        match inputs {
            Inputs::Given(inputs, case) => hearing.try_given(inputs, case),
            Inputs::FromSignature => {
                hearing.options.events = events::between(source, target, self.unordered_events);
                hearing.search(source);
            }
        }
        hearing.conclude()
    }
}

/// The verdict for a stop that is one of our limits, or the source's own UB.
fn verdict_of_limit(stop: &Stop) -> Verdict {
    match stop {
        Stop::Ub(_) | Stop::Race(_) => Verdict::SourceUb,
        Stop::OutOf(..) => Verdict::OutOfFuel,
        Stop::OrderDependent(_) | Stop::Unsupported(..) | Stop::Device(_) => Verdict::Unsupported,
    }
}

fn stopped(verdict: Verdict, side: &str, stop: &Stop) -> Symptom {
    let cause = match stop {
        Stop::Ub(report) => cause::of_ub(&report.ub).into(),
        Stop::Race(_) => String::new(),
        _ => stop.diagnostic().message,
    };
    Symptom::new(verdict, cause, format!("in the {side}, {stop}"))
}

impl Hearing<'_> {
    fn try_given(&mut self, inputs: &[Input], case: Option<u64>) {
        self.summon_witnesses(case);
        self.is_informative = true;
        _ = inputs.iter().try_for_each(|input| self.try_input(input, &self.source.run(input, &self.options)));
    }

    fn search(&mut self, source: &Side) {
        self.summon_witnesses(None);
        let is_idle = !self.judgement.changed && self.witnesses.is_empty();
        if is_idle {
            self.options.fuel = self.options.fuel.min(UNCHANGED_FUEL);
        }
        let mut search = match Search::new(source, self.source.function, &self.oracle.inputs, &self.options) {
            Ok(search) => search,
            Err(reason) => return self.judgement.symptom = Symptom::unsupported(&reason),
        };
        _ = search.try_for_each(|trial| {
            self.options.seed = trial.seed;
            self.try_input(&trial.input, &trial.execution)?;
            if is_idle && self.judgement.inputs_defined > 0 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        if self.judgement.inputs_defined > 0 && self.judgement.symptom.verdict.class_under(false) == Class::Clean {
            self.judgement.unreached = search.unreached();
            if let Some((stop, _)) = self.dropped.as_ref().filter(|_| search.loops_never_finished()) {
                let why = "the source finished on no input that reaches a loop";
                self.judgement.symptom = Symptom::new(Verdict::Unsupported, why, format!("{why}: {stop}"));
                self.judgement.in_source = Some(stop.diagnostic());
            }
        }
    }

    /// Keeps the gravest symptom, and of those the first. Breaks on a finding.
    fn record(&mut self, symptom: Symptom, input: &Input) -> ControlFlow<()> {
        let gravity =
            |verdict: Verdict| (self.oracle.class(verdict), verdict.class_under(false), verdict != Verdict::Agrees);
        if gravity(symptom.verdict) > gravity(self.judgement.symptom.verdict) {
            (self.judgement.symptom, self.judgement.input) = (symptom, Some(input.clone()));
        }
        // Under `--strict-float`, a later input may still show worse than rounding.
        match self.judgement.symptom.verdict.class_under(false) {
            Class::Finding => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    }

    fn try_input(&mut self, input: &Input, before: &Execution) -> ControlFlow<()> {
        self.judgement.inputs_tried += 1;
        match &before.stop {
            Some(stop @ (Stop::Ub(_) | Stop::Race(_) | Stop::OutOf(..))) => {
                // Running out of fuel leaves open whether the input is defined, so it outranks UB.
                if self.dropped.as_ref().is_none_or(|(first, _)| first.is_undefined() && !stop.is_undefined()) {
                    self.dropped = Some((stop.clone(), input.clone()));
                }
                return ControlFlow::Continue(());
            }
            Some(stop) => {
                if self.judgement.in_source.is_none() && self.judgement.symptom.verdict == Verdict::Agrees {
                    self.judgement.in_source = Some(stop.diagnostic());
                }
                return self.record(stopped(Verdict::Unsupported, "source", stop), input);
            }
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
            if let Some(symptom) = self.refinement(input, before, after, &options) {
                let is_comparable = symptom.verdict == Verdict::Reassociated;
                self.record(symptom, input)?;
                if !is_comparable {
                    return ControlFlow::Continue(());
                }
            }
            if self.judgement.warnings.is_empty() {
                self.judgement
                    .warnings
                    .extend(after.warnings.iter().map(|it| format!("in the target, {}", it.message)));
            }
        }
        self.hear_witnesses(input, after.as_ref().unwrap_or(before), &options)
    }

    fn note_backend(&mut self, backend: Backend) {
        if !self.judgement.backends.contains(&backend) {
            self.judgement.backends.push(backend);
        }
    }

    fn conclude(self) -> Judgement {
        let mut judgement = self.judgement;
        let verdict = judgement.symptom.verdict;
        if let (Verdict::Agrees, 0, Some((stop, input))) = (verdict, judgement.inputs_defined, self.dropped) {
            judgement.symptom = stopped(verdict_of_limit(&stop), "source", &stop);
            (judgement.in_source, judgement.input) = (Some(stop.diagnostic()), Some(input));
        } else if verdict == Verdict::Agrees && !self.is_informative {
            judgement.symptom = Symptom::unsupported("on every input tried, nearly all results are NaN or infinite");
        } else if verdict != Verdict::Unsupported {
            judgement.in_source = None;
        }
        if !judgement.changed {
            judgement.mark_unchanged();
        }
        judgement
    }
}

impl Judgement {
    /// Records that the passes left the function alone. Then only UB in it, or a finding, is still worth saying.
    pub(crate) fn mark_unchanged(&mut self) {
        (self.changed, self.unreached) = (false, Vec::new());
        let verdict = self.symptom.verdict;
        if verdict != Verdict::SourceUb && verdict.class_under(false) != Class::Finding {
            (self.symptom, self.input, self.in_source) = (Symptom::plain(Verdict::Unchanged), None, None);
        }
    }
}
