//! Reads and writes what users keep: the folder of a campaign, and earlier findings.

mod folder;
mod known;
mod merge;

pub use folder::{Folder, REPORT, Stored};
pub(crate) use known::read_programs;
pub use known::{Known, finding_files};
pub use merge::merge;
