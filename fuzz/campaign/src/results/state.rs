//! What a campaign's folder holds so that it can be resumed or merged.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Bucket, GroupKey, Ranges, Tally};

/// This goes up whenever the numbered cases of a seed become other programs within one version of loopcheck. The
/// folders of version 0.1.0 lack it, which reads as 0.
pub(crate) const GENERATOR: u32 = 2;

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Limit {
    /// The cases are counted over all shards.
    Cases(u64),
    /// Each shard runs for this long.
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

    /// `None` if there is no such shard.
    pub fn new(index: u64, count: u64) -> Option<Self> {
        (index < count && count <= Self::MAX_COUNT).then_some(Self { index, count })
    }

    /// Reads `K/N`.
    pub fn parse(text: &str) -> Option<Self> {
        let (index, count) = text.split_once('/')?;
        Self::new(index.parse().ok()?, count.parse().ok()?)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// Everything that decides which program each case is, and what its result is.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub seed: u64,
    /// The built-in passes.
    pub passes: Option<String>,
    /// The tool and its flags.
    pub tool: Vec<String>,
    pub tool_version: Option<String>,
    /// The version of loopcheck.
    pub(crate) version: String,
    #[serde(default)]
    pub(crate) generator: u32,
    /// The `RUN` line of the subject.
    pub subject: Option<String>,
    /// A checksum of the user's programs.
    pub(crate) corpus: Option<u64>,
    pub(crate) profiles: Vec<String>,
    pub reduces: bool,
    pub strict_float: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub proves: bool,
    /// The patterns that a survey turns off. With one subject, they are among the tool's flags.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) disabled_patterns: BTreeSet<String>,
}

/// A setting that must stay the same when a campaign is resumed.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Setting {
    Version,
    Seed,
    Passes,
    ToolVersion,
    Corpus,
    Profiles,
    Reduces,
    StrictFloat,
    Proves,
    Shard,
}

fn version_numbers(version: &str) -> Vec<u64> {
    version.split('.').map_while(|part| part.parse().ok()).collect()
}

impl Settings {
    /// Whether the cases came from an earlier generator than this version has.
    pub fn has_earlier_generator(&self) -> bool {
        (version_numbers(&self.version), self.generator) < (version_numbers(env!("CARGO_PKG_VERSION")), GENERATOR)
    }

    /// The first setting in which the two differ.
    pub(crate) fn difference(&self, other: &Self) -> Option<Setting> {
        let differences = [
            ((&self.version, self.generator) != (&other.version, other.generator), Setting::Version),
            (self.seed != other.seed, Setting::Seed),
            ((&self.passes, &self.tool) != (&other.passes, &other.tool), Setting::Passes),
            (self.disabled_patterns != other.disabled_patterns, Setting::Passes),
            (self.tool_version != other.tool_version, Setting::ToolVersion),
            (self.corpus != other.corpus, Setting::Corpus),
            (self.profiles != other.profiles, Setting::Profiles),
            (self.reduces != other.reduces, Setting::Reduces),
            (self.strict_float != other.strict_float, Setting::StrictFloat),
            (self.proves != other.proves, Setting::Proves),
        ];
        differences.into_iter().find_map(|(differs, what)| differs.then_some(what))
    }
}

/// How far one shard has come.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub limit: Limit,
    /// The finished cases, by their positions in the shard. With one shard, a position is the number of the case.
    pub done: Ranges,
    pub spent: Duration,
    pub is_finished: bool,
}

/// One or more shards with the same settings.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Run {
    pub settings: Settings,
    pub shard_count: u64,
    pub shards: BTreeMap<u64, Progress>,
    pub tally: Tally,
    /// The buckets that an earlier generator filled, before the campaign was resumed. They take no further cases.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_buckets: Vec<Bucket>,
    /// The passes and transform ops that the cases are spread over.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<String>,
}

/// A campaign has one run of one shard. A merged folder may have more.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct State {
    pub format: u32,
    pub runs: Vec<Run>,
    pub known: BTreeSet<GroupKey>,
    /// The findings that may be in the folder. No other file is ever removed from it.
    pub files: BTreeSet<String>,
}
