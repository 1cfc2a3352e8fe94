//! What checking a file gives.

use std::sync::Arc;

use loopcheck_driver::lit::NotRun;
use loopcheck_ir::{Diagnostic, Location};
use loopcheck_oracle::{Checked, Class};

use super::baseline::Baseline;
use super::comments::Waiver;
use crate::error::Error;
use crate::settings::Assumed;
use crate::source::Text;

pub enum Entry {
    Function(Box<FunctionResult>),
    /// The chunk or the RUN line at `line`, or else the whole file, was not checked.
    Skipped {
        line: Option<usize>,
        reason: Skip,
    },
    /// The parser had to assume something about the text.
    Warning(Arc<Text>, Diagnostic),
    Error(Error),
}

/// How far a check has got. It includes the results that wait for earlier ones.
#[derive(Clone, Copy, Default)]
pub struct CheckProgress {
    pub files: usize,
    pub files_done: usize,
    pub results: usize,
    /// From 0 to 1. Files count alike, and so do the chunks of one file and the functions of one chunk.
    pub share: f64,
}

pub enum Skip {
    RunLine(NotRun),
    NoRunLine,
    ExpectsErrors,
    NoFunction,
}

/// Why a result that is not clean does not fail the run.
#[derive(Clone, Debug)]
pub enum Excuse {
    Waived(Waiver),
    Known,
    /// The baseline has the failure too.
    Baseline,
}

pub struct FunctionResult {
    /// `None` for a file with nothing to run.
    pub name: Option<String>,
    /// Where the function starts; or where its chunk does, if it is not to be found in the user's text.
    pub line: usize,
    /// The tool's flags, if they came from a RUN line.
    pub flags: Option<Vec<String>>,
    /// The passes of the lowering that fold, or that are under test themselves.
    pub folding_passes: Vec<String>,
    pub checked: Checked,
    pub class: Class,
    /// For a failure, what the request's baseline does with the function.
    pub baseline: Option<Baseline>,
    pub excuse: Option<Excuse>,
    pub assumed: Vec<Assumed>,
    /// The text that the places in the source refer to, unless both sides were lowered.
    pub text: Arc<Text>,
}

impl FunctionResult {
    /// The line of the user's file that a place in the source stands for, if there is one.
    pub fn line_of(&self, location: Location) -> Option<u32> {
        (location != Location::UNKNOWN && !self.text.is_converted && !self.checked.is_lowered).then_some(location.line)
    }
}
