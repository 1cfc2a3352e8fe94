//! The program generator and fuzzing campaigns.
//!
//! Internal to loopcheck and unstable: any item may change in any release.

mod campaign;
mod cases;
mod finding;
mod folder;
mod generate;
mod harness;
mod ledger;
mod pipelines;
mod summary;
mod target;

pub use campaign::{Campaign, CampaignError, Limit};
pub use cases::Cases;
pub use folder::{Folder, write_atomically};
pub use summary::{Group, Summary};
pub use target::fuzz_built_in_passes;
