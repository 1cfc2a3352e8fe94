//! Reducing, explaining, reporting and replaying single failures.

pub mod common;

use std::fs;

use common::{Desk, is_installed};

const FORCED_TILING: &str = "affine-loop-tile{tile-size=4 force}";

/// Only the second nest matters: its dependence has the distance (1, -1), which tiling reverses.
const NOISY: &str = "func.func private @twice(%x: i32) -> i32 {
  %sum = arith.addi %x, %x : i32
  return %sum : i32
}
func.func @noisy(%cells: memref<?x12xi32>, %other: memref<12xi32>, %n: index) -> i32 {
  %zero = arith.constant 0 : i32
  %total = affine.for %i = 0 to min affine_map<()[n] -> (n, 12)>()[%n] iter_args(%partial = %zero) -> i32 {
    %cell = affine.load %other[%i] : memref<12xi32>
    %next = arith.addi %partial, %cell : i32
    affine.yield %next : i32
  }
  affine.for %i = 1 to 11 {
    affine.for %j = 0 to 11 {
      %above = affine.load %cells[%i - 1, %j + 1] : memref<?x12xi32>
      %doubled = func.call @twice(%above) : (i32) -> i32
      %mixed = arith.xori %doubled, %total : i32
      affine.store %mixed, %cells[%i, %j] : memref<?x12xi32>
    }
  }
  return %total : i32
}
";

fn field<'t>(finding: &'t str, name: &str) -> Vec<&'t str> {
    finding.lines().filter_map(|line| line.strip_prefix("// ")?.strip_prefix(name)?.strip_prefix(": ")).collect()
}

/// The ops before the code that feeds them, by name.
fn ops(finding: &str) -> Vec<&str> {
    let lines = finding.lines().filter(|line| !line.starts_with("//")).take_while(|line| !line.contains("@input_"));
    lines
        .filter_map(|line| line.split_whitespace().find(|word| word.contains('.') && !word.starts_with("func.")))
        .collect()
}

#[test]
fn a_pipeline_and_its_program_shrink_to_the_guilty_pass_and_one_nest() {
    let desk = Desk::new();
    let reduce = format!("reduce - --passes 'affine-loop-unroll{{unroll-factor=1}},{FORCED_TILING},lower-affine'");
    let finding = desk.with_input(&reduce, NOISY).with_code(0).out;
    assert_eq!(field(&finding, "RUN"), ["loopcheck opt %s --passes 'affine-loop-tile{tile-size=2 force}'"]);
    assert_eq!(ops(&finding), ["affine.for", "affine.for", "affine.load", "affine.store"], "{finding}");
    assert_eq!([field(&finding, "EFFECT"), field(&finding, "NEEDS")], [["reversed-dependence"], ["{force}"]]);
    assert!(field(&finding, "WHY")[1].ends_with("the target runs them the other way round"), "{finding}");
    assert_eq!(desk.with_input(&reduce, NOISY).out, finding);

    // Its own @main does not stay in a finding that is reduced again.
    let again = desk.with_input("reduce - --passes 'affine-loop-tile{tile-size=2 force}'", &finding).with_code(0).out;
    assert_eq!(ops(&again), ops(&finding));
}

#[test]
fn a_program_that_does_not_fail_is_not_reduced() {
    let desk = Desk::new();
    let ended = desk.with_input("reduce - -o out.mlir --passes affine-loop-tile", NOISY).with_code(3);
    assert!(ended.err.contains("nothing to reduce") && !desk.path("out.mlir").exists(), "{}", ended.err);
    desk.with_input("reduce -", NOISY).with_code(2);
}

