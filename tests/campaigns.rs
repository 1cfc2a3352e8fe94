//! Campaigns: what they find, and that jobs, shards, kills and full disks change none of it.

pub mod common;

use std::fs;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use common::{Desk, is_installed};
use serde_json::Value;

const FORCED_TILING: &str = "--passes 'affine-loop-tile{tile-size=2 force}' --backend interp";

fn groups(summary: &Value) -> impl Iterator<Item = &Value> {
    summary["groups"].as_array().unwrap().iter()
}

fn stored(desk: &Desk, campaign: &str) -> Option<Value> {
    let text = fs::read_to_string(desk.path(campaign).join("campaign.json")).ok()?;
    Some(serde_json::from_str(&text).expect("a file is whole or not there"))
}

#[test]
fn the_built_in_passes_survive_a_campaign() {
    let summary = Desk::new().run("fuzz --seed 1 --cases 2000 --backend interp,parallel --json").with_code(0).json();
    let number = |value: &Value| value.as_f64().unwrap();
    assert_eq!([&summary["cases"], &summary["failures"], &summary["findings"]], [2000, 0, 0]);
    assert!(number(&summary["backend_runs"]["parallel"]) > 100.0 && number(&summary["changed"]) > 1400.0, "{summary}");
}

#[test]
fn jobs_and_shards_give_the_findings_of_one_plain_run() {
    let desk = Desk::new();
    let fuzz = |flags: &str| desk.run(&format!("fuzz --seed 3 --cases 600 --json {flags} {FORCED_TILING}"));
    let mut whole = fuzz("--jobs 1 --out whole").with_code(1).json();
    assert_eq!(fuzz("--jobs 3 --out jobs").with_code(1).json(), whole);
    assert_eq!(desk.findings("jobs"), desk.findings("whole"));

    (0..3).for_each(|shard| drop(fuzz(&format!("--shard {shard}/3 --out shard-{shard}")).with_code(1)));
    let part = desk.run("merge shard-2 shard-0 --out part").with_code(1);
    assert!(part.err.contains("shard 1/3 of seed 3 is missing"), "{}", part.err);
    let mut merged = desk.run("merge part shard-1 --out merged --json").with_code(1).json();
    assert_eq!(desk.findings("merged"), desk.findings("whole"));
    assert_ne!(merged["shards"].take(), whole["shards"].take());
    assert_eq!(merged, whole);
    assert!(desk.run("merge part shard-0 --out twice").with_code(2).err.contains("shard 0/3 of seed 3 too"));
    assert!(desk.run("merge whole shard-0 --out mixed").with_code(2).err.contains("splits seed 3"));
    desk.run("merge whole --out merged").with_code(2);
    assert!(desk.run("fuzz --resume part").with_code(2).err.contains("started with `loopcheck merge`"));
}

#[test]
fn a_finding_is_small_and_shows_its_failure_by_itself() {
    let desk = Desk::new();
    let summary = desk.run(&format!("fuzz --seed 3 --cases 300 --out out --json {FORCED_TILING}")).with_code(1).json();
    let largest = groups(&summary).max_by_key(|group| group["cases"].as_u64()).unwrap();
    assert_eq!([&largest["verdict"], &largest["effect"]], ["wrong-result", "reversed-dependence"]);
    assert!(largest["ops"].as_u64().unwrap() <= 5, "{largest}");
    let file = format!("out/{}", largest["file"].as_str().unwrap());
    let target = desk.run(&format!("opt {file} --passes 'affine-loop-tile{{tile-size=2 force}}'")).with_code(0).out;
    assert_ne!(desk.run(&format!("run {file}")).with_code(0).out, desk.with_input("run -", &target).with_code(0).out);
}

#[test]
fn an_unreduced_finding_is_a_program_that_generate_prints() {
    let desk = Desk::new();
    desk.run(&format!("fuzz --seed 3 --cases 100 --no-reduce --out out {FORCED_TILING}")).with_code(1);
    let programs =
        desk.run("generate --seed 3 --cases 100 --passes 'affine-loop-tile{tile-size=2 force}'").with_code(0).out;
    assert!(!desk.findings("out").is_empty());
    for text in desk.findings("out").values() {
        // A finding has readable names, which `opt` turns back into numbers.
        let text = desk.with_input("opt -", text).with_code(0).out;
        assert!(programs.contains(text.lines().find(|line| line.contains("func.func @case_")).unwrap()));
    }
}

