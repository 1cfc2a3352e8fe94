//! Chooses the op of each statement.
//!
//! A program draws its statements from a few ops only. Then each pair of them meets several times, and an op on which
//! the tool crashes spoils few programs.

use loopcheck_ir::{OpKind, Release};
use smallvec::SmallVec;

use super::{Generator, is_elementwise};
use crate::profile::{OpWeights, Profile};

/// Regions are nested at most this deep.
const MAX_DEPTH: u32 = 6;

type Ops = SmallVec<[OpKind; 16]>;

#[derive(Default)]
pub(super) struct Palette {
    top: Ops,
    body: Ops,
    latest: Option<OpKind>,
}

fn is_loop(kind: OpKind) -> bool {
    use OpKind::*;
    matches!(kind, AffineFor | AffineParallel | ScfFor | ScfWhile | ScfParallel | ScfForall | GpuLaunch)
}

impl Generator<'_, '_> {
    /// Whether programs may hold the op.
    pub fn has(&self, kind: OpKind) -> bool {
        let exists = match kind {
            OpKind::VectorSplat | OpKind::VectorExtractElement | OpKind::VectorInsertElement => {
                self.release == Release::V19
            }
            OpKind::LinalgNamed(named) => named.exists_in(self.release),
            _ => true,
        };
        exists && !self.lacking.contains(&kind)
    }

    fn draw_ops(&mut self, weights: &OpWeights, count: usize) -> Ops {
        let mut ops = Ops::new();
        for _ in 0..4 * count {
            let kind = weights.draw(self.choices);
            ops.extend(self.has(kind).then_some(kind));
            if ops.len() == count {
                break;
            }
        }
        ops
    }

    pub(super) fn draw_palette(&mut self, profile: &Profile, favoured: &[OpKind]) -> Palette {
        let count = self.pick(&[4, 2, 3, 6, 8, 12]);
        let (mut top, mut body) = (self.draw_ops(&profile.top, count), self.draw_ops(&profile.body, count.min(6)));
        if !favoured.is_empty() && self.chance(92) {
            let chosen: Ops = (0..self.pick(&[1, 2, 2, 3, 4])).map(|_| self.pick(favoured)).collect();
            let chosen: Ops = chosen.into_iter().filter(|&kind| self.has(kind)).collect();
            // A profile of loop nests keeps its loops, and gets the favoured ops in their bodies.
            let is_of_nests = 2 * top.iter().filter(|&&kind| is_loop(kind)).count() > top.len();
            let at_top = chosen.iter().filter(|&&kind| is_loop(kind) || !is_of_nests);
            top.extend(at_top.cycle().take(count).copied());
            body.extend(chosen.iter().filter(|&&kind| !is_loop(kind)).cycle().take(count.min(6)).copied());
        }
        Palette { top, body, latest: None }
    }

    /// Applies the rule of `kind`.
    pub fn apply(&mut self, kind: OpKind) -> Option<()> {
        if !self.has(kind) || self.scope.depth > MAX_DEPTH {
            return None;
        }
        self.budget = self.budget.checked_sub(1)?;
        (self.rules)(kind)(self, kind)
    }

    /// Adds one op of the palette, with whatever it needs. A few ops are tried, since not each can stand everywhere.
    pub fn statement(&mut self) {
        let attempt = |this: &mut Self| {
            let is_repeated = this.wants(|odds| odds.repeated_op);
            let ops = if this.scope.is_top { &this.palette.top } else { &this.palette.body };
            let drawn = *ops.get(this.choices.below(ops.len()))?;
            let kind = this.palette.latest.filter(|_| is_repeated).unwrap_or(drawn);
            this.palette.latest = Some(kind).filter(|&kind| !is_loop(kind));
            this.apply(kind)
        };
        (0..3).find_map(|_| attempt(self));
    }

    /// An elementwise op, from the palette if it has one.
    pub fn elementwise_kind(&mut self) -> OpKind {
        static ALL: std::sync::LazyLock<Vec<OpKind>> = std::sync::LazyLock::new(|| {
            let is_arith = |kind: &OpKind| is_elementwise(*kind) && kind.name().starts_with("arith.");
            OpKind::all().into_iter().filter(is_arith).collect()
        });
        let own = self.palette.top.iter().chain(&self.palette.body).copied();
        let own: Ops = own.filter(|&kind| is_elementwise(kind)).collect();
        self.pick(if own.is_empty() { &ALL } else { &own })
    }
}
