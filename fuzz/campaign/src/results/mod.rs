//! What a campaign stores of its cases, and how failing cases are grouped.
//!
//! These types are written to `state.json` and to findings. Their stored names and values must not change.

mod buckets;
mod counts;
mod evidence;
mod failure;
mod finding;
mod groups;
mod header;
mod iterations;
mod needs;
mod ranges;
mod state;
mod summary;

pub(crate) use buckets::{Bucket, BucketKey, Guess, Tally};
pub use counts::{Counts, OpCounts, PassCounts};
pub use evidence::{Evidence, Native, NativeResult, Reading};
pub use failure::Failure;
pub use finding::{Finding, Picture, PictureRow};
#[cfg(test)]
pub(crate) use groups::groups;
pub use groups::{FINDINGS, Group, Status};
pub(crate) use groups::{GroupKey, UNCONFIRMED};
pub(crate) use header::footer;
pub use header::{FORMAT, Header, Label, Origin};
pub use iterations::*;
pub use loopcheck_oracle::{Rewrite, Rewriter};
pub(crate) use needs::likely_need;
pub use needs::{Feature, Needs, Trait};
pub(crate) use ranges::Ranges;
pub(crate) use state::{GENERATOR, Progress, Run, State};
pub use state::{Limit, Setting, Settings, Shard};
pub use summary::Summary;
