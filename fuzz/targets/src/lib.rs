//! The bodies of the cargo-fuzz targets. A failure comes back as the text of a reduced `.mlir` file.

use std::convert::Infallible;
use std::fs;
use std::hash::BuildHasher;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use loopcheck_campaign::catalogue::{self, PassGroup};
use loopcheck_campaign::{Case, Origin, Reduction};
use loopcheck_driver::files::write_atomically;
use loopcheck_generate::{Choices, Profile, Request};
pub use loopcheck_gpu_check::serve_if_worker;
use loopcheck_interp::Options;
use loopcheck_ir::{Module, PrintOptions, decode, parse, print, same_op};
use loopcheck_oracle::{Backend, Backends, Oracle, Verdict};
use loopcheck_reduce::{Search, Stage, TestCase};
use loopcheck_report::{Describe, English};
use rustc_hash::FxBuildHasher;

/// Which built-in passes a target draws.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Passes {
    All,
    Affine,
    Gpu,
    Reductions,
}

impl Passes {
    fn holds(self, group: PassGroup) -> bool {
        matches!(
            (self, group),
            (Self::All, _)
                | (Self::Affine, PassGroup::Affine)
                | (Self::Gpu, PassGroup::Gpu)
                | (Self::Reductions, PassGroup::Reductions)
        )
    }
}

fn fuzz_with(oracle: &Oracle, passes: Passes, bytes: &[u8]) -> Result<Verdict, String> {
    let wanted: Vec<_> = catalogue::built_in().filter(|entry| passes.holds(entry.group)).collect();
    let case = Case::from_bytes(bytes, &wanted);
    let judgement = case.run(oracle).map_err(|error| error.describe())?;
    let (verdict, subject) = (judgement.verdict(), case.subject.clone().into_owned());
    let failing = case.test_case(&subject, judgement.input);
    // A program with UB is the generator's fault, which only the whole program shows.
    if verdict == Verdict::SourceUb {
        return Err(format!(
            "// {}\n{}",
            judgement.outcome.describe(),
            print(&failing.module, &PrintOptions::default())
        ));
    } else if !oracle.is_finding(&judgement.outcome) {
        return Ok(verdict);
    }
    let reduced =
        Reduction::of_case(oracle, Arc::new(English), subject, failing, Origin::LibFuzzer).and_then(Reduction::finish);
    Err(reduced.map_err(|error| error.describe())?.expect("only a script gives no finding").text)
}

/// Lets `bytes` choose a program and a pipeline of built-in passes, and judges the result on the reference.
pub fn fuzz_passes(passes: Passes, bytes: &[u8]) -> Result<Verdict, String> {
    static ORACLE: LazyLock<Oracle> = LazyLock::new(Oracle::default);
    fuzz_with(&ORACLE, passes, bytes)
}

/// The same for the GPU passes, on every backend. It is an error if one is missing.
pub fn fuzz_backends(bytes: &[u8]) -> Result<Verdict, String> {
    static ORACLE: LazyLock<Result<Oracle, String>> = LazyLock::new(|| {
        let backends = Backends::select(&Backend::ALL).map_err(|missing| missing.describe())?;
        Ok(Oracle { backends, ..Oracle::default() })
    });
    fuzz_with(ORACLE.as_ref()?, Passes::Gpu, bytes)
}

/// Whether `reread` gives the same ops back from the module's text, in custom and in generic form.
fn survives_printing(module: &Module, reread: fn(&str) -> Option<Module>) -> bool {
    [false, true].into_iter().all(|generic| {
        let again = reread(&print(module, &PrintOptions { generic, ..PrintOptions::default() }));
        again.is_some_and(|again| same_op(module, module.root(), &again, again.root()))
    })
}

fn round_trip_with(module: &Module, reread: fn(&str) -> Option<Module>) -> Result<(), String> {
    if survives_printing(module, reread) {
        return Ok(());
    }
    let mut search = Search::new(TestCase::of(module), (), &Options::default(), 4, Stage::Inputs);
    while search.step(|case| Ok::<_, Infallible>(!survives_printing(&case.module, reread))) == Ok(true) {}
    let generic = print(&search.best.module, &PrintOptions { generic: true, ..PrintOptions::default() });
    Err(format!("// This program changes when it is printed and parsed.\n{generic}"))
}

fn round_trip(module: &Module) -> Result<(), String> {
    round_trip_with(module, |text| parse(text).ok())
}

/// Lets `bytes` choose a program, which must survive printing and parsing.
pub fn fuzz_printer(bytes: &[u8]) -> Result<(), String> {
    let (choices, mut module) = (&mut Choices::new(bytes), Module::new());
    choices.pick(&Profile::all().collect::<Vec<_>>()).generate(Request::new(choices, &mut module, "case"));
    round_trip(&module)
}

/// Takes `bytes` as a file. It may be refused, but not with a panic; and if it is read, it must survive printing.
/// Returns whether it was read.
pub fn fuzz_parser(bytes: &[u8]) -> Result<bool, String> {
    let Ok(text) = decode(bytes) else { return Ok(false) };
    match parse(&text) {
        Ok(module) => round_trip(&module).map(|()| true),
        Err(diagnostic) => {
            diagnostic.render("input", &text, false);
            Ok(false)
        }
    }
}

/// Ends a fuzz target on a failure, which it stores in `folder` first.
pub fn expect_no_failure<T>(result: Result<T, String>, folder: &str) {
    let Err(text) = result else { return };
    let path = Path::new(folder).join(format!("finding-{:016x}.mlir", FxBuildHasher.hash_one(&text)));
    match fs::create_dir_all(folder).and_then(|()| write_atomically(&path, &text)) {
        Ok(()) => panic!("{text}\nThis is stored as {}", path.display()),
        Err(error) => panic!("{text}\nThis could not be stored as {}: {error}", path.display()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A printer that loses something loses it again in a second print, so comparing the two texts would not see this.
    #[test]
    fn an_attribute_that_the_text_loses_is_noticed_and_reduced() {
        let text = "func.func @f(%x: i32) -> i32 {
          %twice = arith.muli %x, %x : i32
          %sum = arith.addi %twice, %x {note = 7} : i32
          return %sum : i32
        }";
        let module = parse(text).unwrap();
        assert_eq!(round_trip(&module), Ok(()));
        let reduced = round_trip_with(&module, |text| parse(&text.replace("note", "other")).ok()).unwrap_err();
        assert!(reduced.contains("note") && !reduced.contains("arith.muli"), "{reduced}");
    }
}
