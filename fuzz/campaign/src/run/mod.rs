//! Runs the cases of a seed on several threads, until a number of them is done or the time is up.
//!
//! Each worker runs a batch of cases, reduces those failing cases that are samples, and adds the batch's tally to the
//! campaign's state. The groups, and all files in the folder, follow from that state alone.

mod batch;
mod in_process;
mod postponed;
mod reach;
mod schedule;
mod unrepeated;
mod with_tool;
mod workers;

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use loopcheck_oracle::{Oracle, Subject};

use crate::cases::{Cases, Plan, Programs};
use crate::error::CampaignError;
use crate::renderer::Renderer;
use crate::results::{FORMAT, GENERATOR, Limit, Progress, Run, Setting, Settings, Shard, State};
use crate::store::{Folder, Known};

pub struct Campaign<'a> {
    pub cases: Cases,
    pub oracle: Oracle,
    /// If an interrupted campaign is resumed with the same time limit, the time that it has spent already counts.
    pub limit: Limit,
    pub shard: Shard,
    pub jobs: usize,
    pub reduces: bool,
    pub known: Known,
    pub renderer: &'a dyn Renderer,
    /// Once this is set, running batches are dropped and the campaign ends.
    pub is_interrupted: &'a AtomicBool,
}

impl Campaign<'_> {
    fn settings(&self) -> Settings {
        let subject = match &self.cases.plan {
            Plan::RandomPipelines(_) => None,
            Plan::Fixed(recipe) => Some(recipe.subject.clone()),
            Plan::Survey(survey) => Some(Subject::Tool(survey.tool().clone())),
        };
        let tool = subject.as_ref().and_then(Subject::as_tool);
        Settings {
            seed: self.cases.seed,
            passes: if let Some(Subject::BuiltIn(pipeline)) = &subject { Some(pipeline.to_string()) } else { None },
            tool: match &subject {
                Some(Subject::Callback(callback)) => vec![callback.program()],
                _ => tool.map(|tool| [&[tool.program().into()], tool.flags()].concat()).unwrap_or_default(),
            },
            tool_version: tool.and_then(|tool| tool.version()).map(Into::into),
            version: env!("CARGO_PKG_VERSION").into(),
            generator: GENERATOR,
            subject: subject.as_ref().and_then(Subject::run_line),
            corpus: self.cases.corpus().map(|corpus| corpus.checksum),
            profiles: if let Programs::Profiles(names) = &self.cases.programs { names.clone() } else { Vec::new() },
            reduces: self.reduces,
            strict_float: self.oracle.strict_float,
            proves: self.oracle.proof.is_some(),
            disabled_patterns: match &self.cases.plan {
                Plan::Survey(survey) => survey.disabled_patterns.clone(),
                _ => <_>::default(),
            },
        }
    }

    /// The folder's state if it has one, or else a new one.
    fn state(&self, folder: &mut Folder) -> Result<State, CampaignError> {
        let (settings, Shard { index, count }) = (self.settings(), self.shard);
        let mut state = folder.take_state().unwrap_or_else(|| {
            let progress =
                Progress { limit: self.limit, done: <_>::default(), spent: Duration::ZERO, is_finished: false };
            let run = Run {
                settings: settings.clone(),
                shard_count: count,
                shards: [(index, progress)].into(),
                tally: <_>::default(),
                earlier_buckets: Vec::new(),
                rows: Vec::new(),
            };
            State { format: FORMAT, runs: vec![run], known: <_>::default(), files: <_>::default() }
        });
        let refuse = |setting| Err(CampaignError::OtherSetting(folder.path().into(), setting));
        let run = &mut state.runs[0];
        // The same numbers now stand for other programs, so the cases that are done and their samples are set aside.
        if run.settings.has_earlier_generator() {
            (run.settings.version, run.settings.generator) = (settings.version.clone(), settings.generator);
            run.earlier_buckets.append(&mut run.tally.buckets);
        }
        run.rows = self.cases.rows().into_iter().map(Into::into).collect();
        if let Some(difference) = run.settings.difference(&settings) {
            return refuse(difference);
        }
        let Some(progress) = run.shards.get_mut(&index).filter(|_| run.shard_count == count) else {
            return refuse(Setting::Shard);
        };
        if progress.is_finished || progress.limit != self.limit {
            progress.spent = Duration::ZERO;
        }
        (progress.limit, progress.is_finished) = (self.limit, false);
        state.known.extend(self.known.0.iter().cloned());
        Ok(state)
    }
}
