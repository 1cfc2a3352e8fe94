//! The samples that a survey with a time limit has yet to reduce.
//!
//! One reduction takes as long as hundreds of cases, so reducing each sample at once would keep later passes from their
//! turn. The first sample of each way in which a pass fails is stored as it is, and its reduced form takes its place if
//! time allows. A later sample is a *repeat* if it has all that a reduced group needs, or if reducing the samples of its
//! pass has mostly brought nothing new. Repeats get only a little of the time, in case one has a second cause.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use loopcheck_oracle::{Cause, Verdict};

use super::batch::FailingCase;
use crate::results::{Failure, Group};

/// Reductions take at most this share of a survey's time, so that further cases get the rest.
const REDUCING_SHARE: f64 = 0.55;

/// The part of the survey's time that may go to repeats.
const REPEATS_SHARE: f64 = 0.05;

/// This many samples may share the runs of the tool.
const SIDE_BY_SIDE: usize = 8;

/// Why a sample is to be reduced. The better reasons come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(super) enum Reason {
    /// It is stored unreduced, as the first of its kind.
    First,
    /// No group is likely to take it.
    Unlike,
    Repeat,
}

/// A pass, and whether its miscompiles are meant or its other failures.
type Kind = (String, bool);

fn kind(failure: &Failure) -> Kind {
    (failure.pass.clone(), failure.verdict.is_miscompile())
}

#[derive(Default)]
pub(super) struct Postponed {
    waiting: Vec<(Reason, FailingCase)>,
    /// The failures that have a stored sample, without what differs among the cases of one bug.
    seen: BTreeSet<Failure>,
    /// How many samples have been taken.
    taken: BTreeMap<Kind, usize>,
    /// The time that all workers have spent on reducing, and the part of it that went to repeats.
    spent: Duration,
    spent_on_repeats: Duration,
}

impl Postponed {
    /// Keeps `samples` for later, and returns those that must be stored now.
    pub fn add(&mut self, samples: Vec<FailingCase>) -> Vec<FailingCase> {
        let mut first = Vec::new();
        for sample in samples {
            let failure = &sample.key.failure;
            let says_little = failure.verdict.is_miscompile() || failure.is_crash_without_message();
            let cause = if says_little { Cause::from_key("") } else { failure.cause.clone() };
            let reason = match self.seen.insert(Failure { cause, effect: None, ..failure.clone() }) {
                true => Reason::First,
                // A pass that corrupts memory crashes the tool in ever new places.
                false if failure.is_crash_without_message() => Reason::Repeat,
                false => Reason::Unlike,
            };
            first.extend((reason == Reason::First).then(|| sample.clone()));
            self.waiting.push((reason, sample));
        }
        first
    }

    /// The samples to reduce next, if it is their turn. `groups` are those so far, and `elapsed` is the time of all
    /// workers. Each pass gets a turn before any gets a second, and miscompiles come first, since they say least while
    /// they are large. A hang comes last, since each of its candidates takes seconds.
    pub fn take(&mut self, groups: &[Group], elapsed: Duration) -> Option<(Reason, Vec<FailingCase>)> {
        if self.spent >= elapsed.mul_f64(REDUCING_SHARE) {
            return None;
        }
        let mut reduced = BTreeMap::<Kind, Vec<&Group>>::new();
        for group in groups.iter().filter(|group| group.finding.needs.is_some()) {
            reduced.entry(kind(&group.finding.failure)).or_default().push(group);
        }
        let may_repeat = self.spent_on_repeats < elapsed.mul_f64(REPEATS_SHARE);
        let rank = |(position, (reason, sample)): (usize, &(Reason, FailingCase))| {
            let (failure, kind) = (&sample.key.failure, kind(&sample.key.failure));
            let (groups, taken) = (reduced.get(&kind).map_or(&[][..], |it| it), *self.taken.get(&kind).unwrap_or(&0));
            let is_repeat =
                || taken >= 2 * groups.len().max(1) || groups.iter().any(|it| it.may_take(failure, &sample.features));
            let reason = if *reason == Reason::Unlike && is_repeat() { Reason::Repeat } else { *reason };
            // The more samples of a pass have been reduced to no avail, the longer its next repeat waits.
            let turns = if reason == Reason::Repeat { taken.saturating_sub(groups.len()) } else { taken };
            let is_hang = failure.verdict == Verdict::Timeout;
            (reason != Reason::Repeat || may_repeat).then_some((is_hang, reason, turns, !kind.1, position))
        };
        let mut ranked: Vec<_> = self.waiting.iter().enumerate().filter_map(rank).collect();
        ranked.sort_unstable();
        let &(_, reason, .., position) = ranked.first()?;
        let rest = ranked[1..].iter().filter(|it| it.1 == reason).map(|it| it.4);
        let (positions, mut samples) = (self.with_company(position, rest, reason), Vec::new());
        for (position, (reason, sample)) in std::mem::take(&mut self.waiting).into_iter().enumerate() {
            if positions.contains(&position) { samples.push(sample) } else { self.waiting.push((reason, sample)) }
        }
        samples.iter().for_each(|it| *self.taken.entry(kind(&it.key.failure)).or_default() += 1);
        Some((reason, samples))
    }

