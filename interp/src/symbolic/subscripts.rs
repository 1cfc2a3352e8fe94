//! Runs an access whose subscripts depend on data, as a choice among all the elements that they can name.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::dialect::affine::{AffineAccess, Applied};
use loopcheck_ir::dialect::arith::{Cast, IntBinary, IntPredicate};
use loopcheck_ir::{AffineExpr, OpId, OpKind};
use triomphe::Arc;

use super::branches::unless_avoided;
use crate::Scalar;
use crate::arrays::Shaped;
use crate::dense::DenseArray;
use crate::fault::Fallible;
use crate::machine::Machine;
use crate::memory::Memory;
use crate::registers::Object;
use crate::scalar::int::IntFlags;
use crate::scalar::{ScalarOp, ScalarType};
use crate::shape::{Dims, Elements, element_count};

/// An access that can name more elements is an obstacle.
const MOST_CHOICES: usize = 1024;

const SUBSCRIPT: &str = "a subscript";

/// An index, and the condition under which the subscripts name it.
type Choice = (Dims, Scalar);

impl<M: Memory> Machine<'_, M> {
    fn expr_on_terms(&mut self, expr: &AffineExpr, applied: Applied) -> Fallible<Scalar> {
        match expr {
            AffineExpr::Const(value) => Ok(Scalar::index(*value)),
            AffineExpr::Dim(_) | AffineExpr::Symbol(_) => Ok(self.scalar(applied.operand(expr).expect("a leaf"))),
            AffineExpr::Binary(op, sides) => {
                let (lhs, rhs) = (self.expr_on_terms(&sides[0], applied)?, self.expr_on_terms(&sides[1], applied)?);
                self.combine(ScalarOp::Affine(*op), lhs, rhs)
            }
        }
    }

    /// The indices within `shape` that `index` can be. At most one of their conditions is true.
    fn choices(&mut self, index: &[Scalar], shape: &[i64]) -> Fallible<Vec<Choice>> {
        let mut choices = vec![(Dims::new(), Scalar::bool(true))];
        for (&subscript, &size) in index.iter().zip(shape) {
            if !subscript.is_symbolic() {
                let at = subscript.defined_int(SUBSCRIPT)?;
                choices.iter_mut().for_each(|(index, _)| index.push(at));
                continue;
            }
            let tracer = self.tracer();
            let term = tracer.deciding_term(subscript)?;
            let range = tracer.terms.range(term);
            let values = (*range.start()).max(0)..=(*range.end()).min(size - 1);
            let count = values.size_hint().0.saturating_mul(choices.len());
            // An offset that the caller passes is pinned, as a size is.
            let is_offset = !tracer.terms.uses_cells(term) && values != range;
            if is_offset || !(1..=MOST_CHOICES).contains(&count) {
                return Err(subscript.depends_on_data(SUBSCRIPT));
            }
            self.charge(count)?;
            for (start, so_far) in std::mem::take(&mut choices) {
                for at in values.clone() {
                    let mut is_it = self.combine(ScalarOp::CmpI(IntPredicate::Eq), subscript, Scalar::index(at))?;
                    if so_far != Scalar::bool(true) {
                        is_it = self.combine(ScalarOp::Int(IntBinary::AndI, 1, IntFlags::NONE), so_far, is_it)?;
                    }
                    choices.push((start.iter().copied().chain([at]).collect(), is_it));
                }
            }
        }
        Ok(choices)
    }

    /// Runs a load, store, extract or insert of one scalar if a subscript is symbolic, and returns whether one is.
    pub(super) fn choose_element(&mut self, op: OpId) -> Fallible<bool> {
        let (module, kind, operands) = (self.module, self.module.kind(op), self.module.operands(op));
        let is_store = matches!(kind, OpKind::AffineStore | OpKind::MemRefStore | OpKind::TensorInsert);
        let (array, subscripts) = (operands[usize::from(is_store)], &operands[1 + usize::from(is_store)..]);
        let Some(symbolic) = self.first_symbolic(subscripts) else { return Ok(false) };
        if ScalarType::of(module.type_of(array).element()).is_none() || module.attr(op, "alignment").is_some() {
            return Err(symbolic.depends_on_data(SUBSCRIPT));
        }
        let index: Vec<Scalar> = match AffineAccess::of(module, op).map(|access| access.subscripts(module)) {
            Some(applied) => {
                applied.map.results.iter().map(|expr| self.expr_on_terms(expr, applied)).collect::<Fallible<_>>()?
            }
            None => subscripts.iter().map(|&value| self.scalar(value)).collect(),
        };
        let mut array = if is_store { self.shaped_to_update(op, 1)? } else { self.shaped(array) };
        let stored = is_store.then(|| self.scalar(operands[0]));
        let loaded = self.access_chosen(&mut array, &index, stored)?;
        if is_store {
            return self.set_updated(op, [array]).map(|()| true);
        }
        self.set_scalar(module.result(op), loaded);
        Ok(true)
    }

    /// As [`Self::choices`], where any other index is UB.
    fn choices_in_bounds(&mut self, index: &[Scalar], shape: &[i64]) -> Fallible<Vec<Choice>> {
        let choices = self.choices(index, shape)?;
        for (&subscript, &size) in index.iter().zip(shape).filter(|(subscript, _)| subscript.is_symbolic()) {
            let tracer = self.tracer();
            let operands = [tracer.term(subscript)?, tracer.terms.constant(Scalar::index(size))];
            let is_outside = tracer.terms.apply(ScalarOp::CmpI(IntPredicate::Uge), &operands);
            tracer.undefined_if(is_outside);
        }
        Ok(choices)
    }

    /// Stores `stored` at `index` if it is given, and otherwise gives the element there. Each subscript is an `index`.
    pub fn access_chosen(&mut self, array: &mut Shaped, index: &[Scalar], stored: Option<Scalar>) -> Fallible<Scalar> {
        let (symbolic, mut loaded) = (index.iter().find(|subscript| subscript.is_symbolic()), None);
        for (index, is_it) in self.choices_in_bounds(index, &array.shape())? {
            let mut access = || {
                let old = self.read(array, &index, 0)?;
                if let Some(stored) = stored {
                    let new = self.merge(is_it, stored, old)?;
                    return self.write(array, &index, 0, new);
                }
                loaded = Some(loaded.map_or(Ok(old), |others| self.merge(is_it, old, others))?);
                Ok(())
            };
            match (access(), symbolic) {
                (Err(fault), Some(&symbolic)) => return Err(unless_avoided(fault, symbolic, SUBSCRIPT)),
                (accessed, _) => accessed?,
            }
        }
        Ok(loaded.unwrap_or(Scalar::POISON))
    }

    /// An integer of type `from` as an `index`.
    pub fn as_index(&mut self, value: Scalar, from: ScalarType) -> Fallible<Scalar> {
        self.convert(Cast::ExtSI, value, from, ScalarType::INDEX)
    }

    /// As [`Self::choose_element`], for a `vector.gather` from one dimension whose mask is concrete.
    pub(super) fn choose_gathered(&mut self, op: OpId) -> Fallible<bool> {
        let (module, &[base, start, offsets, mask, others]) = (self.module, self.module.operands(op)) else {
            return Ok(false);
        };
        let is_plain = self.mask.is_none() && module.attr(op, "alignment").is_none();
        if !is_plain || self.first_symbolic(&[offsets]).is_none() {
            return Ok(false);
        }
        let (mut base, offsets, mask) = (self.shaped(base), self.array(offsets), self.array(mask));
        let (start, mut lanes) = (self.scalar(start).defined_int(SUBSCRIPT)?, Elements::clone(&self.array(others)));
        for (lane, (offset, is_on)) in offsets.data.iter().zip(mask.data.iter()).enumerate() {
            if is_on.defined_int("the mask")? != 0 {
                let mut at = self.as_index(offset, offsets.data.num())?;
                if start != 0 {
                    at = self.combine(ScalarOp::Int(IntBinary::AddI, 64, IntFlags::NONE), at, Scalar::index(start))?;
                }
                lanes.data.set(lane, self.access_chosen(&mut base, &[at], None)?);
            }
        }
        self.set_array(module.result(op), lanes).map(|()| true)
    }

    /// As [`Self::choose_element`], for an atomic update. It runs once for each cell, as the arm of a branch.
    pub(super) fn choose_updated(&mut self, op: OpId) -> Fallible<bool> {
        let module = self.module;
        let operands = &module.operands(op)[usize::from(module.kind(op) == OpKind::MemRefAtomicRmw)..];
        let (memref, subscripts) = (operands[0], &operands[1..]);
        if self.first_symbolic(subscripts).is_none() {
            return Ok(false);
        }
        let (index, mut loaded) = (Vec::from_iter(subscripts.iter().map(|&value| self.scalar(value))), None);
        let choices = self.choices_in_bounds(&index, &self.view(memref).sizes())?;
        for (index, is_it) in choices.into_iter().filter(|&(_, is_it)| is_it != Scalar::bool(false)) {
            let effect = self.try_arm(op, (is_it, true), |machine| {
                subscripts.iter().zip(&index).for_each(|(&value, &at)| machine.set_scalar(value, Scalar::index(at)));
                machine.execute(op)
            })?;
            self.merge_stores(is_it, [Some(&effect), None])?;
            let [Object::Scalar(old)] = effect.results[..] else { unreachable!("an atomic update gives a scalar") };
            loaded = Some(loaded.map_or(Ok(old), |others| self.merge(is_it, old, others))?);
        }
        self.set_scalar(module.result(op), loaded.unwrap_or(Scalar::POISON));
        Ok(true)
    }

    /// As [`Self::choose_element`], for `vector.extract` and `vector.insert`. A position outside the vector gives poison.
    pub(super) fn choose_lanes(&mut self, op: OpId) -> Fallible<bool> {
        let (module, operands, result) = (self.module, self.module.operands(op), self.module.result(op));
        let is_insert = module.kind(op) == OpKind::VectorInsert;
        let dynamic = &operands[1 + usize::from(is_insert)..];
        let entry = |entry| match entry {
            Mixed::Static(at) => Scalar::index(at),
            Mixed::Dynamic(value) => self.scalar(value),
        };
        let Some(symbolic) = self.first_symbolic(dynamic) else { return Ok(false) };
        let position: Vec<_> = Mixed::list(module, op, "static_position", dynamic).into_iter().map(entry).collect();
        let (first, whole) = (self.array(operands[0]), self.array(operands[usize::from(is_insert)]));
        let is_plain = |(at, &size): (&Scalar, &i64)| !at.is_poison() && (0..size).contains(&at.signed());
        if position.len() > whole.shape.len() || !position.iter().zip(&whole.shape).all(is_plain) {
            return Err(symbolic.depends_on_data(SUBSCRIPT));
        }
        let (part, shape) = (element_count(&whole.shape[position.len()..])?, module.type_of(result).shape());
        let count = if is_insert { whole.data.len() } else { part };
        let mut lanes = DenseArray::filled(whole.data.num(), count, Scalar::POISON);
        for (index, is_it) in self.choices(&position, &whole.shape)? {
            self.charge(count)?;
            let start = whole.position(&index)? * part;
            for at in 0..count {
                let lane = match at.checked_sub(start).filter(|&within| within < part) {
                    _ if !is_insert => whole.data.get(start + at),
                    Some(within) => first.data.get(within),
                    None => whole.data.get(at),
                };
                lanes.set(at, self.choose(is_it, lane, lanes.get(at))?);
            }
        }
        self.set_array(result, Arc::new(Elements::new(shape.unwrap_or(&[]), lanes))).map(|()| true)
    }
}
