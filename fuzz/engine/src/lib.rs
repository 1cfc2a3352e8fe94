//! The program generator, the reducer, and fuzzing campaigns.
//!
//! Internal to loopcheck and unstable: any item may change in any release.

mod campaign;
mod cases;
mod corpus;
mod explain;
mod finding;
mod generate;
mod harness;
mod pipelines;
mod reduce;
mod replay;
mod report;
mod specimen;
mod survey;
pub mod target;
mod write;

pub use campaign::{
    Campaign, CampaignError, Counts, FINDINGS, Folder, Group, Known, Limit, PassCounts, REPORT, Settings, Shard,
    Status, Stored, Summary, finding_files, merge,
};
pub use cases::{Cases, CasesError, Programs};
pub use corpus::Corpus;
pub use explain::Effect;
pub use finding::{Failure, Finding, Header};
pub use harness::Unwritable;
pub use reduce::{Predicate, ReduceError, Reduction};
pub use replay::{Fate, ReplayError, Replayer};
pub use write::write_atomically;
