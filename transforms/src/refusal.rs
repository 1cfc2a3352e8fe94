//! Why a transform left a loop alone.

use loopcheck_ir::{Diagnostic, Location, Severity};

#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
pub enum Refusal {
    #[error("the arithmetic on its bounds would overflow")]
    Overflow,
}

/// A refusal, with the pass that gave it and the place of the loop.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Remark {
    pub pass: &'static str,
    pub location: Location,
    pub refusal: Refusal,
}

impl Remark {
    /// The remark in words. Its places are those of the text that the module was parsed from.
    pub fn diagnostic(&self) -> Diagnostic {
        Diagnostic::new(
            Severity::Remark,
            self.location,
            format!("{} left this loop alone: {}", self.pass, self.refusal),
        )
    }
}
