//! `loopcheck run`.

use std::path::PathBuf;

use loopcheck_api::oracle::Backend;
use loopcheck_api::{Context, Error, Options};
use loopcheck_report::run::{Saver, show, show_json};

use crate::exit::Exit;
use crate::options::{self, InputFlags, LimitOptions, backend};

/// Run a program, and report undefined behaviour and races
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  mlir-opt program.mlir --affine-parallelize | loopcheck run -\n  \
    loopcheck run gemm.mlir --entry gemm --arg %n=4 --arg %A=a.npy --save results")]
pub struct Run {
    /// An MLIR file, or - for standard input
    pub file: PathBuf,
    /// The function to run. With arguments, its buffers and array results are printed at the end
    #[arg(long, value_name = "FUNCTION", default_value = "main")]
    pub entry: String,
    /// interp, parallel or gpu. The last two run a program only after interp found it defined
    #[arg(long, default_value = "interp", value_parser = backend)]
    pub backend: Backend,
    /// Print the run as one JSON object
    #[arg(long)]
    json: bool,
    /// Also write each result and each memref argument to this folder, as a .npy file
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    #[command(flatten)]
    inputs: InputFlags,
    #[command(flatten)]
    limits: LimitOptions,
}

impl Run {
    pub fn context(&self) -> Result<Context, Error> {
        options::context(Options { inputs: self.inputs.options(false), ..self.limits.options() })
    }

    pub fn execute(self) -> Result<Exit, Error> {
        let context = self.context()?;
        let source = options::read(&context, &self.file)?;
        let saver = self.save.as_deref().map(Saver::new).transpose()?;
        let run = context.run(&source, &self.entry, self.backend)?;
        let show = if self.json { show_json } else { show };
        show(&run, &source.text)?;
        saver.map_or(Ok(()), |saver| saver.save(&run))?;
        Ok(run.class().into())
    }
}
