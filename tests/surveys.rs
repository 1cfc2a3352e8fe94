//! What a campaign gives an external tool: the survey's rows, scripts, wrappers, and what it learns of the tool.

#![cfg(unix)]

pub mod common;

use common::{Desk, is_installed};
use serde_json::Value;

const SCRIPTS: &str = "--transform-interpreter --test-transform-dialect-erase-schedule";
const QUICK: &str = "fuzz --seed 1 --no-reduce --backend interp --jobs 1 --json";

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

fn blamed(summary: &Value, verdict: &str) -> Vec<String> {
    let groups = summary["groups"].as_array().unwrap().iter().filter(|group| group["verdict"] == verdict);
    groups.map(|group| group["pass"].as_str().unwrap().into()).collect()
}

/// mlir-opt-22, after `command` has run on `$input` if the flags have `word` in them.
fn tool_with(desk: &Desk, word: &str, command: &str) -> String {
    let others = format!("case \"$*\" in *{word}*) ;; *) exec mlir-opt-22 \"$@\";; esac");
    desk.script("my-opt", &format!("{others}; input=$(cat); {command}; printf '%s\\n' \"$input\" | mlir-opt-22 \"$@\""))
}

/// mlir-opt-22 with only these passes in its help.
fn tool_listing(desk: &Desk, passes: &[&str]) -> String {
    let help: String = passes.iter().map(|pass| format!("echo '      --{pass}'; ")).collect();
    desk.script("my-opt", &format!("case \"$1\" in --help) {help};; *) exec mlir-opt-22 \"$@\";; esac"))
}

#[test]
fn each_release_reads_a_script_for_every_transform_op_that_it_has() {
    for (tool, has_promote_tensor) in [("mlir-opt-22", true), ("mlir-opt-19", false)] {
        if is_installed(tool) {
            let desk = Desk::new();
            let module = desk.run(&format!("generate --seed 1 --cases 1500 -- {tool} {SCRIPTS}")).with_code(0).out;
            std::fs::write(desk.path("all.mlir"), &module).unwrap();
            let read = std::process::Command::new(tool).arg(desk.path("all.mlir")).output().unwrap();
            assert!(read.status.success(), "{tool}: {:.2000}", String::from_utf8_lossy(&read.stderr));
            assert_eq!(module.contains("promote_tensor"), has_promote_tensor);
            for entry in loopcheck_api::campaign::catalogue::transform_ops().filter(|_| has_promote_tensor) {
                assert!(module.split_whitespace().any(|word| word == entry.name), "no script has {}", entry.name);
            }
        }
    }
}

#[test]
fn a_profile_stands_for_the_transform_ops_that_list_it() {
    if is_installed("mlir-opt-22") {
        let tried = |profile: &str| {
            let summary = Desk::new().run(&format!("{QUICK} --cases 12 --profile {profile} -- mlir-opt-22 {SCRIPTS}"));
            keys(&summary.json()["passes"]).join(" ")
        };
        assert_eq!(tried("transform.loop.unroll"), "transform.loop.unroll");
        assert_eq!(tried("scf-unrolling"), "transform.loop.promote_if_one_iteration transform.loop.unroll");
    }
}

#[test]
fn a_crash_in_an_op_that_helps_is_put_down_to_that_op() {
    if is_installed("mlir-opt-22") {
        for crashing in ["match", "pack", "pack_transpose"] {
            let (desk, op) = (Desk::new(), format!("transform.structured.{crashing}"));
            let (profile, word) = match crashing {
                "match" => ("transform.structured.generalize", "attributes {target}".to_owned()),
                _ => ("transform.structured.pack_transpose", format!("{op} ")),
            };
            let tool = tool_with(&desk, "interpreter", &format!("case $input in *'{word}'*) kill -SEGV $$;; esac"));
            let summary = desk.run(&format!("{QUICK} --cases 2 --profile {profile} -- {tool} {SCRIPTS}")).json();
            assert_eq!(blamed(&summary, "crash"), [op], "{summary}");
        }
    }
}

#[test]
fn what_makes_the_input_of_an_op_is_no_change_of_that_op() {
    if is_installed("mlir-opt-22") {
        let (desk, op) = (Desk::new(), "transform.structured.pack_transpose");
        let changed = |tool: &str| {
            let summary = desk.run(&format!("{QUICK} --cases 8 --profile {op} -- {tool} {SCRIPTS}")).json();
            [&summary["changed"], &summary["passes"][op]["changed"]].map(|count| count.as_u64().unwrap() > 0)
        };
        assert_eq!(changed("mlir-opt-22"), [true, true]);
        let idle = tool_with(&desk, "interpreter", &format!("input=$(echo \"$input\" | grep -v '= {op} ')"));
        assert_eq!(changed(&idle), [true, false]);
    }
}

#[test]
fn a_pass_that_changes_signatures_is_judged_through_a_wrapper() {
    if is_installed("mlir-opt-22") {
        for pass in ["arith-emulate-wide-int", "normalize-memrefs"] {
            let summary = Desk::new().run(&format!("{QUICK} --cases 60 -- mlir-opt-22 --{pass}")).json();
            assert!(summary["verdicts"]["agrees"].as_u64() > Some(35), "{summary}");
        }
    }
}

