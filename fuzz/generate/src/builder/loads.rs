//! Builds the loads and stores of single cells, which may go through an alias of their buffer.

use loopcheck_ir::dialect::affine::Applied;
use loopcheck_ir::{AffineExpr, AffineMap, Attr, DYNAMIC, Layout, OpKind, OpState, Type, ValueId};

use super::index::Operands;
use super::{Access, Class, Generator, Index, Indices, strided, strides_of};
use crate::range::dimensions;

impl Generator<'_, '_> {
    /// The same cell through another memref value, which analyses that compare values take for another buffer.
    fn through_alias(&mut self, Access { memref, mut subscripts }: Access) -> Access {
        let (ty, mut shape) = (self.type_of(memref), self.shape(memref));
        let (mut strides, offset) = strides_of(ty);
        let global = self.defining_op(memref).filter(|&op| self.kind(op) == OpKind::MemRefGetGlobal);
        let state = match global.and_then(|op| self.attr(op, "name")).cloned() {
            Some(name) => OpState::new(OpKind::MemRefGetGlobal).attr("name", name).result(ty),
            None if shape.len() > 1 && self.chance(30) => {
                let order = (0..shape.len() as u32).rev().map(AffineExpr::Dim);
                let map = AffineMap::new(shape.len() as u32, 0, order);
                shape.reverse();
                strides.reverse();
                subscripts.reverse();
                let state = OpState::new(OpKind::MemRefTranspose).attr("permutation", Attr::Map(map));
                state.operands(&[memref]).result(strided(ty, &shape, strides, offset))
            }
            None => {
                shape.iter_mut().for_each(|size| size.is_dynamic = true);
                let is_plain = ty.as_memref().is_some_and(|it| it.layout == Layout::Identity) && self.chance(70);
                let open =
                    if is_plain { ty.with_shape(&dimensions(&shape)) } else { strided(ty, &shape, strides, DYNAMIC) };
                OpState::new(OpKind::MemRefCast).operands(&[memref]).result(open)
            }
        };
        let alias = self.hoisted([memref].into_iter(), |this| this.value(state));
        Access { memref: alias, subscripts }
    }

    /// The map and the operands of an `affine` access. `None` if the subscripts cannot be made affine.
    pub fn affine_subscripts(&mut self, subscripts: &[Index]) -> Option<(AffineMap, Operands)> {
        self.are_affine(subscripts).then_some(())?;
        if !self.wants(|odds| odds.applied) {
            return Some(self.affine_map(subscripts));
        }
        let apply = |index: &Index| Index::of(self.applied(OpKind::AffineApply, std::slice::from_ref(index)));
        let applied: Indices = subscripts.iter().map(apply).collect();
        Some(self.affine_map(&applied))
    }

    pub fn prefers_affine_access(&mut self) -> bool {
        self.wants(|odds| odds.affine_access) && self.has(OpKind::AffineLoad)
    }

    fn maybe_aliased(&mut self, access: Access) -> Access {
        if self.wants(|odds| odds.alias) { self.through_alias(access) } else { access }
    }

    /// Loads the cell, by `affine.load` if that is wanted and possible.
    pub fn load_from(&mut self, access: Access, is_affine: bool) -> ValueId {
        let Access { memref, subscripts } = self.maybe_aliased(access);
        match is_affine.then(|| self.affine_subscripts(&subscripts)).flatten() {
            Some((map, operands)) => self.affine_load(memref, Applied::new(&map, &operands)),
            None => {
                let indices = self.index_values(&subscripts);
                self.load(memref, &indices)
            }
        }
    }

    pub fn load_any(&mut self, element: Type) -> Option<ValueId> {
        Class::Storable.holds(element).then_some(())?;
        let (access, is_affine) = (self.source_cells(element, &[])?, self.prefers_affine_access());
        Some(self.load_from(access, is_affine))
    }

    /// Stores to the cell, by `affine.store` if that is wanted and possible.
    pub fn store_at(&mut self, value: ValueId, access: Access, is_affine: bool) {
        let Access { memref, subscripts } = self.maybe_aliased(access);
        self.plain_store(value, memref, &subscripts, is_affine);
    }

    fn plain_store(&mut self, value: ValueId, memref: ValueId, subscripts: &[Index], is_affine: bool) {
        match is_affine.then(|| self.affine_subscripts(subscripts)).flatten() {
            Some((map, operands)) => self.affine_store(value, memref, Applied::new(&map, &operands)),
            None => {
                let indices = self.index_values(subscripts);
                self.store(value, memref, &indices)
            }
        };
    }

    /// Stores to a cell that needs no claim, because its buffer is new.
    pub fn store_to(&mut self, value: ValueId, memref: ValueId, subscripts: &[Index]) {
        let is_affine = self.prefers_affine_access();
        self.plain_store(value, memref, subscripts, is_affine);
    }
}
