//! Runs both arms of a branch on data, and merges their results and their stores into selects.
//!
//! The second arm starts from the registers and the cells that the first did. Race detection sees the accesses of both.
//! If an arm does what cannot be undone or merged, or has UB or a race, the condition becomes an obstacle.

use indexmap::IndexMap;
use loopcheck_ir::{OpId, OpKind, Type};
use rustc_hash::FxBuildHasher;
use triomphe::Arc;

use super::tracer::Arm;
use crate::code::{Pc, Reg};
use crate::fault::{Fallible, Fault, FaultKind};
use crate::machine::Machine;
use crate::memory::{Handle, Memory, Mode};
use crate::registers::Object;
use crate::run::Exit;
use crate::scalar::int::select;
use crate::scalar::{FastMath, ScalarOp, ScalarType};
use crate::{Scalar, Stop};

/// Recursion that ends by a condition on data would nest arms without end.
const MOST_NESTED_ARMS: usize = 24;

const CONDITION: &str = "the condition";

/// What an arm gave, and what it left in each cell that it stored to.
pub(super) struct Effect {
    pub results: Vec<Object>,
    stores: IndexMap<(Handle, usize), Scalar, FxBuildHasher>,
}

/// `fault` arose where `value` may not lead. If it says that the program is undefined, that depends on the data.
pub(super) fn unless_avoided(fault: Fault, value: Scalar, role: &'static str) -> Fault {
    match *fault.0 {
        FaultKind::Ub(_) | FaultKind::Race(_) | FaultKind::Stop(Stop::Ub(_) | Stop::Race(_)) => {
            value.depends_on_data(role)
        }
        _ => fault,
    }
}

