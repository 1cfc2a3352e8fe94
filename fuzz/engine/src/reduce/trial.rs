//! Puts programs through what is being tested, and says how they fail.

use std::cell::Cell;
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{fs, slice};

use loopcheck_ir::Module;
use loopcheck_oracle::{
    Class, Inputs, Oracle, Side, Subject, Symptom, Tool, ToolError, Verdict, run_limited, transform_in_process,
};

use crate::explain::{Effect, explain};
use crate::finding::is_miscompile;
use crate::specimen::{Specimen, bare_text, extract, rename_symbols};
use crate::survey;

/// A candidate is small, so a tool that takes longer on it is taken to hang. The result is confirmed under the full
/// limit.
const HANGING: Duration = Duration::from_secs(2);

/// What a program goes through.
#[derive(Clone, Copy)]
pub(crate) enum Test<'a> {
    /// The specimen's own.
    Subject,
    Transform(&'a dyn Fn(&mut Module)),
    /// Whether a module fails.
    Property(&'a dyn Fn(&Module) -> bool),
    /// It gets the name of a file, and exits with 0 if that fails. It may take this long.
    Script(&'a Path, Duration),
}

/// How candidates go to a tool, the fastest way first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Packing {
    OneModule,
    Chunks,
    Alone,
}

pub(crate) struct Trial<'a> {
    pub oracle: &'a Oracle,
    /// The same without witnesses, which only slow down the search for any other failure than theirs.
    reference: Oracle,
    pub test: Test<'a>,
    pub packing: Packing,
}

/// The failure that candidates must show.
#[derive(Clone)]
pub(super) struct Wanted {
    pub symptom: Symptom,
    /// The pass trusts its caller, and the original gave it no dependence to reverse. A candidate that does would
    /// blame the pass for the reducer's doing.
    pub keeps_dependences: bool,
    /// The candidates that killed the tool in another way, each at the cost of a process.
    pub stray_deaths: Cell<usize>,
}

pub(super) type Question<'a> = (&'a Specimen, &'a Wanted);

/// Whether a failure of this kind costs a tool a process, so that candidates are tried only until one fails.
pub(crate) fn is_fatal(symptom: &Symptom) -> bool {
    matches!(symptom.verdict, Verdict::Crash | Verdict::Timeout)
}

/// What a script or a property says of a program.
pub(super) fn by_script(fails: bool) -> Symptom {
    Symptom::new(if fails { Verdict::WrongResult } else { Verdict::Agrees }, "", "")
}

impl<'a> Trial<'a> {
    pub fn new(oracle: &'a Oracle, test: Test<'a>) -> Self {
        let reference =
            Oracle { limits: oracle.limits.clone(), strict_float: oracle.strict_float, ..Oracle::default() };
        Self { oracle, reference, test, packing: Packing::OneModule }
    }

    pub fn is_failure(&self, symptom: &Symptom) -> bool {
        self.oracle.class(symptom.verdict) == Class::Finding
    }

    pub fn judge(&self, specimen: &Specimen, target: &Side, wanted: Option<&Symptom>) -> Symptom {
        let needs_witness = wanted.is_none_or(|wanted| wanted.verdict == Verdict::BackendMismatch);
        let oracle = if needs_witness { self.oracle } else { &self.reference };
        let Some(entry) = specimen.entry else { return Symptom::new(Verdict::Unsupported, "", "nothing runs") };
        let inputs = Inputs::Given(slice::from_ref(&specimen.input), None);
        oracle.judge(&Side::new(&specimen.module), target, entry, inputs).symptom
    }

    pub fn script_accepts(script: &Path, timeout: Duration, text: &str) -> Result<bool, ToolError> {
        let run = || {
            let folder = tempfile::tempdir()?;
            let file = folder.path().join("candidate.mlir");
            fs::write(&file, text)?;
            run_limited(Command::new(script).arg(file), timeout)
        };
        let cannot_start = |reason| ToolError::Start { tool: script.display().to_string(), reason };
        run().map(|code| code == Some(0)).map_err(|error| cannot_start(error.to_string()))
    }

    /// The target, from a run of its own. `text` is the specimen's.
    pub fn transform(&self, specimen: &Specimen, text: &str) -> Result<Result<Module, Symptom>, ToolError> {
        let module = &specimen.module;
        Ok(match (self.test, &specimen.subject) {
            (Test::Script(script, timeout), _) => Err(by_script(Self::script_accepts(script, timeout, text)?)),
            (Test::Property(fails), _) => Err(by_script(fails(module))),
            (Test::Transform(transform), _) => transform_in_process(module, transform),
            (_, Some(Subject::BuiltIn(pipeline))) => transform_in_process(module, |module| drop(pipeline.run(module))),
            (_, Some(Subject::Tool(tool))) if self.packing == Packing::Alone => tool.transform(text)?,
            (_, Some(Subject::Tool(tool))) => {
                let mut result = None;
                tool.transform_each(&[text.into()], &|| true, &mut |_, it| {
                    result = Some(it.cloned().map_err(Symptom::clone));
                })?;
                result.expect("a wanted program is delivered")
            }
            (_, None) => Ok(module.clone()),
        })
    }

