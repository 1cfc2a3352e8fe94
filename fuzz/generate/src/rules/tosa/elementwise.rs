//! Rules for the elementwise `tosa` ops.

use loopcheck_interp::Scalar;
use loopcheck_ir::dialect::tosa::Tosa;
use loopcheck_ir::{Attr, FloatKind, Type, ValueId};

use super::operands::*;
use crate::builder::{Class, Generator};
use crate::range::{INPUTS, Interval, Shape, Size};

/// The elements of the main operand.
fn elements(member: Tosa) -> Elements {
    use Tosa::*;
    match member {
        Ceil | Cos | Erf | Exp | Floor | Log | Pow | Reciprocal | Rsqrt | Sigmoid | Sin | Tanh => FLOATS,
        ArithmeticRightShift | BitwiseAnd | BitwiseNot | BitwiseOr | BitwiseXor | Clz | LogicalLeftShift
        | LogicalRightShift => INTEGERS,
        IntDiv => |ty| ty == Type::I32,
        LogicalAnd | LogicalNot | LogicalOr | LogicalXor => BOOLEANS,
        Cast | Identity | Select => ANY,
        _ => NUMBERS,
    }
}

/// The op that undoes `member`, but for rounding and the ends of the range.
fn inverse(member: Tosa) -> Option<Tosa> {
    use Tosa::*;
    match member {
        Exp => Some(Log),
        Log => Some(Exp),
        BitwiseNot | Cast | LogicalNot | Negate | Reciprocal => Some(member),
        _ => None,
    }
}

pub(super) fn any(g: &mut Generator, member: Tosa) -> Option<ValueId> {
    let (input, _) = source(g, elements(member), ANY_RANK);
    let result = apply(g, member, input);
    Some(inverse(member).filter(|_| g.chance(30)).map_or(result, |inverse| apply(g, inverse, result)))
}

/// The result of some op on `input`, if that has its type and shape. Otherwise `input` itself.
pub(super) fn updated(g: &mut Generator, input: ValueId) -> ValueId {
    use Tosa::*;
    let members = [Add, Sub, Mul, Maximum, Negate, Abs, BitwiseXor, LogicalNot, LogicalXor, Floor, Select];
    let fitting: Vec<_> = members.into_iter().filter(|&it| elements(it)(element_of(g, input))).collect();
    let member = g.pick(&fitting);
    let result = apply(g, member, input);
    if g.is_like(result, g.type_of(input), &g.shape(input)) { result } else { input }
}

/// Draws the shape of an operand that can be broadcast with `shape`, and widens `shape` to that of the result.
fn partner(g: &mut Generator, shape: &mut Shape) -> Shape {
    let mut other = shape.clone();
    if g.chance(55) {
        return other;
    }
    for axis in 0..shape.len() {
        if shape[axis] == Size::ONE && Size::product(shape).largest() <= 50 && g.chance(50) {
            shape[axis] = g.draw_size(1);
            other[axis] = shape[axis];
        } else if g.chance(50) {
            other[axis] = g.size_up_to(1, 1);
            shape[axis].is_dynamic |= other[axis].is_dynamic && shape[axis] == Size::ONE;
        }
    }
    while !g.is_recent() && other.first() == Some(&Size::ONE) && g.wants(|odds| odds.lower_rank) {
        other.remove(0);
    }
    other
}

