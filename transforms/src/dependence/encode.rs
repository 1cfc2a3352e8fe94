//! Builds the dependence polyhedron of two accesses: the linear constraints under which both execute and touch the same
//! cell.
//!
//! Each value that changes inside the root loop becomes two variables, one for each access. A non-linear term becomes a
//! free variable, and a constraint that overflows is dropped. Both can only add solutions, so no dependence is lost.

use loopcheck_ir::dialect::affine::{AffineFor, AffineIf, Applied};
use loopcheck_ir::dialect::arith::IntBinary;
use loopcheck_ir::dialect::index::IndexBinary;
use loopcheck_ir::{AffineOp, Module, OpId, OpKind, ValueId};
use smallvec::{SmallVec, smallvec};

use super::solver::{Prepared, Row, System};
use super::varies;
use crate::analysis::Span;
use crate::bounds::Bounds;
use crate::expr::{Atom, Expr};
use crate::range::{Ranges, linear_arithmetic};

/// Beyond this many variables, new ones are left unconstrained.
const COLUMN_LIMIT: usize = 64;

/// The access that a variable belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    First,
    Second,
    /// The value does not change inside the root loop, so both accesses share the variable.
    Both,
}

struct Encoder<'m> {
    module: &'m Module,
    root: OpId,
    columns: SmallVec<[(Atom, Side, usize); 12]>,
    width: usize,
    system: System,
}

/// Encodes that both `ops` access the same cell. The system's forms are the distances from the first op to the second
/// in each of `loops`.
pub fn encode(module: &Module, root: OpId, ops: [OpId; 2], spans: [&[Span]; 2], loops: &[AffineFor]) -> Prepared {
    let mut encoder = Encoder { module, root, columns: SmallVec::new(), width: 1, system: System::default() };
    encoder.system.inequalities.reserve(16);
    for target in loops {
        let iv = Expr::from(target.iv(module));
        let Some(form) = encoder.difference((&iv, Side::Second), (&iv, Side::First), 0) else {
            return Prepared::Unknown;
        };
        encoder.system.forms.push(form);
    }
    encoder.domain(ops[0], Some(root), Side::First);
    encoder.domain(ops[1], Some(root), Side::Second);
    encoder.domain(root, None, Side::Both);
    for (first, second) in spans[0].iter().zip(spans[1]) {
        let (a, b) = ((&first.start, Side::First), (&second.start, Side::Second));
        if first.length == 1 && second.length == 1 {
            let row = encoder.difference(a, b, 0);
            encoder.system.equalities.extend(row);
        } else {
            let rows = [encoder.difference(a, b, first.length - 1), encoder.difference(b, a, second.length - 1)];
            encoder.system.inequalities.extend(rows.into_iter().flatten());
        }
    }
    encoder.system.prepare(encoder.width)
}

fn add_at(row: &mut Row, column: usize, amount: i64) -> Option<()> {
    if row.len() <= column {
        row.resize(column + 1, 0);
    }
    row[column] = row[column].checked_add(amount)?;
    Some(())
}

