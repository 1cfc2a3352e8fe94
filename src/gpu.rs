use std::path::{Path, PathBuf};

use loopcheck_ir::dialect::gpu::Launch;
use loopcheck_ir::{OpKind, SymbolTable};
use loopcheck_oracle::{Backend, Class};

use crate::source::Source;
use crate::terminal::{Error, emit, emit_line, warn};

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
    pub fn execute(self) -> Result<Class, Error> {
        match self.command {
            Command::Adapters => adapters(),
            Command::Wgsl { file } => wgsl(&file),
        }
    }
}

fn adapters() -> Result<Class, Error> {
    let adapters = Backend::gpu_adapters()?;
    for (number, adapter) in adapters.iter().enumerate() {
        let lacks =
            if adapter.lacks.is_empty() { String::new() } else { format!(" (no {})", adapter.lacks.join(", ")) };
        emit_line(&format!("{} {number}: {}{lacks}", if adapter.is_chosen { '*' } else { ' ' }, adapter.description))?;
    }
    if !adapters.iter().any(|adapter| adapter.is_chosen) {
        warn("LOOPCHECK_GPU_ADAPTER matches none of these");
    }
    Ok(Class::Clean)
}

fn wgsl(file: &Path) -> Result<Class, Error> {
    let source = Source::read(file)?;
    let (module, symbols) = (&source.module, SymbolTable::new(&source.module));
    let launches = module.find_all(module.root(), |op| Launch::of(module, op).is_some());
    let mut class = Class::Clean;
    if launches.is_empty() {
        warn(&format!("{} has no gpu.launch or gpu.launch_func", source.name));
        class = Class::Inconclusive;
    }
    for launch in launches {
        let line = module.location(launch).line;
        let kernel = match module.kind(launch) {
            OpKind::GpuLaunch => Some(launch),
            _ => symbols.resolve_attr(launch, "kernel").filter(|&kernel| module.kind(kernel) == OpKind::GpuFunc),
        };
        let Some(kernel) = kernel else {
            warn(&format!("the launch on line {line} names no gpu.func"));
            class = Class::Inconclusive;
            continue;
        };
        let block = Launch(launch).block_size(module).map(|size| u32::try_from(module.constant_int(size)?).ok());
        let remark = if block.contains(&None) { " Block sizes that are not constant are shown as 1." } else { "" };
        match Backend::gpu_shader(module, kernel, block.map(|size| size.unwrap_or(1))) {
            Ok(shader) => emit(&format!("// The launch on line {line}.{remark}\n{shader}\n"))?,
            Err(diagnostic) => {
                source.show(&diagnostic);
                class = Class::Inconclusive;
            }
        }
    }
    Ok(class)
}
