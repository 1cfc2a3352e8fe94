//! Records that a run depended on something that MLIR leaves to the implementation.
//!
//! The interpreter goes on with one of the allowed outcomes. That is always right for a target. A source that does this
//! has other outcomes too, so a target that differs from it need not be wrong.

use loopcheck_ir::OpId;
use rustc_hash::FxHashMap;

use crate::machine::Machine;
use crate::memory::{Handle, Memory};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Unspecified {
    /// The sign or payload of a NaN that arithmetic made, or the sign of a zero that may have either, was used.
    FloatBits,
    /// The first index of an `affine.linearize_index` was outside its outer bound.
    OuterBound,
    /// An offset of a `vector.gather` or `vector.scatter` left the row at which the op starts.
    GatherOffset,
    /// A linalg op reduced over several loops with a payload that is not known to allow every order.
    ReductionOrder,
    /// A buffer was accessed that a `bufferization` op may share with a tensor or with another buffer.
    SharedBuffer,
    /// A tensor is still used after its `bufferization.dealloc_tensor`.
    FreedTensor,
    /// An argument with `llvm.noalias` overlaps another.
    AliasedArgument,
    /// A complex product, quotient or function met a number at which the usual formulas disagree.
    ComplexRange,
    /// `llvm.freeze` chose a value for poison.
    FrozenPoison,
    /// An output changes when buffers lie elsewhere. Only a second run shows this, so no run notes it itself.
    Address,
    /// A `tosa` op computed with a subnormal, which it may flush to zero.
    TosaSubnormal,
    /// The floats of a `tosa` op only have to lie within an error bound, and residues cannot show that they do.
    TosaAccuracy,
    /// A `gpu.warp_execute_on_lane_0` distributed a vector along several dimensions, or took a value from lane 0 that
    /// other lanes do not share.
    WarpDistribution,
}

/// Why the contents of a buffer may be those of another value too. The interpreter itself always copies.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sharing {
    /// Ops on the tensor may write to the buffer, so reading it is unspecified too.
    pub is_writable: bool,
    /// The op that claimed the buffer with `restrict`.
    pub restricted_by: Option<OpId>,
}

/// Only a run with exact floats fills this, since it slows the accesses to these buffers.
pub(crate) type SharedBuffers = FxHashMap<Handle, Sharing>;

impl<M: Memory> Machine<'_, M> {
    pub fn note_unspecified(&mut self, what: Unspecified) {
        self.progress.arithmetic.unspecified.get_or_insert(what);
    }

    pub fn share(&mut self, buffer: Handle, sharing: Sharing) {
        if !self.options.exact_floats {
            return;
        }
        // The fast path does not look at the sharing.
        if self.memory.allocation(buffer).is_ok() {
            self.memory.disable_fast_path(buffer);
        }
        let known = self.shared_buffers.entry(buffer).or_default();
        let claimed_twice = known.restricted_by.zip(sharing.restricted_by).is_some_and(|(old, new)| old != new);
        known.is_writable |= sharing.is_writable;
        known.restricted_by = known.restricted_by.or(sharing.restricted_by);
        if claimed_twice {
            self.note_unspecified(Unspecified::SharedBuffer);
        }
    }

    #[inline]
    pub fn note_shared_access(&mut self, buffer: Handle, is_write: bool) {
        if !self.shared_buffers.is_empty()
            && self.shared_buffers.get(&buffer).is_some_and(|sharing| is_write || sharing.is_writable)
        {
            self.note_unspecified(Unspecified::SharedBuffer);
        }
    }
}
