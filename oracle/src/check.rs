//! Checks the functions of one module, against a subject or against a second module.

use std::borrow::Cow;

use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Attr, Location, Module, PrintOptions, print};
use rustc_hash::FxHashSet;

use crate::{Class, Inputs, Judgement, Oracle, Side, Subject, Symptom, Tool, ToolError, Verdict};
use crate::{describe_input, transform_in_process};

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
    /// The input that shows the symptom, for a person.
    pub input: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum CheckError {
    #[error("there is no function @{0} with a body")]
    NoEntry(String),
    #[error(transparent)]
    Tool(#[from] ToolError),
}

/// The function called `entry`; or else `@main`; or else every function with a body.
pub(crate) fn entries(module: &Module, entry: Option<&str>) -> Result<Vec<Func>, CheckError> {
    let functions = module.defined_functions();
    let entry = entry.map(|name| name.trim_start_matches('@'));
    let named: Vec<_> = functions.iter().copied().filter(|it| it.name(module) == entry.unwrap_or("main")).collect();
    match entry {
        Some(name) if named.is_empty() => Err(CheckError::NoEntry(name.into())),
        _ => Ok(if named.is_empty() { functions } else { named }),
    }
}

fn is_private(module: &Module, function: Func) -> bool {
    module.attr(function.0, "sym_visibility").and_then(Attr::as_str).is_some_and(|it| it != "public")
}

impl Checked {
    fn failed(function: Option<Func>, symptom: Symptom) -> Self {
        Self { function, judgement: symptom.into(), input: None }
    }

    pub(crate) fn nothing_to_run() -> Self {
        Self::failed(None, Symptom::unsupported("there is no function with a body"))
    }
}

impl Oracle {
    /// Takes `target` as what some passes made of `source`.
    pub fn check_pair(
        &self,
        source: &Module,
        target: &Module,
        entry: Option<&str>,
    ) -> Result<Vec<Checked>, CheckError> {
        Ok(self.check_sides(&Side::new(source), &Side::new(target), entries(source, entry)?))
    }

    pub fn check(
        &self,
        source: SourceFile,
        subject: &Subject,
        entry: Option<&str>,
    ) -> Result<Vec<Checked>, CheckError> {
        Check { oracle: self, subject, lowering: None }.run(source, entries(source.module, entry)?)
    }

    fn check_sides(&self, source: &Side, target: &Side, mut functions: Vec<Func>) -> Vec<Checked> {
        let module = source.module;
        // A private function that was inlined or dropped is judged through its callers.
        let remains = |&it: &Func| !is_private(module, it) || target.counterpart(source, it).is_some();
        if functions.iter().any(remains) {
            functions.retain(remains);
        }
        let check = |function: Func| {
            let judgement = self.judge(source, target, function, Inputs::FromSignature);
            let input = judgement.input.as_ref().filter(|input| !input.is_empty());
            let input = input.map(|input| describe_input(input, &function.signature(module).inputs));
            Checked { function: Some(function), judgement, input }
        };
        if functions.is_empty() { vec![Checked::nothing_to_run()] } else { functions.into_iter().map(check).collect() }
    }
}

/// One subject, to be tried on modules.
#[derive(Clone, Copy)]
pub(crate) struct Check<'a> {
    pub oracle: &'a Oracle,
    pub subject: &'a Subject,
    /// Applied to both sides before they run.
    pub lowering: Option<&'a Tool>,
}

