//! The ways in which a tool can fail. A `String` here holds the words of the tool or of the operating system.

/// The tool cannot be used at all, whatever the program.
#[derive(Clone, Debug)]
pub enum ToolError {
    Start {
        tool: String,
        reason: String,
    },
    Flags {
        tool: String,
        message: String,
        /// Whether the tool only asks for a pass to be nested in another op.
        is_about_nesting: bool,
    },
}

/// Why the tool gave no target for one program.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum ToolFailure {
    Crashed(Crash),
    OverLimit(ToolLimit),
    /// The tool declined the input, with this first error.
    Rejected(Option<String>),
    /// The tool failed with this error, and got past it when its verifier was off.
    FailsVerifier(Option<String>),
    /// The tool reported success and printed nothing.
    NoOutput,
    /// The tool failed in this way when it was given its own output to read.
    UnreadableOutput(Box<ToolFailure>),
    /// The tool cannot read what it prints of this program even when no pass has run, so no pass is to blame.
    NeverRoundTrips(Option<String>),
    /// The tool can read its output and our parser cannot. This is the parser's message.
    UnknownSyntax(String),
}

impl ToolFailure {
    /// Whether a program that fails like this by itself may have crashed the tool among others. A pass that corrupts
    /// memory may leave invalid IR or hang when it has only one program.
    pub(crate) fn may_explain_a_crash(&self) -> bool {
        matches!(self, Self::Crashed(_) | Self::FailsVerifier(_) | Self::UnreadableOutput(_) | Self::OverLimit(_))
    }
}

/// A crash that did not come again when its input, or the programs in it, ran once more.
#[derive(Clone, Debug)]
pub struct UnrepeatedCrash {
    pub crash: Crash,
    pub flags: Vec<String>,
    /// The whole input of the run that crashed.
    pub text: String,
    /// The positions in their batch of the programs in `text`.
    pub programs: std::ops::Range<usize>,
}

#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Crash {
    /// `None` if the tool was killed as soon as it began to print its stack trace.
    pub termination: Option<Termination>,
    /// The failed assertion or the fatal error.
    pub message: Option<String>,
    /// The innermost function of MLIR in the stack trace.
    pub function: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Termination {
    Signal(i32),
    ExitCode(i32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ToolLimit {
    Time,
    Memory,
    Output,
}
