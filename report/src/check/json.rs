//! `check --json`. Fields are only ever added; `docs/formats.md` lists them.

use loopcheck_api::FunctionResult;
use serde_json::{Value, json};

use super::remarks::flags;
use crate::advice::advice;
use crate::{Describe, value};

pub(super) fn object(file: &str, result: &FunctionResult) -> Value {
    let (checked, judgement) = (&result.checked, &result.checked.judgement);
    let or_null = |text: String| Some(text).filter(|text| !text.is_empty());
    let left_out = judgement.left_out.iter().map(|(it, why)| json!({ "backend": it.name(), "reason": why.describe() }));
    let unreached =
        judgement.unreached.iter().map(|it| json!({ "what": it.describe(), "line": result.line_of(it.location) }));
    json!({
        "file": file,
        "line": result.line,
        "function": result.name,
        "flags": flags(result),
        "verdict": judgement.verdict().name(),
        "changed": judgement.changed,
        "detail": or_null(judgement.outcome.describe()),
        "input": or_null(value::input(&checked.input)),
        "lowering_note": super::lowering::note(result),
        "help": advice(&judgement.outcome),
        "first_bad_pass": checked.first_bad_pass.as_ref().map(ToString::to_string),
        "inputs_tried": judgement.inputs_tried,
        "inputs_defined": judgement.inputs_defined,
        "unreached": Value::from_iter(unreached),
        "backends": Value::from_iter(judgement.backends.iter().map(|backend| backend.name())),
        "left_out": Value::from_iter(left_out),
    })
}
