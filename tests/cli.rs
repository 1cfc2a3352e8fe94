//! The command line's contract: output, exit codes and stored files.

pub mod common;

use std::fs;

use common::Desk;

const FORCED_TILING: &str = "affine-loop-tile{tile-size=2 force}";

/// Its dependence has the distance (1, -1), which tiling reverses.
const STENCIL: &str = "func.func @stencil(%cells: memref<?x6xi32>) {
  affine.for %i = 1 to 6 {
    affine.for %j = 0 to 5 {
      %above = affine.load %cells[%i - 1, %j + 1] : memref<?x6xi32>
      affine.store %above, %cells[%i, %j] : memref<?x6xi32>
    }
  }
  return
}
";

const SUM: &str = "func.func @main() -> i32 {
  %zero = arith.constant 0 : index
  %sum = affine.for %i = 0 to 5 iter_args(%partial = %zero) -> index {
    %next = arith.addi %partial, %i : index
    affine.yield %next : index
  }
  vector.print %sum : index
  %seven = arith.constant 7 : i32
  return %seven : i32
}
";

#[test]
fn run_prints_output_then_results() {
    assert_eq!(Desk::new().with_input("run -", SUM).with_code(0).out, "10\n7\n");
}

#[test]
fn run_tells_faults_from_limits_and_from_bad_input() {
    let desk = Desk::new();
    let undefined = desk.with_input("run -", &SUM.replace("addi %partial, %i", "divui %i, %partial")).with_code(1);
    assert!(undefined.err.contains("division by zero") && undefined.err.contains("<stdin>:4:"), "{}", undefined.err);
    assert!(desk.with_input("run - --fuel 5", SUM).with_code(3).err.contains("out of fuel"));
    assert!(desk.with_input("run -", &SUM.replace("%zero)", "%nought)")).with_code(2).err.contains("<stdin>:3:"));
    assert!(desk.with_input("run - --entry stencil", STENCIL).with_code(2).err.contains("takes arguments"));
    assert!(desk.run("run missing.mlir").with_code(2).err.contains("missing.mlir"));
}

#[test]
fn opt_transforms_and_keeps_the_old_file_on_an_error() {
    let desk = Desk::new();
    desk.with_input("opt - --passes 'affine-loop-unroll{unroll-factor=5}' --generic -o out.mlir", SUM).with_code(0);
    desk.with_input("opt - -o out.mlir", "not MLIR").with_code(2);
    assert_eq!(fs::read_to_string(desk.path("out.mlir")).unwrap().matches("\"arith.addi\"").count(), 5);
    assert_eq!(desk.run("run out.mlir").with_code(0).out, "10\n7\n");
    assert!(desk.with_input("opt - --passes affine-loop-tile", STENCIL).with_code(0).err.contains("remark"));
}

#[test]
fn check_reports_the_first_element_that_differs() {
    let desk = Desk::new();
    let refused =
        desk.with_input("check - --json --passes 'affine-loop-tile{tile-size=2}'", STENCIL).with_code(0).json();
    assert_eq!((&refused["verdict"], &refused["changed"]), (&"unchanged".into(), &false.into()));
    let forced = desk.with_input(&format!("check - --json --passes '{FORCED_TILING}'"), STENCIL).with_code(1).json();
    assert_eq!([&forced["file"], &forced["function"], &forced["verdict"]], ["-", "stencil", "wrong-result"]);
    assert!(forced["detail"].as_str().unwrap().starts_with("element [2, 1] of argument 0 is"), "{forced}");
}

#[test]
fn the_gravest_exit_code_wins() {
    let desk = Desk::new();
    for (name, text) in [("good", SUM), ("wrong", STENCIL), ("empty", ""), ("invalid", "func.func")] {
        fs::write(desk.path(name), text).unwrap();
    }
    for (files, code) in [("good", 0), ("empty good", 3), ("empty wrong good", 1), ("invalid wrong", 2)] {
        let ended = desk.run(&format!("check {files} --passes '{FORCED_TILING}'")).with_code(code);
        assert_eq!(ended.out.contains("wrong-result"), files.contains("wrong"));
    }
    fs::write(desk.path("other"), SUM.replace("0 to 5", "0 to 4")).unwrap();
    assert!(desk.run("check good --against other").with_code(1).out.contains("10 in the source and 6 in the target"));
}

#[test]
fn bad_usage_exits_2_and_names_the_word() {
    let desk = Desk::new();
    for arguments in [
        "check - --passes no-such-pass",
        "check - -- no-such-opt",
        "check - --entry no-such-function --passes affine-parallelize",
        "fuzz --backend no-such-backend",
        "fuzz --time no-such-time",
    ] {
        assert!(desk.with_input(arguments, SUM).with_code(2).err.contains("no-such"), "{arguments}");
    }
    assert!(!desk.path("loopcheck-out").exists());
}

#[test]
fn passes_lists_options() {
    let listing = Desk::new().run("passes").with_code(0).out;
    assert!(listing.contains("affine-loop-tile\n") && listing.contains("tile-size=N") && listing.contains("force"));
}
