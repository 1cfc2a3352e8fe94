//! Bytes become a program that is defined on each of the inputs that come with it.
//!
//! A [`Profile`](profile::Profile) names a family of programs. The family draws a small plan, in which
//! nothing undefined can be said, and lowers it to IR. No text is involved.

mod affine;
mod choices;
mod profile;

use loopcheck_ir::Module;
use loopcheck_ir::dialect::func::Func;
use loopcheck_oracle::Input;

pub(crate) use choices::Choices;
use profile::Family;
pub(crate) use profile::Profiles;

/// A generated function, and what to run it on.
pub(crate) struct Generated {
    pub entry: Func,
    pub inputs: Vec<Input>,
}

/// Adds one program to `module`. Every symbol that it defines starts with `name`, so programs can share a module.
pub(crate) fn program(choices: &mut Choices, profiles: &Profiles, name: &str, module: &mut Module) -> Generated {
    let profile = profiles.draw(choices);
    match profile.family {
        Family::Affine => affine::program(choices, &profile, name, module),
    }
}