fn apply(g: &mut Generator, member: Tosa, input: ValueId) -> ValueId {
    use Tosa::*;
    let (element, mut shape) = (element_of(g, input), g.shape(input));
    let (all, is_integer) = (Interval::of(element), INTEGERS(element));
    match member {
        Abs | Negate => {
            let may_overflow = is_integer && (member == Abs || element.int_width() >= Some(32));
            let mut operands =
                vec![if may_overflow { bounded(g, input, Interval::new(-all.high, all.high)) } else { input }];
            operands.extend((0..if member == Negate { 2 } else { 0 }).map(|_| zero_point(g, element)));
            build(g, op(member, &operands), &shape, element)
        }
        BitwiseNot | Ceil | Clz | Cos | Erf | Exp | Floor | Identity | Log | LogicalNot | Reciprocal | Rsqrt
        | Sigmoid | Sin | Tanh => build(g, op(member, &[input]), &shape, element),
        Cast => cast(g, input),
        Clamp => any_clamp(g, input),
        Add | Sub if is_integer => sum(g, member, input),
        Mul => product(g, input),
        Pow => power(g, input),
        ArithmeticRightShift | LogicalLeftShift | LogicalRightShift => {
            let (other, width) = (partner(g, &mut shape), element.int_width().map_or(0, i64::from));
            let mut state = op(member, &[input, fresh_within(g, &other, element, Interval::new(0, width - 1))]);
            if member == ArithmeticRightShift {
                state = state.attr("round", Attr::bool(g.chance(50)));
            }
            build(g, state, &shape, element)
        }
        IntDiv => {
            let (other, may_be_least) = (partner(g, &mut shape), hull(g, input).holds(all.low));
            let is_unsafe = |divisor| divisor == 0 || divisor == -1 && may_be_least;
            let divisor = mended(g, &other, element, |it| if is_unsafe(it.signed()) { Scalar::index(1) } else { it });
            build(g, op(member, &[input, divisor]), &shape, element)
        }
        Select => {
            let ([lhs, rhs], own) = (pair(g, input, &mut shape), partner(g, &mut shape));
            let condition = operand(g, &own, Type::I1);
            build_moved(g, op(member, &[condition, lhs, rhs]), &shape, &[lhs, rhs])
        }
        Maximum | Minimum => {
            let (operands, mode) = (pair(g, input, &mut shape), nan_mode(draws_ignore(g, input)));
            let state = op(member, &operands).attr("nan_mode", mode);
            if is_integer { build_moved(g, state, &shape, &operands) } else { build(g, state, &shape, element) }
        }
        _ => {
            let operands = pair(g, input, &mut shape);
            let is_comparison = matches!(member, Equal | Greater | GreaterEqual);
            build(g, op(member, &operands), &shape, if is_comparison { Type::I1 } else { element })
        }
    }
}

/// `input` and any other operand, in either order. `shape` becomes that of the result.
fn pair(g: &mut Generator, input: ValueId, shape: &mut Shape) -> [ValueId; 2] {
    if g.chance(10) {
        return [input; 2];
    }
    let own = partner(g, shape);
    let other = operand(g, &own, element_of(g, input));
    if g.chance(30) { [other, input] } else { [input, other] }
}

/// A sum or a difference of integers that does not overflow.
fn sum(g: &mut Generator, member: Tosa, input: ValueId) -> ValueId {
    let (element, mut shape) = (element_of(g, input), g.shape(input));
    let (all, [lhs, rhs]) = (Interval::of(element), pair(g, input, &mut shape));
    let exact = |g: &Generator, lhs, rhs| {
        let (lhs, rhs) = (hull(g, lhs), hull(g, rhs));
        let (low, high) = match member {
            Tosa::Add => (lhs.low.checked_add(rhs.low)?, lhs.high.checked_add(rhs.high)?),
            _ => (lhs.low.checked_sub(rhs.high)?, lhs.high.checked_sub(rhs.low)?),
        };
        Some(Interval::new(low, high)).filter(|&it| all.contains(it))
    };
    let operands = match exact(g, lhs, rhs) {
        Some(_) => [lhs, rhs],
        None => [lhs, rhs].map(|it| bounded(g, it, Interval::new(all.low / 2, all.high / 2))),
    };
    let (range, result) = (exact(g, operands[0], operands[1]), build(g, op(member, &operands), &shape, element));
    g.with_range(result, [range.unwrap_or(all); INPUTS])
}

