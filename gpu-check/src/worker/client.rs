//! Starts a worker, talks to it with a time limit, and kills it.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{env, thread};

use rustc_hash::FxBuildHasher;

use super::protocol::{Adapter, Job, KEPT_KERNELS, Reply, Request, WORKER_FLAG, receive, send};
use super::server::CAN_SERVE;
use crate::{CannotTell, Unavailable};

const START_TIMEOUT: Duration = Duration::from_secs(60);

/// Settings for Mesa, unless the user has others. A fuzzed kernel is tiny and never comes again, so caching or
/// optimising it is wasted, and narrow vectors compile faster.
const DRIVER_SETTINGS: [(&str, &str); 4] = [
    ("MESA_SHADER_CACHE_DISABLE", "true"),
    ("GALLIVM_PERF", "nopt"),
    ("LP_NATIVE_VECTOR_WIDTH", "128"),
    ("LP_NUM_THREADS", "0"),
];

/// This program if it can serve. Otherwise a `loopcheck` that stands beside it, or one folder up as it does for
/// Cargo's test binaries.
fn find_program() -> Option<PathBuf> {
    let own = env::current_exe().ok()?;
    if CAN_SERVE.load(Ordering::Relaxed) {
        // This name stays good when the file is replaced during a campaign.
        let running = Path::new("/proc/self/exe");
        return Some(if !own.exists() && running.exists() { running.into() } else { own });
    }
    let name = format!("loopcheck{}", env::consts::EXE_SUFFIX);
    own.ancestors().skip(1).take(2).map(|folder| folder.join(&name)).find(|path| path.is_file() && *path != own)
}

pub(crate) struct Worker {
    child: Child,
    requests: Sender<(Request, Vec<u8>)>,
    replies: Receiver<(Reply, Vec<u8>)>,
    /// Gets the end of the child's standard error, once that is closed.
    last_words: Receiver<String>,
    /// Hashes of the kernels that it has compiled last.
    kernels: VecDeque<u64>,
}

impl Worker {
    pub fn start(program: Option<&Path>) -> Result<(Self, Vec<Adapter>), Unavailable> {
        let program = program.map(Path::to_owned).or_else(find_program).ok_or(Unavailable::NoWorker)?;
        let failed = |reason: String| Unavailable::WorkerFailed { program: program.display().to_string(), reason };
        let mut worker = Self::spawn(&program).map_err(|error| failed(error.to_string()))?;
        match worker.ask(Request::List, Vec::new(), START_TIMEOUT) {
            Ok((Reply::Adapters(adapters), _)) => Ok((worker, adapters)),
            Err(CannotTell::Died(reason)) => Err(failed(reason)),
            _ => Err(failed("it did not list its adapters".into())),
        }
    }

    fn spawn(program: &Path) -> io::Result<Self> {
        let mut command = Command::new(program);
        command.arg(WORKER_FLAG).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child =
            command.envs(DRIVER_SETTINGS.into_iter().filter(|(name, _)| env::var_os(name).is_none())).spawn()?;
        let mut input = child.stdin.take().expect("a pipe");
        let mut output = BufReader::new(child.stdout.take().expect("a pipe"));
        let errors = BufReader::new(child.stderr.take().expect("a pipe"));
        let ((requests, pending), (answer, replies), (tell, last_words)) =
            (mpsc::channel(), mpsc::channel(), mpsc::channel());
        let worker = Self { child, requests, replies, last_words, kernels: VecDeque::new() };
        thread::Builder::new().spawn(move || {
            pending.iter().try_for_each(|(request, bytes): (Request, Vec<u8>)| {
                answer.send(send(&mut input, &request, &bytes).and_then(|()| receive(&mut output)).ok()?).ok()
            })
        })?;
        thread::Builder::new().spawn(move || {
            let lines =
                errors.split(b'\n').map_while(Result::ok).map(|line| String::from_utf8_lossy(&line).trim().to_owned());
            let telling = lines
                .filter(|line| !line.is_empty() && !line.starts_with("note:") && !line.contains("XDG_RUNTIME_DIR"));
            tell.send(telling.last().unwrap_or_default())
        })?;
        Ok(worker)
    }

    fn ask(&mut self, request: Request, bytes: Vec<u8>, timeout: Duration) -> Result<(Reply, Vec<u8>), CannotTell> {
        let _ = self.requests.send((request, bytes));
        match self.replies.recv_timeout(timeout) {
            Ok((Reply::Failed(reason), _)) => Err(CannotTell::Driver(reason)),
            Ok(reply) => Ok(reply),
            Err(RecvTimeoutError::Timeout) => Err(CannotTell::Timeout(timeout)),
            Err(RecvTimeoutError::Disconnected) => {
                let last_words = self.last_words.recv_timeout(Duration::from_secs(2)).unwrap_or_default();
                let status = self.kill().map_or_else(|error| error.to_string(), |status| status.to_string());
                Err(CannotTell::Died(if last_words.is_empty() { status } else { format!("{status}: {last_words}") }))
            }
        }
    }

    fn kill(&mut self) -> io::Result<std::process::ExitStatus> {
        self.child.kill().and_then(|()| self.child.wait())
    }

    pub fn open(&mut self, position: usize) -> Result<(), Unavailable> {
        let reply = self.ask(Request::Open(position), Vec::new(), START_TIMEOUT);
        reply.map(drop).map_err(|error| Unavailable::Device(error.to_string()))
    }

    pub fn knows(&self, wgsl: &str) -> bool {
        self.kernels.contains(&FxBuildHasher.hash_one(wgsl))
    }

    /// Returns `memory` as the kernel left it.
    pub fn run(&mut self, job: Job, memory: Vec<u8>, timeout: Duration) -> Result<Vec<u8>, CannotTell> {
        if !self.knows(&job.wgsl) {
            self.kernels.push_front(FxBuildHasher.hash_one(&job.wgsl));
            self.kernels.truncate(KEPT_KERNELS);
        }
        self.ask(Request::Run(job), memory, timeout).map(|(_, memory)| memory)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.kill();
    }
}
