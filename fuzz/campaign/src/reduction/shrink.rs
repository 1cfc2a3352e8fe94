//! Runs the reducer's search with the oracle as its predicate. Several searches can share each run of a tool.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::BTreeMap;

use loopcheck_driver::{Tool, ToolError};
use loopcheck_oracle::{Outcome, Output, Subject, Verdict};
use loopcheck_reduce::{Candidate, Judging, Observed, Search, Stage, TestCase};

use super::runner::{Packing, Question, Runner, Shown, needs_run, text};
use super::sharing::{ask_verifier, can_share_a_module, is_verifier_error};
use crate::catalogue::{blamed_pass, trusts_caller};

/// The candidates of one round for a tool that takes batches. More would mostly edit ops that an earlier one removes.
const BATCH_CANDIDATES: usize = 32;

/// The candidates of any other round, which ends at the first one that fails.
pub(super) const SINGLE_CANDIDATES: usize = 4;

/// A search for invalid IR stops putting its candidates into one module when that has been in vain this often.
const MAX_SHARED_IN_VAIN: usize = 3;

/// A test case, the subject that it fails under, and how it fails.
#[derive(Clone)]
pub(crate) struct Failing {
    pub case: TestCase,
    pub subject: Subject,
    pub outcome: Outcome,
}

/// The output that differs, if that is the failure.
pub(crate) fn differing_output(outcome: &Outcome) -> Option<Observed> {
    let (Outcome::Differs(difference) | Outcome::Reassociated(difference)) = outcome else { return None };
    match &difference.place.output {
        Output::Result(position) => Some(Observed::Result(*position)),
        Output::Argument(position) => Some(Observed::Argument(*position)),
        Output::Global(name) => Some(Observed::Global(name.clone())),
        Output::InitialGlobal(_) => None,
        Output::Line { .. } => Some(Observed::Prints),
    }
}

/// The position of a search among those that run side by side, and of a candidate in its round.
type Place = (usize, usize);

/// The reduction of one failing test case.
pub(super) struct Shrinking {
    /// The subject of the original test case. A candidate may have simpler passes.
    subject: Subject,
    pub search: Search<Shown>,
    /// The pass trusts its caller, and the original program had no dependence for it to reverse. A candidate that has
    /// one would blame the pass for what the reducer did.
    keeps_dependences: bool,
    pub other_crashes: Cell<usize>,
    shared_in_vain: Cell<usize>,
}

impl Shrinking {
    /// The subject with the passes of `case`. It keeps the user's spelling of the flags for as long as it can.
    fn subject_for(&self, case: &TestCase) -> Option<Cow<'_, Subject>> {
        match case.passes == self.subject.passes() {
            true => Some(Cow::Borrowed(&self.subject)),
            false => self.subject.with_passes(&case.passes).map(Cow::Owned),
        }
    }

    pub fn question<'a>(&'a self, case: &'a TestCase) -> Question<'a> {
        let Self { search, keeps_dependences, other_crashes, .. } = self;
        Question {
            case,
            wanted: &search.failure,
            accepts_wrong_result: false,
            keeps_dependences: *keeps_dependences,
            other_crashes,
        }
    }

    fn question_about<'a>(&'a self, candidate: &'a Candidate) -> Question<'a> {
        let accepts_wrong_result = candidate.must_expose && self.search.failure.verdict() == Verdict::NewUb;
        Question { accepts_wrong_result, ..self.question(&candidate.case) }
    }

    /// `case` must be the best test case, or one that was the best before.
    pub fn failing(&self, case: &TestCase, outcome: &Outcome) -> Failing {
        let subject = self.subject_for(case).expect("these passes have been run").into_owned();
        Failing { case: case.clone(), subject, outcome: outcome.clone() }
    }

    pub fn best(&self) -> Failing {
        self.failing(&self.search.best, &self.search.failure)
    }

    pub fn is_batched(&self, runner: &Runner) -> bool {
        runner.batching_tool(&self.subject).is_some()
    }

    /// Starts the search again from `case`, which must fail as the best one does.
    pub fn restart(&mut self, runner: &Runner, case: TestCase, last_stage: Stage) {
        self.search = runner.search(&self.subject, case, self.search.failure.clone(), last_stage);
    }

    /// Whether `case` is sure to fail as the best one does, since they differ only in an input that the tool never sees.
    fn fails_like_best(&self, case: &TestCase) -> bool {
        let (best, subject) = (&self.search.best, &self.subject);
        !needs_run(&self.search.failure) && case.passes == best.passes && text(subject, case) == text(subject, best)
    }

    /// Whether the verifier's errors in a module with the best program may tell if `case` fails.
    fn may_ask_verifier(&self, case: &TestCase) -> bool {
        let Search { best, failure, .. } = &self.search;
        is_verifier_error(failure)
            && self.shared_in_vain.get() < MAX_SHARED_IN_VAIN
            && case.passes == best.passes
            && can_share_a_module(case)
    }

    /// Asks about the candidates one at a time, until one fails.
    fn ask_each(&self, runner: &Runner, round: &[Candidate]) -> Result<Vec<Option<Shown>>, ToolError> {
        let mut answers = Vec::new();
        for candidate in round {
            let question = self.question_about(candidate);
            let answer = self.subject_for(&candidate.case).map(|subject| runner.ask_one(&subject, question));
            answers.push(without_flags_error(answer.transpose())?.flatten().flatten());
            if answers[answers.len() - 1].is_some() {
                break;
            }
        }
        Ok(answers)
    }
}

