//! Lowers affine expressions to instructions. They are not simplified, so an overflow happens where the text has it.

use loopcheck_ir::dialect::affine::{AffineIf, Applied};
use loopcheck_ir::dialect::arith::{IntBinary, IntPredicate};
use loopcheck_ir::{AffineExpr, AffineOp};

use super::{Lowerer, LoweringMode};
use crate::Scalar;
use crate::code::{Binary, Instr, Reg, RegClass, Subscript};
use crate::scalar::int::IntFlags;
use crate::scalar::{FastMath, ScalarOp};

/// Splits `x OP constant` into its two sides, if `OP` is `wanted` and the constant fits in an `i32`.
fn with_constant(expr: &AffineExpr, wanted: AffineOp) -> Option<(&AffineExpr, i32)> {
    match expr {
        AffineExpr::Binary(op, sides) if *op == wanted => Some((&sides[0], sides[1].as_const()?.try_into().ok()?)),
        _ => None,
    }
}

/// One of the instructions that this file emits, in the form that builds terms.
fn on_terms(instr: Instr) -> Instr {
    let (op, Binary { to, a, b }) = match instr {
        Instr::AffineAdd(operands) => (ScalarOp::Affine(AffineOp::Add), operands),
        Instr::Affine(operands, op) => (ScalarOp::Affine(op), operands),
        Instr::Int(operands, op, width, flags) => (ScalarOp::Int(op, width, flags), operands),
        Instr::CmpI(operands, predicate) => (ScalarOp::CmpI(predicate), operands),
        Instr::AndI(operands) => (ScalarOp::Int(IntBinary::AndI, 1, IntFlags::NONE), operands),
        _ => unreachable!("a symbolic run has no {instr:?}"),
    };
    Instr::Scalar { op, fast_math: FastMath::NONE, to, operands: [a, b, b] }
}

impl Lowerer<'_, '_> {
    pub(super) fn binary(&mut self, to: Option<Reg>, a: Reg, b: Reg, instr: impl FnOnce(Binary) -> Instr) -> Reg {
        let to = to.unwrap_or_else(|| self.temporary(RegClass::Scalar));
        let instr = instr(Binary { to, a, b });
        self.emit(if self.mode == LoweringMode::Symbolic { on_terms(instr) } else { instr });
        to
    }

    /// Emits `expr` and returns the register that holds its value. That register is `to`, if `to` is given.
    pub(super) fn expr(&mut self, expr: &AffineExpr, applied: Applied, to: Option<Reg>) -> Reg {
        let from = match expr {
            AffineExpr::Const(value) => self.constant(Scalar::index(*value)),
            AffineExpr::Dim(_) | AffineExpr::Symbol(_) => self.reg(applied.operand(expr).expect("a leaf")),
            AffineExpr::Binary(op, sides) => {
                let [lhs, rhs] = &**sides;
                let scaled = |plain, other| Some((plain, with_constant(other, AffineOp::Mul)?));
                if *op == AffineOp::Add
                    && self.mode != LoweringMode::Symbolic
                    && let Some((plain, (term, factor))) = scaled(lhs, rhs).or_else(|| scaled(rhs, lhs))
                {
                    let (a, b) = (self.expr(plain, applied, None), self.expr(term, applied, None));
                    return self.binary(to, a, b, |operands| Instr::AffineScaledAdd(operands, factor));
                }
                let (a, b) = (self.expr(lhs, applied, None), self.expr(rhs, applied, None));
                return match op {
                    AffineOp::Add => self.binary(to, a, b, Instr::AffineAdd),
                    _ => self.binary(to, a, b, |operands| Instr::Affine(operands, *op)),
                };
            }
        };
        to.into_iter().for_each(|to| _ = self.emit(Instr::Move { to, from }));
        to.unwrap_or(from)
    }

    /// Emits the minimum or maximum of a map's results. `pick` is `MinSI` or `MaxSI`.
    pub(super) fn min_or_max(&mut self, applied: Applied, pick: IntBinary, to: Option<Reg>) -> Reg {
        let (first, rest) = applied.map.results.split_first().expect("a verified map has a result");
        let mut best = self.expr(first, applied, to.filter(|_| rest.is_empty()));
        for expr in rest {
            let next = self.expr(expr, applied, None);
            best = self.binary(to, best, next, |operands| Instr::Int(operands, pick, 64, IntFlags::NONE));
        }
        best
    }

    /// Evaluates every constraint, as upstream's lowering does.
    pub(super) fn condition(&mut self, conditional: AffineIf) -> Reg {
        let applied = conditional.constraints(self.module);
        let zero = self.constant(Scalar::index(0));
        let mut all = None;
        for (expr, &equality) in applied.map.results.iter().zip(&*conditional.condition(self.module).equalities) {
            let value = self.expr(expr, applied, None);
            let predicate = if equality { IntPredicate::Eq } else { IntPredicate::Sge };
            let holds = self.binary(None, value, zero, |operands| Instr::CmpI(operands, predicate));
            all = Some(all.map_or(holds, |all| self.binary(None, all, holds, Instr::AndI)));
        }
        all.unwrap_or_else(|| self.constant(Scalar::bool(true)))
    }

    /// Emits a subscript. A trailing `+ constant` is left for the access to add without an overflow check. That is
    /// safe, because a sum that wraps is far out of bounds and so fails the bounds check.
    pub(super) fn subscript(&mut self, expr: &AffineExpr, applied: Applied) -> Subscript {
        let (expr, plus) = with_constant(expr, AffineOp::Add).unwrap_or((expr, 0));
        Subscript { reg: self.expr(expr, applied, None), plus }
    }
}
