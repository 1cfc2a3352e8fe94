//! Computes a bounding box of the cells that a range of ops accesses, in terms of values defined outside the range.
//!
//! Each induction variable of the range is replaced by its loop's bounds. The box must have a constant size, though its
//! position may vary. Conditions are ignored, so it can be larger than necessary.

use loopcheck_ir::dialect::affine::AffineFor;
use loopcheck_ir::{AffineOp, DYNAMIC, Module, OpId, ValueId};
use rustc_hash::FxHashSet;
use smallvec::smallvec;

use crate::bounds::Bounds;
use crate::expr::{Atom, Expr, Exprs};
use crate::range::Ranges;

/// One dimension of the box. It may extend beyond the memref, although the range accesses nothing there.
#[derive(Clone, Debug)]
pub struct Extent {
    pub start: Expr,
    pub length: i64,
    /// `start + length`.
    pub end: Expr,
    /// `-start`.
    pub offset: Expr,
    /// Whether `start` may lie outside the memref.
    pub may_start_outside: bool,
    pub may_end_outside: bool,
}

/// The most loops whose bounds are substituted to find one bound of one subscript.
const BOUND_LIMIT: u32 = 64;

/// The most candidate bounds that are kept for one subscript.
const CANDIDATE_LIMIT: usize = 6;

pub struct Footprint<'m> {
    module: &'m Module,
    inside: FxHashSet<OpId>,
    ranges: Ranges<'m>,
    bounds_left: u32,
}

impl<'m> Footprint<'m> {
    /// `inside` must hold every op of the range, at any depth.
    pub fn new(module: &'m Module, inside: FxHashSet<OpId>) -> Self {
        Self { module, inside, ranges: Ranges::new(module), bounds_left: 0 }
    }

    pub fn defines(&self, value: ValueId) -> bool {
        let owner =
            self.module.defining_op(value).or_else(|| self.module.block_owner(self.module.defining_block(value)?));
        owner.is_some_and(|owner| self.inside.contains(&owner))
    }

