//! What makes `check` a gate: assumptions, waivers, known failures, descriptions and annotations.

#![cfg(unix)]

pub mod common;

use std::fs;

use common::{Desk, Ended, is_installed};
use serde_json::{Value, json};

/// A function that multiplies by `factor`, with `above` on the lines before it.
fn scale(name: &str, above: &str, factor: &str) -> String {
    format!(
        "{above}func.func @{name}(%x: f32) -> f32 {{\n  %c = arith.constant {factor} : f32\n  \
         %y = arith.mulf %x, %c : f32\n  return %y : f32\n}}\n"
    )
}

/// Checks `source` in the folder `test`, against the same text after one replacement.
fn check(desk: &Desk, source: &str, (old, new): (&str, &str), flags: &str) -> Ended {
    fs::create_dir_all(desk.path("test")).unwrap();
    fs::write(desk.path("test/a.mlir"), source).unwrap();
    fs::write(desk.path("b.mlir"), source.replace(old, new)).unwrap();
    desk.run(&format!("check test/a.mlir --against b.mlir {flags}"))
}

fn column(ended: &Ended, field: &str) -> Value {
    ended.out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()[field].take()).collect()
}

const NEARLY: (&str, &str) = ("3.0", "3.001");

#[test]
fn each_assumption_excuses_what_it_names_and_no_more() {
    let (thrice, zero) = (scale("f", "", "3.0"), scale("f", "", "0.0"));
    let (folded, absolute) = (("return %y", "return %c"), ("arith.mulf %x, %c", "math.absf %x"));
    for (source, edit, flags, code) in [
        (&thrice, NEARLY, "--finite", 1),
        (&thrice, NEARLY, "--range=-9..9 --rtol 1e-3 --atol 1e-40", 0),
        (&thrice, NEARLY, "--range=-9..9 --rtol 1e-4 --atol 1e-40", 1),
        (&thrice, NEARLY, "--range=-9..9 --atol 0.01", 0),
        (&thrice, NEARLY, "--range=-99..99 --atol 0.01", 1),
        (&thrice, ("3.0", "3.0000002"), "--range=-9..9 --ulp 2", 0),
        (&thrice, ("3.0", "3.000002"), "--range=-9..9 --ulp 2", 1),
        (&zero, folded, "", 1),
        (&zero, folded, "--finite", 0),
        (&scale("f", "", "1.0"), absolute, "--range %x=0.5..2", 0),
        (&scale("f", "", "1.0"), absolute, "--range -0.5..2", 1),
        (&thrice, NEARLY, "--range 2..1", 2),
        (&thrice, NEARLY, "--rtol nan", 2),
    ] {
        let ended = check(&Desk::new(), source, edit, flags);
        assert_eq!(ended.code, code, "{flags}: {}{}", ended.out, ended.err);
        assert_eq!(ended.out.contains("assuming: --"), code != 2 && !flags.is_empty(), "{flags}: {}", ended.out);
    }
}

#[test]
fn a_comment_reaches_its_function_its_chunk_or_its_file() {
    let (f, g, h) = (|above| scale("f", above, "3.0"), |above| scale("g", above, "3.0"), scale("h", "", "3.0"));
    let waive = "// loopcheck-waive: on purpose\n";
    for (text, waived) in [
        (f(waive) + &g("") + "// -----\n" + &h, [true, false, false]),
        (f("") + &g("").replace("  return", &format!("{waive}  return")) + "// -----\n" + &h, [false, true, false]),
        (f("") + waive + "\n" + &g("") + "// -----\n" + &h, [true, true, false]),
        (format!("// RUN: opt %s\n{waive}") + &f("") + &g("") + "// -----\n" + &h, [true, true, true]),
        (
            format!("{waive}\n") + &f("") + &g("// loopcheck-waive(crash): another\n") + "// -----\n" + &h,
            [true, true, true],
        ),
        (f("// loopcheck-waive(crash): another\n") + &g("") + "// -----\n" + &h, [false, false, false]),
    ] {
        let ended = check(&Desk::new(), &text, NEARLY, "--json").with_code(i32::from(waived.contains(&false)));
        assert_eq!(column(&ended, "waived"), json!(waived.map(|it| it.then_some("on purpose"))), "{text}");
    }
}

