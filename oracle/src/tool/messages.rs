//! Reads what an `mlir-opt`-like tool writes to standard error.

use super::process::{End, Finished};
use crate::cause::BEFORE_MESSAGE;
use crate::{Symptom, Verdict};

/// What LLVM's option parser and MLIR's pass manager say when the flags are at fault, whatever the input.
const ABOUT_FLAGS: &[&str] = &[
    "Unknown command line argument",
    " option: ",
    "positional argument",
    "cannot open input file",
    "Textual PassPipeline Parser",
    "Pass-Options-Parser",
    "expected pass pipeline to be wrapped",
    "pass manager on '",
    "can't be used with individual pass options",
];

const ABOUT_NESTING: &[&str] = &["unable to schedule pass", "Can't add pass"];

pub(super) fn is_about_nesting(line: &str) -> bool {
    ABOUT_NESTING.iter().any(|phrase| line.contains(phrase))
}

fn shortened(line: &str) -> String {
    line.trim().chars().take(300).collect()
}

/// The line that blames the flags, if there is one.
pub(super) fn about_flags(stderr: &str) -> Option<String> {
    let blames = |line: &&str| ABOUT_FLAGS.iter().any(|phrase| line.contains(phrase)) || is_about_nesting(line);
    stderr.lines().take(2).filter(|line| !line.starts_with(' ')).find(blames).map(shortened)
}

/// Each error's message, with its line in the input if it names one.
pub(super) fn errors(stderr: &str) -> impl Iterator<Item = (Option<usize>, String)> {
    stderr.lines().filter_map(|line| {
        let (place, message) = line.split_once("error: ")?;
        let number = place.split_once("<stdin>:").and_then(|(_, rest)| rest.split([':', ' ']).next()?.parse().ok());
        Some((number, shortened(message)))
    })
}

pub(super) const NO_MESSAGE: &str = "the tool failed and gave no reason";

pub(super) fn first_error(stderr: &str) -> String {
    let any_line = || stderr.lines().find(|line| !line.trim().is_empty()).map(shortened);
    errors(stderr).next().map(|(_, message)| message).or_else(any_line).unwrap_or(NO_MESSAGE.into())
}

/// LLVM says this before it looks up the frames, which takes longer than starting the tool.
pub(super) const BEFORE_FRAMES: &str = "Stack dump without symbol names";

const PRINTER: &str = "mlir::Operation::print";

/// The function at the top of a stack dump, below the signal handler. Addresses are left out: they vary.
fn top_of_stack(stderr: &str) -> Option<&str> {
    let dump = stderr.rsplit_once("Stack dump")?.1;
    // A dangling value kills the printer wherever freed memory leads it, which is another place in each run.
    if dump.contains(PRINTER) {
        return Some(PRINTER);
    }
    let frames = dump.lines();
    let mut names = frames.filter_map(|frame| frame.split_once(" 0x")?.1.split_once(' ')?.1.split(['(', '<']).next());
    names.find(|name| name.contains("mlir::")).and_then(|name| name.rsplit(' ').next())
}

/// How a run ended, if it was neither a success nor an orderly failure.
pub(super) fn death(finished: &Finished) -> Option<Symptom> {
    let endless = |why| Some(Symptom::new(Verdict::Timeout, why, why));
    let stderr = &finished.stderr;
    let is_fatal = |line: &&str| ["LLVM ERROR", "Assertion `", "UNREACHABLE"].iter().any(|it| line.contains(it));
    let fatal = stderr.lines().rfind(is_fatal);
    let how = match finished.end {
        End::TimedOut => return endless("the tool did not end within its time limit"),
        End::TooMuchOutput => return endless("the tool writes without end"),
        End::TooMuchMemory => return endless("the tool went over its limit on memory"),
        End::SaidLastWords => return Some(Symptom::new(Verdict::Crash, "", "the tool died")),
        End::Exit(0 | 1) if fatal.is_none() && !stderr.contains("Stack dump") => return None,
        End::Signal(signal) => format!("signal {signal}"),
        // So a shell reports the signal of the tool that it wraps.
        End::Exit(code @ 129..=192) => format!("signal {}", code - 128),
        End::Exit(code) => format!("exit code {code}"),
    };
    let cause = match (fatal, top_of_stack(stderr)) {
        (Some(line), _) => format!("{how}{BEFORE_MESSAGE}{}", Symptom::from_message(Verdict::Crash, line).cause),
        (None, Some(function)) => format!("{how} in {function}"),
        (None, None) => how.clone(),
    };
    let detail = fatal.map_or(cause.clone(), |line| format!("{how}: {}", shortened(line)));
    Some(Symptom::new(Verdict::Crash, cause, format!("the tool died with {detail}")))
}
