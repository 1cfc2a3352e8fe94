//! Checks each chunk of one file under each of its subjects.

use std::iter::repeat_n;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use loopcheck_driver::ToolError;
use loopcheck_driver::lit::{Chunk, SPLIT_MARKER};
use loopcheck_ir::Module;
use loopcheck_ir::dialect::func::Func;
use loopcheck_oracle::{
    Check, CheckError, Checked, Judgement, Oracle, Outcome, Subject, Undecided, functions_to_check,
};

use super::lowering::folding_passes;
use super::output::Output;
use super::subjects::{FileSubject, Subjects};
use super::{CheckPlan, CheckRequest, Entry, FunctionResult, Skip};
use crate::context::Context;
use crate::error::Error;
use crate::source::{Source, Text};

pub(super) fn check_file(context: &Context, oracle: &Oracle, request: &CheckRequest, path: &Path, output: Output) {
    let file = FileCheck { context, oracle, request, name: &path.display().to_string() };
    file.catching_panics(output, |output| file.check(path, output));
}

struct FileCheck<'a> {
    context: &'a Context,
    oracle: &'a Oracle,
    request: &'a CheckRequest,
    name: &'a str,
}

/// A chunk that has been parsed.
struct Parsed {
    source: Source,
    line: usize,
    functions: Vec<Func>,
}

