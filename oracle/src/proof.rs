//! What a check needs in order to prove, what a proof holds for, and why there is none.

use std::sync::Arc;

use loopcheck_driver::{SolverEnd, SolverProgram};
use loopcheck_interp::symbolic::Obstacle;
use loopcheck_interp::{Stop, Unspecified};
use loopcheck_ir::Type;
use loopcheck_prove::Solver;
pub use loopcheck_prove::{INDEX_BITS, SolverFailure, Steps, WhyOpen};

use crate::difference::Place;
use crate::outcome::WhichSide;

#[derive(Clone, Default)]
pub struct ProofOptions {
    pub(crate) solver: Option<Arc<Solver>>,
    /// Leaves out the tests that come first. This shows that the proof does not lean on them.
    pub skips_testing: bool,
}

impl ProofOptions {
    pub fn new(solver: Option<SolverProgram>) -> Self {
        let failure = |end| match end {
            SolverEnd::OverLimit => SolverFailure::GaveUp,
            SolverEnd::TooMuchOutput => SolverFailure::Rubbish,
            SolverEnd::Failed => SolverFailure::Died,
        };
        let solver = solver.map(|it| Solver::new(it.name(), move |script| it.run(script).map_err(failure)).into());
        Self { solver, skips_testing: false }
    }
}

/// Something about an input that a proof fixes. Arguments are given by position.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Bound {
    /// The value of an integer argument that is pinned.
    Value(usize),
    /// The rank of an unranked argument.
    Rank(usize),
    /// A dynamic dimension of an argument.
    Size(usize, usize),
    /// The earlier argument that has the same buffer.
    SameBuffer(usize),
    /// 1 if dynamic strides and offsets leave gaps, and 0 if they are the tightest.
    Gaps,
    Vscale,
}

/// One choice of all that is not data.
pub type Instance = Vec<(Bound, i64)>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Premise {
    /// Buffers do not overlap, except as a [`Bound::SameBuffer`] says.
    DistinctBuffers,
    /// No argument holds poison.
    DefinedArguments,
    /// The argument at this position has the value that the user gave.
    FixedArgument(usize),
    /// Mutable globals hold what they declare.
    DeclaredGlobals,
    /// Mutable globals hold any data that is the same on both sides.
    EqualGlobals,
    /// Buffers lie where the interpreter puts them.
    Addresses,
    /// Functions such as `math.exp` are the same on both sides. On constants, they are the interpreter's.
    SameFunctions,
    /// The target is SPIR-V with an `index` of 32 bits, and those are enough for the source.
    SmallIndices,
}

#[derive(Clone, Debug)]
pub struct Proof {
    /// Whether it holds only if floats are taken for real numbers.
    pub is_for_reals: bool,
    /// It holds for all data at each of these.
    pub instances: Vec<Instance>,
    /// Whether the budget ended before all instances that were meant to be proved.
    pub is_cut_short: bool,
    pub premises: Vec<Premise>,
    pub steps: Steps,
    /// The solver, if the proof rests on one.
    pub solver: Option<String>,
    /// The names of the source's arguments, without their `%`.
    pub names: Vec<Option<String>>,
}

impl Proof {
    /// Adds a proof of the same function at other instances.
    pub(crate) fn join(&mut self, other: Self) {
        self.is_for_reals |= other.is_for_reals;
        self.is_cut_short |= other.is_cut_short;
        self.instances.extend(other.instances);
        self.premises.extend(other.premises);
        self.premises.sort_unstable();
        self.premises.dedup();
        self.steps += other.steps;
        self.solver = self.solver.take().or(other.solver);
    }
}

/// A function that agreed on the tests, and was neither proved nor refuted.
#[derive(Clone, Debug)]
pub struct Unknown {
    pub reason: NotProved,
    /// Where the proof ended.
    pub instance: Instance,
    /// As [`Proof::names`].
    pub names: Vec<Option<String>>,
}

#[derive(Clone, Debug)]
pub enum NotProved {
    /// An op needs the value of data, which has too many cases to take one by one.
    DependsOnData(WhichSide, Obstacle),
    /// The symbolic run met something that it cannot run, a limit, or a race for some data.
    Stopped(WhichSide, Stop),
    Open(Question, WhyOpen),
    /// An argument or a global has a type for which there are no terms.
    Type(Type),
    /// The two sides keep the state of this mutable global in different ways.
    Global(String),
    /// Only the target does something whose outcome MLIR leaves open.
    Unspecified(Unspecified),
    /// This output depends on the order of parallel work.
    Order(WhichSide, Place),
    /// At no instance did the source end with an output that it had computed, and that was not poison.
    NothingCompared,
    /// The budget ended before any instance entered some code of the target.
    CodeLeftOut,
    /// It holds for real numbers, which `--strict-float` does not accept.
    OnlyForReals,
}

/// A part of refinement.
#[derive(Clone, Debug)]
pub enum Question {
    Output(Place),
    /// Whether the target has UB where the source has none.
    Undefined,
    /// Whether both sides fail an assertion on the same data.
    Assertion,
    /// Whether both sides have outputs of the same shapes, print the same text, and free the same buffers.
    Form,
}
