//! A failing program in the form that is stored: one `.mlir` file that upstream's tools alone reproduce.

mod failure;
mod header;

use loopcheck_ir::{Module, PrintOptions, SymbolTable, parse, parse_unverified, print, print_op, verify};
use loopcheck_oracle::{Side, Subject, Symptom, ToolError, Verdict};
use serde::{Deserialize, Serialize};

pub use self::failure::Failure;
pub(crate) use self::failure::is_miscompile;
pub(crate) use self::header::FORMAT;
pub use self::header::Header;
use self::header::header;
use crate::explain::{Effect, Explanation, Needs, Picture, explain};
use crate::harness::{self, Printing};
use crate::reduce::{Failing, Trial};
use crate::specimen::{Specimen, is_script, size_of};

/// A crash that corrupts memory comes and goes, and a finding must not.
const RUNS_OF_A_CRASH: usize = 3;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub failure: Failure,
    /// `None` if the program was not reduced.
    pub(crate) needs: Option<Needs>,
    /// The whole file.
    pub text: String,
    /// Whether this very text, given to the subject alone, fails in the finding's way.
    pub is_confirmed: bool,
    /// In the failing function and its callees.
    pub ops: u64,
    /// The two sides, without `@main`. There is no target if the passes gave none.
    pub source: String,
    pub target: Option<String>,
    pub picture: Option<Picture>,
}

/// `name`, or that with a number, such that the module has no symbol of that name.
pub(crate) fn unused_symbol(module: &Module, name: &str) -> String {
    let symbols = SymbolTable::new(module);
    let mut names = std::iter::once(name.to_owned()).chain((1u64..).map(|number| format!("{name}_{number}")));
    names.find(|name| symbols.get(module.root(), name).is_none()).expect("there is no last number")
}

/// The specimen with a `@main` that feeds it, as the entry.
fn with_main(specimen: &Specimen, printing: Printing) -> Option<Specimen> {
    let mut module = specimen.module.clone();
    let main = harness::add_main(&mut module, [(specimen.entry?, &specimen.input)].into_iter(), printing).ok()?;
    verify(&module).ok()?;
    Some(Specimen { module, entry: Some(main), input: Vec::new(), subject: specimen.subject.clone() })
}

/// A switch that the reducer could not drop selects other code in the pass, so it is a need like any other.
fn needs(specimen: &Specimen) -> Needs {
    let mut needs = Needs::of(&specimen.module);
    let options = specimen.subject.iter().flat_map(Subject::steps).flat_map(|step| step.options);
    let switches = options.map(|option| option.trim_end_matches("=true").to_owned()).filter(|it| !it.contains('='));
    needs.0.extend(switches.map(|switch| format!("{{{switch}}}")));
    needs
}

/// A finding's file, neither confirmed nor explained.
pub(crate) fn draft(failing: &Failing) -> String {
    let Failing { specimen, symptom, .. } = failing;
    let program = with_main(specimen, Printing::Loops).as_ref().unwrap_or(specimen).text();
    format!("{}\n{program}", header(failing, symptom, &Explanation::default(), None))
}

/// The module as it is shown, and parsed from that, so that reports call values as the text does.
fn shown(
    module: &Module,
    options: &PrintOptions,
    is_shown: impl Fn(loopcheck_ir::OpId) -> bool,
) -> (String, Option<Module>) {
    let text = module.ops(module.top()).filter(|&op| is_shown(op)).map(|op| print_op(module, op, options)).collect();
    (text, parse(&print(module, options)).ok())
}

impl Trial<'_> {
    /// Whether `file` fails as `symptom` says, and its target.
    fn confirm(&self, file: &Specimen, symptom: &Symptom) -> Result<(bool, Option<Module>), ToolError> {
        let text = file.text();
        let (again, target) = self.alone(file, Some(symptom))?;
        let runs = || file.run(&self.oracle.limits).is_none_or(|run| run.stop.is_none());
        let mut is_confirmed = symptom.is_shown_by(&again) && parse_unverified(&text, None).is_ok() && runs();
        if let (Some(Subject::Tool(tool)), Verdict::Crash | Verdict::InvalidIr) = (&file.subject, symptom.verdict) {
            for _ in 0..if symptom.verdict == Verdict::Crash { RUNS_OF_A_CRASH } else { 1 } {
                is_confirmed = is_confirmed && tool.fails_as_typed(&text)?;
            }
        }
        Ok((is_confirmed, target))
    }
}

impl Finding {
    /// Writes the file, checks that it fails by itself, and explains the failure.
    pub(crate) fn new(trial: &Trial, failing: &Failing, is_reduced: bool) -> Result<Self, ToolError> {
        let Failing { specimen, symptom, .. } = failing;
        let mut file = with_main(specimen, Printing::Loops).unwrap_or_else(|| specimen.clone());
        let (mut is_confirmed, mut target) = trial.confirm(&file, symptom)?;
        // The pass may trip over the loops that print, and they print poison too.
        let run = (!is_confirmed && symptom.verdict != Verdict::Timeout).then(|| specimen.run(&trial.oracle.limits));
        if let Some(plain) = run.flatten().and_then(|run| with_main(specimen, Printing::DefinedCells(&run)))
            && let (true, other) = trial.confirm(&plain, symptom)?
        {
            (file, is_confirmed, target) = (plain, true, other);
        }

        let options = specimen.print_options();
        let (source, parsed) = shown(&specimen.module, &options, |_| true);
        let entry = |parsed: &Module| specimen.entry.and_then(|entry| parsed.function(entry.name(&specimen.module)));
        let named =
            parsed.map_or(specimen.clone(), |it| Specimen { entry: entry(&it), module: it, ..specimen.clone() });
        let is_harness = |name: &str| {
            let has = |module: &Module| SymbolTable::new(module).get(module.root(), name).is_some();
            has(&file.module) && !has(&specimen.module)
        };
        let (target, parsed) = target
            .map(|it| shown(&it, &options, |op| !is_script(&it, op) && !it.symbol_name(op).is_some_and(is_harness)))
            .unzip();
        let (mut symptom, mut explanation) = (symptom.clone(), Explanation::default());
        if let Some(target) = parsed.flatten().filter(|_| is_miscompile(symptom.verdict)) {
            let again = trial.judge(&named, &Side::new(&target), Some(&symptom));
            symptom = if symptom.is_shown_by(&again) { again } else { symptom };
            explanation = explain(&named, &target, &trial.oracle.limits);
        }
        let needs = is_reduced.then(|| needs(specimen));
        Ok(Self {
            failure: Failure::new(specimen.pass_name(), &symptom, explanation.effect),
            text: format!("{}\n{}", header(failing, &symptom, &explanation, needs.as_ref()), file.text()),
            needs,
            is_confirmed,
            ops: size_of(&specimen.module),
            source,
            target,
            picture: explanation.picture,
        })
    }

    /// In a few words, what tells it from other findings with its pass and verdict.
    pub fn cause(&self) -> String {
        let needs = self.needs.as_ref().filter(|_| !self.failure.is_told_by_cause()).map(Needs::essence);
        let needs = needs.filter(|needs| !needs.is_empty()).map(|needs| format!("needs {needs}")).unwrap_or_default();
        let parts = [self.failure.cause.as_str(), self.failure.effect.map_or("", Effect::name), &needs];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
    }

    pub fn header(&self) -> Header<'_> {
        Header::of(&self.text)
    }
}
