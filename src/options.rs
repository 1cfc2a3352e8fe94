//! The options that several subcommands share.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use bytesize::ByteSize;
use clap::Args;
use fundu::{DurationParser, TimeUnit};
use loopcheck_api::campaign::Programs;
use loopcheck_api::driver::ToolLimits;
use loopcheck_api::driver::files::{DEFAULT_MAX_FILE_BYTES, write_atomically};
use loopcheck_api::ir::{DEFAULT_MAX_NESTING, MAX_VSCALE};
use loopcheck_api::oracle::{Backend, FixedArgument, InputOptions, Subject};
use loopcheck_api::transforms::Pipeline;
use loopcheck_api::{Context, Error, Options, Source, interp};
use loopcheck_report::{BAD_BACKEND, BAD_DURATION, Describe, English, campaign, terminal};

pub fn context(options: Options) -> Result<Context, Error> {
    Context::new(options, Arc::new(English))
}

/// Reads a file, and shows what the parser had to assume about it.
pub fn read(context: &Context, path: &Path) -> Result<Source, Error> {
    context.read(path).inspect(terminal::show_parser_warnings)
}

/// Where `-o` sends a result.
pub enum Output {
    Standard,
    File(PathBuf),
}

impl Output {
    pub fn new(path: Option<PathBuf>) -> Self {
        path.filter(|path| path != Path::new("-")).map_or(Self::Standard, Self::File)
    }

    pub fn write(&self, text: &str) -> Result<(), Error> {
        match self {
            Self::Standard => terminal::emit(text),
            Self::File(path) => write_atomically(path, text).map_err(|error| Error::Write(path.clone(), error)),
        }
    }
}

/// Reads `90`, `90s`, `1.5m`, `2h` or `1d`.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    use TimeUnit::{Day, Hour, MilliSecond, Minute, Second};
    let parsed = DurationParser::with_time_units(&[MilliSecond, Second, Minute, Hour, Day]).parse(text).ok();
    let time = parsed.and_then(|parsed| Duration::try_from(parsed).ok());
    // `inf` is parsed as the longest duration.
    time.filter(|time| !time.is_zero() && *time != Duration::MAX).ok_or(BAD_DURATION)
}

pub fn pipeline(text: &str) -> Result<Pipeline, String> {
    Pipeline::parse(text).map_err(|error| error.describe())
}

pub fn backend(name: &str) -> Result<Backend, &'static str> {
    Backend::ALL.into_iter().find(|backend| backend.name() == name).ok_or(BAD_BACKEND)
}

fn fixed_argument(text: &str) -> Result<FixedArgument, String> {
    text.parse::<FixedArgument>().map_err(|error| error.describe())
}

#[derive(Args)]
#[command(next_help_heading = "What to test")]
pub struct SubjectOptions {
    /// Built-in passes, as in 'affine-loop-tile{tile-size=4},affine-parallelize'
    #[arg(long, value_name = "PIPELINE", value_parser = pipeline, conflicts_with = "tool")]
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
    pub fn tool_limits(&self) -> ToolLimits {
        let (time, memory_bytes, output_bytes) = (self.tool_timeout, self.tool_memory.0, size(self.tool_output));
        ToolLimits { time, memory_bytes, output_bytes, ..ToolLimits::default() }
    }

    pub fn start(&self, context: &Context) -> Result<Option<Subject>, Error> {
        Ok(match self.tool.split_first() {
            Some((program, flags)) => Some(Subject::Tool(context.tool(program, flags)?)),
            None => self.passes.clone().map(Subject::BuiltIn),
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
    pub fn read(self, context: &Context) -> Result<Programs, Error> {
        let Some(path) = self.corpus else {
            return Ok(if self.profile.is_empty() { Programs::ForPasses } else { Programs::Profiles(self.profile) });
        };
        let corpus = context.corpus(&path)?;
        campaign::show_corpus(&corpus, &path);
        Ok(Programs::Mutants(corpus))
    }
}

#[derive(Args)]
pub struct OracleOptions {
    /// Backends that must run wherever they apply: interp, parallel, gpu [default: all that are there]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = backend)]
    backend: Vec<Backend>,
    /// Make it a finding when floats differ by order of evaluation alone
    #[arg(long)]
    strict_float: bool,
}

impl OracleOptions {
    pub fn added_to(&self, options: Options) -> Options {
        Options { backends: self.backend.clone(), strict_float: self.strict_float, ..options }
    }
}

#[derive(Args)]
pub struct InputFlags {
    /// Fix an argument, by position or %name, to a number, a shape such as 4x5, a .npy file, or an earlier %buffer
    #[arg(long = "arg", value_name = "ARGUMENT=VALUE", value_parser = fixed_argument)]
    fixed: Vec<FixedArgument>,
    /// What the sizes of scalable vectors are multiplied by [default: 1 for run; 1, 2 and 4 otherwise]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_VSCALE)))]
    vscale: Option<u32>,
}

impl InputFlags {
    pub fn options(&self, may_alias: bool) -> InputOptions {
        InputOptions { fixed: self.fixed.clone(), may_alias, vscale: self.vscale, ..InputOptions::default() }
    }
}

/// The most that the interpreter keeps for one scalar of a buffer, leaving aside its flags.
const CELL_BYTES: usize = 8;

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitOptions {
    /// The number of ops that one run may execute [default: 3 billion, and up to 50 billion where many run at once]
    #[arg(long, value_name = "OPS")]
    fuel: Option<u64>,
    /// The memory that one run may hold, at 8 bytes an element
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize((interp::Options::default().max_elements * CELL_BYTES) as u64))]
    max_memory: ByteSize,
    /// How deep calls may nest
    #[arg(long, value_name = "N", default_value_t = interp::Options::default().max_call_depth)]
    max_call_depth: usize,
    /// How deep regions, types and attributes may nest
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_NESTING, value_parser = clap::value_parser!(u32).range(1..=5000))]
    max_nesting: u32,
    /// The size of one file
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize(DEFAULT_MAX_FILE_BYTES))]
    max_file_size: ByteSize,
}

impl LimitOptions {
    pub fn options(&self) -> Options {
        let (max_elements, max_call_depth) = (size(self.max_memory) / CELL_BYTES, self.max_call_depth);
        let default = interp::Options::default();
        let (fuel, max_effort) = self.fuel.map_or((default.fuel, default.max_effort), |fuel| (fuel, fuel));
        Options {
            run_limits: interp::Options { fuel, max_effort, max_elements, max_call_depth, ..default },
            max_nesting: self.max_nesting,
            max_file_bytes: Some(self.max_file_size.0),
            ..Options::default()
        }
    }
}
