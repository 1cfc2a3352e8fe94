//! Draws the operands of `tosa` ops, and builds the ops.

use std::ops::RangeInclusive;

use loopcheck_interp::Scalar;
use loopcheck_ir::dialect::tosa::Tosa;
use loopcheck_ir::{Attr, OpKind, OpState, Type, ValueId};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use crate::builder::{Class, Container, Generator};
use crate::range::{INPUTS, Interval, Shape, Size};

/// A larger tensor is not used further, since tiling and padding make it grow.
const MAX_ELEMENTS: i64 = 500;

pub(super) const ANY_RANK: RangeInclusive<usize> = 0..=5;

/// A set of element types.
pub(super) type Elements = fn(Type) -> bool;

pub(super) const ANY: Elements = |ty| ty == Type::I1 || NUMBERS(ty);
pub(super) const NUMBERS: Elements = |ty| Class::Sized.holds(ty);
pub(super) const INTEGERS: Elements = |ty| NUMBERS(ty) && !FLOATS(ty);
pub(super) const FLOATS: Elements = |ty| Class::Float.holds(ty) && NUMBERS(ty);
pub(super) const BOOLEANS: Elements = |ty| ty == Type::I1;

pub(super) fn element_of(g: &Generator, tensor: ValueId) -> Type {
    g.type_of(tensor).element()
}

pub(super) fn draw_element(g: &mut Generator, elements: Elements) -> Type {
    let drawn = [g.draw_element(Class::Sized), g.new_element(Class::Sized)];
    let fallbacks = if g.chance(50) { [Type::F32, Type::I32, Type::I8] } else { [Type::I32, Type::I8, Type::F32] };
    drawn.into_iter().chain(fallbacks).find(|&ty| elements(ty)).unwrap_or(Type::I1)
}

pub(super) fn is_static(shape: &[Size]) -> bool {
    shape.iter().all(|size| !size.is_dynamic)
}

/// The shape of a new operand. TOSA has no empty tensors.
pub(super) fn draw_shape(g: &mut Generator, ranks: RangeInclusive<usize>) -> Shape {
    let rank = if g.wants(|odds| odds.image) { 4 } else { g.draw_rank() }.clamp(*ranks.start(), *ranks.end());
    let limit = if rank > 3 { 4 } else { 20 };
    g.draw_sizes(rank, 1).into_iter().map(|size| size.zip(Size::fixed(limit), i64::min)).collect()
}

/// The main operand of an op, and its shape.
pub(super) fn source(g: &mut Generator, elements: Elements, ranks: RangeInclusive<usize>) -> (ValueId, Shape) {
    let fits = |g: &Generator, value| {
        let (ty, count) = (g.type_of(value), || Size::product(&g.shape(value)));
        let has_type =
            ty.as_tensor().is_some() && elements(ty.element()) && ty.rank().is_some_and(|it| ranks.contains(&it));
        has_type && count().smallest() > 0 && count().largest() <= MAX_ELEMENTS
    };
    let tensor = g.chained(fits).unwrap_or_else(|| {
        let (shape, element) = (draw_shape(g, ranks), draw_element(g, elements));
        fresh(g, &shape, element)
    });
    (tensor, g.shape(tensor))
}

/// A further operand, of exactly this shape and element type.
pub(super) fn operand(g: &mut Generator, shape: &[Size], element: Type) -> ValueId {
    let ty = Container::Tensor.with(shape, element);
    let known = g.chance(40).then(|| g.existing(|g, value| g.is_like(value, ty, shape))).flatten();
    known.unwrap_or_else(|| fresh(g, shape, element))
}

fn fresh(g: &mut Generator, shape: &[Size], element: Type) -> ValueId {
    match is_static(shape) && g.wants(|odds| odds.constant_operand) {
        true => draw_constant(g, shape, element),
        false => g.argument(Container::Tensor.with(shape, element), shape),
    }
}

/// A `tosa.const` whose elements are `cells`, or all the one cell.
pub(super) fn constant(g: &mut Generator, shape: &[Size], element: Type, cells: &[Scalar]) -> ValueId {
    let value = g.tosa_const(Container::Tensor.with(shape, element), cells.iter().map(|cell| cell.bits()).collect());
    let interval = cells.iter().map(|cell| Interval::exact(cell.signed())).reduce(Interval::union);
    match interval.filter(|_| !FLOATS(element)) {
        Some(interval) => g.with_range(value, [interval; INPUTS]),
        None => value,
    }
}

/// A constant of rank 1. The bits of each number are those of an element, so for floats only 0 is useful.
pub(super) fn list(g: &mut Generator, numbers: &[i64], element: Type) -> ValueId {
    let cells: Vec<_> = numbers.iter().map(|&number| Scalar::index(number)).collect();
    constant(g, &[Size::fixed(numbers.len() as i64)], element, &cells)
}

/// A zero point for tensors of `element`.
pub(super) fn zero_point(g: &mut Generator, element: Type) -> ValueId {
    let point = if element == Type::I8 && g.chance(60) { g.draw_scalar(element).signed() } else { 0 };
    list(g, &[point], element)
}

