//! Runs launches through wgpu, and the host code around them in the interpreter.

use std::time::{Duration, Instant};

use loopcheck_gpu_check::{Buffer, Gpu, Input, Launch};
use loopcheck_interp::{Argument, Device, DeviceFailed, DeviceInput, DeviceLaunch, Execution, Options, Program};
use loopcheck_ir::dialect::func::Func;

use super::{BackendError, Executor};

impl Executor for Gpu {
    fn run(
        &self,
        program: &Program,
        entry: Func,
        input: &[Argument],
        options: &Options,
    ) -> Result<Execution, BackendError> {
        let mut device = GpuDevice { gpu: self, spent: Duration::ZERO, error: None };
        let execution = program.run_on_device(entry, input, options, &mut device);
        device.error.map_or(Ok(execution), Err)
    }

    fn device(&self) -> Option<String> {
        Some(self.adapter().to_string())
    }
}

struct GpuDevice<'a> {
    gpu: &'a Gpu,
    /// The time that this run's launches have taken. Fuel does not limit it, since a launch counts as one op.
    spent: Duration,
    error: Option<BackendError>,
}

impl Device for GpuDevice<'_> {
    fn launch(&mut self, launch: &mut DeviceLaunch<'_>) -> Result<(), DeviceFailed> {
        self.error = self.try_launch(launch).err();
        if self.error.is_some() { Err(DeviceFailed) } else { Ok(()) }
    }
}

impl GpuDevice<'_> {
    fn try_launch(&mut self, launch: &mut DeviceLaunch<'_>) -> Result<(), BackendError> {
        if self.spent > self.gpu.timeout() {
            return Err(BackendError::TooManyLaunches(self.gpu.timeout()));
        }
        let DeviceLaunch { module, kernel, grid, block, ref inputs, ref mut buffers, .. } = *launch;
        let inputs = inputs.iter().map(|(value, input)| match *input {
            DeviceInput::Scalar(bits) => (*value, Input::Scalar(bits)),
            DeviceInput::Vector(ref lanes) => (*value, Input::Vector(lanes)),
            DeviceInput::MemRef { buffer, offset, ref sizes, ref strides } => {
                (*value, Input::MemRef { buffer, offset, sizes, strides })
            }
        });
        let buffers = buffers.iter_mut().map(|it| Buffer { element: it.element, cells: &mut it.cells }).collect();
        let mut on_gpu = Launch { module, kernel, grid, block, inputs: inputs.collect(), buffers };
        let start = Instant::now();
        let records = self.gpu.run(&mut on_gpu).map_err(BackendError::Gpu)?;
        (launch.prints, launch.function_results) = (records.prints, records.function_results);
        self.spent += start.elapsed();
        Ok(())
    }
}
