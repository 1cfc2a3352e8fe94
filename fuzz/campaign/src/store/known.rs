//! Reads earlier findings.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use loopcheck_driver::files::{DEFAULT_MAX_FILE_BYTES, mlir_files, read_file};
use loopcheck_oracle::Checked;

use crate::error::{CampaignError, Unreadable};
use crate::results::{FORMAT, Failure, Finding, GroupKey, Header, UNCONFIRMED};

/// The groups whose failures are counted, but do not fail a run.
#[derive(Default)]
pub struct Known(pub(crate) BTreeSet<GroupKey>);

/// Reads a file, or the `.mlir` files at any depth in a folder. Unconfirmed findings are skipped.
pub(crate) fn read_programs(path: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>, CampaignError> {
    let is_unconfirmed =
        |file: &Path| file.strip_prefix(path).is_ok_and(|inner| inner.iter().any(|name| name == UNCONFIRMED));
    let mut programs = Vec::new();
    for file in mlir_files(path) {
        let file = file.map_err(|error| CampaignError::Read(path.into(), Unreadable::File(error.into())))?;
        if !is_unconfirmed(&file) {
            let bytes = read_file(&file, DEFAULT_MAX_FILE_BYTES)
                .map_err(|error| CampaignError::Read(file.clone(), Unreadable::File(error)))?;
            programs.push((file, bytes));
        }
    }
    Ok(programs)
}

/// The findings among the files at `path`, each with its text. A damaged finding is an error, since leaving it out
/// would make it look fixed.
pub fn finding_files(path: &Path) -> Result<Vec<(PathBuf, String)>, CampaignError> {
    let mut findings = Vec::new();
    for (file, bytes) in read_programs(path)? {
        let text = loopcheck_ir::decode(&bytes).unwrap_or_default();
        let header = Header::parse(&text);
        if header.has_verdict && header.format > Some(FORMAT) {
            return Err(CampaignError::Read(file, Unreadable::TooNew));
        } else if header.failure.is_some() {
            findings.push((file, text));
        } else if file == path || header.has_verdict {
            return Err(CampaignError::Read(file, Unreadable::NoFinding));
        }
    }
    Ok(findings)
}

impl Known {
    pub fn read(paths: &[PathBuf]) -> Result<Self, CampaignError> {
        let mut keys = BTreeSet::new();
        for path in paths {
            for (_, text) in finding_files(path)? {
                let Header { failure, needs, rewriter, reading, .. } = Header::parse(&text);
                keys.extend(failure.map(|failure| GroupKey(failure, needs, rewriter, reading)));
            }
        }
        Ok(Self(keys))
    }

    /// The names of the patterns that the findings blame.
    pub fn patterns(&self) -> BTreeSet<String> {
        // A name comes from a file, and must not end the quotes that a pass option puts around it.
        let names = self.0.iter().filter_map(|key| key.2.as_ref()?.pattern_name());
        names.filter(|name| !name.contains(['"', '\\', '{', '}'])).map(Into::into).collect()
    }

    /// Whether a finding names the rewrite that `checked` blames.
    pub fn names_rewrite_of(&self, checked: &Checked) -> bool {
        let failure = Failure::new(String::new(), &checked.judgement.outcome, None);
        checked.first_bad_rewrite.as_ref().is_some_and(|it| self.0.iter().any(|key| key.names(&it.by, &failure)))
    }

    pub fn covers(&self, finding: &Finding) -> bool {
        self.0.iter().any(|key| key.covers(finding))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
