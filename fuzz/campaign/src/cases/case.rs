//! One generated program, with its inputs, its transform script, and the passes that it is meant for.

use std::borrow::Cow;

use loopcheck_driver::{Part, ToolError, script_of};
use loopcheck_generate::{Choices, Generated, Script};
use loopcheck_interp::Input;
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::program::print_top_level;
use loopcheck_ir::{Mapping, Module, Point, PrintOptions, parse};
use loopcheck_oracle::{Inputs, Judgement, Oracle, Side, Subject};
use loopcheck_reduce::TestCase;

use super::pipelines;
use crate::catalogue::{Entry, UNDER_TEST};

pub struct Case<'c> {
    pub(crate) number: u64,
    pub subject: Cow<'c, Subject>,
    pub(crate) module: Module,
    pub(crate) program: Generated,
    pub(crate) script: Option<Script>,
}

/// The line that makes the handle of this number for `function`.
fn function_handle(number: u64, function: &str) -> String {
    format!(
        "%f{number} = transform.structured.match ops{{[\"func.func\"]}} attributes {{sym_name = \"{function}\"}} \
         in %root : (!transform.any_op) -> !transform.any_op"
    )
}

/// The transform ops that run `script` on `function`, and on no other. `number` must be unique in a module.
fn steps(number: u64, function: &str, script: &Script) -> String {
    let (op, handle) = (&script.op, function_handle(number, function));
    let body: String = script.text().lines().map(|line| format!("        {}\n", line.trim_end())).collect();
    format!(
        "      {handle}\n      \
         transform.sequence %f{number} : !transform.any_op failures(suppress) attributes {{{UNDER_TEST} = \"{op}\"}} {{\n      \
         ^bb0(%function: !transform.any_op):\n{body}      }}\n"
    )
}

/// The steps of one case's script, with another name for its function and another number. `None` if they are not
/// known to leave the rest of the module alone.
pub(crate) fn renamed_steps(steps: &str, function: &str, new_name: &str, number: usize) -> Option<String> {
    let rest = steps.trim_start().strip_prefix(&function_handle(0, function))?;
    let body = rest.trim_start().strip_prefix("transform.sequence %f0 ")?;
    let handle = function_handle(number as u64, new_name);
    let reaches_further = ["%root", "%f0", "@"].iter().any(|it| body.contains(it));
    (!reaches_further).then(|| format!("{handle}\ntransform.sequence %f{number} {body}"))
}

/// A module whose entry point runs each script on the function that it belongs to.
fn script_module<'a>(scripts: impl Iterator<Item = (&'a str, &'a Script)>) -> String {
    script_of(&(0..).zip(scripts).map(|(at, (function, script))| steps(at, function, script)).collect::<String>())
}

pub(super) fn add_scripts<'a>(module: &mut Module, scripts: impl Iterator<Item = (Func, &'a Script)>) {
    let text = script_module(scripts.map(|(function, script)| (function.name(module), script)));
    if !text.is_empty() {
        let script = parse(&text).expect("a script is read as plain text");
        module.import_op(&script, script.root(), Point::End(module.top()), &mut Mapping::default());
    }
}

impl Case<'_> {
    /// Lets `bytes` choose a pipeline around one of the built-in passes `wanted`, and a program for it.
    pub fn from_bytes(bytes: &[u8], wanted: &[&'static Entry]) -> Self {
        let (choices, mut module) = (&mut Choices::new(bytes), Module::new());
        let (pipeline, entry, profile) = pipelines::draw(choices, wanted);
        let program = pipelines::program(&pipeline, entry, profile, choices, &mut module, "case");
        Self { number: 0, subject: Cow::Owned(Subject::BuiltIn(pipeline)), module, program, script: None }
    }

    pub(crate) fn entry(&self) -> Func {
        self.program.entry
    }

    /// The top-level ops and `script`, with no module around them.
    pub(crate) fn text(&self, script: Option<&Script>, options: &PrintOptions) -> String {
        let script = script.map(|script| (self.entry().name(&self.module), script));
        print_top_level(&self.module, options) + &script_module(script.into_iter())
    }

    /// The same, for a module that it shares with cases of other numbers.
    pub(crate) fn part(&self, script: Option<&Script>, options: &PrintOptions) -> Part {
        let steps = script.map(|script| steps(self.number, self.entry().name(&self.module), script));
        Part { ops: print_top_level(&self.module, options), steps: steps.unwrap_or_default() }
    }

    pub(crate) fn judge(&self, oracle: &Oracle, target: &Side) -> Judgement {
        let inputs = Inputs::Given(&self.program.inputs, Some(self.number));
        oracle.judge(&Side::new(&self.module), target, self.entry(), inputs)
    }

    /// Applies the subject to this case alone, and judges the result.
    pub fn run(&self, oracle: &Oracle) -> Result<Judgement, ToolError> {
        let target =
            self.subject.apply(&self.module, || self.text(self.script.as_ref(), &self.subject.print_options()))?;
        Ok(target.map_or_else(Judgement::of, |target| self.judge(oracle, &Side::new(&target))))
    }

    /// The case in the form that is reduced. A failure that needs no run has no `input`, and gets the first one.
    pub fn test_case(&self, subject: &Subject, input: Option<Input>) -> TestCase {
        self.test_case_with(self.script.as_ref(), subject, input)
    }

    pub(crate) fn test_case_with(&self, script: Option<&Script>, subject: &Subject, input: Option<Input>) -> TestCase {
        let mut module = self.module.clone();
        add_scripts(&mut module, script.map(|script| (self.entry(), script)).into_iter());
        let input = input.unwrap_or_else(|| self.program.inputs[0].clone());
        TestCase { module, entry: Some(self.entry()), input, passes: subject.passes() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_are_renamed_only_if_they_stay_within_their_function() {
        let script = |line: &str| Script::of_lines("transform.print", line).unwrap();
        let own = script("transform.print %function : !transform.any_op");
        let renamed = renamed_steps(&steps(0, "f", &own), "f", "g", 5).unwrap();
        assert!(renamed.split_whitespace().eq(steps(5, "g", &own).split_whitespace()), "{renamed}");
        assert_eq!(renamed_steps(&steps(0, "helper", &own), "f", "g", 5), None);
        let whole = script("transform.print %root : !transform.any_op");
        assert_eq!(renamed_steps(&steps(0, "f", &whole), "f", "g", 5), None);
    }
}
