// RUN: mlir-opt-22 %s '--pass-pipeline=builtin.module(func.func(affine-loop-unroll{unroll-factor=2}))'
// VERDICT: wrong-result
// DETAIL: result 0 is 0 in the source and 1 in the target
// PASS: affine-loop-unroll
// EFFECT: other-value
// NEEDS: iter_args shared-init yielded-argument
// FUNCTION: case_33
// INPUT: ()
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 33
// FORMAT: 1

module {
  func.func @case_33() -> i8 {
    %c1_i8 = arith.constant 1 : i8
    %0, %1 = affine.for %arg0 = 0 to 2 iter_args(%arg1 = %c1_i8, %arg2 = %c1_i8) -> (i8, i8) {
      %c0_i8 = arith.constant 0 : i8
      affine.yield %arg2, %c0_i8 : i8, i8
    }
    return %0 : i8
  }
  func.func @main() {
    %0 = func.call @case_33() : () -> i8
    vector.print %0 : i8
    return
  }
}
