//! Runs the cases of a seed on several threads, until a number of them is done or the time is up.
//!
//! Each of the `jobs` runs a `batch`, reduces those of its failing cases that are samples, and adds its `tally` to the campaign's
//! `state`. All else, from the `groups` to the files in the `folder`, follows from that state alone.

mod batch;
mod folder;
mod groups;
mod jobs;
mod known;
mod merge;
mod schedule;
mod state;
mod summary;
mod tally;

use std::io;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use loopcheck_oracle::{Oracle, Subject, ToolError};

pub use self::folder::{FINDINGS, Folder, REPORT, Stored};
pub use self::groups::{Group, Status};
pub(crate) use self::known::read_programs;
pub use self::known::{Known, finding_files};
pub use self::merge::merge;
pub use self::state::{Limit, Settings, Shard};
use self::state::{Progress, Run, State};
pub use self::summary::Summary;
pub use self::tally::{Counts, PassCounts};
use crate::Cases;
use crate::cases::{Plan, Programs};
use crate::finding::FORMAT;

#[derive(Debug, thiserror::Error)]
pub enum CampaignError {
    #[error(transparent)]
    Tool(#[from] ToolError),
    #[error("{} holds an earlier campaign; go on with it by --resume, remove it, or name another folder", .0.display())]
    FolderInUse(PathBuf),
    #[error("another campaign is writing to {}", .0.display())]
    FolderLocked(PathBuf),
    #[error("cannot resume {}: it was started with {}", .0.display(), .1)]
    CannotResume(PathBuf, &'static str),
    #[error("cannot merge {}: {}", .0.display(), .1)]
    CannotMerge(PathBuf, String),
    #[error("cannot read {}: {}", .0.display(), .1)]
    Read(PathBuf, String),
    #[error("cannot read {}: a later release of loopcheck wrote it", .0.display())]
    TooNew(PathBuf),
    #[error("cannot write {}: {source}", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error("cannot start a job: {0}")]
    Thread(io::Error),
}

pub struct Campaign<'a> {
    pub cases: Cases,
    pub oracle: Oracle,
    /// If a campaign is resumed under the time limit that it was cut off under, what it has spent counts.
    pub limit: Limit,
    pub shard: Shard,
    pub jobs: usize,
    pub reduces: bool,
    pub known: Known,
    /// Once this is set, running batches are dropped and the campaign ends.
    pub is_interrupted: &'a AtomicBool,
}

impl Campaign<'_> {
    fn settings(&self) -> Settings {
        let subject = match &self.cases.plan {
            Plan::Drawn => None,
            Plan::Fixed(recipe) => Some(recipe.subject.clone()),
            Plan::Survey(survey) => Some(Subject::Tool(survey.tool().clone())),
        };
        let tool = if let Some(Subject::Tool(tool)) = &subject { Some(tool) } else { None };
        Settings {
            seed: self.cases.seed,
            passes: if let Some(Subject::BuiltIn(pipeline)) = &subject { Some(pipeline.to_string()) } else { None },
            tool: tool.map(|tool| [&[tool.program().into()], tool.flags()].concat()).unwrap_or_default(),
            tool_version: tool.and_then(|tool| tool.version()).map(Into::into),
            version: env!("CARGO_PKG_VERSION").into(),
            subject: subject.as_ref().map(Subject::run_line),
            corpus: self.cases.corpus().map(|corpus| corpus.checksum),
            profiles: if let Programs::Profiles(names) = &self.cases.programs { names.clone() } else { Vec::new() },
            reduces: self.reduces,
            strict_float: self.oracle.strict_float,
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
            };
            State { format: FORMAT, runs: vec![run], known: <_>::default(), files: <_>::default() }
        });
        let refuse = |why| Err(CampaignError::CannotResume(folder.path().into(), why));
        let run = &mut state.runs[0];
        if let Some(difference) = run.settings.difference(&settings) {
            return refuse(difference);
        }
        let Some(progress) = run.shards.get_mut(&index).filter(|_| run.shard_count == count) else {
            return refuse("another --shard");
        };
        if progress.is_finished || progress.limit != self.limit {
            progress.spent = Duration::ZERO;
        }
        (progress.limit, progress.is_finished) = (self.limit, false);
        state.known.extend(self.known.0.iter().cloned());
        Ok(state)
    }
}
