// RUN: mlir-opt-22 %s --affine-loop-coalescing
// VERDICT: wrong-result
// DETAIL: result 0 is 0 in the source and 1 in the target
// PASS: affine-loop-coalescing
// EFFECT: other-value
// NEEDS: iter_args shared-init yielded-argument
// FUNCTION: case_1048
// INPUT: ()
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 1048
// FORMAT: 1

module {
  func.func @case_1048() -> i32 {
    %c2 = arith.constant 2 : index
    %c0_i32 = arith.constant 0 : i32
    %c1 = arith.constant 1 : index
    %c0 = arith.constant 0 : index
    %0, %1, %2 = scf.for %arg0 = %c0 to %c2 step %c1 iter_args(%arg1 = %c0_i32, %arg2 = %c0_i32, %arg3 = %c0_i32) -> (i32, i32, i32) {
      %3, %4, %5 = scf.for %arg4 = %c0 to %c2 step %c1 iter_args(%arg5 = %arg1, %arg6 = %arg2, %arg7 = %arg3) -> (i32, i32, i32) {
        %6 = arith.index_cast %arg4 : index to i32
        scf.yield %arg6, %6, %arg1 : i32, i32, i32
      }
      scf.yield %3, %4, %5 : i32, i32, i32
    }
    return %2 : i32
  }
  func.func @main() {
    %0 = func.call @case_1048() : () -> i32
    vector.print %0 : i32
    return
  }
}
