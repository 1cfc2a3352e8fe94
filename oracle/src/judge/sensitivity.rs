//! Tells whether the last digits of a function such as `math.exp` can explain a large difference.
//!
//! Later ops may magnify those digits, as in `tan(tan(x))` or `floor(exp(x))`. So the source runs again with such results
//! moved a little. A difference proves nothing if that moves the same output about as far.

use loopcheck_interp::{Array, Execution, Scalar, Value};

use crate::difference::{Difference, Mismatch, Output, Place, TypedScalar};

/// The number of further runs. The first two move all results up and down, and the others move them either way.
const RUNS: u64 = 6;

/// The value at `place` in a run. A place in a printed line stands for the value at the same position as in `reference`.
fn value_at(run: &Execution, reference: &Execution, place: &Place, old: Scalar) -> Option<Scalar> {
    let cell = |array: &Array| array.get(place.index.as_deref()?).copied();
    match &place.output {
        Output::Result(position) => match run.results.get(*position)? {
            Value::Scalar(scalar) => Some(*scalar),
            Value::Array(array) => cell(array),
        },
        Output::Argument(position) => cell(run.buffers.get(*position)?.as_ref()?),
        Output::Global(name) => cell(&run.globals.iter().find(|global| global.name == *name)?.contents),
        Output::InitialGlobal(_) => Some(old),
        Output::Line { .. } => {
            let printed = |run: &Execution| run.output.iter().flat_map(|line| line.values.clone()).collect::<Vec<_>>();
            let mut pairs = printed(reference).into_iter().zip(printed(run));
            pairs.find(|(before, _)| before.bits() == old.bits()).map(|(_, after)| after)
        }
    }
}

fn number(TypedScalar { value, ty }: TypedScalar) -> f64 {
    ty.float_kind().map_or(value.signed() as f64, |kind| kind.to_f64(value.bits()))
}

/// `run` runs the source with [`Options::last_digits`](loopcheck_interp::Options::last_digits) set to its argument.
pub(super) fn is_within_last_digits(
    difference: &Difference,
    before: &Execution,
    run: impl Fn(u64) -> Execution,
) -> bool {
    let Mismatch::Value { source, target } = difference.mismatch else { return false };
    // The results are moved by 4 units, or by 1 in a 16-bit type. Implementations differ by up to this many times that.
    let factor = if source.ty.bit_width() > Some(16) { 16.0 } else { 2.0 };
    let distance = (number(target) - number(source)).abs();
    let explains = |direction| {
        let moved = value_at(&run(direction), before, &difference.place, source.value).filter(|it| !it.is_poison());
        moved.is_none_or(|value| {
            let movement = (number(TypedScalar { value, ..source }) - number(source)).abs();
            value.bits() != source.value.bits() && (!movement.is_finite() || distance <= factor * movement)
        })
    };
    before.used_approximate_function && (0..RUNS).any(explains)
}
