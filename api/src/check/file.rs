//! Checks each chunk of one file under each of its subjects.

use std::iter::repeat_n;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use loopcheck_driver::lit::{Chunk, SPLIT_MARKER};
use loopcheck_driver::{ToolError, ToolFailure};
use loopcheck_ir::Module;
use loopcheck_oracle::{
    Check, CheckError, Checked, Class, Judgement, Oracle, Outcome, Subject, Undecided, functions_to_check,
};

use super::baseline::{Baseline, Repetition};
use super::comments::Comments;
use super::lowering::folding_passes;
use super::output::Output;
use super::parsed::{Alike, Parsed};
use super::subjects::{FileSubject, Subjects};
use super::{CheckPlan, CheckRequest, Entry, Excuse, FunctionResult, Skip};
use crate::context::Context;
use crate::error::Error;
use crate::settings::Assumed;
use crate::source::{Source, Text};

pub(super) fn check_file(
    context: &Context,
    oracle: &Oracle,
    assumed: &[Assumed],
    request: &CheckRequest,
    path: &Path,
    output: Output,
) {
    let file = FileCheck { context, oracle, assumed, request, name: &path.display().to_string() };
    file.catching_panics(output, |output| file.check(path, output));
}

struct FileCheck<'a> {
    context: &'a Context,
    oracle: &'a Oracle,
    assumed: &'a [Assumed],
    request: &'a CheckRequest,
    name: &'a str,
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
        let comments = match Comments::read(&text) {
            Ok(comments) => comments,
            Err(diagnostic) => {
                let (text, diagnostic) = (Arc::new(Text::new(self.name, text)), diagnostic.into());
                return output.send(Entry::Error(Error::Invalid { text, diagnostic, tool: None }));
            }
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
            let check =
                |output: &mut Output| self.chunk(chunks[position], chunks.len() > 1, &subjects, &comments, output);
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
        comments: &Comments,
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
                if functions.is_empty() && is_one_of_several {
                    output.send(Entry::Skipped { line: Some(line), reason: Skip::NoFunction });
                    return Ok(());
                }
                let (inputs, module) = (&self.oracle.inputs, &source.module);
                let validate =
                    || inputs.validate(&self.oracle.dialects.describe(module), &functions, !is_one_of_several);
                if let Some(Err(error)) = (!inputs.fixed.is_empty()).then(validate) {
                    output.send(self.error(error));
                    return Ok(());
                }
                let parsed = Parsed::new(source, chunk, &functions, comments, self.oracle, self.assumed);
                self.parsed(&parsed, target, subjects, output);
            }
            Some(Ok(Err(failure))) => output.send(self.without_source(line, Undecided::UnreadableSource(failure))),
            // A test may be for another version or build of the tool. Only the tool knows its syntax, so its error counts.
            Some(Err(Error::Invalid { tool: Some(failure @ ToolFailure::Rejected(_)), .. }))
                if matches!(self.request.plan, CheckPlan::RunLines(..)) =>
            {
                output.send(self.without_source(line, failure))
            }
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

    fn parsed(&self, parsed: &Parsed, target: Option<Chunk>, subjects: &[FileSubject], output: &mut Output) {
        let Parsed { source, line, parts, .. } = parsed;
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
            for part in parts {
                let mut send = self.sender((parsed, part), None, &None, output);
                let deliver = |checked| send(checked, None);
                part.oracle.check_pair_in_order(&source.module, &target.module, part.functions.clone(), deliver);
            }
            return;
        }
        self.oracle.jobs.map(output.split((0..subjects.len()).map(Some)), |number, output| {
            let subject = &subjects[number];
            // A subject whose flags are at fault is left out for the chunks that follow, even if they have begun.
            self.catching_panics(output, |output| {
                if !subject.has_failed_before(*line)
                    && let Err(error) = parts.iter().try_for_each(|part| self.under(subject, parsed, part, output))
                {
                    subject.note_failure(*line);
                    output.send(self.error(error));
                    output.leave_out_later_parts(number);
                }
            })
        });
    }

    /// Checks a chunk under one subject, with its passes nested if they need that.
    fn under(
        &self,
        subject: &FileSubject,
        parsed: &Parsed,
        part: &Alike,
        output: &mut Output,
    ) -> Result<(), ToolError> {
        let (oracle, lowering, flags) = (&part.oracle, self.request.lowering.as_ref(), &subject.flags);
        let mut run = |subject: &Subject| {
            let (mut send, mut has_sent) = (self.sender((parsed, part), Some(subject), flags, output), false);
            let repetition = self.request.baseline.as_ref().zip(subject.as_tool()).map(|(baseline, tested)| {
                let (source, functions) = (&parsed.source, &part.functions[..]);
                let flags_of_file = flags.as_deref().unwrap_or_default();
                Repetition { oracle, baseline, tested, lowering, flags_of_file, source, functions }
            });
            // From the first failure on, results wait for the one run of the baseline.
            let (mut waiting, fails) = (Vec::new(), |it: &Checked| oracle.is_finding(&it.judgement.outcome));
            let ended =
                Check { oracle, subject, lowering }.run(parsed.source.as_file(), part.functions.clone(), |it| {
                    has_sent = true;
                    if repetition.is_some() && (fails(&it) || !waiting.is_empty()) {
                        waiting.push(it)
                    } else {
                        send(it, None)
                    }
                });
            if let Some(repetition) = repetition.filter(|_| !waiting.is_empty()) {
                let mut answers =
                    repetition.compare(&Vec::from_iter(waiting.iter().filter(|it| fails(it)))).into_iter();
                for checked in waiting {
                    let answer = fails(&checked).then(|| answers.next()).flatten();
                    send(checked, answer);
                }
            }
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

    /// Why `result` does not fail the run. The known findings come last, since they may take a reduction.
    fn excuse(
        &self,
        (parsed, part): (&Parsed, &Alike),
        subject: Option<&Subject>,
        result: &FunctionResult,
    ) -> Option<Excuse> {
        let (checked, known, (_, waivers)) =
            (&result.checked, &self.request.known, parsed.place(result.checked.function));
        let is_found =
            |subject| self.context.is_among_findings(known, (&part.oracle, subject), &parsed.source, checked);
        match waivers.iter().rfind(|it| it.covers(checked.judgement.verdict())) {
            _ if result.class == Class::Clean => None,
            Some(waiver) => Some(Excuse::Waived(waiver.clone())),
            None if matches!(result.baseline, Some(Baseline::FailsAlike(_))) => Some(Excuse::Baseline),
            None if matches!(checked.judgement.outcome, Outcome::OutOfTime) => None,
            None if known.lists(self.name, result) => Some(Excuse::Known),
            None => (result.class == Class::Finding && subject.is_some_and(is_found)).then_some(Excuse::Known),
        }
    }

    /// Sends the results of some functions of one chunk.
    fn sender(
        &self,
        (parsed, part): (&Parsed, &Alike),
        subject: Option<&Subject>,
        flags: &Option<Vec<String>>,
        output: &mut Output,
    ) -> impl FnMut(Checked, Option<Baseline>) + Send {
        let (mut left, lowering) = (part.functions.len(), self.request.lowering.as_ref().zip(subject));
        let folding_passes = lowering.map(|(lowering, subject)| folding_passes(lowering, subject)).unwrap_or_default();
        move |checked, baseline| {
            let (flags, folding_passes, assumed) = (flags.clone(), folding_passes.clone(), part.assumed.clone());
            let result = self.result(&parsed.source, parsed.place(checked.function).0, checked);
            let mut result = FunctionResult { flags, folding_passes, baseline, assumed, ..result };
            result.excuse = self.excuse((parsed, part), subject, &result);
            output.send(Entry::Function(Box::new(result)));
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

    fn result(&self, Source { text, module }: &Source, line: usize, checked: Checked) -> FunctionResult {
        FunctionResult {
            name: checked.function.map(|function| function.name(module).into()),
            line,
            flags: None,
            folding_passes: Vec::new(),
            baseline: None,
            excuse: None,
            assumed: Vec::new(),
            class: self.oracle.class(checked.judgement.verdict()),
            checked,
            text: text.clone(),
        }
    }
}
