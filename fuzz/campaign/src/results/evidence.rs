//! What further runs add to a finding: the rewrite at fault, what native code prints, and the stack of a crash.

use loopcheck_oracle::Rewrite;
use serde::{Deserialize, Serialize};

use super::IterationSpace;

/// Each part is absent if it could not be had, or if the release that stored the finding did not look for it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    pub rewrite: Option<Rewrite>,
    pub native: Option<Native>,
    /// The functions on the stack of a crash, innermost first.
    pub stack: Vec<String>,
    /// Set if the finding is a fault only by one reading of MLIR's definitions.
    pub reading: Option<Reading>,
    pub iterations: Option<IterationSpace>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NativeResult {
    /// The source prints what the interpreter expects, and the target does not.
    Confirms,
    /// The same, once the operands of the op at fault are hidden from the lowering of the source.
    ConfirmsUnfolded,
    /// Both print what the interpreter expects. Native code need not show UB or a race.
    ShowsNothing,
    /// The source does not print what the interpreter expects, as when the lowering has the fault too.
    SourceDiffers,
    /// One side could not be lowered, or the source did not run to its end.
    CannotRun,
}

impl NativeResult {
    /// The word that findings store.
    pub fn key(self) -> &'static str {
        match self {
            Self::Confirms => "confirms",
            Self::ConfirmsUnfolded => "confirms-unfolded",
            Self::ShowsNothing => "shows-nothing",
            Self::SourceDiffers => "source-differs",
            Self::CannotRun => "cannot-run",
        }
    }

    pub fn confirms(self) -> bool {
        matches!(self, Self::Confirms | Self::ConfirmsUnfolded)
    }
}

/// Both sides of a finding, lowered and run by upstream's tools.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Native {
    pub result: NativeResult,
    /// A shell pipeline that lowers and runs the program on its standard input.
    pub command: String,
    /// What each side printed, on one line; or how it failed.
    pub source: String,
    pub target: String,
}

/// A point on which MLIR's definitions are silent, or on which upstream's maintainers disagree.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reading {
    /// Affine passes take two memref values to be two buffers.
    AliasInAffine,
    EmptyLaunch,
    /// An affine expression overflows in the target, and would give the right result if it wrapped.
    AffineOverflow,
    /// A `vector.load` or `store` goes on into the next row.
    VectorPastRow,
    /// The emulation of wide integers takes an `index` to fit the narrow type.
    NarrowIndex,
    /// A pass that computes in a wider float type lets the roundings between ops be folded away.
    ExcessPrecision,
    /// A linalg reduction reads an input from the buffer of one of its outputs.
    OutputAsInput,
}

impl Reading {
    pub(crate) const ALL: [Self; 7] = [
        Self::AliasInAffine,
        Self::EmptyLaunch,
        Self::AffineOverflow,
        Self::VectorPastRow,
        Self::NarrowIndex,
        Self::ExcessPrecision,
        Self::OutputAsInput,
    ];

    /// The word that findings store.
    pub fn key(self) -> &'static str {
        match self {
            Self::AliasInAffine => "alias-in-affine",
            Self::EmptyLaunch => "empty-launch",
            Self::AffineOverflow => "affine-overflow",
            Self::VectorPastRow => "vector-past-row",
            Self::NarrowIndex => "narrow-index",
            Self::ExcessPrecision => "excess-precision",
            Self::OutputAsInput => "output-as-input",
        }
    }
}
