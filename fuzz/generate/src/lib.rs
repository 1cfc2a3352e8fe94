//! Turns bytes into a program that is defined on each of the inputs that come with it.
//!
//! There is one builder, and one rule for each op or family of ops. A rule takes typed values from the builder's pool,
//! draws the op's attributes, and adds the results to the pool. The builder knows the range of each integer on each
//! input, and a rule mends an op that would have undefined behaviour or give poison. A [`Profile`] is data: it says
//! which ops are drawn, and how likely each feature is.
//!
//! Internal to loopcheck and unstable: any item may change in any release.

mod builder;
mod choices;
mod profile;
mod program;
mod range;
mod request;
mod rules;
mod scripts;
mod wrapper;

pub use choices::{Choices, random_bytes};
pub use profile::{Family, Profile};
pub use program::grow;
pub use request::{Generated, Request};
pub use scripts::{Script, ScriptRequest, assign_stages};
pub use wrapper::Wrapper;
