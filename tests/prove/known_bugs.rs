//! No miscompile of `corpus/upstream` may be proved, even without the tests.

use std::fs;
use std::time::Duration;

use loopcheck_api::campaign::Header;
use loopcheck_api::driver::{Children, Tool, ToolLimits};
use loopcheck_api::ir::parse;
use loopcheck_api::oracle::{Subject, Verdict};
use loopcheck_report::Describe;

use crate::common::is_installed;
use crate::{fields, is_proved, prover};

#[test]
fn no_miscompile_of_upstream_is_proved() {
    if !is_installed("mlir-opt-22") {
        return;
    }
    let oracle = prover(Some(Duration::from_millis(500)));
    let tool = Tool::start("mlir-opt-22", &[], ToolLimits::default(), Children::default()).unwrap();
    let (mut proved, mut refuted) = (Vec::new(), 0);
    for path in fs::read_dir("corpus/upstream").unwrap().map(|entry| entry.unwrap().path()) {
        let text = fs::read_to_string(&path).unwrap();
        let flags = fields(&text, "RUN").next().and_then(|run| run.strip_prefix("mlir-opt-22 %s "));
        let Some(flags) = flags.filter(|_| Header::parse(&text).verdict().is_some_and(Verdict::is_miscompile)) else {
            continue;
        };
        let (source, subject) = (parse(&text).unwrap(), Subject::Tool(tool.with_flags(shlex::split(flags).unwrap())));
        let Ok(target) = subject.apply(&source, || &text).unwrap() else { panic!("{} has no target", path.display()) };
        // The function takes the data that `@main` makes up.
        let function = source.function(fields(&text, "FUNCTION").next().unwrap_or("main")).unwrap();
        let outcome = oracle.check_pair(&source, &target, vec![function]).remove(0).judgement.outcome;
        refuted += usize::from(oracle.is_finding(&outcome));
        proved.extend(is_proved(outcome.verdict()).then(|| format!("{}: {}", path.display(), outcome.describe())));
    }
    assert!(proved.is_empty(), "{}", proved.join("\n"));
    assert!(refuted >= 100, "only {refuted} were refuted");
}
