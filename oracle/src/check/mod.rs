//! Checks the functions of one module, under a subject or against a second module.

mod blame;
mod functions;
mod pair;
mod transformed;

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use loopcheck_dialects::Blocker;
use loopcheck_driver::{Tool, ToolError};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::pipeline::PassSpec;
use loopcheck_ir::{Module, Type};
use rustc_hash::FxHashMap;

use self::blame::Blame;
use self::transformed::{Modules, Transformed};
use crate::{Class, Failed, Judgement, NamedArgument, Oracle, Outcome, Rewrite, Setup, Subject};

/// A module, with the text that it was parsed from. An external tool gets the text.
#[derive(Clone, Copy)]
pub struct SourceFile<'a> {
    pub module: &'a Module,
    pub text: &'a str,
}

pub struct Checked {
    /// `None` for a file with nothing to run.
    pub function: Option<Func>,
    pub judgement: Judgement,
    /// The input that shows the outcome. It is empty if there is none, or if the function has no arguments.
    pub input: Vec<NamedArgument>,
    /// The types of the function's arguments.
    pub parameters: Vec<Type>,
    /// The sequence of calls that shows the outcome, if one call does not.
    pub calls: Vec<NamedCall>,
    /// For `@main`, the changed functions that it never calls.
    pub not_called: Vec<String>,
    /// The private functions that this one calls, and that are judged only through it since they differ by themselves.
    pub fitted_callees: Vec<String>,
    /// Whether the sides were lowered first. Then the places in the judgement are not those of the user's text.
    pub is_lowered: bool,
    /// In a pipeline, the first pass after which the function is wrong.
    pub first_bad_pass: Option<PassSpec>,
    /// The pattern or the folder after which the function is wrong, if the tool can tell.
    pub first_bad_rewrite: Option<Rewrite>,
    /// In a pipeline whose result cannot be run, the last pass whose result could be run, and agreed.
    pub last_good_pass: Option<PassSpec>,
    /// For a function that cannot be run, its ops and types that have no meaning on either side.
    pub blockers: Vec<Blocker>,
}

pub struct NamedCall {
    pub function: String,
    pub input: Vec<NamedArgument>,
}

#[derive(Debug)]
pub enum CheckError {
    /// The module has no function of this name with a body.
    NoEntry(String),
    Tool(ToolError),
}

impl From<ToolError> for CheckError {
    fn from(error: ToolError) -> Self {
        Self::Tool(error)
    }
}

/// The function called `entry`; or else `@main`; or else every function with a body.
pub fn functions_to_check(module: &Module, entry: Option<&str>) -> Result<Vec<Func>, CheckError> {
    let functions = module.all_defined_functions();
    let entry = entry.map(|name| name.trim_start_matches('@'));
    let named: Vec<_> = functions.iter().copied().filter(|it| it.name(module) == entry.unwrap_or("main")).collect();
    match entry {
        Some(name) if named.is_empty() => Err(CheckError::NoEntry(name.into())),
        _ => Ok(if named.is_empty() { functions } else { named }),
    }
}

