//! Drives an external `mlir-opt`-like binary, and says whose fault it is when no target comes back.
//!
//! The tool exits 1 both for output that does not verify and for input that it declines, so it runs again
//! without its verifier. Output that we cannot read goes back to the tool: if the tool cannot read it either,
//! it is `invalid-ir`; if it can, the gap is ours.

mod batch;
mod messages;
mod probe;
mod process;
mod steps;

use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use loopcheck_ir::{Module, PrintOptions, Release, parse_unverified, verify};
use rustc_hash::FxHashMap;

use self::process::{End, Finished, Limits};
pub use self::process::{kill_running_tools, run_limited};
pub use self::steps::PassStep;
use crate::{Symptom, Verdict};

/// A tool may write this many times its input, on top of [`ToolLimits::output_bytes`].
const OUTPUT_GROWTH: usize = 32;

const ALLOW_UNREGISTERED: &str = "--allow-unregistered-dialect";

const LOCAL_SCOPE: &str = "--mlir-print-local-scope";

const UNREADABLE: &str = "the tool cannot read its own output";

#[derive(Clone, Debug, thiserror::Error)]
pub enum ToolError {
    #[error("cannot start `{tool}`: {reason}")]
    Start { tool: String, reason: String },
    #[error("`{tool}` does not accept its flags: {reason}")]
    Flags { tool: String, reason: String },
}

/// For one run of a tool on one program. Past any of them, its whole process group is killed.
#[derive(Clone, Copy, Debug)]
pub struct ToolLimits {
    pub time: Duration,
    /// Resident, with that of the processes it starts. Only Linux lets us see this.
    pub memory_bytes: u64,
    pub output_bytes: usize,
}

impl Default for ToolLimits {
    fn default() -> Self {
        Self { time: Duration::from_secs(20), memory_bytes: 8 << 30, output_bytes: 256 << 20 }
    }
}

#[derive(Clone, Debug)]
pub struct Tool {
    program: String,
    flags: Vec<String>,
    limits: ToolLimits,
    /// The line of `--version` that names LLVM's release.
    version: Option<String>,
    release: Option<Release>,
    /// Whether it matters how a run failed, and not only that it did.
    tells_why: bool,
    /// By op name, as far as it has been asked.
    unregistered: Arc<Mutex<FxHashMap<String, bool>>>,
}

/// What the tool is asked to do with its input.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Request {
    Transform,
    /// Prints no aliases, which saves the tool a fifth of its time, and no resources either.
    TransformBatch,
    TransformUnverified,
    Reread,
}

enum Reply {
    Output(String),
    /// With the first error.
    Declined(String),
    Died(Symptom),
}

type Transformed = Result<Module, Symptom>;

/// `word` as a shell needs it.
pub(crate) fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|it| it.is_ascii_alphanumeric() || "-_=./+:,".contains(it));
    if is_plain { word.into() } else { shlex::try_quote(word).map_or_else(|_| word.into(), Into::into) }
}

impl Tool {
    /// Asks the tool for its version. One run of it may take `timeout`.
    pub fn start(program: &str, flags: &[String], timeout: Duration) -> Result<Self, ToolError> {
        Self::start_within(program, flags, ToolLimits { time: timeout, ..ToolLimits::default() })
    }

    pub fn start_within(program: &str, flags: &[String], limits: ToolLimits) -> Result<Self, ToolError> {
        let (program, flags) = (program.into(), flags.to_vec());
        let unregistered = Arc::default();
        let mut tool = Self { program, flags, limits, version: None, release: None, tells_why: true, unregistered };
        let said = tool.run(Command::new(&tool.program).arg("--version"), String::new(), limits.time, 1)?.stdout;
        if let Some((line, number)) = said.lines().find_map(|line| Some((line, line.split_once("LLVM version ")?.1))) {
            let major = number.split('.').next().and_then(|major| major.parse::<u32>().ok());
            tool.release = major.map(|major| if major < 22 { Release::V19 } else { Release::V22 });
            tool.version = Some(line.trim().into());
        }
        Ok(tool)
    }

    /// What the tool prints for `--help`.
    pub fn help(&self) -> Result<String, ToolError> {
        Ok(self.run(Command::new(&self.program).arg("--help"), String::new(), self.limits.time, 1)?.stdout)
    }

    pub fn version(&self) -> Option<&str> {
        self.version.as_deref()
    }

    /// The same tool, where only targets count. The symptom of a run that gives none is not to be trusted.
    pub fn for_targets_only(&self) -> Self {
        Self { tells_why: false, ..self.clone() }
    }

