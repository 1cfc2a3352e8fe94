//! Translates vector reductions, contractions, outer products and scans.
//!
//! Each starts from the accumulator and proceeds in row-major order, as the reference interpreter does, so that floats
//! round in the same way.

use loopcheck_ir::dialect::arith::AtomicKind;
use loopcheck_ir::{AffineExpr, AffineMap, Attr, OpId, OpKind, ValueId};

use super::scalar::{identity, int_cast};
use super::shapes::{count, indices, position};
use super::{ScalarType, Translated, Translator, Value, untranslatable};

/// Returns the position of the element that a projected permutation picks for `point`.
fn project(shape: &[i64], map: &AffineMap, point: &[i64]) -> usize {
    position(shape, map.results.iter().map(|expr| if let AffineExpr::Dim(at) = *expr { point[at as usize] } else { 0 }))
}

/// Returns `subscripts` without those of the dimensions `dropped`.
fn without(subscripts: &[i64], dropped: &[i64]) -> Vec<i64> {
    (0..).zip(subscripts).filter(|(axis, _)| !dropped.contains(axis)).map(|(_, &subscript)| subscript).collect()
}

fn multiplier(scalar_type: ScalarType) -> AtomicKind {
    if scalar_type.float.is_some() { AtomicKind::MulF } else { AtomicKind::MulI }
}

