//! Runs a program whose kernels upstream has lowered to SPIR-V, with upstream's binaries in the place of our own WGSL.
//!
//! A result that differs from the reference's is given back only if nothing but the binary explains that. The guarded
//! form of the binary must differ too, without having left floats to the driver's choice, and our own kernel must agree
//! with the reference on the same adapter.

use std::sync::Arc;
use std::time::{Duration, Instant};

use loopcheck_gpu_check::{Buffer, Gpu, Guarded, Input, Launch, Unfit};
use loopcheck_interp::{Argument, Device, DeviceFailed, DeviceInput, DeviceLaunch, Execution, Options, Program};
use loopcheck_ir::OpId;
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::lowered_kernels::lowered_kernel;
use rustc_hash::FxHashMap;

use super::binaries::{Binaries, Serialized};
use super::{BackendError, Executor, SpirvError};
use crate::compare::{Observed, Refinement, compare};
use crate::side::{Entry, Side};

pub(super) struct Spirv {
    pub gpu: Arc<Gpu>,
    pub binaries: Binaries,
}

impl Executor for Spirv {
    fn run(
        &self,
        program: &Program,
        function: Func,
        input: &[Argument],
        options: &Options,
    ) -> Result<Execution, BackendError> {
        let run_binaries = |guarded| {
            let (kernels, spent) = Default::default();
            let mut device = SpirvDevice { executor: self, kernels, guarded, spent, error: None };
            let execution = program.run_on_device(function, input, options, &mut device);
            device.error.map_or(Ok((execution, device.guarded.unwrap_or_default())), Err)
        };
        let (plain, _) = run_binaries(None)?;
        let (side, reference) = (Side::new(program.module()), program.run(function, input, options));
        let entry = &Entry { globals: options.globals.clone(), ..Entry::new(&side, function) };
        let agrees = |execution: &Execution| {
            let (expected, found) = (Observed { entry, execution: &reference }, Observed { entry, execution });
            execution.stop.is_none()
                && !matches!(compare(expected, found, false, true, Default::default()), Refinement::Fails(_))
        };
        if reference.stop.is_some() || plain.stop.as_ref().is_some_and(|it| !it.is_undefined()) || agrees(&plain) {
            return Ok(plain);
        }
        let (guarded, noticed) = run_binaries(Some(Guarded::default()))?;
        let reason = match agrees(&guarded) {
            true if noticed.may_be_rewritten => return Ok(guarded),
            true => SpirvError::DriverRewrite,
            false if noticed.has_free_floats => SpirvError::FreeFloats,
            false => match Executor::run(&*self.gpu, program, function, input, options) {
                Ok(own) if agrees(&own) => return Ok(guarded),
                Ok(own) => SpirvError::OwnKernel(own.stop.map(|stop| BackendError::Stopped(stop).into())),
                Err(error) => SpirvError::OwnKernel(Some(error.into())),
            },
        };
        Err(BackendError::Spirv(reason))
    }

    fn device(&self) -> Option<String> {
        Some(format!("{}, running upstream's SPIR-V binary", self.gpu.adapter()))
    }
}

struct SpirvDevice<'a> {
    executor: &'a Spirv,
    /// The binaries that this run has launched, so that a launch in a loop does not print its module each time.
    kernels: FxHashMap<OpId, Serialized>,
    /// If the guarded binaries run, what they have noticed so far.
    guarded: Option<Guarded>,
    spent: Duration,
    error: Option<BackendError>,
}

impl Device for SpirvDevice<'_> {
    fn launch(&mut self, launch: &mut DeviceLaunch<'_>) -> Result<(), DeviceFailed> {
        self.error = self.try_launch(launch).err();
        if self.error.is_some() { Err(DeviceFailed) } else { Ok(()) }
    }
}

/// Upstream's ABI has only scalars and memrefs.
fn argument(input: &DeviceInput) -> Option<Input<'_>> {
    if let &DeviceInput::MemRef { buffer, offset, ref sizes, ref strides } = input {
        return Some(Input::MemRef { buffer, offset, sizes, strides });
    }
    if let &DeviceInput::Scalar(bits) = input { Some(Input::Scalar(bits)) } else { None }
}

impl SpirvDevice<'_> {
    fn try_launch(&mut self, launch: &mut DeviceLaunch<'_>) -> Result<(), BackendError> {
        let Spirv { gpu, binaries } = self.executor;
        if self.spent > gpu.timeout() {
            return Err(BackendError::TooManyLaunches(gpu.timeout()));
        }
        let (module, kernel, grid, block) = (launch.module, launch.kernel, launch.grid, launch.block);
        let binary = self.kernels.entry(kernel).or_insert_with(|| {
            let (function, (spirv_module, _)) =
                Func::of(module, kernel).zip(lowered_kernel(module, kernel)).ok_or(SpirvError::OtherLaunch)?;
            binaries.get(module, function, spirv_module)
        });
        let binary = binary.clone().map_err(BackendError::Spirv)?;
        let not_run = |reason| BackendError::Spirv(SpirvError::NotRun(reason));
        let inputs = launch.inputs.iter().map(|(value, input)| {
            Ok((*value, argument(input).ok_or_else(|| not_run(Unfit::Argument(module.type_of(*value)).into()))?))
        });
        let inputs = inputs.collect::<Result<_, BackendError>>()?;
        let buffers =
            launch.buffers.iter_mut().map(|it| Buffer { element: it.element, cells: &mut it.cells }).collect();
        let (launch, start) = (&mut Launch { module, kernel, grid, block, inputs, buffers }, Instant::now());
        match &mut self.guarded {
            None => binary.run(gpu, launch).map_err(not_run)?,
            Some(noticed) => {
                let Guarded { has_free_floats, may_be_rewritten } = binary.run_guarded(gpu, launch).map_err(not_run)?;
                noticed.has_free_floats |= has_free_floats;
                noticed.may_be_rewritten |= may_be_rewritten;
            }
        }
        self.spent += start.elapsed();
        Ok(())
    }
}
