//! Runs one child process, with no shell, under limits on time and output.
//!
//! The child leads a process group of its own, so that whatever it starts is ended with it.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

/// How often a child that has gone quiet is looked at.
const POLL: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    /// The longest that the child may go without writing to standard output.
    pub silence: Duration,
    pub total: Duration,
    /// For both streams together.
    pub bytes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum End {
    Exit(i32),
    Signal(i32),
    TimedOut,
    TooMuchOutput,
}

pub(super) struct Finished {
    pub end: End,
    pub stdout: String,
    pub stderr: String,
}

/// Kills the child's group if it is dropped early.
struct Running {
    child: Child,
    is_done: bool,
}

impl Drop for Running {
    fn drop(&mut self) {
        if !self.is_done {
            #[cfg(unix)]
            let _ = rustix::process::kill_process_group(
                rustix::process::Pid::from_child(&self.child),
                rustix::process::Signal::KILL,
            );
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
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

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

pub(super) fn run(command: &mut Command, input: String, limits: Limits) -> io::Result<Finished> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let mut running = Running { child, is_done: false };
    let child = &mut running.child;
    let (Some(mut stdin), Some(stdout), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        unreachable!("all three are piped")
    };
    // The threads are not joined: a process that left the group could hold a pipe open for ever.
    // A child that does not read its input is not at fault for that alone.
    thread::Builder::new().spawn(move || drop(stdin.write_all(input.as_bytes())))?;
    let (sender, receiver) = mpsc::sync_channel(64);
    forward(stdout, 0, sender.clone())?;
    forward(stderr, 1, sender)?;

    let mut streams = [Vec::new(), Vec::new()];
    let started = Instant::now();
    let mut last_output = started;
    let mut exited: Option<(ExitStatus, Instant)> = None;
    let end = loop {
        match receiver.recv_timeout(POLL) {
            Ok((stream, bytes)) => {
                streams[stream].extend(bytes);
                last_output = if stream == 0 { Instant::now() } else { last_output };
            }
            Err(RecvTimeoutError::Disconnected) => match child.try_wait()? {
                Some(status) => {
                    running.is_done = true;
                    break end_of(status);
                }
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
        } else if last_output.elapsed() > limits.silence || started.elapsed() > limits.total {
            break End::TimedOut;
        }
    };
    let [stdout, stderr] = streams.map(text);
    Ok(Finished { end, stdout, stderr })
}

/// The exit code of a command that reads no input; `None` if it was killed, or took longer than `timeout`.
pub fn run_limited(command: &mut Command, timeout: Duration) -> io::Result<Option<i32>> {
    let limits = Limits { silence: timeout, total: timeout, bytes: super::OUTPUT_BYTES };
    Ok(if let End::Exit(code) = run(command, String::new(), limits)?.end { Some(code) } else { None })
}
