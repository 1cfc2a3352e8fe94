//! Reduces one program step by step, so that the caller can show progress and stop at any time.

use std::slice;
use std::sync::Arc;

use loopcheck_driver::{Script, ToolError};
use loopcheck_interp::Input;
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::program::{count_ops, extract_function, rename_symbols, unused_symbol};
use loopcheck_ir::{Module, PrintOptions, print, verify};
use loopcheck_oracle::{
    CheckError, Checked, Oracle, Outcome, Setup, SourceFile, Subject, functions_to_check, input_for_vscale,
};
use loopcheck_reduce::{Search, Stage, TestCase};

use super::reproducer::Reproducer;
use super::runner::{Packing, Runner};
use super::shrink::{Failing, SINGLE_CANDIDATES, Shrinking};
use crate::harness::{self, Printing};
use crate::renderer::Renderer;
use crate::results::{Finding, Origin};

/// What tells whether a program fails.
pub enum Predicate {
    Subject(Subject),
    Script(Script),
}

#[derive(Debug)]
pub enum ReduceError {
    /// The program does not fail. This is its outcome.
    NoFailure(Box<Outcome>),
    /// The program fails in this way, but only for a caller in another module, and no `@main` that was made shows it.
    NeedsCaller(Box<Outcome>),
    /// The program is miscompiled, and runs only through the descriptions of its dialects.
    Described,
    /// The script does not exit with 0 for the program as we print it.
    ScriptRefuses,
    /// The script exits with 0 even for an empty module.
    ScriptAcceptsAnything,
    Check(CheckError),
}

impl From<CheckError> for ReduceError {
    fn from(error: CheckError) -> Self {
        Self::Check(error)
    }
}

impl From<ToolError> for ReduceError {
    fn from(error: ToolError) -> Self {
        Self::Check(error.into())
    }
}

enum Progress {
    Subject(Box<Shrinking>),
    Script(Script, Box<Search<()>>),
}

/// A reduction under way. Call [`Self::step`] for as long as it gives `true`, or until there is no more time.
pub struct Reduction {
    runner: Runner,
    renderer: Arc<dyn Renderer>,
    origin: Origin,
    progress: Progress,
    /// A crash or invalid IR points at no function. So the other symbols are removed first, and then an entry is chosen.
    lacks_entry: bool,
}

fn plain_text(module: &Module) -> String {
    print(module, &PrintOptions::default())
}

fn first_stage_limit(case: &TestCase) -> Stage {
    if case.entry.is_none() { Stage::Symbols } else { Stage::Inputs }
}

fn free_main(module: &mut Module) {
    let free = unused_symbol(module, "original_main");
    rename_symbols(module, |name| (name == "main").then(|| free.clone()));
}

/// Makes `entry` the function to run, and frees the name `main` for the function that will call it in the finding.
fn set_entry(case: &mut TestCase, entry: Func, input: Input) {
    case.module.remove_attr(entry.0, "sym_visibility");
    free_main(&mut case.module);
    (case.entry, case.input) = (Some(entry), input);
}

/// `module` with a `@main` that sets the globals and makes the calls which `found` needs. The reducer runs one call.
fn with_setup(module: &Module, found: &Checked) -> Option<Module> {
    let (mut module, judgement) = (module.clone(), &found.judgement);
    let (globals, calls) = match &judgement.setup {
        Setup::None => return None,
        Setup::Globals(globals) => (&globals[..], vec![(found.function?, judgement.input.as_ref()?)]),
        Setup::Calls(calls) => (&[][..], calls.iter().map(|call| (call.function, &call.input)).collect()),
    };
    free_main(&mut module);
    harness::add_main_setting(&mut module, globals, calls.into_iter(), Printing::Loops).ok()?;
    verify(&module).is_ok().then_some(module)
}

