//! The numbered cases of a seed. Case N depends on the seed, the subject and N, and on nothing else.

mod case;
mod corpus;
mod learn;
mod mutate;
mod pipelines;
mod recipe;
mod survey;

use std::borrow::Cow;

use loopcheck_driver::ToolError;
use loopcheck_generate::{Choices, Generated, Profile, Request, random_bytes};
use loopcheck_ir::{Module, print};
use loopcheck_oracle::Subject;

pub use self::case::Case;
use self::case::add_scripts;
pub use self::corpus::{Corpus, SkipReason, Skipped};
use self::recipe::Recipe;
pub(crate) use self::survey::BLOCK;
use self::survey::Survey;
use crate::catalogue::{self, Entry, ProfileMix};
use crate::harness::{self, Printing, Unwritable};

/// How the passes of each case are chosen.
pub(crate) enum Plan {
    /// Each case draws a pipeline around one of these built-in passes.
    RandomPipelines(Vec<&'static Entry>),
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
    ForPasses,
    /// Those of the profiles that have these names, or that drive these transform ops.
    Profiles(Vec<String>),
    Mutants(Corpus),
}

#[derive(Debug)]
pub enum CasesError {
    Tool(ToolError),
    /// The tool of this name was to be surveyed, and lists none of the catalogue's passes.
    NothingToSurvey(String),
    UnknownProfile(String),
    ProfileWithoutPasses,
}

impl From<ToolError> for CasesError {
    fn from(error: ToolError) -> Self {
        Self::Tool(error)
    }
}

fn profiles_called(names: &[String]) -> Result<ProfileMix, CasesError> {
    let called = |name: &String| {
        let profiles = Vec::from_iter(Profile::all().filter(|it| it.name == name || it.drives == Some(name)));
        if profiles.is_empty() { Err(CasesError::UnknownProfile(name.clone())) } else { Ok(profiles) }
    };
    Ok(ProfileMix::of(names.iter().map(called).collect::<Result<Vec<_>, _>>()?.concat()))
}

impl Cases {
    /// With no subject each case draws built-in passes, and with a tool that has no passes the cases survey it. This
    /// may run the tool, to see which passes it has or which programs a pass fires on.
    pub fn new(seed: u64, subject: Option<Subject>, programs: Programs) -> Result<Self, CasesError> {
        let mut plan = match subject {
            None => Plan::RandomPipelines(catalogue::built_in().collect()),
            Some(Subject::Tool(tool)) if tool.passes().is_empty() => {
                let survey = Survey::new(&tool, matches!(programs, Programs::Mutants(_)))?;
                Plan::Survey(survey.ok_or_else(|| CasesError::NothingToSurvey(tool.program().into()))?)
            }
            Some(subject) => Plan::Fixed(Recipe::for_subject(subject, matches!(programs, Programs::ForPasses))?),
        };
        if let Programs::Profiles(names) = &programs {
            let (mix, Plan::Fixed(recipe)) = (profiles_called(names)?, &mut plan) else {
                return Err(CasesError::ProfileWithoutPasses);
            };
            recipe.mix = mix;
        }
        Ok(Self { seed, plan, programs })
    }

    pub(crate) fn corpus(&self) -> Option<&Corpus> {
        if let Programs::Mutants(corpus) = &self.programs { Some(corpus) } else { None }
    }

    /// The recipe of the case of this number, unless it draws its own passes. In a survey, a block has one recipe.
    pub(crate) fn recipe(&self, number: u64) -> Option<Cow<'_, Recipe>> {
        match &self.plan {
            Plan::RandomPipelines(_) => None,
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
        let (bytes, name) = (random_bytes(self.seed, number), format!("case_{number}"));
        let choices = &mut Choices::new(&bytes);
        match (recipe, &self.plan) {
            (Some(recipe), _) => {
                let mutant = self.corpus().map(|corpus| corpus.mutant(choices, module, &name));
                (Cow::Borrowed(&recipe.subject), mutant.unwrap_or_else(|| recipe.add_to(choices, module, &name)))
            }
            (None, Plan::RandomPipelines(passes)) => {
                let (pipeline, profile) = pipelines::draw(choices, passes);
                let program = match self.corpus() {
                    Some(corpus) => corpus.mutant(choices, module, &name),
                    None => {
                        profile.generate(Request { steps: pipeline.passes(), ..Request::new(choices, module, &name) })
                    }
                };
                (Cow::Owned(Subject::BuiltIn(pipeline)), program)
            }
            (None, _) => unreachable!("only random pipelines have no recipe"),
        }
    }

    /// `recipe` must be [that of the number](Self::recipe). The caller keeps it, since a batch of cases shares one.
    pub(crate) fn with_recipe<'r>(&self, number: u64, recipe: Option<&'r Recipe>) -> Case<'r> {
        let mut module = Module::new();
        let (subject, program) = self.add_to(&mut module, number, recipe);
        Case { number, subject, module, program }
    }

    pub fn get(&self, number: u64) -> Case<'static> {
        let recipe = self.recipe(number);
        let Case { subject, module, program, .. } = self.with_recipe(number, recipe.as_deref());
        Case { number, subject: Cow::Owned(subject.into_owned()), module, program }
    }

    /// The first `count` programs as one module. `with_main` adds a `@main` that runs each on all its inputs.
    pub fn text(&self, count: u64, with_main: bool) -> Result<String, Unwritable> {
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
