//! Combines the values of a parallel reduction, and detects whether the result depends on their order.
//!
//! A combiner of a known kind, such as `addi`, is associative and commutative and needs no test. Float sums and
//! products count as known, because the oracle allows for their rounding. Any other combiner is run in four orders, and
//! a result that differs is marked order-dependent. This can miss a combiner whose four orders agree on this input.

use loopcheck_ir::dialect::arith::{AtomicKind, IntPredicate};
use loopcheck_ir::{BlockId, Effects, Module, OpId, OpKind, ValueId};
use triomphe::Arc;

use crate::Scalar;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::registers::Object;
use crate::scalar::float::was_rounded;
use crate::scalar::{ScalarOp, ScalarType};
use crate::value::ORDER_DEPENDENT;

pub(crate) enum Combiner {
    Kind(AtomicKind, ScalarType),
    /// As `Kind`, but another backend may use a different order, so any float rounding is recorded.
    KindInAnyOrder(AtomicKind, ScalarType),
    /// A region of the current function that takes two values and yields one.
    Region(BlockId),
}

impl Combiner {
    fn is_known(&self, module: &Module) -> bool {
        let &Self::Region(block) = self else { return true };
        let arguments = module.arguments(block);
        recognise_combiner(module, block, arguments[0], |other| other == arguments[1]).is_some()
    }
}

/// The state of one reduction while its parallel loop runs.
pub(super) struct Reduction {
    combiner: Combiner,
    /// The initial value and every later value if `keeps_values` is set. Otherwise only their running total.
    values: Vec<Object>,
    pub keeps_values: bool,
}

impl Reduction {
    pub fn new(module: &Module, combiner: Combiner, start: Object) -> Self {
        let keeps_values = !combiner.is_known(module) || matches!(combiner, Combiner::Kind(AtomicKind::Assign, _));
        Self { combiner, values: vec![start], keeps_values }
    }

    pub fn add<M: Memory>(&mut self, machine: &mut Machine<M>, mut value: Object) -> Fallible {
        if !self.keeps_values {
            value = machine.combine_objects(&self.combiner, self.values.swap_remove(0), value)?;
        }
        self.values.push(value);
        Ok(())
    }

    pub fn total<M: Memory>(mut self, machine: &mut Machine<M>) -> Fallible<Object> {
        match self.combiner {
            // `assign` has a defined result only after exactly one iteration. Otherwise this takes the initial value,
            // which is poison.
            Combiner::Kind(AtomicKind::Assign, _) => Ok(self.values.swap_remove(usize::from(self.values.len() == 2))),
            _ => machine.reduce(&self.values, &self.combiner),
        }
    }
}

/// Recognises a block that only combines `current` with a value that passes `is_other`, and returns the reduction kind.
/// The block may use one binary op, or an integer comparison and a select.
pub(crate) fn recognise_combiner(
    module: &Module,
    block: BlockId,
    current: ValueId,
    is_other: impl Fn(ValueId) -> bool,
) -> Option<AtomicKind> {
    let &[yielded] = module.operands(module.last_op(block)?) else { return None };
    let op = module.defining_op(yielded).filter(|&op| module.parent_block(op) == Some(block))?;
    let combines = |a, b| (a == current && is_other(b)) || (b == current && is_other(a));
    match (module.operands(op), module.ops(block).count()) {
        (&[a, b], 2) if combines(a, b) && module.attr(op, "roundingmode").is_none() => {
            AtomicKind::of_combiner(module.kind(op))
        }
        (&[condition, a, b], 3) if module.kind(op) == OpKind::Select && combines(a, b) => {
            let compare = module.defining_op(condition).filter(|&compare| module.kind(compare) == OpKind::CmpI)?;
            let same_order = module.operands(compare) == [a, b];
            let (less, greater) = match IntPredicate::from_attr(module.attr(compare, "predicate")?)? {
                _ if !same_order && module.operands(compare) != [b, a] => return None,
                IntPredicate::Slt | IntPredicate::Sle => (AtomicKind::MinS, AtomicKind::MaxS),
                IntPredicate::Sgt | IntPredicate::Sge => (AtomicKind::MaxS, AtomicKind::MinS),
                IntPredicate::Ult | IntPredicate::Ule => (AtomicKind::MinU, AtomicKind::MaxU),
                IntPredicate::Ugt | IntPredicate::Uge => (AtomicKind::MaxU, AtomicKind::MinU),
                IntPredicate::Eq | IntPredicate::Ne => return None,
            };
            Some(if same_order { less } else { greater })
        }
        _ => None,
    }
}

/// The values that the regions of `op` use from outside it.
pub(crate) fn captured_values(module: &Module, op: OpId) -> Vec<ValueId> {
    let operands = module.find_all(op, |inner| inner != op).into_iter().flat_map(|inner| module.operands(inner));
    operands.copied().filter(|&value| !module.defined_inside(value, op)).collect()
}

fn has_effects(module: &Module, op: OpId) -> bool {
    !matches!(module.kind(op).effects(), Effects::None | Effects::Terminator | Effects::Nested)
}

pub(crate) fn is_pure(module: &Module, block: BlockId) -> bool {
    module.ops(block).all(|op| module.find_all(op, |op| has_effects(module, op)).is_empty())
}

