//! Recognises the failures that `check --known` names: by findings, or by the output of an earlier `check --json`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use loopcheck_campaign::{Known, Predicate, Reduction};
use loopcheck_driver::flags::shell_line;
use loopcheck_ir::{Diagnostic, Location};
use loopcheck_oracle::{Checked, Oracle, Subject};
use serde::Deserialize;

use super::FunctionResult;
use crate::source::{Source, Text};
use crate::{Context, Error};

/// The version of the objects that `check --json` prints.
pub const JSON_FORMAT: u32 = 1;

/// The fields of an object of `check --json` that name a failure. Its line does not count, since files are edited.
#[derive(Deserialize)]
struct Row {
    #[serde(default)]
    format: u32,
    file: PathBuf,
    function: Option<String>,
    flags: Option<String>,
    verdict: String,
}

#[derive(Default)]
pub struct KnownFailures {
    findings: Known,
    rows: Vec<Row>,
}

fn is_list(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json" || extension == "jsonl")
}

/// One path may be relative to a folder that the other names.
fn is_same_file(first: &Path, second: &Path) -> bool {
    let [first, second] = [first, second].map(|path| path.strip_prefix(".").unwrap_or(path));
    first.ends_with(second) || second.ends_with(first)
}

impl KnownFailures {
    pub fn is_empty(&self) -> bool {
        self.findings.is_empty() && self.rows.is_empty()
    }

    pub(super) fn lists(&self, file: &str, result: &FunctionResult) -> bool {
        let flags = result.flags.as_ref().map(|flags| shell_line(flags.iter().map(String::as_str)));
        let verdict = result.checked.judgement.verdict().name();
        let is_it = |row: &Row| (&row.function, &row.flags, &*row.verdict) == (&result.name, &flags, verdict);
        self.rows.iter().any(|row| is_it(row) && is_same_file(&row.file, Path::new(file)))
    }
}

impl Context {
    /// A path names a finding, a folder of findings, or a `.json` file with the output of `check --json`.
    pub fn known_failures(&self, paths: &[PathBuf]) -> Result<KnownFailures, Error> {
        let (lists, findings): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(|path| is_list(path));
        let mut known = KnownFailures { findings: Known::read(&findings)?, rows: Vec::new() };
        for path in lists {
            let text = Arc::new(Text::new(&path.display().to_string(), self.read_text(&path, None)?));
            let mut rows = serde_json::Deserializer::from_str(&text.text).into_iter::<Row>();
            while let Some(row) = rows.next() {
                let invalid = |line: usize, message: String| {
                    let diagnostic = Diagnostic::error(Location { line: line as u32, column: 1 }, message);
                    Error::Invalid { text: text.clone(), diagnostic: diagnostic.into(), tool: None }
                };
                let row =
                    row.map_err(|it| invalid(it.line(), format!("this is not the output of `check --json`: {it}")))?;
                if row.format > JSON_FORMAT {
                    let line = text.text[..rows.byte_offset()].lines().count();
                    return Err(invalid(line, "this format needs a later version of loopcheck".into()));
                }
                known.rows.push(row);
            }
        }
        Ok(known)
    }

    /// Whether a finding covers the failure `checked`. Unless its rewrite is named, it is reduced as in a campaign.
    pub(super) fn is_among_findings(
        &self,
        known: &KnownFailures,
        (oracle, subject): (&Oracle, &Subject),
        source: &Source,
        checked: &Checked,
    ) -> bool {
        let reduced = || {
            let (entry, predicate) =
                (checked.function.map(|it| it.name(&source.module)), Predicate::Subject(subject.clone()));
            let mut reduction =
                Reduction::new(oracle, self.renderer.clone(), source.as_file(), entry, predicate).ok()?;
            while reduction.step().ok()? {
                (!oracle.jobs.is_cancelled()).then_some(())?;
            }
            reduction.finding().ok()?
        };
        let findings = &known.findings;
        !findings.is_empty() && (findings.names_rewrite_of(checked) || reduced().is_some_and(|it| findings.covers(&it)))
    }
}