fn start(desk: &Desk, arguments: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_loopcheck"));
    command.args(shlex::split(arguments).unwrap()).current_dir(desk.path(""));
    command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

/// Waits until the campaign in `out` has stored a count of `field` that is above `before`, and gives it.
fn wait_for_more(desk: &Desk, campaign: &mut Child, field: &str, before: u64) -> u64 {
    loop {
        assert_eq!(campaign.try_wait().unwrap(), None, "the campaign ended by itself");
        match stored(desk, "out").and_then(|summary| summary[field].as_u64()) {
            Some(now) if now > before => return now,
            _ => std::thread::sleep(Duration::from_millis(5)),
        }
    }
}

#[cfg(unix)]
#[test]
fn a_campaign_that_is_killed_again_and_again_ends_as_an_unbroken_one() {
    let desk = Desk::new();
    let endless = format!("fuzz --seed 5 --cases 100000000 --jobs 2 --out out --resume {FORCED_TILING}");
    let mut cases = 0;
    for signal in ["KILL", "INT", "KILL", "TERM"] {
        let mut campaign = start(&desk, &endless);
        wait_for_more(&desk, &mut campaign, "cases", cases);
        assert!(desk.run(&endless).with_code(2).err.contains("another campaign is writing"));
        Command::new("sh").args(["-c", &format!("kill -{signal} {}", campaign.id())]).status().unwrap();
        assert_eq!(campaign.wait().unwrap().code(), (signal != "KILL").then_some(1));
        // More may have been stored before the signal came, and the next round must not take that for its own start.
        cases = stored(&desk, "out").unwrap()["cases"].as_u64().unwrap();
    }
    // Past every batch that was handed out, so that only gaps and new cases are left.
    let state: Value = serde_json::from_slice(&fs::read(desk.path("out/state.json")).unwrap()).unwrap();
    let total = state["runs"][0]["shards"]["0"]["done"].as_array().unwrap().last().unwrap()[1].as_u64().unwrap() + 50;
    let resumed = desk.run(&format!("fuzz --resume out --cases {total} --backend interp --json")).with_code(1).json();
    let whole = desk.run(&format!("fuzz --seed 5 --cases {total} --out whole --json {FORCED_TILING}")).with_code(1);
    assert_eq!(resumed, whole.json());
    assert_eq!(desk.findings("out"), desk.findings("whole"));
    assert!(desk.run("fuzz --resume out --seed 6").with_code(2).err.contains("another seed"));
}

#[cfg(unix)]
#[test]
fn a_finding_is_stored_before_the_crashes_of_its_batch_are_looked_into() {
    if is_installed("mlir-opt-22") {
        let desk = Desk::new();
        // It miscompiles one op and crashes on another. While `gate` is there, it stalls after the first finding.
        let wrapper = "case \"$*\" in *lower-affine*) ;; *) exec mlir-opt-22 \"$@\";; esac
            while [ -e gate ] && [ -n \"$(ls out/findings)\" ]; do sleep 0.1; done
            input=$(cat); case $input in *affine.if*) kill -SEGV $$;; esac
            echo \"$input\" | mlir-opt-22 \"$@\" | sed s/arith.xori/arith.ori/";
        let tool = desk.script("my-opt", wrapper);
        let fuzz =
            |out| format!("fuzz --seed 1 --cases 40 --no-reduce --json --resume --out {out} -- {tool} --lower-affine");
        fs::write(desk.path("gate"), "").unwrap();
        let mut campaign = start(&desk, &fuzz("out"));
        wait_for_more(&desk, &mut campaign, "findings", 0);
        campaign.kill().and_then(|()| campaign.wait()).unwrap();
        fs::remove_file(desk.path("gate")).unwrap();
        assert_eq!(stored(&desk, "out").unwrap()["cases"], 0);
        assert_eq!(desk.run(&fuzz("out")).with_code(1).out, desk.run(&fuzz("whole")).with_code(1).out);
        assert_eq!(desk.findings("out"), desk.findings("whole"));
    }
}

#[cfg(unix)]
#[test]
fn the_tool_that_a_refused_resume_names_can_be_pasted() {
    let desk = Desk::new();
    let tool = desk.script("my-opt", "cat");
    desk.run(&format!("fuzz --cases 1 --profile affine --out out -- {tool} '--pass=a=1 b=2'"));
    let refusal = desk.run("fuzz --resume out").with_code(2).err;
    let (_, command) = refusal.split_once("again: ").unwrap();
    assert_eq!(desk.run(&format!("fuzz --cases 2 --profile affine --resume out --json {command}")).json()["cases"], 2);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_a_campaign_that_can_be_resumed() {
    let desk = Desk::new();
    let fuzz = |out: &str| format!("fuzz --seed 3 --cases 300 --jobs 1 --json --out {out} --resume {FORCED_TILING}");
    // A limit on the size of files fails a write as a full disk does. The empty campaign fits, and its samples do not.
    let limited = format!("trap '' XFSZ; ulimit -f 10; exec \"$0\" {}", fuzz("out"));
    let mut shell = Command::new("sh");
    let ended =
        shell.args(["-c", &limited, env!("CARGO_BIN_EXE_loopcheck")]).current_dir(desk.path("")).output().unwrap();
    assert_eq!(ended.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&ended.stderr).contains("cannot write"));
    assert!(stored(&desk, "out").is_some());
    assert_eq!(desk.run(&fuzz("out")).with_code(1).out, desk.run(&fuzz("whole")).with_code(1).out);
    assert_eq!(desk.findings("out"), desk.findings("whole"));
}

/// `tests/stored` has a folder in each format that was ever released. None of them may be written anew.
#[test]
fn a_stored_campaign_of_each_format_opens_whole() {
    for folder in Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").read_dir().unwrap() {
        let (desk, folder) = (Desk::new(), folder.unwrap().path().into_os_string().into_string().unwrap());
        let (before, quoted) = (stored(&desk, &folder).unwrap(), shlex::try_quote(&folder).unwrap());
        let after = desk.run(&format!("merge {quoted} --out out --json")).with_code(1).json();
        for field in ["cases", "failures", "findings", "verdicts", "passes"] {
            assert_eq!(after[field], before[field], "{field}");
        }
        assert_eq!(desk.findings("out"), desk.findings(&folder));
        let known = desk.run(&format!("merge {quoted} --known {quoted} --out known --json")).with_code(0).json();
        assert_eq!(known["known"], before["failures"]);
        // A campaign that tested a tool has a copy of that tool in its folder.
        let has_tool = Path::new(&folder).join("faulty-opt").exists();
        if has_tool && !cfg!(unix) {
            continue;
        }
        let tool = if has_tool { format!("-- {quoted}/faulty-opt") } else { String::new() };
        let replayed = desk.run(&format!("replay {quoted} --json {tool}")).with_code(1).out;
        assert_eq!(replayed.matches(r#""status":"still-fails""#).count(), before["findings"], "{replayed}");
    }
}

#[test]
fn a_campaign_of_the_last_release_goes_on_with_the_new_generator() {
    let (desk, folder) = (Desk::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/format-1"));
    fs::create_dir(desk.path("out")).unwrap();
    fs::copy(folder.join("state.json"), desk.path("out/state.json")).unwrap();
    let folder = folder.to_str().unwrap();
    let fuzz = |flags: &str| desk.run(&format!("fuzz --backend interp --json {flags}")).with_code(1);
    let (first, second) = (fuzz("--resume out --cases 200"), fuzz("--resume out --cases 300"));
    assert_eq!([&first, &second].map(|it| it.err.contains("an earlier version began this campaign")), [true, false]);

    let fresh =
        |cases: u64| fuzz(&format!("--seed 3 --cases {cases} --passes 'affine-loop-tile{{tile-size=2 force}}'"));
    let summaries = [second.json(), stored(&desk, folder).unwrap(), fresh(300).json(), fresh(60).json()];
    for field in ["cases", "changed", "failures"] {
        let [resumed, before, all, replaced] = summaries.each_ref().map(|summary| summary[field].as_u64().unwrap());
        assert_eq!(resumed, before + all - replaced, "{field}");
    }
    let findings = desk.findings("out");
    assert!(desk.findings(folder).iter().all(|(name, text)| findings.get(name) == Some(text)));
}

#[test]
fn a_campaign_never_overwrites_another() {
    let desk = Desk::new();
    for folder in ["loopcheck-out/1", "loopcheck-out/2"] {
        desk.run("fuzz --cases 40 --backend interp").with_code(0);
        assert!(desk.path(folder).join("campaign.json").exists());
    }
    let before = stored(&desk, "loopcheck-out/1");
    assert!(desk.run("fuzz --cases 9 --out loopcheck-out/1").with_code(2).err.contains("earlier campaign"));
    assert_eq!(stored(&desk, "loopcheck-out/1"), before);
}

#[test]
fn a_campaign_that_changes_nothing_is_no_pass() {
    assert!(Desk::new().run("fuzz --cases 20 --passes ''").with_code(3).err.contains("nothing was tested"));
}

#[test]
fn a_corpus_is_mutated_until_it_shows_a_fault_that_it_does_not_have() {
    let desk = Desk::new();
    let copy = "func.func @shift(%cells: memref<9x9xi32>) {
      affine.for %i = 2 to 6 { affine.for %j = 2 to 6 {
        %above = affine.load %cells[%i - 1, %j] : memref<9x9xi32>
        affine.store %above, %cells[%i, %j] : memref<9x9xi32>
      } }
      return
    }\n// -----\nthis is no MLIR";
    fs::write(desk.path("mine.mlir"), copy).unwrap();
    let ended = desk.run(&format!("fuzz --seed 1 --cases 400 --corpus mine.mlir --json {FORCED_TILING}")).with_code(1);
    assert_eq!(ended.json()["inconclusive"], 0);
    assert!(ended.err.contains("1 part cannot be used"), "{}", ended.err);
}

#[test]
fn a_corpus_grows_ops_that_it_does_not_have() {
    let desk = Desk::new();
    let double = "func.func @double(%x: f32) -> f32 { %sum = arith.addf %x, %x : f32  return %sum : f32 }";
    fs::write(desk.path("mine.mlir"), double).unwrap();
    let programs = desk.run("generate --seed 1 --cases 300 --corpus mine.mlir --main").with_code(0).out;
    for dialect in ["math.", "index.", "tensor.", "linalg.", "vector.broadcast"] {
        assert!(programs.contains(dialect), "{dialect}");
    }
    fs::write(desk.path("grown.mlir"), programs).unwrap();
    desk.run("run grown.mlir").with_code(0);
}

#[test]
fn upstream_reads_the_programs_of_every_profile() {
    if is_installed("mlir-opt-22") {
        // No profile makes this pass fire, so every profile is drawn.
        let ended =
            Desk::new().run("fuzz --seed 2 --cases 600 --backend interp --json -- mlir-opt-22 --strip-debuginfo");
        let counts = ["cases", "inconclusive", "failures"].map(|field| ended.json()[field].take());
        assert_eq!(counts, [600, 0, 0], "{}", ended.out);
    }
}

#[test]
fn a_tool_is_caught_and_bad_flags_leave_the_folder_free() {
    for tool in ["mlir-opt-22", "mlir-opt-19"].into_iter().filter(|tool| is_installed(tool)) {
        let desk = Desk::new();
        desk.run(&format!("fuzz --cases 9 --out out -- {tool} --no-such-pass")).with_code(2);
        let flag = "--affine-loop-tile=tile-size=2";
        desk.run(&format!("fuzz --seed 1 --cases 100 --no-reduce --out out -- {tool} {flag}")).with_code(1);
        let header = format!("// RUN: {tool} %s {flag}\n// VERDICT: wrong-result\n");
        assert!(desk.findings("out").values().any(|text| text.starts_with(&header)));
    }
}

/// The crash is planted: upstream's use freed memory, and so differ from run to run.
#[cfg(unix)]
#[test]
fn crashes_among_sound_cases_are_one_group() {
    if is_installed("mlir-opt-22") {
        let desk = Desk::new();
        let wrapper = "case \"$*\" in *lower-affine*) ;; *) exec mlir-opt-22 \"$@\";; esac
            input=$(cat); case $input in *affine.if*) kill -SEGV $$;; esac; echo \"$input\" | mlir-opt-22 \"$@\"";
        let tool = desk.script("my-opt", wrapper);
        let fuzz = format!("fuzz --seed 1 --cases 40 --no-reduce --json -- {tool} --lower-affine");
        let summary = desk.run(&fuzz).with_code(1).json();
        let crashes: Vec<_> = groups(&summary).filter(|group| group["verdict"] == "crash").collect();
        assert!(matches!(crashes[..], [it] if it["status"] == "new" && it["cases"].as_u64() > Some(1)), "{summary}");
        assert!(summary["cases"] == 40 && summary["verdicts"]["agrees"].as_u64() > Some(5), "{summary}");
    }
}

#[test]
fn known_findings_are_counted_and_only_new_ones_fail_the_run() {
    let desk = Desk::new();
    let fuzz = |flags: &str| desk.run(&format!("fuzz --seed 3 --cases 300 --json {flags} {FORCED_TILING}"));
    let first = fuzz("--out first").with_code(1).json();
    let again = fuzz("--known first --out again").with_code(0).json();
    assert_eq!([&again["failures"], &again["known"]], [&first["failures"]; 2]);
    assert!(desk.findings("again").is_empty());

    let rarest = groups(&first).last().unwrap();
    fs::remove_file(desk.path("first").join(rarest["file"].as_str().unwrap())).unwrap();
    let partly = fuzz("--known first").with_code(1).json();
    assert_eq!([&partly["findings"], &partly["groups"][0]["file"]], [&1.into(), &rarest["file"]]);
}

#[cfg(unix)]
#[test]
fn a_fault_planted_behind_a_known_one_is_reported() {
    if is_installed("mlir-opt-22") {
        let desk = Desk::new();
        let fuzz = |flags: &str, tool: &str| {
            desk.run(&format!("fuzz --cases 40 --json {flags} -- {tool} --scf-for-loop-peeling=peel-front"))
        };
        fuzz("--seed 1 --out first", "mlir-opt-22").with_code(1);
        let wrapper = "case \"$*\" in *peeling*) mlir-opt-22 \"$@\" | sed s/arith.xori/arith.ori/;; *) exec mlir-opt-22 \"$@\";; esac";
        let planted = fuzz("--seed 2 --known first", &desk.script("wrapped-opt", wrapper)).with_code(1).json();
        assert!(
            groups(&planted).any(|group| group["status"] == "new" && group["effect"] == "other-value"),
            "{planted}"
        );
    }
}

#[cfg(unix)]
#[test]
fn the_programs_that_an_unknown_pass_fires_on_are_learned() {
    if is_installed("mlir-opt-22") {
        let desk = Desk::new();
        let wrapper = "for flag; do shift; [ \"$flag\" = --secret ] && flag=--scf-forall-to-parallel; \
            set -- \"$@\" \"$flag\"; done; exec mlir-opt-22 \"$@\"";
        let fuzz =
            format!("fuzz --seed 1 --cases 100 --no-reduce --json -- {} --secret", desk.script("my-opt", wrapper));
        let summary = desk.run(&fuzz).json();
        assert!(summary["passes"]["secret"]["changed"].as_u64() > Some(60), "{summary}");
    }
}

#[cfg(unix)]
#[test]
fn a_pass_that_seldom_fires_is_warned_of() {
    let desk = Desk::new();
    let tool = desk.script("my-opt", "sed 's/func.func @case_7(.*/& %unused = arith.constant 1 : i32/'");
    let said = desk.run(&format!("fuzz --seed 1 --cases 50 --profile affine -- {tool} --rare")).with_code(0).err;
    assert!(said.contains("rare changed only 2.0% of the cases"), "{said}");
}

#[cfg(unix)]
#[test]
fn a_survey_tries_the_passes_that_the_tool_lists() {
    if is_installed("mlir-opt-22") {
        let desk = Desk::new();
        let help = "printf '      --cse\\n      --scf-for-loop-range-folding\\n'";
        let wrapper = format!("case \"$1\" in --help) {help};; *) exec mlir-opt-22 \"$@\";; esac");
        let fuzz = format!("fuzz --seed 1 --cases 400 --no-reduce --json -- {}", desk.script("my-opt", &wrapper));
        let summary = desk.run(&fuzz).with_code(1).json();
        assert_eq!(
            Vec::from_iter(summary["passes"].as_object().unwrap().keys()),
            ["cse", "scf-for-loop-range-folding"]
        );
        assert!(groups(&summary).all(|group| group["pass"] == "scf-for-loop-range-folding"), "{summary}");
    }
}

#[test]
fn bytecode_in_a_corpus_is_named() {
    let desk = Desk::new();
    fs::write(desk.path("code.mlir"), b"ML\xefR").unwrap();
    assert!(desk.run("generate --corpus code.mlir").with_code(2).err.contains("code.mlir: this is MLIR bytecode"));
}

#[cfg(unix)]
#[test]
fn a_crash_that_no_single_case_repeats_is_an_unconfirmed_finding() {
    let on_batches = "case $* in *--pass*) case $input in *func.func*func.func*func.func*) kill -SEGV $$;; esac;; esac";
    let once = "case $* in *--pass*) [ -e crashed ] || { : > crashed; kill -SEGV $$; };; esac";
    for fault in [on_batches, once] {
        let desk = Desk::new();
        let tool = desk.script("my-opt", &format!("input=$(cat); {fault}; echo \"$input\""));
        let fuzz = format!("fuzz --seed 1 --cases 12 --profile affine-bands --out out --json -- {tool} --pass");
        let summary = desk.run(&fuzz).with_code(3).json();
        let [group] = Vec::from_iter(groups(&summary))[..] else { panic!("{summary}") };
        assert!(
            group["status"] == "unconfirmed" && group["verdict"] == "crash" && summary["failures"] != 0,
            "{summary}"
        );
        let file = desk.path("out").join(group["file"].as_str().unwrap());
        assert!(fs::read_to_string(&file).unwrap().contains("// WHY: the tool crashed on"));
        if fault == on_batches {
            desk.run(&format!("replay {}", file.display())).with_code(1);
        }
    }
}
