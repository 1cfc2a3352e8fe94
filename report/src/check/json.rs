//! `check --json`. Fields are only ever added; `docs/formats.md` lists them.

use loopcheck_api::FunctionResult;
use serde_json::{Value, json};

use super::remarks::{flags, in_target};
use crate::advice::advice;
use crate::{Describe, value};

pub(super) fn object(file: &str, result: &FunctionResult) -> Value {
    let (checked, judgement) = (&result.checked, &result.checked.judgement);
    let or_null = |text: String| Some(text).filter(|text| !text.is_empty());
    let left_out = judgement.left_out.iter().map(|(it, why)| json!({ "backend": it.name(), "reason": why.describe() }));
    let unreached =
        judgement.unreached.iter().map(|it| json!({ "what": it.describe(), "line": result.line_of(it.location) }));
    let unreached_in_target =
        judgement.unreached_in_target.iter().map(|it| json!({ "what": in_target(it), "ran_once": it.ran_once }));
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
        "globals": or_null(value::globals(&judgement.setup)),
        "calls": or_null(value::calls(&checked.calls)),
        "help": advice(checked),
        "first_bad_pass": checked.first_bad_pass.as_ref().map(ToString::to_string),
        "vscale": judgement.vscales,
        "inputs_tried": judgement.inputs_tried,
        "inputs_defined": judgement.inputs_defined,
        "unreached": Value::from_iter(unreached),
        "unreached_in_target": Value::from_iter(unreached_in_target),
        "not_called": checked.not_called,
        "fitted_callees": checked.fitted_callees,
        "backends": Value::from_iter(judgement.backends.iter().map(|backend| backend.name())),
        "left_out": Value::from_iter(left_out),
    })
}
