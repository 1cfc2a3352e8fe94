//! Checks files and folders as a pass author keeps them: chunk by chunk, and under the flags of their RUN lines.

mod document;
mod file_check;
mod files;
mod report;
mod run_lines;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::{io, thread};

use loopcheck_ir::Module;

pub use self::document::Text;
use self::document::text_of;
use self::file_check::check_file;
pub use self::files::{Chunk, DEFAULT_MAX_FILE_BYTES, ReadError, mlir_files, read_file};
pub use self::report::{Entry, Report};
pub use self::run_lines::{is_opt, reaching_out};
use crate::{Oracle, Subject, Tool};

/// Parsing, printing and lowering recurse over regions. Only the pages in use take memory.
const STACK_BYTES: usize = 256 << 20;

/// Where the targets come from.
pub enum Plan {
    Subject(Subject),
    /// The tool gets the flags of each RUN line, after its own.
    RunLines(Tool),
    /// The one file has been transformed already, into this.
    Against(Box<Module>),
}

pub struct Suite {
    pub oracle: Oracle,
    pub plan: Plan,
    pub entry: Option<String>,
    /// Applied to both sides before they run.
    pub lowering: Option<Tool>,
    pub max_file_bytes: u64,
}

impl Suite {
    /// Checks `paths` on `jobs` threads, and delivers each file's entries in order, until `deliver` returns `false`.
    pub fn run(
        &self,
        paths: &[PathBuf],
        jobs: usize,
        mut deliver: impl FnMut(&str, Vec<Entry>) -> bool,
    ) -> io::Result<()> {
        let mut files = Vec::new();
        for path in paths {
            let mut found = mlir_files(path);
            found.extend(found.is_empty().then(|| Err(format!("there is no .mlir file under {}", path.display()))));
            files.extend(found.into_iter().map(|found| (path, found)));
        }
        let next = AtomicUsize::new(0);
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            for _ in 0..jobs.clamp(1, files.len().max(1)) {
                let (sender, files, next) = (sender.clone(), &files, &next);
                thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                    let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                    numbers.take_while(|&number| number < files.len()).try_for_each(|number| {
                        let (path, entries) = match &files[number] {
                            (_, Ok(file)) => (file, self.guarded(file)),
                            (path, Err(error)) => (*path, vec![Entry::Error(error.clone())]),
                        };
                        sender.send((number, (path.display().to_string(), entries))).ok()
                    })
                })?;
            }
            drop(sender);
            let (mut waiting, mut delivered) = (BTreeMap::new(), 0);
            for (number, result) in receiver {
                waiting.insert(number, result);
                while let Some((name, entries)) = waiting.remove(&delivered) {
                    delivered += 1;
                    if !deliver(&name, entries) {
                        return Ok(());
                    }
                }
            }
            Ok(())
        })
    }

    fn tool(&self) -> Option<&Tool> {
        match &self.plan {
            Plan::Subject(Subject::Tool(tool)) | Plan::RunLines(tool) => Some(tool),
            _ => None,
        }
    }

    /// A bug of ours in one file must not cost the results of all the others.
    fn guarded(&self, path: &Path) -> Vec<Entry> {
        let checked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.file(path)));
        checked.unwrap_or_else(|_| {
            vec![Entry::Error(format!("{}: loopcheck has a bug; please report it", path.display()))]
        })
    }

    fn file(&self, path: &Path) -> Vec<Entry> {
        let name = path.display().to_string();
        let bytes = read_file(path, self.max_file_bytes).map_err(|error| error.naming_flag());
        let text = match bytes.and_then(|bytes| text_of(bytes, self.tool())) {
            Ok(text) => text,
            Err(why) => return vec![Entry::Error(format!("cannot read {name}: {why}"))],
        };
        check_file(self, path, &name, &text)
    }
}
