//! A run as text.

use loopcheck_api::interp::{Execution, Value, format_result};
use loopcheck_api::{Error, Run, Text};

use super::remarks::{backend_error, poison_result};
use crate::terminal::{emit, say, show_diagnostic, warn};
use crate::{stop, value};

/// Prints the scalar results as `mlir-runner` does. With arguments, it also prints array results and buffers.
fn show_results(run: &Run, execution: &Execution) -> Result<(), Error> {
    for (position, result) in execution.results.iter().zip(&run.signature.results).enumerate() {
        match result {
            _ if run.poison_result() == Some(position) => {
                say(&format!("error: {}", poison_result(run, position)));
                return Ok(());
            }
            (Value::Scalar(scalar), &ty) => emit(&format!("{}\n", format_result(*scalar, ty).trim_end()))?,
            (Value::Array(_), _) if run.signature.inputs.is_empty() => {}
            (Value::Array(array), &ty) => emit(&format!("result {position} = {}\n", value::whole_array(array, ty)))?,
        }
    }
    for (position, (buffer, &ty)) in execution.buffers.iter().zip(&run.signature.inputs).enumerate() {
        buffer
            .iter()
            .try_for_each(|buffer| emit(&format!("argument {position} = {}\n", value::whole_array(buffer, ty))))?;
    }
    let printed = execution.output.iter().flat_map(|printed| &printed.values);
    let results = execution.results.iter().filter_map(|it| if let Value::Scalar(it) = it { Some(it) } else { None });
    if printed.chain(results).any(|value| value.is_order_dependent()) {
        warn("what was printed depends on the order of parallel work; this is one of its outcomes");
    }
    Ok(())
}

pub fn show(run: &Run, text: &Text) -> Result<(), Error> {
    if let Some(input) = &run.generated_input {
        say(&format!("note: the other arguments are generated: {}", value::input(input)));
    }
    run.warnings.iter().for_each(|warning| show_diagnostic(&stop::warning_diagnostic(warning), text));
    match &run.execution {
        Ok(execution) => {
            emit(&run.printed())?;
            match &execution.stop {
                Some(stop) => show_diagnostic(&stop::diagnostic(stop), text),
                None => show_results(run, execution)?,
            }
        }
        Err(error) => warn(&backend_error(run, error)),
    }
    Ok(())
}