impl<M: Memory> Machine<'_, M> {
    /// A select on scalars, any of which may be symbolic.
    pub fn choose(&mut self, condition: Scalar, if_true: Scalar, if_false: Scalar) -> Fallible<Scalar> {
        match condition.is_symbolic() {
            true => self.progress.arithmetic.apply(ScalarOp::Select, FastMath::NONE, [condition, if_true, if_false]),
            false => Ok(select(condition, if_true, if_false)),
        }
    }

    /// As [`Self::choose`], where a poison condition is UB.
    pub(super) fn merge(&mut self, condition: Scalar, if_true: Scalar, if_false: Scalar) -> Fallible<Scalar> {
        if if_true == if_false { Ok(if_true) } else { self.choose(condition, if_true, if_false) }
    }

    /// Combines two values of type `ty` lane by lane. Memrefs, and tensors of two shapes, cannot be combined.
    fn choose_object(
        &mut self,
        (condition, ty): (Scalar, Type),
        objects: (Object, Object),
        choose: fn(&mut Self, Scalar, Scalar, Scalar) -> Fallible<Scalar>,
    ) -> Fallible<Object> {
        let has_terms = ScalarType::of(ty.element()).is_some();
        match objects {
            (Object::Scalar(a), Object::Scalar(b)) if has_terms => choose(self, condition, a, b).map(Object::Scalar),
            (Object::Array(mut a), Object::Array(b)) if has_terms && a.shape == b.shape => {
                self.charge(b.data.len())?;
                let lanes = &mut Arc::make_mut(&mut a).data;
                for (position, other) in b.data.iter().enumerate() {
                    lanes.set(position, choose(self, condition, lanes.get(position), other)?);
                }
                Ok(Object::Array(a))
            }
            _ => Err(condition.depends_on_data(CONDITION)),
        }
    }

    /// Runs a select whose one condition is symbolic, and returns whether `op` is one.
    pub(super) fn select_on_terms(&mut self, op: OpId) -> Fallible<bool> {
        let (operands, result) = (self.module.operands(op), self.module.result(op));
        let (condition, ty) = (self.scalar(operands[0]), self.module.type_of(result));
        if condition.is_symbolic() {
            let objects = (self.get(operands[1]), self.get(operands[2]));
            let chosen = self.choose_object((condition, ty), objects, Self::choose)?;
            self.set(result, chosen);
        }
        Ok(condition.is_symbolic())
    }

    /// Fails inside the arm of a branch on data.
    pub fn require_unconditional(&mut self) -> Fallible {
        let Some(tracer) = &self.progress.arithmetic.tracer else { return Ok(()) };
        tracer.arms.last().map_or(Ok(()), |arm| Err(tracer.terms.scalar(arm.condition).depends_on_data(CONDITION)))
    }

    #[inline(never)]
    pub fn note_store_in_arm(&mut self, buffer: Handle, cell: usize) -> Fallible {
        if !self.tracer().arms.is_empty() {
            let old = self.memory.load(buffer, cell, Mode::Untracked)?;
            self.tracer().arms.last_mut().expect("not empty").stores.push(((buffer, cell), old));
        }
        Ok(())
    }

    /// An arm may free only its own buffers.
    #[inline(never)]
    pub fn note_buffer_in_arm(&mut self, buffer: Handle, is_new: bool) -> Fallible {
        let tracks_heap = self.options.tracks_heap;
        match self.tracer().arms.last_mut() {
            Some(arm) if is_new && !tracks_heap => arm.allocated.push(buffer),
            Some(arm) if !arm.allocated.contains(&buffer) => self.require_unconditional()?,
            _ => {}
        }
        Ok(())
    }

    /// Runs `work` for the data on which `condition` is `holds`, takes the results of `op`, and undoes all of it.
    pub(super) fn try_arm(
        &mut self,
        op: OpId,
        (condition, holds): (Scalar, bool),
        work: impl FnOnce(&mut Self) -> Fallible,
    ) -> Fallible<Effect> {
        if self.tracer().arms.len() >= MOST_NESTED_ARMS {
            let tracer = self.tracer();
            return Err(tracer.terms.scalar(tracer.arms[0].condition).depends_on_data(CONDITION));
        }
        self.charge_copy(self.frame.function.frame_cells())?;
        let (before, end, term) = (self.frame.clone(), (op, self.callers.len()), self.tracer().term(condition)?);
        self.tracer().arms.push(Arm { condition: term, holds, end, stores: Vec::new(), allocated: Vec::new() });
        work(self).map_err(|fault| unless_avoided(fault, condition, CONDITION))?;
        let results = self.module.results(op).iter().map(|&result| self.get(result)).collect();
        let arm = self.tracer().arms.pop().expect("the arm that was pushed");
        let mut stores = IndexMap::default();
        for (place @ (buffer, cell), old) in arm.stores.into_iter().rev() {
            if self.memory.allocation(buffer).is_ok() {
                stores.entry(place).or_insert(self.memory.load(buffer, cell, Mode::Untracked)?);
                self.memory.store(buffer, cell, old, Mode::Untracked)?;
            }
        }
        self.tracer().arms.last_mut().into_iter().for_each(|outer| outer.allocated.extend(&arm.allocated));
        let stack_buffers = std::mem::replace(&mut self.frame, before).stack_buffers;
        self.frame.stack_buffers = stack_buffers;
        Ok(Effect { results, stores })
    }

    /// Makes each cell hold what the first arm left in it if `condition` is true, and otherwise what the second did.
    pub(super) fn merge_stores(&mut self, condition: Scalar, arms: [Option<&Effect>; 2]) -> Fallible {
        let of = |arm: Option<&Effect>, place| arm.and_then(|arm| arm.stores.get(&place).copied());
        let places = |arm| Option::into_iter(arm).flat_map(|arm: &Effect| arm.stores.keys().copied());
        for place @ (buffer, cell) in places(arms[0]).chain(places(arms[1]).filter(|&it| of(arms[0], it).is_none())) {
            let old = self.memory.load(buffer, cell, Mode::Untracked)?;
            let new = self.merge(condition, of(arms[0], place).unwrap_or(old), of(arms[1], place).unwrap_or(old))?;
            self.note_store_in_arm(buffer, cell)?;
            self.memory.store(buffer, cell, new, Mode::Untracked)?;
        }
        Ok(())
    }

    /// Whether the `Join` that is running ends the innermost arm.
    pub fn is_at_end_of_arm(&mut self) -> bool {
        let here = (self.frame.op(), self.callers.len());
        self.tracer().arms.last().is_some_and(|arm| arm.end == here)
    }

    /// Leaves `pc` just before the instruction that comes next.
    #[inline(never)]
    pub fn split_at_branch(&mut self, condition: Reg, otherwise: Pc) -> Fallible {
        let (module, op, condition) = (self.module, self.frame.op(), self.frame.scalars[condition as usize]);
        if !condition.is_symbolic() {
            if condition.defined_int(CONDITION)? == 0 {
                self.frame.pc = otherwise as usize - 1;
            }
            return Ok(());
        }
        let tracer = self.tracer();
        let term = tracer.deciding_term(condition)?;
        // An affine condition on arguments is about sizes, as a loop bound is.
        if module.kind(op) == OpKind::AffineIf && !tracer.terms.uses_cells(term) {
            return Err(condition.depends_on_data(CONDITION));
        }
        tracer.undefined_if_poison(condition)?;
        let (first, mut join) = (self.frame.pc + 1, 0);
        let mut arm = |holds, start| {
            self.try_arm(op, (condition, holds), |machine| {
                machine.frame.pc = start;
                let exit = machine.run(machine.callers.len())?;
                join = machine.frame.pc;
                if exit == Exit::Waiting { machine.require_unconditional() } else { Ok(()) }
            })
        };
        let (if_true, if_false) = (arm(true, first)?, arm(false, otherwise as usize)?);
        self.merge_stores(condition, [Some(&if_true), Some(&if_false)])?;
        for (&result, objects) in module.results(op).iter().zip(if_true.results.into_iter().zip(if_false.results)) {
            let merged = match objects {
                (a, b) if a == b => a,
                objects => self.choose_object((condition, module.type_of(result)), objects, Self::merge)?,
            };
            self.set(result, merged);
        }
        self.frame.pc = join - 1;
        Ok(())
    }
}
