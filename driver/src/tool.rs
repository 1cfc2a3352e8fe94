//! Runs an `mlir-opt`-like binary on a program, and finds out whose fault it is when no target comes back.
//!
//! The tool exits with 1 both for output that does not verify and for input that it declines, so it is run again
//! without its verifier. Output that our parser cannot read goes back to the tool. If the tool cannot read it either,
//! the pass is at fault; if it can, our parser is.

use std::hash::BuildHasher;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use loopcheck_ir::pipeline::PassSpec;
use loopcheck_ir::{
    Attr, DEFAULT_MAX_NESTING, Diagnostic, Module, ParseOptions, PrintOptions, Release, parse_each_function,
    parse_unverified, verify_each_function,
};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::flags::{self, DIALECT_SETTINGS, SplitFlags};
use crate::help::{Help, Vocabulary};
use crate::process::{self, Children, End, Finished, Limits};
use crate::spelling::Spelling;
use crate::{NativeTools, ToolError, ToolFailure, UnrepeatedCrash, stderr};

/// A tool may write this many times its input, on top of [`ToolLimits::output_bytes`].
const OUTPUT_GROWTH: usize = 32;

pub(crate) const ALLOW_UNREGISTERED: &str = "--allow-unregistered-dialect";

pub(crate) const EMPTY_MODULE: &str = "\"builtin.module\"() ({^bb0:}) : () -> ()\n";

/// The limits for one run of a tool on one program. Past time, memory or output, its whole process group is killed.
#[derive(Clone, Copy, Debug)]
pub struct ToolLimits {
    pub time: Duration,
    /// The resident memory of the tool and of the processes that it starts. Only Linux lets us see this.
    pub memory_bytes: u64,
    pub output_bytes: usize,
    /// How deep the regions, types and attributes of its output may nest.
    pub max_nesting: u32,
}

impl Default for ToolLimits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(20),
            memory_bytes: 8 << 30,
            output_bytes: 256 << 20,
            max_nesting: DEFAULT_MAX_NESTING,
        }
    }
}

/// A program with its flags.
#[derive(Clone, Debug)]
pub struct Tool {
    program: String,
    flags: Vec<String>,
    pub(crate) limits: ToolLimits,
    children: Children,
    /// The line of `--version` that names LLVM's release.
    version: Option<String>,
    pub(crate) release: Option<Release>,
    /// Whether further runs are spent on finding out why a run gave no target.
    pub(crate) diagnoses_failures: bool,
    /// Whether a tool that crashes is left to print its stack.
    names_frames: bool,
    has_assertions: bool,
    pub(crate) learned: Arc<Learned>,
}

/// What has been found out about a program so far. All tools that run it share this, whatever their flags.
#[derive(Default, Debug)]
pub(crate) struct Learned {
    pub help: OnceLock<Help>,
    pub hidden_help: OnceLock<Help>,
    /// The answers of [`Tool::is_unregistered`], by the name of the op.
    pub unregistered: Mutex<FxHashMap<String, bool>>,
    /// Whether the tool has refused one of the flags that we add, so that its help must say how it spells them.
    pub has_refused: AtomicBool,
    /// The answers of [`Tool::reads`], by the text.
    pub readable: Mutex<FxHashMap<&'static str, bool>>,
    /// A hash of each text that [`Tool::generic_form`] has given.
    pub converted: Mutex<FxHashSet<u64>>,
    pub native: OnceLock<Option<NativeTools>>,
    pub crashes: Mutex<Vec<UnrepeatedCrash>>,
}

/// What the tool is asked to do with its input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Request {
    Transform,
    /// As `Transform`, but the tool prints no aliases and no resources, which saves a fifth of its time.
    TransformBatch,
    TransformUnverified,
    /// Parse and print, with no pass.
    Reread,
}

pub(crate) enum Reply {
    Output(String),
    Failed(ToolFailure),
}

/// The line of the input and the message of each error.
pub(crate) type Errors = Vec<(usize, String)>;

pub(crate) type Transformed = Result<Module, ToolFailure>;

fn is_all_readable(module: &Module) -> bool {
    module.why_unreadable(module.root()).is_none()
}

