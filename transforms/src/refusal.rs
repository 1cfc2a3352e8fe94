//! Why a transform left a loop alone. Refusals are data, and become words only in [`Remark::diagnostic`].

use loopcheck_ir::{Diagnostic, Location, Module, OpId, OpKind, Severity};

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

impl std::fmt::Display for Site {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "`{}`", self.kind.name())
    }
}

#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
pub enum Refusal {
    /// The loop is already as the transform would leave it. Passes give no remark for this.
    #[error("there is nothing to do")]
    NothingToDo,
    /// `distances` has one entry per loop, outermost first: the index at `to` minus the index at `from`.
    #[error("it may break a dependence from {from} to {to} at distance ({})", list(distances))]
    Dependence { from: Site, to: Site, distances: Vec<Interval> },
    #[error("{other} may touch the memory of {access}, and cannot be redirected with it")]
    SharedMemory { access: Site, other: Site },
    #[error("iter_arg {position} is not a reduction")]
    Recurrence { position: usize, carrier: Site },
    #[error("another order would change the rounding of {0}")]
    FloatOrder(Site),
    #[error("a bound of an inner {0} changes with a loop around it")]
    VaryingBound(Site),
    #[error("it needs {needed} perfectly nested loops, and there are {found}")]
    TooShallow { needed: usize, found: usize },
    #[error("the loop has {trips} iterations, fewer than {needed}")]
    TooFewIterations { trips: i64, needed: i64 },
    #[error("the trip count is not a constant")]
    UnknownTripCount,
    #[error("the arithmetic on its bounds or subscripts could overflow")]
    Overflow,
    #[error("the result or the analysis would be too large")]
    TooLarge,
    /// The transform does not apply to this op, for the reason given.
    #[error("{0} {1}")]
    Unsuitable(Site, &'static str),
}

fn list(distances: &[Interval]) -> String {
    distances.iter().map(Interval::to_string).collect::<Vec<_>>().join(", ")
}

impl Refusal {
    pub(crate) fn unsuitable(module: &Module, op: OpId, reason: &'static str) -> Self {
        Self::Unsuitable(Site::new(module, op), reason)
    }

    fn labels(&self) -> Vec<(Site, &'static str)> {
        match *self {
            Self::Dependence { from, to, .. } if from.op == to.op => vec![(from, "conflicts with itself")],
            Self::Dependence { from, to, .. } => vec![(from, "the earlier access"), (to, "the later access")],
            Self::SharedMemory { access, other } => vec![(access, "would use the copy"), (other, "would not")],
            Self::Recurrence { carrier, .. } => vec![(carrier, "carried from here")],
            Self::FloatOrder(site) | Self::VaryingBound(site) | Self::Unsuitable(site, _) => vec![(site, "here")],
            _ => Vec::new(),
        }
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

impl Remark {
    /// The remark in words. Its places are those of the text that the module was parsed from.
    pub fn diagnostic(&self) -> Diagnostic {
        let main = Diagnostic::new(Severity::Remark, self.location, format!("{} refused: {}", self.pass, self.refusal));
        let elsewhere = |(site, _): &(Site, _)| ![self.location, Location::UNKNOWN].contains(&site.location);
        self.refusal
            .labels()
            .into_iter()
            .filter(elsewhere)
            .fold(main, |main, (site, text)| main.label(site.location, text))
    }
}
