//! What there is to say of a function beyond its verdict. The text and the JUnit report share it.

use loopcheck_api::FunctionResult;
use loopcheck_api::driver::flags::shell_line;
use loopcheck_api::oracle::{RegionRole, Unreached, Verdict};

use super::lowering;
use crate::advice::advice;
use crate::{Describe, value};

/// How many unreached places are named for one function.
const NAMED_PLACES: usize = 6;

impl Describe for Unreached {
    fn describe(&self) -> String {
        let role = match self.role {
            RegionRole::LoopBody => "the body",
            RegionRole::Then => "the then branch",
            RegionRole::Else => "the else branch",
            RegionRole::DefaultCase => "the default case",
            RegionRole::Case => "a case",
            RegionRole::LaterBlock => "a block",
        };
        format!("{role} of {}", self.owner.name())
    }
}

pub(super) fn flags(result: &FunctionResult) -> Option<String> {
    result.flags.as_ref().map(|flags| shell_line(flags.iter().map(String::as_str)))
}

fn unreached(result: &FunctionResult) -> String {
    let mut all = result.checked.judgement.unreached.iter().map(|it| match result.line_of(it.location) {
        Some(line) => format!("{} at line {line}", it.describe()),
        None => it.describe(),
    });
    let mut places: Vec<_> = all.by_ref().take(NAMED_PLACES).collect();
    places.extend(Some(all.count()).filter(|&rest| rest > 0).map(|rest| format!("and {rest} more")));
    places.join(", ")
}

/// One line for each remark. The flags of a RUN line are among them only `with_flags`.
pub(super) fn remarks(result: &FunctionResult, with_flags: bool) -> Vec<String> {
    let (checked, outcome) = (&result.checked, &result.checked.judgement.outcome);
    let last_good_pass = checked.last_good_pass.as_ref().filter(|_| outcome.verdict() == Verdict::Unsupported);
    let lines = [
        ("", Some(outcome.describe())),
        ("input: ", Some(value::input(&checked.input))),
        ("flags: ", flags(result).filter(|_| with_flags)),
        ("first pass that breaks it: ", checked.first_bad_pass.as_ref().map(ToString::to_string)),
        ("agrees up to and including: ", last_good_pass.map(ToString::to_string)),
        ("never reached: ", Some(unreached(result))),
        ("note: ", lowering::note(result)),
        ("help: ", advice(outcome).map(Into::into)),
    ];
    lines
        .into_iter()
        .filter_map(|(label, text)| Some(format!("{label}{}", text.filter(|it| !it.is_empty())?)))
        .collect()
}
