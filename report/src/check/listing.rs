//! Shows results as they come, and counts them for the last line.

use std::collections::BTreeMap;

use loopcheck_api::oracle::{Class, Verdict};
use loopcheck_api::{Entry, Error, FunctionResult};

use super::json;
use super::remarks::{flags, remarks};
use crate::terminal::{emit, emit_line, paint, printable, say, show_diagnostic, warn};
use crate::words::counted;
use crate::{Describe, show_error, stop};

fn how_far(result: &FunctionResult) -> String {
    let state = match result.checked.judgement.inputs_tried {
        0 => "not checked".into(),
        tried => format!("cut short after {}", counted(tried, "input")),
    };
    state + &flags(result).map(|flags| printable(&format!("; flags: {flags}"))).unwrap_or_default()
}

#[derive(Default)]
pub struct Listing {
    is_json: bool,
    verdicts: BTreeMap<(Class, Verdict), usize>,
    passed_over: usize,
    errors: usize,
}

impl Listing {
    pub fn new(is_json: bool) -> Self {
        Self { is_json, ..Self::default() }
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
        match entry {
            Entry::Function(result) => return self.function(file, result),
            Entry::Skipped { line, reason } => {
                self.passed_over += 1;
                let place = line.map_or(file.into(), |line| format!("{file}:{line}"));
                return self.line(&printable(&format!("{:12} {place}: {}", "passed over", reason.describe())));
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
        *self.verdicts.entry((class, verdict)).or_default() += 1;
        let name = result.name.as_ref().map_or(String::new(), |name| format!(" @{name}"));
        let place = printable(&format!("{file}:{}{name}", result.line));
        for (backend, reason) in &judgement.left_out {
            warn(&format!("{place}: the {} backend was left out: {}", backend.name(), reason.describe()));
        }
        judgement.target_warnings.iter().for_each(|it| warn(&format!("{place}: in the target, {}", it.message)));
        if self.is_json {
            return emit(&format!("{}\n", json::object(file, result)));
        }
        let mut text = format!("{} {place}", paint(class, format!("{verdict:12}")));
        if verdict == Verdict::OutOfTime {
            // There may be thousands of these, so each gets one line, and the help comes once at the end.
            return emit_line(&format!("{text} ({})", how_far(result)));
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
