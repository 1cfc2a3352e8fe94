//! Groups failing cases by cause, as far as that can be told.
//!
//! Only the samples of each bucket were reduced. Two samples have one cause if one pattern or folder fails in one way on
//! both. Where none is named, they must fail alike and the needs of one must cover those of the other. The other cases
//! of a bucket count towards the group that most of its samples are in.
//! Those of a bucket with no sample follow a narrower bucket. Without one, nothing is known of their cause.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use const_fnv1a_hash::fnv1a_hash_str_32;
use loopcheck_oracle::Verdict;
use loopcheck_oracle::explain::Effect;
use serde::{Deserialize, Serialize};

use super::{Bucket, Failure, Feature, Finding, Needs, Reading, Rewriter};

/// The folders for confirmed and for unconfirmed findings, inside that of a campaign.
pub const FINDINGS: &str = "findings";
pub(crate) const UNCONFIRMED: &str = "unconfirmed";

/// A way to fail, what a program needs for it, the pattern or folder at fault, and the reading that it rests on. The
/// needs are `None` if the program was not reduced.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
pub(crate) struct GroupKey(
    pub Failure,
    pub Option<Needs>,
    #[serde(default)] pub Option<Rewriter>,
    #[serde(default)] pub Option<Reading>,
);

impl GroupKey {
    fn of(finding: &Finding) -> Self {
        Self(finding.failure.clone(), finding.needs.clone(), finding.rewriter().cloned(), finding.evidence.reading)
    }

    pub fn covers(&self, finding: &Finding) -> bool {
        // One answer to the disputed point settles all such findings of a pass, and says nothing of any other.
        if self.3.is_some() {
            return (self.3, &self.0.pass) == (finding.evidence.reading, &finding.failure.pass);
        }
        let Some((ours, theirs)) = self.2.as_ref().zip(finding.rewriter()) else {
            return self.covers_needs(&finding.failure, finding.needs.as_ref());
        };
        let (failure, other) = (&self.0, &finding.failure);
        let [needed, needs] = [&self.1, &finding.needs].map(|needs| needs.clone().unwrap_or_default());
        let is_wrong_iteration =
            failure.may_be_wrong_iteration() && other.may_be_wrong_iteration() && needed.has_trait();
        // A switch selects other code of a pattern.
        ours.code() == theirs.code()
            && needed.switches().eq(needs.switches())
            && (failure.way() == other.way() || is_wrong_iteration)
    }

    /// Whether this names the pattern or the folder `by`, failing as in `failure`. A switch of the pass may select other
    /// code, and only a reduction shows which switches count, so there must be none.
    pub fn names(&self, by: &Rewriter, failure: &Failure) -> bool {
        let has_switches = self.1.as_ref().is_some_and(|needs| needs.switches().next().is_some());
        self.2.as_ref().is_some_and(|ours| ours.code() == by.code()) && self.0.way() == failure.way() && !has_switches
    }

