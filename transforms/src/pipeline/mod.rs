//! A sequence of built-in passes with their options.

mod text;

use loopcheck_ir::Module;

use crate::OptionInfo;
use crate::pass::{Context, Outcome, Step};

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

impl Step {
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

#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Pipeline {
    steps: Vec<Step>,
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
