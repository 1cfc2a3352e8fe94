//! The summary of a campaign, or of a merge of several, as text.

use std::cmp::Reverse;
use std::path::Path;
use std::time::Duration;

use loopcheck_api::Error;
use loopcheck_api::campaign::{Counts, FINDINGS, Group, PassCounts, REPORT, Status, Summary};
use loopcheck_api::oracle::{Backend, Cause, Class};

use super::{cause, json, reach};
use crate::Describe;
use crate::terminal::{emit, emit_line, paint, warn};
use crate::words::{counted, percent, shortened};

/// A pass that changes fewer cases than this in a hundred has hardly been tested.
const SELDOM: u64 = 5;

/// The text shows only this many reasons and shards, and this much of a cause. `campaign.json` has the rest.
const SHOWN_REASONS: usize = 6;
const NAMED_SHARDS: usize = 100;
const CAUSE_WIDTH: usize = 96;

fn totals(summary: &Summary, time: Option<Duration>) -> Vec<String> {
    let counts @ Counts { cases, changed, inconclusive, failures, .. } = &summary.counts;
    let time = time.map(|time| format!(" in {:.1} s", time.as_secs_f64())).unwrap_or_default();
    let known = Some(summary.known_cases()).filter(|&known| known > 0).map(|known| format!(" ({known} known)"));
    let (known, share) = (known.unwrap_or_default(), percent(*changed, *cases));
    let runs = Backend::ALL.map(|backend| format!("{} {}", backend.name(), summary.runs_on(backend)));
    let mut lines = vec![
        format!(
            "{}{time}: {changed} changed ({share}), {inconclusive} inconclusive, {failures} failed{known}",
            counted(*cases, "case")
        ),
        format!("on average {:.0} ops, {:.0} executed a run", counts.mean_ops(), counts.mean_ops_executed()),
        format!("cases per backend: {}", runs.join(", ")),
    ];
    if let &Counts { launches: launches @ 1.., judged_launches: judged, .. } = counts {
        lines.push(format!(
            "cases with a launch: {launches}, judged on the GPU: {judged} ({})",
            percent(judged, launches)
        ));
    }
    for (all, what) in [(&counts.left_out, " backend left out"), (&counts.reasons, "")] {
        let mut reasons: Vec<_> = all.iter().flat_map(|(name, it)| it.iter().map(move |it| (name, it))).collect();
        reasons.sort_by_key(|(_, (_, cases))| Reverse(**cases));
        for (name, (reason, cases)) in reasons.into_iter().take(SHOWN_REASONS) {
            let name = paint(Class::Inconclusive, format!("{name}{what}"));
            // UB in the source is counted under the stored key of its cause.
            let reason = if let Cause::Ub(kind) = Cause::from_key(reason) { &kind.describe() } else { reason };
            lines.push(format!("{name}: {}: {reason}", counted(*cases, "case")));
        }
    }
    lines
}

fn table(groups: &[Group]) -> Vec<String> {
    let row = |group: &Group| {
        let (finding, failure) = (&group.finding, &group.finding.failure);
        let cause = shortened(&cause::of_finding(finding), CAUSE_WIDTH);
        let label = finding.header().label.map(|label| format!(" [{label}]")).unwrap_or_default();
        let label = label + if finding.evidence.reading.is_some() { " [disputed]" } else { "" };
        let status = if group.status == Status::New { String::new() } else { format!(" [{}]", group.status.name()) };
        let [cases, ops] = [group.cases, finding.ops].map(|number| number.to_string());
        [failure.pass.clone(), failure.verdict.to_string(), cases, ops, format!("{cause}{label}{status}")]
    };
    let head = ["pass", "verdict", "cases", "ops", "cause"].map(String::from);
    let rows: Vec<_> = std::iter::once(head).chain(groups.iter().map(row)).collect();
    let [first, second, third, fourth] = [0, 1, 2, 3].map(|at| rows.iter().map(|row| row[at].len()).max().unwrap_or(0));
    let classes =
        groups.iter().map(|it| Some(if it.status == Status::New { Class::Finding } else { Class::Inconclusive }));
    let line = |([pass, verdict, cases, ops, cause], class): ([String; 5], Option<Class>)| {
        let verdict = format!("{verdict:second$}");
        let verdict = class.map_or(verdict.clone(), |class| paint(class, verdict));
        format!("{pass:first$}  {verdict}  {cases:>third$}  {ops:>fourth$}  {}", cause.trim_start()).trim_end().into()
    };
    rows.into_iter().zip(std::iter::once(None).chain(classes)).map(line).collect()
}

