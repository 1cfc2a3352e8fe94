//! `run --json`. Fields are only ever added; `docs/formats.md` lists them.

use loopcheck_api::interp::{Scalar, Stop};
use loopcheck_api::ir::{Diagnostic, Location, Type};
use loopcheck_api::{Error, Run, RunOutput, Text};
use serde_json::{Value, json};

use super::remarks;
use crate::terminal::{emit, show_diagnostic};
use crate::value;

const FORMAT: u32 = 1;

fn status(run: &Run) -> &'static str {
    match run.execution.as_ref().map(|execution| &execution.stop) {
        Ok(None) if run.poison_result().is_none() => "returned",
        Ok(None | Some(Stop::Ub(_))) => "ub",
        Ok(Some(Stop::Race(_))) => "race",
        Ok(Some(Stop::OutOf(..))) => "out-of-fuel",
        Ok(Some(Stop::OrderDependent(_) | Stop::Unsupported(..) | Stop::Device)) | Err(_) => "unsupported",
    }
}

fn number(scalar: Scalar, ty: Type) -> Value {
    match ty {
        _ if scalar.is_poison() => Value::Null,
        Type::Float(kind) => match kind.to_f64(scalar.bits()) {
            finite if finite.is_finite() => finite.into(),
            // JSON has no such numbers.
            other => other.to_string().to_lowercase().into(),
        },
        Type::Int(1) => (scalar.bits() != 0).into(),
        Type::UnsignedInt(width) => scalar.unsigned(width).into(),
        _ => scalar.signed().into(),
    }
}

fn output(RunOutput { ty, cells, .. }: &RunOutput) -> Value {
    let values = cells.as_ref().map(|cells| Value::from_iter(cells.iter().map(|&cell| number(cell, ty.part()))));
    json!({ "type": ty.to_string(), "shape": cells.as_ref().map(|cells| cells.shape()), "values": values })
}

fn remark(diagnostic: &Diagnostic) -> Value {
    let place = Some(diagnostic.location()).filter(|&place| place != Location::UNKNOWN);
    json!({ "message": diagnostic.message, "line": place.map(|it| it.line), "column": place.map(|it| it.column) })
}

/// Prints one object. Errors and warnings also go to standard error, with the lines of `text` that they point at.
pub fn show_json(run: &Run, text: &Text) -> Result<(), Error> {
    let (error, warnings, outputs) = (remarks::error(run), remarks::warnings(run), run.outputs());
    warnings.iter().chain(&error).for_each(|diagnostic| show_diagnostic(diagnostic, text));
    let listed = |is_result| {
        error.is_none().then(|| Value::from_iter(outputs.iter().filter(|it| it.is_result == is_result).map(output)))
    };
    let object = json!({
        "format": FORMAT,
        "file": text.name,
        "function": run.function,
        "backend": run.backend.name(),
        "status": status(run),
        "error": error.as_ref().map(remark),
        "warnings": Value::from_iter(warnings.iter().map(remark)),
        "input": run.generated_input.as_deref().map(value::input),
        "printed": run.printed(),
        "results": listed(true),
        "arguments": listed(false),
    });
    emit(&format!("{object}\n"))
}
