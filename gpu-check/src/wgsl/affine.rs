//! Affine maps and index arithmetic.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::dialect::affine::{AffineIf, Applied};
use loopcheck_ir::{AffineExpr, AffineOp, OpId, OpKind, ValueId};

use super::{Translated, Translator, Word};

impl Translator<'_> {
    pub(super) fn affine(&mut self, expr: &AffineExpr, applied: Applied) -> Translated<String> {
        let (op, [lhs, rhs]) = match expr {
            AffineExpr::Const(value) => return Ok(Word::Wide.literal(*value)),
            AffineExpr::Dim(_) | AffineExpr::Symbol(_) => return self.scalar(applied.operand(expr).expect("a leaf")),
            AffineExpr::Binary(op, sides) => (op, &**sides),
        };
        let (a, b) = (self.affine(lhs, applied)?, self.affine(rhs, applied)?);
        Ok(match op {
            AffineOp::Add => format!("({a} + {b})"),
            AffineOp::Mul => format!("({a} * {b})"),
            AffineOp::Mod => format!("modulo_64({a}, {b})"),
            AffineOp::FloorDiv => format!("floor_div_64({a}, {b})"),
            AffineOp::CeilDiv => format!("ceil_div_64({a}, {b})"),
        })
    }

    /// The `min` or `max` of `exprs`.
    pub(super) fn extreme(&mut self, pick: &str, exprs: &[AffineExpr], applied: Applied) -> Translated<String> {
        let first = self.affine(&exprs[0], applied)?;
        let best = exprs[1..].iter().try_fold(first, |best, expr| -> Translated<String> {
            Ok(format!("{pick}({best}, {})", self.affine(expr, applied)?))
        })?;
        Ok(self.temporary(Word::Wide, &best))
    }

    pub(super) fn affine_value(&mut self, op: OpId) -> Translated {
        let applied = Applied::of(self.module, op, "map", 0);
        let pick = if self.module.kind(op) == OpKind::AffineMin { "min" } else { "max" };
        let value = self.extreme(pick, &applied.map.results, applied)?;
        self.define(self.module.result(op), &value)
    }

    pub(super) fn affine_condition(&mut self, op: AffineIf) -> Translated<String> {
        let (set, applied) = (op.condition(self.module), op.constraints(self.module));
        let mut tests = Vec::new();
        for (expr, &is_equality) in applied.map.results.iter().zip(&*set.equalities) {
            tests.push(format!("({} {} 0)", self.affine(expr, applied)?, if is_equality { "==" } else { ">=" }));
        }
        Ok(if tests.is_empty() { "true".into() } else { tests.join(" & ") })
    }

    pub(super) fn mixed(&mut self, list: &[Mixed]) -> Translated<Vec<String>> {
        let entry = |entry: &Mixed| match *entry {
            Mixed::Static(literal) => Ok(Word::Wide.literal(literal)),
            Mixed::Dynamic(value) => self.scalar(value),
        };
        list.iter().map(entry).collect()
    }

    /// The basis without its outer bound.
    fn basis(&mut self, op: OpId, dynamic: &[ValueId], digits: usize) -> Translated<Vec<String>> {
        let basis = Mixed::list(self.module, op, "static_basis", dynamic);
        self.mixed(&basis[basis.len() + 1 - digits..])
    }

    pub(super) fn linearize(&mut self, op: OpId) -> Translated {
        let module = self.module;
        let digits = self.scalars(module.segment(op, 0))?;
        let basis = self.basis(op, module.segment(op, 1), digits.len())?;
        let step = |linear, (digit, size)| format!("({linear} * {size} + {digit})");
        self.define(module.result(op), &digits[1..].iter().zip(basis).fold(digits[0].clone(), step))
    }

    pub(super) fn delinearize(&mut self, op: OpId) -> Translated {
        let (operands, digits) = (self.module.operands(op), self.module.results(op));
        let (mut rest, basis) = (self.scalar(operands[0])?, self.basis(op, &operands[1..], digits.len())?);
        for (&digit, size) in digits[1..].iter().zip(basis).rev() {
            self.define(digit, &format!("modulo_64({rest}, {size})"))?;
            rest = self.temporary(Word::Wide, &format!("floor_div_64({rest}, {size})"));
        }
        self.define(digits[0], &rest)
    }
}
