//! The counts of a campaign. They add up to the same sum in any order.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use loopcheck_ir::OpKind;
use loopcheck_oracle::{Backend, Class, Judgement, Verdict};
use serde::{Deserialize, Serialize};

/// Cases, by the name of a verdict or a backend.
pub type ByName<T> = BTreeMap<Cow<'static, str>, T>;

/// A reason may name a place in one program, so past this many the rest are counted together.
const MAX_REASONS: usize = 500;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct PassCounts {
    pub cases: u64,
    pub changed: u64,
    pub failures: u64,
}

/// Of the cases that were looked at, how many had an op of some kind, and in how many a pass changed one.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct OpCounts {
    pub cases: u64,
    pub changed: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    pub cases: u64,
    pub changed: u64,
    pub failures: u64,
    pub inconclusive: u64,
    /// Changed cases that got a judgement.
    pub judged: u64,
    pub verdicts: ByName<u64>,
    /// The cases with no judgement, by verdict and reason.
    pub reasons: ByName<BTreeMap<String, u64>>,
    pub backend_runs: ByName<u64>,
    /// The cases whose target has a launch, and those of them that the GPU judged without leaving out any input.
    #[serde(default)]
    pub launches: u64,
    #[serde(default)]
    pub judged_launches: u64,
    /// The cases for which a backend gave no result, by backend and reason.
    pub left_out: ByName<BTreeMap<String, u64>>,
    pub passes: ByName<PassCounts>,
    /// By pass, the cases that it changed and that got no judgement.
    #[serde(default)]
    pub not_judged: ByName<u64>,
    /// By pass and kind of op, for a sample of the cases.
    #[serde(default)]
    pub op_kinds: ByName<ByName<OpCounts>>,
    /// A sample of the cases whose loops were changed, and those of them in which the target's loops repeat.
    #[serde(default)]
    pub changed_loops: u64,
    #[serde(default)]
    pub repeated_loops: u64,
    ops: u64,
    runs: u64,
    ops_executed: u64,
}

fn add_reason(reasons: &mut BTreeMap<String, u64>, reason: &str, cases: u64) {
    let has_room = reasons.len() < MAX_REASONS || reasons.contains_key(reason);
    *reasons.entry(if has_room { reason } else { "other reasons" }.into()).or_default() += cases;
}

impl Counts {
    /// Counts one case, whose source has `ops` ops.
    pub(crate) fn count(&mut self, ops: u64, judgement: &Judgement, class: Class) {
        let verdict = judgement.verdict().name();
        self.cases += 1;
        self.changed += u64::from(judgement.changed);
        self.failures += u64::from(class == Class::Finding);
        self.judged += u64::from(judgement.changed && class != Class::Inconclusive);
        self.ops += ops;
        self.runs += u64::from(judgement.inputs_defined);
        self.ops_executed += judgement.ops_executed;
        *self.verdicts.entry(verdict.into()).or_default() += 1;
        self.inconclusive += u64::from(class == Class::Inconclusive);
        let is_left_out = judgement.left_out.iter().any(|(backend, _)| *backend == Backend::Gpu);
        self.launches += u64::from(judgement.has_launch);
        self.judged_launches += u64::from(judgement.backends.contains(&Backend::Gpu) && !is_left_out);
        judgement.backends.iter().for_each(|backend| *self.backend_runs.entry(backend.name().into()).or_default() += 1);
    }

    pub(crate) fn count_reason(&mut self, verdict: Verdict, reason: &str) {
        add_reason(self.reasons.entry(verdict.name().into()).or_default(), reason, 1);
    }

    pub(crate) fn count_left_out(&mut self, backend: Backend, reason: &str) {
        add_reason(self.left_out.entry(backend.name().into()).or_default(), reason, 1);
    }

    pub(crate) fn count_pass(&mut self, name: impl Into<Cow<'static, str>>, more: PassCounts) {
        let counts = self.passes.entry(name.into()).or_default();
        counts.cases += more.cases;
        counts.changed += more.changed;
        counts.failures += more.failures;
    }

    /// Counts the kinds of op in one case, each with whether `pass` changed one.
    pub(crate) fn count_op_kinds(&mut self, pass: &str, kinds: impl IntoIterator<Item = (OpKind, bool)>) {
        let counts = self.op_kinds.entry(pass.to_owned().into()).or_default();
        for (kind, is_changed) in kinds {
            let counts = counts.entry(kind.name().into()).or_default();
            counts.cases += 1;
            counts.changed += u64::from(is_changed);
        }
    }

    /// The kinds of op that `pass` changed, the most often changed first, and those that it never touched.
    pub fn ops_of(&self, pass: &str) -> (Vec<(&str, OpCounts)>, Vec<&str>) {
        let all = self.op_kinds.get(pass).into_iter().flatten().map(|(name, &counts)| (&**name, counts));
        let (mut changed, untouched): (Vec<_>, Vec<_>) = all.partition(|(_, counts)| counts.changed > 0);
        changed.sort_by_key(|(_, counts)| Reverse(counts.changed));
        (changed, untouched.into_iter().map(|(name, _)| name).collect())
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.cases += other.cases;
        self.changed += other.changed;
        self.failures += other.failures;
        self.inconclusive += other.inconclusive;
        self.judged += other.judged;
        self.launches += other.launches;
        self.judged_launches += other.judged_launches;
        self.ops += other.ops;
        self.runs += other.runs;
        self.ops_executed += other.ops_executed;
        self.changed_loops += other.changed_loops;
        self.repeated_loops += other.repeated_loops;
        for (pass, theirs) in other.op_kinds {
            let ours = self.op_kinds.entry(pass).or_default();
            for (kind, more) in theirs {
                let counts = ours.entry(kind).or_default();
                (counts.cases, counts.changed) = (counts.cases + more.cases, counts.changed + more.changed);
            }
        }
        for (ours, theirs) in [
            (&mut self.verdicts, other.verdicts),
            (&mut self.backend_runs, other.backend_runs),
            (&mut self.not_judged, other.not_judged),
        ] {
            theirs.into_iter().for_each(|(name, cases)| *ours.entry(name).or_default() += cases);
        }
        for (ours, theirs) in [(&mut self.reasons, other.reasons), (&mut self.left_out, other.left_out)] {
            for (name, reasons) in theirs {
                let ours = ours.entry(name).or_default();
                reasons.into_iter().for_each(|(reason, cases)| add_reason(ours, &reason, cases));
            }
        }
        other.passes.into_iter().for_each(|(name, counts)| self.count_pass(name, counts));
    }

    pub fn mean_ops(&self) -> f64 {
        self.ops as f64 / self.cases.max(1) as f64
    }

    pub fn mean_ops_executed(&self) -> f64 {
        self.ops_executed as f64 / self.runs.max(1) as f64
    }
}
