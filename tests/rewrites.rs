//! Naming the pattern or the folder at fault, grouping by it, and confirming findings natively. The faults are those
//! of MLIR 22.

pub mod common;

use std::fs;

use common::{Desk, is_installed};
use loopcheck_api::campaign::Header;
use serde_json::{Value, json};

/// `AddIAddConstant` keeps `nsw` on a sum of constants that wraps. The product only gives the other patterns work.
const TWO_SUMS: &str = "func.func @sums(%y: i8) -> (i8, i8) {
  %c3 = arith.constant 3 : i8
  %c100 = arith.constant 100 : i8
  %lowest = arith.constant -128 : i8
  %low = arith.andi %y, %c3 : i8
  %x = arith.ori %low, %lowest : i8
  %thrice = arith.muli %y, %c3 : i8
  %product = arith.muli %thrice, %c3 : i8
  %once = arith.addi %x, %c100 overflow<nsw> : i8
  %twice = arith.addi %once, %c100 overflow<nsw> : i8
  return %product, %twice : i8, i8
}";

/// The folder of `tosa.cast` makes `false` of 6.0. The other folds are right.
const CAST: &str = "func.func @cast() -> (tensor<1xi1>, tensor<1xf32>) {
  %three = \"tosa.const\"() <{values = dense<3.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %six = tosa.add %three, %three : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
  %truth = tosa.cast %six : (tensor<1xf32>) -> tensor<1xi1>
  %nine = tosa.add %six, %three : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
  return %truth, %nine : tensor<1xi1>, tensor<1xf32>
}";

/// `arith-expand` is a dialect conversion, and does not order the two zeros.
const ZEROS: &str = "func.func @main() -> (i32, i32) {
  %zeros:2 = func.call @zeros() : () -> (f32, f32)
  %least = arith.minimumf %zeros#0, %zeros#1 : f32
  %bits = arith.bitcast %least : f32 to i32
  %c7 = arith.constant 7 : i32
  %rounded = arith.ceildivui %bits, %c7 : i32
  return %bits, %rounded : i32, i32
}
func.func @zeros() -> (f32, f32) {
  %negative = arith.constant -0.0 : f32
  %positive = arith.constant 0.0 : f32
  return %negative, %positive : f32, f32
}";

fn checked(program: &str, tool: &str) -> Value {
    Desk::new().with_input(&format!("check - --json -- {tool}"), program).with_code(1).json()
}

fn blamed(result: &Value) -> Value {
    json!([result["first_bad_rewrite"]["kind"], result["first_bad_rewrite"]["op"]])
}

#[test]
fn a_pattern_is_named_with_the_programs_around_its_one_rewrite() {
    if is_installed("mlir-opt-22") {
        for flags in ["--canonicalize", "--cse --inline"] {
            let result = checked(TWO_SUMS, &format!("mlir-opt-22 {flags}"));
            assert_eq!(result["first_bad_pattern"], "(anonymous namespace)::AddIAddConstant");
            let sums = |side: &str| result["first_bad_rewrite"][side].as_str().unwrap().matches("arith.addi").count();
            assert_eq!([sums("before"), sums("after")], [2, 1]);
        }
    }
}

#[test]
fn a_folder_is_named_whichever_pass_runs_it() {
    if is_installed("mlir-opt-22") {
        for flags in ["--canonicalize", "--sccp"] {
            let result = checked(CAST, &format!("mlir-opt-22 {flags}"));
            assert_eq!((blamed(&result), &result["first_bad_pattern"]), (json!(["folder", "tosa.cast"]), &Value::Null));
        }
    }
}

#[test]
fn the_pattern_of_a_conversion_is_named() {
    if is_installed("mlir-opt-22") {
        let result = checked(ZEROS, "mlir-opt-22 --arith-expand");
        assert_eq!(blamed(&result), json!(["pattern", "arith.minimumf"]));
        assert!(result["first_bad_pattern"].as_str().unwrap().contains("MaximumMinimumFOpConverter"));
    }
}

#[cfg(unix)]
#[test]
fn no_rewrite_is_named_if_the_tool_cannot_tell_or_none_is_at_fault() {
    if is_installed("mlir-opt-22") {
        let desk = Desk::new();
        let refusing = "case \"$*\" in *--log-actions*) echo 'Unknown command line argument' >&2; exit 1;; esac";
        for body in [format!("{refusing}; exec mlir-opt-22 \"$@\""), "mlir-opt-22 \"$@\" | sed s/muli/subi/".into()] {
            let tool = desk.script("some-opt", &body);
            let program = if body.contains("sed") { &TWO_SUMS.replace(" overflow<nsw>", "") } else { TWO_SUMS };
            let result = desk.with_input(&format!("check - --json -- {tool} --canonicalize"), program).with_code(1);
            assert_eq!(result.json()["first_bad_rewrite"], Value::Null, "{body}");
        }
    }
}

