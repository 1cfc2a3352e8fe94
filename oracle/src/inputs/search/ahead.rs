//! Uses idle cores for the runs that a search is likely to ask for next.
//!
//! The target runs while the source does. For a costly function, both also run on the inputs that would follow if each
//! went as the last defined one did. A run is used only if the search then asks for the same one, so what it finds does
//! not depend on the number of cores.

use std::sync::{Arc, OnceLock};
use std::thread::Scope;

use loopcheck_interp::{Execution, Options, Resource, Stop};

use super::{Attempt, Generated, SPARE_FUEL, Search};
use crate::jobs::{Jobs, Priority, Task};
use crate::side::Entry;

/// An input that takes less effort than this on both sides is not worth a thread, which takes some 100 µs.
const COSTLY_EFFORT: u64 = 2_000_000;

/// The first input gets a second thread only if the source takes more ops than this, or the input has as many cells.
const SHORT_RUN: u64 = 100_000;

const MOST_INPUTS_AHEAD: usize = 32;

/// The inputs ahead may hold the limit on memory divided by this, since both sides also keep a result for each cell.
const SHARE_OF_MEMORY: usize = 8;

/// A run of the target starts before its fuel is known. It gets this many times the most ops that an earlier one took,
/// and is waited for only if that is at most this many times the right fuel.
const FUEL_FACTOR: u64 = 8;

/// What the latest defined input took, which the next ones are expected to take too.
#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    pub source_ops: u64,
    pub source_effort: u64,
    pub target_effort: u64,
    pub comparison_effort: u64,
    /// This one is over all inputs.
    pub most_target_ops: Option<u64>,
}

impl Cost {
    pub fn is_high(&self) -> bool {
        self.source_effort + self.target_effort >= COSTLY_EFFORT
    }
}

/// The runs on one input.
struct Started<'scope> {
    attempt: Attempt,
    /// The thread that needs it first makes it.
    input: Arc<OnceLock<Generated>>,
    source: Option<Task<'scope, Execution>>,
    target: Option<TargetRun<'scope>>,
}

struct TargetRun<'scope> {
    task: Task<'scope, Execution>,
    fuel: u64,
}

pub(crate) struct RunsAhead<'scope, 'env> {
    scope: &'scope Scope<'scope, 'env>,
    jobs: &'scope Jobs,
    most_fuel: u64,
    upcoming: Vec<Started<'scope>>,
    /// The target's run on the latest input.
    target: Option<TargetRun<'scope>>,
}

impl<'scope, 'env> RunsAhead<'scope, 'env> {
    /// No run of the target gets more than `most_fuel`.
    pub fn new(scope: &'scope Scope<'scope, 'env>, jobs: &'scope Jobs, most_fuel: u64) -> Self {
        Self { scope, jobs, most_fuel, upcoming: Vec::new(), target: None }
    }

    /// The input of `attempt`, with the source's run on it.
    pub(super) fn run_source(&mut self, search: &Search<'env>, attempt: &Attempt) -> (Generated, Execution) {
        self.target = None;
        let is_costly = search.cost.is_high();
        let current = match self.upcoming.iter().position(|it| it.attempt == *attempt) {
            Some(position) => self.upcoming.remove(position),
            None if search.target.is_some() && is_costly => self.start(search, attempt, false),
            // Before the first input the cost is unknown, and many a costly function has no other.
            None if search.target.is_some() && search.tried == 0 && self.jobs.has_several() => {
                match search.run_source_if_short(attempt) {
                    Some(ran) => return ran,
                    None => self.start(search, attempt, false),
                }
            }
            None => {
                self.upcoming.clear();
                return search.run_source(attempt);
            }
        };
        let inputs = if is_costly { self.cores_to_use(&current).min(MOST_INPUTS_AHEAD) } else { 0 };
        let forecast = search.forecast(attempt, inputs);
        self.upcoming.retain(|it| forecast.contains(&it.attempt));
        for attempt in forecast {
            if self.upcoming.iter().all(|it| it.attempt != attempt) {
                self.upcoming.push(self.start(search, &attempt, true));
            }
        }
        self.target = current.target;
        let ahead = current.source.and_then(Task::join);
        let input = current.input.get_or_init(|| attempt.input(&search.parameters, &search.constants)).clone();
        let execution = ahead.unwrap_or_else(|| attempt.run(&search.source, &input, &search.options, attempt.fuel));
        (input, execution)
    }

