//! The part of a finding that is known before the program is reduced.

use loopcheck_oracle::explain::Effect;
use loopcheck_oracle::{Cause, CrashSite, Outcome, UbKind, Verdict};
use serde::{Deserialize, Serialize};

/// How a pass fails, as far as one run shows.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
#[serde(into = "StoredFailure", try_from = "StoredFailure")]
pub struct Failure {
    pub pass: String,
    pub verdict: Verdict,
    pub cause: Cause,
    pub effect: Option<Effect>,
}

#[derive(Serialize, Deserialize)]
struct StoredFailure {
    pass: String,
    verdict: String,
    cause: String,
    effect: Option<String>,
}

impl From<Failure> for StoredFailure {
    fn from(Failure { pass, verdict, cause, effect }: Failure) -> Self {
        Self { pass, verdict: verdict.name().into(), cause: cause.key(), effect: effect.map(|it| it.name().into()) }
    }
}

impl TryFrom<StoredFailure> for Failure {
    type Error = &'static str;

    fn try_from(StoredFailure { pass, verdict, cause, effect }: StoredFailure) -> Result<Self, Self::Error> {
        let verdict = Verdict::from_name(&verdict).ok_or("unknown verdict")?;
        let effect = effect.map(|name| Effect::from_name(&name).ok_or("unknown effect")).transpose()?;
        Ok(Self { pass, verdict, cause: Cause::from_key(&cause), effect })
    }
}

impl Failure {
    pub(crate) fn new(pass: String, outcome: &Outcome, effect: Option<Effect>) -> Self {
        Self { pass, verdict: outcome.verdict(), cause: outcome.cause(), effect }
    }

    /// Whether one iteration too many, or one in the wrong place, often fails in this way.
    pub(crate) fn may_be_wrong_iteration(&self) -> bool {
        use UbKind::*;
        let is_likely_ub =
            matches!(self.cause, Cause::Ub(OutOfBounds | ElementOutOfBounds | SliceOutOfBounds | DivisionByZero));
        self.verdict == Verdict::WrongResult || self.verdict == Verdict::NewUb && is_likely_ub
    }

    /// The way in which a pattern or a folder fails, as a part of a stored key. Which op meets an access out of bounds
    /// depends on the rest of the program, so those kinds of UB are one way.
    pub(crate) fn way(&self) -> String {
        use UbKind::*;
        match &self.cause {
            Cause::Ub(OutOfBounds | OutsideAllocation | ElementOutOfBounds | SliceOutOfBounds | NegativeSize) => {
                Cause::Ub(OutOfBounds).key()
            }
            // One pattern serves many ops and types, and the verifier quotes whichever the program had.
            Cause::Message(message) => {
                let words: Vec<_> = message.split(' ').map(|it| if it.starts_with('\'') { "_" } else { it }).collect();
                format!("{} {}", self.verdict, words.join(" "))
            }
            _ => format!("{} {}", self.verdict, self.cause.key()),
        }
    }

    pub(crate) fn is_crash_without_message(&self) -> bool {
        matches!(self.cause, Cause::Crash(_, CrashSite::Function(_) | CrashSite::Unknown))
    }

    /// Whether the cause alone tells this failure from others, whatever the program.
    pub(crate) fn is_identified_by_cause(&self) -> bool {
        !self.verdict.is_miscompile()
    }
}

#[cfg(test)]
mod tests {
    use loopcheck_oracle::message_pattern;

    use super::*;

    #[test]
    fn a_verifier_complaint_is_one_way_whatever_it_quotes() {
        let way = |message| {
            let cause = Cause::Message(message_pattern(message));
            Failure { pass: "lower".into(), verdict: Verdict::InvalidIr, cause, effect: None }.way()
        };
        let wrong_type = way("'spirv.SDiv' op operand #0 must be an integer, but got 'i1'");
        assert_eq!(wrong_type, way("'spirv.UMod' op operand #1 must be an integer, but got 'index'"));
        assert_ne!(wrong_type, way("'spirv.SDiv' op expects region #0 to have 0 or 1 blocks"));
    }
}
