mod json;
mod junit;
mod listing;

use std::num::NonZero;
use std::path::{Path, PathBuf};

use loopcheck_ir::Severity;
use loopcheck_oracle::suite::{Entry, Plan, Suite};
use loopcheck_oracle::{Class, Oracle, Subject};

use self::junit::Junit;
use self::listing::Listing;
use crate::options::{InputFlags, LimitOptions, OracleOptions, SubjectOptions, jobs};
use crate::source::Source;
use crate::terminal::Error;

/// Check that passes keep the meaning of your files
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("what").required(true).args(["passes", "tool", "against"]),
    // A function runs many times here, and a whole folder waits for it.
    mut_arg("fuel", |fuel| fuel.default_value("500000000")),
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
    /// How many files to check at once [default: one for each core]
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
    /// Flags with which the tool lowers both sides before they run, as in --lower='--my-dialect-to-scf'
    #[arg(long, value_name = "FLAGS", requires = "tool", conflicts_with_all = ["passes", "against"], allow_hyphen_values = true)]
    lower: Option<String>,
    /// Compare FILE with this file, which has been transformed already
    #[arg(long, value_name = "TARGET")]
    against: Option<PathBuf>,
}

impl Check {
    fn suite(&self) -> Result<Suite, Error> {
        let oracle = self.oracle.oracle(self.limits.limits())?;
        let oracle =
            Oracle { unordered_events: self.unordered_events, inputs: self.inputs.options(self.alias), ..oracle };
        let subject = self.subject.start_as_given()?;
        let lowering = match (&self.lower, &subject) {
            (Some(flags), Some(Subject::Tool(tool))) => {
                let flags =
                    shlex::split(flags).ok_or(Error::Message("--lower has a quote that is not closed".into()))?;
                Some(tool.with_flags(flags).nested()?)
            }
            _ => None,
        };
        let max_file_bytes = self.limits.max_file_bytes();
        let plan = match (subject, &self.against, &self.files[..]) {
            (Some(Subject::Tool(tool)), ..) if self.run_lines => Plan::RunLines(tool),
            (Some(Subject::Tool(tool)), ..) if !tool.has_flags() => {
                return Err(Error::Message(
                    "give the tool its flags, or take them from the files with --run-lines".into(),
                ));
            }
            (Some(subject), ..) => Plan::Subject(subject),
            (None, Some(target), [file]) if !file.is_dir() && (target != file || file != Path::new("-")) => {
                Plan::Against(Source::read_within(target, max_file_bytes)?.module.into())
            }
            _ => return Err(Error::Message("--against compares one file with one other".into())),
        };
        Ok(Suite { oracle, plan, entry: self.entry.clone(), lowering, max_file_bytes })
    }

    pub fn execute(self) -> Result<Class, Error> {
        crate::interrupt::end_tools()?;
        let suite = self.suite()?;
        let mut listing = Listing::new(self.json);
        let mut junit = self.junit.as_deref().map(|path| Junit::new(path, self.allow_inconclusive)).transpose()?;
        let (mut has_error, mut classes, mut shown) = (false, Vec::new(), Ok(()));
        suite.run(&self.files, jobs(self.jobs), |file, entries| {
            shown = entries.iter().try_for_each(|entry| {
                let class = match entry {
                    Entry::Function(report) => Some(suite.oracle.class(report.judgement.symptom.verdict)),
                    _ => None,
                };
                classes.extend(class);
                has_error |= is_error(entry);
                junit.iter_mut().for_each(|junit| junit.add(file, entry, class));
                listing.show(file, entry, class)
            });
            shown.is_ok()
        })?;
        shown?;
        listing.finish()?;
        junit.map_or(Ok(()), Junit::write)?;
        if self.allow_inconclusive {
            classes.retain(|&class| class != Class::Inconclusive);
        }
        // With nothing judged, there is nothing to be content with.
        if has_error { Err(Error::Reported) } else { Ok(classes.into_iter().max().unwrap_or(Class::Inconclusive)) }
    }
}

fn is_error(entry: &Entry) -> bool {
    match entry {
        Entry::Diagnostic(_, diagnostic) => diagnostic.severity == Severity::Error,
        _ => matches!(entry, Entry::Error(_)),
    }
}
