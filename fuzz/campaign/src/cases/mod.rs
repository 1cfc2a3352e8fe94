//! The numbered cases of a seed. Case N depends on the seed, the subject and N, and on nothing else.

mod aim;
mod case;
mod corpus;
mod declined;
mod learn;
mod mutate;
mod option_values;
mod pipelines;
mod recipe;
mod storage_class;
mod survey;
mod tool_ops;

use std::borrow::Cow;
use std::collections::BTreeSet;

use loopcheck_driver::ToolError;
use loopcheck_generate::{Choices, Generated, Script, random_bytes};
use loopcheck_ir::{Module, print};
use loopcheck_oracle::Subject;

pub use self::case::Case;
use self::case::add_scripts;
pub(crate) use self::case::renamed_steps;
pub use self::corpus::{Corpus, SkipReason, Skipped};
pub use self::declined::Form;
pub(crate) use self::recipe::Recipe;
pub(crate) use self::survey::BLOCK;
use self::survey::Survey;
use crate::catalogue::{self, Entry};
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
    /// Those of the profiles that have these names, or those for the transform ops that have them.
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

impl Cases {
    /// With no subject each case draws built-in passes, and with a tool that has no passes the cases survey it. This
    /// may run the tool, to see which passes it has or which programs a pass fires on.
    pub fn new(seed: u64, subject: Option<Subject>, programs: Programs) -> Result<Self, CasesError> {
        let names = if let Programs::Profiles(names) = &programs { Some(&names[..]) } else { None };
        if let Some(unknown) = names.into_iter().flatten().find(|name| !aim::is_known(name)) {
            return Err(CasesError::UnknownProfile(unknown.clone()));
        }
        let has_own_programs = matches!(programs, Programs::Mutants(_));
        let plan = match subject {
            None => Plan::RandomPipelines(catalogue::built_in().collect()),
            Some(Subject::Tool(tool)) if tool.passes().is_empty() => {
                let survey = Survey::new(&tool, has_own_programs)?;
                Plan::Survey(survey.ok_or_else(|| CasesError::NothingToSurvey(tool.program().into()))?)
            }
            Some(subject) => Plan::Fixed(Recipe::for_subject(subject, names, has_own_programs)?),
        };
        if names.is_some() && !matches!(plan, Plan::Fixed(_)) {
            return Err(CasesError::ProfileWithoutPasses);
        }
        Ok(Self { seed, plan, programs })
    }

    /// Turns these patterns off wherever a pass of the tool allows it, so that the faults behind them show.
    pub fn disable_patterns(&mut self, names: BTreeSet<String>) {
        match &mut self.plan {
            Plan::Survey(survey) => survey.disabled_patterns = names,
            Plan::Fixed(Recipe { subject: Subject::Tool(tool), .. }) => *tool = tool.without_patterns(&names),
            _ => {}
        }
    }

    /// The passes and transform ops that the cases are spread over. There are none if all cases have the same passes.
    pub(crate) fn rows(&self) -> Vec<&'static str> {
        match &self.plan {
            Plan::RandomPipelines(_) => Vec::new(),
            Plan::Fixed(recipe) => recipe.transform_ops(),
            Plan::Survey(survey) => survey.rows(),
        }
    }

    /// The forms that the tool was found to decline, and that few cases have.
    pub fn declined(&self) -> Vec<Form> {
        if let Plan::Fixed(recipe) = &self.plan { recipe.declined.0.iter().copied().collect() } else { Vec::new() }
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

    /// Whether the cases of these numbers, which belong to one lane of a survey, can go to the tool in one run.
    pub(crate) fn share_a_recipe(&self, first: u64, second: u64) -> bool {
        let Plan::Survey(survey) = &self.plan else { return false };
        let command = |number| survey.recipe(self.seed, number).subject.run_line();
        survey.row(first).is_some() && command(first) == command(second)
    }

    fn add_to<'r>(
        &self,
        module: &mut Module,
        number: u64,
        recipe: Option<&'r Recipe>,
    ) -> (Cow<'r, Subject>, Generated, Option<Script>) {
        let name = format!("case_{number}");
        if let (Some(recipe), None) = (recipe, self.corpus()) {
            let (program, script) = recipe.add_to(module, &name, self.seed, number);
            return (Cow::Borrowed(&recipe.subject), program, script);
        }
        let bytes = random_bytes(self.seed, number);
        let choices = &mut Choices::new(&bytes);
        match (recipe, &self.plan, self.corpus()) {
            (Some(recipe), _, Some(corpus)) => {
                (Cow::Borrowed(&recipe.subject), corpus.mutant(choices, module, &name, recipe.wishes()), None)
            }
            (None, Plan::RandomPipelines(passes), corpus) => {
                let (pipeline, first, profile) = pipelines::draw(choices, passes);
                let program = match corpus {
                    Some(corpus) => corpus.mutant(choices, module, &name, Default::default()),
                    None => pipelines::program(&pipeline, first, profile, choices, module, &name),
                };
                (Cow::Owned(Subject::BuiltIn(pipeline)), program, None)
            }
            _ => unreachable!("only random pipelines have no recipe"),
        }
    }

    /// `recipe` must be [that of the number](Self::recipe). The caller keeps it, since a batch of cases shares one.
    pub(crate) fn with_recipe<'r>(&self, number: u64, recipe: Option<&'r Recipe>) -> Case<'r> {
        let mut module = Module::new();
        let (subject, program, script) = self.add_to(&mut module, number, recipe);
        Case { number, subject, module, program, script }
    }

    pub fn get(&self, number: u64) -> Case<'static> {
        let recipe = self.recipe(number);
        let Case { subject, module, program, script, .. } = self.with_recipe(number, recipe.as_deref());
        Case { number, subject: Cow::Owned(subject.into_owned()), module, program, script }
    }

    /// The first `count` programs as one module. `with_main` adds a `@main` that runs each on all its inputs.
    pub fn text(&self, count: u64, with_main: bool) -> Result<String, Unwritable> {
        let mut module = Module::new();
        let (mut programs, mut scripts, mut recipe) = (Vec::new(), Vec::new(), None);
        for number in 0..count {
            if number % BLOCK == 0 {
                recipe = self.recipe(number);
            }
            let (_, program, script) = self.add_to(&mut module, number, recipe.as_deref());
            scripts.extend(script.map(|script| (program.entry, script)));
            programs.push(program);
        }
        if with_main {
            let calls = programs.iter().flat_map(|it| it.inputs.iter().map(|input| (it.entry, input)));
            harness::add_main(&mut module, calls, Printing::Loops)?;
        }
        add_scripts(&mut module, scripts.iter().map(|(function, script)| (*function, script)));
        Ok(print(&module, &self.recipe(0).map(|recipe| recipe.subject.print_options()).unwrap_or_default()))
    }
}
