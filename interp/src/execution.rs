//! How a run is set up, and what it leaves behind.

use std::sync::Arc;

use loopcheck_ir::{Diagnostic, Type};
use rustc_hash::FxHashSet;

use crate::{Array, Scalar, Stop, Value};

#[derive(Clone, Debug)]
pub struct Options {
    /// The number of ops that a run may execute.
    pub fuel: u64,
    /// The number of scalars that may be live in buffers at once, and the most that one tensor may hold.
    pub max_elements: usize,
    pub max_call_depth: usize,
    /// Carries a [`Scalar::residue`] beside each float. This uses no fast path, and is several times slower.
    pub exact_floats: bool,
    /// `None` makes every op and function without semantics `unsupported`.
    pub events: Option<Arc<Events>>,
    /// Varies what neither the program nor its arguments fix: the results of events and, unless it is even, the
    /// dynamic strides and offsets of arguments.
    pub seed: u64,
}

/// The ops and declared functions whose runs are recorded among the output, and whose results are made up.
#[derive(Debug)]
pub struct Events {
    /// As [`event_name`](crate::event_name) gives them.
    pub names: FxHashSet<String>,
    pub order: EventOrder,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum EventOrder {
    /// Both sides must have them in one order, so an event may depend on those before it and read its buffers.
    Kept {
        writes_buffers: bool,
    },
    /// The same, but for those in parallel work.
    Partial,
    Free,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            fuel: 3_000_000_000,
            max_elements: 1 << 27,
            max_call_depth: 10_000,
            exact_floats: false,
            events: None,
            seed: 0,
        }
    }
}

/// One call of `vector.print` or of a printing function.
#[derive(Clone, PartialEq, Debug)]
pub struct Printed {
    /// What native code writes. It rounds floats, so compare `values`.
    pub text: String,
    /// The type of each of `values`.
    pub element: Type,
    /// Empty for plain text, such as punctuation.
    pub values: Vec<Scalar>,
    /// Inside a parallel loop or a launch, a number for that run of the outermost one. Only prints with the
    /// same number may change places.
    pub unordered: Option<u32>,
    /// Whether nothing orders it after the print before. Only the reference can tell.
    pub is_concurrent: bool,
    /// Part of the record of an event, which no real run prints.
    pub is_event: bool,
}

/// Everything that a run lets one observe. After a stop, only `output`, `warnings`, `reached` and the count are filled.
#[derive(Clone, Debug, Default)]
pub struct Execution {
    /// Why the function did not return.
    pub stop: Option<Stop>,
    /// A returned memref is given by its contents.
    pub results: Vec<Value>,
    /// Per argument, the final contents of a memref. `None` for any other, and for one that was deallocated.
    pub buffers: Vec<Option<Array>>,
    /// The final contents of the globals that are not constant and that the run took a handle to. See
    /// `Program::initial_global` for the others.
    pub globals: Vec<Global>,
    pub output: Vec<Printed>,
    /// Things that are no fault, such as two threads storing the same value to one cell. One of each kind.
    pub warnings: Vec<Diagnostic>,
    pub ops_executed: u64,
    /// After `Program::run_covering`, by block: whether it was entered.
    pub reached: Vec<bool>,
    /// The run passed an op that may give a zero of either sign, such as `arith.maxnumf` of -0 and +0.
    pub zero_sign_is_free: bool,
    /// The run passed an op whose fastmath flags allow another rounding.
    pub rounding_is_free: bool,
    /// The run passed a function such as `math.exp`, whose last digits differ between implementations.
    pub used_approximate_function: bool,
    /// Floats were rounded in an atomic update or a GPU reduction, so a backend that takes them in another
    /// order may give other bits.
    pub float_order_is_free: bool,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Global {
    pub name: String,
    pub element: Type,
    pub contents: Array,
}
