//! Finds and reads MLIR files, and cuts them into their `// -----` chunks.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

pub const DEFAULT_MAX_FILE_BYTES: u64 = 1 << 30;

/// `path` itself, or the `.mlir` files under it in the order of their names. Links to folders are not followed.
pub fn mlir_files(path: &Path) -> Vec<Result<PathBuf, String>> {
    if !path.is_dir() {
        return vec![Ok(path.into())];
    }
    let is_mlir = |path: &Path| path.extension().is_some_and(|it| it == "mlir") && path.is_file();
    let entries = WalkDir::new(path).sort_by_file_name().into_iter();
    let found = entries.map(|entry| entry.map(walkdir::DirEntry::into_path).map_err(|error| error.to_string()));
    found.filter(|found| found.as_ref().map_or(true, |path| is_mlir(path))).collect()
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is larger than the limit of {0} bytes")]
    TooLarge(u64),
}

impl ReadError {
    /// The message, for a command in which a flag sets the limit.
    pub fn naming_flag(&self) -> String {
        if matches!(self, Self::TooLarge(_)) { format!("{self} (--max-file-size)") } else { self.to_string() }
    }
}

/// `-` is standard input.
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

#[derive(Clone, Copy)]
pub struct Chunk<'t> {
    /// Counted from 1.
    pub line: usize,
    pub text: &'t str,
}

impl<'t> Chunk<'t> {
    pub fn whole(text: &'t str) -> Self {
        Self { line: 1, text }
    }

    /// Those that hold more than comments. The banners of IR dumps separate chunks too, as they do upstream.
    pub fn all(text: &'t str) -> Vec<Self> {
        let (mut chunks, mut start, mut first_line, mut end) = (Vec::new(), 0, 1, 0);
        for (number, line) in (1..).zip(text.split_inclusive('\n')) {
            let rest = line.trim_start().strip_prefix("// -----");
            if rest.is_some_and(|rest| rest.trim().is_empty() || rest.starts_with("//")) {
                chunks.push(Self { line: first_line, text: &text[start..end] });
                (start, first_line) = (end + line.len(), number + 1);
            }
            end += line.len();
        }
        chunks.push(Self { line: first_line, text: &text[start..] });
        let is_code = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with("//");
        chunks.retain(|chunk| chunk.text.lines().any(is_code));
        chunks
    }

    pub fn expects_errors(self) -> bool {
        self.text.lines().filter_map(|line| line.split_once("//")).any(|(_, comment)| {
            let after = comment.split_once("expected-error").map(|(_, after)| after);
            after.is_some_and(|after| after.contains("{{"))
        })
    }

    /// With blank lines in front, so that line numbers are those of the file.
    pub fn in_place(self) -> String {
        "\n".repeat(self.line - 1) + self.text
    }
}
