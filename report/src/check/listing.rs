//! Shows results as they come, and counts them for the last line.

use std::collections::BTreeMap;

use loopcheck_api::oracle::{Class, Verdict};
use loopcheck_api::{Entry, Error, FunctionResult, Skip};

use super::blockers::Blockers;
use super::remarks::{flags, remarks};
use super::{gate, github, json};
use crate::terminal::{emit, emit_line, paint, printable, render, say, show_diagnostic, warn};
use crate::words::counted;
use crate::{Describe, show_error, stop};

const PASSED_OVER: &str = "passed over";

fn how_far(result: &FunctionResult) -> String {
    let state = match result.checked.judgement.inputs_tried {
        0 => "not checked".into(),
        tried => format!("cut short after {}", counted(tried, "input")),
    };
    state + &flags(result).map(|flags| printable(&format!("; flags: {flags}"))).unwrap_or_default()
}

fn skipped(file: &str, line: Option<usize>, reason: &Skip) -> String {
    let place = line.map_or(file.into(), |line| format!("{file}:{line}"));
    printable(&format!("{place}: {}", reason.describe()))
}

fn place(file: &str, result: &FunctionResult) -> String {
    let name = result.name.as_ref().map_or(String::new(), |name| format!(" @{name}"));
    printable(&format!("{file}:{}{name}", result.line))
}

fn function_warnings(file: &str, result: &FunctionResult) -> Vec<String> {
    let (judgement, place) = (&result.checked.judgement, place(file, result));
    let left_out = judgement.left_out.iter();
    let left_out =
        left_out.map(|(it, why)| format!("{place}: the {} backend was left out: {}", it.name(), why.describe()));
    left_out
        .chain(judgement.target_warnings.iter().map(|it| format!("{place}: in the target, {}", it.message)))
        .collect()
}

/// What a listing says of `entry` apart from a result or an error, for a front end that prints none.
pub fn warnings(file: &str, entry: &Entry) -> Vec<String> {
    match entry {
        Entry::Function(result) => function_warnings(file, result),
        Entry::Skipped { line, reason } => vec![format!("{PASSED_OVER} {}", skipped(file, *line, reason))],
        Entry::Warning(text, diagnostic) => vec![render(diagnostic, text, false)],
        Entry::Error(_) => Vec::new(),
    }
}

#[derive(Default)]
pub struct Listing {
    is_json: bool,
    verdicts: BTreeMap<(Class, Verdict), usize>,
    /// With annotations for GitHub, whether results without a judgement are allowed.
    annotates: Option<bool>,
    /// The results that do not fail the run, by the kind of their excuse. They are not among `verdicts`.
    excused: BTreeMap<&'static str, usize>,
    blockers: Blockers,
    passed_over: usize,
    errors: usize,
}

impl Listing {
    pub fn new(is_json: bool) -> Self {
        Self { is_json, ..Self::default() }
    }

    /// Also prints an annotation for GitHub Actions with each result that is not clean.
    pub fn annotate(&mut self, allows_inconclusive: bool) {
        self.annotates = Some(allows_inconclusive);
    }

    /// Writes a line of text. With `--json` it goes to standard error, so that standard output holds only JSON.
    fn line(&self, text: &str) -> Result<(), Error> {
        if self.is_json {
            say(text);
            return Ok(());
        }
        emit_line(text)
    }

    pub fn show(&mut self, file: &str, entry: &Entry) -> Result<(), Error> {
        if let Some(annotation) = self.annotates.and_then(|allows| github::annotation(file, entry, allows)) {
            self.line(&annotation)?;
        }
        match entry {
            Entry::Function(result) => return self.function(file, result),
            Entry::Skipped { line, reason } => {
                self.passed_over += 1;
                return self.line(&format!("{PASSED_OVER:12} {}", skipped(file, *line, reason)));
            }
            Entry::Warning(text, diagnostic) => show_diagnostic(diagnostic, text),
            Entry::Error(error) => {
                self.errors += 1;
                show_error(error);
            }
        }
        Ok(())
    }

    fn function(&mut self, file: &str, result: &FunctionResult) -> Result<(), Error> {
        let (judgement, class) = (&result.checked.judgement, result.class);
        let verdict = judgement.verdict();
        match &result.excuse {
            Some(excuse) => *self.excused.entry(gate::kind(excuse)).or_default() += 1,
            None => *self.verdicts.entry((class, verdict)).or_default() += 1,
        }
        self.blockers.add(result);
        let place = place(file, result);
        function_warnings(file, result).iter().for_each(|warning| warn(warning));
        if self.is_json {
            return emit(&format!("{}\n", json::object(file, result)));
        }
        if let Some(excuse) = &result.excuse {
            let flags = flags(result).map(|flags| printable(&format!("; flags: {flags}"))).unwrap_or_default();
            return emit_line(&format!("{verdict:12} {place} ({}{flags})", printable(&excuse.describe())));
        }
        let mut text = format!("{} {place}", paint(class, format!("{verdict:12}")));
        if verdict == Verdict::OutOfTime {
            // There may be thousands of these, so each gets one line, and the help comes once at the end.
            return emit_line(&format!("{text} ({})", how_far(result)));
        }
        if verdict == Verdict::Unknown {
            text += &format!(" (no fault on {})", counted(judgement.inputs_defined, "input"));
        }
        if verdict == Verdict::Agrees {
            let backends: Vec<_> = judgement.backends.iter().map(|backend| backend.name()).collect();
            text += &format!(" ({} on {}", counted(judgement.inputs_defined, "input"), backends.join(", "));
            text += &match judgement.inputs_tried - judgement.inputs_defined {
                0 => ")".into(),
                dropped => format!("; {dropped} more dropped, on which the source did not finish)"),
            };
        }
        remarks(result, class != Class::Clean).iter().for_each(|line| text += &format!("\n    {}", printable(line)));
        emit_line(&text)?;
        if let Some(stop) = judgement.outcome.source_stop().filter(|_| !result.checked.is_lowered) {
            show_diagnostic(&stop::diagnostic(stop), &result.text);
        }
        Ok(())
    }

    pub fn finish(self) -> Result<(), Error> {
        if self.verdicts.keys().any(|&(_, verdict)| verdict == Verdict::OutOfTime) {
            warn("--time ended before all was checked; raise it to get the missing verdicts");
        }
        let functions = self.verdicts.values().sum::<usize>() + self.excused.values().sum::<usize>();
        self.blockers.text(functions > 1).map_or(Ok(()), |text| self.line(&text))?;
        if functions == 1 && self.passed_over + self.errors == 0 || functions + self.passed_over == 0 {
            return Ok(());
        }
        let counts = self.verdicts.iter().map(|(&(class, verdict), count)| paint(class, format!("{count} {verdict}")));
        let counts =
            counts.chain(self.excused.iter().map(|(kind, &count)| format!("{} {kind}", counted(count, "failure"))));
        let mut parts = vec![match functions {
            0 => paint(Class::Inconclusive, "nothing was checked"),
            _ => format!("{}: {}", counted(functions, "result"), counts.collect::<Vec<_>>().join(", ")),
        }];
        parts.extend((self.passed_over > 0).then(|| format!("{} passed over", self.passed_over)));
        parts.extend((self.errors > 0).then(|| paint(Class::Finding, counted(self.errors, "error"))));
        self.line(&format!("\n{}", parts.join("; ")))
    }
}
