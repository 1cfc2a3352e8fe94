//! Why a run stopped: undefined behaviour, a race, or a limit of ours.

use loopcheck_api::interp::{RaceEnd, Resource, Site, Stop, Ub, Unspecified, Unsupported, Warning};
use loopcheck_api::ir::{Diagnostic, Location, Severity};
use loopcheck_api::oracle::UbKind;

use crate::Describe;
use crate::places::Places;
use crate::words::joined;

fn undefined_behaviour(ub: &Ub, places: Places) -> String {
    match ub {
        Ub::OutOfBounds { buffer, index, shape } => {
            format!("index {index:?} is out of bounds for {}, seen with shape {shape:?}", places.buffer(buffer))
        }
        Ub::OutsideAllocation(buffer) => {
            format!("the access falls outside the allocation of {}", places.buffer(buffer))
        }
        Ub::ElementOutOfBounds { index, shape } => {
            format!("index {index:?} is out of bounds for a value of shape {shape:?}")
        }
        Ub::SliceOutOfBounds { dimension, offset, size, stride, extent } => format!(
            "a slice at offset {offset} with size {size} and stride {stride} leaves dimension {dimension}, of size {extent}"
        ),
        Ub::BadDimension(dimension) => format!("dimension {dimension} does not exist"),
        Ub::ShapeMismatch(found, expected) => format!("shape {found:?} does not match {expected:?}"),
        Ub::LayoutMismatch => "the memref's strides or offset are not those of the result type".into(),
        Ub::NegativeSize(size) => format!("a size of {size} is negative"),
        Ub::DivisionByZero => "division by zero".into(),
        Ub::DivisionOverflow => "signed division of the smallest integer by -1".into(),
        Ub::NonPositiveDivisor(divisor) => format!("an affine divisor or basis of {divisor} is not positive"),
        Ub::IndexOverflow => "index arithmetic overflows".into(),
        Ub::NonPositiveStep(step) => format!("a loop step of {step} is not positive"),
        Ub::InductionOverflow => "the induction variable overflows its type".into(),
        Ub::Poison(operand) => format!("{operand} is poison"),
        Ub::Uninitialised(operand) => format!("{operand} is uninitialised"),
        Ub::UseAfterFree => "the buffer is used after its lifetime ended".into(),
        Ub::BadDealloc(buffer) => format!("{} cannot be deallocated through this value", places.buffer(buffer)),
        Ub::WriteToConstant(buffer) => format!("{} is constant, but is written", places.buffer(buffer)),
        Ub::OverlappingCopy(buffer) => format!("the source and the destination overlap in {}", places.buffer(buffer)),
        Ub::DmaInFlight(buffer, index) => {
            format!("element {index:?} of {} is touched while a DMA is in flight", places.buffer(buffer))
        }
        Ub::Divergence => "work items do not all reach this op together".into(),
        Ub::BadLaunchSize(size) => format!("a launch size of {size} is below 1"),
        Ub::AssertionFailed(message) => format!("the assertion fails: {message}"),
        Ub::Unreachable => "unreachable code is reached".into(),
        Ub::Misaligned { buffer, offset, promised, guaranteed: None } => {
            format!(
                "the op promises an alignment of {promised} bytes, but accesses byte {offset} of {}",
                places.buffer(buffer)
            )
        }
        Ub::Misaligned { buffer, promised, guaranteed: Some(bytes), .. } => format!(
            "the op promises an alignment of {promised} bytes, but {} is only sure to be aligned to {bytes}",
            places.buffer(buffer)
        ),
        Ub::HostAccess(buffer) => {
            format!("the host accesses {}, which was allocated without `host_shared`", places.buffer(buffer))
        }
        Ub::Precondition(how) => (*how).into(),
    }
}

impl Describe for Ub {
    fn describe(&self) -> String {
        undefined_behaviour(self, Places::default())
    }
}

impl Describe for UbKind {
    fn describe(&self) -> String {
        let words = match self {
            Self::OutOfBounds => "an access out of bounds",
            Self::OutsideAllocation => "an access outside the allocation",
            Self::ElementOutOfBounds => "an element out of bounds",
            Self::SliceOutOfBounds => "a slice out of bounds",
            Self::BadDimension => "a dimension that does not exist",
            Self::ShapeMismatch => "shapes that do not match",
            Self::LayoutMismatch => "a layout that does not match",
            Self::NegativeSize => "a negative size",
            Self::DivisionByZero => "a division by zero",
            Self::DivisionOverflow => "a division that overflows",
            Self::NonPositiveDivisor => "an affine divisor below 1",
            Self::IndexOverflow => "an index that overflows",
            Self::NonPositiveStep => "a step below 1",
            Self::InductionOverflow => "an induction variable that overflows",
            Self::Poison => "poison",
            Self::Uninitialised => "an uninitialised value",
            Self::UseAfterFree => "a use after free",
            Self::BadDealloc => "an invalid deallocation",
            Self::WriteToConstant => "a write to a constant",
            Self::OverlappingCopy => "an overlapping copy",
            Self::DmaInFlight => "an access during a DMA",
            Self::Divergence => "divergent work items",
            Self::BadLaunchSize => "a launch size below 1",
            Self::AssertionFailed => "a failed assertion",
            Self::Unreachable => "unreachable code",
            Self::Misaligned => "a misaligned access",
            Self::HostAccess => "an access by the host to GPU memory",
            Self::Precondition => "a broken precondition",
        };
        words.into()
    }
}