impl FileCheck<'_> {
    fn error(&self, error: impl Into<Error>) -> Entry {
        Entry::Error(Error::InFile(self.name.into(), error.into().into()))
    }

    /// A bug of ours in one part of a file must not cost the results of all the others.
    fn catching_panics<T>(&self, mut output: Output, work: impl FnOnce(&mut Output) -> T) -> Option<T> {
        catch_unwind(AssertUnwindSafe(|| work(&mut output))).inspect_err(|_| output.send(self.error(Error::Bug))).ok()
    }

    /// `None` if the time ended before `work` did. A tool in it may then have been ended too, and its answer be wrong.
    fn in_time<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let has_time = || !self.oracle.jobs.is_cancelled();
        has_time().then(work).filter(|_| has_time())
    }

    fn check(&self, path: &Path, output: &mut Output) {
        let read = || {
            let text = self.context.read_text(path, self.request.tool())?;
            Ok((Subjects::of(&self.request.plan, &text, path), text))
        };
        let (Subjects { all: subjects, skipped, split_marker }, text) = match self.in_time(read) {
            Some(Ok(read)) => read,
            Some(Err(error)) => return output.send(Entry::Error(error)),
            None => return output.send(self.without_source(1, Outcome::OutOfTime)),
        };
        skipped.into_iter().for_each(|entry| output.send(entry));
        let chunks: Vec<_> = match &self.request.plan {
            CheckPlan::Against(target) => match self.context.paired_chunks(&text, target) {
                Ok(pairs) => pairs.into_iter().map(|(source, target)| (source, Some(target))).collect(),
                Err(error) => return output.send(self.error(error)),
            },
            _ if subjects.is_empty() => return,
            _ => {
                let chunks = self.context.chunks(&text, split_marker.as_deref().unwrap_or(SPLIT_MARKER));
                chunks.into_iter().map(|chunk| (chunk, None)).collect()
            }
        };
        let lacks_entry = self.oracle.jobs.map(output.split(repeat_n(None, chunks.len())), |position, output| {
            let check = |output: &mut Output| self.chunk(chunks[position], chunks.len() > 1, &subjects, output);
            self.catching_panics(output, check)?.err()
        });
        if let Some(error) = lacks_entry.into_iter().collect::<Option<Vec<_>>>().and_then(|mut errors| errors.pop()) {
            output.send(self.error(error));
        }
    }

    /// Checks a chunk, against its target if it comes with one. The error says that it lacks the function to run.
    fn chunk(
        &self,
        (chunk, target): (Chunk, Option<Chunk>),
        is_one_of_several: bool,
        subjects: &[FileSubject],
        output: &mut Output,
    ) -> Result<(), CheckError> {
        let line = chunk.line;
        let parse = || self.context.parse_with_tool(self.name, chunk, self.request.tool());
        if chunk.expects_errors() {
            output.send(Entry::Skipped { line: Some(line), reason: Skip::ExpectsErrors });
            return Ok(());
        }
        match self.in_time(parse).map(|parsed| parsed.or_else(|error| self.readable_part(error, output).map(Ok))) {
            Some(Ok(Ok(source))) => {
                let functions = functions_to_check(&source.module, self.request.entry.as_deref())?;
                self.parsed(&Parsed { source, line, functions }, target, is_one_of_several, subjects, output);
            }
            Some(Ok(Err(failure))) => output.send(self.without_source(line, Undecided::UnreadableSource(failure))),
            Some(Err(error @ Error::Invalid { .. })) => output.send(Entry::Error(error)),
            Some(Err(error)) => output.send(self.error(error)),
            None => output.send(self.without_source(line, Outcome::OutOfTime)),
        }
        Ok(())
    }

    /// Reports the errors in some functions of a text, so that the others can be checked.
    fn readable_part(&self, error: Error, output: &mut Output) -> Result<Source, Error> {
        let (source, errors) = self.context.readable_functions(&error).ok_or(error)?;
        errors.into_iter().for_each(|error| output.send(Entry::Error(error)));
        Ok(source)
    }

    fn parsed(
        &self,
        parsed: &Parsed,
        target: Option<Chunk>,
        is_one_of_several: bool,
        subjects: &[FileSubject],
        output: &mut Output,
    ) {
        let Parsed { source, line, functions } = parsed;
        if functions.is_empty() && is_one_of_several {
            return output.send(Entry::Skipped { line: Some(*line), reason: Skip::NoFunction });
        }
        if let Err(error) = self.oracle.inputs.validate(&source.module, functions, !is_one_of_several) {
            return output.send(self.error(error));
        }
        let warn = |Source { text, module }: &Source, output: &mut Output| {
            module.warnings.iter().for_each(|it| output.send(Entry::Warning(text.clone(), it.clone())));
        };
        warn(source, output);
        if let (CheckPlan::Against(file), Some(target)) = (&self.request.plan, target) {
            let target = match self.context.parse_chunk(&file.name, target).or_else(|it| self.readable_part(it, output))
            {
                Ok(target) => target,
                Err(error) => return output.send(Entry::Error(error)),
            };
            warn(&target, output);
            let deliver = self.sender(parsed, &None, Vec::new(), output);
            return self.oracle.check_pair_in_order(&source.module, &target.module, functions.clone(), deliver);
        }
        self.oracle.jobs.map(output.split((0..subjects.len()).map(Some)), |number, output| {
            let subject = &subjects[number];
            // A subject whose flags are at fault is left out for the chunks that follow, even if they have begun.
            self.catching_panics(output, |output| {
                if !subject.has_failed_before(*line)
                    && let Err(error) = self.under(subject, parsed, output)
                {
                    subject.note_failure(*line);
                    output.send(self.error(error));
                    output.leave_out_later_parts(number);
                }
            })
        });
    }

    /// Checks a chunk under one subject, with its passes nested if they need that.
    fn under(&self, subject: &FileSubject, parsed: &Parsed, output: &mut Output) -> Result<(), ToolError> {
        let (oracle, lowering, flags) = (self.oracle, self.request.lowering.as_ref(), &subject.flags);
        let mut run = |subject: &Subject| {
            let folding = lowering.map(|lowering| folding_passes(lowering, subject)).unwrap_or_default();
            let (mut send, mut has_sent) = (self.sender(parsed, flags, folding, output), false);
            let ended =
                Check { oracle, subject, lowering }.run(parsed.source.as_file(), parsed.functions.clone(), |it| {
                    has_sent = true;
                    send(it);
                });
            (ended, has_sent)
        };
        let (first, is_nested) = subject.current();
        match run(first) {
            // Once the time has ended, any subject serves to name the functions that were not checked.
            (Err(ToolError::Flags { .. }), false) if !is_nested => {
                run(self.in_time(|| subject.nested()).unwrap_or(Ok(first))?).0
            }
            (ended, _) => ended,
        }
    }

    /// Sends the results of one chunk.
    fn sender(
        &self,
        parsed: &Parsed,
        flags: &Option<Vec<String>>,
        folding_passes: Vec<String>,
        output: &mut Output,
    ) -> impl FnMut(Checked) + Send {
        let mut left = parsed.functions.len();
        move |checked| {
            let result = self.result(&parsed.source, parsed.line, checked);
            let (flags, folding_passes) = (flags.clone(), folding_passes.clone());
            output.send(Entry::Function(Box::new(FunctionResult { flags, folding_passes, ..result })));
            output.advance(left);
            left = left.saturating_sub(1);
        }
    }

    /// The one result of a file or a chunk whose functions are not known.
    fn without_source(&self, line: usize, outcome: impl Into<Outcome>) -> Entry {
        let text = Arc::new(Text { is_converted: true, ..Text::new(self.name, String::new()) });
        let checked = Checked::new(None, Judgement::of(outcome));
        Entry::Function(Box::new(self.result(&Source { text, module: Module::new() }, line, checked)))
    }

    fn result(&self, Source { text, module }: &Source, chunk_line: usize, checked: Checked) -> FunctionResult {
        let own_line = checked.function.filter(|_| !text.is_converted).map(|it| module.location(it.0).line as usize);
        FunctionResult {
            name: checked.function.map(|function| function.name(module).into()),
            line: own_line.unwrap_or(chunk_line),
            flags: None,
            folding_passes: Vec::new(),
            class: self.oracle.class(checked.judgement.verdict()),
            checked,
            text: text.clone(),
        }
    }
}
