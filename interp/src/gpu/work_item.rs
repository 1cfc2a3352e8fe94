//! The position of one work item (a GPU thread) in its launch.

use loopcheck_ir::OpId;
use loopcheck_ir::dialect::gpu::Dimension;

use crate::site::Name;

/// A size or an id along x, y and z.
pub(super) type Triple = [i64; 3];

#[derive(Clone, Copy, Debug)]
pub(crate) struct WorkItem {
    /// The `gpu.launch` or `gpu.func`.
    pub kernel: OpId,
    pub grid_size: Triple,
    pub block_size: Triple,
    pub(super) block: Triple,
    pub(super) thread: Triple,
}

/// The id with this linear number, x varying fastest.
pub(super) fn id_at([x, y, _]: Triple, number: usize) -> Triple {
    let number = number as i64;
    [number % x, number / x % y, number / x / y]
}

impl WorkItem {
    pub(super) fn linear_id(&self) -> i64 {
        (self.thread[2] * self.block_size[1] + self.thread[1]) * self.block_size[0] + self.thread[0]
    }

    pub(super) fn threads(&self) -> usize {
        self.block_size.iter().product::<i64>() as usize
    }

    /// The ids to show in a report: those along x, and those along any other dimension whose size is above 1.
    pub fn variables(self) -> impl Iterator<Item = (Name, i64)> {
        [("block", self.block, self.grid_size), ("thread", self.thread, self.block_size)].into_iter().flat_map(
            move |(level, id, size)| {
                let shown = (0..3).filter(move |&at| at == 0 || size[at] > 1);
                shown.map(move |at| (Name::GpuId(level, Dimension::ALL[at]), id[at]))
            },
        )
    }
}
