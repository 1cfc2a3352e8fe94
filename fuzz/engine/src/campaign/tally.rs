//! What some cases of one seed came to. Tallies add up in any order to the same sum, which is what lets jobs, shards and
//! resumed runs end with the findings of one plain run.

use std::borrow::Cow;
use std::collections::BTreeMap;

use loopcheck_oracle::{Class, Judgement};
use serde::{Deserialize, Serialize};

use crate::explain::is_major;
use crate::finding::{Failure, Finding};

/// Cases, by the name of a verdict or a backend.
pub type ByName<T> = BTreeMap<Cow<'static, str>, T>;

/// A reason may name a place in one program, so past this many the rest are counted together.
const MAX_REASONS: usize = 500;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct PassCounts {
    pub cases: u64,
    pub changed: u64,
    pub failures: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    pub cases: u64,
    pub changed: u64,
    pub failures: u64,
    pub inconclusive: u64,
    /// Changed cases that got a judgement.
    pub judged: u64,
    pub verdicts: ByName<u64>,
    /// The cases with no judgement, by verdict and cause.
    pub reasons: ByName<BTreeMap<String, u64>>,
    pub backend_runs: ByName<u64>,
    /// The cases that a witness was given and could not tell about, by reason.
    pub left_out: ByName<BTreeMap<String, u64>>,
    pub passes: ByName<PassCounts>,
    ops: u64,
    runs: u64,
    ops_executed: u64,
}

fn add_reason(reasons: &mut BTreeMap<String, u64>, reason: &str, cases: u64) {
    let has_room = reasons.len() < MAX_REASONS || reasons.contains_key(reason);
    *reasons.entry(if has_room { reason } else { "other reasons" }.into()).or_default() += cases;
}

impl Counts {
    /// Counts one case, whose source has `ops` ops.
    pub(crate) fn count(&mut self, ops: u64, judgement: &Judgement, class: Class) {
        let verdict = judgement.symptom.verdict.name();
        self.cases += 1;
        self.changed += u64::from(judgement.changed);
        self.failures += u64::from(class == Class::Finding);
        self.judged += u64::from(judgement.changed && class != Class::Inconclusive);
        self.ops += ops;
        self.runs += u64::from(judgement.inputs_defined);
        self.ops_executed += judgement.ops_executed;
        *self.verdicts.entry(verdict.into()).or_default() += 1;
        if class == Class::Inconclusive {
            self.inconclusive += 1;
            add_reason(self.reasons.entry(verdict.into()).or_default(), &judgement.symptom.cause, 1);
        }
        judgement.backends.iter().for_each(|backend| *self.backend_runs.entry(backend.name().into()).or_default() += 1);
        for (backend, reason) in &judgement.left_out {
            add_reason(self.left_out.entry(backend.name().into()).or_default(), reason, 1);
        }
    }

    pub(crate) fn count_pass(&mut self, name: impl Into<Cow<'static, str>>, more: PassCounts) {
        let counts = self.passes.entry(name.into()).or_default();
        counts.cases += more.cases;
        counts.changed += more.changed;
        counts.failures += more.failures;
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.cases += other.cases;
        self.changed += other.changed;
        self.failures += other.failures;
        self.inconclusive += other.inconclusive;
        self.judged += other.judged;
        self.ops += other.ops;
        self.runs += other.runs;
        self.ops_executed += other.ops_executed;
        for (ours, theirs) in [(&mut self.verdicts, other.verdicts), (&mut self.backend_runs, other.backend_runs)] {
            theirs.into_iter().for_each(|(name, cases)| *ours.entry(name).or_default() += cases);
        }
        for (ours, theirs) in [(&mut self.reasons, other.reasons), (&mut self.left_out, other.left_out)] {
            for (name, reasons) in theirs {
                let ours = ours.entry(name).or_default();
                reasons.into_iter().for_each(|(reason, cases)| add_reason(ours, &reason, cases));
            }
        }
        other.passes.into_iter().for_each(|(name, counts)| self.count_pass(name, counts));
    }

    pub fn mean_ops(&self) -> f64 {
        self.ops as f64 / self.cases.max(1) as f64
    }

    pub fn mean_ops_executed(&self) -> f64 {
        self.ops_executed as f64 / self.runs.max(1) as f64
    }
}

/// All that can be told of a failing case before it is reduced.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
pub(crate) struct Sign {
    pub failure: Failure,
    /// The guess at what the program needs in order to fail. `None` if that is of no interest, since the cause says it
    /// all or nothing will be reduced.
    pub suspect: Option<String>,
}

impl Sign {
    /// Whether the case of this number is a sample, given the samples before it and whether each was confirmed.
    ///
    /// A case that is a sample among all cases is one among any part of them too. So the shards have every sample that
    /// their sum needs.
    pub fn samples(&self, number: u64, earlier: impl Iterator<Item = (u64, bool)>) -> bool {
        let earlier: Vec<_> = earlier.take_while(|&(other, _)| other < number).collect();
        // A longer campaign looks again, but ever more seldom.
        let epoch = |number: u64| (number / 8192).checked_ilog(8);
        let opens_epoch = earlier.last().is_none_or(|&(last, _)| epoch(last) < epoch(number));
        match &self.suspect {
            Some(suspect) if suspect.is_empty() || is_major(suspect) => earlier.len() < 2 || opens_epoch,
            Some(_) => opens_epoch,
            None => earlier.iter().all(|&(_, is_confirmed)| !is_confirmed) && (earlier.len() < 4 || opens_epoch),
        }
    }
}

/// The failing cases with one sign.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Bucket {
    pub sign: Sign,
    pub cases: u64,
    /// By the number of their case.
    pub samples: BTreeMap<u64, Finding>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub counts: Counts,
    /// In the order of their signs.
    pub buckets: Vec<Bucket>,
}

impl Tally {
    pub fn bucket(&mut self, sign: &Sign) -> &mut Bucket {
        let position = self.buckets.binary_search_by(|bucket| bucket.sign.cmp(sign)).unwrap_or_else(|position| {
            self.buckets.insert(position, Bucket { sign: sign.clone(), cases: 0, samples: BTreeMap::new() });
            position
        });
        &mut self.buckets[position]
    }

    pub fn add(&mut self, other: Self) {
        self.counts.add(other.counts);
        for Bucket { sign, cases, mut samples } in other.buckets {
            let bucket = self.bucket(&sign);
            bucket.cases += cases;
            samples.append(&mut bucket.samples);
            for (number, finding) in samples {
                if sign.samples(number, bucket.samples.iter().map(|(&number, it)| (number, it.is_confirmed))) {
                    bucket.samples.insert(number, finding);
                }
            }
        }
    }
}
