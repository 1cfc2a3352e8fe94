//! `check --junit`: a test suite for each file, and a test case for each function.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use loopcheck_api::oracle::Class;
use loopcheck_api::{Entry, Error, Usage};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::remarks::{flags, remarks};
use crate::Describe;
use crate::errors::as_diagnostic;

pub struct Junit {
    path: PathBuf,
    file: File,
    allows_inconclusive: bool,
    suites: Vec<TestSuite>,
}

/// Jenkins takes what follows the last dot for a class, and the rest for its package. So `test/a.mlir` is `test.a`.
fn class_name(file: &str) -> String {
    let path = Path::new(file).with_extension("");
    let names = path.components().filter(|part| matches!(part, Component::Normal(_)));
    names.map(|name| name.as_os_str().to_string_lossy().replace('.', "_")).collect::<Vec<_>>().join(".")
}

impl Junit {
    /// The file is created at once. A wrong path then fails before the check runs, and no earlier report is left to be
    /// taken for this one.
    pub fn new(path: &Path, allows_inconclusive: bool) -> Result<Self, Error> {
        if path.extension().is_some_and(|extension| extension == "mlir") {
            return Err(Usage::JunitOverMlir(path.into()).into());
        }
        let file = File::create(path).map_err(|error| Error::Write(path.into(), error))?;
        Ok(Self { path: path.into(), file, allows_inconclusive, suites: Vec::new() })
    }

    pub fn add(&mut self, file: &str, entry: &Entry) {
        let error = || TestCaseStatus::non_success(NonSuccessKind::Error);
        let at = |line: Option<usize>| line.map_or("file".into(), |line| format!("line {line}"));
        let (name, mut status, message, description) = match entry {
            Entry::Function(result) => {
                let status = match result.class {
                    Class::Clean => TestCaseStatus::success(),
                    _ if result.excuse.is_some() => TestCaseStatus::skipped(),
                    Class::Finding => TestCaseStatus::non_success(NonSuccessKind::Failure),
                    Class::Inconclusive if self.allows_inconclusive => TestCaseStatus::skipped(),
                    Class::Inconclusive => error(),
                };
                let parts =
                    [result.name.as_ref().map(|name| format!("@{name}")), Some(at(Some(result.line))), flags(result)];
                let name = parts.into_iter().flatten().collect::<Vec<_>>().join(", ");
                let verdict = result.checked.judgement.verdict();
                let message =
                    result.excuse.as_ref().map_or(verdict.to_string(), |it| format!("{verdict}, {}", it.describe()));
                (name, status, message, remarks(result, true).join("\n"))
            }
            Entry::Skipped { line, reason } => {
                (at(*line), TestCaseStatus::skipped(), "passed over".into(), reason.describe())
            }
            Entry::Warning(..) => return,
            Entry::Error(it) => match as_diagnostic(it) {
                Some((diagnostic, _)) => {
                    (at(Some(diagnostic.location().line as usize)), error(), diagnostic.message, it.describe())
                }
                None => (at(None), error(), it.describe(), it.describe()),
            },
        };
        status.set_message(message).set_description(description);
        let mut case = TestCase::new(name, status);
        case.set_classname(class_name(file));
        if self.suites.last().is_none_or(|suite| suite.name.as_str() != file) {
            self.suites.push(TestSuite::new(file));
        }
        self.suites.last_mut().expect("one for this file").add_test_case(case);
    }

    pub fn write(mut self) -> Result<(), Error> {
        let mut report = Report::new("loopcheck");
        let text = report.add_test_suites(self.suites).to_string().map_err(io::Error::other);
        // quick-junit drops control characters. These are the only others that XML forbids.
        let text = text.map(|text| text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"));
        text.and_then(|text| self.file.write_all(text.as_bytes())).map_err(|error| Error::Write(self.path, error))
    }
}
