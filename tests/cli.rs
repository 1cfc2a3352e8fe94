//! The command line's contract: output, exit codes and stored files.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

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

struct Ended {
    code: i32,
    out: String,
    err: String,
}

impl Ended {
    #[track_caller]
    fn with_code(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self
    }

    fn json(&self) -> Value {
        serde_json::from_str(self.out.lines().last().expect("a line of output")).unwrap()
    }
}

/// A folder to run in.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn with_input(&self, arguments: &str, input: &str) -> Ended {
        let mut command = Command::new(env!("CARGO_BIN_EXE_loopcheck"));
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A command that fails on its arguments reads nothing.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ended { code: output.status.code().unwrap(), out, err }
    }

    fn run(&self, arguments: &str) -> Ended {
        self.with_input(arguments, "")
    }

    fn findings(&self, campaign: &str) -> BTreeMap<String, String> {
        let read = |entry: std::io::Result<fs::DirEntry>| {
            let entry = entry.unwrap();
            (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap())
        };
        fs::read_dir(self.path(campaign).join("findings")).unwrap().map(read).collect()
    }
}

fn is_installed(tool: &str) -> bool {
    let found = Command::new(tool).arg("--version").output().is_ok();
    if !found {
        assert!(std::env::var_os("LOOPCHECK_NO_SKIP").is_none(), "{tool} is not installed");
        // Past the test harness, which hides what a passing test prints.
        let _ = writeln!(std::io::stderr(), "skipped: {tool} is not installed");
    }
    found
}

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
fn the_built_in_passes_survive_a_campaign() {
    let summary = Desk::new().run("fuzz --seed 1 --cases 2000 --backend interp,parallel --json").with_code(0).json();
    let number = |value: &Value| value.as_f64().unwrap();
    assert_eq!([&summary["cases"], &summary["failures"], &summary["findings"]], [2000, 0, 0]);
    assert_eq!(summary["backend_runs"]["interp"], 2000);
    assert!(number(&summary["backend_runs"]["parallel"]) > 100.0 && number(&summary["changed"]) > 1400.0, "{summary}");
    assert!(number(&summary["mean_ops"]) >= 25.0 && number(&summary["mean_ops_executed"]) >= 500.0, "{summary}");
}

#[test]
fn forced_tiling_is_caught_alike_at_any_number_of_jobs() {
    let desk = Desk::new();
    let fuzz = |jobs| {
        desk.run(&format!("fuzz --seed 3 --cases 600 --jobs {jobs} --out {jobs} --json --passes '{FORCED_TILING}'"))
    };
    assert_eq!(fuzz(1).with_code(1).out, fuzz(3).with_code(1).out);
    let findings = desk.findings("1");
    assert_eq!(findings, desk.findings("3"));
    assert_eq!(findings.len(), 3);
    let programs = desk.run(&format!("generate --seed 3 --cases 600 --passes '{FORCED_TILING}'")).with_code(0).out;
    for text in findings.values() {
        assert!(
            text.starts_with(&format!(
                "// RUN: loopcheck opt %s --passes '{FORCED_TILING}'\n// VERDICT: wrong-result\n"
            ))
        );
        assert!(programs.contains(text.lines().find(|line| line.contains("func.func @case_")).unwrap()));
        let target = desk.with_input(&format!("opt - --passes '{FORCED_TILING}'"), text).with_code(0).out;
        assert_ne!(desk.with_input("run -", text).with_code(0).out, desk.with_input("run -", &target).with_code(0).out);
    }
}

#[test]
fn a_campaign_never_overwrites_another() {
    let desk = Desk::new();
    for folder in ["loopcheck-out/1", "loopcheck-out/2"] {
        desk.run("fuzz --cases 40 --backend interp").with_code(0);
        assert!(desk.path(folder).join("campaign.json").exists());
    }
    let before = fs::read(desk.path("loopcheck-out/1/campaign.json")).unwrap();
    assert!(desk.run("fuzz --cases 9 --out loopcheck-out/1").with_code(2).err.contains("earlier campaign"));
    assert_eq!(fs::read(desk.path("loopcheck-out/1/campaign.json")).unwrap(), before);
}

#[test]
fn a_campaign_that_changes_nothing_is_no_pass() {
    assert!(Desk::new().run("fuzz --cases 20 --passes ''").with_code(3).err.contains("nothing was tested"));
}

#[test]
fn passes_lists_options() {
    let listing = Desk::new().run("passes").with_code(0).out;
    assert!(listing.contains("affine-loop-tile\n") && listing.contains("tile-size=N") && listing.contains("force"));
}

#[test]
fn upstream_tiling_is_caught() {
    for tool in ["mlir-opt-22", "mlir-opt-19"].into_iter().filter(|tool| is_installed(tool)) {
        let desk = Desk::new();
        desk.run(&format!("fuzz --cases 9 --out out -- {tool} --no-such-pass")).with_code(2);
        desk.run(&format!("fuzz --seed 1 --cases 250 --out out -- {tool} --affine-loop-tile=tile-size=2")).with_code(1);
        let header = format!("// RUN: {tool} %s --affine-loop-tile=tile-size=2\n// VERDICT: wrong-result\n");
        assert!(desk.findings("out").values().any(|text| text.starts_with(&header)));
    }
}

#[test]
fn upstream_reads_generated_programs_and_hands_them_back_as_they_were() {
    for tool in ["mlir-opt-22", "mlir-opt-19"].into_iter().filter(|tool| is_installed(tool)) {
        let summary =
            Desk::new().run(&format!("fuzz --seed 2 --cases 250 --json -- {tool} --symbol-dce")).with_code(3).json();
        assert_eq!(summary["verdicts"], serde_json::json!({ "unchanged": 250 }));
    }
}

#[test]
fn crashes_among_sound_cases_are_each_blamed_on_their_own_case() {
    if is_installed("mlir-opt-22") {
        let desk = Desk::new();
        let pass =
            "'--pass-pipeline=builtin.module(func.func(affine-loop-unroll{unroll-factor=4 unroll-up-to-factor}))'";
        let summary = desk.run(&format!("fuzz --seed 1 --cases 150 --json -- mlir-opt-22 {pass}")).with_code(1).json();
        let crashes = summary["groups"].as_array().unwrap().iter().filter(|group| group["verdict"] == "crash");
        assert_eq!(crashes.map(|group| &group["unconfirmed"]).collect::<Vec<_>>(), [&Value::Null], "{summary}");
        assert_eq!(summary["cases"], 150);
    }
}
