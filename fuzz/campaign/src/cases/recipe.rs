//! A subject, and how to draw programs and scripts for it.

use loopcheck_driver::ToolError;
use loopcheck_driver::flags::TRANSFORM_INTERPRETER;
use loopcheck_generate::{Choices, Generated, Request, Script, ScriptRequest, assign_stages, random_bytes};
use loopcheck_ir::{Mapping, Module, Point};
use loopcheck_oracle::Subject;

use super::aim::Aim;
use super::declined::Declined;
use super::mutate::Wishes;
use super::tool_ops::ToolOps;
use super::{learn, option_values, storage_class};
use crate::catalogue::{Setup, find_built_in, find_upstream};

/// A case draws up to this many programs to get one that its transform op can be applied to. Drawing one takes a
/// hundredth of the time that a tool needs for a script.
const ATTEMPTS: u64 = 24;

/// One case in this many may have the forms that the tool declines, since it may accept a few such programs.
const UNFILTERED: u64 = 20;

/// The tile sizes and factors of scripts. Small ones are cheaper, and find most faults.
const SCRIPT_SIZES: [i64; 16] = [2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 8, 16, 32, 64];

#[derive(Clone)]
pub(crate) struct Recipe {
    pub subject: Subject,
    /// Each case draws one of these.
    aims: Vec<Aim>,
    ops: ToolOps,
    option_values: Vec<i64>,
    /// Whether the catalogue lacks one of the passes.
    is_unknown: bool,
    pub(super) declined: Declined,
}

/// The seed of the bytes for one part of a case, such as its second program. Part 0 has the campaign's own.
fn seed_of_part(seed: u64, part: u64) -> u64 {
    seed.wrapping_add(part.wrapping_mul(0x9E37_79B9_7F4A_7C15))
}

impl Recipe {
    pub(super) fn new(subject: Subject, aims: Vec<Aim>, ops: ToolOps) -> Self {
        let option_values = match &subject {
            Subject::BuiltIn(pipeline) => option_values::of_steps(pipeline.passes()),
            subject => option_values::of_passes(&subject.passes()),
        };
        Self { subject, aims, ops, option_values, is_unknown: false, declined: Declined::default() }
    }

    /// The recipe for passes that the user names, perhaps with the `profiles` to draw. A tool is asked which ops it
    /// has, and if the catalogue lacks one of its passes, it is tried on programs of each kind.
    pub(super) fn for_subject(
        subject: Subject,
        profiles: Option<&[String]>,
        has_own_programs: bool,
    ) -> Result<Self, ToolError> {
        let (passes, tool) = (subject.passes(), subject.as_tool().filter(|_| !has_own_programs));
        let wants_script = tool.is_some() && passes.iter().any(|pass| pass.name == TRANSFORM_INTERPRETER);
        let ops = subject.as_tool().map(|tool| ToolOps::of(tool, wants_script)).transpose()?.unwrap_or_default();
        let find = if subject.as_tool().is_some() { find_upstream } else { find_built_in };
        let entries: Vec<_> = passes.iter().filter_map(|pass| find(&pass.name)).collect();
        let (known, is_unknown) = (Aim::of_pipeline(&entries), entries.len() < passes.len() && !wants_script);
        let aims = match (profiles, tool) {
            _ if wants_script => Aim::of_scripts(profiles, &ops),
            (Some(names), _) => vec![known.with_profiles(names)],
            (None, Some(tool)) if is_unknown => {
                vec![learn::aim(tool, &ops, &option_values::of_passes(&passes), known)?]
            }
            _ => vec![known],
        };
        let to_ask = tool.filter(|tool| !wants_script && (is_unknown || tool.has_own_parser())).cloned();
        let recipe = Self { is_unknown, ..Self::new(subject, aims, ops) };
        let Some(tool) = to_ask else { return Ok(recipe) };
        let draw = |declined: &Declined, number| {
            let mut module = Module::new();
            recipe.add_without(declined, &mut module, &format!("trial_{number}"), 0, number);
            module
        };
        Ok(Self { declined: Declined::learn(&tool, draw)?, ..recipe })
    }

