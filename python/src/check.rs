//! The work of `loopcheck.check`.

use std::ffi::OsString;
use std::path::PathBuf;

use loopcheck::unstable::command::{Check, Exit};
use loopcheck_api::Entry;
use loopcheck_api::oracle::{Class, Outcome};
use loopcheck_report::Describe;
use loopcheck_report::check::{json_object, warnings};
use pyo3::prelude::*;

use crate::flags;
use crate::transform::{Raised, Transform};
use crate::work::wait_for;

#[derive(IntoPyObject)]
pub struct Checked {
    /// The JSON of each function, whether it leaves the exit code at 0, and what the transform raised on it.
    results: Vec<(String, bool, Option<Py<PyAny>>)>,
    warnings: Vec<String>,
    errors: Vec<String>,
}

#[pyfunction]
pub fn check(
    py: Python,
    arguments: Vec<OsString>,
    texts: Vec<(PathBuf, String)>,
    transform: Option<Transform>,
) -> PyResult<Checked> {
    let (results, warnings, errors) = wait_for(py, move |caller| {
        let command: Check = flags::parse(arguments, |it| it.mut_group("what", |it| it.required(transform.is_none())))?;
        let context = command.context()?.with_texts(texts);
        caller.watch(&context);
        let subject = transform.map(|it| it.into_subject(&context, caller));
        let (mut results, mut said, mut errors) = (Vec::new(), Vec::new(), Vec::new());
        command.check(&context, subject, &|_| {}, |file, entry, exit| {
            said.extend(warnings(file, &entry));
            if let Entry::Error(error) = &entry {
                errors.push(error.describe());
            } else if let Entry::Function(result) = &entry {
                let outcome = &result.checked.judgement.outcome;
                let raised = if let Outcome::NoTarget(failure) = outcome { Raised::in_failure(failure) } else { None };
                let is_ok = exit.is_none_or(|exit| exit == Exit::Result(Class::Clean));
                results.push((json_object(file, result).to_string(), is_ok, raised));
            }
            Ok(())
        })?;
        Ok((results, said, errors))
    })?;
    let results = results.into_iter().map(|(json, is_ok, raised)| (json, is_ok, raised.map(|it| it.object(py))));
    Ok(Checked { results: results.collect(), warnings, errors })
}
