//! Checks files and folders as a pass author keeps them: chunk by chunk, and under the flags of their RUN lines.

mod baseline;
mod chunks;
mod comments;
mod file;
mod known;
mod lines;
mod lowering;
mod output;
mod parsed;
mod results;
mod subjects;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{io, thread};

use loopcheck_driver::Tool;
use loopcheck_driver::files::mlir_files;
use loopcheck_driver::lit::Features;
use loopcheck_oracle::{Oracle, STACK_BYTES, Subject};

pub use self::baseline::Baseline;
pub use self::comments::Waiver;
use self::file::check_file;
pub use self::known::{JSON_FORMAT, KnownFailures};
use self::output::{Output, Tally};
pub use self::results::{CheckProgress, Entry, Excuse, FunctionResult, Skip};
use crate::context::Context;
use crate::error::Error;
use crate::proof::{ProofRequest, SOLVER_TIME};
use crate::settings::{Assumed, Origin, assume};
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
    /// Another build of the tool. Each failure says whether this one has it too, under the same flags.
    pub baseline: Option<Tool>,
    pub known: KnownFailures,
    pub prove: Option<ProofRequest>,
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
        let (mut settings, folder) = (BTreeMap::new(), |file: &Path| file.parent().unwrap_or(file).to_owned());
        for folder in files.iter().map(|file| folder(file)) {
            if let std::collections::btree_map::Entry::Vacant(entry) = settings.entry(folder) {
                let mut own = self.settings(entry.key())?;
                let flags = self.options.assumptions.iter().cloned();
                flags.for_each(|assumption| assume(&mut own.assumed, Assumed { assumption, origin: Origin::Flag }));
                entry.insert(own);
            }
        }
        let is_lenient = matches!(request.plan, CheckPlan::RunLines(..));
        let proof = self.proof_options(request.prove.as_ref(), SOLVER_TIME)?;
        let mut oracle = Oracle { is_lenient, proof, ..self.oracle.with_jobs(&self.check_jobs) };
        oracle.inputs.is_brief = is_lenient;
        let tally = Tally::new(files.len(), on_progress);
        let (outputs, inboxes): (Vec<_>, Vec<_>) = files.iter().map(|_| Output::of_file(&tally)).unzip();
        let is_abandoned = AtomicBool::new(false);
        let check = |position: usize, output| {
            if !is_abandoned.load(Ordering::Relaxed) {
                let settings = &settings[&folder(&files[position])];
                let oracle = Oracle { dialects: settings.dialects.clone(), ..oracle.clone() };
                check_file(self, &oracle, &settings.assumed, request, &files[position], output);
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
