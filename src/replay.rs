//! `loopcheck replay`.

use std::path::PathBuf;
use std::time::Duration;

use loopcheck_api::campaign::{Header, finding_files};
use loopcheck_api::driver::ToolLimits;
use loopcheck_api::oracle::Class;
use loopcheck_api::{Error, Options};
use loopcheck_report::{replay, show_error};

use crate::exit::Exit;
use crate::interrupt;
use crate::options::{self, duration};

/// Run findings again, and say which still fail and which are fixed
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  loopcheck replay loopcheck-out/1\n  loopcheck replay bugs -- build/bin/mlir-opt")]
pub struct Replay {
    /// Findings, or folders that hold some
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one JSON object for each finding
    #[arg(long)]
    json: bool,
    /// How long the tool may take for one finding
    #[arg(long, value_name = "TIME", default_value = "20s", value_parser = duration)]
    tool_timeout: Duration,
    /// The tool to use in the place of each finding's. Flags after it replace the finding's too
    #[arg(last = true, value_name = "TOOL")]
    tool: Vec<String>,
}

impl Replay {
    pub fn execute(self) -> Result<Exit, Error> {
        let tool_limits = ToolLimits { time: self.tool_timeout, ..ToolLimits::default() };
        let context = options::context(Options { tool_limits, ..Options::default() })?;
        interrupt::exit_on_signal(&context)?;
        let files = self.paths.iter().map(|path| finding_files(path)).collect::<Result<Vec<_>, _>>()?.concat();
        let tool = self.tool.split_first().map(|(program, flags)| context.tool(program, flags)).transpose()?;
        let (mut replayer, mut statuses) = (context.replayer(tool), Vec::new());
        for (path, text) in &files {
            match replayer.replay(text) {
                Ok((status, outcome)) => {
                    statuses.push(status);
                    replay::show(path, Header::parse(text).verdict(), status, &outcome, self.json)?;
                }
                Err(error) => show_error(&Error::Replay(path.clone(), error)),
            }
        }
        if !self.json {
            replay::show_totals(files.len(), &statuses)?;
        }
        let worst = statuses.iter().map(|status| status.class()).max().unwrap_or(Class::Inconclusive);
        Ok(if statuses.len() < files.len() { Exit::Error } else { worst.into() })
    }
}
