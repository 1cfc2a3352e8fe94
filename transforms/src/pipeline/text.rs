//! Pipelines in MLIR's textual form.

use std::fmt;

use super::{Pipeline, PipelineError, Step};
use crate::{OptionValue, registry};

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
