//! Each chunk of a file under `pairs/` is a source. Its `TARGET: old => new` lines make the target, which must get its
//! `VERDICT` without any test, with a detail that holds the text of `SAYS`. `SOLVER` marks those that need one.

use std::fs;
use std::time::Duration;

use loopcheck_api::ir::parse;
use loopcheck_api::oracle::{Class, Oracle, Outcome, Verdict, functions_to_check};
use loopcheck_report::Describe;

use crate::common::is_installed;
use crate::{fields, is_proved, prover};

fn outcomes(oracle: &Oracle, text: &str) -> Vec<Outcome> {
    let source: String = text.lines().filter(|line| !line.starts_with("//")).flat_map(|line| [line, "\n"]).collect();
    let target = fields(text, "TARGET").fold(source.clone(), |target, edit| {
        let (old, new) = edit.split_once(" =>").expect("an edit reads `old => new`");
        assert!(target.contains(old), "`{old}` is not in the source");
        target.replace(old, new.trim_start())
    });
    let [source, target] = [source, target].map(|text| parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}")));
    let checked = oracle.check_pair(&source, &target, functions_to_check(&source, None).unwrap());
    checked.into_iter().map(|checked| checked.judgement.outcome).collect()
}

fn texts(folder: &str) -> Vec<(String, String)> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.display().to_string(), fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn each_pair_gets_its_verdict() {
    let (with_solver, without, has_solver) = (prover(Some(Duration::from_secs(60))), prover(None), is_installed("z3"));
    let (mut wrong, mut count) = (Vec::new(), 0);
    for (file, text) in texts("tests/prove/pairs") {
        for chunk in text.split("// -----\n") {
            let mut expect = |oracle, verdict: &str, says: &[&str]| {
                for outcome in outcomes(oracle, chunk) {
                    count += 1;
                    if outcome.verdict().name() != verdict || !says.iter().all(|it| outcome.describe().contains(it)) {
                        let title = chunk.trim_start().lines().next().unwrap_or_default();
                        wrong.push(format!("{file}: {title}\n    {}: {}", outcome.verdict(), outcome.describe()));
                    }
                }
            };
            let (verdict, says) = (fields(chunk, "VERDICT").next().unwrap(), Vec::from_iter(fields(chunk, "SAYS")));
            match fields(chunk, "SOLVER").next() {
                None => expect(&without, verdict, &says),
                Some(otherwise) => {
                    expect(&without, otherwise, &[]);
                    has_solver.then(|| expect(&with_solver, verdict, &says));
                }
            }
        }
    }
    assert!(count >= 50 && wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn no_planted_change_that_the_tests_catch_is_proved() {
    let mut oracle = prover(Some(Duration::from_secs(1)));
    oracle.limits.fuel = 3_000_000;
    let is_finding = |name: &str| Verdict::from_name(name).is_some_and(|it| it.class_under(false) == Class::Finding);
    let wrong = texts("tests/pairs").into_iter().filter(|(_, text)| fields(text, "VERDICT").any(is_finding));
    let (mut proved, mut count) = (Vec::new(), 0);
    for (file, text) in wrong {
        count += 1;
        let outcomes = outcomes(&oracle, &text).into_iter().filter(|outcome| is_proved(outcome.verdict()));
        proved.extend(outcomes.map(|outcome| format!("{file}: {}", outcome.describe())));
    }
    assert!(count >= 30 && proved.is_empty(), "{}", proved.join("\n"));
}
