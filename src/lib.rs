//! Test an MLIR transform that is written in Rust: implement [`Transform`], then [`fuzz()`] it or [`check()`] it.
//!
//! ```
//! use loopcheck::{Error, Module, Transform};
//!
//! struct AddInsteadOfSubtract;
//!
//! impl Transform for AddInsteadOfSubtract {
//!     fn apply(&self, module: &mut Module) {
//!         *module = module.to_string().replace("arith.subi", "arith.addi").parse().unwrap();
//!     }
//! }
//!
//! let Err(Error::Failure(failure)) = loopcheck::fuzz(&AddInsteadOfSubtract, 0..1000) else { panic!() };
//! assert_eq!(failure.verdict(), "wrong-result");
//! assert!(failure.source().contains("arith.subi") && failure.source().lines().count() < 10);
//! ```
//!
//! What is in [`unstable`] may change in any release. The rest of this crate keeps working in every later one.

// The command line.
mod assume;
mod check;
mod command;
mod completions;
mod exit;
mod fuzz;
mod generate;
mod gpu;
mod interrupt;
mod merge;
mod opt;
mod options;
mod proof;
mod reduce;
mod replay;
mod run;

use std::fmt;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::str::FromStr;
use std::sync::{Arc, mpsc};
use std::thread;

use loopcheck_api::campaign::{Finding, ReduceError};
use loopcheck_api::oracle::{Backend, Subject};
use loopcheck_api::{CaseCounts, Context, Options, Source, Tested, Text, ir};
use loopcheck_report::{Describe, English, UNREPEATABLE};

/// Parsing, printing and lowering recurse over regions. Only the pages in use take memory.
const STACK_BYTES: usize = 256 << 20;

const DEFAULT_PROFILE: &str = "affine";

/// loopcheck's own IR and loop utilities. Any item in here may change in any release.
pub mod unstable {
    pub use loopcheck_api::{ir, transforms};

    /// The command line, for the binary and the Python module.
    #[doc(hidden)]
    pub mod command {
        pub use crate::check::Check;
        pub use crate::command::main;
        pub use crate::exit::Exit;
        pub use crate::fuzz::Fuzz;
        pub use crate::run::Run;
    }

    /// The ops of `module`, to edit in place.
    pub fn ir_of(module: &mut super::Module) -> &mut ir::Module {
        &mut module.0
    }
}

/// An MLIR module. It is read with [`str::parse`] and printed with [`ToString::to_string`].
#[derive(Clone)]
pub struct Module(ir::Module);

impl FromStr for Module {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        ir::parse(text).map(Self).map_err(|error| Error::Input(error.render("input", text, false)))
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&ir::print(&self.0, &Default::default()))
    }
}

/// A change to a module that must keep the meaning of each of its functions.
pub trait Transform {
    /// It must do the same each time that it gets the same module. A panic is a failure like any other.
    fn apply(&self, module: &mut Module);

    /// The kinds of program to generate, by the names that `loopcheck fuzz --profile` takes.
    fn profiles(&self) -> Vec<String> {
        vec![DEFAULT_PROFILE.into()]
    }
}

/// A [`Transform`] that may decline a module. Every `Transform` is one too.
pub trait TryTransform {
    /// An error is no failure. The module gets no judgement, and is counted in [`Summary::rejected`].
    fn try_apply(&self, module: &mut Module) -> Result<(), Box<dyn std::error::Error>>;

    /// As [`Transform::profiles`].
    fn profile_names(&self) -> Vec<String> {
        vec![DEFAULT_PROFILE.into()]
    }
}

impl<T: Transform + ?Sized> TryTransform for T {
    fn try_apply(&self, module: &mut Module) -> Result<(), Box<dyn std::error::Error>> {
        self.apply(module);
        Ok(())
    }

    fn profile_names(&self) -> Vec<String> {
        self.profiles()
    }
}

