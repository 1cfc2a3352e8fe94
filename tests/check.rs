//! `check` on files as pass authors keep them.

pub mod common;

use std::fs;

use common::{Desk, Ended, is_installed};
use serde_json::{Value, json};

const UNROLL: &str = include_str!("../docs/examples/lit/unroll.mlir");
const STENCIL: &str = include_str!("../docs/examples/stencil.mlir");
const MATMUL: &str = include_str!("../docs/examples/matmul.mlir");

const COPY: &str = "func.func @copy(%from: memref<9xi32>, %to: memref<9xi32>) {
  affine.for %i = 0 to 8 {
    %cell = affine.load %from[%i] : memref<9xi32>
    affine.store %cell, %to[%i + 1] : memref<9xi32>
  }
  return
}
";

fn desk(files: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    for (name, text) in files {
        fs::create_dir_all(desk.path(name).parent().unwrap()).unwrap();
        fs::write(desk.path(name), text).unwrap();
    }
    desk
}

/// These fields of each object that was printed.
fn fields(ended: &Ended, names: &[&str]) -> Value {
    let objects = ended.out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    objects.map(|object| names.iter().map(|&name| object[name].clone()).collect::<Value>()).collect()
}

#[test]
fn a_folder_is_checked_chunk_by_chunk_under_its_run_lines() {
    for tool in ["mlir-opt-22", "mlir-opt-19"].into_iter().filter(|tool| is_installed(tool)) {
        let desk = desk(&[("test/a/unroll.mlir", UNROLL), ("test/plain.mlir", STENCIL), ("test/notes.txt", "")]);
        let ended = desk.run(&format!("check test --run-lines --json --junit out.xml -- {tool}")).with_code(1);
        let expected = json!([
            ["visit", 6, "agrees", null],
            ["fibonacci", 18, "wrong-result", "affine-loop-unroll{unroll-factor=2}"]
        ]);
        assert_eq!(fields(&ended, &["function", "line", "verdict", "first_bad_pass"]), expected);
        assert!(ended.err.ends_with("2 results: 1 agrees, 1 wrong-result; 2 passed over\n"), "{}", ended.err);
        let report = fs::read_to_string(desk.path("out.xml")).unwrap();
        assert_eq!(["<testcase", "<failure", "<skipped"].map(|tag| report.matches(tag).count()), [4, 1, 2], "{report}");
    }
}

#[test]
fn nothing_in_a_file_is_executed() {
    if is_installed("mlir-opt-22") {
        let lines = "// RUN: touch ran; mlir-opt %s -cse -o written && touch ran\n\
                     // RUN: mlir-opt %s -cse='$(touch ran)' --mlir-pass-pipeline-crash-reproducer=written\n\
                     // RUN: mlir-opt %s --snapshot-op-locations=filename=written\n";
        let desk = desk(&[("a.mlir", &format!("{lines}{STENCIL}"))]);
        let ended = desk.run("check a.mlir --run-lines -- mlir-opt-22").with_code(2);
        assert!(ended.out.contains("unchanged") && ended.out.contains("could make the tool run code"), "{}", ended.out);
        assert!(ended.err.contains("does not accept its flags"), "{}", ended.err);
        assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 1);
    }
}

