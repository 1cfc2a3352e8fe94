//! What tells one failure from others that have the same verdict, whatever the program.
//!
//! Findings store a cause as its [key](Cause::key), and their file names are a hash of it. So no key may ever change.

use std::cmp::Ordering;

use loopcheck_driver::{Crash, Termination, ToolFailure, ToolLimit};
use loopcheck_interp::{Stop, Ub};

use crate::{Backend, Mismatch, Outcome, TransformFailure, Verdict};

macro_rules! ub_kinds {
    ($($kind:ident $key:literal,)*) => {
        /// A [`Ub`] without its particulars.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum UbKind {
            $($kind,)*
        }

        impl UbKind {
            const ALL: &[Self] = &[$(Self::$kind,)*];

            fn of(ub: &Ub) -> Self {
                match ub {
                    $(Ub::$kind { .. } => Self::$kind,)*
                }
            }

            fn key(self) -> &'static str {
                match self {
                    $(Self::$kind => $key,)*
                }
            }
        }
    };
}

ub_kinds! {
    OutOfBounds "OutOfBounds",
    OutsideAllocation "OutsideAllocation",
    ElementOutOfBounds "ElementOutOfBounds",
    SliceOutOfBounds "SliceOutOfBounds",
    BadDimension "BadDimension",
    ShapeMismatch "ShapeMismatch",
    LayoutMismatch "LayoutMismatch",
    NegativeSize "NegativeSize",
    DivisionByZero "DivisionByZero",
    DivisionOverflow "DivisionOverflow",
    NonPositiveDivisor "NonPositiveDivisor",
    IndexOverflow "IndexOverflow",
    NonPositiveStep "NonPositiveStep",
    InductionOverflow "InductionOverflow",
    Poison "Poison",
    Uninitialised "Uninitialised",
    UseAfterFree "UseAfterFree",
    BadDealloc "BadDealloc",
    WriteToConstant "WriteToConstant",
    OverlappingCopy "OverlappingCopy",
    DmaInFlight "DmaInFlight",
    Divergence "Divergence",
    BadLaunchSize "BadLaunchSize",
    AssertionFailed "AssertionFailed",
    Unreachable "Unreachable",
    Misaligned "Misaligned",
    HostAccess "HostAccess",
    Precondition "BrokenPromise",
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Cause {
    /// The verdict says all that is known.
    None,
    Ub(UbKind),
    ArgumentDeallocated,
    OrderDependentResult,
    EndlessTarget,
    ToolLimit(ToolLimit),
    Backend(Backend),
    Crash(Termination, CrashSite),
    /// The [pattern](message_pattern) of a verifier's error or of a panic.
    Message(String),
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum CrashSite {
    /// The [pattern](message_pattern) of the failed assertion or fatal error.
    Message(String),
    Function(String),
    Unknown,
}

/// The start of a message, with `_` for each word that may vary between programs: numbers, types and names.
pub fn message_pattern(message: &str) -> String {
    let varies = |word: &str| word.contains(|letter: char| letter.is_ascii_digit() || "%<>@".contains(letter));
    let mut words: Vec<&str> = message.split_whitespace().map(|word| if varies(word) { "_" } else { word }).collect();
    words.dedup();
    words.truncate(16);
    words.join(" ").replace(char::is_control, " ").trim().into()
}

/// The text whose pattern is the cause of an `invalid-ir`. It is part of the key, and so cannot be reworded.
fn key_text(failure: &ToolFailure) -> String {
    match failure {
        ToolFailure::Rejected(message)
        | ToolFailure::FailsVerifier(message)
        | ToolFailure::NeverRoundTrips(message) => {
            message.as_deref().unwrap_or("the tool failed and gave no reason").into()
        }
        ToolFailure::UnknownSyntax(message) => message.clone(),
        ToolFailure::NoOutput => "the tool printed nothing".into(),
        ToolFailure::UnreadableOutput(again) => format!("the tool cannot read its own output: {}", key_text(again)),
        ToolFailure::Crashed(_) => format!("the tool died with {}", Cause::of_tool(failure).key()),
        ToolFailure::OverLimit(_) => Cause::of_tool(failure).key(),
    }
}

impl Cause {
    fn of_tool(failure: &ToolFailure) -> Self {
        match failure {
            ToolFailure::Crashed(Crash { termination: None, .. }) => Self::None,
            ToolFailure::Crashed(Crash { termination: Some(termination), message, function }) => {
                let message = message.as_deref().map(|message| CrashSite::Message(message_pattern(message)));
                let site = message.or(function.clone().map(CrashSite::Function));
                Self::Crash(*termination, site.unwrap_or(CrashSite::Unknown))
            }
            ToolFailure::OverLimit(limit) => Self::ToolLimit(*limit),
            _ => Self::Message(message_pattern(&key_text(failure))),
        }
    }

    pub fn key(&self) -> String {
        match self {
            Self::None => String::new(),
            Self::Ub(kind) => kind.key().into(),
            Self::ArgumentDeallocated => "Deallocated".into(),
            Self::OrderDependentResult => "a result depends on order".into(),
            Self::EndlessTarget => "the target does not end".into(),
            Self::ToolLimit(ToolLimit::Time) => "the tool did not end within its time limit".into(),
            Self::ToolLimit(ToolLimit::Memory) => "the tool went over its limit on memory".into(),
            Self::ToolLimit(ToolLimit::Output) => "the tool writes without end".into(),
            Self::Backend(backend) => backend.name().into(),
            Self::Crash(termination, site) => {
                let start = match termination {
                    Termination::Signal(signal) => format!("signal {signal}"),
                    Termination::ExitCode(code) => format!("exit code {code}"),
                };
                match site {
                    CrashSite::Message(pattern) => format!("{start}: {pattern}"),
                    CrashSite::Function(function) => format!("{start} in {function}"),
                    CrashSite::Unknown => start,
                }
            }
            Self::Message(pattern) => pattern.clone(),
        }
    }

    fn crash_from_key(key: &str) -> Option<Self> {
        let (start, site) = match (key.split_once(": "), key.split_once(" in ")) {
            (Some((start, pattern)), _) => (start, CrashSite::Message(pattern.into())),
            (None, Some((start, function))) => (start, CrashSite::Function(function.into())),
            (None, None) => (key, CrashSite::Unknown),
        };
        let termination = match start.rsplit_once(' ')? {
            ("signal", number) => Termination::Signal(number.parse().ok()?),
            ("exit code", number) => Termination::ExitCode(number.parse().ok()?),
            _ => return None,
        };
        Some(Self::Crash(termination, site))
    }

    /// The inverse of [`Self::key`]. A key of no known form is kept as a message.
    pub fn from_key(key: &str) -> Self {
        let mut simple = [Self::None, Self::ArgumentDeallocated, Self::OrderDependentResult, Self::EndlessTarget]
            .into_iter()
            .chain(UbKind::ALL.iter().copied().map(Self::Ub))
            .chain([ToolLimit::Time, ToolLimit::Memory, ToolLimit::Output].map(Self::ToolLimit))
            .chain(Backend::ALL.map(Self::Backend));
        let found = simple.find(|cause| cause.key() == key).or_else(|| Self::crash_from_key(key));
        found.unwrap_or_else(|| Self::Message(key.into()))
    }
}

/// Causes are ordered by key, since stored campaigns are sorted that way.
impl Ord for Cause {
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other { Ordering::Equal } else { self.key().cmp(&other.key()) }
    }
}

impl PartialOrd for Cause {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Outcome {
    pub fn cause(&self) -> Cause {
        match self {
            Self::SourceStopped(Stop::Ub(report)) | Self::TargetStopped(Stop::Ub(report)) => {
                Cause::Ub(UbKind::of(&report.ub))
            }
            Self::Differs(difference) => match difference.mismatch {
                Mismatch::Poison { .. } => Cause::Ub(UbKind::Poison),
                Mismatch::Deallocated => Cause::ArgumentDeallocated,
                Mismatch::TargetOrder | Mismatch::LinesUnordered { .. } => Cause::OrderDependentResult,
                _ => Cause::None,
            },
            Self::EndlessTarget { .. } => Cause::EndlessTarget,
            Self::BackendMismatch { backend, .. } => Cause::Backend(*backend),
            Self::NoTarget(TransformFailure::Tool(failure)) => Cause::of_tool(failure),
            Self::NoTarget(
                TransformFailure::Panicked(Some(message))
                | TransformFailure::InvalidIr(message)
                | TransformFailure::Declined(message),
            ) => Cause::Message(message_pattern(message)),
            Self::NoTarget(TransformFailure::Raised(it)) => Cause::Message(message_pattern(&it.message)),
            _ => Cause::None,
        }
    }

    /// Whether a variant of a failing program, such as a smaller one, still fails in this way. The kind of UB may
    /// differ, since a poison cell becomes a poison print once the variant prints it.
    pub fn is_same_failure(&self, variant: &Self) -> bool {
        let verdict = self.verdict();
        let needs_cause = matches!(verdict, Verdict::Crash | Verdict::InvalidIr | Verdict::BackendMismatch);
        // A variant that fails an assertion has lost the input on which it was defined.
        let aborts = |it: &Self| matches!(it, Self::LostAssertion(_));
        verdict == variant.verdict()
            && aborts(self) == aborts(variant)
            && (!needs_cause || self.cause() == variant.cause())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn released_keys_are_read_as_their_causes_and_written_back() {
        let in_function = CrashSite::Function("mlir::Block::getParent".into());
        for (key, cause) in [
            ("", Cause::None),
            ("BrokenPromise", Cause::Ub(UbKind::Precondition)),
            ("the tool writes without end", Cause::ToolLimit(ToolLimit::Output)),
            ("gpu", Cause::Backend(Backend::Gpu)),
            ("exit code 3", Cause::Crash(Termination::ExitCode(3), CrashSite::Unknown)),
            ("signal 11 in mlir::Block::getParent", Cause::Crash(Termination::Signal(11), in_function)),
            ("signal 6: _ in a: b", Cause::Crash(Termination::Signal(6), CrashSite::Message("_ in a: b".into()))),
            ("operand _ is in no region", Cause::Message("operand _ is in no region".into())),
        ] {
            assert_eq!((Cause::from_key(key), key.to_owned()), (cause.clone(), cause.key()));
        }
    }
}