/// Finds the failure in `source`, as `check` would.
fn find_failure(
    oracle: &Oracle,
    source: SourceFile,
    entry: Option<&str>,
    subject: Subject,
) -> Result<Failing, ReduceError> {
    let most_severe = |entry| {
        let all = oracle.check(source, &subject, entry)?.into_iter().rev();
        let worst = all.max_by_key(|it| (oracle.class(it.judgement.verdict()), it.judgement.changed));
        Ok::<Checked, CheckError>(worst.expect("a check gives a result"))
    };
    let mut found = most_severe(entry)?;
    if !oracle.is_finding(&found.judgement.outcome) {
        return Err(ReduceError::NoFailure(found.judgement.outcome.into()));
    }
    if found.judgement.verdict().is_miscompile() && oracle.dialects.apply_to(source.module) {
        return Err(ReduceError::Described);
    }
    let needs_caller = |it: &Checked| {
        !matches!(it.judgement.setup, Setup::None) || it.function.is_none() && it.judgement.verdict().is_miscompile()
    };
    if needs_caller(&found) {
        let refusal = || ReduceError::NeedsCaller(found.judgement.outcome.clone().into());
        let module = with_setup(source.module, &found).ok_or_else(refusal)?;
        let text = print(&module, &subject.print_options());
        let main = oracle.check(SourceFile { module: &module, text: &text }, &subject, Some("main"))?.swap_remove(0);
        if !oracle.is_finding(&main.judgement.outcome) || needs_caller(&main) {
            return Err(refusal());
        }
        return Ok(failing(&module, main, subject));
    }
    // The code with which `@main` makes inputs and prints would stay in the result, so a callee is the better entry.
    let name = |function: Func| function.name(source.module);
    if entry.is_none() && found.judgement.input.is_some() && found.function.map(name) == Some("main") {
        for callee in source.module.defined_functions().into_iter().map(name).filter(|&name| name != "main").take(4) {
            let inner = most_severe(Some(callee))?;
            if found.judgement.outcome.is_same_failure(&inner.judgement.outcome) {
                found = inner;
                break;
            }
        }
    }
    Ok(failing(source.module, found, subject))
}

fn failing(module: &Module, found: Checked, subject: Subject) -> Failing {
    let mut case = TestCase { passes: subject.passes(), ..TestCase::of(module) };
    if let (Some(function), Some(input)) = (found.function, found.judgement.input) {
        set_entry(&mut case, function, input_for_vscale(module, function, &input, 1));
    }
    Failing { case, subject, outcome: found.judgement.outcome }
}

impl Reduction {
    pub fn new(
        oracle: &Oracle,
        renderer: Arc<dyn Renderer>,
        source: SourceFile,
        entry: Option<&str>,
        predicate: Predicate,
    ) -> Result<Self, ReduceError> {
        let script = match predicate {
            Predicate::Script(script) => script,
            Predicate::Subject(subject) => {
                let oracle = &oracle.for_subject(&subject);
                let failing = find_failure(oracle, source, entry, subject)?;
                return Self::start(Runner::new(oracle), renderer, failing, Origin::Reduce);
            }
        };
        if !script.accepts(&plain_text(source.module))? {
            return Err(ReduceError::ScriptRefuses);
        } else if script.accepts(&plain_text(&Module::new()))? {
            return Err(ReduceError::ScriptAcceptsAnything);
        }
        let mut case = TestCase::of(source.module);
        let is_chosen = |function: &Func| entry.is_some() || function.name(source.module) == "main";
        let function = functions_to_check(source.module, entry)?.into_iter().find(is_chosen);
        if let Some((function, input)) = function.and_then(|it| Some((it, oracle.defined_input(source.module, it)?))) {
            (case.entry, case.input) = (Some(function), input);
        }
        let (lacks_entry, last_stage) = (case.entry.is_none(), first_stage_limit(&case));
        let progress =
            Progress::Script(script, Search::new(case, (), &oracle.limits, SINGLE_CANDIDATES, last_stage).into());
        Ok(Self { runner: Runner::new(oracle), renderer, origin: Origin::Reduce, progress, lacks_entry })
    }

    /// Starts from a test case that has been seen to fail under `subject`.
    pub fn of_case(
        oracle: &Oracle,
        renderer: Arc<dyn Renderer>,
        subject: Subject,
        case: TestCase,
        origin: Origin,
    ) -> Result<Self, ReduceError> {
        let runner = Runner::new(&oracle.for_subject(&subject));
        let (outcome, _) = runner.run_alone(&subject, &case, None)?;
        if !oracle.is_finding(&outcome) {
            return Err(ReduceError::NoFailure(outcome.into()));
        }
        Self::start(runner, renderer, Failing { case, subject, outcome }, origin)
    }

