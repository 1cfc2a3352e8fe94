//! Proves one instance. Where a run needs the value of a term that has few, each value is a case with runs of its own.

use loopcheck_interp::symbolic::{Obstacle, ScalarType, Term, Terms, Trace};
use loopcheck_interp::{Execution, Options, Scalar, Stop};
use loopcheck_ir::OpKind;
use loopcheck_prove::{Claim, Decision, Goal, Output, cases_of, variables_of};

use super::data::{Sample, Slot, Variables};
use super::observed::{Outputs, Places};
use super::{BUDGET, Failure, Proving};
use crate::outcome::WhichSide;
use crate::proof::{NotProved, Premise, Question};

/// The runs that one instance may take, and those after which the integer arguments that caused them are pinned.
const MOST_RUNS: usize = 600;
const MOST_RUNS_FOR_ARGUMENTS: usize = 48;

/// On other data, and with both arms of each branch, the source may execute this many times the ops of its sample.
const SLOWDOWN: u64 = 64;
const SPARE_FUEL: u64 = 1_000_000;

/// No symbolic run executes more ops than this.
const MOST_FUEL: u64 = 400_000_000;

/// A term takes about as much memory as this many cells.
const CELLS_PER_TERM: usize = 4;

/// The values that some terms are assumed to have.
type Case = Vec<(Term, Scalar)>;

struct Work<'s> {
    sample: &'s Sample,
    terms: Terms,
    variables: Variables,
    /// Those of the source's runs.
    options: Options,
}

enum Interruption {
    Obstacle(WhichSide, Obstacle),
    Failure(Failure),
}

impl From<NotProved> for Interruption {
    fn from(reason: NotProved) -> Self {
        Self::Failure(Failure::Open(reason))
    }
}

impl Work<'_> {
    /// Pins the integer arguments in `terms` if there are any, and otherwise gives up.
    fn pin_or(&self, terms: &[Term], reason: NotProved) -> Failure {
        let numbers = variables_of(&self.terms, terms).into_iter();
        let arguments: Vec<_> = numbers.filter_map(|number| self.variables.arguments[number]).collect();
        if arguments.is_empty() { Failure::Open(reason) } else { Failure::Pin(arguments) }
    }
}

impl Proving<'_, '_> {
    pub(super) fn prove_cases(&mut self, sample: &Sample) -> Result<(), Failure> {
        let limits = &self.comparison.options;
        let fuel = sample.ops.saturating_mul(SLOWDOWN).saturating_add(SPARE_FUEL).min(limits.fuel);
        let options = Options { seed: sample.seed, fuel, ..limits.clone() };
        let mut terms = Terms::new(limits.max_elements / CELLS_PER_TERM);
        let variables = self.data.variables(sample, &mut terms);
        let mut work = Work { sample, terms, variables, options };
        let (mut cases, mut runs, mut taken, start) = (vec![Case::new()], 0, Vec::new(), self.progress.spent);
        while let Some(case) = cases.pop() {
            runs += 1;
            let (side, obstacle) = match self.prove_case(&mut work, &case) {
                Ok(()) => continue,
                Err(Interruption::Obstacle(side, obstacle)) => (side, obstacle),
                Err(Interruption::Failure(failure)) => return Err(failure),
            };
            let (reason, needed) = (NotProved::DependsOnData(side, obstacle), obstacle.term.as_slice());
            // An affine condition is about sizes, as a loop bound is.
            let is_about_size = |&term: &Term| obstacle.kind == OpKind::AffineIf && !work.terms.uses_cells(term);
            let found = obstacle.term.filter(|term| !is_about_size(term)).and_then(|term| cases_of(&work.terms, term));
            let Some((term, values)) = found else { return Err(work.pin_or(needed, reason)) };
            taken.push(term);
            let most = if work.terms.uses_cells(term) { MOST_RUNS } else { MOST_RUNS_FOR_ARGUMENTS };
            if runs + cases.len() > most || self.progress.spent - start > BUDGET + 16 * sample.ops {
                return Err(work.pin_or(&taken, reason));
            }
            cases.extend(values.into_iter().map(|value| [&case[..], &[(term, value)]].concat()));
        }
        Ok(())
    }

    fn run(&mut self, work: &mut Work, side: WhichSide, options: &Options) -> Result<(Execution, Trace), Interruption> {
        let mut variables = work.variables.terms.iter();
        let next = |_, _: Slot| work.terms.scalar(*variables.next().expect("a variable for each scalar"));
        let (input, globals) = self.data.fill(work.sample, true, next);
        let pair = &mut self.comparison.pair;
        let entry = if side == WhichSide::Source { &mut pair.source } else { &mut pair.target };
        entry.globals = globals;
        let options = entry.options(&Options { fuel: options.fuel.min(MOST_FUEL), ..options.clone() });
        let (execution, trace) = entry.program.run_symbolic(entry.function, &input, &options, &mut work.terms);
        self.progress.spent += execution.ops_executed;
        match (trace.obstacle, &execution.stop) {
            (Some(obstacle), _) => Err(Interruption::Obstacle(side, obstacle)),
            (_, None | Some(Stop::Ub(_))) => Ok((execution, trace)),
            (_, Some(Stop::Race(_) | Stop::OrderDependent(_))) if side == WhichSide::Target => Ok((execution, trace)),
            (_, Some(stop)) => Err(NotProved::Stopped(side, stop.clone()).into()),
        }
    }

