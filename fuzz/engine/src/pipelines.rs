//! Random pipelines of built-in passes, with options from the ranges that the registry gives.

use loopcheck_transforms::{OptionKind, OptionValue, PassInfo, Pipeline, registry};

use crate::generate::Choices;

fn option(choices: &mut Choices, kind: &OptionKind) -> Option<OptionValue> {
    let mut length = |range: &std::ops::RangeInclusive<usize>| range.start() + choices.below(range.clone().count());
    match kind {
        OptionKind::Flag => choices.chance(40).then_some(OptionValue::Flag(true)),
        OptionKind::Int { typical, .. } => choices.chance(90).then(|| OptionValue::Int(choices.pick(typical))),
        OptionKind::List { typical, lengths, .. } => {
            let values: Vec<_> = (0..length(lengths)).map(|_| choices.pick(typical)).collect();
            (!values.is_empty() && choices.chance(60)).then_some(OptionValue::List(values))
        }
        OptionKind::Permutation { lengths } => {
            let mut order: Vec<i64> = (0..length(lengths) as i64).collect();
            (1..order.len()).for_each(|last| order.swap(last, choices.below(last + 1)));
            Some(OptionValue::List(order))
        }
    }
}

fn step(choices: &mut Choices, pass: &PassInfo) -> String {
    let given = pass.options.iter().filter_map(|info| Some(format!("{}={}", info.name, option(choices, &info.kind)?)));
    format!("{}{{{}}}", pass.name, given.collect::<Vec<_>>().join(" "))
}

pub(crate) fn draw(choices: &mut Choices) -> Pipeline {
    let length = choices.pick(&[1, 1, 1, 2, 2, 2, 3]);
    let pass = |_| registry().get(choices.below(registry().len())).map(|pass| step(choices, pass));
    let text = (0..length).filter_map(pass).collect::<Vec<_>>().join(",");
    Pipeline::parse(&text).expect("the registry's typical values are allowed")
}
