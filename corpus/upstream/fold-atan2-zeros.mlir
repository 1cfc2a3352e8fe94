// RUN: mlir-opt-22 %s --math-extend-to-supported-types
// VERDICT: wrong-result
// DETAIL: result 0 is 0.0 in the source and NaN in the target
// WHY: the source gets result 0 from math.atan2 at line 3 of @case_96733; the target gets it from arith.constant at line 3 of @case_96733
// PASS: math-extend-to-supported-types
// FOLDER: math.atan2
// EFFECT: other-value
// NEEDS: math.atan2
// FUNCTION: case_96733
// NATIVE: confirms-unfolded
// NATIVE-SOURCE: 0
// NATIVE-TARGET: -1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: `atan2(0, 0)` is folded to NaN, and C gives 0.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 96733
// FORMAT: 1

module {
  func.func @case_96733() -> f16 {
    %cst = arith.constant 0.0 : f16
    %atan2 = math.atan2 %cst, %cst : f16
    return %atan2 : f16
  }
  func.func @main() {
    %call = func.call @case_96733() : () -> f16
    %c-1_i16 = arith.constant -1 : i16
    %cmpf = arith.cmpf uno, %call, %call : f16
    %bitcast = arith.bitcast %call : f16 to i16
    %select = arith.select %cmpf, %c-1_i16, %bitcast : i16
    vector.print %select : i16
    return
  }
}

// BEFORE: func.func @case_96733() -> f16 {
// BEFORE:   %cst = arith.constant 0.0 : f16
// BEFORE:   %atan2 = math.atan2 %cst, %cst : f16
// BEFORE:   return %atan2 : f16
// BEFORE: }

// AFTER: func.func @case_96733() -> f16 {
// AFTER:   %cst = arith.constant 0x7E00 : f16
// AFTER:   return %cst : f16
// AFTER: }
