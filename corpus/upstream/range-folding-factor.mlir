// RUN: mlir-opt-22 %s --scf-for-loop-range-folding
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: a loop step of 0 is not positive; scf.for
// PASS: scf-for-loop-range-folding
// CAUSE: NonPositiveStep
// NEEDS: empty-loop
// FUNCTION: case_5257
// INPUT: ()
// ARGUMENT: The new step is 0, and `scf.for` needs a positive one.
// ABOUT: A factor that is not positive is folded into the step.
// IN: 19, 22
// KNOWN: set, #56235
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 5257
// FORMAT: 1

module {
  func.func @case_5257() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.for %arg0 = %c0 to %c0 step %c1 {
      %0 = arith.muli %arg0, %c0 : index
    }
    return
  }
  func.func @main() {
    func.call @case_5257() : () -> ()
    return
  }
}