fn product(g: &mut Generator, input: ValueId) -> ValueId {
    let (element, mut shape) = (element_of(g, input), g.shape(input));
    let mut operands = pair(g, input, &mut shape);
    let shift = if element == Type::I32 && g.chance(40) { g.pick(&[1, 2, 7, 15, 30, 31, 32, 33, 62, 63]) } else { 0 };
    if (1..=31).contains(&shift) {
        let limit = 1 << ((30 + shift) / 2);
        operands = operands.map(|it| bounded(g, it, Interval::new(-limit, limit)));
    }
    let is_widened = INTEGERS(element) && element.int_width() < Some(32) && g.chance(75);
    let state = op(Tosa::Mul, &operands).operands(&[list(g, &[shift], Type::I8)]);
    build(g, state, &shape, if is_widened { Type::I32 } else { element })
}

/// The tensor of floats, with some number in the place of each NaN.
fn without_nan(g: &mut Generator, input: ValueId, kind: FloatKind) -> ValueId {
    let (element, shape) = (Type::Float(kind), g.shape(input));
    let number = |it: Scalar| if kind.to_f64(it.bits()).is_nan() { Scalar::float(0.5, kind) } else { it };
    let numbers = mended(g, &shape, element, number);
    if g.defining_op(input).is_none() || g.chance(25) {
        return numbers;
    }
    let is_number = build(g, op(Tosa::Equal, &[input, input]), &shape, Type::I1);
    build_like(g, op(Tosa::Select, &[is_number, input, numbers]), input)
}

fn power(g: &mut Generator, input: ValueId) -> ValueId {
    let (element, mut shape) = (element_of(g, input), g.shape(input));
    let kind = element.float_kind().expect("the operand holds floats");
    let (numbers, least) = (without_nan(g, input, kind), g.pick(&[0.25, 0.0]));
    let (base, own) = (clamp(g, numbers, [least, 64.0].map(|it| Attr::float(it, kind)), false), partner(g, &mut shape));
    let is_allowed = |exponent: f64| exponent.is_finite() && (least > 0.0 || exponent > 0.0);
    let mend = |it: Scalar| if is_allowed(kind.to_f64(it.bits())) { it } else { Scalar::float(2.0, kind) };
    let exponent = mended(g, &own, element, mend);
    build(g, op(Tosa::Pow, &[base, exponent]), &shape, element)
}

fn cast(g: &mut Generator, mut input: ValueId) -> ValueId {
    let (from, shape) = (element_of(g, input), g.shape(input));
    let earlier =
        g.origin(input).map(|origin| element_of(g, origin)).filter(|&it| ANY(it) && it != from && g.chance(50));
    let to = earlier.unwrap_or_else(|| match g.below(3) {
        0 => g.pick(&[Type::I1, Type::I8, Type::I16, Type::I32, Type::F32]),
        _ => g.new_element(Class::Sized),
    });
    if let Some(kind) = from.float_kind().filter(|_| INTEGERS(to)) {
        input = without_nan(g, input, kind);
    }
    let (result, range) = (build(g, op(Tosa::Cast, &[input]), &shape, to), g.range(input));
    let is_exact = INTEGERS(from) && INTEGERS(to) && Interval::of(to).contains(hull(g, input));
    if is_exact { g.with_range(result, range) } else { result }
}

fn any_clamp(g: &mut Generator, input: ValueId) -> ValueId {
    let (element, ignores_nan) = (element_of(g, input), draws_ignore(g, input));
    let drawn = [(); 2].map(|()| g.draw_scalar(element));
    let Some(kind) = element.float_kind() else {
        let [low, high] = [i64::min, i64::max].map(|end| end(drawn[0].signed(), drawn[1].signed()));
        let result = clamp(g, input, [low, high].map(|bound| Attr::int(bound, element)), false);
        return g.with_range(result, [Interval::new(low, high); INPUTS]);
    };
    let [first, second] = drawn.map(|bound| kind.to_f64(bound.bits()));
    let bounds = match first.is_nan() || second.is_nan() {
        true => [f64::NEG_INFINITY, f64::INFINITY],
        false => [first.min(second), first.max(second)],
    };
    clamp(g, input, bounds.map(|bound| Attr::float(bound, kind)), ignores_nan)
}
