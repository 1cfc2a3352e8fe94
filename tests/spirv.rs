//! Each file under `spirv/` goes through `mlir-opt-22` with its `PASSES`. Every function must then get its `VERDICT`, in a
//! report that holds the text of `SAYS`. Each `PLANT: old => new` is one change to the tool's output, and must be caught.

pub mod common;

use std::fs;
use std::process::Command;

use common::{Desk, is_installed};

const TOOL: &str = "mlir-opt-22";

fn fields<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = &'t str> {
    text.lines().filter_map(move |line| line.strip_prefix("// ")?.strip_prefix(name)?.strip_prefix(": "))
}

fn check_file(desk: &Desk, name: &str, text: &str) {
    let passes = fields(text, "PASSES").collect::<Vec<_>>().join(" ");
    fs::write(desk.path("source.mlir"), text).unwrap();
    let ended = desk.run(&format!("check source.mlir --backend interp -- {TOOL} {passes}"));
    let verdicts = ended.out.lines().filter(|line| line.contains(" source.mlir:") && !line.starts_with(' '));
    let verdicts: Vec<_> = verdicts.filter_map(|line| line.split(' ').next()).collect();
    let expected = fields(text, "VERDICT").next().unwrap();
    let says_it = fields(text, "SAYS").all(|words| ended.out.contains(words));
    let is_right = !verdicts.is_empty() && verdicts.iter().all(|&it| it == expected) && says_it;
    assert!(is_right, "{name}: {}{}", ended.out, ended.err);

    let mut tool = Command::new(TOOL);
    tool.arg(desk.path("source.mlir")).args(shlex::split(&passes).unwrap()).arg("--mlir-print-op-generic");
    let lowered = String::from_utf8(tool.output().unwrap().stdout).unwrap();
    for plant in fields(text, "PLANT") {
        let (old, new) = plant.split_once(" => ").unwrap();
        assert!(lowered.contains(old), "{name}: `{old}` is not in the tool's output");
        fs::write(desk.path("target.mlir"), lowered.replace(old, new)).unwrap();
        let ended = desk.run("check source.mlir --against target.mlir --backend interp");
        assert_eq!(ended.code, 1, "{name}: {plant}: {}{}", ended.out, ended.err);
    }
}

#[test]
fn lowered_programs_get_their_verdicts_and_planted_faults_are_caught() {
    if is_installed(TOOL) {
        let files: Vec<_> = fs::read_dir("tests/spirv").unwrap().map(|entry| entry.unwrap().path()).collect();
        assert!(!files.is_empty());
        for file in files {
            check_file(&Desk::new(), &file.display().to_string(), &fs::read_to_string(&file).unwrap());
        }
    }
}

/// `convert-gpu-to-spirv` leaves the `gpu.func` in its output, so a campaign that ran that would find nothing.
#[cfg(unix)]
#[test]
fn a_campaign_finds_a_fault_that_is_planted_in_the_spirv_of_kernels() {
    if !is_installed(TOOL) {
        return;
    }
    let desk = Desk::new();
    let wrong = desk.script("wrong-opt", &format!("{TOOL} \"$@\" | sed 's/spirv.BitwiseXor/spirv.BitwiseOr/'"));
    let passes = "--gpu-kernel-outlining '--spirv-attach-target=ver=v1.3 \
                  caps=Shader,Int8,Int16,Int64,Float16,Float64,StorageBuffer8BitAccess,StorageBuffer16BitAccess \
                  exts=SPV_KHR_storage_buffer_storage_class,SPV_KHR_8bit_storage,SPV_KHR_16bit_storage' \
                  --test-spirv-entry-point-abi=workgroup-size=8,2,1 --convert-gpu-to-spirv";
    let campaign = "fuzz --seed 1 --cases 40 --jobs 1 --backend interp --profile gpu-spirv --out out";
    desk.run(&format!("{campaign} -- {wrong} {passes}")).with_code(1);
    let findings = desk.findings("out");
    assert!(
        findings.values().any(|it| it.contains("VERDICT: wrong-result") && it.contains("arith.xori")),
        "{findings:?}"
    );
}

#[test]
fn a_proof_says_that_it_assumes_small_indices() {
    if is_installed(TOOL) && is_installed("z3") {
        let file = fs::canonicalize("tests/spirv/index-width.mlir").unwrap();
        let ended = Desk::new().run(&format!("check '{}' --prove -- {TOOL} --convert-arith-to-spirv", file.display()));
        assert_eq!(ended.with_code(0).out.matches("32 bits are enough for each index").count(), 3);
    }
}
