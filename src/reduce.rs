use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Duration;

use indicatif::ProgressBar;
use loopcheck_engine::{Predicate, ReduceError, Reduction, write_atomically};
use loopcheck_oracle::{Class, SourceFile};

use crate::interrupt;
use crate::options::{LimitOptions, OracleOptions, SubjectOptions, duration};
use crate::source::Source;
use crate::terminal::{Error, counted, emit, paint, say, warn};

/// Shrink a failing program, and its passes, to the least that still fails
#[derive(clap::Args)]
#[command(
    after_help = "Exit codes: 0 a reduced program was written, 2 bad usage or input, 3 there is no failure to reduce \
                        or the reduction was interrupted.\n\n\
                        Examples:\n  loopcheck reduce big.mlir -o small.mlir -- mlir-opt --affine-loop-fusion\n  \
                        loopcheck reduce big.mlir --test ./still-fails.sh"
)]
pub struct Reduce {
    /// An MLIR file, or - for standard input
    file: PathBuf,
    /// The function that fails [default: @main, or else any]
    #[arg(long, value_name = "F")]
    entry: Option<String>,
    /// Where the result goes; it always holds the best so far [default: standard output]
    #[arg(short, long = "output", value_name = "OUT")]
    output: Option<PathBuf>,
    /// A program that gets the name of a file, and exits with 0 if that still fails
    #[arg(long, value_name = "SCRIPT", conflicts_with_all = ["passes", "tool"])]
    test: Option<PathBuf>,
    /// How long the script may take for one file
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = duration, requires = "test")]
    test_timeout: Duration,
    #[command(flatten)]
    oracle: OracleOptions,
    #[command(flatten)]
    limits: LimitOptions,
    #[command(flatten)]
    subject: SubjectOptions,
}

fn store(path: &Path, text: &str) -> Result<(), Error> {
    write_atomically(path, text).map_err(|error| Error::unwritable(path, error))
}

impl Reduce {
    pub fn execute(self) -> Result<Class, Error> {
        let oracle = self.oracle.oracle(self.limits.limits())?;
        let source = Source::read_within(&self.file, self.limits.max_file_bytes())?;
        // A bare name would be looked for on the search path only.
        let script = self.test.map(|script| if script.is_file() { Path::new(".").join(script) } else { script });
        let predicate = match (self.subject.start()?, &script) {
            (_, Some(script)) => Predicate::Script(script, self.test_timeout),
            (Some(subject), _) => Predicate::Subject(subject),
            _ => {
                return Err(Error::Message("say what fails: --passes PIPELINE, --test SCRIPT or -- TOOL FLAGS".into()));
            }
        };
        let file = SourceFile { module: &source.module, text: &source.text };
        let mut reduction = match Reduction::new(&oracle, file, self.entry.as_deref(), predicate) {
            Err(nothing @ (ReduceError::NoFailure(_) | ReduceError::ScriptRefuses)) => {
                Error::from(nothing).report();
                return Ok(Class::Inconclusive);
            }
            started => started?,
        };
        let (output, is_interrupted) = (self.output.filter(|path| path != Path::new("-")), interrupt::flag()?);
        let (before, mut stored, spinner) = (reduction.size(), String::new(), ProgressBar::new_spinner());
        let mut draft = reduction.draft();
        loop {
            if let Some(path) = output.as_ref().filter(|_| draft != stored) {
                store(path, &draft)?;
                stored.clone_from(&draft);
            }
            spinner.set_message(format!("{} of {before} left", counted(reduction.size(), "op")));
            // The signal may have killed the tool too, so the round in which it came does not count.
            if !reduction.step()? || is_interrupted.load(Ordering::Relaxed) {
                break;
            }
            draft = reduction.draft();
        }
        let size = reduction.size();
        let finding = if is_interrupted.load(Ordering::Relaxed) { None } else { reduction.finish()? };
        spinner.finish_and_clear();
        if is_interrupted.load(Ordering::Relaxed) {
            warn("interrupted; the result is the best so far");
            return output.map_or_else(|| emit(&draft), |_| Ok(())).map(|()| Class::Inconclusive);
        }
        let text = finding.as_ref().map_or(&draft, |finding| &finding.text);
        output.as_ref().map_or_else(|| emit(text), |path| store(path, text))?;
        let after = counted(finding.as_ref().map_or(size, |finding| finding.ops), "op");
        let failure = finding
            .as_ref()
            .map(|it| format!("{} under {}: ", paint(Class::Finding, it.failure.verdict), it.failure.pass));
        say(&format!("{}reduced from {before} to {after}", failure.unwrap_or_default()));
        if finding.is_some_and(|finding| !finding.is_confirmed) {
            warn("the result did not fail again as a file of its own; the failure may come and go");
        }
        Ok(Class::Clean)
    }
}
