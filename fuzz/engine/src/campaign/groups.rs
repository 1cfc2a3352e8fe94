//! Groups failing cases by cause, as far as that can be told.
//!
//! Only the samples of each bucket were reduced. Two samples have one cause if they fail alike and the needs of one
//! cover those of the other. The other cases of a bucket go where most of its samples went.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use loopcheck_oracle::Verdict;
use serde::{Deserialize, Serialize};

use super::folder::{FINDINGS, UNCONFIRMED};
use super::tally::Bucket;
use crate::explain::Needs;
use crate::finding::{Failure, Finding};

/// A way to fail, and what a program needs for it; `None` if the program was not reduced.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
pub(crate) struct Kind(pub Failure, pub Option<Needs>);

impl Kind {
    fn covers(&self, finding: &Finding) -> bool {
        let (Self(ours, _), theirs) = (self, &finding.failure);
        let Some((needed, needs)) = self.1.as_ref().zip(finding.needs.as_ref()) else { return ours == theirs };
        let is_akin = (&ours.pass, ours.verdict) == (&theirs.pass, theirs.verdict) && needed.covers(needs);
        match ours.verdict {
            // An iteration too many, or in the wrong place, changes a value in one program and leaves a buffer in another.
            _ if ours.is_misplaced_work() && theirs.is_misplaced_work() && needed.is_telling() => {
                ours.pass == theirs.pass && needed.covers(needs)
            }
            // Where a pass has corrupted memory, the tool dies wherever it next touches that.
            Verdict::Crash if ours.is_bare_signal() && theirs.is_bare_signal() => {
                ours == theirs || is_akin && needed.is_telling()
            }
            // One wrong type upsets the verifier in whichever op it reaches first.
            Verdict::InvalidIr => ours == theirs || is_akin && needed.has_traits(),
            _ if ours.is_told_by_cause() => ours == theirs,
            // What a pass cannot see, it may reorder, drop or repeat.
            _ => is_akin && ours.cause == theirs.cause && (ours.effect == theirs.effect || needed.major().is_some()),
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
    /// The sample that needs least, and of those the smallest.
    pub finding: Finding,
    pub cases: u64,
    /// The cases that were looked at one by one.
    pub samples: u64,
    kind: Kind,
}

impl Group {
    /// Where the finding is stored, relative to the campaign's folder. A known one is not stored again.
    pub fn file(&self) -> Option<String> {
        let Kind(Failure { pass, verdict, cause, effect }, needs) = &self.kind;
        let needs = needs.as_ref().filter(|_| !self.kind.0.is_told_by_cause()).map(Needs::essence).unwrap_or_default();
        // FNV-1a, which stays the same in every release.
        let essence = format!("{pass} {cause} {} {needs}", effect.map_or("", |effect| effect.name()));
        let hash =
            essence.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        let safe = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '-' };
        let name = format!("{}-{verdict}-{hash:08x}.mlir", pass.chars().take(60).map(safe).collect::<String>());
        match self.status {
            Status::New => Some(format!("{FINDINGS}/{name}")),
            Status::Unconfirmed => Some(format!("{UNCONFIRMED}/{name}")),
            Status::Known => None,
        }
    }
}

/// The group of `finding`, which is added if there is none.
fn place(groups: &mut Vec<Group>, known: &[Kind], finding: &Finding) -> usize {
    let earlier = known.iter().find(|kind| kind.covers(finding));
    let fits = |group: &Group| match earlier {
        Some(kind) => group.status == Status::Known && group.kind == *kind,
        None if finding.is_confirmed => group.status == Status::New && group.kind.covers(finding),
        None => group.status != Status::Known && group.kind.0 == finding.failure,
    };
    groups.iter().position(fits).unwrap_or_else(|| {
        let (status, kind) = match earlier {
            Some(kind) => (Status::Known, kind.clone()),
            None if finding.is_confirmed => (Status::New, Kind(finding.failure.clone(), finding.needs.clone())),
            None => (Status::Unconfirmed, Kind(finding.failure.clone(), None)),
        };
        groups.push(Group { status, finding: finding.clone(), cases: 0, samples: 0, kind });
        groups.len() - 1
    })
}

pub(crate) fn groups<'a>(buckets: impl Iterator<Item = &'a Bucket>, known: &[Kind]) -> Vec<Group> {
    let buckets: Vec<_> = buckets.collect();
    let mut samples = Vec::new();
    for (position, bucket) in buckets.iter().enumerate() {
        let has_confirmed = bucket.samples.values().any(|finding| finding.is_confirmed);
        let counts = |(_, finding): &(_, &Finding)| finding.is_confirmed || !has_confirmed;
        samples.extend(bucket.samples.iter().filter(counts).map(|(&number, finding)| (position, number, finding)));
    }
    samples.sort_by_key(|&(_, number, it)| {
        (!it.is_confirmed, it.needs.as_ref().map(|needs| needs.0.len()), it.ops, number)
    });
    let (mut groups, mut votes) = (Vec::new(), vec![BTreeMap::<usize, u64>::new(); buckets.len()]);
    for (bucket, _, finding) in samples {
        let group = place(&mut groups, known, finding);
        *votes[bucket].entry(group).or_default() += 1;
        groups[group].samples += 1;
        groups[group].cases += 1;
    }
    for (bucket, votes) in buckets.into_iter().zip(votes) {
        if let Some((&group, _)) = votes.iter().max_by_key(|&(&group, &votes)| (votes, Reverse(group))) {
            groups[group].cases += bucket.cases.saturating_sub(votes.values().sum());
        }
    }
    groups.sort_by_cached_key(|it| (it.status, it.finding.failure.pass.clone(), Reverse(it.cases), it.kind.clone()));
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind(verdict: Verdict, cause: &str, needs: &str) -> Kind {
        let needs = Needs(needs.split_whitespace().map(Into::into).collect());
        Kind(Failure { pass: "peel".into(), verdict, cause: cause.into(), effect: None }, Some(needs))
    }

    #[test]
    fn one_misplaced_iteration_is_one_group_however_it_shows() {
        let covers = |ours: Kind, Kind(failure, needs): Kind| {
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
            })
        };
        let wrong = |needs| kind(Verdict::WrongResult, "", needs);
        assert!(covers(wrong("symbolic-bound"), kind(Verdict::NewUb, "OutOfBounds", "empty-loop step")));
        assert!(!covers(wrong("symbolic-bound"), kind(Verdict::NewUb, "Poison", "symbolic-bound")));
        assert!(!covers(wrong("symbolic-bound"), wrong("iter_args")));
        assert!(!covers(wrong(""), kind(Verdict::NewUb, "OutOfBounds", "")));
    }
}
