//! Reduces the passes: a pipeline to the one at fault, and its options to the least.

use loopcheck_oracle::{PassStep, Subject, Symptom, ToolError};

use super::edits::{Edits, smaller};
use super::trial::Trial;
use crate::specimen::Specimen;

/// Without such an option a pass trusts its caller, and a failure says much less. Nor is an odd width simpler.
const KEPT: [&str; 5] = ["check", "valid", "verif", "legal", "width"];

/// The first pass that fails when each runs alone, on what the passes before it made; and how it fails.
pub(super) fn cut(trial: &Trial, specimen: &Specimen) -> Result<Option<(Specimen, Symptom)>, ToolError> {
    let Some(subject) = specimen.subject.as_ref().filter(|subject| subject.steps().len() > 1) else { return Ok(None) };
    let mut current = specimen.clone();
    for step in subject.steps() {
        current.subject = subject.with_steps(&[step]);
        let (symptom, target) = match trial.alone(&current, None) {
            // What was taken for a pass may be a setting that another flag needs.
            Err(ToolError::Flags { .. }) => break,
            ended => ended?,
        };
        if trial.is_failure(&symptom) {
            return Ok(Some((current, symptom)));
        }
        let Some(target) = target else { break };
        let entry = current.entry.map(|entry| target.function(entry.name(&current.module)));
        if entry == Some(None) {
            break;
        }
        (current.module, current.entry) = (target, entry.flatten());
    }
    Ok(None)
}

/// The option in simpler forms, where `None` leaves it out.
fn simpler(option: &str) -> Vec<Option<String>> {
    let (name, value) = option.split_once('=').unwrap_or((option, "true"));
    let numbers: Option<Vec<i64>> = value.split(',').map(|number| number.parse().ok()).collect();
    match numbers {
        _ if value == "false" || KEPT.iter().any(|word| name.contains(word)) => Vec::new(),
        None => vec![None],
        // A list with a zero in it holds positions, not sizes.
        Some(numbers) if numbers.iter().any(|&number| number < 1) => Vec::new(),
        Some(numbers) => {
            let with = |position: usize, number: i64| {
                let list = numbers.iter().enumerate().map(|(at, &old)| if at == position { number } else { old });
                Some(format!("{name}={}", list.map(|number| number.to_string()).collect::<Vec<_>>().join(",")))
            };
            let shrunk = |(at, &old)| smaller(old).into_iter().filter(|&new| new > 1).map(move |new| with(at, new));
            numbers.iter().enumerate().flat_map(shrunk).collect()
        }
    }
}

fn propose(edits: &mut Edits, old: &[PassStep], new: Vec<PassStep>) {
    let old = old.to_vec();
    edits.add(new.clone(), move |specimen| {
        let subject = specimen.subject.as_ref().filter(|subject| subject.steps() == old)?;
        subject.with_steps(&new).map(|subject| specimen.subject = Some(subject))
    });
}

pub(super) fn simplify_options(specimen: &Specimen, edits: &mut Edits) {
    let steps = specimen.subject.as_ref().map(Subject::steps).unwrap_or_default();
    for (position, step) in steps.iter().enumerate() {
        if steps.len() > 1 {
            propose(edits, &steps, [&steps[..position], &steps[position + 1..]].concat());
        }
        for (place, option) in step.options.iter().enumerate() {
            for simpler in simpler(option) {
                let mut new = steps.clone();
                new[position].options.splice(place..=place, simpler);
                propose(edits, &steps, new);
            }
        }
    }
}
