//! Tests every pass of the catalogue that a tool has.
//!
//! Cases come in blocks that share one choice of passes and options. The blocks are dealt to *lanes* in turn. Each
//! pass has a lane, and a few more lanes draw short pipelines.

use std::collections::BTreeSet;

use loopcheck_driver::flags::{ERASE_SCRIPT, TRANSFORM_INTERPRETER};
use loopcheck_driver::{PassListing, Tool, ToolError};
use loopcheck_generate::{Choices, random_bytes};
use loopcheck_ir::pipeline::PassSpec;
use loopcheck_oracle::Subject;

use super::aim::Aim;
use super::recipe::Recipe;
use super::tool_ops::ToolOps;
use crate::catalogue::{self, Entry};

/// The number of cases in a block. With fewer, starting the tool would take most of the time.
pub(crate) const BLOCK: u64 = 100;

/// There is one lane of pipelines for this many lanes of single passes.
const PASSES_PER_PIPELINE: usize = 10;

pub(crate) struct Survey {
    tool: Tool,
    passes: PassListing,
    ops: ToolOps,
    entries: Vec<&'static Entry>,
    pub disabled_patterns: BTreeSet<String>,
}

impl Survey {
    /// `None` if the tool has none of the passes. A user's own programs come with no scripts, and may be illegal input
    /// for a pass that trusts its caller, so with them those rows are left out.
    pub fn new(tool: &Tool, has_own_programs: bool) -> Result<Option<Self>, ToolError> {
        let (passes, ops) = (tool.listed_passes().clone(), ToolOps::of(tool, true)?);
        let is_there = |entry: &&Entry| match entry.is_transform_op() {
            true => passes.contains_key(TRANSFORM_INTERPRETER) && ops.has_transform_op(entry.name),
            false => entry.after.iter().map(|it| &*it.name).chain([entry.name]).all(|name| passes.contains_key(name)),
        };
        // A switch that is always given turns on a legality check. Without it, the pass would trust its caller.
        let has_switches =
            |entry: &&Entry| entry.switches().all(|it| passes.get(entry.name).is_some_and(|all| all.contains(it)));
        let fits = |entry: &&Entry| {
            !has_own_programs || !entry.is_transform_op() && !entry.trusts_caller && entry.setup.is_none()
        };
        let entries = catalogue::upstream().filter(is_there).filter(has_switches).filter(fits);
        // Passes and transform ops alternate, so that a survey that is cut short has seen some of each.
        let (scripted, plain): (Vec<_>, Vec<_>) = entries.partition(|entry| entry.is_transform_op());
        let mut entries: Vec<_> = plain.into_iter().enumerate().chain(scripted.into_iter().enumerate()).collect();
        entries.sort_by_key(|&(position, _)| position);
        let entries: Vec<_> = entries.into_iter().map(|(_, entry)| entry).collect();
        Ok((!entries.is_empty()).then(|| Self {
            tool: tool.clone(),
            passes,
            ops,
            entries,
            disabled_patterns: BTreeSet::new(),
        }))
    }

    pub fn rows(&self) -> Vec<&'static str> {
        self.entries.iter().map(|entry| entry.name).collect()
    }

    pub fn tool(&self) -> &Tool {
        &self.tool
    }

    pub fn lanes(&self) -> u64 {
        let passes = self.entries.iter().filter(|entry| !entry.is_transform_op()).count();
        (self.entries.len() + passes / PASSES_PER_PIPELINE) as u64
    }

    /// The row that the case of this number tests. `None` if its lane draws pipelines.
    pub fn row(&self, number: u64) -> Option<&'static Entry> {
        self.entries.get((number / BLOCK % self.lanes()) as usize).copied()
    }

    fn steps(&self, entry: &Entry, choices: &mut Choices) -> Vec<PassSpec> {
        let has = |option: &str| self.passes.get(entry.name).is_some_and(|options| options.contains(option));
        entry.after.iter().cloned().chain([entry.draw(choices, has)]).collect()
    }

    /// Draws a pass, and one or two more that belong to its dialect or to no dialect.
    fn pipeline(&self, choices: &mut Choices) -> Vec<&'static Entry> {
        let is_safe = |entry: &&Entry| {
            let takes_any_program = !entry.trusts_caller && entry.setup.is_none() && entry.refused.is_empty();
            takes_any_program && !entry.is_transform_op() && !PassSpec::named(entry.name).is_test_pass()
        };
        let safe: Vec<_> = self.entries.iter().copied().filter(is_safe).collect();
        let first = choices.pick(if safe.is_empty() { &self.entries } else { &safe });
        let dialect =
            if first.name == "lower-affine" { "scf" } else { first.name.split('-').next().unwrap_or_default() };
        let follows = |entry: &&Entry| entry.name.starts_with(dialect) || matches!(entry.name, "canonicalize" | "cse");
        let later: Vec<_> = safe.into_iter().filter(follows).collect();
        let length = if later.is_empty() { 0 } else { choices.pick(&[1, 1, 2]) };
        std::iter::once(first).chain((0..length).map(|_| choices.pick(&later))).collect()
    }

    pub fn recipe(&self, seed: u64, number: u64) -> Recipe {
        let block = number / BLOCK;
        // Streams are counted down from the last one here, so that no case has the same bytes.
        let bytes = random_bytes(seed, !block);
        let choices = &mut Choices::new(&bytes);
        let entries = self.row(number).map_or_else(|| self.pipeline(choices), |entry| vec![entry]);
        let flags = match entries[0].is_transform_op() {
            true => [TRANSFORM_INTERPRETER, ERASE_SCRIPT]
                .iter()
                .filter(|it| self.passes.contains_key(**it))
                .map(|it| format!("--{it}"))
                .collect(),
            false => {
                let mut steps: Vec<_> = entries.iter().flat_map(|entry| self.steps(entry, choices)).collect();
                // The tool nests bare flags by itself. In a pipeline with anchors, every pass needs them.
                let anchors = steps.iter().map(|step| step.anchors.clone()).max().unwrap_or_default();
                steps.iter_mut().for_each(|step| step.anchors.clone_from(&anchors));
                self.tool.flags_of(&steps)
            }
        };
        let tool = self.tool.with_flags([self.tool.flags(), &flags].concat()).without_patterns(&self.disabled_patterns);
        Recipe::new(Subject::Tool(tool), vec![Aim::of_row(entries[0])], self.ops.clone())
    }
}
