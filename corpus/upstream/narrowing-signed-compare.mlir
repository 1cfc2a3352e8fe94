// RUN: mlir-opt-22 %s --arith-int-range-narrowing=int-bitwidths-supported=8
// VERDICT: wrong-result
// DETAIL: result 0 is 1 in the source and 0 in the target
// PASS: arith-int-range-narrowing
// EFFECT: other-value
// NEEDS: nothing
// FUNCTION: case_13671
// INPUT: ()
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 13671
// FORMAT: 1

module {
  func.func @case_13671() -> i1 {
    %c-1_i8 = arith.constant -1 : i8
    %0 = arith.extui %c-1_i8 : i8 to i32
    %c0_i32 = arith.constant 0 : i32
    %1 = arith.cmpi sgt, %0, %c0_i32 : i32
    return %1 : i1
  }
  func.func @main() {
    %0 = func.call @case_13671() : () -> i1
    vector.print %0 : i1
    return
  }
}
