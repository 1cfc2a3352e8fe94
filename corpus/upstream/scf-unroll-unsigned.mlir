// RUN: mlir-opt-22 %s --test-loop-unrolling=unroll-factor=2
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: the induction variable overflows its type; scf.for
// PASS: test-loop-unrolling
// LABEL: test pass
// CAUSE: InductionOverflow
// NEEDS: empty-loop integer-counter iter_args negative-bound step
// FUNCTION: case_8365
// INPUT: ()
// ARGUMENT: The unrolled counter steps past the end of its type.
// ABOUT: The bounds of an unsigned loop are read as signed.
// IN: 22
// KNOWN: set, #189001
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 8365
// FORMAT: 1

module {
  func.func @case_8365() -> i32 {
    %c0_i32 = arith.constant 0 : i32
    %c0_i8 = arith.constant 0 : i8
    %c-4_i8 = arith.constant -4 : i8
    %c4_i8 = arith.constant 4 : i8
    %0 = scf.for unsigned %arg0 = %c0_i8 to %c-4_i8 step %c4_i8 iter_args(%arg1 = %c0_i32) -> (i32) : i8 {
      %1 = arith.constant 0 : i32
      scf.yield %1 : i32
    }
    return %0 : i32
  }
  func.func @main() {
    %0 = func.call @case_8365() : () -> i32
    vector.print %0 : i32
    return
  }
}
