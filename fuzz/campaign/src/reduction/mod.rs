//! Turns a failing program into a finding: reduces it, confirms it, and explains it.

mod evidence;
mod file;
mod reading;
mod reproducer;
mod runner;
mod sharing;
mod shrink;

use loopcheck_driver::ToolError;
use loopcheck_oracle::{Oracle, Subject, Verdict};
use loopcheck_reduce::Stage;

pub use self::file::{Predicate, ReduceError, Reduction};
use self::reproducer::Reproducer;
use self::runner::{HANGING, Runner};
use self::shrink::Shrinking;
pub(crate) use self::shrink::{Failing, differing_output};
use crate::renderer::Renderer;
use crate::results::{Finding, Origin};

/// Makes the findings of a campaign's samples.
pub(crate) struct Samples<'a> {
    runner: Runner,
    renderer: &'a dyn Renderer,
}

impl<'a> Samples<'a> {
    pub fn new(oracle: &Oracle, renderer: &'a dyn Renderer) -> Self {
        Self { runner: Runner::new(oracle), renderer }
    }

    /// Takes a tool to hang on a candidate much sooner. Results may then depend on the machine, as they do anyway where
    /// time is the limit.
    pub fn in_a_hurry(mut self) -> Self {
        self.runner.round_limit = 2 * HANGING;
        self
    }

    fn reproducer(&self, origin: Origin) -> Reproducer<'_> {
        Reproducer { runner: &self.runner, renderer: self.renderer, origin }
    }

    pub fn unreduced(&self, failing: &Failing, origin: Origin) -> Result<Finding, ToolError> {
        self.reproducer(origin).finding(failing, false)
    }

    /// A finding that stands in for the reduced one until there is time. Confirming a hang takes too long for that.
    pub fn provisional(&self, failing: &Failing, origin: Origin) -> Result<Finding, ToolError> {
        match &failing.subject {
            _ if failing.outcome.verdict() == Verdict::Timeout => Ok(self.reproducer(origin).unconfirmed(failing)),
            // With a `@main`, a program that crashed the tool may hang it or fill its memory in run after run.
            Subject::Tool(tool) => {
                let subject = Subject::Tool(tool.with_time_limit(2 * HANGING));
                self.unreduced(&Failing { subject, ..failing.clone() }, origin)
            }
            _ => self.unreduced(failing, origin),
        }
    }

    /// Reduces several programs side by side, with the result that each would have alone. `None` if `is_wanted` said
    /// no on the way.
    pub fn reduced(
        &self,
        samples: Vec<(Failing, Origin)>,
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<Option<Vec<Finding>>, ToolError> {
        let (failing, origins): (Vec<_>, Vec<_>) = samples.into_iter().unzip();
        let start = |failing| self.runner.start_shrinking(self.runner.isolate_pass(failing)?, Stage::Inputs);
        let mut all: Vec<_> = failing.into_iter().map(start).collect::<Result<_, _>>()?;
        // The rounds are limited, so that one program that shrinks slowly cannot hold up a campaign.
        let has_rounds_left = |it: &Shrinking| match it.search.failure.verdict() {
            _ if !it.is_batched(&self.runner) => it.search.rounds < 2000,
            Verdict::Timeout => it.search.rounds < 12,
            _ => it.search.rounds < 80 && it.other_crashes.get() < 64,
        };
        while self.runner.round(&mut all, &has_rounds_left)? {
            if !is_wanted() {
                return Ok(None);
            }
        }
        all.iter().zip(origins).map(|(it, origin)| self.reproducer(origin).smallest_confirmed(it).map(Some)).collect()
    }
}
