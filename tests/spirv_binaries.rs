//! The `gpu` backend on kernels that upstream has lowered to SPIR-V: right binaries agree, faults that are planted in
//! them are caught, and what a driver may do otherwise raises no alarm.
#![cfg(all(unix, feature = "gpu"))]

pub mod common;

use common::{Desk, Ended, has_gpu, is_installed};
use serde_json::Value;

const TARGET: &str = "spirv-attach-target{ver=v1.3 caps=Shader,Int8,Int64,Float64,StorageBuffer8BitAccess,\
                      GroupNonUniform exts=SPV_KHR_storage_buffer_storage_class,SPV_KHR_8bit_storage}";

fn can_run() -> bool {
    is_installed("mlir-opt-22") && is_installed("mlir-translate-22") && has_gpu()
}

fn pipeline(conversion: &str) -> String {
    format!(
        "'--pass-pipeline=builtin.module(gpu-kernel-outlining,{TARGET},\
         gpu.module(test-spirv-entry-point-abi{{workgroup-size=4,1,1}}),{conversion})'"
    )
}

/// A `@main` whose kernel makes `%r` of `%a`, `%b` and the scalar `%x`, and stores it over `%a`. `T` stands for `ty`.
fn program(ty: &str, [left, right, scalar]: [&str; 3], body: &str) -> String {
    let text = format!(
        "memref.global @left : memref<4xT> = dense<[{left}]>
         memref.global @right : memref<4xT> = dense<[{right}]>
         func.func @main() -> memref<4xT> {{
           %c1 = arith.constant 1 : index
           %c4 = arith.constant 4 : index
           %x = arith.constant {scalar}
           %left = memref.get_global @left : memref<4xT>
           %right = memref.get_global @right : memref<4xT>
           gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
                      threads(%i, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {{
             %a = memref.load %left[%i] : memref<4xT>
             %b = memref.load %right[%i] : memref<4xT>
             {body}
             memref.store %r, %left[%i] : memref<4xT>
             gpu.terminator
           }}
           return %left : memref<4xT>
         }}"
    );
    text.replace('T', ty)
}

const INTEGERS: [&str; 3] = ["-7, 100, -127, 5", "2, -9, 3, 5", "-3 : T"];
const FLOATS: [&str; 3] = ["1.5, -0.3, 7.0, 1.0", "2.0, 0.7, -3.0, 1.0e20", "0.1 : T"];

fn signed_ops(ty: &str) -> String {
    let body = "%q = arith.divsi %a, %b : T\n%m = arith.maxsi %q, %x : T\n%s = arith.remsi %a, %b : T\n%r = arith.addi %m, %s : T";
    program(ty, INTEGERS, body)
}

fn check_with(translator: &str, conversion: &str, program: &str) -> Ended {
    let desk = Desk::new();
    let variable = [("LOOPCHECK_MLIR_TRANSLATE", &*desk.script("translate", translator))];
    let arguments = format!("check - --json --backend gpu -- mlir-opt-22 {}", pipeline(conversion));
    desk.with_variables(&variable[..usize::from(!translator.is_empty())], &arguments, program)
}

fn editing(edit: &str) -> String {
    format!("sed '{edit}' | mlir-translate-22 \"$@\"")
}

fn result(ended: &Ended) -> Value {
    serde_json::from_str(ended.out.lines().next().unwrap_or_else(|| panic!("{}", ended.err))).unwrap()
}

/// Why the backend was left out, where the verdict is `agrees`. `None` if it ran.
#[track_caller]
fn left_out(ended: Ended) -> Option<String> {
    let result = result(&ended.with_code(0));
    let reason = result["left_out"][0]["reason"].as_str().map(str::to_owned);
    assert_eq!(result["verdict"], "agrees", "{result}");
    assert_eq!(result["backends"].as_array().unwrap().contains(&"gpu".into()), reason.is_none(), "{result}");
    reason
}

const CONVERT: &str = "convert-gpu-to-spirv";

#[test]
fn right_binaries_agree() {
    if !can_run() {
        return;
    }
    let copy = "%r = arith.select %x, %b, %a : T";
    let keep = "%never = arith.cmpi eq, %i, %x : index\n%r = arith.select %never, %a, %b : T";
    let sign = |choice: &str| {
        let operands =
            "%is_less = arith.cmpf olt, %a, %b : T\n%y = arith.constant -1.0 : T\n%z = arith.constant 0.0 : T";
        program("f32", FLOATS, &format!("{operands}\n%r = {choice}"))
    };
    for (conversion, program) in [
        (CONVERT, sign("arith.select %is_less, %y, %z : T")),
        (CONVERT, sign("scf.if %is_less -> T { scf.yield %y : T } else { scf.yield %z : T }")),
        (CONVERT, signed_ops("i32")),
        (CONVERT, signed_ops("i8")),
        ("convert-gpu-to-spirv,spirv.module(spirv-lower-abi-attrs)", signed_ops("i64")),
        ("convert-gpu-to-spirv,spirv.module(spirv-lower-abi-attrs,spirv-update-vce)", signed_ops("index")),
        ("convert-gpu-to-spirv{use-64bit-index}", signed_ops("index")),
        (CONVERT, program("i1", ["true, false, true, false", "false, true, true, true", "3 : index"], keep)),
        (CONVERT, program("f64", FLOATS, "%p = arith.mulf %a, %x : T\n%r = arith.addf %p, %b : T")),
        (CONVERT, signed_ops("i32").replace("%right = memref.get_global @right", "%right = memref.get_global @left")),
    ] {
        assert_eq!(left_out(check_with("", conversion, &program)), None, "{conversion}\n{program}");
    }
    // Vulkan has no layout for a Boolean in a buffer.
    let reason = left_out(check_with("", CONVERT, &program("i32", [INTEGERS[0], INTEGERS[1], "true"], copy)));
    assert!(reason.as_ref().is_some_and(|it| it.contains("an argument of type i1")), "{reason:?}");
}

#[test]
fn a_fault_in_the_binary_is_caught() {
    if !can_run() {
        return;
    }
    let floats = program(
        "f32",
        FLOATS,
        "%less = arith.cmpf olt, %a, %b : T\n%p = arith.mulf %a, %x : T\n%r = arith.select %less, %p, %b : T",
    );
    for (edit, program) in [
        ("s/spirv.SDiv/spirv.UDiv/", &signed_ops("i32")),
        ("s/GL.SMax/GL.UMax/", &signed_ops("i64")),
        ("s/binding = 0/binding = 9/; s/binding = 1/binding = 0/; s/binding = 9/binding = 1/", &signed_ops("i32")),
        ("s/spirv.FMul/spirv.FAdd/", &floats),
        ("s/FOrdLessThan/FOrdGreaterThan/", &floats),
    ] {
        let ended = check_with(&editing(edit), CONVERT, program).with_code(1);
        assert_eq!(result(&ended)["verdict"], "backend-mismatch", "{edit}");
        assert!(ended.out.contains("running upstream's SPIR-V binary"), "{}", ended.out);
    }
}

#[test]
fn a_campaign_catches_a_fault_and_the_finding_replays() {
    if !can_run() {
        return;
    }
    let desk = Desk::new();
    let faulty = [("LOOPCHECK_MLIR_TRANSLATE", &*desk.script("translate", &editing("s/spirv.IAdd/spirv.ISub/")))];
    let tool = format!("mlir-opt-22 {}", pipeline(CONVERT).replace("4,1,1", "8,2,1"));
    let fuzz =
        format!("fuzz --seed 1 --cases 8 --jobs 1 --no-reduce --backend gpu --profile gpu-spirv --out out -- {tool}");
    desk.with_variables(&faulty, &fuzz, "").with_code(1);
    let findings = desk.findings("out");
    let found = findings.iter().find(|(_, text)| text.contains("running upstream's SPIR-V binary"));
    let replay = format!("replay out/findings/{}", found.unwrap_or_else(|| panic!("{findings:?}")).0);
    desk.with_variables(&faulty, &replay, "").with_code(1);
    desk.run(&replay).with_code(0);
}

#[test]
fn what_a_driver_may_do_raises_no_alarm() {
    if !can_run() {
        return;
    }
    // Lavapipe takes (a + b) - b for a.
    let cancelling = program("f32", FLOATS, "%s = arith.addf %a, %b : T\n%r = arith.subf %s, %b : T");
    assert_eq!(left_out(check_with("", CONVERT, &cancelling)), None);
    // Mesa 22 takes a widened integer for one that is not negative, and ends loops after 65535 iterations.
    let widened = "%w = arith.extsi %a : T to i64\n%zero = arith.constant 0 : i64\n\
                   %negative = arith.cmpi slt, %w, %zero : i64\n%r = arith.select %negative, %a, %b : T";
    let long = "%one = arith.constant 1 : T\n%r = scf.for %n = %b to %x step %one iter_args(%sum = %a) -> T : T {\n\
                %next = arith.addi %sum, %n : T\nscf.yield %next : T\n}";
    for (body, explanation) in [(widened, "the driver is at fault"), (long, "cut the kernel's loops short")] {
        let reason = left_out(check_with("", CONVERT, &program("i32", [INTEGERS[0], INTEGERS[1], "100000 : T"], body)));
        assert!(reason.as_ref().is_none_or(|it| it.contains(explanation)), "{reason:?}");
    }
    // These binaries are wrong, but Vulkan would let right ones differ too.
    let infinite = ["0x7F800000, 1.0, 2.0, 3.0", FLOATS[1], FLOATS[2]];
    let compared = program("f32", infinite, "%less = arith.cmpf olt, %a, %b : T\n%r = arith.select %less, %a, %b : T");
    for (edit, program) in [("s/spirv.FSub/spirv.FRem/", &cancelling), ("s/FOrdLessThan/FOrdGreaterThan/", &compared)] {
        let reason = left_out(check_with(&editing(edit), CONVERT, program));
        assert!(reason.as_ref().is_some_and(|it| it.contains("Vulkan leaves open")), "{reason:?}");
    }
}

#[test]
fn a_binary_that_is_not_run_says_why() {
    if !can_run() {
        return;
    }
    let integers = signed_ops("i32");
    for (translator, expected) in [
        ("echo 'error: out of ink' >&2; exit 1", "out of ink"),
        ("true", "with --serialize-spirv"),
        ("echo nonsense > \"$2\"", "it cannot be read"),
        (&editing("s/values = .4 : i32/values = [2 : i32/"), "its workgroup size is 2x1x1, and the launch's is 4x1x1"),
        (&editing("s/vce<v1.0, ./&Linkage, /"), "the capability Linkage"),
        (&editing("s/binding = 1/binding = 0/"), "argument N at binding N"),
    ] {
        let reason = left_out(check_with(translator, CONVERT, &integers));
        assert!(reason.as_ref().is_some_and(|it| it.contains(expected)), "{translator}: {reason:?}");
    }
    let lane = "%lane = gpu.subgroup_size : index\n%r = arith.index_cast %lane : index to T";
    let reason = left_out(check_with("", CONVERT, &program("i32", INTEGERS, lane)));
    assert!(reason.as_ref().is_none_or(|it| it.contains("it uses subgroups")), "{reason:?}");
    let desk = Desk::new();
    let wrapped =
        format!("check - --json --backend gpu -- {} {}", desk.script("opt", "mlir-opt-22 \"$@\""), pipeline(CONVERT));
    let reason = left_out(desk.with_input(&wrapped, &integers));
    assert!(reason.as_ref().is_some_and(|it| it.contains("set LOOPCHECK_MLIR_TRANSLATE")), "{reason:?}");
    assert_eq!(
        left_out(desk.with_variables(&[("LOOPCHECK_MLIR_TRANSLATE", "mlir-translate-22")], &wrapped, &integers)),
        None
    );
}

#[test]
fn the_inputs_of_a_kernel_share_one_binary() {
    if !can_run() {
        return;
    }
    let desk = Desk::new();
    let counting = desk.script("translate", "echo >> calls; mlir-translate-22 \"$@\"");
    let source = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/examples/kernel.mlir")).unwrap();
    let arguments = format!("check - --json --backend gpu -- mlir-opt-22 {}", pipeline(CONVERT));
    assert_eq!(left_out(desk.with_variables(&[("LOOPCHECK_MLIR_TRANSLATE", &counting)], &arguments, &source)), None);
    assert_eq!(std::fs::read_to_string(desk.path("calls")).unwrap(), "\n");
}
