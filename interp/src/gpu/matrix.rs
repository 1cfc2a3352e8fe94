//! Runs the `gpu.subgroup_mma_*` ops.
//!
//! Which lane holds which element of a `!gpu.mma_matrix` is not specified, so here each lane holds all of them. A load,
//! a store or a product waits for the 32 lanes of a subgroup and runs once, as the first lane. It orders no accesses.

use loopcheck_ir::dialect::arith::{Cast, FloatBinary, IntBinary};
use loopcheck_ir::dialect::gpu::{GpuMma, MatrixType, SUBGROUP_SIZE};
use loopcheck_ir::dialect::math::FloatUnary;
use loopcheck_ir::{Attr, OpId, OpKind, Type, ValueId};

use super::block::Block;
use crate::Scalar;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::{Memory, View};
use crate::ops::promotion;
use crate::scalar::cast::Conversion;
use crate::scalar::{FastMath, ScalarOp, ScalarType};
use crate::shape::{Elements, element_count, for_each_index};

/// Where a matrix lies in a buffer. Its rows are `leadDimension` apart, whatever the strides of the memref are.
struct Placement {
    view: View,
    start: i64,
    strides: [i64; 2],
}

impl Placement {
    fn cell(&self, index: &[i64]) -> usize {
        let steps = index.iter().zip(self.strides).map(|(at, stride)| at.saturating_mul(stride));
        self.view.cell(steps.fold(self.start, i64::saturating_add), 0)
    }
}

/// The scalar op with two operands that an `opType` names.
fn binary_op(name: &str) -> Option<OpKind> {
    Some(match name {
        "addf" => FloatBinary::AddF.into(),
        "subf" => FloatBinary::SubF.into(),
        "mulf" => FloatBinary::MulF.into(),
        "divf" => FloatBinary::DivF.into(),
        "maxf" => FloatBinary::MaximumF.into(),
        "minf" => FloatBinary::MinimumF.into(),
        "addi" => IntBinary::AddI.into(),
        "subi" => IntBinary::SubI.into(),
        "muli" => IntBinary::MulI.into(),
        "divs" => IntBinary::DivSI.into(),
        "divu" => IntBinary::DivUI.into(),
        _ => return None,
    })
}

impl<'p, M: Memory> Machine<'p, M> {
    /// Completes the op that lane 0, `first`, waits at if its whole subgroup has arrived, and returns whether it did.
    pub(super) fn try_matrix_op(&mut self, block: &mut Block<'p>, first: usize, member: GpuMma) -> Fallible<bool> {
        let (module, lanes) = (self.module, first..first + SUBGROUP_SIZE);
        if !block.all_wait_with(first, lanes.clone()) {
            return Ok(false);
        }
        let operands = self.as_waiting(block, first, |_, op| Ok(module.operands(op)))?;
        let is_uniform = self.is_uniform(block, lanes.clone(), operands);
        let result = self.resume_waiting(block, first, |machine, op| {
            if !is_uniform {
                return Err(unsupported(format!("{} with operands that differ between lanes", member.name())));
            }
            machine.matrix_op(op, member)?;
            Ok(module.results(op).first().map(|&result| (result, machine.get(result))))
        })?;
        for lane in lanes {
            if let Some((result, matrix)) = &result {
                self.as_waiting(block, lane, |machine, _| {
                    machine.set(*result, matrix.clone());
                    Ok(())
                })?;
            }
            block.wake(lane);
        }
        Ok(true)
    }

    pub fn matrix_op(&mut self, op: OpId, member: GpuMma) -> Fallible {
        let operands = self.module.operands(op);
        let matrix = match member {
            GpuMma::Store => return self.store_matrix(op),
            GpuMma::Load => {
                let (ty, num) = self.matrix_type(self.module.result(op));
                let placement = self.placement(op, operands, ty)?;
                self.tabulate(&ty.shape, num, |machine, index| machine.load_at(&placement.view, placement.cell(index)))?
            }
            GpuMma::Constant => {
                let (ty, num) = self.matrix_type(self.module.result(op));
                self.filled(&ty.shape, num, self.scalar(operands[0]))?
            }
            GpuMma::Compute => self.multiply_matrices(operands)?,
            GpuMma::Elementwise => self.map_matrices(op)?,
        };
        self.set_array(self.module.result(op), matrix)
    }

    fn matrix_type(&self, value: ValueId) -> (MatrixType, ScalarType) {
        let ty = MatrixType::of(self.module.type_of(value)).expect("a verified op");
        (ty, ScalarType::stored(ty.element))
    }

