//! Tries to prove, after the tests, that the target refines the source for all data at each of some instances.
//!
//! An instance is taken from a real input on which the source is defined. If an integer argument turns out to steer the
//! run, it is pinned, and the proof starts again. The first instance that compares anything may cost as much as the limits
//! allow. The others share a budget of ops, so the result is the same on every machine unless a solver runs out of time.

mod cases;
mod data;
mod observed;
mod replay;

use std::ops::ControlFlow;

use loopcheck_interp::{Input, Options, Stop};
use loopcheck_prove::Prover;
use rustc_hash::FxHashSet;

use self::data::{Data, Sample};
use self::replay::OtherZero;
use super::outputs::Outputs;
use super::refinement::is_failed_assertion;
use super::{Comparison, Inputs};
use crate::inputs::{Coverage, Search, Stage, Trial};
use crate::outcome::{Outcome, Setup};
use crate::proof::{Instance, NotProved, Proof, ProofOptions, Unknown};
use crate::side::Side;

/// The ops and cells that the instances of one function may take. The small instances get half of that.
const BUDGET: u64 = 3_000_000;

/// What an instance costs beside its ops and cells.
const INSTANCE_COST: u64 = 500;

/// After this many instances that stay open, no more are searched for a counterexample.
const MOST_OPEN: usize = 4;

/// Why the work on an instance ended without a proof.
enum Failure {
    /// The judgement has a finding.
    Refuted,
    /// These integer arguments steer the run.
    Pin(Vec<usize>),
    Open(NotProved),
}

/// What has been proved with one set of pinned arguments.
struct Progress<'a> {
    seen: FxHashSet<Instance>,
    proof: Proof,
    open: Vec<(NotProved, Instance)>,
    spent: u64,
    /// Whether some instance has an output that a wrong target would get wrong.
    has_compared: bool,
    coverage: [Coverage<'a>; 2],
}

struct Proving<'c, 'a> {
    comparison: &'c mut Comparison<'a>,
    data: Data,
    prover: Prover<'c>,
    progress: Progress<'a>,
    other_zero: OtherZero,
}

/// Breaks with the arguments to pin, or with none if the proof is over.
type Flow = ControlFlow<Vec<usize>>;

impl Proving<'_, '_> {
    fn try_trial(&mut self, Trial { input, globals, seed, execution, .. }: Trial, budget: u64) -> Flow {
        let (sample, progress) = (Sample { input, globals, seed, ops: execution.ops_executed }, &mut self.progress);
        let instance = self.data.instance(&sample);
        if self.comparison.oracle.jobs.is_cancelled() {
            return Flow::Break(Vec::new());
        }
        let is_spare = progress.has_compared || !progress.open.is_empty();
        match &execution.stop {
            _ if progress.seen.contains(&instance) => return Flow::Continue(()),
            Some(Stop::OutOf(..)) => progress.proof.is_cut_short = true,
            Some(stop) if !is_failed_assertion(stop) => {}
            _ if is_spare && progress.spent + 2 * sample.ops + sample.cells() > budget => {
                progress.proof.is_cut_short = true
            }
            _ => {
                let mut outputs = Outputs::default();
                if execution.stop.is_none() {
                    outputs.add(&self.comparison.pair.source, &sample.input, &execution);
                }
                return self.try_instance(&sample, instance, outputs.has_defined);
            }
        }
        Flow::Continue(())
    }

    fn try_instance(&mut self, sample: &Sample, instance: Instance, compares: bool) -> Flow {
        self.progress.spent += sample.cells() + INSTANCE_COST;
        let (proved, progress) = (self.prove_cases(sample), &mut self.progress);
        // Other data of the same instance may still show that it compares something.
        progress.seen.extend((compares || progress.has_compared || proved.is_err()).then(|| instance.clone()));
        match proved {
            Ok(()) => {
                progress.has_compared |= compares;
                if !progress.proof.instances.contains(&instance) {
                    progress.proof.instances.push(instance);
                }
            }
            Err(Failure::Refuted) => return Flow::Break(Vec::new()),
            Err(Failure::Pin(arguments)) => return Flow::Break(arguments),
            Err(Failure::Open(reason)) => progress.open.push((reason, instance)),
        }
        let may_be_refuted = |(reason, _): &(NotProved, _)| matches!(reason, NotProved::Open(..));
        let is_over = progress.open.len() >= MOST_OPEN || !progress.open.iter().all(may_be_refuted);
        if is_over { Flow::Break(Vec::new()) } else { Flow::Continue(()) }
    }

