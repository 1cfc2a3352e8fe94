//! Why a run ended early, and the reports that say so.

use std::fmt;

use loopcheck_ir::{Diagnostic, Location, OpId, OpKind};

/// The program's fault (`Ub`, `Race`, `OrderDependent`) is kept apart from our limits (the rest).
#[derive(Clone, PartialEq, Debug)]
pub enum Stop {
    Ub(Box<UbReport>),
    Race(Box<Race>),
    /// A value that depends on the order of a reduction or of atomics decided a branch, bound or subscript.
    OrderDependent(Box<Site>),
    /// Names the op, type or feature that has no semantics here.
    Unsupported(String, Location),
    OutOf(Resource, Location),
    /// A [`Device`](crate::Device) could not tell, for this reason.
    Device(String),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Resource {
    Fuel,
    Memory,
    CallDepth,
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

#[derive(Clone, PartialEq, Debug, thiserror::Error)]
pub enum Ub {
    #[error("index {index:?} is out of bounds for {buffer}, seen with shape {shape:?}")]
    OutOfBounds { buffer: BufferName, index: Vec<i64>, shape: Vec<i64> },
    #[error("the access falls outside the allocation of {0}")]
    OutsideAllocation(BufferName),
    #[error("index {index:?} is out of bounds for a value of shape {shape:?}")]
    ElementOutOfBounds { index: Vec<i64>, shape: Vec<i64> },
    #[error(
        "a slice at offset {offset} with size {size} and stride {stride} leaves dimension {dimension}, of size {extent}"
    )]
    SliceOutOfBounds { dimension: usize, offset: i64, size: i64, stride: i64, extent: i64 },
    #[error("dimension {0} does not exist")]
    BadDimension(i64),
    #[error("shape {0:?} does not match {1:?}")]
    ShapeMismatch(Vec<i64>, Vec<i64>),
    #[error("the memref's strides or offset are not those of the result type")]
    LayoutMismatch,
    #[error("a size of {0} is negative")]
    NegativeSize(i64),
    #[error("division by zero")]
    DivisionByZero,
    #[error("signed division of the smallest integer by -1")]
    DivisionOverflow,
    #[error("an affine divisor or basis of {0} is not positive")]
    NonPositiveDivisor(i64),
    #[error("index arithmetic overflows")]
    IndexOverflow,
    #[error("a loop step of {0} is not positive")]
    NonPositiveStep(i64),
    #[error("the induction variable overflows its type")]
    InductionOverflow,
    #[error("{0} is poison")]
    Poison(&'static str),
    #[error("{0} is uninitialised")]
    Uninitialised(&'static str),
    #[error("the buffer is used after its lifetime ended")]
    UseAfterFree,
    #[error("{0} cannot be deallocated through this value")]
    BadDealloc(BufferName),
    #[error("{0} is constant, but is written")]
    WriteToConstant(BufferName),
    #[error("the source and the destination overlap in {0}")]
    OverlappingCopy(BufferName),
    #[error("element {1:?} of {0} is touched while a DMA is in flight")]
    DmaInFlight(BufferName, Vec<i64>),
    #[error("work items do not all reach this op together")]
    Divergence,
    #[error("a launch size of {0} is below 1")]
    BadLaunchSize(i64),
    #[error("the assertion fails: {0}")]
    AssertionFailed(String),
    #[error("unreachable code is reached")]
    Unreachable,
    /// An op's own promise or precondition, in words.
    #[error("{0}")]
    BrokenPromise(&'static str),
}

impl fmt::Display for BufferName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Argument(position) => write!(f, "argument {position}"),
            Self::Global(name) => write!(f, "@{name}"),
            Self::Allocated(Some(name), location) => write!(f, "%{name} (line {})", location.line),
            Self::Allocated(None, Location::UNKNOWN) => write!(f, "a local buffer"),
            Self::Allocated(None, location) => write!(f, "the buffer from line {}", location.line),
        }
    }
}

/// Reads `affine.load at %i = 1, %j = 2`.
impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.kind.name())?;
        for (position, Variable { name, value, .. }) in self.variables.iter().enumerate() {
            write!(f, "{}{name} = {value}", if position == 0 { " at " } else { ", " })?;
        }
        Ok(())
    }
}

impl Stop {
    /// Whether the program is at fault, and not one of our limits.
    pub fn is_undefined(&self) -> bool {
        matches!(self, Self::Ub(_) | Self::Race(_))
    }

    pub fn diagnostic(&self) -> Diagnostic {
        let at = |site: &Site, message: String| Diagnostic {
            labels: vec![(site.location, site.to_string())],
            ..Diagnostic::error(site.location, message)
        };
        match self {
            Self::Ub(report) => at(&report.site, format!("undefined behaviour: {}", report.ub)),
            Self::Race(race) => {
                let label = |end: &RaceEnd| {
                    (end.site.location, format!("{} by {}", if end.is_write { "write" } else { "read" }, end.site))
                };
                let message = format!("data race on element {:?} of {}", race.index, race.buffer);
                Diagnostic { labels: vec![label(&race.later), label(&race.earlier)], ..at(&race.later.site, message) }
            }
            Self::OrderDependent(site) => at(site, "what happens here depends on the order of parallel work".into()),
            Self::Unsupported(what, location) => Diagnostic::error(*location, format!("unsupported: {what}")),
            Self::OutOf(Resource::Fuel, location) => Diagnostic::error(*location, "out of fuel"),
            Self::OutOf(Resource::Memory, location) => Diagnostic::error(*location, "over the limit on memory"),
            Self::OutOf(Resource::CallDepth, location) => Diagnostic::error(*location, "over the limit on call depth"),
            Self::Device(reason) => Diagnostic::error(Location::UNKNOWN, format!("the GPU could not tell: {reason}")),
        }
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let diagnostic = self.diagnostic();
        write!(f, "{}", diagnostic.message)?;
        diagnostic.labels.iter().filter(|(_, text)| !text.is_empty()).try_for_each(|(_, text)| write!(f, "; {text}"))
    }
}
