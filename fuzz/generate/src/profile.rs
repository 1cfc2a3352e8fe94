//! The named ways to draw a program.

use crate::{Generated, Request};

/// A kind of program, such as affine nests.
pub struct Family {
    pub name: &'static str,
    /// The first profile is the most general one.
    pub profiles: &'static [Profile],
}

/// One setting of a family's odds, which favours the shapes that some pass fires on.
#[derive(Debug)]
pub struct Profile {
    /// Users give this name to `--profile`, so it must not change.
    pub name: &'static str,
    /// The transform-dialect op that the profile's scripts test, if it has any.
    pub drives: Option<&'static str>,
    generate: fn(Request) -> Generated,
}

impl Profile {
    pub(crate) const fn new(name: &'static str, generate: fn(Request) -> Generated) -> Self {
        Self { name, drives: None, generate }
    }

    pub(crate) const fn driving(self, op: &'static str) -> Self {
        Self { drives: Some(op), ..self }
    }

    /// Adds one program to the request's module.
    pub fn generate(&self, request: Request) -> Generated {
        (self.generate)(request)
    }
}
