//! Follows heap buffers, to say how many of them a run leaves behind.

use rustc_hash::FxHashSet;

use crate::memory::Handle;

/// What became of the buffers that a run allocated on the heap.
#[derive(Clone, Debug, Default)]
pub struct HeapUse {
    live: FxHashSet<Handle>,
    pub freed: u64,
}

impl HeapUse {
    /// How many buffers the run neither freed nor returned.
    pub fn leaked(&self) -> usize {
        self.live.len()
    }

    pub(crate) fn allocate(&mut self, buffer: Handle) {
        self.live.insert(buffer);
    }

    pub(crate) fn free(&mut self, buffer: Handle) {
        self.freed += u64::from(self.live.remove(&buffer));
    }

    /// The caller of the function now owns `buffer`.
    pub(crate) fn hand_over(&mut self, buffer: Handle) {
        self.live.remove(&buffer);
    }
}
