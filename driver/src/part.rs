//! Writes several programs as one module, and finds the program that a line of that module belongs to.
//!
//! A module can have only one transform script. So each program brings the steps that work on its own functions, and
//! one script runs them all.

use std::ops::Range;

const SCRIPT_START: &str = "module attributes {transform.with_named_sequence} {\n    \
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {\n";
const SCRIPT_END: &str = "      transform.yield\n    }\n}\n";

/// A program that can stand in one module with others. Each text is made of whole lines.
#[derive(Clone, Debug)]
pub struct Part {
    /// Top-level ops, with no symbol that another part has.
    pub ops: String,
    /// Transform ops that start from the handle `%root`, with no value that another part has. There may be none.
    pub steps: String,
}

/// The module whose entry point runs `steps`. It is empty if there are none.
pub fn script_of(steps: &str) -> String {
    if steps.is_empty() { String::new() } else { [SCRIPT_START, steps, SCRIPT_END].concat() }
}

/// The steps of a script that [`script_of`] wrote, however it has been indented since. `None` for any other script.
pub fn steps_of(script: &str) -> Option<String> {
    let lines: Vec<_> = script.lines().collect();
    let (start, rest) = lines.split_at_checked(SCRIPT_START.lines().count())?;
    let (steps, end) = rest.split_at(rest.len().checked_sub(SCRIPT_END.lines().count())?);
    let is_same = |ours: &str, theirs: &[&str]| ours.lines().map(str::trim).eq(theirs.iter().map(|it| it.trim()));
    (is_same(SCRIPT_START, start) && is_same(SCRIPT_END, end)).then(|| steps.join("\n") + "\n")
}

/// The text of one file with all of `parts`.
pub(crate) fn join(parts: &[Part]) -> String {
    let steps: String = parts.iter().map(|part| part.steps.as_str()).collect();
    parts.iter().map(|part| part.ops.as_str()).collect::<String>() + &script_of(&steps)
}

/// For each part, the first of `errors` that lies in its ops or steps. Lines count from 1 in the [joined](join) text.
pub(crate) fn first_errors(parts: &[Part], errors: &[(usize, String)]) -> Vec<Option<String>> {
    let mut next = 1;
    let mut lines_of = |text: &str| -> Range<usize> {
        let start = next;
        next += text.lines().count();
        start..next
    };
    let ops: Vec<_> = parts.iter().map(|part| lines_of(&part.ops)).collect();
    lines_of(SCRIPT_START);
    let first = |(part, ops): (&Part, Range<usize>)| {
        let steps = lines_of(&part.steps);
        errors.iter().find(|(line, _)| ops.contains(line) || steps.contains(line)).map(|(_, message)| message.clone())
    };
    parts.iter().zip(ops).map(first).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_of_a_joined_module_belongs_to_the_part_that_it_came_from() {
        let part = |ops: &str, steps: &str| Part { ops: ops.into(), steps: steps.into() };
        let parts = [part("A\nA\n", "A\n"), part("B\n", ""), part("C\n", "C\nC\n")];
        for (line, text) in (1..).zip(join(&parts).lines()) {
            let owner = first_errors(&parts, &[(line, "no".into())]).iter().position(Option::is_some);
            assert_eq!(owner, ["A", "B", "C"].iter().position(|&name| name == text), "line {line}");
        }
    }

    #[test]
    fn only_our_own_script_gives_its_steps_back() {
        let script = script_of("one\n  two\n");
        assert_eq!(steps_of(&format!("  {script}")).as_deref(), Some("one\n  two\n"));
        assert_eq!(steps_of(&script.replace("readonly", "consumed")), None);
        assert_eq!(steps_of("module {}\n"), None);
    }
}
