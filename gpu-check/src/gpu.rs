//! Runs launches on one adapter, and decides whether each result is exact.
//!
//! Each host thread that is running a launch has a worker process to itself, and idle workers are reused. A result is
//! returned only if the kernel reports that it finished and the adapter passes the float probes that it needs.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::launch::check_limit;
use crate::probe;
use crate::wgsl::{FloatRequirement, Shader, Status, Word, translate};
use crate::worker::{Job, Worker};
use crate::{Adapter, CannotTell, Launch, Unavailable};

#[derive(Clone, Debug)]
pub struct Config {
    /// An index into [`adapters`], or a part of an adapter's description. `None` takes the first adapter.
    pub adapter: Option<String>,
    /// The time limit for one launch, including the compilation of its shader.
    pub timeout: Duration,
    /// A program that calls [`serve_if_worker`](crate::serve_if_worker). With `None`, the running program is used, or a
    /// `loopcheck` binary near it.
    pub worker: Option<PathBuf>,
}

/// Reads a number of seconds, or a duration with units such as `500ms`. Zero is not a time limit.
fn parse_timeout(text: &str) -> Option<Duration> {
    let parsed = fundu::DurationParser::with_all_time_units().parse(text).ok()?;
    Duration::try_from(parsed).ok().filter(|timeout| !timeout.is_zero() && *timeout != Duration::MAX)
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

    /// Returns the index of the adapter to use.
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

/// Lists every adapter, hardware first.
pub fn adapters(config: &Config) -> Result<Vec<Adapter>, Unavailable> {
    Worker::start(config.worker.as_deref()).map(|(_, adapters)| adapters)
}

/// An open adapter, which several threads may use at once.
pub struct Gpu {
    config: Config,
    adapter: Adapter,
    idle: Mutex<Vec<Worker>>,
    /// Whether the adapter met each requirement that has been probed so far.
    probed: Mutex<FxHashMap<FloatRequirement, bool>>,
    /// The shaders that timed out. They are not run again, because each further input would take as long.
    timed_out: Mutex<FxHashSet<String>>,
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
        Ok(Self {
            config,
            adapter,
            idle: Mutex::new(vec![worker]),
            probed: Mutex::default(),
            timed_out: Mutex::default(),
        })
    }

    pub fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    pub fn timeout(&self) -> Duration {
        self.config.timeout
    }

    /// Runs the launch and updates its buffers. After an error, their contents are unspecified.
    pub fn run(&self, launch: &mut Launch) -> Result<(), CannotTell> {
        for requirement in self.run_without_probes(launch)? {
            let known = lock(&self.probed).get(&requirement).copied();
            let is_met = known
                .map_or_else(|| probe::is_met(requirement, |probe| self.run_without_probes(probe).map(drop)), Ok)?;
            lock(&self.probed).insert(requirement, is_met);
            if !is_met {
                return Err(CannotTell::Inexact(requirement.name()));
            }
        }
        Ok(())
    }

    /// Runs the launch, and returns the requirements that the adapter must meet for the result to be exact.
    fn run_without_probes(&self, launch: &mut Launch) -> Result<Vec<FloatRequirement>, CannotTell> {
        let mut shader =
            translate(launch.module, launch.kernel, launch.checked_block_size(&self.adapter)?, &launch.large_inputs())?;
        self.check_support(&shader)?;
        let layout = launch.layout()?;
        let (job, memory) = launch.job(&shader, &layout, &self.adapter)?;
        let memory = self.submit(job, memory)?;
        let has = |status: Status| memory[status as usize * 4] != 0;
        if has(Status::HitLoopLimit) {
            return Err(CannotTell::LoopCap);
        } else if has(Status::SawDenormal) {
            let words = Word::ALL.into_iter().filter(|&word| word == Word::I32 || shader.uses_f64);
            shader.float_requirements.extend(words.map(FloatRequirement::Denormals));
        } else if !has(Status::Finished) {
            return Err(CannotTell::Driver("the kernel did not run".into()));
        }
        launch.read_back(&layout, &memory);
        Ok(shader.float_requirements)
    }

    fn check_support(&self, shader: &Shader) -> Result<(), CannotTell> {
        let Adapter { has_i64, has_f64, has_i64_atomics, ref limits, .. } = self.adapter;
        let features = [
            (shader.uses_i64 && !has_i64, "64-bit integers"),
            (shader.uses_f64 && !has_f64, "64-bit floats"),
            (shader.uses_i64_atomics && !has_i64_atomics, "64-bit atomics"),
        ];
        match features.into_iter().find(|&(is_missing, _)| is_missing) {
            Some((_, feature)) => Err(CannotTell::MissingFeature(feature)),
            None => check_limit(shader.workgroup_bytes, limits.workgroup_bytes.into(), "bytes of workgroup memory"),
        }
    }

    /// Runs a job on a worker. After any failure the worker is dropped, which kills its process.
    fn submit(&self, job: Job, memory: Vec<u8>) -> Result<Vec<u8>, CannotTell> {
        let (wgsl, timeout) = (job.wgsl.clone(), self.config.timeout);
        if lock(&self.timed_out).contains(&wgsl) {
            return Err(CannotTell::Timeout(timeout));
        }
        let mut worker = self.take_worker(&wgsl)?;
        let memory = worker.run(job, memory, timeout).inspect_err(|error| {
            lock(&self.timed_out).extend(matches!(error, CannotTell::Timeout(_)).then_some(wgsl));
        })?;
        lock(&self.idle).push(worker);
        Ok(memory)
    }

    /// Takes an idle worker or starts one. A worker that has already compiled `wgsl` is preferred, because compiling is
    /// most of the cost of a launch.
    fn take_worker(&self, wgsl: &str) -> Result<Worker, Unavailable> {
        let mut idle = lock(&self.idle);
        if let Some(position) =
            idle.iter().position(|worker| worker.has_compiled(wgsl)).or((!idle.is_empty()).then_some(0))
        {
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
