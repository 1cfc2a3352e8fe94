//! `loopcheck replay`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::Duration;

use loopcheck_api::campaign::{Header, Obstacle, ReplayError, ReplayStatus, Replayer, finding_files};
use loopcheck_api::driver::ToolLimits;
use loopcheck_api::oracle::Class;
use loopcheck_api::{Context, Error, Options};
use loopcheck_report::{replay, show_error};

use crate::exit::Exit;
use crate::interrupt;
use crate::options::{self, duration};

/// Run findings again, and say which still fail and which are fixed
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  loopcheck replay loopcheck-out/1\n  loopcheck replay bugs -- build/bin/mlir-opt\n  \
                        loopcheck replay bugs --build mlir-opt-19 --build mlir-opt-22\n  \
                        git bisect run loopcheck replay --bisect bug.mlir -- build/bin/mlir-opt"
)]
pub struct Replay {
    /// Findings, or folders that hold some
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one JSON object for each finding
    #[arg(long)]
    json: bool,
    /// A build to replay on. Repeat this for a table of findings by builds
    #[arg(long = "build", value_name = "TOOL", conflicts_with_all = ["tool", "bisect"])]
    builds: Vec<String>,
    /// Exit as `git bisect run` wants: 0 fixed, 1 still fails, 125 cannot tell, 128 bad usage or input
    #[arg(long)]
    bisect: bool,
    /// How long the tool may take for one finding
    #[arg(long, value_name = "TIME", default_value = "20s", value_parser = duration)]
    tool_timeout: Duration,
    /// The tool to use in the place of each finding's. Flags after it replace the finding's too
    #[arg(last = true, value_name = "TOOL")]
    tool: Vec<String>,
}

/// A finding's path and text.
type Finding = (PathBuf, String);

/// The exit code for `statuses`. Without any, nothing is known to be fixed.
fn worst(statuses: impl IntoIterator<Item = ReplayStatus>) -> Exit {
    statuses.into_iter().map(ReplayStatus::class).max().unwrap_or(Class::Inconclusive).into()
}

/// Only the stored fault makes a commit bad, since another one would lead the search to the wrong commit.
fn bisection_step(statuses: &[ReplayStatus]) -> Exit {
    match () {
        _ if statuses.contains(&ReplayStatus::StillFails) => Class::Finding.into(),
        _ if statuses.iter().all(|&status| status == ReplayStatus::Fixed) => Class::Clean.into(),
        _ => Exit::CannotTell,
    }
}

impl Replay {
    pub fn execute(self) -> Result<Exit, Error> {
        // The exit code of a panic would mark a commit as bad.
        catch_unwind(AssertUnwindSafe(|| self.run())).unwrap_or(Err(Error::Bug))
    }

    fn run(&self) -> Result<Exit, Error> {
        let tool_limits = ToolLimits { time: self.tool_timeout, ..ToolLimits::default() };
        let context = options::context(Options { tool_limits, ..Options::default() })?;
        interrupt::exit_on_signal(&context)?;
        let files = self.paths.iter().map(|path| finding_files(path)).collect::<Result<Vec<_>, _>>()?.concat();
        if self.bisect && files.is_empty() {
            return Err(Error::Replay(self.paths[0].clone(), ReplayError::NoFinding));
        }
        if !self.builds.is_empty() {
            return self.tabulate(&context, &files);
        }
        match self.tool.split_first().map(|(program, flags)| context.tool(program, flags)).transpose() {
            Err(error @ Error::Tool(_)) if self.bisect => {
                show_error(&error);
                Ok(Exit::CannotTell)
            }
            tool => self.list(context.replayer(tool?), &files),
        }
    }

    fn list(&self, mut replayer: Replayer, files: &[Finding]) -> Result<Exit, Error> {
        let mut statuses = Vec::new();
        for (path, text) in files {
            match if self.bisect { replayer.replay_on_build(text) } else { replayer.replay(text) } {
                Ok(replayed) => {
                    statuses.push(replayed.status);
                    match self.json {
                        true => replay::show_json(path, Header::parse(text).verdict(), None, &replayed)?,
                        false => replay::show(path, &replayed)?,
                    }
                }
                Err(error) => show_error(&Error::Replay(path.clone(), error)),
            }
        }
        if !self.json {
            replay::show_totals(files.len(), &statuses)?;
        }
        Ok(match () {
            _ if statuses.len() < files.len() => Exit::Error,
            _ if self.bisect => bisection_step(&statuses),
            _ => worst(statuses),
        })
    }

    fn tabulate(&self, context: &Context, files: &[Finding]) -> Result<Exit, Error> {
        let start = |build: &String| context.tool(build, &[]).map(|tool| context.replayer(Some(tool)));
        let mut replayers = self.builds.iter().map(start).collect::<Result<Vec<_>, _>>()?;
        let mut rows = Vec::new();
        for (path, text) in files {
            let cell = |replayer: &mut Replayer| match replayer.replay_on_build(text) {
                Err(ReplayError::BuiltIn) => Ok(Obstacle::BuiltIn.into()),
                replayed => replayed,
            };
            match replayers.iter_mut().map(cell).collect::<Result<Vec<_>, _>>() {
                Ok(cells) => {
                    for (build, cell) in self.builds.iter().zip(&cells).filter(|_| self.json) {
                        replay::show_json(path, Header::parse(text).verdict(), Some(build), cell)?;
                    }
                    rows.push((path.as_path(), cells));
                }
                Err(error) => show_error(&Error::Replay(path.clone(), error)),
            }
        }
        if !self.json {
            replay::show_table(&self.builds, &rows)?;
        }
        let statuses = rows.iter().flat_map(|(_, cells)| cells).map(|cell| cell.status);
        Ok(if rows.len() < files.len() { Exit::Error } else { worst(statuses) })
    }
}
