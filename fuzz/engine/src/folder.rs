//! The folder that a campaign writes to. Every file appears whole or not at all.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, mem};

use crate::CampaignError;

const SUMMARY: &str = "campaign.json";
pub(crate) const FINDINGS: &str = "findings";

/// Campaigns that name no folder get the next free number under this one.
const DEFAULT_PARENT: &str = "loopcheck-out";

/// Replaces the file at `path`, which keeps its old contents if that fails.
pub fn write_atomically(path: &Path, contents: &str) -> io::Result<()> {
    // A device or a pipe cannot be replaced, and a link should stay one.
    let path = fs::canonicalize(path).unwrap_or(path.into());
    let existing = fs::metadata(&path).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return fs::write(path, contents);
    }
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Created like any other file, and not for its owner alone.
    let mut file = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
    file.write_all(contents.as_bytes())?;
    existing.map_or(Ok(()), |metadata| file.as_file().set_permissions(metadata.permissions()))?;
    file.persist(path).map(mem::drop).map_err(|error| error.error)
}

pub struct Folder(PathBuf);

fn failed(path: &Path) -> impl FnOnce(io::Error) -> CampaignError {
    move |source| CampaignError::Write { path: path.into(), source }
}

impl Folder {
    /// Takes `path`, unless it holds an earlier campaign. With no path it makes a new folder.
    pub fn claim(path: Option<&Path>) -> Result<Self, CampaignError> {
        let Some(path) = path else {
            let numbered =
                (1u64..).map(|number| Self::claim(Some(&Path::new(DEFAULT_PARENT).join(number.to_string()))));
            let mut free = numbered.filter(|claim| !matches!(claim, Err(CampaignError::FolderInUse(_))));
            return free.next().expect("there is no last number");
        };
        fs::create_dir_all(path).map_err(failed(path))?;
        if path.join(SUMMARY).exists() {
            return Err(CampaignError::FolderInUse(path.into()));
        }
        // Of two campaigns that start at once, only one can create this.
        match fs::create_dir(path.join(FINDINGS)) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Err(CampaignError::FolderInUse(path.into())),
            made => made.map(|()| Self(path.into())).map_err(failed(path)),
        }
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn write(&self, file: &str, contents: &str) -> Result<(), CampaignError> {
        let path = self.0.join(file);
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| write_atomically(&path, contents))
            .map_err(failed(&path))
    }

    pub(crate) fn write_summary(&self, summary: &serde_json::Value) -> Result<(), CampaignError> {
        self.write(SUMMARY, &format!("{summary:#}\n"))
    }

    /// Gives up a folder in which no case was run, so that the corrected command can have it.
    pub(crate) fn release(&self) {
        if fs::remove_dir(self.0.join(FINDINGS)).is_ok() {
            let _ = fs::remove_file(self.0.join(SUMMARY));
        }
    }
}
