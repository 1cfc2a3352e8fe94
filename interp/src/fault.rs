//! An op's failure on its way up to the dispatch loop, which adds the place and makes it a [`Stop`].

use crate::memory::Conflict;
use crate::{Resource, Scalar, Stop, Ub};

/// Boxed, so that the results of hot functions fit in registers.
#[derive(Debug)]
pub(crate) struct Fault(pub Box<FaultKind>);

#[derive(Debug)]
pub(crate) enum FaultKind {
    Ub(Ub),
    Race(Conflict),
    OrderDependent,
    Unsupported(String),
    OutOf(Resource),
    /// Already has its place.
    Stop(Stop),
}

pub(crate) type Fallible<T = ()> = Result<T, Fault>;

impl From<FaultKind> for Fault {
    #[cold]
    fn from(kind: FaultKind) -> Self {
        Self(Box::new(kind))
    }
}

impl From<Ub> for Fault {
    #[cold]
    fn from(ub: Ub) -> Self {
        FaultKind::Ub(ub).into()
    }
}

impl From<Resource> for Fault {
    #[cold]
    fn from(resource: Resource) -> Self {
        FaultKind::OutOf(resource).into()
    }
}

impl From<Stop> for Fault {
    #[cold]
    fn from(stop: Stop) -> Self {
        FaultKind::Stop(stop).into()
    }
}

#[cold]
pub(crate) fn unsupported(what: impl Into<String>) -> Fault {
    FaultKind::Unsupported(what.into()).into()
}

/// UB unless an op's `promise`, given in words as its failure, `holds`.
pub(crate) fn require(holds: bool, failure: &'static str) -> Fallible {
    if holds { Ok(()) } else { Err(Ub::BrokenPromise(failure).into()) }
}

impl Scalar {
    /// The value of an integer that steers execution, where poison is UB. `role` names it in the report.
    #[inline(always)]
    pub(crate) fn decisive(self, role: &'static str) -> Fallible<i64> {
        if self.flags() == 0 { Ok(self.signed()) } else { Err(self.indecisive(role)) }
    }

    #[cold]
    pub(crate) fn indecisive(self, role: &'static str) -> Fault {
        match (self.is_uninitialised(), self.is_poison()) {
            (true, _) => Ub::Uninitialised(role).into(),
            (_, true) => Ub::Poison(role).into(),
            _ => FaultKind::OrderDependent.into(),
        }
    }
}
