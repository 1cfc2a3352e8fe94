//! Puts test cases through a subject, alone or in batches, and says how they fail.

use std::cell::Cell;
use std::ops::Deref;
use std::slice;
use std::time::Duration;

use loopcheck_driver::{Tool, ToolError, ToolFailure};
use loopcheck_interp::Stop;
use loopcheck_ir::program::extract_function;
use loopcheck_ir::{Module, print};
use loopcheck_oracle::explain::{Effect, explain};
use loopcheck_oracle::{Inputs, Oracle, Outcome, Side, Subject, TransformFailure, Undecided, Verdict};
use loopcheck_reduce::{Failure, TestCase, reaches_output};

use super::sharing;

/// A candidate is small, so a tool that takes longer than this on it is taken to hang. The result of a reduction is
/// confirmed under the full limit.
pub(super) const HANGING: Duration = Duration::from_secs(2);

/// How candidates are given to a tool. The faster ways come first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Packing {
    OneModule,
    Chunks,
    Alone,
}

pub(super) struct Runner {
    pub oracle: Oracle,
    /// The same oracle with no backend but the reference. The others matter only for a `backend-mismatch`.
    reference: Oracle,
    pub packing: Packing,
    /// The longest that a tool may take for a round of candidates, if that is less than its own limit.
    pub round_limit: Duration,
}

/// How well the output of a program shows its failure. The best comes first.
#[derive(Clone, Copy)]
enum Visibility {
    /// The output differs, or the failure needs no run.
    Plain,
    /// An undefined value reaches an output, or an output depends on the op that is undefined.
    Undefined,
    /// No output depends on the op that is undefined, so a native run would show nothing.
    Dead,
}

/// How a test case fails, and how well its output shows that.
#[derive(Clone)]
pub(super) struct Shown {
    outcome: Outcome,
    visibility: Visibility,
}

impl Shown {
    pub fn new(case: &TestCase, outcome: Outcome, target: Option<&Module>) -> Self {
        let is_dead = |op| {
            let function = target.zip(case.entry).and_then(|(it, entry)| it.function(entry.name(&case.module)));
            target.zip(function).is_some_and(|(target, function)| !reaches_output(target, function, op))
        };
        let visibility = match &outcome {
            Outcome::TargetStopped(Stop::Ub(report)) if is_dead(report.site.op) => Visibility::Dead,
            Outcome::TargetStopped(Stop::Race(race))
                if is_dead(race.earlier.site.op) || is_dead(race.later.site.op) =>
            {
                Visibility::Dead
            }
            _ if matches!(outcome.verdict(), Verdict::NewUb | Verdict::Race) => Visibility::Undefined,
            _ => Visibility::Plain,
        };
        Self { outcome, visibility }
    }
}

impl Deref for Shown {
    type Target = Outcome;

    fn deref(&self) -> &Outcome {
        &self.outcome
    }
}

impl Failure for Shown {
    fn obscurity(&self) -> u8 {
        self.visibility as u8
    }
}

/// A candidate, and the failure that it must show.
#[derive(Clone, Copy)]
pub(super) struct Question<'a> {
    pub case: &'a TestCase,
    pub wanted: &'a Outcome,
    /// Whether a wrong result is as welcome as the undefined behaviour that is wanted. Only a reduced program is asked
    /// that, since a large one may well have a wrong result for another reason.
    pub accepts_wrong_result: bool,
    /// Whether the candidate must not have a dependence that the pass reverses.
    pub keeps_dependences: bool,
    /// Counts the candidates that crashed or hung the tool in another way, since each of them costs a process.
    pub other_crashes: &'a Cell<usize>,
}

pub(super) fn text(subject: &Subject, case: &TestCase) -> String {
    print(&case.module, &subject.print_options())
}

/// Whether only a run of the target can show this failure.
pub(super) fn needs_run(wanted: &Outcome) -> bool {
    !wanted.verdict().ends_the_process() && wanted.verdict() != Verdict::InvalidIr
}

impl Runner {
    pub fn new(oracle: &Oracle) -> Self {
        let reference =
            Oracle { limits: oracle.limits.clone(), strict_float: oracle.strict_float, ..Oracle::default() };
        Self { oracle: oracle.without_proof(), reference, packing: Packing::OneModule, round_limit: Duration::MAX }
    }

    /// `wanted` is the failure that is looked for, if one is.
    pub fn judge(&self, case: &TestCase, target: &Side, wanted: Option<&Outcome>) -> Outcome {
        let needs_backends = wanted.is_none_or(|wanted| wanted.verdict() == Verdict::BackendMismatch);
        let oracle = if needs_backends { &self.oracle } else { &self.reference };
        let Some(entry) = case.entry else { return Undecided::NoFunction.into() };
        oracle.judge(&Side::new(&case.module), target, entry, Inputs::Given(slice::from_ref(&case.input), None)).outcome
    }

