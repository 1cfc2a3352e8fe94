//! Reduces one program of the user's.

use std::path::Path;
use std::slice;
use std::time::Duration;

use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Module, print};
use loopcheck_oracle::{CheckError, Checked, Class, Input, Oracle, SourceFile, Subject, Symptom, ToolError, Verdict};

use super::edits::Stage;
use super::search::Search;
use super::trial::{Packing, Test, Trial, Wanted, by_script};
use super::{Failing, passes};
use crate::finding::{self, Finding};
use crate::specimen::{Specimen, rename_symbols, size_of};

/// What tells whether a program fails.
pub enum Predicate<'a> {
    Subject(Subject),
    /// A transform in this process. The oracle judges what it makes.
    Transform(&'a dyn Fn(&mut Module)),
    /// A program that gets the name of a file and exits with 0 if that fails, and the time that it may take.
    Script(&'a Path, Duration),
}

#[derive(Debug, thiserror::Error)]
pub enum ReduceError {
    #[error("there is nothing to reduce: the verdict is `{}`{}{}", .0.verdict, if .0.detail.is_empty() { "" } else { ": " }, .0.detail)]
    NoFailure(Symptom),
    #[error("the script must exit with 0 for a file that fails, but it does not for this one as loopcheck prints it")]
    ScriptRefuses,
    #[error("the script exits with 0 even for an empty module, so it tells nothing")]
    ScriptAcceptsAnything,
    #[error(transparent)]
    Check(#[from] CheckError),
    #[error(transparent)]
    Tool(#[from] ToolError),
}

/// A reduction under way. Call [`Self::step`] for as long as it gives `true` or until there is no more time.
pub struct Reduction<'a> {
    trial: Trial<'a>,
    search: Search,
    /// A failure of the passes themselves shows no function, so other symbols go first and then one is chosen.
    lacks_entry: bool,
}

const ORIGIN: &str = "reduce";

/// Makes `entry` the specimen's, and frees the name `main` for the function that will feed it.
fn enter(specimen: &mut Specimen, entry: Func, input: Input) {
    let module = &mut specimen.module;
    module.remove_attr(entry.0, "sym_visibility");
    let free = finding::unused_symbol(module, "original_main");
    rename_symbols(module, |name| (name == "main").then(|| free.clone()));
    (specimen.entry, specimen.input) = (Some(entry), input);
}

impl<'a> Reduction<'a> {
    /// Finds the failure in `source`, as `check` would.
    pub fn new(
        oracle: &'a Oracle,
        source: SourceFile,
        entry: Option<&str>,
        predicate: Predicate<'a>,
    ) -> Result<Self, ReduceError> {
        let mut specimen = Specimen::of(source.module);
        let check = |entry: Option<&str>| match &predicate {
            Predicate::Subject(subject) => oracle.check(source, subject, entry),
            Predicate::Transform(transform) => match loopcheck_oracle::transform_in_process(source.module, transform) {
                Ok(target) => oracle.check_pair(source.module, &target, entry),
                Err(symptom) => Ok(vec![Checked { function: None, judgement: symptom.into(), input: None }]),
            },
            Predicate::Script(..) => unreachable!("a script has no verdicts"),
        };
        let test = match predicate {
            Predicate::Script(script, timeout) => return Self::by_script(oracle, specimen, entry, script, timeout),
            Predicate::Subject(_) => Test::Subject,
            Predicate::Transform(transform) => Test::Transform(transform),
        };
        let gravest = |all: Vec<Checked>| {
            all.into_iter().rev().max_by_key(|it| (oracle.class(it.judgement.symptom.verdict), it.judgement.changed))
        };
        let mut found = gravest(check(entry)?).expect("a check gives a result");
        if oracle.class(found.judgement.symptom.verdict) != Class::Finding {
            return Err(ReduceError::NoFailure(found.judgement.symptom));
        }
        // The code with which `@main` feeds and prints would stay in the result, so a callee is the better entry.
        let name = |function: Func| function.name(source.module);
        if entry.is_none() && found.judgement.input.is_some() && found.function.map(name) == Some("main") {
            for callee in source.module.defined_functions().into_iter().map(name).filter(|&name| name != "main").take(4)
            {
                let is_alike = |it: &Checked| found.judgement.symptom.is_shown_by(&it.judgement.symptom);
                if let Some(inner) = gravest(check(Some(callee))?).filter(is_alike) {
                    found = inner;
                    break;
                }
            }
        }
        if let (Some(function), Some(input)) = (found.function, found.judgement.input) {
            enter(&mut specimen, function, input);
        }
        if let Predicate::Subject(subject) = predicate {
            specimen.subject = Some(subject);
        }
        Self::start(Trial::new(oracle, test), specimen, found.judgement.symptom)
    }

    /// Starts from a function and an input on which `transform` is known to fail.
    pub fn of_input(
        oracle: &'a Oracle,
        module: &Module,
        entry: Func,
        input: Input,
        transform: &'a dyn Fn(&mut Module),
    ) -> Result<Self, ReduceError> {
        let mut specimen = Specimen::of(module);
        enter(&mut specimen, entry, input);
        let trial = Trial::new(oracle, Test::Transform(transform));
        let (symptom, _) = trial.alone(&specimen, None)?;
        if trial.is_failure(&symptom) {
            Self::start(trial, specimen, symptom)
        } else {
            Err(ReduceError::NoFailure(symptom))
        }
    }

    /// Starts from a module for which `fails` holds. Nothing in it is run.
    pub(crate) fn of_module(oracle: &'a Oracle, module: &Module, fails: &'a dyn Fn(&Module) -> bool) -> Self {
        let specimen = Specimen::of(module);
        let wanted = Wanted { symptom: by_script(true), keeps_dependences: false, stray_deaths: 0.into() };
        let trial = Trial::new(oracle, Test::Property(fails));
        Self { search: trial.search(specimen, wanted, Stage::Inputs), trial, lacks_entry: false }
    }

    fn start(mut trial: Trial<'a>, specimen: Specimen, symptom: Symptom) -> Result<Self, ReduceError> {
        trial.packing = Packing::Alone;
        let (specimen, symptom) = passes::cut(&trial, &specimen)?.unwrap_or((specimen, symptom));
        let wanted = trial.wanted(&specimen, symptom)?;
        // A tool may care for names, or fail only on reading its own output.
        for packing in [Packing::OneModule, Packing::Chunks, Packing::Alone] {
            trial.packing = packing;
            let twice = [(&specimen, &wanted); 2];
            if trial.batching(&specimen).is_none() || matches!(trial.ask(&twice)?[..], [Some(_), ..]) {
                break;
            }
        }
        let lacks_entry = specimen.entry.is_none();
        let search = trial.search(specimen, wanted, if lacks_entry { Stage::Symbols } else { Stage::Inputs });
        Ok(Self { trial, search, lacks_entry })
    }

    fn by_script(
        oracle: &'a Oracle,
        mut specimen: Specimen,
        entry: Option<&str>,
        script: &'a Path,
        timeout: Duration,
    ) -> Result<Self, ReduceError> {
        if !Trial::script_accepts(script, timeout, &specimen.text())? {
            return Err(ReduceError::ScriptRefuses);
        } else if Trial::script_accepts(script, timeout, &print(&Module::new(), &Default::default()))? {
            return Err(ReduceError::ScriptAcceptsAnything);
        }
        let name = entry.map(|name| name.trim_start_matches('@'));
        let function = specimen
            .module
            .defined_functions()
            .into_iter()
            .find(|it| it.name(&specimen.module) == name.unwrap_or("main"));
        if let (Some(name), None) = (name, function) {
            return Err(CheckError::NoEntry(name.into()).into());
        }
        if let Some((function, input)) = function.and_then(|it| Some((it, oracle.defined_input(&specimen.module, it)?)))
        {
            (specimen.entry, specimen.input) = (Some(function), input);
        }
        Self::start(Trial::new(oracle, Test::Script(script, timeout)), specimen, by_script(true))
    }

    /// Chooses a function that runs, so that the rest of the search keeps it defined.
    fn choose_entry(&mut self) -> Result<(), ToolError> {
        let (trial, Search { best, wanted, .. }) = (&self.trial, &self.search);
        let mut specimen = best.clone();
        let with_input = |function| Some((function, trial.oracle.defined_input(&best.module, function)?));
        // Callers usually stand after their callees.
        match (best.module.defined_functions().into_iter().rev().find_map(with_input), trial.test) {
            (Some((function, input)), Test::Script(..)) => (specimen.entry, specimen.input) = (Some(function), input),
            (Some((function, input)), _) => enter(&mut specimen, function, input),
            (None, _) => {}
        }
        let still_fails = wanted.symptom.is_shown_by(&trial.alone(&specimen, Some(&wanted.symptom))?.0);
        let search = trial.search(if still_fails { specimen } else { best.clone() }, wanted.clone(), Stage::Inputs);
        (self.search, self.lacks_entry) = (search, false);
        Ok(())
    }

    /// Tries one round of candidates. Returns whether there may be more to try.
    pub fn step(&mut self) -> Result<bool, ReduceError> {
        let goes_on = self.trial.round(slice::from_mut(&mut self.search), &|_| true)?;
        let starts_again = !goes_on && self.lacks_entry;
        starts_again.then(|| self.choose_entry()).transpose()?;
        Ok(goes_on || starts_again)
    }

    /// The ops in the best program so far.
    pub fn size(&self) -> u64 {
        size_of(&self.search.best.module)
    }

    /// `None` if a script judges.
    fn verdict(&self) -> Option<Verdict> {
        matches!(self.trial.test, Test::Subject | Test::Transform(_)).then_some(self.search.wanted.symptom.verdict)
    }

    /// The best program so far, as a file.
    pub fn draft(&self) -> String {
        let Search { best, wanted: Wanted { symptom, .. }, .. } = &self.search;
        match self.verdict() {
            Some(_) => {
                finding::draft(&Failing { specimen: best.clone(), symptom: symptom.clone(), origin: ORIGIN.into() })
            }
            None => best.text(),
        }
    }

    /// The best program, confirmed and explained. For a script there is only [`Self::draft`].
    pub fn finish(self) -> Result<Option<Finding>, ReduceError> {
        Ok(self.verdict().map(|_| self.trial.conclude(self.search, ORIGIN)).transpose()?)
    }
}
