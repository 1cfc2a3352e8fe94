//! Checks the `alignment` that an op promises for an address.
//!
//! A promise holds if it follows from the alignment that a buffer's allocation guarantees and the offset into the
//! buffer. Otherwise some legal placement of the buffer breaks it.

use loopcheck_ir::{Attr, Module, OpId, OpKind, Type};

use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::{Memory, Origin, View};
use crate::{Options, Ub};

/// What `malloc` guarantees on the 64-bit targets that upstream's lowering is run on.
const HEAP_ALIGNMENT: u64 = 16;

/// The alignment of a buffer that someone else placed, who is taken to keep every promise about its start.
const ANY_ALIGNMENT: u64 = 1 << 62;

/// The bytes that a value takes in memory, and its natural alignment.
fn size_and_alignment(ty: Type) -> (u64, u64) {
    ty.data_layout().map_or((1, 1), |layout| (layout.size as u64, layout.alignment as u64))
}

fn declared(module: &Module, op: OpId) -> Option<u64> {
    module.attr(op, "alignment")?.as_int().filter(|&bytes| bytes > 0).map(|bytes| bytes as u64)
}

/// The largest alignment that `module` may expect of the buffers that it is given, which is 1 if it promises none.
pub fn expected_alignment(module: &Module) -> u64 {
    use OpKind::{LlvmAlloca, LlvmGlobal, MemRefAlloc, MemRefAlloca, MemRefGlobal, MemRefRealloc};
    let mut largest = 1;
    module.walk(module.root(), &mut |op| {
        if !matches!(
            module.kind(op),
            LlvmAlloca | LlvmGlobal | MemRefAlloc | MemRefAlloca | MemRefGlobal | MemRefRealloc
        ) {
            largest = largest.max(declared(module, op).unwrap_or(1));
        }
        for argument in module.attr(op, "arg_attrs").and_then(Attr::as_array).unwrap_or(&[]) {
            let Attr::Dict(attrs) = argument else { continue };
            let promised = attrs.iter().filter(|attr| attr.name == "llvm.align").filter_map(|attr| attr.value.as_int());
            largest = promised.fold(largest, |largest, bytes| largest.max(bytes.unsigned_abs()));
        }
    });
    largest
}

/// The alignment that a new buffer with elements of type `element` is sure to have.
pub(crate) fn guaranteed(module: &Module, options: &Options, origin: Origin, element: Type) -> u64 {
    // The cells of a buffer of the `llvm` dialect may be the bytes of the type that it was made for.
    let made_for = |op: OpId| module.attr(op, "elem_type").or(module.attr(op, "global_type")).and_then(Attr::as_type);
    let natural = size_and_alignment(element).1;
    let (op, least) = match origin {
        Origin::Argument(_) => return options.argument_alignment.map_or(ANY_ALIGNMENT, |bytes| bytes.max(natural)),
        Origin::Global { op, .. } => (Some(op), natural),
        Origin::Stack(value) => (module.defining_op(value), natural),
        Origin::Heap(value) => match module.defining_op(value).map(|op| (op, module.kind(op))) {
            Some((op, OpKind::MemRefAlloc | OpKind::MemRefRealloc | OpKind::LlvmCall)) => {
                (Some(op), natural.max(HEAP_ALIGNMENT))
            }
            _ => return ANY_ALIGNMENT,
        },
    };
    let least = op.and_then(made_for).map_or(least, |ty| least.max(size_and_alignment(ty).1));
    op.and_then(|op| declared(module, op)).map_or(least, |bytes| least.max(1 << bytes.trailing_zeros()))
}

impl<M: Memory> Machine<'_, M> {
    /// The fault, if the element at `index` may lack the alignment that `op` promises. `element` is its type.
    pub fn misalignment(&self, op: OpId, view: &View, element: Type, index: &[i64]) -> Fallible<Option<Ub>> {
        let Some(promised) = declared(self.module, op) else { return Ok(None) };
        let (allocation, (size, natural)) = (self.memory.allocation(view.buffer)?, size_and_alignment(element));
        if allocation.opaque_layout && promised > natural {
            return Err(unsupported("alignment in a buffer whose layout is an affine map"));
        }
        let steps = index.iter().zip(view.dims()).map(|(at, dimension)| at.wrapping_mul(dimension.stride));
        let elements = steps.fold(view.offset, i64::wrapping_add);
        let base = view.packing().base.wrapping_mul(size_and_alignment(allocation.element).0 as i64);
        let (offset, guaranteed) = (elements.wrapping_mul(size as i64).wrapping_add(base), allocation.alignment);
        let holds = match self.is_from_malloc(view.buffer)? {
            true => (offset as u64).wrapping_add(self.start_shift(view.buffer)).is_multiple_of(promised),
            false => guaranteed.is_multiple_of(promised) && (offset as u64).is_multiple_of(promised),
        };
        let guaranteed = Some(guaranteed).filter(|bytes| !bytes.is_multiple_of(promised));
        Ok((!holds).then(|| Ub::Misaligned { buffer: self.buffer_name(view.buffer), offset, promised, guaranteed }))
    }

    pub fn require_aligned(&self, op: OpId, view: &View, element: Type, index: &[i64]) -> Fallible {
        self.misalignment(op, view, element, index)?.map_or(Ok(()), |ub| Err(ub.into()))
    }
}
