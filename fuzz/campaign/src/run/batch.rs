//! Runs some cases, counts them, and sorts the failing ones into buckets.

use std::cell::OnceCell;
use std::ops::Range;

use loopcheck_driver::{Tool, ToolError, ToolFailure};
use loopcheck_ir::program::{count_ops, extract_function_with};
use loopcheck_ir::{Module, SymbolTable};
use loopcheck_oracle::explain::explain;
use loopcheck_oracle::{Class, Judgement, Side, Subject, TransformFailure, transform_in_process};
use loopcheck_transforms::Pipeline;

use super::{Campaign, unrepeated};
use crate::cases::{Case, Plan};
use crate::catalogue::{blamed_pass, counted_name};
use crate::reduction::Failing;
use crate::results::{BucketKey, Failure, Guess, PassCounts, Tally, likely_need};

/// The name under which a survey counts its random pipelines.
const PIPELINES: &str = "(pipelines)";

pub(super) struct Batch<'a> {
    campaign: &'a Campaign<'a>,
    pub tally: Tally,
    pub failing: Vec<FailingCase>,
}

pub(super) struct FailingCase {
    pub number: u64,
    pub key: BucketKey,
    pub failing: Failing,
}

/// A judgement, and the target if there is one.
type Judged = (Judgement, Option<Module>);

impl<'a> Batch<'a> {
    pub fn new(campaign: &'a Campaign<'a>) -> Self {
        Self { campaign, tally: Tally::default(), failing: Vec::new() }
    }

    /// Runs the cases `numbers` in order, for as long as `is_wanted`. All of them must have one recipe.
    pub fn run(&mut self, numbers: &[u64], is_wanted: &dyn Fn() -> bool) -> Result<(), ToolError> {
        let all = &self.campaign.cases;
        let recipe = all.recipe(numbers[0]);
        let cases = numbers.iter().map(|&number| all.with_recipe(number, recipe.as_deref()));
        match recipe.as_ref().and_then(|recipe| recipe.subject.as_tool()) {
            Some(tool) => self.run_with_tool(tool, &cases.collect::<Vec<_>>(), is_wanted)?,
            None => cases.take_while(|_| is_wanted()).try_for_each(|case| self.run_in_process(&case))?,
        }
        self.failing.sort_by_key(|it| it.number);
        Ok(())
    }

    fn fails(&self, judgement: &Judgement) -> bool {
        self.campaign.oracle.is_finding(&judgement.outcome)
    }

    fn count(&mut self, case: &Case, judgement: &Judgement) {
        let (Campaign { oracle, renderer, .. }, counts) = (self.campaign, &mut self.tally.counts);
        let class = oracle.class(judgement.verdict());
        counts.count(count_ops(&case.module), judgement, class);
        if class == Class::Inconclusive {
            counts.count_reason(judgement.verdict(), &renderer.reason(&judgement.outcome));
        }
        judgement
            .left_out
            .iter()
            .for_each(|(backend, why)| counts.count_left_out(*backend, &renderer.backend_error(why)));
    }

    fn judge(&self, case: &Case, target: Result<Module, TransformFailure>) -> Judged {
        match target {
            Ok(target) => (case.judge(&self.campaign.oracle, &Side::new(&target)), Some(target)),
            Err(failure) => (Judgement::of(failure), None),
        }
    }

    fn run_in_process(&mut self, case: &Case) -> Result<(), ToolError> {
        let counts = &mut self.tally.counts;
        let target = match &*case.subject {
            // The passes run one at a time, so that each has its own count of changed cases.
            Subject::BuiltIn(pipeline) => transform_in_process(&case.module, |module| {
                for step in pipeline.passes() {
                    let changed = step.run(module).changed.into();
                    counts.count_pass(step.name(), PassCounts { cases: 1, changed, failures: 0 });
                }
            }),
            subject => subject.apply(&case.module, String::new)?,
        };
        let whole = self.judge(case, target);
        self.count(case, &whole.0);
        if self.fails(&whole.0) {
            let steps = if let Subject::BuiltIn(pipeline) = &*case.subject { pipeline.passes() } else { &[] };
            let under = |prefix: Pipeline| {
                let target = transform_in_process(&case.module, |module| drop(prefix.run(module)));
                (self.judge(case, target), Subject::BuiltIn(prefix))
            };
            let mut prefixes = (1..steps.len()).map(|length| under(steps[..length].iter().cloned().collect()));
            let (judged, subject) =
                prefixes.find(|(it, _)| self.fails(&it.0)).unwrap_or((whole, Subject::clone(&case.subject)));
            self.add_failure(case, subject, judged);
        }
        Ok(())
    }

