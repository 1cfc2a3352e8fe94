//! `check` on several cores and under `--time`.

pub mod common;

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use common::{Desk, Ended};
use serde_json::{Value, json};

/// With this many trips and this much fuel, a loop outlasts any test.
const ENDLESS: u64 = 1 << 60;
const ALL_FUEL: &str = "--fuel 9000000000000000000";

/// A function that adds `%x` to a sum, `trips` times.
fn sum(name: &str, trips: u64) -> String {
    format!(
        "func.func {name}(%x: i32) -> i32 {{
  %sum = affine.for %i = 0 to {trips} iter_args(%so_far = %x) -> i32 {{
    %next = arith.addi %so_far, %x : i32
    affine.yield %next : i32
  }}
  return %sum : i32
}}
"
    )
}

fn desk(files: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    files.iter().for_each(|(name, text)| fs::write(desk.path(name), text).unwrap());
    desk
}

fn fields(ended: &Ended, names: &[&str]) -> Value {
    let objects = ended.out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    objects.map(|object| names.iter().map(|&name| object[name].clone()).collect::<Value>()).collect()
}

/// Runs `check` with one job and with more, and gives what all of them printed.
fn at_any_jobs(desk: &Desk, flags: &str, code: i32) -> Ended {
    let run = |jobs: usize| desk.run(&format!("check --json --jobs {jobs} {flags}")).with_code(code);
    let alone = run(1);
    for together in [2, 7].map(run) {
        assert_eq!((&together.out, &together.err), (&alone.out, &alone.err));
    }
    alone
}

#[test]
fn files_chunks_and_functions_keep_their_order_and_results() {
    let stencil = include_str!("../docs/examples/stencil.mlir");
    let many: String = (0..12).map(|number| sum(&format!("@f{number}"), 3000 >> number)).collect();
    let chunks = [&many, stencil, "// expected-error\nfunc.func", "func.func @broken(", &sum("private @last", 5)];
    let desk = desk(&[("a.mlir", &chunks.join("\n// -----\n")), ("b.mlir", &many)]);
    let ended = at_any_jobs(&desk, "a.mlir b.mlir --passes 'affine-loop-tile{tile-size=2 force},lower-affine'", 2);
    let results = fields(&ended, &["file", "function", "verdict", "first_bad_pass"]);
    assert_eq!(results.as_array().unwrap().len(), 26, "{results}");
    assert_eq!(results[0], json!(["a.mlir", "f0", "agrees", null]));
    assert!(results[12][3].as_str().unwrap().starts_with("affine-loop-tile"), "{results}");
    assert_eq!(results[13], json!(["a.mlir", "last", "agrees", null]));
    assert_eq!(results[25], json!(["b.mlir", "f11", "agrees", null]));
    assert!(!ended.err.contains('\r') && !ended.err.contains('\u{1b}'), "a pipe gets no progress bar");
}

#[test]
fn a_costly_function_gets_the_same_inputs_on_any_number_of_cores() {
    let names = ["@same", "@zero", "@slower", "@endless"];
    let source = names.map(|name| sum(name, 1_500_000));
    let special = "%zero = arith.constant 0 : i32
  %is_zero = arith.cmpi eq, %x, %zero : i32
  %one = arith.constant 1 : i32
  %wrong = arith.select %is_zero, %one, %sum : i32
  return %wrong";
    let idle = |trips: u64| format!("affine.for %j = 0 to {trips} {{ %unused = arith.addi %x, %x : i32 }}\n  return");
    let target = [
        source[0].replace("%so_far, %x", "%x, %so_far"),
        source[1].replace("return %sum", special),
        source[2].replace("return", &idle(9_000_000)),
        source[3].replace("return", &idle(ENDLESS)),
    ];
    let desk = desk(&[("a.mlir", &source.concat()), ("b.mlir", &target.concat())]);
    for (name, verdict, code) in
        [("same", "agrees", 0), ("zero", "wrong-result", 1), ("slower", "agrees", 0), ("endless", "out-of-fuel", 3)]
    {
        let result =
            at_any_jobs(&desk, &format!("a.mlir --against b.mlir --fuel 40000000 --entry {name}"), code).json();
        assert_eq!(result["verdict"], verdict);
        assert!(result["inputs_tried"].as_u64().unwrap() > 1, "{result}");
    }
}

#[test]
fn a_result_is_printed_while_a_later_function_still_runs() {
    let text = sum("@quick", 5) + &sum("@endless", ENDLESS);
    let desk = desk(&[("a.mlir", &text), ("b.mlir", &text.replace("%so_far, %x", "%x, %so_far"))]);
    for flags in ["--passes lower-affine --jobs 1", "--against b.mlir --json --jobs 3"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_loopcheck"));
        // The time only ends the test if no line comes.
        command.args(format!("check a.mlir --time 5m {ALL_FUEL} {flags}").split(' ')).current_dir(desk.path(""));
        let mut check = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(check.stdout.take().unwrap()).lines();
        let first = lines.next().unwrap().unwrap();
        check.kill().unwrap();
        check.wait().unwrap();
        assert!(first.contains("agrees") && first.contains("quick"), "{first}");
        assert_eq!(lines.count(), 0);
    }
}

