//! Small helpers that rules of several dialects use.

use loopcheck_ir::dialect::arith::AtomicKind;
use loopcheck_ir::{AffineExpr, AffineMap, Attr, OpId, OpKind, OpState, Type, ValueId};

use crate::builder::Generator;
use crate::range::{INPUTS, Shape, Size};

/// The parts of an op with one result.
pub(crate) fn state(kind: impl Into<OpKind>, operands: &[ValueId], result: Type) -> OpState {
    OpState::new(kind).operands(operands).result(result)
}

/// Builds an op and offers all its results, about which nothing is known.
pub(crate) fn offer_results(g: &mut Generator, state: OpState) -> Option<()> {
    let op = g.build(state);
    offer_all(g, op)
}

pub(crate) fn offer_all(g: &mut Generator, op: OpId) -> Option<()> {
    g.results(op).to_vec().into_iter().try_for_each(|result| g.offer(result))
}

/// An `i1` argument that has this value on every input, although no pass can know that.
pub(crate) fn hidden_condition(g: &mut Generator, value: bool) -> ValueId {
    g.symbol(Type::I1, [value.into(); INPUTS])
}

/// The map from `loops` dimensions to those at `positions`.
pub(crate) fn projection(loops: usize, positions: &[usize]) -> AffineMap {
    AffineMap::new(loops as u32, 0, positions.iter().map(|&position| AffineExpr::Dim(position as u32)))
}

pub(crate) fn sizes_at(shape: &[Size], positions: &[usize]) -> Shape {
    positions.iter().map(|&position| shape[position]).collect()
}

pub(crate) fn position_array(positions: &[usize]) -> Attr {
    Attr::IntArray(64, positions.iter().map(|&position| position as i64).collect())
}

/// Splits `0..count` into the numbers that are drawn, each with a probability of `percent`, and the others.
pub(crate) fn subset(g: &mut Generator, count: usize, percent: u8) -> (Vec<usize>, Vec<usize>) {
    (0..count).partition(|_| g.chance(percent))
}

/// `0..count`, shuffled with a probability of `percent`.
pub(crate) fn order(g: &mut Generator, count: usize, percent: u8) -> Vec<usize> {
    if g.chance(percent) { g.choices.permutation(count) } else { (0..count).collect() }
}

/// The `iterator_types` of a `linalg` or `vector` op, whose attribute has the name `attribute`.
pub(crate) fn iterators(attribute: &'static str, is_reduced: &[bool]) -> Attr {
    Attr::array(is_reduced.iter().map(|&it| Attr::Enum(attribute, if it { "reduction" } else { "parallel" })))
}

pub(crate) fn sum_of(element: Type) -> AtomicKind {
    if element.float_kind().is_some() { AtomicKind::AddF } else { AtomicKind::AddI }
}

pub(crate) fn product_of(element: Type) -> AtomicKind {
    if element.float_kind().is_some() { AtomicKind::MulF } else { AtomicKind::MulI }
}

/// `count` as a product of `factors` numbers.
pub(crate) fn factorise(g: &mut Generator, mut count: i64, factors: usize) -> Vec<i64> {
    let mut sizes = Vec::new();
    for _ in 1..factors {
        let divisors: Vec<i64> = (1..=count.clamp(1, 16)).filter(|divisor| count % divisor == 0).collect();
        sizes.push(g.pick(&divisors));
        count /= sizes[sizes.len() - 1];
    }
    sizes.extend((factors > 0).then_some(count));
    sizes
}