#[test]
fn the_tool_converts_unknown_syntax_and_bytecode_and_lowers_both_sides() {
    if is_installed("mlir-opt-22") {
        let twice = "func.func @twice(%x: index) -> index {
          %0 = shape.add %x, %x, %x : index -> index\n  return %0 : index\n}\n";
        let sum = "func.func @sum(%x: index) -> index {
          %0 = shape.add %x, %x : index, index -> index
          %1 = shape.add %x, %x : index, index -> index
          %2 = shape.mul %0, %1 : index, index -> index\n  return %2 : index\n}\n";
        let desk = desk(&[("invalid.mlir", twice), ("sum.mlir", sum), ("stencil.mlir", STENCIL)]);
        assert!(desk.run("check invalid.mlir -- mlir-opt-22 --cse").with_code(2).err.contains("cannot read it either"));
        let plain = desk.run("check sum.mlir --json -- mlir-opt-22 --cse").with_code(3).json();
        assert!(
            plain["detail"].as_str().unwrap().contains("shape.add")
                && plain["help"].as_str().unwrap().contains("--lower")
        );
        let lowered =
            desk.run("check sum.mlir --json --lower=--convert-shape-to-std -- mlir-opt-22 --cse").with_code(0);
        assert_eq!(lowered.json()["verdict"], "agrees");

        let mut convert = std::process::Command::new("mlir-opt-22");
        convert.args(["stencil.mlir", "--emit-bytecode", "-o", "stencil.mlirbc"]).current_dir(desk.path(""));
        assert!(convert.status().unwrap().success());
        desk.run("check stencil.mlirbc -- mlir-opt-22 --affine-loop-tile=tile-size=2").with_code(1);
        assert!(desk.run("check stencil.mlirbc --passes affine-loop-tile").with_code(2).err.contains("bytecode"));
    }
}

#[test]
fn an_op_that_the_tool_knows_is_no_event() {
    if is_installed("mlir-opt-22") {
        let text = "func.func @f(%x: i32) -> i32 {\n  %0 = \"test.addi\"(%x, %x) : (i32, i32) -> i32
          %1 = \"test.addi\"(%x, %x) : (i32, i32) -> i32\n  %2 = arith.addi %0, %1 : i32\n  %dead = arith.addi %0, %1 : i32\n  return %2 : i32\n}\n";
        let ended = Desk::new().with_input("check - --json -- mlir-opt-22 --cse", text).with_code(3);
        assert_eq!(fields(&ended, &["verdict", "changed"]), json!([["unsupported", true]]));
    }
}

#[test]
fn the_first_bad_pass_of_a_pipeline_is_named() {
    let passes = "affine-loop-unroll{unroll-factor=1},affine-loop-tile{tile-size=2 force},lower-affine";
    let ended = Desk::new().with_input(&format!("check - --json --passes '{passes}'"), STENCIL).with_code(1);
    assert_eq!(ended.json()["first_bad_pass"], "affine-loop-tile{tile-size=2 force}");
}

#[test]
fn what_was_never_reached_is_named() {
    let guarded = MATMUL.replace("affine.for %k = 0 to %n", "affine.for %k = %n to affine_map<(j) -> (j)>(%j)");
    let ended = Desk::new().with_input("check - --json --passes lower-affine", &guarded).with_code(0);
    assert_eq!(ended.json()["unreached"], json!([{ "what": "the body of affine.for", "line": 5 }]));
}

#[test]
fn buffers_alias_only_on_request() {
    let check = |flags: &str| Desk::new().with_input(&format!("check - {flags} --passes affine-parallelize"), COPY);
    check("").with_code(0);
    for flags in ["--alias", "--arg %to=%from"] {
        assert!(check(flags).with_code(1).out.contains("the same buffer as %from"));
    }
}

fn npy(descriptor: &str, is_fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header =
        format!("{:117}\n", format!("{{'descr': '{descriptor}', 'fortran_order': {order}, 'shape': ({shape}), }}"));
    [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), data].concat()
}

