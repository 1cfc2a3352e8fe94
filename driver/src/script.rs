//! Runs the user's own test of a file, as `reduce --test` does.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::process::{self, Children, End, Limits};
use crate::{ToolError, ToolLimits};

/// A program that gets the name of a file, and exits with 0 if that file still shows the failure.
pub struct Script {
    program: PathBuf,
    timeout: Duration,
    children: Children,
}

impl Script {
    pub fn new(program: &Path, timeout: Duration, children: Children) -> Self {
        // A bare name would be looked for on the search path only.
        let program = if program.is_file() { Path::new(".").join(program) } else { program.into() };
        Self { program, timeout, children }
    }

    /// Whether the script exits with 0, within its time, for a file that holds `text`.
    pub fn accepts(&self, text: &str) -> Result<bool, ToolError> {
        let ToolLimits { memory_bytes: memory, output_bytes: bytes, .. } = ToolLimits::default();
        let limits = Limits { silence: self.timeout, total: self.timeout, bytes, memory, stop_phrase: None };
        let run = || {
            let folder = tempfile::tempdir()?;
            let file = folder.path().join("candidate.mlir");
            fs::write(&file, text)?;
            process::run(Command::new(&self.program).arg(file), Vec::new(), limits, &self.children)
        };
        run()
            .map(|finished| finished.end == End::Exit(0))
            .map_err(|error| ToolError::Start { tool: self.program.display().to_string(), reason: error.to_string() })
    }
}
