//! How an external tool, or a transform in this process, failed.

use loopcheck_api::driver::{Crash, Termination, ToolError, ToolFailure, ToolLimit};
use loopcheck_api::oracle::TransformFailure;

use crate::Describe;
use crate::words::shortened;

/// A tool's assertion is cut after this many characters.
const MESSAGE_WIDTH: usize = 300;

fn or_no_reason(message: &Option<String>) -> &str {
    message.as_deref().unwrap_or("the tool failed and gave no reason")
}

impl Describe for ToolError {
    fn describe(&self) -> String {
        match self {
            Self::Start { tool, reason } => format!("cannot start `{tool}`: {reason}"),
            Self::Flags { tool, message, .. } => format!("`{tool}` does not accept its flags: {message}"),
        }
    }
}

impl Describe for Termination {
    fn describe(&self) -> String {
        match self {
            Self::Signal(signal) => format!("signal {signal}"),
            Self::ExitCode(code) => format!("exit code {code}"),
        }
    }
}

impl Describe for ToolLimit {
    fn describe(&self) -> String {
        let words = match self {
            Self::Time => "the tool did not end within its time limit",
            Self::Memory => "the tool went over its limit on memory",
            Self::Output => "the tool writes without end",
        };
        words.into()
    }
}

impl Describe for ToolFailure {
    fn describe(&self) -> String {
        match self {
            Self::Crashed(Crash { termination: None, .. }) => "the tool died".into(),
            Self::Crashed(Crash { termination: Some(termination), message, function }) => {
                let message = message.as_ref().map(|message| format!(": {}", shortened(message, MESSAGE_WIDTH)));
                let place = message.or(function.as_ref().map(|function| format!(" in {function}")));
                format!("the tool died with {}{}", termination.describe(), place.unwrap_or_default())
            }
            Self::OverLimit(limit) => limit.describe(),
            Self::Rejected(message) | Self::FailsVerifier(message) => or_no_reason(message).into(),
            Self::NoOutput => "the tool printed nothing".into(),
            Self::UnreadableOutput(again) => format!("the tool cannot read its own output: {}", again.describe()),
            Self::NeverRoundTrips(message) => {
                format!("the tool cannot read its own output, even with no pass: {}", or_no_reason(message))
            }
            Self::UnknownSyntax(message) => format!("loopcheck cannot read the tool's output: {message}"),
        }
    }
}

impl Describe for TransformFailure {
    fn describe(&self) -> String {
        match self {
            Self::Tool(failure) => failure.describe(),
            Self::Panicked(message) => {
                format!("the transform panicked: {}", message.as_deref().unwrap_or("no message"))
            }
            Self::InvalidIr(message) | Self::Declined(message) => message.clone(),
            Self::Raised(exception) => format!("the transform raised {}", exception.message),
            Self::UnknownSyntax(error) => {
                format!(
                    "loopcheck cannot read line {} of the transform's output: {}",
                    error.location().line,
                    error.message
                )
            }
        }
    }
}
