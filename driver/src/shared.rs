//! Puts programs through a tool a few dozen to a module, with all modules as chunks of one run.
//!
//! A chunk costs the tool 2 ms, and 8 ms if it has a transform script. That is several times what a program costs. A
//! failure spoils only its own module, and the lines of its errors mostly say which programs are at fault. Those go
//! again by themselves, and the programs between them as smaller modules. Without such lines, all go by themselves.

use std::collections::BTreeMap;
use std::ops::Range;

use loopcheck_ir::Module;

use crate::batch::{Deliver, Tried};
use crate::part::{Part, first_errors, join};
use crate::tool::{Reply, Tool};
use crate::{Crash, ToolError, ToolFailure, UnrepeatedCrash};

/// A larger module would save little more, and a crash would send more programs through the tool by themselves.
const PARTS_PER_MODULE: usize = 36;

struct Shared<'a> {
    tool: &'a Tool,
    parts: &'a [Part],
    is_wanted: &'a dyn Fn() -> bool,
    /// The results so far, by their first part, each with the part after its last.
    results: BTreeMap<usize, (usize, Result<Module, ToolFailure>)>,
    /// The modules that crashed the tool, in the order of their runs.
    crashed: Vec<(Range<usize>, Crash)>,
    unrepeated: Vec<UnrepeatedCrash>,
}

impl Tool {
    /// As [`Self::transform_all`], for programs that may have scripts. It starts the tool less often where many fail.
    pub fn transform_parts(
        &self,
        parts: &[Part],
        is_wanted: &dyn Fn() -> bool,
        deliver: &mut Deliver,
    ) -> Result<Vec<UnrepeatedCrash>, ToolError> {
        let (results, crashed, unrepeated) = <_>::default();
        let mut shared = Shared { tool: self, parts, is_wanted, results, crashed, unrepeated };
        let mut pieces = shared.try_modules()?;
        while !pieces.is_empty() {
            pieces = shared.try_again(&pieces)?;
        }
        let mut delivered = 0;
        while let Some((end, result)) = shared.results.get(&delivered) {
            deliver(delivered..*end, result.as_ref());
            delivered = *end;
        }
        shared.unrepeated_crashes(delivered)
    }

    /// For each part of each module, the first error that the tool places in it. The modules share one run.
    pub fn first_errors(&self, modules: &[Vec<Part>]) -> Result<Vec<Vec<Option<String>>>, ToolError> {
        let texts: Vec<_> = modules.iter().map(|parts| join(parts)).collect();
        let replies = self.without_diagnosis().try_each(&texts, &|| true)?.replies;
        Ok(modules.iter().zip(replies).map(|(parts, (_, errors))| first_errors(parts, &errors)).collect())
    }
}

fn singles(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    range.map(|at| at..at + 1)
}

/// The parts of `range` that have an error, each by itself, and the stretches between them. An error need not be fatal,
/// so only a run of its own says that a part fails.
fn cut(range: Range<usize>, errors: &[Option<String>]) -> Vec<Range<usize>> {
    let stretches = errors.chunk_by(|a, b| a.is_none() && b.is_none());
    let piece = |start: &mut usize, stretch: &[_]| {
        *start += stretch.len();
        Some(*start - stretch.len()..*start)
    };
    stretches.scan(range.start, piece).collect()
}

impl Shared<'_> {
    fn texts(&self, pieces: &[Range<usize>]) -> Vec<String> {
        pieces.iter().map(|piece| join(&self.parts[piece.clone()])).collect()
    }

    /// Runs every part in a module with its neighbours, and returns the pieces of the modules that failed.
    fn try_modules(&mut self) -> Result<Vec<Range<usize>>, ToolError> {
        let (all, count) = (self.parts.len(), self.parts.len().div_ceil(PARTS_PER_MODULE));
        let modules: Vec<_> = (0..count).map(|at| all * at / count..all * (at + 1) / count).collect();
        if all == 1 {
            return Ok(modules);
        }
        let Tried { replies, crashes } =
            self.tool.without_diagnosis().try_each(&self.texts(&modules), self.is_wanted)?;
        self.add_unrepeated(&modules, crashes);
        let mut pieces = Vec::new();
        for (range, (reply, errors)) in modules.into_iter().zip(replies) {
            let result = match reply {
                Reply::Output(output) => self.tool.read_batch(&output, range.len())?,
                Reply::Failed(failure) => Err(failure),
            };
            let blamed = first_errors(&self.parts[range.clone()], &errors);
            if blamed.iter().any(Option::is_some) {
                pieces.extend(cut(range, &blamed));
            } else {
                pieces.extend(self.keep(range, result));
            }
        }
        Ok(pieces)
    }

    /// Keeps `result`, unless it is a failure of several parts. Those are returned, to go again by themselves.
    fn keep(&mut self, range: Range<usize>, result: Result<Module, ToolFailure>) -> Vec<Range<usize>> {
        match result {
            Err(failure) if range.len() > 1 => {
                if let ToolFailure::Crashed(crash) = failure {
                    self.crashed.push((range.clone(), crash));
                }
                singles(range).collect()
            }
            result => {
                self.results.insert(range.start, (range.end, result));
                Vec::new()
            }
        }
    }

    /// Runs each piece as a file of its own, and returns the parts that still have no result.
    fn try_again(&mut self, pieces: &[Range<usize>]) -> Result<Vec<Range<usize>>, ToolError> {
        let (tool, texts, mut rest) = (self.tool, self.texts(pieces), Vec::new());
        let is_wanted = self.is_wanted;
        let crashes = tool.transform_each(&texts, is_wanted, &mut |at, result| {
            rest.extend(self.keep(pieces[at.start].clone(), result.cloned().map_err(Clone::clone)));
        })?;
        self.add_unrepeated(pieces, crashes);
        Ok(rest)
    }

    /// Keeps the crashes of a run whose programs were these `pieces`.
    fn add_unrepeated(&mut self, pieces: &[Range<usize>], crashes: Vec<UnrepeatedCrash>) {
        self.unrepeated.extend(crashes.into_iter().map(|crash| {
            let programs = pieces[crash.programs.start].start..pieces[crash.programs.end - 1].end;
            UnrepeatedCrash { programs, ..crash }
        }));
    }

    /// A crash is left out if one of its parts accounts for it, or got no result and so may.
    fn unrepeated_crashes(mut self, delivered: usize) -> Result<Vec<UnrepeatedCrash>, ToolError> {
        for (programs, crash) in self.crashed {
            let mut failures = self.results.range(programs.clone()).filter_map(|(_, (_, it))| it.as_ref().err());
            if programs.end <= delivered && !failures.any(ToolFailure::may_explain_a_crash) {
                let text = join(&self.parts[programs.clone()]);
                let crash = self.tool.described(crash, &text, programs.len())?;
                self.unrepeated.push(UnrepeatedCrash { crash, flags: self.tool.flags().into(), text, programs });
            }
        }
        self.unrepeated.retain(|it| it.programs.end <= delivered);
        Ok(self.unrepeated)
    }
}
