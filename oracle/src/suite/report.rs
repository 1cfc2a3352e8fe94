//! What checking a file brings out, and what to do about a function that got no judgement.

use std::sync::Arc;

use loopcheck_ir::{Diagnostic, Location};

use super::Text;
use crate::prints::REORDERED_EVENTS;
use crate::{Judgement, Verdict};

pub enum Entry {
    Function(Box<Report>),
    /// A chunk, or a whole file, that there was a reason not to check.
    PassedOver {
        line: Option<usize>,
        reason: String,
    },
    /// A warning, or the error of a text that is invalid.
    Diagnostic(Arc<Text>, Diagnostic),
    Error(String),
}

pub struct Report {
    /// `None` for a file with nothing to run.
    pub function: Option<String>,
    /// Where the function starts; or its chunk, if the tool had to convert it.
    pub line: usize,
    /// The tool's flags, where they came from a RUN line.
    pub flags: Option<String>,
    pub judgement: Judgement,
    pub input: Option<String>,
    /// Of a pipeline, the first pass after which the function is wrong.
    pub first_bad_pass: Option<String>,
    /// Of a pipeline whose result cannot be run, the last pass whose result could, and agreed.
    pub last_good_pass: Option<String>,
    /// What the places in `judgement` refer to.
    pub text: Arc<Text>,
}

/// The first row whose words are part of the detail gives the advice.
const ADVICE: &[(&str, &str)] = &[
    ("out of fuel", "raise --fuel, or give smaller sizes with --arg"),
    ("limit on memory", "raise --max-memory, or give smaller sizes with --arg"),
    ("limit on call depth", "raise --max-call-depth, or give a smaller input with --arg"),
    ("another signature", "add a caller whose signature the passes keep, such as a @main"),
    ("no function of this name", "the passes renamed the function or lowered it too far; leave out the last of them"),
    ("no function with a body", "loopcheck runs `func.func`; put the ops in one, or lower to one with --lower"),
    ("lowering", "try the flags of --lower on the file with the tool alone"),
    ("cannot read", "lower it to upstream's dialects with --lower, or report this text to loopcheck"),
    ("NaN or infinite", "give inputs on which the results stay finite, with --arg"),
    ("rounding may be why", "remove the fastmath flags, or give inputs whose results are exact with --arg"),
    ("order of parallel work", "use a reduction that is associative and commutative"),
    ("reaches a loop", "give arguments on which the loops are defined, with --arg"),
    ("no input can be made", "add a caller that makes the argument, or lower its type with --lower"),
    ("steers control flow", "replace the op with a loop or a branch of scf, or lower it with --lower"),
    ("has no body", "the passes changed or added the declaration; give the function a body"),
    ("in the target", "leave out the passes that bring it in, or lower it with --lower"),
];

impl Report {
    /// The line of the user's file, if `location` is in it.
    pub fn line_of(&self, location: Location) -> Option<u32> {
        (location != Location::UNKNOWN && !self.text.is_converted).then_some(location.line)
    }

    /// What would help to get a judgement, or to accept this one.
    pub fn help(&self) -> Option<&'static str> {
        let detail = &self.judgement.symptom.detail;
        Some(match self.judgement.symptom.verdict {
            Verdict::WrongResult if detail.ends_with(REORDERED_EVENTS) => {
                "if these ops only stand in for work that may be reordered, pass --unordered-events"
            }
            Verdict::SourceUb => "mend the test; or, if it is defined on other inputs, give one with --arg",
            Verdict::Rejected => "run the tool on the file to see its whole message",
            Verdict::Unsupported | Verdict::OutOfFuel => {
                let advice = ADVICE.iter().find(|(words, _)| detail.contains(words));
                advice.map_or("lower it to supported ops with --lower", |(_, advice)| advice)
            }
            _ => return None,
        })
    }
}
