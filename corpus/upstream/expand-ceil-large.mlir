// RUN: mlir-opt-22 %s --math-expand-ops
// VERDICT: new-ub
// DETAIL: result 0 is inf in the source and poison in the target
// WHY: the source gets result 0 from math.ceil at line 4 of @case_17022; the target gets it from arith.addf at line 10 of @case_17022
// PASS: math-expand-ops
// PATTERN: (unnamed) on math.ceil
// CAUSE: Poison
// EFFECT: other-value
// NEEDS: math.ceil math.rsqrt
// FUNCTION: case_17022
// NATIVE: confirms
// NATIVE-SOURCE: 2139095040
// NATIVE-TARGET: 1065353216
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: `ceil` goes through an integer, which cannot hold an infinity or a large value.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 17022
// FORMAT: 1

module {
  func.func @case_17022() -> f32 {
    %cst = arith.constant 0.0 : f32
    %rsqrt = math.rsqrt %cst : f32
    %ceil = math.ceil %rsqrt : f32
    return %ceil : f32
  }
  func.func @main() {
    %call = func.call @case_17022() : () -> f32
    %c-1_i32 = arith.constant -1 : i32
    %cmpf = arith.cmpf uno, %call, %call : f32
    %bitcast = arith.bitcast %call : f32 to i32
    %select = arith.select %cmpf, %c-1_i32, %bitcast : i32
    vector.print %select : i32
    return
  }
}

// BEFORE: func.func @case_17022() -> f32 {
// BEFORE:   %cst = arith.constant 0.0 : f32
// BEFORE:   %rsqrt = math.rsqrt %cst : f32
// BEFORE:   %ceil = math.ceil %rsqrt : f32
// BEFORE:   return %ceil : f32
// BEFORE: }

// AFTER: func.func @case_17022() -> f32 {
// AFTER:   %cst = arith.constant 1.0 : f32
// AFTER:   %cst_2 = arith.constant 0.0 : f32
// AFTER:   %rsqrt = math.rsqrt %cst_2 : f32
// AFTER:   %fptosi = arith.fptosi %rsqrt : f32 to i64
// AFTER:   %sitofp = arith.sitofp %fptosi : i64 to f32
// AFTER:   %copysign = math.copysign %sitofp, %rsqrt : f32
// AFTER:   %cmpf = arith.cmpf ogt, %rsqrt, %copysign : f32
// AFTER:   %select = arith.select %cmpf, %cst, %cst_2 : f32
// AFTER:   %addf = arith.addf %copysign, %select : f32
// AFTER:   return %addf : f32
// AFTER: }
