//! Why a transform left a loop alone. The report crate puts a refusal into words.

use loopcheck_ir::{Location, Module, OpId, OpKind};

use crate::Interval;
use crate::expr::Overflow;

/// An op that a refusal points at.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Site {
    pub op: OpId,
    pub kind: OpKind,
    pub location: Location,
}

impl Site {
    pub(crate) fn new(module: &Module, op: OpId) -> Self {
        Self { op, kind: module.kind(op), location: module.location(op) }
    }
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Refusal {
    /// The loop is already as the transform would leave it. Passes give no remark for this.
    NothingToDo,
    /// `distances` has one entry per loop, outermost first: the index at `to` minus the index at `from`.
    Dependence {
        from: Site,
        to: Site,
        distances: Vec<Interval>,
    },
    SharedMemory {
        access: Site,
        other: Site,
    },
    Recurrence {
        position: usize,
        carrier: Site,
    },
    FloatOrder(Site),
    VaryingBound(Site),
    TooShallow {
        needed: usize,
        found: usize,
    },
    TooFewIterations {
        trips: i64,
        needed: i64,
    },
    UnknownTripCount,
    Overflow,
    TooLarge,
    /// The transform does not apply to this op, for the reason given.
    Unsuitable(Site, &'static str),
}

impl Refusal {
    pub(crate) fn unsuitable(module: &Module, op: OpId, reason: &'static str) -> Self {
        Self::Unsuitable(Site::new(module, op), reason)
    }
}

impl From<Overflow> for Refusal {
    fn from(_: Overflow) -> Self {
        Self::Overflow
    }
}

/// A refusal, with the pass that gave it and the place of the loop.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Remark {
    pub pass: &'static str,
    pub location: Location,
    pub refusal: Refusal,
}
