//! What all requests share: the limits, the oracle, and the tools that are running.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use loopcheck_campaign::{Predicate, Reduction, Renderer, Replayer};
use loopcheck_driver::{Children, Script, Tool, ToolLimits};
use loopcheck_ir::DEFAULT_MAX_NESTING;
use loopcheck_oracle::{Assumption, Backend, Backends, FixedArgument, InputError, InputOptions, Jobs, Oracle, Subject};

use crate::{Error, Source};

/// An element of an argument is held as the input, in a buffer and among the results of both sides. That was measured
/// at 75 bytes, and a cell stands for 8.
const CELLS_PER_FILE_ELEMENT: usize = 12;

#[derive(Clone, Debug)]
pub struct Options {
    /// The limits on one run of a program.
    pub run_limits: loopcheck_interp::Options,
    pub tool_limits: ToolLimits,
    pub max_nesting: u32,
    /// `None` keeps the default limit, and says that the user has no way to raise it.
    pub max_file_bytes: Option<u64>,
    /// The backends that must run. If this is empty, all that are available do.
    pub backends: Vec<Backend>,
    pub strict_float: bool,
    /// These are for `check`.
    pub assumptions: Vec<Assumption>,
    pub inputs: InputOptions,
    /// `None` gives one job for each core.
    pub jobs: Option<NonZeroUsize>,
}

impl Options {
    fn job_count(&self) -> usize {
        self.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            run_limits: Default::default(),
            tool_limits: ToolLimits::default(),
            max_nesting: DEFAULT_MAX_NESTING,
            max_file_bytes: None,
            backends: Vec::new(),
            strict_float: false,
            assumptions: Vec::new(),
            inputs: InputOptions::default(),
            jobs: None,
        }
    }
}

pub struct Context {
    pub(crate) options: Options,
    pub(crate) oracle: Oracle,
    /// The cores of `check`. A campaign has threads of its own, so `oracle` uses none of these.
    pub(crate) check_jobs: Jobs,
    pub(crate) renderer: Arc<dyn Renderer>,
    pub(crate) interrupter: Interrupter,
    /// Texts that stand in for the files of these names.
    pub(crate) texts: Vec<(PathBuf, String)>,
}

/// Lets another thread end the work of a context.
#[derive(Clone, Default)]
pub struct Interrupter {
    pub(crate) is_interrupted: Arc<AtomicBool>,
    children: Children,
}

impl Interrupter {
    /// The flag that asks a campaign or a reduction to end. Unlike [`Self::interrupt`], a signal handler can set it.
    pub fn flag(&self) -> Arc<AtomicBool> {
        self.is_interrupted.clone()
    }

    /// Asks a campaign or a reduction to end, and kills the tools that are running. No tool can start until the result
    /// is dropped.
    #[must_use]
    pub fn interrupt(&self) -> impl Sized {
        // The flag is set first, so that the death of a tool is not taken for a crash.
        self.is_interrupted.store(true, Ordering::SeqCst);
        self.children.kill_all()
    }
}

impl Context {
    /// `renderer` writes the text that findings and the folders of campaigns hold.
    pub fn new(options: Options, renderer: Arc<dyn Renderer>) -> Result<Self, Error> {
        let from_files = options.inputs.fixed.iter().map(FixedArgument::cells_from_file).fold(0, usize::saturating_add);
        if from_files > options.run_limits.max_elements / CELLS_PER_FILE_ELEMENT {
            return Err(InputError::OverMemoryLimit.into());
        }
        let oracle = Oracle {
            limits: options.run_limits.clone(),
            backends: Backends::select(&options.backends)?,
            strict_float: options.strict_float,
            inputs: options.inputs.clone(),
            ..Oracle::default()
        };
        let check_jobs = Jobs::new(options.job_count());
        Ok(Self { options, oracle, check_jobs, renderer, interrupter: Interrupter::default(), texts: Vec::new() })
    }

