//! Chooses passes and programs for an external tool: for all that it has, or for the passes that the user names.

mod catalogue;
mod learn;

use std::collections::{BTreeMap, BTreeSet};

use loopcheck_oracle::{PassStep, Subject, Tool, ToolError};

use self::catalogue::{Entry, entries};
use crate::cases::{Recipe, Source, bytes};
use crate::generate::{Choices, Profile, Profiles};
use crate::specimen::Specimen;

/// The cases that share one choice of passes and options.
pub(crate) const BLOCK: u64 = 250;

/// For every so many single passes, one lane draws short pipelines.
const PASSES_PER_PIPELINE: usize = 10;

const INTERPRETER: &str = "transform-interpreter";
const ERASE_SCRIPT: &str = "test-transform-dialect-erase-schedule";

/// Block B belongs to lane B modulo the number of lanes. The first lanes have one entry of the catalogue each.
pub(crate) struct Survey {
    tool: Tool,
    /// The tool's passes, each with its options.
    passes: BTreeMap<String, BTreeSet<String>>,
    entries: Vec<&'static Entry>,
}

/// Reads the list in `--help`, where an option stands further in than its pass.
fn passes_in(help: &str) -> BTreeMap<String, BTreeSet<String>> {
    let (mut passes, mut current) = (BTreeMap::<String, BTreeSet<String>>::new(), None);
    for line in help.lines() {
        let depth = line.len() - line.trim_start().len();
        let Some(name) = line.trim_start().strip_prefix("--").and_then(|rest| rest.split([' ', '=']).next()) else {
            continue;
        };
        match current {
            Some((pass, outer)) if depth > outer => {
                _ = passes.entry(String::from(pass)).or_default().insert(name.into())
            }
            _ => {
                passes.entry(name.into()).or_default();
                current = Some((name, depth)).filter(|_| depth > 2);
            }
        }
    }
    passes
}

fn source_of(entry: &Entry) -> Source {
    let listed = entry.profiles();
    if listed.is_empty() { Source::Suited(Profiles::for_passes(&[entry.name])) } else { Source::Listed(listed) }
}

impl Survey {
    /// A user's own programs come with no scripts and no promise of legality.
    pub fn new(tool: &Tool, has_own_programs: bool) -> Result<Self, ToolError> {
        let passes = passes_in(&tool.help()?);
        let is_there = |entry: &&Entry| match entry.is_script() {
            true => passes.contains_key(INTERPRETER),
            false => entry.after.iter().chain([&entry.name]).all(|&name| passes.contains_key(name)),
        };
        // Without its safeguard, a pass that checks would trust its caller.
        let has_safeguards =
            |entry: &&Entry| entry.switches().all(|it| passes.get(entry.name).is_some_and(|all| all.contains(it)));
        let fits = |entry: &&Entry| !has_own_programs || !entry.is_script() && !entry.trusts_caller;
        let entries: Vec<_> = entries().iter().filter(is_there).filter(has_safeguards).filter(fits).collect();
        if entries.is_empty() {
            let reason = "its --help lists none of upstream's loop passes, so name the passes to test after it".into();
            return Err(ToolError::Flags { tool: tool.program().into(), reason });
        }
        Ok(Self { tool: tool.clone(), passes, entries })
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

    fn steps(&self, entry: &Entry, choices: &mut Choices) -> Vec<PassStep> {
        let has = |option: &str| self.passes.get(entry.name).is_some_and(|options| options.contains(option));
        let earlier = entry.after.iter().map(|&name| PassStep { name: name.into(), ..PassStep::default() });
        earlier.chain([entry.draw(choices, has)]).collect()
    }

    /// A pass, and one or two more of its dialect or of none.
    fn pipeline(&self, choices: &mut Choices) -> Vec<&'static Entry> {
        let is_safe = |entry: &&Entry| !entry.trusts_caller && !entry.is_script() && !entry.name.starts_with("test-");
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
        // Counted from the other end, the streams are not those of any case.
        let bytes = bytes(seed, !block);
        let choices = &mut Choices::new(&bytes);
        let lane = self.entries.get((block % self.lanes()) as usize);
        let entries = lane.map_or_else(|| self.pipeline(choices), |&entry| vec![entry]);
        let flags = match entries[0].is_script() {
            true => [INTERPRETER, ERASE_SCRIPT]
                .iter()
                .filter(|it| self.passes.contains_key(**it))
                .map(|it| format!("--{it}"))
                .collect(),
            false => {
                let mut steps: Vec<_> = entries.iter().flat_map(|entry| self.steps(entry, choices)).collect();
                // Only bare flags are nested by the tool itself.
                let anchors = steps.iter().map(|step| step.anchors.clone()).max().unwrap_or_default();
                steps.iter_mut().for_each(|step| step.anchors.clone_from(&anchors));
                PassStep::to_flags(&steps)
            }
        };
        Recipe {
            subject: Subject::Tool(self.tool.with_flags([self.tool.flags(), &flags].concat())),
            source: source_of(entries[0]),
            legal_only: entries[0].trusts_caller,
            wants_script: entries[0].is_script(),
        }
    }
}

/// For passes that the user names, which get every input. With `may_learn`, the tool is asked about unknown ones.
pub(crate) fn recipe_for(subject: Subject, may_learn: bool) -> Result<Recipe, ToolError> {
    let names: Vec<_> = subject.steps().into_iter().map(|step| step.name).collect();
    let wants_script = names.iter().any(|name| name == INTERPRETER);
    let rows = |name: &String| {
        entries().iter().filter(|entry| entry.name == name || entry.after.contains(&name.as_str())).collect::<Vec<_>>()
    };
    let source = match &subject {
        Subject::Tool(_) if wants_script => Source::Listed(Profile::all().filter(|it| it.drives.is_some()).collect()),
        Subject::Tool(tool) if may_learn && names.iter().any(|name| rows(name).is_empty()) => {
            learn::source(tool, &names)?
        }
        Subject::Tool(_) => {
            let listed: Vec<_> = names.iter().take(1).flat_map(rows).flat_map(Entry::profiles).collect();
            if listed.is_empty() { Source::Suited(Profiles::for_passes(&names)) } else { Source::Listed(listed) }
        }
        Subject::BuiltIn(_) => Source::Suited(Profiles::for_passes(&names)),
    };
    Ok(Recipe { subject, source, legal_only: false, wants_script })
}

pub(crate) fn trusts_caller(specimen: &Specimen) -> bool {
    let name = matches!(specimen.subject, Some(Subject::Tool(_))).then(|| specimen.pass_name());
    entries().iter().any(|entry| entry.trusts_caller && Some(entry.name) == name.as_deref())
}

/// What a reader should know before reporting a failure of the specimen's pass.
pub(crate) fn label(specimen: &Specimen) -> Option<&'static str> {
    match (specimen.pass_name().starts_with("test-"), trusts_caller(specimen)) {
        (true, true) => Some("test pass; trusts its caller"),
        (true, false) => Some("test pass"),
        (false, true) => Some("trusts its caller"),
        (false, false) => None,
    }
}
