//! The subjects under which the chunks of one file are checked, and what the chunks find out about them.

use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use loopcheck_driver::ToolError;
use loopcheck_driver::lit::{RunLine, RunLines};
use loopcheck_oracle::Subject;

use super::{CheckPlan, Entry, Skip};

pub(super) struct FileSubject {
    given: Subject,
    /// The flags that a RUN line gave, if the subject came from one.
    pub flags: Option<Vec<String>>,
    /// The subject with its passes nested, once the tool has refused them as they were given.
    nested: OnceLock<Result<Subject, ToolError>>,
    /// The line of the first chunk on which the tool could not be used.
    failed_at: AtomicUsize,
}

#[derive(Default)]
pub(super) struct Subjects {
    pub all: Vec<FileSubject>,
    /// The RUN lines that give no subject.
    pub skipped: Vec<Entry>,
    /// The marker between chunks, if a RUN line names one.
    pub split_marker: Option<String>,
}

impl Subjects {
    pub fn of(plan: &CheckPlan, text: &str, path: &Path) -> Self {
        let (tool, features) = match plan {
            CheckPlan::RunLines(tool, features) => (tool, features),
            CheckPlan::Against(_) => return Self::default(),
            CheckPlan::Subject(it) => return Self { all: vec![FileSubject::new(it.clone(), None)], ..Self::default() },
        };
        let RunLines { commands, split_marker } = RunLines::read(text, path, tool, features);
        let mut subjects = Self { split_marker, ..Self::default() };
        if commands.is_empty() {
            subjects.skipped.push(Entry::Skipped { line: None, reason: Skip::NoRunLine });
        }
        for RunLine { line, flags } in commands {
            match flags {
                Ok(flags) => {
                    let tool = tool.with_flags([tool.flags(), &flags].concat());
                    subjects.all.push(FileSubject::new(Subject::Tool(tool), Some(flags)));
                }
                Err(reason) => {
                    subjects.skipped.push(Entry::Skipped { line: Some(line), reason: Skip::RunLine(reason) })
                }
            }
        }
        subjects
    }
}

impl FileSubject {
    fn new(given: Subject, flags: Option<Vec<String>>) -> Self {
        Self { given, flags, nested: OnceLock::new(), failed_at: AtomicUsize::new(usize::MAX) }
    }

    /// The subject to try first, and whether its passes have been nested.
    pub fn current(&self) -> (&Subject, bool) {
        match self.nested.get() {
            Some(Ok(nested)) => (nested, true),
            _ => (&self.given, false),
        }
    }

    pub fn nested(&self) -> Result<&Subject, ToolError> {
        let Subject::Tool(tool) = &self.given else { return Ok(&self.given) };
        self.nested.get_or_init(|| tool.nested().map(Subject::Tool)).as_ref().map_err(Clone::clone)
    }

    pub fn note_failure(&self, chunk_line: usize) {
        self.failed_at.fetch_min(chunk_line, Ordering::Relaxed);
    }

    pub fn has_failed_before(&self, chunk_line: usize) -> bool {
        self.failed_at.load(Ordering::Relaxed) < chunk_line
    }
}