    pub fn has_flags(&self) -> bool {
        !self.flags.is_empty()
    }

    /// How to print a module for this tool.
    pub fn print_options(&self) -> PrintOptions {
        PrintOptions { generic: false, release: self.release.unwrap_or(Release::V22) }
    }

    pub(crate) fn run_line(&self) -> String {
        let flags = self.flags.iter().map(|flag| quoted(flag));
        [quoted(&self.program), "%s".into()].into_iter().chain(flags).collect::<Vec<_>>().join(" ")
    }

    /// Applies the passes to one file's text.
    pub fn transform(&self, text: &str) -> Result<Transformed, ToolError> {
        let mut ask_each = |request, texts: &[&str]| texts.iter().map(|text| self.ask(request, text, 1)).collect();
        let result = self.examine(&[text], true, &mut ask_each)?.remove(0);
        // If the tool cannot read back what it prints with no pass at all, that says nothing about the passes.
        if result.as_ref().is_err_and(|symptom| symptom.detail.starts_with(UNREADABLE))
            && let Reply::Output(untouched) = self.ask(Request::Reread, text, 1)?
            && let Reply::Declined(reason) = self.ask(Request::Reread, &untouched, 1)?
        {
            let reason = format!("{UNREADABLE}, even with no pass: {reason}");
            let result = self.examine(&[text], false, &mut ask_each)?.remove(0);
            return Ok(result.map_err(|_| Symptom::from_message(Verdict::Unsupported, &reason)));
        }
        Ok(result)
    }

    /// Whether the bare command, with no flag of ours, dies or fails on `text`, or prints what it cannot read.
    /// A fault that corrupts memory may come and go with the flags.
    pub fn fails_as_typed(&self, text: &str) -> Result<bool, ToolError> {
        let finished = self.run(Command::new(&self.program).args(&self.flags), text, self.limits.time, 1)?;
        Ok(finished.end != End::Exit(0)
            || finished.stdout.trim().is_empty()
            || !matches!(self.ask(Request::Reread, &finished.stdout, 1)?, Reply::Output(_)))
    }

    /// How the bare command dies on `text`, if it does.
    pub(crate) fn crash_as_typed(&self, text: &str) -> Result<Option<Symptom>, ToolError> {
        let finished = self.run(Command::new(&self.program).args(&self.flags), text, self.limits.time, 1)?;
        Ok(messages::death(&finished).filter(|symptom| symptom.verdict == Verdict::Crash))
    }

    /// Text or bytecode as the tool prints it in generic form; or why it does not.
    pub(crate) fn generic_form(&self, input: Vec<u8>) -> Result<Result<String, String>, ToolError> {
        Ok(match self.ask(Request::Reread, input, 1)? {
            Reply::Output(text) => Ok(text),
            Reply::Declined(why) => Err(why),
            Reply::Died(symptom) => Err(symptom.detail),
        })
    }

    /// What the tool makes of `text` with no pass at all.
    pub(crate) fn reread(&self, text: &str) -> Result<Option<Module>, ToolError> {
        Ok(match self.ask(Request::Reread, text, 1)? {
            Reply::Output(output) => self.read(&output).ok(),
            _ => None,
        })
    }

    fn command(&self, request: Request) -> Command {
        let mut command = Command::new(&self.program);
        let gives_ops = |flag: &str| {
            flag.contains("allow-unregistered") || flag.contains("load-dialect") || flag.contains("irdl-file")
        };
        let flags = self.flags.iter().filter(|flag| request != Request::Reread || gives_ops(flag));
        command.args(flags).args(["--mlir-print-op-generic", "--mlir-disable-threading"]);
        command.args((request == Request::TransformUnverified).then_some("--verify-each=false"));
        let has_scope = self.flags.iter().any(|flag| flag.contains(&LOCAL_SCOPE[2..]));
        command.args((request == Request::TransformBatch && !has_scope).then_some(LOCAL_SCOPE));
        command
    }

