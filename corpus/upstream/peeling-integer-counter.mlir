// RUN: mlir-opt-22 %s --scf-for-loop-peeling
// VERDICT: invalid-ir
// DETAIL: 'affine.apply' op operand #0 must be variadic of index, but got 'i32'
// PASS: scf-for-loop-peeling
// CAUSE: 'affine.apply' op operand _ must be variadic of index, but got _
// NEEDS: empty-loop integer-counter iter_args step symbolic-bound
// FUNCTION: case_38
// INPUT: (1)
// PATTERN: (anonymous namespace)::ForLoopPeelingPattern on scf.for
// ABOUT: Bounds that are not of type `index` go to `affine.apply`.
// IN: 19, 22
// KNOWN: set, #218238
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 38
// FORMAT: 1

module {
  func.func @case_38(%arg0: i32) -> index {
    %c0 = arith.constant 0 : index
    %c0_i32 = arith.constant 0 : i32
    %0 = scf.for %arg1 = %c0_i32 to %c0_i32 step %arg0 iter_args(%arg2 = %c0) -> (index) : i32 {
      scf.yield %c0 : index
    }
    return %0 : index
  }
  func.func @main() {
    %c1_i32 = arith.constant 1 : i32
    %0 = func.call @case_38(%c1_i32) : (i32) -> index
    vector.print %0 : index
    return
  }
}
