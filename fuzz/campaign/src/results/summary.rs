//! The result of a campaign so far. Nothing here depends on the number of jobs or on the clock.

use std::collections::BTreeSet;

use loopcheck_oracle::{Backend, Class};

use super::Counts;
use super::groups::{Group, Status, groups};
use super::state::{Settings, Shard, State};

#[derive(Clone, Debug)]
pub struct Summary {
    pub counts: Counts,
    /// The new groups come first. Groups of one status are sorted by pass.
    pub groups: Vec<Group>,
    /// There is more than one if campaigns of several seeds or subjects were merged.
    pub settings: Vec<Settings>,
    /// The shards that were run, each with its seed.
    pub shards: Vec<(u64, Shard)>,
    /// The shards that did not reach their limit.
    pub unfinished: Vec<(u64, Shard)>,
    /// After a merge, the shards that were not given.
    pub missing: Vec<(u64, Shard)>,
    /// The passes and transform ops of a survey that have had no case.
    pub not_reached: BTreeSet<String>,
}

impl Summary {
    pub(crate) fn of(state: &State) -> Self {
        let known = Vec::from_iter(state.known.iter().cloned());
        let mut summary = Self {
            counts: Counts::default(),
            groups: groups(
                state.runs.iter().flat_map(|run| &run.earlier_buckets),
                state.runs.iter().flat_map(|run| &run.tally.buckets),
                &known,
            ),
            settings: state.runs.iter().map(|run| run.settings.clone()).collect(),
            shards: Vec::new(),
            unfinished: Vec::new(),
            missing: Vec::new(),
            not_reached: state.runs.iter().flat_map(|run| run.rows.iter().cloned()).collect(),
        };
        for run in &state.runs {
            summary.counts.add(run.tally.counts.clone());
            for (&index, progress) in &run.shards {
                let shard = (run.settings.seed, Shard { index, count: run.shard_count });
                summary.shards.push(shard);
                summary.unfinished.extend((!progress.is_finished).then_some(shard));
            }
        }
        summary.not_reached.retain(|row| summary.counts.passes.get(row.as_str()).is_none_or(|it| it.cases == 0));
        summary
    }

    /// The groups that are confirmed and not known.
    pub fn findings(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(|group| group.status == Status::New)
    }

    /// The findings that are faults only by one reading of MLIR's definitions.
    pub fn disputed(&self) -> impl Iterator<Item = &Group> {
        self.findings().filter(|group| group.finding.evidence.reading.is_some())
    }

    /// The failing cases of which no sample has been reduced.
    pub fn ungrouped_cases(&self) -> u64 {
        self.counts.failures.saturating_sub(self.groups.iter().map(|group| group.cases).sum())
    }

    /// The failing cases that known findings account for.
    pub fn known_cases(&self) -> u64 {
        self.groups.iter().filter(|group| group.status == Status::Known).map(|group| group.cases).sum()
    }

    /// A campaign is inconclusive if a failure could not be confirmed, if nothing was judged, or if work is left.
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
}