/// What was tried, where nothing failed.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// Generated programs, or the functions of a file.
    pub cases: u64,
    /// Those that the transform changed and that then agreed. If this is 0, nothing has been tested.
    pub agreed: u64,
    /// Those that got no judgement, such as for an op that has no semantics here.
    pub inconclusive: u64,
    /// Of those without a judgement, the ones for which the transform returned an error.
    pub rejected: u64,
}

/// A program that the transform gets wrong, reduced.
#[derive(Clone)]
pub struct Failure(Box<Finding>);

impl Failure {
    /// As the command line names it: `wrong-result`, `new-ub`, `race`, `invalid-ir`, `crash` or `timeout`.
    pub fn verdict(&self) -> &str {
        self.0.failure.verdict.name()
    }

    /// The failing function, before the transform.
    pub fn source(&self) -> &str {
        &self.0.source
    }

    /// The same after it, unless the transform panicked or gave invalid IR.
    pub fn target(&self) -> Option<&str> {
        self.0.target.as_deref()
    }
}

/// An MLIR file that explains the failure in comments, and has a `@main` that shows it.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.text)
    }
}

#[derive(Clone)]
#[non_exhaustive]
pub enum Error {
    Failure(Failure),
    /// Text that is no valid MLIR, a profile that does not exist, or a transform that is not repeatable.
    Input(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Failure(failure) => write!(f, "the transform fails on this program:\n{failure}"),
            Self::Input(message) => f.write_str(message),
        }
    }
}

/// As [`Display`](fmt::Display), so that `unwrap` shows the program.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// Does `work` with a context, and with a subject that calls `transform`.
///
/// A subject must be `Send`, `Sync` and `'static`, and the user's transform need be none of these. So the work is done
/// on another thread, which sends each module back to this one to be transformed.
fn with_subject(
    transform: &(impl TryTransform + ?Sized),
    work: impl FnOnce(&Context, Subject) -> Result<Tested, loopcheck_api::Error> + Send,
) -> Result<Summary, Error> {
    let (requests, pending) = mpsc::channel();
    let subject = Subject::Custom(Arc::new(move |module: &mut ir::Module| {
        let (reply, replied) = mpsc::channel();
        requests.send((Module(std::mem::take(module)), reply)).expect("the calling thread waits for the work");
        let ended: thread::Result<Result<Module, String>> = replied.recv().expect("each request gets a reply");
        ended.unwrap_or_else(|payload| panic::resume_unwind(payload)).map(|target| *module = target.0)
    }));
    let tested = thread::scope(|scope| {
        let options = Options { backends: vec![Backend::Interp], ..Options::default() };
        let work = || work(&Context::new(options, Arc::new(English))?, subject);
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?;
        for (mut module, reply) in pending {
            let apply = || transform.try_apply(&mut module).map(|()| module).map_err(|error| error.to_string());
            _ = reply.send(panic::catch_unwind(AssertUnwindSafe(apply)));
        }
        worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    });
    match tested {
        Ok(Tested::Passed(CaseCounts { cases, agreed, inconclusive, rejected })) => {
            Ok(Summary { cases, agreed, inconclusive, rejected })
        }
        Ok(Tested::Failed(finding)) => Err(Error::Failure(Failure(finding))),
        Err(loopcheck_api::Error::Reduce(ReduceError::NoFailure(_))) => Err(Error::Input(UNREPEATABLE.into())),
        Err(error) => Err(Error::Input(error.describe())),
    }
}

/// Tries `transform` on the generated programs that have these numbers, and stops at the first that fails. A number
/// stands for the same program on every machine, within one release.
pub fn fuzz(transform: &(impl TryTransform + ?Sized), numbers: Range<u64>) -> Result<Summary, Error> {
    let profiles = transform.profile_names();
    with_subject(transform, |context, subject| context.test_cases(subject, profiles, numbers))
}

/// Tries `transform` on one module as `loopcheck check` would: on its `@main`, or else on each of its functions.
pub fn check(transform: &(impl TryTransform + ?Sized), module: &Module) -> Result<Summary, Error> {
    let text = Arc::new(Text::new("input", module.to_string()));
    let source = Source { text, module: module.0.clone() };
    with_subject(transform, move |context, subject| context.test_module(subject, &source))
}
