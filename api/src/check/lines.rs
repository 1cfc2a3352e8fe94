//! Finds the lines on which the functions of a chunk stand.

use std::cell::OnceCell;
use std::ops::RangeInclusive;

use loopcheck_driver::lit::Chunk;
use rustc_hash::FxHashMap;

use super::comments::split;

pub(super) struct Lines<'t> {
    first: usize,
    /// Each line without its comment.
    code: Vec<&'t str>,
    /// For each name, the line that defines it, or else the first that mentions it.
    starts: OnceCell<FxHashMap<&'t str, usize>>,
}

/// The names that a line writes as those of functions.
fn names(line: &str) -> impl Iterator<Item = &str> {
    let symbols = line.split('@').skip(1).filter_map(|rest| match rest.strip_prefix('"') {
        Some(quoted) => Some(quoted.split_once('"')?.0),
        None => Some(rest.split_once('(')?.0.trim_end()),
    });
    symbols.chain(line.split("sym_name = \"").skip(1).filter_map(|rest| Some(rest.split_once('"')?.0)))
}

impl<'t> Lines<'t> {
    pub fn of(chunk: Chunk<'t>) -> Self {
        Self {
            first: chunk.line,
            code: chunk.text.lines().map(|line| split(line).0).collect(),
            starts: OnceCell::new(),
        }
    }

    pub fn all(&self) -> RangeInclusive<usize> {
        self.first..=self.first + self.code.len().saturating_sub(1)
    }

    /// Where the function `name` starts, for a module whose locations are not those of the chunk.
    pub fn start_of(&self, name: &str) -> Option<usize> {
        let index = || {
            let is_definition =
                |line: &str| line.split('@').next().is_some_and(|op| !op.contains("call") && op.contains("func"));
            let (mut starts, lines) = (FxHashMap::default(), (self.first..).zip(&self.code));
            for (number, line) in lines.clone().filter(|(_, line)| is_definition(line)).chain(lines) {
                names(line).for_each(|name| _ = starts.entry(name).or_insert(number));
            }
            starts
        };
        self.starts.get_or_init(index).get(name).copied()
    }

    /// The lines of the function that starts at `start`.
    pub fn function_at(&self, start: usize) -> RangeInclusive<usize> {
        let mut depth = 0;
        let closes = |line: &&str| {
            let count = |brackets: [char; 2]| line.matches(brackets).count() as i64;
            depth += count(['{', '(']) - count(['}', ')']);
            depth <= 0 && line.contains('}')
        };
        start..=start + self.code.iter().skip(start - self.first).position(closes).unwrap_or(0)
    }
}