    /// What becomes of one specimen, and its target if there is one.
    pub fn alone(&self, specimen: &Specimen, wanted: Option<&Symptom>) -> Result<(Symptom, Option<Module>), ToolError> {
        let needs_text = matches!((self.test, &specimen.subject), (Test::Script(..), _) | (_, Some(Subject::Tool(_))));
        Ok(match self.transform(specimen, &if needs_text { specimen.text() } else { String::new() })? {
            Ok(target) => (self.judge(specimen, &Side::new(&target), wanted), Some(target)),
            Err(symptom) => (symptom, None),
        })
    }

    /// The tool that takes the specimen in a batch with others, if one does.
    pub fn batching<'s>(&self, specimen: &'s Specimen) -> Option<&'s Tool> {
        match &specimen.subject {
            Some(Subject::Tool(tool)) if self.packing != Packing::Alone => Some(tool),
            _ => None,
        }
    }

    fn reverses_dependence(&self, specimen: &Specimen, target: Option<&Module>) -> bool {
        let own = target.zip(specimen.entry).map(|(target, entry)| extract(target, entry.name(&specimen.module)));
        own.is_some_and(|own| explain(specimen, &own, &self.oracle.limits).effect == Some(Effect::ReversedDependence))
    }

    pub(super) fn wanted(&self, specimen: &Specimen, symptom: Symptom) -> Result<Wanted, ToolError> {
        let keeps_dependences = is_miscompile(symptom.verdict)
            && survey::trusts_caller(specimen)
            && !self.reverses_dependence(specimen, self.alone(specimen, Some(&symptom))?.1.as_ref());
        Ok(Wanted { symptom, keeps_dependences, stray_deaths: Cell::new(0) })
    }

    fn answer(&self, (specimen, wanted): Question, symptom: Symptom, target: Option<&Module>) -> Option<Symptom> {
        let has_slipped = || wanted.keeps_dependences && self.reverses_dependence(specimen, target);
        let is_shown = wanted.symptom.is_shown_by(&symptom);
        wanted.stray_deaths.update(|count| count + usize::from(!is_shown && is_fatal(&symptom)));
        (is_shown && !has_slipped()).then_some(symptom)
    }

    /// The answers to the first of `questions`: how each fails, if it does so as it should. All have one subject.
    pub(super) fn ask(&self, questions: &[Question]) -> Result<Vec<Option<Symptom>>, ToolError> {
        let mut answers = Vec::new();
        let Some(tool) = questions.first().and_then(|(specimen, _)| self.batching(specimen)) else {
            for &(specimen, wanted) in questions {
                let (symptom, target) = self.alone(specimen, Some(&wanted.symptom))?;
                answers.push(self.answer((specimen, wanted), symptom, target.as_ref()));
                if answers[answers.len() - 1].is_some() {
                    break;
                }
            }
            return Ok(answers);
        };
        let needs_run = |wanted: &Symptom| !is_fatal(wanted) && wanted.verdict != Verdict::InvalidIr;
        let is_one_module = self.packing == Packing::OneModule
            && questions.iter().all(|(specimen, wanted)| specimen.is_plain() && needs_run(&wanted.symptom));
        let rename = |(position, (specimen, _)): (usize, &Question)| {
            let mut renamed = (*specimen).clone();
            rename_symbols(&mut renamed.module, |name| is_one_module.then(|| format!("{name}_{position}")));
            renamed
        };
        let specimens: Vec<_> = questions.iter().enumerate().map(rename).collect();
        let text = |it: &Specimen| if is_one_module { bare_text(&it.module, &tool.print_options()) } else { it.text() };
        let texts: Vec<_> = specimens.iter().map(text).collect();
        let deliver = &mut |positions: std::ops::Range<usize>, result: Result<&Module, &Symptom>| {
            let target = result.map(Side::new);
            for (specimen, (_, wanted)) in specimens[positions.clone()].iter().zip(&questions[positions]) {
                let symptom = match &target {
                    Ok(target) => self.judge(specimen, target, Some(&wanted.symptom)),
                    Err(symptom) => (*symptom).clone(),
                };
                answers.push(self.answer((specimen, wanted), symptom, result.ok()));
            }
        };
        let wanted = &questions[0].1.symptom;
        let (may_go_on, stops_early) = (Cell::new(true), is_fatal(wanted));
        let is_wanted = &|| may_go_on.replace(!stops_early);
        match wanted.verdict {
            _ if is_one_module => tool.for_targets_only().transform_all(&texts, is_wanted, deliver)?,
            _ if questions.iter().all(|(_, wanted)| needs_run(&wanted.symptom)) => {
                tool.for_targets_only().transform_each(&texts, is_wanted, deliver)?
            }
            Verdict::Timeout => tool.hurried(HANGING).transform_each(&texts, is_wanted, deliver)?,
            _ => tool.transform_each(&texts, is_wanted, deliver)?,
        }
        Ok(answers)
    }
}
