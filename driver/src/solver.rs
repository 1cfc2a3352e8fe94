//! Runs an SMT solver as a child process, under the limits of an external tool.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::process::{self, Children, End, Limits};
use crate::{ToolError, ToolLimits};

/// The solvers that are looked for, in this order, with the flags that make each read SMT-LIB from standard input.
const KNOWN: [(&str, &[&str]); 2] = [("z3", &["-in", "-smt2"]), ("bitwuzla", &[])];

/// A model of the largest query is far shorter.
const MOST_OUTPUT: usize = 4 << 20;

pub struct SolverProgram {
    path: PathBuf,
    limits: Limits,
    children: Children,
}

/// Why a solver gave no output to read.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum SolverEnd {
    OverLimit,
    TooMuchOutput,
    Failed,
}

fn on_search_path(name: &str) -> Option<PathBuf> {
    let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(&file)).find(|path| path.is_file())
}

impl SolverProgram {
    fn at(path: PathBuf, time: Duration, limits: ToolLimits, children: Children) -> Self {
        let limits =
            Limits { silence: time, total: time, bytes: MOST_OUTPUT, memory: limits.memory_bytes, stop_phrase: None };
        Self { path, limits, children }
    }

    /// The first known solver on the search path. It may take `time` for one script.
    pub fn find(time: Duration, limits: ToolLimits, children: Children) -> Option<Self> {
        KNOWN.iter().find_map(|(name, _)| on_search_path(name)).map(|path| Self::at(path, time, limits, children))
    }

    /// Unless its name starts with that of a known solver, `program` gets no flags.
    pub fn named(program: &str, time: Duration, limits: ToolLimits, children: Children) -> Result<Self, ToolError> {
        let is_path = program.contains(std::path::is_separator);
        let path = if is_path {
            Some(program.into()).filter(|_| Path::new(program).is_file())
        } else {
            on_search_path(program)
        };
        let missing = || ToolError::Start { tool: program.into(), reason: "there is no such program".into() };
        Ok(Self::at(path.ok_or_else(missing)?, time, limits, children))
    }

    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// What the solver prints for `script`, if it then exits with 0.
    pub fn run(&self, script: &str) -> Result<String, SolverEnd> {
        let flags = KNOWN.iter().find(|(name, _)| self.name().starts_with(name)).map_or(&[][..], |&(_, flags)| flags);
        let finished = process::run(Command::new(&self.path).args(flags), script.into(), self.limits, &self.children);
        match finished.map(|finished| (finished.end, finished.stdout)) {
            Ok((End::Exit(0), output)) => Ok(output),
            Ok((End::TimedOut | End::TooMuchMemory, _)) => Err(SolverEnd::OverLimit),
            Ok((End::TooMuchOutput, _)) => Err(SolverEnd::TooMuchOutput),
            _ => Err(SolverEnd::Failed),
        }
    }
}
