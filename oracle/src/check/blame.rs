//! Finds the pass of a pipeline after which a function is wrong, or can no longer be run.

use loopcheck_ir::pipeline::PassSpec;

use super::Checked;
use super::transformed::Transformed;
use crate::{Class, Oracle, Verdict};

pub(super) struct Blame<'a> {
    pub oracle: &'a Oracle,
    pub passes: &'a [PassSpec],
    /// The source after the first pass, after the first two, and so on. All functions share these.
    pub prefixes: Vec<Transformed<'a>>,
}

impl Blame<'_> {
    /// Checks ever longer prefixes of the pipeline on the functions in `checked` that fail or cannot be run. A finding
    /// is replaced by that of the shortest prefix that has one.
    pub fn apply<'c>(&self, checked: impl Iterator<Item = &'c mut Checked>) {
        let is_finding = |it: &Checked| self.oracle.is_finding(&it.judgement.outcome);
        let cannot_run = |it: &Checked| it.judgement.verdict() == Verdict::Unsupported && !it.is_limited_by_source();
        let mut open: Vec<_> =
            checked.filter(|it| self.passes.len() > 1 && (is_finding(it) || cannot_run(it))).collect();
        for (prefix, pass) in self.prefixes.iter().zip(self.passes) {
            if open.is_empty() {
                return;
            }
            // What was taken for a pass may be a setting, without which the tool does not start.
            let Ok(results) = prefix.results(open.iter().filter_map(|it| it.function).collect()) else { continue };
            for early in results {
                let Some(position) = open.iter().position(|it| it.function == early.function) else { continue };
                match self.oracle.class(early.judgement.verdict()) {
                    Class::Finding => *open.remove(position) = Checked { first_bad_pass: Some(pass.clone()), ..early },
                    Class::Clean => open[position].last_good_pass = Some(pass.clone()),
                    _ if early.judgement.verdict() == Verdict::Unknown => {}
                    // After this pass nothing is known, so no later pass can be shown to be the first bad one.
                    Class::Inconclusive => drop(open.remove(position)),
                }
            }
        }
        if !self.oracle.jobs.is_cancelled() {
            open.into_iter().filter(|it| is_finding(it)).for_each(|it| it.first_bad_pass = self.passes.last().cloned());
        }
    }
}
