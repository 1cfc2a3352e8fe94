//! The options that several subcommands share.

use std::time::Duration;

use clap::Args;
use loopcheck_interp::Options;
use loopcheck_oracle::{Backend, Oracle, Subject, Tool, Witnesses};
use loopcheck_transforms::Pipeline;

use crate::terminal::Error;

/// Reads `90`, `90s`, `1.5m`, `2h` or `1d`.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0), ("d", 86400.0)];
    let unit = units.into_iter().find_map(|(suffix, seconds)| Some((text.strip_suffix(suffix)?, seconds)));
    let (number, seconds) = unit.unwrap_or((text, 1.0));
    let duration = number.parse::<f64>().ok().and_then(|number| Duration::try_from_secs_f64(number * seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a time such as 90s, 5m or 2h")
}

#[derive(Args)]
#[command(next_help_heading = "What to test")]
pub struct SubjectOptions {
    /// Built-in passes, as in 'affine-loop-tile{tile-size=4},affine-parallelize'
    #[arg(long, value_name = "PIPELINE", conflicts_with = "tool")]
    passes: Option<Pipeline>,
    /// How long the tool may take for one program
    #[arg(long, value_name = "TIME", default_value = "20s", value_parser = duration)]
    tool_timeout: Duration,
    /// An mlir-opt-like binary and its flags. It gets MLIR on standard input
    #[arg(last = true, value_name = "TOOL")]
    tool: Vec<String>,
}

impl SubjectOptions {
    pub fn start(self) -> Result<Option<Subject>, Error> {
        Ok(match self.tool.split_first() {
            Some((program, flags)) => Some(Subject::Tool(Tool::start(program, flags, self.tool_timeout)?)),
            None => self.passes.map(Subject::BuiltIn),
        })
    }
}

#[derive(Args)]
pub struct OracleOptions {
    /// Backends that must run wherever they apply: interp, parallel, gpu [default: all that are there]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    backend: Vec<Backend>,
    /// Make it a finding when floats differ by order of evaluation alone
    #[arg(long)]
    strict_float: bool,
}

impl OracleOptions {
    pub fn oracle(&self, limits: Options) -> Result<Oracle, Error> {
        Ok(Oracle { limits, witnesses: Witnesses::select(&self.backend)?, strict_float: self.strict_float })
    }
}

#[derive(Args)]
pub struct LimitOptions {
    /// The number of ops that one run may execute
    #[arg(long, value_name = "OPS", default_value_t = Options::default().fuel)]
    fuel: u64,
}

impl LimitOptions {
    pub fn limits(&self) -> Options {
        Options { fuel: self.fuel, ..Options::default() }
    }
}
