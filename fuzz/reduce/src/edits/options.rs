//! Simplifies the passes: drops a pass or a switch, or shrinks a size.

use loopcheck_ir::pipeline::{PassOption, PassSpec};

use super::{Edits, smaller};
use crate::TestCase;

/// An option with one of these in its name is never edited. Without the first four a pass would trust its caller, and
/// its failure would mean much less. Without the fifth it would do what the user has ruled out, such as a pattern with a
/// known bug. A smaller width is an unusual one, and no simpler.
const KEPT: [&str; 6] = ["check", "valid", "verif", "legal", "disable", "width"];

/// The option in simpler forms, where `None` leaves it out.
fn simpler(option: &PassOption) -> Vec<Option<PassOption>> {
    let value = option.value.as_deref().unwrap_or("true");
    let numbers: Option<Vec<i64>> = value.split(',').map(|number| number.parse().ok()).collect();
    match numbers {
        _ if KEPT.iter().any(|word| option.name.contains(word)) => Vec::new(),
        None => vec![None],
        // These cannot shrink, and are often the default.
        Some(_) if value == "0" || value == "1" => vec![None],
        // A list with a zero in it holds positions, not sizes.
        Some(numbers) if numbers.iter().any(|&number| number < 1) => Vec::new(),
        Some(numbers) => {
            let with = |position: usize, number: i64| {
                let list = numbers.iter().enumerate().map(|(at, &old)| if at == position { number } else { old });
                let list = list.map(|number| number.to_string()).collect::<Vec<_>>().join(",");
                Some(PassOption::new(&option.name, Some(&list)))
            };
            let shrunk = |(at, &old)| smaller(old).into_iter().filter(|&new| new > 1).map(move |new| with(at, new));
            numbers.iter().enumerate().flat_map(shrunk).collect()
        }
    }
}

fn propose(edits: &mut Edits, old: &[PassSpec], new: Vec<PassSpec>) {
    let old = old.to_vec();
    edits.add(new.clone(), move |case| (case.passes == old).then(|| case.passes.clone_from(&new)));
}

pub(super) fn simplify(case: &TestCase, edits: &mut Edits) {
    let passes = &case.passes;
    for (position, pass) in passes.iter().enumerate() {
        if passes.len() > 1 {
            propose(edits, passes, [&passes[..position], &passes[position + 1..]].concat());
        }
        for (place, option) in pass.options.iter().enumerate() {
            for simpler in simpler(option) {
                let mut new = passes.clone();
                new[position].options.splice(place..=place, simpler);
                propose(edits, passes, new);
            }
        }
    }
}
