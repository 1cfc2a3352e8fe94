//! `loopcheck gpu`.

use std::path::PathBuf;

use loopcheck_api::oracle::Class;
use loopcheck_api::{Error, Options, gpu};
use loopcheck_report::gpu::{show_adapters, show_shaders};

use crate::exit::Exit;
use crate::options;

/// List GPU adapters, or show the WGSL that kernels run as
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  loopcheck gpu adapters\n  loopcheck gpu wgsl kernels.mlir")]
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
