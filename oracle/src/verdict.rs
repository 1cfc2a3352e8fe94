//! The names that users see for the result of a check. Scripts and stored findings depend on them.

use std::fmt;

/// What a verdict means for an exit code. Over several verdicts, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Class {
    Clean,
    Inconclusive,
    Finding,
}

macro_rules! verdicts {
    ($($(#[$doc:meta])* $verdict:ident $name:literal $class:ident,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub enum Verdict {
            $($(#[$doc])* $verdict,)*
        }

        impl Verdict {
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$verdict => $name,)*
                }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$verdict),)*
                    _ => None,
                }
            }

            pub(crate) fn class(self) -> Class {
                match self {
                    $(Self::$verdict => Class::$class,)*
                }
            }
        }
    };
}

verdicts! {
    Agrees "agrees" Clean,
    Unchanged "unchanged" Clean,
    /// Floats differ, by order of evaluation alone.
    Reassociated "reassociated" Clean,
    WrongResult "wrong-result" Finding,
    NewUb "new-ub" Finding,
    Race "race" Finding,
    InvalidIr "invalid-ir" Finding,
    Crash "crash" Finding,
    /// The tool or the target does not end.
    Timeout "timeout" Finding,
    BackendMismatch "backend-mismatch" Finding,
    /// The source was defined on no input.
    SourceUb "source-ub" Inconclusive,
    Unsupported "unsupported" Inconclusive,
    OutOfFuel "out-of-fuel" Inconclusive,
    /// The tool declined the input.
    Rejected "rejected" Inconclusive,
    /// The time for the whole check ended first.
    OutOfTime "out-of-time" Inconclusive,
    /// The target refines the source for all data, within stated bounds.
    Proved "proved" Clean,
    /// The same, if floats are taken for real numbers.
    ProvedAsReals "proved-as-reals" Clean,
    /// The tests found nothing, and a proof was asked for and not found.
    Unknown "unknown" Inconclusive,
}

impl Verdict {
    /// With `strict_float`, a difference in rounding is a finding too.
    pub fn class_under(self, strict_float: bool) -> Class {
        if strict_float && self == Self::Reassociated { Class::Finding } else { self.class() }
    }

    /// Whether the target ran and behaved differently from the source.
    pub fn is_miscompile(self) -> bool {
        matches!(self, Self::WrongResult | Self::NewUb | Self::Race | Self::Reassociated)
    }

    /// Whether the transform died or hung, which costs an external tool its process.
    pub fn ends_the_process(self) -> bool {
        matches!(self, Self::Crash | Self::Timeout)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
