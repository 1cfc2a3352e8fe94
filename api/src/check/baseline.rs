//! Finds out whether another build, the baseline, has the failures that the tool under test has.

use loopcheck_campaign::{Obstacle, failure_without_input, readable_text};
use loopcheck_driver::{Tool, ToolError};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::print;
use loopcheck_oracle::{Check, Checked, Class, Oracle, Outcome, SourceFile, Subject};

use crate::source::Source;

/// What the baseline does with a function on which the tool under test fails.
#[derive(Clone, Debug)]
pub enum Baseline {
    FailsAlike(Outcome),
    FailsOtherwise(Outcome),
    Passes(Outcome),
    Inconclusive(Outcome),
    CannotRun(Obstacle),
    /// A RUN line gave this flag, which could make the baseline run code or write a file.
    UnsafeFlag(String),
    /// The baseline's check has no result for this function or global.
    NoResult,
}

impl Baseline {
    pub fn name(&self) -> &'static str {
        match self {
            Self::FailsAlike(_) => "fails-alike",
            Self::FailsOtherwise(_) => "fails-otherwise",
            Self::Passes(_) => "passes",
            Self::Inconclusive(_) | Self::CannotRun(_) | Self::UnsafeFlag(_) | Self::NoResult => "inconclusive",
        }
    }

    pub fn outcome(&self) -> Option<&Outcome> {
        match self {
            Self::FailsAlike(it) | Self::FailsOtherwise(it) | Self::Passes(it) | Self::Inconclusive(it) => Some(it),
            Self::CannotRun(_) | Self::UnsafeFlag(_) | Self::NoResult => None,
        }
    }
}

/// The check of one chunk, to be repeated on the baseline.
pub(super) struct Repetition<'a> {
    pub oracle: &'a Oracle,
    pub baseline: &'a Tool,
    pub tested: &'a Tool,
    pub lowering: Option<&'a Tool>,
    /// The flags that came from the file, and not from the user.
    pub flags_of_file: &'a [String],
    pub source: &'a Source,
    pub functions: &'a [Func],
}

impl Repetition<'_> {
    /// One answer for each of `failures`. The baseline runs once for all of them.
    pub fn compare(&self, failures: &[&Checked]) -> Vec<Baseline> {
        // A failure without a function is about the whole module, and shows only where all functions are checked.
        let functions = failures.iter().map(|it| it.function).collect::<Option<_>>();
        let results = self.results(functions.unwrap_or_else(|| self.functions.to_vec()));
        let answer = |failure: &&Checked| match &results {
            Ok(results) => {
                let theirs = results.iter().find(|it| it.function == failure.function);
                theirs.map_or(Baseline::NoResult, |theirs| self.answer(failure, theirs))
            }
            Err(answer) => Baseline::clone(answer),
        };
        failures.iter().map(answer).collect()
    }

    fn answer(&self, failure: &Checked, theirs: &Checked) -> Baseline {
        let outcome = theirs.judgement.outcome.clone();
        // In a pipeline, two passes may each break one function.
        let blamed = failure.first_bad_pass.as_ref().zip(theirs.first_bad_pass.as_ref());
        let is_alike = failure.judgement.outcome.is_same_failure(&outcome)
            && blamed.is_none_or(|(ours, theirs)| ours.name == theirs.name);
        match self.oracle.class(outcome.verdict()) {
            Class::Finding if is_alike => Baseline::FailsAlike(outcome),
            Class::Finding => Baseline::FailsOtherwise(outcome),
            Class::Clean => Baseline::Passes(outcome),
            Class::Inconclusive => Baseline::Inconclusive(outcome),
        }
    }

    /// The baseline's results, or else the answer for every failure.
    fn results(&self, functions: Vec<Func>) -> Result<Vec<Checked>, Box<Baseline>> {
        if let Some(flag) = self.flags_of_file.iter().find(|flag| self.baseline.is_unsafe(flag)) {
            return Err(Baseline::UnsafeFlag(flag.clone()).into());
        }
        let tool = self.baseline.with_flags(self.tested.flags().to_vec());
        let results = self.run(&tool, functions).unwrap_or_else(|error| Err(Obstacle::of(error, &tool)));
        // A tool that was ended because of the time may have looked like anything.
        results.map_err(|obstacle| match self.oracle.jobs.is_cancelled() {
            true => Baseline::Inconclusive(Outcome::OutOfTime).into(),
            false => Baseline::CannotRun(obstacle).into(),
        })
    }

    fn run(&self, tool: &Tool, functions: Vec<Func>) -> Result<Result<Vec<Checked>, Obstacle>, ToolError> {
        if let Some(failure) = failure_without_input(tool)? {
            return Ok(Err(Obstacle::Broken(failure)));
        }
        // Releases number some attributes differently in generic form, so one would misread what another printed.
        let is_foreign =
            self.source.text.is_converted && tool.print_options().release != self.tested.print_options().release;
        let (file, printed) =
            (self.source.as_file(), is_foreign.then(|| print(&self.source.module, &tool.print_options())));
        let text = match readable_text(tool, SourceFile { text: printed.as_deref().unwrap_or(file.text), ..file })? {
            Ok(text) => text,
            Err(failure) => return Ok(Err(Obstacle::CannotRead(failure))),
        };
        let lowering = self.lowering.map(|it| tool.with_flags(it.flags().to_vec()).nested()).transpose()?;
        let (subject, mut results) = (&Subject::Tool(tool.nested()?), Vec::new());
        let check = Check { oracle: self.oracle, subject, lowering: lowering.as_ref() };
        check.run(SourceFile { text: &text, ..file }, functions, |checked| results.push(checked))?;
        Ok(Ok(results))
    }
}
