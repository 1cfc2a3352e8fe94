//! What is to be proved, and the answer.

use loopcheck_interp::Scalar;
use loopcheck_interp::symbolic::{ScalarType, Term};

use crate::SolverFailure;

/// An `index` that needs more bits than this is *huge*. There any rewriting of a bound overflows, so new UB or poison
/// that needs such a value is neither a finding nor proved absent.
pub const INDEX_BITS: u32 = 41;

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub ty: ScalarType,
    pub is_index: bool,
    /// Its value in an input on which the source is defined. A counterexample keeps that unless it needs another.
    pub ordinary: Scalar,
    /// Its least and its greatest value, unless it has all. Integers count up from the one to the other, and may wrap.
    pub range: Option<[Scalar; 2]>,
}

impl Variable {
    pub(crate) fn allows(&self, value: Scalar) -> bool {
        let Some([low, high]) = self.range else { return true };
        let distance = |to: Scalar| Scalar::from_bits(to.bits().wrapping_sub(low.bits())).unsigned(self.ty.width());
        match self.ty {
            ScalarType::Int(_) => distance(value) <= distance(high),
            ScalarType::Float(kind) => {
                (kind.to_f64(low.bits())..=kind.to_f64(high.bits())).contains(&kind.to_f64(value.bits()))
            }
        }
    }

    pub(crate) fn is_huge(&self, value: Scalar) -> bool {
        self.is_index && value != Scalar::int(value.signed(), INDEX_BITS)
    }
}

/// Unless `source` is poison, `target` must not be, and must have its value. All NaNs are alike.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Output {
    pub source: Term,
    pub target: Term,
    pub ty: ScalarType,
}

/// A condition is an `i1` term, and *holds* where it is true or poison.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    /// In the order of their numbers.
    pub variables: &'a [Variable],
    /// Nothing is claimed where one of these conditions holds.
    pub excluded: &'a [Term],
    /// Elsewhere none of these may hold.
    pub forbidden: &'a [Term],
    pub outputs: &'a [Output],
}

/// One part of a claim.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Goal {
    Refines(Output),
    Never(Term),
}

#[derive(Clone, Debug)]
pub enum Decision {
    Holds,
    /// It holds if floats are taken for real numbers.
    HoldsAsReals,
    /// The caller accepted a counterexample.
    Refuted,
    Open(Goal, WhyOpen),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum WhyOpen {
    NoSolver,
    Solver(SolverFailure),
    /// The terms are too large for a solver, or it has been asked too often.
    OverBudget,
    /// The terms have a float type that SMT-LIB lacks.
    NoEncoding,
    /// The terms differ for some values, and the caller did not accept those as a counterexample.
    NotReplayed,
    /// The target has UB or poison only where some `index` is [huge](INDEX_BITS).
    HugeIndex,
    /// The target allows other results where the source does not, by its fastmath flags or by a parallel reduction.
    MoreFreedom,
}

impl Goal {
    pub(crate) fn terms(self) -> [Term; 2] {
        match self {
            Self::Refines(output) => [output.source, output.target],
            Self::Never(condition) => [condition; 2],
        }
    }

    /// Whether these values of [`Self::terms`] contradict the goal.
    pub(crate) fn fails_on(self, [source, target]: [Scalar; 2]) -> bool {
        let Self::Refines(Output { ty, .. }) = self else { return holds(target) };
        let is_nan = |value: Scalar| matches!(ty, ScalarType::Float(kind) if kind.to_f64(value.bits()).is_nan());
        let is_same = source.bits() == target.bits() || is_nan(source) && is_nan(target);
        !source.is_poison() && (target.is_poison() || !is_same)
    }
}

pub(crate) fn holds(condition: Scalar) -> bool {
    condition.is_poison() || condition.bits() != 0
}
