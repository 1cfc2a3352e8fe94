//! The output of `loopcheck replay`.

use std::path::Path;

use loopcheck_api::Error;
use loopcheck_api::campaign::{Obstacle, ReplayError, ReplayStatus, Replayed};
use loopcheck_api::driver::ToolError;
use loopcheck_api::oracle::{Class, Verdict};
use serde_json::json;

use crate::Describe;
use crate::terminal::{emit, emit_line, paint, printable};
use crate::words::counted;

impl Describe for Obstacle {
    fn describe(&self) -> String {
        match self {
            Self::Tool(error) => error.describe(),
            Self::LacksPass(name) => format!("the build has no pass `{name}`"),
            Self::CannotRead(failure) => format!("the build cannot read the file: {}", failure.describe()),
            Self::Broken(failure) => format!("the build fails even on an empty module: {}", failure.describe()),
            Self::BuiltIn => ReplayError::BuiltIn.describe(),
        }
    }
}

fn verdict(replayed: &Replayed) -> Option<&'static str> {
    replayed.outcome.as_ref().map(|outcome| outcome.verdict().name())
}

fn detail(replayed: &Replayed) -> String {
    let of_outcome = || replayed.outcome.as_ref().map(Describe::describe);
    replayed.obstacle.as_ref().map(Describe::describe).or_else(of_outcome).unwrap_or_default()
}

fn words(status: ReplayStatus) -> String {
    status.name().replace('-', " ")
}

/// `was` is the stored verdict. Fields are only ever added; `docs/formats.md` lists them.
pub fn show_json(path: &Path, was: Option<Verdict>, build: Option<&str>, replayed: &Replayed) -> Result<(), Error> {
    let object = json!({
        "file": path.to_string_lossy(),
        "build": build,
        "status": replayed.status.name(),
        "obstacle": replayed.obstacle.as_ref().map(Obstacle::name),
        "was": was.map(Verdict::name),
        "verdict": verdict(replayed),
        "detail": detail(replayed),
    });
    emit(&format!("{object}\n"))
}

pub fn show(path: &Path, replayed: &Replayed) -> Result<(), Error> {
    let why = (replayed.status == ReplayStatus::Inconclusive).then(|| detail(replayed));
    let grounds = Vec::from_iter(verdict(replayed).map(String::from).into_iter().chain(why)).join(": ");
    let status = paint(replayed.status.class(), format!("{:15}", words(replayed.status)));
    emit_line(&format!("{status} {}", printable(&format!("{} ({grounds})", path.display()))))
}

fn totals(findings: usize, statuses: &[ReplayStatus]) -> String {
    let count = |class| statuses.iter().filter(|status| status.class() == class).count();
    let [failing, fixed, open] = [Class::Finding, Class::Clean, Class::Inconclusive].map(count);
    format!("{}: {failing} failing, {fixed} fixed, {open} inconclusive", counted(findings, "finding"))
}

/// `findings` counts those that could not be replayed too.
pub fn show_totals(findings: usize, statuses: &[ReplayStatus]) -> Result<(), Error> {
    emit_line(&totals(findings, statuses))
}

fn cell(replayed: &Replayed) -> String {
    match (&replayed.obstacle, replayed.status) {
        (Some(Obstacle::Tool(ToolError::Start { .. })), _) => "cannot start".into(),
        (Some(Obstacle::Tool(ToolError::Flags { .. })), _) => "refuses the flags".into(),
        (Some(Obstacle::LacksPass(_)), _) => "lacks the pass".into(),
        (Some(Obstacle::CannotRead(_)), _) => "cannot read the file".into(),
        (Some(Obstacle::Broken(_)), _) => "fails on any input".into(),
        (Some(Obstacle::BuiltIn), _) => "built-in passes".into(),
        (None, status @ (ReplayStatus::StillFails | ReplayStatus::Fixed)) => words(status),
        (None, status) => format!("{} ({})", words(status), verdict(replayed).unwrap_or_default()),
    }
}

/// Each row is a finding, with one cell for each of `builds`.
pub fn show_table(builds: &[String], rows: &[(&Path, Vec<Replayed>)]) -> Result<(), Error> {
    let heading = ["finding"].into_iter().chain(builds.iter().map(String::as_str)).map(|it| (printable(it), None));
    let mut lines = vec![Vec::from_iter(heading)];
    for (path, cells) in rows {
        let cells = cells.iter().map(|it| (cell(it), Some(it.status.class())));
        lines.push([(printable(&path.display().to_string()), None)].into_iter().chain(cells).collect());
    }
    let width = |column: usize| lines.iter().map(|line| line[column].0.chars().count()).max().unwrap_or(0);
    // The last column is not padded.
    let widths: Vec<_> = (0..builds.len()).map(width).chain([0]).collect();
    for line in &lines {
        let padded = line.iter().zip(&widths).map(|((text, class), &width)| {
            let text = format!("{text:width$}");
            class.map_or_else(|| text.clone(), |class| paint(class, &text))
        });
        emit_line(&Vec::from_iter(padded).join("  "))?;
    }
    emit_line("")?;
    builds.iter().enumerate().try_for_each(|(column, build)| {
        let statuses: Vec<_> = rows.iter().map(|(_, cells)| cells[column].status).collect();
        emit_line(&format!("{}: {}", printable(build), totals(rows.len(), &statuses)))
    })
}
