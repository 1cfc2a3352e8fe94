use super::*;
use crate::help::Help;

const HELP: &str = "  --no-implicit-module - x\n  --gpu=<string> - x\n  --notes=<filename> - x\n    Passes:
      --time-travel - x\n      --verify-bounds - x\n      --load-hoisting - x\n      --mlir-own - x
      --narrow - x\n        --load-width=<uint> - x\n        --load-from=<string> - x\n  --verify-each - x\n";

/// Each result as `LINE: FLAGS` or `LINE: REASON`.
fn read(text: &str) -> Vec<String> {
    let reader = Reader { vocabulary: &Help::parse(HELP), folder: "test", has_own_passes: false, split_marker: None };
    let show = |RunLine { line, flags }| {
        format!("{line}: {}", flags.map_or_else(|reason| format!("{reason:?}"), |flags: Vec<_>| flags.join(" | ")))
    };
    reader.read(text, &Features::of_host()).commands.into_iter().map(show).collect()
}

#[test]
fn a_command_gives_its_flags_or_a_reason() {
    for (command, expected) in [
        ("mlir-opt %s -cse -split-input-file | FileCheck %s --check-prefix=A", &["-cse"][..]),
        ("my-opt -a=\"x=1 y=2\" -b %s -o %t 2>&1 && rm -r ~", &["-a=x=1 y=2 | -b"]),
        ("mlir-opt-22 <%s -p 'builtin.module(a{b|c})'|FileCheck %s", &["-p=builtin.module(a{b|c})"]),
        ("mlir-opt %/s -a=2 2>/dev/null -b>%t", &["-a=2 | -b"]),
        ("mlir-opt %s -a &> %t; mlir-opt %t -b", &["-a", "OtherInput"]),
        ("env -u B A=1 mlir-opt %s -a", &["-a"]),
        ("cat %s | mlir-opt -a -", &["-a"]),
        ("cat %s %t | mlir-opt -a", &["OtherInput"]),
        ("sed s/a/b/ %s | mlir-opt -a", &["OtherInput"]),
        ("mlir-opt %s -a=paths=%p/b.mlir -b=5%%s", &["-a=paths=test/b.mlir | -b=5%s"]),
        ("%if x %{ mlir-opt %s -a %} %else %{ mlir-opt %s %if true %{ -b %} %}", &["-b"]),
        ("%if x %{ mlir-opt %s -a %}", &["BranchNotTaken"]),
        ("%if true %{ mlir-opt %s -a", &["Malformed(1, If)"]),
        ("mlir-opt %s -a='b", &["Malformed(1, Quote)"]),
        ("mlir-opt %s -a \\", &["Malformed(1, Continuation)"]),
        ("env A=1 not --crash mlir-opt %s -a", &["Negated"]),
        ("mlir-translate %s -b", &["NoTool"]),
        ("%python %s", &["Substitution(\"%python\")"]),
        ("%{run} %s", &["Substitution(\"%{run}\")"]),
        ("mlir-opt %s -no-implicit-module --gpu gfx942 -verify-each", &["NoPass"]),
        ("mlir-opt %s -a | mlir-opt | mlir-opt -b | FileCheck %s", &["--a | --b"]),
        ("mlir-opt %s -a | mlir-opt -p 'builtin.module(b)'", &["-a", "LaterStage"]),
        ("mlir-opt %s -a | other-opt -b", &["-a", "LaterStage"]),
        ("mlir-opt %s -a -o %t | mlir-opt -b", &["-a", "OtherInput"]),
        ("mlir-opt %s -time-travel -verify-bounds -debug-only=x", &["-time-travel | -verify-bounds"]),
        ("mlir-opt %s -load-hoisting -mlir-own -mlir-timing", &["-load-hoisting | -mlir-own"]),
        ("mlir-opt %s -narrow=load-width=8", &["-narrow=load-width=8"]),
    ] {
        let expected: Vec<_> = expected.iter().map(|it| format!("1: {it}")).collect();
        assert_eq!(read(&format!("// RUN: {command}")), expected, "{command}");
    }
}

#[test]
fn directives_are_found_as_lit_finds_them() {
    for (text, expected) in [
        ("/// RUN: opt %s -a\nfoo // see RUN: opt %s -b", &["1: -a", "2: -b"][..]),
        ("// RUN: opt %s\\\n// CHECK: x\n// RUN: -a\n// RUN: opt -a %s", &["1: -a", "4: SameAs(1)"]),
        (
            "DEFINE: %{n} = 2\nDEFINE: %{go} = opt %s \\\nDEFINE: -a=%{n}\nRUN: %{go}\nREDEFINE: %{n} = 3\nRUN: %{go}",
            &["4: -a=2", "6: -a=3"],
        ),
        ("RUN: opt %s -a\n// END.\nRUN: opt %s -b\nXFAIL: *", &["1: -a", "3: AfterEnd(2)"]),
        ("RUN: opt %s -a\nXFAIL: x, *", &["1: ExpectedToFail(\"*\")"]),
        ("RUN: opt %s -a\nUNSUPPORTED: !x", &["1: Unsupported(\"!x\")"]),
        ("REQUIRES: true, x\nRUN: opt %s -a", &["2: Requires(\"x\")"]),
        ("REQUIRES: x || true\nUNSUPPORTED: x\nXFAIL: x\nRUN: opt %s -a", &["4: -a"]),
        ("REQUIRES: (x\nRUN: opt %s -a", &["2: Malformed(1, Condition)"]),
    ] {
        assert_eq!(read(text), expected, "{text}");
    }
}

#[test]
fn an_unsafe_flag_is_refused() {
    for flags in [
        "--load-pass-plugin=./x.so",
        "-load x.so",
        "--load-pass-plugin -x/y.so",
        "-load-dialect-plugin x.so",
        "@more-flags",
        "-cse @more-flags=1 @yet-more",
        "--run-reproducer",
        "--log-actions-to=x",
        "--info-output-file=x",
        "--notes=x",
        "-snapshot-op-locations",
        "-p 'builtin.module(gpu-module-to-binary{toolkit=x})'",
        "-a='b=1 dump-file=x'",
        "-narrow='load-width=8 load-from=x'",
        "-a=%t",
    ] {
        let results = read(&format!("// RUN: mlir-opt %s -cse {flags}"));
        assert!(matches!(&results[..], [reason] if !reason.starts_with("1: -")), "{flags}: {results:?}");
    }
}
