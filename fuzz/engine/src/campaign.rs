//! Runs the cases of a seed on several threads, until a number of them is done or the time is up.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{io, panic, thread};

use loopcheck_ir::PrintOptions;
use loopcheck_oracle::{Class, Judgement, Oracle, Side, Subject, Tool, ToolError};
use loopcheck_transforms::Pipeline;
use serde_json::Value;

use crate::cases::Case;
use crate::ledger::{Batch, Failure, Ledger};
use crate::{Cases, Folder, Summary};

const STACK_BYTES: usize = 64 << 20;

#[derive(Debug, thiserror::Error)]
pub enum CampaignError {
    #[error(transparent)]
    Tool(#[from] ToolError),
    #[error("{} holds an earlier campaign; remove it, or name another folder", .0.display())]
    FolderInUse(PathBuf),
    #[error("cannot write {}: {source}", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error("cannot start a job: {0}")]
    Thread(io::Error),
}

#[derive(Clone, Copy, Debug)]
pub enum Limit {
    Cases(u64),
    Time(Duration),
}

pub struct Campaign {
    pub cases: Cases,
    pub oracle: Oracle,
    pub limit: Limit,
    pub jobs: usize,
    pub folder: Folder,
}

/// What the jobs share.
struct Run<'a> {
    campaign: &'a Campaign,
    started: Instant,
    has_failed: AtomicBool,
    next_case: Mutex<u64>,
    ledger: Mutex<Ledger<'a>>,
    progress: &'a (dyn Fn(&Summary) + Sync),
}

/// A job that panics ends the campaign anyway, so what it left behind does no harm.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Campaign {
    /// Calls `progress` after each batch of cases.
    pub fn run(&self, progress: &(dyn Fn(&Summary) + Sync)) -> Result<Summary, CampaignError> {
        let ledger = Mutex::new(Ledger::new(self));
        let (has_failed, next_case) = (AtomicBool::new(false), Mutex::new(0));
        let run = Run { campaign: self, started: Instant::now(), has_failed, next_case, ledger, progress };
        let job = || {
            let ended = panic::catch_unwind(panic::AssertUnwindSafe(|| run.work()));
            run.has_failed.fetch_or(!matches!(ended, Ok(Ok(()))), Ordering::Relaxed);
            ended.unwrap_or_else(|payload| panic::resume_unwind(payload))
        };
        let ended = thread::scope(|scope| {
            let spawn = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, job);
            let jobs: io::Result<Vec<_>> = (0..self.jobs).map(spawn).collect();
            run.has_failed.fetch_or(jobs.is_err(), Ordering::Relaxed);
            let mut jobs = jobs.map_err(CampaignError::Thread)?.into_iter();
            jobs.try_for_each(|job| job.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
        });
        let mut ledger = lock(&run.ledger);
        if ended.is_err() && ledger.summary.cases == 0 {
            self.folder.release();
            return ended.map(|()| Summary::default());
        }
        ended.and(ledger.store()).map(|()| ledger.summary.clone())
    }

    /// The summary, with what is needed to run the campaign again.
    pub fn to_json(&self, summary: &Summary) -> Value {
        let mut json = summary.to_json();
        json["version"] = env!("CARGO_PKG_VERSION").into();
        json["seed"] = self.cases.seed.into();
        json["subject"] = self.cases.subject.as_ref().map(Subject::run_line).into();
        json
    }
}

impl Run<'_> {
    fn is_wanted(&self) -> bool {
        let is_late = matches!(self.campaign.limit, Limit::Time(time) if self.started.elapsed() >= time);
        !is_late && !self.has_failed.load(Ordering::Relaxed)
    }

    /// The next batch. Its ends depend on nothing but its start, since a tool sees a batch as a whole.
    fn claim(&self) -> Option<Range<u64>> {
        let mut next = lock(&self.next_case);
        let size = match (&self.campaign.cases.subject, *next) {
            // Small at first, for an early word on the flags; then large enough to hide the tool's start-up.
            (Some(Subject::Tool(_)), 0) => 250,
            (Some(Subject::Tool(_)), 250) => 750,
            (Some(Subject::Tool(_)), _) => 1000,
            _ => 128,
        };
        let last = if let Limit::Cases(count) = self.campaign.limit { count } else { u64::MAX };
        let cases = *next..next.saturating_add(size).min(last);
        (!cases.is_empty() && self.is_wanted()).then(|| {
            *next = cases.end;
            cases
        })
    }

    fn work(&self) -> Result<(), CampaignError> {
        while let Some(numbers) = self.claim() {
            let mut batch = Batch::default();
            match &self.campaign.cases.subject {
                Some(Subject::Tool(tool)) => self.through_tool(tool, numbers.clone(), &mut batch)?,
                _ => numbers.clone().take_while(|_| self.is_wanted()).for_each(|it| self.in_process(it, &mut batch)),
            }
            let mut ledger = lock(&self.ledger);
            ledger.submit(numbers, batch)?;
            (self.progress)(&ledger.summary);
        }
        Ok(())
    }

    fn in_process(&self, number: u64, batch: &mut Batch) {
        let Campaign { cases, oracle, .. } = self.campaign;
        let case = cases.get(number);
        let Subject::BuiltIn(pipeline) = &*case.subject else { unreachable!("a tool takes whole batches") };
        let judgement = case.judge_pipeline(oracle, pipeline);
        let fails = |judgement: &Judgement| oracle.class(judgement.symptom.verdict) == Class::Finding;
        if cases.subject.is_some() || !fails(&judgement) {
            return self.record(&case, judgement, None, batch);
        }
        // Grouped by whole drawn pipelines, one bug would make hundreds of groups.
        let steps = pipeline.passes();
        let prefixes = (1..steps.len()).map(|length| steps[..length].iter().cloned().collect::<Pipeline>());
        let first_failing = prefixes.map(|it| (case.judge_pipeline(oracle, &it), it)).find(|(it, _)| fails(it));
        let (judgement, pipeline) = first_failing.unwrap_or((judgement, pipeline.clone()));
        self.record(&case, judgement, Some(Subject::BuiltIn(pipeline)), batch);
    }

    fn through_tool(&self, tool: &Tool, numbers: Range<u64>, batch: &mut Batch) -> Result<(), ToolError> {
        let cases: Vec<_> = numbers.map(|number| self.campaign.cases.get(number)).collect();
        let options = PrintOptions { generic: false, ..tool.print_options() };
        let texts: Vec<_> = cases.iter().map(|case| case.text(&options)).collect();
        tool.transform_all(&texts, &|| self.is_wanted(), &mut |positions, result| {
            let target = result.map(Side::new);
            for case in &cases[positions] {
                let judgement = match &target {
                    Ok(target) => case.judge(&self.campaign.oracle, target),
                    Err(symptom) => (*symptom).clone().into(),
                };
                self.record(case, judgement, None, batch);
            }
        })
    }

    fn record(&self, case: &Case, judgement: Judgement, shortened: Option<Subject>, batch: &mut Batch) {
        let class = self.campaign.oracle.class(judgement.symptom.verdict);
        batch.summary.count(case.size(), &judgement, class);
        if class == Class::Finding {
            let Judgement { symptom, input, .. } = judgement;
            batch.failures.push(Failure { number: case.number, shortened, symptom, input });
        }
    }
}
