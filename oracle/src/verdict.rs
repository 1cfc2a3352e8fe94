//! What the oracle can say about a function.

use std::fmt;

use loopcheck_ir::Diagnostic;

use crate::{Backend, Input, Unreached};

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

            fn class(self) -> Class {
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
}

impl Verdict {
    /// With `strict_float`, a difference in rounding is a finding too.
    pub fn class_under(self, strict_float: bool) -> Class {
        if strict_float && self == Self::Reassociated { Class::Finding } else { self.class() }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A verdict with its grounds.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Symptom {
    pub verdict: Verdict,
    /// What tells this failure from others with its verdict. It holds nothing that is peculiar to one program.
    pub cause: String,
    /// One line for a person.
    pub detail: String,
}

impl Symptom {
    pub fn new(verdict: Verdict, cause: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { verdict, cause: cause.into(), detail: detail.into() }
    }

    pub(crate) fn unsupported(why: &str) -> Self {
        Self::new(Verdict::Unsupported, why, why)
    }

    pub(crate) fn plain(verdict: Verdict) -> Self {
        Self::new(verdict, "", "")
    }

    /// For a message such as a verifier's, whose numbers and quoted types vary from program to program.
    pub(crate) fn from_message(verdict: Verdict, message: &str) -> Self {
        let word = |word: &str| {
            match word.contains(|next: char| next.is_ascii_digit() || "%<>@".contains(next)) {
                true => "_",
                false => word,
            }
            .to_owned()
        };
        let mut words: Vec<String> = message.split_whitespace().map(word).collect();
        words.dedup();
        words.truncate(16);
        Self::new(verdict, words.join(" "), message)
    }

    /// Whether a variant of a failing program, such as its reproducer, still shows this failure. The kind of UB
    /// may differ: a poison cell becomes a poison print once it is printed.
    pub fn is_shown_by(&self, other: &Self) -> bool {
        let by_cause = matches!(self.verdict, Verdict::Crash | Verdict::InvalidIr | Verdict::BackendMismatch);
        self.verdict == other.verdict && (!by_cause || self.cause == other.cause)
    }
}

/// All that was learned about one function.
#[derive(Clone, Debug)]
pub struct Judgement {
    pub symptom: Symptom,
    /// Whether the passes changed the function or anything that it refers to.
    pub changed: bool,
    /// The input that shows the symptom.
    pub input: Option<Input>,
    /// Where the source stopped, if that is the reason for the verdict.
    pub in_source: Option<Diagnostic>,
    pub inputs_tried: u32,
    /// The inputs on which the source ran to its end.
    pub inputs_defined: u32,
    /// By the source, over the defined inputs.
    pub ops_executed: u64,
    /// The backends that gave a result.
    pub backends: Vec<Backend>,
    /// The witnesses that had something to run and gave no result, each with its reason.
    pub left_out: Vec<(Backend, String)>,
    pub warnings: Vec<String>,
    /// What no input made from the signature entered, in a function that agrees.
    pub unreached: Vec<Unreached>,
}

impl From<Symptom> for Judgement {
    fn from(symptom: Symptom) -> Self {
        Self {
            symptom,
            changed: false,
            input: None,
            in_source: None,
            inputs_tried: 0,
            inputs_defined: 0,
            ops_executed: 0,
            backends: Vec::new(),
            left_out: Vec::new(),
            warnings: Vec::new(),
            unreached: Vec::new(),
        }
    }
}
