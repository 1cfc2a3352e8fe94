//! The hook through which a GPU runs the launches of a program whose host code runs here.

use loopcheck_ir::{Module, OpId, Type, ValueId};

/// The device gave no result for a launch.
pub struct DeviceFailed;

pub trait Device {
    /// Runs one launch and updates its buffers.
    fn launch(&mut self, launch: &mut DeviceLaunch<'_>) -> Result<(), DeviceFailed>;
}

pub struct DeviceLaunch<'a> {
    pub module: &'a Module,
    /// The `gpu.launch`, or the `gpu.func` that a `gpu.launch_func` names.
    pub kernel: OpId,
    pub grid: [u64; 3],
    pub block: [u64; 3],
    /// The values that a `gpu.launch` uses from outside, in the order of their first use; or the
    /// arguments of a `gpu.func`. Then the result of each `memref.get_global` in it and its callees.
    pub inputs: Vec<(ValueId, DeviceInput)>,
    /// Each allocation once, however many inputs view it.
    pub buffers: Vec<DeviceBuffer>,
}

/// Scalars and cells are encoded as in `Attr::Int` and `Attr::Float`. Poison is passed as any bits.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum DeviceInput {
    Scalar(u64),
    MemRef { buffer: usize, offset: i64, sizes: Vec<i64>, strides: Vec<i64> },
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct DeviceBuffer {
    pub element: Type,
    pub cells: Vec<u64>,
}
