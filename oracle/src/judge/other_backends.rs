//! Runs the target on real threads and on a GPU, and compares each result with the reference's run of the target.

use std::ops::ControlFlow;

use loopcheck_interp::{Execution, Input, Options, Resource, Stop};

use super::Comparison;
use crate::backend::{Backend, BackendError, Executor};
use crate::compare::{Observed, Refinement, compare};
use crate::difference::Mismatch;
use crate::outcome::{BackendMismatch, Outcome};

/// Under the default limits, another backend gets this fraction of the ops that the reference may run one at a time.
const SLOWDOWN: u64 = 3;

impl Comparison<'_> {
    pub(super) fn open_other_backends(&mut self, case: Option<u64>) {
        for opened in
            self.oracle.backends.applying(self.pair.target.program.parallelism(self.pair.target.function), case)
        {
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
        match execution.stop {
            Some(stop) if stop.is_undefined() => return Ok(Some(BackendMismatch::Stopped(stop))),
            Some(stop) => return Err(BackendError::Stopped(stop)),
            None => {}
        }
        let may_round_otherwise = reference.float_order_is_free
            || backend == Backend::Gpu && (reference.rounding_is_free || reference.used_approximate_function);
        let (reference, execution) =
            (Observed { entry, execution: reference }, Observed { entry, execution: &execution });
        let Refinement::Fails(difference) = compare(reference, execution, false, true) else {
            return Ok(None);
        };
        match difference.mismatch {
            Mismatch::Value { .. } if may_round_otherwise => Err(BackendError::FloatOrder),
            Mismatch::SourceOrder => Err(BackendError::ReferenceOrder(difference)),
            _ => Ok(Some(BackendMismatch::Differs(difference))),
        }
    }
}
