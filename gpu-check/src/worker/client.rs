//! The parent's side of a worker process: starts it, sends it requests with a time limit, and kills it.
//!
//! A separate thread does the blocking reads and writes, so that waiting for a reply can time out. A hung driver cannot
//! be told apart from a slow kernel.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{env, thread};

use super::protocol::{Adapter, CACHED_SHADERS, Dispatch, Reply, Request, Source, WORKER_FLAG, receive, send};
use crate::{CannotTell, Unavailable};

/// Whether [`serve_if_worker`](crate::serve_if_worker) has been called, so that a copy of this program can be a worker.
pub(super) static CAN_SERVE: AtomicBool = AtomicBool::new(false);

/// The program and the arguments that start a worker, where the running program is not loopcheck itself.
pub(super) static COMMAND: OnceLock<(PathBuf, Vec<OsString>)> = OnceLock::new();

const START_TIMEOUT: Duration = Duration::from_secs(60);

/// Environment variables for Mesa, each set only if the user has not set it. A fuzzed kernel is tiny and is never seen
/// again, so caching or optimising it wastes time. Narrow SIMD vectors compile faster.
const DRIVER_SETTINGS: [(&str, &str); 4] = [
    ("MESA_SHADER_CACHE_DISABLE", "true"),
    ("GALLIVM_PERF", "nopt"),
    ("LP_NATIVE_VECTOR_WIDTH", "128"),
    ("LP_NUM_THREADS", "0"),
];

/// Finds a program to run as the worker. That is the running program if it has called `serve_if_worker`. Otherwise it
/// is a `loopcheck` binary in the same folder or one folder up, where Cargo puts it relative to test binaries.
fn find_program() -> Option<PathBuf> {
    let own = env::current_exe().ok()?;
    if CAN_SERVE.load(Ordering::Relaxed) {
        // On Linux this path still works after the binary has been replaced, as by a rebuild during a campaign.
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
    /// Receives the last line of the child's standard error, once the child has closed it.
    last_stderr_line: Receiver<String>,
    /// The shaders in the worker's cache, each with its position there. The one that ran last comes first.
    kernels: VecDeque<(Source, usize)>,
}

impl Worker {
    /// Starts `program`, or else [`COMMAND`], or else the program that [`find_program`] finds. Returns the worker and the
    /// adapters that it sees.
    pub fn start(program: Option<&Path>) -> Result<(Self, Vec<Adapter>), Unavailable> {
        if cfg!(not(feature = "wgpu")) {
            return Err(Unavailable::NotBuilt);
        }
        let (program, arguments) = match COMMAND.get().filter(|_| program.is_none()) {
            Some(command) => command.clone(),
            None => (program.map(Path::to_owned).or_else(find_program).ok_or(Unavailable::NoWorker)?, Vec::new()),
        };
        let failed = |reason| Unavailable::WorkerFailed { program: program.display().to_string(), reason };
        let mut worker = Self::spawn(&program, &arguments).map_err(|error| failed(Some(error.to_string())))?;
        match worker.request(Request::List, Vec::new(), START_TIMEOUT) {
            Ok((Reply::Adapters(adapters), _)) => Ok((worker, adapters)),
            Err(CannotTell::Died(reason)) => Err(failed(Some(reason))),
            _ => Err(failed(None)),
        }
    }

    fn spawn(program: &Path, arguments: &[OsString]) -> io::Result<Self> {
        let mut command = Command::new(program);
        command.args(arguments).arg(WORKER_FLAG).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child =
            command.envs(DRIVER_SETTINGS.into_iter().filter(|(name, _)| env::var_os(name).is_none())).spawn()?;
        let mut input = child.stdin.take().expect("a pipe");
        let mut output = BufReader::new(child.stdout.take().expect("a pipe"));
        let errors = BufReader::new(child.stderr.take().expect("a pipe"));
        let ((requests, pending), (reply_sender, replies), (stderr_sender, last_stderr_line)) =
            (mpsc::channel(), mpsc::channel(), mpsc::channel());
        let worker = Self { child, requests, replies, last_stderr_line, kernels: VecDeque::new() };
        thread::Builder::new().spawn(move || {
            pending.iter().try_for_each(|(request, bytes): (Request, Vec<u8>)| {
                reply_sender.send(send(&mut input, &request, &bytes).and_then(|()| receive(&mut output)).ok()?).ok()
            })
        })?;
        thread::Builder::new().spawn(move || {
            let lines =
                errors.split(b'\n').map_while(Result::ok).map(|line| String::from_utf8_lossy(&line).trim().to_owned());
            // Rust's hint about backtraces and the Vulkan loader's warning would hide the line that gives the cause.
            let relevant = lines
                .filter(|line| !line.is_empty() && !line.starts_with("note:") && !line.contains("XDG_RUNTIME_DIR"));
            stderr_sender.send(relevant.last().unwrap_or_default())
        })?;
        Ok(worker)
    }

    fn request(&mut self, request: Request, bytes: Vec<u8>, timeout: Duration) -> Result<(Reply, Vec<u8>), CannotTell> {
        let _ = self.requests.send((request, bytes));
        match self.replies.recv_timeout(timeout) {
            Ok((Reply::Failed(reason), _)) => Err(CannotTell::Driver(reason)),
            Ok(reply) => Ok(reply),
            Err(RecvTimeoutError::Timeout) => Err(CannotTell::Timeout(timeout)),
            Err(RecvTimeoutError::Disconnected) => {
                let last_stderr_line = self.last_stderr_line.recv_timeout(Duration::from_secs(2)).unwrap_or_default();
                let status = self.kill().map_or_else(|error| error.to_string(), |status| status.to_string());
                Err(CannotTell::Died(if last_stderr_line.is_empty() {
                    status
                } else {
                    format!("{status}: {last_stderr_line}")
                }))
            }
        }
    }

    fn kill(&mut self) -> io::Result<std::process::ExitStatus> {
        self.child.kill().and_then(|()| self.child.wait())
    }

    pub fn open(&mut self, position: usize) -> Result<(), Unavailable> {
        let reply = self.request(Request::Open(position), Vec::new(), START_TIMEOUT);
        reply.map(drop).map_err(|error| Unavailable::CannotOpen(error.into()))
    }

    pub fn has_compiled(&self, source: &Source) -> bool {
        self.kernels.iter().any(|(known, _)| known == source)
    }

    /// Returns `memory` as the kernel left it. After an error, the worker must not be used again.
    pub fn run(
        &mut self,
        source: &Source,
        dispatch: Dispatch,
        memory: Vec<u8>,
        timeout: Duration,
    ) -> Result<Vec<u8>, CannotTell> {
        let cached = self.kernels.iter().position(|(known, _)| known == source).and_then(|it| self.kernels.remove(it));
        let new_source = cached.is_none().then(|| source.clone());
        let kernel = cached.unwrap_or_else(|| {
            let evicted = (self.kernels.len() == CACHED_SHADERS).then(|| self.kernels.pop_back()).flatten();
            (source.clone(), evicted.map_or(self.kernels.len(), |(_, position)| position))
        });
        let request = Request::Run(kernel.1, new_source, dispatch);
        self.kernels.push_front(kernel);
        self.request(request, memory, timeout).map(|(_, memory)| memory)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.kill();
    }
}
