//! Rules for `tosa.reduce_*` and `tosa.argmax`.

use loopcheck_ir::dialect::tosa::{Tosa, TosaReduce};
use loopcheck_ir::{Type, ValueId};

use super::operands::*;
use crate::builder::Generator;
use crate::range::{Interval, Size};

const NARROW_NUMBERS: Elements = |ty| NUMBERS(ty) && ty.bit_width() < Some(64);

pub(super) fn reduce(g: &mut Generator, reduction: TosaReduce) -> Option<ValueId> {
    let is_logical = matches!(reduction, TosaReduce::All | TosaReduce::Any);
    let (mut input, mut shape) = source(g, if is_logical { BOOLEANS } else { NARROW_NUMBERS }, 1..=5);
    let (axis, element) = (g.below(shape.len()), element_of(g, input));
    let length = std::mem::replace(&mut shape[axis], Size::ONE).largest();
    if reduction == TosaReduce::Sum && INTEGERS(element) {
        let all = Interval::of(element);
        input = bounded(g, input, Interval::new(all.low / length, all.high / length));
    }
    let mut state = op(reduction, &[input]).attr("axis", axis_attr(axis));
    if matches!(reduction, TosaReduce::Min | TosaReduce::Max) {
        state = state.attr("nan_mode", nan_mode(draws_ignore(g, input)));
    }
    Some(build(g, state, &shape, element))
}

pub(super) fn argmax(g: &mut Generator) -> Option<ValueId> {
    let (input, mut shape) = source(g, NARROW_NUMBERS, 1..=4);
    let (axis, mode) = (g.below(shape.len()), nan_mode(draws_ignore(g, input)));
    let length = shape.remove(axis);
    let result =
        build(g, op(Tosa::ArgMax, &[input]).attr("axis", axis_attr(axis)).attr("nan_mode", mode), &shape, Type::I32);
    Some(g.with_range(result, length.values.map(|length| Interval::new(0, length - 1))))
}
