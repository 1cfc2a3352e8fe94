//! What `check --baseline` says of a failure.

use loopcheck_api::Baseline;
use loopcheck_api::campaign::Obstacle;
use serde_json::{Value, json};

use crate::Describe;

/// The words for a failure that does not count.
pub(super) const SHARED: &str = "also in the baseline";

fn detail(baseline: &Baseline) -> String {
    match baseline {
        Baseline::CannotRun(obstacle) => obstacle.describe(),
        Baseline::UnsafeFlag(flag) => format!("`{flag}` could make it run code or write a file"),
        Baseline::NoResult => "its check has no such result".into(),
        _ => baseline.outcome().map(Describe::describe).unwrap_or_default(),
    }
}

impl Describe for Baseline {
    fn describe(&self) -> String {
        match self {
            Self::FailsAlike(_) => "fails in the same way".into(),
            Self::Passes(outcome) => format!("does not fail ({})", outcome.verdict()),
            Self::FailsOtherwise(it) => format!("fails in another way ({}: {})", it.verdict(), detail(self)),
            Self::Inconclusive(it) => format!("cannot be judged ({}: {})", it.verdict(), detail(self)),
            Self::CannotRun(_) | Self::UnsafeFlag(_) | Self::NoResult => format!("cannot be judged ({})", detail(self)),
        }
    }
}

pub(super) fn object(baseline: &Baseline) -> Value {
    let obstacle = if let Baseline::CannotRun(obstacle) = baseline { Some(obstacle) } else { None };
    json!({
        "status": baseline.name(),
        "obstacle": obstacle.map(Obstacle::name),
        "verdict": baseline.outcome().map(|outcome| outcome.verdict().name()),
        "detail": Some(detail(baseline)).filter(|text| !text.is_empty()),
    })
}
