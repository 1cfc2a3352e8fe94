//! Puts many programs through a tool, which takes 45 ms to start and under 1 ms for a program.
//!
//! The programs go as one module. If that fails it is bisected, for as long as one half succeeds. Where
//! failures are dense, bisection would cost a process per program, so those go as chunks of one `--split-input-file`
//! run, which costs 3 ms a program and a new process only after a crash.
//!
//! A crash of several programs for which none of them turns out to be at fault is given back to the caller.

use std::ops::Range;

use loopcheck_ir::Module;

use crate::help::Vocabulary;
use crate::spelling::Chunks;
use crate::tool::{Errors, Reply, Request, Tool};
use crate::{Crash, Termination, ToolError, ToolFailure, UnrepeatedCrash, stderr};

/// A failing batch of at most this many programs is not bisected, but goes as chunks.
const MAX_UNBISECTED: usize = 48;

/// Chunks go in runs of at most this many, so that a crash does not make the tool read all the rest again.
const CHUNKS_PER_RUN: usize = 128;

pub(crate) const SPLIT: &str = "--split-input-file";
pub(crate) const SEPARATOR: &str = "\n// -----\n";

const MARKER: &str = "// loopcheck: next chunk";

/// Pads the marker past the tool's output buffer. Every chunk before a crash is then flushed, and the first
/// one that is missing is the one at fault.
const MARKER_PADDING: usize = 17_000;

/// Takes the result for a range of programs: one module with the targets of all, or what went wrong.
pub(crate) type Deliver<'a> = dyn FnMut(Range<usize>, Result<&Module, &ToolFailure>) + 'a;

pub(crate) struct Tried {
    pub replies: Vec<(Reply, Errors)>,
    pub crashes: Vec<UnrepeatedCrash>,
}

struct Suspect {
    programs: Range<usize>,
    crash: Crash,
    is_split: bool,
}

struct Batch<'a, 'd> {
    tool: &'a Tool,
    programs: &'a [String],
    can_split: bool,
    is_wanted: &'a dyn Fn() -> bool,
    deliver: &'a mut Deliver<'d>,
    /// The number of programs whose results have been delivered.
    delivered: usize,
    /// The crashes of runs with several programs that no program or smaller run has accounted for yet.
    crashes: Vec<Suspect>,
}

impl Tool {
    /// Transforms `programs`, which are texts of top-level ops that define no symbol twice. Results are delivered
    /// in order, and stop early once `is_wanted` says no.
    pub fn transform_all(
        &self,
        programs: &[String],
        is_wanted: &dyn Fn() -> bool,
        deliver: &mut Deliver,
    ) -> Result<Vec<UnrepeatedCrash>, ToolError> {
        let mut batch = Batch::new(self, programs, is_wanted, deliver);
        let whole = batch.as_one_module(0..programs.len())?;
        batch.deliver_or_bisect(0..programs.len(), whole)?;
        batch.unrepeated_crashes()
    }

    /// As [`Self::transform_all`], for texts that are each a whole file.
    pub fn transform_each(
        &self,
        programs: &[String],
        is_wanted: &dyn Fn() -> bool,
        deliver: &mut Deliver,
    ) -> Result<Vec<UnrepeatedCrash>, ToolError> {
        let mut batch = Batch::new(self, programs, is_wanted, deliver);
        batch.one_by_one(0..programs.len())?;
        batch.unrepeated_crashes()
    }

    /// The replies to a prefix of `texts`, which each hold many programs. No failure is looked into.
    pub(crate) fn try_each(&self, texts: &[String], is_wanted: &dyn Fn() -> bool) -> Result<Tried, ToolError> {
        let (rest, ignore) = (Vec::from_iter(texts.iter().map(String::as_str)), &mut |_, _: Result<&_, &_>| ());
        let (mut batch, mut replies) = (Batch::new(self, texts, is_wanted, ignore), Vec::new());
        while replies.len() < texts.len() && (replies.is_empty() || is_wanted()) {
            replies.extend(batch.in_chunks(Request::TransformBatch, &rest[replies.len()..], replies.len())?);
        }
        for (at, (reply, _)) in replies.iter().enumerate() {
            if let Reply::Failed(failure) = reply {
                batch.hand_over(at..at + 1, Err(failure));
            }
        }
        batch.delivered = replies.len();
        Ok(Tried { replies, crashes: batch.unrepeated_crashes()? })
    }

