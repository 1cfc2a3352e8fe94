//! Turns what an `mlir-opt`-like tool writes to standard error into typed failures.
//!
//! A tool has no other way to say why it failed, so its messages are searched here and in [`crate::python`].

use crate::process::{End, Finished};
use crate::python::Traceback;
use crate::{Crash, Termination, ToolError, ToolFailure, ToolLimit};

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

fn is_about_nesting(line: &str) -> bool {
    ABOUT_NESTING.iter().any(|phrase| line.contains(phrase))
}

pub(crate) fn shortened(line: &str) -> String {
    line.trim().chars().take(300).collect()
}

/// The error of a tool that prints its usage and then says what is wrong, as those with Python's `argparse` do.
fn usage_error(stderr: &str) -> Option<&str> {
    stderr.lines().rfind(|line| line.contains(": error: ")).filter(|_| stderr.starts_with("usage: "))
}

/// The error for a tool that exits in any way, and names a flag that `is_ours` or prints its usage.
pub(crate) fn refusal(tool: &str, finished: &Finished, is_ours: impl Fn(&str) -> bool) -> Option<ToolError> {
    let End::Exit(1..=128) = finished.end else { return None };
    let stderr = &finished.stderr;
    // A crash lists the arguments of the program, and an error in the input quotes a line of that.
    let is_orderly = !stderr.contains("Stack dump") && !stderr.contains("<stdin>");
    let named = || stderr.lines().take(2).find(|line| is_ours(line)).filter(|_| is_orderly);
    let line = usage_error(stderr).or_else(named)?;
    Some(ToolError::Flags { tool: tool.into(), message: shortened(line), is_about_nesting: false })
}

pub(crate) fn is_from_python(stderr: &str) -> bool {
    Traceback::of(stderr).is_some()
}

/// The error for a tool that blames its flags.
pub(crate) fn flags_error(tool: &str, stderr: &str) -> Option<ToolError> {
    let blames = |line: &&str| ABOUT_FLAGS.iter().any(|phrase| line.contains(phrase)) || is_about_nesting(line);
    let line = stderr.lines().take(2).filter(|line| !line.starts_with(' ')).find(blames)?;
    Some(ToolError::Flags { tool: tool.into(), message: shortened(line), is_about_nesting: is_about_nesting(line) })
}

pub(crate) fn asks_to_allow_unregistered_ops(stderr: &str) -> bool {
    let is_unknown_op = |it: Traceback| it.message().is_some_and(|message| is_about_unknown_op(&message));
    stderr.contains("-allow-unregistered-dialect") || Traceback::of(stderr).is_some_and(is_unknown_op)
}

/// Whether an error's message says that a dialect of the tool has no op of some name.
pub(crate) fn is_about_unknown_op(message: &str) -> bool {
    message.starts_with("unregistered operation") || message.ends_with(" is not registered")
}

/// Each error's message, with its line in the input if it names one.
pub(crate) fn errors(stderr: &str) -> impl Iterator<Item = (Option<usize>, String)> {
    stderr.lines().filter_map(|line| {
        let (place, message) = line.split_once("error: ")?;
        let number = place.split_once("<stdin>:").and_then(|(_, rest)| rest.split([':', ' ']).next()?.parse().ok());
        Some((number, shortened(message)))
    })
}

/// The errors that name a line of the input.
pub(crate) fn placed_errors(stderr: &str) -> Vec<(usize, String)> {
    errors(stderr).filter_map(|(line, message)| Some((line?, message))).collect()
}

/// A Python tool's exception; or the first error; or else the first line with any text.
pub(crate) fn first_error(stderr: &str) -> Option<String> {
    if let Some(traceback) = Traceback::of(stderr) {
        return traceback.message().as_deref().map(shortened);
    }
    let any_line = || stderr.lines().find(|line| !line.trim().is_empty()).map(shortened);
    errors(stderr).next().map(|(_, message)| message).or_else(any_line)
}

/// LLVM writes this before it looks up the frames of a crash, which takes longer than starting the tool again.
pub(crate) const BEFORE_FRAMES: &str = "Stack dump without symbol names";

const PRINTER: &str = "mlir::Operation::print";

/// A stack trace is cut after this many frames. The rest is the pass manager.
const MAX_FRAMES: usize = 16;

/// The frames of a stack dump that have a name, without their parameters and addresses.
fn frames(dump: &str) -> impl Iterator<Item = &str> {
    let names = dump.lines().filter_map(|frame| Some(frame.split_once(" 0x")?.1.split_once(' ')?.1));
    names.filter_map(|name| name.split(['(', '<']).next())
}

/// The named frames below the signal handler.
pub(crate) fn stack_trace(stderr: &str) -> Vec<String> {
    if let Some(traceback) = Traceback::of(stderr) {
        return traceback.functions().take(MAX_FRAMES).collect();
    }
    let names = frames(stderr.rsplit_once("Stack dump").map_or("", |it| it.1));
    let names = names.filter_map(|name| name.split(" + ").next()?.rsplit(' ').next());
    names.filter(|it| !it.is_empty() && !it.starts_with("llvm::sys::")).take(MAX_FRAMES).map(Into::into).collect()
}

/// The function at the top of a stack dump, below the signal handler. Addresses are left out: they vary.
fn top_of_stack(stderr: &str) -> Option<&str> {
    let dump = stderr.rsplit_once("Stack dump")?.1;
    // A pass that leaves a dangling value crashes the printer at another place in each run. All of those get one name.
    if dump.contains(PRINTER) {
        return Some(PRINTER);
    }
    frames(dump).find(|name| name.contains("mlir::")).and_then(|name| name.rsplit(' ').next())
}

/// The crash or the limit that ended a run. `None` if the tool succeeded, or failed in an orderly way.
pub(crate) fn abnormal_end(finished: &Finished) -> Option<ToolFailure> {
    let stderr = &finished.stderr;
    if let (End::Exit(1), Some(traceback)) = (finished.end, Traceback::of(stderr).filter(Traceback::is_bug)) {
        // The message holds the names of the program's values, so only the class and the place tell crashes apart.
        let function = traceback.functions().next();
        let message = function.as_ref().map(|function| format!("{} in {function}", traceback.class()));
        return Some(ToolFailure::Crashed(Crash { termination: Some(Termination::ExitCode(1)), message, function }));
    }
    let is_fatal = |line: &&str| ["LLVM ERROR", "Assertion `", "UNREACHABLE"].iter().any(|it| line.contains(it));
    let fatal = stderr.lines().rfind(is_fatal);
    let termination = match finished.end {
        End::TimedOut => return Some(ToolFailure::OverLimit(ToolLimit::Time)),
        End::TooMuchOutput => return Some(ToolFailure::OverLimit(ToolLimit::Output)),
        End::TooMuchMemory => return Some(ToolFailure::OverLimit(ToolLimit::Memory)),
        End::WroteStopPhrase => return Some(ToolFailure::Crashed(Crash::default())),
        End::Exit(0 | 1) if fatal.is_none() && !stderr.contains("Stack dump") => return None,
        End::Signal(signal) => Termination::Signal(signal),
        // A shell script that wraps the tool reports a signal as 128 plus its number.
        End::Exit(code @ 129..=192) => Termination::Signal(code - 128),
        End::Exit(code) => Termination::ExitCode(code),
    };
    Some(ToolFailure::Crashed(Crash {
        termination: Some(termination),
        message: fatal.map(|line| line.trim().into()),
        function: top_of_stack(stderr).map(Into::into),
    }))
}
