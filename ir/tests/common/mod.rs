//! Runs upstream's `mlir-opt` for the tests that compare with it.

use std::io::Write;
use std::process::{Command, Stdio};

/// Returns what `tool` prints for `text`, or its error message. Returns `None` if the tool is not installed.
pub fn mlir_opt(tool: &str, flags: &[&str], text: &str) -> Option<Result<String, String>> {
    let mut command = Command::new(tool);
    command.args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let Ok(mut child) = command.spawn() else {
        assert!(std::env::var_os("LOOPCHECK_NO_SKIP").is_none(), "{tool} is not installed");
        // The test harness would hide `eprintln!` in a test that passes.
        let _ = writeln!(std::io::stderr(), "skipped: {tool} is not installed");
        return None;
    };
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Some(if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) })
}
