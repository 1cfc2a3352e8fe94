//! The `llvm` ops that rearrange vectors, structs and arrays. Each function returns the scalars of the op's result.

use loopcheck_ir::dialect::arith::{AtomicKind, Cast};
use loopcheck_ir::dialect::llvm::LlvmValue;
use loopcheck_ir::{Attr, OpId};

use crate::Scalar;
use crate::fault::Fallible;
use crate::machine::Machine;
use crate::memory::Memory;
use crate::scalar::cast::Conversion;
use crate::scalar::{ScalarOp, ScalarType};

impl<M: Memory> Machine<'_, M> {
    fn result_count(&self, op: OpId) -> usize {
        self.module.type_of(self.module.result(op)).scalar_count() as usize
    }

    /// Extracts the scalars from `first` on, or replaces them if the op has a value to insert.
    fn extract_or_insert(&self, op: OpId, first: usize, is_insert: bool) -> Option<Vec<Scalar>> {
        let (operands, mut whole) = (self.module.operands(op), self.scalars(self.module.operands(op)[0]));
        if !is_insert {
            return Some(whole.get(first..)?.get(..self.result_count(op))?.to_vec());
        }
        let part = self.scalars(operands[1]);
        whole.get_mut(first..)?.get_mut(..part.len())?.copy_from_slice(&part);
        Some(whole)
    }

    fn poison_result(&self, op: OpId) -> Vec<Scalar> {
        vec![Scalar::POISON; self.result_count(op).min(self.max_array_elements())]
    }

    pub(super) fn member_access(&self, op: OpId) -> Vec<Scalar> {
        let (operands, position) = (self.module.operands(op), self.module.attr(op, "position"));
        let member = self.module.type_of(operands[0]).member_at(position.and_then(Attr::as_int_array).unwrap_or(&[]));
        member
            .and_then(|it| self.extract_or_insert(op, it.1 as usize, operands.len() == 2))
            .expect("a verified position")
    }

    /// A position beyond the vector gives poison.
    pub(super) fn lane_access(&self, op: OpId) -> Vec<Scalar> {
        let operands = self.module.operands(op);
        let (position, ty) =
            (self.scalar(operands[operands.len() - 1]), self.module.type_of(operands[operands.len() - 1]));
        let lane = position.unsigned(ScalarType::stored(ty).width()) as usize;
        let result = self.extract_or_insert(op, lane, operands.len() == 3).unwrap_or_else(|| self.poison_result(op));
        result.into_iter().map(|lane| lane.with_flags(position.flags())).collect()
    }

    pub(super) fn subvector_access(&self, op: OpId) -> Vec<Scalar> {
        let (first, is_insert) = (self.int_attr(op, "pos").unwrap_or(0) as usize, self.module.operands(op).len() == 2);
        self.extract_or_insert(op, first, is_insert).unwrap_or_else(|| self.poison_result(op))
    }

    pub(super) fn permute(&self, op: OpId, member: LlvmValue) -> Vec<Scalar> {
        let lanes: Vec<Scalar> = self.module.operands(op).iter().flat_map(|&value| self.scalars(value)).collect();
        let count = lanes.len() as i64;
        // The other three all transpose a matrix whose columns follow each other.
        let rows = match member {
            LlvmValue::VectorInterleave2 => count / 2,
            LlvmValue::VectorDeinterleave2 => 2,
            _ => self.int_attr(op, "rows").unwrap_or(1),
        };
        let sources = match member {
            LlvmValue::ShuffleVector => self.ints(op, "mask"),
            _ => (0..rows).flat_map(|row| (row..count).step_by(rows as usize)).collect(),
        };
        sources.into_iter().map(|at| lanes.get(at as usize).copied().unwrap_or(Scalar::POISON)).collect()
    }

    /// Gives each lane its number, or for a lane mask whether `base` plus that number is below `end`.
    pub(super) fn count_lanes(&mut self, op: OpId) -> Fallible<Vec<Scalar>> {
        let (module, ty) = (self.module, self.module.type_of(self.module.result(op)));
        let lanes = 0..self.charge_scalars(ty)? as u64;
        let &[base, end] = module.operands(op) else {
            return ScalarType::within(ty).map(|num| lanes.map(|lane| num.with_bits(lane)).collect());
        };
        let (width, base, end) =
            (ScalarType::within(module.type_of(base))?.width(), self.scalar(base), self.scalar(end));
        let is_active = |lane: u64| Scalar::bool(lane < end.unsigned(width).saturating_sub(base.unsigned(width)));
        Ok(lanes.map(|lane| is_active(lane).with_flags(base.flags() | end.flags())).collect())
    }

    /// The columns of each matrix follow each other.
    pub(super) fn matrix_product(&mut self, op: OpId) -> Fallible<Vec<Scalar>> {
        let operands = self.module.operands(op);
        let (lhs, rhs, num) = (
            self.scalars(operands[0]),
            self.scalars(operands[1]),
            ScalarType::within(self.module.type_of(operands[0]))?,
        );
        let [rows, inner, columns] =
            ["lhs_rows", "lhs_columns", "rhs_columns"].map(|it| self.int_attr(op, it).unwrap_or(0) as usize);
        let add =
            ScalarOp::combiner(if let ScalarType::Int(_) = num { AtomicKind::AddI } else { AtomicKind::AddF }, num)?;
        self.charge_array(&[rows as i64, columns as i64])?;
        self.charge(lhs.len().saturating_mul(columns))?;
        let element = |at: usize| {
            let mut sum = None;
            for step in 0..inner {
                let term = self.combine(
                    ScalarOp::multiplier(num),
                    lhs[step * rows + at % rows],
                    rhs[at / rows * inner + step],
                )?;
                sum = Some(sum.map_or(Ok(term), |sum| self.combine(add, sum, term))?);
            }
            Ok(sum.unwrap_or_default())
        };
        (0..rows * columns).map(element).collect()
    }

    pub(super) fn llvm_bitcast(&mut self, op: OpId) -> Fallible<Vec<Scalar>> {
        let (operand, result) = (self.module.operands(op)[0], self.module.result(op));
        let (from, to) = (self.module.type_of(operand).element(), self.module.type_of(result).element());
        let count = self.charge_scalars(self.module.type_of(result))?;
        let lanes = self.scalars(operand);
        match ScalarType::of(from).zip(ScalarType::of(to)) {
            _ if from == to => Ok(lanes),
            Some((from, to)) if from.width() == to.width() => {
                let cast = ScalarOp::Cast(Conversion::new(Cast::Bitcast, from, to));
                lanes.into_iter().map(|lane| self.combine(cast, lane, lane)).collect()
            }
            _ => self.regroup(&lanes, from, to, count),
        }
    }
}