impl Check<'_> {
    pub fn run(self, source: SourceFile, functions: Vec<Func>) -> Result<Vec<Checked>, CheckError> {
        let mut checked = self.once(source, functions)?;
        // A pass may fit a private function to its callers, and then owes nothing on other inputs. So one that does
        // not agree is made public, and judged again.
        let doubted = |it: &Checked| {
            let is_open =
                self.oracle.class(it.judgement.symptom.verdict) != Class::Clean && it.judgement.in_source.is_none();
            it.function.filter(|&function| is_open && is_private(source.module, function))
        };
        let doubtful: Vec<Func> = checked.iter().filter_map(doubted).collect();
        if !doubtful.is_empty() {
            let mut public = source.module.clone();
            doubtful.iter().for_each(|function| public.remove_attr(function.0, "sym_visibility"));
            let text = print(&public, &self.subject.print_options());
            for again in self.once(SourceFile { module: &public, text: &text }, doubtful)? {
                if let Some(first) = checked.iter_mut().find(|it| it.function == again.function) {
                    *first = again;
                }
            }
        }
        Ok(checked)
    }

    /// The two modules to run, or why there is no target.
    fn sides<'s>(self, source: SourceFile<'s>) -> Result<Result<(Cow<'s, Module>, Module), Symptom>, ToolError> {
        let target = match self.subject {
            Subject::BuiltIn(pipeline) => transform_in_process(source.module, |module| drop(pipeline.run(module))),
            Subject::Tool(tool) => tool.transform(source.text)?,
        };
        let (Some(lowering), Ok(target)) = (self.lowering, &target) else {
            return Ok(target.map(|target| (Cow::Borrowed(source.module), target)));
        };
        let lower = |side: &str, text: &str| {
            let failure =
                |symptom: Symptom| Symptom::unsupported(&format!("lowering the {side} failed: {}", symptom.detail));
            lowering.transform(text).map(|lowered| lowered.map_err(failure))
        };
        let target = print(target, &PrintOptions { generic: true, ..lowering.print_options() });
        let (source, target) = (lower("source", source.text)?, lower("target", &target)?);
        Ok(source.and_then(|source| Ok((Cow::Owned(source), target?))))
    }

    fn once(self, file: SourceFile, functions: Vec<Func>) -> Result<Vec<Checked>, CheckError> {
        let (source, target) = match self.sides(file)? {
            Ok(sides) => sides,
            Err(symptom) => {
                let symptom = self.as_typed(file, symptom)?;
                let mut functions: Vec<_> = functions.into_iter().map(Some).collect();
                functions.resize(functions.len().max(1), None);
                return Ok(functions.into_iter().map(|function| Checked::failed(function, symptom.clone())).collect());
            }
        };
        let (mut source, target) = (Side::new(&source), Side::new(&target));
        source.unregistered = self.unregistered(&source, &target)?;
        if self.lowering.is_some() {
            return Ok(functions
                .into_iter()
                .map(|function| self.lowered(file.module, function, &source, &target))
                .collect());
        }
        let mut checked = self.oracle.check_sides(&source, &target, functions);
        // A tool's parser already rewrites affine maps. That is not the passes' doing.
        let is_open =
            |it: &Checked| it.judgement.changed && self.oracle.class(it.judgement.symptom.verdict) != Class::Finding;
        if let Subject::Tool(tool) = self.subject
            && checked.iter().any(is_open)
            && let Some(reread) = tool.reread(file.text)?
        {
            let reread = Side::new(&reread);
            for it in checked.iter_mut().filter(|it| is_open(it)) {
                let twin = |side: &Side| side.counterpart(&source, it.function?);
                if twin(&reread).zip(twin(&target)).is_some_and(|(old, new)| reread.is_same(old.0, &target, new.0)) {
                    it.judgement.mark_unchanged();
                    it.input = it.input.take().filter(|_| it.judgement.input.is_some());
                }
            }
        }
        Ok(checked)
    }

    /// Judges what `function` of `original` has been lowered to. Places in that text mean nothing to the user.
    fn lowered(self, original: &Module, function: Func, source: &Side, target: &Side) -> Checked {
        let Some(lowered) = source.counterpart(&Side::new(original), function) else {
            return Checked::failed(Some(function), Symptom::unsupported("lowering removed the function"));
        };
        let mut checked = self.oracle.check_sides(source, target, vec![lowered]).remove(0);
        checked.judgement.in_source = None;
        checked.judgement.unreached.iter_mut().for_each(|unreached| unreached.location = Location::UNKNOWN);
        Checked { function: Some(function), ..checked }
    }

    /// A pass that corrupts memory may leave invalid IR under our flags, and crash under the user's. The user must be
    /// told what they will see.
    fn as_typed(self, file: SourceFile, symptom: Symptom) -> Result<Symptom, ToolError> {
        Ok(match self.subject {
            Subject::Tool(tool) if symptom.verdict == Verdict::InvalidIr => {
                tool.crash_as_typed(file.text)?.unwrap_or(symptom)
            }
            _ => symptom,
        })
    }

    /// The ops of the source that the subject knows nothing of, if it can be asked.
    fn unregistered(self, source: &Side, target: &Side) -> Result<Option<FxHashSet<String>>, ToolError> {
        let Subject::Tool(tool) = self.subject else { return Ok(None) };
        // Upstream's test passes rewrite unregistered ops by their names.
        let may_know_them = tool.flags().iter().any(|flag| flag.contains("test-"));
        let mut names = FxHashSet::default();
        for name in source.outside().ops.iter().filter(|&name| !may_know_them || target.outside().ops.contains(name)) {
            names.extend(tool.is_unregistered(name)?.then(|| name.clone()));
        }
        Ok(Some(names))
    }
}
