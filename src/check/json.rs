//! `check --json`. Fields are only ever added; `docs/formats.md` lists them.

use loopcheck_oracle::suite::Report;
use serde_json::{Value, json};

pub fn object(file: &str, report: &Report) -> Value {
    let judgement = &report.judgement;
    let left_out = judgement.left_out.iter().map(|(it, why)| json!({ "backend": it.name(), "reason": why }));
    let unreached =
        judgement.unreached.iter().map(|it| json!({ "what": it.what, "line": report.line_of(it.location) }));
    json!({
        "file": file,
        "line": report.line,
        "function": report.function,
        "flags": report.flags,
        "verdict": judgement.symptom.verdict.name(),
        "changed": judgement.changed,
        "detail": Some(&judgement.symptom.detail).filter(|detail| !detail.is_empty()),
        "input": report.input,
        "help": report.help(),
        "first_bad_pass": report.first_bad_pass,
        "inputs_tried": judgement.inputs_tried,
        "inputs_defined": judgement.inputs_defined,
        "unreached": Value::from_iter(unreached),
        "backends": Value::from_iter(judgement.backends.iter().map(|backend| backend.name())),
        "left_out": Value::from_iter(left_out),
    })
}
