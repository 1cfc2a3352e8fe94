//! Runs the command line in a temporary folder.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub struct Ended {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ended {
    #[track_caller]
    pub fn with_code(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(self.out.lines().last().expect("a line of output")).unwrap()
    }
}

/// A folder to run in.
pub struct Desk(TempDir);

impl Default for Desk {
    fn default() -> Self {
        Self::new()
    }
}

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn with_input(&self, arguments: &str, input: &str) -> Ended {
        self.with_variables(&[], arguments, input)
    }

    pub fn with_variables(&self, variables: &[(&str, &str)], arguments: &str, input: &str) -> Ended {
        let mut command = Command::new(env!("CARGO_BIN_EXE_loopcheck"));
        command.envs(variables.iter().copied());
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A command that fails on its arguments reads nothing.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ended { code: output.status.code().unwrap(), out, err }
    }

    pub fn run(&self, arguments: &str) -> Ended {
        self.with_input(arguments, "")
    }

    /// Writes a shell script, and gives its path from the desk.
    #[cfg(unix)]
    pub fn script(&self, name: &str, body: &str) -> String {
        // Written by a child: a file that this process has open for writing while another test forks cannot be run.
        let write = "printf '#!/bin/sh\\n%s\\n' \"$1\" > \"$0\" && chmod +x \"$0\"";
        assert!(
            Command::new("sh").args(["-c", write, name, body]).current_dir(self.0.path()).status().unwrap().success()
        );
        format!("./{name}")
    }

    pub fn findings(&self, campaign: &str) -> BTreeMap<String, String> {
        let read = |entry: std::io::Result<fs::DirEntry>| {
            let entry = entry.unwrap();
            (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap())
        };
        fs::read_dir(self.path(campaign).join("findings")).unwrap().map(read).collect()
    }
}

pub fn is_installed(tool: &str) -> bool {
    let found = Command::new(tool).arg("--version").output().is_ok();
    if !found {
        assert!(std::env::var_os("LOOPCHECK_NO_SKIP").is_none(), "{tool} is not installed");
        // Past the test harness, which hides what a passing test prints.
        let _ = writeln!(std::io::stderr(), "skipped: {tool} is not installed");
    }
    found
}

pub fn has_gpu() -> bool {
    let Ended { code, err, .. } = Desk::new().run("gpu adapters");
    if code != 0 {
        assert!(std::env::var_os("LOOPCHECK_NO_SKIP").is_none(), "{err}");
        let _ = write!(std::io::stderr(), "skipped: {err}");
    }
    code == 0
}
