//! The tool driver, against shell scripts that each fail in one way. None needs MLIR.

#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;
use std::sync::Mutex;
use std::time::Duration;
use std::{fs, process, thread};

use loopcheck_api::driver::{Children, Tool, ToolError, ToolFailure, ToolLimits};
use loopcheck_api::ir::{Module, parse};
use loopcheck_api::oracle::{Cause, CheckError, CrashSite, Oracle, Outcome, SourceFile, Subject, Verdict};
use loopcheck_report::Describe;
use tempfile::TempDir;

const PROGRAM: &str = "func.func private @f(%x: i32) -> i32 {\n  %y = arith.addi %x, %x : i32\n  return %y : i32\n}\n";

/// A script cannot be started while a child that another thread forked still has it open for writing.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

fn start(program: &str, time: Duration) -> Result<Tool, ToolError> {
    Tool::start(program, &["--pass".into()], ToolLimits { time, ..ToolLimits::default() }, Children::default())
}

/// A tool that runs `with_pass` when it is given `--pass`, and `without` otherwise. Both run in its folder.
fn with_tool<T>(with_pass: &str, without: &str, timeout: Duration, work: impl FnOnce(Tool, &TempDir) -> T) -> T {
    let _alone = ONE_AT_A_TIME.lock();
    let folder = tempfile::Builder::new().prefix("a tool's folder; ").tempdir().unwrap();
    let path = folder.path().join("opt");
    let cases = format!("--version) echo 'LLVM version 22.1.0';;\n*--pass*) {with_pass};;\n*) {without};;");
    fs::write(&path, format!("#!/bin/sh\ncd \"$(dirname \"$0\")\"\ncase \"$*\" in\n{cases}\nesac\n")).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    work(start(path.to_str().unwrap(), timeout).unwrap(), &folder)
}

fn check_with(tool: Tool) -> Result<Outcome, CheckError> {
    let source = SourceFile { module: &parse(PROGRAM).unwrap(), text: PROGRAM };
    Ok(Oracle::default().check(source, &Subject::Tool(tool), None)?.remove(0).judgement.outcome)
}

fn check(with_pass: &str, without: &str) -> Result<Outcome, CheckError> {
    with_tool(with_pass, without, Duration::from_secs(60), |tool, _| check_with(tool))
}

#[test]
fn each_fault_of_a_tool_has_its_verdict() {
    let declines = "echo '<stdin>:2:3: error: no thanks' >&2; exit 1";
    let fails_to_verify = format!("case \"$*\" in *verify-each=false*) cat;; *) {declines};; esac");
    for (with_pass, without, verdict, says) in [
        ("cat", "cat", Verdict::Unchanged, ""),
        ("sed s/addi/muli/", "cat", Verdict::WrongResult, "result 0 is 14 in the source and 49 in the target"),
        ("sed '/private/,/^}/s/addi/muli/'", "cat", Verdict::Unchanged, ""),
        ("kill -SEGV $$", "cat", Verdict::Crash, "signal 11"),
        ("echo 'LLVM ERROR: out of luck' >&2; exit 1", "cat", Verdict::Crash, "out of luck"),
        ("x=$(cat); case $x in *private*) kill -SEGV $$;; esac; echo \"$x\"", "cat", Verdict::Crash, "signal 11"),
        ("exec yes", "cat", Verdict::Timeout, "without end"),
        (declines, "cat", Verdict::Rejected, "no thanks"),
        (&fails_to_verify, "cat", Verdict::InvalidIr, "no thanks"),
        ("cat", declines, Verdict::InvalidIr, "cannot read its own output"),
        ("true", "cat", Verdict::InvalidIr, "printed nothing"),
        ("echo 'syntax of (another release'", "cat", Verdict::Unsupported, "loopcheck cannot read"),
    ] {
        let outcome = check(with_pass, without).unwrap();
        assert!(outcome.verdict() == verdict && outcome.describe().contains(says), "{with_pass}: {outcome:?}");
    }
}

#[test]
fn a_crash_is_named_after_its_top_frame_unless_that_is_in_the_printer() {
    for (frames, cause) in [
        (["mlir::IntegerAttr::getValue()", "mlir::PassManager::run()"], "signal 11 in mlir::IntegerAttr::getValue"),
        (["mlir::Type::getContext()", "mlir::Operation::print(int)"], "signal 11 in mlir::Operation::print"),
    ] {
        let dump = frames.map(|frame| format!("echo '1 libMLIR.so 0x01 {frame} + 8'; ")).concat();
        let outcome = check(&format!("{{ echo 'Stack dump:'; {dump} }} >&2; kill -SEGV $$"), "cat").unwrap();
        assert_eq!(outcome.cause().key(), cause);
    }
}

