//! Makes every computed value count, since a wrong value that nothing observes is a bug that nobody sees.
//!
//! At the top of a function such values are returned. In a region they are stored, to cells that follow its loops.

use loopcheck_ir::{AffineExpr, AffineMap, Attr, Layout, OpKind, OpState, Type, ValueDef, ValueId};

use super::{Access, Class, Container, Effect, Generator};
use crate::range::{Size, dimensions};

/// A tensor of more elements is observed by one of them.
const MAX_LANES: i64 = 64;

impl Generator<'_, '_> {
    /// Whether the value is computed, so that it could be wrong.
    pub fn needs_observing(&self, value: ValueId) -> bool {
        match self.def(value) {
            ValueDef::Result(op, _) => self.kind(op) != OpKind::Constant,
            ValueDef::Argument(block, _) => self.block_region(block).is_some_and(|it| self.blocks(it)[0] != block),
        }
    }

    fn is_left_over(&mut self, value: ValueId) -> bool {
        if !self.needs_observing(value) {
            return false;
        }
        if self.type_of(value).as_memref().is_some() {
            let is_local = self.roots(value) & self.buffers.unread & (self.buffers.heap | self.buffers.stack) != 0;
            return !self.is_used(value) || is_local && self.chance(80);
        }
        if self.is_used(value) { self.wants(|odds| odds.also_observed) } else { !self.wants(|odds| odds.unused_result) }
    }

    /// The values of the current region that are to be observed, apart from `yielded`.
    pub fn left_over(&mut self, yielded: &[ValueId]) -> Vec<ValueId> {
        let own = self.pool[self.scope.first_value..].to_vec();
        own.into_iter().filter(|value| !yielded.contains(value) && self.is_left_over(*value)).collect()
    }

    /// The state of a transfer of a whole vector that is in bounds, on the last dimensions.
    pub fn plain_transfer(&self, kind: OpKind, segments: &[&[ValueId]], rank: usize, vector: Type) -> OpState {
        let lanes = vector.rank().unwrap_or(0);
        let map = AffineMap::new(rank as u32, 0, (rank - lanes..rank).map(|it| AffineExpr::Dim(it as u32)));
        let state = OpState::new(kind).segments(segments).attr("permutation_map", Attr::Map(map));
        state.attr("in_bounds", Attr::array(vec![Attr::bool(true); lanes]))
    }

    fn storable(&mut self, value: ValueId) -> ValueId {
        if Class::Storable.holds(self.type_of(value).scalar()) { value } else { self.convert(value, Type::I8) }
    }

    fn store_vector(&mut self, vector: ValueId) -> Option<()> {
        let vector = self.storable(vector);
        let ty = self.type_of(vector);
        let Access { memref, subscripts } = match ty.shape()? {
            extents @ [_] => self.destination(ty.element(), extents, Effect::Write)?,
            extents => self.own_cells(ty.element(), extents)?,
        };
        let indices = self.index_values(&subscripts);
        let segments: [&[ValueId]; 4] = [&[vector], &[memref], &indices, &[]];
        let state = self.plain_transfer(OpKind::VectorTransferWrite, &segments, indices.len(), ty);
        self.build(state);
        Some(())
    }

    /// Some or all of the elements of a tensor or a buffer, as a vector or a scalar.
    fn contents(&mut self, array: ValueId) -> Option<ValueId> {
        let (ty, shape) = (self.type_of(array), self.shape(array));
        let is_small = Size::product(&shape).as_static().is_some_and(|count| (2..=MAX_LANES).contains(&count));
        if ty.as_tensor().is_some()
            && is_small
            && shape.len() < 4
            && Class::Storable.holds(ty.element())
            && self.has_vectors()
            && self.chance(50)
        {
            let (vector, zero) = (Type::vector(&dimensions(&shape), ty.element()), self.index(0));
            let segments: [&[ValueId]; 4] = [&[array], &vec![zero; shape.len()], &[self.number(0, ty.element())], &[]];
            let state = self.plain_transfer(OpKind::VectorTransferRead, &segments, shape.len(), vector);
            return Some(self.value(state.result(vector)));
        }
        let subscripts = self.positions(&shape)?;
        if ty.as_tensor().is_some() {
            let indices = self.index_values(&subscripts);
            return Some(self.value(
                OpState::new(OpKind::TensorExtract).operands(&[array]).operands(&indices).result(ty.element()),
            ));
        }
        self.claim(array, &subscripts, &[], Effect::Read)?;
        let is_affine = self.prefers_affine_access();
        Some(self.load_from(Access { memref: array, subscripts }, is_affine))
    }

    /// Copies a buffer to a new argument.
    fn copy_out(&mut self, memref: ValueId) -> Option<()> {
        let (ty, shape) = (self.type_of(memref), self.shape(memref));
        (self.loops.is_empty() && self.is_on_host() && ty.element().is_scalar()).then_some(())?;
        self.claim_whole(memref, Effect::Read)?;
        let copy = self.buffer_argument(Container::MemRef.with(&shape, ty.element()), &shape);
        self.simple(OpKind::MemRefCopy, &[memref, copy]);
        Some(())
    }

    /// Stores the value where the caller sees it.
    pub fn observe(&mut self, value: ValueId) -> Option<()> {
        match Container::of(self.type_of(value)) {
            Container::Scalar => {
                let value = self.storable(value);
                let (ty, is_affine) = (self.type_of(value), self.prefers_affine_access());
                let access = if self.loops.is_empty() {
                    self.own_cells(ty, &[])
                } else {
                    self.destination(ty, &[], Effect::Write)
                };
                self.store_at(value, access?, is_affine);
                Some(())
            }
            Container::Vector => self.store_vector(value),
            Container::MemRef if self.copy_out(value).is_some() => Some(()),
            Container::MemRef | Container::Tensor => {
                let contents = self.contents(value)?;
                self.observe(contents)
            }
        }
    }

    /// Observes what is left over in the current region, and frees its buffers.
    pub fn end_block(&mut self, yielded: &[ValueId]) {
        if self.scope.has_only_scalars {
            return;
        }
        for value in self.left_over(yielded) {
            self.observe(value);
        }
        self.free_buffers(yielded);
    }

    fn free_buffers(&mut self, yielded: &[ValueId]) {
        for &value in yielded {
            if self.type_of(value).as_memref().is_some() {
                self.let_escape(value);
            }
        }
        for position in self.scope.first_value..self.pool.len() {
            let value = self.pool[position];
            let is_allocation = self.defining_op(value).is_some_and(|op| self.kind(op) == OpKind::MemRefAlloc);
            if is_allocation && self.roots(value) & self.buffers.escaped == 0 && self.wants(|odds| odds.dealloc) {
                self.simple(OpKind::MemRefDealloc, &[value]);
            }
        }
    }

    /// Whether a function may return the value.
    fn is_returnable(&mut self, value: ValueId) -> bool {
        let Some(memref) = self.type_of(value).as_memref() else { return true };
        let is_plain = memref.layout == Layout::Identity && memref.space.is_none() && memref.element.is_scalar();
        is_plain && self.roots(value) & !self.buffers.heap == 0 && self.chance(40)
    }

    /// Ends a function with a `return` of what is left over and of `further`, and returns the types.
    pub fn end_function(&mut self, further: &[ValueId]) -> Vec<Type> {
        let mut results = further.to_vec();
        for value in self.left_over(further) {
            if self.is_returnable(value) {
                results.push(value);
            } else {
                self.observe(value);
            }
        }
        self.free_buffers(&results);
        self.simple(OpKind::Return, &results);
        self.types_of(&results).to_vec()
    }
}
