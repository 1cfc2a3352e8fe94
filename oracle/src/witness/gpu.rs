//! The witness that runs launches through wgpu, and the host code around them in the interpreter.

use std::time::{Duration, Instant};

pub(super) use loopcheck_gpu_check::serve_if_worker;
use loopcheck_gpu_check::{Buffer, CannotTell, Config, Gpu, Input, Launch, adapters, to_wgsl};
use loopcheck_interp::{Argument, Device, DeviceInput, DeviceLaunch, Execution, Options, Program};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Diagnostic, Module, OpId};

use super::{GpuAdapter, Witness};

pub(super) fn open() -> Result<Box<dyn Witness>, String> {
    let gpu = Config::from_env().and_then(Gpu::open).map_err(|error| error.to_string())?;
    Ok(Box::new(gpu))
}

pub(super) fn list() -> Result<Vec<GpuAdapter>, String> {
    let config = Config::from_env().map_err(|error| error.to_string())?;
    let found = adapters(&config).map_err(|error| error.to_string())?;
    // A choice that matches nothing must not hide what there is to choose from.
    let chosen = match config.choose(&found) {
        Err(error) if found.is_empty() => return Err(error.to_string()),
        chosen => chosen.ok(),
    };
    let listed = found.iter().enumerate().map(|(position, adapter)| {
        let features = [("i64", adapter.has_i64), ("f64", adapter.has_f64), ("i64 atomics", adapter.has_i64_atomics)];
        let lacks = features.into_iter().filter_map(|(name, has)| (!has).then_some(name)).collect();
        GpuAdapter { description: adapter.to_string(), lacks, is_chosen: chosen == Some(position) }
    });
    Ok(listed.collect())
}

pub(super) fn shader(module: &Module, kernel: OpId, block: [u32; 3]) -> Result<String, Diagnostic> {
    to_wgsl(module, kernel, block).map_err(|error| match error {
        CannotTell::Untranslatable { location, .. } => Diagnostic::error(location, error.to_string()),
        _ => Diagnostic::error(module.location(kernel), error.to_string()),
    })
}

impl Witness for Gpu {
    fn run(&self, program: &Program, entry: Func, input: &[Argument], options: &Options) -> Result<Execution, String> {
        Ok(program.run_on_device(entry, input, options, &mut Offload { gpu: self, spent: Duration::ZERO }))
    }

    fn device(&self) -> Option<String> {
        Some(self.adapter().to_string())
    }
}

struct Offload<'a> {
    gpu: &'a Gpu,
    /// A loop on the host may launch far more often than fuel would make one expect.
    spent: Duration,
}

impl Device for Offload<'_> {
    fn launch(&mut self, launch: &mut DeviceLaunch<'_>) -> Result<(), String> {
        if self.spent > self.gpu.timeout() {
            return Err(format!("the launches of one run took more than {:?}", self.gpu.timeout()));
        }
        let DeviceLaunch { module, kernel, grid, block, ref inputs, ref mut buffers } = *launch;
        let inputs = inputs.iter().map(|(value, input)| match *input {
            DeviceInput::Scalar(bits) => (*value, Input::Scalar(bits)),
            DeviceInput::MemRef { buffer, offset, ref sizes, ref strides } => {
                (*value, Input::MemRef { buffer, offset, sizes, strides })
            }
        });
        let buffers = buffers.iter_mut().map(|it| Buffer { element: it.element, cells: &mut it.cells }).collect();
        let mut launch = Launch { module, kernel, grid, block, inputs: inputs.collect(), buffers };
        let start = Instant::now();
        self.gpu.run(&mut launch).map_err(|error| error.to_string())?;
        self.spent += start.elapsed();
        Ok(())
    }
}
