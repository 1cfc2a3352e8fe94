//! The numbered cases of a seed. Case N depends on the seed, the subject's pass names and N, and on nothing else.

use std::borrow::Cow;

use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Module, PrintOptions, print, print_op};
use loopcheck_oracle::{Input, Inputs, Judgement, Oracle, Side, Subject, transform_in_process};
use loopcheck_transforms::Pipeline;
use rand::rngs::ChaCha8Rng;
use rand::{Rng, SeedableRng};

use crate::generate::{Choices, Generated, Profiles, Request};
use crate::{harness, pipelines};

/// More than all but the very largest programs use. One that runs out ends plainly.
const BYTES_PER_CASE: usize = 1024;

pub struct Cases {
    pub(crate) seed: u64,
    /// `None` if each case draws a pipeline of built-in passes.
    pub(crate) subject: Option<Subject>,
    profiles: Profiles,
}

/// One program, with its inputs and the passes that it is meant for.
pub(crate) struct Case<'c> {
    pub number: u64,
    pub subject: Cow<'c, Subject>,
    pub module: Module,
    pub entry: Func,
    pub inputs: Vec<Input>,
}

impl Cases {
    pub fn new(seed: u64, subject: Option<Subject>) -> Self {
        let profiles = Profiles::for_passes(&subject.as_ref().map(Subject::pass_names).unwrap_or_default());
        Self { seed, subject, profiles }
    }

    fn bytes(&self, number: u64) -> [u8; BYTES_PER_CASE] {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(number);
        let mut bytes = [0; BYTES_PER_CASE];
        random.fill_bytes(&mut bytes);
        bytes
    }

    fn add_to(&self, module: &mut Module, number: u64, bytes: &[u8]) -> (Cow<'_, Subject>, Generated) {
        let choices = &mut Choices::new(bytes);
        let (subject, profile) = match &self.subject {
            Some(subject) => (Cow::Borrowed(subject), self.profiles.draw(choices, false)),
            None => {
                let (pipeline, profile) = pipelines::draw(choices);
                (Cow::Owned(Subject::BuiltIn(pipeline)), profile)
            }
        };
        let steps = if let Subject::BuiltIn(pipeline) = &*subject { pipeline.passes() } else { &[] };
        let name = format!("case_{number}");
        let generated = profile.generate(Request { steps, ..Request::new(choices, module, &name) });
        (subject, generated)
    }

    pub(crate) fn decode(&self, number: u64, bytes: &[u8]) -> Case<'_> {
        let mut module = Module::new();
        let (subject, Generated { entry, inputs, .. }) = self.add_to(&mut module, number, bytes);
        Case { number, subject, module, entry, inputs }
    }

    pub(crate) fn get(&self, number: u64) -> Case<'_> {
        self.decode(number, &self.bytes(number))
    }

    /// The first `count` programs as one module. `with_main` adds a `@main` that runs each on all its inputs.
    pub fn text(&self, count: u64, with_main: bool) -> String {
        let mut module = Module::new();
        let programs: Vec<_> =
            (0..count).map(|number| self.add_to(&mut module, number, &self.bytes(number)).1).collect();
        if with_main {
            let calls = programs.iter().flat_map(|it| it.inputs.iter().map(|input| (it.entry, input)));
            harness::add_main(&mut module, calls).expect("generated signatures can be fed");
        }
        print(&module, &self.subject.as_ref().map(Subject::print_options).unwrap_or_default())
    }
}

impl Case<'_> {
    /// The top-level ops, with no module around them.
    pub fn text(&self, options: &PrintOptions) -> String {
        let mut text = String::new();
        for op in self.module.ops(self.module.top()) {
            text += &print_op(&self.module, op, options);
            text.push('\n');
        }
        text
    }

    /// The ops in the program, without functions, globals and terminators.
    pub fn size(&self) -> u64 {
        let (module, mut size) = (&self.module, 0);
        module.walk(module.root(), &mut |op| size += u64::from(!module.kind(op).is_terminator()));
        size - 1 - module.ops(module.top()).count() as u64
    }

    pub fn judge(&self, oracle: &Oracle, target: &Side) -> Judgement {
        oracle.judge(&Side::new(&self.module), target, self.entry, Inputs::Given(&self.inputs, Some(self.number)))
    }

    pub fn judge_pipeline(&self, oracle: &Oracle, pipeline: &Pipeline) -> Judgement {
        match transform_in_process(&self.module, |module| drop(pipeline.run(module))) {
            Ok(target) => self.judge(oracle, &Side::new(&target)),
            Err(symptom) => symptom.into(),
        }
    }
}
