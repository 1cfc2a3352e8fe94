//! Finds and reads MLIR files, and writes files whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

pub const DEFAULT_MAX_FILE_BYTES: u64 = 1 << 30;

/// `path` itself, or the `.mlir` files under it in the order of their names. Links to folders are not followed.
pub fn mlir_files(path: &Path) -> Vec<io::Result<PathBuf>> {
    if !path.is_dir() {
        return vec![Ok(path.into())];
    }
    let is_mlir = |path: &Path| path.extension().is_some_and(|it| it == "mlir") && path.is_file();
    let entries = WalkDir::new(path).sort_by_file_name().into_iter();
    let found = entries.map(|entry| entry.map(walkdir::DirEntry::into_path).map_err(io::Error::other));
    found.filter(|found| found.as_ref().map_or(true, |path| is_mlir(path))).collect()
}

#[derive(Debug)]
pub enum ReadError {
    Io(io::Error),
    /// The file is larger than this limit.
    TooLarge(u64),
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// Reads a file of at most `max_bytes`. The path `-` is standard input.
pub fn read_file(path: &Path, max_bytes: u64) -> Result<Vec<u8>, ReadError> {
    let reader: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        let file = File::open(path)?;
        if file.metadata().is_ok_and(|metadata| metadata.len() > max_bytes) {
            return Err(ReadError::TooLarge(max_bytes));
        }
        Box::new(file)
    };
    let mut bytes = Vec::new();
    reader.take(max_bytes.saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes { Err(ReadError::TooLarge(max_bytes)) } else { Ok(bytes) }
}

/// Writes `contents` and waits until they are on the disk.
pub fn write_and_sync(mut file: &File, contents: impl AsRef<[u8]>) -> io::Result<()> {
    file.write_all(contents.as_ref())?;
    // A full disk or a network file system may report an error only now.
    file.sync_data()
}

/// Replaces the file at `path`, which keeps its old contents if that fails.
pub fn write_atomically(path: &Path, contents: impl AsRef<[u8]>) -> io::Result<()> {
    // A device or a pipe cannot be replaced, and a link should stay one.
    let path = fs::canonicalize(path).unwrap_or(path.into());
    let existing = fs::metadata(&path).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return fs::write(path, contents);
    }
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // `tempfile` on its own would create a file that only its owner can read.
    let file = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    write_and_sync(file.as_file(), contents)?;
    existing.map_or(Ok(()), |metadata| file.as_file().set_permissions(metadata.permissions()))?;
    file.persist(path).map(drop).map_err(|error| error.error)
}