/// `None` if the tool does not take the options that an edit made. That only rules out the candidate.
fn without_flags_error<T>(result: Result<T, ToolError>) -> Result<Option<T>, ToolError> {
    if let Err(ToolError::Flags { .. }) = result { Ok(None) } else { result.map(Some) }
}

impl Runner {
    fn search(&self, subject: &Subject, case: TestCase, outcome: Shown, last_stage: Stage) -> Search<Shown> {
        let (candidates, judging) = match self.batching_tool(subject) {
            None => (SINGLE_CANDIDATES, Judging::OneByOne),
            Some(_) if outcome.verdict().ends_the_process() => (BATCH_CANDIDATES, Judging::UntilOneFails),
            Some(_) => (BATCH_CANDIDATES, Judging::AllAtOnce),
        };
        let mut search = Search::new(case, outcome, &self.oracle.limits, candidates, last_stage);
        search.judging = judging;
        if let Some(observed) = differing_output(&search.failure).filter(|_| last_stage > Stage::Symbols) {
            search.try_slice_first(observed);
        }
        search
    }

    /// Runs each pass of a pipeline alone, on the output of the passes before it, and gives the first one that fails.
    /// If none does, the pipeline is kept whole.
    pub fn isolate_pass(&self, failing: Failing) -> Result<Failing, ToolError> {
        let mut case = failing.case.clone();
        // A tool's own parser or printer may be at fault, and a finding under the pass would then cover all of its faults.
        if let Some(tool) =
            failing.subject.as_tool().filter(|it| it.has_own_parser() && failing.outcome.verdict().is_miscompile())
        {
            let (subject, case) =
                (Subject::Tool(tool.with_passes(&[])), TestCase { passes: Vec::new(), ..case.clone() });
            let (outcome, _) = self.run_alone(&subject, &case, None)?;
            if failing.outcome.is_same_failure(&outcome) {
                return Ok(Failing { case, subject, outcome });
            }
        }
        for pass in failing.case.passes.iter().filter(|_| failing.case.passes.len() > 1) {
            case.passes = vec![pass.clone()];
            let Some(subject) = failing.subject.with_passes(&case.passes) else { break };
            // What was taken for a pass may be a setting that another flag needs.
            let Some((outcome, target)) = without_flags_error(self.run_alone(&subject, &case, None))? else { break };
            if self.oracle.is_finding(&outcome) {
                return Ok(Failing { case, subject, outcome });
            }
            let Some(target) = target else { break };
            let entry = case.entry.map(|entry| target.function(entry.name(&case.module)));
            if entry == Some(None) {
                break;
            }
            (case.module, case.entry) = (target, entry.flatten());
        }
        Ok(failing)
    }

    pub fn start_shrinking(&self, failing: Failing, last_stage: Stage) -> Result<Shrinking, ToolError> {
        let Failing { case, subject, outcome } = failing;
        let is_trusting = outcome.verdict().is_miscompile()
            && subject.as_tool().is_some()
            && trusts_caller(&blamed_pass(&case.passes, &case.module));
        let needs_target = is_trusting || matches!(outcome, Outcome::TargetStopped(_));
        let (again, target) =
            needs_target.then(|| self.run_alone(&subject, &case, Some(&outcome))).transpose()?.unzip();
        let target = target.flatten();
        let keeps_dependences = is_trusting && !self.reverses_dependence(&case, target.as_ref());
        // An outcome names ops of the target that it came from.
        let shown = match again.filter(|again| outcome.is_same_failure(again)) {
            Some(again) => Shown::new(&case, again, target.as_ref()),
            None => Shown::new(&case, outcome, None),
        };
        let search = self.search(&subject, case, shown, last_stage);
        Ok(Shrinking { subject, search, keeps_dependences, other_crashes: Cell::new(0), shared_in_vain: Cell::new(0) })
    }

