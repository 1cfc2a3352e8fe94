//! Structural equality of ops, which ignores whatever printing and parsing may change.
//!
//! The two ops are walked side by side, and their values and blocks are matched in order of definition. Ops that
//! compute the same thing in different ways are not equal.

use rustc_hash::FxHashMap;

use crate::dialect::affine::Applied;
use crate::ops::{self, Op};
use crate::{AffineExpr, BlockId, Module, NamedAttr, OpId, OpKind, ValueId};

/// Structural equality. It ignores locations, the names of values, the order of attributes, attributes at their
/// default, and how affine subscripts number their operands. It does not simplify affine expressions.
pub fn same_op(a: &Module, a_op: OpId, b: &Module, b_op: OpId) -> bool {
    let mut matcher = Matcher::default();
    matcher.ops(Op::new(a, a_op), Op::new(b, b_op))
        && matcher.uses.iter().all(|(lhs, rhs)| matcher.values.get(lhs).unwrap_or(lhs) == rhs)
        && matcher.successors.iter().all(|(lhs, rhs)| matcher.blocks.get(lhs).unwrap_or(lhs) == rhs)
}

/// Whether two ops have the same kind, attributes and types, whatever their regions hold and their operands are.
pub fn same_head(a: &Module, a_op: OpId, b: &Module, b_op: OpId) -> bool {
    let (lhs, rhs, mut matcher) = (Op::new(a, a_op), Op::new(b, b_op), Matcher::default());
    lhs.kind() == rhs.kind()
        && a.types_of(lhs.results) == b.types_of(rhs.results)
        && has_attrs_of(lhs, rhs)
        && has_attrs_of(rhs, lhs)
        && matcher.operands(lhs, rhs) == Some(true)
        && matcher.uses.iter().all(|&(lhs, rhs)| a.type_of(lhs) == b.type_of(rhs))
}

/// Matches the values and blocks of two ops. Uses are only collected during the walk and are compared at the end,
/// because a use may come before its definition.
#[derive(Default)]
struct Matcher {
    values: FxHashMap<ValueId, ValueId>,
    blocks: FxHashMap<BlockId, BlockId>,
    uses: Vec<(ValueId, ValueId)>,
    successors: Vec<(BlockId, BlockId)>,
}

/// The map attributes that custom form prints as subscripts, such as `%a[%i + 1]`. Parsing may renumber their operands.
/// Each name comes with the number of other operands that precede the map's own.
fn inlined_maps(kind: OpKind) -> &'static [(&'static str, usize)] {
    match kind {
        OpKind::AffineLoad | OpKind::AffineVectorLoad | OpKind::AffinePrefetch => &[("map", 1)],
        OpKind::AffineStore | OpKind::AffineVectorStore => &[("map", 2)],
        OpKind::AffineParallel => &[("lowerBoundsMap", 0), ("upperBoundsMap", 0)],
        OpKind::AffineDmaStart => &[("src_map", 1), ("dst_map", 1), ("tag_map", 1)],
        OpKind::AffineDmaWait => &[("tag_map", 1)],
        _ => &[],
    }
}

/// Whether `other` has each attribute of `op`. An attribute at its default may be absent, and inlined maps are compared
/// separately.
fn has_attrs_of(other: Op, op: Op) -> bool {
    op.attrs().iter().all(|NamedAttr { name, value }| match other.attr(name) {
        Some(theirs) => value == theirs || inlined_maps(op.kind()).iter().any(|(map, _)| map == name),
        None => ops::of(op.kind()).is_some_and(|spec| spec.is_default(name, value)),
    })
}

/// Appends the pairs of corresponding items to `into`, and returns whether the lists have the same length.
fn pairs<T: Copy>(lhs: &[T], rhs: &[T], into: &mut impl Extend<(T, T)>) -> bool {
    into.extend(lhs.iter().copied().zip(rhs.iter().copied()));
    lhs.len() == rhs.len()
}

impl Matcher {
    fn ops(&mut self, lhs: Op, rhs: Op) -> bool {
        let (a, b) = (lhs.module, rhs.module);
        lhs.kind() == rhs.kind()
            && has_attrs_of(lhs, rhs)
            && has_attrs_of(rhs, lhs)
            && self.operands(lhs, rhs) == Some(true)
            && self.definitions(a, lhs.results, b, rhs.results)
            && pairs(a.successors(lhs.id), b.successors(rhs.id), &mut self.successors)
            && lhs.regions().len() == rhs.regions().len()
            && lhs.regions().iter().zip(rhs.regions()).all(|(&lhs, &rhs)| {
                let (lhs, rhs) = (a.blocks(lhs), b.blocks(rhs));
                pairs(lhs, rhs, &mut self.blocks) && lhs.iter().zip(rhs).all(|(&lhs, &rhs)| self.block(a, lhs, b, rhs))
            })
    }

    fn definitions(&mut self, a: &Module, lhs: &[ValueId], b: &Module, rhs: &[ValueId]) -> bool {
        pairs(lhs, rhs, &mut self.values) && lhs.iter().zip(rhs).all(|(&lhs, &rhs)| a.type_of(lhs) == b.type_of(rhs))
    }

    fn block(&mut self, a: &Module, lhs: BlockId, b: &Module, rhs: BlockId) -> bool {
        let mut theirs = b.ops(rhs);
        self.definitions(a, a.arguments(lhs), b, b.arguments(rhs))
            && a.ops(lhs).all(|op| theirs.next().is_some_and(|other| self.ops(Op::new(a, op), Op::new(b, other))))
            && theirs.next().is_none()
    }

    fn operands<'m>(&mut self, lhs: Op<'m>, rhs: Op<'m>) -> Option<bool> {
        let (mut ours, mut theirs) = (lhs.operands, rhs.operands);
        for &(name, before) in inlined_maps(lhs.kind()) {
            pairs(ours.split_off(..before)?, theirs.split_off(..before)?, &mut self.uses);
            let (our_map, their_map) = (lhs.attr(name)?.as_map()?, rhs.attr(name)?.as_map()?);
            let lhs = Applied::new(our_map, ours.split_off(..our_map.inputs())?);
            let rhs = Applied::new(their_map, theirs.split_off(..their_map.inputs())?);
            let mut results = our_map.results.iter().zip(their_map.results.iter());
            if our_map.results.len() != their_map.results.len() || !results.all(|(x, y)| self.exprs(lhs, x, rhs, y)) {
                return Some(false);
            }
        }
        Some(pairs(ours, theirs, &mut self.uses))
    }

    fn exprs(&mut self, lhs: Applied, x: &AffineExpr, rhs: Applied, y: &AffineExpr) -> bool {
        match (x, y) {
            (AffineExpr::Binary(ours, x), AffineExpr::Binary(theirs, y)) => {
                ours == theirs && self.exprs(lhs, &x[0], rhs, &y[0]) && self.exprs(lhs, &x[1], rhs, &y[1])
            }
            (AffineExpr::Dim(_), AffineExpr::Dim(_)) | (AffineExpr::Symbol(_), AffineExpr::Symbol(_)) => {
                pairs(lhs.operand(x).as_slice(), rhs.operand(y).as_slice(), &mut self.uses)
            }
            _ => x == y,
        }
    }
}
