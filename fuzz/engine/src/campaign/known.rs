//! Reads earlier findings.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{CampaignError, Kind};
use crate::finding::Header;

/// The kinds of failure that are counted, but do not fail a run.
#[derive(Default)]
pub struct Known(pub(super) BTreeSet<Kind>);

/// A file, or the `.mlir` files at any depth in a folder, with their bytes. Unconfirmed findings are passed over.
pub(crate) fn mlir_files(path: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>, CampaignError> {
    let (mut pending, mut files) = (vec![path.to_owned()], Vec::new());
    while let Some(next) = pending.pop() {
        let unreadable = |error: io::Error| CampaignError::Read(next.clone(), error.to_string());
        if !next.is_dir() {
            files.push((next.clone(), fs::read(&next).map_err(unreadable)?));
            continue;
        }
        for entry in fs::read_dir(&next).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            // A link to a folder could lead in a circle.
            let is_folder = entry.file_type().is_ok_and(|it| it.is_dir()) && entry.file_name() != "unconfirmed";
            let is_program = entry.path().extension().is_some_and(|it| it == "mlir") && entry.path().is_file();
            pending.extend((is_folder || is_program).then(|| entry.path()));
        }
    }
    files.sort();
    Ok(files)
}

/// The findings among the files at `path`, each with its text.
pub fn finding_files(path: &Path) -> Result<Vec<(PathBuf, String)>, CampaignError> {
    let mut findings = Vec::new();
    for (file, bytes) in mlir_files(path)? {
        let text = loopcheck_ir::decode(&bytes).unwrap_or_default();
        let header = Header::of(&text);
        if header.is_too_new() {
            return Err(CampaignError::Read(file, "a later release of loopcheck wrote it".into()));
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
            kinds.extend(finding_files(path)?.iter().filter_map(|(_, text)| Header::of(text).kind()));
        }
        Ok(Self(kinds))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
