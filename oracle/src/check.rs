//! Checks the functions of one module, under a subject or against a second module.

use std::borrow::Cow;

use loopcheck_driver::flags::TRANSFORM_INTERPRETER;
use loopcheck_driver::{Tool, ToolError};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::pipeline::PassSpec;
use loopcheck_ir::{Module, PrintOptions, Type, print};
use rustc_hash::FxHashSet;

use crate::compare::changed_interface;
use crate::side::is_public;
use crate::{
    Call, Class, Inputs, Judgement, NamedArgument, Oracle, Outcome, Setup, Side, Subject, TransformFailure, Undecided,
    Verdict, WhichSide,
};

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
    /// In a pipeline whose result cannot be run, the last pass whose result could be run, and agreed.
    pub last_good_pass: Option<PassSpec>,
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
    let functions = module.defined_functions();
    let entry = entry.map(|name| name.trim_start_matches('@'));
    let named: Vec<_> = functions.iter().copied().filter(|it| it.name(module) == entry.unwrap_or("main")).collect();
    match entry {
        Some(name) if named.is_empty() => Err(CheckError::NoEntry(name.into())),
        _ => Ok(if named.is_empty() { functions } else { named }),
    }
}

fn is_private(module: &Module, function: Func) -> bool {
    !is_public(module, function.0)
}

/// The changed functions that `main` does not call, directly or indirectly.
fn not_called(source: &Side, target: &Side, main: Func) -> Vec<String> {
    let called = FxHashSet::from_iter(source.reachable_symbols(main.0));
    let is_changed = |&it: &Func| match target.counterpart(source, it) {
        Some(transformed) => !source.is_same(it.0, target, transformed.0),
        None => !is_private(source.module, it),
    };
    let others = source.module.defined_functions().into_iter().filter(|it| !called.contains(&it.0));
    others.filter(is_changed).map(|it| it.name(source.module).into()).collect()
}

/// A public global that the target lost or changed, where no function shows that. A module with a `@main` is a whole
/// program, and a pass that removes public functions was told that no other module needs them.
fn lost_global(source: &Side, target: &Side) -> Option<Checked> {
    let functions = source.module.defined_functions();
    let is_kept = |&it: &Func| {
        let is_still_public = target.counterpart(source, it).is_some_and(|kept| !is_private(target.module, kept));
        it.name(source.module) != "main" && (is_private(source.module, it) || is_still_public)
    };
    let difference = changed_interface(source, target).filter(|_| functions.iter().all(is_kept))?;
    Some(Checked::new(None, Judgement { changed: true, ..Judgement::of(Outcome::Differs(difference)) }))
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
            last_good_pass: None,
        }
    }

    fn is_limited_by_source(&self) -> bool {
        self.judgement.outcome.source_stop().is_some()
    }
}

impl Oracle {
    /// Judges `functions` of `source`, taking `target` as what some passes made of it.
    ///
    /// A pass may fit a private function to its callers, and here it cannot be run again with the function made public.
    /// So among several functions, a private one that does not agree is judged through its callers.
    pub fn check_pair(&self, source: &Module, target: &Module, functions: Vec<Func>) -> Vec<Checked> {
        let (source, target) = (Side::new(source), Side::new(target));
        let is_doubtful = |it: &Checked| {
            let fails = self.class(it.judgement.verdict()) != Class::Clean && !it.is_limited_by_source();
            fails && it.function.is_some_and(|function| is_private(source.module, function))
        };
        let is_named = functions.len() == 1;
        let checked = self.check_sides(&source, &target, functions);
        let (doubtful, mut checked): (Vec<_>, Vec<_>) =
            checked.into_iter().partition(|it| !is_named && is_doubtful(it));
        let callees = |it: &Checked| {
            let caller = it.function.filter(|&function| !doubtful.is_empty() && !is_private(source.module, function));
            FxHashSet::from_iter(caller.into_iter().flat_map(|caller| source.reachable_symbols(caller.0)))
        };
        let callees: Vec<_> = checked.iter().map(callees).collect();
        for mut private in doubtful {
            let function = private.function.expect("a doubtful result has a function");
            let callers = checked.iter_mut().zip(&callees).filter(|(_, callees)| callees.contains(&function.0));
            if callers.map(|(caller, _)| caller.fitted_callees.push(function.name(source.module).into())).count() == 0 {
                if private.judgement.verdict().class() == Class::Finding {
                    private.judgement.outcome = Undecided::UncalledPrivate(Box::new(private.judgement.outcome)).into();
                }
                checked.push(private);
            }
        }
        checked
    }

