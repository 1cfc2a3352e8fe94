//! Runs cases through an external tool, and finds the pass or transform op that each change and failure is due to.

use std::cell::OnceCell;
use std::ops::Range;
use std::time::Duration;

use loopcheck_driver::{Tool, ToolError, ToolFailure, UnrepeatedCrash};
use loopcheck_generate::Script;
use loopcheck_ir::program::extract_function_with;
use loopcheck_ir::{Module, SymbolTable};
use loopcheck_oracle::{Class, Judgement, Side, Subject, Verdict};

use super::batch::{Batch, Judged};
use super::{Campaign, reach, unrepeated};
use crate::cases::{Case, Plan};
use crate::catalogue::Entry;
use crate::changes::Changes;
use crate::results::{Limit, PassCounts};

/// The name under which a survey counts its random pipelines.
const PIPELINES: &str = "(pipelines)";

/// In a survey with a time limit, a tool that takes this long for a batch, or a quarter of it for one case, is taken to
/// hang. A few hangs would otherwise use up the time of dozens of passes. A finding is confirmed under the full limit.
const HANGING: Duration = Duration::from_secs(6);

/// A case, with its own script or a part of that.
type Trial<'c> = (&'c Case<'c>, Option<Script>);

/// The result of one run of the tool: the targets of some trials, or what went wrong with one.
struct Output<'o> {
    result: Result<&'o Module, &'o ToolFailure>,
    symbols: OnceCell<SymbolTable<'o>>,
}

impl Output<'_> {
    fn target(&self, case: &Case) -> Option<Module> {
        let all = self.result.ok()?;
        Some(extract_function_with(
            all,
            self.symbols.get_or_init(|| SymbolTable::new(all)),
            case.entry().name(&case.module),
        ))
    }
}

