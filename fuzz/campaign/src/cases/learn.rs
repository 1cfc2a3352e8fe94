//! Finds the profiles on whose programs an unknown pass fires, by trying a few of each.
//!
//! The trial programs are the same for every seed, so every shard of a campaign learns the same.

use loopcheck_driver::{Tool, ToolError, ToolFailure};
use loopcheck_generate::{Choices, Profile, Request, random_bytes};
use loopcheck_ir::program::print_top_level;
use loopcheck_ir::{Module, same_op};

use crate::catalogue::ProfileMix;

const TRIES_PER_PROFILE: usize = 12;

/// How often the profile that fires most is listed. One that fires much less is listed less, or not at all.
const TOP_WEIGHT: usize = 4;

/// `None` if the tool's passes fire on none of the programs.
pub(super) fn mix(tool: &Tool) -> Result<Option<ProfileMix>, ToolError> {
    let profiles: Vec<_> = Profile::all().collect();
    let program = |number: usize| {
        let (bytes, name, mut module) = (random_bytes(0, number as u64), format!("trial_{number}"), Module::new());
        profiles[number / TRIES_PER_PROFILE].generate(Request::new(&mut Choices::new(&bytes), &mut module, &name));
        print_top_level(&module, &tool.print_options())
    };
    let texts: Vec<_> = (0..profiles.len() * TRIES_PER_PROFILE).map(program).collect();
    // The tool's parser already simplifies a program, so each target is compared with the output of no passes.
    let untouched = tool.with_flags(Vec::new()).transform(&texts.concat())?.unwrap_or_default();
    let mut fired = vec![0; profiles.len()];
    let has_hung = std::cell::Cell::new(false);
    let unrepeated = tool.transform_all(&texts, &|| !has_hung.get(), &mut |numbers, result| {
        for number in numbers {
            let function = |module: &Module| module.function(&format!("trial_{number}"));
            fired[number / TRIES_PER_PROFILE] += usize::from(match result {
                Ok(target) => function(&untouched)
                    .zip(function(target))
                    .is_some_and(|(old, new)| !same_op(&untouched, old.0, target, new.0)),
                Err(failure) => !matches!(failure, ToolFailure::Rejected(_)),
            });
        }
        has_hung.set(matches!(result, Err(ToolFailure::OverLimit(_))));
    })?;
    tool.keep_crashes(unrepeated);
    let Some(most) = fired.iter().copied().max().filter(|&most| most > 0) else {
        return Ok(None);
    };
    let listed = |(&profile, fired)| std::iter::repeat_n(profile, (TOP_WEIGHT * fired + most / 2) / most);
    let mut listed: Vec<_> = profiles.iter().zip(fired).flat_map(listed).collect();
    // A profile is drawn with one byte, so the list cannot be longer than this.
    while listed.len() > 256 {
        listed = listed.into_iter().step_by(2).collect();
    }
    Ok(Some(ProfileMix::of(listed)))
}
