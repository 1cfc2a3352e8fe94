//! Draws the element types and combiners of reductions.

use loopcheck_ir::Type;
use loopcheck_ir::dialect::arith::AtomicKind::{self, *};

use crate::text::{Feed, Text, Value, op};

pub fn element(text: &mut Text) -> Type {
    text.pick(&[
        Type::I32,
        Type::I32,
        Type::I32,
        Type::F32,
        Type::F32,
        Type::F32,
        Type::I64,
        Type::F64,
        Type::I8,
        Type::I16,
    ])
}

pub fn sum(element: Type) -> AtomicKind {
    if element.float_kind().is_some() { AddF } else { AddI }
}

pub fn product(element: Type) -> AtomicKind {
    if element.float_kind().is_some() { MulF } else { MulI }
}

/// Any kind of reduction, most often a sum.
pub fn kind(text: &mut Text, element: Type) -> AtomicKind {
    let kind = match element {
        Type::Float(_) => text.pick(&[AddF, AddF, AddF, MulF, MaximumF, MinimumF, MaxNumF, MinNumF]),
        _ => text.pick(&[AddI, AddI, AddI, MulI, AndI, OrI, XOrI, MaxS, MinS, MaxU, MinU]),
    };
    text.excluded.both_zeros |= matches!(kind, MaxNumF | MinNumF);
    kind
}

/// The input values for a reduction of this kind. Float products get values near 1, so that whether they overflow does
/// not depend on the order.
pub fn feed(kind: AtomicKind) -> Feed {
    if kind == MulF { Feed::Factors } else { Feed::Any }
}

pub fn name(kind: AtomicKind) -> &'static str {
    kind.combiner().expect("no kind here is `assign`").name()
}

pub fn combine(text: &mut Text, kind: AtomicKind, lhs: Value, rhs: Value) -> Value {
    op!(text, lhs.ty, "{} {lhs}, {rhs} : {}", name(kind), lhs.ty)
}

/// The numbers in `0..count`, shuffled with a probability of `percent` and otherwise ascending.
pub fn order(text: &mut Text, count: usize, percent: u8) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    if text.chance(percent) {
        (1..count).for_each(|last| order.swap(last, text.choices().below(last + 1)));
    }
    order
}
