//! What a campaign's folder holds so that it can be resumed or merged.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::groups::Kind;
use super::schedule::Ranges;
use super::tally::Tally;

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Limit {
    /// Over all shards.
    Cases(u64),
    /// For each shard.
    Time(Duration),
}

/// Part `index` of `count`, from 0.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Shard {
    pub index: u64,
    pub count: u64,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };
    const MAX_COUNT: u64 = 1_000_000;
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let shard = numbers.map(|(index, count)| Self { index, count });
        shard
            .filter(|it| it.index < it.count && it.count <= Self::MAX_COUNT)
            .ok_or("expected K/N, with K from 0 to N - 1")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// All that decides what the case of a number is, and what comes of it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub seed: u64,
    /// The built-in passes.
    pub passes: Option<String>,
    /// The tool and its flags.
    pub tool: Vec<String>,
    pub(crate) tool_version: Option<String>,
    /// loopcheck's.
    pub(crate) version: String,
    /// The `RUN` line of the subject.
    pub(crate) subject: Option<String>,
    /// A checksum of the user's programs.
    pub(crate) corpus: Option<u64>,
    pub(crate) profiles: Vec<String>,
    pub reduces: bool,
    pub strict_float: bool,
}

impl Settings {
    /// The first thing in which they differ, for a message.
    pub(crate) fn difference(&self, other: &Self) -> Option<&'static str> {
        let differences = [
            (self.version != other.version, "another version of loopcheck"),
            (self.seed != other.seed, "another seed"),
            ((&self.passes, &self.tool) != (&other.passes, &other.tool), "other passes"),
            (self.tool_version != other.tool_version, "another version of the tool"),
            (self.corpus != other.corpus, "another --corpus"),
            (self.profiles != other.profiles, "another --profile"),
            (self.reduces != other.reduces, "another choice of --no-reduce"),
            (self.strict_float != other.strict_float, "another choice of --strict-float"),
        ];
        differences.into_iter().find_map(|(differs, what)| differs.then_some(what))
    }
}

/// How far one shard has come.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub limit: Limit,
    /// By position in the shard, which is the number of the case if there is one shard.
    pub done: Ranges,
    pub spent: Duration,
    pub is_finished: bool,
}

/// Shards of one seed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Run {
    pub settings: Settings,
    pub shard_count: u64,
    pub shards: BTreeMap<u64, Progress>,
    pub tally: Tally,
}

/// A campaign has one run of one shard. A merged folder may have more.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct State {
    pub format: u32,
    pub runs: Vec<Run>,
    pub known: BTreeSet<Kind>,
    /// The findings that may be in the folder. No other file is ever removed from it.
    pub files: BTreeSet<String>,
}
