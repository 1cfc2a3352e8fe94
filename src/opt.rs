use std::path::{Path, PathBuf};

use loopcheck_engine::write_atomically;
use loopcheck_ir::{PrintOptions, print};
use loopcheck_oracle::{Class, transform_in_process};
use loopcheck_transforms::Pipeline;

use crate::source::Source;
use crate::terminal::{Error, emit, paint, say};

/// Later remarks take one line each, since quoting the source reads all of it.
const QUOTING_REMARKS: usize = 20;

/// Parse and verify a file, apply built-in passes, and print it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  loopcheck opt gemm.mlir --passes 'affine-loop-tile{tile-size=4}'")]
pub struct Opt {
    /// An MLIR file, or - for standard input
    file: PathBuf,
    /// Built-in passes, as in 'affine-loop-tile{tile-size=4},affine-parallelize'
    #[arg(long, value_name = "PIPELINE")]
    passes: Option<Pipeline>,
    /// Print every op in generic form
    #[arg(long)]
    generic: bool,
    /// Write here, and not to standard output
    #[arg(short, long = "output", value_name = "OUT")]
    out: Option<PathBuf>,
}

impl Opt {
    pub fn execute(self) -> Result<Class, Error> {
        let mut source = Source::read(&self.file)?;
        if let Some(pipeline) = &self.passes {
            let mut remarks = Vec::new();
            let target = transform_in_process(&source.module, |module| remarks = pipeline.run(module).remarks);
            for (number, remark) in remarks.iter().enumerate() {
                match remark.diagnostic() {
                    remark if number < QUOTING_REMARKS => source.show(&remark),
                    remark => say(&format!("remark: {}:{remark}", source.name)),
                }
            }
            match target {
                Ok(target) => source.module = target,
                Err(symptom) => {
                    say(&format!("{}: {}", paint(Class::Finding, symptom.verdict), symptom.detail));
                    return Ok(Class::Finding);
                }
            }
        }
        let text = print(&source.module, &PrintOptions { generic: self.generic, ..PrintOptions::default() });
        match self.out.filter(|path| path != Path::new("-")) {
            Some(path) => write_atomically(&path, &text).map_err(|error| Error::unwritable(&path, error))?,
            None => emit(&text)?,
        }
        Ok(Class::Clean)
    }
}
