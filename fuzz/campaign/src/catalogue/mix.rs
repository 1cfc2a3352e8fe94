//! The odds with which cases draw their profiles.

use loopcheck_generate::{Choices, Profile};

/// The share of cases, in percent, that take the most general profile of a family.
const GENERAL_PERCENT: u8 = 12;

#[derive(Clone, Debug)]
pub struct ProfileMix {
    /// Each profile is as likely as it is often listed.
    pub(crate) profiles: Vec<&'static Profile>,
    /// Whether some cases take the most general profile of the family instead, so that no shape is ruled out.
    pub(crate) adds_general: bool,
}

impl ProfileMix {
    pub(crate) fn of(profiles: Vec<&'static Profile>) -> Self {
        Self { profiles, adds_general: false }
    }

    /// The mix for a pipeline whose passes have these mixes, or every profile if there is none. The first pass decides
    /// the families, since it alone sees the program as it was drawn. Later passes add their profiles of those families.
    pub(crate) fn for_pipeline<'m>(mut mixes: impl Iterator<Item = &'m Self>) -> Self {
        let Some(first) = mixes.next() else { return Self { profiles: Profile::all().collect(), adds_general: true } };
        let is_related = |new: &&Profile| first.profiles.iter().any(|old| old.family().name == new.family().name);
        let later = mixes.flat_map(|mix| mix.profiles.iter().copied()).filter(is_related);
        Self { profiles: first.profiles.iter().copied().chain(later).collect(), ..*first }
    }

    /// The profile of one case. A general profile is written for no one pass, so it cannot promise legal input.
    pub fn draw(&self, choices: &mut Choices, legal_only: bool) -> &'static Profile {
        let profile = choices.pick(&self.profiles);
        let takes_general = self.adds_general && !legal_only && choices.chance(GENERAL_PERCENT);
        if takes_general { &profile.family().profiles[0] } else { profile }
    }
}
