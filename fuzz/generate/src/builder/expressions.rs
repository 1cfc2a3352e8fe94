//! Draws the values that are stored and yielded.
//!
//! Most ops here let every bit of their operands affect the result, so that one wrong load is still visible many
//! iterations later. Floats are added and scaled by powers of two, which keeps them exact for as long as they fit.

use loopcheck_ir::dialect::arith::{AtomicKind, FloatBinary, IntBinary};
use loopcheck_ir::{OpKind, Type, ValueId};

use super::{Class, Generator, Index};

impl Generator<'_, '_> {
    /// A value that depends on both operands, which have one type.
    pub fn combine(&mut self, lhs: ValueId, rhs: ValueId) -> ValueId {
        let is_float = self.type_of(lhs).scalar().float_kind().is_some();
        let ([add, subtract, multiply], factors): ([OpKind; 3], _) = match is_float {
            true => ([FloatBinary::AddF, FloatBinary::SubF, FloatBinary::MulF].map(Into::into), [2, -1, -2]),
            false => ([IntBinary::AddI, IntBinary::SubI, IntBinary::MulI].map(Into::into), [3, 5, -7]),
        };
        match self.choices.weighted(&[12, 6, 8, 5, 1]) {
            0 => self.compute(add, lhs, rhs),
            1 => self.compute(subtract, rhs, lhs),
            2 => {
                let factor = self.pick(&factors);
                let scaled = self.compute_with(multiply, lhs, factor);
                self.compute(add, scaled, rhs)
            }
            3 if is_float => self.compute(subtract, lhs, rhs),
            3 => {
                let kind = self.pick(&[IntBinary::XOrI, IntBinary::XOrI, IntBinary::MulI]);
                self.compute(kind, lhs, rhs)
            }
            _ => {
                let condition = self.comparison(lhs, rhs);
                let chosen = self.select(condition, lhs, rhs);
                self.set_like(chosen, &[lhs, rhs]);
                chosen
            }
        }
    }

    /// Any kind of reduction that the element type has, most often a sum.
    pub fn reduction_kind(&mut self, element: Type) -> AtomicKind {
        use AtomicKind::*;
        match element {
            Type::Float(_) => self.pick(&[AddF, AddF, AddF, AddF, MulF, MaximumF, MinimumF, MaxNumF, MinNumF]),
            _ => self.pick(&[AddI, AddI, AddI, AddI, AddI, MulI, AndI, OrI, XOrI, MaxS, MinS, MaxU, MinU]),
        }
    }

    pub fn reduce(&mut self, kind: AtomicKind, accumulator: ValueId, value: ValueId) -> ValueId {
        self.compute(kind.combiner().expect("no reduction is `assign`"), accumulator, value)
    }

    /// An `i1` that is true in some iterations or on some inputs.
    pub fn condition(&mut self) -> ValueId {
        if let Some(known) = self.chained(|this, value| this.type_of(value) == Type::I1) {
            return known;
        }
        if self.chance(15) {
            let values = crate::range::per_input(|input| [1, 0, self.between(0, 1)][input]);
            return if self.chance(25) { self.number(values[2], Type::I1) } else { self.symbol(Type::I1, values) };
        }
        let ty =
            if self.loops.is_empty() || self.chance(60) { self.draw_element(Class::Storable) } else { Type::Index };
        let lhs = match self.any_variable() {
            Some(variable) if ty == Type::Index => variable,
            _ => self.term(ty),
        };
        let rhs = self.scalar(ty);
        self.inputs_differ = true;
        self.comparison(lhs, rhs)
    }

    /// A load, an induction variable, a constant or another value in scope.
    pub fn term(&mut self, element: Type) -> ValueId {
        let loaded = (!self.loops.is_empty() && self.wants(|odds| odds.load)).then(|| self.load_any(element));
        loaded.flatten().unwrap_or_else(|| match self.any_variable().filter(|_| self.chance(35)) {
            Some(variable) => {
                let index = if self.chance(50) { self.subscript(variable) } else { Index::of(variable) };
                let value = self.index_value(&index);
                self.convert(value, element)
            }
            None => self.scalar(element),
        })
    }

    /// The value after any elementwise op, in its old type. It is unchanged if the op that was drawn does not apply.
    pub fn mapped(&mut self, value: ValueId) -> ValueId {
        let ty = self.type_of(value);
        let kind = (0..4).find_map(|_| Some(self.elementwise_kind()).filter(|&it| self.takes(it, ty) && self.has(it)));
        let result = kind.and_then(|kind| self.elementwise(kind, value)).map(|op| self.result(op));
        result.map_or(value, |result| self.convert(result, ty.scalar()))
    }

    /// A scalar made of up to three terms. It takes in what this region has computed and not used yet.
    pub fn expression(&mut self, element: Type) -> ValueId {
        let is_pending = |this: &Self, value| this.type_of(value) == element && this.needs_observing(value);
        let mut value = self.unused(is_pending).unwrap_or_else(|| self.term(element));
        for _ in 0..self.pick(&[0, 1, 1, 1, 1, 2, 2, 2]) {
            let other = self.unused(|this, other| other != value && is_pending(this, other));
            let other = other.unwrap_or_else(|| self.term(element));
            value = self.combine(value, other);
        }
        if self.wants(|odds| odds.any_op) { self.mapped(value) } else { value }
    }
}
