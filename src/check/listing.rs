//! Shows results as they come, and counts them for the last line.

use std::collections::BTreeMap;

use loopcheck_oracle::suite::{Entry, Report};
use loopcheck_oracle::{Class, Verdict};

use super::{is_error, json};
use crate::source::show;
use crate::terminal::{Error, counted, emit, emit_line, paint, printable, say, warn};

/// How many unreached places are named for one function.
const NAMED_PLACES: usize = 6;

#[derive(Default)]
pub struct Listing {
    is_json: bool,
    verdicts: BTreeMap<(Class, Verdict), usize>,
    passed_over: usize,
    errors: usize,
}

/// What there is to say beyond the verdict, a line each.
pub fn remarks(report: &Report) -> Vec<String> {
    let judgement = &report.judgement;
    let mut unreached = judgement.unreached.iter().map(|it| match report.line_of(it.location) {
        Some(line) => format!("{} at line {line}", it.what),
        None => it.what.clone(),
    });
    let mut places: Vec<_> = unreached.by_ref().take(NAMED_PLACES).collect();
    places.extend(Some(unreached.count()).filter(|&rest| rest > 0).map(|rest| format!("and {rest} more")));
    let last_good_pass = report.last_good_pass.clone().filter(|_| judgement.symptom.verdict == Verdict::Unsupported);
    let lines = [
        ("", Some(judgement.symptom.detail.clone())),
        ("input: ", report.input.clone()),
        ("flags: ", report.flags.clone()),
        ("first pass that breaks it: ", report.first_bad_pass.clone()),
        ("agrees up to and including: ", last_good_pass),
        ("never reached: ", Some(places.join(", "))),
        ("help: ", report.help().map(Into::into)),
    ];
    lines
        .into_iter()
        .filter_map(|(label, text)| Some(format!("{label}{}", text.filter(|it| !it.is_empty())?)))
        .collect()
}

impl Listing {
    pub fn new(is_json: bool) -> Self {
        Self { is_json, ..Self::default() }
    }

    /// With `--json`, standard output holds nothing else.
    fn line(&self, text: &str) -> Result<(), Error> {
        if self.is_json {
            say(text);
            return Ok(());
        }
        emit_line(text)
    }

    pub fn show(&mut self, file: &str, entry: &Entry, class: Option<Class>) -> Result<(), Error> {
        self.errors += usize::from(is_error(entry));
        match (entry, class) {
            (Entry::Function(report), Some(class)) => return self.function(file, report, class),
            (Entry::PassedOver { line, reason }, _) => {
                self.passed_over += 1;
                let place = line.map_or(file.into(), |line| format!("{file}:{line}"));
                return self.line(&printable(&format!("{:12} {place}: {reason}", "passed over")));
            }
            (Entry::Diagnostic(text, diagnostic), _) => show(diagnostic, &text.name, &text.text),
            (Entry::Error(message), _) => Error::Message(printable(message)).report(),
            (Entry::Function(_), None) => unreachable!("a verdict has a class"),
        }
        Ok(())
    }

    fn function(&mut self, file: &str, report: &Report, class: Class) -> Result<(), Error> {
        let (judgement, verdict) = (&report.judgement, report.judgement.symptom.verdict);
        *self.verdicts.entry((class, verdict)).or_default() += 1;
        let name = report.function.as_ref().map_or(String::new(), |name| format!(" @{name}"));
        let place = printable(&format!("{file}:{}{name}", report.line));
        for (backend, reason) in &judgement.left_out {
            warn(&format!("{place}: the {backend} backend was left out: {reason}"));
        }
        judgement.warnings.iter().for_each(|warning| warn(&format!("{place}: {warning}")));
        if self.is_json {
            return emit(&format!("{}\n", json::object(file, report)));
        }
        let mut text = format!("{} {place}", paint(class, format!("{verdict:12}")));
        if verdict == Verdict::Agrees {
            let backends: Vec<_> = judgement.backends.iter().map(|backend| backend.name()).collect();
            text += &format!(" ({} on {}", counted(judgement.inputs_defined, "input"), backends.join(", "));
            text += &match judgement.inputs_tried - judgement.inputs_defined {
                0 => ")".into(),
                dropped => format!("; {dropped} more dropped, on which the source did not finish)"),
            };
        }
        let is_worth_saying = |line: &String| class != Class::Clean || !line.starts_with("flags: ");
        remarks(report)
            .into_iter()
            .filter(is_worth_saying)
            .for_each(|line| text += &format!("\n    {}", printable(&line)));
        emit_line(&text)?;
        judgement.in_source.iter().for_each(|diagnostic| show(diagnostic, &report.text.name, &report.text.text));
        Ok(())
    }

    pub fn finish(self) -> Result<(), Error> {
        let functions: usize = self.verdicts.values().sum();
        if functions == 1 && self.passed_over + self.errors == 0 || functions + self.passed_over == 0 {
            return Ok(());
        }
        let counts = self.verdicts.iter().map(|(&(class, verdict), count)| paint(class, format!("{count} {verdict}")));
        let mut parts = vec![match functions {
            0 => paint(Class::Inconclusive, "nothing was checked"),
            _ => format!("{}: {}", counted(functions, "result"), counts.collect::<Vec<_>>().join(", ")),
        }];
        parts.extend((self.passed_over > 0).then(|| format!("{} passed over", self.passed_over)));
        parts.extend((self.errors > 0).then(|| paint(Class::Finding, counted(self.errors, "error"))));
        self.line(&format!("\n{}", parts.join("; ")))
    }
}
