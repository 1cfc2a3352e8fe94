//! A subject, and how to draw programs for it.

use loopcheck_driver::ToolError;
use loopcheck_driver::flags::TRANSFORM_INTERPRETER;
use loopcheck_generate::{Choices, Generated, Profile, Request};
use loopcheck_ir::Module;
use loopcheck_oracle::Subject;

use super::learn;
use crate::catalogue::{ProfileMix, find_built_in, find_upstream};

#[derive(Clone)]
pub(crate) struct Recipe {
    pub subject: Subject,
    pub mix: ProfileMix,
    /// Whether only programs on which the passes are legal may be drawn.
    pub legal_only: bool,
    pub wants_script: bool,
}

impl Recipe {
    /// The recipe for passes that the user names. They get every program, legal or not. With `may_learn`, a tool that
    /// has a pass which the catalogue lacks is tried on programs of each profile.
    pub fn for_subject(subject: Subject, may_learn: bool) -> Result<Self, ToolError> {
        let passes = subject.passes();
        let wants_script = passes.iter().any(|pass| pass.name == TRANSFORM_INTERPRETER);
        let find = if subject.as_tool().is_some() { find_upstream } else { find_built_in };
        let entries: Vec<_> = passes.iter().filter_map(|pass| find(&pass.name)).collect();
        let from_catalogue = || ProfileMix::for_pipeline(entries.iter().map(|entry| &entry.mix));
        let mix = match subject.as_tool() {
            Some(_) if wants_script => ProfileMix::of(Profile::all().filter(|it| it.drives.is_some()).collect()),
            Some(tool) if may_learn && entries.len() < passes.len() => learn::mix(tool)?.unwrap_or_else(from_catalogue),
            _ => from_catalogue(),
        };
        Ok(Self { subject, mix, legal_only: false, wants_script })
    }

    /// Adds a program to `module`, with an entry function called `name`.
    pub fn add_to(&self, choices: &mut Choices, module: &mut Module, name: &str) -> Generated {
        let Self { legal_only, wants_script, .. } = *self;
        let profile = self.mix.draw(choices, legal_only);
        let steps = if let Subject::BuiltIn(pipeline) = &self.subject { pipeline.passes() } else { &[] };
        profile.generate(Request { steps, legal_only, wants_script, ..Request::new(choices, module, name) })
    }
}