impl Batch<'_> {
    /// The survey's row for `case`.
    fn row(&self, case: &Case) -> Option<&'static Entry> {
        if let Plan::Survey(survey) = &self.campaign.cases.plan { survey.row(case.number) } else { None }
    }

    fn limited(&self, tool: &Tool) -> Tool {
        match (&self.campaign.cases.plan, self.campaign.limit) {
            (Plan::Survey(_), Limit::Time(_)) => tool.with_time_limit(HANGING),
            _ => tool.clone(),
        }
    }

    /// Puts a prefix of `trials` through the tool, for as long as `is_wanted`.
    fn transform(
        &self,
        tool: &Tool,
        trials: &[Trial],
        is_wanted: &dyn Fn() -> bool,
        deliver: &mut dyn FnMut(Range<usize>, Output),
    ) -> Result<Vec<UnrepeatedCrash>, ToolError> {
        let (tool, options) = (self.limited(tool), tool.print_options());
        let parts: Vec<_> = trials.iter().map(|(case, script)| case.part(script.as_ref(), &options)).collect();
        let deliver = &mut |positions, result: Result<&Module, &ToolFailure>| {
            deliver(positions, Output { result, symbols: OnceCell::new() });
        };
        // The batches of a survey are too small for bisection to pay, and scripts have to be joined into one.
        match matches!(self.campaign.cases.plan, Plan::Survey(_)) || trials.iter().any(|(_, it)| it.is_some()) {
            true => tool.transform_parts(&parts, is_wanted, deliver),
            false => tool.transform_all(&Vec::from_iter(parts.into_iter().map(|it| it.ops)), is_wanted, deliver),
        }
    }

    /// Whether other passes or transform ops make the input of the one under test.
    fn is_prepared(&self, case: &Case) -> bool {
        case.script.as_ref().is_some_and(Script::makes_its_input)
            || self.row(case).is_some_and(|it| !it.after.is_empty())
    }

    /// Whether the kinds of op that change are counted. A survey has too few cases of each pass to take a sample.
    fn is_measured(&self, case: &Case) -> bool {
        match &self.campaign.cases.plan {
            Plan::Survey(_) => self.row(case).is_some(),
            _ => case.script.is_some() || reach::is_sampled(case.number),
        }
    }

    /// Judges a prefix of `trials`, for as long as `is_wanted`. Only a case that fails or is measured comes with its
    /// target.
    fn judge_with_tool(
        &mut self,
        tool: &Tool,
        trials: &[Trial],
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<Vec<Judged>, ToolError> {
        let mut judged = Vec::new();
        let crashes = self.transform(tool, trials, is_wanted, &mut |positions, output| {
            let side = output.result.map(Side::new);
            for (case, _) in &trials[positions] {
                let judgement = match &side {
                    Ok(side) => case.judge(&self.campaign.oracle, side),
                    Err(failure) => Judgement::of((*failure).clone()),
                };
                let target = (self.fails(&judgement) || self.is_measured(case)).then(|| output.target(case)).flatten();
                judged.push((judgement, target));
            }
        })?;
        let Campaign { renderer, cases: all, .. } = self.campaign;
        // The crashes that the tool has kept are from before the first case, and are counted with it.
        let kept = tool.take_kept_crashes().into_iter().map(|crash| (0, crash));
        for (first, crash) in kept.chain(crashes.into_iter().map(|crash| (crash.programs.start, crash))) {
            unrepeated::add(&mut self.tally, *renderer, tool, crash, all.seed, trials[first].0.number);
        }
        Ok(judged)
    }

    /// For each changed case whose input is prepared, what it becomes without the pass or transform op under test.
    fn baselines(&self, tool: &Tool, cases: &[Case], judged: &[Judged]) -> Result<Vec<Option<Module>>, ToolError> {
        let mut baselines = vec![None; judged.len()];
        let is_needed = |&at: &usize| judged[at].0.changed && judged[at].1.is_some() && self.is_prepared(&cases[at]);
        let needed: Vec<_> = (0..judged.len()).filter(is_needed).collect();
        let Some(&first) = needed.first() else { return Ok(baselines) };
        let trials: Vec<_> =
            needed.iter().map(|&at| (&cases[at], cases[at].script.as_ref().map(Script::without_test))).collect();
        let passes = tool.passes();
        let tool =
            if cases[first].script.is_some() { tool.clone() } else { tool.with_passes(&passes[..passes.len() - 1]) };
        self.transform(&tool.without_diagnosis(), &trials, &|| true, &mut |positions, output| {
            positions.for_each(|at| baselines[needed[at]] = output.target(trials[at].0));
        })?;
        Ok(baselines)
    }

    /// Counts a case for the pass `name`. The pass has changed it only if the target differs from `baseline`.
    fn count_for_pass(&mut self, name: String, case: &Case, (judgement, target): &Judged, baseline: Option<&Module>) {
        let Campaign { oracle, cases, .. } = self.campaign;
        let measured = target.as_ref().filter(|_| self.is_measured(case));
        let changes = measured.map(|target| Changes::between(baseline.unwrap_or(&case.module), target));
        let is_own_change = baseline.is_none() || changes.as_ref().is_some_and(|it| it.is_any);
        let changed = judgement.changed && is_own_change || self.fails(judgement);
        // A survey has so many passes that it keeps only the ops which each is known to rewrite.
        let listed = self.row(case).map(|row| &row.favoured);
        let counts = &mut self.tally.counts;
        if let Some(mut kinds) = changes.as_ref().map(Changes::kinds) {
            kinds.retain(|(kind, _)| listed.is_none_or(|listed| listed.contains(kind)));
            counts.count_op_kinds(&name, kinds);
        }
        if let (Plan::Fixed(recipe), Verdict::Agrees, Some(target)) = (&cases.plan, judgement.verdict(), measured)
            && recipe.may_have_sizes()
        {
            reach::count_loops(counts, case, target, &oracle.limits);
        }
        if changed && oracle.class(judgement.verdict()) == Class::Inconclusive {
            *counts.not_judged.entry(name.clone().into()).or_default() += 1;
        }
        counts.count_pass(name, PassCounts { cases: 1, changed: changed.into(), failures: 0 });
    }

    pub(super) fn run_with_tool(
        &mut self,
        tool: &Tool,
        cases: &[Case],
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<(), ToolError> {
        let (is_survey, passes) = (matches!(self.campaign.cases.plan, Plan::Survey(_)), tool.passes());
        let names = passes.iter().map(|pass| pass.name.as_str()).collect::<Vec<_>>().join(",");
        let trials: Vec<_> = cases.iter().map(|case| (case, case.script.clone())).collect();
        let judged = match self.judge_with_tool(tool, &trials, is_wanted) {
            // In a survey the flags are the catalogue's, and another release may spell them otherwise.
            Err(ToolError::Flags { message, .. }) if is_survey => {
                vec![(Judgement::of(ToolFailure::Rejected(Some(message))), None); cases.len()]
            }
            judged => judged?,
        };
        let (baselines, mut failing) = (self.baselines(tool, cases, &judged)?, Vec::new());
        for ((case, judged), baseline) in cases.iter().zip(judged).zip(baselines) {
            self.count(case, &judged.0);
            let name = match &case.script {
                _ if is_survey => self.row(case).map_or(PIPELINES, |row| row.name),
                Some(script) if passes.len() == 1 => &script.op,
                _ => &names,
            };
            self.count_for_pass(name.into(), case, &judged, baseline.as_ref());
            failing.extend(self.fails(&judged.0).then_some((case, judged)));
        }
        let failing = self.blame_earlier_passes(tool, failing)?;
        for (case, judged) in self.blame_other_ops(tool, failing)? {
            self.add_failure(case, case.script.as_ref(), Subject::Tool(tool.clone()), judged);
        }
        Ok(())
    }

    /// Puts each failure down to the shortest prefix of the pipeline that shows it, and returns those that none shows.
    /// Otherwise one bug would get a bucket for each pass that happens to follow it.
    fn blame_earlier_passes<'c>(
        &mut self,
        tool: &Tool,
        mut failing: Vec<(&'c Case<'c>, Judged)>,
    ) -> Result<Vec<(&'c Case<'c>, Judged)>, ToolError> {
        let passes = tool.passes();
        for length in 1..passes.len() {
            if failing.is_empty() {
                break;
            }
            let prefix = tool.with_passes(&passes[..length]);
            let trials = Vec::from_iter(failing.iter().map(|(case, _)| (*case, case.script.clone())));
            let judged = match self.judge_with_tool(&prefix, &trials, &|| true) {
                Err(ToolError::Flags { .. }) => continue,
                judged => judged?,
            };
            for ((case, whole), early) in std::mem::take(&mut failing).into_iter().zip(judged) {
                match self.fails(&early.0) {
                    true => self.add_failure(case, case.script.as_ref(), Subject::Tool(prefix.clone()), early),
                    false => failing.push((case, whole)),
                }
            }
        }
        Ok(failing)
    }

    /// The same for the prefixes of a script, so that the op under test is not blamed for the ops that help it.
    fn blame_other_ops<'c>(
        &mut self,
        tool: &Tool,
        mut failing: Vec<(&'c Case<'c>, Judged)>,
    ) -> Result<Vec<(&'c Case<'c>, Judged)>, ToolError> {
        let mut rest = Vec::new();
        for position in 0.. {
            let (mut trials, mut wholes) = (Vec::new(), Vec::new());
            for (case, whole) in failing.drain(..) {
                let is_crash = whole.0.verdict().ends_the_process();
                match case.script.as_ref().and_then(|script| script.prefixes(is_crash).into_iter().nth(position)) {
                    Some(prefix) => {
                        trials.push((case, Some(prefix)));
                        wholes.push(whole);
                    }
                    None => rest.push((case, whole)),
                }
            }
            if trials.is_empty() {
                break;
            }
            let judged = self.judge_with_tool(tool, &trials, &|| true)?;
            for (((case, prefix), whole), early) in trials.into_iter().zip(wholes).zip(judged) {
                match self.fails(&early.0) {
                    true => self.add_failure(case, prefix.as_ref(), Subject::Tool(tool.clone()), early),
                    false => failing.push((case, whole)),
                }
            }
        }
        Ok(rest)
    }
}
