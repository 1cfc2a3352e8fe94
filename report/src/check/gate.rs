//! What a result was allowed: its assumptions, and why it does not fail the run.

use loopcheck_api::oracle::{Leniency, Verdict};
use loopcheck_api::{Assumed, Excuse, FunctionResult, Origin};
use serde_json::{Value, json};

use super::baseline::SHARED;
use crate::Describe;

impl Describe for Excuse {
    fn describe(&self) -> String {
        match self {
            Self::Waived(waiver) => format!("waived at line {}: {}", waiver.line, waiver.reason),
            Self::Known => "known".into(),
            Self::Baseline => SHARED.into(),
        }
    }
}

/// What the last line calls the results with this excuse.
pub(super) fn kind(excuse: &Excuse) -> &'static str {
    match excuse {
        Excuse::Waived(_) => "waived",
        Excuse::Known => "known",
        Excuse::Baseline => SHARED,
    }
}

/// Each assumption, with where it was stated. No assumption has a part in `unchanged`.
fn assumptions(result: &FunctionResult) -> impl Iterator<Item = (String, Option<String>)> {
    let stated = result.assumed.iter().map(|Assumed { assumption, origin }| {
        let origin = match origin {
            Origin::Flag => None,
            Origin::Settings(path) => Some(path.display().to_string()),
            Origin::Comment(line) => Some(format!("line {line}")),
        };
        (assumption.to_string(), origin)
    });
    let implied = result.checked.judgement.leniencies.iter().map(|leniency| {
        let words = match leniency {
            Leniency::SizesAndSteps => "no size is negative and no step below 1",
            Leniency::OrderOfPlaceholders => "placeholder ops may run in any order",
        };
        (words.into(), Some("--run-lines".into()))
    });
    stated.chain(implied).filter(|_| result.checked.judgement.verdict() != Verdict::Unchanged)
}

pub(super) fn assumptions_text(result: &FunctionResult) -> String {
    let one = |(what, origin): (String, Option<String>)| origin.map_or(what.clone(), |it| format!("{what} ({it})"));
    assumptions(result).map(one).collect::<Vec<_>>().join(", ")
}

pub(super) fn assumptions_json(result: &FunctionResult) -> Value {
    assumptions(result).map(|(what, origin)| json!({ "what": what, "from": origin })).collect()
}