impl Describe for Unsupported {
    fn describe(&self) -> String {
        match self {
            Self::Op(kind) => format!("the op {}", kind.name()),
            Self::Call(name) => format!("a call of @{name}, which has no body"),
            Self::ControlFlowOp(kind) => format!("the op {}, which steers control flow", kind.name()),
            Self::Feature(name) => name.clone(),
        }
    }
}

/// Gives what a program does, to follow its name.
impl Describe for Unspecified {
    fn describe(&self) -> String {
        let words = match self {
            Self::FloatBits => {
                "uses the bits of a NaN that arithmetic made, or the sign of a zero that may have either"
            }
            Self::OuterBound => "exceeds the outer bound of an affine.linearize_index",
            Self::GatherOffset => "has a gather or scatter whose offset leaves its row",
            Self::ReductionOrder => "reduces over several linalg loops with a payload that may depend on their order",
            Self::SharedBuffer => "accesses a buffer that a bufferization op may share with another value",
            Self::FreedTensor => "uses a tensor after its bufferization.dealloc_tensor",
            Self::ComplexRange => {
                "computes with a complex number that is infinite, NaN, very large, very small or singular"
            }
            Self::AliasedArgument => "passes overlapping memrefs to an llvm.noalias argument and to another",
            Self::WarpDistribution => {
                "distributes a vector over a warp along several dimensions, or takes a value from lane 0 that differs between lanes"
            }
            Self::FrozenPoison => "freezes poison, which may give any value",
            Self::Address => "gives other results when its buffers lie at other addresses",
            Self::TosaSubnormal => "has a tosa op that may flush a subnormal to zero",
            Self::TosaAccuracy => "has a tosa op whose floats need only lie within an error bound",
        };
        words.into()
    }
}

fn at(site: &Site, places: Places, severity: Severity, message: String) -> Diagnostic {
    Diagnostic { labels: vec![(site.location, places.site(site))], ..Diagnostic::new(severity, site.location, message) }
}

pub(crate) fn warning_diagnostic(warning: &Warning) -> Diagnostic {
    at(&warning.site, Places::default(), Severity::Warning, warning.message.clone())
}

pub(crate) fn diagnostic(stop: &Stop) -> Diagnostic {
    diagnostic_with(stop, Places::default())
}

fn diagnostic_with(stop: &Stop, places: Places) -> Diagnostic {
    match stop {
        Stop::Ub(report) => {
            let message = format!("undefined behaviour: {}", undefined_behaviour(&report.ub, places));
            at(&report.site, places, Severity::Error, message)
        }
        Stop::Race(race) => {
            let label = |end: &RaceEnd| {
                (
                    end.site.location,
                    format!("{} by {}", if end.is_write { "write" } else { "read" }, places.site(&end.site)),
                )
            };
            let message = format!("data race on element {:?} of {}", race.index, places.buffer(&race.buffer));
            Diagnostic {
                labels: vec![label(&race.later), label(&race.earlier)],
                ..Diagnostic::error(race.later.site.location, message)
            }
        }
        Stop::OrderDependent(site) => {
            at(site, places, Severity::Error, "what happens here depends on the order of parallel work".into())
        }
        Stop::Unsupported(what, location) => Diagnostic::error(*location, format!("unsupported: {}", what.describe())),
        Stop::OutOf(Resource::Fuel, location) => Diagnostic::error(*location, "out of fuel"),
        Stop::OutOf(Resource::Memory, location) => Diagnostic::error(*location, "over the limit on memory"),
        Stop::OutOf(Resource::CallDepth, location) => Diagnostic::error(*location, "over the limit on call depth"),
        Stop::OutOf(Resource::Time, location) => Diagnostic::error(*location, "out of time"),
        Stop::Device => Diagnostic::error(Location::UNKNOWN, "the GPU gave no result"),
    }
}

pub(crate) fn sentence(stop: &Stop, places: Places) -> String {
    let Diagnostic { message, labels, .. } = diagnostic_with(stop, places);
    let labels = labels.into_iter().map(|(_, text)| text).filter(|text| !text.is_empty());
    joined(std::iter::once(message).chain(labels), "; ")
}

impl Describe for Stop {
    fn describe(&self) -> String {
        sentence(self, Places::default())
    }
}
