//! Checks files and folders as a pass author keeps them: chunk by chunk, and under the flags of their RUN lines.

mod chunks;
mod file;
mod lowering;
mod output;
mod results;
mod subjects;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{io, thread};

use loopcheck_driver::Tool;
use loopcheck_driver::files::mlir_files;
use loopcheck_driver::lit::Features;
use loopcheck_oracle::{STACK_BYTES, Subject};

use self::file::check_file;
use self::output::{Output, Tally};
pub use self::results::{CheckProgress, Entry, FunctionResult, Skip};
use crate::context::Context;
use crate::error::Error;
use crate::source::Text;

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
    /// Checks the files at `paths` on several threads. It delivers each entry with the name of its file, as soon as that
    /// entry and all before it are known, until `deliver` fails. Any thread may call `on_progress`.
    pub fn check(
        &self,
        paths: &[PathBuf],
        request: &CheckRequest,
        on_progress: &(dyn Fn(&CheckProgress) + Sync),
        mut deliver: impl FnMut(&str, Entry) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut files = Vec::new();
        for path in paths {
            let unreadable =
                |error: io::Error| Error::Read { path: path.clone(), error: error.into(), can_raise_limit: false };
            let mut found: Vec<_> = mlir_files(path).into_iter().map(|file| file.map_err(unreadable)).collect();
            found.extend(found.is_empty().then(|| Err(Error::NoMlirFiles(path.clone()))));
            for file in found {
                match file {
                    Ok(file) => files.push(file),
                    Err(error) => deliver(&path.display().to_string(), Entry::Error(error))?,
                }
            }
        }
        let (oracle, tally) = (self.oracle.with_jobs(&self.check_jobs), Tally::new(files.len(), on_progress));
        let (outputs, inboxes): (Vec<_>, Vec<_>) = files.iter().map(|_| Output::of_file(&tally)).unzip();
        let is_abandoned = AtomicBool::new(false);
        let check = |position: usize, output| {
            if !is_abandoned.load(Ordering::Relaxed) {
                check_file(self, &oracle, request, &files[position], output);
                tally.update(|progress| progress.files_done += 1);
            }
        };
        thread::scope(|scope| {
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || oracle.jobs.map(outputs, check))?;
            let delivered = files.iter().zip(inboxes).try_for_each(|(path, inbox)| {
                let name = path.display().to_string();
                inbox.read(&mut |entry| deliver(&name, entry))
            });
            is_abandoned.store(true, Ordering::Relaxed);
            delivered
        })
    }
}
