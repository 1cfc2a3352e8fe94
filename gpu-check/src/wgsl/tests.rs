//! Checks the barriers of the shaders that the translator writes, and the adapter features that it records for them.

use loopcheck_ir::{OpKind, parse};

use super::{Target, translate};

fn shader(body: &str) -> super::Shader {
    let arguments = "%i: index, %n: i32, %x: f32, %y: f64, %A: memref<8xi32>, %B: memref<8xi64>";
    let head = format!("gpu.func @k({arguments}) workgroup(%S: memref<8xi32, 3>) kernel");
    let module = parse(&format!("gpu.module @m {{ {head} {{ {body} gpu.return }} }}")).unwrap();
    let kernel = module.find_all(module.root(), |op| module.kind(op) == OpKind::GpuFunc)[0];
    translate(&module, kernel, Target::portable([1; 3])).unwrap()
}

/// Returns the first letter of each barrier in the shader of a kernel with this body.
fn barriers(body: &str) -> String {
    shader(body).text.lines().filter_map(|line| line.trim().strip_suffix("Barrier();")?.chars().next()).collect()
}

#[test]
fn a_barrier_orders_each_kind_of_memory_in_which_accesses_around_it_conflict() {
    let (load, store) = ("memref.load %A[%i] : memref<8xi32>", "memref.store %n, %A[%i] : memref<8xi32>");
    let shared = |access: &str| access.replace("%A", "%S").replace("i32>", "i32, 3>");
    let repeated = |body: String| format!("scf.for %k = %i to %i step %i {{ {body} }}");
    let shuffle = "gpu.shuffle xor %n, %n, %n : i32";
    let copy = "memref.copy %A, %S : memref<8xi32> to memref<8xi32, 3>";
    let atomic = "memref.atomic_rmw addi %n, %A[%i] : (i32, memref<8xi32>) -> i32";
    let print = r#"gpu.printf "%d\n", %n : i32"#;
    for (body, expected) in [
        (format!("{load} gpu.barrier {store}"), "s"),
        (format!("{store} gpu.barrier gpu.barrier {load}"), "s"),
        (format!("{store} gpu.barrier {store}"), "s"),
        (format!("{load} gpu.barrier {load}"), ""),
        (format!("{store} gpu.barrier"), ""),
        (format!("{store} gpu.barrier {} gpu.barrier {} {load}", shared(store), shared(load)), "sw"),
        (format!("{copy} gpu.barrier {}", shared(load)), "w"),
        (format!("{copy} gpu.barrier {copy} {store}"), "sw"),
        (format!("{atomic} gpu.barrier {load}"), "s"),
        (format!("{print} gpu.barrier {print}"), "s"),
        (repeated(format!("{store} gpu.barrier")), "s"),
        (repeated(format!("gpu.barrier {}", shared(store))), "w"),
        (format!("{store} {} gpu.barrier {load}", repeated("gpu.barrier".into())), "ss"),
        (format!("{store} {shuffle} {load} {shuffle}"), "sww"),
        (format!("{store} gpu.all_reduce add %n uniform {{}} : (i32) -> i32 gpu.barrier {load}"), "ws"),
    ] {
        assert_eq!(barriers(&body), expected, "{body}");
    }
}

#[test]
fn a_barrier_under_a_condition_that_wgsl_takes_as_varying_runs_in_rounds() {
    for (value, in_rounds) in [
        ("arith.addi %n, %n : i32", false),
        ("memref.load %A[%i] : memref<8xi32>", true),
        ("gpu.all_reduce add %n uniform {} : (i32) -> i32", true),
    ] {
        let text = shader(&format!("%v = {value} %c = arith.cmpi eq, %v, %n : i32 scf.if %c {{ gpu.barrier }}")).text;
        assert_eq!(text.contains("workgroupUniformLoad"), in_rounds, "{text}");
    }
}

/// Returns whether a kernel with this body needs 64-bit integers, and whether it needs 64-bit floats.
fn features(body: &str) -> [bool; 2] {
    let shader = shader(body);
    let code: String = shader.text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    assert_eq!(shader.uses_i64, code.contains("i64") || code.contains("u64"), "{}", shader.text);
    assert_eq!(shader.uses_f64, code.contains("f64"), "{}", shader.text);
    [shader.uses_i64, shader.uses_f64]
}

#[test]
fn a_32_bit_kernel_needs_no_feature() {
    for body in
        ["memref.store %n, %A[%i] : memref<8xi32>", "%r = arith.muli %i, %i : index", "%r = math.roundeven %x : f32"]
    {
        assert_eq!(features(body), [false, false], "{body}");
    }
}

#[test]
fn a_64_bit_integer_is_recorded_even_if_no_variable_holds_it() {
    for body in [
        "%r = affine.load %A[%i * 1000000] : memref<8xi32>",
        "%r = arith.index_castui %i : index to i32",
        "%low, %high = arith.mulsi_extended %n, %n : i32",
        "%r = math.ctpop %n : i32",
        "memref.copy %B, %B : memref<8xi64> to memref<8xi64>",
    ] {
        assert_eq!(features(body), [true, false], "{body}");
    }
}

#[test]
fn only_arithmetic_on_f64_needs_64_bit_floats() {
    for (body, is_arithmetic) in [
        ("%r = arith.negf %y : f64", false),
        ("%r = arith.maximumf %y, %y : f64", false),
        ("%r = arith.bitcast %y : f64 to i64", false),
        ("%r = arith.addf %y, %y : f64", true),
        ("%r = math.floor %y : f64", true),
        ("%r = arith.extf %x : f32 to f64", false),
        ("%r = arith.fptosi %y : f64 to i32", true),
    ] {
        assert_eq!(features(body), [true, is_arithmetic], "{body}");
    }
}
