//! Fuzzing campaigns: their cases, the findings that come of failures, and the folders that store them.
//!
//! | Module | Job | Uses |
//! |---|---|---|
//! | `catalogue` | Which programs each pass fires on | |
//! | `changes` | Which ops of a program a pass has changed | |
//! | `results` | What is stored: counts, findings, and their groups | |
//! | `store` | A campaign's folder, known findings, merging | `results` |
//! | `cases` | The numbered cases of a seed | `catalogue`, `changes`, `store` |
//! | `reduction` | From a failing program to a finding | `catalogue`, `results` |
//! | `run` | The threads of a campaign | all of these |
//!
//! Internal to loopcheck and unstable: any item may change in any release.

mod cases;
pub mod catalogue;
mod changes;
mod error;
mod harness;
mod reduction;
mod renderer;
mod replay;
mod results;
mod run;
mod store;

pub use cases::{Case, Cases, CasesError, Corpus, Form, Programs, SkipReason, Skipped};
pub use error::{CampaignError, CannotMerge, Unreadable};
pub use harness::Unwritable;
pub use reduction::{Predicate, ReduceError, Reduction};
pub use renderer::{Description, Renderer};
pub use replay::{Obstacle, ReplayError, ReplayStatus, Replayed, Replayer, failure_without_input, readable_text};
pub use results::*;
pub use run::Campaign;
pub use store::{Folder, Known, REPORT, Stored, finding_files, merge};