#[test]
fn the_cause_of_a_crash_tells_whether_the_tool_left_a_message() {
    let has_message = |script| matches!(check(script, "cat").unwrap().cause(), Cause::Crash(_, CrashSite::Message(_)));
    assert!(has_message("echo 'LLVM ERROR out of luck' >&2; kill -ABRT $$"));
    assert!(!has_message("kill -SEGV $$"));
}

#[test]
fn a_dying_tool_is_not_waited_for_where_only_targets_count() {
    let script = "echo 'Stack dump without symbol names' >&2; exec sleep 600";
    with_tool(script, "cat", Duration::from_secs(60), |tool, _| {
        assert!(matches!(tool.without_diagnosis().transform(PROGRAM).unwrap(), Err(ToolFailure::Crashed(_))));
    });
}

#[test]
fn a_missing_tool_and_an_unknown_flag_are_errors() {
    let unknown = check("echo \"opt: Unknown command line argument '--pass'.\" >&2; exit 1", "cat");
    assert!(matches!(unknown, Err(CheckError::Tool(ToolError::Flags { .. }))), "{unknown:?}");
    let _alone = ONE_AT_A_TIME.lock();
    assert!(matches!(start("no-such-opt", Duration::from_secs(60)), Err(ToolError::Start { .. })));
}

#[test]
fn the_children_of_a_tool_end_with_it() {
    ends_with_its_child("sleep 600 & echo $! > child; wait", Verdict::Timeout);
    ends_with_its_child("sleep 600 < /dev/null > /dev/null 2>&1 & echo $! > child; cat", Verdict::Unchanged);
}

fn ends_with_its_child(script: &str, verdict: Verdict) {
    with_tool(script, "cat", Duration::from_secs(2), |tool, folder| {
        assert_eq!(check_with(tool).unwrap().verdict(), verdict);
        let child = fs::read_to_string(folder.path().join("child")).unwrap();
        let is_gone = || {
            thread::sleep(Duration::from_millis(20));
            let state = match fs::read_to_string(format!("/proc/{}/stat", child.trim())) {
                Ok(stat) => stat.split(' ').nth(2).unwrap().to_owned(),
                Err(_) if cfg!(target_os = "linux") => String::new(),
                Err(_) => {
                    let listed = process::Command::new("ps").args(["-o", "state=", "-p", child.trim()]).output();
                    String::from_utf8(listed.unwrap().stdout).unwrap()
                }
            };
            state.trim().is_empty() || state.starts_with('Z')
        };
        assert!((0..250).any(|_| is_gone()));
    });
}

#[test]
fn bisection_blames_the_right_programs_in_few_runs() {
    let script = "echo >> runs; input=$(cat); case $input in *crashing*) kill -ABRT $$;; esac; echo \"$input\"";
    let name = |number| format!("{}_{number}", if number == 333 { "crashing" } else { "f" });
    let programs: Vec<_> = (0..800).map(|number| format!("func.func @{}() {{\n  return\n}}\n", name(number))).collect();
    with_tool(script, "cat", Duration::from_secs(60), |tool, folder| {
        let (mut next, mut crashed) = (0, Vec::new());
        let mut deliver = |range: std::ops::Range<usize>, result: Result<&Module, &ToolFailure>| {
            assert_eq!(range.start, std::mem::replace(&mut next, range.end));
            match result {
                Ok(module) => assert!(range.into_iter().all(|number| module.function(&name(number)).is_some())),
                Err(failure) => crashed.push((range, Outcome::from(failure.clone()).cause().key())),
            }
        };
        assert!(tool.transform_all(&programs, &|| true, &mut deliver).unwrap().is_empty());
        assert_eq!((next, crashed), (800, vec![(333..334, "signal 6".into())]));
        assert!(fs::read_to_string(folder.path().join("runs")).unwrap().len() < 50);
    });
}

#[test]
fn a_crash_that_needs_two_programs_is_given_back_with_the_smallest_batch() {
    let script = "input=$(cat); case $input in *@f_110*@f_120*) kill -ABRT $$;; esac; echo \"$input\"";
    let programs: Vec<_> = (0..200).map(|number| format!("func.func @f_{number}() {{\n  return\n}}\n")).collect();
    with_tool(script, "cat", Duration::from_secs(60), |tool, _| {
        let crashes = tool.transform_all(&programs, &|| true, &mut |_, result| assert!(result.is_ok())).unwrap();
        assert!(!crashes.is_empty());
        assert!(crashes.iter().all(|it| it.programs == (100..125) && it.text.contains("@f_120")), "{crashes:?}");
    });
}
