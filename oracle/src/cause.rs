//! The texts of [causes](crate::Symptom::cause) that are read again. Findings store them, so they must not change.

use loopcheck_interp::Ub;

/// A kind of UB is called as its variant is. The match is exhaustive, so renaming a variant cannot go unnoticed.
macro_rules! ub_causes {
    (stray: $($stray:ident)*; other: $($other:ident)*;) => {
        pub(crate) fn of_ub(ub: &Ub) -> &'static str {
            match ub {
                $(Ub::$stray { .. } => stringify!($stray),)*
                $(Ub::$other { .. } => stringify!($other),)*
            }
        }

        /// Whether this is a kind of UB that one iteration too many, or in the wrong place, often gives.
        pub fn is_stray_ub(cause: &str) -> bool {
            [$(stringify!($stray)),*].contains(&cause)
        }
    };
}

ub_causes! {
    stray: OutOfBounds ElementOutOfBounds SliceOutOfBounds DivisionByZero;
    other: OutsideAllocation BadDimension ShapeMismatch LayoutMismatch NegativeSize DivisionOverflow NonPositiveDivisor
        IndexOverflow NonPositiveStep InductionOverflow Poison Uninitialised UseAfterFree BadDealloc WriteToConstant
        OverlappingCopy DmaInFlight Divergence BadLaunchSize AssertionFailed Unreachable BrokenPromise;
}

/// In the cause of a crash, what stands between how the tool died and its failed assertion or other message.
pub(crate) const BEFORE_MESSAGE: &str = ": ";

pub fn crash_has_message(cause: &str) -> bool {
    cause.contains(BEFORE_MESSAGE)
}