    /// `address` is the memref and its subscripts.
    fn placement(&self, op: OpId, address: &[ValueId], matrix: MatrixType) -> Fallible<Placement> {
        let (ty, view) = (self.module.type_of(address[0]), self.view(address[0]));
        let index = self.defined_ints(&address[1..], "a subscript")?;
        // Upstream's verifier compares neither of these, and its lowerings count the lead dimension in different units.
        if ScalarType::of(ty.element()) != ScalarType::of(matrix.element) || ty.rank() != Some(index.len()) {
            return Err(unsupported(format!("this access to a matrix of {} in a {ty}", matrix.element)));
        }
        if self.memory.allocation(view.buffer)?.opaque_layout {
            return Err(unsupported("a matrix in a buffer whose layout is not strided"));
        }
        self.cell(&view, &index, 0)?;
        let lead = self.int_attr(op, "leadDimension").expect("a verified op");
        let strides = if self.module.attr(op, "transpose").is_some() { [1, lead] } else { [lead, 1] };
        Ok(Placement { view, start: view.element(index).expect("the subscripts are in bounds"), strides })
    }

    fn store_matrix(&mut self, op: OpId) -> Fallible {
        let operands = self.module.operands(op);
        let (matrix, (ty, _)) = (self.array(operands[0]), self.matrix_type(operands[0]));
        let placement = self.placement(op, &operands[1..], ty)?;
        let [lines, length] =
            if self.module.attr(op, "transpose").is_some() { [ty.shape[1], ty.shape[0]] } else { ty.shape };
        if lines > 1 && self.int_attr(op, "leadDimension").is_some_and(|lead| lead < length) {
            return Err(unsupported("a store of a matrix whose rows overlap"));
        }
        self.charge(matrix.data.len())?;
        for_each_index(&ty.shape, |index| self.store_at(&placement.view, placement.cell(index), matrix.get(index)?))
    }

    /// The elements of a factor, extended to the type of the accumulator.
    fn factor(&mut self, value: ValueId, to: ScalarType) -> Fallible<Elements> {
        let (matrix, (ty, from)) = (self.array(value), self.matrix_type(value));
        let cast = match (ty.element, to) {
            (Type::UnsignedInt(_), ScalarType::Int(_)) => Some(ScalarOp::Cast(Conversion::new(Cast::ExtUI, from, to))),
            _ => promotion(from, to)?,
        };
        self.tabulate(&ty.shape, to, |machine, index| {
            let element = matrix.get(index)?;
            cast.map_or(Ok(element), |cast| machine.progress.arithmetic.apply(cast, FastMath::NONE, [element; 3]))
        })
    }

    /// Computes `C + A * B` as `vector.contract` does.
    fn multiply_matrices(&mut self, operands: &[ValueId]) -> Fallible<Elements> {
        let (accumulator, (ty, num)) = (self.array(operands[2]), self.matrix_type(operands[2]));
        let (lhs, rhs) = (self.factor(operands[0], num)?, self.factor(operands[1], num)?);
        let add = if ty.element.float_kind().is_some() { FloatBinary::AddF.into() } else { IntBinary::AddI.into() };
        let add = ScalarOp::binary(add, num).expect("the addition of this type");
        self.charge(element_count(&[ty.shape[0], ty.shape[1], lhs.shape[1], 6])?)?;
        self.tabulate(&ty.shape, num, |machine, index| {
            (0..lhs.shape[1]).try_fold(accumulator.get(index)?, |sum, inner| {
                let (a, b) = (lhs.get(&[index[0], inner])?, rhs.get(&[inner, index[1]])?);
                let product = machine.combine(ScalarOp::multiplier(num), a, b)?;
                machine.combine(add, sum, product)
            })
        })
    }

    fn map_matrices(&mut self, op: OpId) -> Fallible<Elements> {
        let (operands, (ty, to)) = (self.module.operands(op), self.matrix_type(self.module.result(op)));
        let name = self.module.attr(op, "opType").and_then(Attr::as_keyword).unwrap_or_default();
        let is_alike =
            |&&first: &&ValueId| operands.iter().all(|&it| self.module.type_of(it) == self.module.type_of(first));
        let from = operands
            .first()
            .filter(is_alike)
            .map(|&first| self.matrix_type(first))
            .filter(|(it, _)| it.shape == ty.shape);
        let scalar_op = from.and_then(|(_, from)| match (name, operands.len(), from, to) {
            ("extf", 1, ScalarType::Float(_), ScalarType::Float(_)) => promotion(from, to).ok()?,
            ("truncf", 1, ScalarType::Float(_), ScalarType::Float(_)) if from.width() > to.width() => {
                Some(ScalarOp::Cast(Conversion::new(Cast::TruncF, from, to)))
            }
            _ if from != to => None,
            ("negatef", 1, ScalarType::Float(kind), _) => Some(ScalarOp::FloatUnary(FloatUnary::NegF, kind)),
            ("negates", 1, ..) => ScalarOp::binary(IntBinary::SubI.into(), to),
            (_, 2, ..) => ScalarOp::binary(binary_op(name)?, to),
            _ => None,
        });
        let scalar_op = scalar_op.ok_or_else(|| unsupported(format!("`{name}` on these matrices")))?;
        let (lhs, rhs) = (self.array(operands[0]), self.array(operands[operands.len() - 1]));
        self.tabulate(&ty.shape, to, |machine, index| {
            let first = if name == "negates" { Scalar::index(0) } else { lhs.get(index)? };
            machine.combine(scalar_op, first, rhs.get(index)?)
        })
    }
}
