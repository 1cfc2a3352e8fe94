//! Proposes edits that shrink the numbers in attributes and in the input.

use loopcheck_interp::{Argument, Array, Value};
use loopcheck_ir::{Attr, DYNAMIC, Module, OpId, OpKind, Type};

use super::Edits;
use super::signature::input_position;
use super::values::whole_number;
use crate::TestCase;

/// The size limit for a new input array. A larger one would not make a reproducer simpler.
const MAX_CELLS: i64 = 1 << 16;

/// Simpler replacements for `value`, roughly the simplest first. They are closer to zero, or positive instead of
/// negative.
pub(crate) fn smaller(value: i64) -> Vec<i64> {
    let mut numbers = Vec::new();
    for number in [0, 1, value.signum(), 2 * value.signum(), value / 2, value - value.signum(), value.wrapping_neg()] {
        let is_nearer = (number.unsigned_abs(), number < 0) < (value.unsigned_abs(), value < 0);
        numbers.extend((is_nearer && !numbers.contains(&number)).then_some(number));
    }
    numbers
}

fn smaller_attrs(name: &str, attr: &Attr) -> Vec<Attr> {
    let whole = |ty: Type, value| whole_number(value, ty.element()).map(|scalar| scalar.bits());
    match *attr {
        Attr::Int(value, ty) if name == "value" || name == "step" => {
            smaller(value).into_iter().map(|value| Attr::int(value, ty)).collect()
        }
        Attr::Float(_, kind) => [0.0, 1.0, 2.0].map(|value| Attr::float(value, kind)).into(),
        Attr::Dense(ref dense) if name == "value" || name == "initial_value" => {
            [0, 1].into_iter().filter_map(|value| Some(Attr::dense(dense.ty, vec![whole(dense.ty, value)?]))).collect()
        }
        Attr::Dense(ref dense) if name == "strides" || name == "dilations" => {
            let with_one =
                |position| (0..dense.bits.len()).map(move |at| if at == position { 1 } else { dense.at(at) });
            (0..dense.bits.len()).map(|position| Attr::dense(dense.ty, with_one(position).collect())).collect()
        }
        Attr::IntArray(64, ref values) if name.starts_with("static") => {
            let places = values.iter().enumerate().filter(|&(_, &value)| value != DYNAMIC);
            let with = |position: usize, value| [&values[..position], &[value], &values[position + 1..]].concat();
            let lists = places.flat_map(|(at, &value)| smaller(value).into_iter().map(move |value| with(at, value)));
            // A stride of zero verifies, but is no simpler than a stride of one.
            lists.filter(|list| name != "static_strides" || !list.contains(&0)).map(|it| Attr::i64_array(&it)).collect()
        }
        _ => Vec::new(),
    }
}

pub(super) fn in_attributes(module: &Module, op: OpId, edits: &mut Edits) {
    for attr in module.attrs(op).iter().filter(|_| !matches!(module.kind(op), OpKind::Other(_))) {
        for new in smaller_attrs(attr.name, &attr.value) {
            let (name, old) = (attr.name, attr.value.clone());
            edits.on(op, (name, new.clone()), move |case| {
                let module = &mut case.module;
                (module.attr(op, name) == Some(&old)).then(|| module.set_attr(op, name, new.clone()))
            });
        }
    }
}

pub(super) fn in_scalar_inputs(case: &TestCase, edits: &mut Edits) {
    for (&argument, given) in case.entry_arguments().iter().zip(&case.input) {
        let (ty, Argument::Value(Value::Scalar(scalar))) = (case.module.type_of(argument), given) else { continue };
        for value in if ty.float_kind().is_some() { vec![0, 1, 2] } else { smaller(scalar.signed()) } {
            edits.add(("input", argument, value), move |case| {
                let position = input_position(case, argument)?;
                whole_number(value, ty).map(|scalar| case.input[position] = scalar.into())
            });
        }
    }
}

/// An array of `first`, `first + 1` and so on. Returns `None` if it would be too large.
pub(super) fn ascending_array(shape: &[i64], element: Type, first: i64) -> Option<Array> {
    let cells = shape.iter().try_fold(1i64, |cells, &size| cells.checked_mul(size).filter(|_| size >= 0))?;
    let numbers = (cells <= MAX_CELLS).then_some(first..first + cells)?;
    let cells: Option<Vec<_>> = numbers.map(|number| whole_number(number, element)).collect();
    Array::from_shape_vec(shape.iter().map(|&size| size as usize).collect::<Vec<_>>(), cells?).ok()
}

/// The simplest contents for the array argument at `position`: 1, 2, ... for the first argument, 101, 102, ... for the
/// second. A reader can then tell from a value which element it came from.
fn canonical_input(array: &Array, element: Type, position: usize) -> Option<Array> {
    let shape: Vec<_> = array.shape().iter().map(|&size| size as i64).collect();
    ascending_array(&shape, element, 1 + 100 * position as i64)
}

/// Whether `array` already has the contents that [`canonical_input`] gives.
pub(crate) fn is_counting(array: &Array, element: Type, position: usize) -> bool {
    canonical_input(array, element, position).as_ref() == Some(array)
}

pub(super) fn in_array_inputs(case: &TestCase, edits: &mut Edits) {
    for &argument in case.entry_arguments() {
        edits.add(("count", argument), move |case| {
            let position = input_position(case, argument)?;
            let Argument::Value(Value::Array(array)) = &mut case.input[position] else { return None };
            canonical_input(array, case.module.type_of(argument).part(), position).map(|it| *array = it)
        });
    }
}
