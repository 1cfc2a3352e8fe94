//! Sorts failing cases into buckets, and chooses the few of each bucket that are reduced.
//!
//! Reducing every failing case would let a frequent bug use up the time. The choice depends only on the numbers of the
//! cases, so jobs, shards and resumed runs end with the same samples as one plain run.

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
}

impl BucketKey {
    /// Whether the case of this number is a sample. `samples` are those of its bucket in order, each with whether it
    /// was confirmed.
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
        for Bucket { key, cases, mut samples } in other.buckets {
            let bucket = self.bucket(&key);
            bucket.cases += cases;
            samples.append(&mut bucket.samples);
            for (number, finding) in samples {
                if key.is_sample(number, bucket.samples.iter().map(|(&number, it)| (number, it.is_confirmed))) {
                    bucket.samples.insert(number, finding);
                }
            }
        }
    }
}