    /// Runs a command that may be silent for `silence`, and may take as long for each of `programs` programs.
    fn run(
        &self,
        command: &mut Command,
        input: impl Into<Vec<u8>>,
        silence: Duration,
        programs: u32,
    ) -> Result<Finished, ToolError> {
        // Naming every frame of a crash takes seconds.
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1").env("LLVM_DISABLE_CRASH_REPORT", "1");
        let input = input.into();
        let bytes = self.limits.output_bytes.saturating_add(OUTPUT_GROWTH * input.len());
        let (total, last_words) =
            (silence.saturating_mul(programs), (!self.tells_why).then_some(messages::BEFORE_FRAMES));
        let limits = Limits { silence, total, bytes, memory: self.limits.memory_bytes, last_words };
        let cannot_start = |reason| ToolError::Start { tool: self.program.clone(), reason };
        let finished = process::run(command, input, limits).map_err(|error| cannot_start(error.to_string()))?;
        match finished.end {
            // A wrapper script or the loader did not find what it needs.
            End::Exit(126 | 127) => Err(cannot_start(messages::first_error(&finished.stderr))),
            _ => Ok(finished),
        }
    }

    fn ask(&self, request: Request, text: impl AsRef<[u8]>, programs: usize) -> Result<Reply, ToolError> {
        let allowed = self.limits.time.saturating_add(self.limits.time / 2000 * (programs as u32 - 1));
        let finished = self.run(&mut self.command(request), text.as_ref(), allowed, 1)?;
        if let Some(symptom) = messages::death(&finished) {
            return Ok(Reply::Died(symptom));
        }
        if !finished.stdout.trim().is_empty() && finished.end == End::Exit(0) {
            return Ok(Reply::Output(finished.stdout));
        }
        if finished.stderr.contains(&ALLOW_UNREGISTERED[1..]) && !self.flags.iter().any(|it| it == ALLOW_UNREGISTERED) {
            return self.with_flags([&self.flags[..], &[ALLOW_UNREGISTERED.into()]].concat()).ask(
                request,
                text.as_ref(),
                programs,
            );
        }
        match messages::about_flags(&finished.stderr) {
            Some(reason) => Err(ToolError::Flags { tool: self.program.clone(), reason }),
            // A wrapper that ends in a pipe hides the exit code, but not the error.
            None if finished.end != End::Exit(0) || messages::errors(&finished.stderr).next().is_some() => {
                Ok(Reply::Declined(messages::first_error(&finished.stderr)))
            }
            None => Ok(Reply::Died(Symptom::from_message(Verdict::InvalidIr, "the tool printed nothing"))),
        }
    }

    pub(crate) fn read(&self, output: &str) -> Result<Module, String> {
        let module = parse_unverified(output, self.release).map_err(|diagnostic| diagnostic.message)?;
        verify(&module).map_err(|diagnostic| diagnostic.message)?;
        Ok(module)
    }

    /// The fate of each text, where `ask_each` puts one request to the tool for each of several texts. With
    /// `rereads_all`, the tool must read its output back even if we can.
    fn examine(
        &self,
        texts: &[&str],
        rereads_all: bool,
        ask_each: &mut impl FnMut(Request, &[&str]) -> Result<Vec<Reply>, ToolError>,
    ) -> Result<Vec<Transformed>, ToolError> {
        let replies = ask_each(Request::Transform, texts)?;
        let (mut declined, mut doubted) = (Vec::new(), Vec::new());
        let mut results = Vec::new();
        for (position, reply) in replies.iter().enumerate() {
            results.push(match reply {
                Reply::Died(symptom) => Err(symptom.clone()),
                Reply::Declined(message) => {
                    declined.push((position, texts[position]));
                    Err(Symptom::from_message(Verdict::Rejected, message))
                }
                Reply::Output(output) => {
                    let module = self.read(output);
                    doubted.extend((rereads_all || module.is_err()).then_some((position, output.as_str())));
                    let unreadable = |why| format!("loopcheck cannot read the tool's output: {why}");
                    module.map_err(|why| Symptom::from_message(Verdict::Unsupported, &unreadable(why)))
                }
            });
        }
        if !self.tells_why {
            return Ok(results);
        }
        let (positions, texts): (Vec<_>, Vec<_>) = declined.into_iter().unzip();
        for (position, reply) in positions.into_iter().zip(ask_each(Request::TransformUnverified, &texts)?) {
            if let (Err(symptom), Reply::Output(_) | Reply::Died(_)) = (&mut results[position], reply) {
                symptom.verdict = Verdict::InvalidIr;
            }
        }
        let (positions, texts): (Vec<_>, Vec<_>) = doubted.into_iter().unzip();
        for (position, reply) in positions.into_iter().zip(ask_each(Request::Reread, &texts)?) {
            let why = match reply {
                Reply::Output(_) => continue,
                Reply::Declined(message) => message,
                Reply::Died(symptom) => symptom.detail,
            };
            let message = format!("{UNREADABLE}: {why}");
            results[position] = Err(Symptom::from_message(Verdict::InvalidIr, &message));
        }
        Ok(results)
    }
}
