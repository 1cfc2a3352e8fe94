//! Reads earlier findings.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use loopcheck_oracle::suite::{DEFAULT_MAX_FILE_BYTES, mlir_files, read_file};

use super::CampaignError;
use super::folder::UNCONFIRMED;
use super::groups::Kind;
use crate::finding::Header;

/// The kinds of failure that are counted, but do not fail a run.
#[derive(Default)]
pub struct Known(pub(super) BTreeSet<Kind>);

/// A file, or the `.mlir` files at any depth in a folder, with their bytes. Unconfirmed findings are passed over.
pub(crate) fn read_programs(path: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>, CampaignError> {
    let is_unconfirmed =
        |file: &Path| file.strip_prefix(path).is_ok_and(|inner| inner.iter().any(|name| name == UNCONFIRMED));
    let mut programs = Vec::new();
    for file in mlir_files(path) {
        let file = file.map_err(|why| CampaignError::Read(path.into(), why))?;
        if !is_unconfirmed(&file) {
            let bytes = read_file(&file, DEFAULT_MAX_FILE_BYTES)
                .map_err(|error| CampaignError::Read(file.clone(), error.to_string()))?;
            programs.push((file, bytes));
        }
    }
    Ok(programs)
}

/// The findings among the files at `path`, each with its text.
pub fn finding_files(path: &Path) -> Result<Vec<(PathBuf, String)>, CampaignError> {
    let mut findings = Vec::new();
    for (file, bytes) in read_programs(path)? {
        let text = loopcheck_ir::decode(&bytes).unwrap_or_default();
        let header = Header::of(&text);
        if header.is_too_new() {
            return Err(CampaignError::TooNew(file));
        } else if header.verdict().is_some() {
            findings.push((file, text));
        } else if file == path {
            return Err(CampaignError::Read(
                file,
                "it does not start with the RUN and VERDICT lines of a finding".into(),
            ));
        }
    }
    Ok(findings)
}

impl Known {
    pub fn read(paths: &[PathBuf]) -> Result<Self, CampaignError> {
        let mut kinds = BTreeSet::new();
        for path in paths {
            for (_, text) in finding_files(path)? {
                let header = Header::of(&text);
                kinds.extend(header.failure().map(|failure| Kind(failure, header.needs())));
            }
        }
        Ok(Self(kinds))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
