//! Programs that share a module or a run of the tool get the results that each would get alone, in fewer runs.

#![cfg(unix)]

pub mod common;

use std::fs;

use common::{Desk, is_installed};
use loopcheck_api::driver::{Children, Part, Tool, ToolFailure, ToolLimits};
use loopcheck_api::ir::program::extract_function;
use loopcheck_api::ir::{PrintOptions, print};

const SCRIPTS: &str = "--transform-interpreter --test-transform-dialect-erase-schedule";

/// mlir-opt-22, which notes the flags of each run in the file `runs`, and then runs `command` on `$input`.
fn logging_tool(desk: &Desk, command: &str) -> String {
    let log = format!("echo \"$*\" | tr -s ' ' >> '{}'", desk.path("runs").display());
    desk.script("my-opt", &format!("{log}; input=$(cat); {command}; printf '%s\\n' \"$input\" | mlir-opt-22 \"$@\""));
    desk.path("my-opt").to_str().unwrap().into()
}

fn runs_with(desk: &Desk, flag: &str) -> usize {
    fs::read_to_string(desk.path("runs")).unwrap().lines().filter(|line| line.contains(flag)).count()
}

fn start(program: &str) -> Tool {
    let flags: Vec<_> = SCRIPTS.split(' ').map(Into::into).collect();
    Tool::start(program, &flags, ToolLimits::default(), Children::default()).unwrap()
}

/// A function with a dead op, and a script that applies the transform op `step` to it.
fn part(number: usize, step: &str) -> Part {
    let handle = format!("ops{{[\"func.func\"]}} attributes {{sym_name = \"f_{number}\"}} in %root");
    Part {
        ops: format!("func.func @f_{number}(%x: i32) {{\n  %dead = arith.addi %x, %x : i32\n  return\n}}\n"),
        steps: format!(
            "%f{number} = transform.structured.match {handle} : (!transform.any_op) -> !transform.any_op\n{}\n",
            step.replace("%f", &format!("%f{number}"))
        ),
    }
}

#[test]
fn each_script_in_a_shared_module_has_its_own_result() {
    if is_installed("mlir-opt-22") {
        let desk = Desk::new();
        let is_rejected = |number| [17, 90].contains(&number);
        let step = |number| match number {
            _ if is_rejected(number) => "transform.match.operation_name %f [\"scf.for\"] : !transform.any_op",
            _ if number % 3 == 0 => "transform.apply_dce to %f : !transform.any_op",
            _ => "",
        };
        let (parts, mut results) = (Vec::from_iter((0..100).map(|at| part(at, step(at)))), Vec::new());
        let crashes = start(&logging_tool(&desk, ":")).transform_parts(&parts, &|| true, &mut |range, result| {
            let target = |all, at| print(&extract_function(all, &format!("f_{at}")), &PrintOptions::default());
            results.extend(range.map(|at| result.map(|all| target(all, at).contains("addi")).map_err(Clone::clone)));
        });
        let rejected = Err(ToolFailure::Rejected(Some("wrong operation name".into())));
        let expected = (0..100).map(|at| if is_rejected(at) { rejected.clone() } else { Ok(at % 3 != 0) });
        assert_eq!(results, Vec::from_iter(expected));
        assert!(crashes.unwrap().is_empty());
        assert_eq!(runs_with(&desk, "interpreter"), 3);
    }
}

#[test]
fn a_crash_of_a_shared_module_goes_to_its_program_or_is_given_back() {
    if is_installed("mlir-opt-22") {
        let parts = Vec::from_iter((0..6).map(|at| part(at, "")));
        let crashing = |pattern: &str| {
            let (desk, mut crashed) = (Desk::new(), Vec::new());
            let tool = start(&logging_tool(&desk, &format!("case $input in {pattern}) kill -ABRT $$;; esac")));
            let unrepeated = tool.transform_parts(&parts, &|| true, &mut |range, result| {
                crashed.extend(range.filter(|_| matches!(result, Err(ToolFailure::Crashed(_)))));
            });
            (crashed, unrepeated.unwrap().iter().any(|it| it.programs == (0..6) && !it.text.contains("// -----")))
        };
        assert_eq!(crashing("*@f_4*"), (vec![4], false));
        assert_eq!(crashing("*@f_2*@f_4*"), (vec![], true));
    }
}

#[test]
fn invalid_ir_is_reduced_without_a_second_run_for_each_round() {
    if is_installed("mlir-opt-22") {
        let desk = Desk::new();
        let tool = logging_tool(&desk, ":");
        let fuzz = "fuzz --seed 1 --cases 12 --jobs 1 --backend interp --json --profile";
        let summary = desk.run(&format!("{fuzz} transform.structured.transpose_conv2d -- {tool} {SCRIPTS}")).json();
        let groups = summary["groups"].as_array().unwrap();
        let invalid: Vec<_> = groups.iter().filter(|group| group["verdict"] == "invalid-ir").collect();
        let is_reduced = |group: &&serde_json::Value| group["status"] == "new" && group["ops"].as_u64() <= Some(5);
        assert!(!invalid.is_empty() && invalid.iter().all(is_reduced), "{summary}");
        // One run tells the invalid cases from the rejected ones, and one confirms each finding. The search for the
        // bad rewrite takes one more, and those with a limit on patterns.
        let runs = fs::read_to_string(desk.path("runs")).unwrap();
        let second_runs = runs.lines().filter(|it| it.contains("verify-each=false") && !it.contains("debug-counter"));
        assert!(second_runs.count() <= 1 + 2 * invalid.len(), "{runs}");
    }
}

#[test]
fn scripts_that_share_modules_give_the_same_findings_at_any_number_of_jobs() {
    if is_installed("mlir-opt-22") {
        let desk = Desk::new();
        let findings = |jobs: usize| {
            let fuzz = format!("fuzz --seed 1 --cases 300 --jobs {jobs} --out out{jobs} --backend interp");
            desk.run(&format!("{fuzz} --profile transform.loop.peel -- mlir-opt-22 {SCRIPTS}")).with_code(1);
            desk.findings(&format!("out{jobs}"))
        };
        assert_eq!(findings(1), findings(2));
    }
}
