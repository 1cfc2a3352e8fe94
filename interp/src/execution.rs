//! The options of a run, and its observable outcome.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use loopcheck_ir::Type;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Array, FunctionResults, HeapUse, RoundingEffects, Scalar, Stop, Unspecified, Value, Warning};

#[derive(Clone, Debug)]
pub struct Options {
    /// The number of ops that a run may execute.
    pub fuel: u64,
    /// A second limit on the ops of a run, in which one that runs on many elements at once counts for much less. So a
    /// large kernel can have much fuel, while an endless loop ends soon.
    pub max_effort: u64,
    /// The number of scalars that may be live in buffers at once, and the most that one tensor may hold.
    pub max_elements: usize,
    pub max_call_depth: usize,
    /// Computes a [`Scalar::residue`] for each float, and notices all that [`Execution::unspecified`] can name. This
    /// is slower.
    pub exact_floats: bool,
    /// The unknown ops and functions to treat as events. With `None`, reaching any of them stops the run as
    /// unsupported.
    pub events: Option<Arc<Events>>,
    /// Selects what the program and its arguments leave open: the results of events, and the dynamic strides and
    /// offsets of arguments. An even seed gives contiguous arguments, and an odd one leaves gaps.
    pub seed: u64,
    /// The bytes to which the buffers of arguments are aligned, if that is more than their elements need. With `None`,
    /// they have every alignment.
    pub argument_alignment: Option<u64>,
    /// The mutable globals that start with other contents than they declare.
    pub globals: Option<Arc<GlobalValues>>,
    /// Fills [`Execution::heap`].
    pub tracks_heap: bool,
    /// Moves the last digits of the results of functions such as `math.exp`, as another implementation might: 0 up, 1
    /// down, and any other number either way. This shows how much an output depends on those digits.
    pub last_digits: Option<u64>,
    /// Results that functions give inside launches, in place of the interpreter's own. See
    /// [`Execution::device_functions`].
    pub device_functions: Option<Arc<FunctionResults>>,
    /// Gives buffers other addresses, in the reverse order and with more alignment. This shows whether an output
    /// depends on where they lie.
    pub moves_buffers: bool,
    /// Soon after another thread sets this, the run stops as out of [`Resource::Time`](crate::Resource::Time).
    pub cancelled: Option<Arc<AtomicBool>>,
}

impl Options {
    #[inline]
    pub(crate) fn cancelled(&self) -> &AtomicBool {
        static NEVER: AtomicBool = AtomicBool::new(false);
        self.cancelled.as_deref().unwrap_or(&NEVER)
    }
}

/// The contents of globals, by name.
pub type GlobalValues = FxHashMap<String, Global>;

/// How far a run got with a block.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub enum Reach {
    #[default]
    Never,
    Once,
    /// The block ran more than once. For the body of a `for` loop, one execution of the loop had several iterations.
    Repeatedly,
}

impl Reach {
    pub(crate) fn enter(&mut self, repeats: bool) {
        *self = (*self).max(if repeats { Self::Repeatedly } else { Self::Once });
    }
}

/// The unknown ops and declared functions that run as *events*. An event is recorded in the output with its operands,
/// and returns pseudo-random results.
#[derive(Debug)]
pub struct Events {
    /// Their names, as [`event_name`](crate::event_name) returns them.
    pub names: FxHashSet<String>,
    pub order: EventOrder,
}

/// Whether a transform has to preserve the order of events.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum EventOrder {
    /// The order must be preserved. An event may then depend on earlier events and read its memref operands, and with
    /// `writes_buffers` it also writes them.
    Kept { writes_buffers: bool },
    /// The order must be preserved, except among events in parallel work. Results do not depend on earlier events.
    Partial,
    /// Events may be reordered freely.
    Free,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            fuel: 50_000_000_000,
            max_effort: 3_000_000_000,
            max_elements: 1 << 27,
            max_call_depth: 10_000,
            exact_floats: false,
            events: None,
            seed: 0,
            argument_alignment: None,
            globals: None,
            tracks_heap: false,
            last_digits: None,
            device_functions: None,
            moves_buffers: false,
            cancelled: None,
        }
    }
}

/// One call of `vector.print` or of a printing function.
#[derive(Clone, PartialEq, Debug)]
pub struct Printed {
    /// The text that native code prints. It rounds floats, so comparisons should use `values`.
    pub text: String,
    /// The type of each of `values`.
    pub element: Type,
    /// Empty for plain text, such as punctuation.
    pub values: Vec<Scalar>,
    /// Inside a parallel loop or a launch, this identifies the execution of the outermost one. Only prints with the
    /// same number may be reordered.
    pub unordered: Option<u32>,
    /// Whether this print is concurrent with the previous one. Only the reference interpreter sets this.
    pub is_concurrent: bool,
    /// Whether this is part of an event's record, which native code does not print.
    pub is_event: bool,
}

/// Everything observable about a run. If it stopped early, `results`, `buffers` and `globals` are empty.
#[derive(Clone, Debug, Default)]
pub struct Execution {
    /// Why the run stopped early, or `None` if the function returned.
    pub stop: Option<Stop>,
    /// The function's results. A returned memref is represented by its contents.
    pub results: Vec<Value>,
    /// The final contents of each memref argument. It is `None` for other arguments, and for a memref that was
    /// deallocated.
    pub buffers: Vec<Option<Array>>,
    /// The final contents of the mutable globals that the run used. `Program::initial_global` gives the others.
    pub globals: Vec<Global>,
    pub output: Vec<Printed>,
    /// Suspicious events that are not UB, such as two threads storing the same value to one cell. Each kind appears
    /// once.
    pub warnings: Vec<Warning>,
    pub ops_executed: u64,
    /// A measure of the time that the run took, which is the same on every machine. Its unit is one cheap op.
    pub effort: u64,
    /// Indexed by block id. Only `Program::run_covering` fills this.
    pub reached: Vec<Reach>,
    /// The run executed an op that may return a zero of either sign, such as `arith.maxnumf` of -0 and +0.
    pub zero_sign_is_free: bool,
    /// The run executed an op whose fastmath flags allow a different rounding.
    pub rounding_is_free: bool,
    /// The run executed a function such as `math.exp`, whose last digits differ between implementations.
    pub used_approximate_function: bool,
    /// What such functions gave on a [`Device`](crate::Device). A run of the reference with these results must agree with
    /// the device bit for bit.
    pub device_functions: FunctionResults,
    /// Whether the run took the address of a buffer.
    pub used_addresses: bool,
    /// A hash of each call of a pure op whose meaning is not known.
    pub pure_calls: FxHashSet<u64>,
    /// Floats were rounded in an atomic update or a GPU reduction, so a backend that takes them in another
    /// order may give other bits.
    pub float_order_is_free: bool,
    /// The first thing that the run depended on although MLIR does not specify it. Only a run with
    /// [`Options::exact_floats`] notices all such things.
    pub unspecified: Option<Unspecified>,
    /// Only a run with [`Options::exact_floats`] fills this.
    pub rounding: RoundingEffects,
    pub heap: HeapUse,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Global {
    pub name: String,
    pub element: Type,
    pub contents: Array,
}
