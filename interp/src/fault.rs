//! The error type of ops. A [`Fault`] has no location yet; the outer loop adds one and turns it into a [`Stop`].

use crate::memory::Conflict;
use crate::{Resource, Scalar, Stop, Ub, Unsupported};

/// The failure of an op. It is boxed, so that the results of hot functions fit in registers.
#[derive(Debug)]
pub(crate) struct Fault(pub Box<FaultKind>);

#[derive(Debug)]
pub(crate) enum FaultKind {
    Ub(Ub),
    Race(Conflict),
    OrderDependent,
    /// A symbolic run needs the bits of this value, for the use that the string names.
    DependsOnData(Scalar, &'static str),
    Unsupported(Unsupported),
    OutOf(Resource),
    /// A fault that already has its location.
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
    FaultKind::Unsupported(Unsupported::Feature(what.into())).into()
}

/// Checks a precondition of an op. If it does not hold, the result is UB with the message `failure`.
pub(crate) fn require(holds: bool, failure: &'static str) -> Fallible {
    if holds { Ok(()) } else { Err(Ub::Precondition(failure).into()) }
}

impl Scalar {
    /// The value of an integer that is used as a condition, bound, subscript or the like, where poison is UB. `role`
    /// names that use in the report.
    #[inline(always)]
    pub(crate) fn defined_int(self, role: &'static str) -> Fallible<i64> {
        if self.flags() == 0 { Ok(self.signed()) } else { Err(self.undefined_use_fault(role)) }
    }

    #[cold]
    pub(crate) fn depends_on_data(self, role: &'static str) -> Fault {
        FaultKind::DependsOnData(self, role).into()
    }

    /// Fails for a symbolic value. Code that reads bits calls this where such a value can reach it.
    pub(crate) fn require_concrete(self) -> Fallible {
        if self.is_symbolic() { Err(self.depends_on_data("an operand")) } else { Ok(()) }
    }

    /// The fault for using this poison, uninitialised or order-dependent value where a defined one is required.
    #[cold]
    pub(crate) fn undefined_use_fault(self, role: &'static str) -> Fault {
        match (self.is_uninitialised(), self.is_poison()) {
            _ if self.is_symbolic() => self.depends_on_data(role),
            (true, _) => Ub::Uninitialised(role).into(),
            (_, true) => Ub::Poison(role).into(),
            _ => FaultKind::OrderDependent.into(),
        }
    }
}
