//! Checks the functions of one file, against a subject or against a second file.

use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Attr, Module, print};

use crate::{Class, Inputs, Judgement, Oracle, Side, Subject, Symptom, ToolError, Verdict, transform_in_process};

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
}

#[derive(Debug, thiserror::Error)]
pub enum CheckError {
    #[error("there is no function @{0} with a body")]
    NoEntry(String),
    #[error(transparent)]
    Tool(#[from] ToolError),
}

/// The function called `entry`; or else `@main`; or else every function with a body.
fn entries(module: &Module, entry: Option<&str>) -> Result<Vec<Func>, CheckError> {
    let mut functions = module.functions();
    functions.retain(|function| function.body(module).is_some());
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

fn apply(subject: &Subject, source: SourceFile) -> Result<Result<Module, Symptom>, ToolError> {
    match subject {
        Subject::BuiltIn(pipeline) => Ok(transform_in_process(source.module, |module| drop(pipeline.run(module)))),
        Subject::Tool(tool) => tool.transform(source.text),
    }
}

fn nothing_to_run() -> Checked {
    let why = "the file has no function with a body";
    Checked { function: None, judgement: Symptom::new(Verdict::Unsupported, why, why).into() }
}

impl Oracle {
    /// Takes `target` as what some passes made of `source`.
    pub fn check_pair(
        &self,
        source: &Module,
        target: &Module,
        entry: Option<&str>,
    ) -> Result<Vec<Checked>, CheckError> {
        let mut functions = entries(source, entry)?;
        let (source, target) = (Side::new(source), Side::new(target));
        // A private function that was inlined or dropped is judged through its callers.
        let remains = |&it: &Func| !is_private(source.module, it) || target.counterpart(&source, it).is_some();
        if functions.iter().any(remains) {
            functions.retain(remains);
        }
        let check = |function| Checked {
            function: Some(function),
            judgement: self.judge(&source, &target, function, Inputs::FromSignature),
        };
        Ok(if functions.is_empty() { vec![nothing_to_run()] } else { functions.into_iter().map(check).collect() })
    }

    pub fn check(
        &self,
        source: SourceFile,
        subject: &Subject,
        entry: Option<&str>,
    ) -> Result<Vec<Checked>, CheckError> {
        let module = source.module;
        let mut functions: Vec<_> = entries(module, entry)?.into_iter().map(Some).collect();
        let target = match apply(subject, source)? {
            Ok(target) => target,
            Err(symptom) => {
                functions.resize(functions.len().max(1), None);
                let failed = |function| Checked { function, judgement: symptom.clone().into() };
                return Ok(functions.into_iter().map(failed).collect());
            }
        };
        let mut checked = self.check_pair(module, &target, entry)?;
        self.retry_private(module, subject, &mut checked)?;
        if let Subject::Tool(tool) = subject {
            // A tool's parser already rewrites affine maps. That is not the passes' doing.
            let is_open =
                |it: &Checked| it.judgement.changed && self.class(it.judgement.symptom.verdict) != Class::Finding;
            if checked.iter().any(is_open)
                && let Some(reread) = tool.reread(source.text)?
            {
                let (source, reread, target) = (Side::new(module), Side::new(&reread), Side::new(&target));
                for Checked { function, judgement } in checked.iter_mut().filter(|it| is_open(it)) {
                    let twin = |side: &Side| side.counterpart(&source, (*function)?);
                    if twin(&reread).zip(twin(&target)).is_some_and(|(old, new)| reread.is_same(old.0, &target, new.0))
                    {
                        judgement.mark_unchanged();
                    }
                }
            }
        }
        Ok(checked)
    }

    /// A pass may fit a private function to its callers, and then owes nothing on other inputs. So one that does
    /// not agree is made public, and judged again.
    fn retry_private(&self, module: &Module, subject: &Subject, checked: &mut [Checked]) -> Result<(), ToolError> {
        let mut doubtful = Vec::new();
        for Checked { function, judgement } in checked {
            let is_doubtful = self.class(judgement.symptom.verdict) != Class::Clean && judgement.in_source.is_none();
            doubtful.extend(function.filter(|&it| is_doubtful && is_private(module, it)).map(|it| (it, judgement)));
        }
        if doubtful.is_empty() {
            return Ok(());
        }
        let mut public = module.clone();
        doubtful.iter().for_each(|(function, _)| public.remove_attr(function.0, "sym_visibility"));
        let target = apply(subject, SourceFile { module: &public, text: &print(&public, &subject.print_options()) })?;
        let (source, target) = (Side::new(&public), target.as_ref().map(Side::new));
        for (function, judgement) in doubtful {
            *judgement = match &target {
                Ok(target) => self.judge(&source, target, function, Inputs::FromSignature),
                Err(symptom) => (*symptom).clone().into(),
            };
        }
        Ok(())
    }
}