impl Translator<'_> {
    fn combined(&mut self, kind: AtomicKind, scalar_type: ScalarType, a: &Value, b: &Value) -> Translated<Value> {
        let expression = self.combine(kind, scalar_type, &a.text(), &b.text())?;
        Ok(self.computed(scalar_type.word(), &expression))
    }

    /// Combines two scalars, or two vectors element by element.
    pub(super) fn combine_elements(
        &mut self,
        kind: AtomicKind,
        scalar_type: ScalarType,
        a: &Value,
        b: &Value,
    ) -> Translated<Value> {
        let pairs = a.elements().iter().zip(b.elements());
        pairs.map(|(a, b)| self.combined(kind, scalar_type, a, b)).collect::<Translated<_>>().map(Value::Vector)
    }

    /// Returns the op's `kind`, and the type of its result's elements.
    fn combining_kind(&self, op: OpId) -> Translated<(AtomicKind, ScalarType)> {
        let result = self.module.results(op)[0];
        let keyword = self.module.attr(op, "kind").and_then(Attr::as_keyword).unwrap_or("add");
        match AtomicKind::of_keyword(keyword, self.module.type_of(result).element()) {
            Some(kind) => Ok((kind, self.scalar_type(result)?)),
            None => untranslatable(format!("combining by {keyword}")),
        }
    }

    /// Returns `new`, or `old` if there is a mask and its element at `position` is false.
    fn unless_masked(&mut self, mask: Option<&[Value]>, position: usize, new: Value, old: &Value) -> Value {
        mask.map_or_else(|| new.clone(), |mask| self.choose(&mask[position].text(), &new, old))
    }

    pub(super) fn vector_reduction(&mut self, op: OpId) -> Translated {
        let (operands, result, mask) = (self.module.operands(op), self.module.result(op), self.state.mask.take());
        let (source, shape) = (self.elements(operands[0])?, self.shape(operands[0])?);
        let (kind, scalar_type) = self.combining_kind(op)?;
        let reduced =
            if self.module.kind(op) == OpKind::VectorReduction { vec![0] } else { self.ints(op, "reduction_dims") };
        // With no dimension to reduce, upstream returns the source and ignores the accumulator.
        if reduced.is_empty() {
            return self.set_elements(result, source);
        }
        let mut totals = match operands.get(1) {
            Some(&accumulator) => self.elements(accumulator)?,
            None => vec![self.computed(scalar_type.word(), &identity(kind, scalar_type))],
        };
        for (number, index) in indices(shape).enumerate() {
            let total = &mut totals[position(&without(shape, &reduced), without(&index, &reduced))];
            let new = self.combined(kind, scalar_type, total, &source[number])?;
            *total = self.unless_masked(mask.as_deref(), number, new, total);
        }
        self.set_elements(result, totals)
    }

    /// Returns the elements of an operand of a contraction, extended to the type of its accumulator.
    fn promoted(&mut self, value: ValueId, to: ScalarType) -> Translated<Vec<Value>> {
        let (from, elements) = (self.scalar_type(value)?, self.elements(value)?);
        let promote = |element: Value| {
            let expression = match (from.float, to.float) {
                _ if from == to => return Ok(element),
                (None, None) => int_cast(true, from, to, &self.text(&element)),
                (Some(_), Some(_)) if from.width < to.width => self.convert_float(from, to, &element.text()),
                _ => return untranslatable("a contraction whose accumulator does not extend its operands"),
            };
            Ok(self.computed(to.word(), &expression))
        };
        elements.into_iter().map(promote).collect()
    }

    pub(super) fn contract(&mut self, op: OpId) -> Translated {
        let (operands, mask) = (self.module.operands(op), self.state.mask.take());
        let (kind, scalar_type) = self.combining_kind(op)?;
        let maps = self.module.attr(op, "indexing_maps").and_then(Attr::as_array).unwrap_or(&[]);
        let maps: Vec<&AffineMap> = maps.iter().filter_map(Attr::as_map).collect();
        let (lhs, rhs) = (self.promoted(operands[0], scalar_type)?, self.promoted(operands[1], scalar_type)?);
        let mut totals = self.elements(operands[2])?;
        let shapes = [self.shape(operands[0])?, self.shape(operands[1])?, self.shape(operands[2])?];
        let mut space = vec![1; maps[0].dims as usize];
        for (expr, &size) in maps[0].results.iter().zip(shapes[0]).chain(maps[1].results.iter().zip(shapes[1])) {
            if let AffineExpr::Dim(at) = *expr {
                space[at as usize] = size;
            }
        }
        self.count_ops(2 * count(&space))?;
        for (number, point) in indices(&space).enumerate() {
            let [left, right, at] = [0, 1, 2].map(|operand| project(shapes[operand], maps[operand], &point));
            let product = self.combined(multiplier(scalar_type), scalar_type, &lhs[left], &rhs[right])?;
            let new = self.combined(kind, scalar_type, &totals[at], &product)?;
            totals[at] = self.unless_masked(mask.as_deref(), number, new, &totals[at]);
        }
        self.set_elements(self.module.result(op), totals)
    }

    pub(super) fn outer_product(&mut self, op: OpId) -> Translated {
        let (operands, mask) = (self.module.operands(op), self.state.mask.take());
        let (lhs, rhs) = (self.elements(operands[0])?, self.elements(operands[1])?);
        let accumulator = operands.get(2).map(|&accumulator| self.elements(accumulator)).transpose()?;
        let ((kind, scalar_type), mut elements) = (self.combining_kind(op)?, Vec::new());
        for (number, (a, b)) in lhs.iter().flat_map(|a| rhs.iter().map(move |b| (a, b))).enumerate() {
            let Some(old) = accumulator.as_ref().map(|accumulator| &accumulator[number]) else {
                elements.push(self.combined(multiplier(scalar_type), scalar_type, a, b)?);
                continue;
            };
            // The op is defined to use a fused multiply-add.
            let new = if kind == AtomicKind::AddF {
                let fused = self.fused_multiply_add(scalar_type, [a, b, old].map(Value::text))?;
                self.computed(scalar_type.word(), &fused)
            } else {
                let product = self.combined(multiplier(scalar_type), scalar_type, a, b)?;
                self.combined(kind, scalar_type, old, &product)?
            };
            elements.push(self.unless_masked(mask.as_deref(), number, new, old));
        }
        self.set_elements(self.module.result(op), elements)
    }

    pub(super) fn scan(&mut self, op: OpId) -> Translated {
        let (operands, results) = (self.module.operands(op), self.module.results(op));
        let (source, mut running) = (self.elements(operands[0])?, self.elements(operands[1])?);
        let (shape, (kind, scalar_type)) = (self.shape(operands[0])?, self.combining_kind(op)?);
        let number = |name| self.module.attr(op, name).and_then(Attr::as_int).unwrap_or(0);
        let (along, is_inclusive, mut elements) = (number("reduction_dim"), number("inclusive") != 0, Vec::new());
        for mut index in indices(shape) {
            let total = &mut running[position(&without(shape, &[along]), without(&index, &[along]))];
            let is_first = index[along as usize] == 0;
            if is_first && is_inclusive {
                *total = source[position(shape, index)].clone();
            } else if !is_first {
                index[along as usize] -= i64::from(!is_inclusive);
                *total = self.combined(kind, scalar_type, total, &source[position(shape, index)])?;
            }
            elements.push(total.clone());
        }
        self.set_elements(results[0], elements)?;
        self.set_elements(results[1], running)
    }
}