#[test]
fn arguments_come_from_flags_and_npy_files() {
    let desk = desk(&[("matmul.mlir", MATMUL)]);
    let floats = [1f32, 2.0, 3.0, 4.0].map(f32::to_le_bytes).concat();
    for (name, bytes) in [
        ("a.npy", npy("<f4", false, "2, 2", &floats)),
        ("transposed.npy", npy("<f4", true, "2, 2", &floats)),
        ("half.npy", npy("<f2", false, "2, 2", &[0, 0x3c, 0, 0x40, 0, 0x42, 0, 0x44])),
        ("big.npy", npy(">i2", true, "2, 2", &[0, 1, 0, 2, 0, 3, 0xff, 0xfc])),
        ("huge.npy", npy("<f4", false, "0, 4611686018427387904, 4611686018427387904", &[])),
        ("zeros.npy", npy("|i1", false, "2, 2", &[0; 4])),
        ("short.npy", npy("<f4", false, "2000000000, 2", &floats)),
        ("flat.npy", npy("<f4", false, "4,", &floats)),
    ] {
        fs::write(desk.path(name), bytes).unwrap();
    }
    let run = |flags: &str| desk.run(&format!("run matmul.mlir --entry matmul {flags}"));
    let product = run("--arg %n=2 --arg %A=a.npy --arg 2=transposed.npy --arg %C=zeros.npy").with_code(0).out;
    assert!(product.ends_with("argument 3 = [[5.0, 11.0],\n [11.0, 25.0]]\n"), "{product}");
    let product = run("--arg %n=2 --arg %A=half.npy --arg %B=big.npy --arg %C=zeros.npy").with_code(0).out;
    assert!(product.ends_with("argument 3 = [[5.0, -5.0],\n [11.0, -7.0]]\n"), "{product}");
    assert!(run("--arg %n=3 --arg %A=2x2").with_code(1).err.contains("out of bounds"));
    for (flags, says) in [
        ("--arg %A=short.npy", "cannot read short.npy"),
        ("--arg %A=flat.npy", "is not that of memref<?x?xf32>"),
        ("--arg %A=huge.npy", "cannot read huge.npy"),
        ("--arg %A=a.npy --max-memory 200B", "--max-memory"),
        ("--arg %n=0.5", "0.5 is no index"),
        ("--arg %m=1", "no argument %m"),
        ("--arg %A=%B", "no earlier memref"),
    ] {
        assert!(run(flags).with_code(2).err.contains(says), "{flags}");
    }
}

#[test]
fn a_float_argument_keeps_the_sign_of_its_zero() {
    let bits = "func.func @main(%x: f32) {\n %0 = arith.bitcast %x : f32 to i32\n vector.print %0 : i32\n return\n}";
    assert_eq!(Desk::new().with_input("run - --arg %x=-0", bits).with_code(0).out, "-2147483648\n");
}

#[test]
fn each_run_line_is_run_or_named() {
    if is_installed("mlir-opt-22") {
        let lines = "// RUN: cat %s | env A=1 mlir-opt -cse | mlir-opt -lower-affine\n// RUN: not mlir-opt %s -cse
                     // RUN: mlir-opt %s -verify-region-info\n// REQUIRES: gpu\n";
        let desk = desk(&[("a.mlir", &format!("{lines}{COPY}"))]);
        let unmet = desk.run("check a.mlir --run-lines -- mlir-opt-22").with_code(3).out;
        assert_eq!(unmet.matches("REQUIRES: gpu").count(), 3, "{unmet}");
        let ended = desk.run("check a.mlir --run-lines --lit-feature gpu --json -- mlir-opt-22").with_code(0);
        assert_eq!(fields(&ended, &["flags", "verdict"]), json!([["--cse --lower-affine", "agrees"]]));
        for says in ["a.mlir:2: its command stands after `not`", "a.mlir:3: its RUN line gives the tool no pass"] {
            assert!(ended.err.contains(says), "{}", ended.err);
        }
    }
}

#[test]
fn a_tool_may_name_an_output_file_and_a_lowering_that_folds_is_named() {
    if is_installed("mlir-opt-22") {
        let desk = desk(&[("a.mlir", COPY)]);
        let note = |flags| {
            let ended = desk.run(&format!("check a.mlir --json {flags} -- mlir-opt-22 --lower-affine -o out.mlir"));
            ended.with_code(0).json()["lowering_note"].clone()
        };
        assert_eq!(note(""), Value::Null);
        assert!(note("--lower='--symbol-dce --canonicalize'").as_str().unwrap().contains("runs `canonicalize`, which"));
    }
}