    /// The target's run on the latest input, if one was made that is the same as a run with `fuel` would be. A run that
    /// reaches its end does not depend on how much fuel it has left.
    pub fn run_of_target(&mut self, fuel: u64) -> Option<Execution> {
        let TargetRun { task, fuel: given } = self.target.take()?;
        if given / FUEL_FACTOR > fuel && task.is_running() {
            return None;
        }
        task.join().filter(|run| given == fuel || run.stop.is_none() && run.ops_executed <= fuel)
    }

    /// The cores that this function has or could have, or 0 if that is only the one of this thread.
    fn cores_to_use(&self, current: &Started) -> usize {
        let all = self.upcoming.iter().chain([current]);
        let tasks = all.flat_map(|it| it.source.iter().chain(it.target.iter().map(|target| &target.task)));
        match tasks.filter(|task| task.is_running()).count().saturating_add(self.jobs.idle_cores()) {
            0 => 0,
            others => others.saturating_add(1),
        }
    }

    fn start(&self, search: &Search<'env>, attempt: &Attempt, with_source: bool) -> Started<'scope> {
        let input = Arc::<OnceLock<Generated>>::default();
        let spawn = |entry: &Entry<'env>, fuel| {
            let (entry, attempt, input, options) =
                (entry.clone(), attempt.clone(), input.clone(), search.options.clone());
            let (parameters, constants) = (search.parameters.clone(), search.constants.clone());
            self.jobs.spawn(self.scope, Priority::Speculative, move |cancelled| {
                let input = input.get_or_init(|| attempt.input(&parameters, &constants));
                attempt.run(&entry, input, &Options { cancelled: Some(cancelled.clone()), ..options }, fuel)
            })
        };
        let source = with_source.then(|| spawn(&search.source, attempt.fuel)).flatten();
        let likely = search.cost.most_target_ops.map(|ops| ops.saturating_mul(FUEL_FACTOR).saturating_add(SPARE_FUEL));
        let fuel = likely.unwrap_or(u64::MAX).min(self.most_fuel);
        let target = search.target.as_ref().and_then(|target| Some(TargetRun { task: spawn(target, fuel)?, fuel }));
        Started { attempt: attempt.clone(), input, source, target }
    }
}

impl Search<'_> {
    fn run_source_if_short(&self, attempt: &Attempt) -> Option<(Generated, Execution)> {
        let input =
            (attempt.sizes.cells() as u64 <= SHORT_RUN).then(|| attempt.input(&self.parameters, &self.constants))?;
        let run = |fuel| attempt.run(&self.source, &input, &self.options, fuel);
        let execution = match run(attempt.fuel.min(SHORT_RUN)) {
            Execution { stop: Some(Stop::OutOf(Resource::Fuel, _)), .. } => return None,
            // The fuel may have chosen a faster or slower path to this stop, and that would show in the effort.
            Execution { stop: Some(_), .. } => run(attempt.fuel),
            finished => finished,
        };
        Some((input, execution))
    }

    /// The first attempts on the next `count` inputs after `current`, if each of them goes as the last defined one did.
    fn forecast(&self, current: &Attempt, count: usize) -> Vec<Attempt> {
        if count == 0 {
            return Vec::new();
        }
        // Without a target, planning a stage runs nothing.
        let mut search = Self { target: None, ..self.clone() };
        let assumed = Execution { ops_executed: self.cost.source_ops, ..Execution::default() };
        let (mut attempts, mut cells_left) = (vec![current.clone()], self.options.max_elements / SHARE_OF_MEMORY);
        while attempts.len() <= count {
            search.spent += self.cost.source_effort + self.cost.target_effort + self.cost.comparison_effort;
            search.learn(attempts[attempts.len() - 1].defined_recipe(), None, &assumed);
            let Some((attempt, _)) = search.next_attempt() else { break };
            let Some(left) = cells_left.checked_sub(attempt.sizes.cells()) else { break };
            cells_left = left;
            attempts.push(attempt);
        }
        attempts.split_off(1)
    }
}
