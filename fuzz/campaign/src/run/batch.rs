//! Runs some cases, counts them, and sorts the failing ones into buckets.

use std::collections::BTreeSet;

use loopcheck_driver::ToolError;
use loopcheck_generate::Script;
use loopcheck_ir::Module;
use loopcheck_ir::program::{count_ops, program_ops};
use loopcheck_oracle::explain::explain;
use loopcheck_oracle::{Class, Judgement, Subject};
use loopcheck_reduce::slice;

use super::Campaign;
use crate::cases::Case;
use crate::catalogue::blamed_pass;
use crate::changes::Changes;
use crate::reduction::{Failing, differing_output};
use crate::results::{BucketKey, Failure, Guess, Needs, PassCounts, Tally, likely_need};

pub(super) struct Batch<'a> {
    pub campaign: &'a Campaign<'a>,
    pub tally: Tally,
    pub failing: Vec<FailingCase>,
}

#[derive(Clone)]
pub(super) struct FailingCase {
    pub number: u64,
    pub key: BucketKey,
    /// The features of the ops that a miscompile involves, and the switches of its passes.
    pub features: Needs,
    pub failing: Failing,
}

/// A judgement, and the target if there is one.
pub(super) type Judged = (Judgement, Option<Module>);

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

    pub fn fails(&self, judgement: &Judgement) -> bool {
        self.campaign.oracle.is_finding(&judgement.outcome)
    }

    pub fn count(&mut self, case: &Case, judgement: &Judgement) {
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

    /// The last pass of `subject` is the one at fault, or the op that `script` tests.
    pub fn add_failure(&mut self, case: &Case, script: Option<&Script>, subject: Subject, (judgement, target): Judged) {
        let Campaign { oracle, reduces, .. } = self.campaign;
        let (outcome, test) = (judgement.outcome, case.test_case_with(script, &subject, judgement.input));
        let target = target.filter(|_| outcome.verdict().is_miscompile());
        let explanation =
            target.as_ref().map(|target| explain(&test.module, case.entry(), &test.input, target, &oracle.limits));
        let effect = explanation.as_ref().and_then(|it| it.effect);
        let failure = Failure::new(blamed_pass(&test.passes, &test.module), &outcome, effect);
        self.tally.counts.count_pass(failure.pass.clone(), PassCounts { failures: 1, ..PassCounts::default() });
        let mut key = BucketKey { failure, guess: Guess::NotMade, rewritten: Vec::new() };
        let mut features = Needs::default();
        if let Some((explanation, target)) = explanation.zip(target).filter(|_| *reduces) {
            let module = &case.module;
            let sliced = differing_output(&outcome).map(|observed| slice(module, case.entry(), &observed));
            let involved = sliced.filter(|ops| !ops.is_empty()).map_or_else(|| program_ops(module), Vec::from_iter);
            key.guess = likely_need(module, &explanation, &involved).map_or(Guess::NoFeature, Guess::Feature);
            features = Needs::possible(module, &involved, &test.passes);
            let changes = Changes::between(module, &target);
            let is_rewritten = |&op: &_| changes.includes(op) && !module.operands(op).is_empty();
            let names = BTreeSet::from_iter(involved.into_iter().filter(is_rewritten).map(|op| module.kind(op).name()));
            if names.len() <= BucketKey::MAX_REWRITTEN {
                key.rewritten = names.into_iter().map(Into::into).collect();
            }
        }
        self.tally.bucket(&key).cases += 1;
        let failing = Failing { case: test, subject, outcome };
        self.failing.push(FailingCase { number: case.number, key, features, failing });
    }
}
