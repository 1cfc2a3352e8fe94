//! Applies a subject to one module, and judges the functions of that module against the result.

use std::sync::{Mutex, OnceLock};

use loopcheck_driver::flags::TRANSFORM_INTERPRETER;
use loopcheck_driver::{Tool, ToolError};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Module, PrintOptions, print};
use rustc_hash::FxHashSet;

use super::functions::{not_called, remaining};
use super::{Check, Checked, SourceFile, lock};
use crate::{Judgement, Outcome, Side, Subject, TransformFailure, Undecided, Verdict, WhichSide};

/// Two sides to run, or why there are not two.
type Both<T> = Result<Result<(T, T), Outcome>, ToolError>;

/// Owns the modules that a [`Transformed`] borrows.
#[derive(Default)]
pub(super) struct Modules {
    target: OnceLock<Module>,
    reread: OnceLock<Module>,
    lowered: OnceLock<(Module, Module)>,
    described: OnceLock<Option<(Module, Module)>>,
    described_reread: OnceLock<Option<(Module, Module)>>,
}

/// A source under a subject. The subject runs when the first function needs the target, and only once.
pub(super) struct Transformed<'a> {
    check: Check<'a>,
    file: SourceFile<'a>,
    modules: &'a Modules,
    sides: OnceLock<Both<Side<'a>>>,
    /// What the tool makes of the source with no pass, and the target.
    reread: OnceLock<Result<Option<(Side<'a>, Side<'a>)>, ToolError>>,
}

impl<'a> Transformed<'a> {
    pub fn new(check: Check<'a>, file: SourceFile<'a>, modules: &'a Modules) -> Self {
        Self { check, file, modules, sides: OnceLock::new(), reread: OnceLock::new() }
    }

    pub fn results(&self, functions: Vec<Func>) -> Result<Vec<Checked>, ToolError> {
        let all = Mutex::new(Vec::new());
        self.check(functions, |results| lock(&all).extend(results))?;
        let mut all = std::mem::take(&mut *lock(&all));
        all.sort_by_key(|&(position, _)| position);
        Ok(all.into_iter().map(|(_, checked)| checked).collect())
    }

    /// Gives `found` the results with their positions, in any order and on any thread. Those of private functions that
    /// do not agree come last and together, since they share further runs of the subject.
    pub fn check(&self, functions: Vec<Func>, found: impl Fn(Vec<(usize, Checked)>) + Sync) -> Result<(), ToolError> {
        let (oracle, failing) = (self.check.oracle, Mutex::new(Vec::new()));
        self.judge(functions, |position, checked| match oracle.is_failing_private(self.file.module, &checked) {
            true => lock(&failing).push((position, checked)),
            false => found(vec![(position, checked)]),
        })?;
        lock(&failing).sort_by_key(|&(position, _)| position);
        // A crash is the pass's fault whoever may call the function, and it need not come again.
        let is_final = |it: &Outcome| matches!(it, Outcome::NoTarget(_)) && oracle.is_finding(it);
        let doubtful = |(_, it): &(usize, Checked)| it.function.filter(|_| !is_final(&it.judgement.outcome));
        let doubtful: Vec<Func> = lock(&failing).iter().filter_map(doubtful).collect();
        // A pass may specialise a private function for its callers, and then it need not agree on other inputs. So one
        // that does not agree is made public, and judged again.
        if !doubtful.is_empty() {
            let (mut public, modules) = (self.file.module.clone(), Modules::default());
            doubtful.iter().for_each(|function| public.remove_attr_or_property(function.0, "sym_visibility"));
            let text = print(&public, &self.check.subject.print_options());
            let file = SourceFile { module: &public, text: &text };
            Transformed::new(self.check, file, &modules).judge(doubtful, |_, again| {
                if let Some((_, first)) = lock(&failing).iter_mut().find(|(_, it)| it.function == again.function) {
                    *first = again;
                }
            })?;
        }
        found(std::mem::take(&mut *lock(&failing)));
        Ok(())
    }

    fn judge(&self, functions: Vec<Func>, found: impl Fn(usize, Checked) + Sync) -> Result<(), ToolError> {
        let oracle = self.check.oracle;
        match self.sides().as_ref().map_err(Clone::clone)? {
            Err(outcome) => {
                let mut functions: Vec<_> = functions.into_iter().map(Some).collect();
                functions.resize(functions.len().max(1), None);
                oracle
                    .jobs
                    .map(functions, |position, it| found(position, Checked::new(it, Judgement::of(outcome.clone()))));
            }
            Ok((source, target)) if self.modules.lowered.get().is_some() => {
                oracle.jobs.map(functions, |position, it| found(position, self.lowered(it, source, target)));
            }
            Ok((source, target)) => {
                oracle.check_sides(source, target, remaining(source, target, functions), |position, checked| {
                    self.without_changes_of_parser(checked, source).map(|checked| found(position, checked))
                })?;
            }
        }
        Ok(())
    }

    fn described(
        &self,
        source: &'a Module,
        target: &'a Module,
        owner: &'a OnceLock<Option<(Module, Module)>>,
    ) -> (Side<'a>, Side<'a>) {
        let described = owner.get_or_init(|| self.check.oracle.dialects.describe_pair(source, target));
        let (source, target) = described.as_ref().map_or((source, target), |(source, target)| (source, target));
        (Side::described(source), Side::described(target))
    }