fn is_private(module: &Module, function: Func) -> bool {
    !module.is_public(function.0)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Checked {
    pub fn new(function: Option<Func>, judgement: Judgement) -> Self {
        Self {
            function,
            judgement,
            input: Vec::new(),
            parameters: Vec::new(),
            calls: Vec::new(),
            not_called: Vec::new(),
            fitted_callees: Vec::new(),
            is_lowered: false,
            first_bad_pass: None,
            first_bad_rewrite: None,
            last_good_pass: None,
            blockers: Vec::new(),
        }
    }

    fn is_limited_by_source(&self) -> bool {
        self.judgement.outcome.source_stop().is_some()
    }

    fn is_out_of_time(&self) -> bool {
        matches!(self.judgement.outcome, Outcome::OutOfTime)
    }
}

impl Oracle {
    /// The same rules, for the targets of `subject`. Kernels that a tool lowers to SPIR-V then run as its binaries.
    pub fn for_subject(&self, subject: &Subject) -> Self {
        let backends = subject.as_tool().map_or_else(|| self.backends.clone(), |tool| self.backends.with_tool(tool));
        Self { backends, ..self.clone() }
    }

    /// Applies `subject` to `source`, and judges the [functions](functions_to_check) that `entry` selects.
    pub fn check(
        &self,
        source: SourceFile,
        subject: &Subject,
        entry: Option<&str>,
    ) -> Result<Vec<Checked>, CheckError> {
        let oracle = self.for_subject(subject);
        let (check, modules) = (Check { oracle: &oracle, subject, lowering: None }, Modules::default());
        Ok(Transformed::new(check, source, &modules).results(functions_to_check(source.module, entry)?)?)
    }

    /// Whether `checked` is of a private function that does not agree, for a reason that may lie in the target.
    fn is_failing_private(&self, source: &Module, checked: &Checked) -> bool {
        let fails = self.class(checked.judgement.verdict()) != Class::Clean;
        let is_explained = checked.is_limited_by_source() || checked.is_out_of_time();
        fails && !is_explained && checked.function.is_some_and(|function| is_private(source, function))
    }
}

/// One subject, to be tried on modules.
#[derive(Clone, Copy)]
pub struct Check<'a> {
    pub oracle: &'a Oracle,
    pub subject: &'a Subject,
    /// This tool is applied to both sides before they run.
    pub lowering: Option<&'a Tool>,
}

impl Check<'_> {
    /// Invalid IR is the outcome of every function of a file, so `of_whole_file` keeps its one answer.
    fn bad_rewrite(self, module: &Module, it: &Checked, of_whole_file: &OnceLock<Option<Rewrite>>) -> Option<Rewrite> {
        let (tool, Judgement { outcome, input, setup, .. }) = (self.subject.as_tool()?, &it.judgement);
        let input = input.as_ref().filter(|_| matches!(setup, Setup::None));
        let search = |function| self.oracle.bad_rewrite(tool, Failed { module, function, input, outcome });
        match outcome {
            _ if it.is_lowered || !self.oracle.is_finding(outcome) => None,
            Outcome::NoTarget(_) => of_whole_file.get_or_init(|| search(None)).clone(),
            _ => search(Some(it.function?)),
        }
    }

    /// Judges `functions`, and names the first bad pass of a pipeline and the bad rewrite. Each result is delivered
    /// as soon as it and all before it are known.
    pub fn run(
        self,
        source: SourceFile,
        functions: Vec<Func>,
        deliver: impl FnMut(Checked) + Send,
    ) -> Result<(), ToolError> {
        let oracle = &self.oracle.for_subject(self.subject);
        let (check, passes, modules) = (Check { oracle, ..self }, self.subject.passes(), Modules::default());
        let prefix = |length| Some((self.subject.with_passes(&passes[..length])?, Modules::default()));
        let subjects: Vec<_> = (1..passes.len()).map_while(prefix).collect();
        let prefixes =
            subjects.iter().map(|(subject, modules)| Transformed::new(Check { subject, ..check }, source, modules));
        let blame = Blame { oracle, passes: &passes, prefixes: prefixes.collect() };
        let of_whole_file = OnceLock::new();
        let state = Mutex::new((0, FxHashMap::default(), deliver));
        Transformed::new(check, source, &modules).check(functions, |mut results| {
            blame.apply(results.iter_mut().map(|(_, checked)| checked));
            for (_, checked) in &mut results {
                checked.first_bad_rewrite = self.bad_rewrite(source.module, checked, &of_whole_file);
            }
            let (next, waiting, deliver) = &mut *lock(&state);
            waiting.extend(results);
            while let Some(checked) = waiting.remove(next) {
                deliver(checked);
                *next += 1;
            }
        })
    }
}
