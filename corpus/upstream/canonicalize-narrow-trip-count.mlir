// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: wrong-result
// DETAIL: result 0 is 1 in the source and 0 in the target
// PASS: canonicalize
// EFFECT: other-value
// NEEDS: integer-counter iter_args negative-bound step
// FUNCTION: case_370
// INPUT: ()
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 370
// FORMAT: 1

module {
  func.func @case_370() -> i64 {
    %c1_i64 = arith.constant 1 : i64
    %c-74_i8 = arith.constant -74 : i8
    %c54_i8 = arith.constant 54 : i8
    %c0_i64 = arith.constant 0 : i64
    %0 = scf.for %arg0 = %c-74_i8 to %c54_i8 step %c54_i8 iter_args(%arg1 = %c0_i64) -> (i64) : i8 {
      scf.yield %c1_i64 : i64
    }
    return %0 : i64
  }
  func.func @main() {
    %0 = func.call @case_370() : () -> i64
    vector.print %0 : i64
    return
  }
}