    /// The answers for those of `places` that one run of the tool's verifier settles.
    fn answers_of_verifier(
        &self,
        tool: &Tool,
        all: &[Shrinking],
        rounds: &[Vec<Candidate>],
        places: &[Place],
    ) -> Result<Vec<(Place, Option<Shown>)>, ToolError> {
        let case = |(owner, at): Place| &rounds[owner][at].case;
        let fits = |&place: &Place| self.packing == Packing::OneModule && all[place.0].may_ask_verifier(case(place));
        let places: Vec<_> = places.iter().copied().filter(fits).collect();
        let by_search: Vec<_> = places.chunk_by(|a, b| a.0 == b.0).collect();
        let questions = |places: &&[Place]| {
            let shrinking = &all[places[0].0];
            let cases = places.iter().map(|&place| case(place)).chain([&shrinking.search.best]);
            cases.map(|case| shrinking.question(case)).collect()
        };
        let replies = without_flags_error(ask_verifier(tool, &Vec::from_iter(by_search.iter().map(questions))))?;
        let mut answers = Vec::new();
        for (places, reply) in by_search.into_iter().zip(replies.unwrap_or_default()) {
            all[places[0].0].shared_in_vain.update(|count| count + usize::from(reply.is_none()));
            answers.extend(places.iter().copied().zip(reply.unwrap_or_default()));
        }
        Ok(answers)
    }

    /// Gives one round to each search that `goes_on`, in as few runs of a tool as possible. Returns whether any search
    /// had a candidate.
    pub fn round(&self, all: &mut [Shrinking], goes_on: &dyn Fn(&Shrinking) -> bool) -> Result<bool, ToolError> {
        let next = |it: &mut Shrinking| if goes_on(it) { it.search.candidates() } else { Vec::new() };
        let rounds: Vec<Vec<Candidate>> = all.iter_mut().map(next).collect();
        let mut answers: Vec<Vec<_>> = rounds.iter().map(|round| vec![None; round.len()]).collect();
        let mut batches = BTreeMap::new();
        for (owner, (shrinking, round)) in all.iter().zip(&rounds).enumerate() {
            if !shrinking.is_batched(self) {
                answers[owner] = shrinking.ask_each(self, round)?.into_iter().map(Some).collect();
                continue;
            }
            let wanted = shrinking.search.failure.verdict();
            for (position, candidate) in round.iter().enumerate() {
                if shrinking.fails_like_best(&candidate.case) {
                    answers[owner][position] = Some(Some(shrinking.search.failure.clone()));
                    continue;
                }
                let subject = shrinking.subject_for(&candidate.case).expect("a tool takes any passes");
                // A batch that looks for a crash stops at the first one, so it serves only one search.
                let key =
                    (wanted.ends_the_process().then_some(owner), wanted == Verdict::InvalidIr, subject.run_line());
                batches.entry(key).or_insert_with(|| (subject, Vec::new())).1.push((owner, position));
            }
        }
        for (subject, mut places) in batches.into_values() {
            let tool = &subject.as_tool().expect("only a tool takes batches").with_time_limit(self.round_limit);
            for ((owner, at), answer) in self.answers_of_verifier(tool, all, &rounds, &places)? {
                answers[owner][at] = Some(answer);
            }
            places.retain(|&(owner, at)| answers[owner][at].is_none());
            if places.is_empty() {
                continue;
            }
            let questions: Vec<_> =
                places.iter().map(|&(owner, at)| all[owner].question_about(&rounds[owner][at])).collect();
            let replies = without_flags_error(self.ask_batch(tool, &questions))?.unwrap_or(vec![None; places.len()]);
            places.into_iter().zip(replies).for_each(|((owner, at), reply)| answers[owner][at] = Some(reply));
        }
        let had_any = rounds.iter().any(|round| !round.is_empty());
        for ((shrinking, round), answers) in all.iter_mut().zip(rounds).zip(answers) {
            if !round.is_empty() {
                shrinking.search.learn(round, answers.into_iter().map_while(|answer| answer).collect());
            }
        }
        Ok(had_any)
    }
}