#[test]
fn the_nearest_statement_of_an_assumption_counts() {
    let desk = Desk::new();
    fs::create_dir(desk.path("test")).unwrap();
    fs::write(desk.path("loopcheck.toml"), "[assume]\nfinite = true\natol = 1e-9\nrange = '-9..9'\n").unwrap();
    fs::write(desk.path("test/loopcheck.toml"), "\u{feff}[assume]\r\nfinite = false\r\natol = 0.01\r\n").unwrap();
    let text = scale("f", "", "3.0") + &scale("g", "// loopcheck: --atol 1e-5\n", "3.0");
    let ended = check(&desk, &text, NEARLY, "--json").with_code(1);
    assert_eq!(column(&ended, "verdict"), json!(["agrees", "wrong-result"]));
    let range = json!({ "what": "--range=-9..9", "from": "loopcheck.toml" });
    let expected = json!([
        [range, { "what": "--atol=0.01", "from": "test/loopcheck.toml" }],
        [range, { "what": "--atol=1e-5", "from": "line 6" }],
    ]);
    assert_eq!(column(&ended, "assumptions"), expected);
}

#[test]
fn a_wrong_comment_or_setting_is_an_error_with_its_place() {
    for (comment, says) in [
        ("// loopcheck-waive:\n", "needs a reason"),
        ("// loopcheck-waive\n", "needs a reason"),
        ("// loopcheck-waive(wrong): x\n", "`wrong` is no verdict"),
        ("// loopcheck: --finit\n", "`finit` is none of"),
        ("// loopcheck: --ulp\n", "needs a value"),
    ] {
        let ended = check(&Desk::new(), &scale("f", &format!("\n{comment}"), "3.0"), NEARLY, "").with_code(2);
        assert!(ended.err.contains(says) && ended.err.contains("a.mlir:2"), "{}", ended.err);
    }
    for (settings, says) in [
        ("\nformat = 2", "a later version"),
        ("\n[asume]", "unknown field"),
        ("[assume]\nulp = -1", "a whole number"),
        ("[ops]\n'a.b' = 'idnetity'", "is no op that loopcheck runs"),
        ("[ops]\n'arith.addi' = 'pure'", "cannot be described"),
        ("[ops]\n'a.b' = { is = 'pure', size = 1 }", "unknown field `size`"),
        ("[ops]\na.b = 'pure'", "needs quotes"),
        ("[types]\n'a.b' = 'wrapper'", "must start with"),
    ] {
        let desk = Desk::new();
        fs::write(desk.path("loopcheck.toml"), settings).unwrap();
        let ended = check(&desk, &scale("f", "", "3.0"), NEARLY, "").with_code(2);
        assert!(ended.err.contains(says) && ended.err.contains("loopcheck.toml:2"), "{}", ended.err);
    }
}

#[test]
fn the_descriptions_in_the_manual_get_its_example_judged() {
    let (desk, manual) = (Desk::new(), include_str!("../docs/dialects.md"));
    let source = include_str!("../docs/examples/toy/scale.mlir");
    let target = include_str!("../docs/examples/toy/scaled.mlir");
    assert_eq!(
        check(&desk, source, (source, target), "--json").with_code(3).json()["blockers"],
        json!(["!toy.box", "toy.add", "toy.twice"])
    );
    fs::write(desk.path("loopcheck.toml"), manual.split("```toml\n").nth(1).unwrap().split("```").next().unwrap())
        .unwrap();
    assert_eq!(check(&desk, source, (source, target), "--json").with_code(0).json()["verdict"], "agrees");
    check(&desk, source, (source, &target.replace("(%z)", "(%y)")), "").with_code(1);
    assert_eq!(desk.run("run test/a.mlir --entry scale --arg %box=5").with_code(0).out.trim(), "20");
}

