// RUN: mlir-opt-22 %s --affine-loop-fusion
// VERDICT: wrong-result
// DETAIL: element [0] of argument 0 is 0 in the source and 2 in the target
// WHY: its last write is affine.store at %arg2 = 0 in the source, and affine.store at %arg1 = 0 in the target
// WHY: in the source, affine.store at %arg1 = 1 writes %arg0[1] and then affine.vector_load at %arg2 = 0 reads it; the target runs them the other way round
// PASS: affine-loop-fusion
// EFFECT: reversed-dependence
// NEEDS: non-affine-access vector.extract
// FUNCTION: case_2086
// INPUT: ([31])
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 2086
// FORMAT: 1

module {
  func.func @case_2086(%arg0: memref<31xi32>) {
    affine.for %arg1 = 0 to 30 {
      %c0_i32 = arith.constant 0 : i32
      affine.store %c0_i32, %arg0[%arg1] : memref<31xi32>
    }
    affine.for %arg2 = 0 to 30 {
      %0 = affine.vector_load %arg0[%arg2] : memref<31xi32>, vector<2xi32>
      %1 = vector.extract %0[1] : i32 from vector<2xi32>
      affine.store %1, %arg0[%arg2] : memref<31xi32>
    }
    return
  }
  memref.global "private" @input_0 : memref<31xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31]>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<31xi32>
    func.call @case_2086(%0) : (memref<31xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c31 = arith.constant 31 : index
    scf.for %arg0 = %c0 to %c31 step %c1 {
      %1 = memref.load %0[%arg0] : memref<31xi32>
      vector.print %1 : i32
    }
    return
  }
}