/// MLIR wants a function without a body to be private, and a tool with another verifier need not.
fn with_private_declarations(text: &str, options: &ParseOptions) -> Result<Module, Diagnostic> {
    let mut module = parse_unverified(text, options)?;
    for function in module.functions() {
        if function.body(&module).is_none() {
            module.set_attr(function.0, "sym_visibility", Attr::string("private"));
        }
    }
    verify_each_function(&mut module).map(|_| module)
}

impl Tool {
    /// Asks the tool for its version. Each process that it starts later is listed in `children` while it runs.
    pub fn start(program: &str, flags: &[String], limits: ToolLimits, children: Children) -> Result<Self, ToolError> {
        let mut tool = Self {
            program: program.into(),
            flags: flags::without_output(flags.to_vec()),
            limits,
            children,
            version: None,
            release: None,
            diagnoses_failures: true,
            names_frames: true,
            has_assertions: false,
            learned: Arc::default(),
        };
        let said = tool.run(Command::new(&tool.program).arg("--version"), "", limits.time, 1)?.stdout;
        if let Some((line, number)) = said.lines().find_map(|line| Some((line, line.split_once("LLVM version ")?.1))) {
            let major = number.split('.').next().and_then(|major| major.parse::<u32>().ok());
            tool.release = major.map(|major| match major {
                ..22 => Release::V19,
                22 => Release::V22,
                _ => Release::Later,
            });
            tool.version = Some(line.trim().into());
        }
        tool.has_assertions = said.contains("with assertions");
        Ok(tool)
    }

    pub fn program(&self) -> &str {
        &self.program
    }

    pub fn flags(&self) -> &[String] {
        &self.flags
    }

    pub fn version(&self) -> Option<&str> {
        self.version.as_deref()
    }

    pub(crate) fn has_assertions(&self) -> bool {
        self.has_assertions
    }

    pub fn passes(&self) -> Vec<PassSpec> {
        flags::split(&self.flags, self).passes
    }

    pub fn with_flags(&self, flags: Vec<String>) -> Self {
        Self { flags: flags::without_output(flags), ..self.clone() }
    }

    /// The same tool and settings, with `passes` in the place of its own.
    pub fn with_passes(&self, passes: &[PassSpec]) -> Self {
        let SplitFlags { before, after, .. } = flags::split(&self.flags, self);
        self.with_flags([before, self.flags_of(passes), after].concat())
    }

    /// The flags that make this tool run `passes`.
    pub fn flags_of(&self, passes: &[PassSpec]) -> Vec<String> {
        flags::of_passes(passes, self)
    }

    /// Whether the tool has a parser of its own. That may lack some forms of the ops that the tool has.
    pub fn has_own_parser(&self) -> bool {
        !self.spelling().is_mlir()
    }

    /// The same tool, under a time limit of at most `time`.
    pub fn with_time_limit(&self, time: Duration) -> Self {
        Self { limits: ToolLimits { time: time.min(self.limits.time), ..self.limits }, ..self.clone() }
    }

    /// The same tool, for a caller that only wants targets. It is faster, but the kind of a failure may be wrong.
    pub fn without_diagnosis(&self) -> Self {
        Self { diagnoses_failures: false, names_frames: false, ..self.clone() }
    }

    /// The same tool, for a caller that tells crashes apart and no other failures.
    pub fn for_crashes_only(&self) -> Self {
        Self { diagnoses_failures: false, ..self.clone() }
    }

    /// The same tool, for a caller that does not care where it crashes.
    pub fn without_frames(&self) -> Self {
        Self { names_frames: false, ..self.clone() }
    }

    /// Only the end of a run without the verifier counts: whether the tool still rejects the input.
    pub(crate) fn for_request(&self, request: Request) -> Self {
        if request == Request::TransformUnverified { self.without_frames() } else { self.clone() }
    }

    /// How to print a module for this tool.
    pub fn print_options(&self) -> PrintOptions {
        PrintOptions { generic: self.has_own_parser(), release: self.release.unwrap_or(Release::V22) }
    }

