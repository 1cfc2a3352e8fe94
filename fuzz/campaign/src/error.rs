//! Why a campaign cannot start, go on or be merged.

use std::io;
use std::path::PathBuf;

use loopcheck_driver::ToolError;
use loopcheck_driver::files::ReadError;

use crate::results::{Setting, Shard};

#[derive(Debug)]
pub enum CampaignError {
    Tool(ToolError),
    /// The folder holds an earlier campaign.
    FolderInUse(PathBuf),
    /// A running campaign is writing to the folder.
    FolderLocked(PathBuf),
    /// The campaign in the folder was started with another value of this setting.
    OtherSetting(PathBuf, Setting),
    /// The folder was written by a merge, which cannot be resumed.
    ResumesMerge(PathBuf),
    CannotMerge(PathBuf, CannotMerge),
    Read(PathBuf, Unreadable),
    Write(PathBuf, io::Error),
    Thread(io::Error),
}

#[derive(Debug)]
pub enum CannotMerge {
    NoCampaign,
    /// This folder splits the seed into `here` shards, and an earlier one into `elsewhere`.
    OtherShardCount {
        seed: u64,
        here: u64,
        elsewhere: u64,
    },
    RepeatedShard {
        seed: u64,
        shard: Shard,
    },
}

#[derive(Debug)]
pub enum Unreadable {
    File(ReadError),
    Json(serde_json::Error),
    /// The state is valid JSON, but no release of loopcheck writes these values.
    Damaged,
    /// A later release wrote it.
    TooNew,
    NoFinding,
}

impl From<ToolError> for CampaignError {
    fn from(error: ToolError) -> Self {
        Self::Tool(error)
    }
}
