//! The rewrite at fault, native runs, and disputed readings.

use loopcheck_api::campaign::{NativeResult, Reading};
use loopcheck_api::oracle::{Rewrite, Rewriter};
use serde_json::{Value, json};
use similar::TextDiff;

use crate::Describe;

/// `check` shows at most this many lines of what a rewrite changed. Its JSON has both programs whole.
const SHOWN_LINES: usize = 24;

impl Describe for Rewriter {
    fn describe(&self) -> String {
        match self {
            Self::Pattern { name, op } if name.is_empty() => format!("an unnamed pattern on {op}"),
            Self::Pattern { name, op } => {
                format!("the pattern {} on {op}", name.replace("(anonymous namespace)::", ""))
            }
            Self::Folder { op } => format!("the folder of {op}"),
        }
    }
}

impl Describe for NativeResult {
    fn describe(&self) -> String {
        let words = match self {
            Self::Confirms => "native code confirms it",
            Self::ConfirmsUnfolded => "native code confirms it, once the source's operands are hidden from the folder",
            Self::ShowsNothing => "both sides print the same natively, as they may where the fault is UB or a race",
            Self::SourceDiffers => {
                "the source already prints something else natively, so the lowering may be at fault too"
            }
            Self::CannotRun => "it could not be run natively",
        };
        words.into()
    }
}

impl Describe for Reading {
    fn describe(&self) -> String {
        let words = match self {
            Self::AliasInAffine => {
                "it is a fault only if this pass must allow for two memref values that share a buffer"
            }
            Self::EmptyLaunch => "it is a fault only if a launch of size 0 is undefined",
            Self::AffineOverflow => "it is a fault only if an affine expression may not wrap",
            Self::VectorPastRow => "it is a fault only if a vector access may not go on into the next row",
            Self::NarrowIndex => {
                "it is a fault only if this pass must allow for an index that is wider than its integers"
            }
            Self::ExcessPrecision => "it is a fault only if each op must round to its own type",
            Self::OutputAsInput => "it is a fault only if a linalg reduction may read its output as an input",
        };
        words.into()
    }
}

/// The lines that the rewrite changed, as in a unified diff.
pub(crate) fn changed_lines(rewrite: &Rewrite) -> Vec<String> {
    if rewrite.after.is_empty() {
        return Vec::new();
    }
    let diff = TextDiff::from_lines(&rewrite.before, &rewrite.after).unified_diff().context_radius(1).to_string();
    let mut lines: Vec<_> = diff.lines().filter(|line| !line.starts_with("@@")).map(String::from).collect();
    if lines.len() > SHOWN_LINES {
        let rest = lines.split_off(SHOWN_LINES).len();
        lines.push(format!("and {rest} more lines; --json has them"));
    }
    lines
}

pub(crate) fn rewrite_json(Rewrite { by, before, after }: &Rewrite) -> Value {
    let kind = if let Rewriter::Folder { .. } = by { "folder" } else { "pattern" };
    let after = Some(after).filter(|after| !after.is_empty());
    json!({ "kind": kind, "pattern": by.pattern_name(), "op": by.op(), "before": before, "after": after })
}
