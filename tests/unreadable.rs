//! An op that cannot be parsed or verified costs only the function that it stands in.

#![cfg(unix)]

pub mod common;

use common::Desk;

const SOURCE: &str = r#"
func.func @broken(%x: i32) -> i32 {
  %y = arith.muli %x, %x {note = "}"} : i32
  return %y : i32
}
func.func @caller(%x: i32) -> i32 {
  %y = func.call @broken(%x) : (i32) -> i32
  return %y : i32
}
func.func @other(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  return %y : i32
}
"#;

/// Edits of the source that the parser refuses, and one that the verifier does, each with the reason.
const EDITS: [(&str, &str, &str); 3] = [
    ("arith.muli", "future.muli", "the custom syntax of `future.muli` is not known"),
    ("arith.muli %x", "arith.muli %z", "`%z` is not defined"),
    ("arith.muli", "arith.mulf", "needs floats"),
];

/// The verdict of each function in the output of `check --json`.
fn verdicts(output: &str) -> Vec<String> {
    let results = output.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    results.filter(|it| it["function"].is_string()).map(|it| it["verdict"].as_str().unwrap().into()).collect()
}

#[test]
fn the_other_functions_in_the_output_of_a_tool_are_judged() {
    for (old, new, reason) in EDITS {
        let desk = Desk::new();
        let edit = format!("sed -e 's/{old}/{new}/' -e s/addi/subi/");
        let tool = desk.script("opt", &format!("case \"$*\" in *--pass*) {edit};; *--version*) ;; *) cat;; esac"));
        let ended = desk.with_input(&format!("check --json - -- {tool} --pass"), SOURCE).with_code(1);
        assert_eq!(verdicts(&ended.out), ["unsupported", "unsupported", "wrong-result"]);
        assert!(ended.out.contains(reason), "{}", ended.out);
    }
}

#[test]
fn output_that_the_tool_cannot_read_either_is_still_its_fault() {
    let desk = Desk::new();
    let reread = "text=$(cat); case $text in *mulf*) echo 'error: no' >&2; exit 1;; esac; echo \"$text\"";
    let body = format!("case \"$*\" in *--pass*) sed s/muli/mulf/;; *--version*) ;; *) {reread};; esac");
    let ended = desk.with_input(&format!("check --json - -- {} --pass", desk.script("opt", &body)), SOURCE);
    assert_eq!(verdicts(&ended.with_code(1).out), ["invalid-ir"; 3]);
}

#[test]
fn a_function_that_is_unreadable_on_both_sides_does_not_agree() {
    for (old, new, reason) in EDITS {
        let desk = Desk::new();
        std::fs::write(desk.path("source.mlir"), SOURCE.replace(old, new)).unwrap();
        std::fs::write(desk.path("target.mlir"), SOURCE.replace(old, new).replace("addi %x, %x", "addi %x, %x {a}"))
            .unwrap();
        let ended = desk.run("check --json source.mlir --against target.mlir").with_code(2);
        assert_eq!(verdicts(&ended.out), ["unsupported", "unsupported", "agrees"]);
        assert!(ended.out.contains(reason), "{}", ended.out);
    }
}
