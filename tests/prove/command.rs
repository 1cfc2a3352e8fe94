//! `--prove` on the command line.

#![cfg(unix)]

use std::fs;

use serde_json::json;

use crate::common::{Desk, is_installed};

const SUM: &str = "func.func @f(%x: i32, %y: i32) -> i32 {\n  %r = arith.addi %x, %y : i32\n  return %r : i32\n}\n";

/// The same sum, which only a solver can tell.
const CARRIES: &str = "func.func @f(%x: i32, %y: i32) -> i32 {
  %or = arith.ori %x, %y : i32
  %and = arith.andi %x, %y : i32
  %r = arith.addi %or, %and : i32
  return %r : i32
}\n";

/// A tool whose one pass gets each `arith.addi` on `i32` wrong for one value of its first operand.
const RARELY_WRONG: &str = r#"case "$*" in
*--spoil*) sed -E 's/^( *)(%[A-Za-z0-9_]+) = "arith.addi"\((%[A-Za-z0-9_#]+), (.*-> i32)$/\1%k_\2 = arith.constant 1597334677 : i32\n\1%t_\2 = arith.constant 192837465 : i32\n\1%h_\2 = arith.muli \3, %k_\2 : i32\n\1%c_\2 = arith.cmpi eq, %h_\2, %t_\2 : i32\n\1%x_\2 = arith.select %c_\2, %k_\2, \3 : i32\n\1\2 = "arith.addi"(%x_\2, \4/; s/_%/_/g' ;;
*) cat ;;
esac"#;

fn desk_with_pair() -> Desk {
    let desk = Desk::new();
    fs::write(desk.path("source.mlir"), SUM).unwrap();
    fs::write(desk.path("target.mlir"), CARRIES).unwrap();
    desk
}

const CHECK: &str = "check source.mlir --against target.mlir --backend interp --prove --json";

#[test]
fn a_solver_that_misbehaves_gives_unknown() {
    let desk = desk_with_pair();
    let after_probe = |then: &str| format!("if grep -q bvmul; then echo sat; else {then}; fi");
    let solvers = [
        ("exec sleep 60".into(), "the solver gave up"),
        (after_probe("echo unknown"), "the solver gave up"),
        ("kill -SEGV $$".into(), "the solver failed"),
        (after_probe("echo unsat; exit 1"), "the solver failed"),
        ("echo unsat".into(), "no answer"),
        ("exec yes unsat".into(), "no answer"),
        (after_probe("echo '(error \"line 3\")'; echo unsat"), "no answer"),
        (after_probe("echo sat"), "no answer"),
        (
            "case $(cat) in *get-value*) echo 'sat ((x0 #x01) (x1 #x02))' ;; *) echo sat ;; esac".into(),
            "no finding when",
        ),
    ];
    for (number, (body, expected)) in solvers.iter().enumerate() {
        let solver = desk.script(&format!("solver{number}"), body);
        let time = if number == 0 { "200ms" } else { "60s" };
        let result = desk.run(&format!("{CHECK} --solver {solver} --solver-timeout {time}")).with_code(3).json();
        assert_eq!(result["verdict"], "unknown");
        assert!(result["detail"].as_str().unwrap().contains(expected), "{body}: {result}");
    }
    assert!(desk.run(&format!("{CHECK} --solver ./missing")).with_code(2).err.contains("cannot start `./missing`"));
}

#[test]
fn the_verdict_names_the_solver_or_its_lack() {
    let desk = desk_with_pair();
    let result = desk.run(&format!("{CHECK} --solver none")).with_code(3).json();
    assert_eq!(
        result["detail"],
        "it is open whether result 0 is the same on both sides: that needs a solver, and there is none"
    );
    assert_eq!(desk.run(&CHECK.replace(" --prove", "")).with_code(0).json()["verdict"], "agrees");
    if is_installed("z3") {
        let proof = &desk.run(CHECK).with_code(0).json()["proof"];
        assert_eq!(
            (&proof["solver"], &proof["instances"], &proof["settled_by"]["solver"]),
            (&json!("z3"), &json!([{}]), &json!(1))
        );
    }
}

