//! The text that a campaign has to store while it runs. The report crate writes it, and depends on this one.

use loopcheck_oracle::explain::Explanation;
use loopcheck_oracle::{BackendError, NamedArgument, Outcome};

use crate::results::{IterationSpace, Picture, Summary};

/// The parts of a finding that are written for a person. No program reads them back.
pub struct Description {
    pub detail: String,
    pub why: Vec<String>,
    pub input: String,
    pub picture: Option<Picture>,
    pub iterations: Option<IterationSpace>,
}

pub trait Renderer: Send + Sync {
    /// Why a case got no judgement, with nothing that is peculiar to its program. Cases are counted by this text.
    fn reason(&self, outcome: &Outcome) -> String;

    /// Why a backend gave no result. Cases are counted by this text too.
    fn backend_error(&self, error: &BackendError) -> String;

    fn finding(&self, outcome: &Outcome, explanation: &Explanation, input: &[NamedArgument]) -> Description;

    /// The `WHY` of a finding that holds this many programs, on which the tool crashed once.
    fn unrepeated_crash(&self, programs: usize) -> String;

    /// The contents of `campaign.json`.
    fn summary_json(&self, summary: &Summary) -> String;

    /// The contents of `report.html`.
    fn summary_page(&self, summary: &Summary) -> String;
}