#[cfg(unix)]
#[test]
fn a_script_decides_and_the_program_stays_defined() {
    let desk = Desk::new();
    let reduce = |script: &str| desk.with_input(&format!("reduce - --test {}", desk.script("test.sh", script)), NOISY);
    assert_eq!(ops(&reduce("grep -q arith.xori \"$1\"").with_code(0).out), ["arith.constant", "arith.xori"]);
    assert!(reduce("true").with_code(2).err.contains("even for an empty module"));
    assert!(reduce("false").with_code(3).err.contains("must exit with 0"));

    let divides = "func.func @main() -> i32 {
      %seven = arith.constant 7 : i32
      %three = arith.constant 3 : i32
      %four = arith.subi %seven, %three : i32
      %one = arith.divsi %seven, %four : i32
      return %one : i32
    }";
    let script = desk.script("test.sh", "grep -q arith.divsi \"$1\"");
    let reduced = desk.with_input(&format!("reduce - --test {script}"), divides).with_code(0).out;
    assert_eq!(ops(&reduced), ["arith.constant", "arith.divsi"]);
    assert_eq!(desk.with_input("run -", &reduced).with_code(0).out, "1\n");
}

#[cfg(unix)]
#[test]
fn the_best_result_so_far_outlives_a_kill() {
    let desk = Desk::new();
    // The script kills the reducer as soon as the output has lost the first loop.
    let script =
        "if [ -f out.mlir ] && ! grep -q iter_args out.mlir; then kill -KILL $PPID; fi; grep -q arith.xori \"$1\"";
    fs::write(desk.path("in.mlir"), NOISY).unwrap();
    let mut reducer = std::process::Command::new(env!("CARGO_BIN_EXE_loopcheck"));
    reducer.args(["reduce", "in.mlir", "-o", "out.mlir", "--test", &desk.script("test.sh", script)]);
    assert_eq!(reducer.current_dir(desk.path("")).status().unwrap().code(), None);
    let kept = desk.run("opt out.mlir").with_code(0).out;
    assert!(kept.contains("arith.xori") && !kept.contains("iter_args"), "{kept}");
}

#[cfg(unix)]
#[test]
fn each_kind_of_fault_is_explained() {
    let counting = "func.func @count(%cells: memref<4xi32>, %x: i32) {
      affine.for %i = 0 to 2 {
        %old = affine.load %cells[%i] : memref<4xi32>
        %new = arith.subi %old, %x : i32
        affine.store %new, %cells[%i] : memref<4xi32>
      }
      return
    }";
    let desk = Desk::new();
    for (fault, effect, why) in [
        ("s/to 2 /to 1 /", "lost-iteration", "the target leaves out the source's affine.store at line "),
        ("s/to 2 /to 3 /", "added-iteration", "the target adds affine.store at line "),
        ("s/arith.subi/arith.addi/", "other-value", "where the source writes"),
    ] {
        // A tool of one line, which reads neither chunks nor generic form.
        let tool = desk.script("sed-opt", &format!("case \"$*\" in *--fault*) sed '{fault}';; *) cat;; esac"));
        let finding = desk.with_input(&format!("reduce - -- {tool} --fault"), counting).with_code(0).out;
        assert_eq!(field(&finding, "EFFECT"), [effect], "{finding}");
        assert!(field(&finding, "WHY").last().unwrap().contains(why), "{finding}");
    }
}

#[test]
fn a_crash_of_upstream_is_reduced_and_replayed() {
    if is_installed("mlir-opt-22") {
        let desk = Desk::new();
        let crashing = "func.func @empty(%x: i32, %cells: memref<4xi32>) {
          affine.for %i = 3 to 3 { affine.store %x, %cells[%i] : memref<4xi32> }
          return
        }";
        let tool = "mlir-opt-22 '--affine-loop-unroll=unroll-factor=2 unroll-up-to-factor'";
        let finding = desk.with_input(&format!("reduce - -- {tool}"), &format!("{NOISY}{crashing}")).with_code(0).out;
        assert_eq!(field(&finding, "VERDICT"), ["crash"]);
        assert!(ops(&finding).len() <= 3 && finding.contains("@main"), "{finding}");
        fs::write(desk.path("crash.mlir"), finding).unwrap();
        assert_eq!(desk.run("replay crash.mlir --json").with_code(1).json()["status"], "still-fails");
        assert_eq!(desk.run("replay crash.mlir --json -- mlir-opt-22 --cse").with_code(0).json()["status"], "fixed");
    }
}

