//! Lets candidates of the reducer stand in one module, so that the tool sets itself up once for all of them.

use loopcheck_driver::{Part, Tool, ToolError, ToolFailure, steps_of};
use loopcheck_ir::program::{is_script, rename_symbols};
use loopcheck_ir::{Module, OpKind, PrintOptions, print_op};
use loopcheck_oracle::{Outcome, TransformFailure};
use loopcheck_reduce::TestCase;

use super::runner::{Question, Shown};
use crate::cases::renamed_steps;

/// The steps of the program's script, for its entry under the name that it has at `position`. `None` unless the
/// program is nothing but functions, globals and at most one script, which a campaign wrote.
fn steps(case: &TestCase, position: usize) -> Option<String> {
    let module = &case.module;
    let is_plain = |&op: &_| matches!(module.kind(op), OpKind::Func | OpKind::MemRefGlobal);
    let others: Vec<_> = module.ops(module.top()).filter(|op| !is_plain(op)).collect();
    match others[..] {
        _ if !module.attrs(module.root()).is_empty() || module.resources.is_some() => None,
        [] => Some(String::new()),
        [script] if is_script(module, script) => {
            let (steps, entry) = (steps_of(&print_op(module, script, &PrintOptions::default()))?, case.entry?);
            renamed_steps(&steps, entry.name(module), &name_at(entry.name(module), position), position)
        }
        _ => None,
    }
}

fn name_at(name: &str, position: usize) -> String {
    format!("{name}_{position}")
}

pub(super) fn can_share_a_module(case: &TestCase) -> bool {
    steps(case, 0).is_some()
}

fn print_program(module: &Module, options: &PrintOptions) -> String {
    module.ops(module.top()).filter(|&op| !is_script(module, op)).map(|op| print_op(module, op, options)).collect()
}

/// Each candidate under names of its own, and its text. `None` if one of them cannot share a module.
pub(super) fn parts(tool: &Tool, questions: &[Question]) -> Option<(Vec<TestCase>, Vec<Part>)> {
    let part = |(position, question): (usize, &Question)| {
        let (steps, mut renamed) = (steps(question.case, position)?, question.case.clone());
        rename_symbols(&mut renamed.module, |name| Some(name_at(name, position)));
        let ops = print_program(&renamed.module, &tool.print_options());
        Some((renamed, Part { ops, steps }))
    };
    questions.iter().enumerate().map(part).collect()
}

/// Whether the tool's verifier names this failure in an error.
pub(super) fn is_verifier_error(outcome: &Outcome) -> bool {
    matches!(outcome, Outcome::NoTarget(TransformFailure::Tool(ToolFailure::FailsVerifier(Some(_)))))
}

/// The answers to some questions about invalid IR.
pub(super) type Answers = Vec<Option<Shown>>;

/// Answers the questions of several searches for invalid IR in one run, from the places of the verifier's errors.
///
/// The last question of each search must be a program that is known to fail. If it gets its error, then the tool has
/// read the module, run the passes and verified all that stands before it. If not, that search gets `None`.
pub(super) fn ask_verifier(tool: &Tool, searches: &[Vec<Question>]) -> Result<Vec<Option<Answers>>, ToolError> {
    let modules: Vec<_> = searches.iter().map(|it| parts(tool, it).unwrap_or_default().1).collect();
    let answer = |(question, error): (&Question, Option<String>)| {
        let outcome = Outcome::from(ToolFailure::FailsVerifier(Some(error?)));
        question.wanted.is_same_failure(&outcome).then(|| Shown::new(question.case, outcome, None))
    };
    let answers = |(questions, errors): (&Vec<Question>, Vec<_>)| {
        let mut answers: Answers = questions.iter().zip(errors).map(answer).collect();
        answers.pop().flatten().map(|_| answers)
    };
    Ok(searches.iter().zip(tool.first_errors(&modules)?).map(answers).collect())
}
