//! `loopcheck check`.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use loopcheck_api::driver::lit::Features;
use loopcheck_api::oracle::{Class, Subject};
use loopcheck_api::{CheckPlan, CheckRequest, Context, Entry, Error, Options, Usage};
use loopcheck_report::check::{Junit, Listing, Progress};

use crate::exit::Exit;
use crate::interrupt;
use crate::options::{self, InputFlags, LimitOptions, OracleOptions, SubjectOptions, duration};

/// Check that passes keep the meaning of your files
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("what").required(true).args(["passes", "tool", "against"]),
    after_help = "Examples:\n  loopcheck check gemm.mlir -- mlir-opt --affine-loop-tile=tile-size=4\n  \
                  loopcheck check test/ --run-lines -- build/bin/my-opt\n  \
                  loopcheck check before.mlir --against after.mlir"
)]
pub struct Check {
    /// MLIR files, folders of them, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The function to run [default: @main, or else every function, on generated inputs]
    #[arg(long, value_name = "FUNCTION")]
    entry: Option<String>,
    /// Print one JSON object for each function
    #[arg(long)]
    json: bool,
    /// Also write the results to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Exit 0 instead of 3 where functions got no judgement, as long as some did
    #[arg(long)]
    allow_inconclusive: bool,
    /// Accept calls of declared functions, and unregistered ops, in another order
    #[arg(long)]
    unordered_events: bool,
    /// Make it a finding when the target does not free a buffer that the source frees
    #[arg(long)]
    leaks: bool,
    /// Stop after this long, keep the results so far, and name what was not checked
    #[arg(long, value_parser = duration)]
    time: Option<Duration>,
    /// How many cores to keep busy [default: all]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    #[command(flatten)]
    oracle: OracleOptions,
    #[command(flatten)]
    inputs: InputFlags,
    /// Also try memref arguments of one type as one buffer
    #[arg(long)]
    alias: bool,
    #[command(flatten)]
    limits: LimitOptions,
    #[command(flatten)]
    subject: SubjectOptions,
    /// Take the tool's flags from the RUN lines of each file
    #[arg(long, requires = "tool", conflicts_with_all = ["passes", "against"])]
    run_lines: bool,
    /// Features that hold in REQUIRES, UNSUPPORTED, XFAIL and %if, beside those of this system
    #[arg(long, value_name = "LIST", value_delimiter = ',', requires = "run_lines")]
    lit_feature: Vec<String>,
    /// Flags with which the tool lowers both sides before they run, as in --lower='--my-dialect-to-scf'
    #[arg(long, value_name = "FLAGS", requires = "tool", conflicts_with_all = ["passes", "against"], allow_hyphen_values = true)]
    lower: Option<String>,
    /// Compare FILE with this file, which has been transformed already
    #[arg(long, value_name = "TARGET")]
    against: Option<PathBuf>,
}

impl Check {
    fn request(&self, context: &Context) -> Result<CheckRequest, Error> {
        let subject = self.subject.start(context)?;
        let lowering = match (&self.lower, &subject) {
            (Some(flags), Some(Subject::Tool(tool))) => {
                Some(tool.with_flags(shlex::split(flags).ok_or(Usage::UnclosedQuoteInLowering)?).nested()?)
            }
            _ => None,
        };
        let plan = match (subject, &self.against, &self.files[..]) {
            (Some(Subject::Tool(tool)), ..) if self.run_lines => {
                let features = Features::new(&tool, &self.lit_feature);
                CheckPlan::RunLines(tool, features)
            }
            (Some(Subject::Tool(tool)), ..) if tool.flags().is_empty() => return Err(Usage::ToolWithoutFlags.into()),
            (Some(subject), ..) => CheckPlan::Subject(subject),
            (None, Some(target), [file]) if !file.is_dir() && (target != file || file != Path::new("-")) => {
                CheckPlan::Against(context.read_unparsed(target)?)
            }
            _ => return Err(Usage::AgainstNeedsOneFile.into()),
        };
        Ok(CheckRequest { plan, entry: self.entry.clone(), lowering })
    }

    pub fn execute(self) -> Result<Exit, Error> {
        let mut limits = self.limits.options();
        limits.run_limits.tracks_heap = self.leaks;
        let context = options::context(Options {
            tool_limits: self.subject.tool_limits(),
            unordered_events: self.unordered_events,
            inputs: self.inputs.options(self.alias),
            jobs: self.jobs,
            ..self.oracle.added_to(limits)
        })?;
        interrupt::exit_on_signal(&context)?;
        let _timer = self.time.map(|time| context.limit_checking_time(time)).transpose()?;
        let request = self.request(&context)?;
        let (mut listing, mut worst) = (Listing::new(self.json), None);
        let mut junit = self.junit.as_deref().map(|path| Junit::new(path, self.allow_inconclusive)).transpose()?;
        let progress = Progress::start();
        context.check(&self.files, &request, &|so_far| progress.update(so_far), |file, entry| {
            worst = worst.max(match &entry {
                Entry::Function(it) if it.class == Class::Inconclusive && self.allow_inconclusive => None,
                Entry::Function(it) => Some(it.class.into()),
                Entry::Error(_) => Some(Exit::Error),
                Entry::Skipped { .. } | Entry::Warning(..) => None,
            });
            junit.iter_mut().for_each(|junit| junit.add(file, &entry));
            progress.print_above(|| listing.show(file, &entry))
        })?;
        drop(progress);
        listing.finish()?;
        junit.map_or(Ok(()), Junit::write)?;
        // A run that judged nothing must not look like a success.
        Ok(worst.unwrap_or(Class::Inconclusive.into()))
    }
}
