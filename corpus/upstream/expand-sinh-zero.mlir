// RUN: mlir-opt-22 %s --math-expand-ops
// VERDICT: wrong-result
// DETAIL: result 0 is -0.0 in the source and 0.0 in the target
// WHY: the source gets result 0 from math.sinh at line 2 of @case_17032; the target gets it from arith.mulf at line 7 of @case_17032
// PASS: math-expand-ops
// PATTERN: (unnamed) on math.sinh
// EFFECT: other-value
// NEEDS: math.sinh
// FUNCTION: case_17032
// INPUT: %x: f32 = -0.0
// NATIVE: confirms
// NATIVE-SOURCE: -2147483648
// NATIVE-TARGET: 0
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The difference of two exponentials loses a small operand and the sign of zero.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 17032
// FORMAT: 1

module {
  func.func @case_17032(%x: f32) -> f32 {
    %sinh = math.sinh %x : f32
    return %sinh : f32
  }
  func.func @main() {
    %cst = arith.constant -0.0 : f32
    %call = func.call @case_17032(%cst) : (f32) -> f32
    %c-1_i32 = arith.constant -1 : i32
    %cmpf = arith.cmpf uno, %call, %call : f32
    %bitcast = arith.bitcast %call : f32 to i32
    %select = arith.select %cmpf, %c-1_i32, %bitcast : i32
    vector.print %select : i32
    return
  }
}

// BEFORE: func.func @case_17032(%x: f32) -> f32 {
// BEFORE:   %sinh = math.sinh %x : f32
// BEFORE:   return %sinh : f32
// BEFORE: }

// AFTER: func.func @case_17032(%x: f32) -> f32 {
// AFTER:   %cst = arith.constant 0.5 : f32
// AFTER:   %exp = math.exp %x : f32
// AFTER:   %negf = arith.negf %x : f32
// AFTER:   %exp_2 = math.exp %negf : f32
// AFTER:   %subf = arith.subf %exp, %exp_2 : f32
// AFTER:   %mulf = arith.mulf %subf, %cst : f32
// AFTER:   return %mulf : f32
// AFTER: }