    /// Runs `text` again if the tool was killed before it had said where it crashed.
    pub(crate) fn described(&self, crash: Crash, text: &str, programs: usize) -> Result<Crash, ToolError> {
        if crash.termination.is_none()
            && self.diagnoses_failures
            && let Reply::Failed(ToolFailure::Crashed(again)) =
                self.ask(Request::TransformBatch, text, programs.max(1))?
        {
            return Ok(again);
        }
        Ok(crash)
    }
}

/// The result of giving a range of programs to the tool as one module.
enum Attempt {
    Succeeded(Box<Module>),
    Failed,
    /// Each further attempt with the program that hangs would wait as long again.
    Hung,
}

impl<'a, 'd> Batch<'a, 'd> {
    fn new(
        tool: &'a Tool,
        programs: &'a [String],
        is_wanted: &'a dyn Fn() -> bool,
        deliver: &'a mut Deliver<'d>,
    ) -> Self {
        let can_split = tool.spelling().chunks.is_some();
        Self { tool, programs, can_split, is_wanted, deliver, delivered: 0, crashes: Vec::new() }
    }

    fn hand_over(&mut self, range: Range<usize>, result: Result<&Module, &ToolFailure>) {
        if result.is_err_and(ToolFailure::may_explain_a_crash) {
            self.crashes.retain(|it| !it.programs.contains(&range.start));
        }
        self.delivered = range.end;
        (self.deliver)(range, result);
    }

    /// A run is always part of the earlier runs that it overlaps, so its crash takes the place of theirs.
    fn suspect(&mut self, suspect: Suspect) {
        self.crashes.retain(|it| !it.programs.contains(&suspect.programs.start));
        self.crashes.push(suspect);
    }

    /// A crash is left out if some of its programs got no result, since one of those may be at fault.
    fn unrepeated_crashes(self) -> Result<Vec<UnrepeatedCrash>, ToolError> {
        let describe = |Suspect { programs, mut crash, is_split }| {
            let text = self.programs[programs.clone()].join(if is_split { SEPARATOR } else { "" });
            if !is_split {
                crash = self.tool.described(crash, &text, programs.len())?;
            }
            let flags = self.tool.flags().iter().cloned().chain(is_split.then(|| SPLIT.into())).collect();
            Ok(UnrepeatedCrash { crash, flags, text, programs })
        };
        self.crashes.into_iter().filter(|it| it.programs.end <= self.delivered).map(describe).collect()
    }

    fn as_one_module(&mut self, range: Range<usize>) -> Result<Attempt, ToolError> {
        let text = self.programs[range.clone()].concat();
        Ok(match self.tool.without_diagnosis().ask(Request::TransformBatch, text, range.len().max(1))? {
            Reply::Output(output) => {
                self.tool.read_batch(&output, range.len())?.map_or(Attempt::Failed, |it| Attempt::Succeeded(it.into()))
            }
            Reply::Failed(ToolFailure::OverLimit(_)) => Attempt::Hung,
            Reply::Failed(ToolFailure::Crashed(crash)) => {
                self.suspect(Suspect { programs: range, crash, is_split: false });
                Attempt::Failed
            }
            Reply::Failed(_) => Attempt::Failed,
        })
    }

    /// A tool that is not written in C++ may take a second to start, which is more than all its chunks cost.
    fn is_quick_to_start(&self) -> bool {
        self.tool.spelling().chunks != Some(Chunks::Separated)
    }

    /// Delivers the results for `range`. Returns whether it got to the end.
    fn deliver_or_bisect(&mut self, range: Range<usize>, attempt: Attempt) -> Result<bool, ToolError> {
        match attempt {
            Attempt::Succeeded(module) => self.hand_over(range, Ok(&module)),
            Attempt::Failed if range.len() > MAX_UNBISECTED && self.is_quick_to_start() && (self.is_wanted)() => {
                let middle = range.start + range.len() / 2;
                let (left, right) = (range.start..middle, middle..range.end);
                return match (self.as_one_module(left.clone())?, self.as_one_module(right.clone())?) {
                    (Attempt::Failed, Attempt::Failed) if self.can_split => self.one_by_one(range),
                    (first, second) => {
                        Ok(self.deliver_or_bisect(left, first)? && self.deliver_or_bisect(right, second)?)
                    }
                };
            }
            Attempt::Failed | Attempt::Hung => return self.one_by_one(range),
        }
        Ok(true)
    }

