//! Lists GPU adapters, and translates the kernels of a module to WGSL.

pub use loopcheck_gpu_check::serve_if_worker;
use loopcheck_gpu_check::{Adapter, CannotTell, Config, Unavailable, to_wgsl};
use loopcheck_ir::dialect::gpu::Launch;
use loopcheck_ir::{Location, Module, OpKind, SymbolTable};
use loopcheck_oracle::{Backend, MissingBackend};

use crate::Error;

/// Every adapter, and the position of the one that the environment selects, if it selects any.
pub fn adapters() -> Result<(Vec<Adapter>, Option<usize>), Error> {
    let list = || {
        let config = Config::from_env()?;
        let found = loopcheck_gpu_check::adapters(&config)?;
        // A choice that matches nothing is no error here, since the user needs to see what there is to choose from.
        let chosen = config.choose(&found).ok();
        if found.is_empty() { Err(Unavailable::NoAdapter) } else { Ok((found, chosen)) }
    };
    list().map_err(|reason| MissingBackend { backend: Backend::Gpu, reason }.into())
}

/// The shader of one `gpu.launch` or `gpu.launch_func`.
pub struct Shader {
    pub launch: Location,
    /// Whether 1 was put in the place of a block size that is not a constant.
    pub assumes_block_size: bool,
    /// `None` if the launch names no `gpu.func`.
    pub wgsl: Option<Result<String, CannotTell>>,
}

/// Translates each launch in `module`. This needs no adapter.
pub fn shaders(module: &Module) -> Vec<Shader> {
    let symbols = SymbolTable::new(module);
    let shader = |launch| {
        let kernel = match module.kind(launch) {
            OpKind::GpuLaunch => Some(launch),
            _ => symbols.resolve_attr(launch, "kernel").filter(|&kernel| module.kind(kernel) == OpKind::GpuFunc),
        };
        let block = Launch(launch).block_size(module).map(|size| u32::try_from(module.constant_int(size)?).ok());
        Shader {
            launch: module.location(launch),
            assumes_block_size: block.contains(&None),
            wgsl: kernel.map(|kernel| to_wgsl(module, kernel, block.map(|size| size.unwrap_or(1)))),
        }
    };
    module.find_all(module.root(), |op| Launch::of(module, op).is_some()).into_iter().map(shader).collect()
}
