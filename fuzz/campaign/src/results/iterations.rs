//! The iterations of a loop nest, for drawing those that a pass lost, added or reordered.

use serde::{Deserialize, Serialize};

/// The part of the iteration space around the iterations that the explanation names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct IterationSpace {
    /// There are two if the ends of a dependence are in different loops.
    pub nests: Vec<IterationGrid>,
    /// The pairs that the source runs in this order and the target does not. The explanation names the first.
    pub reversed: Vec<[GridPosition; 2]>,
    /// The iterations in the whole space, and those of them that are wrong.
    pub total: usize,
    pub wrong: usize,
}

/// The innermost counter runs along the rows. Each row is one choice of values for the counters outside it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct IterationGrid {
    /// The op whose runs these are, and its line.
    pub title: String,
    /// The induction variables, outermost first. There is none for an op outside all loops.
    pub counters: Vec<String>,
    pub rows: Vec<Vec<i64>>,
    pub columns: Vec<i64>,
    pub points: Vec<GridPoint>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GridPoint {
    /// Indices into the rows and columns of the grid.
    pub row: usize,
    pub column: usize,
    /// Whether the iteration was lost, was added, or is an end of a reversed dependence.
    pub is_wrong: bool,
    /// Its place in the target's order, from 1, if that is certain.
    pub order_in_target: Option<usize>,
}

/// The indices of a nest, and of a row and a column in it.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct GridPosition {
    pub nest: usize,
    pub row: usize,
    pub column: usize,
}
