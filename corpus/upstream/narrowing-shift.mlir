// RUN: mlir-opt-22 %s --arith-int-range-narrowing=int-bitwidths-supported=2
// VERDICT: new-ub
// DETAIL: result 0 is 0 in the source and poison in the target
// PASS: arith-int-range-narrowing
// CAUSE: Poison
// EFFECT: other-value
// NEEDS: arith.shrsi
// FUNCTION: case_13746
// INPUT: ()
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 13746
// FORMAT: 1

module {
  func.func @case_13746() -> i32 {
    %c0_i32 = arith.constant 0 : i32
    %c2_i32 = arith.constant 2 : i32
    %0 = arith.addi %c0_i32, %c2_i32 : i32
    %1 = arith.shrsi %c0_i32, %0 : i32
    return %1 : i32
  }
  func.func @main() {
    %0 = func.call @case_13746() : () -> i32
    vector.print %0 : i32
    return
  }
}