#[test]
fn a_fixed_argument_is_a_bound_of_the_proof() {
    let desk = Desk::new();
    fs::copy("docs/examples/matmul.mlir", desk.path("matmul.mlir")).unwrap();
    let fixed = "--arg %n=3 --arg %A=3x3 --arg %B=3x3 --arg %C=%B";
    let result =
        desk.run(&format!("check matmul.mlir --passes lower-affine --backend interp --prove {fixed}")).with_code(0);
    assert!(
        result.out.contains("at %n = 3; dim(%A, 0) = 3;") && result.out.contains("%C is the buffer of %B"),
        "{}",
        result.out
    );
}

#[test]
fn strict_floats_do_not_accept_a_proof_for_reals() {
    let desk = Desk::new();
    let function =
        |body: &str| format!("func.func @f(%x: f32) -> f32 {{\n  %one = arith.constant 1.0 : f32\n  {body}\n}}\n");
    fs::write(desk.path("source.mlir"), function("%r = arith.mulf %x, %one : f32\n  return %r : f32")).unwrap();
    fs::write(desk.path("target.mlir"), function("return %x : f32")).unwrap();
    assert_eq!(desk.run(&format!("{CHECK} --solver none")).with_code(0).json()["verdict"], "proved-as-reals");
    assert_eq!(desk.run(&format!("{CHECK} --solver none --strict-float")).with_code(3).json()["verdict"], "unknown");
}

#[test]
fn a_campaign_proves_most_cases_and_goes_on_proving_when_resumed() {
    let desk = Desk::new();
    desk.run("fuzz --seed 1 --cases 100 --backend interp --out run --prove --solver none").with_code(0);
    let summary = desk.run("fuzz --cases 200 --backend interp --resume run --json").with_code(0).json();
    assert!(
        summary["verdicts"]["proved"].as_u64().unwrap() >= 150 && summary["verdicts"]["agrees"].is_null(),
        "{summary}"
    );
}

#[test]
fn a_rewrite_that_is_wrong_for_one_value_is_found_and_reduced() {
    if !is_installed("z3") || !is_installed("mlir-opt-22") {
        return;
    }
    let desk = desk_with_pair();
    let generic = "mlir-opt-22 --split-input-file --mlir-print-op-generic";
    let body = format!(
        "case \"$*\" in *--version*|*--help*) exec mlir-opt-22 \"$@\" ;; esac\n{generic} | {{ {RARELY_WRONG}\n}} | {generic}"
    );
    let tool = format!("--backend interp -- {} --spoil", desk.script("spoiling-opt", &body));
    assert_eq!(desk.run(&format!("check source.mlir --json {tool}")).with_code(0).json()["verdict"], "agrees");
    desk.run(&format!("reduce source.mlir --prove -o small.mlir {tool}")).with_code(0);
    assert_eq!(desk.run(&format!("check small.mlir --json {tool}")).with_code(1).json()["verdict"], "wrong-result");

    fs::create_dir(desk.path("own")).unwrap();
    fs::write(desk.path("own/sum.mlir"), SUM).unwrap();
    let fuzz = "fuzz --seed 1 --cases 4 --corpus own --no-reduce --json";
    assert_eq!(desk.run(&format!("{fuzz} --out tested {tool}")).json()["failures"], 0);
    let summary = desk.run(&format!("{fuzz} --out proved --prove --solver-timeout 60s {tool}")).with_code(1).json();
    assert_eq!(summary["groups"][0]["verdict"], "wrong-result", "{summary}");
}

#[test]
fn data_keeps_to_what_the_user_assumes() {
    if !is_installed("z3") {
        return;
    }
    let desk = Desk::new();
    let source = "func.func @f(%x: i32, %y: f32) -> (i32, i1) {
  %r = math.absi %x : i32
  %true = arith.constant true
  %c = arith.cmpf ord, %y, %y : f32
  return %r, %c : i32, i1
}\n";
    fs::write(desk.path("source.mlir"), source).unwrap();
    fs::write(desk.path("target.mlir"), source.replace("return %r, %c", "return %x, %true")).unwrap();
    assert_eq!(desk.run(&format!("{CHECK} --range %x=0..100 --finite")).with_code(0).json()["verdict"], "proved");
    desk.run(&format!("{CHECK} --range %x=0..100")).with_code(1);
    desk.run(&format!("{CHECK} --range %x=-1..100 --finite")).with_code(1);
}
