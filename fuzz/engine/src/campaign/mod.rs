//! Runs the cases of a seed on several threads, until a number of them is done or the time is up.
//!
//! A job runs a `batch`, reduces those of its failing cases that are samples, and adds its `tally` to the campaign's
//! `state`. All else, from the `groups` to the files in the `folder`, follows from that state alone.

mod batch;
mod folder;
mod groups;
mod known;
mod merge;
mod schedule;
mod state;
mod summary;
mod tally;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{io, panic, thread};

use loopcheck_oracle::{Oracle, Subject, ToolError};

use self::batch::Batch;
pub use self::folder::{Folder, Stored, write_atomically};
pub(crate) use self::groups::Kind;
pub use self::groups::{Group, Status};
pub(crate) use self::known::read_programs;
pub use self::known::{Known, finding_files};
pub use self::merge::merge;
use self::schedule::Schedule;
pub use self::state::{Limit, Settings, Shard};
use self::state::{Progress, Run, State};
pub use self::summary::Summary;
use self::tally::Sign;
pub use self::tally::{Counts, PassCounts};
use crate::Cases;
use crate::cases::{Plan, Programs};
use crate::finding::{FORMAT, Finding};
use crate::reduce::{Test, Trial};

const STACK_BYTES: usize = 64 << 20;

/// A campaign that is killed loses the cases of this long, but no finding.
const STORE_INTERVAL: Duration = Duration::from_secs(2);

/// A survey leaves the rest of a batch undone after this long, or a pass that often crashes would take all the time.
const TURN: Duration = Duration::from_secs(2);
const LEAST_TURN: usize = 48;

#[derive(Debug, thiserror::Error)]
pub enum CampaignError {
    #[error(transparent)]
    Tool(#[from] ToolError),
    #[error("{} holds an earlier campaign; go on with it by --resume, remove it, or name another folder", .0.display())]
    FolderInUse(PathBuf),
    #[error("another campaign is writing to {}", .0.display())]
    FolderLocked(PathBuf),
    #[error("cannot resume {}: it was started with {}", .0.display(), .1)]
    CannotResume(PathBuf, String),
    #[error("cannot merge {}: {}", .0.display(), .1)]
    CannotMerge(PathBuf, String),
    #[error("cannot read {}: {}", .0.display(), .1)]
    Read(PathBuf, String),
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

/// The campaign's state, and what is needed to keep the folder in step with it.
struct Ledger<'f> {
    folder: &'f mut Folder,
    state: State,
    summary: Summary,
    schedule: Schedule,
    /// The samples that any job has taken up, and whether each has been confirmed.
    sampled: BTreeMap<Sign, BTreeMap<u64, bool>>,
    stored_at: Instant,
}

/// What the jobs share.
struct Jobs<'a> {
    campaign: &'a Campaign<'a>,
    started: Instant,
    spent_before: Duration,
    has_failed: AtomicBool,
    ledger: Mutex<Ledger<'a>>,
    progress: &'a (dyn Fn(&Summary, f64) + Sync),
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
        let refuse = |why: &str| Err(CampaignError::CannotResume(folder.path().into(), why.into()));
        let [run] = &mut state.runs[..] else { return refuse("`loopcheck merge`") };
        if let Some(difference) = run.settings.difference(&settings) {
            return refuse(difference);
        }
        let is_one_shard = run.shard_count == count && run.shards.len() == 1;
        let Some(progress) = run.shards.get_mut(&index).filter(|_| is_one_shard) else {
            return refuse("another --shard");
        };
        if progress.is_finished || progress.limit != self.limit {
            progress.spent = Duration::ZERO;
        }
        (progress.limit, progress.is_finished) = (self.limit, false);
        state.known.extend(self.known.0.iter().cloned());
        Ok(state)
    }

    /// Calls `progress` after each batch of cases, with the share of the work that is done.
    pub fn run(
        &self,
        folder: &mut Folder,
        progress: &(dyn Fn(&Summary, f64) + Sync),
    ) -> Result<Summary, CampaignError> {
        let mut state = self.state(folder)?;
        let (summary, run) = (Summary::of(&state), &state.runs[0]);
        let Progress { done, spent: spent_before, .. } = run.shards[&self.shard.index].clone();
        let schedule = Schedule::new(&self.cases.plan, self.shard, self.limit, done);
        let samples = |it: &tally::Bucket| it.samples.iter().map(|(&number, it)| (number, it.is_confirmed)).collect();
        let sampled = run.tally.buckets.iter().map(|bucket| (bucket.sign.clone(), samples(bucket))).collect();
        folder.store(&mut state, &summary)?;
        let (started, has_failed) = (Instant::now(), AtomicBool::new(false));
        let ledger = Mutex::new(Ledger { folder, state, summary, schedule, sampled, stored_at: started });
        let jobs = Jobs { campaign: self, started, spent_before, has_failed, ledger, progress };
        let ended = jobs.run();
        let Ledger { folder, state, schedule, .. } = &mut *jobs.ledger();
        if ended.is_err() && state.runs[0].tally.counts.cases == 0 {
            folder.release();
            return ended.map(|()| Summary::of(state));
        }
        let progress = jobs.progress_in(state);
        progress.is_finished = jobs.is_late() || progress.done.gap(0..schedule.end).is_none();
        let summary = Summary::of(state);
        ended.and(folder.store(state, &summary)).map(|()| summary)
    }
}

