//! What a campaign has come to. Nothing here depends on the number of jobs or on the clock.

use std::collections::BTreeMap;

use loopcheck_oracle::{Backend, Class};
use serde_json::{Value, json};

use super::groups::{Group, Status, groups};
use super::state::{Settings, Shard, State};
use super::tally::{ByName, Counts};
use crate::finding::FORMAT;

#[derive(Clone, Debug)]
pub struct Summary {
    pub counts: Counts,
    /// New ones first, then by pass.
    pub groups: Vec<Group>,
    /// More than one if campaigns of several seeds or subjects were merged.
    pub settings: Vec<Settings>,
    /// The shards that are in it, and of those the ones that did not reach their limit. Each with its seed.
    pub shards: Vec<(u64, Shard)>,
    pub unfinished: Vec<(u64, Shard)>,
    /// After a merge, the shards that were not given.
    pub missing: Vec<(u64, Shard)>,
}

impl Summary {
    pub(super) fn of(state: &State) -> Self {
        let known = Vec::from_iter(state.known.iter().cloned());
        let mut summary = Self {
            counts: Counts::default(),
            groups: groups(state.runs.iter().flat_map(|run| &run.tally.buckets), &known),
            settings: state.runs.iter().map(|run| run.settings.clone()).collect(),
            shards: Vec::new(),
            unfinished: Vec::new(),
            missing: Vec::new(),
        };
        for run in &state.runs {
            summary.counts.add(run.tally.counts.clone());
            for (&index, progress) in &run.shards {
                let shard = (run.settings.seed, Shard { index, count: run.shard_count });
                summary.shards.push(shard);
                summary.unfinished.extend((!progress.is_finished).then_some(shard));
            }
        }
        summary
    }

    /// The groups that are confirmed and not known.
    pub fn findings(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(|group| group.status == Status::New)
    }

    /// The failing cases that known findings account for.
    pub fn known_cases(&self) -> u64 {
        self.groups.iter().filter(|group| group.status == Status::Known).map(|group| group.cases).sum()
    }

    /// A failure that could not be confirmed is no finding, but no clean result either. Nor is work left undone.
    pub fn class(&self) -> Class {
        let is_whole = self.unfinished.is_empty() && self.missing.is_empty();
        match self.groups.first().map(|group| group.status) {
            Some(Status::New) => Class::Finding,
            Some(Status::Unconfirmed) => Class::Inconclusive,
            _ if self.counts.judged == 0 || !is_whole => Class::Inconclusive,
            _ => Class::Clean,
        }
    }

    pub fn runs_on(&self, backend: Backend) -> u64 {
        self.counts.backend_runs.get(backend.name()).copied().unwrap_or(0)
    }

    pub fn to_json(&self) -> Value {
        let group = |group: &Group| {
            let (failure, header) = (&group.finding.failure, group.finding.header());
            json!({
                "status": group.status.name(), "file": group.file(), "cases": group.cases, "samples": group.samples,
                "pass": failure.pass, "verdict": failure.verdict.name(), "cause": failure.cause, "effect": failure.effect,
                "needs": group.finding.needs, "label": header.all("LABEL").first(), "ops": group.finding.ops,
                "run": header.get("RUN"), "detail": header.get("DETAIL"), "explanation": header.all("WHY"),
            })
        };
        let reasons = |key: &str, all: &ByName<BTreeMap<String, u64>>| {
            let each = all.iter().flat_map(|(name, reasons)| reasons.iter().map(move |reason| (name, reason)));
            Value::from_iter(each.map(|(name, (reason, cases))| json!({ key: name, "reason": reason, "cases": cases })))
        };
        let shards = |shards: &[(u64, Shard)]| {
            Value::from_iter(shards.iter().map(|(seed, shard)| json!({ "seed": seed, "shard": shard.to_string() })))
        };
        let common = |part: fn(&Settings) -> Value| {
            let mut parts = self.settings.iter().map(part);
            parts.next().filter(|first| parts.all(|other| other == *first))
        };
        let counts = &self.counts;
        json!({
            "format": FORMAT,
            "version": env!("CARGO_PKG_VERSION"),
            "seed": common(|settings| settings.seed.into()),
            "subject": common(|settings| settings.subject.clone().into()),
            "shards": shards(&self.shards),
            "unfinished_shards": shards(&self.unfinished),
            "missing_shards": shards(&self.missing),
            "cases": counts.cases,
            "changed": counts.changed,
            "inconclusive": counts.inconclusive,
            "failures": counts.failures,
            "known": self.known_cases(),
            "findings": self.findings().count(),
            "mean_ops": counts.mean_ops(),
            "mean_ops_executed": counts.mean_ops_executed(),
            "backend_runs": Value::from_iter(Backend::ALL.map(|backend| (backend.name(), self.runs_on(backend)))),
            "verdicts": counts.verdicts,
            "passes": counts.passes,
            "reasons": reasons("verdict", &counts.reasons),
            "left_out": reasons("backend", &counts.left_out),
            "groups": Value::from_iter(self.groups.iter().map(group)),
        })
    }
}
