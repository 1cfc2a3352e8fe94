//! The numbered cases of a seed. Case N depends on the seed, the subject and N, and on nothing else.

use std::borrow::Cow;

use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Mapping, Module, Point, PrintOptions, parse, print};
use loopcheck_oracle::{Input, Inputs, Judgement, Oracle, Side, Subject, ToolError};
use rand::rngs::ChaCha8Rng;
use rand::{Rng, SeedableRng};

use crate::generate::{Choices, Generated, Profile, Profiles, Request};
use crate::harness::{self, Printing};
use crate::specimen::{Specimen, bare_text};
use crate::survey::{self, Survey};
use crate::{Corpus, pipelines};

/// More than all but the very largest programs use. One that runs out ends plainly.
const BYTES_PER_CASE: usize = 1024;

/// Where programs come from.
#[derive(Clone)]
pub(crate) enum Source {
    /// The profiles whose own lists name the passes.
    Suited(Profiles),
    /// Each as likely as it is often listed.
    Listed(Vec<&'static Profile>),
}

/// A subject, and how to draw programs for it.
#[derive(Clone)]
pub(crate) struct Recipe {
    pub subject: Subject,
    pub source: Source,
    pub legal_only: bool,
    pub wants_script: bool,
}

pub(crate) enum Plan {
    /// Each case draws a pipeline of built-in passes.
    Drawn,
    Fixed(Recipe),
    Survey(Survey),
}

pub struct Cases {
    pub(crate) seed: u64,
    pub(crate) plan: Plan,
    pub(crate) programs: Programs,
}

/// Which programs the user wants.
#[derive(Default)]
pub enum Programs {
    /// Those that the passes fire on.
    #[default]
    Suited,
    /// Those of the profiles that have these names, or that drive these transform ops.
    Profiles(Vec<String>),
    Mutants(Corpus),
}

#[derive(Debug, thiserror::Error)]
pub enum CasesError {
    #[error(transparent)]
    Tool(#[from] ToolError),
    #[error("there is no profile `{0}`; there are {names}", names = Vec::from_iter(Profile::all().map(|it| it.name)).join(", "))]
    UnknownProfile(String),
    #[error("--profile needs the passes to be named, by --passes or as flags of the tool")]
    ProfileWithoutPasses,
}

fn profiles_called(names: &[String]) -> Result<Source, CasesError> {
    let called = |name: &String| {
        let profiles = Vec::from_iter(Profile::all().filter(|it| it.name == name || it.drives == Some(name)));
        if profiles.is_empty() { Err(CasesError::UnknownProfile(name.clone())) } else { Ok(profiles) }
    };
    Ok(Source::Listed(names.iter().map(called).collect::<Result<Vec<_>, _>>()?.concat()))
}

/// One program, with its inputs and the passes that it is meant for.
pub(crate) struct Case<'c> {
    pub number: u64,
    pub subject: Cow<'c, Subject>,
    pub module: Module,
    pub program: Generated,
}

pub(crate) fn bytes(seed: u64, stream: u64) -> [u8; BYTES_PER_CASE] {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(stream);
    let mut bytes = [0; BYTES_PER_CASE];
    random.fill_bytes(&mut bytes);
    bytes
}

/// A module whose entry point runs each script on the function that it belongs to, and on no other.
fn script_module<'a>(scripts: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let mut text = String::new();
    for (position, (function, script)) in scripts.enumerate() {
        let body: String = script.lines().map(|line| format!("        {}\n", line.trim_end())).collect();
        text += &format!(
            "      %f{position} = transform.structured.match ops{{[\"func.func\"]}} attributes {{sym_name = \"{function}\"}} \
             in %root : (!transform.any_op) -> !transform.any_op\n      \
             transform.sequence %f{position} : !transform.any_op failures(suppress) {{\n      \
             ^bb0(%function: !transform.any_op):\n{body}      }}\n"
        );
    }
    if text.is_empty() {
        return text;
    }
    format!(
        "module attributes {{transform.with_named_sequence}} {{\n    \
         transform.named_sequence @__transform_main(%root: !transform.any_op {{transform.readonly}}) {{\n\
         {text}      transform.yield\n    }}\n}}\n"
    )
}

fn add_scripts<'a>(module: &mut Module, programs: impl Iterator<Item = &'a Generated>) {
    let scripts = programs.filter_map(|it| Some((it.entry.name(module), it.script.as_deref()?)));
    let text = script_module(scripts);
    if !text.is_empty() {
        let script = parse(&text).expect("a script is read as plain text");
        module.import_op(&script, script.root(), Point::End(module.top()), &mut Mapping::default());
    }
}

impl Recipe {
    pub fn add_to(&self, choices: &mut Choices, module: &mut Module, name: &str) -> Generated {
        let Self { legal_only, wants_script, .. } = *self;
        let profile = match &self.source {
            Source::Suited(profiles) => profiles.draw(choices, legal_only),
            Source::Listed(profiles) => choices.pick(profiles),
        };
        let steps = if let Subject::BuiltIn(pipeline) = &self.subject { pipeline.passes() } else { &[] };
        profile.generate(Request { steps, legal_only, wants_script, ..Request::new(choices, module, name) })
    }
}

