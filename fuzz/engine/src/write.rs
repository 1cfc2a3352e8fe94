//! Writes a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

pub(crate) fn fill(mut file: &File, contents: &str) -> io::Result<()> {
    file.write_all(contents.as_bytes())?;
    // A full disk or a network file system may report an error only now.
    file.sync_data()
}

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
    let file = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    fill(file.as_file(), contents)?;
    existing.map_or(Ok(()), |metadata| file.as_file().set_permissions(metadata.permissions()))?;
    file.persist(path).map(drop).map_err(|error| error.error)
}
