//! The bodies of the cargo-fuzz targets. A failure comes back as the text of a reduced `.mlir` file.

use std::borrow::Cow;
use std::fs;
use std::hash::BuildHasher;
use std::path::Path;
use std::sync::LazyLock;

use loopcheck_ir::{Module, PrintOptions, decode, parse, print};
use loopcheck_oracle::{Backend, Class, Oracle, Side, Subject, Verdict, Witnesses, transform_in_process};
use loopcheck_transforms::{PassInfo, registry};
use rustc_hash::FxBuildHasher;

use crate::cases::Case;
use crate::finding::draft;
use crate::generate::{Choices, Profile, Request};
use crate::pipelines;
use crate::reduce::{Failing, Reduction, Test, Trial};

/// Which built-in passes a target draws.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Passes {
    All,
    Affine,
    Gpu,
    Reductions,
}

impl Passes {
    fn holds(self, pass: &PassInfo) -> bool {
        let group = match pass.name {
            name if name.contains("gpu") || name.contains("forall") => Self::Gpu,
            name if name.contains("affine") => Self::Affine,
            _ => Self::Reductions,
        };
        self == Self::All || self == group
    }
}

fn fuzz_with(oracle: &Oracle, passes: Passes, bytes: &[u8]) -> Result<Verdict, String> {
    let (choices, mut module) = (&mut Choices::new(bytes), Module::new());
    let wanted: Vec<_> = registry().iter().copied().filter(|pass| passes.holds(pass)).collect();
    let (pipeline, profile) = pipelines::draw_among(choices, &wanted);
    let program = profile.generate(Request { steps: pipeline.passes(), ..Request::new(choices, &mut module, "case") });
    let target = transform_in_process(&module, |module| drop(pipeline.run(module)));
    let case = Case { number: 0, subject: Cow::Owned(Subject::BuiltIn(pipeline)), module, program };
    let judgement = target.map_or_else(Into::into, |target| case.judge(oracle, &Side::new(&target)));
    let verdict = judgement.symptom.verdict;
    if oracle.class(verdict) != Class::Finding && verdict != Verdict::SourceUb {
        return Ok(verdict);
    }
    let specimen = case.specimen(&case.subject, judgement.input);
    let failing = Failing { specimen, symptom: judgement.symptom, origin: "libFuzzer".into() };
    // A program with UB is the generator's fault, which only the whole program shows.
    if verdict == Verdict::SourceUb {
        return Err(draft(&failing));
    }
    let findings =
        Trial::new(oracle, Test::Subject).reduce_all(vec![failing], &|| true).map_err(|it| it.to_string())?;
    Err(findings.into_iter().flatten().map(|finding| finding.text).collect())
}

/// Lets `bytes` choose a program and a pipeline of built-in passes, and judges the result on the reference.
pub fn fuzz_passes(passes: Passes, bytes: &[u8]) -> Result<Verdict, String> {
    static ORACLE: LazyLock<Oracle> = LazyLock::new(Oracle::default);
    fuzz_with(&ORACLE, passes, bytes)
}

/// The same for the GPU passes, with every backend as a witness. It is an error if one is missing.
pub fn fuzz_backends(bytes: &[u8]) -> Result<Verdict, String> {
    static ORACLE: LazyLock<Result<Oracle, String>> = LazyLock::new(|| {
        let witnesses = Witnesses::select(&Backend::ALL).map_err(|missing| missing.to_string())?;
        Ok(Oracle { witnesses, ..Oracle::default() })
    });
    fuzz_with(ORACLE.as_ref()?, Passes::Gpu, bytes)
}

/// The GPU runs in a child process, which is the same binary. A target that uses it calls this first.
pub fn serve_if_worker() {
    Backend::serve_if_worker();
}

/// Whether the module prints alike after it was printed and parsed, in custom and in generic form.
fn survives_printing(module: &Module) -> bool {
    let custom = print(module, &PrintOptions::default());
    let generic = print(module, &PrintOptions { generic: true, ..PrintOptions::default() });
    [&custom, &generic]
        .into_iter()
        .all(|text| parse(text).is_ok_and(|it| print(&it, &PrintOptions::default()) == custom))
}

fn round_trip(module: &Module) -> Result<(), String> {
    if survives_printing(module) {
        return Ok(());
    }
    let (oracle, fails) = (Oracle::default(), |module: &Module| !survives_printing(module));
    let mut reduction = Reduction::of_module(&oracle, module, &fails);
    while reduction.step().is_ok_and(|goes_on| goes_on) {}
    Err(format!("// This program changes when it is printed and parsed.\n{}", reduction.draft()))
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
    match fs::create_dir_all(folder).and_then(|()| crate::write_atomically(&path, &text)) {
        Ok(()) => panic!("{text}\nThis is stored as {}", path.display()),
        Err(error) => panic!("{text}\nThis could not be stored as {}: {error}", path.display()),
    }
}
