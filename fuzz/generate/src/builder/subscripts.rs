//! Draws the subscripts that follow the enclosing loops.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::{AffineOp, Type, ValueId};
use smallvec::SmallVec;

use super::{Generator, Index, Indices};
use crate::range::per_input;

pub(super) type Variables = SmallVec<[ValueId; 4]>;

impl Generator<'_, '_> {
    pub(super) fn variables(&self) -> Variables {
        self.loops.iter().map(|it| it.variable).filter(|&variable| self.type_of(variable) == Type::Index).collect()
    }

    /// The enclosing induction variables, sometimes with two of them swapped.
    pub(super) fn shuffled_variables(&mut self) -> Variables {
        let mut variables = self.variables();
        if let Some(last) = variables.len().checked_sub(1).filter(|&last| last > 0 && self.wants(|it| it.transposed)) {
            variables.swap(self.below(last), last);
        }
        variables
    }

    /// An `index` argument between `low` and `high`.
    fn small_symbol(&mut self, low: i64, high: i64) -> ValueId {
        let values = per_input(|input| if input == 0 { high } else { self.between(low, high) });
        self.symbol(Type::Index, values)
    }

    /// A subscript that follows `variable`.
    pub fn subscript(&mut self, variable: ValueId) -> Index {
        let index = Index::of(variable);
        let other = |this: &mut Self| this.any_variable().unwrap_or(variable);
        if self.wants(|odds| odds.divided_subscript) {
            let op = self.pick(&[AffineOp::Mod, AffineOp::FloorDiv, AffineOp::Mod, AffineOp::CeilDiv]);
            let index = if self.chance(30) { index.with(other(self), 1) } else { index };
            return index.scaled(op, Mixed::Static(self.between(2, 4)));
        }
        if self.wants(|odds| odds.semi_affine) {
            let op = self.pick(&[AffineOp::Mul, AffineOp::Mod, AffineOp::FloorDiv, AffineOp::CeilDiv]);
            return index.scaled(op, Mixed::Dynamic(self.small_symbol(1, 3)));
        }
        if !self.wants(|odds| odds.complex_subscript) {
            return index;
        }
        match self.below(6) {
            0 | 1 => Index::default().with(variable, self.pick(&[2, 2, 3])),
            2 => Index::default().with(variable, -1),
            3 | 4 => index.with(other(self), self.pick(&[1, -1, 2])),
            _ => index.with(self.small_symbol(0, 3), 1),
        }
    }

    /// Adds small offsets to the subscripts, which creates a loop-carried dependence. Returns whether it did.
    pub(super) fn add_distance(&mut self, subscripts: &mut Indices) -> bool {
        let offsets: &[i64] = if self.wants(|odds| odds.any_distance) {
            &[-1, 1, -1, 1, 0, -2, 2, 3]
        } else if self.wants(|odds| odds.forward_distance) {
            self.pick(&[&[-1, -1, 0, 0, -2][..], &[1, 1, 0, 0, 2]])
        } else {
            return false;
        };
        if subscripts.len() > 1 && self.wants(|odds| odds.complex_subscript) {
            subscripts.swap(0, 1);
        }
        subscripts.iter_mut().for_each(|subscript| subscript.constant += self.choices.pick(offsets));
        true
    }
}