impl Cases {
    /// With no subject each case draws built-in passes, and with a tool that has no passes the cases survey it. This
    /// may run the tool, to see which passes it has or which programs a pass fires on.
    pub fn new(seed: u64, subject: Option<Subject>, programs: Programs) -> Result<Self, CasesError> {
        let mut plan = match subject {
            None => Plan::Drawn,
            Some(ref subject @ Subject::Tool(ref tool)) if subject.steps().is_empty() => {
                Plan::Survey(Survey::new(tool, matches!(programs, Programs::Mutants(_)))?)
            }
            Some(subject) => Plan::Fixed(survey::recipe_for(subject, matches!(programs, Programs::Suited))?),
        };
        if let Programs::Profiles(names) = &programs {
            let (source, Plan::Fixed(recipe)) = (profiles_called(names)?, &mut plan) else {
                return Err(CasesError::ProfileWithoutPasses);
            };
            recipe.source = source;
        }
        Ok(Self { seed, plan, programs })
    }

    pub(crate) fn corpus(&self) -> Option<&Corpus> {
        if let Programs::Mutants(corpus) = &self.programs { Some(corpus) } else { None }
    }

    /// What the case of this number is drawn from. In a survey, the cases of one block have the same.
    pub(crate) fn recipe(&self, number: u64) -> Option<Cow<'_, Recipe>> {
        match &self.plan {
            Plan::Drawn => None,
            Plan::Fixed(recipe) => Some(Cow::Borrowed(recipe)),
            Plan::Survey(survey) => Some(Cow::Owned(survey.recipe(self.seed, number))),
        }
    }

    fn add_to<'r>(
        &self,
        module: &mut Module,
        number: u64,
        recipe: Option<&'r Recipe>,
    ) -> (Cow<'r, Subject>, Generated) {
        let (bytes, name) = (bytes(self.seed, number), format!("case_{number}"));
        let choices = &mut Choices::new(&bytes);
        match (recipe, self.corpus()) {
            (Some(recipe), None) => (Cow::Borrowed(&recipe.subject), recipe.add_to(choices, module, &name)),
            (Some(recipe), Some(corpus)) => (Cow::Borrowed(&recipe.subject), corpus.mutant(choices, module, &name)),
            (None, corpus) => {
                let (pipeline, profile) = pipelines::draw(choices);
                let program = match corpus {
                    Some(corpus) => corpus.mutant(choices, module, &name),
                    None => {
                        profile.generate(Request { steps: pipeline.passes(), ..Request::new(choices, module, &name) })
                    }
                };
                (Cow::Owned(Subject::BuiltIn(pipeline)), program)
            }
        }
    }

    /// `recipe` is [the number's](Self::recipe).
    pub(crate) fn get<'r>(&self, number: u64, recipe: Option<&'r Recipe>) -> Case<'r> {
        let mut module = Module::new();
        let (subject, program) = self.add_to(&mut module, number, recipe);
        Case { number, subject, module, program }
    }

    /// One program, with its entry and the inputs on which it is defined.
    pub fn program(&self, number: u64) -> (Module, Func, Vec<Input>) {
        let Case { module, program, .. } = self.get(number, self.recipe(number).as_deref());
        (module, program.entry, program.inputs)
    }

    /// The first `count` programs as one module. `with_main` adds a `@main` that runs each on all its inputs.
    pub fn text(&self, count: u64, with_main: bool) -> Result<String, harness::Unwritable> {
        let mut module = Module::new();
        let add = |number| self.add_to(&mut module, number, self.recipe(number).as_deref()).1;
        let programs: Vec<_> = (0..count).map(add).collect();
        if with_main {
            let calls = programs.iter().flat_map(|it| it.inputs.iter().map(|input| (it.entry, input)));
            harness::add_main(&mut module, calls, Printing::Loops)?;
        }
        add_scripts(&mut module, programs.iter());
        Ok(print(&module, &self.recipe(0).map(|recipe| recipe.subject.print_options()).unwrap_or_default()))
    }
}

impl Case<'_> {
    pub fn entry(&self) -> Func {
        self.program.entry
    }

    /// The top-level ops, with no module around them.
    pub fn text(&self, options: &PrintOptions) -> String {
        let script = self.program.script.iter().map(|script| (self.entry().name(&self.module), script.as_str()));
        bare_text(&self.module, options) + &script_module(script)
    }

    pub fn judge(&self, oracle: &Oracle, target: &Side) -> Judgement {
        let inputs = Inputs::Given(&self.program.inputs, Some(self.number));
        oracle.judge(&Side::new(&self.module), target, self.entry(), inputs)
    }

    /// The case under `subject`. A failure that needs no run has no `input`.
    pub fn specimen(&self, subject: &Subject, input: Option<Input>) -> Specimen {
        let mut module = self.module.clone();
        add_scripts(&mut module, [&self.program].into_iter());
        let input = input.unwrap_or_else(|| self.program.inputs[0].clone());
        Specimen { module, entry: Some(self.entry()), input, subject: Some(subject.clone()) }
    }
}
