//! A failing program in the form that is stored: one `.mlir` file that upstream's tools alone reproduce.

use std::collections::BTreeMap;

use loopcheck_ir::{Module, PrintOptions, SymbolTable, parse, parse_unverified, print, print_op, verify};
use loopcheck_oracle::{Side, Subject, Symptom, ToolError, Verdict, cause, describe_input};
use serde::{Deserialize, Serialize};

use crate::campaign::Kind;
use crate::explain::{Effect, Explanation, Needs, Picture, explain};
use crate::harness::{self, Printing};
use crate::reduce::{Failing, Trial};
use crate::specimen::{Specimen, is_script, size_of};
use crate::survey;

/// The version of a finding's header and of a campaign's folder. It changes when a reader would misread them.
pub(crate) const FORMAT: u32 = 1;

/// A crash that corrupts memory comes and goes, and a finding must not.
const RUNS_OF_A_CRASH: usize = 3;

const NOTHING: &str = "nothing";

/// How a pass fails, as far as one run shows.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub pass: String,
    #[serde(with = "verdict_name")]
    pub verdict: Verdict,
    pub cause: String,
    pub effect: Option<Effect>,
}

mod verdict_name {
    use loopcheck_oracle::Verdict;
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(verdict: &Verdict, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(verdict.name())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Verdict, D::Error> {
        Verdict::from_name(&String::deserialize(deserializer)?).ok_or_else(|| de::Error::custom("unknown verdict"))
    }
}

impl Failure {
    pub(crate) fn new(pass: String, symptom: &Symptom, effect: Option<Effect>) -> Self {
        Self { pass, verdict: symptom.verdict, cause: one_line(&symptom.cause).trim().into(), effect }
    }

    pub(crate) fn is_misplaced_work(&self) -> bool {
        self.verdict == Verdict::WrongResult || self.verdict == Verdict::NewUb && cause::is_stray_ub(&self.cause)
    }

    /// A crash with no assertion or other message.
    pub(crate) fn is_bare_signal(&self) -> bool {
        self.verdict == Verdict::Crash && !cause::crash_has_message(&self.cause)
    }

    /// Whether the cause alone tells this failure from others, whatever the program.
    pub(crate) fn is_told_by_cause(&self) -> bool {
        !is_miscompile(self.verdict)
    }
}

pub(crate) fn is_miscompile(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::WrongResult | Verdict::NewUb | Verdict::Race | Verdict::Reassociated)
}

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

/// A line break in a tool's message or in a flag would end a comment.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// The fields of the comments at the top of a file.
pub struct Header<'t>(BTreeMap<&'t str, Vec<&'t str>>);

impl<'t> Header<'t> {
    pub fn of(text: &'t str) -> Self {
        let mut fields: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (name, value) in
            text.lines().map_while(|line| line.strip_prefix("// ")).filter_map(|it| it.split_once(": "))
        {
            fields.entry(name).or_default().push(value.trim());
        }
        Self(fields)
    }

    /// Empty if the field is absent.
    pub fn get(&self, name: &str) -> &'t str {
        self.all(name).first().copied().unwrap_or_default()
    }

    pub fn all(&self, name: &str) -> &[&'t str] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn verdict(&self) -> Option<Verdict> {
        Verdict::from_name(self.get("VERDICT").split(' ').next()?).filter(|_| !self.get("RUN").is_empty())
    }

    /// Whether a later release wrote it, in a format that this one would misread.
    pub(crate) fn is_too_new(&self) -> bool {
        self.get("FORMAT").parse().is_ok_and(|format: u32| format > FORMAT)
    }

    pub(crate) fn kind(&self) -> Option<Kind> {
        let effect = Effect::ALL.into_iter().find(|effect| effect.name() == self.get("EFFECT"));
        let (pass, cause) = (self.get("PASS").into(), self.get("CAUSE").into());
        let words = |line: &&str| Needs(line.split_whitespace().filter(|&it| it != NOTHING).map(Into::into).collect());
        let needs = self.all("NEEDS").first().map(words);
        Some(Kind(Failure { pass, verdict: self.verdict()?, cause, effect }, needs))
    }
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

fn header(failing: &Failing, symptom: &Symptom, explanation: &Explanation, needs: Option<&Needs>) -> String {
    let Failing { specimen, origin, .. } = failing;
    let words =
        |needs: &Needs| if needs.0.is_empty() { NOTHING.into() } else { Vec::from_iter(needs.0.clone()).join(" ") };
    let tool = if let Some(Subject::Tool(tool)) = &specimen.subject { tool.version() } else { None };
    let signature = specimen.entry.map(|entry| entry.signature(&specimen.module));
    let mut fields = vec![
        ("RUN", specimen.subject.as_ref().map(Subject::run_line).unwrap_or_default()),
        ("VERDICT", symptom.verdict.to_string()),
        ("DETAIL", symptom.detail.clone()),
    ];
    fields.extend(explanation.lines.iter().map(|line| ("WHY", line.clone())));
    fields.extend([
        ("PASS", specimen.pass_name()),
        ("LABEL", survey::label(specimen).unwrap_or_default().into()),
        ("CAUSE", symptom.cause.clone()),
        ("EFFECT", explanation.effect.map(Effect::name).unwrap_or_default().into()),
        ("NEEDS", needs.map(words).unwrap_or_default()),
        ("FUNCTION", specimen.entry.map(|entry| entry.name(&specimen.module)).unwrap_or_default().into()),
        ("INPUT", signature.map(|it| describe_input(&specimen.input, &it.inputs)).unwrap_or_default()),
        ("TOOL", tool.unwrap_or_default().into()),
        ("FOUND-BY", format!("loopcheck {}, {origin}", env!("CARGO_PKG_VERSION"))),
        ("FORMAT", FORMAT.to_string()),
    ]);
    let line = |(name, value): &(&str, String)| format!("// {name}: {}\n", one_line(value));
    fields.iter().filter(|(_, value)| !value.is_empty()).map(line).collect()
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
