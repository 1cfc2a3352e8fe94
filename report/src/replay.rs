//! The output of `loopcheck replay`.

use std::path::Path;

use loopcheck_api::Error;
use loopcheck_api::campaign::ReplayStatus;
use loopcheck_api::oracle::{Class, Outcome, Verdict};
use serde_json::json;

use crate::Describe;
use crate::terminal::{emit, emit_line, paint, printable};
use crate::words::counted;

/// `was` is the stored verdict. Fields of the JSON are only ever added; `docs/formats.md` lists them.
pub fn show(
    path: &Path,
    was: Option<Verdict>,
    status: ReplayStatus,
    outcome: &Outcome,
    as_json: bool,
) -> Result<(), Error> {
    let (verdict, detail) = (outcome.verdict().name(), outcome.describe());
    if as_json {
        let (file, was) = (path.to_string_lossy(), was.map(Verdict::name));
        let object = json!({ "file": file, "status": status.name(), "was": was, "verdict": verdict, "detail": detail });
        return emit(&format!("{object}\n"));
    }
    let why = if status == ReplayStatus::Inconclusive { format!(": {detail}") } else { String::new() };
    let status = paint(status.class(), format!("{:15}", status.name().replace('-', " ")));
    emit_line(&format!("{status} {}", printable(&format!("{} ({verdict}{why})", path.display()))))
}

/// `findings` counts those that could not be replayed too.
pub fn show_totals(findings: usize, statuses: &[ReplayStatus]) -> Result<(), Error> {
    let count = |class| statuses.iter().filter(|status| status.class() == class).count();
    let [failing, fixed, open] = [Class::Finding, Class::Clean, Class::Inconclusive].map(count);
    emit_line(&format!("{}: {failing} failing, {fixed} fixed, {open} inconclusive", counted(findings, "finding")))
}
