//! `loopcheck fuzz`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use loopcheck_api::campaign::{Known, Limit, Shard};
use loopcheck_api::oracle::Subject;
use loopcheck_api::{Context, Error, FuzzRequest, Options, ReadyCampaign, Usage};
use loopcheck_report::BAD_SHARD;
use loopcheck_report::campaign::{Progress, show_run, warn_of_empty_known};

use crate::exit::Exit;
use crate::interrupt;
use crate::options::{self, OracleOptions, ProgramOptions, SubjectOptions, duration};
use crate::proof::ProofFlags;

/// Test passes on random programs
#[derive(clap::Args)]
#[command(
    after_help = "With neither --passes nor a tool, each case draws a pipeline of built-in passes. With a tool but \
                        no flags, the campaign surveys upstream's passes and transform ops that the tool has.\n\n\
                        Examples:\n  loopcheck fuzz --time 5m -- mlir-opt\n  \
                        loopcheck fuzz --cases 2000 -- mlir-opt --affine-loop-tile=tile-size=2\n  \
                        loopcheck fuzz --known bugs --corpus test -- my-opt --my-pass\n  \
                        loopcheck fuzz --seed 7 --time 8h --shard 0/16 --out shard-0 --resume -- mlir-opt"
)]
pub struct Fuzz {
    /// The seed that the cases are drawn from [default: a random one, which is printed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop after this many cases, counted over all shards
    #[arg(long, value_name = "N", conflicts_with = "time")]
    cases: Option<u64>,
    /// Stop after this long [default: 30s]
    #[arg(long, value_parser = duration)]
    time: Option<Duration>,
    /// How many cores to keep busy [default: all]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The folder for findings [default: a new one under loopcheck-out]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Go on with the campaign in DIR, or in --out; start it if there is none
    #[arg(long, value_name = "DIR")]
    resume: Option<Option<PathBuf>>,
    /// Run part K of N of the seed's cases, with K from 0
    #[arg(long, value_name = "K/N", value_parser = shard)]
    shard: Option<Shard>,
    /// Earlier findings, whose duplicates are counted but do not fail the run
    #[arg(long, value_name = "DIR")]
    known: Vec<PathBuf>,
    /// Turn off the patterns that the known findings blame, in passes that allow it, to see the faults behind them
    #[arg(long, requires = "known")]
    disable_known_patterns: bool,
    /// Write findings as they were generated
    #[arg(long)]
    no_reduce: bool,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    programs: ProgramOptions,
    #[command(flatten)]
    oracle: OracleOptions,
    #[command(flatten)]
    proof: ProofFlags,
    #[command(flatten)]
    subject: SubjectOptions,
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    Shard::parse(text).ok_or(BAD_SHARD)
}

impl Fuzz {
    pub fn context(&self) -> Result<Context, Error> {
        let options = Options { tool_limits: self.subject.tool_limits(), jobs: self.jobs, ..Options::default() };
        options::context(self.oracle.added_to(options))
    }

    /// The Python module shares this. `transform` is the subject if no flag names one.
    pub fn campaign(self, context: &Context, transform: Option<Subject>) -> Result<ReadyCampaign<'_>, Error> {
        let (subject, known) = (self.subject.start(context)?.or(transform), Known::read(&self.known)?);
        if known.is_empty() && !self.known.is_empty() {
            warn_of_empty_known();
        }
        let folder = match (self.resume.clone().flatten(), self.out) {
            (Some(first), Some(second)) if first != second => return Err(Usage::TwoFolders.into()),
            (first, second) => first.or(second),
        };
        context.fuzz(FuzzRequest {
            subject,
            programs: self.programs.read(context)?,
            seed: self.seed,
            limit: self.cases.map(Limit::Cases).or(self.time.map(Limit::Time)),
            shard: self.shard,
            folder,
            resumes: self.resume.is_some(),
            known,
            disables_known_patterns: self.disable_known_patterns,
            skips_reduction: self.no_reduce,
            prove: self.proof.request(),
        })
    }

    pub fn execute(self) -> Result<Exit, Error> {
        let (context, is_json) = (self.context()?, self.json);
        let campaign = self.campaign(&context, None)?;
        interrupt::finish_on_signal(&context)?;
        let (folder, started, progress) = (campaign.folder().to_owned(), Instant::now(), Progress::start(&campaign));
        let summary = campaign.run(&|summary, share| progress.update(summary, share))?;
        drop(progress);
        show_run(&summary, &folder, started.elapsed(), is_json)?;
        Ok(summary.class().into())
    }
}
