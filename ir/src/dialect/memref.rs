//! Builders for the `memref` dialect.

use crate::{Builder, OpId, OpKind, OpState, Type, ValueId};

impl Builder<'_> {
    /// `kind` is `memref.alloc` or `memref.alloca`.
    pub fn alloc(&mut self, kind: OpKind, ty: Type, dynamic_sizes: &[ValueId]) -> ValueId {
        self.value(OpState::new(kind).segments(&[dynamic_sizes, &[]]).result(ty))
    }

    pub fn load(&mut self, memref: ValueId, indices: &[ValueId]) -> ValueId {
        let element = self.type_of(memref).element();
        self.value(OpState::new(OpKind::MemRefLoad).operands(&[memref]).operands(indices).result(element))
    }

    pub fn store(&mut self, value: ValueId, memref: ValueId, indices: &[ValueId]) -> OpId {
        self.build(OpState::new(OpKind::MemRefStore).operands(&[value, memref]).operands(indices))
    }
}
