//! `loopcheck reduce`.

use std::path::PathBuf;
use std::time::Duration;

use loopcheck_api::campaign::{Predicate, ReduceError};
use loopcheck_api::oracle::Class;
use loopcheck_api::{Error, Options, Usage};
use loopcheck_report::reduce::Progress;
use loopcheck_report::show_error;

use crate::exit::Exit;
use crate::interrupt;
use crate::options::{self, LimitOptions, OracleOptions, Output, SubjectOptions, duration};
use crate::proof::ProofFlags;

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
    proof: ProofFlags,
    #[command(flatten)]
    subject: SubjectOptions,
}

impl Reduce {
    pub fn execute(self) -> Result<Exit, Error> {
        let options = Options { tool_limits: self.subject.tool_limits(), ..self.limits.options() };
        let mut context = options::context(self.oracle.added_to(options))?;
        if let Some(request) = self.proof.request() {
            context = context.proving(&request)?;
        }
        let source = options::read(&context, &self.file)?;
        let predicate = match &self.test {
            Some(script) => Predicate::Script(context.script(script, self.test_timeout)),
            None => Predicate::Subject(self.subject.start(&context)?.ok_or(Usage::NoPredicate)?),
        };
        let mut reduction = match context.reduce(&source, self.entry.as_deref(), predicate) {
            Err(nothing @ Error::Reduce(ReduceError::NoFailure(_) | ReduceError::ScriptRefuses)) => {
                show_error(&nothing);
                return Ok(Class::Inconclusive.into());
            }
            started => started?,
        };
        interrupt::finish_on_signal(&context)?;
        let (output, progress, mut draft) = (Output::new(self.output), Progress::new(reduction.size()), String::new());
        loop {
            let best = reduction.draft();
            if matches!(output, Output::File(_)) && best != draft {
                output.write(&best)?;
            }
            draft = best;
            progress.update(reduction.size());
            // The signal may have killed the tool too, so the round in which it came does not count.
            if !reduction.step()? || context.is_interrupted() {
                break;
            }
        }
        let finding = if context.is_interrupted() { None } else { reduction.finding()? };
        if context.is_interrupted() {
            progress.interrupted();
            return output.write(&draft).map(|()| Class::Inconclusive.into());
        }
        progress.finished(finding.as_ref(), reduction.size());
        output.write(finding.as_ref().map_or(&draft, |finding| &finding.text))?;
        Ok(Class::Clean.into())
    }
}
