//! Checks the adapter features that the translator records against the shader that it writes.

use loopcheck_ir::{OpKind, parse};

use super::translate;

/// Returns whether a kernel with this body needs 64-bit integers, and whether it needs 64-bit floats.
fn features(body: &str) -> [bool; 2] {
    let arguments = "%i: index, %n: i32, %x: f32, %y: f64, %A: memref<8xi32>, %B: memref<8xi64>";
    let module =
        parse(&format!("gpu.module @m {{ gpu.func @k({arguments}) kernel {{ {body} gpu.return }} }}")).unwrap();
    let kernel = module.find_all(module.root(), |op| module.kind(op) == OpKind::GpuFunc)[0];
    let shader = translate(&module, kernel, [1; 3], &[]).unwrap();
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
        ("%r = arith.extf %x : f32 to f64", true),
        ("%r = arith.fptosi %y : f64 to i32", true),
    ] {
        assert_eq!(features(body), [true, is_arithmetic], "{body}");
    }
}