/// A few values for the elements of a tensor. Often there is only one, since folders look for splats.
fn palette(g: &mut Generator, element: Type) -> Vec<Scalar> {
    (0..g.pick(&[1, 7])).map(|_| g.draw_scalar(element)).collect()
}

fn mixture(g: &mut Generator, shape: &[Size], element: Type, palette: &[Scalar], is_constant: bool) -> ValueId {
    // Drawing each element would take too many choices.
    let mut random = Xoshiro256PlusPlus::seed_from_u64(g.choices.seed());
    let mut cell = || palette[random.next_u32() as usize % palette.len()];
    if !is_constant {
        return g.argument_of(Container::Tensor.with(shape, element), shape, |_, _| cell());
    }
    let cells: Vec<_> = (0..Size::product(shape).largest()).map(|_| cell()).collect();
    constant(g, shape, element, &cells)
}

fn draw_constant(g: &mut Generator, shape: &[Size], element: Type) -> ValueId {
    let palette = palette(g, element);
    mixture(g, shape, element, &palette, true)
}

pub(super) fn any_constant(g: &mut Generator) -> Option<ValueId> {
    let shape: Shape = draw_shape(g, ANY_RANK).iter().map(|size| Size::fixed(size.largest())).collect();
    let element = draw_element(g, ANY);
    Some(draw_constant(g, &shape, element))
}

/// A new constant or argument, whose elements are those that `mend` makes of any values.
pub(super) fn mended(g: &mut Generator, shape: &[Size], element: Type, mend: impl Fn(Scalar) -> Scalar) -> ValueId {
    let palette: Vec<_> = palette(g, element).into_iter().map(mend).collect();
    let is_constant = is_static(shape) && g.chance(50);
    mixture(g, shape, element, &palette, is_constant)
}

/// A new tensor of integers that lie in `within`.
pub(super) fn fresh_within(g: &mut Generator, shape: &[Size], element: Type, within: Interval) -> ValueId {
    let wraps = g.chance(50);
    mended(g, shape, element, |cell| match cell.signed() {
        value if wraps && !within.holds(value) => Scalar::index(
            within.low.wrapping_add((value as u64 % within.high.abs_diff(within.low).saturating_add(1)) as i64),
        ),
        value => Scalar::index(value.clamp(within.low, within.high)),
    })
}

/// The values that a tensor of integers may hold on any input.
pub(super) fn hull(g: &Generator, tensor: ValueId) -> Interval {
    g.range(tensor).into_iter().reduce(Interval::union).expect("there are inputs")
}

/// The tensor of integers, clamped if it may lie outside `within`.
pub(super) fn bounded(g: &mut Generator, tensor: ValueId, within: Interval) -> ValueId {
    if within.contains(hull(g, tensor)) {
        return tensor;
    }
    let bounds = [within.low, within.high].map(|bound| Attr::int(bound, element_of(g, tensor)));
    let clamped = clamp(g, tensor, bounds, false);
    g.with_range(clamped, [within; INPUTS])
}

pub(super) fn nan_mode(ignores_nan: bool) -> Attr {
    Attr::Enum("tosa.nan_mode", if ignores_nan { "IGNORE" } else { "PROPAGATE" })
}

/// Draws whether an op on `tensor` has `nan_mode = IGNORE`, which MLIR 19 lacks.
pub(super) fn draws_ignore(g: &mut Generator, tensor: ValueId) -> bool {
    g.is_recent() && FLOATS(element_of(g, tensor)) && g.chance(30)
}

pub(super) fn clamp(g: &mut Generator, tensor: ValueId, [min, max]: [Attr; 2], ignores_nan: bool) -> ValueId {
    let state = op(Tosa::Clamp, &[tensor]).attr("min_val", min).attr("max_val", max);
    build_like(g, state.attr("nan_mode", nan_mode(ignores_nan)), tensor)
}

pub(super) fn op(kind: impl Into<OpKind>, operands: &[ValueId]) -> OpState {
    OpState::new(kind).operands(operands)
}

/// Builds an op with one result.
pub(super) fn build(g: &mut Generator, state: OpState, shape: &[Size], element: Type) -> ValueId {
    let is_loose = g.wants(|odds| odds.loose_result);
    let loosen = |&size: &Size| Size { is_dynamic: size.is_dynamic || is_loose && g.chance(70), ..size };
    let shape: Shape = shape.iter().map(loosen).collect();
    let result = g.value(state.result(Container::Tensor.with(&shape, element)));
    g.set_shape(result, &shape);
    result
}

/// Builds an op whose result has exactly the type and the shape of `model`.
pub(super) fn build_like(g: &mut Generator, state: OpState, model: ValueId) -> ValueId {
    let (ty, shape) = (g.type_of(model), g.shape(model));
    let result = g.value(state.result(ty));
    g.set_shape(result, &shape);
    result
}

/// Builds an op whose elements all come from `sources`.
pub(super) fn build_moved(g: &mut Generator, state: OpState, shape: &[Size], sources: &[ValueId]) -> ValueId {
    let (element, range) = (element_of(g, sources[0]), g.joined_range(sources));
    let result = build(g, state, shape, element);
    g.with_range(result, range)
}

pub(super) fn axis_attr(axis: usize) -> Attr {
    Attr::int(axis as i64, Type::I32)
}
