//! A sequence of built-in passes with their options.

mod text;

use loopcheck_ir::Module;

use crate::pass::Context;
use crate::{OptionInfo, OptionValue, PassInfo, Remark};

#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
pub enum PipelineError {
    #[error("unknown pass `{0}`; `loopcheck passes` lists them")]
    UnknownPass(String),
    #[error("pass `{pass}` has no option `{option}`; it takes {known}")]
    UnknownOption { pass: &'static str, option: String, known: String },
    #[error("bad value `{value}` for option `{option}` of pass `{pass}`: expected {expected}")]
    BadValue { pass: &'static str, option: &'static str, value: String, expected: String },
    #[error("bad pipeline: expected {expected} at column {column}")]
    Syntax { expected: &'static str, column: usize },
}

/// One pass with the options that were given to it.
#[derive(Clone, Debug)]
pub struct Step {
    info: &'static PassInfo,
    options: Vec<(&'static str, OptionValue)>,
}

impl Step {
    pub fn name(&self) -> &'static str {
        self.info.name
    }

    pub fn info(&self) -> &'static PassInfo {
        self.info
    }

    /// The options that the pipeline spelled out, `force` among them.
    pub fn options(&self) -> &[(&'static str, OptionValue)] {
        &self.options
    }

    /// What the pipeline gave the option, or else its default.
    pub fn value(&self, name: &str) -> Option<OptionValue> {
        if let Some((_, value)) = self.options.iter().find(|(given, _)| *given == name) {
            return Some(value.clone());
        }
        let option = self.info.options.iter().find(|option| option.name == name)?;
        option.kind.parse(Some(option.default)).ok()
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

    fn set(&mut self, name: &str, text: Option<&str>) -> Result<(), PipelineError> {
        let pass = self.info.name;
        let Some(&OptionInfo { name: option, ref kind, .. }) =
            self.info.all_options().find(|option| option.name == name)
        else {
            let names: Vec<_> = self.info.all_options().map(|option| format!("`{}`", option.name)).collect();
            let known = if names.is_empty() { "none".into() } else { names.join(", ") };
            return Err(PipelineError::UnknownOption { pass, option: name.into(), known });
        };
        let bad = |expected| PipelineError::BadValue { pass, option, value: text.unwrap_or("").into(), expected };
        let value = kind.parse(text).map_err(bad)?;
        self.options.retain(|(given, _)| *given != option);
        self.options.push((option, value));
        Ok(())
    }
}

impl PartialEq for Step {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name() && self.options == other.options
    }
}

impl Eq for Step {}

#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Pipeline {
    steps: Vec<Step>,
}

/// What running a pipeline did.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub changed: bool,
    /// One for each loop or band that a pass left alone for a reason.
    pub remarks: Vec<Remark>,
}

impl Pipeline {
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

impl FromIterator<Step> for Pipeline {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self { steps: steps.into_iter().collect() }
    }
}
