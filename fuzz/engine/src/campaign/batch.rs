//! Runs some cases, and sorts the failing ones by what can be seen of them at once.

use std::cell::OnceCell;
use std::ops::Range;

use loopcheck_ir::{Module, PrintOptions, SymbolTable};
use loopcheck_oracle::{
    Class, Judgement, Oracle, Side, Subject, Symptom, Tool, ToolError, Verdict, transform_in_process,
};
use loopcheck_transforms::Pipeline;

use super::tally::{PassCounts, Sign, Tally};
use crate::cases::{Case, Cases, Plan};
use crate::explain::{explain, suspect};
use crate::finding::{Failure, is_miscompile};
use crate::reduce::Failing;
use crate::specimen::{extract_with, pass_name, size_of};

pub(super) struct Batch<'a> {
    pub cases: &'a Cases,
    pub oracle: &'a Oracle,
    pub reduces: bool,
    pub tally: Tally,
    /// With the numbers of their cases.
    pub failing: Vec<(u64, Sign, Failing)>,
}

/// A failing case's judgement, and its target if there is one.
type Failed = (Judgement, Option<Module>);

impl Batch<'_> {
    /// Runs the first of `numbers`, for as long as `is_wanted`. All must have one recipe.
    pub fn run(&mut self, numbers: &[u64], is_wanted: &dyn Fn() -> bool) -> Result<(), ToolError> {
        let recipe = self.cases.recipe(numbers[0]);
        let (all, recipe) = (self.cases, recipe.as_deref());
        let cases = numbers.iter().map(|&number| all.get(number, recipe));
        match recipe.map(|recipe| &recipe.subject) {
            Some(subject @ Subject::Tool(tool)) => {
                self.with_tool(subject, tool, &cases.collect::<Vec<_>>(), is_wanted)?
            }
            _ => cases.take_while(|_| is_wanted()).for_each(|case| self.in_process(&case)),
        }
        self.failing.sort_by_key(|(number, ..)| *number);
        Ok(())
    }

    fn fails(&self, judgement: &Judgement) -> bool {
        self.oracle.class(judgement.symptom.verdict) == Class::Finding
    }

    fn count(&mut self, case: &Case, judgement: &Judgement) {
        self.tally.counts.count(size_of(&case.module), judgement, self.oracle.class(judgement.symptom.verdict));
    }

    fn judge(&self, case: &Case, target: Result<Module, Symptom>) -> Failed {
        match target {
            Ok(target) => (case.judge(self.oracle, &Side::new(&target)), Some(target)),
            Err(symptom) => (symptom.into(), None),
        }
    }

    fn in_process(&mut self, case: &Case) {
        let Subject::BuiltIn(pipeline) = &*case.subject else { unreachable!("a tool takes whole batches") };
        let (steps, counts) = (pipeline.passes(), &mut self.tally.counts);
        let target = transform_in_process(&case.module, |module| {
            for step in steps {
                let outcome = if steps.len() == 1 {
                    pipeline.run(module)
                } else {
                    Pipeline::from_iter([step.clone()]).run(module)
                };
                counts.count_pass(step.name(), PassCounts { cases: 1, changed: outcome.changed.into(), failures: 0 });
            }
        });
        let whole = self.judge(case, target);
        self.count(case, &whole.0);
        if self.fails(&whole.0) {
            let under = |pipeline: Pipeline| {
                (self.judge(case, transform_in_process(&case.module, |module| drop(pipeline.run(module)))), pipeline)
            };
            let mut prefixes = (1..steps.len()).map(|length| under(steps[..length].iter().cloned().collect()));
            let (failed, pipeline) = prefixes.find(|(it, _)| self.fails(&it.0)).unwrap_or((whole, pipeline.clone()));
            self.book(case, &Subject::BuiltIn(pipeline), failed);
        }
    }

    /// The judgement on each of the first of `cases`. Only a failing one comes with its target.
    fn ask(&self, tool: &Tool, cases: &[&Case], is_wanted: &dyn Fn() -> bool) -> Result<Vec<Failed>, ToolError> {
        let options = PrintOptions { generic: false, ..tool.print_options() };
        let texts: Vec<_> = cases.iter().map(|case| case.text(&options)).collect();
        let mut judged = Vec::new();
        let deliver = &mut |positions: Range<usize>, result: Result<&Module, &Symptom>| {
            let (side, symbols) = (result.map(Side::new), OnceCell::new());
            for case in &cases[positions] {
                let judgement =
                    side.as_ref().map_or_else(|&it| it.clone().into(), |side| case.judge(self.oracle, side));
                let target = result.ok().filter(|_| self.fails(&judgement)).map(|batch| {
                    extract_with(
                        batch,
                        symbols.get_or_init(|| SymbolTable::new(batch)),
                        case.entry().name(&case.module),
                    )
                });
                judged.push((judgement, target));
            }
        };
        // A module has one script.
        match cases.iter().any(|case| case.program.script.is_some()) {
            true => tool.transform_each(&texts, is_wanted, deliver)?,
            false => tool.transform_all(&texts, is_wanted, deliver)?,
        }
        Ok(judged)
    }

    fn with_tool(
        &mut self,
        subject: &Subject,
        tool: &Tool,
        cases: &[Case],
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<(), ToolError> {
        let steps = subject.steps();
        let names = steps.iter().map(|step| step.name.as_str()).collect::<Vec<_>>().join(",");
        let mut failing = Vec::new();
        let judged = match self.ask(tool, &Vec::from_iter(cases), is_wanted) {
            // These flags are the catalogue's, and another release may spell them otherwise.
            Err(ToolError::Flags { reason, .. }) if matches!(self.cases.plan, Plan::Survey(_)) => {
                vec![(Symptom::new(Verdict::Rejected, &reason, &reason).into(), None); cases.len()]
            }
            judged => judged?,
        };
        for (case, failed) in cases.iter().zip(judged) {
            self.count(case, &failed.0);
            let name = match (&self.cases.plan, &case.program.script) {
                (Plan::Survey(survey), _) if survey.is_pipeline(case.number) => "(pipelines)".into(),
                (Plan::Survey(_), None) => steps.last().map(|step| step.name.clone()).unwrap_or_default(),
                (_, script) => pass_name(&names, script.as_deref().unwrap_or_default()),
            };
            let fired = failed.0.changed || self.fails(&failed.0);
            self.tally.counts.count_pass(name, PassCounts { cases: 1, changed: fired.into(), failures: 0 });
            failing.extend(self.fails(&failed.0).then_some((case, failed)));
        }
        // Sorted by whole pipelines, one bug would fill a bucket for each pass that happens to follow it.
        for length in 1..steps.len() {
            let prefix = subject.with_steps(&steps[..length]).filter(|_| !failing.is_empty());
            let Some(prefix @ Subject::Tool(tool)) = &prefix else { break };
            let judged = match self.ask(tool, &failing.iter().map(|(case, _)| *case).collect::<Vec<_>>(), &|| true) {
                Err(ToolError::Flags { .. }) => continue,
                judged => judged?,
            };
            for ((case, whole), early) in std::mem::take(&mut failing).into_iter().zip(judged) {
                if self.fails(&early.0) { self.book(case, prefix, early) } else { failing.push((case, whole)) }
            }
        }
        failing.into_iter().for_each(|(case, failed)| self.book(case, subject, failed));
        Ok(())
    }

    /// The last pass of `subject` is the one at fault.
    fn book(&mut self, case: &Case, subject: &Subject, (judgement, target): Failed) {
        let (symptom, specimen) = (judgement.symptom, case.specimen(subject, judgement.input));
        let target = target.filter(|_| is_miscompile(symptom.verdict));
        let explanation = target.map(|target| explain(&specimen, &target, &self.oracle.limits));
        let failure = Failure::new(specimen.pass_name(), &symptom, explanation.as_ref().and_then(|it| it.effect));
        let suspect = explanation.filter(|_| self.reduces).map(|it| suspect(&specimen.module, &it));
        self.tally.counts.count_pass(failure.pass.clone(), PassCounts { failures: 1, ..PassCounts::default() });
        let (sign, origin) = (Sign { failure, suspect }, format!("seed {}, case {}", self.cases.seed, case.number));
        self.tally.bucket(&sign).cases += 1;
        self.failing.push((case.number, sign, Failing { specimen, symptom, origin }));
    }
}