#[test]
fn the_end_of_the_time_keeps_what_is_known_and_names_the_rest() {
    let first = [sum("@before", 5), sum("@endless", ENDLESS), sum("@behind", 5)].concat();
    let chunks = format!("{first}// -----\n{}", sum("@later", 5));
    let desk = desk(&[("one.mlir", &first), ("a.mlir", &chunks), ("b.mlir", &sum("@other", 5))]);
    let check = |flags: &str| desk.run(&format!("check --passes lower-affine --time 3s {ALL_FUEL} {flags}"));

    let alone = check("a.mlir b.mlir --jobs 1").with_code(3);
    let rest = "out-of-time  a.mlir:8 @endless (not checked)\nout-of-time  a.mlir:15 @behind (not checked)\n\
                out-of-time  a.mlir:23 (not checked)\nout-of-time  b.mlir:1 (not checked)\n\n\
                5 results: 1 agrees, 4 out-of-time\n";
    assert!(alone.out.starts_with("agrees       a.mlir:1 @before") && alone.out.ends_with(rest), "{}", alone.out);
    assert!(alone.err.contains("--time ended"), "{}", alone.err);

    let together = check("one.mlir --jobs 4 --json --junit out.xml").with_code(3);
    let expected = json!([["before", "agrees"], ["endless", "out-of-time"], ["behind", "agrees"]]);
    assert_eq!(fields(&together, &["function", "verdict"]), expected);
    let report = fs::read_to_string(desk.path("out.xml")).unwrap();
    assert_eq!(["<testcase", "<error"].map(|tag| report.matches(tag).count()), [3, 1], "{report}");

    assert_eq!(
        desk.run("check b.mlir --passes lower-affine --time 1h --json").with_code(0).json()["verdict"],
        "agrees"
    );
}

#[test]
fn a_function_that_is_cut_short_neither_agrees_nor_fails() {
    // The loop is short only on the first input, in which `%x` is 7.
    let bound = format!(
        "%seven = arith.constant 7 : i32
  %is_first = arith.cmpi eq, %x, %seven : i32
  %few = arith.constant 5 : index
  %many = arith.constant {ENDLESS} : index
  %n = arith.select %is_first, %few, %many : index
  affine.for %j = 0 to %n {{ %unused = arith.addi %x, %x : i32 }}
  return"
    );
    // After so long a source, the target may run far past the time before it counts as endless.
    let source = sum("@f", 100_000_000);
    let desk = desk(&[("a.mlir", &source), ("b.mlir", &source.replace("return", &bound))]);
    let result = desk.run(&format!("check a.mlir --against b.mlir --json --time 3s {ALL_FUEL}")).with_code(3).json();
    assert_eq!((&result["verdict"], &result["input"]), (&json!("out-of-time"), &Value::Null));
    assert!(result["inputs_tried"].as_u64().unwrap() <= 1, "{result}");
}

#[cfg(unix)]
#[test]
fn a_tool_that_the_time_ends_is_not_blamed() {
    // Both passes together break the function. The first alone hangs, and so does `--version` in `slow`.
    let tool = "case \"$*\" in *--second*) sed s/addi/muli/;; *--first*) exec sleep 600;; *) cat;; esac";
    let desk = desk(&[("a.mlir", &sum("@f", 5))]);
    let (tool, slow) = (desk.script("tool", tool), desk.script("slow", "exec sleep 600"));
    let check = |tool: String| desk.run(&format!("check a.mlir --json --time 3s --tool-timeout 10m -- {tool}"));
    assert_eq!(check(format!("{tool} --first")).with_code(3).json()["verdict"], "out-of-time");
    assert_eq!(check(format!("{slow} --first")).with_code(3).json()["verdict"], "out-of-time");
    let finding = check(format!("{tool} --first --second")).with_code(1);
    assert_eq!(fields(&finding, &["verdict", "first_bad_pass"]), json!([["wrong-result", null]]));
}

#[test]
fn flags_that_the_tool_refuses_are_reported_once_for_a_file() {
    if common::is_installed("mlir-opt-22") {
        let lines = "// RUN: mlir-opt %s --affine-loop-tile=no-such-option=1\n// RUN: mlir-opt %s --lower-affine\n";
        let desk =
            desk(&[("a.mlir", &format!("{lines}{}", ["@f", "@g", "@h"].map(|it| sum(it, 5)).join("// -----\n")))]);
        let ended = at_any_jobs(&desk, "a.mlir --run-lines -- mlir-opt-22", 2);
        assert!(ended.err.ends_with("3 results: 3 agrees; 1 error\n"), "{}", ended.err);
    }
}
