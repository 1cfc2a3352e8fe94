//! The named ways to draw a program, and which of them suit which pass.

use super::{Choices, FAMILIES, Generated, Request};

/// A kind of program.
pub(crate) struct Family {
    /// The first is the most general. Some cases of every campaign take it, so no shape is ruled out for a pass.
    pub profiles: &'static [Profile],
    /// A built-in pass with one of these words in its name may follow another in a random pipeline.
    pub passes: &'static [&'static str],
    /// Sequences of built-in passes in which each prepares the next, and which chance would seldom draw.
    pub routes: &'static [&'static [&'static str]],
}

#[derive(Debug)]
pub(crate) struct Profile {
    /// Stable, since catalogues and stored findings hold it.
    pub name: &'static str,
    /// Parts of pass names. A pass takes the profiles, of any family, that have the longest part of its name.
    pub suits: &'static [&'static str],
    /// The transform-dialect op that the profile's scripts test, if it has any.
    pub drives: Option<&'static str>,
    generate: fn(Request) -> Generated,
}

impl Profile {
    pub const fn new(name: &'static str, suits: &'static [&'static str], generate: fn(Request) -> Generated) -> Self {
        Self { name, suits, drives: None, generate }
    }

    pub const fn driving(self, op: &'static str) -> Self {
        Self { drives: Some(op), ..self }
    }

    pub fn all() -> impl Iterator<Item = &'static Self> {
        FAMILIES.iter().flat_map(|family| family.profiles)
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|profile| profile.name == name)
    }

    /// The profiles that suit a pass. None do if its name says nothing.
    pub fn suiting(pass: &str) -> Vec<&'static Self> {
        let fit = |profile: &Self| profile.suits.iter().filter(|part| pass.contains(**part)).map(|it| it.len()).max();
        let best = Self::all().filter_map(fit).max();
        Self::all().filter(|profile| best.is_some() && fit(profile) == best).collect()
    }

    pub fn family(&self) -> &'static Family {
        let holds = |family: &&&Family| family.profiles.iter().any(|profile| std::ptr::eq(profile, self));
        FAMILIES.iter().find(holds).expect("every profile stands in a family's table")
    }

    /// Adds one program to the request's module.
    pub fn generate(&self, request: Request) -> Generated {
        (self.generate)(request)
    }
}

/// The profiles that suit some passes.
#[derive(Clone, Debug)]
pub(crate) struct Profiles(Vec<&'static Profile>);

impl Profiles {
    /// The first pass that any profile suits decides the families, since it sees the program as it was drawn.
    pub fn for_passes<S: AsRef<str>>(names: &[S]) -> Self {
        let mut suited: Vec<&Profile> = Vec::new();
        for mut profiles in names.iter().map(|name| Profile::suiting(name.as_ref())) {
            let is_akin = |new: &&Profile| suited.iter().any(|old| std::ptr::eq(old.family(), new.family()));
            profiles.retain(|new| suited.is_empty() || is_akin(new));
            suited.extend(profiles);
        }
        Self(if suited.is_empty() { Profile::all().collect() } else { suited })
    }

    /// The profile of one case. The general one knows no pass, so it cannot promise legal input.
    pub fn draw(&self, choices: &mut Choices, legal_only: bool) -> &'static Profile {
        let profile = choices.pick(&self.0);
        if !legal_only && choices.chance(12) { &profile.family().profiles[0] } else { profile }
    }
}