    fn start(
        mut runner: Runner,
        renderer: Arc<dyn Renderer>,
        failing: Failing,
        origin: Origin,
    ) -> Result<Self, ReduceError> {
        runner.packing = Packing::Alone;
        let failing = runner.isolate_pass(failing)?;
        let (subject, case) = (failing.subject.clone(), failing.case.clone());
        let mut shrinking = runner.start_shrinking(failing, Stage::Symbols)?;
        // The fastest packing that still shows the failure is used. A tool may depend on the names of symbols, or fail
        // only when it reads its own output.
        for packing in [Packing::OneModule, Packing::Chunks, Packing::Alone] {
            runner.packing = packing;
            let Some(tool) = runner.batching_tool(&subject) else { break };
            if matches!(runner.ask_batch(tool, &[shrinking.question(&case); 2])?[..], [Some(_), ..]) {
                break;
            }
        }
        let (lacks_entry, last_stage) = (case.entry.is_none(), first_stage_limit(&case));
        shrinking.restart(&runner, case, last_stage);
        Ok(Self { runner, renderer, origin, progress: Progress::Subject(shrinking.into()), lacks_entry })
    }

    fn best(&self) -> &TestCase {
        match &self.progress {
            Progress::Subject(shrinking) => &shrinking.search.best,
            Progress::Script(_, search) => &search.best,
        }
    }

    /// Chooses a function that runs, so that the rest of the search keeps it defined.
    fn choose_entry(&mut self) -> Result<(), ToolError> {
        let (runner, mut case) = (&self.runner, self.best().clone());
        let with_input = |function| Some((function, runner.oracle.defined_input(&case.module, function)?));
        // The function that reaches the most ops goes first. A callee as the entry would outlast its last call.
        let mut functions = case.module.defined_functions();
        functions.sort_by_cached_key(|it| count_ops(&extract_function(&case.module, it.name(&case.module))));
        let chosen = functions.into_iter().rev().find_map(with_input);
        match &mut self.progress {
            Progress::Subject(shrinking) => {
                let Failing { case: best, subject, outcome } = shrinking.best();
                chosen.into_iter().for_each(|(function, input)| set_entry(&mut case, function, input));
                let still_fails = outcome.is_same_failure(&runner.run_alone(&subject, &case, Some(&outcome))?.0);
                shrinking.restart(runner, if still_fails { case } else { best }, Stage::Inputs);
            }
            Progress::Script(_, search) => {
                chosen.into_iter().for_each(|(function, input)| (case.entry, case.input) = (Some(function), input));
                **search = Search::new(case, (), &runner.oracle.limits, SINGLE_CANDIDATES, Stage::Inputs);
            }
        }
        Ok(())
    }

    /// Tries one round of candidates. Returns whether there may be more to try.
    pub fn step(&mut self) -> Result<bool, ReduceError> {
        let had_round = match &mut self.progress {
            Progress::Subject(shrinking) => self.runner.round(slice::from_mut(shrinking), &|_| true)?,
            Progress::Script(script, search) => search.step(|case| script.accepts(&plain_text(&case.module)))?,
        };
        let starts_again = !had_round && std::mem::take(&mut self.lacks_entry);
        starts_again.then(|| self.choose_entry()).transpose()?;
        Ok(had_round || starts_again)
    }

    /// The number of ops in the best program so far.
    pub fn size(&self) -> u64 {
        count_ops(&self.best().module)
    }

    fn reproducer(&self) -> Reproducer<'_> {
        Reproducer { runner: &self.runner, renderer: &*self.renderer, origin: self.origin }
    }

    /// The best program so far, as a file.
    pub fn draft(&self) -> String {
        match &self.progress {
            Progress::Subject(shrinking) => self.reproducer().draft(&shrinking.best()),
            Progress::Script(_, search) => plain_text(&search.best.module),
        }
    }

    /// The best program so far, confirmed and explained. A script gives no verdict, so it only has a [`Self::draft`].
    pub fn finding(&self) -> Result<Option<Finding>, ReduceError> {
        let Progress::Subject(shrinking) = &self.progress else { return Ok(None) };
        Ok(Some(self.reproducer().smallest_confirmed(shrinking)?))
    }

    /// Runs every remaining step, and gives the [finding](Self::finding).
    pub fn finish(mut self) -> Result<Option<Finding>, ReduceError> {
        while self.step()? {}
        self.finding()
    }
}
