//! `loopcheck opt`.

use std::path::PathBuf;

use loopcheck_api::ir::{PrintOptions, print};
use loopcheck_api::oracle::{Class, transform_in_process};
use loopcheck_api::transforms::Pipeline;
use loopcheck_api::{Error, Options};
use loopcheck_report::passes::{show_failure, show_remarks};

use crate::exit::Exit;
use crate::options::{self, Output, pipeline};

/// Parse and verify a file, apply built-in passes, and print it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  loopcheck opt gemm.mlir --passes 'affine-loop-tile{tile-size=4}'")]
pub struct Opt {
    /// An MLIR file, or - for standard input
    file: PathBuf,
    /// Built-in passes, as in 'affine-loop-tile{tile-size=4},affine-parallelize'
    #[arg(long, value_name = "PIPELINE", value_parser = pipeline)]
    passes: Option<Pipeline>,
    /// Print every op in generic form
    #[arg(long)]
    generic: bool,
    /// Write here, and not to standard output
    #[arg(short, long = "output", value_name = "OUT")]
    out: Option<PathBuf>,
}

impl Opt {
    pub fn execute(self) -> Result<Exit, Error> {
        let mut source = options::read(&options::context(Options::default())?, &self.file)?;
        if let Some(pipeline) = &self.passes {
            let mut remarks = Vec::new();
            let target = transform_in_process(&source.module, |module| remarks = pipeline.run(module).remarks);
            show_remarks(&remarks, &source.text);
            match target {
                Ok(target) => source.module = target,
                Err(failure) => {
                    show_failure(&failure);
                    return Ok(Class::Finding.into());
                }
            }
        }
        Output::new(self.out)
            .write(&print(&source.module, &PrintOptions { generic: self.generic, ..PrintOptions::default() }))?;
        Ok(Class::Clean.into())
    }
}
