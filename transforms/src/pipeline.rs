//! A sequence of built-in passes with their options.

use std::fmt;
use std::str::FromStr;

use loopcheck_ir::Module;
use loopcheck_ir::pipeline::{PassOption, PassSpec, SyntaxError, parse_pipeline, print_pipeline};

use crate::pass::{Context, Outcome, Step};
use crate::{OptionInfo, OptionValue, PassInfo, find_pass};

/// A built-in pass runs on every function, so these anchors are accepted and make no difference.
const ANCHORS: [&str; 3] = ["builtin.module", "func.func", "any"];

#[derive(Clone, Debug)]
pub enum PipelineError {
    UnknownPass(String),
    UnknownOption { pass: &'static PassInfo, option: String },
    BadValue { pass: &'static PassInfo, option: &'static OptionInfo, value: String },
    Syntax(SyntaxError),
}

impl Step {
    fn from_spec(spec: &PassSpec) -> Result<Self, PipelineError> {
        if let Some(anchor) = spec.anchors.iter().find(|anchor| !ANCHORS.contains(&anchor.as_str())) {
            return Err(PipelineError::UnknownPass(anchor.clone()));
        }
        let pass = find_pass(&spec.name).ok_or_else(|| PipelineError::UnknownPass(spec.name.clone()))?;
        let mut options = Vec::new();
        for given in &spec.options {
            let option = pass.all_options().find(|option| option.name == given.name);
            let option = option.ok_or_else(|| PipelineError::UnknownOption { pass, option: given.name.clone() })?;
            let text = given.unquoted_value();
            let bad_value = || PipelineError::BadValue { pass, option, value: text.unwrap_or("").into() };
            options.retain(|(earlier, _)| *earlier != option.name);
            options.push((option.name, option.kind.parse(text).ok_or_else(bad_value)?));
        }
        Ok(Self { info: pass, options })
    }

    fn spec(&self) -> PassSpec {
        let option = |(name, value): &(&str, OptionValue)| PassOption {
            name: (*name).into(),
            value: (*value != OptionValue::Flag(true)).then(|| value.to_string()),
        };
        PassSpec { options: self.options.iter().map(option).collect(), ..PassSpec::named(self.name()) }
    }

    /// Runs this pass alone on every function of `module`, which must verify.
    pub fn run(&self, module: &mut Module) -> Outcome {
        let mut outcome = Outcome::default();
        (self.info.run)(&mut Context::new(module, self, &mut outcome));
        outcome
    }
}

#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Pipeline {
    steps: Vec<Step>,
}

impl Pipeline {
    /// Reads `a{x=1 y=2,3},b`.
    pub fn parse(text: &str) -> Result<Self, PipelineError> {
        Self::from_specs(&parse_pipeline(text).map_err(PipelineError::Syntax)?)
    }

    pub fn from_specs(specs: &[PassSpec]) -> Result<Self, PipelineError> {
        specs.iter().map(Step::from_spec).collect()
    }

    pub fn specs(&self) -> Vec<PassSpec> {
        self.steps.iter().map(Step::spec).collect()
    }

    pub fn passes(&self) -> &[Step] {
        &self.steps
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Runs each pass on every function of `module`, which must verify.
    pub fn run(&self, module: &mut Module) -> Outcome {
        let mut outcome = Outcome::default();
        for step in &self.steps {
            (step.info.run)(&mut Context::new(module, step, &mut outcome));
        }
        outcome
    }
}

impl FromStr for Pipeline {
    type Err = PipelineError;

    fn from_str(text: &str) -> Result<Self, PipelineError> {
        Self::parse(text)
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&print_pipeline(&self.specs()))
    }
}

impl FromIterator<Step> for Pipeline {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self { steps: steps.into_iter().collect() }
    }
}