    /// Applies `subject` to `source`, and judges the [functions](functions_to_check) that `entry` selects.
    pub fn check(
        &self,
        source: SourceFile,
        subject: &Subject,
        entry: Option<&str>,
    ) -> Result<Vec<Checked>, CheckError> {
        Ok(Check { oracle: self, subject, lowering: None }.run(source, functions_to_check(source.module, entry)?)?)
    }

    fn check_sides(&self, source: &Side, target: &Side, mut functions: Vec<Func>) -> Vec<Checked> {
        // A private function that was inlined or dropped is judged through its callers.
        let remains = |&it: &Func| !is_private(source.module, it) || target.counterpart(source, it).is_some();
        if functions.iter().any(remains) {
            functions.retain(remains);
        }
        if functions.is_empty() {
            return vec![Checked::new(None, Judgement::of(Undecided::NoFunction))];
        }
        let is_whole_module = functions.len() > 1 || source.module.defined_functions().len() == 1;
        let mut checked: Vec<_> = functions.into_iter().map(|it| self.check_function(source, target, it)).collect();
        if is_whole_module && !checked.iter().any(|it| self.is_finding(&it.judgement.outcome)) {
            checked.extend(lost_global(source, target));
        }
        checked
    }

    fn check_function(&self, source: &Side, target: &Side, function: Func) -> Checked {
        let judgement = self.judge(source, target, function, Inputs::FromSignature);
        let input = judgement.input.as_ref().map(|input| NamedArgument::all(source.module, function, input));
        let named = |Call { function, input }: &Call| NamedCall {
            function: function.name(source.module).into(),
            input: NamedArgument::all(source.module, *function, input),
        };
        let calls =
            if let Setup::Calls(calls) = &judgement.setup { calls.iter().map(named).collect() } else { Vec::new() };
        let is_main = function.name(source.module) == "main";
        let not_called = if is_main { not_called(source, target, function) } else { Vec::new() };
        let parameters = function.signature(source.module).inputs.clone();
        Checked {
            input: input.unwrap_or_default(),
            parameters,
            calls,
            not_called,
            ..Checked::new(Some(function), judgement)
        }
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
    pub fn run(self, source: SourceFile, functions: Vec<Func>) -> Result<Vec<Checked>, ToolError> {
        let mut checked = self.once(source, functions)?;
        // A pass may specialise a private function for its callers, and then it need not agree on other inputs. So one
        // that does not agree is made public, and judged again.
        let private_and_failing = |it: &Checked| {
            let fails = self.oracle.class(it.judgement.verdict()) != Class::Clean && !it.is_limited_by_source();
            // A crash is the pass's fault whoever may call the function, and it need not come again.
            let is_final =
                matches!(it.judgement.outcome, Outcome::NoTarget(_)) && self.oracle.is_finding(&it.judgement.outcome);
            it.function.filter(|&function| fails && !is_final && is_private(source.module, function))
        };
        let doubtful: Vec<Func> = checked.iter().filter_map(private_and_failing).collect();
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

    /// Checks ever longer prefixes of a pipeline on the functions in `checked` that fail or cannot be run, to find the
    /// pass at which that begins. A finding is replaced by that of the shortest prefix that has one.
    pub fn blame_passes(self, source: SourceFile, checked: &mut [Checked]) {
        let passes = self.subject.passes();
        let is_finding = |it: &Checked| self.oracle.is_finding(&it.judgement.outcome);
        let cannot_run = |it: &Checked| it.judgement.verdict() == Verdict::Unsupported && !it.is_limited_by_source();
        let mut open: Vec<_> =
            checked.iter_mut().filter(|it| passes.len() > 1 && (is_finding(it) || cannot_run(it))).collect();
        for (length, pass) in (1..passes.len()).zip(&passes) {
            let Some(prefix) = self.subject.with_passes(&passes[..length]).filter(|_| !open.is_empty()) else { break };
            let functions = open.iter().filter_map(|it| it.function).collect();
            // What was taken for a pass may be a setting, without which the tool does not start.
            let Ok(results) = (Check { subject: &prefix, ..self }).run(source, functions) else { continue };
            for early in results {
                let Some(position) = open.iter().position(|it| it.function == early.function) else { continue };
                match self.oracle.class(early.judgement.verdict()) {
                    Class::Finding => *open.remove(position) = Checked { first_bad_pass: Some(pass.clone()), ..early },
                    Class::Clean => open[position].last_good_pass = Some(pass.clone()),
                    // After this pass nothing is known, so no later pass can be shown to be the first bad one.
                    Class::Inconclusive => drop(open.remove(position)),
                }
            }
        }
        open.into_iter().filter(|it| is_finding(it)).for_each(|it| it.first_bad_pass = passes.last().cloned());
    }

    /// The two modules to run, or why there are not two.
    fn sides<'s>(self, source: SourceFile<'s>) -> Result<Result<(Cow<'s, Module>, Module), Outcome>, ToolError> {
        let target = match self.subject.apply(source.module, || source.text)? {
            Ok(target) => target,
            Err(failure) => return Ok(Err(self.as_typed(source, failure)?.into())),
        };
        let Some(lowering) = self.lowering else { return Ok(Ok((Cow::Borrowed(source.module), target))) };
        let lower = |side, text: &str| {
            let lowered = lowering.transform(text)?;
            Ok(lowered.map_err(|failure| Outcome::from(Undecided::LoweringFailed(side, failure))))
        };
        let target = print(&target, &PrintOptions { generic: true, ..lowering.print_options() });
        let (source, target) = (lower(WhichSide::Source, source.text)?, lower(WhichSide::Target, &target)?);
        Ok(source.and_then(|source| Ok((Cow::Owned(source), target?))))
    }

    fn once(self, file: SourceFile, functions: Vec<Func>) -> Result<Vec<Checked>, ToolError> {
        let (source, target) = match self.sides(file)? {
            Ok(sides) => sides,
            Err(outcome) => {
                let mut functions: Vec<_> = functions.into_iter().map(Some).collect();
                functions.resize(functions.len().max(1), None);
                return Ok(functions.into_iter().map(|it| Checked::new(it, Judgement::of(outcome.clone()))).collect());
            }
        };
        let (mut source, target) = (Side::new(&source), Side::new(&target));
        source.unregistered = self.unregistered(&source, &target)?;
        if self.lowering.is_some() {
            return Ok(functions.into_iter().map(|it| self.lowered(file.module, it, &source, &target)).collect());
        }
        let mut checked = self.oracle.check_sides(&source, &target, functions);
        // A tool's parser already simplifies affine maps. A function that changed only in that way is unchanged.
        let may_be_unchanged = |it: &Checked| it.judgement.changed && !self.oracle.is_finding(&it.judgement.outcome);
        if let Subject::Tool(tool) = self.subject
            && checked.iter().any(|it| may_be_unchanged(it) || !it.not_called.is_empty())
            && let Some(reread) = tool.reread(file.text)?
        {
            let reread = Side::new(&reread);
            for it in checked.iter_mut().filter(|it| !it.not_called.is_empty()) {
                let main = it.function.and_then(|main| reread.counterpart(&source, main));
                it.not_called = main.map(|main| not_called(&reread, &target, main)).unwrap_or_default();
            }
            for it in checked.iter_mut().filter(|it| may_be_unchanged(it)) {
                let find = |side: &Side| side.counterpart(&source, it.function?);
                if find(&reread).zip(find(&target)).is_some_and(|(old, new)| reread.is_same(old.0, &target, new.0)) {
                    it.judgement.mark_unchanged();
                    it.input.retain(|_| it.judgement.input.is_some());
                }
            }
        }
        Ok(checked)
    }

    /// Judges the function that `function` of `original` has been lowered to.
    fn lowered(self, original: &Module, function: Func, source: &Side, target: &Side) -> Checked {
        let checked = match source.counterpart(&Side::new(original), function) {
            Some(lowered) => self.oracle.check_function(source, target, lowered),
            None => Checked::new(None, Judgement::of(Undecided::RemovedByLowering)),
        };
        Checked { function: Some(function), is_lowered: true, ..checked }
    }

    /// A pass that corrupts memory may leave invalid IR under our flags, and crash under the user's. The report must
    /// say what the user will see.
    fn as_typed(self, file: SourceFile, failure: TransformFailure) -> Result<TransformFailure, ToolError> {
        Ok(match self.subject {
            Subject::Tool(tool) if failure.verdict() == Verdict::InvalidIr => {
                tool.crash_as_typed(file.text)?.map_or(failure, TransformFailure::Tool)
            }
            _ => failure,
        })
    }

    /// The ops of the source that the subject knows nothing of. `None` if it is no tool, and so cannot be asked.
    fn unregistered(self, source: &Side, target: &Side) -> Result<Option<FxHashSet<String>>, ToolError> {
        let Subject::Tool(tool) = self.subject else { return Ok(None) };
        // Upstream's test passes and transform scripts rewrite unregistered ops by their names. If such an op is gone
        // from the target, they evidently know what it means.
        let may_know_them = tool.passes().iter().any(|pass| pass.is_test_pass() || pass.name == TRANSFORM_INTERPRETER);
        let mut names = FxHashSet::default();
        for name in source.externals().ops.iter().filter(|&it| !may_know_them || target.externals().ops.contains(it)) {
            names.extend(tool.is_unregistered(name)?.then(|| name.clone()));
        }
        Ok(Some(names))
    }
}