    fn try_given(&mut self, inputs: &[Input], options: &Options) -> Flow {
        inputs.iter().try_for_each(|input| {
            self.comparison.pair.source.globals = None;
            let execution = self.comparison.pair.source.run(input, options);
            let (input, seed) = (input.clone().into(), options.seed);
            self.try_trial(
                Trial { input, globals: None, seed, stage: Stage::Styles, has_special_values: false, execution },
                BUDGET,
            )
        })
    }

    /// If the source needs large buffers, no small instance is defined. Its pinned arguments still take the small values.
    fn try_with_small_arguments(&mut self, trial: Trial) -> Flow {
        let (inputs, globals, seed) = (self.data.with_small_arguments(&trial.input), trial.globals.clone(), trial.seed);
        self.try_trial(trial, BUDGET)?;
        let options =
            Options { seed, fuel: self.comparison.options.fuel.min(BUDGET / 4), ..self.comparison.options.clone() };
        inputs.into_iter().try_for_each(|input| {
            self.comparison.pair.source.globals = globals.clone();
            let execution = self.comparison.pair.source.run(&input, &options);
            let trial = Trial {
                input: input.into(),
                globals: globals.clone(),
                seed,
                stage: Stage::Styles,
                has_special_values: false,
                execution,
            };
            self.try_trial(trial, BUDGET)
        })
    }

    /// The small instances, and then those that the tests take: next to each constant, and large enough to be defined.
    fn try_searched(&mut self, mut search: Search) -> Flow {
        for point in search.grid(&self.data.pinned(), self.data.has_layouts()) {
            if self.progress.spent > BUDGET / 2 {
                self.progress.proof.is_cut_short = true;
                break;
            }
            let trial = search.trial_at(&point, BUDGET / 4);
            self.progress.spent += (trial.execution.ops_executed + INSTANCE_COST) / 8;
            // A function with a fixed size has one point, however much that costs.
            if self.data.can_vary() || !matches!(trial.execution.stop, Some(Stop::OutOf(..))) {
                self.try_trial(trial, BUDGET / 2)?;
            }
        }
        let mut has_varied = false;
        loop {
            let has_result = self.progress.has_compared || !self.progress.open.is_empty();
            if has_result && !self.data.can_vary() {
                return Flow::Continue(());
            } else if self.progress.spent > if has_result { BUDGET - BUDGET / 8 } else { 16 * BUDGET } {
                self.progress.proof.is_cut_short = true;
                return Flow::Continue(());
            }
            match search.next().filter(|trial| trial.stage <= Stage::Boundaries) {
                Some(trial) if trial.has_special_values => {}
                Some(trial) if !has_varied && trial.execution.stop.is_none() => {
                    has_varied = true;
                    self.try_with_small_arguments(trial)?
                }
                Some(trial) => self.try_trial(trial, BUDGET)?,
                None => return Flow::Continue(()),
            }
        }
    }

