//! The workers of one adapter. Each host thread that is running a job has a worker to itself, and idle workers are reused.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashSet;

use super::{Adapter, Dispatch, Source, Worker};
use crate::{CannotTell, Config, Unavailable};

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) struct Pool {
    pub config: Config,
    pub adapter: Adapter,
    idle: Mutex<Vec<Worker>>,
    /// The shaders that timed out. They are not run again, because each further input would take as long.
    timed_out: Mutex<FxHashSet<Source>>,
}

impl Pool {
    pub fn open(config: Config) -> Result<Self, Unavailable> {
        let (mut worker, mut adapters) = Worker::start(config.worker.as_deref())?;
        let position = config.choose(&adapters)?;
        worker.open(position)?;
        let adapter = adapters.swap_remove(position);
        Ok(Self { config, adapter, idle: Mutex::new(vec![worker]), timed_out: Mutex::default() })
    }

    /// Runs a job on a worker. After any failure the worker is dropped, which kills its process.
    pub fn submit(&self, job: impl Into<(Source, Dispatch)>, memory: Vec<u8>) -> Result<Vec<u8>, CannotTell> {
        let ((source, dispatch), timeout) = (job.into(), self.config.timeout);
        if lock(&self.timed_out).contains(&source) {
            return Err(CannotTell::Timeout(timeout));
        }
        let mut worker = self.take_worker(&source)?;
        let memory = worker.run(&source, dispatch, memory, timeout).inspect_err(|error| {
            lock(&self.timed_out).extend(matches!(error, CannotTell::Timeout(_)).then_some(source));
        })?;
        lock(&self.idle).push(worker);
        Ok(memory)
    }

    /// Takes an idle worker or starts one. A worker that has already compiled `source` is preferred, because compiling is
    /// most of the cost of a launch.
    fn take_worker(&self, source: &Source) -> Result<Worker, Unavailable> {
        let mut idle = lock(&self.idle);
        if let Some(position) =
            idle.iter().position(|worker| worker.has_compiled(source)).or((!idle.is_empty()).then_some(0))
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