fn show(summary: &Summary, folder: &Path, time: Option<Duration>, as_json: bool) -> Result<(), Error> {
    if as_json {
        emit(&format!("{}\n", json::summary(summary)))?;
    } else {
        let mut lines = totals(summary, time);
        lines.extend(reach::lines(summary));
        if !summary.groups.is_empty() {
            lines.extend([String::new(), table(&summary.groups).join("\n"), String::new()]);
        }
        let (findings, report) = (folder.join(FINDINGS), folder.join(REPORT));
        lines.push(match (summary.findings().count(), summary.class()) {
            (0, Class::Clean) if summary.groups.is_empty() => paint(Class::Clean, "no findings"),
            (0, Class::Clean) => paint(Class::Clean, "no new findings"),
            (0, class) => paint(class, "no judgement"),
            (count, class) => format!(
                "{}{} in {}; see {}",
                paint(class, counted(count, "finding")),
                Some(summary.disputed().count())
                    .filter(|&it| it > 0)
                    .map_or(String::new(), |it| format!(" ({it} disputed)")),
                findings.display(),
                report.display()
            ),
        });
        let unconfirmed = summary.groups.iter().filter(|it| it.status == Status::Unconfirmed).filter_map(Group::file);
        lines.extend(unconfirmed.map(|file| format!("unconfirmed: {}", folder.join(file).display())));
        emit_line(&lines.join("\n"))?;
    }
    warnings(summary).iter().for_each(|warning| warn(warning));
    Ok(())
}

/// The ways in which a campaign tested less than its user may think.
pub fn warnings(summary: &Summary) -> Vec<String> {
    let (counts, mut warnings) = (&summary.counts, Vec::new());
    if counts.judged == 0 && counts.failures == 0 {
        warnings.push("no case was both changed and judged, so nothing was tested".into());
    } else if let [(name, PassCounts { cases, changed, .. })] =
        Vec::from_iter(counts.passes.iter().filter(|it| it.1.cases > 0))[..]
        && 100 * changed < SELDOM * cases
    {
        let share = percent(*changed, *cases);
        warnings.push(format!("{name} changed only {share} of the cases; try --corpus with programs that it works on"));
    }
    warnings.extend(reach::loops_warning(counts));
    let is_left_large = |group: &&Group| group.finding.needs.is_none() && summary.settings.iter().all(|it| it.reduces);
    if let count @ 1.. = summary.findings().filter(is_left_large).count() {
        warnings
            .push(format!("there was no time to reduce {}; `loopcheck reduce` does that", counted(count, "finding")));
    }
    if let count @ 1.. = summary.ungrouped_cases() {
        let cases = counted(count, "failing case");
        warnings.push(format!(
            "there was no time to find the causes of {cases}; a longer campaign, or one on a single pass, has it"
        ));
    }
    warnings
}

pub fn show_run(summary: &Summary, folder: &Path, time: Duration, as_json: bool) -> Result<(), Error> {
    show(summary, folder, Some(time), as_json)?;
    if !summary.unfinished.is_empty() {
        warn("the campaign was interrupted; the same command with --resume goes on with it");
    }
    Ok(())
}

pub fn show_merged(summary: &Summary, folder: &Path, as_json: bool) -> Result<(), Error> {
    show(summary, folder, None, as_json)?;
    for (shards, what) in [(&summary.missing, "is missing"), (&summary.unfinished, "did not finish")] {
        shards
            .iter()
            .take(NAMED_SHARDS)
            .for_each(|(seed, shard)| warn(&format!("shard {shard} of seed {seed} {what}")));
    }
    Ok(())
}
