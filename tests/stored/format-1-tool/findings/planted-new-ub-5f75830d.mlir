// RUN: faulty-opt %s --planted
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: division by zero; arith.divsi
// PASS: planted
// CAUSE: DivisionByZero
// NEEDS: nothing
// FUNCTION: case_15
// INPUT: ()
// FOUND-BY: loopcheck 0.1.0, seed 1, case 15
// FORMAT: 1

module {
  func.func @case_15() {
    %c0_i64 = arith.constant 0 : i64
    %0 = arith.subi %c0_i64, %c0_i64 : i64
    return
  }
  func.func @main() {
    func.call @case_15() : () -> ()
    return
  }
}
