//! Checks each chunk of one file under each of its subjects.

use std::path::Path;
use std::sync::Arc;

use loopcheck_driver::ToolError;
use loopcheck_driver::lit::{Chunk, RunLine, RunLines, SPLIT_MARKER};
use loopcheck_ir::Module;
use loopcheck_ir::dialect::func::Func;
use loopcheck_oracle::{Check, Checked, Judgement, Subject, Undecided, functions_to_check};

use super::lowering::folding_passes;
use super::{CheckPlan, CheckRequest, Entry, FunctionResult, Skip};
use crate::context::Context;
use crate::error::Error;
use crate::source::{Source, Text};

pub(super) fn check_file(context: &Context, request: &CheckRequest, path: &Path, name: &str, text: &str) -> Vec<Entry> {
    let mut file = FileCheck { context, request, name, subjects: Vec::new(), entries: Vec::new() };
    let marker = file.choose_subjects(text, path);
    match &request.plan {
        CheckPlan::Against(target) => match context.paired_chunks(text, target) {
            Ok(pairs) => file.check(pairs.into_iter().map(|(source, target)| (source, Some(target))).collect()),
            Err(error) => file.fail(error),
        },
        _ if file.subjects.is_empty() => {}
        _ => {
            let chunks = context.chunks(text, marker.as_deref().unwrap_or(SPLIT_MARKER));
            file.check(chunks.into_iter().map(|chunk| (chunk, None)).collect());
        }
    }
    file.entries
}

/// The flags that a RUN line gave, if the subject came from one.
type RunFlags = Option<Vec<String>>;

struct FileCheck<'a> {
    context: &'a Context,
    request: &'a CheckRequest,
    name: &'a str,
    subjects: Vec<(Subject, RunFlags)>,
    entries: Vec<Entry>,
}

impl FileCheck<'_> {
    fn skip(&mut self, line: Option<usize>, reason: Skip) {
        self.entries.push(Entry::Skipped { line, reason });
    }

    fn fail(&mut self, error: impl Into<Error>) {
        self.entries.push(Entry::Error(Error::InFile(self.name.into(), error.into().into())));
    }

    /// Returns the marker between chunks, if a RUN line names one.
    fn choose_subjects(&mut self, text: &str, path: &Path) -> Option<String> {
        if let CheckPlan::Subject(subject) = &self.request.plan {
            self.subjects.push((subject.clone(), None));
        }
        let CheckPlan::RunLines(tool, features) = &self.request.plan else { return None };
        let RunLines { commands, split_marker } = RunLines::read(text, path, tool, features);
        if commands.is_empty() {
            self.skip(None, Skip::NoRunLine);
        }
        for RunLine { line, flags } in commands {
            match flags {
                Ok(flags) => {
                    let tool = tool.with_flags([tool.flags(), &flags].concat());
                    self.subjects.push((Subject::Tool(tool), Some(flags)));
                }
                Err(reason) => self.skip(Some(line), Skip::RunLine(reason)),
            }
        }
        split_marker
    }

    /// Checks each chunk, against its target if it comes with one.
    fn check(&mut self, chunks: Vec<(Chunk, Option<Chunk>)>) {
        let (context, name, request) = (self.context, self.name, self.request);
        let (mut has_entry, mut no_entry, earlier_entries) = (false, None, self.entries.len());
        for &(chunk, target) in &chunks {
            if chunk.expects_errors() {
                self.skip(Some(chunk.line), Skip::ExpectsErrors);
                continue;
            }
            match context.parse_with_tool(name, chunk, request.tool()) {
                Ok(Ok(source)) => match functions_to_check(&source.module, request.entry.as_deref()) {
                    Ok(functions) => {
                        has_entry = true;
                        self.chunk(&source, target, functions, chunk.line, chunks.len() > 1);
                    }
                    Err(error) => no_entry = Some(error),
                },
                Ok(Err(failure)) => {
                    let text = Arc::new(Text { is_converted: true, ..Text::new(name, String::new()) });
                    let checked = Checked::new(None, Judgement::of(Undecided::UnreadableSource(failure)));
                    self.add(&Source { text, module: Module::new() }, chunk.line, &None, &[], vec![checked]);
                }
                Err(error @ Error::Invalid { .. }) => self.entries.push(Entry::Error(error)),
                Err(error) => self.fail(error),
            }
        }
        if let Some(error) = no_entry.filter(|_| !has_entry && self.entries.len() == earlier_entries) {
            self.fail(error);
        }
    }

    fn chunk(
        &mut self,
        source: &Source,
        target: Option<Chunk>,
        functions: Vec<Func>,
        line: usize,
        is_one_of_several: bool,
    ) {
        let (oracle, module) = (&self.context.oracle, &source.module);
        if functions.is_empty() && is_one_of_several {
            return self.skip(Some(line), Skip::NoFunction);
        }
        if let Err(error) = oracle.inputs.validate(module, &functions, !is_one_of_several) {
            return self.fail(error);
        }
        self.entries.extend(module.warnings.iter().map(|it| Entry::Warning(source.text.clone(), it.clone())));
        if let (CheckPlan::Against(file), Some(target)) = (&self.request.plan, target) {
            let target = match self.context.parse_chunk(&file.name, target) {
                Ok(target) => target,
                Err(error) => return self.entries.push(Entry::Error(error)),
            };
            self.entries
                .extend(target.module.warnings.iter().map(|it| Entry::Warning(target.text.clone(), it.clone())));
            return self.add(source, line, &None, &[], oracle.check_pair(module, &target.module, functions));
        }
        for (subject, flags) in std::mem::take(&mut self.subjects) {
            // A subject whose flags are at fault is left out for the chunks that follow.
            match self.under(subject, source, &functions) {
                Ok((subject, checked)) => {
                    let folding = self.request.lowering.as_ref().map(|lowering| folding_passes(lowering, &subject));
                    self.add(source, line, &flags, &folding.unwrap_or_default(), checked);
                    self.subjects.push((subject, flags));
                }
                Err(error) => self.fail(error),
            }
        }
    }

    /// Checks `functions` under one subject. The subject comes back with its passes nested, if they needed that.
    fn under(
        &self,
        mut subject: Subject,
        source: &Source,
        functions: &[Func],
    ) -> Result<(Subject, Vec<Checked>), ToolError> {
        let (oracle, lowering) = (&self.context.oracle, self.request.lowering.as_ref());
        let run = |subject: &Subject| Check { oracle, subject, lowering }.run(source.as_file(), functions.into());
        let mut checked = run(&subject);
        if let (Err(ToolError::Flags { .. }), Subject::Tool(tool)) = (&checked, &subject) {
            subject = Subject::Tool(tool.nested()?);
            checked = run(&subject);
        }
        let mut checked = checked?;
        Check { oracle, subject: &subject, lowering }.blame_passes(source.as_file(), &mut checked);
        Ok((subject, checked))
    }

    fn add(
        &mut self,
        Source { text, module }: &Source,
        chunk_line: usize,
        flags: &RunFlags,
        folding: &[String],
        all: Vec<Checked>,
    ) {
        for checked in all {
            let own_line =
                checked.function.filter(|_| !text.is_converted).map(|it| module.location(it.0).line as usize);
            self.entries.push(Entry::Function(Box::new(FunctionResult {
                name: checked.function.map(|function| function.name(module).into()),
                line: own_line.unwrap_or(chunk_line),
                flags: flags.clone(),
                folding_passes: folding.into(),
                class: self.context.oracle.class(checked.judgement.verdict()),
                checked,
                text: text.clone(),
            })));
        }
    }
}