    /// Judges a prefix of `cases`, for as long as `is_wanted`. Only a failing case comes with its target.
    fn judge_with_tool(
        &mut self,
        tool: &Tool,
        cases: &[&Case],
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<Vec<Judged>, ToolError> {
        let texts: Vec<_> = cases.iter().map(|case| case.text(&tool.print_options())).collect();
        let mut judged = Vec::new();
        let deliver = &mut |positions: Range<usize>, result: Result<&Module, &ToolFailure>| {
            let (side, symbols) = (result.map(Side::new), OnceCell::new());
            for case in &cases[positions] {
                let judgement = match &side {
                    Ok(side) => case.judge(&self.campaign.oracle, side),
                    Err(failure) => Judgement::of((*failure).clone()),
                };
                let target = result.ok().filter(|_| self.fails(&judgement)).map(|batch| {
                    let symbols = symbols.get_or_init(|| SymbolTable::new(batch));
                    extract_function_with(batch, symbols, case.entry().name(&case.module))
                });
                judged.push((judgement, target));
            }
        };
        // A module can have only one transform script, so cases with scripts cannot share a module.
        let crashes = match cases.iter().any(|case| case.program.script.is_some()) {
            true => tool.transform_each(&texts, is_wanted, deliver)?,
            false => tool.transform_all(&texts, is_wanted, deliver)?,
        };
        let Campaign { renderer, cases: all, .. } = self.campaign;
        // The crashes that the tool has kept are from before the first case, and are counted with it.
        let kept = tool.take_kept_crashes().into_iter().map(|crash| (0, crash));
        for (first, crash) in kept.chain(crashes.into_iter().map(|crash| (crash.programs.start, crash))) {
            unrepeated::add(&mut self.tally, *renderer, tool, crash, all.seed, cases[first].number);
        }
        Ok(judged)
    }

    fn run_with_tool(&mut self, tool: &Tool, cases: &[Case], is_wanted: &dyn Fn() -> bool) -> Result<(), ToolError> {
        let (plan, passes) = (&self.campaign.cases.plan, tool.passes());
        let names = passes.iter().map(|pass| pass.name.as_str()).collect::<Vec<_>>().join(",");
        let judged = match self.judge_with_tool(tool, &Vec::from_iter(cases), is_wanted) {
            // In a survey the flags are the catalogue's, and another release may spell them otherwise.
            Err(ToolError::Flags { message, .. }) if matches!(plan, Plan::Survey(_)) => {
                vec![(Judgement::of(ToolFailure::Rejected(Some(message))), None); cases.len()]
            }
            judged => judged?,
        };
        let mut failing = Vec::new();
        for (case, judged) in cases.iter().zip(judged) {
            self.count(case, &judged.0);
            let name = match (plan, &case.program.script) {
                (Plan::Survey(survey), _) if survey.is_pipeline(case.number) => PIPELINES.into(),
                (Plan::Survey(_), None) => passes.last().map(|pass| pass.name.clone()).unwrap_or_default(),
                (_, script) => counted_name(&names, script.as_deref().unwrap_or_default()),
            };
            let fired = judged.0.changed || self.fails(&judged.0);
            self.tally.counts.count_pass(name, PassCounts { cases: 1, changed: fired.into(), failures: 0 });
            failing.extend(self.fails(&judged.0).then_some((case, judged)));
        }
        // Each failure is put down to the shortest prefix of the pipeline that shows it. Otherwise one bug would get a
        // bucket for each pass that happens to follow it.
        for length in 1..passes.len() {
            if failing.is_empty() {
                break;
            }
            let (prefix, cases) = (tool.with_passes(&passes[..length]), Vec::from_iter(failing.iter().map(|it| it.0)));
            let judged = match self.judge_with_tool(&prefix, &cases, &|| true) {
                Err(ToolError::Flags { .. }) => continue,
                judged => judged?,
            };
            for ((case, whole), early) in std::mem::take(&mut failing).into_iter().zip(judged) {
                match self.fails(&early.0) {
                    true => self.add_failure(case, Subject::Tool(prefix.clone()), early),
                    false => failing.push((case, whole)),
                }
            }
        }
        failing.into_iter().for_each(|(case, judged)| self.add_failure(case, Subject::Tool(tool.clone()), judged));
        Ok(())
    }

    /// The last pass of `subject` is the one at fault.
    fn add_failure(&mut self, case: &Case, subject: Subject, (judgement, target): Judged) {
        let Campaign { oracle, reduces, .. } = self.campaign;
        let (outcome, test) = (judgement.outcome, case.test_case(&subject, judgement.input));
        let target = target.filter(|_| outcome.verdict().is_miscompile());
        let explanation =
            target.map(|target| explain(&test.module, case.entry(), &test.input, &target, &oracle.limits));
        let effect = explanation.as_ref().and_then(|it| it.effect);
        let failure = Failure::new(blamed_pass(&test.passes, &test.module), &outcome, effect);
        let guess = match explanation.filter(|_| *reduces) {
            Some(explanation) => likely_need(&test.module, &explanation).map_or(Guess::NoFeature, Guess::Feature),
            None => Guess::NotMade,
        };
        self.tally.counts.count_pass(failure.pass.clone(), PassCounts { failures: 1, ..PassCounts::default() });
        let key = BucketKey { failure, guess };
        self.tally.bucket(&key).cases += 1;
        self.failing.push(FailingCase { number: case.number, key, failing: Failing { case: test, subject, outcome } });
    }
}
