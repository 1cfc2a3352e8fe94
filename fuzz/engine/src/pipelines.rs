//! Random pipelines of built-in passes, with options from the ranges that the registry gives.

use loopcheck_transforms::{OptionInfo, OptionKind, OptionValue, PassInfo, Pipeline, registry};

use crate::generate::{Choices, Family, Profile, Profiles};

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

fn step(choices: &mut Choices, pass: &PassInfo) -> String {
    let given = pass.options.iter().filter_map(|info| Some(format!("{}={}", info.name, option(choices, info)?)));
    format!("{}{{{}}}", pass.name, given.collect::<Vec<_>>().join(" "))
}

/// The passes of a pipeline whose programs come from `family`: one of its routes, or passes that fit it.
fn passes(choices: &mut Choices, first: &'static PassInfo, family: &Family) -> Vec<&'static PassInfo> {
    let fitting = |pass: &&PassInfo| family.passes.iter().any(|word| pass.name.contains(word));
    let fitting: Vec<_> = registry().iter().copied().filter(fitting).collect();
    let routes: Vec<_> = family.routes.iter().filter(|route| route.contains(&first.name)).collect();
    let mut passes = vec![first];
    if !routes.is_empty() && choices.chance(35) {
        let named = |name: &&str| registry().iter().copied().find(|pass| pass.name == *name).expect("a built-in pass");
        passes = choices.pick(&routes).iter().map(named).collect();
    }
    let further = if fitting.is_empty() { 0 } else { choices.pick(&[0, 0, 0, 1, 1, 1, 2]) };
    passes.extend((0..further).map(|_| choices.pick(&fitting)));
    passes
}

/// A pipeline, and the profile of a program for it.
pub(crate) fn draw(choices: &mut Choices) -> (Pipeline, &'static Profile) {
    draw_among(choices, registry())
}

/// The same, around one of `wanted`.
pub(crate) fn draw_among(choices: &mut Choices, wanted: &[&'static PassInfo]) -> (Pipeline, &'static Profile) {
    let first = choices.pick(wanted);
    let mut profile = Profiles::for_passes(&[first.name]).draw(choices, false);
    let passes = passes(choices, first, profile.family());
    if passes[0].name != first.name {
        profile = Profiles::for_passes(&[passes[0].name]).draw(choices, false);
    }
    let text = passes.iter().map(|pass| step(choices, pass)).collect::<Vec<_>>().join(",");
    (Pipeline::parse(&text).expect("the registry's typical values are allowed"), profile)
}
