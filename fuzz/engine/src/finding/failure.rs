//! The part of a finding that needs no reduction, by which cases are first sorted.

use loopcheck_oracle::{Symptom, Verdict, cause};
use serde::{Deserialize, Serialize};

use super::header::one_line;
use crate::explain::Effect;

/// How a pass fails, as far as one run shows.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub pass: String,
    #[serde(with = "verdict_name")]
    pub verdict: Verdict,
    pub cause: String,
    pub effect: Option<Effect>,
}

mod verdict_name {
    use loopcheck_oracle::Verdict;
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(verdict: &Verdict, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(verdict.name())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Verdict, D::Error> {
        Verdict::from_name(&String::deserialize(deserializer)?).ok_or_else(|| de::Error::custom("unknown verdict"))
    }
}

impl Failure {
    pub(crate) fn new(pass: String, symptom: &Symptom, effect: Option<Effect>) -> Self {
        Self { pass, verdict: symptom.verdict, cause: one_line(&symptom.cause).trim().into(), effect }
    }

    pub(crate) fn is_misplaced_work(&self) -> bool {
        self.verdict == Verdict::WrongResult || self.verdict == Verdict::NewUb && cause::is_stray_ub(&self.cause)
    }

    /// A crash with no assertion or other message.
    pub(crate) fn is_bare_signal(&self) -> bool {
        self.verdict == Verdict::Crash && !cause::crash_has_message(&self.cause)
    }

    /// Whether the cause alone tells this failure from others, whatever the program.
    pub(crate) fn is_told_by_cause(&self) -> bool {
        !is_miscompile(self.verdict)
    }
}

pub(crate) fn is_miscompile(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::WrongResult | Verdict::NewUb | Verdict::Race | Verdict::Reassociated)
}
