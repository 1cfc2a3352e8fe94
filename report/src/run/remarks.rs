//! Why a run gave no results, and what its user should know of them.

use loopcheck_api::ir::{Diagnostic, Location, Severity};
use loopcheck_api::oracle::BackendError;
use loopcheck_api::{Run, RunOutput, Source};

use crate::terminal::render;
use crate::{Describe, stop};

pub(super) fn poison_result(run: &Run, position: usize) -> String {
    format!("undefined behaviour: result {position} of @{} is poison or uninitialised", run.function)
}

pub(super) fn backend_error(run: &Run, error: &BackendError) -> String {
    format!("the {} backend could not tell: {}", run.backend.name(), error.describe())
}

pub(super) fn name(output: &RunOutput) -> String {
    format!("{} {}", if output.is_result { "result" } else { "argument" }, output.position)
}

pub(super) fn error(run: &Run) -> Option<Diagnostic> {
    let without_place = |message| Diagnostic::error(Location::UNKNOWN, message);
    match run.execution.as_ref().map(|execution| &execution.stop) {
        Ok(Some(stop)) => Some(stop::diagnostic(stop)),
        Ok(None) => run.poison_result().map(|position| without_place(poison_result(run, position))),
        Err(error) => Some(without_place(backend_error(run, error))),
    }
}

pub(super) fn warnings(run: &Run) -> Vec<Diagnostic> {
    let depends_on_order =
        |it: &RunOutput| it.cells.as_ref().is_some_and(|it| it.iter().any(|it| it.is_order_dependent()));
    let mut names: Vec<_> = run.outputs().iter().filter(|it| depends_on_order(it)).map(name).collect();
    let mut printed = run.execution.iter().flat_map(|it| &it.output).flat_map(|printed| &printed.values);
    names.extend(printed.any(|value| value.is_order_dependent()).then(|| "what was printed".into()));
    let of_order = names.into_iter().map(|name| {
        let message = format!("{name} depends on the order of parallel work; this is one of its outcomes");
        Diagnostic::new(Severity::Warning, Location::UNKNOWN, message)
    });
    run.warnings.iter().map(stop::warning_diagnostic).chain(of_order).collect()
}

/// Why `run` gave no results, with the lines of `source` at fault.
pub fn error_text(run: &Run, source: &Source) -> Option<String> {
    error(run).map(|error| render(&error, &source.text, false))
}

/// The warnings of the parser and of `run`, with their lines of `source`.
pub fn warning_texts(run: &Run, source: &Source) -> Vec<String> {
    source.module.warnings.iter().chain(&warnings(run)).map(|it| render(it, &source.text, false)).collect()
}
