//! `loopcheck run`.

use std::path::PathBuf;

use loopcheck_api::oracle::Backend;
use loopcheck_api::{Error, Options};

use crate::exit::Exit;
use crate::options::{self, InputFlags, LimitOptions, backend};

/// Run a program, and report undefined behaviour and races
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  mlir-opt program.mlir --affine-parallelize | loopcheck run -\n  \
    loopcheck run gemm.mlir --entry gemm --arg %n=4 --arg %A=a.npy")]
pub struct Run {
    /// An MLIR file, or - for standard input
    file: PathBuf,
    /// The function to run. With arguments, its buffers and array results are printed at the end
    #[arg(long, value_name = "FUNCTION", default_value = "main")]
    entry: String,
    /// interp, parallel or gpu. The last two run a program only after interp found it defined
    #[arg(long, default_value = "interp", value_parser = backend)]
    backend: Backend,
    #[command(flatten)]
    inputs: InputFlags,
    #[command(flatten)]
    limits: LimitOptions,
}

impl Run {
    pub fn execute(self) -> Result<Exit, Error> {
        let context = options::context(Options { inputs: self.inputs.options(false), ..self.limits.options() })?;
        let source = options::read(&context, &self.file)?;
        let run = context.run(&source, &self.entry, self.backend)?;
        loopcheck_report::run::show(&run, &source.text)?;
        Ok(run.class().into())
    }
}