impl Encoder<'_> {
    /// Returns the row for `a - b + constant`, or `None` on overflow.
    fn difference(&mut self, a: (&Expr, Side), b: (&Expr, Side), constant: i64) -> Option<Row> {
        let mut row = smallvec![constant];
        self.add(&mut row, a.0, a.1, 1)?;
        self.add(&mut row, b.0, b.1, -1)?;
        Some(row)
    }

    fn add(&mut self, row: &mut Row, expr: &Expr, side: Side, factor: i64) -> Option<()> {
        add_at(row, 0, expr.constant.checked_mul(factor)?)?;
        for (atom, coefficient) in expr.terms() {
            let coefficient = coefficient.checked_mul(factor)?;
            if let Atom::Binary(AffineOp::Mod, sides) = atom
                && let Some(divisor @ 1..) = sides[1].as_const()
            {
                let quotient = self.column(&Atom::Binary(AffineOp::FloorDiv, sides.clone()), side);
                self.add(row, &sides[0], side, coefficient)?;
                add_at(row, quotient, coefficient.checked_mul(-divisor)?)?;
            } else {
                add_at(row, self.column(atom, side), coefficient)?;
            }
        }
        Some(())
    }

    /// Returns the row for `expr * factor + constant` plus a multiple of each of `columns`, or `None` on overflow.
    fn row(
        &mut self,
        (expr, side): (&Expr, Side),
        factor: i64,
        constant: i64,
        columns: &[(usize, i64)],
    ) -> Option<Row> {
        let mut row = smallvec![constant];
        self.add(&mut row, expr, side, factor)?;
        columns.iter().try_for_each(|&(column, coefficient)| add_at(&mut row, column, coefficient))?;
        Some(row)
    }

    fn at_least_zero(&mut self, expr: (&Expr, Side), factor: i64, constant: i64, columns: &[(usize, i64)]) {
        let row = self.row(expr, factor, constant, columns);
        self.system.inequalities.extend(row);
    }

    fn is_zero(&mut self, expr: (&Expr, Side), columns: &[(usize, i64)]) {
        let row = self.row(expr, 1, 0, columns);
        self.system.equalities.extend(row);
    }

    fn fresh_column(&mut self) -> usize {
        self.width += 1;
        self.width - 1
    }

    /// Returns the variable for an atom. Its first use also adds the constraints that define it.
    fn column(&mut self, atom: &Atom, side: Side) -> usize {
        let known = self.columns.iter().find(|(other, of, _)| (*of == side || *of == Side::Both) && other == atom);
        if let Some(&(.., column)) = known {
            return column;
        }
        let changes = atom.any_value(&mut |value| varies(self.module, self.root, value));
        let (side, column) = (if changes { side } else { Side::Both }, self.fresh_column());
        self.columns.push((atom.clone(), side, column));
        match atom {
            _ if column > COLUMN_LIMIT => {}
            Atom::Value(value) => self.define_value(*value, side, column),
            Atom::Binary(op @ (AffineOp::FloorDiv | AffineOp::CeilDiv), sides) => {
                if let Some(divisor @ 1..) = sides[1].as_const() {
                    let slack = if *op == AffineOp::CeilDiv { divisor - 1 } else { 0 };
                    self.at_least_zero((&sides[0], side), 1, slack, &[(column, -divisor)]);
                    self.at_least_zero((&sides[0], side), -1, divisor - 1 - slack, &[(column, divisor)]);
                }
            }
            Atom::Binary(..) => {}
        }
        column
    }

    fn define_value(&mut self, value: ValueId, side: Side, column: usize) {
        let module = self.module;
        let Some(op) = module.defining_op(value) else {
            return Bounds::of_iv(module, value).map_or((), |bounds| self.define_iv(value, &bounds, side, column));
        };
        let kind = module.kind(op);
        if let OpKind::AffineMin | OpKind::AffineMax = kind {
            let sign = if kind == OpKind::AffineMin { 1 } else { -1 };
            for result in Expr::results(module, Applied::of(module, op, "map", 0)).unwrap_or_default() {
                self.at_least_zero((&result, side), sign, 0, &[(column, -sign)]);
            }
        } else if let Some(expr) = linear_arithmetic(module, op) {
            // `arith` ops wrap on overflow, which linear constraints cannot express. A sum with a small offset wraps in
            // the same way for both accesses, so it is kept. Anything else must be proven not to overflow.
            let product = matches!(kind, OpKind::IntBinary(IntBinary::MulI) | OpKind::IndexBinary(IndexBinary::Mul));
            let small =
                expr.constant.unsigned_abs() < 1 << 32 && expr.terms().iter().all(|(_, by)| by.unsigned_abs() == 1);
            if !product && small || Ranges::new(module).is_safe(&expr) {
                self.is_zero((&expr, side), &[(column, -1)]);
            }
        }
    }

    fn define_iv(&mut self, iv: ValueId, bounds: &Bounds, side: Side, column: usize) {
        bounds.lower.iter().for_each(|lower| self.at_least_zero((lower, side), -1, 0, &[(column, 1)]));
        bounds.upper.iter().for_each(|upper| self.at_least_zero((upper, side), 1, -1, &[(column, -1)]));
        if bounds.step == 1 {
            return;
        }
        let first = match bounds.only_lower() {
            Some(lower) => lower.clone(),
            None if bounds
                .lower
                .iter()
                .any(|lower| lower.any_value(&mut |value| varies(self.module, self.root, value))) =>
            {
                return;
            }
            None => {
                // The maximum of several lower bounds is unknown, but is the same for both accesses. The otherwise
                // unused atom `iv + 0` serves as the key of its variable.
                let name = Atom::binary(AffineOp::Add, iv.into(), Expr::default());
                if !self.columns.iter().any(|(other, ..)| *other == name) {
                    let column = self.fresh_column();
                    self.columns.push((name.clone(), Side::Both, column));
                }
                Expr::default().with_new_term(name, 1)
            }
        };
        let steps_taken = self.fresh_column();
        self.is_zero((&first, side), &[(steps_taken, bounds.step), (column, -1)]);
    }

    /// Adds the iteration domain of `op`: the bounds and conditions of the ops around it, up to but excluding `limit`.
    fn domain(&mut self, op: OpId, limit: Option<OpId>, side: Side) {
        let module = self.module;
        let mut inner = op;
        for around in module.ancestors(op).take_while(|&around| Some(around) != limit) {
            match module.kind(around) {
                OpKind::AffineFor if side != Side::Both => {
                    self.column(&Atom::Value(AffineFor(around).iv(module)), side);
                }
                OpKind::AffineIf => {
                    self.condition(AffineIf(around), module.parent_block(inner) == Some(module.body(around)), side)
                }
                _ => {}
            }
            inner = around;
        }
    }

    fn condition(&mut self, branch: AffineIf, holds: bool, side: Side) {
        let Ok(constraints) = Expr::results(self.module, branch.constraints(self.module)) else { return };
        let equalities = &branch.condition(self.module).equalities;
        for (constraint, &equality) in constraints.iter().zip(equalities.iter()) {
            match (holds, equality) {
                (true, true) => self.is_zero((constraint, side), &[]),
                (true, false) => self.at_least_zero((constraint, side), 1, 0, &[]),
                (false, false) if constraints.len() == 1 => self.at_least_zero((constraint, side), -1, -1, &[]),
                // Any other `else` branch is a union of sets, which is not convex, so it adds no constraint.
                (false, _) => {}
            }
        }
    }
}
