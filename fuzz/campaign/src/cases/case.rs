//! One generated program, with its inputs, its transform script, and the passes that it is meant for.

use std::borrow::Cow;

use loopcheck_driver::ToolError;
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

/// A module whose entry point runs each script on the function that it belongs to, and on no other.
fn script_module<'a>(scripts: impl Iterator<Item = (&'a str, &'a Script)>) -> String {
    let mut text = String::new();
    for (position, (function, script)) in scripts.enumerate() {
        let (op, body) = (&script.op, script.text());
        let body: String = body.lines().map(|line| format!("        {}\n", line.trim_end())).collect();
        text += &format!(
            "      %f{position} = transform.structured.match ops{{[\"func.func\"]}} attributes {{sym_name = \"{function}\"}} \
             in %root : (!transform.any_op) -> !transform.any_op\n      \
             transform.sequence %f{position} : !transform.any_op failures(suppress) attributes {{{UNDER_TEST} = \"{op}\"}} {{\n      \
             ^bb0(%function: !transform.any_op):\n{body}      }}\n"
        );
    }
    if text.is_empty() {
        return text;
    }
    format!(
        "module attributes {{transform.with_named_sequence}} {{\n    \
         transform.named_sequence @__transform_main(%root: !transform.any_op {{transform.readonly}}) {{\n\
         {text}      transform.yield\n    }}\n}}\n"
    )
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
