//! Evaluates affine maps, affine accesses, and the linearisation and delinearisation of indices.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::dialect::affine::{AffineAccess, Applied};
use loopcheck_ir::dialect::arith::IntBinary;
use loopcheck_ir::{AffineExpr, AffineMap, AffineOp, OpId, OpKind, ValueId};
use rustc_hash::FxHashSet;

use crate::fault::{Fallible, require};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::scalar::int::{IntFlags, affine_binary, int_binary};
use crate::shape::{Dims, for_each_index};
use crate::value::POISON;
use crate::{Scalar, Ub, Unspecified};

/// Evaluates `expr`. `leaf` gives the value of each dimension and symbol.
pub(super) fn evaluate(expr: &AffineExpr, leaf: &impl Fn(&AffineExpr) -> Scalar) -> Fallible<Scalar> {
    match expr {
        AffineExpr::Const(value) => Ok(Scalar::index(*value)),
        AffineExpr::Dim(_) | AffineExpr::Symbol(_) => Ok(leaf(expr)),
        AffineExpr::Binary(op, sides) => affine_binary(*op, evaluate(&sides[0], leaf)?, evaluate(&sides[1], leaf)?),
    }
}

impl<M: Memory> Machine<'_, M> {
    fn evaluate(&self, expr: &AffineExpr, applied: Applied) -> Fallible<Scalar> {
        evaluate(expr, &|leaf| self.scalar(applied.operand(leaf).expect("a leaf")))
    }

    /// It is UB if the layout `map` gives two indices of `shape` one address. A map with symbols is not checked.
    pub fn require_one_to_one(&mut self, map: &AffineMap, shape: &[i64]) -> Fallible {
        if map.symbols > 0 || map.dims as usize != shape.len() {
            return Ok(());
        }
        // This only applies the limits on fuel and memory to the set below.
        self.charge_array(shape).map(|count| self.note_one_at_a_time(count))?;
        let mut addresses = FxHashSet::default();
        for_each_index(shape, |index| {
            let leaf =
                |leaf: &AffineExpr| Scalar::index(if let AffineExpr::Dim(at) = *leaf { index[at as usize] } else { 0 });
            let address = map.results.iter().map(|expr| evaluate(expr, &leaf).map(Scalar::signed));
            require(addresses.insert(address.collect::<Fallible<Dims>>()?), "the layout maps two indices to one cell")
        })
    }

    /// The minimum or maximum of `exprs`. `pick` is `MinSI` or `MaxSI`.
    pub fn min_or_max(&self, exprs: &[AffineExpr], applied: Applied, pick: IntBinary) -> Fallible<Scalar> {
        let first = self.evaluate(&exprs[0], applied)?;
        exprs[1..]
            .iter()
            .try_fold(first, |best, expr| int_binary(pick, 64, IntFlags::NONE, best, self.evaluate(expr, applied)?))
    }

    pub fn subscripts(&self, applied: Applied) -> Fallible<Dims> {
        applied.map.results.iter().map(|expr| self.evaluate(expr, applied)?.defined_int("a subscript")).collect()
    }

    pub(super) fn affine_value(&mut self, op: OpId) -> Fallible {
        let applied = Applied::of(self.module, op, "map", 0);
        let pick = if self.module.kind(op) == OpKind::AffineMin { IntBinary::MinSI } else { IntBinary::MaxSI };
        self.set_scalar(self.module.result(op), self.min_or_max(&applied.map.results, applied, pick)?);
        Ok(())
    }

    pub(super) fn affine_access(&mut self, op: OpId) -> Fallible {
        let (module, access) = (self.module, AffineAccess(op));
        let index = self.subscripts(access.subscripts(module))?;
        self.access(op, access.memref(module), &index, access.is_store(module))
    }

    /// Returns the outer bound of the op's basis, if it has one, and the rest of the basis.
    fn basis(&self, op: OpId, dynamic: &[ValueId], digits: usize) -> Fallible<(Option<i64>, Dims)> {
        let mut basis = self.mixed(&Mixed::list(self.module, op, "static_basis", dynamic), "a basis element")?;
        Ok(((basis.len() == digits).then(|| basis.remove(0)), basis))
    }

    pub(super) fn linearize(&mut self, op: OpId) -> Fallible {
        let module = self.module;
        let digits = module.segment(op, 0);
        let (outer, basis) = self.basis(op, module.segment(op, 1), digits.len())?;
        let first = self.scalar(digits[0]);
        if module.attr(op, "disjoint").is_some() {
            let is_within =
                |digit: Scalar, range: std::ops::Range<i64>| digit.is_poison() || range.contains(&digit.signed());
            // Only the first index may be negative.
            let fits = outer.is_none_or(|bound| bound >= 0 && is_within(first, i64::MIN..bound))
                && digits[1..]
                    .iter()
                    .zip(&basis)
                    .all(|(&digit, &bound)| bound >= 0 && is_within(self.scalar(digit), 0..bound));
            require(fits, "an index of a disjoint linearization is outside its basis")?;
        }
        // Passes may use the outer bound, but the definition does not say that exceeding it is UB or poison.
        if outer.is_some_and(|bound| !first.is_poison() && !(0..bound).contains(&first.signed())) {
            self.note_unspecified(Unspecified::OuterBound);
        }
        let mut linear = self.scalar(digits[0]);
        for (&digit, &size) in digits[1..].iter().zip(&basis) {
            linear = affine_binary(AffineOp::Mul, linear, Scalar::index(size))?;
            linear = affine_binary(AffineOp::Add, linear, self.scalar(digit))?;
        }
        self.set_scalar(module.result(op), linear);
        Ok(())
    }

    pub(super) fn delinearize(&mut self, op: OpId) -> Fallible {
        let (operands, digits) = (self.module.operands(op), self.module.results(op));
        let (outer, basis) = self.basis(op, &operands[1..], digits.len())?;
        let mut total = 1i64;
        for &size in outer.iter().chain(&basis) {
            if size < 1 {
                return Err(Ub::NonPositiveDivisor(size).into());
            }
            total = total.checked_mul(size).ok_or(Ub::IndexOverflow)?;
        }
        let mut rest = self.scalar(operands[0]);
        // The outer bound is a promise about the index. Passes may speculate the op, so breaking it is only poison.
        if outer.is_some() && !(0..total).contains(&rest.signed()) {
            rest = rest.with_flags(POISON);
        }
        for (&digit, &size) in digits[1..].iter().zip(&basis).rev() {
            self.set_scalar(digit, affine_binary(AffineOp::Mod, rest, Scalar::index(size))?);
            rest = affine_binary(AffineOp::FloorDiv, rest, Scalar::index(size))?;
        }
        self.set_scalar(digits[0], rest);
        Ok(())
    }
}
