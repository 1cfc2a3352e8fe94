use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use loopcheck_engine::{Campaign, Cases, Folder, Group, Limit, Summary};
use loopcheck_interp::Options;
use loopcheck_oracle::{Backend, Class, Subject};

use crate::options::{OracleOptions, SubjectOptions, duration};
use crate::terminal::{Error, counted, emit, emit_line, paint, say, warn};

const DEFAULT_TIME: Duration = Duration::from_secs(30);

/// Test passes on random programs
#[derive(clap::Args)]
#[command(after_help = "With neither --passes nor a tool, each case draws a pipeline of built-in passes.\n\n\
                        Examples:\n  loopcheck fuzz\n  \
                        loopcheck fuzz --cases 2000 -- mlir-opt --affine-loop-tile=tile-size=2")]
pub struct Fuzz {
    /// The seed that the cases are drawn from [default: a random one, which is printed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop after this many cases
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
    /// Write findings as they were generated. This release reduces none in any case
    #[arg(long)]
    no_reduce: bool,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    oracle: OracleOptions,
    #[command(flatten)]
    subject: SubjectOptions,
}

impl Fuzz {
    pub fn execute(self) -> Result<Class, Error> {
        let subject = self.subject.start()?;
        if matches!(&subject, Some(Subject::Tool(tool)) if !tool.has_flags()) {
            return Err(Error::Message("name the passes to test after the tool, as in `--affine-loop-tile`".into()));
        }
        let seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000_000);
        let campaign = Campaign {
            cases: Cases::new(seed, subject),
            oracle: self.oracle.oracle(Options::default())?,
            limit: self.cases.map_or(Limit::Time(self.time.unwrap_or(DEFAULT_TIME)), Limit::Cases),
            jobs: self.jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get),
            folder: Folder::claim(self.out.as_deref())?,
        };
        say(&format!(
            "seed {seed}, {}, writing to {}",
            counted(campaign.jobs, "job"),
            campaign.folder.path().display()
        ));
        let started = Instant::now();
        let summary = run_with_progress(&campaign)?;
        if self.json {
            emit(&format!("{}\n", campaign.to_json(&summary)))?;
        } else {
            emit_line(&report(&campaign, &summary, started.elapsed()).join("\n"))?;
        }
        if summary.judged == 0 && summary.failures == 0 {
            warn("no case was both changed and judged, so nothing was tested");
        }
        Ok(summary.class())
    }
}

fn percent(part: u64, summary: &Summary) -> String {
    format!("{:.1}%", 100.0 * part as f64 / summary.cases.max(1) as f64)
}

/// Shows a bar on a terminal, and anywhere a line for each new finding.
fn run_with_progress(campaign: &Campaign) -> Result<Summary, Error> {
    let style = ProgressStyle::with_template("{bar:24} {elapsed:>3}  {wide_msg}")?;
    let bar = ProgressBar::new(1000).with_style(style);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(250));
    }
    let announced = Mutex::new(BTreeSet::new());
    let summary = campaign.run(&|summary| {
        let seconds = bar.elapsed().as_secs_f64();
        bar.set_position(match campaign.limit {
            Limit::Cases(cases) => (1000.0 * summary.cases as f64 / cases as f64) as u64,
            Limit::Time(time) => (1000.0 * seconds / time.as_secs_f64()) as u64,
        });
        let (cases, findings) = (counted(summary.cases, "case"), counted(summary.findings().count(), "finding"));
        let (rate, changed) = (summary.cases as f64 / seconds, percent(summary.changed, summary));
        bar.set_message(format!("{cases}, {rate:.0} a second, {changed} changed, {findings}"));
        for Group { symptom, files, .. } in summary.findings() {
            if announced.lock().is_ok_and(|mut announced| announced.insert(files[0].clone())) {
                let path = campaign.folder.path().join(&files[0]);
                bar.suspend(|| say(&format!("found {}: {}", paint(Class::Finding, symptom.verdict), path.display())));
            }
        }
    });
    bar.finish_and_clear();
    Ok(summary?)
}

fn report(campaign: &Campaign, summary: &Summary, time: Duration) -> Vec<String> {
    let Summary { cases, changed, inconclusive, failures, .. } = *summary;
    let runs = Backend::ALL.map(|backend| format!("{backend} {}", summary.runs_on(backend)));
    let mut lines = vec![
        format!(
            "{} in {:.1} s: {changed} changed ({}), {inconclusive} inconclusive, {failures} failed",
            counted(cases, "case"),
            time.as_secs_f64(),
            percent(changed, summary)
        ),
        format!("on average {:.0} ops, {:.0} executed a run", summary.mean_ops(), summary.mean_ops_executed()),
        format!("cases per backend: {}", runs.join(", ")),
    ];
    let left_out = paint(Class::Inconclusive, "left out");
    for ((backend, reason), &cases) in &summary.left_out {
        lines.push(format!("{left_out}: {} on the {backend} backend: {reason}", counted(cases, "case")));
    }
    for ((verdict, reason), &cases) in &summary.reasons {
        lines.push(format!("{}: {}: {reason}", paint(Class::Inconclusive, verdict), counted(cases, "case")));
    }
    for Group { passes, symptom, cases, files, unconfirmed, .. } in &summary.groups {
        let (class, files, caveat) = match files.is_empty() {
            true => (Class::Inconclusive, unconfirmed.as_slice(), ", but not again when run alone"),
            false => (Class::Finding, &files[..], ""),
        };
        lines.push(format!(
            "\n{} under {passes}, in {}{caveat}",
            paint(class, symptom.verdict),
            counted(*cases, "case")
        ));
        lines.push(format!("    {}", symptom.detail));
        lines.extend(files.iter().map(|file| format!("    {}", campaign.folder.path().join(file).display())));
    }
    if summary.class() == Class::Clean {
        lines.push(paint(Class::Clean, "no findings"));
    }
    lines
}
