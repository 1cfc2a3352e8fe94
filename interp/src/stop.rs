//! Why a run ended early, and what else it noticed. The report crate puts these into words.

use loopcheck_ir::{Location, OpId, OpKind};

/// The program's fault (`Ub`, `Race`, `OrderDependent`) is kept apart from our limits (the rest).
#[derive(Clone, PartialEq, Debug)]
pub enum Stop {
    Ub(Box<UbReport>),
    Race(Box<Race>),
    /// A value that depends on the order of a reduction or of atomics decided a branch, bound or subscript.
    OrderDependent(Box<Site>),
    Unsupported(Unsupported, Location),
    OutOf(Resource, Location),
    /// A [`Device`](crate::Device) gave no result, and keeps the reason itself.
    Device,
}

/// Something that has no semantics here.
#[derive(Clone, PartialEq, Debug)]
pub enum Unsupported {
    Op(OpKind),
    /// A call of the function of this name, which has no body.
    Call(String),
    /// An op without semantics that has regions or ends a block, and so cannot be an event.
    ControlFlowOp(OpKind),
    /// A type, or a form of an op that otherwise runs. The string is its name, such as `a reduction over memrefs`.
    Feature(String),
}

/// Something that is no fault, but that a reader may take for one.
#[derive(Clone, PartialEq, Debug)]
pub struct Warning {
    pub message: String,
    pub site: Site,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Resource {
    Fuel,
    Memory,
    CallDepth,
    /// The run was [cancelled](crate::Options::cancelled).
    Time,
}

#[derive(Clone, PartialEq, Debug)]
pub struct UbReport {
    pub ub: Ub,
    pub site: Site,
}

/// Two accesses to one cell, at least one a write, that nothing orders.
#[derive(Clone, PartialEq, Debug)]
pub struct Race {
    pub buffer: BufferName,
    /// The cell, in the shape that the buffer was allocated with.
    pub index: Vec<i64>,
    pub earlier: RaceEnd,
    pub later: RaceEnd,
}

#[derive(Clone, PartialEq, Debug)]
pub struct RaceEnd {
    pub site: Site,
    pub is_write: bool,
}

/// One execution of an op.
#[derive(Clone, PartialEq, Debug)]
pub struct Site {
    pub op: OpId,
    pub kind: OpKind,
    pub location: Location,
    /// The enclosing induction variables and GPU ids, outermost first, those of callers included.
    pub variables: Vec<Variable>,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Variable {
    pub name: String,
    pub value: i64,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum BufferName {
    /// Made for the entry function's argument at this position.
    Argument(usize),
    Global(String),
    /// Made by an op; with the name of its result, if the source text gave one.
    Allocated(Option<String>, Location),
}

#[derive(Clone, PartialEq, Debug)]
pub enum Ub {
    OutOfBounds {
        buffer: BufferName,
        index: Vec<i64>,
        shape: Vec<i64>,
    },
    OutsideAllocation(BufferName),
    ElementOutOfBounds {
        index: Vec<i64>,
        shape: Vec<i64>,
    },
    SliceOutOfBounds {
        dimension: usize,
        offset: i64,
        size: i64,
        stride: i64,
        extent: i64,
    },
    BadDimension(i64),
    ShapeMismatch(Vec<i64>, Vec<i64>),
    LayoutMismatch,
    NegativeSize(i64),
    DivisionByZero,
    DivisionOverflow,
    NonPositiveDivisor(i64),
    IndexOverflow,
    NonPositiveStep(i64),
    InductionOverflow,
    /// The string names the operand, such as `a subscript`.
    Poison(&'static str),
    Uninitialised(&'static str),
    UseAfterFree,
    BadDealloc(BufferName),
    WriteToConstant(BufferName),
    OverlappingCopy(BufferName),
    DmaInFlight(BufferName, Vec<i64>),
    Divergence,
    BadLaunchSize(i64),
    AssertionFailed(String),
    Unreachable,
    /// `offset` is in bytes. `guaranteed` is the alignment of the buffer, if the promised one does not follow from it.
    Misaligned {
        buffer: BufferName,
        offset: i64,
        promised: u64,
        guaranteed: Option<u64>,
    },
    /// The host accesses a buffer that only the GPU can reach.
    HostAccess(BufferName),
    /// A precondition that is peculiar to one op does not hold. The string states how, and stands beside its check.
    Precondition(&'static str),
}

impl Stop {
    /// Whether the program is at fault, and not one of our limits.
    pub fn is_undefined(&self) -> bool {
        matches!(self, Self::Ub(_) | Self::Race(_))
    }
}
