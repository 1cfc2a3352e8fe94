//! Reads the assumptions and waivers that a file states in its comments, and finds the functions that each is for.
//!
//! A comment is for the function that it stands in or directly above. One at the top of the file is for all of them,
//! and any other for those of its chunk.

use std::ops::{Range, RangeInclusive};

use loopcheck_ir::{Diagnostic, Location};
use loopcheck_oracle::{Assumption, Verdict};
use rustc_hash::FxHashSet;

use crate::settings::{Assumed, Origin, assume};

const PREFIX: &str = "loopcheck";

/// A statement that a function's verdict is not to fail the run.
#[derive(Clone, Debug)]
pub struct Waiver {
    pub line: usize,
    pub reason: String,
    /// The only verdict that it is for.
    verdict: Option<Verdict>,
}

enum Statement {
    Assume(Vec<Assumption>),
    Waive(Waiver),
}

struct Comment {
    line: usize,
    statement: Statement,
    /// The line of code that follows it, with only other comments between.
    above: Option<usize>,
    is_for_file: bool,
}

/// The comments of a file, in the order of their lines.
#[derive(Default)]
pub(super) struct Comments(Vec<Comment>);

/// The positions of the comments that are for a whole file or chunk.
pub(super) struct General(Vec<usize>);

/// The code and the comment of a line.
pub(super) fn split(line: &str) -> (&str, Option<&str>) {
    let mut slashes = line.match_indices("//").filter(|&(at, _)| line[..at].matches('"').count().is_multiple_of(2));
    slashes.next().map_or((line, None), |(at, _)| (&line[..at], Some(line[at..].trim_start_matches('/').trim())))
}

fn assumptions(text: &str) -> Result<Vec<Assumption>, String> {
    let (mut words, mut all) = (shlex::split(text).ok_or("a quote is not closed")?.into_iter(), Vec::new());
    while let Some(word) = words.next() {
        let flag =
            word.strip_prefix("--").ok_or_else(|| format!("expected a flag such as --finite, and not `{word}`"))?;
        all.push(match flag.split_once('=') {
            Some((name, value)) => Assumption::parse(name, Some(value))?,
            None => Assumption::parse(flag, Assumption::takes_value(flag).then(|| words.next()).flatten().as_deref())?,
        });
    }
    Ok(all)
}

/// `None` for a comment that is not meant for loopcheck.
fn statement(comment: &str, line: usize) -> Option<Result<Statement, String>> {
    let rest = comment.strip_prefix(PREFIX).filter(|rest| rest.starts_with([':', '-']))?;
    let (head, text) = rest.split_once(':').unwrap_or((rest, ""));
    let waiver = |verdict| match text.trim() {
        "" => Err("a waiver needs a reason, as in `// loopcheck-waive: the bias is not scaled`".into()),
        reason => Ok(Statement::Waive(Waiver { line, reason: reason.into(), verdict })),
    };
    match head
        .trim_end()
        .strip_prefix("-waive")
        .map(|it| it.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(it))
    {
        _ if head.is_empty() => Some(assumptions(text).map(Statement::Assume)),
        Some("") => Some(waiver(None)),
        Some(name) => {
            Some(Verdict::from_name(name).ok_or(format!("`{name}` is no verdict")).and_then(|it| waiver(Some(it))))
        }
        None => None,
    }
}

impl Comments {
    pub fn read(text: &str) -> Result<Self, Diagnostic> {
        if !text.contains(PREFIX) {
            return Ok(Self(Vec::new()));
        }
        let (mut all, mut block, mut has_run_line, mut is_top) = (Vec::<Comment>::new(), 0, false, true);
        for (line, text) in (1..).zip(text.lines()) {
            let (code, comment) = split(text);
            let location = Location { line: line as u32, column: code.len() as u32 + 1 };
            if let Some(statement) = comment.and_then(|it| statement(it, line)) {
                let statement = statement.map_err(|message| Diagnostic::error(location, message))?;
                all.push(Comment { line, statement, above: None, is_for_file: is_top });
            }
            has_run_line |= comment.is_some_and(|it| it.contains("RUN:"));
            let is_code = !code.trim().is_empty();
            for comment in all[block..].iter_mut().filter(|_| is_code && !(is_top && has_run_line)) {
                (comment.above, comment.is_for_file) = (Some(line), false);
            }
            if is_code || comment.is_none() {
                (block, has_run_line) = (all.len(), false);
            }
            is_top &= !is_code && !text.contains(loopcheck_driver::lit::SPLIT_MARKER);
        }
        Ok(Self(all))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The positions of the comments that stand in `lines`.
    fn within(&self, lines: &RangeInclusive<usize>) -> Range<usize> {
        self.0.partition_point(|it| it.line < *lines.start())..self.0.partition_point(|it| it.line <= *lines.end())
    }

    /// The positions of the comments that stand in the function at `lines`, or directly above it.
    fn of_function(&self, lines: &RangeInclusive<usize>) -> Range<usize> {
        let Range { start, end } = self.within(lines);
        start - self.0[..start].iter().rev().take_while(|it| it.above == Some(*lines.start())).count()..end
    }

    /// The comments for every function of the chunk at `chunk`, whose functions are at `functions`.
    pub fn general(&self, chunk: &RangeInclusive<usize>, functions: &[RangeInclusive<usize>]) -> General {
        let taken: FxHashSet<usize> = functions.iter().flat_map(|lines| self.of_function(lines)).collect();
        let for_file = self.0.iter().take_while(|it| it.is_for_file).count();
        General((0..for_file).chain(self.within(chunk).filter(|at| *at >= for_file && !taken.contains(at))).collect())
    }

    /// Adds the assumptions for the function at `own` to `assumed`, the most general first, and gives its waivers.
    pub fn apply(
        &self,
        general: &General,
        own: Option<&RangeInclusive<usize>>,
        assumed: &mut Vec<Assumed>,
    ) -> Vec<Waiver> {
        let own = own.into_iter().flat_map(|own| self.of_function(own)).filter(|&at| !self.0[at].is_for_file);
        let mut waivers = Vec::new();
        for comment in general.0.iter().copied().chain(own).map(|at| &self.0[at]) {
            match &comment.statement {
                Statement::Waive(waiver) => waivers.push(waiver.clone()),
                Statement::Assume(stated) => {
                    let origin = || Origin::Comment(comment.line);
                    stated.iter().for_each(|it| assume(assumed, Assumed { assumption: it.clone(), origin: origin() }));
                }
            }
        }
        waivers
    }
}

impl Waiver {
    pub(super) fn covers(&self, verdict: Verdict) -> bool {
        self.verdict.is_none_or(|it| it == verdict) && verdict != Verdict::OutOfTime
    }
}
