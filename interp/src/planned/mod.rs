//! Runs the common ops on vectors and tensors from a *plan*, which holds what their attributes and types say.
//!
//! A plan is made when its op first runs. It handles the ordinary case, and leaves all else to `ops`.

mod lanes;
mod plan;
mod transfer;

use loopcheck_ir::{Attr, DYNAMIC, OpId, OpKind, ValueId};

pub(crate) use self::lanes::Lanes;
use self::plan::Elementwise;
pub(crate) use self::plan::Plan;
use self::transfer::Transfer;
use crate::code::{Code, RegClass};
use crate::dense::has_kernel;
use crate::fault::Fallible;
use crate::machine::Machine;
use crate::memory::Memory;
use crate::nest::Nest;
use crate::ops::{Rearrangement, combining_kind, dense_array};
use crate::scalar::{FastMath, ScalarOp, ScalarType};
use crate::shape::element_count;

/// A constant with more elements is not kept between executions.
const KEPT_CONSTANT: usize = 1 << 12;

/// Whether an op of this kind may have a plan.
pub(crate) fn is_planned(kind: OpKind) -> bool {
    use OpKind::*;
    is_nest(kind)
        || Rearrangement::describes(kind)
        || matches!(
            kind,
            IntBinary(_)
                | FloatBinary(_)
                | Cast(_)
                | IntUnary(_)
                | FloatUnary(_)
                | CmpI
                | CmpF
                | Select
                | MathFma
                | VectorFma
                | Constant
                | VectorLoad
                | VectorStore
                | AffineVectorLoad
                | AffineVectorStore
                | VectorMaskedLoad
                | VectorMaskedStore
                | VectorTransferRead
                | VectorTransferWrite
        )
}

fn is_nest(kind: OpKind) -> bool {
    use OpKind::*;
    matches!(
        kind,
        LinalgGeneric
            | LinalgNamed(_)
            | LinalgMap
            | LinalgReduce
            | LinalgTranspose
            | LinalgBroadcast
            | TensorGenerate
            | VectorContract
            | VectorReduction
            | VectorMultiReduction
            | VectorOuterProduct
    )
}

impl Elementwise {
    fn of(code: &Code, op: OpId) -> Option<Self> {
        let (module, operands) = (code.module, code.module.operands(op));
        let (ty, reg) = (module.type_of(module.result(op)), |value: ValueId| code.registers[value.index()]);
        let is_alike = |&it: &ValueId| {
            RegClass::of(module.type_of(it)) == RegClass::Array && module.type_of(it).shape() == ty.shape()
        };
        let scalar_op =
            (ScalarOp::of(module, op, 0).filter(|_| operands.iter().all(is_alike))?, FastMath::of(module, op));
        Some(Self {
            op: scalar_op,
            has_kernel: has_kernel(scalar_op.0, scalar_op.1, ScalarType::stored(module.type_of(*operands.last()?))),
            num: ScalarType::stored(ty),
            to: reg(module.result(op)),
            operands: [0, 1, 2].map(|at| reg(operands[at.min(operands.len() - 1)])),
            shape: ty.shape().filter(|shape| !shape.contains(&DYNAMIC)),
        })
    }
}