    fn transform(&self, subject: &Subject, case: &TestCase) -> Result<Result<Module, TransformFailure>, ToolError> {
        let Some(tool) = self.batching_tool(subject) else {
            return subject.apply(&case.module, || text(subject, case));
        };
        // This saves the run in which the tool reads its own output, as a batch does.
        let mut result = None;
        tool.transform_each(&[text(subject, case)], &|| true, &mut |_, it| {
            result = Some(it.cloned().map_err(|failure| TransformFailure::Tool(failure.clone())));
        })?;
        Ok(result.expect("a wanted program is delivered"))
    }

    /// The outcome of one test case in a run of its own, and its target if there is one.
    pub fn run_alone(
        &self,
        subject: &Subject,
        case: &TestCase,
        wanted: Option<&Outcome>,
    ) -> Result<(Outcome, Option<Module>), ToolError> {
        Ok(match self.transform(subject, case)? {
            Ok(target) => (self.judge(case, &Side::new(&target), wanted), Some(target)),
            Err(failure) => (failure.into(), None),
        })
    }

    /// The subject's tool, if it takes candidates in batches.
    pub fn batching_tool<'s>(&self, subject: &'s Subject) -> Option<&'s Tool> {
        subject.as_tool().filter(|_| self.packing != Packing::Alone)
    }

    pub fn reverses_dependence(&self, case: &TestCase, target: Option<&Module>) -> bool {
        target.zip(case.entry).is_some_and(|(target, entry)| {
            let target = extract_function(target, entry.name(&case.module));
            let explanation = explain(&case.module, entry, &case.input, &target, &self.oracle.limits);
            explanation.effect == Some(Effect::ReversedDependence)
        })
    }

    /// `outcome`, if it is the failure that `question` asks for.
    fn answer(&self, question: Question, outcome: Outcome, target: Option<&Module>) -> Option<Shown> {
        let is_same = question.wanted.is_same_failure(&outcome)
            || question.accepts_wrong_result && outcome.verdict() == Verdict::WrongResult;
        question.other_crashes.update(|count| count + usize::from(!is_same && outcome.verdict().ends_the_process()));
        let is_illegal_input = || question.keeps_dependences && self.reverses_dependence(question.case, target);
        (is_same && !is_illegal_input()).then(|| Shown::new(question.case, outcome, target))
    }

    pub fn ask_one(&self, subject: &Subject, question: Question) -> Result<Option<Shown>, ToolError> {
        let (outcome, target) = self.run_alone(subject, question.case, Some(question.wanted))?;
        Ok(self.answer(question, outcome, target.as_ref()))
    }

    /// Answers a prefix of `questions`, which must not be empty. If a crash or a hang is wanted, the first one ends it.
    pub fn ask_batch(&self, tool: &Tool, questions: &[Question]) -> Result<Vec<Option<Shown>>, ToolError> {
        let all_need_runs = questions.iter().all(|it| needs_run(it.wanted));
        let shared = (self.packing == Packing::OneModule && all_need_runs).then(|| sharing::parts(tool, questions));
        let (renamed, parts) = shared.flatten().unzip();
        let cases: Vec<_> = match &renamed {
            Some(renamed) => renamed.iter().collect(),
            None => questions.iter().map(|it| it.case).collect(),
        };
        let texts = || Vec::from_iter(cases.iter().map(|case| print(&case.module, &tool.print_options())));
        let mut answers = Vec::new();
        let deliver = &mut |positions: std::ops::Range<usize>, result: Result<&Module, &ToolFailure>| {
            let target = result.map(Side::new);
            for (case, question) in cases[positions.clone()].iter().zip(&questions[positions]) {
                let outcome = match &target {
                    Ok(target) => self.judge(case, target, Some(question.wanted)),
                    Err(failure) => (*failure).clone().into(),
                };
                answers.push(self.answer(Question { case, ..*question }, outcome, result.ok()));
            }
        };
        let wanted = questions[0].wanted.verdict();
        let may_go_on = Cell::new(true);
        let is_wanted = &|| may_go_on.replace(!wanted.ends_the_process());
        match parts {
            Some(parts) => tool.without_diagnosis().transform_parts(&parts, is_wanted, deliver)?,
            None if all_need_runs => tool.without_diagnosis().transform_each(&texts(), is_wanted, deliver)?,
            None if wanted == Verdict::Timeout => {
                tool.with_time_limit(HANGING).transform_each(&texts(), is_wanted, deliver)?
            }
            None if wanted == Verdict::Crash => tool.for_crashes_only().transform_each(&texts(), is_wanted, deliver)?,
            None if questions.iter().all(|it| sharing::is_verifier_error(it.wanted)) => {
                tool.without_frames().transform_each(&texts(), is_wanted, deliver)?
            }
            None => tool.transform_each(&texts(), is_wanted, deliver)?,
        };
        Ok(answers)
    }
}