    fn one_by_one(&mut self, mut range: Range<usize>) -> Result<bool, ToolError> {
        while !range.is_empty() {
            if !(self.is_wanted)() {
                return Ok(false);
            }
            let texts: Vec<&str> =
                self.programs[range.clone()].iter().take(CHUNKS_PER_RUN).map(String::as_str).collect();
            let results = self.tool.transform_and_diagnose(&texts, false, &mut |request, texts| {
                let mut replies = Vec::new();
                // Only the transformation may stop early. The later requests diagnose its failures, and each needs a reply.
                let is_needed = |replies: &Vec<_>| request != Request::Transform || replies.is_empty();
                while replies.len() < texts.len() && (is_needed(&replies) || (self.is_wanted)()) {
                    let more = self.in_chunks(request, &texts[replies.len()..], range.start + replies.len())?;
                    replies.extend(more.into_iter().map(|(reply, _)| reply));
                }
                Ok(replies)
            })?;
            for result in &results {
                self.hand_over(range.start..range.start + 1, result.as_ref());
                range.start += 1;
            }
        }
        Ok(true)
    }

    /// The replies to the first of `texts` and to as many more as one process gets through. In a request to transform,
    /// `first` is the position of the first text among the programs.
    fn in_chunks(&mut self, request: Request, texts: &[&str], first: usize) -> Result<Vec<(Reply, Errors)>, ToolError> {
        if !self.can_split || texts.len() == 1 {
            return Ok(vec![self.tool.ask_with_errors(request, texts[0], 1)?]);
        }
        if self.tool.spelling().chunks == Some(Chunks::Separated) {
            return self.tool.ask_separated(request, texts);
        }
        let mut command = self.tool.command(request);
        command.arg(SPLIT).arg(format!("--output-split-marker={MARKER}{:MARKER_PADDING$}", ""));
        // A chunk takes milliseconds, so a shorter limit does here. A finding is confirmed later under the full one.
        let silence = self.tool.limits.time / 4;
        // An empty chunk goes first. If no marker follows even that, this tool does not show how far it got.
        let input = [&[""], texts].concat().join(SEPARATOR);
        let finished = self.tool.for_request(request).run(&mut command, input, silence, texts.len() as u32)?;
        let abnormal_end = stderr::abnormal_end(&finished);
        let mut outputs: Vec<&str> = finished.stdout.split(MARKER).skip(1).take(texts.len()).collect();
        if outputs.is_empty() || outputs.len() == 1 && abnormal_end.is_none() {
            self.can_split = false;
            // An exit code alone may be how a wrapper refuses the flags that were added here.
            if let (Request::Transform | Request::TransformBatch, Some(ToolFailure::Crashed(crash))) =
                (request, abnormal_end)
                && !matches!(crash.termination, Some(Termination::ExitCode(_)))
            {
                self.crashes.push(Suspect { programs: first..first + texts.len(), crash, is_split: true });
            }
            return Ok(vec![self.tool.ask_with_errors(request, texts[0], 1)?]);
        }
        if abnormal_end.is_some() || outputs.len() < texts.len() {
            outputs.pop();
        }
        let all_errors = stderr::placed_errors(&finished.stderr);
        let mut first_line = 3;
        let reply = |(output, text): (&&str, &&str)| {
            // The range starts at the separator before the chunk, since MLIR 19 places its errors there.
            let lines = first_line - 1..first_line + text.matches('\n').count() + 1;
            first_line = lines.end + 1;
            // Trimming the marker's padding one space at a time would take longer than parsing the output.
            let output = output.split_once('\n').map_or("", |(_, rest)| rest).trim();
            if !output.is_empty() {
                return (Reply::Output(output.into()), Errors::new());
            }
            let own = all_errors.iter().filter(|(line, _)| lines.contains(line));
            let errors: Errors = own.map(|(line, message)| (line - lines.start, message.clone())).collect();
            (Reply::Failed(ToolFailure::Rejected(errors.first().map(|(_, message)| message.clone()))), errors)
        };
        let last = abnormal_end.map(|failure| (Reply::Failed(failure), Errors::new()));
        Ok(outputs.iter().zip(texts).map(reply).chain(last).collect())
    }
}
