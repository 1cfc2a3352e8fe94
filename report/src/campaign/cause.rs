//! In a few words, what tells a group of failures from others with the same pass and verdict.

use loopcheck_api::campaign::{Feature, Finding, Trait};
use loopcheck_api::oracle::explain::Effect;
use loopcheck_api::oracle::{Cause, CrashSite};

use crate::Describe;
use crate::words::joined;

/// It is empty where the verdict says all.
impl Describe for Cause {
    fn describe(&self) -> String {
        match self {
            Self::None => String::new(),
            Self::Ub(kind) => kind.describe(),
            Self::ArgumentDeallocated => "a deallocated argument".into(),
            Self::OrderDependentResult => "a result that depends on order".into(),
            Self::EndlessTarget => "a target that does not end".into(),
            Self::ToolLimit(limit) => limit.describe(),
            Self::Backend(backend) => format!("the {} backend", backend.name()),
            Self::Crash(termination, CrashSite::Message(pattern)) => format!("{}: {pattern}", termination.describe()),
            Self::Crash(termination, CrashSite::Function(name)) => format!("{} in {name}", termination.describe()),
            Self::Crash(termination, CrashSite::Unknown) => termination.describe(),
            Self::Message(pattern) => pattern.clone(),
        }
    }
}

impl Describe for Effect {
    fn describe(&self) -> String {
        let words = match self {
            Self::ReversedDependence => "a reversed dependence",
            Self::LostIteration => "a lost iteration",
            Self::AddedIteration => "an added iteration",
            Self::OtherValue => "another value",
        };
        words.into()
    }
}

impl Describe for Feature {
    fn describe(&self) -> String {
        let words = match self {
            Self::Op(name) => name,
            Self::Switch(name) => return format!("the option {name}"),
            Self::Trait(Trait::NonAffineAccess) => "a non-affine access",
            Self::Trait(Trait::Alias) => "an alias",
            Self::Trait(Trait::CallOrPrint) => "a call or a print",
            Self::Trait(Trait::SharedInit) => "two iter_args with one initial value",
            Self::Trait(Trait::YieldedArgument) => "a yielded block argument",
            Self::Trait(Trait::UnsignedCounter) => "an unsigned counter",
            Self::Trait(Trait::IntegerCounter) => "an integer counter",
            Self::Trait(Trait::IterArgs) => "iter_args",
            Self::Trait(Trait::EmptyLoop) => "an empty loop",
            Self::Trait(Trait::SymbolicBound) => "a symbolic bound",
            Self::Trait(Trait::TriangularBound) => "a triangular loop",
            Self::Trait(Trait::MinMaxBound) => "a min or max bound",
            Self::Trait(Trait::NegativeBound) => "a negative bound",
            Self::Trait(Trait::Step) => "a step other than 1",
            Self::Trait(Trait::LoopResults) => "a parallel loop with results",
            Self::Trait(Trait::Branch) => "a branch",
            Self::Trait(Trait::LocalBuffer) => "a local buffer",
            Self::Trait(Trait::AffineDivision) => "an affine division",
        };
        words.into()
    }
}

/// Gives `an access out of bounds, with a min or max bound and a triangular loop`, or the rewrite at fault.
pub(super) fn of_finding(finding: &Finding) -> String {
    if let Some(rewriter) = finding.rewriter() {
        return joined(
            [rewriter.describe(), finding.failure.cause.describe()].iter().filter(|it| !it.is_empty()),
            ": ",
        );
    }
    let needs: Vec<_> = finding.distinguishing_needs().iter().map(Feature::describe).collect();
    let needs = match needs.split_last() {
        None => String::new(),
        Some((only, [])) => format!("with {only}"),
        Some((last, others)) => format!("with {} and {last}", others.join(", ")),
    };
    let effect = finding.failure.effect.map(|effect| effect.describe()).unwrap_or_default();
    joined([finding.failure.cause.describe(), effect, needs].into_iter().filter(|part| !part.is_empty()), ", ")
}