    fn finish(self, options: &ProofOptions) {
        let Self { comparison, data, prover, progress, other_zero } = self;
        let Progress { mut proof, open, has_compared, coverage, .. } = progress;
        if let Some((outcome, input, setup)) = other_zero.filter(|_| !comparison.is_reassociated) {
            _ = comparison.record_with(outcome, &input, setup);
        }
        if comparison.oracle.is_finding(&comparison.judgement.outcome) {
            return;
        }
        // Floats were seen to round otherwise, perhaps at an instance that the proof does not have.
        proof.is_for_reals |= comparison.is_reassociated;
        let is_refused = proof.is_for_reals && comparison.oracle.strict_float;
        let shortfall =
            if has_compared { is_refused.then_some(NotProved::OnlyForReals) } else { Some(NotProved::NothingCompared) };
        let unreached = coverage.map(|it| it.unreached());
        let has_missed_code = proof.is_cut_short && unreached[1].iter().any(|it| !it.ran_once);
        let shortfall = shortfall.or(has_missed_code.then_some(NotProved::CodeLeftOut));
        if let Some((reason, instance)) = open.into_iter().next().or(shortfall.map(|it| (it, Instance::new()))) {
            return comparison.end_proof(Outcome::Unknown(Unknown { reason, instance, names: proof.names }.into()));
        }
        proof.steps = prover.steps;
        proof.solver = options.solver.as_ref().filter(|_| proof.steps.solver > 0).map(|solver| solver.name().into());
        proof.premises.extend(data.premises());
        proof.premises.sort_unstable();
        proof.premises.dedup();
        [comparison.judgement.unreached, comparison.judgement.unreached_in_target] = unreached;
        comparison.end_proof(Outcome::Proved(proof.into()));
    }
}

impl<'a> Comparison<'a> {
    /// Whether the tests found nothing wrong, and compared something.
    fn has_passed_tests(&self) -> bool {
        let is_clean = matches!(self.judgement.outcome, Outcome::Agrees | Outcome::Reassociated(_));
        let has_compared = self.judgement.inputs_defined > 0 && (self.outputs.has_defined || !self.outputs.has_poison);
        is_clean && has_compared && !self.oracle.is_finding(&self.judgement.outcome)
    }

    fn end_proof(&mut self, outcome: Outcome) {
        (self.judgement.outcome, self.judgement.input, self.judgement.setup) = (outcome, None, Setup::None);
    }

    /// Makes the judgement `proved`, `proved-as-reals`, `unknown` or a finding, unless the tests have decided it.
    pub(super) fn prove(&mut self, source: &'a Side, target: &'a Side, inputs: Inputs, options: &ProofOptions) {
        if !(options.skips_testing || self.has_passed_tests()) {
            return;
        }
        let (before, after) = (self.pair.source.function, self.pair.target.function);
        let name = |&argument| source.module.value_name(argument).map(Into::into);
        let names: Vec<_> = source.module.arguments(source.module.body(before.0)).iter().map(name).collect();
        let symbols = [source.reachable_symbols(before.0), target.reachable_symbols(after.0)];
        let data = match Data::new(self, (source, &symbols[0]), (target, &symbols[1]), inputs) {
            Ok(data) => data,
            Err(reason) => {
                return self.end_proof(Outcome::Unknown(Unknown { reason, instance: Vec::new(), names }.into()));
            }
        };
        // The loops of an adapter are not the target's.
        let own = &symbols[1][usize::from(target.adapter.is_some())..];
        let coverage = [Coverage::new(source.module, &symbols[0]), Coverage::new(target.module, own)];
        let start = || {
            let (instances, premises, steps, names) = (Vec::new(), Vec::new(), Default::default(), names.clone());
            let proof =
                Proof { is_for_reals: false, instances, is_cut_short: false, premises, steps, solver: None, names };
            Progress {
                seen: FxHashSet::default(),
                proof,
                open: Vec::new(),
                spent: 0,
                has_compared: false,
                coverage: coverage.clone(),
            }
        };
        let (oracle, limits, prover) = (self.oracle, self.options.clone(), Prover::new(options.solver.as_deref()));
        let mut proving = Proving { comparison: self, data, prover, progress: start(), other_zero: None };
        loop {
            let flow = match inputs {
                Inputs::Given(inputs, _) => proving.try_given(inputs, &limits),
                Inputs::FromSignature => {
                    match Search::new((source, before), Some((target, after)), &oracle.inputs, &limits) {
                        Ok(search) => proving.try_searched(search),
                        Err(_) => Flow::Continue(()),
                    }
                }
            };
            let Some(arguments) = flow.break_value().filter(|arguments| !arguments.is_empty()) else { break };
            proving.data.pin(&arguments);
            (proving.progress, proving.prover.steps) = (start(), Default::default());
        }
        proving.finish(options);
    }
}
