use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use loopcheck_engine::{Campaign, Cases, Folder, Known, Limit, Shard, Stored, Summary};
use loopcheck_interp::Options;
use loopcheck_oracle::{Class, Subject};

use crate::options::{OracleOptions, ProgramOptions, SubjectOptions, duration, jobs};
use crate::terminal::{Error, counted, paint, say, warn};
use crate::{interrupt, summary};

const DEFAULT_TIME: Duration = Duration::from_secs(30);

/// Test passes on random programs
#[derive(clap::Args)]
#[command(
    after_help = "With neither --passes nor a tool, each case draws a pipeline of built-in passes. With a tool but \
                        no flags, the campaign surveys the upstream loop passes that the tool has.\n\n\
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
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Earlier findings, whose duplicates are counted but do not fail the run
    #[arg(long, value_name = "DIR")]
    known: Vec<PathBuf>,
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
    subject: SubjectOptions,
}

/// The subject of a campaign that is resumed without one. A tool is never started on a stored file's word.
fn stored_subject(stored: &Stored) -> Result<Option<Subject>, Error> {
    match &stored.settings.tool[..] {
        [] => Ok(stored.settings.passes.as_deref().map(str::parse).transpose()?.map(Subject::BuiltIn)),
        tool => {
            let command = shlex::try_join(tool.iter().map(String::as_str))?;
            Err(Error::Message(format!("to resume, name the tool again: -- {command}")))
        }
    }
}

impl Fuzz {
    pub fn execute(self) -> Result<Class, Error> {
        let (subject, mut oracle) = (self.subject.start()?, self.oracle.oracle(Options::default())?);
        let (known, programs) = (Known::read(&self.known)?, self.programs.read()?);
        if known.is_empty() && !self.known.is_empty() {
            warn("--known holds no finding");
        }
        let resumed = match (&self.resume, &self.out) {
            (Some(Some(first)), Some(second)) if first != second => Err("--resume and --out name different folders"),
            (Some(Some(path)), _) | (Some(None), Some(path)) => Ok(Some(path)),
            (Some(None), None) => Err("--resume needs the campaign's folder"),
            (None, _) => Ok(None),
        };
        let resumed =
            resumed.map_err(|why| Error::Message(why.into()))?.map(|path| Folder::resume(path)).transpose()?;
        let stored = resumed.as_ref().and_then(Folder::stored);
        let seed = match (self.seed.or(stored.as_ref().map(|it| it.settings.seed)), self.shard) {
            (None, Some(_)) => return Err(Error::Message("--shard needs --seed, so that all shards have one".into())),
            (seed, _) => seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000_000),
        };
        let subject = if let (None, Some(stored)) = (&subject, &stored) { stored_subject(stored)? } else { subject };
        oracle.strict_float |= stored.as_ref().is_some_and(|it| it.settings.strict_float);
        let limit = self.cases.map(Limit::Cases).or(self.time.map(Limit::Time));
        let campaign = Campaign {
            cases: Cases::new(seed, subject, programs)?,
            oracle,
            limit: limit.or(stored.as_ref().map(|it| it.limit)).unwrap_or(Limit::Time(DEFAULT_TIME)),
            shard: self.shard.or(stored.as_ref().map(|it| it.shard)).unwrap_or(Shard::WHOLE),
            jobs: jobs(self.jobs),
            reduces: !self.no_reduce && stored.as_ref().is_none_or(|it| it.settings.reduces),
            known,
            is_interrupted: interrupt::flag()?,
        };
        let mut folder = resumed.map_or_else(|| Folder::claim(self.out.as_deref()), Ok)?;
        let (jobs, path) = (counted(campaign.jobs, "job"), folder.path().to_owned());
        let earlier =
            stored.map(|it| format!(", going on after {}", counted(it.cases_done, "case"))).unwrap_or_default();
        say(&format!("seed {seed}, {jobs}, writing to {}{earlier}", path.display()));
        let started = Instant::now();
        let summary = run_with_progress(&campaign, &mut folder)?;
        summary::show(&summary, &path, Some(started.elapsed()), self.json)?;
        if !summary.unfinished.is_empty() {
            warn("the campaign was interrupted; the same command with --resume goes on with it");
        }
        Ok(summary.class())
    }
}

/// Shows a bar on a terminal, and anywhere a line for each new finding.
fn run_with_progress(campaign: &Campaign, folder: &mut Folder) -> Result<Summary, Error> {
    let style = ProgressStyle::with_template("{bar:24} {elapsed:>3}  {wide_msg}")?;
    let bar = ProgressBar::new(1000).with_style(style);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(250));
    }
    let (announced, path) = (Mutex::new(BTreeSet::new()), folder.path().to_owned());
    let summary = campaign.run(folder, &|summary, share| {
        bar.set_position((1000.0 * share) as u64);
        let (counts, findings) = (&summary.counts, counted(summary.findings().count(), "finding"));
        let changed = summary::percent(counts.changed, counts.cases);
        bar.set_message(format!("{}, {changed} changed, {findings}", counted(counts.cases, "case")));
        for (group, file) in summary.findings().filter_map(|group| Some((group, group.file()?))) {
            if announced.lock().is_ok_and(|mut announced| announced.insert(file.clone())) {
                let verdict = paint(Class::Finding, group.finding.failure.verdict);
                bar.suspend(|| say(&format!("found {verdict}: {}", path.join(file).display())));
            }
        }
    });
    bar.finish_and_clear();
    Ok(summary?)
}