    /// Returns the shortest extent that can be shown to cover all `subscripts`, in a dimension of the given size.
    pub fn extent<'e>(&mut self, subscripts: impl Iterator<Item = &'e Expr>, size: i64) -> Option<Extent> {
        let limits: Vec<[Exprs; 2]> = subscripts
            .map(|subscript| {
                [false, true].map(|is_upper| {
                    self.bounds_left = BOUND_LIMIT;
                    self.limits(subscript, is_upper)
                })
            })
            .collect();
        let (mut low, mut high) = (i64::MAX, i64::MIN);
        for [lows, highs] in &limits {
            low = low.min(lows.iter().filter_map(|limit| Some(self.ranges.of(limit)?.low)).fold(0, i64::max));
            high =
                high.max(highs.iter().filter_map(|limit| Some(self.ranges.of(limit)?.high)).fold(i64::MAX, i64::min));
        }
        let high = if size == DYNAMIC { high } else { high.min(size - 1) };
        let fixed = (high < 1 << 30).then(|| (Expr::from(low), high.saturating_sub(low).saturating_add(1)));
        let [lows, highs] = [0, 1].map(|side| shared_limits(&limits, side));
        let moving = lows.iter().flat_map(|low| {
            highs.iter().filter_map(|high| Some((low.clone(), high.constant_difference(low)?.checked_add(1)?)))
        });
        let extents =
            fixed.into_iter().chain(moving).filter_map(|(start, length)| self.checked_extent(start, length, size));
        extents.min_by_key(|extent| extent.length)
    }

    /// Builds an extent, or returns `None` if its ends could overflow. They are computed even when the range accesses
    /// nothing.
    fn checked_extent(&mut self, start: Expr, length: i64, size: i64) -> Option<Extent> {
        let (end, offset) = (start.clone().plus(length).ok()?, start.times(-1).ok()?);
        let (first, limit) = (self.ranges.of(&start)?, self.ranges.of(&end)?);
        self.ranges.of(&offset)?;
        // `DYNAMIC` is `i64::MIN`, so for a dynamic size both comparisons with `size` report that the box may lie
        // outside.
        Some(Extent {
            start,
            length,
            end,
            offset,
            may_start_outside: first.low < 0 || first.high >= size,
            may_end_outside: limit.high > size,
        })
    }

    /// Returns upper bounds of `expr` if `is_upper`, and otherwise lower bounds. They use no value defined in the
    /// range.
    fn limits(&mut self, expr: &Expr, is_upper: bool) -> Exprs {
        let mut sums: Exprs = smallvec![expr.constant.into()];
        for (atom, coefficient) in expr.terms() {
            let terms = self.atom_limits(atom, is_upper == (*coefficient > 0));
            let extended = sums
                .iter()
                .flat_map(|sum| terms.iter().filter_map(|term| sum.clone().add_scaled(term, *coefficient).ok()));
            sums = extended.take(CANDIDATE_LIMIT).collect();
        }
        sums
    }

    fn atom_limits(&mut self, atom: &Atom, is_upper: bool) -> Exprs {
        if !atom.any_value(&mut |value| self.defines(value)) {
            return smallvec![Expr::default().with_new_term(atom.clone(), 1)];
        }
        match atom {
            Atom::Value(value) if self.bounds_left > 0 => {
                self.bounds_left -= 1;
                let Some(bounds) = Bounds::of_iv(self.module, *value) else { return Exprs::new() };
                let ends: Exprs = match bounds.trip_count() {
                    _ if !is_upper => bounds.lower,
                    Some(trips @ 1..) => {
                        bounds.lower[0].clone().add_scaled(&(trips - 1).into(), bounds.step).into_iter().collect()
                    }
                    _ => bounds.upper.into_iter().filter_map(|upper| upper.plus(-1).ok()).collect(),
                };
                ends.iter().flat_map(|end| self.limits(end, is_upper)).collect()
            }
            Atom::Value(_) => Exprs::new(),
            Atom::Binary(op, sides) => match (op, sides[1].as_const()) {
                (AffineOp::Mod, Some(divisor @ 1..)) => smallvec![if is_upper { divisor - 1 } else { 0 }.into()],
                (AffineOp::FloorDiv | AffineOp::CeilDiv, Some(divisor @ 1..)) => self
                    .limits(&sides[0], is_upper)
                    .iter()
                    .filter_map(|limit| limit.divide(*op, divisor).ok())
                    .collect(),
                _ => Exprs::new(),
            },
        }
    }

    /// Whether `store` always writes every cell of the box.
    pub fn covers(&self, store: OpId, subscripts: &[Expr], extents: &[Extent]) -> bool {
        let module = self.module;
        let mut unit_loops = Vec::new();
        for around in module.ancestors(store).take_while(|around| self.inside.contains(around)) {
            let Some(target) = AffineFor::of(module, around) else { return false };
            match Bounds::of(module, target).ok().and_then(|bounds| Some((bounds.trip_count()?, bounds))) {
                Some((trips @ 1.., bounds)) if bounds.step == 1 => {
                    unit_loops.push((target.iv(module), bounds.lower[0].clone(), trips))
                }
                Some((1.., _)) => {}
                _ => return false,
            }
        }
        subscripts.iter().zip(extents).all(|(subscript, extent)| {
            let Ok(position) = subscript.minus(&extent.start) else { return false };
            let spans_extent = |(iv, lower, trips): &(ValueId, Expr, i64)| {
                *trips == extent.length && Expr::from(*iv).minus(lower).is_ok_and(|count| count == position)
            };
            // Each loop may account for only one dimension, because a store to `A[i, i]` does not cover a square.
            let spanning_loop = unit_loops.iter().position(spans_extent).map(|found| unit_loops.swap_remove(found));
            spanning_loop.is_some() || extent.length == 1 && position.as_const() == Some(0)
        })
    }
}

/// Returns the lower (side 0) or upper (side 1) bounds that hold for all subscripts. These are the bounds that every
/// subscript has up to a constant, each with the loosest of those constants.
fn shared_limits(limits: &[[Exprs; 2]], side: usize) -> Vec<Expr> {
    let looser = if side == 0 { i64::min } else { i64::max };
    let widen = |mut shared: Expr, others: &[Exprs; 2]| {
        let other = others[side].iter().find(|other| other.terms() == shared.terms())?;
        shared.constant = looser(shared.constant, other.constant);
        Some(shared)
    };
    limits[0][side].iter().filter_map(|first| limits[1..].iter().try_fold(first.clone(), widen)).collect()
}
