//! The threads of a campaign, and the state that they share.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{io, panic, thread};

use super::Campaign;
use super::batch::{Batch, FailingCase};
use super::postponed::Postponed;
use super::schedule::{LEAST_TURN, Schedule, Yield};
use crate::cases::Plan;
use crate::error::CampaignError;
use crate::reduction::Samples;
use crate::renderer::Renderer;
use crate::results::{Bucket, BucketKey, Finding, Guess, Limit, Origin, Progress, State, Summary, Tally};
use crate::store::Folder;

const STACK_BYTES: usize = 64 << 20;

/// The state is stored this often. A campaign that is killed loses only the cases since then.
const STORE_INTERVAL: Duration = Duration::from_secs(2);

/// A survey leaves the rest of a batch undone after this long. Otherwise a pass that often crashes would take all the
/// time.
const TURN: Duration = Duration::from_secs(2);

/// A survey's state and report grow to megabytes, so it waits at least this many times as long as storing them took.
const WAIT_PER_STORE: u32 = 40;

/// The campaign's state, and what is needed to keep the folder in step with it.
struct Shared<'f> {
    folder: &'f mut Folder,
    renderer: &'f dyn Renderer,
    state: State,
    summary: Summary,
    schedule: Schedule,
    /// The samples that any worker has taken, by bucket and case, each with whether it has been confirmed.
    sampled: BTreeMap<BucketKey, BTreeMap<u64, bool>>,
    postponed: Postponed,
    stored_at: Instant,
    /// How long the last store of a survey took.
    store_took: Duration,
    is_survey: bool,
}

struct Workers<'a> {
    campaign: &'a Campaign<'a>,
    started: Instant,
    spent_before: Duration,
    has_failed: AtomicBool,
    shared: Mutex<Shared<'a>>,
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
        let schedule = Schedule::new(&self.cases.plan, self.shard, self.limit, self.jobs, done);
        let samples = |it: &Bucket| it.samples.iter().map(|(&number, it)| (number, it.is_confirmed)).collect();
        let sampled = run.tally.buckets.iter().map(|bucket| (bucket.key.clone(), samples(bucket))).collect();
        folder.store(&mut state, &summary, self.renderer)?;
        let (started, has_failed) = (Instant::now(), AtomicBool::new(false));
        let shared = Mutex::new(Shared {
            folder,
            renderer: self.renderer,
            state,
            summary,
            schedule,
            sampled,
            postponed: Postponed::default(),
            stored_at: started,
            store_took: Duration::ZERO,
            is_survey: matches!(self.cases.plan, Plan::Survey(_)),
        });
        let workers = Workers { campaign: self, started, spent_before, has_failed, shared, progress };
        let ended = workers.run();
        let Shared { folder, state, schedule, .. } = &mut *workers.shared();
        let tally = &state.runs[0].tally;
        if ended.is_err() && tally.counts.cases == 0 && tally.buckets.is_empty() {
            folder.release();
            return ended.map(|()| Summary::of(state));
        }
        let progress = workers.progress_in(state);
        progress.is_finished = workers.is_out_of_time() || progress.done.gap(0..schedule.end).is_none();
        let summary = Summary::of(state);
        ended.and(folder.store(state, &summary, self.renderer)).map(|()| summary)
    }
}

impl Shared<'_> {
    fn store(&mut self) -> Result<(), CampaignError> {
        let started = Instant::now();
        self.summary = Summary::of(&self.state);
        self.folder.store(&mut self.state, &self.summary, self.renderer)?;
        self.stored_at = Instant::now();
        if self.is_survey {
            self.store_took = started.elapsed();
        }
        Ok(())
    }

    /// Returns whether one of the findings began a group.
    fn add_findings(&mut self, findings: impl Iterator<Item = ((u64, BucketKey), Finding)>) -> bool {
        let (mut tally, groups) = (Tally::default(), self.summary.findings().count());
        for ((number, key), finding) in findings {
            self.sampled.entry(key.clone()).or_default().insert(number, finding.is_confirmed);
            tally.bucket(&key).samples.insert(number, finding);
        }
        self.state.runs[0].tally.add(tally);
        self.summary = Summary::of(&self.state);
        self.summary.findings().count() > groups
    }

    fn store_if_due(&mut self) -> Result<(), CampaignError> {
        let interval = STORE_INTERVAL.max(self.store_took * WAIT_PER_STORE);
        if self.stored_at.elapsed() > interval { self.store() } else { Ok(()) }
    }
}

