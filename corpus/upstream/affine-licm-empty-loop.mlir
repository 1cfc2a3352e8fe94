// RUN: mlir-opt-22 %s --affine-loop-invariant-code-motion
// VERDICT: wrong-result
// DETAIL: element [0] of argument 0 is 1 in the source and 0 in the target
// WHY: its last write is none in the source, and affine.store in the target
// WHY: the source writes %arg0[0] not at all, and the target once: the source has nothing like its affine.store
// PASS: affine-loop-invariant-code-motion
// EFFECT: added-iteration
// NEEDS: empty-loop
// FUNCTION: case_1507
// INPUT: ([1 of 1])
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 1507
// FORMAT: 1

module {
  func.func @case_1507(%arg0: memref<1xi32>) {
    affine.for %arg1 = 0 to 0 {
      %c0_i32 = arith.constant 0 : i32
      affine.store %c0_i32, %arg0[0] : memref<1xi32>
    }
    return
  }
  memref.global "private" @input_0 : memref<1xi32> = dense<1>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<1xi32>
    func.call @case_1507(%0) : (memref<1xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %1 = arith.constant 1 : index
    scf.for %arg0 = %c0 to %1 step %c1 {
      %2 = memref.load %0[%arg0] : memref<1xi32>
      vector.print %2 : i32
    }
    return
  }
}