impl<'a> Jobs<'a> {
    fn run(&self) -> Result<(), CampaignError> {
        let job = || {
            let ended = panic::catch_unwind(panic::AssertUnwindSafe(|| self.work()));
            self.has_failed.fetch_or(!matches!(ended, Ok(Ok(()))), Ordering::Relaxed);
            ended.unwrap_or_else(|payload| panic::resume_unwind(payload))
        };
        thread::scope(|scope| {
            let spawn = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, job);
            let jobs: io::Result<Vec<_>> = (0..self.campaign.jobs).map(spawn).collect();
            self.has_failed.fetch_or(jobs.is_err(), Ordering::Relaxed);
            let mut jobs = jobs.map_err(CampaignError::Thread)?.into_iter();
            jobs.try_for_each(|job| job.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
        })
    }

    /// A job that panics ends the campaign anyway, so what it left behind does no harm.
    fn ledger(&self) -> MutexGuard<'_, Ledger<'a>> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn progress_in<'s>(&self, state: &'s mut State) -> &'s mut Progress {
        let progress = state.runs[0].shards.get_mut(&self.campaign.shard.index).expect("the campaign's own shard");
        progress.spent = self.spent();
        progress
    }

    fn spent(&self) -> Duration {
        self.spent_before.saturating_add(self.started.elapsed())
    }

    fn is_late(&self) -> bool {
        matches!(self.campaign.limit, Limit::Time(time) if self.spent() >= time)
    }

    fn is_dropped(&self) -> bool {
        self.has_failed.load(Ordering::Relaxed) || self.campaign.is_interrupted.load(Ordering::Relaxed)
    }

    fn work(&self) -> Result<(), CampaignError> {
        let Campaign { cases, oracle, reduces, .. } = self.campaign;
        while !self.is_late() && !self.is_dropped() {
            let (claim, numbering, takes_turns) = {
                let schedule = &mut self.ledger().schedule;
                (schedule.claim(), schedule.numbering, schedule.has_lanes())
            };
            let Some((lane, positions)) = claim else { break };
            let numbers: Vec<_> = positions.clone().map(|position| numbering.number(position)).collect();
            let mut batch = Batch { cases, oracle, reduces: *reduces, tally: <_>::default(), failing: Vec::new() };
            let started = Instant::now();
            batch
                .run(&numbers, &|| !(self.is_late() || self.is_dropped() || takes_turns && started.elapsed() > TURN))?;
            let is_wanted = || !self.is_late() && !self.is_dropped();
            // The turn may have gone on finding out that the batch as a whole fails.
            if batch.tally.counts.cases == 0 && is_wanted() {
                batch.run(&numbers[..numbers.len().min(LEAST_TURN)], &is_wanted)?;
            }
            let took = started.elapsed();
            self.sample(&mut batch)?;
            // The signal that interrupted the campaign may have killed the tool too, which is no crash.
            if !self.is_dropped() {
                self.book(batch, lane, positions.start, took)?;
            }
        }
        Ok(())
    }

    /// Makes findings of the batch's samples. Whether a case is one may depend on how an earlier one turns out, so this
    /// goes in waves.
    fn sample(&self, batch: &mut Batch) -> Result<(), ToolError> {
        let trial = Trial::new(batch.oracle, Test::Subject);
        while !batch.failing.is_empty() && !self.is_dropped() {
            let (mut places, mut wave) = (Vec::<(u64, Sign)>::new(), Vec::new());
            let mut ledger = self.ledger();
            for (number, sign, failing) in std::mem::take(&mut batch.failing) {
                let sampled = ledger.sampled.entry(sign.clone()).or_default();
                if sign.suspect.is_none() && places.iter().any(|(_, other)| *other == sign) {
                    batch.failing.push((number, sign, failing));
                } else if sign.samples(number, sampled.iter().map(|(&number, &it)| (number, it))) {
                    sampled.insert(number, false);
                    places.push((number, sign));
                    wave.push(failing);
                }
            }
            drop(ledger);
            let findings = match batch.reduces {
                true => trial.reduce_all(wave, &|| !self.is_dropped())?.unwrap_or_default(),
                false => wave.iter().map(|it| Finding::new(&trial, it, false)).collect::<Result<_, _>>()?,
            };
            for ((number, sign), finding) in places.into_iter().zip(findings) {
                self.ledger().sampled.entry(sign.clone()).or_default().insert(number, finding.is_confirmed);
                batch.tally.bucket(&sign).samples.insert(number, finding);
            }
        }
        Ok(())
    }

    fn book(&self, batch: Batch, lane: usize, start: u64, took: Duration) -> Result<(), CampaignError> {
        let Ledger { folder, state, summary, schedule, stored_at, .. } = &mut *self.ledger();
        let has_samples = batch.tally.buckets.iter().any(|bucket| !bucket.samples.is_empty());
        self.progress_in(state).done.insert(start..start + batch.tally.counts.cases);
        summary.counts.add(batch.tally.counts.clone());
        state.runs[0].tally.add(batch.tally);
        let findings = summary.findings().count();
        if has_samples || stored_at.elapsed() > STORE_INTERVAL {
            *summary = Summary::of(state);
            folder.store(state, summary)?;
            *stored_at = Instant::now();
        }
        schedule.settle(lane, took, summary.findings().count() > findings);
        let share = match self.campaign.limit {
            Limit::Cases(_) => summary.counts.cases as f64 / schedule.end as f64,
            Limit::Time(time) => self.spent().div_duration_f64(time),
        };
        (self.progress)(summary, share.min(1.0));
        Ok(())
    }
}
