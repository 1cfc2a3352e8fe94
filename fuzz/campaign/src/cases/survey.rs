//! Tests every pass of the catalogue that a tool has.
//!
//! Cases come in blocks that share one choice of passes and options. The blocks are dealt to *lanes* in turn. Each
//! pass has a lane, and a few more lanes draw short pipelines.

use loopcheck_driver::flags::{self, ERASE_SCRIPT, TRANSFORM_INTERPRETER};
use loopcheck_driver::{PassListing, Tool, ToolError};
use loopcheck_generate::{Choices, random_bytes};
use loopcheck_ir::pipeline::PassSpec;
use loopcheck_oracle::Subject;

use super::recipe::Recipe;
use crate::catalogue::{self, Entry};

/// The number of cases in a block.
pub(crate) const BLOCK: u64 = 250;

/// There is one lane of pipelines for this many lanes of single passes.
const PASSES_PER_PIPELINE: usize = 10;

pub(crate) struct Survey {
    tool: Tool,
    passes: PassListing,
    entries: Vec<&'static Entry>,
}

impl Survey {
    /// `None` if the tool has none of the passes. A user's own programs come with no scripts, and may be illegal input
    /// for a pass that trusts its caller, so with them those rows are left out.
    pub fn new(tool: &Tool, has_own_programs: bool) -> Result<Option<Self>, ToolError> {
        let passes = tool.listed_passes().clone();
        let is_there = |entry: &&Entry| match entry.is_transform_op() {
            true => passes.contains_key(TRANSFORM_INTERPRETER),
            false => entry.after.iter().chain([&entry.name]).all(|&name| passes.contains_key(name)),
        };
        // A switch that is always given turns on a legality check. Without it, the pass would trust its caller.
        let has_switches =
            |entry: &&Entry| entry.switches().all(|it| passes.get(entry.name).is_some_and(|all| all.contains(it)));
        let fits = |entry: &&Entry| !has_own_programs || !entry.is_transform_op() && !entry.trusts_caller;
        let entries: Vec<_> = catalogue::upstream().filter(is_there).filter(has_switches).filter(fits).collect();
        Ok((!entries.is_empty()).then(|| Self { tool: tool.clone(), passes, entries }))
    }

    pub fn tool(&self) -> &Tool {
        &self.tool
    }

    pub fn lanes(&self) -> u64 {
        (self.entries.len() + self.entries.len() / PASSES_PER_PIPELINE) as u64
    }

    pub fn is_pipeline(&self, number: u64) -> bool {
        number / BLOCK % self.lanes() >= self.entries.len() as u64
    }

    fn steps(&self, entry: &Entry, choices: &mut Choices) -> Vec<PassSpec> {
        let has = |option: &str| self.passes.get(entry.name).is_some_and(|options| options.contains(option));
        let earlier = entry.after.iter().map(|&name| PassSpec::named(name));
        earlier.chain([entry.draw(choices, has)]).collect()
    }

    /// Draws a pass, and one or two more that belong to its dialect or to no dialect.
    fn pipeline(&self, choices: &mut Choices) -> Vec<&'static Entry> {
        let is_safe = |entry: &&Entry| {
            !entry.trusts_caller && !entry.is_transform_op() && !PassSpec::named(entry.name).is_test_pass()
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
        let lane = self.entries.get((block % self.lanes()) as usize);
        let entries = lane.map_or_else(|| self.pipeline(choices), |&entry| vec![entry]);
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
                flags::of_passes(&steps)
            }
        };
        Recipe {
            subject: Subject::Tool(self.tool.with_flags([self.tool.flags(), &flags].concat())),
            mix: entries[0].mix.clone(),
            legal_only: entries[0].trusts_caller,
            wants_script: entries[0].is_transform_op(),
        }
    }
}