    fn covers_needs(&self, theirs: &Failure, needs: Option<&Needs>) -> bool {
        let ours = &self.0;
        let Some((needed, needs)) = self.1.as_ref().zip(needs) else { return ours == theirs };
        let is_similar = (&ours.pass, ours.verdict) == (&theirs.pass, theirs.verdict) && needed.covers(needs);
        match ours.verdict {
            // One wrong iteration changes a value in one program, and goes out of bounds in another.
            _ if ours.may_be_wrong_iteration()
                && theirs.may_be_wrong_iteration()
                && needed.includes_program_feature() =>
            {
                ours.pass == theirs.pass && needed.covers(needs)
            }
            // After a pass has corrupted memory, the tool crashes wherever it next touches that memory.
            Verdict::Crash if ours.is_crash_without_message() && theirs.is_crash_without_message() => {
                ours == theirs || is_similar && needed.includes_program_feature()
            }
            // One wrong type gives a different error for each op that the verifier may reach first. A program that
            // needs more, and gives another error, has another cause.
            Verdict::InvalidIr => {
                ours == theirs || is_similar && needed.includes_more_than_ops() && needs.covers(needed)
            }
            _ if ours.is_identified_by_cause() => ours == theirs,
            // A pass may reorder, drop or repeat an access that it cannot see, so then the effect does not matter.
            _ => {
                is_similar && ours.cause == theirs.cause && (ours.effect == theirs.effect || needed.hides_dependences())
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Status {
    New,
    /// No case failed again as a file of its own.
    Unconfirmed,
    Known,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Unconfirmed => "unconfirmed",
            Self::Known => "known",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Group {
    pub status: Status,
    /// The sample with the fewest needs, and of those the smallest.
    pub finding: Finding,
    pub cases: u64,
    /// How many of the cases were samples.
    pub samples: u64,
    /// The passes under which its samples failed. There are several if they share a pattern or a folder.
    pub passes: BTreeSet<String>,
    key: GroupKey,
}

impl Group {
    /// Whether a case that fails in this way and has these features may join the group once it is reduced.
    pub(crate) fn may_take(&self, failure: &Failure, features: &Needs) -> bool {
        let could_be_left = |needs: &Needs| needs.are_among(features) && self.key.covers_needs(failure, Some(needs));
        self.key.1.as_ref().is_some_and(could_be_left)
    }

    /// Where the finding is stored, relative to the campaign's folder. A known one is not stored again.
    pub fn file(&self) -> Option<String> {
        let GroupKey(Failure { pass, verdict, cause, effect }, needs, rewriter, reading) = &self.key;
        let needs = needs.as_ref().filter(|_| !self.key.0.is_identified_by_cause()).map(Needs::distinguishing);
        // Users keep findings under these names, so neither this text nor the hash function may change.
        let (cause, needs) = (cause.key(), Feature::join(needs.iter().flatten()));
        let text = match (reading, rewriter) {
            (Some(reading), _) => format!("{pass} {}", reading.key()),
            (None, Some(by)) => {
                let switches = Feature::join(self.key.1.iter().flat_map(Needs::switches));
                format!("{} {} {switches}", by.code(), self.key.0.way())
            }
            (None, None) => format!("{pass} {cause} {} {needs}", effect.map_or("", Effect::name)),
        };
        let hash = fnv1a_hash_str_32(&text);
        let safe = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '-' };
        let name = format!("{}-{verdict}-{hash:08x}.mlir", pass.chars().take(60).map(safe).collect::<String>());
        match self.status {
            Status::New => Some(format!("{FINDINGS}/{name}")),
            Status::Unconfirmed => Some(format!("{UNCONFIRMED}/{name}")),
            Status::Known => None,
        }
    }
}

/// The position of the group that `finding` belongs to. A new group is added if it belongs to none.
fn group_of(groups: &mut Vec<Group>, known: &[GroupKey], finding: &Finding) -> usize {
    let earlier = known.iter().find(|key| key.covers(finding));
    let fits = |group: &Group| match earlier {
        Some(key) => group.status == Status::Known && group.key == *key,
        None if finding.is_confirmed => group.status == Status::New && group.key.covers(finding),
        None => group.status != Status::Known && group.key.0 == finding.failure,
    };
    groups.iter().position(fits).unwrap_or_else(|| {
        let (status, key) = match earlier {
            Some(key) => (Status::Known, key.clone()),
            None if finding.is_confirmed => (Status::New, GroupKey::of(finding)),
            None => (Status::Unconfirmed, GroupKey(finding.failure.clone(), None, None, None)),
        };
        groups.push(Group { status, finding: finding.clone(), cases: 0, samples: 0, passes: BTreeSet::new(), key });
        groups.len() - 1
    })
}

/// The samples of the buckets `earlier`, which another generator filled, come first. So their groups keep their files.
pub(crate) fn groups<'a>(
    earlier: impl Iterator<Item = &'a Bucket>,
    later: impl Iterator<Item = &'a Bucket>,
    known: &[GroupKey],
) -> Vec<Group> {
    let mut buckets: Vec<_> = earlier.collect();
    let earlier = buckets.len();
    buckets.extend(later);
    let mut samples = Vec::new();
    for (position, bucket) in buckets.iter().enumerate() {
        let has_confirmed = bucket.samples.values().any(|finding| finding.is_confirmed);
        let counts = |(_, finding): &(_, &Finding)| finding.is_confirmed || !has_confirmed;
        samples.extend(bucket.samples.iter().filter(counts).map(|(&number, finding)| (position, number, finding)));
    }
    samples.sort_by_key(|&(bucket, number, it)| {
        let needs = it.needs.as_ref().map_or(usize::MAX, |needs| needs.0.len());
        (
            !it.is_confirmed,
            bucket >= earlier,
            it.evidence.reading.is_none(),
            it.rewriter().is_none(),
            needs,
            it.ops,
            number,
        )
    });
    let (mut groups, mut votes) = (Vec::new(), vec![BTreeMap::<usize, u64>::new(); buckets.len()]);
    for (bucket, _, finding) in samples {
        let group = group_of(&mut groups, known, finding);
        *votes[bucket].entry(group).or_default() += 1;
        groups[group].passes.insert(finding.failure.pass.clone());
        groups[group].samples += 1;
        groups[group].cases += 1;
    }
    let winner =
        |votes: &BTreeMap<usize, u64>| Some(*votes.iter().max_by_key(|&(&group, &votes)| (votes, Reverse(group)))?.0);
    let winners: BTreeMap<_, _> =
        buckets.iter().zip(&votes).filter_map(|(it, votes)| Some((&it.key, winner(votes)?))).collect();
    for (Bucket { key, cases, .. }, votes) in buckets.iter().zip(&votes) {
        let narrower = || key.narrower().find_map(|key| winners.get(&key).copied());
        if let Some(group) = winner(votes).or_else(narrower) {
            groups[group].cases += cases.saturating_sub(votes.values().sum());
        }
    }
    groups.sort_by_cached_key(|it| (it.status, it.finding.failure.pass.clone(), Reverse(it.cases), it.key.clone()));
    groups
}

#[cfg(test)]
mod tests {
    use loopcheck_oracle::Cause;

    use super::*;

    fn key(verdict: Verdict, cause: &str, needs: &str) -> GroupKey {
        let needs = Needs(needs.split_whitespace().map(Feature::from_key).collect());
        GroupKey(
            Failure { pass: "peel".into(), verdict, cause: Cause::from_key(cause), effect: None },
            Some(needs),
            None,
            None,
        )
    }

    #[test]
    fn one_misplaced_iteration_is_one_group_however_it_shows() {
        let covers = |ours: GroupKey, GroupKey(failure, needs, ..): GroupKey| {
            let (text, source) = (String::new(), String::new());
            ours.covers(&Finding {
                failure,
                needs,
                text,
                is_confirmed: true,
                ops: 1,
                source,
                target: None,
                picture: None,
                evidence: <_>::default(),
            })
        };
        let wrong = |needs| key(Verdict::WrongResult, "", needs);
        assert!(covers(wrong("symbolic-bound"), key(Verdict::NewUb, "OutOfBounds", "empty-loop step")));
        assert!(!covers(wrong("symbolic-bound"), key(Verdict::NewUb, "Poison", "symbolic-bound")));
        assert!(!covers(wrong("symbolic-bound"), wrong("iter_args")));
        let invalid = |message, needs| key(Verdict::InvalidIr, message, needs);
        assert!(covers(invalid("a type", "integer-counter"), invalid("another type", "integer-counter")));
        assert!(!covers(invalid("a basis", "empty-loop"), invalid("a type", "empty-loop integer-counter")));
        assert!(!covers(wrong(""), key(Verdict::NewUb, "OutOfBounds", "")));
    }
}
