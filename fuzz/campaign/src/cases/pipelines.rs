//! Random pipelines of built-in passes, with options from the ranges that the registry gives.

use loopcheck_generate::{Choices, Generated, Profile, Request};
use loopcheck_ir::Module;
use loopcheck_ir::pipeline::{PassOption, PassSpec};
use loopcheck_transforms::{OptionInfo, OptionKind, OptionValue, Pipeline, find_pass};

use super::option_values;
use crate::catalogue::{self, Entry};

/// Sequences in which each pass prepares the next, and which chance would seldom draw. Each has the name of the
/// family of programs that it works on.
const SEQUENCES: &[(&str, &[&str])] = &[
    ("affine", &["affine-loop-tile", "affine-data-copy-generate", "affine-pipeline-data-transfer"]),
    ("affine", &["affine-parallelize", "affine-loop-normalize", "lower-affine"]),
    ("affine", &["affine-parallelize", "lower-affine", "convert-scf-to-openmp"]),
    ("gpu", &[TO_BLOCKS, TO_THREADS]),
    ("gpu", &[TO_BLOCKS, TO_THREADS, "gpu-kernel-outlining", "gpu-lower-all-reduce"]),
    ("gpu", &[TO_FORALL, TO_BLOCKS, TO_THREADS]),
    ("gpu", &[TO_FORALL, TO_BLOCKS, TO_THREADS, "gpu-lower-all-reduce"]),
    ("structured", &["tosa-to-linalg", "linalg-vectorize", "vector-reduction-to-scalars"]),
    ("structured", &["linalg-vectorize", "vector-reduction-to-contract"]),
    ("structured", &["tensor-hoist-padding", "linalg-vectorize"]),
];

const TO_FORALL: &str = "scf-parallel-to-mapped-forall";
const TO_BLOCKS: &str = "gpu-map-forall-to-blocks";
const TO_THREADS: &str = "gpu-map-nested-forall-to-threads";

fn option(choices: &mut Choices, info: &OptionInfo) -> Option<OptionValue> {
    let mut length = |range: &std::ops::RangeInclusive<usize>| range.start() + choices.below(range.clone().count());
    match &info.kind {
        OptionKind::Flag => choices.chance(40).then_some(OptionValue::Flag(true)),
        OptionKind::Int { typical, .. } => choices.chance(90).then(|| OptionValue::Int(choices.pick(typical))),
        OptionKind::List { typical, lengths, .. } => {
            let values: Vec<_> = (0..length(lengths)).map(|_| choices.pick(typical)).collect();
            (!values.is_empty() && choices.chance(60)).then_some(OptionValue::List(values))
        }
        OptionKind::Permutation { lengths } => {
            let mut order: Vec<i64> = (0..length(lengths) as i64).collect();
            (1..order.len()).for_each(|last| order.swap(last, choices.below(last + 1)));
            (!info.default.is_empty() || choices.chance(50)).then_some(OptionValue::List(order))
        }
    }
}

fn with_options(choices: &mut Choices, name: &str) -> PassSpec {
    let options = find_pass(name).expect("a built-in pass").options.iter();
    let draw = |info: &OptionInfo| Some(PassOption::new(info.name, Some(&option(choices, info)?.to_string())));
    PassSpec { options: options.filter_map(draw).collect(), ..PassSpec::named(name) }
}

/// The passes of a pipeline for programs of `family`: `wanted` or a sequence that holds it, and up to two more.
fn passes(choices: &mut Choices, wanted: &'static str, family: &str) -> Vec<&'static str> {
    let followers: Vec<_> = catalogue::built_in().filter(|it| it.follows == family).map(|it| it.name).collect();
    let sequences: Vec<_> = SEQUENCES.iter().filter(|(of, passes)| *of == family && passes.contains(&wanted)).collect();
    let takes_sequence = !sequences.is_empty() && choices.chance(35);
    let mut passes = if takes_sequence { choices.pick(&sequences).1.to_vec() } else { vec![wanted] };
    let further = if followers.is_empty() { 0 } else { choices.pick(&[0, 0, 0, 1, 1, 1, 2]) };
    passes.extend((0..further).map(|_| choices.pick(&followers)));
    passes
}

/// A pipeline that holds one of the passes `among`, the row of its first pass, and the profile of a program for it.
pub(super) fn draw(choices: &mut Choices, among: &[&'static Entry]) -> (Pipeline, &'static Entry, &'static Profile) {
    let mut first = choices.pick(among);
    let mut profile = first.mix.draw(choices, false);
    let passes = passes(choices, first.name, profile.family().name);
    if passes[0] != first.name {
        first = catalogue::find_built_in(passes[0]).expect("a built-in pass");
        profile = first.mix.draw(choices, false);
    }
    let passes: Vec<_> = passes.iter().map(|name| with_options(choices, name)).collect();
    (Pipeline::from_specs(&passes).expect("the registry's typical values are allowed"), first, profile)
}

/// Adds a program for a drawn pipeline to `module`.
pub(super) fn program(
    pipeline: &Pipeline,
    first: &Entry,
    profile: &Profile,
    choices: &mut Choices,
    module: &mut Module,
    name: &str,
) -> Generated {
    let (steps, favoured) = (pipeline.passes(), &first.favoured[..]);
    let option_values = &option_values::of_steps(steps);
    profile.generate(Request { steps, favoured, option_values, ..Request::new(choices, module, name) })
}
