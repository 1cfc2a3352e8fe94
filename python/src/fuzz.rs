//! The work of `loopcheck.fuzz`.

use std::convert::identity;
use std::ffi::OsString;

use loopcheck::unstable::command::Fuzz;
use loopcheck_api::campaign::{Finding, Renderer};
use loopcheck_api::ir::parse;
use loopcheck_api::oracle::{Class, Subject, Verdict};
use loopcheck_report::English;
use loopcheck_report::campaign::warnings;
use pyo3::prelude::*;

use crate::flags;
use crate::transform::{Raised, Transform};
use crate::work::wait_for;

/// What a group has beside its JSON.
#[derive(IntoPyObject)]
struct Group {
    text: String,
    source: String,
    target: Option<String>,
    exception: Option<Py<PyAny>>,
}

#[derive(IntoPyObject)]
pub struct Fuzzed {
    json: String,
    ok: bool,
    groups: Vec<Group>,
    warnings: Vec<String>,
}

/// A stored finding holds only text, so the transform runs on it once more to give the exception itself.
fn raised_on(finding: &Finding, subject: &Subject) -> Option<Raised> {
    let module = parse(&finding.text).ok().filter(|_| finding.failure.verdict == Verdict::Crash)?;
    Raised::in_failure(&subject.apply(&module, || &finding.text).ok()?.err()?)
}

#[pyfunction]
pub fn fuzz(py: Python, arguments: Vec<OsString>, transform: Option<Transform>) -> PyResult<Fuzzed> {
    let (summary, raised) = wait_for(py, move |caller| {
        let command: Fuzz = flags::parse(arguments, identity)?;
        let context = command.context()?;
        caller.watch(&context);
        let subject = transform.map(|it| it.into_subject(&context, caller));
        let summary = command.campaign(&context, subject.clone())?.run(&|_, _| {})?;
        let raised = Vec::from_iter(summary.groups.iter().map(|it| raised_on(&it.finding, subject.as_ref()?)));
        Ok((summary, raised))
    })?;
    let groups = summary.groups.iter().zip(raised).map(|(group, raised)| Group {
        text: group.finding.text.clone(),
        source: group.finding.source.clone(),
        target: group.finding.target.clone(),
        exception: raised.map(|it| it.object(py)),
    });
    Ok(Fuzzed {
        json: English.summary_json(&summary),
        ok: summary.class() == Class::Clean,
        groups: groups.collect(),
        warnings: warnings(&summary),
    })
}
