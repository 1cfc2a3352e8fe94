//! The description of a pass, and the context in which it runs.
//!
//! A pass tries its transform on each target in turn. A refusal becomes a remark, and does not stop the pass.

use loopcheck_ir::dialect::affine::AffineFor;
use loopcheck_ir::{Module, OpId, OpKind};

use crate::options::flag;
use crate::{Analysis, OptionInfo, OptionValue, Refusal, Remark};

#[derive(Debug)]
pub struct PassInfo {
    pub name: &'static str,
    pub summary: &'static str,
    /// Whether the pass has a legality check. If so it also takes the flag `force`, which skips it.
    pub checks_legality: bool,
    /// Every option but `force`.
    pub options: &'static [OptionInfo],
    pub(crate) run: fn(&mut Context),
}

impl PassInfo {
    /// Returns the options, including `force` if the pass takes it.
    pub fn all_options(&self) -> impl Iterator<Item = &'static OptionInfo> {
        self.options.iter().chain(self.checks_legality.then_some(&FORCE))
    }
}

static FORCE: OptionInfo = flag("force", "Skip the legality check");

/// One pass with the options that were given to it.
#[derive(Clone, Debug)]
pub struct Step {
    pub(crate) info: &'static PassInfo,
    pub(crate) options: Vec<(&'static str, OptionValue)>,
}

impl Step {
    pub fn name(&self) -> &'static str {
        self.info.name
    }

    pub fn info(&self) -> &'static PassInfo {
        self.info
    }

    /// Returns the options that the pipeline gave explicitly, including `force`.
    pub fn options(&self) -> &[(&'static str, OptionValue)] {
        &self.options
    }

    /// Returns the value that the pipeline gave an option, or else its default.
    pub fn value(&self, name: &str) -> Option<OptionValue> {
        if let Some((_, value)) = self.options.iter().find(|(given, _)| *given == name) {
            return Some(value.clone());
        }
        let option = self.info.options.iter().find(|option| option.name == name)?;
        option.kind.parse(Some(option.default))
    }

    pub fn flag(&self, name: &str) -> bool {
        self.value(name) == Some(OptionValue::Flag(true))
    }

    pub fn int(&self, name: &str) -> Option<i64> {
        match self.value(name) {
            Some(OptionValue::Int(value)) => Some(value),
            _ => None,
        }
    }

    pub fn list(&self, name: &str) -> Vec<i64> {
        match self.value(name) {
            Some(OptionValue::List(values)) => values,
            _ => Vec::new(),
        }
    }
}

impl PartialEq for Step {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name() && self.options == other.options
    }
}

impl Eq for Step {}

/// The result of running a pipeline.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub changed: bool,
    /// One remark for each target that a pass refused.
    pub remarks: Vec<Remark>,
}

/// A transform that its `check` function has found to be legal.
pub trait Plan {
    /// Applies the transform. The ops that it was checked on must not have changed since.
    fn apply(self, module: &mut Module);
}

pub(crate) struct Context<'a> {
    pub module: &'a mut Module,
    pub step: &'a Step,
    analysis: Analysis,
    pub outcome: &'a mut Outcome,
}

impl<'a> Context<'a> {
    pub fn new(module: &'a mut Module, step: &'a Step, outcome: &'a mut Outcome) -> Self {
        let analysis = if step.flag("force") { Analysis::forced(module) } else { Analysis::new(module) };
        Self { module, step, analysis, outcome }
    }

    /// Applies the plan that `check` returns, or records its refusal as a remark on `op`.
    pub fn attempt<P: Plan>(&mut self, op: OpId, check: impl FnOnce(&Module, &Analysis) -> Result<P, Refusal>) {
        match check(self.module, &self.analysis) {
            Ok(plan) => {
                plan.apply(self.module);
                self.outcome.changed = true;
            }
            Err(Refusal::NothingToDo) => {}
            Err(refusal) => {
                self.outcome.remarks.push(Remark {
                    pass: self.step.name(),
                    location: self.module.location(op),
                    refusal,
                });
            }
        }
    }

    /// Attempts a transform on each op whose kind `is_target` accepts, in program order.
    pub fn on_ops<P: Plan>(
        &mut self,
        is_target: fn(OpKind) -> bool,
        check: impl Fn(&Module, &Analysis, OpId) -> Result<P, Refusal>,
    ) {
        for op in self.module.find_all(self.module.root(), |op| is_target(self.module.kind(op))) {
            self.attempt(op, |module, analysis| check(module, analysis, op));
        }
    }

    /// Attempts a transform on the loops that `targets` finds in each function.
    pub fn on_loops<P: Plan>(
        &mut self,
        targets: fn(&Module, OpId) -> Vec<AffineFor>,
        check: impl Fn(&Module, &Analysis, AffineFor) -> Result<P, Refusal>,
    ) {
        for function in self.module.functions() {
            for target in targets(self.module, function.0) {
                self.attempt(target.0, |module, analysis| check(module, analysis, target));
            }
        }
    }
}
