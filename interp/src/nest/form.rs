//! The form of a nest: its loops, the subscripts of what it reads and writes, and the scalar ops between.

use loopcheck_ir::BlockId;
use smallvec::SmallVec;

use crate::Scalar;
use crate::code::Reg;
use crate::scalar::{FastMath, ScalarOp, ScalarType};

/// A nest with more loops runs on the plain path.
pub(super) const MAX_LOOPS: usize = 10;

/// Positions in [`Nest::indices`], [`Nest::accesses`] and [`Nest::columns`].
pub(super) type IndexId = usize;
pub(super) type AccessId = usize;
pub(super) type ColumnId = usize;

/// An `index` value that is linear in the loops.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Index {
    Constant(i64),
    Register(Reg),
    /// The number of iterations that a loop has finished.
    Loop(usize),
    InductionVariable {
        level: usize,
        lower: IndexId,
        step: IndexId,
    },
    Add(IndexId, IndexId),
    Sub(IndexId, IndexId),
    /// The second factor is the same in all iterations.
    Mul(IndexId, IndexId),
    /// Both operands are the same in all iterations.
    Invariant(ScalarOp, IndexId, IndexId),
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Operand {
    Buffer(Reg),
    /// A tensor or a vector.
    Array(Reg),
    Scalar(Reg),
    Constant(Scalar),
    /// An array that does not exist yet. It has one dimension for each loop.
    New,
}

#[derive(Clone, PartialEq, Debug)]
pub(super) struct Access {
    pub operand: Operand,
    pub num: ScalarType,
    pub subscripts: SmallVec<[IndexId; 4]>,
}

/// Where a column gets its scalars.
#[derive(Clone, PartialEq, Debug)]
pub(super) enum Source {
    Read(AccessId),
    /// What the output with this access holds so far.
    Total(AccessId),
    Index(IndexId),
    Apply((ScalarOp, FastMath), [ColumnId; 3]),
    /// A read whose subscripts are not linear.
    Lookup(Operand, SmallVec<[ColumnId; 4]>),
}

/// One value of the body. At run time it holds a scalar for each point of a tile.
#[derive(Debug)]
pub(super) struct Column {
    pub num: ScalarType,
    pub source: Source,
}

#[derive(Debug)]
pub(super) struct Output {
    pub access: AccessId,
    pub value: ColumnId,
    pub total: Option<ColumnId>,
    /// The register of the result. A buffer has none.
    pub result: Option<Reg>,
    /// Whether the body stores to it twice.
    pub is_overwritten: bool,
    /// Whether the body loads from it, before or after the store.
    pub is_read: bool,
}

/// How a loop gets its number of iterations.
#[derive(Clone, Copy, Debug)]
pub(super) enum Extent {
    Index(IndexId),
    Dimension(Operand, usize),
    Trips { lower: IndexId, upper: IndexId, step: IndexId },
}

#[derive(Debug)]
pub(super) struct Level {
    pub extent: Extent,
    /// The fuel that the plain path takes for each iteration, without the loops inside.
    pub fuel: u64,
    /// Whether the op promises that the iterations write different elements. Otherwise the strides decide.
    pub must_be_parallel: bool,
    /// The body of the loop op, if this is its last induction variable.
    pub body: Option<BlockId>,
}

#[derive(Debug, Default)]
pub(crate) struct Nest {
    pub(super) levels: Vec<Level>,
    /// Each of these dimensions must be as long as the loop beside it.
    pub(super) dimensions: Vec<(Operand, usize, usize)>,
    pub(super) indices: Vec<Index>,
    pub(super) accesses: Vec<Access>,
    pub(super) columns: Vec<Column>,
    pub(super) outputs: Vec<Output>,
    /// The fuel that the plain path takes once, and at each point.
    pub(super) fuel: u64,
    pub(super) fuel_per_point: u64,
    /// The block that the plain path enters at each point.
    pub(super) payload: Option<BlockId>,
    /// Whether the op leaves the order among its sequential loops open, and the result may depend on it.
    pub(super) order_may_matter: bool,
    /// Whether a parallel loop op is among the loops. It has no race if the nest can run, so none is looked for.
    pub(super) has_parallel_loop: bool,
    /// Whether each output only combines its total with a value that depends on no total, by one binary op.
    pub(super) only_folds: bool,
    /// The number of columns that are computed one scalar at a time.
    pub(super) slow_columns: u64,
}