/// Whether `block` touches only buffers that it allocates itself, so that running it again changes nothing outside.
fn has_only_local_effects(module: &Module, block: BlockId) -> bool {
    let allocates = |op| matches!(module.kind(op), OpKind::MemRefAlloc | OpKind::MemRefAlloca);
    let is_inside = |op| module.ops(block).any(|outer| module.contains(outer, op));
    let is_local = |&value: &ValueId| {
        module.type_of(value).as_memref().is_none()
            || module.defining_op(value).is_some_and(|op| allocates(op) && is_inside(op))
    };
    let is_visible = |op| {
        let is_access = matches!(
            module.kind(op),
            OpKind::MemRefLoad
                | OpKind::MemRefStore
                | OpKind::AffineLoad
                | OpKind::AffineStore
                | OpKind::VectorLoad
                | OpKind::VectorStore
                | OpKind::MemRefCopy
                | OpKind::MemRefDealloc
        );
        has_effects(module, op) && !allocates(op) && !(is_access && module.operands(op).iter().all(is_local))
    };
    module.ops(block).all(|op| module.find_all(op, is_visible).is_empty())
}

/// Marks as order-dependent the elements in which `result` differs from `other`, the result of another order.
pub(super) fn mark_differences(result: &mut Object, other: &Object) {
    let marked = |lane: Scalar, other: Scalar| {
        let differs = (lane.bits, lane.is_poison()) != (other.bits, other.is_poison());
        if differs { lane.with_flags(ORDER_DEPENDENT) } else { lane }
    };
    match (result, other) {
        (Object::Scalar(lane), Object::Scalar(other)) => *lane = marked(*lane, *other),
        (Object::Array(lanes), Object::Array(other)) => {
            let mut others = other.data.iter();
            Arc::make_mut(lanes).data.update(|lane| others.next().map_or(lane, |other| marked(lane, other)));
        }
        _ => {}
    }
}

impl<M: Memory> Machine<'_, M> {
    pub fn combine_in_any_order(&mut self, op: ScalarOp, lhs: Scalar, rhs: Scalar) -> Fallible<Scalar> {
        if let ScalarOp::Float(binary, kind) = op {
            self.progress.arithmetic.float_order_is_free |= was_rounded(binary, kind, lhs, rhs);
        }
        self.combine(op, lhs, rhs)
    }

    pub(super) fn combine_objects(&mut self, combiner: &Combiner, lhs: Object, rhs: Object) -> Fallible<Object> {
        self.in_any_order(|machine| machine.combine_in_this_order(combiner, lhs, rhs))
    }

    fn combine_in_this_order(&mut self, combiner: &Combiner, lhs: Object, rhs: Object) -> Fallible<Object> {
        let mut lane = |lhs, rhs| match *combiner {
            Combiner::KindInAnyOrder(kind, num) => self.combine_in_any_order(ScalarOp::combiner(kind, num)?, lhs, rhs),
            Combiner::Kind(kind, num) => self.combine(ScalarOp::combiner(kind, num)?, lhs, rhs),
            Combiner::Region(_) => unreachable!("a region takes whole values"),
        };
        match (combiner, lhs, rhs) {
            (_, Object::View(_), _) | (_, _, Object::View(_)) => Err(unsupported("a reduction over memrefs")),
            (&Combiner::Region(block), lhs, rhs) => {
                self.set_all(self.module.arguments(block), [lhs, rhs]);
                let terminator = self.run_region(block)?;
                Ok(self.get(self.module.operands(terminator)[0]))
            }
            (_, Object::Scalar(lhs), Object::Scalar(rhs)) => lane(lhs, rhs).map(Object::Scalar),
            (_, Object::Array(mut lhs), Object::Array(rhs)) => {
                let totals = &mut Arc::make_mut(&mut lhs).data;
                for (position, next) in (0..totals.len()).zip(rhs.data.iter()) {
                    totals.set(position, lane(totals.get(position), next)?);
                }
                Ok(Object::Array(lhs))
            }
            _ => unreachable!("the values of one reduction have one type"),
        }
    }

    fn fold<'a>(&mut self, mut values: impl Iterator<Item = &'a Object>, combiner: &Combiner) -> Fallible<Object> {
        let first = values.next().expect("a reduction has a value").clone();
        values.try_fold(first, |total, next| self.combine_objects(combiner, total, next.clone()))
    }

    fn fold_as_tree(&mut self, values: &[Object], combiner: &Combiner) -> Fallible<Object> {
        if let [only] = values {
            return Ok(only.clone());
        }
        let (left, right) = values.split_at(values.len() / 2);
        let (left, right) = (self.fold_as_tree(left, combiner)?, self.fold_as_tree(right, combiner)?);
        self.combine_objects(combiner, left, right)
    }

    /// Combines `values`, of which there is at least one, from first to last.
    pub fn reduce(&mut self, values: &[Object], combiner: &Combiner) -> Fallible<Object> {
        let mut total = self.fold(values.iter(), combiner)?;
        let (module, &Combiner::Region(block)) = (self.module, combiner) else { return Ok(total) };
        if values.len() == 1 || combiner.is_known(module) {
            return Ok(total);
        }
        if !has_only_local_effects(module, block) {
            return Err(unsupported("a reduction whose combiner has side effects"));
        }
        // Four orders are only a test.
        if self.is_tracing() {
            return Err(unsupported("a reduction whose combiner is of no known kind"));
        }
        let (odd, even) = (values.iter().skip(1).step_by(2), values.iter().step_by(2));
        let others = [
            self.fold(values.iter().rev(), combiner)?,
            self.fold(odd.chain(even), combiner)?,
            self.fold_as_tree(values, combiner)?,
        ];
        let before = total.clone();
        others.iter().for_each(|other| mark_differences(&mut total, other));
        if total != before {
            self.warn("the result of this reduction depends on the order of combining");
        }
        Ok(total)
    }
}