#[test]
fn replay_tells_fixed_from_failing_and_runs_nothing_else() {
    let desk = Desk::new();
    let finding = desk.with_input(&format!("reduce - --passes '{FORCED_TILING}'"), NOISY).with_code(0).out;
    fs::create_dir(desk.path("bugs")).unwrap();
    fs::write(desk.path("bugs/open.mlir"), &finding).unwrap();
    fs::write(desk.path("bugs/mended.mlir"), finding.replace(" force", "")).unwrap();
    assert!(desk.run("replay bugs").with_code(1).out.ends_with("2 findings: 1 failing, 1 fixed, 0 inconclusive\n"));
    desk.run("replay bugs/mended.mlir").with_code(0);

    let body = finding.split_once('\n').unwrap().1;
    for line in
        ["touch %s made", "mlir-opt-22 %s -o made", "mlir-opt-22 %s -o=made", "mlir-opt-22 %s --load-pass-plugin=made"]
    {
        fs::write(desk.path("strange.mlir"), format!("// RUN: {line}\n{body}")).unwrap();
        assert!(desk.run("replay strange.mlir").with_code(2).err.contains("if you trust it"), "{line}");
        assert!(!desk.path("made").exists());
    }
}

#[test]
fn hostile_text_stays_text_in_the_report() {
    const HOSTILE: &str = "</pre><script>alert(1)</script><img src=x onerror='alert(2)'>&lt;```";
    let desk = Desk::new();
    let program =
        NOISY.replace("%n: index) -> i32 {", &format!("%n: index) -> i32 attributes {{note = \"{HOSTILE}\"}} {{"));
    fs::write(desk.path("hostile.mlir"), program).unwrap();
    desk.run(&format!("fuzz --seed 1 --cases 20 --corpus hostile.mlir --out out --passes '{FORCED_TILING}'"))
        .with_code(1);
    let page = fs::read_to_string(desk.path("out/report.html")).unwrap();
    assert!(page.contains("&#60;/pre&#62;&#60;script&#62;alert(1)") && page.contains("&#38;lt;```"));
    assert!(page.matches("<script").count() == 1 && !page.contains("<img"));
    assert!(page.contains("````mlir") && page.contains("class=differs"));
}

#[test]
fn findings_and_a_corpus_are_read_within_the_limit_on_files() {
    let desk = Desk::new();
    std::fs::File::create(desk.path("huge.mlir")).unwrap().set_len((1 << 30) + 1).unwrap();
    for command in ["replay", "fuzz --cases 1 --known", "fuzz --cases 1 --corpus", "opt"] {
        let error = desk.run(&format!("{command} huge.mlir")).with_code(2).err;
        assert_eq!(error, "error: cannot read huge.mlir: it is larger than the limit of 1073741824 bytes\n");
    }
}

#[test]
fn a_finding_is_replayed_whatever_stands_before_its_header() {
    let desk = Desk::new();
    let run = "// RUN: loopcheck opt %s --passes 'affine-loop-tile{tile-size=2 force}'\n";
    let finding = format!("{run}// VERDICT: wrong-result\n{}", include_str!("../docs/examples/stencil.mlir"));
    std::fs::create_dir(desk.path("bugs")).unwrap();
    let write = |name: &str, text: &str| std::fs::write(desk.path("bugs").join(name), text).unwrap();
    write("blank.mlir", &format!("\n{finding}"));
    write("licence.mlir", &format!("//===--===//\n//\n// SPDX-License-Identifier: MIT\n\n{finding}"));
    write("other.mlir", "module {}");
    assert!(desk.run("replay bugs").with_code(1).out.contains("2 findings: 2 failing"));
    write("damaged.mlir", &finding.replace(run, ""));
    assert!(desk.run("replay bugs").with_code(2).err.contains("damaged.mlir"));
}
