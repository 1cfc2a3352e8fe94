// RUN: faulty-opt %s --planted
// VERDICT: wrong-result
// DETAIL: result 0 is 0 in the source and 1 in the target
// PASS: planted
// EFFECT: other-value
// NEEDS: nothing
// FUNCTION: case_10
// INPUT: ()
// FOUND-BY: loopcheck 0.1.0, seed 1, case 10
// FORMAT: 1

module {
  func.func @case_10() -> i64 {
    %c1_i64 = arith.constant 1 : i64
    %0 = arith.subi %c1_i64, %c1_i64 : i64
    return %0 : i64
  }
  func.func @main() {
    %0 = func.call @case_10() : () -> i64
    vector.print %0 : i64
    return
  }
}
