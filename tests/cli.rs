//! The command line's contract: output, exit codes and stored files.

pub mod common;

use std::fs;
use std::process::Command;

use common::Desk;

const LOOPCHECK: &str = env!("CARGO_BIN_EXE_loopcheck");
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
    assert!(
        desk.with_input("opt - --passes affine-loop-tile", STENCIL)
            .with_code(0)
            .err
            .contains("affine-loop-tile refused: it may break a dependence")
    );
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

#[test]
fn each_help_has_an_example() {
    let (desk, mut pending, mut seen) = (Desk::new(), vec![String::new()], 0);
    while let Some(command) = pending.pop() {
        let help = desk.run(&format!("{command} --help")).with_code(0).out;
        assert!(help.split_once("\nExample").is_some_and(|(_, examples)| examples.contains("loopcheck ")), "{help}");
        let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        let names = listed.map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help");
        pending.extend(names.map(|name| format!("{command} {name}")));
        seen += 1;
    }
    assert!(seen > 12);
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    for arguments in ["generate --cases 300", "passes", "completions bash", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ended = Command::new(LOOPCHECK).args(arguments.split(' ')).stdout(writer).output().unwrap();
        assert_eq!((ended.status.code(), &*String::from_utf8_lossy(&ended.stderr)), (Some(0), ""), "{arguments}");
    }
}

#[test]
fn no_color_outranks_a_wish_for_colour() {
    let has_colour = |no_color: &str| {
        let mut command = Command::new(LOOPCHECK);
        command.args(["run", "no-such-file"]).env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color);
        command.output().unwrap().stderr.contains(&0x1b)
    };
    assert_eq!([has_colour(""), has_colour("1")], [true, false]);
}
