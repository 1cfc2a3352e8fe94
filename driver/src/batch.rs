//! Puts many programs through a tool, which takes 45 ms to start and under 1 ms for a program.
//!
//! The programs go as one module. If that fails it is bisected, for as long as one half succeeds. Where
//! failures are dense, bisection would cost a process per program, so those go as chunks of one `--split-input-file`
//! run, which costs 3 ms a program and a new process only after a crash.

use std::ops::Range;

use loopcheck_ir::Module;

use crate::tool::{Reply, Request, Tool};
use crate::{ToolError, ToolFailure, stderr};

/// A failing batch of at most this many programs is not bisected, but goes as chunks.
const MAX_UNBISECTED: usize = 48;

/// Chunks go in runs of at most this many, so that a crash does not make the tool read all the rest again.
const CHUNKS_PER_RUN: usize = 128;

const MARKER: &str = "// loopcheck: next chunk";

/// Pads the marker past the tool's output buffer. Every chunk before a crash is then flushed, and the first
/// one that is missing is the one at fault.
const MARKER_PADDING: usize = 17_000;

/// Takes the result for a range of programs: one module with the targets of all, or what went wrong.
type Deliver<'a> = dyn FnMut(Range<usize>, Result<&Module, &ToolFailure>) + 'a;

struct Batch<'a, 'd> {
    tool: &'a Tool,
    programs: &'a [String],
    can_split: bool,
    is_wanted: &'a dyn Fn() -> bool,
    deliver: &'a mut Deliver<'d>,
}

impl Tool {
    /// Transforms `programs`, which are texts of top-level ops that define no symbol twice. Results are delivered
    /// in order, and stop early once `is_wanted` says no.
    pub fn transform_all(
        &self,
        programs: &[String],
        is_wanted: &dyn Fn() -> bool,
        deliver: &mut Deliver,
    ) -> Result<(), ToolError> {
        let mut batch = Batch { tool: self, programs, can_split: true, is_wanted, deliver };
        let whole = batch.as_one_module(0..programs.len())?;
        batch.deliver_or_bisect(0..programs.len(), whole).map(drop)
    }

    /// As [`Self::transform_all`], for texts that are each a whole file.
    pub fn transform_each(
        &self,
        programs: &[String],
        is_wanted: &dyn Fn() -> bool,
        deliver: &mut Deliver,
    ) -> Result<(), ToolError> {
        Batch { tool: self, programs, can_split: true, is_wanted, deliver }.one_by_one(0..programs.len()).map(drop)
    }
}

/// The result of giving a range of programs to the tool as one module.
enum Attempt {
    Succeeded(Box<Module>),
    Failed,
    /// Each further attempt with the program that hangs would wait as long again.
    Hung,
}

impl Batch<'_, '_> {
    fn as_one_module(&self, range: Range<usize>) -> Result<Attempt, ToolError> {
        let text = self.programs[range.clone()].concat();
        Ok(match self.tool.without_diagnosis().ask(Request::TransformBatch, text, range.len().max(1))? {
            Reply::Output(output) => {
                self.tool.read(&output).map_or(Attempt::Failed, |it| Attempt::Succeeded(it.into()))
            }
            Reply::Failed(ToolFailure::OverLimit(_)) => Attempt::Hung,
            Reply::Failed(_) => Attempt::Failed,
        })
    }

    /// Delivers the results for `range`. Returns whether it got to the end.
    fn deliver_or_bisect(&mut self, range: Range<usize>, attempt: Attempt) -> Result<bool, ToolError> {
        match attempt {
            Attempt::Succeeded(module) => (self.deliver)(range, Ok(&module)),
            Attempt::Failed if range.len() > MAX_UNBISECTED && (self.is_wanted)() => {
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
                    replies.extend(self.in_chunks(request, &texts[replies.len()..])?);
                }
                Ok(replies)
            })?;
            for result in &results {
                (self.deliver)(range.start..range.start + 1, result.as_ref());
                range.start += 1;
            }
        }
        Ok(true)
    }

    /// The replies to the first of `texts` and to as many more as one process gets through.
    fn in_chunks(&mut self, request: Request, texts: &[&str]) -> Result<Vec<Reply>, ToolError> {
        if !self.can_split || texts.len() == 1 {
            return Ok(vec![self.tool.ask(request, texts[0], 1)?]);
        }
        let mut command = self.tool.command(request);
        command.arg("--split-input-file").arg(format!("--output-split-marker={MARKER}{:MARKER_PADDING$}", ""));
        // A chunk takes milliseconds, so a shorter limit does here. A finding is confirmed later under the full one.
        let silence = self.tool.limits.time / 4;
        // An empty chunk goes first. If no marker follows even that, this tool does not show how far it got.
        let input = [&[""], texts].concat().join("\n// -----\n");
        let finished = self.tool.run(&mut command, input, silence, texts.len() as u32)?;
        let abnormal_end = stderr::abnormal_end(&finished);
        let mut outputs: Vec<&str> = finished.stdout.split(MARKER).skip(1).take(texts.len()).collect();
        if outputs.is_empty() || outputs.len() == 1 && abnormal_end.is_none() {
            self.can_split = false;
            return Ok(vec![self.tool.ask(request, texts[0], 1)?]);
        }
        if abnormal_end.is_some() || outputs.len() < texts.len() {
            outputs.pop();
        }
        let errors: Vec<_> = stderr::errors(&finished.stderr).collect();
        let mut first_line = 3;
        let reply = |(output, text): (&&str, &&str)| {
            // The range starts at the separator before the chunk, since MLIR 19 places its errors there.
            let lines = first_line - 1..first_line + text.matches('\n').count() + 1;
            first_line = lines.end + 1;
            if !output.trim().is_empty() {
                return Reply::Output(output.trim().into());
            }
            let error = errors.iter().find(|(line, _)| line.is_some_and(|line| lines.contains(&line)));
            Reply::Failed(ToolFailure::Rejected(error.map(|(_, message)| message.clone())))
        };
        Ok(outputs.iter().zip(texts).map(reply).chain(abnormal_end.map(Reply::Failed)).collect())
    }
}
