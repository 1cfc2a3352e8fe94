//! Runs a case whose subject is in this process.

use loopcheck_driver::ToolError;
use loopcheck_ir::{Module, print};
use loopcheck_oracle::{Judgement, Side, Subject, TransformFailure, Verdict, transform_in_process};
use loopcheck_transforms::Pipeline;

use super::batch::{Batch, Judged};
use super::reach;
use crate::cases::{Case, Plan};
use crate::changes::Changes;
use crate::results::PassCounts;

impl Batch<'_> {
    fn judge(&self, case: &Case, target: Result<Module, TransformFailure>) -> Judged {
        match target {
            Ok(target) => (case.judge(&self.campaign.oracle, &Side::new(&target)), Some(target)),
            Err(failure) => (Judgement::of(failure), None),
        }
    }

    pub(super) fn run_in_process(&mut self, case: &Case) -> Result<(), ToolError> {
        let (counts, is_sampled) = (&mut self.tally.counts, reach::is_sampled(case.number));
        let target = match &*case.subject {
            // The passes run one at a time, so that each has its own counts.
            Subject::BuiltIn(pipeline) => transform_in_process(&case.module, |module| {
                for step in pipeline.passes() {
                    let before = is_sampled.then(|| module.clone());
                    let changed = step.run(module).changed.into();
                    counts.count_pass(step.name(), PassCounts { cases: 1, changed, failures: 0 });
                    if let Some(before) = before {
                        counts.count_op_kinds(step.name(), Changes::between(&before, module).kinds());
                    }
                }
            }),
            subject => subject.apply(&case.module, || print(&case.module, &subject.print_options()))?,
        };
        let whole = self.judge(case, target);
        self.count(case, &whole.0);
        if let (Plan::Fixed(recipe), Verdict::Agrees, Some(target)) =
            (&self.campaign.cases.plan, whole.0.verdict(), &whole.1)
            && is_sampled
            && recipe.may_have_sizes()
        {
            reach::count_loops(&mut self.tally.counts, case, target, &self.campaign.oracle.limits);
        }
        if self.fails(&whole.0) {
            let steps = if let Subject::BuiltIn(pipeline) = &*case.subject { pipeline.passes() } else { &[] };
            let under = |prefix: Pipeline| {
                let target = transform_in_process(&case.module, |module| drop(prefix.run(module)));
                (self.judge(case, target), Subject::BuiltIn(prefix))
            };
            let mut prefixes = (1..steps.len()).map(|length| under(steps[..length].iter().cloned().collect()));
            let (judged, subject) =
                prefixes.find(|(it, _)| self.fails(&it.0)).unwrap_or((whole, Subject::clone(&case.subject)));
            self.add_failure(case, None, subject, judged);
        }
        Ok(())
    }
}
