//! Compilers other than upstream's, and the recipes for their builds.

#![cfg(unix)]

pub mod common;

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use common::{Desk, is_installed};

const SUM: &str = "func.func @f(%x: i32) -> i32 {\n  %c = arith.constant 0 : i32\n  %y = arith.addi %x, %c : i32\n  \
                   func.return %y : i32\n}\n";

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn each_stored_fault_still_shows() {
    let files: Vec<_> = fs::read_dir(root().join("corpus/downstream")).unwrap().map(|it| it.unwrap().path()).collect();
    assert!(!files.is_empty());
    for file in files {
        let text = fs::read_to_string(&file).unwrap();
        let field = |name| text.lines().find_map(|line| line.strip_prefix(name)?.split(' ').next()).unwrap();
        if is_installed(field("// RUN: ")) {
            let ended =
                Desk::new().run(&format!("check '{}' --run-lines --json -- {}", file.display(), field("// RUN: ")));
            assert_eq!(ended.with_code(1).json()["verdict"], field("// VERDICT: "), "{}", file.display());
        }
    }
}

#[test]
fn xdsl_is_asked_in_its_own_words() {
    if !is_installed("xdsl-opt") {
        return;
    }
    let check = |flags: &str, text: &str| Desk::new().with_input(&format!("check - --json -- xdsl-opt {flags}"), text);
    assert_eq!(check("-p cse,canonicalize", SUM).with_code(0).json()["verdict"], "agrees");
    assert!(check("-p no-such-pass", SUM).with_code(2).err.contains("ValueError: Unrecognized passes"));
    assert!(check("--canonicalize", SUM).with_code(2).err.contains("unrecognized arguments: --canonicalize"));
    let rejected =
        check("-p cse", "func.func @f(%x: index) -> index {\n  %y = index.add %x, %x\n  func.return %y : index\n}\n");
    let row = rejected.with_code(3).json();
    assert_eq!(row["verdict"], "rejected");
    assert!(row["detail"].as_str().unwrap().contains("ParseError"), "{row}");
}

#[test]
fn a_flag_of_ours_that_a_tool_refuses_is_no_finding() {
    let desk = Desk::new();
    let refuses = "case \"$*\" in *threading*) echo 'opt: no option --mlir-disable-threading' >&2; exit 64;; esac; cat";
    let with_help = |listed: &str| {
        let answers =
            format!("--version) echo 'LLVM version 22.1'; exit;; --help) printf '  --help\\n  {listed}\\n'; exit;;");
        let tool = desk.script("opt", &format!("case \"$*\" in {answers} esac; {refuses}"));
        desk.with_input(&format!("check - --json -- {tool} --pass"), SUM)
    };
    assert_eq!(with_help("--mlir-print-op-generic").with_code(0).json()["verdict"], "unchanged");
    assert!(with_help("--mlir-disable-threading").with_code(2).err.contains("opt: no option --mlir-disable-threading"));
}

#[test]
fn a_finding_of_a_tool_without_vectors_is_confirmed_and_replayed() {
    if !is_installed("heir-opt") {
        return;
    }
    let desk = Desk::new();
    let swaps = "func.func @f(%x: i32, %y: i32) -> i32 {
        %r:2 = affine.for %i = 0 to 3 iter_args(%a = %x, %b = %y) -> (i32, i32) {
          %sum = arith.addi %a, %b : i32
          affine.yield %sum, %a : i32, i32
        }
        return %r#1 : i32
      }";
    fs::write(desk.path("f.mlir"), swaps).unwrap();
    let planted = desk.script(
        "planted-opt",
        "case \"$*\" in *--cse*) heir-opt \"$@\" | sed s/arith.addi/arith.subi/;; *) heir-opt \"$@\";; esac",
    );
    desk.run(&format!("reduce f.mlir -o small.mlir -- {planted} --cse")).with_code(0);
    let finding = fs::read_to_string(desk.path("small.mlir")).unwrap();
    assert!(finding.contains("call @printI64") && !finding.contains("vector."), "{finding}");
    desk.run(&format!("replay small.mlir -- {planted}")).with_code(1);
    desk.run("replay small.mlir -- heir-opt").with_code(0);
}

/// Runs `script` in a copy of the recipes, first as they are, and then with a test that a pass miscompiles.
fn passes_and_then_fails(script: &str) {
    let desk = Desk::new();
    assert!(
        Command::new("cp")
            .arg("-R")
            .arg(root().join("docs/examples/ci"))
            .arg(desk.path("ci"))
            .status()
            .unwrap()
            .success()
    );
    let binaries = Path::new(env!("CARGO_BIN_EXE_loopcheck")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let run =
        || Command::new("sh").args(["-ec", script]).current_dir(desk.path("ci")).env("PATH", &path).output().unwrap();
    let said = |it: &Output| String::from_utf8_lossy(&[&it.stdout[..], &it.stderr].concat()).into_owned();
    fs::write(desk.path("ci/test/no-function.mlir"), "// RUN: mlir-opt-22 %s --cse\nmodule {}\n").unwrap();
    let clean = run();
    assert!(clean.status.success(), "{}", said(&clean));
    let wrong = fs::read_to_string(root().join("docs/examples/lit/unroll.mlir")).unwrap();
    let function = wrong.split("// -----").nth(1).unwrap();
    let text = format!("// RUN: mlir-opt-22 %s --affine-loop-unroll=unroll-factor=2\n{function}");
    fs::write(desk.path("ci/test/unroll.mlir"), text).unwrap();
    let failed = run();
    assert!(!failed.status.success() && said(&failed).contains("wrong-result"), "{}", said(&failed));
}

#[test]
fn the_recipe_for_lit_works() {
    if is_installed("lit") && is_installed("mlir-opt-22") {
        passes_and_then_fails("lit -v .");
    }
}

#[test]
fn the_recipe_for_cmake_works() {
    if is_installed("cmake") && is_installed("mlir-opt-22") {
        passes_and_then_fails(
            "cmake -B build; ctest --test-dir build --output-on-failure; cmake --build build -t check-loopcheck",
        );
    }
}
