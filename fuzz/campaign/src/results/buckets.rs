//! Sorts failing cases into buckets, and chooses the few of each bucket that are reduced.
//!
//! Reducing every failing case would let a frequent bug use up the time. The choice depends only on the numbers of the
//! cases, so jobs, shards and resumed runs end with the same samples as one plain run.
//!
//! A case holds many independent chains of ops, so a rare bug and a frequent one of a pass may fail alike. They are
//! told apart by the *rewritten ops*: the kinds of op that the differing output depends on and that the pass changed.
//! The cases of one bug all have its ops among those, beside others by chance. So a case is no sample if an earlier one
//! had only a part of its rewritten ops.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Counts, Failure, Feature, Finding};

/// The guess at what a failing program needs, made before it is reduced.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
#[serde(into = "Option<String>", from = "Option<String>")]
pub(crate) enum Guess {
    /// No guess is needed, since the cause identifies the failure or nothing will be reduced.
    NotMade,
    NoFeature,
    Feature(Feature),
}

impl From<Guess> for Option<String> {
    fn from(guess: Guess) -> Self {
        match guess {
            Guess::NotMade => None,
            Guess::NoFeature => Some(String::new()),
            Guess::Feature(feature) => Some(feature.into()),
        }
    }
}

impl From<Option<String>> for Guess {
    fn from(key: Option<String>) -> Self {
        key.map_or(Self::NotMade, |key| if key.is_empty() { Self::NoFeature } else { Self::Feature(key.into()) })
    }
}

/// All that is known of a failing case before it is reduced.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
pub(crate) struct BucketKey {
    pub failure: Failure,
    #[serde(rename = "suspect")]
    pub guess: Guess,
    /// The names of the rewritten ops, in order. It is empty if they are not known, or too many to say anything.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rewritten: Vec<String>,
}

impl BucketKey {
    /// With more rewritten ops than this, nearly every case would have a bucket of its own.
    pub const MAX_REWRITTEN: usize = 3;

    /// The keys that have a part of this one's rewritten ops, and are otherwise the same.
    pub fn narrower(&self) -> impl Iterator<Item = Self> {
        let all = 1usize << self.rewritten.len().min(Self::MAX_REWRITTEN);
        (1..all - 1).map(|part| {
            let names = self.rewritten.iter().zip(0..Self::MAX_REWRITTEN).filter(|(_, bit)| part >> bit & 1 == 1);
            Self { rewritten: names.map(|(name, _)| name.clone()).collect(), ..self.clone() }
        })
    }

    /// Whether the case of this number is a sample. `samples` are those of its bucket in order, each with whether it
    /// was confirmed. It is none if a [narrower](Self::narrower) bucket has an earlier sample, whatever this says.
    ///
    /// A case that is a sample among all cases is also one among any subset of them. So the shards of a campaign have
    /// every sample that their sum needs.
    pub fn is_sample(&self, number: u64, samples: impl Iterator<Item = (u64, bool)>) -> bool {
        let earlier: Vec<_> = samples.take_while(|&(other, _)| other < number).collect();
        // A bucket gets one more sample each time that the campaign has grown eightfold.
        let period = |number: u64| (number / 8192).checked_ilog(8);
        let is_first_of_period = earlier.last().is_none_or(|&(last, _)| period(last) < period(number));
        match &self.guess {
            Guess::Feature(feature) if !feature.hides_dependences() => is_first_of_period,
            Guess::Feature(_) | Guess::NoFeature => earlier.len() < 2 || is_first_of_period,
            Guess::NotMade => {
                earlier.iter().all(|&(_, is_confirmed)| !is_confirmed) && (earlier.len() < 4 || is_first_of_period)
            }
        }
    }
}

/// The failing cases with one key.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Bucket {
    #[serde(rename = "sign")]
    pub key: BucketKey,
    pub cases: u64,
    /// The findings of the samples, by the numbers of their cases.
    pub samples: BTreeMap<u64, Finding>,
}

/// The results of some cases of one seed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub counts: Counts,
    /// They are sorted by key.
    pub buckets: Vec<Bucket>,
}

impl Tally {
    pub fn bucket(&mut self, key: &BucketKey) -> &mut Bucket {
        let position = self.buckets.binary_search_by(|bucket| bucket.key.cmp(key)).unwrap_or_else(|position| {
            self.buckets.insert(position, Bucket { key: key.clone(), cases: 0, samples: BTreeMap::new() });
            position
        });
        &mut self.buckets[position]
    }

    pub fn add(&mut self, other: Self) {
        self.counts.add(other.counts);
        for Bucket { key, cases, samples } in other.buckets {
            let bucket = self.bucket(&key);
            bucket.cases += cases;
            // A case that is in both has been reduced since it was stored.
            bucket.samples.extend(samples);
            for (number, finding) in std::mem::take(&mut bucket.samples) {
                if key.is_sample(number, bucket.samples.iter().map(|(&number, it)| (number, it.is_confirmed))) {
                    bucket.samples.insert(number, finding);
                }
            }
        }
        for position in 0..self.buckets.len() {
            let bucket = &self.buckets[position];
            if !bucket.samples.is_empty()
                && let Some(first) = bucket.key.narrower().filter_map(|key| self.first_sample(&key)).min()
            {
                self.buckets[position].samples.retain(|&number, _| number < first);
            }
        }
    }

    fn first_sample(&self, key: &BucketKey) -> Option<u64> {
        let position = self.buckets.binary_search_by(|bucket| bucket.key.cmp(key)).ok()?;
        self.buckets[position].samples.keys().next().copied()
    }
}

#[cfg(test)]
mod tests {
    use loopcheck_oracle::{Cause, Verdict};

    use super::*;

    fn failing(number: u64, rewritten: &str) -> Tally {
        let failure =
            Failure { pass: "fold".into(), verdict: Verdict::WrongResult, cause: Cause::from_key(""), effect: None };
        let rewritten = rewritten.split_whitespace().map(Into::into).collect();
        let (text, source, mut tally) = (String::new(), String::new(), Tally::default());
        let bucket = tally.bucket(&BucketKey { failure: failure.clone(), guess: Guess::NoFeature, rewritten });
        let finding = Finding {
            failure,
            needs: None,
            text,
            is_confirmed: true,
            ops: 1,
            source,
            target: None,
            picture: None,
            evidence: <_>::default(),
        };
        bucket.samples.insert(number, finding);
        tally
    }

    #[test]
    fn a_frequent_bug_leaves_room_for_a_rare_one_in_any_order() {
        let cases = [(1, "a often"), (2, "often"), (3, "b often"), (4, "a c often"), (5, "b rare"), (6, "often rare")];
        for order in [[0, 1, 2, 3, 4, 5], [5, 4, 3, 2, 1, 0], [3, 5, 0, 2, 4, 1]] {
            let mut sum = Tally::default();
            order.into_iter().for_each(|at| sum.add(failing(cases[at].0, cases[at].1)));
            let mut samples: Vec<_> = sum.buckets.iter().flat_map(|it| it.samples.keys().copied()).collect();
            samples.sort_unstable();
            assert_eq!(samples, [1, 2, 5]);
        }
    }
}
