//! Converts integers to and from their emulated forms: a wide one as two halves, and a narrow one in a wider type.

use loopcheck_ir::dialect::arith::{Cast, IntBinary};
use loopcheck_ir::{Attr, Builder, OpKind, OpState, Type, ValueId};

/// The shape and the width of an integer or of a vector of them.
fn integers(ty: Type) -> Option<(&'static [i64], u32)> {
    match (ty, ty.element()) {
        (Type::Int(_) | Type::Vector(_), Type::Int(width)) => Some((ty.shape().unwrap_or(&[]), width)),
        _ => None,
    }
}

/// Whether `halves` has a last dimension of two for the low and the high half of each integer of `whole`.
fn are_halves(whole: Type, halves: Type) -> bool {
    let both = integers(whole).zip(integers(halves));
    both.is_some_and(|((shape, width), (new_shape, half))| width == 2 * half && new_shape == [shape, &[2]].concat())
}

/// Whether `target` is how upstream emulates `source`.
pub(super) fn is_convertible(source: Type, target: Type) -> bool {
    let is_widened = integers(source).is_some_and(|(_, width)| (2..8).contains(&width))
        && integers(target).is_some_and(|(_, width)| width >= 8)
        && source.with_element(target.element()) == target;
    is_widened || are_halves(source, target)
}

fn half_width(builder: &mut Builder, whole: Type) -> ValueId {
    let width = whole.element().int_width().expect("a vector of integers");
    let ty = whole.with_element(Type::I32);
    let amount = builder.constant(Attr::dense(ty, vec![u64::from(width / 2)]));
    resize(builder, amount, whole)
}

/// Truncates or zero-extends.
pub(super) fn resize(builder: &mut Builder, value: ValueId, to: Type) -> ValueId {
    match builder.type_of(value).element().int_width().cmp(&to.element().int_width()) {
        std::cmp::Ordering::Less => builder.cast(Cast::ExtUI, value, to),
        std::cmp::Ordering::Equal => value,
        std::cmp::Ordering::Greater => builder.cast(Cast::TruncI, value, to),
    }
}

fn lanes(whole: Type) -> i64 {
    whole.shape().unwrap_or(&[]).iter().product()
}

fn split(builder: &mut Builder, value: ValueId, to: Type) -> ValueId {
    let whole = builder.type_of(value);
    let flat = Type::vector(&[lanes(whole)], whole.element());
    let low =
        builder.cast(if whole.is_scalar() { OpKind::VectorBroadcast } else { OpKind::VectorShapeCast }, value, flat);
    let amount = half_width(builder, flat);
    let high = builder.binary(IntBinary::ShRUI, low, amount);
    let halves = [low, high].map(|half| resize(builder, half, flat.with_element(to.element())));
    let state = OpState::new(OpKind::VectorInterleave).operands(&halves);
    let pairs = builder.value(state.result(Type::vector(&[2 * lanes(whole)], to.element())));
    builder.cast(OpKind::VectorShapeCast, pairs, to)
}

fn join(builder: &mut Builder, value: ValueId, whole: Type) -> ValueId {
    let (half, flat) = (builder.type_of(value).element(), Type::vector(&[lanes(whole)], whole.element()));
    let pairs = builder.cast(OpKind::VectorShapeCast, value, Type::vector(&[2 * lanes(whole)], half));
    let state = OpState::new(OpKind::VectorDeinterleave).operands(&[pairs]);
    let halves = builder.build(state.results(&[flat.with_element(half); 2]));
    let [low, high] = [0, 1].map(|at| builder.results(halves)[at]).map(|half| resize(builder, half, flat));
    let amount = half_width(builder, flat);
    let high = builder.binary(IntBinary::ShLI, high, amount);
    let joined = builder.binary(IntBinary::OrI, low, high);
    if !whole.is_scalar() {
        return builder.cast(OpKind::VectorShapeCast, joined, whole);
    }
    let state = OpState::new(OpKind::VectorExtract).operands(&[joined]);
    builder.value(state.attr("static_position", Attr::i64_array(&[0])).result(whole))
}

/// The two types must be equal, or [convertible](is_convertible) in one direction.
pub(super) fn convert(builder: &mut Builder, value: ValueId, to: Type) -> ValueId {
    match builder.type_of(value) {
        from if from == to => value,
        from if are_halves(from, to) => split(builder, value, to),
        from if are_halves(to, from) => join(builder, value, to),
        _ => resize(builder, value, to),
    }
}
