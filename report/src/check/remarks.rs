//! What there is to say of a function beyond its verdict. The text and the JUnit report share it.

use loopcheck_api::FunctionResult;
use loopcheck_api::driver::flags::shell_line;
use loopcheck_api::oracle::{RegionRole, Unreached, Verdict};

use super::lowering;
use crate::advice::advice;
use crate::{Describe, evidence, value};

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

/// The first few of `items`, and how many more there are.
fn listed(mut items: impl Iterator<Item = String>) -> String {
    let mut named: Vec<_> = items.by_ref().take(NAMED_PLACES).collect();
    named.extend(Some(items.count()).filter(|&rest| rest > 0).map(|rest| format!("and {rest} more")));
    named.join(", ")
}

fn unreached(result: &FunctionResult) -> String {
    listed(result.checked.judgement.unreached.iter().map(|it| match result.line_of(it.location) {
        Some(line) => format!("{} at line {line}", it.describe()),
        None => it.describe(),
    }))
}

/// A user may never see the text of a target, so its ops are named by their order and not by their lines.
pub(super) fn in_target(unreached: &Unreached) -> String {
    format!("{} #{} in @{}", unreached.describe(), unreached.ordinal, unreached.function)
}

fn unreached_in_target(result: &FunctionResult, ran_once: bool) -> String {
    listed(result.checked.judgement.unreached_in_target.iter().filter(|it| it.ran_once == ran_once).map(in_target))
}

fn functions(names: &[String], then: &str) -> Option<String> {
    (!names.is_empty()).then(|| listed(names.iter().map(|name| format!("@{name}"))) + then)
}

/// One line for each remark. The flags of a RUN line are among them only `with_flags`.
pub(super) fn remarks(result: &FunctionResult, with_flags: bool) -> Vec<String> {
    let (checked, outcome) = (&result.checked, &result.checked.judgement.outcome);
    let last_good_pass = checked.last_good_pass.as_ref().filter(|_| outcome.verdict() == Verdict::Unsupported);
    let lines = [
        ("", Some(outcome.describe())),
        ("assuming: ", Some(super::gate::assumptions_text(result))),
        ("vscale: ", Some(listed(checked.judgement.vscales.iter().map(u32::to_string)))),
        ("input: ", Some(value::input(&checked.input))),
        ("globals: ", Some(value::globals(&checked.judgement.setup))),
        ("calls: ", Some(value::calls(&checked.calls))),
        ("flags: ", flags(result).filter(|_| with_flags)),
        ("first pass that breaks it: ", checked.first_bad_pass.as_ref().map(ToString::to_string)),
    ];
    let rewrite = checked.first_bad_rewrite.iter().flat_map(|rewrite| {
        let changes = evidence::changed_lines(rewrite).into_iter().map(|line| ("  ", Some(line)));
        std::iter::once(("first rewrite that breaks it: ", Some(rewrite.by.describe()))).chain(changes)
    });
    let further = [
        ("the baseline: ", result.baseline.as_ref().map(Describe::describe)),
        ("agrees up to and including: ", last_good_pass.map(ToString::to_string)),
        ("never reached: ", Some(unreached(result))),
        ("never reached in the target: ", Some(unreached_in_target(result, false))),
        ("never ran twice in the target: ", Some(unreached_in_target(result, true))),
        ("changed, but never called: ", functions(&checked.not_called, "; check such a function with --entry")),
        ("judged only through this caller: ", functions(&checked.fitted_callees, "")),
        ("note: ", lowering::note(result)),
        ("help: ", advice(checked).map(Into::into)),
    ];
    lines
        .into_iter()
        .chain(crate::proof::remarks(outcome))
        .chain(rewrite)
        .chain(further)
        .filter_map(|(label, text)| Some(format!("{label}{}", text.filter(|it| !it.is_empty())?)))
        .collect()
}
