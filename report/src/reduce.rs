//! What `loopcheck reduce` says while it works, and at its end.

use indicatif::ProgressBar;
use loopcheck_api::campaign::Finding;
use loopcheck_api::oracle::Class;

use crate::Describe;
use crate::terminal::{paint, printable, say, warn};
use crate::words::counted;

/// A spinner, which shows only on a terminal.
pub struct Progress {
    spinner: ProgressBar,
    /// The number of ops in the original program.
    before: u64,
}

impl Progress {
    pub fn new(ops: u64) -> Self {
        Self { spinner: ProgressBar::new_spinner(), before: ops }
    }

    pub fn update(&self, ops: u64) {
        self.spinner.set_message(format!("{} of {} left", counted(ops, "op"), self.before));
    }

    pub fn interrupted(self) {
        self.spinner.finish_and_clear();
        warn("interrupted; the result is the best so far");
    }

    /// A reduction that a script judged has no finding, and ends with `ops` ops.
    pub fn finished(self, finding: Option<&Finding>, ops: u64) {
        self.spinner.finish_and_clear();
        let failure =
            finding.map(|it| format!("{} under {}: ", paint(Class::Finding, it.failure.verdict), it.failure.pass));
        let after = counted(finding.map_or(ops, |finding| finding.ops), "op");
        say(&format!("{}reduced from {} to {after}", failure.unwrap_or_default(), self.before));
        if let Some(rewriter) = finding.and_then(Finding::rewriter) {
            say(&printable(&format!("at fault: {}", rewriter.describe())));
        }
        finding.and_then(|it| it.evidence.native.as_ref()).inspect(|native| say(&native.result.describe()));
        if finding.is_some_and(|finding| !finding.is_confirmed) {
            warn("the result did not fail again as a file of its own; the failure may come and go");
        }
    }
}