    /// The ops that the cases' scripts test.
    pub fn transform_ops(&self) -> Vec<&'static str> {
        self.aims.iter().filter_map(|aim| aim.transform_op).collect()
    }

    /// Whether the passes may need long loops: they have a size among their options, or may have one by default.
    pub fn may_have_sizes(&self) -> bool {
        self.is_unknown || !self.option_values.is_empty()
    }

    /// What the mutations of a user's program should add.
    pub(super) fn wishes(&self) -> Wishes<'_> {
        let favoured = self.aims.first().map_or(&[][..], |aim| &aim.favoured);
        Wishes { favoured, lacking: &self.ops.lacking, release: self.subject.print_options().release }
    }

    fn program(&self, aim: &Aim, sizes: &[i64], choices: &mut Choices, module: &mut Module, name: &str) -> Generated {
        let profile = aim.mix.draw(choices, aim.legal_only);
        profile.generate(Request {
            steps: if let Subject::BuiltIn(pipeline) = &self.subject { pipeline.passes() } else { &[] },
            favoured: &aim.favoured,
            lacking: &[&self.ops.lacking[..], &aim.refused].concat(),
            release: self.subject.print_options().release,
            option_values: sizes,
            legal_only: aim.legal_only,
            wants_script: aim.transform_op.is_some_and(|op| !Script::has_writer(op)),
            ..Request::new(choices, module, name)
        })
    }

    /// Adds the program of a case to `module`, with an entry function called `name`, and gives its script.
    pub(super) fn add_to(
        &self,
        module: &mut Module,
        name: &str,
        seed: u64,
        number: u64,
    ) -> (Generated, Option<Script>) {
        let none = Declined::default();
        let declined = if number % UNFILTERED == UNFILTERED - 1 { &none } else { &self.declined };
        self.add_without(declined, module, name, seed, number)
    }

    fn add_without(
        &self,
        declined: &Declined,
        module: &mut Module,
        name: &str,
        seed: u64,
        number: u64,
    ) -> (Generated, Option<Script>) {
        let bytes = |attempt| random_bytes(seed_of_part(seed, attempt), number);
        if let ([aim @ Aim { transform_op: None, setup: None, .. }], true) = (&self.aims[..], declined.0.is_empty()) {
            return (self.program(aim, &self.option_values, &mut Choices::new(&bytes(0)), module, name), None);
        }
        // A program may use up its bytes, so all other choices have their own.
        let own_bytes = bytes(ATTEMPTS);
        let choices = &mut Choices::new(&own_bytes);
        let (aim, size) = (&self.aims[choices.seed() as usize % self.aims.len()], choices.pick(&SCRIPT_SIZES));
        let sizes = if aim.transform_op.is_some() { &[size][..] } else { &self.option_values };
        let mut attempt = 0;
        let (drawn, mut program, script) = loop {
            let mut drawn = Module::new();
            let mut program = self.program(aim, sizes, &mut Choices::new(&bytes(attempt)), &mut drawn, name);
            attempt += 1;
            if attempt < ATTEMPTS && declined.are_in(&drawn) {
                continue;
            }
            match aim.setup {
                Some(Setup::Wrap(wrapper)) => wrapper.wrap(&mut drawn, &mut program, choices),
                Some(Setup::Stages) if !assign_stages(&mut drawn, &program, choices) && attempt < ATTEMPTS => continue,
                Some(Setup::Workgroup) => storage_class::move_to_workgroup(&mut drawn),
                _ => {}
            }
            let Some(op) = aim.transform_op else { break (drawn, program, None) };
            let release = self.subject.print_options().release;
            let script = match &program.script {
                Some(text) => Script::of_lines(op, text),
                None => {
                    Script::write(ScriptRequest { op, choices, module: &mut drawn, program: &program, release, size })
                }
            };
            if script.is_some() || attempt == ATTEMPTS {
                break (drawn, program, script.or_else(|| Some(Script::empty(op))));
            }
        };
        for op in drawn.ops(drawn.top()) {
            let copy = module.import_op(&drawn, op, Point::End(module.top()), &mut Mapping::default());
            if drawn.symbol_name(op) == Some(name) {
                program.entry.0 = copy;
            }
        }
        (program, script)
    }
}
