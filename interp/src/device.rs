//! The hook through which a GPU runs the launches of a program whose host code runs here.

use loopcheck_ir::{FloatKind, Module, OpId, OpKind, Type, ValueId};
use rustc_hash::FxHashMap;

/// The device gave no result for a launch.
pub struct DeviceFailed;

pub trait Device {
    /// Runs one launch, updates its buffers, and fills its prints and function results.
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
    /// Each `gpu.printf` or `vector.print` that a thread ran, in their order, with the scalars of its operands.
    pub prints: Vec<(OpId, Vec<u64>)>,
    /// The results that the device gave for functions such as `math.exp`, where they are as accurate as it promises.
    pub function_results: Vec<(FunctionCall, u64)>,
}

/// A function whose last digits differ between implementations, with its type and operands. A unary one has 0 as its
/// second operand.
pub type FunctionCall = (OpKind, FloatKind, [u64; 2]);

pub type FunctionResults = FxHashMap<FunctionCall, u64>;

/// Scalars and cells are encoded as in `Attr::Int` and `Attr::Float`. Poison is passed as any bits.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum DeviceInput {
    Scalar(u64),
    /// The elements, in row-major order.
    Vector(Vec<u64>),
    MemRef {
        buffer: usize,
        offset: i64,
        sizes: Vec<i64>,
        strides: Vec<i64>,
    },
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct DeviceBuffer {
    pub element: Type,
    pub cells: Vec<u64>,
}
