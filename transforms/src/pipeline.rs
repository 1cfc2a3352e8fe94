//! A sequence of built-in passes, in MLIR's textual form.

use std::fmt;

use loopcheck_ir::Module;

use crate::pass::Context;
use crate::{OptionInfo, OptionValue, PassInfo, Remark, registry};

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
    /// Reads `a{x=1 y=2,3},b`. Wrappers such as `builtin.module(func.func(...))` are accepted and dropped.
    pub fn parse(text: &str) -> Result<Self, PipelineError> {
        let mut cursor = Cursor { text, rest: text };
        let mut steps = Vec::new();
        let mut open_wrappers = 0usize;
        while !cursor.at_end() {
            let name = cursor.word();
            if matches!(name, "builtin.module" | "func.func" | "any") && cursor.eat('(') {
                open_wrappers += 1;
                if !cursor.rest.trim_start().starts_with(')') {
                    continue;
                }
            } else {
                steps.push(cursor.step(name)?);
            }
            while open_wrappers > 0 && cursor.eat(')') {
                open_wrappers -= 1;
            }
            if cursor.at_end() {
                break;
            } else if !cursor.eat(',') {
                return Err(cursor.expected("`,`"));
            } else if cursor.at_end() {
                return Err(cursor.expected("the name of a pass"));
            }
        }
        if open_wrappers > 0 { Err(cursor.expected("`)`")) } else { Ok(Self { steps }) }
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

impl FromIterator<Step> for Pipeline {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self { steps: steps.into_iter().collect() }
    }
}

impl std::str::FromStr for Pipeline {
    type Err = PipelineError;

    fn from_str(text: &str) -> Result<Self, PipelineError> {
        Self::parse(text)
    }
}

struct Cursor<'t> {
    text: &'t str,
    rest: &'t str,
}

impl<'t> Cursor<'t> {
    fn at_end(&self) -> bool {
        self.rest.trim_start().is_empty()
    }

    fn eat(&mut self, token: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, stop: impl Fn(char) -> bool) -> &'t str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(stop).unwrap_or(self.rest.len()));
        taken
    }

    fn word(&mut self) -> &'t str {
        self.rest = self.rest.trim_start();
        self.until(|next| next.is_whitespace() || "{}(),=".contains(next))
    }

    fn expected(&self, expected: &'static str) -> PipelineError {
        PipelineError::Syntax { expected, column: self.text[..self.text.len() - self.rest.len()].chars().count() + 1 }
    }

    fn step(&mut self, name: &str) -> Result<Step, PipelineError> {
        if name.is_empty() {
            return Err(self.expected("the name of a pass"));
        }
        let info = registry().iter().copied().find(|info| info.name == name);
        let mut step = Step { info: info.ok_or_else(|| PipelineError::UnknownPass(name.into()))?, options: Vec::new() };
        if self.eat('{') {
            while !self.eat('}') {
                let option = self.word();
                if option.is_empty() {
                    return Err(self.expected("an option or `}`"));
                }
                let value = if self.eat('=') { Some(self.value()?) } else { None };
                step.set(option, value)?;
            }
        }
        Ok(step)
    }

    /// MLIR prints lists in braces, and accepts quotes around any value.
    fn value(&mut self) -> Result<&'t str, PipelineError> {
        for (open, close, expected) in [('{', '}', "`}`"), ('"', '"', "`\"`"), ('\'', '\'', "`'`")] {
            if self.eat(open) {
                let value = self.until(|next| next == close);
                return if self.eat(close) { Ok(value) } else { Err(self.expected(expected)) };
            }
        }
        Ok(self.until(|next| next.is_whitespace() || next == '}'))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())?;
        for (position, (name, value)) in self.options.iter().enumerate() {
            write!(f, "{}{name}", if position == 0 { '{' } else { ' ' })?;
            if *value != OptionValue::Flag(true) {
                write!(f, "={value}")?;
            }
        }
        f.write_str(if self.options.is_empty() { "" } else { "}" })
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.steps.iter().enumerate() {
            write!(f, "{}{step}", if position == 0 { "" } else { "," })?;
        }
        Ok(())
    }
}
