//! An adapter that is open, with a process for each thread that uses it at once.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::launch::within;
use crate::probe;
use crate::wgsl::{Reliance, Shader, Status, Word, translate};
use crate::worker::{Job, Worker};
use crate::{Adapter, CannotTell, Launch, Unavailable};

#[derive(Clone, Debug)]
pub struct Config {
    /// A position in [`adapters`], or a part of an adapter's description. `None` takes the first.
    pub adapter: Option<String>,
    /// For one launch, its compilation included.
    pub timeout: Duration,
    /// A program that calls [`serve_if_worker`](crate::serve_if_worker). `None` looks for one.
    pub worker: Option<PathBuf>,
}

/// Reads a number of seconds, or a duration with units such as `500ms`. Zero is not a time limit.
fn parse_timeout(text: &str) -> Option<Duration> {
    // `humantime` needs a unit, and does not read exponents as in `1e-3s`.
    let seconds = || Duration::try_from_secs_f64(text.trim_end_matches('s').parse().ok()?).ok();
    seconds().or_else(|| humantime::parse_duration(text).ok()).filter(|timeout| !timeout.is_zero())
}

impl Config {
    /// Reads `LOOPCHECK_GPU_ADAPTER`, `LOOPCHECK_GPU_TIMEOUT` and `LOOPCHECK_GPU_WORKER`.
    pub fn from_env() -> Result<Self, Unavailable> {
        let read = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let text = |name| read(name).map(|value| value.to_string_lossy().into_owned());
        let timeout = text("LOOPCHECK_GPU_TIMEOUT")
            .map_or(Ok(Duration::from_secs(30)), |text| parse_timeout(&text).ok_or(Unavailable::BadTimeout(text)))?;
        Ok(Self {
            adapter: text("LOOPCHECK_GPU_ADAPTER"),
            timeout,
            worker: read("LOOPCHECK_GPU_WORKER").map(PathBuf::from),
        })
    }

    /// The position of the adapter to use.
    pub fn choose(&self, adapters: &[Adapter]) -> Result<usize, Unavailable> {
        let wanted = match &self.adapter {
            _ if adapters.is_empty() => return Err(Unavailable::NoAdapter),
            None => return Ok(0),
            Some(wanted) => wanted,
        };
        let found = match wanted.parse() {
            Ok(position) => Some(position).filter(|&position| position < adapters.len()),
            Err(_) => adapters.iter().position(|it| it.to_string().to_lowercase().contains(&wanted.to_lowercase())),
        };
        found.ok_or_else(|| Unavailable::NoSuchAdapter(wanted.clone()))
    }
}

/// Every adapter, hardware first.
pub fn adapters(config: &Config) -> Result<Vec<Adapter>, Unavailable> {
    Worker::start(config.worker.as_deref()).map(|(_, adapters)| adapters)
}

