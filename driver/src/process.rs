//! Runs one child process, with no shell, under limits on time, memory and output.
//!
//! The child leads a process group of its own, so that whatever it starts is ended with it.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

/// How often the limits are checked while the child writes nothing.
const POLL: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    /// The longest that the child may go without writing to standard output.
    pub silence: Duration,
    pub total: Duration,
    /// For both streams together.
    pub bytes: usize,
    pub memory: u64,
    /// The child is killed as soon as it writes this to standard error.
    pub stop_phrase: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum End {
    Exit(i32),
    Signal(i32),
    TimedOut,
    TooMuchOutput,
    TooMuchMemory,
    WroteStopPhrase,
}

pub(crate) struct Finished {
    pub end: End,
    pub stdout: String,
    pub stderr: String,
}

/// The ids of the child processes that are running. Clones share one list, so another thread can end them.
#[derive(Clone, Default, Debug)]
pub struct Children {
    running: Arc<Mutex<Vec<u32>>>,
    is_out_of_time: Arc<AtomicBool>,
}

impl Children {
    fn lock(&self) -> MutexGuard<'_, Vec<u32>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes each run time out, now and in the future. The caller must not blame a tool for that.
    pub fn end_time(&self) {
        self.is_out_of_time.store(true, Ordering::SeqCst);
    }

    fn is_out_of_time(&self) -> bool {
        self.is_out_of_time.load(Ordering::SeqCst)
    }

    /// Kills each child with its process group. No new child starts until the result is dropped.
    #[must_use]
    pub fn kill_all(&self) -> impl Sized {
        let running = self.lock();
        running.iter().copied().for_each(kill_group);
        running
    }
}

#[cfg(unix)]
fn kill_group(leader: u32) {
    if let Some(leader) = rustix::process::Pid::from_raw(leader as i32) {
        _ = rustix::process::kill_process_group(leader, rustix::process::Signal::KILL);
    }
}

/// Elsewhere a child stays in our group, and gets the console's interrupt as we do.
#[cfg(not(unix))]
fn kill_group(_: u32) {}

/// Kills the child's group when it is dropped. A child that has ended by itself may have left processes behind.
struct Running<'a> {
    children: &'a Children,
    child: Child,
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.children.lock().retain(|&id| id != self.child.id());
        kill_group(self.child.id());
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// The resident memory of a process and its descendants, or 0 where there is no `/proc`. A limit on address space
/// would be simpler, but a tool built with a sanitizer cannot start under one.
fn resident_bytes(process: &str) -> u64 {
    let read = |file: &str| std::fs::read_to_string(format!("/proc/{process}/{file}")).unwrap_or_default();
    let status = read("status");
    let kilobytes = status.split_once("VmRSS:").and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
    let descendants: u64 = read(&format!("task/{process}/children")).split_whitespace().map(resident_bytes).sum();
    kilobytes.unwrap_or(0u64) * 1024 + descendants
}

fn end_of(status: ExitStatus) -> End {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return End::Signal(signal);
    }
    End::Exit(status.code().unwrap_or(-1))
}

fn forward(
    mut pipe: impl Read + Send + 'static,
    stream: usize,
    sender: SyncSender<(usize, Vec<u8>)>,
) -> io::Result<()> {
    let copy = move || {
        let mut buffer = vec![0; 1 << 16];
        loop {
            match pipe.read(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Ok(length @ 1..) if sender.send((stream, buffer[..length].to_vec())).is_ok() => {}
                _ => return,
            }
        }
    };
    thread::Builder::new().spawn(copy).map(drop)
}

pub(crate) fn run(command: &mut Command, input: Vec<u8>, limits: Limits, children: &Children) -> io::Result<Finished> {
    if children.is_out_of_time() {
        return Ok(Finished { end: End::TimedOut, stdout: String::new(), stderr: String::new() });
    }
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let child = {
        let mut running = children.lock();
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        running.push(child.id());
        child
    };
    let mut running = Running { children, child };
    let child = &mut running.child;
    let (Some(mut stdin), Some(stdout), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        unreachable!("all three are piped")
    };
    // The threads are not joined: a process that left the group could hold a pipe open for ever.
    // An error in writing is ignored, since a child may succeed without reading all of its input.
    thread::Builder::new().spawn(move || drop(stdin.write_all(&input)))?;
    let (sender, receiver) = mpsc::sync_channel(64);
    forward(stdout, 0, sender.clone())?;
    forward(stderr, 1, sender)?;

    let mut streams = [Vec::new(), Vec::new()];
    let started = Instant::now();
    let (mut last_output, mut last_measured) = (started, started);
    let mut exited: Option<(ExitStatus, Instant)> = None;
    let end = loop {
        match receiver.recv_timeout(POLL) {
            Ok((stream, bytes)) => {
                streams[stream].extend(&bytes);
                if let Some(words) = limits.stop_phrase.filter(|_| stream == 1) {
                    let mut recent = streams[1].windows(words.len()).rev().take(bytes.len());
                    if recent.any(|window| window == words.as_bytes()) {
                        break End::WroteStopPhrase;
                    }
                }
                last_output = if stream == 0 { Instant::now() } else { last_output };
            }
            Err(RecvTimeoutError::Disconnected) => match child.try_wait()? {
                Some(status) => break end_of(status),
                None => thread::sleep(Duration::from_millis(1)),
            },
            // Something that the child left behind may hold the pipes open.
            Err(RecvTimeoutError::Timeout) => match exited {
                Some((status, at)) if at.elapsed() > POLL * 20 => break end_of(status),
                Some(_) => {}
                None => exited = child.try_wait()?.map(|status| (status, Instant::now())),
            },
        }
        if streams[0].len() + streams[1].len() > limits.bytes {
            break End::TooMuchOutput;
        } else if last_output.elapsed() > limits.silence
            || started.elapsed() > limits.total
            || children.is_out_of_time()
        {
            break End::TimedOut;
        } else if last_measured.elapsed() >= POLL {
            last_measured = Instant::now();
            if resident_bytes(&child.id().to_string()) > limits.memory {
                break End::TooMuchMemory;
            }
        }
    };
    let [stdout, stderr] = streams.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok(Finished { end, stdout, stderr })
}