    fn sides(&self) -> &Both<Side<'a>> {
        let make = || -> Both<Side<'a>> {
            let target = match self.check.subject.apply(self.file.module, || self.file.text)? {
                Ok(target) => self.modules.target.get_or_init(|| target),
                Err(failure) => return Ok(Err(self.check.as_typed(self.file, failure)?.into())),
            };
            let (source, target) = match self.check.lower(self.file, target).transpose()? {
                Some(Ok(both)) => {
                    let (source, target) = self.modules.lowered.get_or_init(|| both);
                    (source, target)
                }
                Some(Err(outcome)) => return Ok(Err(outcome)),
                None => (self.file.module, target),
            };
            let (mut source, target) = self.described(source, target, &self.modules.described);
            source.unregistered = self.check.unregistered(&source, &target)?;
            Ok(Ok((source, target)))
        };
        // A tool that was ended because of the time must not be taken to have crashed or hung.
        let has_time = || !self.check.oracle.jobs.is_cancelled();
        self.sides.get_or_init(|| has_time().then(make).filter(|_| has_time()).unwrap_or(Ok(Err(Outcome::OutOfTime))))
    }

    /// A tool's parser already simplifies affine maps. A function that changed only in that way is unchanged.
    fn without_changes_of_parser(&self, mut it: Checked, source: &Side) -> Result<Checked, ToolError> {
        let oracle = self.check.oracle;
        let is_finding = oracle.is_finding(&it.judgement.outcome);
        let may_be_unchanged = it.judgement.changed && !is_finding;
        let is_worthwhile = (may_be_unchanged || !it.not_called.is_empty()) && !it.is_out_of_time();
        let Some(tool) = self.check.subject.as_tool().filter(|_| is_worthwhile) else { return Ok(it) };
        let reread = self.reread.get_or_init(|| {
            let reread = tool.reread(self.file.text)?.map(|module| self.modules.reread.get_or_init(|| module));
            let both = reread.zip(self.modules.target.get());
            Ok(both.map(|(reread, target)| self.described(reread, target, &self.modules.described_reread)))
        });
        let (reread, target) = match reread {
            Ok(Some(reread)) => reread,
            _ if oracle.jobs.is_cancelled() && is_finding => return Ok(Checked { not_called: Vec::new(), ..it }),
            _ if oracle.jobs.is_cancelled() => return Ok(Checked::new(it.function, it.judgement.cut_short())),
            Ok(None) => return Ok(it),
            Err(error) => return Err(error.clone()),
        };
        let find = |side: &Side| side.counterpart(source, it.function?);
        let (old, new) = (find(reread), find(target));
        if !it.not_called.is_empty() {
            it.not_called = old.map(|main| not_called(reread, target, main)).unwrap_or_default();
        }
        if may_be_unchanged && old.zip(new).is_some_and(|(old, new)| reread.is_same(old.0, target, new.0)) {
            it.judgement.mark_unchanged();
            it.blockers.clear();
            it.input.retain(|_| it.judgement.input.is_some());
        }
        Ok(it)
    }

    /// Judges the function that `function` of the file has been lowered to.
    fn lowered(&self, function: Func, source: &Side, target: &Side) -> Checked {
        let checked = match source.counterpart(&Side::new(self.file.module), function) {
            Some(lowered) => self.check.oracle.check_function(source, target, lowered),
            None => Checked::new(None, Judgement::of(Undecided::RemovedByLowering)),
        };
        Checked { function: Some(function), is_lowered: true, ..checked }
    }
}

fn lower_both(lowering: &Tool, source: &str, target: &Module) -> Both<Module> {
    let lower = |side, text: &str| {
        let lowered = lowering.transform(text)?;
        Ok(lowered.map_err(|failure| Outcome::from(Undecided::LoweringFailed(side, failure))))
    };
    let target = print(target, &PrintOptions { generic: true, ..lowering.print_options() });
    let (source, target) = (lower(WhichSide::Source, source)?, lower(WhichSide::Target, &target)?);
    Ok(source.and_then(|source| Ok((source, target?))))
}

impl Check<'_> {
    /// Both sides after the user's lowering, or else after one that a description names. Where that one fails, the
    /// functions that do not need it are still judged.
    fn lower(self, source: SourceFile, target: &Module) -> Option<Both<Module>> {
        if let Some(lowering) = self.lowering {
            return Some(lower_both(lowering, source.text, target));
        }
        let described = self.subject.as_tool().zip(self.oracle.dialects.lowering([source.module, target]));
        let lowering = described.filter(|(tool, flags)| !flags.iter().any(|flag| tool.is_unsafe(flag)));
        let lowering = lowering.and_then(|(tool, flags)| tool.with_flags(flags.to_vec()).nested().ok());
        lowering.map(|it| lower_both(&it, source.text, target)).filter(|it| matches!(it, Ok(Ok(_))))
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
            let is_event = self.oracle.dialects.is_placeholder(name) || tool.is_unregistered(name)?;
            names.extend(is_event.then(|| name.clone()));
        }
        Ok(Some(names))
    }
}