#[cfg(unix)]
#[test]
fn the_native_command_of_a_finding_prints_what_the_finding_says() {
    if is_installed("mlir-opt-22") {
        let desk = Desk::new();
        let finding = desk.with_input("reduce - -- mlir-opt-22 --arith-expand", ZEROS).with_code(0).out;
        let field = |name: &str| finding.lines().find_map(|it| it.strip_prefix(&format!("// {name}: "))).unwrap();
        assert_eq!(field("NATIVE"), "confirms", "{finding}");
        assert_ne!(field("NATIVE-SOURCE"), field("NATIVE-TARGET"));
        fs::write(desk.path("finding.mlir"), &finding).unwrap();
        for (first, name) in [("cat %s", "NATIVE-SOURCE"), (field("RUN"), "NATIVE-TARGET")] {
            let line = format!("{} | {}", first.replace("%s", "finding.mlir"), field("NATIVE-COMMAND"));
            let output = std::process::Command::new("sh").args(["-c", &line]).current_dir(desk.path("")).output();
            let printed = String::from_utf8(output.unwrap().stdout).unwrap();
            assert!(printed.split_whitespace().eq(field(name).split_whitespace()), "{printed}\n{finding}");
        }

        // The lowering would fold the source in the same wrong way.
        let folded = desk.with_input("reduce - -- mlir-opt-22 --canonicalize", CAST).with_code(0).out;
        assert!(folded.contains("// NATIVE: confirms-unfolded\n") && folded.contains("// BEFORE: "), "{folded}");
    }
}

#[test]
fn a_known_pattern_covers_other_passes_and_can_be_turned_off() {
    if is_installed("mlir-opt-22") {
        let desk = Desk::new();
        fs::write(desk.path("sums.mlir"), TWO_SUMS).unwrap();
        desk.run("reduce sums.mlir -o known.mlir -- mlir-opt-22 --canonicalize").with_code(0);
        let known = fs::read_to_string(desk.path("known.mlir")).unwrap();
        assert_eq!(Header::parse(&known).rewriter.unwrap().op(), "arith.addi");
        let statuses = |more: &str| {
            let summary =
                desk.run(&format!("fuzz --seed 1 --cases 60 --corpus sums.mlir --json --known known.mlir {more}"));
            let groups = summary.json()["groups"].as_array().unwrap().clone();
            let is_sum = |it: &&Value| it["rewrite"]["pattern"] == "(anonymous namespace)::AddIAddConstant";
            Vec::from_iter(groups.iter().filter(is_sum).map(|it| it["status"].clone()))
        };
        assert_eq!(statuses("-- mlir-opt-22 --inline"), ["known"]);
        assert_eq!(statuses("-- mlir-opt-22 --canonicalize"), ["known"]);
        assert_eq!(statuses("--disable-known-patterns -- mlir-opt-22 --canonicalize"), [""; 0]);
    }
}

#[test]
fn a_crash_has_its_stack_and_an_alias_in_an_affine_pass_is_disputed() {
    if is_installed("mlir-opt-22") {
        let reduced = |flag: &str, program: &str| {
            Desk::new().with_input(&format!("reduce - -- mlir-opt-22 '{flag}'"), program).with_code(0).out
        };
        let empty = "func.func @empty(%x: i32, %A: memref<4xi32>) {
          affine.for %i = 3 to 3 { affine.store %x, %A[%i] : memref<4xi32> }
          return
        }";
        let crash = reduced("--affine-loop-unroll=unroll-factor=2 unroll-up-to-factor", empty);
        assert!(crash.contains("// STACK: mlir::affine::loopUnrollByFactor\n"), "{crash}");
        let shift = "func.func @shift(%A: memref<4xi32>) {
          %B = memref.cast %A : memref<4xi32> to memref<?xi32>
          affine.for %i = 0 to 3 {
            %x = affine.load %B[%i] : memref<?xi32>
            affine.store %x, %A[%i + 1] : memref<4xi32>
          }
          return
        }";
        let race = reduced("--affine-parallelize", shift);
        assert!(race.contains("// READING: alias-in-affine\n") && !crash.contains("READING"), "{race}");
    }
}

#[test]
fn a_reduction_that_reads_its_own_output_is_disputed() {
    if is_installed("mlir-opt-22") {
        let finding = std::fs::read_to_string("corpus/upstream/promote-input-that-is-the-output.mlir").unwrap();
        let program = Vec::from_iter(finding.lines().filter(|line| !line.starts_with("//"))).join("\n");
        let command = "reduce - -- mlir-opt-22 --transform-interpreter";
        let reduced = Desk::new().with_input(command, &program).with_code(0).out;
        assert!(reduced.contains("// READING: output-as-input\n"), "{reduced}");
    }
}
