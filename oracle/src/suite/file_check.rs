//! Checks each chunk of one file under each of its subjects.

use std::path::Path;
use std::sync::Arc;

use loopcheck_ir::Module;
use loopcheck_ir::dialect::func::Func;

use super::document::{Document, Unread};
use super::{Chunk, Entry, Plan, Report, Suite, Text, run_lines};
use crate::check::{Check, entries};
use crate::inputs::validate;
use crate::{CheckError, Checked, Class, Subject, Symptom, ToolError, Verdict};

pub(super) fn check_file(suite: &Suite, path: &Path, name: &str, text: &str) -> Vec<Entry> {
    let mut file = FileCheck { suite, name, subjects: Vec::new(), entries: Vec::new(), met_entry: false };
    file.choose_subjects(text, path);
    if !file.subjects.is_empty() || matches!(suite.plan, Plan::Against(_)) {
        file.check(text);
    }
    file.entries
}

struct FileCheck<'a> {
    suite: &'a Suite,
    name: &'a str,
    /// Each with the flags that a RUN line gave it.
    subjects: Vec<(Subject, Option<String>)>,
    entries: Vec<Entry>,
    met_entry: bool,
}

impl FileCheck<'_> {
    fn pass_over(&mut self, line: Option<usize>, reason: impl Into<String>) {
        self.entries.push(Entry::PassedOver { line, reason: reason.into() });
    }

    fn fail(&mut self, error: impl std::fmt::Display) {
        self.entries.push(Entry::Error(format!("{}: {error}", self.name)));
    }

    fn choose_subjects(&mut self, text: &str, path: &Path) {
        let tool = match &self.suite.plan {
            Plan::RunLines(tool) => tool,
            Plan::Subject(subject) => return self.subjects.push((subject.clone(), None)),
            Plan::Against(_) => return,
        };
        for set in run_lines::flag_sets(text, path) {
            match set {
                Ok(flags) => {
                    let subject = Subject::Tool(tool.with_flags([tool.flags(), &flags].concat()));
                    let shown = flags.iter().map(|flag| crate::tool::quoted(flag)).collect::<Vec<_>>().join(" ");
                    self.subjects.extend((!subject.steps().is_empty()).then_some((subject, Some(shown))));
                }
                Err(reason) => self.pass_over(None, reason),
            }
        }
        if self.subjects.is_empty() && self.entries.is_empty() {
            self.pass_over(None, "no RUN line gives it to an *-opt tool with a pass");
        }
    }

    fn check(&mut self, text: &str) {
        let parse = |chunk: Chunk, tool| Document::parse(self.name, chunk.in_place(), tool);
        let mut chunks = Chunk::all(text);
        // A row of dashes may be mere decoration, between ops that refer to each other.
        let is_one = || chunks.iter().any(|&it| parse(it, None).is_err()) && parse(Chunk::whole(text), None).is_ok();
        if matches!(self.suite.plan, Plan::Against(_)) || chunks.len() < 2 || is_one() {
            chunks = vec![Chunk::whole(text)];
        }
        for &chunk in &chunks {
            if chunk.expects_errors() {
                self.pass_over(Some(chunk.line), "it expects errors");
                continue;
            }
            match Document::parse(self.name, chunk.in_place(), self.suite.tool()) {
                Ok(document) => self.chunk(&document, chunk.line, chunks.len() > 1),
                Err(Unread::Invalid(text, error)) => self.entries.push(Entry::Diagnostic(text, *error)),
                Err(Unread::Tool(error)) => self.fail(error),
                Err(Unread::Beyond(why)) => {
                    let symptom = Symptom::unsupported(&format!("loopcheck cannot read its generic form: {why}"));
                    let text = Arc::new(Text { name: self.name.into(), text: String::new(), is_converted: true });
                    let checked = Checked { function: None, judgement: symptom.into(), input: None };
                    let report = report(&Document { text, module: Module::new() }, chunk.line, None, checked);
                    self.entries.push(Entry::Function(report.into()));
                }
            }
        }
        if let Some(entry) = self.suite.entry.as_ref().filter(|_| !self.met_entry && self.entries.is_empty()) {
            self.fail(CheckError::NoEntry(entry.trim_start_matches('@').into()));
        }
    }

    fn chunk(&mut self, document: &Document, line: usize, is_one_of_several: bool) {
        let (suite, module) = (self.suite, &document.module);
        let Ok(functions) = entries(module, suite.entry.as_deref()) else { return };
        self.met_entry = true;
        if functions.is_empty() && is_one_of_several {
            return self.pass_over(Some(line), "it has no function with a body");
        }
        let is_taken = |fixed: &&crate::FixedArgument| functions.iter().any(|&it| fixed.applies_to(module, it));
        if let Some(fixed) = suite.oracle.inputs.fixed.iter().find(|fixed| !is_one_of_several && !is_taken(fixed)) {
            return self.fail(format_args!("no function to check has an argument {}", fixed.which()));
        }
        if let Err(error) = functions.iter().try_for_each(|&it| validate(module, it, &suite.oracle.inputs)) {
            return self.fail(error);
        }
        self.entries.extend(module.warnings.iter().map(|it| Entry::Diagnostic(document.text.clone(), it.clone())));
        if let Plan::Against(target) = &suite.plan {
            match suite.oracle.check_pair(module, target, suite.entry.as_deref()) {
                Ok(checked) => self.add(checked.into_iter().map(|checked| report(document, line, None, checked))),
                Err(error) => self.fail(error),
            }
        }
        for (subject, flags) in std::mem::take(&mut self.subjects) {
            // A subject whose flags are at fault is left out for the chunks that follow.
            match self.under(subject, document, &functions, line, &flags) {
                Ok(subject) => self.subjects.push((subject, flags)),
                Err(error) => self.fail(error),
            }
        }
    }

    fn add(&mut self, reports: impl IntoIterator<Item = Report>) {
        self.entries.extend(reports.into_iter().map(|report| Entry::Function(report.into())));
    }

    /// Returns the subject, with its passes nested if they needed that.
    fn under(
        &mut self,
        mut subject: Subject,
        document: &Document,
        functions: &[Func],
        line: usize,
        flags: &Option<String>,
    ) -> Result<Subject, CheckError> {
        let suite = self.suite;
        let run = |subject: &Subject, functions: Vec<Func>| {
            Check { oracle: &suite.oracle, subject, lowering: suite.lowering.as_ref() }
                .run(document.as_source(), functions)
        };
        let mut checked = run(&subject, functions.into());
        if let (Err(CheckError::Tool(ToolError::Flags { .. })), Subject::Tool(tool)) = (&checked, &subject) {
            subject = Subject::Tool(tool.nested()?);
            checked = run(&subject, functions.into());
        }
        let mut reports: Vec<_> =
            checked?.into_iter().map(|it| (it.function, report(document, line, flags.clone(), it))).collect();

        // Each start of a pipeline is checked too, for as long as it may tell more about some function.
        let steps = subject.steps();
        let is_finding = |report: &Report| suite.oracle.class(report.judgement.symptom.verdict) == Class::Finding;
        let is_cut_short =
            |it: &Report| it.judgement.symptom.verdict == Verdict::Unsupported && it.judgement.in_source.is_none();
        let mut open: Vec<_> =
            reports.iter_mut().filter(|(_, it)| steps.len() > 1 && (is_finding(it) || is_cut_short(it))).collect();
        for (length, step) in (1..steps.len()).zip(&steps) {
            let Some(start) = subject.with_steps(&steps[..length]).filter(|_| !open.is_empty()) else { break };
            // What was taken for a pass may be a setting, without which the others do not start.
            let Ok(checked) = run(&start, open.iter().filter_map(|(function, _)| *function).collect()) else {
                continue;
            };
            for checked in checked {
                let Some(position) = open.iter().position(|(function, _)| *function == checked.function) else {
                    continue;
                };
                let (early, whole) = (report(document, line, flags.clone(), checked), &mut open[position].1);
                match suite.oracle.class(early.judgement.symptom.verdict) {
                    Class::Finding => *whole = Report { first_bad_pass: Some(step.to_string()), ..early },
                    Class::Clean => {
                        whole.last_good_pass = Some(step.to_string());
                        continue;
                    }
                    // Then no later pass can be shown to be the first.
                    Class::Inconclusive => {}
                }
                open.remove(position);
            }
        }
        for (_, report) in open.into_iter().filter(|(_, report)| is_finding(report)) {
            report.first_bad_pass = steps.last().map(ToString::to_string);
        }
        self.add(reports.into_iter().map(|(_, report)| report));
        Ok(subject)
    }
}

fn report(document: &Document, chunk_line: usize, flags: Option<String>, checked: Checked) -> Report {
    let Document { text, module } = document;
    let own_line = checked.function.filter(|_| !text.is_converted).map(|it| module.location(it.0).line as usize);
    Report {
        function: checked.function.map(|function| function.name(module).into()),
        line: own_line.unwrap_or(chunk_line),
        flags,
        judgement: checked.judgement,
        input: checked.input,
        first_bad_pass: None,
        last_good_pass: None,
        text: text.clone(),
    }
}
