//! The numbers in the options of passes that trip counts and shapes should follow, such as tile sizes.

use loopcheck_ir::pipeline::{PassOption, PassSpec};
use loopcheck_transforms::{OptionValue, Step};

/// An option with one of these in its name counts neither iterations nor elements.
const OTHER_NUMBERS: &[&str] = &[
    "align",
    "bitwidth",
    "bytes",
    "cache",
    "capacity",
    "depth",
    "dims",
    "indices",
    "kib",
    "map",
    "nested",
    "order",
    "permutation",
    "rank",
    "seed",
    "space",
    "widest",
];

/// Loops of more iterations would make each case too slow.
const LARGEST: i64 = 4096;

fn sizes<'n>(numbers: impl Iterator<Item = (&'n str, i64)>) -> Vec<i64> {
    let is_size = |name: &str| !OTHER_NUMBERS.iter().any(|word| name.contains(word));
    numbers.filter(|&(name, value)| (2..=LARGEST).contains(&value) && is_size(name)).map(|(_, value)| value).collect()
}

/// For a tool's passes, whose defaults are not known.
pub(super) fn of_passes(passes: &[PassSpec]) -> Vec<i64> {
    fn numbers(option: &PassOption) -> impl Iterator<Item = (&str, i64)> {
        let entries = option.unquoted_value().unwrap_or_default().split(',');
        entries.filter_map(|entry| Some((option.name.as_str(), entry.trim().parse().ok()?)))
    }
    sizes(passes.iter().flat_map(|pass| &pass.options).flat_map(numbers))
}

/// For built-in passes, with the defaults of the options that are not given.
pub(super) fn of_steps(steps: &[Step]) -> Vec<i64> {
    let numbers = |step: &Step, name: &'static str| {
        let values = match step.value(name) {
            Some(OptionValue::Int(value)) => vec![value],
            Some(OptionValue::List(values)) => values,
            _ => Vec::new(),
        };
        values.into_iter().map(move |value| (name, value))
    };
    sizes(steps.iter().flat_map(|step| step.info().options.iter().flat_map(move |option| numbers(step, option.name))))
}

#[cfg(test)]
mod tests {
    use loopcheck_ir::pipeline::parse_pipeline;
    use loopcheck_transforms::Pipeline;

    use super::*;

    #[test]
    fn sizes_are_told_from_other_numbers() {
        let passes = parse_pipeline("a{tile-sizes=32,1,8 cache-size=512 separate},b{factor=-1 n={5} mode=x}").unwrap();
        assert_eq!(of_passes(&passes), [32, 8, 5]);
    }

    #[test]
    fn the_defaults_of_built_in_passes_count() {
        let values = |text| of_steps(Pipeline::parse(text).unwrap().passes());
        assert_eq!((values("affine-loop-unroll"), values("affine-loop-unroll{unroll-factor=9}")), (vec![4], vec![9]));
    }
}