    /// The context, which now takes each of `texts` in the place of the file of its name.
    pub fn with_texts(self, texts: Vec<(PathBuf, String)>) -> Self {
        Self { texts, ..self }
    }

    pub fn max_nesting(&self) -> u32 {
        self.options.max_nesting
    }

    /// A function that ends all work of the context for good, and soon. A campaign keeps what it has stored, and the
    /// other results are of no use.
    pub fn canceller(&self) -> impl Fn() + Send + Sync + use<> {
        let (jobs, interrupter) = (self.check_jobs.clone(), self.interrupter());
        move || {
            jobs.cancel();
            let _no_new_tools = interrupter.interrupt();
            interrupter.children.end_time();
        }
    }

    pub fn interrupter(&self) -> Interrupter {
        self.interrupter.clone()
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupter.is_interrupted.load(Ordering::SeqCst)
    }

    /// After `time`, unless the result has been dropped, ends the runs and tools of [`Self::check`] for good. All that
    /// has no verdict by then is `out-of-time`.
    pub fn limit_checking_time(&self, time: Duration) -> Result<impl Sized + use<>, Error> {
        let (jobs, children) = (self.check_jobs.clone(), self.interrupter.children.clone());
        let (guard, dropped) = mpsc::channel::<()>();
        thread::Builder::new().spawn(move || {
            if dropped.recv_timeout(time) == Err(mpsc::RecvTimeoutError::Timeout) {
                // The jobs come first, so that the end of a tool is not taken for its own fault.
                jobs.cancel();
                children.end_time();
            }
        })?;
        Ok(guard)
    }

    /// The oracle with the descriptions that hold for the file of this name.
    pub(crate) fn oracle_beside(&self, file: &str) -> Result<Oracle, Error> {
        let dialects = self.settings(Path::new(file).parent().unwrap_or(Path::new("")))?.dialects;
        Ok(Oracle { dialects, ..self.oracle.clone() })
    }

    pub(crate) fn jobs(&self) -> usize {
        self.options.job_count()
    }

    pub(crate) fn children(&self) -> Children {
        self.interrupter.children.clone()
    }

    fn tool_limits(&self) -> ToolLimits {
        ToolLimits { max_nesting: self.options.max_nesting, ..self.options.tool_limits }
    }

    /// Starts `program` to ask for its version, and gives a tool that runs it under the context's limits.
    pub fn tool(&self, program: &str, flags: &[String]) -> Result<Tool, Error> {
        Ok(Tool::start(program, flags, self.tool_limits(), self.interrupter.children.clone())?)
    }

    /// A user's test of whether a file fails, which may take `timeout` for one file.
    pub fn script(&self, program: &Path, timeout: Duration) -> Script {
        Script::new(program, timeout, self.interrupter.children.clone())
    }

    /// Finds the failure in `source` as `check` would, and gives a reduction of it that has not yet taken a step.
    pub fn reduce(&self, source: &Source, entry: Option<&str>, predicate: Predicate) -> Result<Reduction, Error> {
        let predicate = match predicate {
            Predicate::Subject(subject) => Predicate::Subject(with_nested_passes(subject)?),
            script => script,
        };
        Ok(Reduction::new(
            &self.oracle_beside(&source.text.name)?,
            self.renderer.clone(),
            source.as_file(),
            entry,
            predicate,
        )?)
    }

    /// Replays stored findings. `tool` takes the place of the tool that each finding names.
    pub fn replayer(&self, tool: Option<Tool>) -> Replayer {
        Replayer::new(self.oracle.clone(), tool, self.tool_limits(), self.interrupter.children.clone())
    }
}

/// The subject, with each pass of a tool nested in the op that it runs on.
pub(crate) fn with_nested_passes(subject: Subject) -> Result<Subject, Error> {
    Ok(if let Subject::Tool(tool) = &subject { Subject::Tool(tool.nested()?) } else { subject })
}
