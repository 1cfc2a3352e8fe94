//! Says how far a campaign reached: the ops that a pass changed, and the passes that were not reached or not judged.

use loopcheck_api::campaign::{Counts, Summary};

use crate::words::{counted, joined, percent};

/// The text names only this many ops and passes of a list. `campaign.json` has the rest.
const NAMED: usize = 12;

/// Loops that repeat in fewer cases than this in a hundred have hardly been tested. Fewer cases than `ENOUGH` say
/// nothing.
const SELDOM: u64 = 3;
const ENOUGH: u64 = 20;

fn some_of<'n>(names: impl IntoIterator<Item = &'n str>) -> String {
    let names: Vec<_> = names.into_iter().collect();
    let rest = names.len().checked_sub(NAMED).filter(|&rest| rest > 0).map(|rest| format!(" and {rest} more"));
    joined(names.into_iter().take(NAMED), ", ") + &rest.unwrap_or_default()
}

/// Each kind of op that `pass` changed, with the share of the cases with such an op in which it did.
pub(super) fn changed_ops(counts: &Counts, pass: &str) -> Vec<String> {
    counts.ops_of(pass).0.into_iter().map(|(name, it)| format!("{name} {}", percent(it.changed, it.cases))).collect()
}

pub(super) fn not_judged(counts: &Counts, pass: &str) -> u64 {
    counts.not_judged.get(pass).copied().unwrap_or(0)
}

pub(super) fn lines(summary: &Summary) -> Vec<String> {
    let (counts, mut lines) = (&summary.counts, Vec::new());
    let tried: Vec<_> = counts.passes.iter().filter(|(_, it)| it.cases > 0).collect();
    if let [(pass, _)] = tried[..] {
        let (changed, untouched) = (changed_ops(counts, pass), counts.ops_of(pass).1);
        lines.extend(
            (!changed.is_empty()).then(|| format!("ops changed: {}", some_of(changed.iter().map(String::as_str)))),
        );
        lines.extend((!untouched.is_empty()).then(|| format!("ops never touched: {}", some_of(untouched))));
    } else {
        let unjudged = tried.iter().filter(|(pass, it)| 2 * not_judged(counts, pass) > it.changed);
        let unjudged: Vec<_> = unjudged.map(|(pass, _)| &***pass).collect();
        if !unjudged.is_empty() {
            lines.push(format!("mostly not judged, so only crashes and invalid IR would show: {}", some_of(unjudged)));
        }
    }
    if !summary.not_reached.is_empty() {
        let names = joined(summary.not_reached.iter(), ", ");
        lines.push(format!("{} not reached: {names}", summary.not_reached.len()));
    }
    lines
}

pub(super) fn loops_warning(Counts { changed_loops, repeated_loops, .. }: &Counts) -> Option<String> {
    (*changed_loops >= ENOUGH && 100 * repeated_loops < SELDOM * changed_loops).then(|| {
        format!(
            "the loops that the passes made had a second iteration in only {repeated_loops} of a sample of {}; give \
             any size that they use as an option, or try --corpus with longer loops",
            counted(*changed_loops, "case")
        )
    })
}