#[test]
fn split_files_are_compared_chunk_by_chunk() {
    let (wrong, other) = (COPY.replace("%i + 1", "%i"), COPY.replace("@copy", "@other"));
    let split = |chunks: &[&str]| chunks.join("// -----\n");
    let desk = desk(&[
        ("source.mlir", &split(&["// Only a comment.\n", COPY, COPY])),
        ("target.mlir", &split(&["module {}\n", COPY, &wrong])),
        ("distinct.mlir", &split(&[COPY, &other])),
        ("one.mlir", COPY),
        ("joined.mlir", &format!("{COPY}{other}")),
    ]);
    let ended = desk.run("check source.mlir --against target.mlir --json").with_code(1);
    assert_eq!(fields(&ended, &["line", "verdict"]), json!([[3, "unchanged"], [11, "wrong-result"]]));
    assert!(
        desk.run("check distinct.mlir --against one.mlir").with_code(2).err.contains("2 chunks and one.mlir has 1")
    );
    desk.run("check distinct.mlir --against joined.mlir").with_code(0);
}

#[test]
fn an_error_in_a_later_chunk_quotes_its_own_line() {
    let text = format!("{COPY}// ----- The second case.\n{}", COPY.replace("%cell, %to", "%lost, %to"));
    let error = Desk::new().with_input("check - --passes lower-affine", &text).with_code(2).err;
    assert!(error.contains("<stdin>:12:") && error.contains("12 |     affine.store %lost"), "{error}");
}

#[test]
fn the_junit_report_is_valid_xml_with_a_class_for_each_file() {
    let desk = desk(&[("test/v1.2/a.mlir", &COPY.replace("@copy", "@\"a\u{ffff}\\01b\""))]);
    desk.run("check ./test --junit out.xml --passes lower-affine").with_code(0);
    let report = fs::read_to_string(desk.path("out.xml")).unwrap();
    assert!(report.contains("classname=\"test.v1_2.a\"") && !report.contains(['\u{ffff}', '\u{1}']), "{report}");
}

#[test]
fn small_buffers_count_for_what_they_cost() {
    let text = "func.func @main() {\n affine.for %i = 0 to 2000 {\n %m = memref.alloc() : memref<1xi8>\n }\n return\n}";
    Desk::new().with_input("run - --max-memory 1MiB", text).with_code(3);
    Desk::new().with_input("run - --max-memory 4MiB", text).with_code(0);
}

#[test]
fn inconclusive_functions_are_accepted_only_beside_a_judgement() {
    let broken = STENCIL.replace("%i - 1", "%i - 2");
    let desk = desk(&[("good.mlir", MATMUL), ("undefined.mlir", &broken)]);
    assert!(desk.run("check . --passes lower-affine").with_code(3).out.contains("help: "));
    desk.run("check . --allow-inconclusive --passes lower-affine").with_code(0);
    desk.run("check undefined.mlir --allow-inconclusive --passes lower-affine").with_code(3);
}

#[test]
fn events_may_be_reordered_on_request() {
    let nest = "func.func @f() {\n affine.for %i = 0 to 4 {\n affine.for %j = 0 to 4 {
      \"my.work\"(%i, %j) : (index, index) -> ()\n }\n }\n return\n}\n";
    let check = |flags| {
        Desk::new().with_input(&format!("check - {flags} --passes 'affine-loop-tile{{tile-size=2 force}}'"), nest)
    };
    assert!(check("").with_code(1).out.contains("--unordered-events"));
    check("--unordered-events").with_code(0);
}

