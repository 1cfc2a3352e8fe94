//! `loopcheck gpu`.

use std::path::PathBuf;

use loopcheck_api::oracle::Class;
use loopcheck_api::{Error, Options, gpu};
use loopcheck_report::gpu::{show_adapters, show_shaders};
use loopcheck_report::selftest;
use loopcheck_report::terminal::emit;

use crate::exit::Exit;
use crate::options;

/// List or test GPU adapters, or show the WGSL that kernels run as
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  loopcheck gpu adapters\n  loopcheck gpu selftest\n  loopcheck gpu wgsl kernels.mlir"
)]
pub struct Gpu {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the adapters, with a * at the one in use
    #[command(
        after_help = "LOOPCHECK_GPU_ADAPTER chooses one for every command, by its number or a part of its line.\n\n\
        Example:\n  LOOPCHECK_GPU_ADAPTER=llvmpipe loopcheck gpu adapters"
    )]
    Adapters,
    /// Run a fixed set of kernels on the adapter, and compare each with the interpreter
    #[command(
        after_help = "Examples:\n  loopcheck gpu selftest > selftest.txt\n  loopcheck gpu selftest --only .f32\n  \
        loopcheck gpu selftest --print arith.divsi.i32 | loopcheck gpu wgsl -"
    )]
    Selftest {
        /// Run only the kernels whose names contain this text
        #[arg(long, value_name = "TEXT")]
        only: Option<String>,
        /// Print the program of this kernel, and run nothing
        #[arg(long, value_name = "NAME", conflicts_with = "only")]
        print: Option<String>,
    },
    /// Print the WGSL of each launch in a file
    #[command(after_help = "Example:\n  loopcheck opt nest.mlir --passes gpu-pipeline | loopcheck gpu wgsl -")]
    Wgsl {
        /// An MLIR file, or - for standard input
        file: PathBuf,
    },
}

impl Gpu {
    pub fn execute(self) -> Result<Exit, Error> {
        match self.command {
            Command::Adapters => {
                let (adapters, chosen) = gpu::adapters()?;
                show_adapters(&adapters, chosen).map(|()| Class::Clean.into())
            }
            Command::Selftest { print: Some(name), .. } => {
                emit(&options::context(Options::default())?.selftest_program(&name)?).map(|()| Class::Clean.into())
            }
            Command::Selftest { only, .. } => {
                let context = options::context(Options::default())?;
                let ready = context.selftest(only.as_deref())?;
                selftest::show_setup(&ready, only.as_deref())?;
                let results = ready.run();
                selftest::show_results(&results).map(|()| results.class().into())
            }
            Command::Wgsl { file } => {
                let source = options::read(&options::context(Options::default())?, &file)?;
                let shaders = gpu::shaders(&source.module);
                show_shaders(&shaders, &source.text)?;
                let has_all = !shaders.is_empty() && shaders.iter().all(|shader| matches!(shader.wgsl, Some(Ok(_))));
                Ok(if has_all { Class::Clean } else { Class::Inconclusive }.into())
            }
        }
    }
}