    /// The shell command that applies the tool to the file `%s`.
    pub fn run_line(&self) -> String {
        let flags = flags::shell_line(self.flags.iter().map(String::as_str));
        format!("{} %s {flags}", flags::shell_line([self.program()])).trim_end().into()
    }

    /// Applies the passes to the text of one file.
    pub fn transform(&self, text: &str) -> Result<Transformed, ToolError> {
        let mut ask_each = |request, texts: &[&str]| texts.iter().map(|text| self.ask(request, text, 1)).collect();
        let result = self.transform_and_diagnose(&[text], true, &mut ask_each)?.remove(0);
        // If the tool cannot read back what it prints with no pass at all, that says nothing about the passes.
        if let Err(ToolFailure::UnreadableOutput(_)) = result
            && let Reply::Output(untouched) = self.ask(Request::Reread, text, 1)?
            && let Reply::Failed(ToolFailure::Rejected(message)) = self.ask(Request::Reread, &untouched, 1)?
        {
            let result = self.transform_and_diagnose(&[text], false, &mut ask_each)?.remove(0);
            return Ok(result.map_err(|_| ToolFailure::NeverRoundTrips(message)));
        }
        Ok(result)
    }

    /// Runs the user's command without the flags that we add. A fault that corrupts memory may depend on those.
    fn run_as_typed(&self, text: &str) -> Result<Finished, ToolError> {
        self.run(Command::new(&self.program).args(&self.flags), text, self.limits.time, 1)
    }

    /// Whether the user's own command fails on `text`, or prints something that the tool cannot read.
    pub fn fails_as_typed(&self, text: &str) -> Result<bool, ToolError> {
        let finished = self.without_frames().run_as_typed(text)?;
        Ok(finished.end != End::Exit(0)
            || finished.stdout.trim().is_empty()
            || !matches!(self.ask(Request::Reread, &finished.stdout, 1)?, Reply::Output(_)))
    }

    /// The crash of the user's own command on `text`, if there is one.
    pub fn crash_as_typed(&self, text: &str) -> Result<Option<ToolFailure>, ToolError> {
        Ok(stderr::abnormal_end(&self.run_as_typed(text)?).filter(|it| matches!(it, ToolFailure::Crashed(_))))
    }

    /// The functions on the stack when the user's own command crashes on `text`, innermost first.
    pub fn stack_trace(&self, text: &str) -> Vec<String> {
        self.run_as_typed(text).map(|finished| stderr::stack_trace(&finished.stderr)).unwrap_or_default()
    }

    /// Has the tool print text or bytecode in generic form, with no pass.
    pub fn generic_form(&self, input: &[u8]) -> Result<Result<String, ToolFailure>, ToolError> {
        Ok(match self.ask(Request::Reread, input, 1)? {
            Reply::Output(text) => {
                self.learned
                    .converted
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .insert(FxBuildHasher.hash_one(&*text));
                Ok(text)
            }
            Reply::Failed(failure) => Err(failure),
        })
    }

    /// The module that the tool makes of `text` with no pass at all.
    pub fn reread(&self, text: &str) -> Result<Option<Module>, ToolError> {
        // What the tool has printed itself comes back as it is, which saves a run.
        if self.learned.converted.lock().unwrap_or_else(PoisonError::into_inner).contains(&FxBuildHasher.hash_one(text))
        {
            return Ok(self.read(text).ok());
        }
        Ok(self.generic_form(text.as_bytes())?.and_then(|output| self.read(&output)).ok())
    }

    /// Parses and verifies what the tool printed. An error in a function only makes that function unreadable.
    pub fn read(&self, output: &str) -> Transformed {
        let options = ParseOptions { release: self.release, max_nesting: self.limits.max_nesting, first_line: 1 };
        let parsed = parse_each_function(output, &options).map(|(module, _)| module);
        let parsed = parsed.or_else(|error| {
            if self.has_own_parser() { with_private_declarations(output, &options) } else { Err(error) }
        });
        let mut module = parsed.map_err(|it| ToolFailure::UnknownSyntax(it.message))?;
        module.has_32_bit_index = self.passes().iter().any(PassSpec::narrows_index_for_spirv);
        Ok(module)
    }

