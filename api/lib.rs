//! Test an MLIR transform that is written in Rust: implement [`Transform`], then [`fuzz`] it or [`check`] it.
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

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use loopcheck_engine::{Cases, Finding, Predicate, Programs, ReduceError, Reduction};
use loopcheck_oracle::{Class, Inputs, Judgement, Oracle, Side, SourceFile, Subject, transform_in_process};

/// loopcheck's own IR and loop utilities. Any item in here may change in any release.
pub mod unstable {
    pub use {loopcheck_ir as ir, loopcheck_transforms as transforms};

    /// The ops of `module`, to edit in place.
    pub fn ir_of(module: &mut super::Module) -> &mut ir::Module {
        &mut module.0
    }
}

/// An MLIR module. It is read with [`str::parse`] and printed with [`ToString::to_string`].
#[derive(Clone)]
pub struct Module(loopcheck_ir::Module);

impl FromStr for Module {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        loopcheck_ir::parse(text).map(Self).map_err(|error| Error::Input(error.render("input", text, false)))
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&loopcheck_ir::print(&self.0, &Default::default()))
    }
}

/// A change to a module that must keep the meaning of each of its functions.
pub trait Transform {
    /// It must do the same each time that it gets the same module. A panic is a failure like any other.
    fn apply(&self, module: &mut Module);

    /// The kinds of program to generate, by the names that `loopcheck fuzz --profile` takes.
    fn profiles(&self) -> Vec<String> {
        vec!["affine".into()]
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
}

impl Summary {
    fn count(&mut self, judgement: &Judgement, class: Class) {
        self.cases += 1;
        self.agreed += u64::from(class == Class::Clean && judgement.changed);
        self.inconclusive += u64::from(class == Class::Inconclusive);
    }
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

fn on_ir(transform: &(impl Transform + ?Sized)) -> impl Fn(&mut loopcheck_ir::Module) {
    move |ir| {
        let mut module = Module(std::mem::take(ir));
        transform.apply(&mut module);
        *ir = module.0;
    }
}

fn reduced(reduction: Result<Reduction, ReduceError>) -> Error {
    let finding = reduction.and_then(|mut reduction| {
        while reduction.step()? {}
        reduction.finish()
    });
    match finding {
        Ok(finding) => Error::Failure(Failure(finding.expect("only a script gives no verdict").into())),
        Err(error) => Error::Input(format!("the transform failed once, and not when it ran again: {error}")),
    }
}

/// Tries `transform` on the generated programs that have these numbers, and stops at the first that fails. A number
/// stands for the same program on every machine, within one release.
pub fn fuzz(transform: &(impl Transform + ?Sized), numbers: Range<u64>) -> Result<Summary, Error> {
    let (oracle, apply, profiles) = (Oracle::default(), on_ir(transform), transform.profiles());
    if profiles.is_empty() {
        return Err(Error::Input("the transform names no profile".into()));
    }
    let no_passes = Subject::BuiltIn(std::iter::empty().collect());
    let cases = Cases::new(0, Some(no_passes), Programs::Profiles(profiles));
    let cases = cases.map_err(|error| Error::Input(error.to_string()))?;
    let mut summary = Summary::default();
    for (module, entry, inputs) in numbers.map(|number| cases.program(number)) {
        let judge =
            |target| oracle.judge(&Side::new(&module), &Side::new(&target), entry, Inputs::Given(&inputs, None));
        let judgement = transform_in_process(&module, &apply).map_or_else(Judgement::from, judge);
        match oracle.class(judgement.symptom.verdict) {
            Class::Finding => {
                let input = judgement.input.unwrap_or_else(|| inputs[0].clone());
                return Err(reduced(Reduction::of_input(&oracle, &module, entry, input, &apply)));
            }
            class => summary.count(&judgement, class),
        }
    }
    Ok(summary)
}

/// Tries `transform` on one module as `loopcheck check` would: on its `@main`, or else on each of its functions.
pub fn check(transform: &(impl Transform + ?Sized), module: &Module) -> Result<Summary, Error> {
    let (oracle, apply, text) = (Oracle::default(), on_ir(transform), module.to_string());
    let failure = || {
        let source = SourceFile { module: &module.0, text: &text };
        reduced(Reduction::new(&oracle, source, None, Predicate::Transform(&apply)))
    };
    let target = transform_in_process(&module.0, &apply).map_err(|_| failure())?;
    let mut summary = Summary::default();
    for checked in oracle.check_pair(&module.0, &target, None).map_err(|error| Error::Input(error.to_string()))? {
        match oracle.class(checked.judgement.symptom.verdict) {
            Class::Finding => return Err(failure()),
            class => summary.count(&checked.judgement, class),
        }
    }
    Ok(summary)
}
