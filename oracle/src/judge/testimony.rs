//! Runs the target on the witnesses, and holds what they give against the reference's run of it.

use std::ops::ControlFlow;

use loopcheck_interp::{Execution, Options, Stop};

use super::{Entry, Hearing};
use crate::compare::{Comparison, Difference, Mismatch, compare};
use crate::{Backend, Input, Symptom, Verdict, Witness};

impl Hearing<'_> {
    pub(super) fn summon_witnesses(&mut self, case: Option<u64>) {
        for witness in self.oracle.witnesses.applying(self.target.program.parallelism(self.target.function), case) {
            match witness {
                Ok(witness) => self.witnesses.push(witness),
                Err(missing) => self.judgement.left_out.push((missing.backend, missing.reason.clone())),
            }
        }
    }

    pub(super) fn hear_witnesses(
        &mut self,
        input: &Input,
        reference: &Execution,
        options: &Options,
    ) -> ControlFlow<()> {
        for position in 0..self.witnesses.len() {
            let (backend, witness) = self.witnesses[position];
            match self.testimony(backend, witness, input, reference, options) {
                Ok(None) => self.note_backend(backend),
                Ok(Some(detail)) => {
                    self.note_backend(backend);
                    let detail =
                        witness.device().map_or_else(|| detail.clone(), |device| format!("{detail} (on {device})"));
                    self.record(Symptom::new(Verdict::BackendMismatch, backend.name(), detail), input)?;
                }
                Err(_) if self.judgement.left_out.iter().any(|(known, _)| *known == backend) => {}
                Err(reason) => self.judgement.left_out.push((backend, reason)),
            }
        }
        ControlFlow::Continue(())
    }

    /// How the witness contradicts the reference, if it does. An error says why it could not tell.
    fn testimony(
        &self,
        backend: Backend,
        witness: &dyn Witness,
        input: &Input,
        reference: &Execution,
        options: &Options,
    ) -> Result<Option<String>, String> {
        let Entry { module, program, function } = self.target;
        let name = format!("{backend} backend");
        let execution = program.run_on(witness, function, input, options)?;
        match &execution.stop {
            Some(stop) if stop.is_undefined() => return Ok(Some(format!("in the {name} only, {stop}"))),
            Some(Stop::Device(reason)) => return Err(reason.clone()),
            Some(stop) => return Err(stop.to_string()),
            None => {}
        }
        let floats_are_free = reference.float_order_is_free
            || backend == Backend::Gpu && (reference.rounding_is_free || reference.used_approximate_function);
        let (reference, execution) =
            (self.target.observed("reference", reference), self.target.observed(&name, &execution));
        match compare(function.signature(module), reference, execution, false) {
            Comparison::Differs(Difference { mismatch: Mismatch::Value, .. }) if floats_are_free => {
                Err("values differ, in a program whose floats may round otherwise".into())
            }
            Comparison::Refines | Comparison::Reassociated(_) => Ok(None),
            Comparison::Differs(Difference { mismatch: Mismatch::SourceOrder, detail }) => Err(detail),
            Comparison::Differs(difference) => Ok(Some(difference.detail)),
        }
    }
}
