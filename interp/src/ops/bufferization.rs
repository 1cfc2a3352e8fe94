//! Runs the `bufferization` ops. A tensor is an immutable value, so each conversion to or from a buffer makes a copy.
//!
//! A lowering may share the storage instead, so what could tell the difference is recorded as unspecified.

use loopcheck_ir::{OpId, Type};

use crate::arrays::Shaped;
use crate::fault::Fallible;
use crate::machine::Machine;
use crate::memory::{Memory, Origin};
use crate::shape::{Elements, require_shape};
use crate::unspecified::Sharing;
use crate::{Scalar, Unspecified};

impl<M: Memory> Machine<'_, M> {
    pub(super) fn buffer_to_tensor(&mut self, op: OpId) -> Fallible {
        let view = self.view(self.module.operands(op)[0]);
        let data = self.load_all(&view)?;
        let has = |name| self.module.attr(op, name).is_some();
        self.share(view.buffer, Sharing { is_writable: has("writable"), restricted_by: has("restrict").then_some(op) });
        self.set_array(self.module.result(op), Elements { shape: view.sizes(), data })
    }

    /// `bufferization.to_buffer` and `bufferization.clone`.
    pub(super) fn copy_to_new_buffer(&mut self, op: OpId) -> Fallible {
        let (source, result) = (self.shaped(self.module.operands(op)[0]), self.module.result(op));
        let data = self.read_all(&source)?;
        self.charge_at_once(data.len())?;
        let view = self.allocate(self.module.type_of(result), &source.shape(), Origin::Heap(result), Some(data))?;
        self.share(view.buffer, Sharing::default());
        if let Shaped::Buffer(original) = &source {
            self.share(original.buffer, Sharing::default());
        }
        self.set_view(result, view)
    }

    pub(super) fn materialize(&mut self, op: OpId) -> Fallible {
        let operands = self.module.operands(op);
        let source = self.array(operands[0]);
        require_shape(&source.shape, &self.shaped(operands[1]).shape())?;
        match self.module.type_of(operands[1]) {
            Type::MemRef(_) => {
                let view = self.view(operands[1]);
                // Bufferization orders this write with the uses of tensors in the buffer, so the sharing ends here.
                let claim = self.shared_buffers.remove(&view.buffer).and_then(|sharing| sharing.restricted_by);
                if claim.is_some() && self.module.attr(op, "restrict").is_some() {
                    self.note_unspecified(Unspecified::SharedBuffer);
                }
                self.store_all(&view, &source.data)
            }
            _ => self.set_array(self.module.result(op), source),
        }
    }

    pub(super) fn dealloc_tensor(&mut self, op: OpId) -> Fallible {
        let position = |op: OpId| self.code.positions[op.index()];
        if self.module.uses(self.module.operands(op)[0]).any(|(user, _)| position(user) > position(op)) {
            self.note_unspecified(Unspecified::FreedTensor);
        }
        Ok(())
    }

    /// `bufferization.dealloc`: frees each buffer whose condition holds, once, unless it is retained.
    pub(super) fn conditional_dealloc(&mut self, op: OpId) -> Fallible {
        let module = self.module;
        let conditions = self.defined_ints(module.segment(op, 1), "a condition")?;
        let owned = module.segment(op, 0).iter().zip(conditions).filter(|&(_, condition)| condition != 0);
        let mut owned: Vec<_> = owned.map(|(&memref, _)| self.view(memref)).collect();
        let retained: Vec<_> = module.segment(op, 2).iter().map(|&memref| self.view(memref).buffer).collect();
        for (buffer, &result) in retained.iter().zip(module.results(op)) {
            self.set_scalar(result, Scalar::bool(owned.iter().any(|view| view.buffer == *buffer)));
        }
        while let Some(view) = owned.pop() {
            if !retained.contains(&view.buffer) && owned.iter().all(|other| other.buffer != view.buffer) {
                self.free(&view)?;
            }
        }
        Ok(())
    }
}
