//! Comparing builds of a tool: `replay --build`, `replay --bisect` and `check --baseline`.

#![cfg(unix)]

pub mod common;

use std::fs;
use std::process::Command;

use common::{Desk, is_installed};
use serde_json::{Value, json};

const SUM: &str = "func.func @sum(%a: i32, %b: i32) -> i32 {
  %c = arith.addi %a, %b : i32
  return %c : i32
}
";

const PRODUCT: &str = "func.func @product(%a: i32, %b: i32) -> i32 {
  %c = arith.muli %a, %b : i32
  return %c : i32
}
";

/// MLIR 19 calls this op `to_memref`.
const NEW_SYNTAX: &str = "func.func @first(%t: tensor<4xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %m = bufferization.to_buffer %t : tensor<4xi32> to memref<4xi32>
  %x = memref.load %m[%c0] : memref<4xi32>
  %y = arith.addi %x, %x : i32
  return %y : i32
}
";

/// A desk with a finding for each of two faults, and with builds that have some of them. Each build has `--pass`.
fn builds() -> Desk {
    let desk = Desk::new();
    let help = "*--help*) printf 'Passes:\\n      --other - x\\n';;";
    for (name, pass) in [
        ("good", "cat"),
        ("bad-sum", "sed s/addi/subi/"),
        ("bad-both", "sed 's/addi/subi/;s/muli/xori/'"),
        ("crashing", "kill -SEGV $$"),
        ("declining", "echo 'error: not today' >&2; exit 1"),
        ("without-pass", "echo \"Unknown command line argument '--pass'\" >&2; exit 1"),
    ] {
        let help = if name == "without-pass" { help } else { "*--help*) ;;" };
        desk.script(name, &format!("case \"$*\" in {help} *--pass*) {pass};; *) cat;; esac"));
    }
    desk.script("illiterate", "grep -q func.func && { echo 'error: unknown op' >&2; exit 1; }; echo 'module {}'");
    desk.script("broken", "kill -SEGV $$");
    fs::create_dir(desk.path("bugs")).unwrap();
    write(&desk, "bugs/sum.mlir", &finding("wrong-result", SUM));
    write(&desk, "bugs/product.mlir", &finding("wrong-result", PRODUCT));
    write(&desk, "both.mlir", &format!("// RUN: my-opt %s --pass\n{SUM}{PRODUCT}"));
    desk
}

fn write(desk: &Desk, name: &str, text: &str) {
    fs::write(desk.path(name), text).unwrap();
}

fn finding(verdict: &str, program: &str) -> String {
    format!("// RUN: absent-opt %s --pass\n// VERDICT: {verdict}\n{program}")
}

/// The fields at `pointers` of each line of JSON.
fn fields(output: &str, pointers: &[&str]) -> Value {
    let line = |line| {
        let object: Value = serde_json::from_str(line).unwrap();
        Value::from_iter(pointers.iter().map(|it| object.pointer(it).cloned().unwrap_or_default()))
    };
    output.lines().map(line).collect()
}

#[test]
fn a_bisection_step_marks_a_commit_only_for_the_stored_fault() {
    let desk = builds();
    for (build, code) in [("good", 0), ("bad-sum", 1)] {
        desk.run(&format!("replay --bisect bugs/sum.mlir -- ./{build}")).with_code(code);
    }
    for build in ["crashing", "declining", "without-pass", "illiterate", "broken", "absent"] {
        desk.run(&format!("replay --bisect bugs/sum.mlir -- ./{build}")).with_code(125);
    }
    desk.run("replay --bisect bugs/sum.mlir").with_code(125);
    desk.run("replay --bisect bugs -- ./bad-sum").with_code(1);

    write(&desk, "crash.mlir", &finding("crash", SUM));
    desk.run("replay --bisect crash.mlir -- ./crashing").with_code(1);
    assert!(desk.run("replay --bisect crash.mlir -- ./broken").with_code(125).out.contains("even on an empty module"));
}

