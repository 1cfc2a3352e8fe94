//! `check --json`. Fields are only ever added; `docs/formats.md` lists them.

use loopcheck_api::{Excuse, FunctionResult, JSON_FORMAT};
use serde_json::{Value, json};

use super::remarks::{flags, in_target};
use crate::advice::advice;
use crate::{Describe, evidence, value};

pub fn object(file: &str, result: &FunctionResult) -> Value {
    let (checked, judgement) = (&result.checked, &result.checked.judgement);
    let or_null = |text: String| Some(text).filter(|text| !text.is_empty());
    let left_out = judgement.left_out.iter().map(|(it, why)| json!({ "backend": it.name(), "reason": why.describe() }));
    let unreached =
        judgement.unreached.iter().map(|it| json!({ "what": it.describe(), "line": result.line_of(it.location) }));
    let unreached_in_target =
        judgement.unreached_in_target.iter().map(|it| json!({ "what": in_target(it), "ran_once": it.ran_once }));
    json!({
        "format": JSON_FORMAT,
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
        "first_bad_pattern": checked.first_bad_rewrite.as_ref().and_then(|it| it.by.pattern_name()),
        "first_bad_rewrite": checked.first_bad_rewrite.as_ref().map(evidence::rewrite_json),
        "baseline": result.baseline.as_ref().map(super::baseline::object),
        "assumptions": super::gate::assumptions_json(result),
        "waived": if let Some(Excuse::Waived(waiver)) = &result.excuse { Some(&waiver.reason) } else { None },
        "known": matches!(result.excuse, Some(Excuse::Known)),
        "blockers": Value::from_iter(checked.blockers.iter().map(|it| it.name.as_str())),
        "proof": crate::proof::object(&judgement.outcome),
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
