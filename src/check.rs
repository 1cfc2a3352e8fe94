//! `loopcheck check`.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use loopcheck_api::driver::lit::Features;
use loopcheck_api::oracle::{Class, Subject};
use loopcheck_api::{CheckPlan, CheckProgress, CheckRequest, Context, Entry, Error, Options, Usage};
use loopcheck_report::check::{Junit, Listing, Progress};

use crate::assume::AssumptionFlags;
use crate::exit::Exit;
use crate::interrupt;
use crate::options::{self, InputFlags, LimitOptions, OracleOptions, SubjectOptions, duration};
use crate::proof::ProofFlags;

/// Check that passes keep the meaning of your files
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("what").required(true).args(["passes", "tool", "against"]),
    after_help = "Examples:\n  loopcheck check gemm.mlir -- mlir-opt --affine-loop-tile=tile-size=4\n  \
                  loopcheck check test/ --run-lines -- build/bin/my-opt\n  \
                  loopcheck check test/ --run-lines --baseline old/bin/my-opt -- build/bin/my-opt\n  \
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
    /// Also print annotations for GitHub Actions
    #[arg(long)]
    github: bool,
    /// Earlier findings, or the output of an earlier --json in a .json file. What they cover does not fail the run
    #[arg(long, value_name = "DIR")]
    known: Vec<PathBuf>,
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
    proof: ProofFlags,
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
    /// Another build of the tool. A failure that it has too under the same flags does not fail the run
    #[arg(long, value_name = "TOOL", requires = "tool", conflicts_with_all = ["passes", "against"])]
    baseline: Option<String>,
    /// Compare FILE with this file, which has been transformed already
    #[arg(long, value_name = "TARGET")]
    against: Option<PathBuf>,
    #[command(flatten)]
    assumptions: AssumptionFlags,
}

impl Check {
    fn request(&self, context: &Context, transform: Option<Subject>) -> Result<CheckRequest, Error> {
        let subject = self.subject.start(context)?.or(transform);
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
        let baseline = self.baseline.as_ref().map(|program| context.tool(program, &[])).transpose()?;
        let known = context.known_failures(&self.known)?;
        if known.is_empty() && !self.known.is_empty() {
            loopcheck_report::campaign::warn_of_empty_known();
        }
        Ok(CheckRequest { plan, entry: self.entry.clone(), lowering, baseline, known, prove: self.proof.request() })
    }

    pub fn context(&self) -> Result<Context, Error> {
        options::context(Options {
            tool_limits: self.subject.tool_limits(),
            assumptions: self.assumptions.assumptions(),
            inputs: self.inputs.options(self.alias),
            jobs: self.jobs,
            ..self.oracle.added_to(self.limits.options())
        })
    }

    /// All of the command but its output, which the Python module shares. `transform` is the subject if no flag names
    /// one. `deliver` gets each entry with its file, and with what it means for the exit code.
    pub fn check(
        &self,
        context: &Context,
        transform: Option<Subject>,
        on_progress: &(dyn Fn(&CheckProgress) + Sync),
        mut deliver: impl FnMut(&str, Entry, Option<Exit>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let _timer = self.time.map(|time| context.limit_checking_time(time)).transpose()?;
        let request = self.request(context, transform)?;
        context.check(&self.files, &request, on_progress, |file, entry| {
            let exit = match &entry {
                Entry::Function(it) if it.class == Class::Inconclusive && self.allow_inconclusive => None,
                Entry::Function(it) if it.excuse.is_some() => Some(Class::Clean.into()),
                Entry::Function(it) => Some(it.class.into()),
                Entry::Error(_) => Some(Exit::Error),
                Entry::Skipped { .. } | Entry::Warning(..) => None,
            };
            deliver(file, entry, exit)
        })
    }

    pub fn execute(self) -> Result<Exit, Error> {
        let context = self.context()?;
        interrupt::exit_on_signal(&context)?;
        let (mut listing, mut worst) = (Listing::new(self.json), None);
        if self.github {
            listing.annotate(self.allow_inconclusive);
        }
        let mut junit = self.junit.as_deref().map(|path| Junit::new(path, self.allow_inconclusive)).transpose()?;
        let progress = Progress::start();
        self.check(&context, None, &|so_far| progress.update(so_far), |file, entry, exit| {
            worst = worst.max(exit);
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