#[test]
fn files_as_people_save_them_give_the_same_result() {
    let desk = Desk::new();
    let crlf = STENCIL.replace('\n', "\r\n");
    let banner = "// -----// IR Dump After CSE (cse) //----- //\n";
    let results = [
        STENCIL.as_bytes().to_vec(),
        [b"\xef\xbb\xbf", crlf.as_bytes()].concat(),
        "\u{feff}".encode_utf16().chain(crlf.encode_utf16()).flat_map(u16::to_le_bytes).collect(),
        [b"// Gr\xf6\xdfe \x00\xff\n", STENCIL.as_bytes()].concat(),
        [banner, STENCIL, banner].concat().into(),
    ]
    .map(|bytes| {
        fs::write(desk.path("a.mlir"), bytes).unwrap();
        let ended = desk.run("check a.mlir --json --passes 'affine-loop-tile{tile-size=2 force}'").with_code(1);
        fields(&ended, &["verdict", "detail"])
    });
    assert!(results.iter().all(|result| *result == results[0]), "{results:?}");
}

#[test]
fn a_parallel_sum_needs_no_room_for_its_terms() {
    let mut programs = include_str!("../corpus/semantics/large-buffers.mlir").split("// -----");
    let program = programs.find(|program| program.contains("%sum = affine.parallel")).unwrap();
    assert_eq!(Desk::new().with_input("run - --max-memory 64KiB", program).with_code(0).out, "44999850000\n");
}

#[test]
fn each_limit_is_adjustable_and_named() {
    let recursion =
        "func.func @main() {\n %m = memref.alloc() : memref<999xf32>\n call @main() : () -> ()\n return\n}\n";
    for (flags, code, says) in [
        ("--max-file-size 10B", 2, "--max-file-size"),
        ("--max-memory 4KiB", 3, "limit on memory"),
        ("--max-call-depth 3", 3, "limit on call depth"),
    ] {
        assert!(
            Desk::new().with_input(&format!("run - {flags}"), recursion).with_code(code).err.contains(says),
            "{flags}"
        );
    }
    let deep = (0..900).map(|n| format!("affine.for %i{n} = 0 to 1 {{\n")).collect::<String>() + &"}".repeat(900);
    let deep = format!("func.func @main() {{\n{deep}\nreturn\n}}\n");
    assert!(Desk::new().with_input("run -", &deep).with_code(2).err.contains("nested more than 200 deep"));
    Desk::new().with_input("check - --max-nesting 1000 --passes affine-loop-unroll", &deep).with_code(0);
}

#[cfg(target_os = "linux")]
#[test]
fn a_tool_is_ended_at_its_limits_and_when_we_are_interrupted() {
    use std::process::Command;
    let script = "case $1 in --hog) x=$(head -c 80000000 /dev/zero | tr '\\0' x); sleep 600;; \
                  --hang) echo $$ > pid.new; mv pid.new pid; exec sleep 600;; esac";
    let desk = desk(&[("a.mlir", STENCIL), ("tool", script)]);
    let hog = desk.run("check a.mlir --json --tool-memory 30MB -- sh tool --hog").with_code(1).json();
    assert_eq!(hog["detail"], "the tool went over its limit on memory");

    let mut command = Command::new(env!("CARGO_BIN_EXE_loopcheck"));
    let mut check =
        command.args("check a.mlir -- sh tool --hang".split(' ')).current_dir(desk.path("")).spawn().unwrap();
    let soon = |test: &dyn Fn() -> bool| {
        (0..3000).any(|_| test() || (std::thread::sleep(std::time::Duration::from_millis(10)), false).1)
    };
    assert!(soon(&|| desk.path("pid").exists()));
    assert!(Command::new("sh").args(["-c", &format!("kill -TERM {}", check.id())]).status().unwrap().success());
    assert!(!check.wait().unwrap().success());
    let state = format!("/proc/{}/stat", fs::read_to_string(desk.path("pid")).unwrap().trim());
    assert!(soon(&|| fs::read_to_string(&state).map_or(true, |state| state.contains(") Z"))));
}

