//! Says whether a run of the source computed anything that a wrong target would get wrong.

use loopcheck_interp::{Argument, Array, Execution, Input, Scalar, Value};
use loopcheck_ir::Type;

use crate::side::Entry;

/// What the runs so far returned, printed, or wrote to cells. Cells that a run left as they were do not count.
#[derive(Clone, Copy, Default)]
pub(super) struct Outputs {
    pub has_poison: bool,
    pub has_defined: bool,
    /// Whether some run computed more than NaN and infinities. Those would agree with almost any result.
    pub has_finite: bool,
}

fn is_finite(cell: Scalar, ty: Type) -> Option<bool> {
    ty.part().float_kind().map(|kind| kind.to_f64(cell.bits()).is_finite())
}

fn is_all_non_finite((argument, &ty): (&Argument, &Type)) -> bool {
    let Argument::Value(Value::Array(cells)) = argument else { return false };
    !cells.is_empty() && cells.iter().all(|&cell| is_finite(cell, ty) == Some(false))
}

impl Outputs {
    pub fn add(&mut self, source: &Entry, input: &Input, execution: &Execution) {
        if self.has_defined && self.has_finite {
            return;
        }
        let signature = source.function.signature(source.module);
        let (mut floats, mut finite) = (0usize, 0usize);
        let mut count = |ty: Type, after: &Array, before: Option<&Array>| {
            let mut before = before.into_iter().flatten();
            for &cell in after.iter().filter(|&cell| before.next() != Some(cell)) {
                self.note(cell);
                if let Some(is_finite) = is_finite(cell, ty).filter(|_| !cell.is_poison()) {
                    floats += 1;
                    finite += usize::from(is_finite);
                }
            }
        };
        for ((&ty, before), after) in signature.inputs.iter().zip(input).zip(&execution.buffers) {
            if let (Argument::Value(Value::Array(before)), Some(after)) = (before, after) {
                count(ty, after, Some(before));
            }
        }
        for (&ty, result) in signature.results.iter().zip(&execution.results) {
            match result {
                Value::Array(result) => count(ty, result, None),
                Value::Scalar(result) => count(ty, &ndarray::arr0(*result).into_dyn(), None),
            }
        }
        for global in &execution.globals {
            count(global.element, &global.contents, source.initial_global(&global.name).map(|it| it.contents).as_ref());
        }
        for printed in &execution.output {
            // That an event happens is compared, whatever its operands are.
            self.has_defined |= printed.is_event;
            printed.values.iter().for_each(|&value| self.note(value));
        }
        let is_degenerate = !input.is_empty() && floats >= 8 && finite * 10 < floats;
        self.has_finite |= !is_degenerate && !input.iter().zip(&signature.inputs).any(is_all_non_finite);
    }

    fn note(&mut self, value: Scalar) {
        self.has_poison |= value.is_poison();
        self.has_defined |= !value.is_poison();
    }
}
