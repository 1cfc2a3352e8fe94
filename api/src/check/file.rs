//! Checks each chunk of one file under each of its subjects.

use std::path::Path;
use std::sync::Arc;

use loopcheck_driver::ToolError;
use loopcheck_driver::lit::{Chunk, flag_sets};
use loopcheck_ir::Module;
use loopcheck_ir::dialect::func::Func;
use loopcheck_oracle::{Check, Checked, Judgement, Subject, Undecided, functions_to_check};

use super::{CheckPlan, CheckRequest, Entry, FunctionResult, Skip};
use crate::context::Context;
use crate::error::Error;
use crate::source::{Source, Text};

pub(super) fn check_file(context: &Context, request: &CheckRequest, path: &Path, name: &str, text: &str) -> Vec<Entry> {
    let mut file = FileCheck { context, request, name, subjects: Vec::new(), entries: Vec::new() };
    file.choose_subjects(text, path);
    if !file.subjects.is_empty() || matches!(request.plan, CheckPlan::Against(_)) {
        file.check(text);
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

    fn choose_subjects(&mut self, text: &str, path: &Path) {
        let tool = match &self.request.plan {
            CheckPlan::RunLines(tool) => tool,
            CheckPlan::Subject(subject) => return self.subjects.push((subject.clone(), None)),
            CheckPlan::Against(_) => return,
        };
        for set in flag_sets(text, path) {
            match set {
                Ok(flags) => {
                    let tool = tool.with_flags([tool.flags(), &flags].concat());
                    self.subjects.extend((!tool.passes().is_empty()).then_some((Subject::Tool(tool), Some(flags))));
                }
                Err(unusable) => self.skip(None, Skip::RunLine(unusable)),
            }
        }
        if self.subjects.is_empty() && self.entries.is_empty() {
            self.skip(None, Skip::NoRunLine);
        }
    }

    fn check(&mut self, text: &str) {
        let (context, name, request) = (self.context, self.name, self.request);
        let parses = |chunk: Chunk| context.parse(name, chunk.in_place()).is_ok();
        let mut chunks = Chunk::all(text);
        // A row of dashes may be only decoration, between ops that refer to each other.
        let is_one = || !chunks.iter().all(|&chunk| parses(chunk)) && parses(Chunk::whole(text));
        if matches!(request.plan, CheckPlan::Against(_)) || chunks.len() < 2 || is_one() {
            chunks = vec![Chunk::whole(text)];
        }
        let (mut has_entry, mut no_entry) = (false, None);
        for &chunk in &chunks {
            if chunk.expects_errors() {
                self.skip(Some(chunk.line), Skip::ExpectsErrors);
                continue;
            }
            match context.parse_with_tool(name, chunk.in_place(), request.tool()) {
                Ok(Ok(source)) => match functions_to_check(&source.module, request.entry.as_deref()) {
                    Ok(functions) => {
                        has_entry = true;
                        self.chunk(&source, functions, chunk.line, chunks.len() > 1);
                    }
                    Err(error) => no_entry = Some(error),
                },
                Ok(Err(failure)) => {
                    let text = Arc::new(Text { name: name.into(), text: String::new(), is_converted: true });
                    let checked = Checked::new(None, Judgement::of(Undecided::UnreadableSource(failure)));
                    self.add(&Source { text, module: Module::new() }, chunk.line, &None, vec![checked]);
                }
                Err(error @ Error::Invalid { .. }) => self.entries.push(Entry::Error(error)),
                Err(error) => self.fail(error),
            }
        }
        if let Some(error) = no_entry.filter(|_| !has_entry && self.entries.is_empty()) {
            self.fail(error);
        }
    }

    fn chunk(&mut self, source: &Source, functions: Vec<Func>, line: usize, is_one_of_several: bool) {
        let (oracle, module) = (&self.context.oracle, &source.module);
        if functions.is_empty() && is_one_of_several {
            return self.skip(Some(line), Skip::NoFunction);
        }
        if let Err(error) = oracle.inputs.validate(module, &functions, !is_one_of_several) {
            return self.fail(error);
        }
        self.entries.extend(module.warnings.iter().map(|it| Entry::Warning(source.text.clone(), it.clone())));
        if let CheckPlan::Against(target) = &self.request.plan {
            return self.add(source, line, &None, oracle.check_pair(module, &target.module, functions));
        }
        for (subject, flags) in std::mem::take(&mut self.subjects) {
            // A subject whose flags are at fault is left out for the chunks that follow.
            match self.under(subject, source, &functions) {
                Ok((subject, checked)) => {
                    self.add(source, line, &flags, checked);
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

    fn add(&mut self, Source { text, module }: &Source, chunk_line: usize, flags: &RunFlags, all: Vec<Checked>) {
        for checked in all {
            let own_line =
                checked.function.filter(|_| !text.is_converted).map(|it| module.location(it.0).line as usize);
            self.entries.push(Entry::Function(Box::new(FunctionResult {
                name: checked.function.map(|function| function.name(module).into()),
                line: own_line.unwrap_or(chunk_line),
                flags: flags.clone(),
                class: self.context.oracle.class(checked.judgement.verdict()),
                checked,
                text: text.clone(),
            })));
        }
    }
}
