//! Runs the target on real threads and on a GPU, and compares each result with the reference's run of the target.

use std::ops::ControlFlow;
use std::sync::Arc;

use loopcheck_gpu_check::CannotTell;
use loopcheck_interp::{Execution, Input, Options, Resource, Stop, Unspecified};

use super::Comparison;
use crate::backend::{Backend, BackendError, Executor};
use crate::compare::{Observed, Refinement, compare};
use crate::difference::Mismatch;
use crate::outcome::{BackendMismatch, Outcome};

/// Under the default limits, another backend gets this fraction of the ops that the reference may run one at a time.
const SLOWDOWN: u64 = 3;

impl Comparison<'_> {
    pub(super) fn open_other_backends(&mut self, case: Option<u64>) {
        let parallelism = self.pair.target.program.parallelism(self.pair.target.function);
        self.judgement.has_launch = parallelism.launches;
        for opened in self.oracle.backends.applying(parallelism, case) {
            match opened {
                Ok(backend) => self.other_backends.push(backend),
                Err(missing) => {
                    self.judgement.left_out.push((missing.backend, BackendError::Missing(missing.reason.clone())));
                }
            }
        }
    }

    pub(super) fn run_other_backends(
        &mut self,
        input: &Input,
        reference: &Execution,
        options: &Options,
    ) -> ControlFlow<()> {
        for position in 0..self.other_backends.len() {
            let (backend, executor) = self.other_backends[position];
            match self.backend_result(backend, executor, input, reference, options) {
                Ok(None) => self.note_backend(backend),
                Ok(Some(mismatch)) => {
                    self.note_backend(backend);
                    self.record(Outcome::BackendMismatch { backend, device: executor.device(), mismatch }, input)?;
                }
                Err(_) if self.judgement.left_out.iter().any(|(known, _)| *known == backend) => {}
                Err(error) => self.judgement.left_out.push((backend, error)),
            }
        }
        ControlFlow::Continue(())
    }

    /// How the backend contradicts the reference, or `None` if the two agree.
    fn backend_result(
        &self,
        backend: Backend,
        executor: &dyn Executor,
        input: &Input,
        reference: &Execution,
        options: &Options,
    ) -> Result<Option<BackendMismatch>, BackendError> {
        let (entry, limits) = (&self.pair.target, &self.oracle.limits);
        // The default limits allow the reference more ops than a backend could finish, since it runs many at once.
        if limits.fuel > limits.max_effort && reference.ops_executed > limits.max_effort / SLOWDOWN {
            return Err(BackendError::Stopped(Stop::OutOf(Resource::Fuel, entry.module.location(entry.function.0))));
        }
        let execution = entry.program.run_on(executor, entry.function, input, &entry.options(options))?;
        let result = self.contradiction(backend, reference, &execution);
        if backend != Backend::Gpu || !matches!(result, Ok(Some(_)) | Err(BackendError::FloatOrder)) {
            return result;
        }
        self.gpu_result(input, &execution, options)
    }

    /// Looks again at a GPU's result that differs, and allows for what a GPU may do otherwise. The reference runs once
    /// more, with the GPU's results for functions such as `math.exp`, and follows the bits of the NaNs that it makes.
    fn gpu_result(
        &self,
        input: &Input,
        on_gpu: &Execution,
        options: &Options,
    ) -> Result<Option<BackendMismatch>, BackendError> {
        let run = |exact_floats| {
            let device_functions = Some(Arc::new(on_gpu.device_functions.clone()));
            let run = self.pair.target.run(input, &Options { device_functions, exact_floats, ..options.clone() });
            run.stop.clone().map_or(Ok(run), |stop| Err(BackendError::Stopped(stop)))
        };
        let Some(mismatch) = self.contradiction(Backend::Gpu, &run(false)?, on_gpu)? else { return Ok(None) };
        let exact = run(true)?;
        if matches!(self.contradiction(Backend::Gpu, &exact, on_gpu), Ok(None)) {
            return Ok(None);
        }
        if exact.unspecified == Some(Unspecified::FloatBits) {
            let (what, entry) = ("the sign or payload of a computed NaN or zero".into(), &self.pair.target);
            let location = entry.module.location(entry.function.0);
            return Err(BackendError::Gpu(CannotTell::Untranslatable { what, location }));
        }
        Ok(Some(mismatch))
    }

    fn contradiction(
        &self,
        backend: Backend,
        reference: &Execution,
        execution: &Execution,
    ) -> Result<Option<BackendMismatch>, BackendError> {
        match execution.stop.clone() {
            Some(stop) if stop.is_undefined() => return Ok(Some(BackendMismatch::Stopped(stop))),
            Some(stop) => return Err(BackendError::Stopped(stop)),
            None => {}
        }
        let may_round_otherwise =
            reference.float_order_is_free || backend == Backend::Gpu && reference.rounding_is_free;
        let [reference, execution] =
            [reference, execution].map(|execution| Observed { entry: &self.pair.target, execution });
        let Refinement::Fails(difference) = compare(reference, execution, false, true, Default::default()) else {
            return Ok(None);
        };
        match difference.mismatch {
            Mismatch::Value { .. } if may_round_otherwise => Err(BackendError::FloatOrder),
            Mismatch::SourceOrder => Err(BackendError::ReferenceOrder(difference)),
            _ => Ok(Some(BackendMismatch::Differs(difference))),
        }
    }
}
