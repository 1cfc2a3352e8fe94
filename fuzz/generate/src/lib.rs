//! Turns bytes into a program that is defined on each of the inputs that come with it.
//!
//! Each [`Family`] of programs is a module of its own. It offers only choices that keep a program defined, and
//! its [`Profile`]s set their odds.
//!
//! Internal to loopcheck and unstable: any item may change in any release.

mod affine;
mod arith;
mod choices;
mod families;
mod gpu;
mod profile;
mod request;
mod scf;
mod scripts;
mod structured;
mod text;
mod wrapper;

pub use choices::{Choices, random_bytes};
pub use profile::{Family, Profile};
pub use request::{Generated, Request};
pub use scripts::{Script, ScriptRequest, assign_stages};
pub use wrapper::Wrapper;
