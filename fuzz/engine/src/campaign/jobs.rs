//! The threads of a campaign, and the ledger that they share.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{io, panic, thread};

use super::batch::Batch;
use super::schedule::Schedule;
use super::state::{Progress, State};
use super::tally::{Bucket, Sign, Tally};
use super::{Campaign, CampaignError, Folder, Limit, Summary};
use crate::finding::Finding;
use crate::reduce::{Failing, Test, Trial, is_fatal};

const STACK_BYTES: usize = 64 << 20;

/// A campaign that is killed loses the cases of this long, but no finding.
const STORE_INTERVAL: Duration = Duration::from_secs(2);

/// A survey leaves the rest of a batch undone after this long, or a pass that often crashes would take all the time.
const TURN: Duration = Duration::from_secs(2);
const LEAST_TURN: usize = 48;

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
    /// Calls `progress` after each finding and each batch of cases, with the share of the work that is done.
    pub fn run(
        &self,
        folder: &mut Folder,
        progress: &(dyn Fn(&Summary, f64) + Sync),
    ) -> Result<Summary, CampaignError> {
        let mut state = self.state(folder)?;
        let (summary, run) = (Summary::of(&state), &state.runs[0]);
        let Progress { done, spent: spent_before, .. } = run.shards[&self.shard.index].clone();
        let schedule = Schedule::new(&self.cases.plan, self.shard, self.limit, done);
        let samples = |it: &Bucket| it.samples.iter().map(|(&number, it)| (number, it.is_confirmed)).collect();
        let sampled = run.tally.buckets.iter().map(|bucket| (bucket.sign.clone(), samples(bucket))).collect();
        folder.store(&mut state, &summary)?;
        let (started, has_failed) = (Instant::now(), AtomicBool::new(false));
        let ledger = Mutex::new(Ledger { folder, state, summary, schedule, sampled, stored_at: started });
        let jobs = Jobs { campaign: self, started, spent_before, has_failed, ledger, progress };
        let ended = jobs.run();
        let Ledger { folder, state, schedule, .. } = &mut *jobs.ledger();
        let tally = &state.runs[0].tally;
        if ended.is_err() && tally.counts.cases == 0 && tally.buckets.is_empty() {
            folder.release();
            return ended.map(|()| Summary::of(state));
        }
        let progress = jobs.progress_in(state);
        progress.is_finished = jobs.is_late() || progress.done.gap(0..schedule.end).is_none();
        let summary = Summary::of(state);
        ended.and(folder.store(state, &summary)).map(|()| summary)
    }
}

impl Ledger<'_> {
    fn store(&mut self) -> Result<(), CampaignError> {
        self.summary = Summary::of(&self.state);
        self.folder.store(&mut self.state, &self.summary)?;
        self.stored_at = Instant::now();
        Ok(())
    }

    /// Stores findings ahead of their batch, which may never end. Returns whether one began a group.
    fn keep(&mut self, findings: impl Iterator<Item = ((u64, Sign), Finding)>) -> Result<bool, CampaignError> {
        let (mut tally, groups) = (Tally::default(), self.summary.findings().count());
        for ((number, sign), finding) in findings {
            self.sampled.entry(sign.clone()).or_default().insert(number, finding.is_confirmed);
            tally.bucket(&sign).samples.insert(number, finding);
        }
        self.state.runs[0].tally.add(tally);
        self.store()?;
        Ok(self.summary.findings().count() > groups)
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
            let has_found = self.sample(&mut batch)?;
            // The signal that interrupted the campaign may have killed the tool too, which is no crash.
            if !self.is_dropped() {
                self.book(batch, lane, positions.start, took, has_found)?;
            }
        }
        Ok(())
    }

    /// Makes findings of the batch's samples, and returns whether one began a group. Whether a case is a sample may
    /// depend on how an earlier one turns out, so this goes in waves.
    fn sample(&self, batch: &mut Batch) -> Result<bool, CampaignError> {
        let (trial, mut has_found) = (Trial::new(batch.oracle, Test::Subject), false);
        while !batch.failing.is_empty() && !self.is_dropped() {
            // Reducing a crash shares no run of the tool and can take long, so nothing else waits for one.
            let (fatal, rest): (Vec<_>, _) = self.wave(batch).into_iter().partition(|(.., it)| is_fatal(&it.symptom));
            for part in [rest].into_iter().chain(fatal.into_iter().map(|it| vec![it])) {
                let (places, failing): (Vec<_>, Vec<_>) =
                    part.into_iter().map(|(at, sign, it)| ((at, sign), it)).unzip();
                let findings = match batch.reduces {
                    _ if self.is_dropped() || failing.is_empty() => continue,
                    true => trial.reduce_all(failing, &|| !self.is_dropped())?.unwrap_or_default(),
                    false => failing.iter().map(|it| Finding::new(&trial, it, false)).collect::<Result<_, _>>()?,
                };
                if !self.is_dropped() {
                    let mut ledger = self.ledger();
                    has_found |= ledger.keep(places.into_iter().zip(findings))?;
                    self.show(&ledger);
                }
            }
        }
        Ok(has_found)
    }

    /// Takes the samples that can be told by now out of the batch's failing cases, and drops those that are none.
    fn wave(&self, batch: &mut Batch) -> Vec<(u64, Sign, Failing)> {
        let (mut wave, mut ledger) = (Vec::<(u64, Sign, Failing)>::new(), self.ledger());
        for (number, sign, failing) in std::mem::take(&mut batch.failing) {
            let sampled = ledger.sampled.entry(sign.clone()).or_default();
            if sign.suspect.is_none() && wave.iter().any(|(_, other, _)| *other == sign) {
                batch.failing.push((number, sign, failing));
            } else if !sampled.contains_key(&number) && sign.samples(number, sampled.iter().map(|(&at, &it)| (at, it)))
            {
                sampled.insert(number, false);
                wave.push((number, sign, failing));
            }
        }
        wave
    }

    fn book(
        &self,
        batch: Batch,
        lane: usize,
        start: u64,
        took: Duration,
        has_found: bool,
    ) -> Result<(), CampaignError> {
        let mut ledger = self.ledger();
        self.progress_in(&mut ledger.state).done.insert(start..start + batch.tally.counts.cases);
        ledger.summary.counts.add(batch.tally.counts.clone());
        ledger.state.runs[0].tally.add(batch.tally);
        if has_found || ledger.stored_at.elapsed() > STORE_INTERVAL {
            ledger.store()?;
        }
        ledger.schedule.settle(lane, took, has_found);
        self.show(&ledger);
        Ok(())
    }

    fn show(&self, Ledger { summary, schedule, .. }: &Ledger) {
        let share = match self.campaign.limit {
            Limit::Cases(_) => summary.counts.cases as f64 / schedule.end as f64,
            Limit::Time(time) => self.spent().div_duration_f64(time),
        };
        (self.progress)(summary, share.min(1.0));
    }
}