#[test]
fn bad_usage_or_input_ends_a_bisection() {
    let desk = builds();
    fs::create_dir(desk.path("empty")).unwrap();
    write(&desk, "invalid.mlir", &finding("wrong-result", "func.func @"));
    write(&desk, "built-in.mlir", &format!("// RUN: loopcheck opt %s --passes lower-affine\n// VERDICT: crash\n{SUM}"));
    for arguments in ["", "--unknown bugs", "bugs --build ./good", "bugs --tool-timeout soon", "--help"] {
        desk.run(&format!("replay --bisect {arguments}")).with_code(128);
    }
    for path in ["absent.mlir", "both.mlir", "invalid.mlir", "built-in.mlir", "empty"] {
        let error = desk.run(&format!("replay --bisect {path} -- ./good")).with_code(128).err;
        assert!(error.contains(path), "{error}");
    }
    desk.run("replay absent.mlir -- ./good").with_code(2);
    desk.run("replay --unknown bugs").with_code(2);
    desk.run("replay bugs -- ./without-pass").with_code(2);
}

#[test]
fn git_finds_the_commit_that_brought_a_fault() {
    if !is_installed("git") {
        return;
    }
    let desk = builds();
    let script = "git init -q . && git config user.name test && git config user.email test@example.com
        for build in good good without-pass good bad-sum bad-sum crashing bad-both; do
          n=$((n + 1)); cp $build my-opt; git add my-opt; git commit -q --allow-empty -m \"commit $n\"
        done
        git bisect start HEAD HEAD~7 && git bisect run \"$0\" replay --bisect bugs/sum.mlir -- ./my-opt
        git log -1 --format=%s refs/bisect/bad";
    let mut shell = Command::new("sh");
    shell.args(["-ec", script, env!("CARGO_BIN_EXE_loopcheck")]).current_dir(desk.path(""));
    // Under a hook of git, these name the project's own repository.
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("GIT_")) {
        shell.env_remove(name);
    }
    let output = shell.env("GIT_CONFIG_GLOBAL", "/dev/null").output().unwrap();
    assert!(output.stdout.ends_with(b"commit 5\n"), "{output:?}");
}

#[test]
fn the_table_says_which_build_has_which_fault() {
    let desk = builds();
    let builds = "--build ./bad-sum --build ./crashing --build ./without-pass --build ./illiterate";
    assert_eq!(
        desk.run(&format!("replay bugs {builds}")).with_code(1).out,
        "finding            ./bad-sum    ./crashing               ./without-pass  ./illiterate
bugs/product.mlir  fixed        fails otherwise (crash)  lacks the pass  cannot read the file
bugs/sum.mlir      still fails  fails otherwise (crash)  lacks the pass  cannot read the file

./bad-sum: 2 findings: 1 failing, 1 fixed, 0 inconclusive
./crashing: 2 findings: 2 failing, 0 fixed, 0 inconclusive
./without-pass: 2 findings: 0 failing, 0 fixed, 2 inconclusive
./illiterate: 2 findings: 0 failing, 0 fixed, 2 inconclusive
"
    );
    let lines = desk.run(&format!("replay bugs/sum.mlir --json {builds}")).with_code(1).out;
    assert_eq!(
        fields(&lines, &["/build", "/status", "/verdict", "/obstacle"]),
        json!([
            ["./bad-sum", "still-fails", "wrong-result", null],
            ["./crashing", "fails-otherwise", "crash", null],
            ["./without-pass", "inconclusive", null, "lacks-pass"],
            ["./illiterate", "inconclusive", "rejected", "cannot-read"],
        ])
    );
    desk.run("replay bugs --build ./good").with_code(0);
    desk.run("replay bugs --build ./good --build ./without-pass").with_code(3);
    desk.run("replay bugs --build ./good --build ./absent").with_code(2);
    desk.run("replay bugs --build ./good -- ./good").with_code(2);
}

