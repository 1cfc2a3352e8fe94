//! A failing program in the form that is stored: one `.mlir` file that upstream's tools alone reproduce.

use serde::{Deserialize, Serialize};

use super::{Evidence, Failure, Feature, Header, Needs, Rewriter};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub failure: Failure,
    /// `None` if the program was not reduced.
    pub needs: Option<Needs>,
    /// The whole file.
    pub text: String,
    /// Whether this very text, given to the subject alone, fails in the finding's way.
    pub is_confirmed: bool,
    /// The number of ops in the failing function and its callees.
    pub ops: u64,
    /// The two sides, without `@main`. There is no target if the passes gave none.
    pub source: String,
    pub target: Option<String>,
    pub picture: Option<Picture>,
    #[serde(flatten)]
    pub evidence: Evidence,
}

/// The cells around the first one that differs, as text. The last dimension runs along the rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Picture {
    pub name: String,
    pub shape: Vec<usize>,
    /// The number of cells that differ in the whole array.
    pub differing: usize,
    pub first_column: usize,
    pub rows: Vec<PictureRow>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PictureRow {
    /// Every subscript but the last.
    pub index: Vec<usize>,
    /// The source's value, and the target's if that differs.
    pub cells: Vec<(String, Option<String>)>,
}

impl Finding {
    /// The needs that tell this finding from others with the same failure.
    pub fn distinguishing_needs(&self) -> Vec<Feature> {
        let needs = self.needs.as_ref().filter(|_| !self.failure.is_identified_by_cause());
        needs.map(Needs::distinguishing).unwrap_or_default()
    }

    pub fn rewriter(&self) -> Option<&Rewriter> {
        self.evidence.rewrite.as_ref().map(|rewrite| &rewrite.by)
    }

    pub fn header(&self) -> Header<'_> {
        Header::parse(&self.text)
    }
}
