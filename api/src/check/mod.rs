//! Checks files and folders as a pass author keeps them: chunk by chunk, and under the flags of their RUN lines.

mod chunks;
mod file;
mod lowering;
mod results;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::{io, thread};

use loopcheck_driver::Tool;
use loopcheck_driver::files::mlir_files;
use loopcheck_driver::lit::Features;
use loopcheck_oracle::Subject;

use self::file::check_file;
pub use self::results::{Entry, FunctionResult, Skip};
use crate::context::Context;
use crate::error::Error;
use crate::source::Text;

/// Parsing, printing and lowering recurse over regions. Only the pages in use take memory.
const STACK_BYTES: usize = 256 << 20;

/// Where the targets come from.
pub enum CheckPlan {
    Subject(Subject),
    /// The tool gets the flags of each RUN line, after its own.
    RunLines(Tool, Features),
    /// The one file to check has been transformed already, into this.
    Against(Text),
}

pub struct CheckRequest {
    pub plan: CheckPlan,
    /// The one function to run. Without it, that is `@main`, or else every function.
    pub entry: Option<String>,
    /// This tool is applied to both sides before they run.
    pub lowering: Option<Tool>,
}

impl CheckRequest {
    fn tool(&self) -> Option<&Tool> {
        match &self.plan {
            CheckPlan::Subject(subject) => subject.as_tool(),
            CheckPlan::RunLines(tool, _) => Some(tool),
            CheckPlan::Against(_) => None,
        }
    }
}

impl Context {
    /// Checks the files at `paths` on several threads. It delivers the name and the entries of each file in order,
    /// until `deliver` fails.
    pub fn check(
        &self,
        paths: &[PathBuf],
        request: &CheckRequest,
        mut deliver: impl FnMut(&str, Vec<Entry>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (mut files, next) = (Vec::new(), AtomicUsize::new(0));
        for path in paths {
            let unreadable =
                |error: io::Error| Error::Read { path: path.clone(), error: error.into(), can_raise_limit: false };
            let mut found: Vec<_> = mlir_files(path).into_iter().map(|file| file.map_err(unreadable)).collect();
            found.extend(found.is_empty().then(|| Err(Error::NoMlirFiles(path.clone()))));
            for file in found {
                match file {
                    Ok(file) => files.push(file),
                    Err(error) => deliver(&path.display().to_string(), vec![Entry::Error(error)])?,
                }
            }
        }
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            for _ in 0..self.jobs().min(files.len()) {
                let (sender, files, next) = (sender.clone(), &files, &next);
                thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                    let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                    numbers
                        .take_while(|&number| number < files.len())
                        .try_for_each(|number| sender.send((number, self.check_path(&files[number], request))).ok())
                })?;
            }
            drop(sender);
            let (mut waiting, mut delivered) = (BTreeMap::new(), 0);
            for (number, entries) in receiver {
                waiting.insert(number, entries);
                while let Some(entries) = waiting.remove(&delivered) {
                    deliver(&files[delivered].display().to_string(), entries)?;
                    delivered += 1;
                }
            }
            Ok(())
        })
    }

    /// A bug of ours in one file must not cost the results of all the others, so a panic is caught.
    fn check_path(&self, path: &Path, request: &CheckRequest) -> Vec<Entry> {
        let name = path.display().to_string();
        let check = || match self.read_text(path, request.tool()) {
            Ok(text) => check_file(self, request, path, &name, &text),
            Err(error) => vec![Entry::Error(error)],
        };
        catch_unwind(AssertUnwindSafe(check))
            .unwrap_or_else(|_| vec![Entry::Error(Error::InFile(name, Error::Bug.into()))])
    }
}
