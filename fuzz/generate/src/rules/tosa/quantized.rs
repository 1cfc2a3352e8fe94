//! Rules for the `tosa` ops that scale integers or look them up.

use loopcheck_ir::dialect::tosa::Tosa;
use loopcheck_ir::{Attr, Type, ValueId};

use super::operands::*;
use crate::builder::{Class, Container, Generator};
use crate::range::{Interval, Size, per_input};

fn rounding_mode(rounds_twice: bool) -> Attr {
    Attr::Enum("tosa.rounding_mode", if rounds_twice { "DOUBLE_ROUND" } else { "SINGLE_ROUND" })
}

/// A multiplier of this type that is not negative. Mostly its highest bit is set, as in a real scale.
fn multiplier(g: &mut Generator, ty: Type) -> i64 {
    let largest = Interval::of(ty).high;
    (g.draw_scalar(ty).signed() & largest) | if g.chance(70) { largest / 2 + 1 } else { 0 }
}

/// The values that have no more bits than the shift.
fn within_shift(shift: i64) -> Interval {
    Interval::new(-1 << (shift.min(32) - 1), (1 << (shift.min(32) - 1)) - 1)
}

pub(super) fn table(g: &mut Generator) -> Option<ValueId> {
    let (input, shape) = source(g, |ty| matches!(ty, Type::Int(8 | 16)), ANY_RANK);
    let element = element_of(g, input);
    let (table, result) = match element {
        Type::I8 => (operand(g, &[Size::fixed(256)], element), element),
        // Neighbouring entries must not differ by more than an `i16` holds.
        _ => (fresh_within(g, &[Size::fixed(513)], element, Interval::new(-16384, 16383)), Type::I32),
    };
    Some(build(g, op(Tosa::Table, &[input, table]), &shape, result))
}

pub(super) fn rescale(g: &mut Generator) -> Option<ValueId> {
    let (mut input, shape) = source(g, |ty| matches!(ty, Type::Int(8 | 16 | 32)), ANY_RANK);
    let sides = [element_of(g, input), g.pick(&[Type::I8, Type::I16, Type::I32])];
    let [from, to] = sides.map(|ty| ty.int_width().map_or(0, i64::from));
    let unsigned_side = (g.is_recent() && from.max(to) <= 16 && g.chance(30)).then(|| g.below(2));
    let (is_32, channels) = (g.chance(65), shape.last().and_then(|size| size.as_static()).filter(|_| g.chance(35)));
    let (ty, point) = if is_32 { (Type::I32, 30) } else { (Type::I16, 14) };
    let (mut multipliers, mut shifts) = (Vec::new(), Vec::new());
    for _ in 0..channels.unwrap_or(1) {
        multipliers.push(multiplier(g, ty));
        let shift = if g.chance(75) { point + (from - to).max(0) + g.between(-3, 3) } else { g.between(2, 62) };
        shifts.push(shift.max(if from < 32 { from + 1 } else { 2 }));
    }
    if from == 32 {
        let least = shifts.iter().copied().min()? + if is_32 { 0 } else { 14 };
        input = bounded(g, input, within_shift(least));
    }
    let mut state = op(Tosa::Rescale, &[input, list(g, &multipliers, ty), list(g, &shifts, Type::I8)]);
    for (side, flag) in ["input_unsigned", "output_unsigned"].into_iter().enumerate() {
        let is_unsigned = unsigned_side == Some(side);
        let is_centred = is_unsigned && sides[side] == Type::I16 && g.chance(50);
        let point = if is_centred { list(g, &[-32768], Type::I16) } else { zero_point(g, sides[side]) };
        state = state.operands(&[point]).attr(flag, Attr::bool(is_unsigned));
    }
    state = state.attr("scale32", Attr::bool(is_32)).attr("per_channel", Attr::bool(channels.is_some()));
    state = state.attr("rounding_mode", rounding_mode(is_32 && g.chance(50)));
    Some(build(g, state, &shape, sides[1]))
}

/// Upstream's lowerings apply this op to scalars.
pub(super) fn apply_scale(g: &mut Generator) -> Option<ValueId> {
    let value = g.source(Container::Scalar, Class::Exactly(Type::I32), 0..=0);
    let shifts = per_input(|_| if g.chance(50) { g.between(29, 35) } else { g.between(1, 63) });
    let value = g.bounded(value, within_shift(shifts.into_iter().min()?));
    let multipliers = per_input(|_| multiplier(g, Type::I32) * g.pick(&[1, 1, 1, -1]));
    let [multiplier, shift] = [(multipliers, Type::I32), (shifts, Type::I8)]
        .map(|(values, ty)| if g.chance(30) { g.number(values[0], ty) } else { g.symbol(ty, values) });
    let state = op(Tosa::ApplyScale, &[value, multiplier, shift]).attr("rounding_mode", rounding_mode(g.chance(50)));
    Some(g.value(state.result(Type::I32)))
}
