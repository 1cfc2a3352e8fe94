//! The samples that a survey with a time limit has yet to reduce.
//!
//! One reduction takes as long as a thousand cases, so reducing each sample at once would keep later passes from their
//! turn. The first sample of each way in which a pass fails is stored as it is, and its reduced form takes its place if
//! time allows.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use loopcheck_oracle::{Cause, Verdict};

use super::batch::FailingCase;
use crate::results::Failure;

/// This many samples of one pass may share the runs of the tool.
const SIDE_BY_SIDE: usize = 3;

#[derive(Default)]
pub(super) struct Postponed {
    waiting: Vec<FailingCase>,
    /// The failures that have a stored sample, without what differs among the cases of one bug.
    seen: BTreeSet<Failure>,
    /// How often samples have been taken, by pass and by whether they were miscompiles.
    turns: BTreeMap<(String, bool), usize>,
    /// The time that all workers have spent on reducing.
    pub spent: Duration,
}

fn kind(case: &FailingCase) -> (String, bool) {
    (case.key.failure.pass.clone(), case.key.failure.verdict.is_miscompile())
}

impl Postponed {
    /// Keeps `samples` for later, and returns those that must be stored now.
    pub fn add(&mut self, samples: Vec<FailingCase>) -> Vec<FailingCase> {
        let mut is_first = |case: &&FailingCase| {
            let failure = &case.key.failure;
            let says_little = failure.verdict.is_miscompile() || failure.is_crash_without_message();
            let cause = if says_little { Cause::from_key("") } else { failure.cause.clone() };
            self.seen.insert(Failure { cause, effect: None, ..failure.clone() })
        };
        let first = samples.iter().filter(&mut is_first).cloned().collect();
        self.waiting.extend(samples);
        first
    }

    /// The samples to reduce next. Each pass gets a turn before any gets a second, and miscompiles come first, since
    /// they say least while they are large. A hang comes last, since each of its candidates takes seconds.
    pub fn take(&mut self) -> Vec<FailingCase> {
        let rank = |case: &&FailingCase| {
            let turns = self.turns.get(&kind(case)).copied().unwrap_or(0);
            (case.key.failure.verdict == Verdict::Timeout, turns, !kind(case).1)
        };
        let Some(next) = self.waiting.iter().min_by_key(rank).map(kind) else { return Vec::new() };
        let count = if next.1 { SIDE_BY_SIDE } else { 1 };
        let samples = self.waiting.extract_if(.., |case| kind(case) == next).take(count).collect();
        *self.turns.entry(next).or_default() += 1;
        samples
    }
}