#[test]
fn an_earlier_output_covers_only_the_same_failures() {
    let (desk, f) = (Desk::new(), scale("f", "", "3.0"));
    fs::write(desk.path("known.json"), check(&desk, &f, NEARLY, "--json").with_code(1).out).unwrap();
    assert!(check(&desk, &format!("\n\n{f}"), NEARLY, "--known known.json").with_code(0).out.contains("(known)"));
    let more = check(&desk, &(f.clone() + &scale("g", "", "3.0")), NEARLY, "--json --known known.json").with_code(1);
    assert_eq!(column(&more, "known"), json!([true, false]));
    fs::write(desk.path("known.json"), "{\"format\": 2, \"file\": \"a\", \"verdict\": \"crash\"}").unwrap();
    assert!(check(&desk, &f, NEARLY, "--known known.json").with_code(2).err.contains("a later version"));
}

#[test]
fn a_finding_covers_its_cause_in_another_program() {
    let desk = Desk::new();
    let nest = |size: u32| {
        format!(
            "func.func @f(%A: memref<9x9xi32>) {{ affine.for %i = 1 to {size} {{ affine.for %j = 0 to {size} {{
               %x = affine.load %A[%i - 1, %j + 1] : memref<9x9xi32>
               affine.store %x, %A[%i, %j] : memref<9x9xi32> }} }}
             return }}"
        )
    };
    let passes = "--passes 'affine-loop-tile{tile-size=2 force}'";
    desk.with_input(&format!("reduce - -o known.mlir {passes}"), &nest(5)).with_code(0);
    assert_eq!(
        desk.with_input(&format!("check - --json --known known.mlir {passes}"), &nest(7)).with_code(0).json()["known"],
        true
    );
    let other = fs::read_to_string(desk.path("known.mlir")).unwrap().replace("PASS: affine-loop-tile", "PASS: cse");
    fs::write(desk.path("known.mlir"), other).unwrap();
    desk.with_input(&format!("check - --known known.mlir {passes}"), &nest(7)).with_code(1);
}

#[test]
fn an_annotation_is_one_line_whatever_the_names() {
    let ended = check(&Desk::new(), &scale("\"a,b:%\"", "\n", "3.0"), NEARLY, "--github").with_code(1);
    let annotations: Vec<_> = ended.out.lines().filter(|line| line.starts_with("::")).collect();
    let start = "::error file=test/a.mlir,line=2,title=loopcheck%3A wrong-result in @a%2Cb%3A%25::result 0 is";
    assert!(matches!(annotations[..], [it] if it.starts_with(start) && it.contains("%0Ainput: %25x")), "{}", ended.out);
}

#[test]
fn a_lit_test_that_the_tool_cannot_read_shows_its_error() {
    if is_installed("mlir-opt-22") {
        let text = "// RUN: mlir-opt %s --cse\nfunc.func @f() { my.op }";
        let row = Desk::new().with_input("check - --run-lines --json -- mlir-opt-22", text).with_code(3).json();
        assert_eq!(row["verdict"], "rejected");
        assert!(row["detail"].as_str().unwrap().contains("Dialect `my' not found"), "{row}");
    }
}

#[test]
fn a_lit_test_is_not_held_to_what_it_never_meant() {
    if !is_installed("mlir-opt-22") {
        return;
    }
    let desk = Desk::new();
    let placeholders = "func.func @f() { affine.for %i = 0 to 4 { affine.for %j = 0 to 4 {
        \"a.use\"(%i, %j) : (index, index) -> () } } return }";
    let sizes = "func.func @f(%n: index, %A: memref<4xindex>) { %c0 = arith.constant 0 : index
        %one = arith.constant 1 : index
        scf.for %i = %c0 to %n step %one { %t = memref.alloca(%n) : memref<?xindex>
          memref.store %i, %t[%i] : memref<?xindex> }
        return }";
    for (flags, program, assumed) in [
        ("--affine-loop-tile=tile-size=2", placeholders, "placeholder ops may run in any order"),
        ("--buffer-loop-hoisting", sizes, "no size is negative"),
    ] {
        let text = format!("// RUN: mlir-opt %s {flags}\n{program}");
        desk.with_input(&format!("check - -- mlir-opt-22 {flags}"), &text).with_code(1);
        let ended = desk.with_input("check - --run-lines -- mlir-opt-22", &text).with_code(0);
        assert!(ended.out.contains(assumed), "{}", ended.out);
    }
}
