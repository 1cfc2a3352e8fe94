use std::path::PathBuf;

use loopcheck_engine::{Known, merge};
use loopcheck_oracle::Class;

use crate::summary;
use crate::terminal::{Error, warn};

/// The summary file names them all.
const NAMED_SHARDS: usize = 100;

/// Join the folders of campaigns, and group their findings anew
#[derive(clap::Args)]
#[command(after_help = "The shards of one seed give the findings of one whole run. No tool is needed.\n\n\
                        Example:\n  loopcheck merge shard-* --out all")]
pub struct Merge {
    /// Folders that `fuzz` or `merge` wrote
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The folder to write, which must hold no campaign
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Earlier findings, besides those that the campaigns were given
    #[arg(long, value_name = "DIR")]
    known: Vec<PathBuf>,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
}

impl Merge {
    pub fn execute(self) -> Result<Class, Error> {
        let summary = merge(&self.folders, Known::read(&self.known)?, &self.out)?;
        summary::show(&summary, &self.out, None, self.json)?;
        for (shards, what) in [(&summary.missing, "is missing"), (&summary.unfinished, "did not finish")] {
            for (seed, shard) in shards.iter().take(NAMED_SHARDS) {
                warn(&format!("shard {shard} of seed {seed} {what}"));
            }
        }
        Ok(summary.class())
    }
}
