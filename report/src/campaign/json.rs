//! `fuzz --json` and `campaign.json`. Fields are only ever added; `docs/formats.md` lists them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use loopcheck_api::campaign::{FORMAT, Group, Settings, Shard, Summary};
use loopcheck_api::oracle::Backend;
use loopcheck_api::oracle::explain::Effect;
use serde_json::{Value, json};

use super::issue;
use crate::evidence::rewrite_json;

pub(super) fn summary(summary: &Summary) -> Value {
    let group = |group: &Group| {
        let (failure, header, evidence) = (&group.finding.failure, group.finding.header(), &group.finding.evidence);
        json!({
            "status": group.status.name(), "file": group.file(), "cases": group.cases, "samples": group.samples,
            "pass": failure.pass, "verdict": failure.verdict.name(), "cause": failure.cause.key(),
            "effect": failure.effect.map(Effect::name),
            "needs": group.finding.needs, "label": header.label, "ops": group.finding.ops,
            "run": header.run, "detail": header.detail, "explanation": header.why,
            "passes": group.passes, "rewrite": evidence.rewrite.as_ref().map(rewrite_json), "stack": evidence.stack,
            "native": evidence.native, "reading": evidence.reading,
            "title": issue::title(&group.finding), "report": issue::markdown(&group.finding),
        })
    };
    let reasons = |key: &str, all: &BTreeMap<Cow<str>, BTreeMap<String, u64>>| {
        let each = all.iter().flat_map(|(name, reasons)| reasons.iter().map(move |reason| (name, reason)));
        Value::from_iter(each.map(|(name, (reason, cases))| json!({ key: name, "reason": reason, "cases": cases })))
    };
    let shards = |shards: &[(u64, Shard)]| {
        Value::from_iter(shards.iter().map(|(seed, shard)| json!({ "seed": seed, "shard": shard.to_string() })))
    };
    let common = |part: fn(&Settings) -> Value| {
        let mut parts = summary.settings.iter().map(part);
        parts.next().filter(|first| parts.all(|other| other == *first))
    };
    let counts = &summary.counts;
    let ops = |pass: &Cow<str>| {
        let (changed, untouched) = counts.ops_of(pass);
        (pass.to_string(), json!({ "changed": BTreeMap::from_iter(changed), "untouched": untouched }))
    };
    json!({
        "format": FORMAT,
        "version": env!("CARGO_PKG_VERSION"),
        "seed": common(|settings| settings.seed.into()),
        "subject": common(|settings| settings.subject.clone().into()),
        "shards": shards(&summary.shards),
        "unfinished_shards": shards(&summary.unfinished),
        "missing_shards": shards(&summary.missing),
        "cases": counts.cases,
        "changed": counts.changed,
        "inconclusive": counts.inconclusive,
        "failures": counts.failures,
        "known": summary.known_cases(),
        "findings": summary.findings().count(),
        "disputed": summary.disputed().count(),
        "ungrouped": summary.ungrouped_cases(),
        "mean_ops": counts.mean_ops(),
        "mean_ops_executed": counts.mean_ops_executed(),
        "backend_runs": Value::from_iter(Backend::ALL.map(|backend| (backend.name(), summary.runs_on(backend)))),
        "launches": { "cases": counts.launches, "judged": counts.judged_launches },
        "verdicts": counts.verdicts,
        "passes": counts.passes,
        "not_reached": summary.not_reached,
        "not_judged": counts.not_judged,
        "op_kinds": Value::from_iter(counts.op_kinds.keys().map(ops)),
        "loops": { "cases": counts.changed_loops, "repeated": counts.repeated_loops },
        "reasons": reasons("verdict", &counts.reasons),
        "left_out": reasons("backend", &counts.left_out),
        "groups": Value::from_iter(summary.groups.iter().map(group)),
    })
}
