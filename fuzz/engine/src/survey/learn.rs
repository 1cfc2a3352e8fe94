//! Finds the profiles on whose programs an unknown pass fires, by trying a few of each.
//!
//! The trial programs are the same for every seed, so every shard of a campaign learns the same.

use loopcheck_ir::{Module, PrintOptions, same_op};
use loopcheck_oracle::{Tool, ToolError, Verdict};

use crate::cases::{Source, bytes};
use crate::generate::{Choices, Profile, Profiles, Request};
use crate::specimen::bare_text;

const TRIES_PER_PROFILE: usize = 12;

/// How often the profile that fires most is listed. One that fires much less is listed less, or not at all.
const TOP_WEIGHT: usize = 4;

pub(super) fn source(tool: &Tool, passes: &[String]) -> Result<Source, ToolError> {
    let profiles: Vec<_> = Profile::all().collect();
    let program = |number: usize| {
        let (bytes, name, mut module) = (bytes(0, number as u64), format!("trial_{number}"), Module::new());
        profiles[number / TRIES_PER_PROFILE].generate(Request::new(&mut Choices::new(&bytes), &mut module, &name));
        bare_text(&module, &PrintOptions { generic: false, ..tool.print_options() })
    };
    let texts: Vec<_> = (0..profiles.len() * TRIES_PER_PROFILE).map(program).collect();
    // Reading a program already rewrites it, so the passes are measured against no passes.
    let untouched = tool.with_flags(Vec::new()).transform(&texts.concat())?.unwrap_or_default();
    let mut fired = vec![0; profiles.len()];
    let has_hung = std::cell::Cell::new(false);
    tool.transform_all(&texts, &|| !has_hung.get(), &mut |numbers, result| {
        for number in numbers {
            let function = |module: &Module| module.function(&format!("trial_{number}"));
            fired[number / TRIES_PER_PROFILE] += usize::from(match result {
                Ok(target) => function(&untouched)
                    .zip(function(target))
                    .is_some_and(|(old, new)| !same_op(&untouched, old.0, target, new.0)),
                Err(symptom) => symptom.verdict != Verdict::Rejected,
            });
        }
        has_hung.set(result.is_err_and(|symptom| symptom.verdict == Verdict::Timeout));
    })?;
    let Some(most) = fired.iter().copied().max().filter(|&most| most > 0) else {
        return Ok(Source::Suited(Profiles::for_passes(passes)));
    };
    let listed = |(&profile, fired)| std::iter::repeat_n(profile, (TOP_WEIGHT * fired + most / 2) / most);
    let mut listed: Vec<_> = profiles.iter().zip(fired).flat_map(listed).collect();
    // A choice takes one byte.
    while listed.len() > 256 {
        listed = listed.into_iter().step_by(2).collect();
    }
    Ok(Source::Listed(listed))
}