    /// The position `first`, and those of `others` whose candidates can go to the tool along with its own.
    fn with_company(&self, first: usize, others: impl Iterator<Item = usize>, reason: Reason) -> Vec<usize> {
        let (mut positions, failure) = (vec![first], |at: usize| &self.waiting[at].1.key.failure);
        let (verdict, command) = (failure(first).verdict, self.waiting[first].1.failing.subject.run_line());
        for other in others.filter(|_| !verdict.ends_the_process()) {
            let theirs = failure(other).verdict;
            let is_alike = theirs == verdict || theirs.is_miscompile() && verdict.is_miscompile();
            // The result of one sample of a pass may show that another is a repeat.
            let can_wait =
                reason != Reason::First && positions.iter().any(|&at| failure(at).pass == failure(other).pass);
            if positions.len() < SIDE_BY_SIDE
                && is_alike
                && !can_wait
                && self.waiting[other].1.failing.subject.run_line() == command
            {
                positions.push(other);
            }
        }
        positions
    }

    /// Counts the time that samples took which were taken for this `reason`.
    pub fn charge(&mut self, reason: Reason, time: Duration) {
        self.spent += time;
        if reason == Reason::Repeat {
            self.spent_on_repeats += time;
        }
    }
}

#[cfg(test)]
mod tests {
    use loopcheck_driver::ToolFailure;
    use loopcheck_ir::Module;
    use loopcheck_oracle::Subject;
    use loopcheck_reduce::TestCase;

    use super::*;
    use crate::reduction::Failing;
    use crate::results::{BucketKey, Feature, Finding, Guess, Needs, Tally, groups};

    const HOUR: Duration = Duration::from_secs(3600);

    /// A wrong result of `pass`, under a command that is the same for all.
    fn sample(number: u64, pass: &str, features: &str) -> FailingCase {
        let failure = Failure { pass: pass.into(), verdict: Verdict::WrongResult, cause: Cause::None, effect: None };
        let (case, subject) = (TestCase::of(&Module::new()), Subject::BuiltIn(std::iter::empty().collect()));
        FailingCase {
            number,
            key: BucketKey { failure, guess: Guess::NoFeature, rewritten: Vec::new() },
            features: Needs(features.split_whitespace().map(Feature::from_key).collect()),
            failing: Failing { case, subject, outcome: ToolFailure::NoOutput.into() },
        }
    }

    /// The groups of `samples`, if each turns out to need all its features.
    fn groups_of(samples: &[FailingCase]) -> Vec<Group> {
        let mut tally = Tally::default();
        for FailingCase { number, key, features, .. } in samples {
            let (failure, needs) = (key.failure.clone(), Some(features.clone()));
            let (text, source, target, picture, evidence) = <_>::default();
            let finding =
                Finding { failure, needs, text, is_confirmed: true, ops: 1, source, target, picture, evidence };
            tally.bucket(key).samples.insert(*number, finding);
        }
        groups([].iter(), tally.buckets.iter(), &[])
    }

    fn take(postponed: &mut Postponed, groups: &[Group], elapsed: Duration) -> Option<(Reason, Vec<u64>)> {
        let (reason, samples) = postponed.take(groups, elapsed)?;
        Some((reason, samples.iter().map(|it| it.number).collect()))
    }

    #[test]
    fn a_sample_with_all_that_a_group_needs_waits_for_the_time_of_repeats() {
        let samples = [sample(1, "peel", "step"), sample(2, "peel", "step branch"), sample(3, "peel", "iter_args")];
        let (mut postponed, groups) = (Postponed::default(), groups_of(&samples[..1]));
        assert_eq!(postponed.add(samples.to_vec()).len(), 1);
        postponed.charge(Reason::Repeat, HOUR / 10);
        assert_eq!(take(&mut postponed, &[], HOUR), Some((Reason::First, vec![1])));
        assert_eq!(take(&mut postponed, &groups, HOUR), Some((Reason::Unlike, vec![3])));
        assert_eq!(take(&mut postponed, &groups, HOUR), None);
        assert_eq!(take(&mut postponed, &groups, 3 * HOUR), Some((Reason::Repeat, vec![2])));
    }

    #[test]
    fn a_pass_whose_samples_bring_no_group_has_only_repeats() {
        let samples = [sample(1, "peel", "step"), sample(2, "peel", "branch"), sample(3, "peel", "iter_args")];
        let third_reason = |groups: Vec<Group>| {
            let mut postponed = Postponed::default();
            postponed.add(samples.to_vec());
            std::iter::from_fn(|| take(&mut postponed, &groups, HOUR)).nth(2).unwrap().0
        };
        assert_eq!(third_reason(groups_of(&samples[..1])), Reason::Repeat);
        assert_eq!(third_reason(groups_of(&[samples[0].clone(), sample(2, "peel", "local-buffer")])), Reason::Unlike);
    }

    #[test]
    fn the_first_samples_of_all_passes_go_side_by_side_and_before_any_other() {
        let mut postponed = Postponed::default();
        postponed.add(vec![sample(1, "peel", "step"), sample(2, "peel", "branch"), sample(3, "tile", "step")]);
        assert_eq!(take(&mut postponed, &[], HOUR), Some((Reason::First, vec![1, 3])));
        postponed.charge(Reason::First, HOUR);
        assert_eq!(take(&mut postponed, &[], HOUR), None);
    }
}
