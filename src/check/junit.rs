//! `check --junit`: a test suite for each file, and a test case for each function.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use loopcheck_oracle::Class;
use loopcheck_oracle::suite::Entry;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::is_error;
use super::listing::remarks;
use crate::terminal::Error;

pub struct Junit {
    path: PathBuf,
    file: File,
    allows_inconclusive: bool,
    suites: Vec<TestSuite>,
}

impl Junit {
    /// The file is made at once, so that a wrong path costs no run and an earlier report is not taken for this one.
    pub fn new(path: &Path, allows_inconclusive: bool) -> Result<Self, Error> {
        if path.extension().is_some_and(|extension| extension == "mlir") {
            return Err(Error::unwritable(
                path,
                "--junit takes the name of the report, and this is that of an MLIR file",
            ));
        }
        let file = File::create(path).map_err(|error| Error::unwritable(path, error))?;
        Ok(Self { path: path.into(), file, allows_inconclusive, suites: Vec::new() })
    }

    pub fn add(&mut self, file: &str, entry: &Entry, class: Option<Class>) {
        let error = || TestCaseStatus::non_success(NonSuccessKind::Error);
        let at = |line: Option<usize>| line.map_or("file".into(), |line| format!("line {line}"));
        let (name, mut status, message, description) = match entry {
            Entry::Function(report) => {
                let status = match class {
                    Some(Class::Clean) => TestCaseStatus::success(),
                    Some(Class::Finding) => TestCaseStatus::non_success(NonSuccessKind::Failure),
                    _ if self.allows_inconclusive => TestCaseStatus::skipped(),
                    _ => error(),
                };
                let function = report.function.as_ref().map(|name| format!("@{name}"));
                let parts = [function, Some(at(Some(report.line))), report.flags.clone()];
                let name = parts.into_iter().flatten().collect::<Vec<_>>().join(", ");
                (name, status, report.judgement.symptom.verdict.to_string(), remarks(report).join("\n"))
            }
            Entry::PassedOver { line, reason } => {
                (at(*line), TestCaseStatus::skipped(), "passed over".into(), reason.clone())
            }
            Entry::Diagnostic(text, diagnostic) if is_error(entry) => {
                let description = diagnostic.render(&text.name, &text.text, false);
                (at(Some(diagnostic.location().line as usize)), error(), diagnostic.message.clone(), description)
            }
            Entry::Diagnostic(..) => return,
            Entry::Error(message) => (at(None), error(), message.clone(), message.clone()),
        };
        status.set_message(message).set_description(description);
        let mut case = TestCase::new(name, status);
        case.set_classname(file);
        if self.suites.last().is_none_or(|suite| suite.name.as_str() != file) {
            self.suites.push(TestSuite::new(file));
        }
        self.suites.last_mut().expect("one for this file").add_test_case(case);
    }

    pub fn write(mut self) -> Result<(), Error> {
        let mut report = Report::new("loopcheck");
        let text =
            report.add_test_suites(self.suites).to_string().map_err(|error| Error::unwritable(&self.path, error))?;
        self.file.write_all(text.as_bytes()).map_err(|error| Error::unwritable(&self.path, error))
    }
}
