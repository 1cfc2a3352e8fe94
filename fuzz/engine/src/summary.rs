//! What a campaign has counted so far. Nothing here depends on the number of jobs or on the clock.

use std::collections::BTreeMap;

use loopcheck_oracle::{Backend, Class, Judgement, Symptom, Verdict};
use serde_json::{Value, json};

use crate::finding::FORMAT;

/// The failing cases that look alike: the same passes, verdict and cause.
#[derive(Clone, Debug)]
pub struct Group {
    pub passes: String,
    /// That of the first case.
    pub symptom: Symptom,
    pub cases: u64,
    /// The findings, relative to the campaign's folder.
    pub files: Vec<String>,
    /// The first case that did not fail again when it ran alone, from its `@main`.
    pub unconfirmed: Option<String>,
    pub(crate) attempts: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub cases: u64,
    pub changed: u64,
    pub failures: u64,
    pub inconclusive: u64,
    /// Changed cases that got a judgement.
    pub judged: u64,
    pub verdicts: BTreeMap<Verdict, u64>,
    /// The cases with no judgement, by verdict and cause.
    pub reasons: BTreeMap<(Verdict, String), u64>,
    pub backend_runs: BTreeMap<Backend, u64>,
    /// The cases that a witness was given and could not tell about, by reason.
    pub left_out: BTreeMap<(Backend, String), u64>,
    pub groups: Vec<Group>,
    ops: u64,
    runs: u64,
    ops_executed: u64,
}

/// A reason may name a place in one program, so past this many the rest are counted together.
const MAX_REASONS: usize = 40;

fn add_reasons<K: Ord + Copy>(into: &mut BTreeMap<(K, String), u64>, from: BTreeMap<(K, String), u64>) {
    for (key, count) in from {
        let key =
            if into.len() < MAX_REASONS || into.contains_key(&key) { key } else { (key.0, "other reasons".into()) };
        *into.entry(key).or_default() += count;
    }
}

impl Summary {
    /// Counts one case, whose source has `ops` ops.
    pub(crate) fn count(&mut self, ops: u64, judgement: &Judgement, class: Class) {
        let Symptom { verdict, cause, .. } = &judgement.symptom;
        self.cases += 1;
        self.changed += u64::from(judgement.changed);
        self.failures += u64::from(class == Class::Finding);
        self.judged += u64::from(judgement.changed && class != Class::Inconclusive);
        self.ops += ops;
        self.runs += u64::from(judgement.inputs_defined);
        self.ops_executed += judgement.ops_executed;
        *self.verdicts.entry(*verdict).or_default() += 1;
        if class == Class::Inconclusive {
            self.inconclusive += 1;
            *self.reasons.entry((*verdict, cause.clone())).or_default() += 1;
        }
        judgement.backends.iter().for_each(|&backend| *self.backend_runs.entry(backend).or_default() += 1);
        judgement.left_out.iter().for_each(|reason| *self.left_out.entry(reason.clone()).or_default() += 1);
    }

    /// Adds the counts of `other`, but not its groups.
    pub(crate) fn add(&mut self, other: Self) {
        self.cases += other.cases;
        self.changed += other.changed;
        self.failures += other.failures;
        self.inconclusive += other.inconclusive;
        self.judged += other.judged;
        self.ops += other.ops;
        self.runs += other.runs;
        self.ops_executed += other.ops_executed;
        other.verdicts.into_iter().for_each(|(verdict, count)| *self.verdicts.entry(verdict).or_default() += count);
        other.backend_runs.into_iter().for_each(|(it, count)| *self.backend_runs.entry(it).or_default() += count);
        add_reasons(&mut self.reasons, other.reasons);
        add_reasons(&mut self.left_out, other.left_out);
    }

    /// The groups that have a confirmed file.
    pub fn findings(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(|group| !group.files.is_empty())
    }

    /// A failure that could not be confirmed is no finding, but no clean result either.
    pub fn class(&self) -> Class {
        match self.findings().next() {
            Some(_) => Class::Finding,
            None if self.judged == 0 || !self.groups.is_empty() => Class::Inconclusive,
            None => Class::Clean,
        }
    }

    pub fn mean_ops(&self) -> f64 {
        self.ops as f64 / self.cases.max(1) as f64
    }

    pub fn mean_ops_executed(&self) -> f64 {
        self.ops_executed as f64 / self.runs.max(1) as f64
    }

    pub fn runs_on(&self, backend: Backend) -> u64 {
        self.backend_runs.get(&backend).copied().unwrap_or(0)
    }

    pub(crate) fn to_json(&self) -> Value {
        let group = |group: &Group| {
            let Symptom { verdict, cause, detail } = &group.symptom;
            json!({
                "passes": group.passes, "verdict": verdict.name(), "cause": cause, "detail": detail,
                "cases": group.cases, "files": group.files, "unconfirmed": group.unconfirmed,
            })
        };
        let reason = |((verdict, why), cases): (&(Verdict, String), &u64)| json!({ "verdict": verdict.name(), "reason": why, "cases": cases });
        let left_out = |((backend, why), cases): (&(Backend, String), &u64)| json!({ "backend": backend.name(), "reason": why, "cases": cases });
        json!({
            "format": FORMAT,
            "cases": self.cases,
            "changed": self.changed,
            "inconclusive": self.inconclusive,
            "failures": self.failures,
            "findings": self.findings().count(),
            "mean_ops": self.mean_ops(),
            "mean_ops_executed": self.mean_ops_executed(),
            "backend_runs": Value::from_iter(Backend::ALL.map(|backend| (backend.name(), self.runs_on(backend)))),
            "verdicts": Value::from_iter(self.verdicts.iter().map(|(verdict, &cases)| (verdict.name(), cases))),
            "reasons": Value::from_iter(self.reasons.iter().map(reason)),
            "left_out": Value::from_iter(self.left_out.iter().map(left_out)),
            "groups": Value::from_iter(self.groups.iter().map(group)),
        })
    }
}