#[test]
fn only_a_failure_that_the_baseline_lacks_fails_the_check() {
    let desk = builds();
    let shown = desk.run("check both.mlir --baseline ./bad-sum --junit out.xml -- ./bad-both --pass").with_code(1).out;
    assert!(shown.starts_with("wrong-result both.mlir:2 @sum (also in the baseline)\n"), "{shown}");
    assert!(shown.contains("the baseline: does not fail (unchanged)"), "{shown}");
    assert!(shown.ends_with("2 results: 1 wrong-result, 1 failure also in the baseline\n"), "{shown}");
    let report = fs::read_to_string(desk.path("out.xml")).unwrap();
    assert!(report.contains("<skipped message=\"wrong-result, also in the baseline\""), "{report}");
    assert_eq!(report.matches("<failure").count(), 1, "{report}");

    let lines = desk.run("check both.mlir --run-lines --json --baseline ./bad-both -- ./bad-sum").with_code(0).out;
    assert_eq!(
        fields(&lines, &["/function", "/verdict", "/baseline/status"]),
        json!([["sum", "wrong-result", "fails-alike"], ["product", "unchanged", null]])
    );
    desk.run("check both.mlir --baseline ./crashing -- ./crashing --pass").with_code(0);
    desk.run("check both.mlir --baseline ./bad-both -- ./good --pass").with_code(0);
}

#[test]
fn a_failure_counts_unless_the_baseline_is_seen_to_have_it() {
    let desk = builds();
    for (baseline, tested, expected) in [
        ("crashing", "bad-sum", json!(["fails-otherwise", "crash", null])),
        ("declining", "bad-sum", json!(["inconclusive", "rejected", null])),
        ("without-pass", "bad-sum", json!(["inconclusive", null, "lacks-pass"])),
        ("illiterate", "bad-sum", json!(["inconclusive", null, "cannot-read"])),
        ("broken", "crashing", json!(["inconclusive", null, "broken"])),
    ] {
        let check = format!("check both.mlir --entry sum --json --allow-inconclusive --baseline ./{baseline}");
        let line = desk.run(&format!("{check} -- ./{tested} --pass")).with_code(1).out;
        assert_eq!(fields(&line, &["/baseline/status", "/baseline/verdict", "/baseline/obstacle"])[0], expected);
    }
    desk.run("check both.mlir --baseline ./absent -- ./good --pass").with_code(2);
    desk.run("check both.mlir --baseline ./good --passes lower-affine").with_code(2);
}

#[test]
fn an_older_release_gets_the_program_in_its_own_syntax() {
    if !is_installed("mlir-opt-19") || !is_installed("mlir-opt-22") {
        return;
    }
    let desk = Desk::new();
    for release in [19, 22] {
        let fault = "case \"$*\" in *--cse*) sed s/addi/subi/;; *) cat;; esac";
        desk.script(&format!("bad-{release}"), &format!("mlir-opt-{release} \"$@\" | {fault}"));
    }
    let header = |flag| format!("// RUN: mlir-opt-22 %s {flag}\n// VERDICT: wrong-result\n");
    write(&desk, "renamed.mlir", &(header("--cse") + NEW_SYNTAX));
    write(&desk, "new-pass.mlir", &(header("--affine-simplify-min-max") + SUM));
    let new_op = SUM.replace(
        "return",
        "%all = vector.broadcast %c : i32 to vector<1xi32>\n%d = vector.to_elements %all : vector<1xi32>\nreturn",
    );
    write(&desk, "new-op.mlir", &(header("--cse") + &new_op));

    let replay = "replay renamed.mlir new-pass.mlir new-op.mlir --json --build ./bad-19 --build mlir-opt-19";
    assert_eq!(
        fields(&desk.run(replay).with_code(1).out, &["/status", "/obstacle"]),
        json!([
            ["still-fails", null],
            ["fixed", null],
            ["inconclusive", "lacks-pass"],
            ["inconclusive", "lacks-pass"],
            ["inconclusive", "cannot-read"],
            ["inconclusive", "cannot-read"],
        ])
    );
    desk.run("check renamed.mlir --baseline ./bad-19 -- ./bad-22 --cse").with_code(0);
    desk.run("check renamed.mlir --baseline mlir-opt-19 -- ./bad-22 --cse").with_code(1);
}