impl Plan {
    fn of(code: &Code, op: OpId) -> Option<Self> {
        let (module, kind) = (code.module, code.module.kind(op));
        let reg = |value: ValueId| code.registers[value.index()];
        let is_masked = module.parent_op(op).is_some_and(|owner| module.kind(owner) == OpKind::VectorMask);
        match (kind, module.operands(op)) {
            (OpKind::VectorReduction, &[lanes, accumulator])
                if !is_masked && FastMath::of(module, op) == FastMath::NONE =>
            {
                let combiner = combining_kind(module, op).and_then(|(kind, num)| ScalarOp::combiner(kind, num)).ok()?;
                Some(Self::Reduction {
                    op: combiner,
                    to: reg(module.result(op)),
                    lanes: reg(lanes),
                    accumulator: reg(accumulator),
                })
            }
            (OpKind::Constant, _) => {
                let (result, dense) = (module.result(op), module.attr(op, "value").and_then(Attr::as_dense)?);
                let shape = module
                    .type_of(result)
                    .shape()
                    .filter(|_| RegClass::of(module.type_of(result)) == RegClass::Array)?;
                let count = element_count(shape).ok().filter(|&count| count <= KEPT_CONSTANT)?;
                Some(Self::Constant { to: reg(result), shape, lanes: dense_array(code, dense, count) })
            }
            _ if is_nest(kind) => Nest::of_op(code, op).map(Self::Nest),
            _ if Rearrangement::describes(kind) => Rearrangement::of(code, op).map(Self::Rearrangement),
            _ if ScalarOp::of(module, op, 0).is_some() => Elementwise::of(code, op).map(Self::Elementwise),
            _ => Transfer::of(code, op).map(Self::Transfer),
        }
    }
}

impl<M: Memory> Machine<'_, M> {
    #[inline(never)]
    pub fn run_planned(&mut self, number: u32) -> Fallible {
        let (function, op) = (self.frame.function, self.frame.op());
        let is_done =
            match function.plans[number as usize].get_or_init(|| Plan::of(self.code, op).map(Box::new)).as_deref() {
                Some(Plan::Elementwise(plan)) => self.run_elementwise(plan)?,
                Some(Plan::Rearrangement(rearrangement)) => return self.rearrange(op, rearrangement),
                Some(Plan::Transfer(transfer)) => match self.run_transfer(op, transfer) {
                    Some(()) => return self.progress.fuel.check(),
                    None => false,
                },
                Some(Plan::Constant { to, shape, lanes }) => {
                    self.charge_elements(lanes.len())?;
                    let mut array = self.frame.take_to_overwrite(*to, shape, lanes.num());
                    array.data.assign(lanes);
                    self.frame.arrays[*to as usize] = Some(array.shareable());
                    true
                }
                Some(&Plan::Reduction { op, to, lanes, accumulator }) => {
                    self.charge_at_once(self.frame.array(lanes).data.len())?;
                    let start = self.frame.scalars[accumulator as usize];
                    self.frame.scalars[to as usize] =
                        self.frame.array(lanes).data.reduce(&mut self.progress.arithmetic, op, start)?;
                    true
                }
                Some(Plan::Nest(nest)) => self.run_structured(op, nest),
                None => false,
            };
        if is_done { Ok(()) } else { self.execute(op) }
    }

    #[inline(always)]
    fn run_elementwise(&mut self, plan: &Elementwise) -> Fallible<bool> {
        let [a, b, c] = plan.operands;
        let (first, dynamic) = (self.frame.array(a), &mut None);
        let shape = match plan.shape {
            Some(shape) => shape,
            None if [b, c].iter().any(|&other| self.frame.array(other).shape != first.shape) => return Ok(false),
            None => dynamic.insert(first.shape.clone()),
        };
        let count = first.data.len();
        self.charge_elements(count)?;
        if !plan.has_kernel {
            self.note_one_at_a_time(count);
        }
        let mut result = self.frame.take_to_overwrite(plan.to, shape, plan.num);
        let operands = [&self.frame.array(a).data, &self.frame.array(b).data, &self.frame.array(c).data];
        result.data.map(&mut self.progress.arithmetic, plan.op, operands)?;
        self.frame.arrays[plan.to as usize] = Some(result.shareable());
        Ok(true)
    }

    #[inline(never)]
    fn run_structured(&mut self, op: OpId, nest: &Nest) -> bool {
        if !self.can_enter_region() || self.run_nest(op, nest, 0).is_none() {
            return false;
        }
        self.mask = None;
        if let (OpKind::VectorReduction, [_]) = (self.module.kind(op), self.module.operands(op))
            && let Ok((kind, num)) = combining_kind(self.module, op)
        {
            let result = self.module.result(op);
            let sum = self.note_zero_sign_of_sum(kind, num, self.scalar(result));
            self.set_scalar(result, sum);
        }
        true
    }
}