/// Checks `source` against what `edits` make of it.
fn against(source: &str, edits: &[(&str, &str)], flags: &str) -> Ended {
    let desk = Desk::new();
    let target = edits.iter().fold(source.to_owned(), |text, (old, new)| text.replace(old, new));
    assert_ne!(source, target);
    fs::write(desk.path("target.mlir"), target).unwrap();
    desk.with_input(&format!("check - --json --against target.mlir {flags}"), source)
}

const CALLER: &str = "func.func private @add(%a: i32, %b: i32) -> i32 {
  %four = arith.constant 4 : i32
  %sum = arith.addi %a, %b : i32
  return %sum : i32
}
func.func @f(%x: i32) -> i32 {
  %c = arith.constant 4 : i32
  %y = func.call @add(%x, %c) : (i32, i32) -> i32
  return %y : i32
}";

#[test]
fn a_private_function_of_a_pair_is_judged_through_its_callers() {
    let fitted = against(CALLER, &[("%a, %b", "%a, %four")], "").with_code(0);
    assert_eq!(fields(&fitted, &["function", "verdict", "fitted_callees"]), json!([["f", "agrees", ["add"]]]));
    against(CALLER, &[("%a, %b", "%a, %four")], "--entry add").with_code(1);
    against(CALLER, &[("%a, %b", "%b, %four")], "").with_code(1);
    let uncalled = CALLER.replace("func.call @add(%x, %c) : (i32, i32) -> i32", "arith.muli %x, %c : i32");
    assert!(against(&uncalled, &[("%a, %b", "%a, %four")], "").with_code(3).out.contains("no public one calls it"));
}

#[test]
fn changed_functions_that_main_never_calls_are_named() {
    let source = format!("{CALLER}\nfunc.func @main() {{ return }}");
    let ended = against(&source, &[("%c = arith.constant 4", "%c = arith.constant 5")], "").with_code(0);
    assert_eq!(fields(&ended, &["function", "not_called"]), json!([["main", ["f"]]]));
}

#[test]
fn a_leak_is_a_finding_only_on_request() {
    let source = "func.func @f(%A: memref<2xi32>) {
      %B = memref.alloc() : memref<2xi32>
      memref.dealloc %B : memref<2xi32>
      memref.dealloc %A : memref<2xi32>
      return
    }";
    let [own, argument] = ["%B", "%A"].map(|it| format!("memref.dealloc {it} : memref<2xi32>"));
    against(source, &[(&own, "")], "").with_code(0);
    assert!(against(source, &[(&own, "")], "--leaks").with_code(1).out.contains("it leaks 1, and the source 0"));
    assert!(against(source, &[(&argument, "")], "--leaks").with_code(1).out.contains("deallocates argument 0"));
    against(source, &[(&own, ""), ("alloc()", "alloca()")], "--leaks").with_code(0);
}

#[test]
fn a_public_global_is_kept_even_if_no_function_uses_it() {
    let global = "memref.global constant @table : memref<2xi32> = dense<[1, 2]>";
    let source = format!("{global}\n{CALLER}");
    let detail = |edit| against(&source, &[edit], "").with_code(1).json()["detail"].take();
    assert_eq!(detail((global, "")), "the public global @table is missing from the target");
    assert_eq!(
        detail(("[1, 2]", "[1, 3]")),
        "element [1] of the initial value of @table is 2 in the source and 3 in the target"
    );
    let private = global.replace("constant", "\"private\" constant");
    against(&format!("{private}\n{CALLER}"), &[(&private, "")], "").with_code(0);
}

const STATE: &str = r#"memref.global "private" @state : memref<i32> = dense<3>
func.func @get() -> i32 {
  %g = memref.get_global @state : memref<i32>
  %x = affine.load %g[] : memref<i32>
  return %x : i32
}
func.func @set(%x: i32) {
  %g = memref.get_global @state : memref<i32>
  affine.store %x, %g[] : memref<i32>
  return
}"#;