#[test]
fn a_survey_names_the_rows_that_it_did_not_reach() {
    if is_installed("mlir-opt-22") {
        let desk = Desk::new();
        let tool = tool_listing(&desk, &["cse", "sccp", "convert-scf-to-cf"]);
        let said = desk.run(&format!("fuzz --seed 1 --cases 10 --out out -- {tool}")).out;
        assert!(said.contains("2 not reached: cse, sccp"), "{said}");
        assert_eq!(desk.run("merge out --out merged --json").json()["not_reached"], serde_json::json!(["cse", "sccp"]));
    }
}

#[test]
fn a_timed_survey_tries_every_row_before_it_reduces() {
    if is_installed("mlir-opt-22") {
        let desk = Desk::new();
        // The first row miscompiles. A candidate of the reducer has a name of its own, and ends the campaign.
        let wrapper = "case \"$*\" in
            --help) printf '      --%s\\n' lower-affine cse sccp; exit;;
            *lower-affine*) input=$(cat); echo first >> log
              if ! grep -q reducing log && echo \"$input\" | grep -q 'func @case_[0-9]*_0('
              then echo reducing >> log; kill -INT $PPID; fi
              echo \"$input\" | mlir-opt-22 \"$@\" | sed s/arith.addi/arith.subi/;;
            *--sccp*) echo last >> log; exec mlir-opt-22 \"$@\";;
            *) exec mlir-opt-22 \"$@\";; esac";
        let tool = desk.script("my-opt", wrapper);
        let ended = desk.run(&format!("fuzz --seed 1 --time 2m --jobs 1 --backend interp --json -- {tool}"));
        let log = std::fs::read_to_string(desk.path("log")).unwrap();
        assert!(log.find("last").unwrap() < log.find("reducing").unwrap(), "{log}");
        assert!(
            ended.json()["findings"].as_u64() > Some(0) && ended.err.contains("no time to reduce"),
            "{}",
            ended.err
        );
    }
}

#[test]
fn the_ops_that_an_unknown_pass_rewrites_are_learned_and_shown() {
    if is_installed("mlir-opt-22") {
        let desk = Desk::new();
        let wrapper =
            "case $1 in --secret) shift; set -- --convert-math-to-funcs \"$@\";; esac; exec mlir-opt-22 \"$@\"";
        let tool = desk.script("my-opt", wrapper);
        let said = desk.run(&format!("fuzz --seed 1 --cases 100 --no-reduce --out out -- {tool} --secret")).out;
        assert!(said.contains("ops changed: math.") && said.contains("ops never touched: "), "{said}");
        let summary = desk.run("merge out --out merged --json").json();
        let kinds = &summary["op_kinds"]["secret"];
        assert!(kinds["changed"]["math.ipowi"]["changed"].as_u64() > Some(20), "{kinds}");
        assert!(kinds["untouched"].as_array().unwrap().iter().any(|op| op == "arith.addi"), "{kinds}");
        assert!(std::fs::read_to_string(desk.path("out/report.html")).unwrap().contains("math.ipowi"));
    }
}

#[test]
fn loops_that_hardly_ever_repeat_are_warned_of() {
    if is_installed("mlir-opt-22") {
        let desk = Desk::new();
        let tool = desk.script(
            "my-opt",
            "exec mlir-opt-22 $(echo \"$*\" | sed 's/--tile[^ ]*/--affine-loop-tile=tile-size=100/')",
        );
        let warns = |flag: &str| {
            let ended = desk.run(&format!("{QUICK} --cases 128 --profile affine-bands -- {tool} {flag}"));
            ended.err.contains("had a second iteration in only")
        };
        assert_eq!([warns("--tile"), warns("--tile=size=100")], [true, false]);
    }
}

#[test]
fn a_tool_gets_no_op_of_a_dialect_that_it_lacks() {
    if is_installed("mlir-opt-22") {
        let desk = Desk::new();
        // The tool is asked about ops by their names in hexadecimal, and 6D617468 is `math`.
        let tool = desk.script("my-opt", r#"sed 's/\\6D\\61\\74\\68/none/' | mlir-opt-22 "$@""#);
        let has_math = |tool: &str| {
            desk.run(&format!("generate --cases 50 --profile math -- {tool} --cse")).with_code(0).out.contains(" math.")
        };
        assert_eq!([has_math("mlir-opt-22"), has_math(&tool)], [true, false]);
    }
}

#[test]
fn a_frequent_fault_does_not_hide_a_rare_one_of_the_same_pass() {
    if is_installed("mlir-opt-22") {
        let desk = Desk::new();
        let faults = "input=$(echo \"$input\" | sed 's/arith.xori/arith.ori/; s/arith.minui/arith.minsi/')";
        let tool = tool_with(&desk, "strip-debuginfo", faults);
        let fuzz =
            format!("fuzz --seed 1 --cases 150 --profile arith --backend interp --json -- {tool} --strip-debuginfo");
        let summary = desk.run(&fuzz).with_code(1).json();
        let groups = summary["groups"].as_array().unwrap();
        let needs_only = |op: &str, other: &str| {
            groups.iter().map(|group| group["needs"].to_string()).any(|it| it.contains(op) && !it.contains(other))
        };
        assert!(needs_only("xori", "minui") && needs_only("minui", "xori"), "{summary}");
        let count = |field: &str| groups.iter().map(|group| group[field].as_u64().unwrap()).sum::<u64>();
        assert!(count("cases") == summary["failures"] && 2 * count("samples") < count("cases"), "{summary}");
    }
}
