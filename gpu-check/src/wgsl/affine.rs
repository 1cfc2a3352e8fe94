//! Translates affine maps and sets, `affine.linearize_index` and `affine.delinearize_index`.
//!
//! Expressions are computed as they are written, in 32 bits where their range allows it.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::dialect::affine::{AffineIf, Applied};
use loopcheck_ir::dialect::arith::{IntBinary, IntPredicate};
use loopcheck_ir::{AffineExpr, AffineOp, OpId, OpKind, ValueId};

use super::{Translated, Translator, Value, Word};

impl Translator<'_> {
    pub(super) fn affine(&mut self, expr: &AffineExpr, applied: Applied) -> Translated<Value> {
        let value = self.affine_expression(expr, applied)?;
        self.state.uses_i64 |= matches!(value, Value::Scalar(_, Word::I64));
        Ok(value)
    }

    fn affine_expression(&mut self, expr: &AffineExpr, applied: Applied) -> Translated<Value> {
        let (op, [lhs, rhs]) = match expr {
            AffineExpr::Const(value) => return Ok(Value::index(*value)),
            AffineExpr::Dim(_) | AffineExpr::Symbol(_) => return self.get(applied.operand(expr).expect("a leaf")),
            AffineExpr::Binary(op, sides) => (op, &**sides),
        };
        let (a, b) = (&self.affine(lhs, applied)?, &self.affine(rhs, applied)?);
        Ok(match op {
            AffineOp::Add => Value::binary(IntBinary::AddI, a, b),
            AffineOp::Mul => Value::binary(IntBinary::MulI, a, b),
            AffineOp::Mod => Value::modulo(a, b),
            AffineOp::FloorDiv => Value::binary(IntBinary::FloorDivSI, a, b),
            AffineOp::CeilDiv => Value::binary(IntBinary::CeilDivSI, a, b),
        })
    }

    /// Returns a variable that holds the minimum or the maximum of `exprs`, according to `pick`.
    pub(super) fn min_or_max(&mut self, pick: IntBinary, exprs: &[AffineExpr], applied: Applied) -> Translated<Value> {
        let mut best = self.affine(&exprs[0], applied)?;
        for expr in &exprs[1..] {
            best = Value::binary(pick, &best, &self.affine(expr, applied)?);
        }
        Ok(self.store_in_variable(&best))
    }

    pub(super) fn affine_value(&mut self, op: OpId) -> Translated {
        let applied = Applied::of(self.module, op, "map", 0);
        let pick = if self.module.kind(op) == OpKind::AffineMin { IntBinary::MinSI } else { IntBinary::MaxSI };
        let value = self.min_or_max(pick, &applied.map.results, applied)?;
        self.state.values.insert(self.module.result(op), value);
        Ok(())
    }

    pub(super) fn affine_condition(&mut self, op: AffineIf) -> Translated<String> {
        let (set, applied) = (op.condition(self.module), op.constraints(self.module));
        let mut tests = Vec::new();
        for (expr, &is_equality) in applied.map.results.iter().zip(&*set.equalities) {
            let predicate = if is_equality { IntPredicate::Eq } else { IntPredicate::Sge };
            tests.push(format!("({})", Value::compare(predicate, &self.affine(expr, applied)?, &Value::index(0))));
        }
        Ok(if tests.is_empty() { "true".into() } else { tests.join(" & ") })
    }

    pub(super) fn mixed(&mut self, list: &[Mixed]) -> Translated<Vec<Value>> {
        let entry = |entry: &Mixed| match *entry {
            Mixed::Static(literal) => Ok(Value::index(literal)),
            Mixed::Dynamic(value) => self.get(value),
        };
        list.iter().map(entry).collect()
    }

    /// Returns the basis for `count` indices without its outermost size, which does not affect the result.
    fn basis(&mut self, op: OpId, dynamic: &[ValueId], count: usize) -> Translated<Vec<Value>> {
        let basis = Mixed::list(self.module, op, "static_basis", dynamic);
        self.mixed(&basis[basis.len() + 1 - count..])
    }

    pub(super) fn linearize(&mut self, op: OpId) -> Translated {
        let module = self.module;
        let indices = self.get_all(module.segment(op, 0))?;
        let basis = self.basis(op, module.segment(op, 1), indices.len())?;
        let step = |linear, (index, size)| {
            Value::binary(IntBinary::AddI, &Value::binary(IntBinary::MulI, &linear, size), index)
        };
        self.define_value(module.result(op), &indices[1..].iter().zip(&basis).fold(indices[0].clone(), step));
        Ok(())
    }

    pub(super) fn delinearize(&mut self, op: OpId) -> Translated {
        let (operands, indices) = (self.module.operands(op), self.module.results(op));
        let (mut rest, basis) = (self.get(operands[0])?, self.basis(op, &operands[1..], indices.len())?);
        for (&index, size) in indices[1..].iter().zip(&basis).rev() {
            self.define_value(index, &Value::modulo(&rest, size));
            rest = self.store_in_variable(&Value::binary(IntBinary::FloorDivSI, &rest, size));
        }
        self.define_value(indices[0], &rest);
        Ok(())
    }
}
