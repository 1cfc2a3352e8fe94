//! The options that several subcommands share.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use clap::Args;
use loopcheck_engine::{Corpus, Programs};
use loopcheck_interp::Options;
use loopcheck_ir::{DEFAULT_MAX_NESTING, set_max_nesting};
use loopcheck_oracle::suite::DEFAULT_MAX_FILE_BYTES;
use loopcheck_oracle::{Backend, FixedArgument, InputOptions, Oracle, Subject, Tool, ToolLimits, Witnesses};
use loopcheck_transforms::Pipeline;

use crate::terminal::{Error, counted, say, warn};

/// Reads `90`, `90s`, `1.5m`, `2h` or `1d`.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0), ("d", 86400.0)];
    let unit = units.into_iter().find_map(|(suffix, seconds)| Some((text.strip_suffix(suffix)?, seconds)));
    let (number, seconds) = unit.unwrap_or((text, 1.0));
    let duration = number.parse::<f64>().ok().and_then(|number| Duration::try_from_secs_f64(number * seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a time such as 90s, 5m or 2h")
}

/// What `--jobs` gave, or else one for each core.
pub fn jobs(given: Option<NonZeroUsize>) -> usize {
    given.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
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
    /// How much memory the tool may hold. Enforced on Linux
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize(ToolLimits::default().memory_bytes))]
    tool_memory: ByteSize,
    /// How much the tool may print, beyond 32 times its input
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize(ToolLimits::default().output_bytes as u64))]
    tool_output: ByteSize,
    /// An mlir-opt-like binary and its flags. It gets MLIR on standard input
    #[arg(last = true, value_name = "TOOL")]
    tool: Vec<String>,
}

impl SubjectOptions {
    pub fn start_as_given(&self) -> Result<Option<Subject>, Error> {
        let limits = ToolLimits {
            time: self.tool_timeout,
            memory_bytes: self.tool_memory.0,
            output_bytes: size(self.tool_output),
        };
        Ok(match self.tool.split_first() {
            Some((program, flags)) => Some(Subject::Tool(Tool::start_within(program, flags, limits)?)),
            None => self.passes.clone().map(Subject::BuiltIn),
        })
    }

    /// With each of a tool's passes nested as it needs to be.
    pub fn start(self) -> Result<Option<Subject>, Error> {
        Ok(match self.start_as_given()? {
            Some(Subject::Tool(tool)) => Some(Subject::Tool(tool.nested()?)),
            other => other,
        })
    }
}

fn size(bytes: ByteSize) -> usize {
    bytes.0.try_into().unwrap_or(usize::MAX)
}

#[derive(Args)]
pub struct ProgramOptions {
    /// Mutate the functions in these .mlir files, and generate none
    #[arg(long, value_name = "DIR", conflicts_with = "profile")]
    corpus: Option<PathBuf>,
    /// Generate only these kinds of program, or those with scripts for these transform ops
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    profile: Vec<String>,
}

impl ProgramOptions {
    pub fn read(self) -> Result<Programs, Error> {
        let Some(path) = self.corpus else {
            return Ok(if self.profile.is_empty() { Programs::Suited } else { Programs::Profiles(self.profile) });
        };
        let corpus = Corpus::read(&path)?;
        say(&format!("mutating {} from {}", counted(corpus.functions(), "function"), path.display()));
        if let Some((file, why)) = corpus.skipped.first() {
            warn(&format!(
                "{} cannot be used, such as {}: {why}",
                counted(corpus.skipped.len(), "part"),
                file.display()
            ));
        }
        Ok(Programs::Mutants(corpus))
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
        let witnesses = Witnesses::select(&self.backend)?;
        Ok(Oracle { limits, witnesses, strict_float: self.strict_float, ..Oracle::default() })
    }
}

#[derive(Args)]
pub struct InputFlags {
    /// Fix an argument, by position or %name, to a number, a shape such as 4x5, a .npy file, or an earlier %buffer
    #[arg(long = "arg", value_name = "ARGUMENT=VALUE")]
    fixed: Vec<FixedArgument>,
}

impl InputFlags {
    pub fn options(&self, may_alias: bool) -> InputOptions {
        InputOptions { fixed: self.fixed.clone(), may_alias }
    }
}

/// What the interpreter keeps for one scalar of a buffer, leaving aside its flags.
const CELL_BYTES: usize = 8;

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitOptions {
    /// The number of ops that one run may execute
    #[arg(long, value_name = "OPS", default_value_t = Options::default().fuel)]
    fuel: u64,
    /// The memory that one run may hold, at 8 bytes an element
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize((Options::default().max_elements * CELL_BYTES) as u64))]
    max_memory: ByteSize,
    /// How deep calls may nest
    #[arg(long, value_name = "N", default_value_t = Options::default().max_call_depth)]
    max_call_depth: usize,
    /// How deep regions, types and attributes may nest
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_NESTING, value_parser = clap::value_parser!(u32).range(1..=5000))]
    max_nesting: u32,
    /// The size of one file
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize(DEFAULT_MAX_FILE_BYTES))]
    max_file_size: ByteSize,
}

impl LimitOptions {
    /// Also puts the limit on nesting in force, so this comes before any file is read.
    pub fn limits(&self) -> Options {
        set_max_nesting(self.max_nesting);
        let (fuel, max_call_depth) = (self.fuel, self.max_call_depth);
        Options { fuel, max_elements: size(self.max_memory) / CELL_BYTES, max_call_depth, ..Options::default() }
    }

    pub fn max_file_bytes(&self) -> u64 {
        self.max_file_size.0
    }
}