#[cfg(unix)]
#[test]
fn a_fault_that_needs_an_earlier_write_is_shown_and_reduced() {
    let desk = Desk::new();
    let tool = desk.script("my-opt", r"sed 's/affine.load %[A-Za-z0-9_]*\[\] : memref<i32>/arith.constant 3 : i32/'");
    let run = |command: &str, text: &str| desk.with_input(&format!("{command} -- {tool} --fold"), text);
    let calls = run("check - --json --entry get", STATE).with_code(1).json()["calls"].take();
    assert!(
        calls.as_str().is_some_and(|it| it.starts_with("@set(%x: i32 = ") && it.ends_with("then @get()")),
        "{calls}"
    );
    let public = STATE.replace("\"private\" ", "");
    assert!(
        run("check - --json --entry get", &public).with_code(1).json()["globals"]
            .as_str()
            .unwrap()
            .contains("@state = ")
    );
    for text in [STATE, &public] {
        let finding = run("reduce -", text).with_code(0).out;
        assert_eq!(run("check - --json", &finding).with_code(1).json()["verdict"], "wrong-result");
    }
}

#[test]
fn loops_of_the_target_that_never_repeat_are_named() {
    let source = "func.func @f(%A: memref<6xi32>, %x: i32) {
      affine.for %i = 0 to 6 {
        affine.store %x, %A[%i] : memref<6xi32>
      }
      return
    }";
    let ended = Desk::new().with_input("check - --json --passes 'affine-loop-tile{tile-size=6}'", source).with_code(0);
    assert_eq!(
        ended.json()["unreached_in_target"],
        json!([{ "what": "the body of affine.for #1 in @f", "ran_once": true }])
    );
}

#[test]
fn a_target_that_meets_the_users_fuel_is_not_blamed() {
    let source = "func.func @f(%A: memref<2xf32>, %x: f32) {
      affine.for %i = 0 to 2 {
        affine.store %x, %A[0] : memref<2xf32>
      }
      return
    }";
    let ended = against(source, &[("0 to 2", "0 to 90000")], "--fuel 10000").with_code(3);
    assert_eq!(fields(&ended, &["verdict", "help"]), json!([["out-of-fuel", "raise --fuel"]]));
}

/// The inputs that try to reach the rest of this target vary one with a huge `%arg2` and an empty last dimension.
#[test]
fn a_huge_bound_around_an_empty_loop_is_no_timeout() {
    let source = "func.func @case(%arg0: index, %arg1: index, %arg2: index, %arg3: index, %arg4: index, %arg5: index, %arg6: memref<5x9x9x15xi32>, %arg7: memref<4xi32>) {
      %c-7_i32 = arith.constant -7 : i32
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c4 = arith.constant 4 : index
      %c-1 = arith.constant -1 : index
      %c3 = arith.constant 3 : index
      %c-2 = arith.constant -2 : index
      %c0 = arith.constant 0 : index
      scf.parallel (%arg8, %arg9, %arg10, %arg11) = (%c0, %c-2, %c-1, %arg4) to (%arg0, %arg1, %arg2, %arg3) step (%arg5, %c3, %c4, %c4) {
        %0 = memref.load %arg7[%arg8] : memref<4xi32>
        %1 = arith.addi %arg9, %c2 : index
        %2 = arith.addi %arg10, %c1 : index
        %3 = memref.load %arg6[%arg8, %1, %2, %arg11] : memref<5x9x9x15xi32>
        %4 = arith.muli %0, %c-7_i32 : i32
        %5 = arith.addi %4, %3 : i32
        %6 = arith.addi %arg9, %c2 : index
        %7 = arith.addi %arg10, %c1 : index
        memref.store %5, %arg6[%arg8, %6, %7, %arg11] : memref<5x9x9x15xi32>
      }
      return
    }";
    Desk::new().with_input("check - --backend interp --passes scf-parallel-to-mapped-forall", source).with_code(0);
}
