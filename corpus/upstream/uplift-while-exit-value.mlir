// RUN: mlir-opt-22 %s --test-scf-uplift-while-to-for
// VERDICT: wrong-result
// DETAIL: result 0 is 1 in the source and 0 in the target
// PASS: test-scf-uplift-while-to-for
// LABEL: test pass
// EFFECT: other-value
// NEEDS: scf.while
// FUNCTION: case_9272
// INPUT: ()
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 9272
// FORMAT: 1

module {
  func.func @case_9272() -> i64 {
    %c1 = arith.constant 1 : index
    %0 = scf.while (%arg0 = %c1) : (index) -> index {
      %1 = arith.cmpi slt, %arg0, %c1 : index
      scf.condition(%1) %arg0 : index
    } do {
    ^bb0(%arg1: index):
      %2 = arith.addi %arg1, %c1 : index
      scf.yield %2 : index
    }
    %3 = arith.index_cast %0 : index to i64
    return %3 : i64
  }
  func.func @main() {
    %0 = func.call @case_9272() : () -> i64
    vector.print %0 : i64
    return
  }
}