    /// As [`Self::read`], for the output of several programs. What our parser refuses may be a fault of the pass. It is
    /// one if the tool refuses it too, and then the programs have to go again to find out which.
    pub(crate) fn read_batch(&self, output: &str, programs: usize) -> Result<Transformed, ToolError> {
        let module = self.read(output);
        if module.as_ref().is_ok_and(|module| !is_all_readable(module))
            && let Reply::Failed(failure) = self.without_frames().ask(Request::Reread, output, programs.max(1))?
        {
            return Ok(Err(ToolFailure::UnreadableOutput(failure.into())));
        }
        Ok(module)
    }

    pub(crate) fn command(&self, request: Request) -> Command {
        let mut command = Command::new(&self.program);
        let name = |flag| flags::name_and_value(flag).0;
        let adds_dialects = |flag| DIALECT_SETTINGS.contains(&name(flag));
        let flags = self.flags.iter().filter(|&flag| request != Request::Reread || adds_dialects(flag));
        let Spelling { generic, one_thread, unverified, local_scope, .. } = self.spelling();
        let is_new = |ours: &&str| self.flags.iter().all(|flag| name(flag) != flags::name_and_value(ours).0);
        command.args(flags).args(generic).args(one_thread);
        command.args(unverified.filter(|_| request == Request::TransformUnverified));
        command.args(local_scope.filter(|_| request == Request::TransformBatch).filter(is_new));
        command
    }

    /// Runs a command that may write nothing for `silence`, and may take that long for each of `programs` programs.
    pub(crate) fn run(
        &self,
        command: &mut Command,
        input: impl Into<Vec<u8>>,
        silence: Duration,
        programs: u32,
    ) -> Result<Finished, ToolError> {
        // Naming every frame of a crash takes seconds.
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1").env("LLVM_DISABLE_CRASH_REPORT", "1");
        let input = input.into();
        let limits = Limits {
            silence,
            total: silence.saturating_mul(programs),
            bytes: self.limits.output_bytes.saturating_add(OUTPUT_GROWTH * input.len()),
            memory: self.limits.memory_bytes,
            stop_phrase: (!self.names_frames).then_some(stderr::BEFORE_FRAMES),
        };
        let cannot_start = |reason| ToolError::Start { tool: self.program.clone(), reason };
        let finished =
            process::run(command, input, limits, &self.children).map_err(|error| cannot_start(error.to_string()))?;
        match finished.end {
            // A wrapper script or the loader did not find what it needs.
            End::Exit(126 | 127) => Err(cannot_start(stderr::first_error(&finished.stderr).unwrap_or_default())),
            _ => Ok(finished),
        }
    }

    /// Runs the tool once, on a text that holds `programs` programs.
    pub(crate) fn ask(&self, request: Request, text: impl AsRef<[u8]>, programs: usize) -> Result<Reply, ToolError> {
        Ok(self.ask_with_errors(request, text, programs)?.0)
    }

