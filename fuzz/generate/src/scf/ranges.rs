//! Draws the bounds and the step of a loop.

use loopcheck_ir::Type;

use super::writer::{Bounded, Writer};

#[derive(Clone)]
pub(super) struct Range {
    pub lower: Bounded,
    pub upper: Bounded,
    pub step: Bounded,
    pub ty: Type,
    pub is_unsigned: bool,
}

impl Range {
    /// The induction variable `name`, with the range of values that it has in the loop's body.
    pub fn variable(&self, name: &str) -> Bounded {
        Bounded { name: name.into(), low: self.lower.low, high: self.lower.low.max(self.upper.high - 1) }
    }
}

impl Writer<'_, '_> {
    /// Draws one loop bound. `longest` is the value with which the loop runs longest, and `shortest` is the other
    /// extreme. The bound is the constant `longest`, or a value that varies between about these two.
    fn bound(&mut self, ty: Type, longest: i64, shortest: i64, odds: u8) -> Bounded {
        let (low, high) = (longest.min(shortest), longest.max(shortest));
        let outer =
            self.scope.indices.last().filter(|it| ty == Type::Index && low <= it.low && it.high <= high + 6).cloned();
        if let Some(outer) = outer.filter(|_| self.choices.chance(self.odds.triangular_bound)) {
            return outer;
        } else if ty == Type::Index && self.choices.chance(self.odds.min_max_bound) {
            let (op, symbol) = (
                if longest > shortest { "min" } else { "max" },
                self.symbol(ty, longest + (longest - shortest).signum(), shortest),
            );
            let name = self.op(format_args!("affine.{op} affine_map<()[s0] -> (s0, {longest})>()[{}]", symbol.name));
            return Bounded { name, low, high };
        }
        if self.choices.chance(odds) { self.symbol(ty, longest, shortest) } else { self.constant(longest, ty) }
    }

    /// A range of type `index`. On all inputs together, the induction variable covers fewer than `span + 14` values.
    pub fn index_range(&mut self, span: i64) -> Range {
        self.range_near(Type::Index, 0, span)
    }

    fn range_near(&mut self, ty: Type, origin: i64, span: i64) -> Range {
        let odds = self.odds;
        let first = origin + if self.choices.chance(odds.shifted_bound) { self.choices.between(-3, 3) } else { 0 };
        let length = if self.choices.chance(odds.short_loop) {
            self.choices.between(-2, 1)
        } else {
            self.choices.between(2, span)
        };
        let stride = if self.choices.chance(odds.step) { self.choices.between(2, 4) } else { 1 };
        let lower = self.bound(ty, first, first + 4, odds.symbolic_bound / 2);
        let upper = self.bound(ty, first + length, first - 3, odds.symbolic_bound);
        let step = if self.choices.chance(odds.symbolic_bound / 4) {
            self.symbol(ty, stride, 3)
        } else {
            self.constant(stride, ty)
        };
        Range { lower, upper, step, ty, is_unsigned: false }
    }

    /// The range of a sequential loop. Its induction variable may have a narrow type and come close to that type's
    /// limits.
    pub fn counter_range(&mut self) -> Range {
        if !self.choices.chance(self.odds.integer_counter) {
            return self.index_range(9);
        }
        let (ty, is_unsigned) =
            (self.choices.pick(&[Type::I32, Type::I8, Type::I64, Type::I8]), self.choices.chance(self.odds.unsigned));
        let range = match (ty, self.choices.below(4)) {
            // The upper bound minus the lower bound is so large that it can overflow `i8`.
            (Type::I8, 3) => {
                let middle = if is_unsigned { 128 } else { 0 };
                let ends = [
                    middle - self.choices.between(60, 100),
                    middle + self.choices.between(50, 90),
                    self.choices.between(17, 35),
                ];
                let [lower, upper, step] = ends.map(|value| self.constant(value, ty));
                Range { lower, upper, step, ty, is_unsigned }
            }
            (Type::I8, 1 | 2) => {
                let origin = self.choices.pick(if is_unsigned { &[123, 238] } else { &[110, -120] });
                self.range_near(ty, origin, 9)
            }
            _ => self.range_near(ty, if is_unsigned { 6 } else { 0 }, 9),
        };
        Range { is_unsigned, ..range }
    }
}
