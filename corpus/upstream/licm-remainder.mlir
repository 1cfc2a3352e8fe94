// RUN: mlir-opt-22 %s --loop-invariant-code-motion
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: division by zero; arith.remui
// PASS: loop-invariant-code-motion
// CAUSE: DivisionByZero
// NEEDS: arith.remui empty-loop integer-counter
// FUNCTION: case_9984
// INPUT: ()
// ARGUMENT: The source never divides, and the target divides by zero.
// ABOUT: `arith.remui` is hoisted although its divisor may be zero.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 9984
// FORMAT: 1

module {
  func.func @case_9984() {
    %c1_i64 = arith.constant 1 : i64
    scf.for %arg0 = %c1_i64 to %c1_i64 step %c1_i64 : i64 {
      %c0_i64 = arith.constant 0 : i64
      %0 = arith.remui %c0_i64, %c0_i64 : i64
    }
    return
  }
  func.func @main() {
    func.call @case_9984() : () -> ()
    return
  }
}
