//! `loopcheck merge`.

use std::path::PathBuf;

use loopcheck_api::campaign::Known;
use loopcheck_api::{Error, Options};
use loopcheck_report::campaign::show_merged;

use crate::exit::Exit;
use crate::options;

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
    pub fn execute(self) -> Result<Exit, Error> {
        let summary =
            options::context(Options::default())?.merge(&self.folders, Known::read(&self.known)?, &self.out)?;
        show_merged(&summary, &self.out, self.json)?;
        Ok(summary.class().into())
    }
}
