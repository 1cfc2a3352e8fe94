//! What a clean verdict does not show when both sides went through `--lower`.

use loopcheck_api::FunctionResult;
use loopcheck_api::oracle::{Class, Verdict};

use crate::words::joined;

pub(super) fn note(result: &FunctionResult) -> Option<String> {
    if !result.checked.is_lowered || result.class != Class::Clean {
        return None;
    }
    let passes = joined(result.folding_passes.iter().map(|name| format!("`{name}`")), ", ");
    let cause = match result.checked.judgement.verdict() {
        _ if !passes.is_empty() => {
            format!("--lower runs {passes}, which may fold the source as the passes under test did")
        }
        Verdict::Unchanged => "the two sides are the same after --lower, which may fold the source too".into(),
        _ => "--lower may fold the source too".into(),
    };
    Some(format!("{cause}; a wrong fold that is on both sides is not seen"))
}