    /// As [`Self::ask`]. There are errors only if the tool rejects the text.
    pub(crate) fn ask_with_errors(
        &self,
        request: Request,
        text: impl AsRef<[u8]>,
        programs: usize,
    ) -> Result<(Reply, Errors), ToolError> {
        let allowed = self.limits.time.saturating_add(self.limits.time / 2000 * (programs as u32 - 1));
        let spelling = self.spelling();
        let finished = self.for_request(request).run(&mut self.command(request), text.as_ref(), allowed, 1)?;
        if let Some(error) = stderr::refusal(&self.program, &finished, |line| spelling.is_named_in(line)) {
            self.learned.has_refused.store(true, Ordering::Relaxed);
            return if self.spelling() == spelling {
                Err(error)
            } else {
                self.ask_with_errors(request, text, programs)
            };
        }
        if let Some(failure) = stderr::abnormal_end(&finished) {
            return Ok((Reply::Failed(failure), Errors::new()));
        }
        if !finished.stdout.trim().is_empty() && finished.end == End::Exit(0) {
            return Ok((Reply::Output(finished.stdout), Errors::new()));
        }
        if stderr::asks_to_allow_unregistered_ops(&finished.stderr)
            && !self.flags.iter().any(|it| it == ALLOW_UNREGISTERED)
        {
            let allowing = self.with_flags([&self.flags[..], &[ALLOW_UNREGISTERED.into()]].concat());
            return allowing.ask_with_errors(request, text.as_ref(), programs);
        }
        let failure = match stderr::flags_error(&self.program, &finished.stderr) {
            Some(error) => return Err(error),
            // A wrapper that ends in a pipe hides the exit code, but not the error.
            None if finished.end != End::Exit(0) || stderr::errors(&finished.stderr).next().is_some() => {
                ToolFailure::Rejected(stderr::first_error(&finished.stderr))
            }
            None => ToolFailure::NoOutput,
        };
        // Python raises the same kinds of exception for a wrong flag as for a wrong program. Only an empty one tells.
        if let ToolFailure::Rejected(Some(message)) = &failure
            && request == Request::Transform
            && stderr::is_from_python(&finished.stderr)
            && self.fails_on_nothing_with(message)?
        {
            let (tool, message) = (self.program.clone(), message.clone());
            return Err(ToolError::Flags { tool, message, is_about_nesting: false });
        }
        Ok((Reply::Failed(failure), stderr::placed_errors(&finished.stderr)))
    }

    fn fails_on_nothing_with(&self, message: &str) -> Result<bool, ToolError> {
        let finished = self.run(&mut self.command(Request::Transform), EMPTY_MODULE, self.limits.time, 1)?;
        Ok(finished.end != End::Exit(0) && stderr::first_error(&finished.stderr).as_deref() == Some(message))
    }

    /// The target or the failure for each text. `ask_each` puts one request to the tool for each of several texts.
    /// With `rereads_all`, the tool must read its output back even where our parser can.
    pub(crate) fn transform_and_diagnose(
        &self,
        texts: &[&str],
        rereads_all: bool,
        ask_each: &mut impl FnMut(Request, &[&str]) -> Result<Vec<Reply>, ToolError>,
    ) -> Result<Vec<Transformed>, ToolError> {
        let replies = ask_each(Request::Transform, texts)?;
        let (mut rejected, mut to_reread, mut results) = (Vec::new(), Vec::new(), Vec::new());
        for (position, reply) in replies.iter().enumerate() {
            results.push(match reply {
                Reply::Failed(failure) => {
                    rejected.extend(matches!(failure, ToolFailure::Rejected(_)).then_some((position, texts[position])));
                    Err(failure.clone())
                }
                Reply::Output(output) => {
                    let module = self.read(output);
                    to_reread.extend(
                        (rereads_all || !module.as_ref().is_ok_and(is_all_readable))
                            .then_some((position, output.as_str())),
                    );
                    module
                }
            });
        }
        if !self.diagnoses_failures {
            return Ok(results);
        }
        if self.has_own_parser() {
            // Such a tool then does not verify its input either, which must not be held against the passes.
            let mut inputs = ask_each(Request::Reread, &Vec::from_iter(rejected.iter().map(|it| it.1)))?.into_iter();
            rejected.retain(|_| matches!(inputs.next(), Some(Reply::Output(_))));
        }
        rejected.retain(|_| self.spelling().unverified.is_some());
        let (positions, texts): (Vec<_>, Vec<_>) = rejected.into_iter().unzip();
        for (position, reply) in positions.into_iter().zip(ask_each(Request::TransformUnverified, &texts)?) {
            if let Err(ToolFailure::Rejected(message)) = &mut results[position]
                && !matches!(reply, Reply::Failed(ToolFailure::Rejected(_)))
            {
                results[position] = Err(ToolFailure::FailsVerifier(message.take()));
            }
        }
        let (positions, texts): (Vec<_>, Vec<_>) = to_reread.into_iter().unzip();
        for (position, reply) in positions.into_iter().zip(ask_each(Request::Reread, &texts)?) {
            if let Reply::Failed(failure) = reply {
                results[position] = Err(ToolFailure::UnreadableOutput(failure.into()));
            }
        }
        Ok(results)
    }
}
