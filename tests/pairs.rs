//! Each file under `pairs/` is a source. Its `TARGET: old => new` lines plant a change in it, and every function
//! must then get its `VERDICT`, with a detail that holds the text of `SAYS`.

use std::fs;

use loopcheck_api::interp::{Argument, Execution, Options, Program, Scalar};
use loopcheck_api::ir::dialect::func::Func;
use loopcheck_api::ir::{Builder, OpKind, parse};
use loopcheck_api::oracle::{
    Backend, BackendError, Backends, Class, Executor, Judgement, Oracle, Verdict, functions_to_check,
    transform_in_process,
};
use loopcheck_report::Describe;

fn fields<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = &'t str> {
    text.lines().filter_map(move |line| line.strip_prefix("// ")?.strip_prefix(name)?.strip_prefix(": "))
}

fn judge(oracle: &Oracle, text: &str) -> Vec<Judgement> {
    let source: String = text.lines().filter(|line| !line.starts_with("//")).flat_map(|line| [line, "\n"]).collect();
    let target = fields(text, "TARGET").fold(source.clone(), |target, edit| {
        let (old, new) = edit.split_once(" =>").expect("an edit reads `old => new`");
        assert!(target.contains(old), "`{old}` is not in the source");
        target.replace(old, new.trim_start())
    });
    let [source, target] = [source, target].map(|text| parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}")));
    oracle
        .check_pair(&source, &target, functions_to_check(&source, None).unwrap())
        .into_iter()
        .map(|checked| checked.judgement)
        .collect()
}

#[test]
fn planted_changes_get_their_verdicts() {
    let oracle = Oracle { limits: Options { fuel: 30_000_000, ..Options::default() }, ..Oracle::default() };
    let files: Vec<_> = fs::read_dir("tests/pairs").unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty());
    let mut wrong = Vec::new();
    for file in files {
        let text = fs::read_to_string(&file).unwrap();
        for Judgement { outcome, .. } in judge(&oracle, &text) {
            let says_it = fields(&text, "SAYS").all(|expected| outcome.describe().contains(expected));
            if fields(&text, "VERDICT").next() != Some(outcome.verdict().name()) || !says_it {
                wrong.push(format!("{}: {}: {}", file.display(), outcome.verdict(), outcome.describe()));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn strict_floats_make_reassociation_a_finding() {
    let oracle = Oracle { strict_float: true, ..Oracle::default() };
    let verdict = judge(&oracle, include_str!("pairs/reordered-sum.mlir"))[0].verdict();
    assert_eq!((verdict, oracle.class(verdict)), (Verdict::Reassociated, Class::Finding));
}

/// The reference, with its execution tampered with.
struct Planted(fn(Execution) -> Result<Execution, BackendError>);

impl Executor for Planted {
    fn run(
        &self,
        program: &Program,
        entry: Func,
        input: &[Argument],
        options: &Options,
    ) -> Result<Execution, BackendError> {
        self.0(program.run(entry, input, options))
    }
}

fn judge_with(backends: Backends) -> Judgement {
    judge(&Oracle { backends, ..Oracle::default() }, include_str!("pairs/parallel-prints-reversed.mlir")).remove(0)
}

#[test]
fn real_threads_agree_with_the_reference() {
    let judgement = judge_with(Backends::select(&[Backend::Parallel]).unwrap());
    assert_eq!(judgement.verdict(), Verdict::Agrees);
    assert_eq!(judgement.backends, [Backend::Interp, Backend::Parallel]);
}

#[test]
fn a_backend_that_differs_is_a_mismatch() {
    let wrong = Planted(|mut execution| {
        execution.output[0].values[0] = Scalar::index(77);
        Ok(execution)
    });
    let outcome = judge_with(Backends::only(Backend::Parallel, Box::new(wrong))).outcome;
    assert_eq!(outcome.verdict(), Verdict::BackendMismatch);
    assert_eq!(outcome.describe(), "printed line 3 is 3 in the reference and 77 in the parallel backend");
}

#[test]
fn a_backend_that_cannot_tell_is_left_out() {
    let judgement = judge_with(Backends::only(Backend::Parallel, Box::new(Planted(|_| Err(BackendError::FloatOrder)))));
    assert_eq!((judgement.verdict(), &judgement.backends[..]), (Verdict::Agrees, &[Backend::Interp][..]));
    assert!(matches!(judgement.left_out[..], [(Backend::Parallel, BackendError::FloatOrder)]));
}

#[test]
fn a_transform_that_panics_or_breaks_the_ir_is_a_finding() {
    let source = parse(include_str!("pairs/same-function.mlir")).unwrap();
    let crash = transform_in_process(&source, |_| panic!("planted")).unwrap_err();
    assert_eq!(crash.verdict(), Verdict::Crash);
    assert!(crash.describe().ends_with("planted"), "{crash:?}");

    let invalid = transform_in_process(&source, |module| {
        let first = module.first_op(module.body(module.functions()[0].0)).unwrap();
        Builder::before(module, first).simple(OpKind::Return, &[]);
    });
    assert_eq!(invalid.unwrap_err().verdict(), Verdict::InvalidIr);
}
