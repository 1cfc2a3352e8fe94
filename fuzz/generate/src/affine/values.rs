//! Draws the expressions that a nest computes.
//!
//! Most ops let every bit of their operands affect the result, so that one wrong load is still visible many iterations
//! later. Floats are added and scaled by powers of two, which keeps them exact for as long as they fit.

use loopcheck_ir::OpKind;
use loopcheck_ir::dialect::arith::FloatBinary::{AddF, MaximumF, MinimumF, MulF, SubF};
use loopcheck_ir::dialect::arith::IntBinary::{AddI, AndI, MaxSI, MaxUI, MinSI, MinUI, MulI, OrI, SubI, XOrI};
use smallvec::SmallVec;

use super::draw::Planner;
use super::plan::{Access, Expression, Index, Statement};

fn binary(kind: impl Into<OpKind>, lhs: Expression, rhs: Expression) -> Expression {
    Expression::Binary(kind.into(), Box::new([lhs, rhs]))
}

impl Planner<'_, '_> {
    fn is_float(&self) -> bool {
        self.plan.element.float_kind().is_some()
    }

    /// Draws a store. Its value is computed from the value in scope at `using`, or from a load if that is `None`.
    pub fn store(&mut self, using: Option<usize>) -> Statement {
        let destination = Box::new(self.destination());
        let mut value = using.map_or_else(|| self.load(), Expression::Value);
        for _ in 0..self.choices.pick(&[0, 1, 1, 1, 1, 2, 2, 2]) {
            let operand = self.operand();
            value = self.combine(value, operand);
        }
        // With fewer subscripts than loops, several iterations store to one element. Unless the new value depends on
        // the old one, only the last of them is observable.
        if destination.subscripts.len() < self.loops.len() && self.choices.chance(85) {
            value = self.updated(&destination, value);
        }
        if self.choices.chance(self.odds.spill) {
            value = Expression::Spilled(Box::new(value));
        }
        Statement::Store(destination, value)
    }

    /// Loads `cell` and combines it with `value`.
    pub fn updated(&mut self, cell: &Access, value: Expression) -> Expression {
        let old = self.access(cell.buffer, cell.subscripts.clone());
        self.combine(Expression::Load(Box::new(old)), value)
    }

    pub fn load(&mut self) -> Expression {
        Expression::Load(Box::new(self.source()))
    }

    pub fn operand(&mut self) -> Expression {
        match self.choices.weighted(&[14, 3, 2, 1]) {
            0 => self.load(),
            1 => self.value_in_scope(),
            2 => {
                let variable = self.any_loop();
                let index = self.subscript(variable);
                match self.choices.below(8) {
                    0..6 => Expression::Index(index),
                    which => {
                        let other = Index::constant(self.choices.between(0, 9)).with(self.any_loop(), -1);
                        Expression::MinMax([OpKind::AffineMin, OpKind::AffineMax][which - 6], Box::new([index, other]))
                    }
                }
            }
            _ if self.choices.chance(self.odds.extreme_constant) => {
                Expression::Constant(self.choices.pick(&[i64::MIN, i64::MAX]))
            }
            _ => Expression::Constant(self.choices.pick(&[1, 2, 7, -3])),
        }
    }

    pub fn value_in_scope(&mut self) -> Expression {
        let readable: SmallVec<[usize; 8]> = (0..self.scope.len()).rev().filter(|&value| self.scope[value]).collect();
        let position = self.choices.below(readable.len()).min(self.choices.below(readable.len()));
        Expression::Value(readable[position])
    }

    fn combine(&mut self, lhs: Expression, rhs: Expression) -> Expression {
        let (add, subtract, multiply, factors): (OpKind, OpKind, OpKind, _) = match self.is_float() {
            true => (AddF.into(), SubF.into(), MulF.into(), [2, -1, -2]),
            false => (AddI.into(), SubI.into(), MulI.into(), [3, 5, -7]),
        };
        match self.choices.weighted(&[12, 6, 8, 5, 1]) {
            0 => binary(add, lhs, rhs),
            1 => binary(subtract, rhs, lhs),
            2 => binary(add, binary(multiply, lhs, Expression::Constant(self.choices.pick(&factors))), rhs),
            3 if self.is_float() => binary(subtract, lhs, rhs),
            3 => binary(self.choices.pick(&[XOrI, XOrI, MulI]), lhs, rhs),
            _ => Expression::Select(Box::new([lhs, rhs, self.value_in_scope()])),
        }
    }

    /// Draws the initial value of an `iter_arg`. It is seldom the identity of a reduction, because an identity would
    /// hide a transform that adds it in twice.
    pub fn initial_value(&mut self) -> Expression {
        match self.choices.chance(25) {
            true if self.choices.chance(self.odds.extreme_constant) => {
                Expression::Constant(self.choices.pick(&[i64::MIN, i64::MAX]))
            }
            true => Expression::Constant(self.choices.pick(&[0, 1, 5, -2])),
            false => self.value_in_scope(),
        }
    }

    /// Draws the values that a loop yields. `own` holds the positions of its `iter_args` in the scope.
    pub fn next_values(&mut self, own: &[usize], is_recurrence: bool) -> Vec<Expression> {
        let next = |(position, &value): (usize, &usize)| {
            let current = Expression::Value(value);
            match if is_recurrence { self.choices.weighted(&[0, 6, 3, 1, 1]) } else { 0 } {
                0 => binary(self.reduction(), current, self.load()),
                1 => {
                    let (carried, operand) = (Expression::Value(self.choices.pick(own)), self.operand());
                    self.combine(carried, operand)
                }
                2 => Expression::Value(own[(position + 1) % own.len()]),
                3 => Expression::Index(Index::of(self.any_loop())),
                _ => self.operand(),
            }
        };
        own.iter().enumerate().map(next).collect()
    }

    fn reduction(&mut self) -> OpKind {
        match self.is_float() {
            true => self.choices.pick(&[AddF, AddF, AddF, AddF, MaximumF, MinimumF]).into(),
            false if self.choices.chance(40) => {
                self.choices.pick(&[MulI, XOrI, AndI, OrI, MaxSI, MinSI, MaxUI, MinUI]).into()
            }
            false => AddI.into(),
        }
    }
}
