//! Sorts the groups of a campaign by pass and by cause, and lists what the report's filters can choose from.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use loopcheck_api::campaign::{Finding, Group, Summary};
use loopcheck_api::oracle::explain::Effect;

use crate::Describe;
use crate::words::joined;

/// A group with its position in the summary, which its anchor is made of.
pub(super) type Numbered<'a> = (usize, &'a Group);

pub(super) struct Index<'a> {
    pub by_pass: BTreeMap<&'a str, Vec<Numbered<'a>>>,
    /// The causes with the most groups come first.
    pub by_cause: Vec<(String, Vec<Numbered<'a>>)>,
    pub passes: BTreeSet<&'a str>,
    pub verdicts: BTreeSet<&'static str>,
    pub statuses: BTreeSet<&'static str>,
}

/// What findings of different passes can have in common. The needs of a program are left out for that reason.
fn shared_cause(finding: &Finding) -> String {
    let failure = &finding.failure;
    let effect = failure.effect.filter(|&it| it != Effect::OtherValue).map(|it| it.describe()).unwrap_or_default();
    let parts = [failure.verdict.name().into(), failure.cause.describe(), effect];
    let of_failure = || joined(parts.iter().filter(|part| !part.is_empty()), ": ");
    finding.rewriter().map_or_else(of_failure, Describe::describe)
}

/// The pass that the group is listed under, and then the others under which its samples failed.
pub(super) fn passes(group: &Group) -> Vec<&str> {
    let first = group.finding.failure.pass.as_str();
    std::iter::once(first).chain(group.passes.iter().map(String::as_str).filter(|&pass| pass != first)).collect()
}

impl<'a> Index<'a> {
    pub fn new(Summary { groups, .. }: &'a Summary) -> Self {
        let (mut by_pass, mut by_cause) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for numbered @ (_, Group { finding, .. }) in groups.iter().enumerate() {
            by_pass.entry(finding.failure.pass.as_str()).or_default().push(numbered);
            by_cause.entry(shared_cause(finding)).or_default().push(numbered);
        }
        let mut by_cause = Vec::from_iter(by_cause);
        by_cause.sort_by_key(|(_, groups)| Reverse(groups.len()));
        Self {
            by_pass,
            by_cause,
            passes: groups.iter().flat_map(passes).collect(),
            verdicts: groups.iter().map(|group| group.finding.failure.verdict.name()).collect(),
            statuses: groups.iter().map(|group| group.status.name()).collect(),
        }
    }
}