impl<'a> Workers<'a> {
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

    /// A poisoned lock is taken anyway, since a worker that panics ends the campaign.
    fn shared(&self) -> MutexGuard<'_, Shared<'a>> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn progress_in<'s>(&self, state: &'s mut State) -> &'s mut Progress {
        let progress = state.runs[0].shards.get_mut(&self.campaign.shard.index).expect("the campaign's own shard");
        progress.spent = self.spent();
        progress
    }

    fn spent(&self) -> Duration {
        self.spent_before.saturating_add(self.started.elapsed())
    }

    fn is_out_of_time(&self) -> bool {
        matches!(self.campaign.limit, Limit::Time(time) if self.spent() >= time)
    }

    fn is_aborted(&self) -> bool {
        self.has_failed.load(Ordering::Relaxed) || self.campaign.is_interrupted.load(Ordering::Relaxed)
    }

    fn work(&self) -> Result<(), CampaignError> {
        while !self.is_out_of_time() && !self.is_aborted() {
            if self.reduce_postponed()? {
                continue;
            }
            let (claim, numbering, takes_turns) = {
                let schedule = &mut self.shared().schedule;
                let can_join = |first, second| self.campaign.cases.share_a_recipe(first, second);
                let claim = schedule.claim().map(|(lane, claimed)| (lane, schedule.extend(lane, claimed, can_join)));
                (claim, schedule.numbering, schedule.has_lanes())
            };
            let Some((lane, positions)) = claim else { break };
            let numbers: Vec<_> =
                positions.iter().cloned().flatten().map(|position| numbering.number(position)).collect();
            let mut batch = Batch::new(self.campaign);
            let started = Instant::now();
            batch.run(&numbers, &|| {
                !(self.is_out_of_time() || self.is_aborted() || takes_turns && started.elapsed() > TURN)
            })?;
            let is_wanted = || !self.is_out_of_time() && !self.is_aborted();
            // The whole turn may have been spent on finding out that the batch fails as one module.
            if batch.tally.counts.cases == 0 && is_wanted() {
                batch.run(&numbers[..numbers.len().min(LEAST_TURN as usize)], &is_wanted)?;
            }
            let (took, counts) = (started.elapsed(), &batch.tally.counts);
            let (cases, is_wasted) = (counts.cases, 10 * counts.judged < counts.cases);
            let has_found = self.make_findings(&mut batch, takes_turns && self.campaign.reduces)?;
            // The signal that interrupted the campaign may have killed the tool too, which is no crash.
            if !self.is_aborted() {
                self.add_batch(batch, lane, &positions, Yield { cases, took, has_found, is_wasted })?;
            }
        }
        Ok(())
    }

    /// Makes findings of the batch's samples, and returns whether one began a group. Whether a case is a sample may
    /// depend on whether an earlier one is confirmed, so this takes several rounds.
    fn make_findings(&self, batch: &mut Batch, postpones: bool) -> Result<bool, CampaignError> {
        let mut has_found = false;
        while !batch.failing.is_empty() && !self.is_aborted() {
            let samples = self.take_samples(batch);
            if postpones {
                let first_of_their_kind = self.shared().postponed.add(samples);
                has_found |= self.add_findings(first_of_their_kind, false)?;
                continue;
            }
            // Reducing a crash shares no run of the tool and can take long, so the other findings are stored first.
            let (crashes, rest): (Vec<_>, _) =
                samples.into_iter().partition(|it| it.key.failure.verdict.ends_the_process());
            for part in [rest].into_iter().chain(crashes.into_iter().map(|it| vec![it])) {
                has_found |= self.add_findings(part, self.campaign.reduces)?;
            }
        }
        Ok(has_found)
    }

    /// Makes a finding of each case, and returns whether one began a group.
    fn add_findings(&self, failing: Vec<FailingCase>, reduces: bool) -> Result<bool, CampaignError> {
        let Campaign { cases, oracle, renderer, .. } = self.campaign;
        let samples = match (&cases.plan, self.campaign.limit) {
            (Plan::Survey(_), Limit::Time(_)) => Samples::new(oracle, *renderer).in_a_hurry(),
            _ => Samples::new(oracle, *renderer),
        };
        let split = |FailingCase { number, key, failing, .. }| {
            ((number, key), (failing, Origin::Case { seed: cases.seed, number }))
        };
        let (places, failing): (Vec<_>, Vec<_>) = failing.into_iter().map(split).unzip();
        let findings = match reduces {
            _ if self.is_aborted() || failing.is_empty() => return Ok(false),
            true => samples.reduced(failing, &|| !self.is_aborted())?.unwrap_or_default(),
            false if self.campaign.reduces => {
                failing.iter().map(|(it, origin)| samples.provisional(it, *origin)).collect::<Result<_, _>>()?
            }
            false => failing.iter().map(|(it, origin)| samples.unreduced(it, *origin)).collect::<Result<_, _>>()?,
        };
        if self.is_aborted() {
            return Ok(false);
        }
        let mut shared = self.shared();
        let has_found = shared.add_findings(places.into_iter().zip(findings));
        // Findings are stored before their batch is counted, since the batch may never end. A survey has so many
        // that storing all of them after each would take much of its time.
        if shared.is_survey {
            shared.store_if_due()?
        } else {
            shared.store()?
        }
        self.show(&shared);
        Ok(has_found)
    }

    /// Reduces some of the postponed samples, if it is their turn. Returns whether it was.
    fn reduce_postponed(&self) -> Result<bool, CampaignError> {
        let (started, elapsed) = (Instant::now(), self.started.elapsed() * self.campaign.jobs as u32);
        let taken = match &mut *self.shared() {
            Shared { schedule, .. } if schedule.is_in_first_round() => None,
            Shared { postponed, summary, .. } => postponed.take(&summary.groups, elapsed),
        };
        let Some((reason, samples)) = taken else { return Ok(false) };
        self.add_findings(samples, true)?;
        self.shared().postponed.charge(reason, started.elapsed());
        Ok(true)
    }

    /// Takes out of the batch the failing cases that are known to be samples, and drops those that are known not to be.
    fn take_samples(&self, batch: &mut Batch) -> Vec<FailingCase> {
        let (mut taken, mut shared) = (Vec::<FailingCase>::new(), self.shared());
        for case in std::mem::take(&mut batch.failing) {
            let first_sample = |key| shared.sampled.get(&key)?.keys().next().copied();
            if case.key.narrower().filter_map(first_sample).any(|first| first < case.number) {
                continue;
            }
            let sampled = shared.sampled.entry(case.key.clone()).or_default();
            let is_sample = || case.key.is_sample(case.number, sampled.iter().map(|(&at, &it)| (at, it)));
            if case.key.guess == Guess::NotMade && taken.iter().any(|other| other.key == case.key) {
                batch.failing.push(case);
            } else if !sampled.contains_key(&case.number) && is_sample() {
                sampled.insert(case.number, false);
                taken.push(case);
            }
        }
        taken
    }

    fn add_batch(
        &self,
        batch: Batch,
        lane: usize,
        positions: &[Range<u64>],
        result: Yield,
    ) -> Result<(), CampaignError> {
        let mut shared = self.shared();
        let mut left = result.cases;
        for Range { start, end } in positions {
            let done = left.min(end - start);
            self.progress_in(&mut shared.state).done.insert(*start..start + done);
            left -= done;
        }
        shared.summary.counts.add(batch.tally.counts.clone());
        shared.state.runs[0].tally.add(batch.tally);
        if result.has_found && !shared.is_survey {
            shared.store()?;
        }
        shared.store_if_due()?;
        shared.schedule.finish_batch(lane, result);
        self.show(&shared);
        Ok(())
    }

    fn show(&self, Shared { summary, schedule, .. }: &Shared) {
        let share = match self.campaign.limit {
            Limit::Cases(_) => summary.counts.cases as f64 / schedule.end as f64,
            Limit::Time(time) => self.spent().div_duration_f64(time),
        };
        (self.progress)(summary, share.min(1.0));
    }
}