pub struct Gpu {
    config: Config,
    adapter: Adapter,
    idle: Mutex<Vec<Worker>>,
    probed: Mutex<FxHashMap<Reliance, bool>>,
    /// The kernels that ran out of time. Each further input would cost as long again.
    hung: Mutex<FxHashSet<String>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Gpu {
    pub fn open(config: Config) -> Result<Self, Unavailable> {
        let (mut worker, mut adapters) = Worker::start(config.worker.as_deref())?;
        let position = config.choose(&adapters)?;
        worker.open(position)?;
        let adapter = adapters.swap_remove(position);
        Ok(Self { config, adapter, idle: Mutex::new(vec![worker]), probed: Mutex::default(), hung: Mutex::default() })
    }

    pub fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    pub fn timeout(&self) -> Duration {
        self.config.timeout
    }

    /// Runs the launch and updates its buffers. After an error, their contents mean nothing.
    pub fn run(&self, launch: &mut Launch) -> Result<(), CannotTell> {
        for reliance in self.run_on_trust(launch)? {
            let known = lock(&self.probed).get(&reliance).copied();
            let holds =
                known.map_or_else(|| probe::is_met(reliance, |probe| self.run_on_trust(probe).map(drop)), Ok)?;
            lock(&self.probed).insert(reliance, holds);
            if !holds {
                return Err(CannotTell::Inexact(reliance.name()));
            }
        }
        Ok(())
    }

    /// Returns what the result relies on.
    fn run_on_trust(&self, launch: &mut Launch) -> Result<Vec<Reliance>, CannotTell> {
        let mut shader =
            translate(launch.module, launch.kernel, launch.block_on(&self.adapter)?, &launch.large_inputs())?;
        self.check_needs(&shader)?;
        let layout = launch.layout()?;
        let (job, memory) = launch.job(&shader, &layout, &self.adapter)?;
        let memory = self.submit(job, memory)?;
        let has = |status: Status| memory[status as usize * 4] != 0;
        if has(Status::LoopsCut) {
            return Err(CannotTell::LoopCap);
        } else if has(Status::MetDenormal) {
            let words = Word::ALL.into_iter().filter(|&word| word == Word::Narrow || shader.uses_f64);
            shader.relies_on.extend(words.map(Reliance::Denormals));
        } else if !has(Status::Finished) {
            return Err(CannotTell::Driver("the kernel did not run".into()));
        }
        launch.read_back(&layout, &memory);
        Ok(shader.relies_on)
    }

    fn check_needs(&self, shader: &Shader) -> Result<(), CannotTell> {
        let Adapter { has_i64, has_f64, has_i64_atomics, ref limits, .. } = self.adapter;
        let features = [
            (shader.uses_i64 && !has_i64, "64-bit integers"),
            (shader.uses_f64 && !has_f64, "64-bit floats"),
            (shader.uses_wide_atomics && !has_i64_atomics, "64-bit atomics"),
        ];
        match features.into_iter().find(|&(is_missing, _)| is_missing) {
            Some((_, feature)) => Err(CannotTell::MissingFeature(feature)),
            None => within(shader.workgroup_bytes, limits.workgroup_bytes.into(), "bytes of workgroup memory"),
        }
    }

    /// A process that failed in any way is dropped, which kills it.
    fn submit(&self, job: Job, memory: Vec<u8>) -> Result<Vec<u8>, CannotTell> {
        let (wgsl, timeout) = (job.wgsl.clone(), self.config.timeout);
        if lock(&self.hung).contains(&wgsl) {
            return Err(CannotTell::Timeout(timeout));
        }
        let mut worker = self.take_worker(&wgsl)?;
        let memory = worker.run(job, memory, timeout).inspect_err(|error| {
            lock(&self.hung).extend(matches!(error, CannotTell::Timeout(_)).then_some(wgsl));
        })?;
        lock(&self.idle).push(worker);
        Ok(memory)
    }

    /// Prefers one that has compiled `wgsl`, which is most of the cost of a launch.
    fn take_worker(&self, wgsl: &str) -> Result<Worker, Unavailable> {
        let mut idle = lock(&self.idle);
        if let Some(position) = idle.iter().position(|worker| worker.knows(wgsl)).or((!idle.is_empty()).then_some(0)) {
            return Ok(idle.remove(position));
        }
        drop(idle);
        let (mut worker, adapters) = Worker::start(self.config.worker.as_deref())?;
        let position = adapters.iter().position(|adapter| *adapter == self.adapter);
        worker.open(position.ok_or_else(|| Unavailable::NoSuchAdapter(self.adapter.to_string()))?)?;
        Ok(worker)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timeout_is_a_number_of_seconds_or_has_units() {
        for (text, millis) in
            [("30", 30_000), ("0.5", 500), ("2s", 2000), ("1e-3s", 1), ("250ms", 250), ("2m", 120_000)]
        {
            assert_eq!(parse_timeout(text), Some(Duration::from_millis(millis)), "{text}");
        }
        for text in ["0", "0ms", "-1", "inf", "soon"] {
            assert_eq!(parse_timeout(text), None, "{text}");
        }
    }
}