    fn prove_case(&mut self, work: &mut Work, case: &Case) -> Result<(), Interruption> {
        work.terms.assume(case);
        let options = work.options.clone();
        let (before, ours) = self.run(work, WhichSide::Source, &options)?;
        let [never, always] = [false, true].map(|value| work.terms.constant(Scalar::bool(value)));
        if ours.undefined.contains(&always) {
            return Ok(());
        }
        let limits = Options { fuel: self.comparison.options.fuel, ..options };
        let (after, theirs) =
            self.run(work, WhichSide::Target, &self.comparison.pair.target_options(&before, &limits))?;
        if let Some(what) = after.unspecified.filter(|_| before.unspecified != after.unspecified) {
            return Err(NotProved::Unspecified(what).into());
        }
        // No condition says that a term is not poison, so such a case is claimed for more data than it has.
        let outside = case.iter().filter(|(_, value)| !value.is_poison());
        let mut excluded: Vec<_> = outside.map(|&(term, value)| work.terms.differs(term, value)).collect();
        excluded.extend(ours.undefined);

        // Terms cannot express a race or a mismatch. Those are ruled out only if no data leads to this case.
        if let Some(race) = after.stop.clone().filter(|stop| !matches!(stop, Stop::Ub(_))) {
            let reason = NotProved::Stopped(WhichSide::Target, race);
            return self
                .decide(work, [&excluded, &[always]], &[])
                .map_err(|open| open.map_or(REFUTED, |_| reason.into()));
        }
        let [source, target] = [ours.fails_assertion, theirs.fails_assertion].map(|it| it.unwrap_or(never));
        let assertions = [Output { source, target, ty: ScalarType::Int(1) }];
        let assertions = &assertions[..usize::from(source != target)];
        self.decide(work, [&excluded, &theirs.undefined], assertions).map_err(|open| {
            interruption(open, |goal| if let Goal::Never(_) = goal { Question::Undefined } else { Question::Assertion })
        })?;

        let executions = [before, after];
        if executions.iter().all(|execution| execution.stop.is_none()) {
            excluded.extend(ours.fails_assertion);
            let Outputs { pairings, places, is_mismatched, .. } =
                Outputs::of(&self.comparison.pair, &self.data, &executions, &mut work.terms)?;
            self.note(&executions, &work.terms);
            drop(executions);
            let (forbidden, pairings) = if is_mismatched { (&[always][..], &[][..]) } else { (&[][..], &pairings[..]) };
            self.decide(work, [&excluded, forbidden], pairings)
                .map_err(|open| interruption(open, |goal| question(goal, pairings, &places)))?;
        }
        Ok(())
    }

    fn note(&mut self, executions: &[Execution; 2], terms: &Terms) {
        for (execution, coverage) in executions.iter().zip(&mut self.progress.coverage) {
            coverage.add(execution);
            let is_approximate = execution.used_approximate_function || terms.has_approximate_function();
            let used = [(execution.used_addresses, Premise::Addresses), (is_approximate, Premise::SameFunctions)];
            for (_, premise) in used.into_iter().filter(|&(is_used, _)| is_used) {
                let known = &mut self.progress.proof.premises;
                known.extend(Some(premise).filter(|it| !known.contains(it)));
            }
        }
    }

    /// Fails with the goal that stays open, or with `None` if the judgement now has a finding.
    fn decide(&mut self, work: &Work, [excluded, forbidden]: [&[Term]; 2], outputs: &[Output]) -> Result<(), Open> {
        let claim = Claim { variables: &work.variables.all, excluded, forbidden, outputs };
        let Self { comparison, data, prover, progress, other_zero } = self;
        let options = Options {
            fuel: comparison.options.fuel.min(work.options.fuel.saturating_mul(SLOWDOWN)),
            ..work.options.clone()
        };
        let mut replay = |values: &[Scalar]| {
            progress.spent += work.sample.ops;
            comparison.replay((data, work.sample), values, &options, other_zero)
        };
        match prover.decide(&work.terms, claim, &mut replay) {
            Decision::Holds => {}
            Decision::HoldsAsReals => progress.proof.is_for_reals = true,
            Decision::Refuted => return Err(None),
            Decision::Open(goal, why) => return Err(Some((goal, why))),
        }
        Ok(())
    }
}

type Open = Option<(Goal, loopcheck_prove::WhyOpen)>;

const REFUTED: Interruption = Interruption::Failure(Failure::Refuted);

fn interruption(open: Open, question: impl FnOnce(Goal) -> Question) -> Interruption {
    open.map_or(REFUTED, |(goal, why)| NotProved::Open(question(goal), why).into())
}

fn question(goal: Goal, pairings: &[Output], places: &Places) -> Question {
    let position = pairings.iter().position(|&pairing| Goal::Refines(pairing) == goal);
    position.map_or(Question::Form, |position| Question::Output(places.of(position)))
}
