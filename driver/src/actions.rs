//! Uses MLIR's actions to see which rewrite patterns a tool tries, and keeps it from trying some of them.
//!
//! The log and the counter are in a stock release build. They cannot be given in one run, and threads would change the order.

use std::collections::BTreeSet;

use loopcheck_ir::pipeline::{PassOption, PassSpec};

use crate::process::End;
use crate::tool::{ALLOW_UNREGISTERED, Request, Transformed};
use crate::{Tool, ToolError};

/// The option of a pass that turns patterns off by their names.
const DISABLE_PATTERNS: &str = "disable-patterns";

/// One attempt to apply a pattern to an op. The log does not say whether it matched.
///
/// A conversion converts the ops that a pattern made before that try ends, and undoes it if one of those is skipped. So
/// a try within another stands for the outermost one.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct PatternTry {
    /// The C++ class, in full. It is empty for a pattern that is a function.
    pub pattern: String,
    pub op: String,
}

/// Splits `NAME (OP...` where the op begins. A name may have parentheses at its start and among its template arguments.
fn split_name(text: &str) -> Option<(&str, &str)> {
    let mut depth = 0;
    let ends_name = |&(at, letter): &(usize, char)| {
        depth += i32::from(letter == '<') - i32::from(letter == '>');
        depth == 0 && text[at..].starts_with(" (")
    };
    text.char_indices().find(ends_name).map(|(at, _)| (&text[..at], &text[at + 2..]))
}

fn pattern_try(line: &str) -> Option<PatternTry> {
    let (pattern, op) = split_name(line.split_once("Action `apply-pattern pattern: ")?.1)?;
    let op = if op.starts_with('%') { op.split_once(" = ")?.1 } else { op };
    let op = op.trim_start_matches('"').split(|it: char| !it.is_alphanumeric() && !"._".contains(it)).next()?;
    Some(PatternTry { pattern: pattern.into(), op: op.into() })
}

fn pattern_tries(log: &str) -> Vec<PatternTry> {
    let (mut tries, mut depth) = (Vec::<PatternTry>::new(), 0usize);
    for line in log.lines() {
        if let Some(next) = pattern_try(line) {
            tries.push(tries.last().filter(|_| depth > 0).cloned().unwrap_or(next));
            depth += 1;
        } else if line.ends_with("] completed `apply-pattern`") {
            depth = depth.saturating_sub(1);
        }
    }
    tries
}

impl Tool {
    /// The patterns that the passes try on `text`, in order. `None` if the tool keeps no such log, or does not end.
    pub fn pattern_tries(&self, text: &str) -> Option<Vec<PatternTry>> {
        let mut command = self.command(Request::Transform);
        command.args(["--log-actions-to=-", "-o", "/dev/null"]);
        let finished = self.without_frames().run(&mut command, text, self.limits.time, 1).ok()?;
        let has_log = matches!(finished.end, End::Exit(0 | 1)) && finished.stdout.contains("Action `pass-execution`");
        has_log.then(|| pattern_tries(&finished.stdout))
    }

    fn with_flag(&self, flag: String) -> Self {
        let others = self.flags().iter().filter(|it| **it != flag).cloned();
        self.with_flags(others.chain([flag.clone()]).collect())
    }

    /// The same tool, which skips every try of a pattern after the first `count`. Folders still run.
    pub fn with_pattern_tries(&self, count: usize) -> Self {
        self.with_flag(format!("--mlir-debug-counter=apply-pattern-skip=0,apply-pattern-count={count}"))
    }

    /// The same tool, with the patterns `names` turned off in each pass that allows it.
    pub fn without_patterns(&self, names: &BTreeSet<String>) -> Self {
        let (old, mut passes) = (self.passes(), self.passes());
        let allows = |pass: &&mut PassSpec| {
            !names.is_empty() && self.listed_passes().get(&pass.name).is_some_and(|it| it.contains(DISABLE_PATTERNS))
        };
        for pass in passes.iter_mut().filter(allows) {
            pass.options.extend(names.iter().map(|name| PassOption::quoted(DISABLE_PATTERNS, name)));
        }
        if passes == old { self.clone() } else { self.with_passes(&passes) }
    }

    /// The same tool, with those patterns on again that are not `needed`. `None` if that changes nothing.
    pub fn with_patterns_again(&self, needed: impl Fn(&str) -> bool) -> Option<Self> {
        let (old, mut passes) = (self.passes(), self.passes());
        let stays = |it: &PassOption| it.name != DISABLE_PATTERNS || it.unquoted_value().is_some_and(&needed);
        passes.iter_mut().for_each(|pass| pass.options.retain(stays));
        (passes != old).then(|| self.with_passes(&passes))
    }

    pub fn allowing_unregistered_ops(&self) -> Self {
        self.with_flag(ALLOW_UNREGISTERED.into())
    }

    /// As [`Self::transform`], without the run in which the tool reads back an output that our parser can read.
    pub fn transform_once(&self, text: &str) -> Result<Transformed, ToolError> {
        let mut ask_each = |request, texts: &[&str]| texts.iter().map(|text| self.ask(request, text, 1)).collect();
        Ok(self.transform_and_diagnose(&[text], false, &mut ask_each)?.remove(0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_of_the_log_gives_the_pattern_and_its_op() {
        for (rest, pattern, op) in [
            ("(anonymous namespace)::A (%0 = arith.addi %a, %b : i8)`", "(anonymous namespace)::A", "arith.addi"),
            ("B<x::Op, (x::Kind)0> (%1:2 = \"scf.for\"(%a) ({...}))`", "B<x::Op, (x::Kind)0>", "scf.for"),
            (" (memref.store %a, %b[] {x = 1} : memref<i1>)`", "", "memref.store"),
        ] {
            let line = format!("[thread opt] begins (no breakpoint) Action `apply-pattern pattern: {rest}");
            assert_eq!(pattern_try(&line), Some(PatternTry { pattern: pattern.into(), op: op.into() }));
        }
    }

    #[test]
    fn a_try_within_another_stands_for_the_outermost() {
        let line = |step| match step {
            '.' => "[thread opt] completed `apply-pattern`\n".into(),
            name => format!("[thread opt] begins (no breakpoint) Action `apply-pattern pattern: {name} (x.y)`\n"),
        };
        let tries = pattern_tries(&"A.BCD..E..F.".chars().map(line).collect::<String>());
        assert_eq!(tries.into_iter().map(|it| it.pattern).collect::<String>(), "ABBBBF");
    }
}
