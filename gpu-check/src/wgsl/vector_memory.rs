//! Translates vector transfers, and masked loads and stores. Each element is accessed under a condition of its own, so
//! one that is masked off touches no memory.

use loopcheck_ir::dialect::arith::{IntBinary, IntPredicate};
use loopcheck_ir::{AffineExpr, Attr, OpId, OpKind};

use super::narrowing::Range;
use super::shapes::{indices, position, stepped};
use super::value::{LayoutValue, View};
use super::{Translated, Translator, Value, Word, untranslatable};

fn is_set(bit: &Value) -> String {
    format!("({} != 0)", bit.text())
}

impl Translator<'_> {
    /// Emits what `access` does under the conjunction of the WGSL `conditions`.
    fn only_if(&mut self, conditions: &[String], access: impl FnOnce(&mut Self)) -> Translated {
        if conditions.is_empty() {
            access(self);
            return Ok(());
        }
        let then = |this: &mut Self| {
            access(this);
            Ok(())
        };
        self.branch(conditions.join(" & "), true, then, |_| Ok(()))
    }

    fn load_if(&mut self, conditions: &[String], view: &View, address: &str, otherwise: &Value) -> Translated<Value> {
        let element = self.temporary(view.word, &otherwise.text());
        self.only_if(conditions, |this| {
            let loaded = this.load(view, address);
            this.line(format!("{element} = {loaded};"));
        })?;
        Ok(Value::Scalar(element, view.word))
    }

    pub(super) fn transfer(&mut self, op: OpId) -> Translated {
        let (module, is_write) = (self.module, self.module.kind(op) == OpKind::VectorTransferWrite);
        let memref = module.operands(op)[usize::from(is_write)];
        let view = self.view(memref)?;
        let vector = if is_write { module.operands(op)[0] } else { module.result(op) };
        let (shape, start) = (self.shape(vector)?, self.get_all(module.segment(op, 1 + usize::from(is_write)))?);
        let map = module.attr(op, "permutation_map").and_then(Attr::as_map).expect("a verified transfer");
        if module.type_of(memref).element() != module.type_of(vector).element() || map.results.len() != shape.len() {
            return untranslatable("a transfer that changes the type or shape of the element");
        }
        // Each dimension of the vector that is no broadcast, after the dimension of the memref that it runs along. The
        // mask has its dimensions in this order.
        let along = |(axis, expr): (usize, &AffineExpr)| {
            if let &AffineExpr::Dim(along) = expr { Some((along as usize, axis)) } else { None }
        };
        let mut axes: Vec<_> = map.results.iter().enumerate().filter_map(along).collect();
        axes.sort_unstable();
        let mask = match (module.segment(op, 3).first(), self.state.mask.take()) {
            (Some(_), Some(_)) => return untranslatable("vector.mask around a transfer that has its own mask"),
            (Some(&own), None) => Some(self.elements(own)?),
            (None, outer) => outer,
        };
        let mask_shape: Vec<_> = axes.iter().map(|&(_, axis)| shape[axis]).collect();
        let in_bounds = module.attr(op, "in_bounds").and_then(Attr::as_array).unwrap_or(&[]);
        // The elements to write, or the padding alone.
        let given = self.elements(if is_write { vector } else { module.segment(op, 2)[0] })?;
        let mut loaded = Vec::new();
        for (number, index) in indices(shape).enumerate() {
            let (mut subscripts, in_mask) = (start.clone(), axes.iter().map(|&(_, axis)| index[axis]));
            let mut conditions =
                Vec::from_iter(mask.as_ref().map(|mask| is_set(&mask[position(&mask_shape, in_mask)])));
            for &(along, axis) in &axes {
                subscripts[along] = start[along].stepped(index[axis]);
                if in_bounds.get(axis).and_then(Attr::as_int).is_none_or(|is_declared| is_declared == 0) {
                    // The step is taken from the size, since adding it to a huge subscript could overflow.
                    let end = Value::binary(IntBinary::SubI, &view.sizes[along].as_index(), &Value::index(index[axis]));
                    conditions.push(format!("({})", Value::compare(IntPredicate::Slt, &start[along], &end)));
                }
            }
            let address = view.address(&subscripts);
            if is_write {
                self.only_if(&conditions, |this| this.store(&view, &address, &given[number].text()))?;
            } else {
                loaded.push(self.load_if(&conditions, &view, &address, &given[0])?);
            }
        }
        if is_write { Ok(()) } else { self.set_elements(vector, loaded) }
    }

    /// Translates an op whose operands are a memref, its subscripts, offsets for a gather or scatter, a mask and a vector.
    pub(super) fn masked_access(&mut self, op: OpId, is_store: bool) -> Translated {
        let (kind, operands) = (self.module.kind(op), self.module.operands(op));
        let (view, &[.., mask, vector]) = (self.view(operands[0])?, operands) else {
            unreachable!("a verified access")
        };
        let (rank, shape) = (view.sizes.len(), self.shape(vector)?);
        let has_offsets = matches!(kind, OpKind::VectorGather | OpKind::VectorScatter);
        let is_packed = matches!(kind, OpKind::VectorExpandLoad | OpKind::VectorCompressStore);
        if rank == 0 || !has_offsets && shape.len() > if is_packed { 1 } else { rank } {
            return untranslatable(format!("{} with a vector of this rank", kind.name()));
        }
        let offsets = if has_offsets { self.elements(operands[1 + rank])? } else { Vec::new() };
        let (start, given) = (self.get_all(&operands[1..=rank])?, self.elements(vector)?);
        let masks = [Some(self.elements(mask)?), self.state.mask.take()];
        let (mut loaded, mut active) = (Vec::new(), "0".to_owned());
        for (number, index) in indices(shape).enumerate() {
            let conditions: Vec<_> = masks.iter().flatten().map(|mask| is_set(&mask[number])).collect();
            let address = if has_offsets || is_packed {
                let offset = if is_packed { active.clone() } else { offsets[number].low_i32() };
                format!("{} + {offset} * {}", view.address(&start), view.strides[rank - 1])
            } else {
                view.address(&stepped(&start, &index))
            };
            if is_store {
                self.only_if(&conditions, |this| this.store(&view, &address, &given[number].text()))?;
            } else {
                loaded.push(self.load_if(&conditions, &view, &address, &given[number])?);
            }
            if is_packed {
                active = self.temporary(Word::I32, &format!("{active} + i32({})", conditions.join(" & ")));
            }
        }
        if is_store { Ok(()) } else { self.set_elements(self.module.result(op), loaded) }
    }
}

impl LayoutValue {
    /// Returns a size as an `index`.
    fn as_index(&self) -> Value {
        match self {
            Self::Static(size) => Value::index((*size).into()),
            Self::Dynamic(text) => Value::Narrowed(text.clone(), Range { low: 0, high: i32::MAX.into() }),
        }
    }
}
