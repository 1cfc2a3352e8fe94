// RUN: mlir-opt-22 %s --affine-loop-fusion
// VERDICT: wrong-result
// DETAIL: printed line 3 is missing in the source and "0" in the target
// WHY: the source prints twice, and the target 3 times
// PASS: affine-loop-fusion
// EFFECT: added-iteration
// NEEDS: call-or-print
// FUNCTION: case_2107
// INPUT: ([2])
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 2107
// FORMAT: 1

module {
  func.func @case_2107(%arg0: memref<2xi32>) {
    affine.for %arg1 = 0 to 2 {
      %c0_i32 = arith.constant 0 : i32
      vector.print %c0_i32 : i32
      affine.store %c0_i32, %arg0[%arg1] : memref<2xi32>
    }
    affine.for %arg2 = 0 to 1 {
      %0 = affine.load %arg0[0] : memref<2xi32>
      affine.store %0, %arg0[0] : memref<2xi32>
    }
    return
  }
  memref.global "private" @input_0 : memref<2xi32> = dense<[1, 2]>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<2xi32>
    func.call @case_2107(%0) : (memref<2xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    scf.for %arg0 = %c0 to %c2 step %c1 {
      %1 = memref.load %0[%arg0] : memref<2xi32>
      vector.print %1 : i32
    }
    return
  }
}
